//! Writing the members of a large module on several threads.
//!
//! Each run of members gets a printer of its own, and its text becomes one hole in the text around it. The aliases of
//! the runs are then taken over in order, so they are numbered as if one printer had written everything.

use rayon::prelude::*;

use super::Printer;
use super::aliases::{Filling, Hole};
use super::names::Names;
use crate::Op;

/// A printer starts with nothing cached, so there are only enough pieces to keep the threads equally busy.
const PIECES_PER_THREAD: usize = 8;

/// The text of a run of ops.
pub(super) struct Piece {
    pub(super) text: String,
    pub(super) holes: Vec<Hole>,
}

impl Printer<'_> {
    /// Writes `ops`, each on a new line. They share no value, and what is in them has no name yet.
    pub(super) fn ops_apart(&mut self, ops: &[Op]) {
        let (ir, threads) = (self.ir(), rayon::current_num_threads());
        let count = if threads == 1 { 1 } else { threads * PIECES_PER_THREAD };
        let write = |ops: &[Op]| {
            let mut printer = Printer {
                ir: Some(ir),
                options: self.options.clone(),
                indent: self.indent,
                default_dialect: self.default_dialect,
                aliases: self.aliases.for_piece(),
                ..Printer::new(self.ctx)
            };
            for &op in ops {
                printer.names = Names::of(ir, op, &self.options, false);
                printer.newline().op(op);
            }
            (printer.out, printer.aliases, printer.resources)
        };
        let pieces: Vec<_> = ops.par_chunks(ops.len().div_ceil(count).max(1)).map(write).collect();
        for (text, aliases, resources) in pieces {
            self.resources.extend(resources);
            let holes = self.take_over_aliases(aliases);
            self.hole(Filling::Piece(self.pieces.len()));
            self.pieces.push(Piece { text, holes });
        }
    }
}
