//! Ops: their results, their names and the generic form.

use smallvec::SmallVec;

use super::locations::Located;
use super::{Parser, Unresolved};
use crate::def::{Inference, OpDef, OpText, Types, UNREGISTERED};
use crate::did_you_mean;
use crate::{Attr, Block, Diagnostic, Loc, Name, Op, OpState, Point, Result};

/// The innermost op being read.
#[derive(Clone, Copy)]
pub(super) struct Current {
    pub(super) def: &'static OpDef,
    pub(super) loc: Loc,
    /// Whether it is in its custom form.
    pub(super) custom: bool,
}

impl Current {
    pub(super) const NONE: Self = Self { def: &UNREGISTERED, loc: Loc::UNKNOWN, custom: false };
}

/// The names before the `=`, each with the number of results that it stands for.
type ResultNames = SmallVec<[(Unresolved, u32); 2]>;

impl<'s> Parser<'s, '_> {
    /// Reads an op, and appends it to `block`.
    pub(super) fn op(&mut self, block: Block) -> Result<()> {
        let mut names = ResultNames::new();
        if self.at("%") {
            self.result_names(&mut names)?;
        }
        let known = if self.lexer.offset() >= self.ahead.next { self.take_over(block) } else { None };
        let op = if let Some(op) = known { op } else { self.bare_op(block)? };
        self.current.custom = false;
        if let Some(loc) = self.trailing_loc()? {
            self.relocate(Located::Op(op), loc);
        }
        if names.is_empty() { Ok(()) } else { self.name_results(op, &names) }
    }

    /// Reads an op without the names of its results and its location.
    #[inline(always)]
    pub(super) fn bare_op(&mut self, block: Block) -> Result<Op> {
        let loc = self.loc();
        if self.at("\"") { self.generic_op(block, loc) } else { self.custom_op(block, loc) }
    }

    #[inline]
    fn result_names(&mut self, names: &mut ResultNames) -> Result<()> {
        self.each(|p| {
            if !p.at("%") {
                return Err(p.expected("valid ssa identifier"));
            }
            names.push((p.value_name()?, if p.eat(":") { p.result_count()? } else { 1 }));
            Ok(())
        })?;
        self.expect_in("=", "after SSA name")
    }

    fn result_count(&mut self) -> Result<u32> {
        let offset = self.lexer.offset();
        match self.small_unsigned("integer number of results")? {
            0 => Err(self.fail(offset, "expected named operation to have at least 1 result")),
            count => Ok(count),
        }
    }

    #[inline]
    fn name_results(&mut self, op: Op, names: &[(Unresolved, u32)]) -> Result<()> {
        let results = op.results(self);
        let named: u64 = names.iter().map(|&(_, count)| u64::from(count)).sum();
        if named != results.len() as u64 {
            let message = match results.len() {
                0 => "cannot name an operation with no results".into(),
                count => format!("operation defines {count} results but was provided {named} to bind"),
            };
            return Err(Diagnostic::error(names[0].0.loc(self), message));
        }
        let mut position = 0;
        for &(name, count) in names {
            self.define(name, results.at(position), count)?;
            position += count as usize;
        }
        Ok(())
    }

    /// The op with the full name `name`.
    pub(super) fn known_op(&mut self, name: &'s str) -> Option<&'static OpDef> {
        if let Some(&def) = self.op_names.get(name) {
            return Some(def).filter(|def| def.name.len() == name.len());
        }
        self.find_op(name).inspect(|def| _ = self.op_names.insert(name, def))
    }

    #[inline]
    fn custom_name(&mut self) -> Result<&'static OpDef> {
        let name = self.lexer.peek_word();
        let def = match self.op_names.get(name) {
            Some(&def) if def.name.len() == name.len() || def.dialect.name == self.default_dialect => def,
            _ => self.new_custom_name(name)?,
        };
        self.lexer.bump(name.len());
        Ok(def)
    }

    #[cold]
    fn new_custom_name(&mut self, name: &'s str) -> Result<&'static OpDef> {
        if name.is_empty() {
            return Err(self.expected("operation name in quotes"));
        }
        let full_name = if name.contains('.') { name.into() } else { format!("{}.{name}", self.default_dialect) };
        if let Some(def) = self.find_op(&full_name) {
            self.op_names.insert(name, def);
            return Ok(def);
        }
        let (dialect, _) = full_name.split_once('.').unwrap_or_default();
        let message = match self.find_dialect(dialect) {
            None if !dialect.is_empty() => format!("Dialect `{dialect}' not found for custom op '{name}'"),
            _ => format!("custom op '{name}' is unknown"),
        };
        Err(self.fail(self.lexer.offset(), message + &self.suggest_op(name, &full_name)))
    }

    /// Suggests an op that is spelt like `full_name`, or else one that is `name` with its dialect's prefix.
    fn suggest_op(&self, name: &str, full_name: &str) -> String {
        let all = || self.dialects().iter().flat_map(|dialect| dialect.ops()).map(|def| def.name);
        let prefixed = all().find(|known| known.split_once('.').is_some_and(|(_, rest)| rest == name));
        did_you_mean(prefixed.unwrap_or(full_name), all())
    }

    #[inline]
    fn custom_op(&mut self, block: Block, loc: Loc) -> Result<Op> {
        let def = self.custom_name()?;
        self.current = Current { def, loc, custom: true };
        let outer_dialect = std::mem::replace(&mut self.default_dialect, def.default_dialect.unwrap_or_default());
        let mut state = OpState::new(def, loc);
        let infers = match def.text {
            OpText::Format { directives, types, .. } => !self.formatted_op(&mut state, directives, types)?,
            OpText::Custom { parse, .. } => parse(self, &mut state).map(|()| state.types.is_empty())?,
            OpText::Generic => return Err(self.error_at(loc, "has no custom assembly form")),
        };
        self.default_dialect = outer_dialect;
        let op = self.finish_op(&state, block)?;
        if infers {
            if let Inference::Hook(_) = def.inference {
                crate::verify::check_table(self, op, false)?;
            }
            self.ir.infer_results(op)?;
        }
        if matches!(def.text, OpText::Custom { .. }) || matches!(def.inference, Inference::Hook(_)) {
            self.check_result_sizes(op)?;
        }
        Ok(op)
    }

    #[inline]
    fn finish_op(&mut self, state: &OpState, block: Block) -> Result<Op> {
        if !state.operands.iter().all(|value| value.can_be_used_in(block)) {
            return Err(self.captures_value(state));
        }
        Ok(self.ir.create_op(state, Point::End(block)))
    }

    #[cold]
    fn captures_value(&self, state: &OpState) -> Diagnostic {
        let name = match state.def.is_registered() {
            true => state.def.name,
            false => state.slots[0].and_then(|name| name.as_str(self)).unwrap_or_default(),
        };
        Diagnostic::error(state.loc, format!("'{name}' op using value defined outside the region"))
            .with_note(self.names.isolated_op(), "required by region isolation constraints")
    }

    #[inline(never)]
    fn generic_op(&mut self, block: Block, loc: Loc) -> Result<Op> {
        let mut state = self.generic_name(loc)?;
        self.current = Current { def: state.def, loc, custom: false };
        let mut operands = SmallVec::<[Unresolved; 4]>::new();
        self.expect_in("(", "to start operand list")?;
        if self.at("%") {
            self.each(|p| p.operand().map(|operand| operands.push(operand)))?;
        }
        self.expect_in(")", "to end operand list")?;
        if self.eat("[") {
            self.each(|p| p.successor().map(|block| state.successors.push(block)))?;
            self.expect("]")?;
        }
        self.properties(&mut state)?;
        if self.eat("(") {
            self.each(|p| p.region().map(|region| state.regions.push(region)))?;
            self.expect_in(")", "to end region list")?;
        }
        self.attr_dict(&mut state)?;
        self.generic_type(&mut state, &operands)?;
        self.finish_op(&state, block)
    }

    fn generic_name(&mut self, loc: Loc) -> Result<OpState> {
        let (quote, name) = (self.lexer.offset(), self.string_bytes()?);
        let spelling = self.lexer.raw(quote + 1, quote + 1 + name.len());
        let known = match spelling == &*name {
            true => self.known_op(self.lexer.slice(quote + 1, quote + 1 + name.len())),
            false => self.find_op(&String::from_utf8_lossy(&name)),
        };
        if let Some(def) = known {
            return Ok(OpState::new(def, loc));
        }
        let text = String::from_utf8_lossy(&name);
        let message = match self.find_dialect(text.split('.').next().unwrap_or_default()) {
            _ if name.is_empty() => "empty operation name is invalid".into(),
            _ if name.contains(&0) => "null character not allowed in operation name".into(),
            Some(dialect) => format!(
                "unregistered operation '{text}' found in dialect ('{}') that does not allow unknown operations{}",
                dialect.name,
                self.suggest_op(&text, &text)
            ),
            None if self.options.allow_unregistered => {
                return Ok(OpState::unregistered(Name::from_bytes(self, &name), None, loc));
            }
            None => format!(
                "operation being parsed with an unregistered dialect. If this is intended, please use \
                 --allow-unregistered-dialect{}",
                self.suggest_op(&text, &text)
            ),
        };
        Err(Diagnostic::error(loc, message))
    }

    /// Reads `: (operand types) -> result types`, and resolves the operands.
    fn generic_type(&mut self, state: &mut OpState, operands: &[Unresolved]) -> Result<()> {
        self.expect_in(":", "followed by operation type")?;
        let (offset, mut inputs) = (self.lexer.offset(), Types::new());
        self.function_type_into(&mut inputs, &mut state.types)?;
        if inputs.len() != operands.len() {
            let (count, plural) = (operands.len(), if operands.len() == 1 { "" } else { "s" });
            return Err(self.fail(offset, format!("expected {count} operand type{plural} but had {}", inputs.len())));
        }
        self.add_operands(state, operands, &inputs)
    }

    /// Reads `<{name = value}>` into the inherent attributes of `state`, if it is next.
    ///
    /// As in MLIR, entries that the op does not define are dropped.
    pub fn properties(&mut self, state: &mut OpState) -> Result<()> {
        if !self.eat("<") {
            return Ok(());
        }
        if !state.def.is_registered() {
            state.slots[1] = Some(self.attr()?);
        } else if self.at("{") {
            let dropped = self.entries(state.def, &mut state.slots)?;
            if state.def.attrs.is_empty() && !dropped.is_empty() {
                return Err(self.invalid_properties(state, Attr::dictionary(self, &dropped), "it has no properties"));
            }
        } else {
            let attr = self.attr()?;
            let entries = attr.as_dictionary(self);
            for &(name, value) in
                entries.ok_or_else(|| self.invalid_properties(state, attr, "expected a dictionary"))?
            {
                if let Some(slot) = state.def.slot_named(name.as_str(self)) {
                    state.slots[slot] = Some(value);
                }
            }
        }
        self.expect_in(">", "to close properties")
    }

    #[cold]
    fn invalid_properties(&self, state: &OpState, properties: Attr, why: &str) -> Diagnostic {
        let message = format!("invalid properties {} for op {}: {why}", properties.display(self), state.def.name);
        Diagnostic::error(state.loc, message)
    }
}
