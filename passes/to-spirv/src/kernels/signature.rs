//! Turns a kernel into a `spirv.func`, and says where each of its parameters is bound.

use terrace_gpu as gpu;
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::prelude::*;
use terrace_spirv::InterfaceVarAbiAttr;
use terrace_spirv::spec::StorageClass;

use super::ConvertGpuToSpirv;
use crate::convert::types::storage_class;
use crate::convert::{self, function_like, pointer_type_of_root};
use crate::dialect_passes::index_type;
use crate::entry_points::{ENTRY_POINT_ABI, INTERFACE_VAR_ABI};
use crate::{ArgumentLayout, Place, emit};

impl ConvertGpuToSpirv {
    /// Where each parameter of `kernel` is bound, and as what type a scalar is passed.
    fn bindings(&self, ir: &Ir, kernel: gpu::FuncOp, types: &[Type]) -> Result<Vec<InterfaceVarAbiAttr>> {
        let at = |binding: usize, class: Option<StorageClass>| {
            InterfaceVarAbiAttr::new(ir, 0, binding as i64, class.map(|it| it as u32))
        };
        if !self.push_constants {
            let given = |position: usize| {
                InterfaceVarAbiAttr::cast(ir, kernel.arg_attrs(ir)?.get(position)?.entry(ir, INTERFACE_VAR_ABI)?)
            };
            let plain =
                |position: usize| at(position, (!types[position].is_memref(ir)).then_some(StorageClass::StorageBuffer));
            return Ok((0..types.len()).map(|position| given(position).unwrap_or_else(|| plain(position))).collect());
        }
        let layout = layout_of(ir, kernel, types)?;
        let scalars = match layout.scalar_binding() {
            Some(binding) => at(binding as usize, Some(StorageClass::StorageBuffer)),
            None => at(0, Some(StorageClass::PushConstant)),
        };
        let binding =
            |place: &Place| if let Place::Buffer { binding } = *place { at(binding as usize, None) } else { scalars };
        Ok(layout.places.iter().map(binding).collect())
    }

    /// Replaces `kernel` by a `spirv.func`, whose body gets its old arguments through casts.
    pub(super) fn convert_signature(&self, ir: &mut Ir, kernel: gpu::FuncOp) -> Result<Op> {
        let (entry, index) =
            (kernel.body(ir).entry(ir).expect("a kernel has a body"), index_type(self.use_64bit_index));
        let (old, start, rules) =
            (entry.args(ir).to_vec(), Point::start(ir, entry), convert::types::type_converter(index));
        let passed: Types = entry.arg_types(ir).map(|ty| if ty == Type::INDEX { index } else { ty }).collect();
        let bindings = self.bindings(ir, kernel, &passed)?;
        for &arg in &old {
            let ty = arg.ty(ir);
            let converted = match ty.is_memref(ir) {
                true => storage_class(ir, ty.memory_space(ir))
                    .filter(|&it| it == StorageClass::StorageBuffer)
                    .and_then(|it| pointer_type_of_root(ir, arg, it, index)),
                false => rules.convert(ir, ty),
            };
            let converted = converted
                .ok_or_else(|| kernel.error(ir, format!("cannot be given a '{}' under Vulkan", ty.display(ir))))?;
            let is_narrow =
                converted.bit_width(ir).is_some_and(|width| width < 32 && (self.push_constants || width == 1));
            let b = &mut Builder::new(ir, start, arg.loc(ir));
            let loc = b.loc();
            let mut value = b.add_arg(entry, if is_narrow { Type::I32 } else { converted }, loc);
            if arg.is_unused(b) {
                continue;
            }
            if is_narrow {
                value = narrowed(b, value, converted);
            }
            if converted != ty {
                value = UnrealizedConversionCastOp::build(b, &[value], &[ty]).result_at(b, 0);
            }
            b.replace_all_uses(arg, value);
        }
        ir.erase_args(entry, |position| position < old.len());
        let (parameters, abi) = (entry.arg_types(ir).collect::<Types>(), kernel.attr(ir, ENTRY_POINT_ABI));
        let function = function_like(&mut Builder::after(ir, *kernel), *kernel, &parameters, &[]);
        let attrs: Vec<Attr> =
            bindings.iter().map(|&it| Attr::dictionary(ir, &[(Name::new(ir, INTERFACE_VAR_ABI), *it)])).collect();
        let attrs = (!attrs.is_empty()).then(|| Attr::array(ir, &attrs));
        ir.set_attr(function, "arg_attrs", attrs);
        ir.set_attr(function, ENTRY_POINT_ABI, abi);
        Ok(function)
    }
}

pub(super) fn layout_of(ir: &Ir, kernel: gpu::FuncOp, types: &[Type]) -> Result<ArgumentLayout> {
    ArgumentLayout::of(ir, types)
        .map_err(|ty| kernel.error(ir, format!("cannot be given a '{}' under Vulkan", ty.display(ir))))
}

/// The number of type `ty` that lies in the low bits of `word`.
fn narrowed(b: &mut Builder, word: Value, ty: Type) -> Value {
    if ty.is_int(b) {
        return emit::resize(b, word, ty, true);
    }
    let halves = emit::bitcast(b, word, Type::vector(b, &[2], ty));
    emit::part(b, halves, 0)
}
