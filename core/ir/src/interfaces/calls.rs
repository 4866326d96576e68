//! Functions, calls, and what inlining needs to know.

use std::ops::Range;

use terrace_derive::interface;

use super::functions::declared_signature;
use crate::def::Types;
use crate::{Attr, Block, Builder, Ir, Op, Region, Type, Value};

/// A symbol that can be called. Its first region is its body, which a declaration leaves empty.
///
/// By default the signature is the function type in the attribute `function_type`.
#[interface]
pub trait FunctionLike {
    /// The types of the parameters.
    fn parameter_types(self, ir: &Ir) -> Types {
        declared_signature(ir, self.op()).0.into()
    }

    /// The types of what is returned.
    fn return_types(self, ir: &Ir) -> Types {
        declared_signature(ir, self.op()).1.into()
    }

    /// Changes the declared signature, and nothing in the body.
    fn set_signature(self, ir: &mut Ir, parameters: &[Type], results: &[Type]) {
        let ty = Attr::of_type(ir, Type::function(ir, parameters, results));
        ir.set_attr(self.op(), "function_type", Some(ty));
    }

    /// Whether a call may pass more arguments than there are parameters.
    fn is_variadic(self, _ir: &Ir) -> bool {
        false
    }

    /// Whether the entry block may have more arguments than there are parameters, as that of a GPU kernel has.
    fn has_hidden_args(self, _ir: &Ir) -> bool {
        false
    }
}

impl FunctionLikeOp {
    /// The body, unless the function is only declared.
    pub fn definition(self, ir: &Ir) -> Option<Region> {
        self.regions(ir).first().copied().filter(|body| !body.is_empty(ir))
    }
}

/// What a call calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// The function that a symbol reference names.
    Symbol(Attr),
    /// A function that is known at run time.
    Value(Value),
}

/// An op that calls a function, and whose results are what that returns.
#[interface]
pub trait Call {
    /// What is called.
    fn callee(self, ir: &Ir) -> Callee;

    /// The positions of the operands that are passed as arguments.
    fn argument_operands(self, ir: &Ir) -> Range<usize> {
        0..self.op().operands(ir).len()
    }
}

impl CallOp {
    /// The arguments.
    pub fn arguments<'a>(self, ir: &'a Ir) -> &'a [Value] {
        &self.operands(ir)[self.argument_operands(ir)]
    }

    /// The function that is called, if the call names one.
    pub fn resolve(self, ir: &Ir) -> Option<FunctionLikeOp> {
        let Callee::Symbol(reference) = self.callee(ir) else { return None };
        ir.resolve_symbol(*self, reference)?.cast(ir)
    }
}

/// A call, a function, or an op in a function, that may forbid inlining. Registered ops without it allow it.
#[interface]
pub trait Inlining {
    /// Whether, as far as this op is concerned, the callee's body may replace `call`.
    fn can_inline(self, ir: &Ir, call: Op) -> bool;
}

/// A `ReturnLike` terminator that can become a branch. Only then can a body of several blocks be inlined.
#[interface]
pub trait InlinableReturn {
    /// Creates a branch that passes the returned values to the block `to`.
    fn build_branch(self, b: &mut Builder, to: Block);
}
