//! Reading and writing the elements of an operand that one vector stands for.
//!
//! No lane that is not live touches memory outside the operand.

use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_tensor as tensor;
use terrace_vector as vector;

use super::lanes::{Key, Position, Run, Wide};
use super::pieces::{Coordinate, Live};
use crate::kernel::{Access, Stride};
use crate::subscript::Subscript;

/// Lanes up to this many elements apart are loaded as a row and picked from it.
pub(crate) const MAX_STEP: i64 = 4;

impl Run {
    fn subscript(&mut self, b: &mut Builder, subscript: &Subscript, at: &[Coordinate]) -> Value {
        let (&Subscript::Panel { dim, width } | &Subscript::Lane { dim, width }) = subscript else {
            let Subscript::Sum { terms, constant } = subscript else {
                unreachable!("the other kinds are matched above")
            };
            let bases: Vec<(Value, i64)> =
                terms.iter().filter_map(|&(dim, factor)| Some((at[dim].base?.0, factor))).collect();
            let offsets = terms.iter().map(|&(dim, factor)| at[dim].offset * factor);
            return self.sum(b, &bases, offsets.fold(*constant, i64::wrapping_add));
        };
        let (at, is_panel) = (at[dim], matches!(subscript, Subscript::Panel { .. }));
        let quotient = |run: &mut Self, b: &mut Builder, index| {
            run.once(Key::Quotient(index, width), |_| arith::divui(b, index, width))
        };
        match at.base {
            Some((_, step)) if step % width != 0 => {
                let index = self.index(b, at);
                if is_panel {
                    quotient(self, b, index)
                } else {
                    self.once(Key::Remainder(index, width), |_| arith::remui(b, index, width))
                }
            }
            base if is_panel => {
                let panel = base.map(|(base, _)| (quotient(self, b, base), 1));
                self.sum(b, panel.as_slice(), at.offset / width)
            }
            _ => self.sum(b, &[], at.offset % width),
        }
    }

    fn indices(&mut self, b: &mut Builder, access: &Access, at: &[Coordinate]) -> Vec<Value> {
        access.subscripts.iter().map(|subscript| self.subscript(b, subscript, at)).collect()
    }

    pub(super) fn element(&mut self, b: &mut Builder, source: Value, indices: Vec<Value>) -> Value {
        self.once(Key::Element(source, indices.clone()), |_| match source.ty(b).is_tensor(b) {
            true => tensor::extract(b, source, &indices),
            false => memref::load(b, source, &indices),
        })
    }

    /// Every `step`th element of `source` along the dimension `along`, from `indices` on.
    pub(super) fn row(
        &mut self,
        b: &mut Builder,
        source: Value,
        indices: Vec<Value>,
        (along, step): (usize, i64),
        live: Live,
    ) -> Value {
        self.once(Key::Row(source, indices.clone(), step, live), |run| {
            let (width, element) = (run.width, source.ty(b).element(b));
            if (step, live) == (2, Live::All) {
                // The second half starts one early, so that it ends with the last lane's element.
                let mut later = indices.clone();
                later[along] = arith::addi(b, later[along], width - 1);
                let [first, second] = [indices, later].map(|from| run.row(b, source, from, (along, 1), live));
                let picked: Vec<i64> = (0..width).map(|lane| 2 * lane + i64::from(2 * lane >= width)).collect();
                return vector::shuffle(b, first, second, &picked);
            }
            let (map, ty) =
                (AffineMap::projection(b, indices.len(), [along]), Type::vector(b, &[width * step], element));
            let (padding, mask) = (arith::const_int(b, element, 0), run.mask(b, live, step));
            let row = vector::transfer_read(b, source, &indices, map, padding, mask, &[true], ty);
            let picked: Vec<i64> = (0..width).map(|lane| lane * step).collect();
            if step == 1 { row } else { vector::shuffle(b, row, row, &picked) }
        })
    }

    /// The elements at `position` of `source`, which is walked as `access` is.
    pub(super) fn read(&mut self, b: &mut Builder, access: &Access, source: Value, position: &Position) -> Wide {
        if !source.ty(b).is_tensor(b) && !source.ty(b).is_memref(b) {
            return Wide::Same(source);
        }
        let (stride, panel) = (access.stride(b, self.lane), access.panel_width(self.lane));
        if stride == Stride::Same {
            let indices = self.indices(b, access, &position.at);
            return Wide::Same(self.element(b, source, indices));
        }
        if let (Stride::Step(step @ ..=MAX_STEP), Some(along)) = (stride, access.innermost(b))
            && panel.is_none_or(|panel| panel % self.width == 0)
        {
            // A panel has all its lanes, even where the loop has ended.
            let is_roomy = panel.is_some_and(|panel| access.shape(b)[along] >= panel);
            let indices = self.indices(b, access, &position.at);
            return Wide::Lanes(self.row(
                b,
                source,
                indices,
                (along, step),
                if is_roomy { Live::All } else { position.live },
            ));
        }
        let lanes = self.column(b, access, source, position).unwrap_or_else(|| {
            self.lane_by_lane(b, position.live, |run, b, lane| {
                let mut at = position.at.clone();
                let first = at[run.lane];
                at[run.lane] = match lane {
                    IndexValue::Static(lane) => Coordinate { offset: first.offset + lane, ..first },
                    IndexValue::Dynamic(lane) => {
                        let first = run.index(b, first);
                        Coordinate { base: Some((run.sum(b, &[(first, 1), (lane, 1)], 0), 1)), ..Coordinate::at(0) }
                    }
                };
                let indices = run.indices(b, access, &at);
                run.element(b, source, indices)
            })
        });
        Wide::Lanes(lanes)
    }

    /// Lanes that lie in consecutive rows, if the tile is square: all of it is read as rows, and transposed.
    fn column(&mut self, b: &mut Builder, access: &Access, source: Value, position: &Position) -> Option<Value> {
        let down = access.position_of(self.lane).filter(|&it| access.subscripts[it].factor_of(self.lane) == 1)?;
        let across = access.innermost(b).filter(|&it| it > down && position.live == Live::All)?;
        let is_side = |&dim: &usize| position.at[dim].row.1 == self.width && access.stride(b, dim) == Stride::Step(1);
        let dim = (0..position.at.len()).find(is_side).filter(|&dim| access.panel_width(dim).is_none())?;
        let (mut corner, row) = (position.at.clone(), position.at[dim].row.0);
        corner[dim].offset -= row;
        let indices = self.indices(b, access, &corner);
        let square = self.once(Key::Square(source, indices.clone()), |run| {
            let (element, map) = (source.ty(b).element(b), AffineMap::projection(b, indices.len(), [down, across]));
            let (padding, ty) = (arith::const_int(b, element, 0), Type::vector(b, &[run.width; 2], element));
            let rows = vector::transfer_read(b, source, &indices, map, padding, None, &[true; 2], ty);
            vector::transpose(b, rows, &[1, 0])
        });
        Some(vector::extract(b, square, &[row]))
    }

    /// Writes `value` at `position` of `dest`, which is walked as the plain `access` is. Gives `dest` as it is
    /// afterwards.
    pub(super) fn write(
        &mut self,
        b: &mut Builder,
        access: &Access,
        dest: Value,
        position: &Position,
        value: Wide,
    ) -> Value {
        let indices = self.indices(b, access, &position.at);
        match (access.position_of(self.lane), value) {
            (None, Wide::Same(scalar)) if dest.ty(b).is_tensor(b) => tensor::insert(b, scalar, dest, &indices),
            (None, Wide::Same(scalar)) => {
                memref::store(b, scalar, dest, &indices);
                dest
            }
            (along, _) => {
                let map = AffineMap::projection(b, indices.len(), along);
                let (lanes, mask) = (self.spread(b, value), self.mask(b, position.live, 1));
                vector::transfer_write(b, lanes, dest, &indices, map, mask, &[true]).result(b).unwrap_or(dest)
            }
        }
    }
}
