//! The boundaries between functions: what callers know of callees, and the signatures with buffers.
//!
//! A tensor result becomes a new buffer that the caller owns. Only a function whose callers are all known, and are
//! analysed after it, may write to its parameters unasked; a result that is such a parameter is not returned at all.

use foldhash::{HashMap, HashSet};
use terrace_bufferization::{ACCESS, WRITABLE, always_casts};
use terrace_func as func;
use terrace_ir::analysis::{Graph, Visibility};
use terrace_ir::prelude::*;
use terrace_memref as memref;

use crate::allocator::{any_layout_type, dense_type};
use crate::rewrite::rebuild;
use crate::{Access, Allocator, Change, Needs, OWNED, Part};

/// The layout of the buffers that functions take.
#[derive(Enum, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BoundaryLayout {
    /// Dense and row-major. A caller copies any other view.
    #[default]
    #[keyword("identity-layout-map")]
    Identity,
    /// Any strides, for parameters and results.
    #[keyword("fully-dynamic-layout-map")]
    FullyDynamic,
    /// Any strides for parameters. Results are new buffers, and so are dense.
    #[keyword("infer-layout-map")]
    Infer,
}

/// What a function does with a tensor parameter.
#[derive(Clone, Copy, Default)]
pub(crate) struct Parameter {
    pub(crate) read: bool,
    pub(crate) written: bool,
    /// The result that is the parameter's buffer.
    pub(crate) result: Option<usize>,
}

pub(crate) struct Boundaries {
    /// `None` if functions keep their tensors.
    layout: Option<BoundaryLayout>,
    /// The functions whose callers are all known and come after them.
    internal: HashSet<Op>,
    /// The parameters of each internal function that has been analysed.
    summaries: HashMap<Op, Vec<Parameter>>,
}

struct CallGraph {
    functions: Vec<Op>,
    callees: HashMap<Op, Vec<Op>>,
}

impl Graph for CallGraph {
    type Node = Op;

    fn entries(&self) -> impl Iterator<Item = Op> {
        self.functions.iter().copied()
    }

    fn successors(&self, function: Op) -> impl Iterator<Item = Op> {
        self.callees.get(&function).into_iter().flatten().copied()
    }
}

impl Boundaries {
    /// The boundaries in `module`, and its functions with the callees first.
    pub(crate) fn new(ir: &Ir, module: Op, layout: Option<BoundaryLayout>, entry: &str) -> (Self, Vec<FunctionLikeOp>) {
        let functions = module.find_all::<FunctionLikeOp>(ir).into_iter().map(|function| *function).collect();
        let (mut graph, mut calls) = (CallGraph { functions, callees: HashMap::default() }, Vec::new());
        let (mut internal, mut open) = (HashSet::default(), HashSet::default());
        for symbol_use in module.symbol_uses(ir) {
            let Some(callee) = ir.resolve_symbol(symbol_use.user, symbol_use.reference) else { continue };
            let caller = symbol_use.user.cast::<func::CallOp>(ir).and_then(|call| call.enclosing::<FunctionLikeOp>(ir));
            match caller.filter(|_| callee.is::<func::FuncOp>(ir)) {
                Some(caller) => calls.push((*caller, callee)),
                None => open.extend([callee]),
            }
        }
        open.extend(ir.symbol_in(module, Name::new(ir, entry)));
        calls.iter().for_each(|&(caller, callee)| graph.callees.entry(caller).or_default().push(callee));
        let order = graph.post_order();
        let positions: HashMap<Op, usize> = order.iter().copied().zip(0..).collect();
        for (caller, callee) in calls {
            open.extend((positions[&callee] >= positions[&caller]).then_some(callee));
            internal.extend((callee.visibility(ir) == Visibility::Private).then_some(callee));
        }
        internal.retain(|function| layout.is_some() && !open.contains(function));
        (Self { layout, internal, summaries: HashMap::default() }, order.iter().filter_map(|op| op.cast(ir)).collect())
    }

    pub(crate) fn are_bufferized(&self) -> bool {
        self.layout.is_some()
    }

    pub(crate) fn is_writable(&self, ir: &Ir, function: FunctionLikeOp, position: usize) -> bool {
        let stated = parameter_attr(ir, *function, position, WRITABLE).and_then(Attr::as_bool);
        stated.unwrap_or(self.internal.contains(&*function))
    }

    /// The only return of an internal function.
    pub(crate) fn tying_return(&self, ir: &Ir, function: FunctionLikeOp) -> Option<Op> {
        let ends = function.definition(ir)?.blocks(ir).filter_map(|block| block.last_op(ir));
        let mut returns = ends.filter(|end| end.is::<func::ReturnOp>(ir));
        returns.next().filter(|_| returns.next().is_none() && self.internal.contains(&*function))
    }

    pub(crate) fn summarize(&mut self, function: FunctionLikeOp, parameters: Vec<Parameter>) {
        if self.internal.contains(&*function) {
            self.summaries.insert(*function, parameters);
        }
    }

    /// Without a summary, the attributes of a parameter tell.
    fn parameter(&self, ir: &Ir, function: Op, position: usize) -> Parameter {
        self.summaries.get(&function).map(|summary| summary[position]).unwrap_or_else(|| {
            let access =
                parameter_attr(ir, function, position, ACCESS).and_then(|attr| attr.as_str(ir)).unwrap_or("read");
            let writable = parameter_attr(ir, function, position, WRITABLE) == Some(Attr::bool(true));
            Parameter { read: access.starts_with("read"), written: writable || access.ends_with("write"), result: None }
        })
    }

    pub(crate) fn access(&self, ir: &Ir, call: func::CallOp, position: usize) -> Access {
        let Parameter { read, written, result } = self.parameter(ir, callee(ir, call), position);
        let needs = if read { Needs::Elements } else { Needs::Nothing };
        Access { needs, change: if written { Change::Write } else { Change::None }, part: Part::Whole, result }
    }

    /// The type of a parameter of type `ty` once it is bufferized, which it may be already.
    pub(crate) fn parameter_type(&self, ctx: &Context, ty: Type) -> Type {
        match self.layout {
            _ if !ty.is_tensor(ctx) => ty,
            Some(BoundaryLayout::Identity) => dense_type(ctx, ty),
            _ => any_layout_type(ctx, ty),
        }
    }

    /// The same for a result.
    pub(crate) fn result_type(&self, ctx: &Context, ty: Type) -> Type {
        let is_dense = self.layout == Some(BoundaryLayout::Infer) && ty.is_tensor(ctx);
        if is_dense { dense_type(ctx, ty) } else { self.parameter_type(ctx, ty) }
    }

    /// For each of the `count` results that `function` had, the parameter that it is.
    pub(crate) fn ties(&self, function: Op, count: usize) -> Vec<Option<usize>> {
        let mut ties = vec![None; count];
        for (position, parameter) in self.summaries.get(&function).into_iter().flatten().enumerate() {
            parameter.result.into_iter().for_each(|result| ties[result] = Some(position));
        }
        ties
    }

    pub(crate) fn rewrite_signature(&self, ir: &mut Ir, function: func::FuncOp) {
        let (parameters, results) = function.signature(ir);
        if !parameters.iter().chain(results).any(|ty| ty.is_tensor(ir)) {
            return;
        }
        let parameters: Vec<_> = parameters.iter().map(|&ty| self.parameter_type(ir, ty)).collect();
        let (ties, old_attrs) = (self.ties(*function, results.len()), function.res_attrs(ir).unwrap_or_default());
        let (mut types, mut attrs) = (Vec::new(), Vec::new());
        for (position, &ty) in results.iter().enumerate().filter(|&(position, _)| ties[position].is_none()) {
            let old = old_attrs.get(position).copied().unwrap_or(Attr::EMPTY_DICTIONARY);
            attrs.push(if ty.is_tensor(ir) { old.with_entry(ir, Name::new(ir, OWNED), Some(Attr::UNIT)) } else { old });
            types.push(self.result_type(ir, ty));
        }
        function.set_signature(ir, &parameters, &types);
        function.set_res_attrs(ir, attrs.iter().any(|&it| it != Attr::EMPTY_DICTIONARY).then_some(&attrs));
        for (arg, ty) in function.body(ir).args(ir).to_vec().into_iter().zip(parameters) {
            ir.set_type(arg, ty);
        }
    }

    /// Whether `buffer` is an unranked view that is not dense, although functions take dense buffers.
    fn hides_layout(&self, ir: &Ir, buffer: Value) -> bool {
        let cast = buffer.defined_by::<memref::CastOp>(ir).filter(|_| buffer.ty(ir).is::<AnyUnrankedMemRef>(ir));
        let is_strided = |ty: Type| !always_casts(ir, ty, dense_type(ir, ty));
        self.layout == Some(BoundaryLayout::Identity) && cast.is_some_and(|cast| is_strided(cast.source(ir).ty(ir)))
    }

    /// Rewrites a call whose operands, which were `tensors`, have become buffers.
    pub(crate) fn rewrite_call(
        &self,
        b: &mut Builder,
        allocator: &Allocator,
        call: func::CallOp,
        tensors: &[(usize, Type)],
    ) -> Result<()> {
        let (function, buffers) = (callee(b, call), call.operands(b).to_vec());
        let mut copied_back = Vec::new();
        for &(position, ty) in tensors {
            let (buffer, ty) = (buffers[position], self.parameter_type(b, ty));
            let is_copied = !always_casts(b, buffer.ty(b), ty) || self.hides_layout(b, buffer);
            let argument = match is_copied {
                true => allocator.duplicate_as(b, buffer, ty, true)?,
                false => memref::cast_if_needed(b, buffer, ty),
            };
            b.set_operand(*call, position, argument);
            copied_back
                .extend((is_copied && self.parameter(b, function, position).written).then_some((argument, buffer)));
        }
        let (ties, results) = (self.ties(function, call.results(b).len()), call.results(b));
        if let Some(attrs) = call.res_attrs(b) {
            let kept: Vec<_> = attrs.into_iter().zip(&ties).filter(|(_, tie)| tie.is_none()).map(|it| it.0).collect();
            call.set_res_attrs(b, Some(&kept));
        }
        let kept = results.iter().zip(&ties).filter(|(_, tie)| tie.is_none());
        let types: Vec<_> = kept.map(|(result, _)| self.result_type(b, result.ty(b))).collect();
        let mut returned = rebuild(b, *call, &types).results(b).iter();
        for (copy, buffer) in copied_back {
            memref::copy(b, copy, buffer);
        }
        let value = |(result, tie): (Value, Option<usize>)| match tie {
            Some(position) => crate::ops::cast_to_shape(b, buffers[position], result.ty(b)),
            None => returned.next().expect("each result that is not tied is returned"),
        };
        let values: Vec<_> = results.iter().zip(ties).map(value).collect();
        b.replace_op(*call, &values);
        Ok(())
    }
}

fn callee(ir: &Ir, call: func::CallOp) -> Op {
    *call.function(ir).expect("a verified call has a callee")
}

fn parameter_attr(ir: &Ir, function: Op, position: usize, name: &str) -> Option<Attr> {
    function.attr(ir, "arg_attrs")?.as_array(ir)?.get(position)?.entry(ir, name)
}
