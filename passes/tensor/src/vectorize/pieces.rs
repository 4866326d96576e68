//! Cutting one loop into full tiles and a rest, and naming the iterations in them.
//!
//! A rest of known length is one smaller tile. Any other is a loop over single vectors, so that a kernel has at most
//! two copies of its code for each loop that its tile spans.

use std::ops::Range;

use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_scf as scf;

use crate::bounds::{is_multiple, remainder, upper_bound};

/// One iteration of a loop: the first lane's, if the loop has the lanes.
#[derive(Clone, Copy)]
pub(super) struct Coordinate {
    /// The counter of the loop over tiles, if there is one, and its step, of which it is a multiple.
    pub(super) base: Option<(Value, i64)>,
    pub(super) offset: i64,
    /// Which of the tile's vectors along this loop it is, and how many there are.
    pub(super) row: (i64, i64),
}

impl Coordinate {
    pub(super) fn at(offset: i64) -> Self {
        Self { base: None, offset, row: (0, 1) }
    }
}

/// How many lanes of a vector lie inside their loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Live {
    All,
    /// This many, and at least one.
    Static(i64),
    /// At least one. The value may exceed the number of lanes.
    Dynamic(Value),
}

/// A vector's worth of iterations of one loop.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) at: Coordinate,
    pub(super) live: Live,
}

/// How one loop is cut.
pub(super) struct Cutter {
    pub(super) range: IndexValue,
    /// The iterations in a tile.
    pub(super) size: i64,
    /// The iterations in a vector.
    pub(super) unit: i64,
    /// If iterations may be done twice: how many the rest is to have at least, by reaching back.
    pub(super) overlap: Option<i64>,
}

/// Builds the code of a tile, given its places along the loop and the carried values, and gives the new ones.
pub(super) type Visit<'a> = &'a mut dyn FnMut(&mut Builder, Vec<Place>, &[Value]) -> Vec<Value>;

impl Cutter {
    /// Builds the loops, and gives the carried values after them.
    pub(super) fn each_tile(&self, b: &mut Builder, carried: &[Value], visit: Visit) -> Vec<Value> {
        match self.range.constant(b) {
            Some(range) => self.each_static(b, range, carried, visit),
            None => self.each_dynamic(b, carried, visit),
        }
    }

    fn full_tile(&self, base: Option<Value>, start: i64) -> Vec<Place> {
        let (rows, base) = (self.size / self.unit, base.map(|base| (base, self.size)));
        let at = |row: i64| Coordinate { base, offset: start + row * self.unit, row: (row, rows) };
        (0..rows).map(|row| Place { at: at(row), live: Live::All }).collect()
    }

    fn repeat(&self, b: &mut Builder, end: IndexValue, carried: &[Value], visit: Visit) -> Vec<Value> {
        let tiles = scf::for_(b, 0, end, self.size, carried, |b, base, carried| {
            visit(b, self.full_tile(Some(base), 0), carried)
        });
        tiles.results(b).to_vec()
    }

    fn each_static(&self, b: &mut Builder, range: i64, carried: &[Value], visit: Visit) -> Vec<Value> {
        let end = range.max(0) / self.size * self.size;
        let carried = match end / self.size {
            0 => carried.to_vec(),
            1 => visit(b, self.full_tile(None, 0), carried),
            _ => self.repeat(b, end.into(), carried, visit),
        };
        if end >= range {
            return carried;
        }
        let overlap = self.overlap.filter(|&count| count <= range);
        if overlap == Some(self.size) {
            return visit(b, self.full_tile(None, range - self.size), &carried);
        }
        visit(b, self.partial_tile(None, end..range, overlap.is_some()), &carried)
    }

    fn partial_tile(&self, base: Option<Value>, Range { start, end }: Range<i64>, reaches_back: bool) -> Vec<Place> {
        let mut places = self.full_tile(base, start);
        places.retain(|place| place.at.offset < end);
        let rows = places.len() as i64;
        for place in &mut places {
            place.at.row.1 = rows;
            match end - place.at.offset {
                left if left >= self.unit => {}
                _ if reaches_back => place.at.offset = end - self.unit,
                left => place.live = Live::Static(left),
            }
        }
        places
    }

    fn each_dynamic(&self, b: &mut Builder, carried: &[Value], visit: Visit) -> Vec<Value> {
        let known = remainder(b, self.range, self.size);
        if known == Some(0) {
            return self.repeat(b, self.range, carried, visit);
        }
        let (mut end, mut carried) = (0.into(), carried.to_vec());
        if upper_bound(b, self.range).is_none_or(|most| most >= self.size) {
            let range = arith::index_value(b, self.range);
            let rest = arith::remui(b, range, self.size);
            end = arith::subi(b, range, rest).into();
            carried = self.repeat(b, end, &carried, visit);
        }
        if let Some(count) = known {
            let once = scf::for_(b, end, self.range, self.size, &carried, |b, base, carried| {
                visit(b, self.partial_tile(Some(base), 0..count, false), carried)
            });
            return once.results(b).to_vec();
        }
        let is_whole = is_multiple(b, self.range, self.unit);
        let rest = scf::for_(b, end, self.range, self.unit, &carried, |b, base, carried| {
            let live = if is_whole { Live::All } else { Live::Dynamic(arith::subi(b, self.range, base)) };
            visit(
                b,
                vec![Place { at: Coordinate { base: Some((base, self.unit)), ..Coordinate::at(0) }, live }],
                carried,
            )
        });
        rest.results(b).to_vec()
    }
}
