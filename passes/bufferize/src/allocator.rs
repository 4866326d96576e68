//! Making the buffers that tensors move into.

use foldhash::HashMap;
use terrace_bufferization::always_casts;
use terrace_ir::Strides;
use terrace_ir::prelude::*;
use terrace_memref as memref;

/// The attribute on an allocation, or on a result of a function, that asks the deallocation pass to free the buffer.
pub(crate) const OWNED: &str = "terrace.owned";

/// Allocates buffers and creates globals in the way that the options of the pass ask for.
#[derive(Debug)]
pub struct Allocator {
    alignment: Option<i64>,
    /// The global for each constant, per symbol table.
    globals: HashMap<(Op, Attr), Name>,
    /// Whether the loops that fill a buffer are an `scf.parallel`.
    pub(crate) fills_in_parallel: bool,
}

/// The memref type for `tensor` with the identity layout.
pub(crate) fn dense_type(ctx: &Context, tensor: Type) -> Type {
    match tensor.ranked_shape(ctx) {
        Some(shape) => memref::type_like(ctx, tensor, shape, None),
        None => {
            Type::new(ctx, TypeKind::UnrankedMemRef { element: tensor.element(ctx), space: tensor.memory_space(ctx) })
        }
    }
}

/// The memref type for the shaped type `ty` that any strided buffer can be cast to.
pub(crate) fn any_layout_type(ctx: &Context, ty: Type) -> Type {
    let Some(shape) = ty.ranked_shape(ctx) else { return dense_type(ctx, ty) };
    let layout = Strides { strides: vec![DYNAMIC; shape.len()].into(), offset: DYNAMIC };
    memref::type_like(ctx, ty, shape, Some(layout.attr(ctx)))
}

impl Allocator {
    /// An allocator whose buffers start at multiples of `alignment` bytes, if that is given.
    pub fn new(alignment: Option<i64>) -> Self {
        Self { alignment, globals: HashMap::default(), fills_in_parallel: false }
    }

    /// Allocates a buffer with the shape, the elements and any memory space of `ty`, a ranked tensor or memref type.
    pub fn allocate(&self, b: &mut Builder, ty: Type, dynamic_sizes: &[Value]) -> Value {
        let op = memref::AllocOp::build(b, dense_type(b, ty), dynamic_sizes, &[]);
        op.set_alignment(b, self.alignment);
        b.set_attr(*op, OWNED, Some(Attr::UNIT));
        op.memref(b)
    }

    /// Like [`allocate`](Self::allocate), given the sizes of all dimensions.
    pub fn allocate_sized(&self, b: &mut Builder, ty: Type, sizes: &[IndexValue]) -> Value {
        let dynamic = sizes.iter().zip(ty.shape(b)).filter(|&(_, &size)| size == DYNAMIC);
        let dynamic: Vec<_> = dynamic.map(|(&size, _)| terrace_arith::index_value(b, size)).collect();
        self.allocate(b, ty, &dynamic)
    }

    /// Allocates a buffer with the sizes of `buffer`, and copies its elements if `with_elements`.
    pub fn duplicate(&self, b: &mut Builder, buffer: Value, with_elements: bool) -> Result<Value> {
        self.duplicate_as(b, buffer, dense_type(b, buffer.ty(b)), with_elements)
    }

    /// `buffer` as a `ty`: itself if it is sure to have that layout and memory space, and else a copy.
    pub fn conform(&self, b: &mut Builder, buffer: Value, ty: Type) -> Result<Value> {
        match always_casts(b, buffer.ty(b), ty) {
            true => Ok(memref::cast_if_needed(b, buffer, ty)),
            false => self.duplicate_as(b, buffer, ty, true),
        }
    }

    /// A new buffer of type `ty` with the sizes of `buffer`.
    pub(crate) fn duplicate_as(&self, b: &mut Builder, buffer: Value, ty: Type, with_elements: bool) -> Result<Value> {
        let source = ranked_view(b, buffer, ty)?;
        let (sizes, dense) =
            (memref::dynamic_sizes_of(b, source), memref::type_like(b, ty, source.ty(b).shape(b), None));
        if !always_casts(b, dense, ty) {
            let message = format!("a copy is needed here, but a `{}` cannot be allocated", ty.display(b));
            return Err(Diagnostic::error(b.loc(), message));
        }
        let new = self.allocate(b, dense, &sizes);
        if with_elements {
            memref::copy(b, source, new);
        }
        Ok(memref::cast_if_needed(b, new, ty))
    }

    /// The read-only buffer of a global that holds `elements`, which is a `ty`.
    pub fn constant(&mut self, b: &mut Builder, from: Op, elements: Attr, ty: Type) -> Result<Value> {
        let table = from.symbol_table(b).ok_or_else(|| from.error(b, "is in no module that could hold a global"))?;
        let (ty, alignment) = (dense_type(b, ty), self.alignment);
        let name = *self.globals.entry((table, elements)).or_insert_with(|| {
            let sizes: String = ty.shape(b).iter().map(|size| format!("{size}x")).collect();
            let name = b.fresh_symbol_name(table, &format!("__constant_{sizes}{}", ty.element(b).display(b)));
            let value = without_encoding(b, elements, Type::tensor(b, ty.shape(b), ty.element(b)));
            b.at(Point::start(b, table.region_at(b, 0).block(b)), |b| {
                let global = memref::global(b, name, ty, Some(value));
                let private = Name::new(b, "private");
                global.set_sym_visibility(b, Some(private));
                global.set_constant(b, true);
                global.set_alignment(b, alignment);
            });
            name
        });
        Ok(memref::get_global(b, name, ty))
    }
}

fn without_encoding(ctx: &Context, elements: Attr, ty: Type) -> Attr {
    match elements.kind(ctx) {
        AttrKind::Dense { data, splat, .. } => Attr::new(ctx, AttrKind::Dense { ty, data, splat }),
        _ => elements,
    }
}

/// `buffer` with a rank: its own, that from before a cast, or that of `ty`.
fn ranked_view(b: &mut Builder, buffer: Value, ty: Type) -> Result<Value> {
    if buffer.ty(b).is::<AnyMemRef>(b) {
        return Ok(buffer);
    }
    match (buffer.defined_by::<memref::CastOp>(b), ty.ranked_shape(b)) {
        (Some(cast), _) => Ok(cast.source(b)),
        (None, Some(shape)) => Ok(memref::cast(b, buffer, any_layout_type(b, buffer.ty(b).with_shape(b, shape)))),
        (None, None) => Err(Diagnostic::error(b.loc(), "a copy is needed here, but the tensor's rank is not known")),
    }
}

/// Keeps the deallocation pass from freeing `copy`, which an [`Allocator`] has just made.
pub(crate) fn disown(ir: &mut Ir, copy: Value) {
    let allocated = copy.defined_by::<memref::CastOp>(ir).map_or(copy, |cast| cast.source(ir));
    ir.set_attr(allocated.defining_op(ir).expect("the copy is allocated"), OWNED, None);
}
