//! Steps that combine elements: reductions, contractions, convolutions and poolings.

use super::text::{Loops, all_loops};
use super::{Dim, Generator, MAX_ELEMENTS, MAX_POINTS, Tensor, count};

/// Each op with the dimensions of its input, its filter and its result. A capital runs over the window.
const WINDOWS: &[[&str; 4]] = &[
    ["conv_2d_nchw_fchw", "nchw", "fcHW", "nfhw"],
    ["conv_2d_nchw_fchw", "nchw", "fcHW", "nfhw"],
    ["conv_2d_nhwc_hwcf", "nhwc", "HWcf", "nhwf"],
    ["conv_2d_nhwc_fhwc", "nhwc", "fHWc", "nhwf"],
    ["conv_2d_ngchw_gfchw", "ngchw", "gfcHW", "ngfhw"],
    ["conv_1d_ncw_fcw", "ncw", "fcW", "nfw"],
    ["conv_1d_nwc_wcf", "nwc", "Wcf", "nwf"],
    ["conv_3d_ncdhw_fcdhw", "ncdhw", "fcDHW", "nfdhw"],
    ["depthwise_conv_2d_nhwc_hwc", "nhwc", "HWc", "nhwc"],
    ["depthwise_conv_2d_nchw_chw", "nchw", "cHW", "nchw"],
    ["depthwise_conv_1d_nwc_wcm", "nwc", "Wcf", "nwcf"],
    ["pooling_nchw_max", "nchw", "HW", "nchw"],
    ["pooling_nchw_sum", "nchw", "HW", "nchw"],
    ["pooling_nhwc_max", "nhwc", "HW", "nhwc"],
    ["pooling_nwc_sum", "nwc", "W", "nwc"],
];

impl Generator {
    /// What a reduction starts from: a fill, a broadcast or any tensor. Its bound is at most 8.
    fn accumulator(&mut self, dims: &[Dim], element: &'static str) -> Tensor {
        match self.rng.u8(..5) {
            0 => {
                let start = self.operand(dims, element);
                self.within(&start, 8.0)
            }
            1 if !dims.is_empty() => {
                let kept = self.rng.usize(..dims.len());
                let (bias, init) = (self.source(&[dims[kept]], element), self.destination(dims, element));
                let loops = all_loops(dims.len());
                let spread =
                    self.generic(&[(&bias, &vec![Some(kept)])], &[(&init, &loops)], |_, args| args[..1].to_vec());
                Tensor { bound: bias.bound, error: 0.0, ..spread[0].clone() }
            }
            _ => {
                let value = self.pick(&[0, 0, 0, 2, -5]);
                self.filled(dims, element, value)
            }
        }
    }

    /// Reduces the dimensions of `x` that are not `kept` by `arith.NAME`. Gives the result, and its loops in `x`.
    pub(super) fn reduce_along(&mut self, x: &Tensor, kept: &[bool], name: &str, units: bool) -> (Tensor, Loops) {
        let mut loops: Loops = kept.iter().enumerate().map(|(dim, &kept)| kept.then_some(dim)).collect();
        loops.retain(|dim| units || dim.is_some());
        let dims: Vec<Dim> = loops.iter().map(|dim| dim.map_or(Dim::UNIT, |dim| x.dims[dim])).collect();
        let terms = if name == "addf" { count(&x.dims) / count(&dims) } else { 1 };
        let room = (x.limit() - 8.0) / terms as f64;
        if room < 1.0 {
            return self.reduce_along(x, kept, "maximumf", units);
        }
        let (x, init) = (self.within(x, room), self.accumulator(&dims, x.element));
        let results = self.generic(&[(&x, &all_loops(kept.len()))], &[(&init, &loops)], |g, args| {
            vec![g.op(format!("arith.{name} {}, {} : {}", args[0], args[1], x.element))]
        });
        let bound = init.bound + terms as f64 * x.bound;
        (results[0].clone().with_bound(bound, terms as f64 * x.error, terms), loops)
    }

    fn some_reduction(&mut self, x: &Tensor) -> Option<(Tensor, Loops)> {
        let (first, last) = (self.some_dim(x)?, x.dims.len() - 1);
        let kept: Vec<bool> = match self.rng.u8(..3) {
            0 => (0..=last).map(|dim| dim != first && self.rng.bool()).collect(),
            1 => (0..=last).map(|dim| dim < first).collect(),
            _ => (0..=last).map(|dim| dim < last).collect(),
        };
        let names = [("addf", "addi"), ("addf", "muli"), ("addf", "xori"), ("maximumf", "maxsi"), ("minnumf", "minui")];
        let ((float, int), units) = (self.pick(&names), self.chance(3));
        Some(self.reduce_along(x, &kept, x.either(float, int), units))
    }

    pub(super) fn reduce(&mut self, x: &Tensor) -> Option<Tensor> {
        self.some_reduction(x).map(|(result, _)| result)
    }

    /// A softmax, or another chain that feeds what it has reduced back into the rows.
    pub(super) fn normalize(&mut self, x: &Tensor) -> Option<Tensor> {
        if self.may_round(x) && self.chance(3) {
            let (dim, init) = (self.some_dim(x)?, self.destination(&x.dims, x.element));
            let result = self.named(&format!("softmax dimension({dim})"), &[x], &init, None);
            return Some(result.with_bound(1.0, 4.0 * x.error + f64::MIN_POSITIVE, 16 + x.dims[dim].size));
        }
        let mut x = x.clone();
        for _ in 0..self.rng.usize(1..=2) {
            let (mut reduced, loops) = self.some_reduction(&x)?;
            reduced = self.unary(&reduced).unwrap_or(reduced);
            x = self.combine(&x, &reduced, &loops, x.either("subf", "subi"));
        }
        Some(x)
    }

    /// The position of an extreme, or the extreme itself with the position beside it.
    pub(super) fn argmax(&mut self, x: &Tensor) -> Option<Tensor> {
        let (along, ty) = (self.some_dim(x).filter(|_| x.error == 0.0)?, x.element);
        let loops: Loops = (0..x.dims.len()).filter(|&dim| dim != along).map(Some).collect();
        let dims: Vec<Dim> = loops.iter().flatten().map(|&dim| x.dims[dim]).collect();
        let (best, place) = (self.accumulator(&dims, ty), self.filled(&dims, "i32", -1));
        let (test, extreme) = self.pick(&[("gt", "max"), ("ge", "max"), ("lt", "min"), ("le", "min")]);
        let mut results =
            self.generic(&[(x, &all_loops(x.dims.len()))], &[(&best, &loops), (&place, &loops)], |g, args| {
                let (both, index) =
                    (format!("{}, {} : {ty}", args[0], args[1]), g.op(format!("linalg.index {along} : index")));
                let here = g.op(format!("arith.index_cast {index} : index to i32"));
                let wins = g.op(format!("arith.{}{test}, {both}", x.either("cmpf o", "cmpi s")));
                let best = match g.rng.bool() {
                    true => g.op(format!("arith.select {wins}, {both}")),
                    false => g.op(format!("arith.{extreme}{} {both}", x.either("imumf", "si"))),
                };
                vec![best, g.op(format!("arith.select {wins}, {here}, {} : i32", args[2]))]
            });
        results[0].bound = x.bound.max(best.bound);
        self.rng.shuffle(&mut results);
        self.live.extend(results.pop());
        results.pop()
    }

    /// `x` and a second factor of `dims`, both small enough for `terms` products to be summed exactly.
    fn factors(&mut self, x: &Tensor, dims: &[Dim], terms: usize) -> Option<(Tensor, Tensor)> {
        let room = Some(((x.limit() - 8.0) / terms as f64).sqrt()).filter(|&room| room >= 1.0)?;
        let y = match dims {
            &[rows, columns] if self.chance(4) => {
                let flipped = self.operand(&[columns, rows], x.element);
                let init = self.destination(dims, x.element);
                let name = self.named("transpose", &[&flipped], &init, Some("permutation = [1, 0]".into())).name;
                Tensor { name, dims: dims.to_vec(), ..flipped }
            }
            _ => self.operand(dims, x.element),
        };
        Some((self.within(x, room), self.within(&y, room)))
    }

    /// The `result` of summing `terms` products, with its bounds, and often with an element-wise op or two after it.
    fn finish_products(&mut self, result: Tensor, (x, y): (Tensor, Tensor), terms: usize) -> Option<Tensor> {
        let weight = terms as f64 * y.bound.max(1.0);
        let mut result = result.with_bound(8.0 + weight * x.bound, weight * x.error, terms + 1);
        for _ in 0..self.rng.usize(..3) {
            result = if self.rng.bool() { self.binary(&result) } else { self.unary(&result) }.unwrap_or(result);
        }
        Some(result)
    }

    pub(super) fn contract(&mut self, x: &Tensor) -> Option<Tensor> {
        let (rank, is_plain) = (x.dims.len(), self.rng.bool());
        let first = self.some_dim(x).map(|dim| if is_plain { rank - 1 } else { dim })?;
        let reduced: Vec<bool> = (0..rank).map(|dim| dim == first || !is_plain && self.chance(5)).collect();
        let shared = |dim: &usize| reduced[*dim] || if is_plain { dim + 2 < rank } else { self.rng.u8(..4) == 0 };
        let mut right: Loops = (0..rank).filter(shared).map(Some).collect();
        let mut out: Loops = (0..rank).filter(|&dim| !reduced[dim]).map(Some).collect();
        let mut sizes = x.dims.clone();
        let dims = |sizes: &[Dim], loops: &Loops| loops.iter().flatten().map(|&dim| sizes[dim]).collect::<Vec<_>>();
        let terms = count(&sizes) / count(&dims(&sizes, &out));
        if is_plain || !self.chance(5) {
            let most = MAX_ELEMENTS / count(&dims(&sizes, &right)).max(count(&dims(&sizes, &out)));
            sizes.push(self.dim(most.min(MAX_POINTS / count(&x.dims))));
            [&mut right, &mut out].into_iter().for_each(|loops| loops.push(Some(rank)));
        }
        for loops in [&mut right, &mut out] {
            if !is_plain && self.rng.bool() {
                self.rng.shuffle(loops);
            }
        }
        let (x, y) = self.factors(x, &dims(&sizes, &right), terms)?;
        let (init, ty) = (self.accumulator(&dims(&sizes, &out), x.element), x.element);
        let result = match ["vecmat", "matmul", "batch_matmul"].get(rank - 1).filter(|_| is_plain) {
            Some(name) => self.named(name, &[&x, &y], &init, None),
            None => {
                let multiply_add = |g: &mut Self, args: &[String]| {
                    let term = g.op(format!("arith.{} {}, {} : {ty}", x.either("mulf", "muli"), args[0], args[1]));
                    vec![g.op(format!("arith.{} {}, {term} : {ty}", x.either("addf", "addi"), args[2]))]
                };
                self.generic(&[(&x, &all_loops(rank)), (&y, &right)], &[(&init, &out)], multiply_add).remove(0)
            }
        };
        self.finish_products(result, (x, y), terms)
    }

    /// A convolution or a pooling, often of a padded tensor.
    pub(super) fn window(&mut self, x: &Tensor) -> Option<Tensor> {
        let [name, input, filter, output] = self.pick(WINDOWS);
        let mut x = match x.dims.len() == input.len() {
            true => x.clone(),
            false => (self.live.is_empty() || self.chance(4)).then(|| self.start(Some(input.len())))?,
        };
        if self.rng.bool() {
            x = self.pad(&x).unwrap_or(x);
        }
        let (mut sizes, mut strides, mut dilations): (Vec<(char, Dim)>, _, _) = (Vec::new(), Vec::new(), Vec::new());
        for (letter, &dim) in input.chars().zip(&x.dims) {
            let mut size = dim.size;
            if filter.contains(letter.to_ascii_uppercase()) {
                let (stride, dilation) = (self.pick(&[1, 1, 1, 2, 2, 3]), self.pick(&[1, 1, 1, 1, 2]));
                let taps = self.pick(&[1, 2, 3, 3, 3, 5]).min(size.checked_sub(1)? / dilation + 1);
                size = (size - 1 - (taps - 1) * dilation) / stride + 1;
                sizes.push((letter.to_ascii_uppercase(), Dim { size: taps, dynamic: dim.dynamic && self.chance(6) }));
                strides.push(stride);
                dilations.push(dilation);
            }
            sizes.push((letter, Dim { size, ..dim }));
        }
        sizes.push(('f', self.dim(64)));
        let dims = |letters: &str| -> Vec<Dim> {
            letters.chars().filter_map(|letter| sizes.iter().find(|it| it.0 == letter)).map(|it| it.1).collect()
        };
        let terms = count(&dims(&filter.replace(|letter| output.contains(letter), "")));
        let elements = count(&dims(output)).max(count(&dims(filter)));
        if elements > MAX_ELEMENTS || terms * elements > MAX_POINTS {
            return None;
        }
        let ((x, y), ty) = (self.factors(&x, &dims(filter), terms)?, format!("tensor<{}xi64>", strides.len()));
        let name = format!("{name} {{strides = dense<{strides:?}> : {ty}, dilations = dense<{dilations:?}> : {ty}}}");
        let init = self.accumulator(&dims(output), x.element);
        let result = self.named(&name, &[&x, &y], &init, None);
        self.finish_products(result, (x, y), terms)
    }
}
