//! Names, strings and types.

use terrace_ir::numeric::FloatFormat;
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::Writer;

/// `bytes` between quotes, with escapes.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => text += &format!("\\{byte:02X}"),
        }
    }
    text + "\""
}

/// The texts of `items` with commas between, or the first error.
pub(crate) fn list<T>(items: impl IntoIterator<Item = T>, text: impl FnMut(T) -> Result<String>) -> Result<String> {
    Ok(items.into_iter().map(text).collect::<Result<Vec<_>>>()?.join(", "))
}

/// `text` if `condition` holds.
pub(crate) fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

/// `before` and `value`, if there is a value.
pub(crate) fn optional(before: &str, value: Option<impl std::fmt::Display>) -> String {
    value.map_or(String::new(), |value| format!("{before}{value}"))
}

/// ` addrspace(1)`, or nothing for the default.
pub(crate) fn address_space(space: i32) -> String {
    if space == 0 { String::new() } else { format!(" addrspace({space})") }
}

impl Writer<'_, '_> {
    /// `name` after its sigil, in quotes unless it needs none.
    pub(crate) fn name(&self, sigil: char, name: Name) -> Result<String> {
        let bytes = name.bytes(self.ir);
        if bytes.is_empty() || bytes.contains(&0) {
            return Err(self.error("has a name that is empty or holds a zero byte, which LLVM does not allow"));
        }
        let is_plain = bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"._$".contains(byte));
        Ok(if is_plain && !bytes[0].is_ascii_digit() {
            format!("{sigil}{}", name.as_str(self.ir))
        } else {
            format!("{sigil}{}", quoted(bytes))
        })
    }

    pub(crate) fn ty(&mut self, ty: Type) -> Result<String> {
        let ir = self.ir;
        if let Some(pointer) = llvm::PointerType::cast(ir, ty) {
            return Ok(format!("ptr{}", address_space(pointer.address_space(ir))));
        }
        if let Some(array) = llvm::ArrayType::cast(ir, ty) {
            return Ok(format!("[{} x {}]", array.count(ir), self.ty(array.element(ir))?));
        }
        if let Some(record) = llvm::StructType::cast(ir, ty) {
            return self.struct_type(record);
        }
        if let Some(function) = llvm::FunctionType::cast(ir, ty) {
            let parameters = function.parameters(ir).into_iter().map(Some).chain(function.variadic(ir).then_some(None));
            let parameters = list(parameters, |ty| ty.map_or(Ok("...".into()), |ty| self.ty(ty)))?;
            return Ok(format!("{} ({parameters})", self.ty(function.result(ir))?));
        }
        Ok(match ty.kind(ir) {
            _ if !ty.is::<llvm::Compatible>(ir) => {
                return Err(self.error(format!("uses `{}`, which is no LLVM type", ty.display(ir))));
            }
            TypeKind::Vector { shape, scalable, element } => {
                format!("<{}{} x {}>", when(!scalable.is_empty(), "vscale x "), shape[0], self.ty(element)?)
            }
            TypeKind::Float(FloatFormat::F16) => "half".into(),
            TypeKind::Float(FloatFormat::BF16) => "bfloat".into(),
            TypeKind::Float(FloatFormat::F32) => "float".into(),
            TypeKind::Float(FloatFormat::F64) => "double".into(),
            TypeKind::Float(FloatFormat::F80) => "x86_fp80".into(),
            TypeKind::Float(FloatFormat::F128) => "fp128".into(),
            TypeKind::Dialect { def, .. } => def.name.trim_start_matches("llvm.").into(),
            _ => ty.display(ir).to_string(),
        })
    }

    fn struct_type(&mut self, record: llvm::StructType) -> Result<String> {
        let (ir, ty) = (self.ir, Type::from(record));
        let name = record.name(ir).map(|name| self.name('%', name)).transpose()?;
        if let Some((name, &(known, _))) = name.as_ref().and_then(|name| self.structs.get_key_value(name)) {
            return if known == ty { Ok(name.clone()) } else { Err(self.error(format!("gives {name} a second body"))) };
        }
        let body = match record.body(ir) {
            Some(fields) => braces(record.packed(ir), &list(fields, |field| self.ty(field))?),
            None => "opaque".into(),
        };
        let Some(name) = name else { return Ok(body) };
        match self.structs.insert(name.clone(), (ty, body)) {
            Some(_) => Err(self.error(format!("gives {name} a second body"))),
            None => Ok(name),
        }
    }
}

/// The `fields` of a struct type or constant, in their braces.
pub(crate) fn braces(packed: bool, fields: &str) -> String {
    format!("{}{{ {fields} }}{}", when(packed, "<"), when(packed, ">"))
}
