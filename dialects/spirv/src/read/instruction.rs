//! Reading one instruction as its op.

use rspirv::grammar::{OperandKind, OperandQuantifier};
use smallvec::SmallVec;
use terrace_ir::def::OpDef;
use terrace_ir::prelude::*;

use super::{Def, Raw, Reader};
use crate::instructions::{Instruction, NAMED_SETS, Part};
use crate::spec::Op as Opcode;
use crate::{FunctionCallOp, word_attr};

/// An op whose operands are still ids.
pub(super) struct Decoded {
    pub(super) state: OpState,
    pub(super) operands: Vec<u32>,
    pub(super) result: Option<u32>,
}

impl Decoded {
    pub(super) fn new() -> Self {
        Self { state: OpState::new(FunctionCallOp::DEF, Loc::UNKNOWN), operands: Vec::new(), result: None }
    }

    /// Empties it for the next op, which is much cheaper than moving a new one into place.
    #[inline]
    fn restart(&mut self, def: &'static OpDef, loc: Loc, result: Option<u32>) {
        let state = &mut self.state;
        (state.def, state.loc, state.extra_attrs, self.result) = (def, loc, Attr::EMPTY_DICTIONARY, result);
        state.operands.clear();
        state.types.clear();
        state.slots.clear();
        def.attrs.iter().for_each(|_| state.slots.push(None));
        self.operands.clear();
    }
}

impl Reader<'_, '_> {
    pub(super) fn decode(&self, mut raw: Raw, decoded: &mut Decoded) -> Result<()> {
        let plain = Instruction::numbered(None, raw.opcode as u32);
        let (has_type, has_result) = match plain {
            Some(instruction) => (instruction.has_type, instruction.has_result),
            None if matches!(raw.opcode, Opcode::FunctionCall | Opcode::SpecConstantOp) => (true, true),
            None => return Err(raw.error("is out of place")),
        };
        let ty = has_type.then(|| self.ty(&mut raw)).transpose()?;
        let result = has_result.then(|| raw.word()).transpose()?;
        let instruction = match raw.opcode {
            Opcode::SpecConstantOp => {
                let inner = Instruction::numbered(None, raw.word()?).filter(|it| it.has_type && !it.is_global());
                Some(inner.ok_or_else(|| raw.error("has no operation that computes a constant"))?)
            }
            Opcode::ExtInst => self.named_extended(&mut raw).or(plain),
            _ => plain,
        };
        decoded.restart(instruction.map_or(FunctionCallOp::DEF, |it| it.def), raw.loc, result);
        if has_result && ty != Some(Type::NONE) {
            decoded.state.types.push(ty.unwrap_or(Type::NONE));
        }
        match instruction {
            Some(it) => {
                it.parts.iter().try_for_each(|&(part, count)| self.read_part(&mut raw, part, count, decoded))?
            }
            None => {
                decoded.state.set(&self.ir, FunctionCallOp::CALLEE, self.function_name(&mut raw)?);
                decoded.operands.extend_from_slice(raw.rest());
            }
        }
        raw.finish()
    }

    /// Takes the set and the number of an extended instruction, if it has an op of its own.
    fn named_extended(&self, raw: &mut Raw) -> Option<&'static Instruction> {
        let (&[set, number], rest) = raw.words.split_first_chunk()?;
        let Def::Set(name) = self.defs.get(set)? else { return None };
        let set = NAMED_SETS.iter().position(|set| set.0 == name.as_str(&self.ir))?;
        Instruction::numbered(Some(set), number).inspect(|_| raw.words = rest)
    }

    #[inline]
    fn read_part(&self, raw: &mut Raw, part: Part, count: OperandQuantifier, into: &mut Decoded) -> Result<()> {
        let (ctx, slots) = (&self.ir.ctx(), &mut into.state.slots);
        match part {
            Part::Literals(slot) => {
                let words: SmallVec<[Attr; 4]> = raw.rest().iter().map(|&word| word_attr(ctx, word)).collect();
                slots[slot] = Some(Attr::array(ctx, &words));
            }
            _ if count != OperandQuantifier::One && raw.words.is_empty() => {}
            Part::Id if count == OperandQuantifier::ZeroOrMore => into.operands.extend_from_slice(raw.rest()),
            Part::Id => into.operands.push(raw.word()?),
            Part::IdCase(kind, slot) => {
                let id = raw.word()?;
                slots[slot] = self.constant_word(id).filter(|&it| kind.has(it)).map(|it| kind.attr(ctx, it));
                into.operands.extend(slots[slot].is_none().then_some(id));
            }
            Part::IdType(slot) => slots[slot] = Some(Attr::of_type(ctx, self.ty(raw)?)),
            Part::IdSet(slot) => match raw.word().and_then(|id| self.def(raw, id))? {
                Def::Set(name) => slots[slot] = Some(name.attr()),
                _ => return Err(raw.error("expects an imported instruction set")),
            },
            Part::Case(kind, slot) => {
                let value = raw.case(kind)?;
                slots[slot] = Some(kind.attr(ctx, value));
                for parameter in kind.parameters(value) {
                    match parameter.kind {
                        OperandKind::LiteralInteger => slots[slot + 1] = Some(word_attr(ctx, raw.word()?)),
                        _ => into.operands.push(raw.word()?),
                    }
                }
            }
            Part::Literal(slot) => slots[slot] = Some(word_attr(ctx, raw.word()?)),
            Part::String(slot) => slots[slot] = Some(raw.string(ctx)?.attr()),
        }
        Ok(())
    }
}
