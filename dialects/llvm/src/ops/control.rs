//! The ops that end a block.

use terrace_ir::prelude::*;

use super::arithmetic::int_constant;
use crate::syntax::SwitchCases;
use crate::{Compatible, FuncOp};

/// Goes to a block.
#[derive(Op)]
#[op(name = "llvm.br", traits(Pure, Terminator), interfaces(Branch))]
#[op(format = "$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict")]
pub struct Br {
    target: Successor,
    arguments: Vec<Operand<Compatible>>,
    loop_annotation: Option<crate::LoopAnnotationAttr>,
}

impl Branch for BrOp {
    fn forwarded(self, _: &Ir, _: usize) -> Forwarded {
        Forwarded::Field(Self::ARGUMENTS)
    }

    fn taken_successor(self, _: &Ir, _: &[Option<Attr>]) -> Option<usize> {
        Some(0)
    }
}

/// Goes to one of two blocks.
#[derive(Op)]
#[op(name = "llvm.cond_br", traits(Pure, Terminator), interfaces(Branch), verify = verify_weights)]
#[op(format = "$condition (`weights` `(` $branch_weights^ `)`)? `,` \
               $true_target (`(` $true_arguments^ `:` type($true_arguments) `)`)? `,` \
               $false_target (`(` $false_arguments^ `:` type($false_arguments) `)`)? attr-dict")]
pub struct CondBr {
    condition: Operand<I1>,
    true_target: Successor,
    true_arguments: Vec<Operand<Compatible>>,
    false_target: Successor,
    false_arguments: Vec<Operand<Compatible>>,
    branch_weights: Option<Array<i32>>,
    loop_annotation: Option<crate::LoopAnnotationAttr>,
}

impl Branch for CondBrOp {
    fn forwarded(self, _: &Ir, successor: usize) -> Forwarded {
        Forwarded::Field([Self::TRUE_ARGUMENTS, Self::FALSE_ARGUMENTS][successor])
    }

    fn taken_successor(self, _: &Ir, constants: &[Option<Attr>]) -> Option<usize> {
        Some(usize::from(!constants.first().copied()??.as_bool()?))
    }
}

pub(super) fn verify_weights(ir: &Ir, op: Op) -> Result<()> {
    let weights = op.attr(ir, "branch_weights").and_then(|attr| attr.as_dense_array::<i32>(ir)).unwrap_or_default();
    let (found, expected) = (weights.len(), op.successors(ir).len());
    ensure!(ir, op, found == 0 || found == expected, "has {found} weights for {expected} successors");
    Ok(())
}

/// Goes to the block of the case that equals `value`, or to the default.
#[derive(Op)]
#[op(name = "llvm.switch", traits(Pure, Terminator), interfaces(Branch), verify)]
#[op(
    format = "$value `:` type($value) `,` $default_target (`(` $default_arguments^ `:` type($default_arguments) `)`)? \
               custom<SwitchCases>(ref(type($value)), $case_values, $case_targets, $case_arguments, \
               type($case_arguments)) attr-dict"
)]
pub struct Switch {
    value: Operand<SignlessInteger>,
    default_target: Successor,
    default_arguments: Vec<Operand>,
    /// A dense vector with a number per case, if there are cases.
    #[attr(build)]
    case_values: Option<ElementsAttr>,
    case_targets: Vec<Successor>,
    #[sizes("case_operand_segments")]
    case_arguments: Vec<Vec<Operand>>,
    branch_weights: Option<Array<i32>>,
}

impl SwitchOp {
    /// The integer attribute of each case.
    pub fn cases(self, ir: &Ir) -> Vec<Attr> {
        let dense = self.case_values(ir).and_then(|attr| attr.as_dense(ir));
        dense.map_or(Vec::new(), |dense| (0..dense.count(ir)).map(|case| dense.element(ir, case)).collect())
    }
}

impl Verify for SwitchOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (values, ty) = (self.case_values(ir).and_then(|attr| attr.as_dense(ir)), self.value(ir).ty(ir));
        let (cases, targets) = (values.map_or(0, |dense| dense.count(ir)), self.case_targets(ir).len());
        ensure!(ir, self, cases == targets, "has {cases} case values for {targets} case blocks");
        let lists = self.case_arguments(ir).len();
        ensure!(ir, self, lists == targets, "has {lists} argument lists for {targets} case blocks");
        ensure!(ir, self, values.is_none_or(|it| it.ty.element(ir) == ty), "needs cases of type `{}`", ty.display(ir));
        verify_weights(ir, self.op())
    }
}

impl Branch for SwitchOp {
    fn forwarded(self, _: &Ir, successor: usize) -> Forwarded {
        match successor.checked_sub(1) {
            None => Forwarded::Field(Self::DEFAULT_ARGUMENTS),
            Some(case) => Forwarded::List(Self::CASE_ARGUMENTS, case),
        }
    }

    fn taken_successor(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<usize> {
        let ty = self.value(ir).ty(ir);
        let value = Attr::from_int(ir, ty, &int_constant(ir, *constants.first()?, ty)?);
        Some(self.cases(ir).iter().position(|&case| case == value).map_or(0, |case| case + 1))
    }
}

/// Leaves a function, or gives the value of a global's initializer.
#[derive(Op)]
#[op(name = "llvm.return", traits(Pure, ReturnLike, Terminator), interfaces(InlinableReturn), verify, builder = ret)]
#[op(format = "attr-dict ($value^ `:` type($value))?")]
pub struct Return {
    value: Option<Operand<Compatible>>,
}

impl Verify for ReturnOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let Some(function) = self.enclosing::<FuncOp>(ir) else { return Ok(()) };
        let (found, expected) = (self.value(ir).map(|value| value.ty(ir)), function.signature(ir).returned(ir));
        if found != expected {
            let name = |ty: Option<Type>| ty.map_or("nothing".into(), |ty| format!("`{}`", ty.display(ir)));
            let error = self.error(ir, format!("returns {}, expected {}", name(found), name(expected)));
            return Err(error.with_note(function.loc(ir), "the result type is declared here"));
        }
        Ok(())
    }
}

impl InlinableReturn for ReturnOp {
    fn build_branch(self, b: &mut Builder, to: Block) {
        let value = self.value(b);
        br(b, to, value.as_slice());
    }
}

/// Says that control never gets here.
#[derive(Op)]
#[op(name = "llvm.unreachable", traits(Terminator), format = "attr-dict")]
#[non_exhaustive]
pub struct Unreachable;
