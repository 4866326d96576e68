//! Lowering ops that work on each element alone. On a vector of several dimensions they work row by row.

use terrace_ir::conversion::{ConversionSet, Converter};
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::types::lowered;

/// The most rows of a vector, or lanes of a row, that an op is repeated for.
const MAX_UNROLLED: i64 = 1 << 16;

/// Declines to repeat an op for each element of `shape` if they are too many.
pub(crate) fn check_unrolled(shape: &[i64]) -> Result<(), Declined> {
    let fits = terrace_ir::element_count(shape).is_some_and(|count| count <= MAX_UNROLLED);
    require(fits, "it would be unrolled more than 65,536 times")
}

/// The dimensions of `ty` that become arrays: all but the last of a vector.
pub(crate) fn outer_dims<'c>(ctx: &Context<'c>, ty: Type) -> &'c [i64] {
    let shape = if ty.is_vector(ctx) { ty.shape(ctx) } else { &[] };
    &shape[..shape.len().saturating_sub(1)]
}

/// The path to each row of a lowered vector of type `ty`, in order. That of a scalar or a single row is empty.
pub(crate) fn row_paths(ctx: &Context, ty: Type) -> Vec<Vec<i64>> {
    outer_dims(ctx, ty).iter().fold(vec![Vec::new()], |paths, &size| {
        paths.iter().flat_map(|path| (0..size).map(move |position| [&path[..], &[position]].concat())).collect()
    })
}

/// The type of one row of the lowered `ty`, which is all of it unless it is a vector of several dimensions.
pub(crate) fn row_type(ctx: &Context, ty: Type) -> Type {
    let first = vec![0; outer_dims(ctx, ty).len()];
    llvm::nested_type(ctx, lowered(ctx, ty), &first).expect("no dimension of a vector is empty")
}

/// The lowered value of type `ty` that has `rows`, in order.
pub(crate) fn from_rows(b: &mut Builder, ty: Type, rows: &[Value]) -> Value {
    if outer_dims(b, ty).is_empty() {
        return rows[0];
    }
    let empty = llvm::poison(b, lowered(b, ty));
    row_paths(b, ty).iter().zip(rows).fold(empty, |all, (path, &row)| llvm::insertvalue(b, all, row, path))
}

/// One row of an op: what a lowering is given.
pub(crate) struct Row<'a> {
    /// The op that is being lowered.
    pub(crate) op: Op,
    /// The lowered operands: scalars, or vectors of one dimension.
    pub(crate) operands: &'a [Value],
    /// The lowered type of this row of the first result.
    pub(crate) ty: Type,
}

/// Replaces `op` by what `lower` gives for each row, which is a value per result.
pub(crate) fn unroll(c: &mut Converter, op: Op, lower: &dyn Fn(&mut Builder, &Row) -> Values) {
    let (inputs, shaped) = (c.converted_operands(op), op.result_at(c, 0).ty(c));
    let ty = row_type(c, shaped);
    if outer_dims(c, shaped).is_empty() {
        let results = lower(c, &Row { op, operands: &inputs, ty });
        return c.replace_op(op, &results);
    }
    let mut rows = Vec::new();
    for path in row_paths(c, shaped) {
        let row =
            |&input: &Value| if input.ty(c).is::<llvm::ArrayType>(c) { llvm::member(c, input, &path) } else { input };
        let operands: Values = inputs.iter().map(row).collect();
        rows.push(lower(c, &Row { op, operands: &operands, ty }));
    }
    let results = op.results(c);
    let gather = |(position, result): (usize, Value)| {
        let ty = result.ty(c);
        from_rows(c, ty, &rows.iter().map(|row| row[position]).collect::<Vec<_>>())
    };
    let results: Values = results.into_iter().enumerate().map(gather).collect();
    c.replace_op(op, &results);
}

/// Declines an op that is too large, or that computes with floats that LLVM only knows as bits.
pub(crate) fn check(ir: &Ir, op: Op) -> Result<(), Declined> {
    let is_usable = |ty: Type| !ty.element(ir).is_float(ir) || ty.element(ir).is::<llvm::Float>(ir);
    require(op.operand_types(ir).chain(op.result_types(ir)).all(is_usable), "LLVM cannot compute with its float type")?;
    check_unrolled(outer_dims(ir, op.result_at(ir, 0).ty(ir)))
}

/// Adds the lowering of `Root`, which has two results that may be computed as one of twice the width.
pub(crate) fn add_with_results<Root: OpView>(set: &mut ConversionSet, lower: fn(&mut Builder, &Row) -> [Value; 2]) {
    set.add_fn(
        "Elementwise",
        |ir, root: Root, _| {
            let width = root.op().result_at(ir, 0).ty(ir).element(ir).int_width(ir).unwrap_or(0);
            require(2 * width <= Type::MAX_INTEGER_WIDTH, "twice its width is more than an integer may have")?;
            check(ir, root.op())
        },
        move |c, root, ()| {
            unroll(c, root.op(), &|b, row| lower(b, row).into_iter().collect());
            Ok(())
        },
    );
}

/// Adds the lowering of `Root`, which has one result.
pub(crate) fn add<Root: OpView>(set: &mut ConversionSet, lower: fn(&mut Builder, &Row) -> Value) {
    add_checked::<Root>(set, check, lower);
}

/// Like [`add`], with another test of whether the op can be lowered.
pub(crate) fn add_checked<Root: OpView>(
    set: &mut ConversionSet,
    check: fn(&Ir, Op) -> Result<(), Declined>,
    lower: fn(&mut Builder, &Row) -> Value,
) {
    set.add_fn(
        "Elementwise",
        move |ir, root: Root, _| check(ir, root.op()),
        move |c, root, ()| {
            unroll(c, root.op(), &|b, row| Values::from_elem(lower(b, row), 1));
            Ok(())
        },
    );
}

/// Creates a `Target` with the operands of the row, and the flags of its op.
pub(crate) fn same<Target: ConcreteOp>(b: &mut Builder, row: &Row) -> Value {
    let mut state = OpState::new(Target::definition(), b.loc());
    (state.operands, state.types) = (row.operands.into(), Types::from_elem(row.ty, 1));
    let value = b.create(state).result_at(b, 0);
    with_flags(b, row.op, value)
}

/// Adds lowerings that are [`same`]: `renamed!(set, arith::AddIOp => llvm::AddOp)`.
macro_rules! renamed {
    ($set:expr, $($from:ty => $to:ty),* $(,)?) => {
        $($crate::elementwise::add::<$from>($set, $crate::elementwise::same::<$to>);)*
    };
}
pub(crate) use renamed;

/// The fast-math flags of an `arith` or `math` op, in LLVM's terms.
pub(crate) fn fast_math(ir: &Ir, op: Op) -> Flags<llvm::FastMath> {
    let flags = terrace_arith::fastmath_of(ir, op).bits();
    let keywords = terrace_arith::FastMath::DEF.keywords(flags);
    keywords.filter_map(llvm::FastMath::from_keyword).fold(Flags::NONE, |all, flag| all | flag)
}

/// Gives the new op that defines `value` those flags of `from` that it can hold.
pub(crate) fn with_flags(b: &mut Builder, from: Op, value: Value) -> Value {
    let Some(op) = value.defining_op(b) else { return value };
    for (slot, field) in op.def(b).attrs.iter().enumerate() {
        let attr = match field.name {
            "fastmathFlags" => Some(Attr::of::<Flags<llvm::FastMath>>(b, fast_math(b, from))),
            "isExact" => from.attr(b, "isExact"),
            "overflowFlags" => {
                let flags = from.attr(b, field.name).and_then(|attr| attr.cast::<Flags<terrace_arith::Overflow>>(b));
                flags.map(|flags| Attr::of::<BareFlags<llvm::Overflow>>(b, Flags::from_bits(flags.bits())))
            }
            _ => None,
        };
        if attr.is_some() {
            b.set_slot(op, slot, attr);
        }
    }
    value
}
