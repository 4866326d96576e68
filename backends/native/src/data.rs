//! Lays out the globals of a module in its image.

use terrace_ir::Dense;
use terrace_ir::numeric::Int;
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, ArrayType, GlobalAliasOp, GlobalOp, StructType, is_constant_of};

use crate::Image;
use crate::evaluate::{Constant, Sum};
use crate::image::{Definition, Place, Referent, Relocation, RelocationKind, Section};
use crate::module::Module;

/// The longest chain of aliases.
const MAX_ALIASES: usize = 1000;

/// The numbers of a string or a dense constant, each little-endian in whole bytes. A complex number is two of them.
pub(crate) struct Numbers<'c> {
    /// All of them, or those of the one element that repeats.
    data: &'c [u8],
    bits: u32,
}

impl<'c> Numbers<'c> {
    /// The numbers of `attr`; `None` if it is sparse, a missing resource, or something else.
    pub(crate) fn of(ir: &Ir<'c>, attr: Attr) -> Option<Self> {
        let (ty, data) = match attr.kind(ir) {
            AttrKind::Dense { ty, data, .. } => (ty, data),
            AttrKind::DenseResource { ty, name } => {
                let bytes = Dense::element_size(ir, ty.element(ir))?.checked_mul(ty.element_count(ir)? as usize)?;
                (ty, ir.resource(name)?.1.get(..bytes)?)
            }
            _ => return Some(Numbers { data: attr.as_name(ir)?.bytes(ir), bits: 8 }),
        };
        let number = if let TypeKind::Complex(part) = ty.element(ir).kind(ir) { part } else { ty.element(ir) };
        Some(Numbers { data, bits: number.bit_width(ir).filter(|&bits| bits > 0)? })
    }

    /// Whether one number stands for all.
    pub(crate) fn is_splat(&self) -> bool {
        self.data.len() == self.size()
    }

    /// The bits of the number at `index`.
    pub(crate) fn get(&self, index: usize) -> Int {
        Int::from_le_bytes(self.bits, &self.data[index * self.size() % self.data.len()..][..self.size()])
    }

    fn size(&self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    fn are_zeros(&self) -> bool {
        self.data.iter().all(|&byte| byte == 0)
    }
}

impl Constant {
    fn is_zero(&self, ir: &Ir) -> bool {
        match self {
            Constant::Zero => true,
            &Constant::Attr(attr) => match attr.as_bits(ir) {
                Some(bits) => bits.is_zero(),
                None => Numbers::of(ir, attr).is_some_and(|numbers| numbers.are_zeros()),
            },
            Constant::Sum(_) | Constant::Patched(..) => false,
        }
    }
}

impl Module<'_, '_> {
    /// Completes an image that holds the functions: adds the globals, the aliases, and what runs at the start and end.
    pub fn add_data(&self, image: &mut Image) -> Result<()> {
        let ir = self.ir;
        self.add_globals(image)?;
        self.aliases.iter().try_for_each(|&alias| self.add_alias(image, alias))?;
        let mut hooks = [Vec::new(), Vec::new()];
        for op in self.op.regions(ir).iter().flat_map(|region| region.ops(ir)) {
            let (list, names, priorities) =
                match (op.cast::<llvm::GlobalCtorsOp>(ir), op.cast::<llvm::GlobalDtorsOp>(ir)) {
                    (Some(op), _) => (&mut hooks[0], op.ctors(ir), op.priorities(ir)),
                    (_, Some(op)) => (&mut hooks[1], op.dtors(ir), op.priorities(ir)),
                    _ => continue,
                };
            for (name, priority) in names.into_iter().zip(priorities) {
                list.push((priority, (self.symbol(op, name)?.0, op.loc(ir))));
            }
        }
        [image.constructors, image.destructors] = hooks.map(|mut list| {
            list.sort_by_key(|&(priority, _)| priority);
            list.into_iter().map(|(_, hook)| hook).collect()
        });
        Ok(())
    }

    pub(crate) fn alignment(&self, global: GlobalOp) -> Result<u64> {
        let (ir, ty) = (self.ir, global.ty(self.ir));
        let least = self.layout_of(global.op(), ty)?.align;
        Ok(match global.alignment(ir) {
            // The members of a section may be meant to lie without gaps.
            Some(asked) if global.section(ir).is_some() => asked as u64,
            Some(asked) => least.max(asked as u64),
            None => self.layout.preferred_align(ir, ty).unwrap_or(least),
        })
    }

    /// Adds `global` to the section that is `wanted`, or else to the one that suits its value.
    pub(crate) fn add_global(&self, image: &mut Image, global: GlobalOp, wanted: Option<Section>) -> Result<()> {
        let (ir, op, ty) = (self.ir, global.op(), global.ty(self.ir));
        let (layout, loc) = (self.layout_of(op, ty)?, op.loc(ir));
        let align = self.alignment(global)?;
        image.check_room(loc, layout.size, align)?;
        let value = match (global.value(ir), global.initial_value(ir)) {
            (Some(value), _) => Constant::of(ir, value),
            (None, Some(result)) => self.evaluate(global.initializer(ir), result)?,
            (None, None) => Constant::Zero,
        };
        // Even an empty global has an address of its own.
        let (size, is_constant) = (layout.size as usize, global.constant(ir) || global.thread_local(ir));
        ensure!(ir, op, wanted != Some(Section::Zeroed) || value.is_zero(ir), "must be zero to be in its section");
        let section = match value {
            _ if let Some(wanted) = wanted => wanted,
            _ if value.is_zero(ir) => Section::Zeroed,
            _ if !is_constant => Section::Data,
            Constant::Attr(attr) if attr.as_array(ir).is_none() => Section::ReadOnly,
            _ => Section::Relocated,
        };
        let mut start = image.reserve(section, size.max(1), align as usize);
        if section != Section::Zeroed {
            Writer { module: self, image, global, start }.constant(&value, ty, 0)?;
        }
        let size = if global.thread_local(ir) {
            // The record holds the size, the alignment, a word for the runtime, and the address of the initial value.
            let template = std::mem::replace(&mut start, image.reserve(Section::Data, 32, 8));
            let mut writer = Writer { module: self, image, global, start };
            writer.number(&Int::from_u64(64, layout.size), 0);
            writer.number(&Int::from_u64(64, align), 64);
            let (kind, referent) = (RelocationKind::Absolute, Referent::Place(template));
            image.relocate(Relocation { at: start.after(24), kind, referent, addend: 0 });
            32
        } else {
            size
        };
        image.definitions.insert(self.name(op), Definition { start, size, binding: self.binding(op), loc });
        Ok(())
    }

    fn add_alias(&self, image: &mut Image, alias: GlobalAliasOp) -> Result<()> {
        let (ir, op) = (self.ir, alias.op());
        let unfit = || op.error(ir, "must lead to an address within a function or a global that the module defines");
        let (mut target, mut offset) = (op, 0i64);
        for _ in 0..MAX_ALIASES {
            let Some(alias) = target.cast::<GlobalAliasOp>(ir) else { break };
            let address = self.evaluate(alias.initializer(ir), alias.address(ir).ok_or_else(unfit)?)?.as_sum(ir);
            let Some(Sum { plus: Some(name), minus: None, number }) = address else { return Err(unfit()) };
            (target, offset) = (self.symbol(op, name)?.1, offset.wrapping_add(number));
        }
        let whole = image.definitions.get(&self.name(target)).filter(|_| !self.is_thread_local(target));
        let whole = *whole.filter(|whole| offset as u64 <= whole.size as u64).ok_or_else(unfit)?;
        let (start, size) = (whole.start.after(offset as usize), whole.size - offset as usize);
        image.definitions.insert(self.name(op), Definition { start, size, binding: self.binding(op), loc: op.loc(ir) });
        Ok(())
    }
}

/// Writes the value of one global. Offsets are in bits from its start, since the lanes of a vector need not be bytes.
struct Writer<'a, 'c> {
    module: &'a Module<'a, 'c>,
    image: &'a mut Image,
    global: GlobalOp,
    start: Place,
}

/// Where the members of an aggregate or the lanes of a vector are.
enum Members {
    Fields(Vec<(Type, u64)>),
    Repeated { element: Type, stride: u64, count: u64 },
}

impl Members {
    fn count(&self) -> u64 {
        match self {
            Members::Fields(fields) => fields.len() as u64,
            Members::Repeated { count, .. } => *count,
        }
    }

    fn get(&self, position: u64) -> (Type, u64) {
        match *self {
            Members::Fields(ref fields) => fields[position as usize],
            Members::Repeated { element, stride, .. } => (element, stride * position),
        }
    }
}

impl Writer<'_, '_> {
    fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        self.global.error(self.module.ir, message)
    }

    /// The width of a scalar, and else the size with padding.
    fn bits(&self, ty: Type) -> Result<u64> {
        let ir = self.module.ir;
        let exact = ty.bit_width(ir).filter(|_| !ty.is_vector(ir)).map(u64::from);
        exact.map_or_else(|| Ok(8 * self.module.layout_of(self.global.op(), ty)?.size), Ok)
    }

    fn members(&self, ty: Type) -> Result<Option<Members>> {
        let ir = self.module.ir;
        Ok(if let Some(record) = StructType::cast(ir, ty) {
            let offsets = self.module.layout.field_offsets(ir, record).unwrap_or_default();
            Some(Members::Fields(record.fields(ir).into_iter().zip(offsets.into_iter().map(|it| 8 * it)).collect()))
        } else if let Some(array) = ArrayType::cast(ir, ty) {
            let (element, count) = (array.element(ir), array.count(ir) as u64);
            let stride = self.module.layout_of(self.global.op(), element)?.size.saturating_mul(8);
            Some(Members::Repeated { element, stride, count })
        } else if ty.is_vector(ir) {
            let (element, count) = (ty.element(ir), ty.shape(ir)[0] as u64);
            let stride = self.bits(element)?;
            if !stride.is_multiple_of(8) && self.image.architecture.is_big_endian() {
                return Err(self.error("has lanes that are not whole bytes, on a big-endian target"));
            }
            Some(Members::Repeated { element, stride, count })
        } else {
            None
        })
    }

    fn bytes(&mut self, offset: u64, count: usize) -> &mut [u8] {
        &mut self.image.contents[self.start.section as usize][self.start.offset + (offset / 8) as usize..][..count]
    }

    /// Writes into bits that are still zero.
    fn constant(&mut self, value: &Constant, ty: Type, offset: u64) -> Result<()> {
        let (whole, patches) = match value {
            _ if self.bits(ty)? == 0 => return Ok(()),
            Constant::Zero => return Ok(()),
            &Constant::Attr(attr) => return self.attr(attr, ty, offset),
            &Constant::Sum(sum) => return self.sum(sum, ty, offset),
            Constant::Patched(whole, patches) => (whole, patches),
        };
        whole.map(|whole| self.attr(whole, ty, offset)).transpose()?;
        let members = self.members(ty)?.ok_or_else(|| self.error("inserts into a scalar"))?;
        for (&position, member) in patches.iter() {
            let (ty, within) = members.get(position as u64);
            let start = offset + within;
            for bit in whole.map_or(Ok(0..0), |_| self.bits(ty).map(|bits| start..start + bits))? {
                self.bytes(bit, 1)[0] &= !(1 << (bit % 8));
            }
            self.constant(member, ty, start)?;
        }
        Ok(())
    }

    fn attr(&mut self, attr: Attr, ty: Type, offset: u64) -> Result<()> {
        let ir = self.module.ir;
        if !is_constant_of(ir, attr, ty) {
            return Err(self.error(format!("has a value that is no `{}`", ty.display(ir))));
        } else if let Some(bits) = attr.as_bits(ir) {
            self.number(&bits.sext(self.bits(ty)? as u32), offset);
        } else if let (Some(items), Some(members)) = (attr.as_array(ir), self.members(ty)?) {
            for (position, &item) in (0..).zip(items) {
                let (ty, within) = members.get(position);
                self.constant(&Constant::of(ir, item), ty, offset + within)?;
            }
        } else {
            let numbers = Numbers::of(ir, attr).ok_or_else(|| self.error("is sparse, or a missing resource"))?;
            if !numbers.are_zeros() {
                self.numbers(&numbers, &mut 0, ty, offset)?;
            }
        }
        Ok(())
    }

    /// Writes as many of `numbers` as `ty` holds, from `next` on.
    fn numbers(&mut self, numbers: &Numbers, next: &mut usize, ty: Type, offset: u64) -> Result<()> {
        let Some(members) = self.members(ty)? else {
            self.number(&numbers.get(*next).sext(self.bits(ty)? as u32), offset);
            *next += 1;
            return Ok(());
        };
        let (size, count) = (numbers.size(), members.count() as usize);
        // A row of numbers that lie in memory as they do in the attribute is copied whole.
        if let Members::Repeated { element, stride, .. } = members
            && self.members(element)?.is_none()
            && [stride, self.bits(element)?, 8 * size as u64] == [u64::from(numbers.bits); 3]
            && (size == 1 || !self.image.architecture.is_big_endian())
        {
            let row = self.bytes(offset, size * count);
            match numbers.is_splat() {
                true => row.chunks_exact_mut(size).for_each(|slot| slot.copy_from_slice(numbers.data)),
                false => row.copy_from_slice(&numbers.data[*next * size..][..size * count]),
            }
            *next += count;
            return Ok(());
        }
        let mut placed = (0..members.count()).map(|position| members.get(position));
        placed.try_for_each(|(ty, within)| self.numbers(numbers, next, ty, offset + within))
    }

    fn number(&mut self, bits: &Int, offset: u64) {
        let (shift, mut bytes) = ((offset % 8) as u32, Vec::new());
        bits.zext(bits.width() + shift).shl(shift).write_le_bytes(&mut bytes);
        if self.image.architecture.is_big_endian() {
            bytes.reverse();
        }
        self.bytes(offset, bytes.len()).iter_mut().zip(bytes).for_each(|(old, new)| *old |= new);
    }

    fn sum(&mut self, sum: Sum, ty: Type, offset: u64) -> Result<()> {
        let (ir, op, bits) = (self.module.ir, self.global.op(), self.bits(ty)?);
        if sum.plus == sum.minus {
            self.number(&Int::from_i64(bits as u32, sum.number), offset);
            return Ok(());
        }
        let target = sum.plus.map(|name| self.module.symbol(op, name)).transpose()?;
        let target = target.filter(|&(_, target)| !self.module.is_thread_local(target));
        let (symbol, kind, addend) = match (target, sum.minus, bits) {
            (Some((symbol, _)), None, 64) => (symbol, RelocationKind::Absolute, sum.number),
            // The distance from this global is that from the field, plus the field's offset.
            (Some((symbol, _)), base, 32) if base == Some(self.global.sym_name(ir)) && !symbol.external => {
                (symbol, RelocationKind::Relative, sum.number.wrapping_add(offset as i64 / 8))
            }
            _ => return Err(self.error("has an initial value that no relocation can express")),
        };
        let (at, referent) = (self.start.after((offset / 8) as usize), Referent::Symbol(symbol, op.loc(ir)));
        self.image.relocate(Relocation { at, kind, referent, addend });
        Ok(())
    }
}
