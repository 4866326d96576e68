//! The interface of structured ops.
//!
//! A structured op is a perfect loop nest. Its operands are its inputs, then its inits. For each point of the nest, an
//! operand's indexing map picks one element, the body gets those elements, and what it yields is written to the inits'
//! elements: in place for memrefs, and in a copy, which is the op's result, for tensors.

use std::ops::Range;

use terrace_ir::prelude::*;

use crate::{IndexOp, IteratorType};

/// What tells one structured op from another. [`LinalgOp`] has the queries that follow from it.
#[interface]
pub trait Linalg {
    /// How many of the operands are inputs. The rest are inits.
    fn input_count(self, ir: &Ir) -> usize {
        self.operand_group(ir, 0).len()
    }

    /// For each operand, the map from the loop indices to the element that is accessed.
    fn indexing_maps(self, ir: &Ir) -> Vec<AffineMap>;

    /// The kind of each loop, outermost first.
    fn iterator_types(self, ir: &Ir) -> Vec<IteratorType>;
}

/// The shape that loops see: that of a tensor or memref. Any other operand, a vector included, is one scalar.
pub fn looped_shape<'c>(ctx: &Context<'c>, ty: Type) -> &'c [i64] {
    match ty.kind(ctx) {
        TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => shape,
        _ => &[],
    }
}

/// The size of a dimension of a tensor or memref.
pub fn size_of(b: &mut Builder, operand: Value, dim: usize) -> IndexValue {
    match operand.ty(b).is_tensor(b) {
        true => terrace_tensor::size_of(b, operand, dim),
        false => terrace_memref::size_of(b, operand, dim),
    }
}

/// The type of the body's argument for an operand of type `ty`.
pub fn scalar_type(ctx: &Context, ty: Type) -> Type {
    match ty.kind(ctx) {
        TypeKind::Tensor { element, .. } | TypeKind::MemRef { element, .. } => element,
        _ => ty,
    }
}

/// The result types of an op with these inits.
pub(crate) fn result_types(ir: &Ir, inits: &[Value]) -> Types {
    inits.iter().map(|init| init.ty(ir)).filter(|ty| ty.is_tensor(ir)).collect()
}

pub(crate) fn scalar_types(ir: &Ir, operands: &[Value]) -> Types {
    operands.iter().map(|operand| scalar_type(ir, operand.ty(ir))).collect()
}

/// Reductions for the loops that `output` does not use, and parallel loops for the others.
pub(crate) fn iterators_for_output(ctx: &Context, output: AffineMap) -> Vec<IteratorType> {
    let kind = |unused| if unused { IteratorType::Reduction } else { IteratorType::Parallel };
    output.unused_dims(ctx).into_iter().map(kind).collect()
}

impl LinalgOp {
    /// The operands that are only read.
    pub fn inputs<'a>(self, ir: &'a Ir) -> &'a [Value] {
        &self.operands(ir)[..self.input_count(ir)]
    }

    /// The operands that are updated.
    pub fn inits<'a>(self, ir: &'a Ir) -> &'a [Value] {
        &self.operands(ir)[self.input_count(ir)..]
    }

    /// The block that computes one point. It has an argument per operand.
    pub fn body(self, ir: &Ir) -> Block {
        self.region_at(ir, 0).block(ir)
    }

    /// What the body yields for each init.
    pub fn yielded<'a>(self, ir: &'a Ir) -> &'a [Value] {
        self.body(ir).last_op(ir).map_or(&[], |terminator| terminator.operands(ir))
    }

    /// Whether the body uses the elements of the operand at `position`.
    pub fn reads_operand(self, ir: &Ir, position: usize) -> bool {
        !self.body(ir).arg(ir, position).is_unused(ir)
    }

    /// The number of loops.
    pub fn loop_count(self, ir: &Ir) -> usize {
        self.iterator_types(ir).len()
    }

    /// Whether no loop is a reduction.
    pub fn is_all_parallel(self, ir: &Ir) -> bool {
        !self.iterator_types(ir).contains(&IteratorType::Reduction)
    }

    /// Whether the op works on tensors. A valid op never mixes them with memrefs.
    pub fn is_on_tensors(self, ir: &Ir) -> bool {
        self.operand_types(ir).any(|ty| ty.is_tensor(ir))
    }

    /// Whether the op works on memrefs.
    pub fn is_on_buffers(self, ir: &Ir) -> bool {
        self.operand_types(ir).any(|ty| ty.is_memref(ir))
    }

    /// The `linalg.index` ops that read this op's loop indices.
    pub fn index_ops(self, ir: &Ir) -> Vec<IndexOp> {
        let own = |index: &IndexOp| index.enclosing::<LinalgOp>(ir).is_some_and(|owner| owner.op() == self.op());
        self.find_all::<IndexOp>(ir).into_iter().filter(own).collect()
    }

    /// Copies the body for one point, and gives what it yields. `elements` stand for its arguments, and `index` builds the
    /// index of a loop, for each `linalg.index` that is directly in the body.
    pub fn copy_body(
        self,
        b: &mut Builder,
        elements: &[Value],
        mut index: impl FnMut(&mut Builder, usize) -> Value,
    ) -> Vec<Value> {
        let (body, mut mapping) = (self.body(b), Mapping::default());
        mapping.insert_all(body.args(b).iter().copied(), elements.iter().copied());
        for inner in body.ops(b).filter(|it| !it.has(b, Trait::Terminator)).collect::<Vec<_>>() {
            match inner.cast::<IndexOp>(b) {
                Some(old) => {
                    let dim = old.dim(b) as usize;
                    mapping.insert(old.result(b), index(b, dim));
                }
                None => _ = b.copy(inner, &mut mapping),
            }
        }
        self.yielded(b).iter().map(|&value| mapping.value(value)).collect()
    }

    /// For each loop, an operand and a dimension of it whose size is the loop's. Static dimensions are preferred.
    pub fn loop_sources(self, ir: &Ir) -> Vec<(Value, usize)> {
        let mut sources = vec![None; self.loop_count(ir)];
        let is_dynamic = |(operand, dim): (Value, usize)| operand.ty(ir).shape(ir)[dim] == DYNAMIC;
        for (&operand, map) in self.operands(ir).iter().zip(self.indexing_maps(ir)) {
            for (dim, expr) in map.results(ir).iter().enumerate() {
                if let Some(source) = expr.as_dim(ir).map(|position| &mut sources[position])
                    && source.is_none_or(|known| is_dynamic(known) && !is_dynamic((operand, dim)))
                {
                    *source = Some((operand, dim));
                }
            }
        }
        sources.into_iter().map(|source| source.expect("a verified op gives each loop a size")).collect()
    }

    /// The trip count of each loop, or [`DYNAMIC`].
    pub fn static_loop_ranges(self, ir: &Ir) -> Vec<i64> {
        self.loop_sources(ir).into_iter().map(|(operand, dim)| operand.ty(ir).shape(ir)[dim]).collect()
    }

    /// The trip count of each loop, with `dim` ops built for those that are dynamic.
    pub fn loop_ranges(self, b: &mut Builder) -> Vec<IndexValue> {
        self.loop_sources(b).into_iter().map(|(operand, dim)| size_of(b, operand, dim)).collect()
    }

    /// The trip count of one loop, as [`loop_ranges`](Self::loop_ranges) gives it.
    pub fn loop_range(self, b: &mut Builder, position: usize) -> IndexValue {
        let (operand, dim) = self.loop_sources(b)[position];
        size_of(b, operand, dim)
    }
}

impl DestinationStyle for LinalgOp {
    fn init_operands(self, ir: &Ir) -> Range<usize> {
        self.input_count(ir)..self.operands(ir).len()
    }
}

impl MemoryEffects for LinalgOp {
    fn effects(self, ir: &Ir, effects: &mut Vec<Effect>) {
        let inputs = self.input_count(ir);
        for (position, &operand) in self.operands(ir).iter().enumerate().filter(|(_, it)| it.ty(ir).is_memref(ir)) {
            if position < inputs || self.reads_operand(ir, position) {
                effects.push(Effect::read(operand));
            }
            if position >= inputs {
                effects.push(Effect::write(operand));
            }
        }
    }
}

impl ConditionallySpeculatable for LinalgOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        self.is_on_tensors(ir) && self.body(ir).ops(ir).all(|op| op.is_speculatable(ir))
    }
}

terrace_ir::def::listed!(LinalgOp: Linalg);
attach!(LinalgOp: DestinationStyle, LinalgOp: MemoryEffects, LinalgOp: ConditionallySpeculatable);
