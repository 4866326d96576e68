//! Constants. In LLVM they are no instructions, so each is written wherever it is used.

use std::ops::Range;

use terrace_ir::Dense;
use terrace_ir::numeric::{Float, FloatFormat, Signedness};
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::Writer;
use crate::text::{braces, list, quoted};

/// The most elements that are written for a constant that the input gives as one.
pub(crate) const MAX_EXPANDED: i64 = 1 << 24;

impl Writer<'_, '_> {
    /// The text of `value` as a `ty`, without the type.
    pub(crate) fn constant(&mut self, value: Attr, ty: Type) -> Result<String> {
        let ir = self.ir;
        match value.kind(ir) {
            AttrKind::Dialect { def, .. } if def.name == "llvm.zero" => return Ok("zeroinitializer".into()),
            AttrKind::Dialect { def, .. } if let Some(it @ ("undef" | "poison")) = def.name.strip_prefix("llvm.") => {
                return Ok(it.into());
            }
            AttrKind::SymbolRef { root, nested: [] } if ty.is::<llvm::PointerType>(ir) => return self.name('@', root),
            _ if !llvm::is_constant_of(ir, value, ty) => {
                return Err(self.error(format!("has a value that is no `{}`", ty.display(ir))));
            }
            _ => {}
        }
        if let Some(text) = value.as_name(ir) {
            return Ok(format!("c{}", quoted(text.bytes(ir))));
        }
        if let Some(items) = value.as_array(ir) {
            return self.aggregate(ty, items.len(), |writer, position, ty| writer.constant(items[position], ty));
        }
        let Some(shaped) = value.ty(ir).filter(|ty| ty.is_shaped(ir)) else { return self.number(value, ty) };
        let dense = match value.kind(ir) {
            AttrKind::DenseResource { name, .. } => {
                let size = Dense::element_size(ir, shaped.element(ir)).zip(shaped.element_count(ir));
                let size = size.and_then(|(bytes, count)| bytes.checked_mul(count as usize));
                let data = ir.resource(name).map(|(_, data)| data).filter(|data| Some(data.len()) == size);
                data.and_then(|data| Attr::dense_from_bytes(ir, shaped, data.to_vec()).as_dense(ir))
            }
            _ => value.as_dense(ir),
        };
        let dense =
            dense.ok_or_else(|| self.error("has elements that are neither dense nor a resource of their size"))?;
        if dense.data.iter().all(|&byte| byte == 0) {
            return Ok("zeroinitializer".into());
        }
        if dense.splat && !ty.is_vector(ir) && dense.count(ir) as i64 > MAX_EXPANDED {
            return Err(self.error(format!("repeats a value more than {MAX_EXPANDED} times")));
        }
        self.elements(dense, 0..dense.count(ir), ty)
    }

    pub(crate) fn block_address(&self, op: llvm::BlockAddressOp) -> Result<String> {
        let (ir, block) = (self.ir, op.block_addr(self.ir));
        Ok(format!("blockaddress({}, %tag{})", self.name('@', block.function(ir))?, block.tag(ir).id(ir)))
    }

    /// An array, vector or struct of `count` members, each of which `member` writes from its position and type.
    pub(crate) fn aggregate(
        &mut self,
        ty: Type,
        count: usize,
        mut member: impl FnMut(&mut Self, usize, Type) -> Result<String>,
    ) -> Result<String> {
        let (ir, record) = (self.ir, llvm::StructType::cast(self.ir, ty));
        let fields = record.map(|record| record.fields(ir)).unwrap_or_default();
        let element = llvm::ArrayType::cast(ir, ty).map_or(ty.element(ir), |array| array.element(ir));
        let members = list(0..count, |position| {
            let ty = fields.get(position).copied().unwrap_or(element);
            Ok(format!("{} {}", self.ty(ty)?, member(self, position, ty)?))
        })?;
        Ok(match record {
            Some(record) => braces(record.packed(ir), &members),
            None if ty.is_vector(ir) => format!("<{members}>"),
            None => format!("[{members}]"),
        })
    }

    /// The elements of `dense` at `positions`, as a `ty` that holds so many.
    fn elements(&mut self, dense: Dense, positions: Range<usize>, ty: Type) -> Result<String> {
        let ir = self.ir;
        let count = match llvm::ArrayType::cast(ir, ty) {
            Some(array) => array.count(ir),
            None if !ty.is_vector(ir) => return self.number(dense.element(ir, positions.start), ty),
            None if dense.splat => {
                let lane = ty.element(ir);
                return Ok(format!("splat ({} {})", self.ty(lane)?, self.number(dense.element(ir, 0), lane)?));
            }
            None => ty.shape(ir)[0],
        } as usize;
        let each = positions.len() / count;
        self.aggregate(ty, count, |writer, position, ty| {
            let start = positions.start + position * each;
            writer.elements(dense, start..start + each, ty)
        })
    }

    /// An integer, a float, or the two parts of a complex number.
    fn number(&mut self, value: Attr, ty: Type) -> Result<String> {
        let ir = self.ir;
        if let Some(parts) = value.as_array(ir) {
            return self.aggregate(ty, parts.len(), |writer, position, ty| writer.number(parts[position], ty));
        }
        match (value.as_int(ir), value.as_float(ir)) {
            (Some(int), _) if ty == Type::I1 => Ok((!int.zext(1).is_zero()).to_string()),
            (Some(int), _) => {
                let is_unsigned = int.width() == 1 || value.ty(ir).is_some_and(|ty| ty.is_unsigned_int(ir));
                Ok(int.to_decimal(if is_unsigned { Signedness::Unsigned } else { Signedness::Signed }))
            }
            (_, Some(float)) if ty.is_int(ir) => Ok(float.bits().to_string()),
            (_, Some(float)) => Ok(float_text(float)),
            _ => Err(self.error(format!("has `{}` in place of a number", value.display(ir)))),
        }
    }
}

/// The exact form of a float. LLVM writes a `float` as the `double` of the same value, with the same NaN payload.
fn float_text(float: Float) -> String {
    let bits = float.bits();
    match float.format() {
        FloatFormat::F16 => format!("0xH{bits:04X}"),
        FloatFormat::BF16 => format!("0xR{bits:04X}"),
        FloatFormat::F80 => format!("0xK{bits:020X}"),
        FloatFormat::F128 => format!("0xL{:032X}", bits.rotate_left(64)),
        FloatFormat::F32 if float.is_nan() => {
            format!("0x{:016X}", bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7F_FFFF) << 29)
        }
        FloatFormat::F32 => format!("0x{:016X}", float.to_f64().to_bits()),
        _ => format!("0x{bits:016X}"),
    }
}
