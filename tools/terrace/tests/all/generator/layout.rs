//! Steps that only move elements.

use super::text::{all_loops, list};
use super::{Dim, Generator, MAX_ELEMENTS, Tensor, count};

/// `[[0], [1, 2], [3]]`, where `pair` is the first of the two dimensions that go together.
fn groups(rank: usize, pair: usize) -> String {
    let group = |dim| if dim == pair { format!("[{dim}, {}]", dim + 1) } else { format!("[{dim}]") };
    format!("[{}]", list((0..rank).filter(|&dim| dim != pair + 1), group))
}

impl Generator {
    /// The tensor of `dims` with elements of `x` that `op` makes, given the type of that tensor.
    fn moved(&mut self, x: &Tensor, dims: Vec<Dim>, op: impl FnOnce(String) -> String) -> Tensor {
        let result = Tensor { dims, ..x.clone() };
        Tensor { name: self.op(op(result.ty())), ..result }
    }

    pub(super) fn some_dim(&mut self, x: &Tensor) -> Option<usize> {
        self.rng.choice(0..x.dims.len())
    }

    pub(super) fn transpose(&mut self, x: &Tensor) -> Option<Tensor> {
        let mut order: Vec<usize> = (0..x.dims.len()).collect();
        self.rng.shuffle(&mut order);
        let dims: Vec<Dim> = order.iter().map(|&dim| x.dims[dim]).collect();
        let init = (dims.len() > 1).then(|| self.destination(&dims, x.element))?;
        let name = self.named("transpose", &[x], &init, Some(format!("permutation = {order:?}"))).name;
        Some(Tensor { name, dims, ..x.clone() })
    }

    pub(super) fn broadcast(&mut self, x: &Tensor) -> Option<Tensor> {
        let (mut dims, added) = (x.dims.clone(), self.rng.usize(..=x.dims.len()));
        dims.insert(added, self.dim(MAX_ELEMENTS / count(&x.dims)));
        let init = (dims.len() <= 5).then(|| self.destination(&dims, x.element))?;
        let name = self.named("broadcast", &[x], &init, Some(format!("dimensions = [{added}]"))).name;
        Some(Tensor { name, dims, ..x.clone() })
    }

    pub(super) fn expand(&mut self, x: &Tensor) -> Option<Tensor> {
        let split = self.some_dim(x).filter(|_| x.dims.len() < 5)?;
        let Dim { size, dynamic } = x.dims[split];
        let factor = self.rng.choice((1..=size).filter(|factor| size % factor == 0).collect::<Vec<_>>())?;
        let mut parts =
            [Dim { size: size / factor, dynamic }, Dim { size: factor, dynamic: dynamic && self.chance(4) }];
        self.rng.shuffle(&mut parts);
        let dims = [&x.dims[..split], &parts, &x.dims[split + 1..]].concat();
        let shape = format!("{} output_shape [{}]", groups(dims.len(), split), self.sizes(&dims));
        Some(self.moved(x, dims, |ty| format!("tensor.expand_shape {} {shape} : {} into {ty}", x.name, x.ty())))
    }

    pub(super) fn collapse(&mut self, x: &Tensor) -> Option<Tensor> {
        let pair = self.some_dim(x)?;
        let (outer, inner) = (x.dims[pair], x.dims.get(pair + 1)?);
        let merged = Dim { size: outer.size * inner.size, dynamic: outer.dynamic || inner.dynamic };
        let (dims, groups) = ([&x.dims[..pair], &[merged], &x.dims[pair + 2..]].concat(), groups(x.dims.len(), pair));
        Some(self.moved(x, dims, |ty| format!("tensor.collapse_shape {} {groups} : {} into {ty}", x.name, x.ty())))
    }

    /// A slice of `x`, or `x` with that slice changed.
    pub(super) fn slice(&mut self, x: &Tensor) -> Option<Tensor> {
        let (mut offsets, mut dims, mut strides) = (vec![0; x.dims.len()], x.dims.clone(), vec![1; x.dims.len()]);
        for dim in (0..dims.len()).filter(|&dim| x.dims[dim].size > 0) {
            if self.rng.bool() {
                (offsets[dim], strides[dim]) = (self.rng.usize(..=dims[dim].size / 2), self.pick(&[1, 1, 1, 2, 3]));
                dims[dim].size = self.rng.usize(1..=(dims[dim].size - offsets[dim]).div_ceil(strides[dim]));
                dims[dim].dynamic &= self.rng.bool();
            }
        }
        self.some_dim(x)?;
        let place = format!("{offsets:?} [{}] {strides:?}", self.sizes(&dims));
        if self.rng.bool() {
            dims.retain(|&dim| dim != Dim::UNIT);
        }
        let part = self.moved(x, dims, |ty| format!("tensor.extract_slice {}{place} : {} to {ty}", x.name, x.ty()));
        if self.rng.bool() {
            return Some(part);
        }
        let part = self.binary(&part)?;
        let name = self.op(format!(
            "tensor.insert_slice {} into {}{place} : {} into {}",
            part.name,
            x.name,
            part.ty(),
            x.ty()
        ));
        Some(Tensor { name, bound: x.bound.max(part.bound), error: x.error.max(part.error), ..x.clone() })
    }

    pub(super) fn pad(&mut self, x: &Tensor) -> Option<Tensor> {
        let [low, high] = [(); 2].map(|()| x.dims.iter().map(|_| self.pick(&[0, 0, 0, 1, 1, 3])).collect::<Vec<_>>());
        let padded = |(position, &dim): (usize, &Dim)| Dim { size: low[position] + dim.size + high[position], ..dim };
        let dims: Vec<Dim> = x.dims.iter().enumerate().map(padded).collect();
        let value = self.some_dim(x).filter(|_| count(&dims) <= MAX_ELEMENTS).map(|_| self.pick(&[0, 0, -1]))?;
        let (value, indices) = (self.scalar(x.element, value), list(&dims, |_| self.name() + ": index"));
        let body = format!("{{ ^bb0({indices}): tensor.yield {value} : {} }}", x.element);
        let result = self
            .moved(x, dims, |ty| format!("tensor.pad {} low{low:?} high{high:?} {body} : {} to {ty}", x.name, x.ty()));
        Some(Tensor { bound: x.bound.max(1.0), ..result })
    }

    pub(super) fn concatenate(&mut self, x: &Tensor) -> Option<Tensor> {
        let (along, mut dims) = (self.some_dim(x).filter(|_| 2 * count(&x.dims) <= MAX_ELEMENTS)?, x.dims.clone());
        dims[along].size = self.rng.usize(1..=dims[along].size.max(1));
        let y = self.operand(&dims, x.element);
        dims[along].size += x.dims[along].size;
        let operands = format!("{}, {} : ({}, {})", x.name, y.name, x.ty(), y.ty());
        let result = self.moved(x, dims, |ty| format!("tensor.concat dim({along}) {operands} -> {ty}"));
        Some(Tensor { bound: x.bound.max(y.bound), ..result })
    }

    /// Looks up rows of `x`, as an embedding does.
    pub(super) fn gather(&mut self, x: &Tensor) -> Option<Tensor> {
        let (along, mut dims) = (self.some_dim(x).filter(|&dim| x.dims[dim].size > 0)?, x.dims.clone());
        dims[along] = self.dim(MAX_ELEMENTS * x.dims[along].size / count(&x.dims));
        let (keys, rows) = (self.source(&[dims[along]], "i32"), self.size(x.dims[along]));
        let init = self.destination(&dims, x.element);
        let results = self.generic(&[(&keys, &vec![Some(along)])], &[(&init, &all_loops(dims.len()))], |g, args| {
            let key = g.op(format!("arith.index_castui {} : i32 to index", args[0]));
            let row = g.op(format!("arith.remui {key}, {rows} : index"));
            let indices = list(0..dims.len(), |dim| {
                if dim == along { row.clone() } else { g.op(format!("linalg.index {dim} : index")) }
            });
            vec![g.op(format!("tensor.extract {}[{indices}] : {}", x.name, x.ty()))]
        });
        Some(Tensor { name: results[0].name.clone(), dims, ..x.clone() })
    }
}
