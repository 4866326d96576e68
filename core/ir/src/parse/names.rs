//! What the names of values and blocks stand for.
//!
//! A name is hashed where it is read, and is a number from then on; `%12` is not hashed at all. A value's name holds
//! until the end of its region and cannot be shadowed. A block's name holds in its region alone.

use std::mem::{replace, take};

use foldhash::HashMap;

use super::{Parser, Unresolved};
use crate::{Block, Diagnostic, Loc, Region, Result, Type, Value, ValueDef};

/// A line and a column.
pub(super) type Place = (u32, u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct NameId(u32);

struct Entry<'s> {
    text: &'s str,
    /// The first of the `count` values that `%name` stands for.
    value: Option<Value>,
    count: u32,
    place: Place,
    /// The position in `Names::labels` of the latest `^name`.
    label: Option<u32>,
}

#[cold]
fn add<'s>(entries: &mut Vec<Entry<'s>>, text: &'s str) -> NameId {
    entries.push(Entry { text, value: None, count: 0, place: (0, 0), label: None });
    NameId(entries.len() as u32 - 1)
}

/// A block that has been named in an open region.
struct Label {
    name: NameId,
    block: Block,
    /// Where it was first used, until it is defined.
    undefined: Option<Place>,
    shadowed: Option<u32>,
}

/// The placeholders for values that are used before their definition, by name and result number.
type Forwards = HashMap<(NameId, u32), (Value, Place)>;

pub(super) struct Names<'s> {
    entries: Vec<Entry<'s>>,
    by_text: HashMap<&'s str, NameId>,
    /// Names of up to eight bytes, packed into a word.
    by_word: HashMap<u64, NameId>,
    by_number: Vec<Option<NameId>>,
    /// Larger numbers are hashed, so that `%4000000000` does not size a table.
    number_limit: u64,
    /// The names of the values of all open regions, the innermost last.
    defined: Vec<NameId>,
    labels: Vec<Label>,
    /// Where the labels of the innermost region start.
    first_label: usize,
    /// Those of the innermost isolated region.
    forwards: Forwards,
    /// The op that owns the innermost isolated region.
    isolated_op: Loc,
}

/// What to go back to at the end of a region.
pub(super) struct Scope {
    defined: usize,
    first_label: usize,
    /// The forward references and the owner of the isolated region around this one, if this one is isolated.
    isolation: Option<(Forwards, Loc)>,
}

impl<'s> Names<'s> {
    pub(super) fn new(text_length: usize) -> Self {
        Self {
            entries: Vec::new(),
            by_text: HashMap::default(),
            by_word: HashMap::default(),
            by_number: Vec::new(),
            number_limit: text_length as u64 / 8,
            defined: Vec::new(),
            labels: Vec::new(),
            first_label: 0,
            forwards: Forwards::default(),
            isolated_op: Loc::UNKNOWN,
        }
    }

    #[inline]
    fn entry(&mut self, name: NameId) -> &mut Entry<'s> {
        &mut self.entries[name.0 as usize]
    }

    pub(super) fn text(&self, name: NameId) -> &'s str {
        self.entries[name.0 as usize].text
    }

    pub(super) fn isolated_op(&self) -> Loc {
        self.isolated_op
    }

    /// Whether any open region has named a value.
    pub(super) fn any_defined(&self) -> bool {
        !self.defined.is_empty()
    }

    /// Starts a region. If it is isolated, `isolated_op` is where its op is.
    pub(super) fn open(&mut self, isolated_op: Option<Loc>) -> Scope {
        Scope {
            defined: self.defined.len(),
            first_label: replace(&mut self.first_label, self.labels.len()),
            isolation: isolated_op.map(|loc| (take(&mut self.forwards), replace(&mut self.isolated_op, loc))),
        }
    }
}

impl Parser<'_, '_> {
    /// Reads the name that follows the sigil at the cursor.
    #[inline]
    pub(super) fn name(&mut self) -> Result<NameId> {
        let (lexer, names) = (&mut self.lexer, &mut self.names);
        let start = lexer.offset() + 1;
        if let (Some(number), end) = lexer.decimal_at(start)
            && end > start
            && number < names.number_limit
            && (end == start + 1 || lexer.byte_at(start) != b'0')
        {
            lexer.advance_to(end);
            if names.by_number.len() <= number as usize {
                names.by_number.resize(number as usize + 1, None);
            }
            let new = || add(&mut names.entries, lexer.slice(start, end));
            return Ok(*names.by_number[number as usize].get_or_insert_with(new));
        }
        let end = lexer.end_of_name(start - 1);
        if end == start {
            return Err(self.nameless());
        }
        lexer.advance_to(end);
        let new = || add(&mut names.entries, lexer.slice(start, end));
        Ok(match end - start {
            length @ ..=8 => *names.by_word.entry(lexer.word_at(start) << (64 - 8 * length)).or_insert_with(new),
            _ => *names.by_text.entry(lexer.slice(start, end)).or_insert_with(new),
        })
    }

    /// The error for a sigil at the cursor that no name follows.
    #[cold]
    pub(super) fn nameless(&self) -> Diagnostic {
        let what = match self.lexer.peek() {
            b'%' => "SSA name",
            b'^' => "block name",
            b'#' => "attribute name",
            _ => "type identifier",
        };
        self.fail(self.lexer.offset(), format!("invalid {what}"))
    }

    #[inline]
    pub(super) fn place(&self) -> Place {
        self.lexer.line_and_column(self.lexer.offset())
    }

    #[inline]
    pub(super) fn loc_of(&self, (line, column): Place) -> Loc {
        Loc::file(self, self.file, line, column)
    }

    /// The value that `operand` names, which must have the type `ty`. It may be defined later.
    #[inline]
    pub fn resolve(&mut self, operand: Unresolved, ty: Type) -> Result<Value> {
        match self.names.entries[operand.name.0 as usize].value {
            Some(value) if operand.number == 0 && value.ty(self) == ty => Ok(value),
            _ => self.resolve_unusual(operand, ty),
        }
    }

    /// The type that `operand` is defined with, if it has been read and has no result number.
    ///
    /// Syntax that writes a type in parts can compare them with this, which is cheaper than making the type anew.
    #[inline]
    pub fn known_type(&self, operand: Unresolved) -> Option<Type> {
        Some(self.names.entries[operand.name.0 as usize].value.filter(|_| operand.number == 0)?.ty(self))
    }

    fn resolve_unusual(&mut self, operand: Unresolved, ty: Type) -> Result<Value> {
        let Entry { value, count, place, .. } = *self.names.entry(operand.name);
        let (value, place) = match value {
            Some(_) if operand.number >= count => {
                return Err(Diagnostic::error(operand.loc(self), "reference to invalid result number"));
            }
            Some(first) => (self.sibling(first, operand.number), place),
            None => {
                let placeholder = || (self.ir.new_placeholder(self.region, ty), operand.place);
                *self.names.forwards.entry((operand.name, operand.number)).or_insert_with(placeholder)
            }
        };
        if value.ty(self) == ty {
            return Ok(value);
        }
        let (name, ty, prior) = (self.names.text(operand.name), ty.display(self), value.ty(self).display(self));
        let message = format!("use of value '%{name}' expects different type than prior uses: '{ty}' vs '{prior}'");
        Err(Diagnostic::error(operand.loc(self), message).with_note(self.loc_of(place), "prior use here"))
    }

    /// The value `distance` after `first` among the results of an op.
    fn sibling(&self, first: Value, distance: u32) -> Value {
        match first.def(self) {
            ValueDef::Result(op, position) => op.result_at(self, position + distance as usize),
            _ => first,
        }
    }

    /// Makes `name` stand for `count` values, from `first` on.
    #[inline]
    pub(super) fn define(&mut self, name: Unresolved, first: Value, count: u32) -> Result<()> {
        let entry = self.names.entry(name.name);
        if entry.value.is_some() {
            return Err(self.redefinition(name));
        }
        (entry.value, entry.count, entry.place) = (Some(first), count, name.place);
        self.names.defined.push(name.name);
        if self.names.forwards.is_empty() { Ok(()) } else { self.fill_forwards(name, first, count) }
    }

    #[cold]
    fn redefinition(&mut self, name: Unresolved) -> Diagnostic {
        let Entry { text, place, .. } = *self.names.entry(name.name);
        Diagnostic::error(name.loc(self), format!("redefinition of SSA value '%{text}'"))
            .with_note(self.loc_of(place), "previously defined here")
    }

    fn fill_forwards(&mut self, name: Unresolved, first: Value, count: u32) -> Result<()> {
        for number in 0..count {
            let Some((placeholder, used)) = self.names.forwards.remove(&(name.name, number)) else { continue };
            let value = self.sibling(first, number);
            if value.ty(self) != placeholder.ty(self) {
                let (text, ty) = (self.names.text(name.name), value.ty(self).display(self));
                let note = format!("previously used here with type '{}'", placeholder.ty(self).display(self));
                let message = format!("definition of SSA value '%{text}#{number}' has type '{ty}'");
                return Err(Diagnostic::error(name.loc(self), message).with_note(self.loc_of(used), note));
            }
            self.ir.replace_all_uses(placeholder, value);
        }
        Ok(())
    }

    /// Reads `^name`, and gives its position among the labels. A new name gets a new block.
    fn label(&mut self) -> Result<usize> {
        if !self.at("^") {
            return Err(self.expected("block name"));
        }
        let (place, name) = (self.place(), self.name()?);
        let shadowed = self.names.entry(name).label;
        if let Some(position) = shadowed.filter(|&position| position as usize >= self.names.first_label) {
            return Ok(position as usize);
        }
        let (block, position) = (self.ir.new_detached_block(self.region), self.names.labels.len());
        self.names.labels.push(Label { name, block, undefined: Some(place), shadowed });
        self.names.entry(name).label = Some(position as u32);
        Ok(position)
    }

    /// Reads `^name`, a block of the region that the op is in.
    pub fn successor(&mut self) -> Result<Block> {
        let position = self.label()?;
        Ok(self.names.labels[position].block)
    }

    /// Reads the `^name` that starts a block, and appends that block to `region`.
    pub(super) fn define_block(&mut self, region: Region) -> Result<Block> {
        let (offset, position) = (self.lexer.offset(), self.label()?);
        let label = &mut self.names.labels[position];
        let (name, block) = (label.name, label.block);
        if label.undefined.take().is_none() {
            return Err(self.fail(offset, format!("redefinition of block '^{}'", self.names.text(name))));
        }
        self.ir.move_block(block, region, None);
        Ok(block)
    }

    /// Forgets the names of a region, all of which must have been defined.
    pub(super) fn close(&mut self, scope: Scope) -> Result<()> {
        let labels = &self.names.labels[self.names.first_label..];
        if let Some((name, place)) = labels.iter().find_map(|label| Some((label.name, label.undefined?))) {
            let message = format!("reference to an undefined block '^{}'", self.names.text(name));
            return Err(Diagnostic::error(self.loc_of(place), message));
        }
        if let Some((outer, isolated_op)) = scope.isolation {
            self.names.isolated_op = isolated_op;
            let left = replace(&mut self.names.forwards, outer);
            if let Some(((name, _), (_, place))) = left.into_iter().min_by_key(|(_, (_, place))| *place) {
                let message = match self.names.entry(name) {
                    Entry { value: Some(_), .. } => "reference to invalid result number".into(),
                    Entry { text, .. } => format!("use of undeclared SSA value name '%{text}'"),
                };
                return Err(Diagnostic::error(self.loc_of(place), message));
            }
        }
        let names = &mut self.names;
        for label in names.labels.drain(names.first_label..) {
            names.entries[label.name.0 as usize].label = label.shadowed;
        }
        for name in names.defined.drain(scope.defined..) {
            names.entries[name.0 as usize].value = None;
        }
        names.first_label = scope.first_label;
        Ok(())
    }
}
