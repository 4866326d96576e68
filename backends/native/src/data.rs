//! Lays out the globals of a module in its image.

use terrace_ir::numeric::Int;
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, GlobalAliasOp, GlobalOp};

use crate::Image;
use crate::encode::Encoder;
use crate::evaluate::{Constant, Sum};
use crate::image::{Definition, Referent, Relocation, RelocationKind, Section};
use crate::module::Module;

/// The longest chain of aliases.
const MAX_ALIASES: usize = 1000;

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
            Encoder { module: self, image, global, start }.constant(&value, ty, 0)?;
        }
        let size = if global.thread_local(ir) {
            // The record holds the size, the alignment, a word for the runtime, and the address of the initial value.
            let template = std::mem::replace(&mut start, image.reserve(Section::Data, 32, 8));
            let mut encoder = Encoder { module: self, image, global, start };
            encoder.number(&Int::from_u64(64, layout.size), 0);
            encoder.number(&Int::from_u64(64, align), 64);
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
