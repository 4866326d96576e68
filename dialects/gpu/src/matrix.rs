//! Matrices that the threads of a subgroup hold together, for the device's matrix unit.

use terrace_ir::prelude::*;

/// A matrix that is spread over the threads of a subgroup in a way that only the device knows.
#[derive(Type)]
#[ty(name = "gpu.mma_matrix", syntax, verify)]
pub struct Matrix {
    rows: i64,
    columns: i64,
    element: Type,
    /// Its place in `C += A * B`: `AOp`, `BOp` or `COp`.
    role: Name,
}

impl ParamSyntax for MatrixType {
    fn parse(p: &mut Parser) -> Result<Self> {
        p.between("<", ">", |p| {
            let loc = p.loc();
            let [rows @ 0..=i64::MAX, columns @ 0..=i64::MAX] = p.dimensions()?[..] else {
                return Err(p.error_at(loc, "a matrix must have exactly two static dimensions"));
            };
            let element = p.ty()?;
            p.expect(",")?;
            let role = p.string()?;
            Ok(Self::new(p, rows, columns, element, role))
        })
    }

    fn print(self, p: &mut Printer) {
        let ctx = p.ctx();
        p.text("<").shape_prefix(&[self.rows(ctx), self.columns(ctx)]).ty(self.element(ctx));
        p.text(", ").string(self.role(ctx).bytes(ctx)).text(">");
    }
}

impl VerifyParams for MatrixType {
    fn verify(self, ctx: &Context) -> Result<(), String> {
        let element = self.element(ctx);
        let is_byte = element.int_width(ctx) == Some(8) && element != Type::I8;
        if !["AOp", "BOp", "COp"].contains(&self.role(ctx).as_str(ctx)) {
            Err("operand expected to be one of AOp, BOp or COp".into())
        } else if !is_byte
            && element.int_width(ctx) != Some(32)
            && ![Type::F16, Type::F32, Type::F64].contains(&element)
        {
            Err("the elements of a matrix must be si8, ui8, i32, f16, f32 or f64".into())
        } else {
            Ok(())
        }
    }
}

fn matrix_of(ir: &Ir, value: Value) -> MatrixType {
    MatrixType::cast(ir, value.ty(ir)).expect("the table allows only a matrix")
}

fn matrix_element(ctx: &Context, ty: Type) -> Option<Type> {
    Some(MatrixType::cast(ctx, ty)?.element(ctx))
}

/// What a buffer that holds matrices may hold.
pub(crate) type Stored = Or<Or<I8, I32>, Or<F16, Or<F32, F64>>>;
/// A buffer that holds matrices.
pub(crate) type MatrixBuffer = MemRefOf<Or<Stored, And<VectorOf<Stored>, Rank<1>>>>;

fn verify_rows_are_dense(ir: &Ir, op: Op, buffer: Value) -> Result<()> {
    let is_dense = buffer.ty(ir).strides(ir).is_some_and(|it| it.strides.last().is_none_or(|&stride| stride == 1));
    ensure!(ir, op, is_dense, "expected the most minor dim of the memref to have unit stride");
    Ok(())
}

/// Reads a matrix from a buffer.
#[derive(Op)]
#[op(name = "gpu.subgroup_mma_load_matrix", verify)]
#[op(format = "$buffer `[` $indices `]` attr-dict `:` type($buffer) `->` qualified(type($result))")]
pub struct SubgroupMmaLoadMatrix {
    #[effects(read)]
    buffer: Operand<MatrixBuffer>,
    indices: Vec<Operand<Index>>,
    /// How many elements apart the rows are.
    #[attr(name = "leadDimension")]
    lead_dimension: IndexAttr,
    transpose: Flag,
    result: Output<MatrixType>,
}

impl Verify for SubgroupMmaLoadMatrixOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_rows_are_dense(ir, *self, self.buffer(ir))
    }
}

/// Writes an accumulated matrix to a buffer.
#[derive(Op)]
#[op(name = "gpu.subgroup_mma_store_matrix", verify)]
#[op(format = "$matrix `,` $buffer `[` $indices `]` attr-dict `:` qualified(type($matrix)) `,` type($buffer)")]
pub struct SubgroupMmaStoreMatrix {
    matrix: Operand<MatrixType>,
    #[effects(write)]
    buffer: Operand<MatrixBuffer>,
    indices: Vec<Operand<Index>>,
    /// How many elements apart the rows are.
    #[attr(name = "leadDimension")]
    lead_dimension: IndexAttr,
    transpose: Flag,
}

impl Verify for SubgroupMmaStoreMatrixOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let role = matrix_of(ir, self.matrix(ir)).role(ir).as_str(ir);
        ensure!(ir, self, role == "COp", "expected the operand matrix being stored to have 'COp' operand type");
        verify_rows_are_dense(ir, *self, self.buffer(ir))
    }
}

/// Computes `c + a * b`.
#[derive(Op)]
#[op(name = "gpu.subgroup_mma_compute", traits(Pure), verify)]
#[op(
    format = "$a `,` $b `,` $c attr-dict `:` qualified(type($a)) `,` qualified(type($b)) `->` qualified(type($result))"
)]
pub struct SubgroupMmaCompute {
    a: Operand<MatrixType>,
    b: Operand<MatrixType>,
    #[type_of(result)]
    c: Operand<MatrixType>,
    /// Whether `a` was loaded transposed.
    a_transpose: Flag,
    /// Whether `b` was loaded transposed.
    b_transpose: Flag,
    result: Output<MatrixType>,
}

impl Verify for SubgroupMmaComputeOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let [a, b, c] = [self.a(ir), self.b(ir), self.c(ir)].map(|value| matrix_of(ir, value));
        let roles = [a, b, c].map(|matrix| matrix.role(ir).as_str(ir));
        ensure!(ir, self, roles == ["AOp", "BOp", "COp"], "operands must be in the order AOp, BOp, COp");
        let fit = (a.columns(ir), a.rows(ir), b.columns(ir)) == (b.rows(ir), c.rows(ir), c.columns(ir));
        ensure!(ir, self, fit, "operand shapes do not satisfy matmul constraints");
        Ok(())
    }
}

/// A matrix whose elements are all one value.
#[derive(Op)]
#[op(name = "gpu.subgroup_mma_constant_matrix", traits(Pure), format = "$value attr-dict `:` qualified(type($result))")]
pub struct SubgroupMmaConstantMatrix {
    #[type_of(result, via = matrix_element)]
    value: Operand,
    result: Output<MatrixType>,
}

/// What is done to each element of some matrices.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "gpu.mma_element_wise", storage = i32, format = "$value")]
#[allow(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum ElementwiseKind {
    Addf,
    Mulf,
    Subf,
    Maxf,
    Minf,
    Divf,
    Addi,
    Muli,
    Subi,
    Divs,
    Divu,
    Negatef,
    Negates,
    Extf,
}

/// Computes a matrix from others, element by element.
#[derive(Op)]
#[op(name = "gpu.subgroup_mma_elementwise", traits(Pure))]
#[op(format = "$kind $args attr-dict `:` functional-type($args, $result)")]
pub struct SubgroupMmaElementwise {
    args: Vec<Operand<MatrixType>>,
    #[attr(name = "opType")]
    kind: ElementwiseKind,
    result: Output<MatrixType>,
}

/// Reads one of the elements that this thread holds.
#[derive(Op)]
#[op(name = "gpu.subgroup_mma_extract_thread_local", traits(Pure))]
#[op(format = "$matrix `[` $indices `]` attr-dict `:` qualified(type($matrix)) `->` type($result)")]
pub struct SubgroupMmaExtractThreadLocal {
    matrix: Operand<MatrixType>,
    indices: Vec<Operand<Index>>,
    #[type_of(matrix, via = matrix_element)]
    result: Output,
}

/// Gives the matrix with one of the elements that this thread holds replaced.
#[derive(Op)]
#[op(name = "gpu.subgroup_mma_insert_thread_local", traits(Pure))]
#[op(format = "$value `,` $matrix `[` $indices `]` attr-dict `:` type($value) `,` qualified(type($matrix)) `->`
    qualified(type($result))")]
pub struct SubgroupMmaInsertThreadLocal {
    #[type_of(matrix, via = matrix_element)]
    value: Operand,
    matrix: Operand<MatrixType>,
    indices: Vec<Operand<Index>>,
    result: Output<MatrixType>,
}
