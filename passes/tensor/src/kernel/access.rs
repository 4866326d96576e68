//! How a loop nest walks one operand.

use terrace_ir::prelude::*;
use terrace_linalg::looped_shape;

use crate::subscript::Subscript;

/// An operand and its subscripts. Loops of one iteration do not occur in them.
#[derive(Clone, PartialEq)]
pub(crate) struct Access {
    pub(crate) value: Value,
    pub(crate) subscripts: Vec<Subscript>,
    /// For each dimension, the loop that runs along all of it, index for index.
    pub(crate) exact: Vec<Option<usize>>,
}

/// How far apart in memory the elements are that consecutive iterations of a loop touch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stride {
    /// They are one element.
    Same,
    /// This many elements, along the innermost dimension.
    Step(i64),
    /// They lie in different rows.
    Scattered,
}

impl Access {
    /// `ranges` are the static trip counts of the loops.
    pub(crate) fn of(ir: &Ir, value: Value, map: AffineMap, ranges: &[i64]) -> Option<Self> {
        let (mut subscripts, mut exact) = (Vec::new(), Vec::new());
        for (&expr, &size) in map.results(ir).iter().zip(looped_shape(ir, value.ty(ir))) {
            let subscript = Subscript::of(ir, expr)?.renamed(|dim| Some(dim).filter(|_| ranges[dim] != 1));
            let covers = |&dim: &usize| expr.as_dim(ir).is_some() || (size != DYNAMIC && size == ranges[dim]);
            exact.push(subscript.as_dim().filter(covers));
            subscripts.push(subscript);
        }
        Some(Self { value, subscripts, exact })
    }

    /// The same access in the loops of another op.
    pub(crate) fn renamed(&self, loops: &[Option<usize>]) -> Self {
        Self {
            value: self.value,
            subscripts: self.subscripts.iter().map(|it| it.renamed(|dim| loops[dim])).collect(),
            exact: self.exact.iter().map(|dim| loops[(*dim)?]).collect(),
        }
    }

    pub(crate) fn shape<'c>(&self, ir: &Ir<'c>) -> &'c [i64] {
        looped_shape(ir, self.value.ty(ir))
    }

    pub(crate) fn uses(&self, dim: usize) -> bool {
        self.subscripts.iter().any(|subscript| subscript.uses(dim))
    }

    /// The one dimension that depends on the loop `dim`.
    pub(crate) fn position_of(&self, dim: usize) -> Option<usize> {
        let mut positions = (0..self.subscripts.len()).filter(|&position| self.subscripts[position].uses(dim));
        positions.next().filter(|_| positions.next().is_none())
    }

    /// Whether the loops visit each element just once, but for those that the operand does not depend on.
    pub(crate) fn is_plain(&self, ir: &Ir) -> bool {
        let is_plain =
            |(dim, &size): (&Option<usize>, &i64)| dim.map_or(size == 1, |it| self.position_of(it).is_some());
        self.exact.iter().zip(self.shape(ir)).all(is_plain)
    }

    /// The dimension whose elements are neighbours in memory.
    pub(crate) fn innermost(&self, ir: &Ir) -> Option<usize> {
        let (ty, position) = (self.value.ty(ir), self.shape(ir).iter().rposition(|&size| size != 1)?);
        (ty.is_tensor(ir) || ty.strides(ir).is_some_and(|it| it.strides[position] == 1)).then_some(position)
    }

    pub(crate) fn stride(&self, ir: &Ir, dim: usize) -> Stride {
        let Some(position) = self.innermost(ir).filter(|&it| self.subscripts[it].uses(dim)) else {
            return if self.uses(dim) { Stride::Scattered } else { Stride::Same };
        };
        let mut others =
            self.subscripts[..position].iter().chain(&self.subscripts[position + 1..]).filter(|it| it.uses(dim));
        match &self.subscripts[position] {
            &Subscript::Lane { width, .. } if others.all(|it| *it == Subscript::Panel { dim, width }) => {
                Stride::Step(1)
            }
            sum if sum.factor_of(dim) > 0 && self.position_of(dim).is_some() => Stride::Step(sum.factor_of(dim)),
            _ => Stride::Scattered,
        }
    }

    /// The width of the panels into which the operand is packed along the loop `dim`.
    pub(crate) fn panel_width(&self, dim: usize) -> Option<i64> {
        self.subscripts.iter().find_map(|subscript| match *subscript {
            Subscript::Lane { dim: along, width } if along == dim => Some(width),
            _ => None,
        })
    }

    /// About how many bytes a tile of these sizes touches.
    pub(crate) fn bytes(&self, ir: &Ir, sizes: &[i64]) -> f64 {
        let span = |subscript: &Subscript| match *subscript {
            Subscript::Sum { ref terms, .. } => {
                1.0 + terms.iter().map(|&(dim, factor)| factor.abs() as f64 * (sizes[dim] - 1) as f64).sum::<f64>()
            }
            Subscript::Panel { dim, width } => (sizes[dim] as f64 / width as f64).ceil(),
            Subscript::Lane { width, .. } => width as f64,
        };
        self.subscripts.iter().map(span).product::<f64>() * self.element_bytes(ir)
    }

    /// The bytes of a copy with an element for each iteration of the tile's loops that the operand depends on.
    pub(crate) fn packed_bytes(&self, ir: &Ir, sizes: &[i64]) -> f64 {
        let counts = sizes.iter().enumerate().filter(|&(dim, _)| self.uses(dim));
        counts.map(|(_, &size)| size as f64).product::<f64>() * self.element_bytes(ir)
    }

    fn element_bytes(&self, ir: &Ir) -> f64 {
        self.value.ty(ir).element(ir).bit_width(ir).unwrap_or(64).div_ceil(8).into()
    }
}
