//! Spells out the copies that are no single `memcpy`.

use terrace_ir::prelude::*;
use terrace_memref::{self as memref, CopyOp};
use terrace_scf as scf;

/// Turns each `memref.copy` of strided buffers into loops over their contiguous parts, or over their elements.
#[derive(Pass, Debug)]
#[pass(name = "expand-strided-copies")]
#[non_exhaustive]
pub struct ExpandStridedCopies;

impl Run for ExpandStridedCopies {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.find_all::<CopyOp>(ir) {
            let buffers = [op.source(ir), op.target(ir)];
            let types = buffers.map(|buffer| buffer.ty(ir));
            let is_strided =
                |ty: &Type| ty.is::<AnyMemRef>(ir) && ty.strides(ir).is_some() && !ty.shape(ir).contains(&0);
            if types.iter().all(is_strided) && !types.iter().all(|ty| ty.is_contiguous(ir)) {
                let b = &mut Builder::before(ir, *op);
                copy_in_parts(b, buffers);
                b.erase_op(*op);
            }
        }
        Ok(())
    }
}

fn copy_in_parts(b: &mut Builder, buffers: [Value; 2]) {
    let sizes = memref::sizes_of(b, buffers[0]);
    let [source, target] = buffers.map(|buffer| buffer.ty(b).contiguous_trailing_dims(b));
    let looped = sizes.len() - source.min(target);
    let bounds = sizes[..looped].iter().map(|&upper| LoopBounds { lower: 0.into(), upper, step: 1.into() });
    scf::for_nest(b, &bounds.collect::<Vec<_>>(), &[], |b, point, _| {
        if looped == sizes.len() {
            let element = memref::load(b, buffers[0], point);
            memref::store(b, element, buffers[1], point);
            return [];
        }
        let dropped: Vec<_> = (0..sizes.len()).map(|dim| dim < looped).collect();
        let [source, target] = buffers.map(|buffer| {
            let mut part = Slice::from_origin(&memref::sizes_of(b, buffer));
            for (dim, &index) in point.iter().enumerate() {
                (part.offsets[dim], part.sizes[dim]) = (index.into(), 1.into());
            }
            memref::subview_dropping(b, buffer, &part, &dropped)
        });
        memref::copy(b, source, target);
        []
    });
}
