//! Writing constants and global variables.

use smallvec::smallvec;
use terrace_ir::prelude::*;
use terrace_ir::{Dense, Signedness};

use super::{Section, Words, Writer, Written};
use crate::spec::Op as Opcode;
use crate::*;

/// How many symbols may wait for each other because each is used before the module defines it.
const MAX_WAITING: usize = 64;

impl Writer<'_, '_> {
    /// The id of a symbol. A constant or variable is written if it has not been.
    pub(super) fn symbol(&mut self, name: Name) -> Result<u32> {
        if let Some(&id) = self.ids.symbols.get(&name) {
            return Ok(id);
        }
        let (ir, text) = (self.ir, name.as_str(self.ir));
        let op = ir
            .symbol_in(*self.module, name)
            .ok_or_else(|| self.error(format!("uses '@{text}', which is not defined")))?;
        if self.depth == MAX_WAITING {
            return Err(self.error(format!("uses '@{text}', which depends on itself or on too many later symbols")));
        }
        let user = std::mem::replace(&mut self.op, op);
        self.depth += 1;
        let id = if op.is::<FuncOp>(ir) { self.new_id() } else { self.definition(op)? };
        self.ids.late.extend(op.is::<FuncOp>(ir).then_some(id));
        (self.op, self.depth) = (user, self.depth - 1);
        self.ids.symbols.insert(name, id);
        Ok(id)
    }

    fn definition(&mut self, op: Op) -> Result<u32> {
        let ir = self.ir;
        let id = if let Some(variable) = op.cast::<GlobalVariableOp>(ir) {
            let ty = variable.pointer_type(ir);
            let mut words: Words = smallvec![self.ty(ty)?, storage_class(ir, ty).unwrap_or_default()];
            words.extend(variable.data_type(ir).map(|ty| self.ty(ty)).transpose()?);
            words.extend(variable.initializer(ir).map(|name| self.symbol(name)).transpose()?);
            self.global(
                if ty.is::<PointerType>(ir) { Opcode::Variable } else { Opcode::UntypedVariableKHR },
                words,
                true,
            )?
        } else if op.is::<GlobalConstantOp>(ir) {
            self.computed_constant(op)?
        } else {
            let ty = constant_type(ir, op).ok_or_else(|| self.error("cannot be written outside a function"))?;
            let value = op.slots(ir).last().copied().flatten().expect("the value comes last");
            let (opcode, words) = match self.constant_words(value, ty, op.is::<SpecConstantReplicateOp>(ir))? {
                (Opcode::ConstantTrue, words) => (Opcode::SpecConstantTrue, words),
                (Opcode::ConstantFalse, words) => (Opcode::SpecConstantFalse, words),
                (Opcode::Constant, words) => (Opcode::SpecConstant, words),
                (Opcode::ConstantComposite, words) => (Opcode::SpecConstantComposite, words),
                (_, words) => (Opcode::SpecConstantCompositeReplicateEXT, words),
            };
            self.global(opcode, words, true)?
        };
        self.annotate(op, id).map(|()| id)
    }

    /// Writes the region of a `spirv.GlobalConstant` or `spirv.SpecConstantOperation` among the globals.
    fn computed_constant(&mut self, op: Op) -> Result<u32> {
        let (ir, block) = (self.ir, op.region_at(self.ir, 0).block(self.ir));
        let yielded = block.last_op(ir).expect("the op has been verified").operand(ir, 0);
        for inner in block.ops(ir).filter(|&inner| !inner.is::<YieldOp>(ir) && !is_global_value(ir, inner)) {
            let user = std::mem::replace(&mut self.op, inner);
            let inner = inner.cast::<InstructionOp>(ir).filter(|it| it.instruction().has_result);
            let inner = inner.ok_or_else(|| self.error("cannot compute a constant"))?;
            let mut words = Words::new();
            let mut opcode = self.instruction(inner, &mut words)?;
            if !inner.instruction().is_global() {
                words.insert(2, std::mem::replace(&mut opcode, Opcode::SpecConstantOp) as u32);
            }
            let is_late = opcode == Opcode::ExtInst && words[4..].iter().any(|id| self.ids.late.contains(id));
            self.ids.late.extend(is_late.then(|| words[1]));
            self.emit(if is_late { Section::Trailing } else { Section::Globals }, opcode, &words)?;
            self.op = user;
        }
        match yielded.defining_op(ir).filter(|_| op.extra_attrs(ir) != Attr::EMPTY_DICTIONARY) {
            Some(source) if let Some(id) = self.unshared_constant(source)? => Ok(id),
            _ => self.value(yielded),
        }
    }

    /// Writes the constant that `op` gives, if it gives one, with an id of its own that can be decorated.
    fn unshared_constant(&mut self, op: Op) -> Result<Option<u32>> {
        let replicated = op.is::<ConstantReplicateOp>(self.ir);
        let is_own = |&(value, _): &(Attr, Type)| replicated || value.as_symbol_ref(self.ir).is_none();
        let Some((value, ty)) = self.plain_value(op).filter(is_own) else { return Ok(None) };
        let (opcode, words) = self.constant_words(value, ty, replicated)?;
        self.global(opcode, words, true).map(Some)
    }

    fn plain_value(&self, op: Op) -> Option<(Attr, Type)> {
        let ir = self.ir;
        let value = match op.cast::<InstructionOp>(ir) {
            Some(instruction) => (instruction.opcode() == Opcode::Undef).then(|| *UndefinedAttr::new(ir)),
            None => op
                .slots(ir)
                .first()
                .copied()
                .flatten()
                .filter(|_| op.is::<ConstantOp>(ir) || op.is::<ConstantReplicateOp>(ir)),
        };
        value.zip(op.result_types(ir).next())
    }

    /// The id of a value. Those that stand for something outside the function are written when they are first used.
    #[inline]
    pub(super) fn value(&mut self, value: Value) -> Result<u32> {
        if let Written::Id(id) = self.ids.values.get(value) { Ok(id) } else { self.unwritten_value(value) }
    }

    fn unwritten_value(&mut self, value: Value) -> Result<u32> {
        let value = self.ids.original(value);
        if let Written::Id(id) = self.ids.values.get(value) {
            return Ok(id);
        }
        let ir = self.ir;
        let Some(op) = value.defining_op(ir).filter(|&op| is_global_value(ir, op)) else {
            return Err(self.error("uses a value whose definition does not come before it in the binary"));
        };
        let is_decorated = op.extra_attrs(ir) != Attr::EMPTY_DICTIONARY || op.is::<ConstantReplicateOp>(ir);
        let id = match self.plain_value(op) {
            Some(_) if is_decorated && let Some(id) = self.unshared_constant(op)? => {
                self.annotate(op, id).map(|()| id)?
            }
            Some((constant, ty)) => self.constant(constant, ty)?,
            None => self.attr_id(op.slots(ir)[0].expect("the op has been verified"))?,
        };
        self.ids.values.set(value, Written::Id(id));
        Ok(id)
    }

    pub(super) fn spec_constant_operation(&mut self, op: SpecConstantOperationOp) -> Result<()> {
        let id = self.computed_constant(*op)?;
        self.ids.values.set(op.result(self.ir), Written::Id(id));
        self.annotate(*op, id)
    }

    /// The id that an attribute stands for: a type, a string, a symbol, or a constant that tells its type.
    pub(super) fn attr_id(&mut self, attr: Attr) -> Result<u32> {
        let ir = self.ir;
        match attr.kind(ir) {
            AttrKind::Type(ty) => self.ty(ty),
            AttrKind::SymbolRef { root, .. } => self.symbol(root),
            _ if let Some(text) = attr.as_name(ir) => self.string_id(Opcode::String, text),
            _ => self.constant(attr, attr.ty(ir).unwrap_or(Type::NONE)),
        }
    }

    /// The id of an unsigned 32-bit constant.
    pub(super) fn word_id(&mut self, word: u32) -> Result<u32> {
        self.constant(word_attr(self.ir, word), Type::I32)
    }

    pub(super) fn constant(&mut self, value: Attr, ty: Type) -> Result<u32> {
        if let Some(&id) = self.ids.constants.get(&(value, ty)) {
            return Ok(id);
        }
        if let Some(name) = value.as_symbol_ref(self.ir) {
            return self.symbol(name);
        }
        let (opcode, words) = self.constant_words(value, ty, false)?;
        let (id, _) = self.shared(opcode, words, true, None)?;
        self.ids.constants.insert((value, ty), id);
        Ok(id)
    }

    /// The instruction for a constant, without its result. If it is `replicated`, `value` is that of each part.
    fn constant_words(&mut self, value: Attr, ty: Type, replicated: bool) -> Result<(Opcode, Words)> {
        let ir = self.ir;
        let mut words: Words = smallvec![self.ty(ty)?];
        let op = self.op;
        let unfit = || op.error(ir, format!("has {} for a constant of type '{}'", value.display(ir), ty.display(ir)));
        let opcode = match value.kind(ir) {
            _ if replicated => {
                let part = part_type(ir, ty, 0).ok_or_else(unfit)?;
                words.push(match replication_depth(ir, op, value, ty) {
                    Some(2..) => {
                        let (opcode, words) = self.constant_words(value, part, true)?;
                        self.shared(opcode, words, true, None)?.0
                    }
                    _ => self.constant(value, part)?,
                });
                Opcode::ConstantCompositeReplicateEXT
            }
            AttrKind::Int { value: 0, .. } if ty.int_width(ir) == Some(1) => Opcode::ConstantFalse,
            AttrKind::Int { .. } if ty.int_width(ir) == Some(1) => Opcode::ConstantTrue,
            AttrKind::Int { .. } | AttrKind::WideInt { .. } | AttrKind::Float { .. } => {
                words.extend(scalar_words(ir, value, ty));
                Opcode::Constant
            }
            AttrKind::Array(parts) => {
                for (index, &part) in parts.iter().enumerate() {
                    words.push(self.constant(part, part_type(ir, ty, index).ok_or_else(unfit)?)?);
                }
                Opcode::ConstantComposite
            }
            _ if let Some(dense) = value.as_dense(ir).filter(|_| part_type(ir, ty, 0).is_some()) => {
                return self.dense_words(dense, &mut 0, ty);
            }
            _ if NullAttr::cast(ir, value).is_some() => Opcode::ConstantNull,
            _ if UndefinedAttr::cast(ir, value).is_some() => Opcode::Undef,
            _ => return Err(unfit()),
        };
        Ok((opcode, words))
    }

    /// The composite of type `ty` whose scalars are the elements of `dense` from `next` on.
    fn dense_words(&mut self, dense: Dense, next: &mut usize, ty: Type) -> Result<(Opcode, Words)> {
        let (ir, count) = (self.ir, part_count(self.ir, ty).unwrap_or(1));
        self.head(Opcode::ConstantComposite, count)?;
        let (part, mut words): (_, Words) = (part_type(ir, ty, 0).unwrap_or(ty), smallvec![self.ty(ty)?]);
        for index in 0..count {
            let id = if dense.splat && index > 0 {
                words[1]
            } else if part_type(ir, part, 0).is_some() {
                let (opcode, inner) = self.dense_words(dense, next, part)?;
                self.shared(opcode, inner, true, None)?.0
            } else {
                *next += 1;
                self.constant(dense.element(ir, *next - 1), part)?
            };
            words.push(id);
        }
        Ok((Opcode::ConstantComposite, words))
    }
}

/// Whether the result of `op` is an id from outside the function, so that the op itself is not written.
#[inline]
pub(super) fn is_global_value(ir: &Ir, op: Op) -> bool {
    let def = op.def(ir);
    [ConstantOp::DEF, AddressOfOp::DEF, ReferenceOfOp::DEF, IdOp::DEF, ConstantReplicateOp::DEF].contains(&def)
        || op.cast::<InstructionOp>(ir).is_some_and(|it| it.opcode() == Opcode::Undef)
}

/// A number as a literal. A signed integer is sign-extended to whole words, and all else is padded with zeros.
pub(super) fn scalar_words(ctx: &Context, value: Attr, ty: Type) -> Words {
    let count = ty.bit_width(ctx).unwrap_or(0).div_ceil(32);
    let halves =
        |wide: &[u64]| wide.iter().flat_map(|&it| [it as u32, (it >> 32) as u32]).take(count as usize).collect();
    match (value.as_int(ctx), ty.kind(ctx)) {
        (Some(int), TypeKind::Integer { sign: Signedness::Signed, .. }) => halves(int.sext(32 * count).words()),
        (Some(int), _) => halves(int.words()),
        (None, _) => halves(&[value.as_float(ctx).map_or(0, |float| float.bits() as u64)]),
    }
}
