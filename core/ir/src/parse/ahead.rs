//! Reading the functions of a large file on several threads.
//!
//! The text is cut into chunks at line ends. The parser proper takes chunks from the front. *Scouts* take them from the
//! back, and read each isolated op that seems to start a line. When the parser reaches the start of such an op, it takes
//! the scout's work for its own.
//!
//! Invariant: the result is that of reading on one thread. A scout only guesses, and keeps quiet about whatever fails,
//! which the parser then reads itself. An op is taken over only where nothing around it could change its meaning.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::lexer::Lexer;
use super::limits::Size;
use super::locations::Located;
use super::names::Names;
use super::ops::Current;
use super::{MAX_NESTING, Parser};
use crate::builtin::{self, ModuleOp};
use crate::def::Trait;
use crate::ir::Parcel;
use crate::{Block, Loc, Op, Point, Result};

/// The least length of a chunk.
const CHUNK: usize = 128 << 10;
/// A scout leaves a chunk after this many wrong guesses, which bounds the work that is wasted.
const MOST_FAILURES: usize = 4;
/// How deep a scout goes, as the threads of a pool may have small stacks.
const SCOUT_NESTING: u32 = 64;

/// An op that a scout has read, up to its trailing location.
struct Found<'s> {
    start: usize,
    end: Lexer<'s>,
    op: Parcel,
    /// Whether the op has a custom form and a prefix, and so reads alike under any default dialect.
    self_contained: bool,
    deferred_locs: Vec<(Located, usize)>,
}

struct Chunk<'s> {
    start: usize,
    line: u32,
    /// Set by whoever takes the chunk, and locked while a scout reads it.
    found: Mutex<Option<VecDeque<Found<'s>>>>,
}

/// The parser's view of the scouts' work.
pub(super) struct Ahead<'s> {
    /// The least offset at which there may be something to take over.
    pub(super) next: usize,
    chunks: Arc<[Chunk<'s>]>,
    /// How many chunks the parser has entered.
    entered: usize,
    found: VecDeque<Found<'s>>,
}

impl Default for Ahead<'_> {
    fn default() -> Self {
        Self { next: usize::MAX, chunks: Arc::default(), entered: 0, found: VecDeque::new() }
    }
}

/// The chunks after the one that `lexer` is in.
fn chunks<'s>(lexer: &Lexer<'s>) -> Arc<[Chunk<'s>]> {
    let (text, mut chunks) = (lexer.raw(0, lexer.len()), Vec::new());
    let (mut start, mut line) = (lexer.offset(), lexer.line_and_column(lexer.offset()).0);
    while let Some(distance) = text.get(start + CHUNK..).and_then(|rest| memchr::memchr(b'\n', rest)) {
        let end = start + CHUNK + distance + 1;
        line = line.wrapping_add(memchr::memchr_iter(b'\n', &text[start..end]).count() as u32);
        start = end;
        chunks.push(Chunk { start, line, found: Mutex::new(None) });
    }
    chunks.into()
}

impl<'s> Parser<'s, '_> {
    /// Runs `read` on the rest of the file, with the help of scouts if it is long. They know the aliases read so far.
    pub(super) fn with_scouts(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.lexer.len() - self.lexer.offset() < 3 * CHUNK || rayon::current_num_threads() == 1 {
            return read(self);
        }
        let chunks = chunks(&self.lexer);
        let left = AtomicUsize::new(chunks.len());
        self.ahead = Ahead { next: 0, chunks: chunks.clone(), ..Ahead::default() };
        rayon::in_place_scope(|scope| {
            for _ in 0..chunks.len().min(rayon::current_num_threads() - 1) {
                let mut scout = Parser::new(self.ir.workshop(), self.lexer, self.file, self.options.clone());
                (scout.types, scout.attrs) = (self.types.clone(), self.attrs.clone());
                scope.spawn(|_| scout.scout(&chunks, &left));
            }
            let outcome = read(self);
            left.store(0, Ordering::Relaxed);
            outcome
        })
    }

    /// Appends the op at the cursor to `block`, if a scout has read it.
    #[inline(never)]
    pub(super) fn take_over(&mut self, block: Block) -> Option<Op> {
        let (offset, ahead) = (self.lexer.offset(), &mut self.ahead);
        while let Some(chunk) = ahead.chunks.get(ahead.entered).filter(|chunk| chunk.start <= offset) {
            let found = chunk.found.lock().ok().and_then(|mut found| found.replace(VecDeque::new()));
            (ahead.found, ahead.entered) = (found.unwrap_or_default(), ahead.entered + 1);
        }
        while ahead.found.pop_front_if(|found| found.start < offset).is_some() {}
        let found = ahead.found.pop_front_if(|found| found.start == offset);
        let next_chunk = ahead.chunks.get(ahead.entered).map_or(usize::MAX, |chunk| chunk.start);
        ahead.next = ahead.found.front().map_or(next_chunk, |found| found.start);

        let found = found.filter(|found| found.self_contained || self.default_dialect == builtin::DIALECT.name)?;
        // The name of a value around the op would clash with the same name inside it.
        if self.names.any_defined() || self.size.regions > MAX_NESTING - SCOUT_NESTING {
            return None;
        }
        self.lexer.catch_up_with(&found.end);
        self.deferred_locs.extend(found.deferred_locs);
        Some(self.ir.unwrap(found.op, Point::End(block)))
    }

    /// Reads the last of the chunks that are `left`, again and again, until it meets the parser.
    fn scout(mut self, chunks: &[Chunk<'s>], left: &AtomicUsize) {
        let (whole, block) = (self.lexer, self.ir.new_block(self.region, &[], Loc::UNKNOWN));
        let start_of = |index: usize| chunks.get(index).map_or(whole.len(), |chunk| chunk.start);
        self.size = Size::limited_to(SCOUT_NESTING);
        while let Ok(count) = left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |count| count.checked_sub(1)) {
            let chunk = &chunks[count - 1];
            let Some(mut found) = chunk.found.try_lock().ok().filter(|found| found.is_none()) else { return };
            // An op that does not end in the next chunk is left to the parser, and the ops inside it are tried.
            self.lexer = whole.lines(chunk.start..start_of(count + 1), chunk.line);
            *found = Some(self.scout_until(start_of(count), block));
        }
    }

    fn scout_until(&mut self, end: usize, block: Block) -> VecDeque<Found<'s>> {
        let (mut all, mut failures, region) = (VecDeque::new(), 0, self.region);
        while self.lexer.offset() < end && failures < MOST_FAILURES {
            let before = self.lexer;
            if self.at_isolated_op() {
                if let Some(found) = self.scout_op(block) {
                    all.push_back(found);
                    continue;
                }
                failures += 1;
                (self.lexer, self.region, self.current) = (before, region, Current::NONE);
                (self.names, self.size) = (Names::new(before.len()), Size::limited_to(SCOUT_NESTING));
                self.default_dialect = builtin::DIALECT.name;
                self.deferred_locs.clear();
            }
            self.lexer.skip_line();
        }
        all
    }

    fn at_isolated_op(&mut self) -> bool {
        let start = self.lexer.offset() + usize::from(self.at("\""));
        let name = self.lexer.slice(start, self.lexer.end_of_word(start));
        let def = if name == "module" { Some(ModuleOp::DEF) } else { self.known_op(name) };
        def.is_some_and(|def| def.traits.has(Trait::IsolatedFromAbove))
    }

    fn scout_op(&mut self, block: Block) -> Option<Found<'s>> {
        let (start, self_contained) = (self.lexer.offset(), self.lexer.peek_word().contains('.'));
        let op = self.bare_op(block).ok();
        // The numbers of `distinct` attributes hold in the whole file. A spelling that is remembered may have one.
        if !std::mem::take(&mut self.distinct).is_empty() {
            self.types.spellings.clear();
            self.attrs.spellings.clear();
            return None;
        }
        // At the end of the scout's lines, the op may go on in the text.
        let op = self.ir.wrap(op.filter(|_| self.lexer.peek() != 0)?)?;
        Some(Found {
            start,
            end: self.lexer,
            op,
            self_contained,
            deferred_locs: std::mem::take(&mut self.deferred_locs),
        })
    }
}
