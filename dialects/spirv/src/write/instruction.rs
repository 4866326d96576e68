//! Writing the op of one instruction.

use rspirv::grammar::{OperandKind, OperandQuantifier};
use terrace_ir::prelude::*;

use super::{Words, Writer, Written};
use crate::InstructionOp;
use crate::instructions::{NAMED_SETS, Part};
use crate::spec::Op as Opcode;

impl Writer<'_, '_> {
    /// Appends the type and the id of the result of `op`, which is `void` if the op has none. Writes its decorations.
    #[inline]
    pub(super) fn result(&mut self, op: Op, has_type: bool, words: &mut Words) -> Result<()> {
        let result = op.results(self.ir).get(0);
        if has_type {
            words.push(self.ty(result.map_or(Type::NONE, |result| result.ty(self.ir)))?);
        }
        let id = self.new_id();
        if let Some(result) = result {
            self.ids.values.set(result, Written::Id(id));
        }
        if op.extra_attrs(self.ir) != Attr::EMPTY_DICTIONARY {
            self.annotate(op, id)?;
        }
        words.push(id);
        Ok(())
    }

    /// Puts the operands of `op` into the empty `words`, and gives its opcode.
    pub(super) fn instruction(&mut self, op: InstructionOp, words: &mut Words) -> Result<Opcode> {
        let (ir, instruction) = (self.ir, op.instruction());
        if instruction.has_result {
            self.result(*op, instruction.has_type, words)?;
        }
        if let Some((set, number)) = instruction.extended {
            let known = self.ids.named_sets[set];
            let id =
                known.map_or_else(|| self.string_id(Opcode::ExtInstImport, Name::new(ir, NAMED_SETS[set].0)), Ok)?;
            self.ids.named_sets[set] = Some(id);
            words.extend_from_slice(&[id, number]);
        }
        let (slots, mut operands) = (op.slots(ir), op.operands(ir).iter().copied());
        let name = |slot: usize| slots[slot].and_then(|attr| attr.as_name(ir));
        // Whether something optional has been left out, so that nothing may follow.
        let mut has_gap = false;
        for &(part, quantifier) in &instruction.parts {
            let (length, mut count) = (words.len(), 0);
            match part {
                Part::Id => count = if quantifier == OperandQuantifier::ZeroOrMore { usize::MAX } else { 1 },
                Part::IdCase(kind, slot) => match slots[slot].and_then(|attr| kind.value_in(ir, attr)) {
                    Some(value) => words.push(self.word_id(value)?),
                    None => count = 1,
                },
                Part::IdType(slot) => words.extend(slots[slot].map(|ty| self.attr_id(ty)).transpose()?),
                Part::IdSet(slot) => {
                    words.extend(name(slot).map(|it| self.string_id(Opcode::ExtInstImport, it)).transpose()?)
                }
                Part::Case(kind, slot) => {
                    if let Some(value) = slots[slot].and_then(|attr| kind.value_in(ir, attr)) {
                        // An empty mask can stand for one that is left out.
                        words.extend(std::mem::take(&mut has_gap).then_some(0).into_iter().chain([value]));
                        for parameter in kind.parameters(value) {
                            let word = match parameter.kind {
                                OperandKind::LiteralInteger => slots[slot + 1].map(|attr| self.literal(attr)),
                                _ => operands.next().map(|operand| self.value(operand)),
                            };
                            words.extend(word.transpose()?);
                        }
                    }
                }
                Part::Literal(slot) => words.extend(slots[slot].map(|attr| self.literal(attr)).transpose()?),
                Part::Literals(slot) => {
                    for &attr in slots[slot].and_then(|list| list.as_array(ir)).unwrap_or_default() {
                        words.push(self.literal(attr)?);
                    }
                }
                Part::String(slot) => {
                    words.extend(name(slot).map_or(Ok(Words::new()), |it| self.with_string(&[], it))?)
                }
            }
            for operand in operands.by_ref().take(count) {
                words.push(self.value(operand)?);
            }
            has_gap |= words.len() == length;
        }
        // Structs that differ in the text, as by `i32` and `ui32`, may be one in the binary.
        if instruction.opcode == Opcode::CopyLogical && self.ty(op.operand(ir, 0).ty(ir))? == words[0] {
            return Ok(Opcode::CopyObject);
        }
        Ok(instruction.opcode)
    }
}
