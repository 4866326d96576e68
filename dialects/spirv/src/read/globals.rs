//! Reading constants and global variables.
//!
//! A plain constant has no op in the module, and each function that uses it gets a `spirv.Constant`. It only gets a
//! symbol if it is decorated, is very large, or is needed where only a symbol will do.

use terrace_ir::numeric::{Float, Int};
use terrace_ir::prelude::*;

use super::instruction::Decoded;
use super::{Def, Raw, Reader};
use crate::enums::STORAGE_CLASS;
use crate::instructions::{Instruction, grammar_of};
use crate::spec::Op as Opcode;
use crate::*;

/// Constants share their parts and text does not, so one with more nodes than this is referred to by name.
const MAX_WEIGHT: usize = 1 << 12;

impl<'w> Reader<'w, '_> {
    /// Reads an instruction that is outside the functions.
    pub(super) fn global(&mut self, mut raw: Raw<'w>) -> Result<()> {
        use Opcode::*;
        let ctx = &self.ir.ctx();
        let (ty, id) = match raw.opcode {
            opcode if grammar_of(opcode as u32).is_some_and(|it| it.opname.starts_with("Type")) => {
                return self.type_definition(raw);
            }
            Constant
            | ConstantTrue
            | ConstantFalse
            | ConstantNull
            | ConstantComposite
            | Undef
            | SpecConstant
            | SpecConstantTrue
            | SpecConstantFalse
            | SpecConstantComposite
            | ConstantCompositeReplicateEXT
            | SpecConstantCompositeReplicateEXT
            | Variable
            | UntypedVariableKHR => (self.ty(&mut raw)?, raw.word()?),
            _ => return self.computed_constant(raw),
        };
        let value = match raw.opcode {
            Variable | UntypedVariableKHR => return self.variable(raw, id, ty),
            Constant | SpecConstant => self.scalar(&mut raw, ty)?,
            ConstantTrue | SpecConstantTrue if ty == Type::I1 => Attr::TRUE,
            ConstantFalse | SpecConstantFalse if ty == Type::I1 => Attr::FALSE,
            ConstantNull => Attr::number_like(ctx, ty, 0).unwrap_or(*NullAttr::new(ctx)),
            Undef => *UndefinedAttr::new(ctx),
            ConstantComposite | SpecConstantComposite => self.composite(&mut raw, id, ty)?,
            ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT => {
                raw.word().and_then(|part| self.part(&raw, part, part_type(ctx, ty, 0)))?
            }
            _ => return Err(raw.error("must have the type bool")),
        };
        raw.finish()?;

        let def = match raw.opcode {
            SpecConstant | SpecConstantTrue | SpecConstantFalse => crate::SpecConstantOp::DEF,
            SpecConstantComposite => SpecConstantCompositeOp::DEF,
            SpecConstantCompositeReplicateEXT => SpecConstantReplicateOp::DEF,
            ConstantCompositeReplicateEXT => {
                let mut state = OpState::new(ConstantReplicateOp::DEF, raw.loc);
                state.set(ctx, ConstantReplicateOp::VALUE, value);
                state.types.push(ty);
                let name = self.global_constant(&raw, id, ty, |this, block| Ok(this.append(&state, block)))?;
                return self.define(&raw, id, Def::Named(name, ty));
            }
            _ => return self.plain_constant(&raw, id, value, ty),
        };
        let mut state = OpState::new(def, raw.loc);
        *state.slots.last_mut().expect("the value comes last") = Some(value);
        if let Some(slot) = def.slot_named("type") {
            state.slots[slot] = Some(Attr::of_type(ctx, ty));
        }
        let name = self.symbol(id, "spirv_const_");
        self.create_symbol(state, id, name)?;
        self.define(&raw, id, Def::Named(name, ty))
    }

    fn plain_constant(&mut self, raw: &Raw, id: u32, value: Attr, ty: Type) -> Result<()> {
        let is_awaited = self.symbols.contains_key(&id);
        self.define(raw, id, Def::Constant(value, ty))?;
        let is_heavy = self.weights.get(&id).is_some_and(|&weight| weight > MAX_WEIGHT);
        if is_awaited || is_heavy || !self.annotations.of((id, None)).is_empty() {
            let name = self.global_constant(raw, id, ty, |this, block| this.materialize(raw, id, block))?;
            self.defs.insert(id, Def::Named(name, ty));
            self.weights.remove(&id);
        }
        Ok(())
    }

    fn scalar(&self, raw: &mut Raw, ty: Type) -> Result<Attr> {
        let ctx = &self.ir.ctx();
        let width = ty.bit_width(ctx).filter(|&width| width > 1 && !ty.is_vector(ctx));
        let width = width.ok_or_else(|| raw.error("must have an integer or float type"))?;
        let join = |pair: &[u32]| u64::from(pair[0]) | u64::from(pair.get(1).copied().unwrap_or(0)) << 32;
        let words: smallvec::SmallVec<[u64; 1]> = raw.take(width.div_ceil(32) as usize)?.chunks(2).map(join).collect();
        Ok(match ty.float_format(ctx) {
            Some(format) => {
                Attr::from_float(ctx, Float::from_bits(format, (words[0] & u64::MAX >> (64 - width)).into()))
            }
            None => Attr::from_int(ctx, ty, &Int::from_words(width, &words)),
        })
    }

    /// The value of `id` as a part of a composite, which must have the type `expected`.
    fn part(&self, user: &Raw, id: u32, expected: Option<Type>) -> Result<Attr> {
        match self.def(user, id)? {
            Def::Constant(value, ty) if Some(ty) == expected => Ok(value),
            Def::Named(name, ty) | Def::Variable(name, ty) if Some(ty) == expected => {
                Ok(Attr::symbol_ref(&self.ir, name))
            }
            _ => Err(user.error(format!("expects %{id} to be a constant of the type of that part"))),
        }
    }

    fn composite(&mut self, raw: &mut Raw, id: u32, ty: Type) -> Result<Attr> {
        let (ctx, ids) = (&self.ir.ctx(), raw.rest());
        if part_count(ctx, ty).is_some_and(|count| count != ids.len()) {
            return Err(raw.error("must have a constituent for each part of its type"));
        }
        let part = |(index, &id)| self.part(raw, id, part_type(ctx, ty, index));
        let parts: Vec<Attr> = ids.iter().enumerate().map(part).collect::<Result<_>>()?;
        let is_number = |part: &Attr| part.ty(ctx) == Some(ty.element(ctx));
        if raw.opcode == Opcode::ConstantComposite && ty.is_vector(ctx) && parts.iter().all(is_number) {
            return Ok(Attr::dense(ctx, ty, parts));
        }
        if raw.opcode == Opcode::ConstantComposite {
            self.weights.insert(id, ids.iter().map(|id| self.weights.get(id).unwrap_or(&1)).sum());
        }
        Ok(Attr::array(ctx, &parts))
    }

    fn variable(&mut self, mut raw: Raw, id: u32, ty: Type) -> Result<()> {
        let (ctx, mut state) = (&self.ir.ctx(), OpState::new(GlobalVariableOp::DEF, raw.loc));
        if Some(raw.case(&STORAGE_CLASS)?) != storage_class(ctx, ty) {
            return Err(raw.error("must have a pointer type of its storage class"));
        }
        state.set(ctx, GlobalVariableOp::POINTER_TYPE, ty);
        if raw.opcode == Opcode::UntypedVariableKHR && !raw.words.is_empty() {
            state.set(ctx, GlobalVariableOp::DATA_TYPE, self.ty(&mut raw)?);
        }
        if let Ok(initializer) = raw.word() {
            state.set(ctx, GlobalVariableOp::INITIALIZER, self.named_constant(&raw, initializer)?);
        }
        raw.finish()?;
        let name = self.symbol(id, "spirv_var_");
        self.create_symbol(state, id, name)?;
        self.define(&raw, id, Def::Variable(name, ty))
    }

    /// Reads an `OpSpecConstantOp`, or another instruction that has an op and may stand outside functions.
    fn computed_constant(&mut self, raw: Raw) -> Result<()> {
        let is_allowed =
            Instruction::numbered(None, raw.opcode as u32).is_some_and(|it| it.is_global() && it.has_result);
        if !is_allowed && raw.opcode != Opcode::SpecConstantOp {
            return Err(raw.error("is not supported outside a function"));
        }
        let mut decoded = Decoded::new();
        self.decode(raw, &mut decoded)?;
        let id = decoded.result.expect("it has a result");
        if decoded.state.types.is_empty() {
            decoded.state.types.push(Type::NONE);
        }
        let ty = decoded.state.types[0];
        let name = self.global_constant(&raw, id, ty, |this, block| {
            for &operand in &decoded.operands {
                decoded.state.operands.push(this.materialize(&raw, operand, block)?);
            }
            Ok(this.append(&decoded.state, block))
        })?;
        self.define(&raw, id, Def::Named(name, ty))
    }

    fn global_constant(
        &mut self,
        raw: &Raw,
        id: u32,
        ty: Type,
        compute: impl FnOnce(&mut Self, Block) -> Result<Value>,
    ) -> Result<Name> {
        let body = self.ir.new_isolated_region();
        let block = self.ir.new_block(body, &[], raw.loc);
        let value = compute(self, block)?;
        yield_(&mut Builder::new(&mut self.ir, Point::End(block), raw.loc), value);
        let (mut state, name) = (OpState::new(GlobalConstantOp::DEF, raw.loc), self.symbol(id, "spirv_const_"));
        state.set(&self.ir, GlobalConstantOp::CONSTANT_TYPE, ty);
        state.regions.push(body);
        self.create_symbol(state, id, name).map(|_| name)
    }

    /// The symbol of a constant or variable, which is created if it has none.
    pub(super) fn named_constant(&mut self, user: &Raw, id: u32) -> Result<Name> {
        match self.def(user, id)? {
            Def::Named(name, _) | Def::Variable(name, _) | Def::Function(name) => Ok(name),
            Def::Constant(..) if let Some(&name) = self.symbols.get(&id) => Ok(name),
            Def::Constant(_, ty) => self.global_constant(user, id, ty, |this, block| this.materialize(user, id, block)),
            _ => Err(user.error(format!("expects %{id} to be a constant"))),
        }
    }

    /// The attribute that stands for `id`: a type, a string, a scalar, or a reference to a symbol.
    pub(super) fn id_attr(&mut self, user: &Raw, id: u32) -> Result<Attr> {
        let ctx = &self.ir.ctx();
        match self.def(user, id)? {
            Def::Type(ty) => Ok(Attr::of_type(ctx, ty)),
            Def::String(text) => Ok(text.attr()),
            Def::Constant(value, ty) if !ty.is_vector(ctx) && value.ty(ctx) == Some(ty) => Ok(value),
            _ => Ok(Attr::symbol_ref(ctx, self.named_constant(user, id)?)),
        }
    }

    /// The value of `id`, if it is a plain 32-bit integer.
    pub(super) fn constant_word(&self, id: u32) -> Option<u32> {
        let Def::Constant(value, ty) = self.defs.get(id)? else { return None };
        attr_word(&self.ir, value).filter(|_| ty.int_width(&self.ir) == Some(32))
    }

    /// Appends an op with one result to `block`.
    pub(super) fn append(&mut self, state: &OpState, block: Block) -> Value {
        self.ir.create_op(state, Point::End(block)).result_at(&self.ir, 0)
    }

    pub(super) fn undefined(&mut self, ty: Type, block: Block) -> Value {
        let b = &mut Builder::new(&mut self.ir, Point::End(block), Loc::UNKNOWN);
        InstructionOp::build(b, Opcode::Undef, &[], &[], Some(ty)).result_at(b, 0)
    }

    /// Appends to `block` the op that makes a value of what `id` stands for.
    pub(super) fn materialize(&mut self, user: &Raw, id: u32, block: Block) -> Result<Value> {
        let ctx = &self.ir.ctx();
        let (def, attr, ty) = match self.def(user, id)? {
            Def::Constant(value, ty) if UndefinedAttr::cast(ctx, value).is_some() => {
                return Ok(self.undefined(ty, block));
            }
            Def::Constant(value, ty) => (ConstantOp::DEF, value, ty),
            Def::Named(name, ty) => (ReferenceOfOp::DEF, Attr::symbol_ref(ctx, name), ty),
            Def::Variable(name, ty) => (AddressOfOp::DEF, Attr::symbol_ref(ctx, name), ty),
            _ => (IdOp::DEF, self.id_attr(user, id)?, Type::NONE),
        };
        let mut state = OpState::new(def, user.loc);
        state.slots[0] = Some(attr);
        state.types.push(ty);
        Ok(self.append(&state, block))
    }
}
