//! Turns what a format has read into the state of an op: finds the unwritten types, and puts the fields in order.

use terrace_format::{Format, Values};

use super::Parser;
use super::bindings::Draft;
use crate::def::{Arity, Group, OpDef, TypeRule, TypeSource, Types};
use crate::{Diagnostic, OpState, Result};

fn values(group: Group) -> Values {
    match group {
        Group::Operand(field) => Values::Operand(field),
        Group::Result(field) => Values::Result(field),
    }
}

impl Parser<'_, '_> {
    /// Moves `draft` into `state`. Says whether the types of the results are known, or are left to inference.
    #[inline]
    pub(super) fn assemble(
        &mut self,
        state: &mut OpState,
        draft: &mut Draft,
        format: &Format,
        rules: &[TypeRule],
    ) -> Result<bool> {
        if !(draft.dictionaries.is_empty() && draft.list_sizes.is_empty()) {
            self.assemble_attrs(state, draft);
        }
        if !(state.def.regions.is_empty() && draft.regions.is_empty() && draft.successors.is_empty()) {
            self.assemble_edges(state, draft);
        }
        self.split_lists(state, draft);
        for rule in rules {
            self.apply_rule(state, draft, rule)?;
        }
        self.assemble_operands(state, draft)?;
        Ok(self.assemble_results(state, draft, format))
    }

    fn assemble_attrs(&self, state: &mut OpState, draft: &mut Draft) {
        for dictionary in draft.dictionaries.drain(..) {
            state.add_attrs(self, dictionary.as_dictionary(self).unwrap_or_default());
        }
        for (field, sizes) in draft.list_sizes.drain(..) {
            state.set_sizes(self, state.def.operands[field].sizes, sizes);
        }
    }

    fn assemble_edges(&mut self, state: &mut OpState, draft: &mut Draft) {
        for (position, field) in state.def.regions.iter().enumerate() {
            if !field.variadic && !draft.regions.iter().any(|region| region.0 == position) {
                draft.regions.push((position, self.empty_region()));
            }
        }
        draft.regions.sort_by_key(|region| region.0);
        state.regions.extend(draft.regions.drain(..).map(|region| region.1));
        draft.successors.sort_by_key(|successor| successor.0);
        state.successors.extend(draft.successors.drain(..).map(|successor| successor.1));
    }

    /// Gives each field its share of what was written for all operands or all results, for rules to read.
    #[inline]
    fn split_lists(&self, state: &OpState, draft: &mut Draft) {
        let (def, operands, results) = (state.def, draft.read(Values::Operands), draft.read(Values::Results));
        if operands.has_operands {
            let all = operands.operands.range();
            for field in 0..def.operands.len() {
                let part = def.operand_range(self, &state.slots, all.len(), field);
                draft.bind_operands(Values::Operand(field), all.start + part.start..all.start + part.end);
            }
        }
        if operands.has_types {
            let mut left = operands.types.range();
            for of in (0..def.operands.len()).map(Values::Operand) {
                let end = left.end.min(left.start + draft.operands_of(of).len());
                draft.bind_types(of, std::mem::replace(&mut left.start, end)..end);
            }
        }
        if results.has_types {
            let all = results.types.range();
            for field in 0..def.results.len() {
                let part = def.result_range(self, &state.slots, all.len(), field);
                draft.bind_types(Values::Result(field), all.start + part.start..all.start + part.end);
            }
        }
    }

    #[inline]
    fn apply_rule(&self, state: &OpState, draft: &mut Draft, rule: &TypeRule) -> Result<()> {
        let (def, target) = (state.def, values(rule.target));
        let count = if let Values::Operand(_) = target { draft.operands_of(target).len() } else { 1 };
        if let (TypeSource::Group(source), None) = (rule.source, rule.map) {
            let source = draft.read(values(source)).types.range();
            if source.len() == count || rule.pairs_up(def) {
                draft.bind_types(target, source);
                return Ok(());
            }
        }
        if count == 0 {
            return Ok(());
        }
        let types = rule.apply(self, def, &state.slots, |source| Types::from_slice(draft.types_of(values(source))));
        match types.as_deref() {
            Some(types) if rule.pairs_up(def) => draft.set_types(target, types.iter().copied()),
            Some(&[ty]) => draft.set_types(target, std::iter::repeat_n(ty, count)),
            _ => return Err(self.unfit_source(def, draft, rule)),
        }
        Ok(())
    }

    #[cold]
    fn unfit_source(&self, def: &OpDef, draft: &Draft, rule: &TypeRule) -> Diagnostic {
        let target = def.field(rule.target).name;
        let message = match rule.source {
            TypeSource::Group(source) => {
                let (field, types) = (def.field(source), draft.types_of(values(source)));
                let found = crate::Type::display_list(self, types.iter().copied());
                match types.iter().all(|&ty| (field.constraint.accepts)(self, ty)) {
                    true => format!("cannot infer the type of '{target}' from '{found}'"),
                    false => format!("'{}' must be {}, but got '{found}'", field.name, (field.constraint.describe)()),
                }
            }
            TypeSource::Attr(slot) => format!("needs a type in '{}' for that of '{target}'", def.attrs[slot].name),
            TypeSource::Fixed => format!("cannot infer the type of '{target}'"),
        };
        self.error_at(self.current.loc, message)
    }

    #[inline]
    fn assemble_operands(&mut self, state: &mut OpState, draft: &Draft) -> Result<()> {
        let (fields, all) = (state.def.operands, draft.read(Values::Operands));
        if all.has_operands && all.has_types {
            return self.add_operands(state, draft.operands_of(Values::Operands), draft.types_of(Values::Operands));
        }
        for of in (0..fields.len()).map(Values::Operand) {
            self.add_operands(state, draft.operands_of(of), draft.types_of(of))?;
        }
        if all.has_operands && state.operands.len() != all.operands.range().len() {
            return Err(self.count_mismatch(draft.operands_of(Values::Operands), state.operands.len()));
        }
        if all.has_types && state.operands.len() != all.types.range().len() {
            return Err(self.count_mismatch(&draft.operands, all.types.range().len()));
        }
        if state.def.operand_segments.is_some() && !all.has_operands {
            state.set_operand_sizes(
                self,
                (0..fields.len()).map(|field| draft.operands_of(Values::Operand(field)).len()),
            );
            for field in fields.iter().filter(|field| field.arity == Arity::VariadicOfVariadic) {
                state.set_sizes(self, field.sizes.filter(|&slot| state.slots[slot].is_none()), []);
            }
        }
        Ok(())
    }

    #[inline]
    fn assemble_results(&self, state: &mut OpState, draft: &Draft, format: &Format) -> bool {
        if draft.read(Values::Results).has_types {
            state.types.extend_from_slice(draft.types_of(Values::Results));
            return true;
        }
        for (field, &written) in format.result_types_written.iter().enumerate() {
            if !written && !draft.read(Values::Result(field)).has_types {
                state.types.clear();
                return false;
            }
            draft.types_of(Values::Result(field)).iter().for_each(|&ty| state.types.push(ty));
        }
        if state.def.result_segments.is_some() {
            let fields = 0..state.def.results.len();
            state.set_result_sizes(self, fields.map(|field| draft.types_of(Values::Result(field)).len()));
        }
        true
    }
}
