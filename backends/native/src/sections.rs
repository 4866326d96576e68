//! The sections that functions and globals name.
//!
//! In an image, a named section is one or more *spans* of the ordinary ones. The globals of one name are neighbours, so
//! they make one span, and each function is a span of its own. An object file has each span as a section.

use indexmap::IndexMap;
use terrace_ir::prelude::*;
use terrace_llvm::GlobalOp;

use crate::Image;
use crate::image::{Place, Section};
use crate::module::Module;

/// Bytes that belong to a named section.
pub(crate) struct Span {
    pub(crate) name: Vec<u8>,
    pub(crate) start: Place,
    pub(crate) size: usize,
    pub(crate) align: usize,
}

impl Span {
    /// Whether its name is `base`, or goes on from that with a dot.
    pub(crate) fn is(&self, base: &str) -> bool {
        is_kind(&self.name, base)
    }
}

fn is_kind(name: &[u8], base: &str) -> bool {
    name.strip_prefix(base.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
}

impl Image {
    /// The position among the spans of the one that `place` is in. The end of a span is not in it.
    pub(crate) fn span_at(&self, place: Place) -> Option<usize> {
        let key = |place: Place| (place.section as usize, place.offset);
        let last = self.spans.partition_point(|span| key(span.start) <= key(place)).checked_sub(1)?;
        (key(place) < key(self.spans[last].start.after(self.spans[last].size))).then_some(last)
    }

    /// What the linker would give `symbol`, if that is `__start_` or `__stop_` and the name of a section of globals.
    pub(crate) fn section_bound(&self, symbol: &str) -> Option<Place> {
        let find = |prefix: &str| {
            let name = symbol.strip_prefix(prefix)?.as_bytes();
            self.spans.iter().find(|span| span.name == name && span.start.section != Section::Text)
        };
        find("__start_").map(|span| span.start).or_else(|| find("__stop_").map(|span| span.start.after(span.size)))
    }
}

impl Module<'_, '_> {
    /// The name of the section of a function or global, if it has one.
    fn section_of(&self, op: Op) -> Result<Option<Name>> {
        let ir = self.ir;
        let name = op.attr(ir, "section").and_then(|it| it.as_name(ir)).filter(|name| !name.bytes(ir).is_empty());
        ensure!(
            ir,
            op,
            name.is_none_or(|name| !name.bytes(ir).contains(&0)),
            "has a zero byte in the name of its section"
        );
        ensure!(ir, op, name.is_none() || !self.is_thread_local(op), "is thread-local, so it cannot name a section");
        Ok(name)
    }

    /// Adds the globals, those of named sections last, and notes all spans.
    pub(crate) fn add_globals(&self, image: &mut Image) -> Result<()> {
        let (ir, mut named) = (self.ir, IndexMap::<Name, Vec<GlobalOp>>::new());
        for &global in &self.globals {
            match self.section_of(global.op())? {
                Some(name) => named.entry(name).or_default().push(global),
                None => self.add_global(image, global, None)?,
            }
        }
        for (name, globals) in named {
            let name = name.bytes(ir).to_vec();
            let section = match globals.iter().all(|global| global.constant(ir)) {
                _ if [".bss", ".sbss", ".noinit"].iter().any(|base| is_kind(&name, base)) => Section::Zeroed,
                true => Section::Relocated,
                false => Section::Data,
            };
            let align = globals.iter().try_fold(1, |most, &it| Ok::<_, Diagnostic>(self.alignment(it)?.max(most)))?;
            image.check_room(globals[0].loc(ir), 0, align)?;
            let start = image.reserve(section, 0, align as usize);
            globals.iter().try_for_each(|&global| self.add_global(image, global, Some(section)))?;
            image.spans.push(Span { name, start, size: image.size(section) - start.offset, align: align as usize });
        }
        for &function in &self.functions {
            if let Some(name) = self.section_of(function.op())? {
                let code = image.definitions[&self.name(function.op())];
                let align = 1 << (code.start.offset | image.alignments[Section::Text as usize]).trailing_zeros();
                image.spans.push(Span { name: name.bytes(ir).into(), start: code.start, size: code.size, align });
            }
        }
        image.spans.sort_by_key(|span| (span.start.section as usize, span.start.offset));
        Ok(())
    }
}
