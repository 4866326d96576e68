//! Allocating and freeing buffers, on the heap and on the stack.

use terrace_ir::indexing::{refined_sizes, verify_dynamic_sizes};
use terrace_ir::prelude::*;
use terrace_ir::print::RegionStyle;

use crate::cast::skip_casts;
use crate::{Alignment, StoreOp, refine_result, type_like, verify_identity_layouts, verify_same_memory};

/// Allocates a buffer on the heap. `symbols` are the dynamic parts of the layout.
#[derive(Op)]
#[op(name = "memref.alloc", interfaces(ResultSizes), verify = verify_allocation, result_name = "alloc")]
#[op(canonicalize = allocation_patterns::<AllocOp>, no_builder)]
#[op(format = "`(` $dynamic_sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($memref)")]
pub struct Alloc {
    #[effects(allocate)]
    memref: Output<AnyMemRef>,
    dynamic_sizes: Vec<Operand<Index>>,
    symbols: Vec<Operand<Index>>,
    alignment: Option<Alignment>,
}

/// Allocates a buffer on the stack, until control leaves the nearest automatic allocation scope.
#[derive(Op)]
#[op(name = "memref.alloca", interfaces(ResultSizes), verify = verify_allocation, result_name = "alloca")]
#[op(canonicalize = allocation_patterns::<AllocaOp>, no_builder)]
#[op(format = "`(` $dynamic_sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($memref)")]
pub struct Alloca {
    #[effects(allocate)]
    memref: Output<AnyMemRef>,
    dynamic_sizes: Vec<Operand<Index>>,
    symbols: Vec<Operand<Index>>,
    alignment: Option<Alignment>,
}

/// Allocates a buffer of type `ty` on the heap.
pub fn alloc(b: &mut Builder, ty: Type, dynamic_sizes: &[Value]) -> Value {
    AllocOp::build(b, ty, dynamic_sizes, &[]).memref(b)
}

/// Allocates a buffer of these sizes on the heap.
pub fn alloc_sized(b: &mut Builder, sizes: &[IndexValue], element: Type) -> Value {
    let (shape, dynamic_sizes) = IndexValue::split(sizes);
    alloc(b, Type::memref(b, &shape, element), &dynamic_sizes)
}

/// Allocates a buffer of type `ty` on the stack.
pub fn alloca(b: &mut Builder, ty: Type, dynamic_sizes: &[Value]) -> Value {
    AllocaOp::build(b, ty, dynamic_sizes, &[]).memref(b)
}

/// Checks that `op`, which allocates its first result, has a value for each dynamic size and each symbol of the layout.
pub fn verify_allocated_type(ir: &Ir, op: Op, sizes: &[Value], symbols: &[Value]) -> Result<()> {
    let ty = op.result_at(ir, 0).ty(ir);
    verify_dynamic_sizes(ir, op, ty, sizes)?;
    let expected = match ty.layout(ir).map(|layout| layout.kind(ir)) {
        Some(AttrKind::AffineMap { symbols, .. }) => symbols as usize,
        Some(AttrKind::Strided { strides, offset }) => {
            strides.iter().chain([&offset]).filter(|&&it| it == DYNAMIC).count()
        }
        _ => 0,
    };
    let found = symbols.len();
    ensure!(ir, op, found == expected, "has {found} symbols, but the layout of `{}` needs {expected}", ty.display(ir));
    Ok(())
}

fn verify_allocation(ir: &Ir, op: Op) -> Result<()> {
    verify_allocated_type(
        ir,
        op,
        op.operand_group(ir, AllocOp::DYNAMIC_SIZES),
        op.operand_group(ir, AllocOp::SYMBOLS),
    )?;
    let is_scope = |outer: Op| outer.has(ir, Trait::AutomaticAllocationScope) || !outer.def(ir).is_registered();
    let is_freed = op.is::<AllocOp>(ir) || op.ancestors(ir).any(is_scope);
    ensure!(ir, op, is_freed, "must be inside an automatic allocation scope, such as a function");
    Ok(())
}

impl ResultSizes for AllocOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        Size::among(ir, self.memref(ir).ty(ir), self.dynamic_sizes(ir), dim)
    }
}

impl ResultSizes for AllocaOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        Size::among(ir, self.memref(ir).ty(ir), self.dynamic_sizes(ir), dim)
    }
}

fn allocation_patterns<T: OpView>(set: &mut PatternSet) {
    set.add_fn("constant sizes of an allocation", find_constant_sizes::<T>, |b, root: T, sizes| {
        let (memref, (shape, dynamic_sizes)) = (root.op().result_at(b, 0), IndexValue::split(&sizes));
        b.set_operand_group(root.op(), AllocOp::DYNAMIC_SIZES, &dynamic_sizes);
        refine_result(b, memref, type_like(b, memref.ty(b), &shape, memref.ty(b).layout(b)));
        Ok(())
    });
    set.add_fn("buffer that is never read", find_writers::<T>, |b, root: T, writers| {
        writers.into_iter().chain([root.op()]).for_each(|op| b.erase_op(op));
        Ok(())
    });
}

fn find_constant_sizes<T: OpView>(ir: &Ir, root: T) -> Result<Vec<IndexValue>, Declined> {
    let op = root.op();
    refined_sizes(ir, op.result_at(ir, 0).ty(ir), op.operand_group(ir, AllocOp::DYNAMIC_SIZES))
        .ok_or(Declined("no size is constant"))
}

/// The users of an allocation, if all they do is to store into it or free it.
fn find_writers<T: OpView>(ir: &Ir, root: T) -> Result<Vec<Op>, Declined> {
    let memref = root.op().result_at(ir, 0);
    let only_writes = |it: Use| it.op.is::<DeallocOp>(ir) || it.op.is::<StoreOp>(ir) && it.position == StoreOp::MEMREF;
    require(memref.uses(ir).all(only_writes), "the buffer may be read")?;
    Ok(memref.users(ir).collect())
}

/// Gives a buffer of another length that starts with the elements of `source`, and frees that.
#[derive(Op)]
#[op(name = "memref.realloc", interfaces(ResultSizes), verify)]
#[op(format = "$source (`(` $dynamic_size^ `)`)? attr-dict `:` type($source) `to` type($result)")]
pub struct Realloc {
    #[effects(read, free)]
    source: Operand<And<AnyMemRef, Rank<1>>>,
    dynamic_size: Option<Operand<Index>>,
    #[effects(allocate)]
    result: Output<And<AnyMemRef, Rank<1>>>,
    alignment: Option<Alignment>,
}

impl Verify for ReallocOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let result = self.result(ir).ty(ir);
        verify_identity_layouts(ir, *self)?;
        verify_same_memory(ir, *self)?;
        verify_dynamic_sizes(ir, *self, result, self.dynamic_size(ir).as_slice())
    }
}

impl ResultSizes for ReallocOp {
    fn result_size(self, ir: &Ir, _: usize, _: usize) -> Option<Size> {
        Some(Size::Known(self.dynamic_size(ir)?.into()))
    }
}

/// Frees a buffer that was allocated on the heap.
#[derive(Op)]
#[op(name = "memref.dealloc", fold = skip_casts, format = "$memref attr-dict `:` type($memref)")]
pub struct Dealloc {
    #[effects(free)]
    memref: Operand<AnyRankedOrUnrankedMemRef>,
}

/// Runs its body once, and then frees what that allocated on the stack.
#[derive(Op)]
#[op(name = "memref.alloca_scope", traits(AutomaticAllocationScope, RecursiveMemoryEffects, NoRegionArguments))]
#[op(terminator = "memref.alloca_scope.return", interfaces(RegionBranch), syntax, canonicalize = scope_patterns)]
pub struct AllocaScope {
    outputs: Vec<Output>,
    body: SingleBlock,
}

/// Ends a `memref.alloca_scope`, and gives its results.
#[derive(Op)]
#[op(name = "memref.alloca_scope.return", traits(Pure, Terminator, ReturnLike), parents("memref.alloca_scope"))]
#[op(builder = alloca_scope_return, format = "attr-dict ($values^ `:` type($values))?")]
pub struct AllocaScopeReturn {
    values: Vec<Operand>,
}

impl RegionBranch for AllocaScopeOp {
    fn next_places(self, ir: &Ir, from: Place, _: &[Option<Attr>]) -> Places {
        [if from == Place::Parent { Place::Region(self.body(ir)) } else { Place::Parent }].into_iter().collect()
    }
}

fn scope_patterns(set: &mut PatternSet) {
    let find = |ir: &Ir, scope: AllocaScopeOp| {
        let may_use_stack = |op: Op| {
            let allocates = op.def(ir).results.iter().any(|field| field.effects.allocate);
            !op.def(ir).is_registered() || allocates && !op.is::<AllocOp>(ir)
        };
        require(!scope.body(ir).walk(ir).any(may_use_stack), "its body may allocate on the stack")
    };
    set.add_fn("scope without allocations", find, |b, scope: AllocaScopeOp, ()| {
        let block = scope.body(b).block(b);
        let end = block.last_op(b).expect("the body has a terminator");
        let values = end.operands(b).to_vec();
        b.erase_op(end);
        b.inline_block(block, Point::Before(*scope), &[]);
        b.replace_op(*scope, &values);
        Ok(())
    });
}

impl Syntax for AllocaScopeOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        state.types.extend(p.optional_arrow_types()?);
        let body = p.region()?;
        p.ensure_terminator(body);
        state.regions.push(body);
        p.attr_dict(state)
    }

    fn print(self, p: &mut Printer) {
        let (ir, style) = (p.ir(), RegionStyle::BODY.with_terminator(!self.outputs(p.ir()).is_empty()));
        p.text(" ");
        if style.terminator {
            p.text(" -> (").types(self.result_types(ir)).text(")");
        }
        p.text(" ").region_with(self.body(ir), style).attr_dict(*self, &[]);
    }
}
