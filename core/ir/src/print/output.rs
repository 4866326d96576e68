//! The finished text: the definitions of aliases, the ops with their holes filled, and the resources.

use foldhash::{HashMap, HashSet};

use super::Printer;
use super::aliases::{Filling, Fragment, Hole, Placement, Subject};
use super::text::{hex_pieces, push_decimal, push_identifier};
use crate::{Attr, ExternalResource, Name};

/// Pieces are gathered until they are this long, and longer ones are passed on as they are.
const BUFFER: usize = 1 << 16;

type Sink<'s, E> = &'s mut dyn FnMut(&str) -> Result<(), E>;

struct Output<'p, 's, E> {
    printer: &'p Printer<'p>,
    /// The name of each alias with its sigil; empty for one that is written in place.
    names: Vec<String>,
    distinct_numbers: HashMap<u64, u64>,
    buffer: String,
    sink: Sink<'s, E>,
}

impl Printer<'_> {
    /// Hands the whole text to `sink`, without a line break at its end.
    pub(super) fn finish<E>(&self, sink: Sink<'_, E>) -> Result<(), E> {
        let mut order = self.aliases.seen.clone();
        order.sort_by_key(|&index| {
            let alias = &self.aliases.all[index];
            (alias.definition.depth, !alias.is_type(), &*alias.name)
        });
        let placed = |placement| order.iter().copied().filter(move |&i| self.aliases.all[i].placement == placement);
        let names = self.alias_names(&order);
        let mut output =
            Output { printer: self, names, distinct_numbers: HashMap::default(), buffer: String::new(), sink };
        for alias in placed(Placement::BeforeOps) {
            output.definition(alias)?;
            output.put("\n")?;
        }
        output.fill(&self.out, &self.aliases.holes)?;
        for alias in placed(Placement::AfterOps) {
            output.put("\n")?;
            output.definition(alias)?;
        }
        if self.aliases.enabled {
            output.resources()?;
        }
        (output.sink)(&output.buffer)
    }

    fn external_resources(&mut self, resources: &[ExternalResource]) -> &mut Self {
        self.newline().text("external_resources: {");
        for (position, group) in resources.chunk_by(|a, b| a.group == b.group).enumerate() {
            self.text_if(position != 0, ",").indented(|p| {
                p.newline().name(group[0].group).text(": {");
                for (position, entry) in group.iter().enumerate() {
                    p.text_if(position != 0, ",")
                        .indented(|p| p.newline().name(entry.key).text(": ").attr(entry.value));
                }
                p.newline().text("}")
            });
        }
        self.newline().text("}")
    }

    fn alias_names(&self, order: &[usize]) -> Vec<String> {
        let mut names = vec![String::new(); self.aliases.all.len()];
        let mut counts: HashMap<&str, u64> = HashMap::default();
        let mut taken = HashSet::default();
        for &index in order {
            let alias = &self.aliases.all[index];
            let count = counts.entry(&alias.name).or_default();
            names[index] = loop {
                let mut name = String::from(if alias.is_type() { "!" } else { "#" });
                push_identifier(&mut name, &alias.name, b"_$-");
                if *count != 0 {
                    name.extend(name.ends_with(|last: char| last.is_ascii_digit()).then_some('_'));
                    push_decimal(&mut name, *count);
                }
                *count += 1;
                if taken.insert(name.clone()) {
                    break name;
                }
            };
        }
        names
    }
}

impl<E> Output<'_, '_, E> {
    fn put(&mut self, text: &str) -> Result<(), E> {
        if self.buffer.len() + text.len() > BUFFER {
            (self.sink)(&self.buffer)?;
            self.buffer.clear();
            if text.len() > BUFFER {
                return (self.sink)(text);
            }
        }
        self.buffer.push_str(text);
        Ok(())
    }

    fn fill(&mut self, text: &str, holes: &[Hole]) -> Result<(), E> {
        let mut done = 0;
        for hole in holes {
            self.put(&text[done..hole.at])?;
            done = hole.at;
            match hole.filling {
                Filling::Alias(index) | Filling::LocAttr(index) if !self.names[index].is_empty() => {
                    self.buffer.push_str(&self.names[index]);
                }
                Filling::Alias(index) => self.fragment(&self.printer.aliases.all[index].definition)?,
                Filling::LocAttr(index) => self.meaning(index)?,
                Filling::Distinct(id) => {
                    let next = self.distinct_numbers.len() as u64;
                    push_decimal(&mut self.buffer, *self.distinct_numbers.entry(id).or_insert(next));
                }
                Filling::Hex(attr) => self.hex_elements(attr)?,
                Filling::Piece(index) => {
                    self.fill(&self.printer.pieces[index].text, &self.printer.pieces[index].holes)?;
                }
            }
        }
        self.put(&text[done..])
    }

    fn fragment(&mut self, fragment: &Fragment) -> Result<(), E> {
        let aliases = &self.printer.aliases;
        self.fill(&aliases.stored_text[fragment.text.clone()], &aliases.stored_holes[fragment.holes.clone()])
    }

    /// Writes the type or attribute that an alias stands for.
    fn meaning(&mut self, index: usize) -> Result<(), E> {
        let alias = &self.printer.aliases.all[index];
        let (open, close) = if matches!(alias.subject, Subject::Loc(_)) { ("loc(", ")") } else { ("", "") };
        self.put(open)?;
        self.fragment(&alias.definition)?;
        self.put(close)
    }

    fn definition(&mut self, index: usize) -> Result<(), E> {
        self.buffer.push_str(&self.names[index]);
        self.put(" = ")?;
        self.meaning(index)
    }

    fn hex(&mut self, bytes: &[u8]) -> Result<(), E> {
        hex_pieces(bytes, |piece| self.put(piece))
    }

    fn hex_elements(&mut self, attr: Attr) -> Result<(), E> {
        let ctx = self.printer.ctx;
        let Some(dense) = attr.as_dense(ctx) else { return Ok(()) };
        if dense.ty.element(ctx).int_width(ctx) != Some(1) {
            return self.hex(dense.data);
        }
        let pack = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
        self.hex(&dense.data.chunks(8).map(pack).collect::<Vec<u8>>())
    }

    fn resources(&mut self) -> Result<(), E> {
        let Printer { ctx, options, resources, .. } = self.printer;
        let mut met = HashSet::default();
        let fits = |data: &[u8]| {
            let length = r#""0x""#.len() + 2 * (size_of::<u32>() + data.len());
            options.elide_resources_above.is_none_or(|limit| length as u64 <= limit)
        };
        let blobs: Vec<(Name, (u32, &[u8]))> = resources
            .iter()
            .filter(|&&name| met.insert(name))
            .filter_map(|&name| Some((name, ctx.resource(name).filter(|(_, data)| fits(data))?)))
            .collect();
        let external = self.printer.ir().external_resources();
        if blobs.is_empty() && external.is_empty() {
            return Ok(());
        }
        self.put("\n\n{-#")?;
        if !blobs.is_empty() {
            self.blobs(&blobs)?;
            self.put(if external.is_empty() { "" } else { "," })?;
        }
        if !external.is_empty() {
            self.put(&Printer::new(ctx).indented(|p| p.external_resources(external)).out)?;
        }
        self.put("\n#-}")
    }

    fn blobs(&mut self, blobs: &[(Name, (u32, &[u8]))]) -> Result<(), E> {
        self.put("\n  dialect_resources: {\n    builtin: {")?;
        for (position, &(name, (alignment, data))) in blobs.iter().enumerate() {
            self.put(if position == 0 { "\n      " } else { ",\n      " })?;
            self.put(&Printer::new(self.printer.ctx).name(name).out)?;
            self.put(": \"0x")?;
            self.hex(&alignment.to_le_bytes())?;
            self.hex(data)?;
            self.put("\"")?;
        }
        self.put("\n    }\n  }")
    }
}
