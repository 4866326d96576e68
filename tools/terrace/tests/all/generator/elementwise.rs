//! Steps that compute each element on its own.

use super::text::{Loops, all_loops, list};
use super::{Dim, Generator, Tensor};

impl Generator {
    fn clamp(&mut self, x: &Tensor, bound: i8) -> Tensor {
        let (low, high, ty) = (self.scalar(x.element, -bound), self.scalar(x.element, bound), x.element);
        let clamped = self.map(x, ty, |g, element| {
            let above = g.op(format!("arith.{} {element}, {low} : {ty}", x.either("maximumf", "maxsi")));
            g.op(format!("arith.{} {above}, {high} : {ty}", x.either("minimumf", "minsi")))
        });
        Tensor { bound: bound.into(), ..clamped }
    }

    /// `x`, clamped if it holds floats that may be larger than `bound`, which is at least one.
    pub(super) fn within(&mut self, x: &Tensor, bound: f64) -> Tensor {
        if x.is_float() && x.bound > bound { self.clamp(x, bound.min(100.0) as i8) } else { x.clone() }
    }

    pub(super) fn convert(&mut self, x: &Tensor, to: &'static str) -> Tensor {
        let like = Tensor { element: to, ..x.clone() };
        let x = match (x.is_float(), like.is_float()) {
            _ if x.element == to => return like,
            (true, true) if x.is_narrow_float() && like.is_narrow_float() => {
                let wide = self.convert(x, "f32");
                return self.convert(&wide, to);
            }
            (false, true) => self.clamp(x, 50),
            (true, false) => self.within(x, 100.0),
            _ => self.within(x, like.limit()),
        };
        let bits = |element: &str| element.trim_start_matches(char::is_alphabetic).parse::<u32>().unwrap();
        let name = match (x.is_float(), like.is_float()) {
            (false, true) => "sitofp",
            (true, false) => "fptosi",
            _ if bits(x.element) < bits(to) => x.either("extf", "extsi"),
            _ => x.either("truncf", "trunci"),
        };
        let result = self.map(&x, to, |g, element| g.op(format!("arith.{name} {element} : {} to {to}", x.element)));
        result.with_bound(x.bound, x.error, 1)
    }

    pub(super) fn cast(&mut self, x: &Tensor) -> Option<Tensor> {
        let to = self.pick(self.features.elements);
        (x.error == 0.0 && to != x.element).then(|| self.convert(x, to))
    }

    /// `arith.NAME` of the elements of `x`, and those of `y` at `loops`.
    pub(super) fn combine(&mut self, x: &Tensor, y: &Tensor, loops: &Loops, name: &str) -> Tensor {
        let room = if name == "mulf" { x.limit().sqrt() } else { x.limit() / 2.0 };
        let (x, y, all, ty) = (self.within(x, room), self.within(y, room), all_loops(x.dims.len()), x.element);
        let (bound, error) = match name {
            "mulf" => (x.bound * y.bound, x.error * (y.bound + y.error) + y.error * x.bound),
            _ => (x.bound + y.bound, x.error + y.error),
        };
        let apply = |g: &mut Self, a: &str, b: &str| vec![g.op(format!("arith.{name} {a}, {b} : {ty}"))];
        let result = match self.rng.u8(..8) {
            0 if *loops == all => {
                Tensor { name: self.op(format!("arith.{name} {}, {} : {}", x.name, y.name, x.ty())), ..x }
            }
            1 => self.generic(&[(&y, loops)], &[(&x, &all)], |g, args| apply(g, &args[1], &args[0])).remove(0),
            // A function of the second operand alone, which need not be computed at each point.
            2 => {
                let init = self.destination(&x.dims, ty);
                let body = |g: &mut Self, args: &[String]| {
                    let magnitude = g.op(format!("math.{} {} : {ty}", x.either("absf", "absi"), args[1]));
                    apply(g, &args[0], &magnitude)
                };
                self.generic(&[(&x, &all), (&y, loops)], &[(&init, &all)], body).remove(0)
            }
            3 => {
                let (init, sizes) = (self.destination(&x.dims, ty), y.dims.iter().map(|&dim| self.size(dim)).collect());
                let body = |g: &mut Self, args: &[String]| {
                    let element = g.look_up(&y, sizes, loops);
                    apply(g, &args[0], &element)
                };
                self.generic(&[(&x, &all)], &[(&init, &all)], body).remove(0)
            }
            _ => {
                let init = self.destination(&x.dims, ty);
                self.generic(&[(&x, &all), (&y, loops)], &[(&init, &all)], |g, a| apply(g, &a[0], &a[1])).remove(0)
            }
        };
        result.with_bound(bound, error, 1)
    }

    /// The element of `y` at `loops`, as exporters read a tensor of `sizes` that may have to be broadcast.
    fn look_up(&mut self, y: &Tensor, sizes: Vec<String>, loops: &Loops) -> String {
        let (zero, one) = (self.index(0), self.index(1));
        let indices = list(loops.iter().zip(sizes), |(dim, size)| {
            let Some(dim) = dim else { return zero.clone() };
            let index = self.op(format!("linalg.index {dim} : index"));
            let is_single = self.op(format!("arith.cmpi eq, {size}, {one} : index"));
            self.op(format!("arith.select {is_single}, {zero}, {index} : index"))
        });
        self.op(format!("tensor.extract {}[{indices}] : {}", y.name, y.ty()))
    }

    /// An operation with a second tensor, which may be broadcast or transposed.
    pub(super) fn binary(&mut self, x: &Tensor) -> Option<Tensor> {
        let mut loops = all_loops(x.dims.len());
        match self.rng.u8(..6) {
            0 => self.rng.shuffle(&mut loops),
            1..=2 => loops.retain(|_| self.rng.bool()),
            3 => loops.iter_mut().for_each(|dim| *dim = dim.filter(|_| self.rng.bool())),
            _ => {}
        }
        let dims: Vec<Dim> = loops.iter().map(|dim| dim.map_or(Dim::UNIT, |dim| x.dims[dim])).collect();
        let y = self.operand(&dims, x.element);
        let (float, int) = self.pick(&[
            ("addf", "addi"),
            ("addf", "xori"),
            ("subf", "subi"),
            ("mulf", "muli"),
            ("maximumf", "maxsi"),
            ("minnumf", "minui"),
        ]);
        Some(self.combine(x, &y, &loops, x.either(float, int)))
    }

    /// Whether a step may round the elements of `x`.
    pub(super) fn may_round(&self, x: &Tensor) -> bool {
        x.is_float() && !x.is_narrow_float() && self.depth == 0
    }

    pub(super) fn unary(&mut self, x: &Tensor) -> Option<Tensor> {
        let ty = x.element;
        match self.rng.u8(..5) {
            0 if self.may_round(x) => {
                let (x, name) = (self.within(x, 4.0), self.pick(&["tanh", "erf", "exp", "sin"]));
                let result = self.map(&x, ty, |g, element| g.op(format!("math.{name} {element} : {ty}")));
                let (bound, slope) = if name == "exp" { (55.0, 60.0) } else { (1.0, 1.2) };
                Some(result.with_bound(bound, slope * x.error + f64::MIN_POSITIVE, 8))
            }
            1 if self.may_round(x) => {
                let divisor = self.pick(&[2, 3, -4, 7]);
                let divisor = self.scalar(ty, divisor);
                let result = self.map(x, ty, |g, element| g.op(format!("arith.divf {element}, {divisor} : {ty}")));
                Some(result.with_bound(x.bound, x.error + f64::MIN_POSITIVE, 1))
            }
            2 if !x.dims.is_empty() => {
                let (x, dim, mask) = (self.within(x, x.limit() / 2.0), self.rng.usize(..x.dims.len()), self.index(7));
                let result = self.map(&x, ty, |g, element| {
                    let index = g.op(format!("linalg.index {dim} : index"));
                    let low = g.op(format!("arith.andi {index}, {mask} : index"));
                    let mut term = g.op(format!("arith.index_cast {low} : index to {}", x.either("i32", ty)));
                    if x.is_float() {
                        term = g.op(format!("arith.sitofp {term} : i32 to {ty}"));
                    }
                    g.op(format!("arith.{} {element}, {term} : {ty}", x.either("addf", "addi")))
                });
                Some(result.with_bound(x.bound + 7.0, x.error, 1))
            }
            3 => {
                let zero = self.scalar(ty, 0);
                Some(self.map(x, ty, |g, element| {
                    let test = x.either("cmpf ugt", "cmpi sgt");
                    let is_positive = g.op(format!("arith.{test}, {element}, {zero} : {ty}"));
                    g.op(format!("arith.select {is_positive}, {element}, {zero} : {ty}"))
                }))
            }
            4 => {
                let (init, name) = (self.destination(&x.dims, ty), x.either("negf", "copy"));
                Some(Tensor { name: self.named(name, &[x], &init, None).name, ..x.clone() })
            }
            _ => None,
        }
    }
}
