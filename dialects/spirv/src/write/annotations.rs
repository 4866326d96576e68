//! Writing names and decorations.

use rspirv::grammar::{OperandKind, OperandQuantifier};
use terrace_ir::prelude::*;

use super::{Section, Words, Writer};
use crate::decorations::{self, DEBUG_NAME, DISTINCT, NAME, UNNAMED};
use crate::enums::{self, DECORATION, LINKAGE_TYPE};
use crate::spec::{Decoration, Op as Opcode};
use crate::{LinkageAttr, TypeDecoration};

/// A decoration that takes ids.
pub(super) struct Deferred {
    op: Op,
    /// An id, and perhaps one of its members.
    target: Words,
    decoration: u32,
    parameters: Vec<Attr>,
}

impl Writer<'_, '_> {
    /// Names an id, or a member if `target` has two words.
    pub(super) fn name(&mut self, target: &[u32], name: Attr) -> Result<()> {
        let name = name.as_name(self.ir).ok_or_else(|| self.error("has a name that is no string"))?;
        if name.bytes(self.ir).is_empty() {
            return Ok(());
        }
        let opcode = if target.len() == 1 { Opcode::Name } else { Opcode::MemberName };
        self.emit(Section::Names, opcode, &self.with_string(target, name)?)
    }

    /// Writes the name and the decorations that `op` has for `id`.
    pub(super) fn annotate(&mut self, op: Op, id: u32) -> Result<()> {
        let ir = self.ir;
        if let Some(symbol) = op.symbol_name(ir) {
            let is_given = !UNNAMED.iter().any(|prefix| symbol.as_str(ir).starts_with(prefix));
            if is_given && op.attr(ir, DEBUG_NAME).is_none() {
                self.name(&[id], symbol.attr())?;
            }
            for (field, value) in op.def(ir).attrs.iter().zip(op.slots(ir)) {
                if let Some((decoration, value)) = decorations::of_attribute(field.name).zip(*value) {
                    self.decorate_with(id, decoration, value)?;
                }
            }
        }
        self.annotate_with(op.extra_attrs(ir), id)
    }

    /// Writes the name and the decorations in a dictionary. Attributes of other dialects are left out.
    pub(super) fn annotate_with(&mut self, dictionary: Attr, id: u32) -> Result<()> {
        let ir = self.ir;
        for &(key, value) in dictionary.as_dictionary(ir).unwrap_or_default() {
            let key = key.as_str(ir);
            match (key.strip_prefix("spirv.").unwrap_or(key), DECORATION.value_in(ir, value)) {
                (DEBUG_NAME, _) => self.name(&[id], value)?,
                ("decoration", Some(decoration)) => self.decorate(&[id], decoration, &[])?,
                _ if let Some(decoration) = decorations::of_attribute(key) => {
                    self.decorate_with(id, decoration, value)?
                }
                _ if key.contains('.') || key == "sym_visibility" => {}
                _ => return Err(self.error(format!("has the attribute '{key}', which is no decoration"))),
            }
        }
        Ok(())
    }

    fn decorate_with(&mut self, id: u32, decoration: u32, value: Attr) -> Result<()> {
        let ir = self.ir;
        if let Some(linkage) = LinkageAttr::cast(ir, value) {
            let parameters = [linkage.linkage_name(ir).attr(), LINKAGE_TYPE.attr(ir, linkage.linkage_type(ir))];
            return self.decorate(&[id], decoration, &parameters);
        }
        match value.as_array(ir) {
            Some(lists @ [first, ..]) if first.as_array(ir).is_some() => lists
                .iter()
                .try_for_each(|list| self.decorate(&[id], decoration, list.as_array(ir).unwrap_or_default())),
            Some(parameters) => self.decorate(&[id], decoration, parameters),
            None => self.decorate(&[id], decoration, Some(value).filter(|&it| it != Attr::UNIT).as_slice()),
        }
    }

    /// Writes the [`TypeDecoration`]s of a type, or of a member if `target` has two words.
    pub(super) fn decorate_type(&mut self, target: &[u32], list: &[Attr]) -> Result<()> {
        list.iter().try_for_each(|&attr| match TypeDecoration::of(self.ir, attr) {
            TypeDecoration { name: DISTINCT, .. } => Ok(()),
            TypeDecoration { name: NAME, parameters: &[name] } => self.name(target, name),
            TypeDecoration { name, parameters } => match DECORATION.value_of(name) {
                Some(decoration) => self.decorate(target, decoration, parameters),
                None => Err(self.error(format!("has a type with the unknown decoration '{name}'"))),
            },
        })
    }

    fn decorate(&mut self, target: &[u32], decoration: u32, parameters: &[Attr]) -> Result<()> {
        let expected = DECORATION.parameters(decoration);
        let is_list = expected.last().is_some_and(|last| last.quantifier == OperandQuantifier::ZeroOrMore);
        if parameters.len() != expected.len() && !is_list {
            let name = DECORATION.spell(decoration).unwrap_or_default();
            return Err(self.error(format!("must give the decoration {name} {} parameter(s)", expected.len())));
        }
        if expected.iter().any(|it| matches!(it.kind, OperandKind::IdRef | OperandKind::IdScope)) {
            let deferred = Deferred { op: self.op, target: target.into(), decoration, parameters: parameters.into() };
            self.deferred.push(deferred);
            return Ok(());
        }
        let mut words = Words::from_slice(target);
        words.push(decoration);
        for (&parameter, expected) in parameters.iter().zip(expected.iter().cycle()) {
            self.push_literal(&mut words, expected.kind, parameter)?;
        }
        let has_string = expected.iter().any(|it| it.kind == OperandKind::LiteralString);
        let opcode = match (target.len(), has_string && decoration != Decoration::LinkageAttributes as u32) {
            (1, false) => Opcode::Decorate,
            (1, true) => Opcode::DecorateString,
            (_, false) => Opcode::MemberDecorate,
            (_, true) => Opcode::MemberDecorateString,
        };
        self.emit(Section::Decorations, opcode, &words)
    }

    /// Appends a literal of `kind`. A case of an enumeration may be its attribute, its name or its number.
    pub(super) fn push_literal(&self, words: &mut Words, kind: OperandKind, attr: Attr) -> Result<()> {
        let ir = self.ir;
        let case =
            enums::of_operand(kind).and_then(|it| it.value_in(ir, attr).or_else(|| it.value_of(attr.as_str(ir)?)));
        match (kind, attr.as_name(ir)) {
            (OperandKind::LiteralString, Some(text)) => words.extend(self.with_string(&[], text)?),
            (OperandKind::LiteralString, None) => {
                return Err(self.error(format!("has {} for a string", attr.display(ir))));
            }
            _ => words.push(case.map_or_else(|| self.literal(attr), Ok)?),
        }
        Ok(())
    }

    pub(super) fn deferred_decorations(&mut self) -> Result<()> {
        let mut next = 0;
        while let Some(deferred) = self.deferred.get_mut(next) {
            let (mut words, parameters) = (deferred.target.clone(), std::mem::take(&mut deferred.parameters));
            let opcode = if words.len() == 1 { Opcode::DecorateId } else { Opcode::MemberDecorateIdEXT };
            words.push(deferred.decoration);
            (self.op, next) = (deferred.op, next + 1);
            for parameter in parameters {
                words.push(self.attr_id(parameter)?);
            }
            self.emit(Section::Decorations, opcode, &words)?;
        }
        Ok(())
    }
}
