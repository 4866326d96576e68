//! Address spaces, the ways to map loops to processors, and the attributes that other dialects' ops may carry.

use terrace_ir::builtin::ModuleOp;
use terrace_ir::prelude::*;

/// The unit attribute that marks a function as a kernel.
pub const KERNEL: &str = "gpu.kernel";
/// The unit attribute that marks a module whose functions may launch kernels.
pub const CONTAINER_MODULE: &str = "gpu.container_module";

/// Who can see a piece of memory.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "gpu.address_space", storage = i32)]
#[non_exhaustive]
pub enum AddressSpace {
    /// All threads.
    Global = 1,
    /// The threads of one block.
    Workgroup,
    /// One thread.
    Private,
}

impl AddressSpace {
    /// The address space of a memref, if it is one of these.
    pub fn of(ctx: &Context, ty: Type) -> Option<Self> {
        ty.memory_space(ctx)?.cast::<Self>(ctx)
    }

    /// The type of a buffer in this address space.
    pub fn memref(self, ctx: &Context, shape: &[i64], element: Type) -> Type {
        Type::new(ctx, TypeKind::MemRef { shape, element, layout: None, space: Some(Attr::of::<Self>(ctx, self)) })
    }
}

/// A dimension of a grid or a block.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "gpu.dim", storage = i32, format = "$value")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Dimension {
    X,
    Y,
    Z,
}

/// The dimension of the processors that a loop is mapped to: one of three, or a part of their linear number.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum MappingId {
    X,
    Y,
    Z,
    #[keyword("linear_dim_0")]
    Linear0,
    #[keyword("linear_dim_1")]
    Linear1,
    #[keyword("linear_dim_2")]
    Linear2,
    #[keyword("linear_dim_3")]
    Linear3,
    #[keyword("linear_dim_4")]
    Linear4,
    #[keyword("linear_dim_5")]
    Linear5,
    #[keyword("linear_dim_6")]
    Linear6,
    #[keyword("linear_dim_7")]
    Linear7,
    #[keyword("linear_dim_8")]
    Linear8,
    #[keyword("linear_dim_9")]
    Linear9,
}

macro_rules! mappings {
    ($($mapping:ident $name:literal $what:literal,)*) => {$(
        #[doc = concat!("Maps a dimension of an `scf.forall` to ", $what, ".")]
        #[derive(Attr)]
        #[attribute(name = $name)]
        pub struct $mapping {
            id: Bare<MappingId>,
        }
    )*};
}

mappings! {
    BlockMapping "gpu.block" "the blocks of the grid",
    WarpgroupMapping "gpu.warpgroup" "the groups of warps of a block",
    WarpMapping "gpu.warp" "the warps of a block",
    ThreadMapping "gpu.thread" "the threads of a block",
    LaneMapping "gpu.lane" "the lanes of a warp",
}

/// Limits a mapping to the processors whose bits are set.
#[derive(Attr)]
#[attribute(name = "gpu.mask")]
pub struct MappingMask {
    mask: i64,
}

/// Says which memory a tile is to be copied to.
#[derive(Attr)]
#[attribute(name = "gpu.memory_space")]
pub struct MemorySpaceMapping {
    address_space: Bare<AddressSpace>,
}

/// What a dimension of an `scf.parallel` is spread over.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Processor {
    BlockX,
    BlockY,
    BlockZ,
    ThreadX,
    ThreadY,
    ThreadZ,
    Sequential,
}

/// Maps a dimension of an `scf.parallel` to processors.
#[derive(Attr)]
#[attribute(name = "gpu.loop_dim_map")]
#[attribute(format = "`<` struct($processor, custom<BareMap>($map), custom<BareMap>($bound)) `>`")]
pub struct LoopDimMapping {
    processor: Bare<Processor>,
    /// Gives the iteration from the processor's number.
    map: AffineMap,
    /// Gives the number of processors from that of iterations.
    bound: AffineMap,
}

/// A map without `affine_map<...>` around it.
struct BareMap;

impl Directive for BareMap {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        args.set_attr(0, p.affine_map()?.attr());
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        if let Some(map) = args.get::<AffineMap>(0) {
            p.affine_map(map);
        }
    }
}

/// Picks the compiled object of a module to embed: by its position or its target, or else the first.
#[derive(Attr)]
#[attribute(name = "gpu.select_object", format = "(`<` $target^ `>`)?")]
pub struct SelectObject {
    target: Option<Attr>,
}

attr_constraint!(
    /// A size in each of the three dimensions.
    pub LaunchSize: Array<i32>, "an array of three i32", |_, sizes| sizes.len() == 3
);

pub(crate) fn verify_attr(ir: &Ir, op: Op, name: Name, value: Attr) -> Result<()> {
    match name.as_str(ir) {
        name @ ("gpu.known_block_size" | "gpu.known_grid_size" | "gpu.known_cluster_size") => {
            ensure!(ir, op, value.cast::<LaunchSize>(ir).is_some(), "'{name}' must be an array of three i32");
        }
        CONTAINER_MODULE if value == Attr::UNIT => {
            let message = "expected 'gpu.container_module' attribute to be attached to 'builtin.module'";
            ensure!(ir, op, op.is::<ModuleOp>(ir), "{message}");
        }
        _ => {}
    }
    Ok(())
}
