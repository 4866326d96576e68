//! `map-memref-spirv-storage-class`.

use terrace_ir::prelude::*;
use terrace_spirv::enums::STORAGE_CLASS;

use crate::convert::types::storage_class;

/// Replaces the memory space of each memref by the `#spirv.storage_class` that it stands for.
#[derive(Pass, Debug)]
#[pass(name = "map-memref-spirv-storage-class")]
#[non_exhaustive]
pub struct MapMemRefStorageClass {
    /// The API whose numbering applies. It must be `vulkan`.
    #[pass(default = "vulkan")]
    pub client_api: String,
}

impl Run for MapMemRefStorageClass {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        ensure!(ir, root, self.client_api == "vulkan", "cannot be mapped for `{}`, only for `vulkan`", self.client_api);
        for op in root.post_order(ir) {
            for value in op.block_args(ir).chain(op.results(ir)).collect::<Vec<_>>() {
                let ty = mapped(ir, op, value.ty(ir))?;
                ir.set_type(value, ty);
            }
            for slot in 0..op.slots(ir).len() {
                if let Some(ty) = op.slots(ir)[slot].and_then(|attr| attr.as_type(ir)) {
                    let attr = Attr::of_type(ir, mapped(ir, op, ty)?);
                    ir.set_slot(op, slot, Some(attr));
                }
            }
        }
        Ok(())
    }
}

fn mapped(ir: &Ir, op: Op, ty: Type) -> Result<Type> {
    let class = |space| match storage_class(ir, space) {
        Some(class) => Ok(Some(STORAGE_CLASS.attr(ir, class as u32))),
        None => Err(op.error(ir, format!("has '{}', whose memory space is no storage class", ty.display(ir)))),
    };
    let all = |types: &[Type]| types.iter().map(|&ty| mapped(ir, op, ty)).collect::<Result<Types>>();
    Ok(match ty.kind(ir) {
        TypeKind::MemRef { shape, element, layout, space } => {
            Type::new(ir, TypeKind::MemRef { shape, element, layout, space: class(space)? })
        }
        TypeKind::UnrankedMemRef { element, space } => {
            Type::new(ir, TypeKind::UnrankedMemRef { element, space: class(space)? })
        }
        TypeKind::Function { inputs, results } => Type::function(ir, &all(inputs)?, &all(results)?),
        _ => ty,
    })
}
