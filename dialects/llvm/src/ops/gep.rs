//! Address arithmetic.

use terrace_ir::prelude::*;

use crate::syntax::{GepIndices, NoWrapFlags};
use crate::{ArrayType, DataLayout, Ints, NoWrap, Pointers, StructType, member_type};

/// In `constant_indices`, the mark of an index that is an operand.
pub(crate) const DYNAMIC_INDEX: i32 = i32::MIN;

/// The address of a member of an element of the array of `element`s at `base`. It touches no memory.
///
/// The first index counts elements, and each further one goes into an array, vector or struct.
#[derive(Op)]
#[op(name = "llvm.getelementptr", traits(Pure), interfaces(ViewLike), verify, fold, no_builder)]
#[op(
    format = "`` custom<NoWrapFlags>($no_wrap) $base `[` custom<GepIndices>($dynamic_indices, $constant_indices) `]` \
               attr-dict `:` functional-type(operands, results) `,` $element"
)]
pub struct Gep {
    base: Operand<Pointers>,
    dynamic_indices: Vec<Operand<Ints>>,
    #[attr(name = "rawConstantIndices")]
    constant_indices: Array<i32>,
    #[attr(name = "elem_type")]
    element: Type,
    result: Output<Pointers>,
    #[attr(name = "noWrapFlags", default)]
    no_wrap: BareFlags<NoWrap>,
}

/// An index as the op holds it, if it is small enough: LLVM keeps 29 bits.
pub(crate) fn inline_index(index: i64) -> Option<i32> {
    (-(1 << 28)..1 << 28).contains(&index).then_some(index as i32)
}

/// Creates a `llvm.getelementptr`. It gives a vector of pointers if `base` or an index is a vector.
pub fn gep(b: &mut Builder, element: Type, base: Value, indices: &[IndexValue]) -> Value {
    let (mut constants, mut dynamics) = (Vec::new(), Vec::new());
    for &index in indices {
        let inline = index.as_static().and_then(inline_index);
        constants.push(inline.unwrap_or(DYNAMIC_INDEX));
        match index {
            IndexValue::Dynamic(value) => dynamics.push(value),
            IndexValue::Static(number) if inline.is_none() => dynamics.push(crate::number(b, Type::I64, number)),
            IndexValue::Static(_) => {}
        }
    }
    let ty = result_type(b, base, &dynamics);
    GepOp::build(b, base, &dynamics, &constants, element, ty).result(b)
}

/// The address `count` `element`s after `base`.
pub fn advance(b: &mut Builder, element: Type, base: Value, count: impl Into<IndexValue>) -> Value {
    match count.into().folded(b) {
        IndexValue::Static(0) => base,
        count => gep(b, element, base, &[count]),
    }
}

fn result_type(ir: &Ir, base: Value, indices: &[Value]) -> Type {
    let lanes = std::iter::once(&base).chain(indices).map(|value| value.ty(ir)).find(|ty| ty.is_vector(ir));
    lanes.map_or(base.ty(ir), |ty| ty.with_element(ir, base.ty(ir).element(ir)))
}

/// What a `llvm.getelementptr` adds to its base, in bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ByteOffset {
    /// The part that is known now.
    pub constant: i64,
    /// Indices, each to be extended with its sign and multiplied by the number beside it.
    pub scaled: Vec<(Value, i64)>,
}

impl GepOp {
    /// All indices, in order.
    pub fn indices(self, ir: &Ir) -> Vec<IndexValue> {
        let widen = |&index: &i32| if index == DYNAMIC_INDEX { DYNAMIC } else { index.into() };
        IndexValue::merge(&self.constant_indices(ir).iter().map(widen).collect::<Vec<_>>(), self.dynamic_indices(ir))
    }

    /// What the op adds to its base; `None` if it steps over a type that has no size.
    pub fn byte_offset(self, ir: &Ir) -> Option<ByteOffset> {
        self.byte_offset_in(ir, &DataLayout::at(ir, self.op()))
    }

    /// Like [`byte_offset`](Self::byte_offset), but faster, for a caller that has the module's `rules` at hand.
    pub fn byte_offset_in(self, ir: &Ir, rules: &DataLayout) -> Option<ByteOffset> {
        let (mut offset, mut ty) = (ByteOffset::default(), self.element(ir));
        for (position, index) in self.indices(ir).into_iter().enumerate() {
            let inner = if position == 0 { ty } else { step_into(ir, ty, index)? };
            let step = match (StructType::cast(ir, ty).filter(|_| position > 0), index) {
                (Some(record), _) => rules.field_offsets(ir, record)?[index.as_static()? as usize] as i64,
                (None, IndexValue::Static(count)) => count.wrapping_mul(rules.layout(ir, inner)?.size as i64),
                (None, IndexValue::Dynamic(count)) => {
                    offset.scaled.push((count, rules.layout(ir, inner)?.size as i64));
                    0
                }
            };
            (offset.constant, ty) = (offset.constant.wrapping_add(step), inner);
        }
        Some(offset)
    }
}

/// The type that `index` selects in `ty`. The index of an array or vector may be out of its bounds.
fn step_into(ctx: &Context, ty: Type, index: IndexValue) -> Option<Type> {
    match ArrayType::cast(ctx, ty) {
        Some(array) => Some(array.element(ctx)),
        None if ty.is_vector(ctx) => Some(ty.element(ctx)),
        None => member_type(ctx, ty, index.as_static()?),
    }
}

impl Verify for GepOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let marks = self.constant_indices(ir).iter().filter(|&&index| index == DYNAMIC_INDEX).count();
        let found = self.dynamic_indices(ir).len();
        ensure!(ir, self, marks == found, "expects {marks} dynamic indices, found {found}");
        let flags = self.no_wrap(ir);
        let is_whole = !flags.contains(NoWrap::InboundsFlag) || flags.contains(NoWrap::Inbounds);
        ensure!(ir, self, is_whole, "cannot have `inbounds_flag` without `nusw`");
        let mut ty = self.element(ir);
        for (position, index) in self.indices(ir).into_iter().enumerate().skip(1) {
            let error = || self.error(ir, format!("index {position} selects no member of `{}`", ty.display(ir)));
            ty = step_into(ir, ty, index).ok_or_else(error)?;
        }
        Ok(())
    }
}

impl Fold for GepOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let mut operands = self.dynamic_indices(ir).iter().zip(&constants[1..]);
        let (mut indices, mut dynamics) = (self.constant_indices(ir).to_vec(), Vec::new());
        for index in indices.iter_mut().filter(|index| **index == DYNAMIC_INDEX) {
            let (&value, &constant) = operands.next()?;
            let constant = super::arithmetic::int_constant(ir, constant, value.ty(ir));
            match constant.and_then(|it| inline_index(it.to_i64()?)) {
                Some(constant) => *index = constant,
                None => dynamics.push(value),
            }
        }
        if indices.iter().all(|&index| index == 0) && self.base(ir).ty(ir) == self.result(ir).ty(ir) {
            return Some(self.base(ir).into());
        }
        (dynamics.len() < self.dynamic_indices(ir).len()).then(|| {
            Folded::InPlace(Box::new(move |ir| {
                self.set_constant_indices(ir, &indices);
                self.set_dynamic_indices(ir, &dynamics);
            }))
        })
    }
}

impl ViewLike for GepOp {
    fn view_source(self, ir: &Ir) -> Value {
        self.base(ir)
    }
}
