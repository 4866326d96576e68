//! `linalg.pack` and `linalg.unpack`, which go between a tensor and a tensor of its tiles.

use terrace_ir::fields::Index;
use terrace_ir::indexing::{DynamicIndexList, verify_index_list};
use terrace_ir::prelude::*;
use terrace_ir::shapes_compatible;

use crate::permute::{are_distinct_dims, shape_error};

/// How a tensor is cut into tiles.
///
/// The packed tensor has an outer dimension for each dimension of the plain one, which counts its tiles or, if it is
/// not tiled, its elements. Then it has an inner dimension for each tile size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Packing {
    /// The plain dimension that each outer dimension stands for. Empty means in order.
    pub outer_dims: Vec<i64>,
    /// The plain dimension that each inner dimension stands for.
    pub inner_dims: Vec<i64>,
    /// The size of each inner dimension.
    pub tiles: Vec<IndexValue>,
}

impl Packing {
    /// The plain dimension that the outer dimension at `position` stands for.
    pub fn outer_dim(&self, position: usize) -> usize {
        self.outer_dims.get(position).map_or(position, |&dim| dim as usize)
    }

    /// The tile size of the plain dimension `dim`, if it is tiled.
    pub fn tile_of(&self, dim: usize) -> Option<IndexValue> {
        self.inner_dims.iter().position(|&tiled| tiled == dim as i64).map(|position| self.tiles[position])
    }

    /// The shape of the packed tensor, for a plain one of `shape`.
    pub fn packed_shape(&self, shape: &[i64]) -> Vec<i64> {
        let outer = (0..shape.len()).map(|position| self.outer_dim(position));
        let outer = outer.map(|dim| match (shape[dim], self.tile_of(dim).map(IndexValue::or_dynamic)) {
            (size, None) => size,
            (DYNAMIC, _) | (_, Some(DYNAMIC)) => DYNAMIC,
            (size, Some(tile)) => size.cast_unsigned().div_ceil(tile.cast_unsigned()).cast_signed(),
        });
        outer.chain(self.tiles.iter().map(|tile| tile.or_dynamic())).collect()
    }

    /// Whether the tiles are known to cover a plain tensor of `shape` exactly.
    pub fn is_exact(&self, ir: &Ir, shape: &[i64]) -> bool {
        self.inner_dims.iter().zip(&self.tiles).all(|(&dim, tile)| match (shape[dim as usize], tile.constant(ir)) {
            (_, Some(1)) => true,
            (DYNAMIC, _) | (_, None) => false,
            (size, Some(tile)) => size.checked_rem(tile) == Some(0),
        })
    }

    /// A static size of `shape` and the static tile size that does not divide it, if there is such a pair.
    pub(crate) fn misfit(&self, shape: &[i64]) -> Option<(i64, i64)> {
        let tiled = self.inner_dims.iter().zip(&self.tiles);
        let mut pairs = tiled.filter_map(|(&dim, tile)| Some((shape[dim as usize], tile.as_static()?)));
        pairs.find(|&(size, tile)| size != DYNAMIC && size % tile != 0)
    }

    fn verify(&self, ir: &Ir, op: Op, plain: Type, packed: Type) -> Result<()> {
        let (rank, Packing { outer_dims, inner_dims, tiles }) = (plain.rank(ir), self);
        let valid = are_distinct_dims(inner_dims, rank);
        ensure!(ir, op, valid, "needs distinct dimensions below {rank} in `inner_dims_pos`, found {inner_dims:?}");
        let valid = outer_dims.is_empty() || outer_dims.len() == rank && are_distinct_dims(outer_dims, rank);
        ensure!(ir, op, valid, "needs a permutation of {rank} dimensions in `outer_dims_perm`, found {outer_dims:?}");
        ensure!(
            ir,
            op,
            tiles.iter().all(|tile| tile.as_static().is_none_or(|size| size > 0)),
            "needs positive tile sizes"
        );
        ensure!(
            ir,
            op,
            plain.element(ir) == packed.element(ir),
            "needs one element type in its source and destination"
        );
        let (found, expected) = (packed.shape(ir), self.packed_shape(plain.shape(ir)));
        let fits = shapes_compatible(found, &expected) && found[rank..] == expected[rank..];
        if fits { Ok(()) } else { Err(shape_error(ir, op, "packed tensor", packed, &expected)) }
    }
}

/// Cuts `source` into tiles. Where a tile reaches past the source, it holds `padding_value`.
#[derive(Op)]
#[op(name = "linalg.pack", traits(NoMemoryEffect), interfaces(DestinationStyle, ConditionallySpeculatable))]
#[op(verify, no_builder, result_name = "pack")]
#[op(format = "$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? \
               (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos \
               `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles) \
               `into` $dest attr-dict `:` type($source) `->` type($dest)")]
pub struct Pack {
    source: Operand<AnyRankedTensor>,
    dest: Operand<AnyRankedTensor>,
    padding_value: Option<Operand>,
    inner_tiles: Vec<Operand<Index>>,
    #[type_of(dest)]
    result: Output<AnyRankedTensor>,
    #[attr(default = &[], optional)]
    outer_dims_perm: Array<i64>,
    inner_dims_pos: Array<i64>,
    static_inner_tiles: Array<i64>,
}

/// Builds a `linalg.pack`. Without `padding`, the tiles must cover `source` exactly.
pub fn pack(b: &mut Builder, source: Value, dest: Value, packing: &Packing, padding: Option<Value>) -> Value {
    let (sizes, values) = IndexValue::split(&packing.tiles);
    let op = PackOp::build(b, source, dest, padding, &values, &packing.inner_dims, &sizes);
    if !packing.outer_dims.is_empty() {
        op.set_outer_dims_perm(b, &packing.outer_dims);
    }
    op.result(b)
}

impl PackOp {
    /// How the source is cut.
    pub fn packing(self, ir: &Ir) -> Packing {
        let tiles = IndexValue::merge(self.static_inner_tiles(ir), self.inner_tiles(ir));
        Packing { outer_dims: self.outer_dims_perm(ir).to_vec(), inner_dims: self.inner_dims_pos(ir).to_vec(), tiles }
    }
}

impl Verify for PackOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let count = self.inner_dims_pos(ir).len();
        verify_index_list(ir, self.op(), "tile sizes", count, self.static_inner_tiles(ir), self.inner_tiles(ir))?;
        let (source, packing) = (self.source(ir).ty(ir), self.packing(ir));
        packing.verify(ir, self.op(), source, self.dest(ir).ty(ir))?;
        if let Some(padding) = self.padding_value(ir) {
            let (found, expected) = (padding.ty(ir), source.element(ir));
            ensure!(
                ir,
                self,
                found == expected,
                "pads with `{}`, expected `{}`",
                found.display(ir),
                expected.display(ir)
            );
            return Ok(());
        }
        let Some((size, tile)) = packing.misfit(source.shape(ir)) else { return Ok(()) };
        Err(self.error(ir, format!("needs a `padding_value`: tiles of {tile} do not divide {size}")))
    }
}

impl ConditionallySpeculatable for PackOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        self.padding_value(ir).is_some() && self.inner_tiles(ir).is_empty()
            || self.packing(ir).is_exact(ir, self.source(ir).ty(ir).shape(ir))
    }
}

/// Joins the tiles of `source` into a plain tensor, dropping whatever lies past its end.
#[derive(Op)]
#[op(name = "linalg.unpack", traits(NoMemoryEffect), interfaces(DestinationStyle, ConditionallySpeculatable))]
#[op(verify, no_builder, result_name = "unpack")]
#[op(format = "$source (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos \
               `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles) \
               `into` $dest attr-dict `:` type($source) `->` type($dest)")]
pub struct Unpack {
    source: Operand<AnyRankedTensor>,
    dest: Operand<AnyRankedTensor>,
    inner_tiles: Vec<Operand<Index>>,
    #[type_of(dest)]
    result: Output<AnyRankedTensor>,
    #[attr(default = &[], optional)]
    outer_dims_perm: Array<i64>,
    inner_dims_pos: Array<i64>,
    static_inner_tiles: Array<i64>,
}

/// Builds a `linalg.unpack`.
pub fn unpack(b: &mut Builder, source: Value, dest: Value, packing: &Packing) -> Value {
    let (sizes, values) = IndexValue::split(&packing.tiles);
    let op = UnpackOp::build(b, source, dest, &values, &packing.inner_dims, &sizes);
    if !packing.outer_dims.is_empty() {
        op.set_outer_dims_perm(b, &packing.outer_dims);
    }
    op.result(b)
}

impl UnpackOp {
    /// How the source was cut.
    pub fn packing(self, ir: &Ir) -> Packing {
        let tiles = IndexValue::merge(self.static_inner_tiles(ir), self.inner_tiles(ir));
        Packing { outer_dims: self.outer_dims_perm(ir).to_vec(), inner_dims: self.inner_dims_pos(ir).to_vec(), tiles }
    }
}

impl Verify for UnpackOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let count = self.inner_dims_pos(ir).len();
        verify_index_list(ir, self.op(), "tile sizes", count, self.static_inner_tiles(ir), self.inner_tiles(ir))?;
        self.packing(ir).verify(ir, self.op(), self.dest(ir).ty(ir), self.source(ir).ty(ir))
    }
}

impl ConditionallySpeculatable for UnpackOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        self.source(ir).ty(ir).has_static_shape(ir) && self.dest(ir).ty(ir).has_static_shape(ir)
    }
}
