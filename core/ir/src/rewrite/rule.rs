//! What the patterns that [`rewrite!`](macro@crate::rewrite) writes are made of.

use terrace_numeric::{Float, Int};

use super::Declined;
use crate::def::{Arity, OpDef, OpView, Trait};
use crate::{Attr, Builder, Context, Diagnostic, Ir, Op, Result, Value, Values};

/// What `const name: T` can bind. For a splat, the numbers are its element.
pub trait FromConstant: Sized {
    /// The constant `attr`, if it is one of these.
    fn from_constant(ctx: &Context, attr: Attr) -> Option<Self>;
}

macro_rules! constants {
    ($($ty:ty => |$ctx:pat_param, $attr:ident| $read:expr,)*) => {$(
        impl FromConstant for $ty {
            #[inline]
            fn from_constant($ctx: &Context, $attr: Attr) -> Option<Self> {
                $read
            }
        }
    )*};
}

constants! {
    Attr => |_, attr| Some(attr),
    bool => |ctx, attr| attr.unsplat(ctx).as_bool(),
    i64 => |ctx, attr| attr.unsplat(ctx).as_i64(ctx),
    f64 => |ctx, attr| attr.unsplat(ctx).as_f64(ctx),
    Int => |ctx, attr| attr.unsplat(ctx).as_int(ctx),
    Float => |ctx, attr| attr.unsplat(ctx).as_float(ctx),
}

/// What the right side of a rule can give.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot replace an op",
    note = "a rule gives a `Value`, a list of them, an op, a constant, or `()` if it has changed the IR itself"
)]
pub trait Replacement {
    /// The values for the results of `root`, or `None` to leave it. An error goes after the pattern's name.
    #[doc(hidden)]
    fn into_values(self, b: &mut Builder, root: Op) -> Result<Option<Values>, String>;
}

macro_rules! replacements {
    ($([$($generics:tt)*] $ty:ty => |$it:pat_param, $b:pat_param, $root:pat_param| $values:expr,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Replacement for $ty {
            #[inline]
            fn into_values(self, $b: &mut Builder, $root: Op) -> Result<Option<Values>, String> {
                let $it = self;
                $values
            }
        }
    )*};
}

replacements! {
    [] () => |(), _, _| Ok(None),
    [] Value => |value, _, _| Ok(Some(Values::from_elem(value, 1))),
    [const N: usize] [Value; N] => |values, _, _| Ok(Some(values[..].into())),
    [] Vec<Value> => |values, _, _| Ok(Some(values.into())),
    [] Values => |values, _, _| Ok(Some(values)),
    [T: OpView] T => |new, b, _| Ok(Some(new.op().results(b).iter().collect())),
    [] Attr => |attr, b, root| constant(b, root, |_, _| Some(attr)),
    [] i64 => |number, b, root| constant(b, root, |ctx, ty| Attr::number_like(ctx, ty, number)),
    [] bool => |truth, b, root| i64::from(truth).into_values(b, root),
    [] f64 => |number, b, root| constant(b, root, |ctx, ty| {
        let element = Some(ty.element(ctx)).filter(|element| element.is_float(ctx))?;
        Attr::float(ctx, element, number).broadcast(ctx, ty)
    }),
}

fn constant(
    b: &mut Builder,
    root: Op,
    make: impl FnOnce(&Context, crate::Type) -> Option<Attr>,
) -> Result<Option<Values>, String> {
    let (dialect, ty) = (root.def(b).dialect, root.results(b).get(0).ok_or("gives a constant for no result")?.ty(b));
    match make(b, ty).and_then(|attr| b.materialize(dialect, attr, ty)) {
        Some(value) => value.into_values(b, root),
        None => Err(format!("gives a constant that `{}` cannot `materialize` as `{}`", dialect.name, ty.display(b))),
    }
}

/// Replaces `root` with what the rule `name` gave.
#[doc(hidden)]
pub fn replace(b: &mut Builder, root: Op, name: &str, with: impl Replacement) -> Result<()> {
    let loc = b.loc();
    let failed = |problem| Diagnostic::error(loc, format!("the pattern `{name}` {problem}"));
    let Some(values) = with.into_values(b, root).map_err(failed)? else { return Ok(()) };
    if !root.result_types(b).eq(values.iter().map(|value| value.ty(b))) {
        let found = crate::Type::display_list(b, values.iter().map(|value| value.ty(b)).collect::<Vec<_>>());
        let expected = crate::Type::display_list(b, root.result_types(b).collect::<Vec<_>>());
        return Err(failed(format!("gives {found} for the results {expected} of '{}'", root.name(b))));
    }
    if !b.can_replace_op(root, &values) {
        return Err(failed(format!("gives a result of '{}' for itself", root.name(b))));
    }
    b.replace_op(root, &values);
    Ok(())
}

/// A rule runs once to decide, and if it matches once more to apply. So it keeps its bindings in plain variables.
#[doc(hidden)]
pub enum Stage<'s, 'b, 'c> {
    Find(&'s Ir<'c>),
    Apply(&'s mut Builder<'b, 'c>),
}

impl<'c> Stage<'_, '_, 'c> {
    #[inline]
    pub fn ir(&self) -> &Ir<'c> {
        match self {
            Stage::Find(ir) => ir,
            Stage::Apply(b) => b,
        }
    }
}

/// The ways in which the first `N` operands of `op` can meet a tree: as they are, and swapped if it is commutative.
///
/// There is none if the op has another number of operands, or is part of a cycle that the rule does not expect.
#[doc(hidden)]
#[inline]
pub fn orders<const N: usize>(
    ir: &Ir,
    op: Op,
    root: Op,
    has_rest: bool,
    expects_cycle: bool,
) -> Result<impl Iterator<Item = [Value; N]> + use<N>, Declined> {
    let operands = op.operands(ir);
    let first = operands.first_chunk::<N>().filter(|_| has_rest || operands.len() == N);
    let &first = first.ok_or("an op has another number of operands")?;
    let is_cyclic = |value: &Value| value.defining_op(ir).is_some_and(|source| source == op || source == root);
    super::require(expects_cycle || !operands.iter().any(is_cyclic), "the ops form a cycle")?;
    let mut swapped = first;
    swapped.reverse();
    let commutes = operands.len() == 2 && N == 2 && swapped != first && op.has(ir, Trait::Commutative);
    Ok([first, swapped].into_iter().take(1 + usize::from(commutes)))
}

/// Whether an op of `def` can have `count` operands, or with `has_rest` at least that many.
#[doc(hidden)]
pub const fn can_have_operands(def: Option<&OpDef>, count: usize, has_rest: bool) -> bool {
    let Some(def) = def else { return true };
    let (mut fields, mut fewest, mut most) = (def.operands, 0, 0_usize);
    while let [field, rest @ ..] = fields {
        fewest += matches!(field.arity, Arity::Single) as usize;
        most = most.saturating_add(if matches!(field.arity, Arity::Single | Arity::Optional) { 1 } else { usize::MAX });
        fields = rest;
    }
    (has_rest || fewest <= count) && count <= most
}

/// Whether `value` is the constant `number`, or a splat of it. An integer must have its bits, so -1 is all ones.
#[doc(hidden)]
#[inline]
pub fn is_integer(ir: &Ir, value: Value, number: i64) -> bool {
    value
        .constant(ir)
        .and_then(|attr| Int::from_constant(ir, attr))
        .is_some_and(|int| int.to_i64() == Some(number) || number >= 0 && int.to_u64() == Some(number as u64))
}

/// Whether `value` is exactly the float `number`, or a splat of it. The two zeros differ.
#[doc(hidden)]
#[inline]
pub fn is_float(ir: &Ir, value: Value, number: f64) -> bool {
    value.constant(ir).and_then(|attr| Float::from_constant(ir, attr)).is_some_and(|float| {
        float.to_f64().to_bits() == number.to_bits() && Float::from_f64(float.format(), number).bits() == float.bits()
    })
}
