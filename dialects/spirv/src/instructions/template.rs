//! The little language in which the catalog gives MLIR's syntax for an instruction.
//!
//! An assembly format cannot do this job: SPIR-V allows more than MLIR's syntax can say, such as operands of mixed
//! signedness, so the printer must be able to ask whether an op fits.
//!
//! | In a template | Stands for |
//! |---|---|
//! | `$0`, `$*` | An operand; all after those that are named |
//! | `$T0`, `$T*`, `$R` | Their types; the type of the result |
//! | `$s0`, `$P0` | The storage class of an operand; what it points to |
//! | `$a0`, `$q0` | The attribute in a slot; the same in quotes |
//! | `$v` | Nothing: slot 0 is the storage class of the result |
//! | `$d` | The other attributes |
//! | `{...}` | A group that is there if the first operand or attribute in it is |
//!
//! A second string has a letter per operand, then `>`, then one for the result, to give the types that are not written:
//! a digit for that of an operand, `R` for that of the result, `_` for none, and those that [`derive()`] lists.

use terrace_ir::prelude::*;

use crate::{PointerType, SampledImageType, nested_type, part_type, pointee_type};

pub(super) enum Item {
    /// What is printed, and the tokens in it.
    Text(&'static str, Vec<&'static str>),
    Operand(usize),
    Rest,
    Type(usize),
    RestTypes,
    Result,
    StorageClass(usize),
    Pointee,
    Attr(usize),
    Quoted(usize),
    ClassOfResult,
    Dictionary,
    Group(Vec<Item>, Needs),
}

/// What an op must have for a list of items to be written. Groups in the list do not count.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    pub(super) operands: usize,
    /// Whether there must be an operand after those that are named.
    pub(super) rest: bool,
    /// A bit for each slot.
    pub(super) slots: u32,
}

impl Needs {
    fn of(items: &[Item]) -> Self {
        let mut needs = Self::default();
        for item in items {
            match *item {
                Item::Operand(position) | Item::Type(position) => needs.operands = needs.operands.max(position + 1),
                Item::Rest | Item::RestTypes => needs.rest = true,
                Item::Attr(slot) | Item::Quoted(slot) => needs.slots |= 1 << slot,
                _ => {}
            }
        }
        needs
    }
}

pub(super) struct Template {
    pub(super) items: Vec<Item>,
    /// How many operands are named by a digit.
    pub(super) named: usize,
    pub(super) has_rest: bool,
    /// What it writes outside its groups. An op that lacks any of that does not fit.
    pub(super) needs: Needs,
    /// A bit for each slot that it writes.
    pub(super) slots: u32,
    pub(super) operand_rules: &'static [u8],
    pub(super) result_rule: Option<u8>,
}

fn tokens(text: &'static str) -> Vec<&'static str> {
    let split = |word: &'static str| match word.strip_suffix('(') {
        Some(keyword) if !keyword.is_empty() => vec![keyword, "("],
        _ if word == "->" || word.starts_with(char::is_alphabetic) => vec![word],
        _ => (0..word.len()).map(|at| &word[at..=at]).collect(),
    };
    text.split_whitespace().flat_map(split).collect()
}

impl Template {
    pub(super) fn compile(mut text: &'static str, types: &'static str) -> Self {
        let (operands, result) = types.split_once('>').unwrap_or_default();
        let (operand_rules, result_rule) = (operands.as_bytes(), result.bytes().next());
        let mut this = Self {
            items: vec![],
            named: 0,
            has_rest: false,
            needs: Needs::default(),
            slots: 0,
            operand_rules,
            result_rule,
        };
        this.items = this.items(&mut text);
        this.needs = Needs::of(&this.items);
        this
    }

    /// Compiles up to the end of the text or of the group.
    fn items(&mut self, text: &mut &'static str) -> Vec<Item> {
        let mut items = Vec::new();
        loop {
            let digit = |letter: &u8| usize::from(letter - b'0');
            let (item, length) = match text.as_bytes() {
                [] | [b'}', ..] => return items,
                [b'{', ..] => {
                    *text = &text[1..];
                    let inner = self.items(text);
                    let needs = Needs::of(&inner);
                    (Item::Group(inner, needs), 1)
                }
                [b'$', b'*', ..] => (Item::Rest, 2),
                [b'$', b'R', ..] => (Item::Result, 2),
                [b'$', b'd', ..] => (Item::Dictionary, 2),
                [b'$', b'v', ..] => (Item::ClassOfResult, 2),
                [b'$', b'P', b'0', ..] => (Item::Pointee, 3),
                [b'$', b'T', b'*', ..] => (Item::RestTypes, 3),
                [b'$', b'T', n, ..] => (Item::Type(digit(n)), 3),
                [b'$', b's', n, ..] => (Item::StorageClass(digit(n)), 3),
                [b'$', b'a', n, ..] => (Item::Attr(digit(n)), 3),
                [b'$', b'q', n, ..] => (Item::Quoted(digit(n)), 3),
                [b'$', n, ..] => (Item::Operand(digit(n)), 2),
                _ => {
                    let literal = &text[..text.find(['$', '{', '}']).unwrap_or(text.len())];
                    (Item::Text(literal, tokens(literal)), literal.len())
                }
            };
            match item {
                Item::Operand(position) => self.named = self.named.max(position + 1),
                Item::Rest => self.has_rest = true,
                Item::Attr(slot) | Item::Quoted(slot) => self.slots |= 1 << slot,
                Item::ClassOfResult => self.slots |= 1,
                _ => {}
            }
            items.push(item);
            *text = &text[length..];
        }
    }
}

/// What the types that are not written follow from.
pub(super) struct Known<'a> {
    pub(super) operands: &'a [Option<Type>],
    pub(super) result: Option<Type>,
    pub(super) slots: &'a [Option<Attr>],
    /// The storage class of the operand in question, and what the first operand points to.
    pub(super) pointer: Option<(u32, Type)>,
}

/// The type that a letter stands for.
#[inline]
pub(super) fn derive(ctx: &Context, rule: u8, known: &Known) -> Option<Type> {
    let first = known.operands.first().copied().flatten();
    match rule {
        b'R' => known.result,
        b'B' => Some(Type::I1),
        b'I' => Some(Type::I32),
        // Booleans in the shape of the first operand.
        b'b' => first.map(|ty| if ty.is_vector(ctx) { ty.with_element(ctx, Type::I1) } else { Type::I1 }),
        // The element, pointee, image or indexed part of the first operand.
        b'e' => part_type(ctx, first?, 0),
        b'p' => pointee_type(ctx, first?),
        b's' => Some(SampledImageType::cast(ctx, first?)?.image(ctx)),
        b'x' => nested_type(ctx, first?, known.slots[0]?),
        // The first member or the pointee of the result.
        b'm' => part_type(ctx, known.result?, 0),
        b'r' => pointee_type(ctx, known.result?),
        // A pointer with the storage class and the pointee that are written.
        b'c' => known.pointer.map(|(class, pointee)| *PointerType::new(ctx, pointee, class, &[])),
        digit => *known.operands.get(usize::from(digit - b'0'))?,
    }
}
