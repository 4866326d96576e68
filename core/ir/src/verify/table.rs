//! Checking one op against the table that defines it.

use std::ops::Range;

use super::{interfaces, quoted, traits};
use crate::def::{Arity, Group, OpDef, Trait, TypeRule, TypeSource, ValueField};
use crate::{Diagnostic, Ir, Op, Result, Value, ensure};

/// What the verifier works out once per definition, so that most ops take short cuts.
pub(crate) struct Plan {
    single_operands: bool,
    single_results: bool,
    pub(super) has_interface_rules: bool,
}

impl Plan {
    pub(crate) fn of(def: &'static OpDef) -> Self {
        let single = |fields: &[ValueField]| fields.iter().all(|field| field.arity == Arity::Single);
        Self {
            single_operands: single(def.operands),
            single_results: single(def.results),
            has_interface_rules: interfaces::has_rules(def),
        }
    }
}

/// Checks all that the table says about `op` alone, after which its accessors cannot panic.
///
/// An op whose results are yet to be inferred is checked without them.
pub(crate) fn check_table(ir: &Ir, op: Op, with_results: bool) -> Result<()> {
    let def = op.def(ir);
    if !def.is_registered() {
        return Ok(());
    }
    let plan = def.plan();
    let (operands, results) = (op.operands(ir), op.results(ir));
    if !def.regions.is_empty() || !op.regions(ir).is_empty() {
        check_regions(ir, op)?;
    }
    if !def.successors.is_empty() || !op.successors(ir).is_empty() {
        let variadic = def.successors.last().is_some_and(|field| field.variadic);
        check_count(ir, op, "successor", op.successors(ir).len(), def.successors.len(), variadic)?;
    }
    if !def.attrs.is_empty() {
        check_attrs(ir, op)?;
    }
    let side = Side { ir, op, noun: "operand", fields: def.operands, segments: def.operand_segments };
    side.check(plan.single_operands, operands.len(), |at| operands[at], |group| op.operand_range(ir, group))?;
    if with_results {
        let side = Side { ir, op, noun: "result", fields: def.results, segments: def.result_segments };
        let range = |group| def.result_range(ir, op.slots(ir), results.len(), group);
        side.check(plan.single_results, results.len(), |at| results.at(at), range)?;
        traits::check(ir, op)?;
    }
    let on_results = |rule: &TypeRule| {
        matches!(rule.target, Group::Result(_)) || matches!(rule.source, TypeSource::Group(Group::Result(_)))
    };
    def.type_rules.iter().filter(|rule| with_results || !on_results(rule)).try_for_each(|rule| check_rule(ir, op, rule))
}

/// Checks the number of regions or successors, for `fields` fields of which the last may be a list.
fn check_count(ir: &Ir, op: Op, noun: &str, found: usize, fields: usize, variadic: bool) -> Result<()> {
    let least = fields - usize::from(variadic);
    if found == least || variadic && found > least {
        return Ok(());
    }
    Err(wrong_count(ir, op, noun, found, least, variadic))
}

#[cold]
fn wrong_count(ir: &Ir, op: Op, noun: &str, found: usize, least: usize, or_more: bool) -> Diagnostic {
    let expected = match (least, or_more) {
        (_, true) => format!("expected {least} or more {noun}s"),
        (0, _) => format!("requires zero {noun}s"),
        (1, _) if noun == "operand" => "requires a single operand".into(),
        (1, _) => format!("requires one {noun}"),
        _ => format!("expected {least} {noun}s"),
    };
    op.error(ir, format!("{expected}, but found {found}"))
}

fn check_attrs(ir: &Ir, op: Op) -> Result<()> {
    for (field, &attr) in op.def(ir).attrs.iter().zip(op.slots(ir)) {
        let name = field.name;
        match attr {
            None => ensure!(ir, op, field.optional || field.default.is_some(), "requires attribute '{name}'"),
            Some(attr) => ensure!(
                ir,
                op,
                (field.spec.accepts)(ir, attr),
                "attribute '{name}' failed to satisfy constraint: {}",
                (field.spec.describe)()
            ),
        }
    }
    Ok(())
}

fn check_regions(ir: &Ir, op: Op) -> Result<()> {
    let (def, regions) = (op.def(ir), op.regions(ir));
    let variadic = def.regions.last().is_some_and(|field| field.variadic);
    check_count(ir, op, "region", regions.len(), def.regions.len(), variadic)?;
    for (position, region) in regions.iter().enumerate() {
        let field = &def.regions[position.min(def.regions.len() - 1)];
        let ((least, most), name) = (field.blocks, field.name);
        let blocks = region.blocks(ir).count();
        let single = def.traits.has(Trait::SingleBlock) || def.implicit_terminator.is_some();
        ensure!(ir, op, blocks <= 1 || !single, "expects region #{position} to have 0 or 1 blocks");
        if blocks < least || blocks > most {
            let bound = match blocks < least {
                _ if least == most => least.to_string(),
                true => format!("at least {least}"),
                false => format!("at most {most}"),
            };
            let message =
                format!("region #{position} ('{name}') failed to verify constraint: region with {bound} blocks");
            return Err(op.error(ir, message));
        }
        let no_args = !def.traits.has(Trait::NoRegionArguments) || region.args(ir).is_empty();
        ensure!(ir, op, no_args, "region should have no arguments");
        if let Some(block) = region.entry(ir).filter(|_| single && !def.traits.has(Trait::NoTerminator)) {
            let Some(last) = block.last_op(ir) else { return Err(op.error(ir, "expects a non-empty block")) };
            if let Some(expected) = def.implicit_terminator.filter(|&name| name != last.name(ir)) {
                let note = format!("in custom textual format, the absence of terminator implies '{expected}'");
                let message = format!("expects regions to end with '{expected}', found '{}'", last.name(ir));
                return Err(op.error(ir, message).with_note(op.loc(ir), note));
            }
        }
    }
    Ok(())
}

/// The operands or the results of an op.
struct Side<'a, 'c> {
    ir: &'a Ir<'c>,
    op: Op,
    noun: &'static str,
    fields: &'static [ValueField],
    segments: Option<usize>,
}

impl Side<'_, '_> {
    #[inline]
    fn check(
        &self,
        all_single: bool,
        count: usize,
        value_at: impl Fn(usize) -> Value,
        range_of: impl Fn(usize) -> Range<usize>,
    ) -> Result<()> {
        let Self { ir, op, noun, fields, .. } = *self;
        if all_single && count == fields.len() {
            return fields.iter().enumerate().try_for_each(|(at, field)| self.check_type(field, at, value_at(at)));
        }
        self.check_sizes(count)?;
        for (group, field) in fields.iter().enumerate() {
            let range = range_of(group);
            let (start, len) = (range.start, range.len());
            let (fits, expected) = match field.arity {
                Arity::Single => (len == 1, "1 element"),
                Arity::Optional => (len <= 1, "0 or 1 element"),
                _ => (true, ""),
            };
            ensure!(ir, op, fits, "{noun} group starting at #{start} requires {expected}, but found {len}");
            if let Some(slot) = field.sizes {
                self.check_sum(slot, len)?;
            }
            range.into_iter().try_for_each(|at| self.check_type(field, at, value_at(at)))?;
        }
        Ok(())
    }

    #[inline]
    fn check_type(&self, field: &ValueField, position: usize, value: Value) -> Result<()> {
        if (field.constraint.accepts)(self.ir, value.ty(self.ir)) {
            Ok(())
        } else {
            Err(self.unfit(field, position, value))
        }
    }

    #[cold]
    fn unfit(&self, field: &ValueField, position: usize, value: Value) -> Diagnostic {
        let Self { ir, op, noun, .. } = *self;
        let list = if matches!(field.arity, Arity::Single | Arity::Optional) { "" } else { "variadic of " };
        let (expected, found) = ((field.constraint.describe)(), quoted(ir, [value.ty(ir)]));
        op.error(ir, format!("{noun} #{position} must be {list}{expected}, but got {found}"))
    }

    /// Checks that `count` values can be shared out among the fields.
    fn check_sizes(&self, count: usize) -> Result<()> {
        let Self { ir, op, noun, fields, segments } = *self;
        if let Some(slot) = segments {
            let (name, expected, found) = (op.def(ir).attrs[slot].name, fields.len(), self.sizes(slot).len());
            ensure!(
                ir,
                op,
                found == expected,
                "'{name}' attribute for specifying {noun} segments must have {expected} elements, but got {found}"
            );
            return self.check_sum(slot, count);
        }
        let single = fields.iter().filter(|field| field.arity == Arity::Single).count();
        let variable = fields.len() - single;
        if count < single || variable == 0 && count > single {
            return Err(wrong_count(ir, op, noun, count, single, variable > 0));
        }
        let even = (count - single).is_multiple_of(variable.max(1));
        ensure!(ir, op, even, "requires its {variable} variadic groups of {noun}s to be equally long");
        Ok(())
    }

    fn check_sum(&self, slot: usize, count: usize) -> Result<()> {
        let Self { ir, op, noun, .. } = *self;
        let (name, sizes) = (op.def(ir).attrs[slot].name, self.sizes(slot));
        ensure!(ir, op, sizes.iter().all(|&size| size >= 0), "'{name}' attribute cannot have negative elements");
        let sum: usize = sizes.iter().map(|&size| size as usize).sum();
        ensure!(
            ir,
            op,
            sum == count,
            "{noun} count ({count}) does not match with the total size ({sum}) specified in attribute '{name}'"
        );
        Ok(())
    }

    fn sizes(&self, slot: usize) -> &[i32] {
        self.op.slots(self.ir)[slot].and_then(|sizes| sizes.as_dense_array(self.ir)).unwrap_or_default()
    }
}

fn check_rule(ir: &Ir, op: Op, rule: &TypeRule) -> Result<()> {
    let def = op.def(ir);
    let found = op.group_types(ir, rule.target);
    let optional = |group| def.field(group).arity == Arity::Optional;
    let expected = match rule.source {
        _ if found.is_empty() && optional(rule.target) => return Ok(()),
        TypeSource::Attr(slot) if op.slots(ir)[slot].is_none() => return Ok(()),
        _ => rule.apply(ir, def, op.slots(ir), |group| op.group_types(ir, group)),
    };
    let holds = expected.as_ref().is_some_and(|expected| match rule.source {
        TypeSource::Group(group) if expected.is_empty() && optional(group) => true,
        _ if rule.pairs_up(def) => *expected == found,
        _ => found.iter().all(|&ty| ty == expected[0]),
    });
    if holds { Ok(()) } else { Err(broken_rule(ir, op, rule, expected.as_deref())) }
}

#[cold]
fn broken_rule(ir: &Ir, op: Op, rule: &TypeRule, expected: Option<&[crate::Type]>) -> Diagnostic {
    let def = op.def(ir);
    let (target, found) = (def.field(rule.target).name, quoted(ir, op.group_types(ir, rule.target)));
    let source = match rule.source {
        TypeSource::Fixed => target,
        TypeSource::Group(group) => def.field(group).name,
        TypeSource::Attr(slot) => def.attrs[slot].name,
    };
    let claim = match rule.map {
        None => format!("all of {{{source}, {target}}} have same type"),
        Some(_) => format!("the type of '{target}' follows from that of '{source}'"),
    };
    let detail = match expected {
        Some(expected) => format!("expected ({}), but got ({found})", quoted(ir, expected.iter().copied())),
        None => format!("the type of '{source}' does not suit"),
    };
    op.error(ir, format!("failed to verify that {claim}: {detail}"))
}
