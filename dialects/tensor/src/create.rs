//! Ops that make a tensor from its sizes or from its elements.

use terrace_ir::indexing::{refined_sizes, verify_dynamic_sizes};
use terrace_ir::prelude::*;

use crate::{refine_result, sizes_of};

/// Gives a tensor of some shape whose elements are unspecified.
#[derive(Op)]
#[op(name = "tensor.empty", traits(Pure), interfaces(ResultSizes), verify = verify_sized, no_builder)]
#[op(canonicalize = constant_sizes::<EmptyOp>, format = "`(` $dynamic_sizes `)` attr-dict `:` type($result)")]
pub struct Empty {
    dynamic_sizes: Vec<Operand<Index>>,
    result: Output<AnyRankedTensor>,
}

/// A tensor of these sizes whose elements are unspecified.
pub fn empty(b: &mut Builder, sizes: &[IndexValue], element: Type) -> Value {
    let (shape, values) = IndexValue::split(sizes);
    EmptyOp::build(b, &values, Type::tensor(b, &shape, element)).result(b)
}

/// A tensor with the type and the sizes of the ranked tensor `like`, whose elements are unspecified.
pub fn empty_like(b: &mut Builder, like: Value) -> Value {
    let (ty, sizes) = (like.ty(b), sizes_of(b, like));
    let dynamic = sizes.into_iter().zip(ty.shape(b)).filter(|&(_, &size)| size == DYNAMIC);
    let values: Vec<_> = dynamic.map(|(size, _)| terrace_arith::index_value(b, size)).collect();
    EmptyOp::build(b, &values, ty).result(b)
}

impl EmptyOp {
    /// The sizes of all dimensions.
    pub fn sizes(self, ir: &Ir) -> Vec<IndexValue> {
        IndexValue::merge(self.result(ir).ty(ir).shape(ir), self.dynamic_sizes(ir))
    }
}

/// Gives a tensor with one value in every element.
#[derive(Op)]
#[op(name = "tensor.splat", traits(Pure), interfaces(ResultSizes), verify = verify_sized, fold, result_name = "splat")]
#[op(format = "$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($result)")]
pub struct Splat {
    #[type_of(result, via = element_type)]
    input: Operand,
    dynamic_sizes: Vec<Operand<Index>>,
    result: Output<AnyRankedTensor>,
}

impl Fold for SplatOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let ty = self.result(ir).ty(ir);
        constants[0].filter(|&it| is_number(ir, it) && ty.has_static_shape(ir))?.broadcast(ir, ty).map(Folded::from)
    }
}

fn is_number(ctx: &Context, attr: Attr) -> bool {
    matches!(attr.kind(ctx), AttrKind::Int { .. } | AttrKind::WideInt { .. } | AttrKind::Float { .. })
}

/// Gives a tensor whose elements its body computes from their indices.
#[derive(Op)]
#[op(name = "tensor.generate", traits(RecursiveMemoryEffects), terminator = "tensor.yield", interfaces(ResultSizes))]
#[op(verify, canonicalize = constant_sizes::<GenerateOp>, no_builder, result_name = "generated")]
#[op(format = "$dynamic_sizes $body attr-dict `:` type($result)")]
pub struct Generate {
    dynamic_sizes: Vec<Operand<Index>>,
    body: SingleBlock,
    result: Output<AnyRankedTensor>,
}

/// A tensor of these sizes, each element of which `compute` builds from its indices.
pub fn generate(
    b: &mut Builder,
    sizes: &[IndexValue],
    element: Type,
    compute: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Value {
    let ((shape, values), body) = (IndexValue::split(sizes), element_body(b, sizes.len(), compute));
    GenerateOp::build(b, &values, body, Type::tensor(b, &shape, element)).result(b)
}

/// A region that yields what `compute` builds from `rank` indices.
pub(crate) fn element_body(
    b: &mut Builder,
    rank: usize,
    compute: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Region {
    b.region(&vec![Type::INDEX; rank], |b, indices| {
        let element = compute(b, indices);
        YieldOp::build(b, element);
    })
}

impl Verify for GenerateOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_sized(ir, *self)?;
        verify_element_body(ir, *self)
    }
}

/// Checks that the region of `op` takes the indices of an element of its result, and yields that.
pub(crate) fn verify_element_body(ir: &Ir, op: Op) -> Result<()> {
    let (block, ty) = (op.region_at(ir, 0).block(ir), op.result_at(ir, 0).ty(ir));
    let takes_indices = block.arg_types(ir).eq(std::iter::repeat_n(Type::INDEX, ty.rank(ir)));
    ensure!(
        ir,
        op,
        takes_indices,
        "expects a body with an `index` argument for each dimension of `{}`",
        ty.display(ir)
    );
    let yields_element = block.last_op(ir).is_some_and(|end| end.operand_types(ir).eq([ty.element(ir)]));
    ensure!(ir, op, yields_element, "expects a body that yields one `{}`", ty.element(ir).display(ir));
    Ok(())
}

/// Ends the body of a `tensor.generate` or `tensor.pad` with the element.
#[derive(Op)]
#[op(name = "tensor.yield", traits(Pure, Terminator, ReturnLike), parents("tensor.generate", "tensor.pad"))]
#[op(format = "$value attr-dict `:` type($value)")]
pub struct Yield {
    value: Operand,
}

/// Gives a tensor of the operands, in row-major order.
#[derive(Op)]
#[op(name = "tensor.from_elements", traits(Pure), verify, fold, result_name = "from_elements")]
#[op(format = "$elements attr-dict `:` type($result)")]
pub struct FromElements {
    #[type_of(result, via = element_type)]
    elements: Vec<Operand>,
    result: Output<And<AnyRankedTensor, StaticShape>>,
}

impl Verify for FromElementsOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (count, ty) = (self.elements(ir).len(), self.result(ir).ty(ir));
        ensure!(
            ir,
            self,
            ty.element_count(ir) == Some(count as i64),
            "has {count} elements for a `{}`",
            ty.display(ir)
        );
        Ok(())
    }
}

impl Fold for FromElementsOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let known = !constants.is_empty() && constants.iter().all(|it| it.is_some_and(|it| is_number(ir, it)));
        known.then(|| Attr::dense(ir, self.result(ir).ty(ir), constants.iter().flatten().copied()).into())
    }
}

/// The last operand field of each op above that has dynamic sizes holds them.
fn size_field(ir: &Ir, op: Op) -> usize {
    op.def(ir).operands.len() - 1
}

fn verify_sized(ir: &Ir, op: Op) -> Result<()> {
    verify_dynamic_sizes(ir, op, op.result_at(ir, 0).ty(ir), op.operand_group(ir, size_field(ir, op)))
}

macro_rules! sized_by_operands {
    ($($op:ty),+) => {$(
        impl ResultSizes for $op {
            fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
                Size::among(ir, self.result(ir).ty(ir), self.dynamic_sizes(ir), dim)
            }
        }
    )+};
}
sized_by_operands!(EmptyOp, SplatOp, GenerateOp);

fn constant_sizes<T: OpView>(set: &mut PatternSet) {
    let find = |ir: &Ir, root: T| {
        let (op, field) = (root.op(), size_field(ir, root.op()));
        refined_sizes(ir, op.result_at(ir, 0).ty(ir), op.operand_group(ir, field))
            .ok_or(Declined("no size is constant"))
    };
    set.add_fn("constant sizes of a new tensor", find, |b, root: T, sizes: Vec<IndexValue>| {
        let (op, field, (shape, values)) = (root.op(), size_field(b, root.op()), IndexValue::split(&sizes));
        b.set_operand_group(op, field, &values);
        refine_result(b, op.result_at(b, 0), &shape);
        Ok(())
    });
}
