//! The limits on depth and size, which keep hostile text from exhausting the stack or the memory.
//!
//! An alias counts as what it stands for, so whatever walks a type or attribute later is bounded too.

use super::Parser;
use crate::{Diagnostic, Result};

/// How deep regions may nest, and how deep types, attributes, locations and affine expressions may.
pub const MAX_NESTING: u32 = 1_000;
/// How many nodes one type or attribute may have once its aliases are expanded.
pub const MAX_NODES: u64 = 1 << 24;

/// How far the parser has descended.
pub(super) struct Size {
    /// The most levels of either kind.
    pub(super) limit: u32,
    pub(super) regions: u32,
    /// The levels of types and attributes that are open.
    depth: u32,
    /// The extent of the outermost open type or attribute so far, or of the last if none is open.
    extent: Extent,
}

impl Size {
    pub(super) fn limited_to(limit: u32) -> Self {
        Self { limit, regions: 0, depth: 0, extent: Extent::default() }
    }
}

/// How large a type or attribute is.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    height: u32,
    nodes: u64,
}

impl Parser<'_, '_> {
    /// Reads a type, attribute, location or expression that holds others.
    #[inline(always)]
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.include(Extent { height: 1, nodes: 1 }, self.lexer.offset())?;
        self.size.depth += 1;
        let result = read(self);
        self.size.depth -= 1;
        result
    }

    /// Reads a type or attribute, and measures it.
    pub(super) fn measured<T>(&mut self, read: fn(&mut Self) -> Result<T>) -> Result<(T, Extent)> {
        let (offset, depth) = (self.lexer.offset(), self.size.depth);
        let outer = std::mem::replace(&mut self.size.extent, Extent { height: depth, nodes: 0 });
        let value = read(self)?;
        let inner = std::mem::replace(&mut self.size.extent, outer);
        let extent = Extent { height: inner.height - depth, nodes: inner.nodes.max(1) };
        self.include(extent, offset).map(|()| (value, extent))
    }

    /// Counts a part of the type or attribute being read, which is written at `offset`.
    #[inline(always)]
    pub(super) fn include(&mut self, part: Extent, offset: usize) -> Result<()> {
        let Size { limit, depth, extent, .. } = &mut self.size;
        *extent = match *depth {
            0 => part,
            _ => Extent { height: extent.height.max(*depth + part.height), nodes: extent.nodes + part.nodes },
        };
        if extent.height > *limit || extent.nodes > MAX_NODES { Err(self.too_large(offset)) } else { Ok(()) }
    }

    #[cold]
    fn too_large(&self, offset: usize) -> Diagnostic {
        if self.size.extent.height > MAX_NESTING {
            return self.too_deep(offset, "types, attributes and locations");
        }
        self.fail(offset, format!("a type or attribute is limited to {MAX_NODES} nodes once its aliases are expanded"))
    }

    #[cold]
    pub(super) fn too_deep(&self, offset: usize, what: &str) -> Diagnostic {
        self.fail(offset, format!("the nesting of {what} is limited to {MAX_NESTING} levels"))
    }
}
