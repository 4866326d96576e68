//! What the attributes of a module say: its target, its data layout, its assembly and where it comes from.

use terrace_ir::prelude::*;
use terrace_llvm::dlti::{EntryAttr, FunctionPointerAlignmentAttr, LayoutSpecAttr};
use terrace_llvm::{self as llvm, PointerType, StructType};

use crate::Writer;
use crate::text::quoted;

/// The part of LLVM's string for an entry of a `dlti.dl_spec`, unless LLVM has no word for it.
fn layout_part(ir: &Ir, entry: EntryAttr) -> Option<String> {
    let (key, value) = (entry.key(ir), entry.value(ir));
    let joined =
        |numbers: &mut dyn Iterator<Item = i64>| numbers.map(|it| it.to_string()).collect::<Vec<_>>().join(":");
    if let Some(ty) = key.as_type(ir) {
        let dense = value.as_dense(ir).filter(|dense| dense.count(ir) <= 4)?;
        let numbers = joined(&mut (0..dense.count(ir)).filter_map(|at| dense.element(ir, at).as_i64(ir)));
        let bits = || Some(llvm::Layout::of(ir, ty)?.store_size * 8);
        let name = match ty.int_width(ir) {
            Some(width) => format!("i{width}"),
            _ if let Some(pointer) = PointerType::cast(ir, ty) => format!("p{}", pointer.address_space(ir)),
            _ if ty.is::<StructType>(ir) => "a".into(),
            _ => format!("{}{}", if ty.is_vector(ir) { 'v' } else { 'f' }, bits()?),
        };
        return Some(format!("{name}:{numbers}"));
    }
    Some(match key.as_str(ir)?.strip_prefix("dlti.")? {
        "endianness" => if value.as_str(ir)? == "big" { "E" } else { "e" }.into(),
        "mangling_mode" => format!("m:{}", value.as_str(ir)?),
        "stack_alignment" => format!("S{}", value.as_i64(ir)?),
        "program_memory_space" => format!("P{}", value.as_i64(ir)?),
        "global_memory_space" => format!("G{}", value.as_i64(ir)?),
        "alloca_memory_space" => format!("A{}", value.as_i64(ir)?),
        "legal_int_widths" => format!("n{}", joined(&mut value.as_dense_array::<i32>(ir)?.iter().map(|&it| it.into()))),
        "function_pointer_alignment" => {
            let it = value.cast::<FunctionPointerAlignmentAttr>(ir)?;
            format!("F{}{}", if it.function_dependent(ir) { 'n' } else { 'i' }, it.alignment(ir))
        }
        _ => return None,
    })
}

impl Writer<'_, '_> {
    /// The lines that `module` starts with.
    pub(crate) fn header(&mut self, module: Op) -> String {
        let (ir, mut text) = (self.ir, String::new());
        let string = |value: Attr| Some(quoted(value.as_name(ir)?.bytes(ir)));
        let strings = |name: &str| {
            let value = module.attr(ir, name);
            let items = value.and_then(|it| it.as_array(ir)).unwrap_or(value.as_slice());
            items.iter().filter_map(|&it| string(it)).collect::<Vec<_>>()
        };
        let specified = module.attr(ir, "dlti.dl_spec").and_then(|it| it.cast::<LayoutSpecAttr>(ir)).map(|spec| {
            let parts: Vec<String> = spec.entries(ir).into_iter().filter_map(|it| layout_part(ir, it)).collect();
            quoted(parts.join("-").as_bytes())
        });
        let machine = module.attr(ir, "llvm.target").and_then(|it| it.cast::<llvm::TargetMachineAttr>(ir));
        let triple = strings("llvm.target_triple").pop().or(machine.map(|it| quoted(it.triple(ir).bytes(ir))));
        text.extend(strings("llvm.data_layout").pop().or(specified).map(|it| format!("target datalayout = {it}\n")));
        text.extend(triple.map(|it| format!("target triple = {it}\n")));
        text.extend(strings("llvm.module_asm").iter().map(|line| format!("module asm {line}\n")));
        for name in ["llvm.ident", "llvm.commandline", "llvm.dependent_libraries"] {
            for item in strings(name) {
                text += &format!("!{} = !{{{}}}\n", name.replace('_', "-"), self.node(&format!("!{item}")));
            }
        }
        text
    }
}
