//! Element-wise ops, which are converted piece by piece.

use terrace_arith::{FastMath, fastmath_of};
use terrace_ir::prelude::*;
use terrace_spirv::spec::Op as Opcode;

use crate::emit;

/// One piece of an element-wise op.
pub(super) struct Piece<'a> {
    pub(super) op: Op,
    /// The converted operands.
    pub(super) operands: &'a [Value],
    /// The converted type of the first result.
    pub(super) ty: Type,
}

/// Builds the one result of a piece.
pub(super) type Lower = fn(&mut Builder, &Piece) -> Value;

/// Adds the pattern for an op with one result.
pub(super) fn add<Root: OpView>(set: &mut ConversionSet, lower: Lower) {
    set.add_always(move |c, root: Root| convert(c, root.op(), &|b, piece| Values::from_elem(lower(b, piece), 1)));
}

/// Replaces `op` by the results that `lower` builds for each piece.
pub(super) fn convert(c: &mut Converter, op: Op, lower: &dyn Fn(&mut Builder, &Piece) -> Values) -> Result<()> {
    let operands: Vec<Values> = op.operands(c).to_vec().into_iter().map(|value| c.converted_parts(value)).collect();
    let types = c.converted_type_parts(op.result_at(c, 0).ty(c))?;
    let mut results = vec![Values::new(); op.results(c).len()];
    for (position, &ty) in types.iter().enumerate() {
        // The condition of a select may be one for all pieces.
        let operands: Values = operands.iter().map(|pieces| *pieces.get(position).unwrap_or(&pieces[0])).collect();
        let values = lower(c, &Piece { op, operands: &operands, ty });
        results.iter_mut().zip(values).for_each(|(pieces, value)| pieces.push(value));
    }
    c.replace_op_parts(op, &results.iter().map(|pieces| &pieces[..]).collect::<Vec<_>>());
    Ok(())
}

impl Piece<'_> {
    /// Builds the instruction `opcode` on the operands.
    pub(super) fn as_instruction(&self, b: &mut Builder, opcode: Opcode) -> Value {
        emit::inst(b, opcode, self.operands, self.ty)
    }

    /// The same for arithmetic on floats, which a driver may fuse and reorder unless the instruction forbids it.
    pub(super) fn as_rounded(&self, b: &mut Builder, opcode: Opcode) -> Value {
        let is_free = fastmath_of(b, self.op).contains(FastMath::Contract);
        let attrs = [("no_contraction", Attr::UNIT)];
        emit::with_attrs(b, opcode, self.operands, if is_free { &[] } else { &attrs }, Some(self.ty)).result_at(b, 0)
    }

    /// The same for integers, with `logical` in its place if they are `i1`.
    pub(super) fn as_either(&self, b: &mut Builder, opcode: Opcode, logical: Opcode) -> Value {
        self.as_instruction(b, if self.ty.element(b) == Type::I1 { logical } else { opcode })
    }
}

/// Adds a pattern for each `Op => Case`, which calls `$lower` with the builder, the piece and that case of `$cases`.
macro_rules! table {
    ($set:expr, $lower:expr, $cases:ident, $($op:ty => $case:ident),* $(,)?) => {
        $($crate::convert::elementwise::add::<$op>($set, |b, piece| $lower(piece, b, $cases::$case));)*
    };
}
pub(super) use table;
