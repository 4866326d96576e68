//! Locations.

use super::Printer;
use super::aliases::{Filling, Placement};
use crate::{Loc, LocKind};

impl Printer<'_> {
    /// Writes ` loc(...)` after an argument, if locations are printed.
    pub fn optional_loc(&mut self, loc: Loc) -> &mut Self {
        if self.options.debug_info {
            // An argument's location is written in place, yet MLIR defines an alias for it.
            self.see(Placement::BeforeOps, |p| _ = p.nested_loc(loc));
            self.text(" ").loc(loc);
        }
        self
    }

    pub(super) fn loc(&mut self, loc: Loc) -> &mut Self {
        self.text("loc(").loc_contents(loc).text(")")
    }

    /// Writes a location that stands inside `loc(...)`, or its alias.
    pub(super) fn nested_loc(&mut self, loc: Loc) -> &mut Self {
        if self.aliases.enabled { self.loc_alias(loc, Filling::Alias) } else { self.loc_contents(loc) }
    }

    pub(super) fn loc_contents(&mut self, loc: Loc) -> &mut Self {
        let ctx = self.ctx;
        match loc.kind(ctx) {
            LocKind::Unknown => self.text("unknown"),
            LocKind::File { file, line, column } => {
                self.string(file.bytes(ctx)).text(":").uint(line.into()).text(":").uint(column.into())
            }
            LocKind::Range { file, line, column, end_line, end_column } => {
                self.loc_contents(Loc::file(ctx, file, line, column));
                if end_line != line {
                    self.text(" to ").uint(end_line.into()).text(":").uint(end_column.into());
                } else if end_column != column {
                    self.text(" to :").uint(end_column.into());
                }
                self
            }
            LocKind::Named { name, child: Loc::UNKNOWN } => self.string(name.bytes(ctx)),
            LocKind::Named { name, child } => self.string(name.bytes(ctx)).text("(").nested_loc(child).text(")"),
            LocKind::CallSite { callee, caller } => {
                self.text("callsite(").nested_loc(callee).text(" at ").nested_loc(caller).text(")")
            }
            LocKind::Fused { locs, metadata } => {
                self.text("fused");
                if let Some(metadata) = metadata {
                    self.text("<").attr(metadata).text(">");
                }
                self.text("[").list(locs, |p, &loc| p.nested_loc(loc)).text("]")
            }
        }
    }
}
