//! Writing ops, and making the tensors that they start from.

use super::{Dim, Generator, Tensor, count};

/// The loop that indexes each dimension of an operand; `None` for the index zero.
pub(super) type Loops = Vec<Option<usize>>;

pub(super) fn all_loops(rank: usize) -> Loops {
    (0..rank).map(Some).collect()
}

pub(super) fn list<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

/// `%a, %b : A, B`.
fn typed(tensors: &[&Tensor]) -> String {
    format!("{} : {}", list(tensors, |it| it.name.clone()), list(tensors, |it| it.ty()))
}

fn literal(element: &str, value: i8) -> String {
    if element.starts_with('i') { value.to_string() } else { format!("{value}.0") }
}

impl Generator {
    pub(super) fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    /// Writes an op with one result, and gives the name of that.
    pub(super) fn op(&mut self, op: String) -> String {
        let name = self.name();
        self.text += &format!("  {name} = {op}\n");
        name
    }

    pub(super) fn index(&mut self, value: usize) -> String {
        self.op(format!("arith.constant {value} : index"))
    }

    pub(super) fn scalar(&mut self, element: &str, value: i8) -> String {
        self.op(format!("arith.constant {} : {element}", literal(element, value)))
    }

    /// The size of `dim` as a value. A dynamic one is asked of some tensor that has it.
    pub(super) fn size(&mut self, dim: Dim) -> String {
        if !dim.dynamic {
            return self.index(dim.size);
        }
        let having: Vec<_> = self.live.iter().chain(&self.arguments).filter(|it| it.dims.contains(&dim)).collect();
        let tensor = self.rng.choice(having).cloned().unwrap_or_else(|| self.argument(&[dim], "i32"));
        let position = self.index(tensor.dims.iter().position(|&it| it == dim).unwrap());
        self.op(format!("tensor.dim {}, {position} : {}", tensor.name, tensor.ty()))
    }

    /// The sizes of `dims` as slices and reshapes list them.
    pub(super) fn sizes(&mut self, dims: &[Dim]) -> String {
        list(dims, |&dim| if dim.dynamic { self.size(dim) } else { dim.size.to_string() })
    }

    fn argument(&mut self, dims: &[Dim], element: &'static str) -> Tensor {
        let tensor = Tensor { name: self.name(), dims: dims.to_vec(), element, bound: 3.0, error: 0.0 };
        let (bytes, mut data) = (tensor.element_bytes(), Vec::new());
        for _ in 0..dims.iter().map(|dim| dim.size).product() {
            let value = self.rng.i8(-3..=3);
            match element {
                "f32" => data.extend(f32::from(value).to_le_bytes()),
                "f64" => data.extend(f64::from(value).to_le_bytes()),
                _ => data.extend(&i64::from(value).to_le_bytes()[..bytes]),
            }
        }
        let shape: String = dims.iter().map(|dim| format!("{}, ", dim.size)).collect();
        self.inputs.push(crate::run::npy(&format!("<{}{bytes}", &element[..1]), "False", &format!("({shape})"), &data));
        self.arguments.push(tensor.clone());
        tensor
    }

    /// An argument, a constant or a fill.
    pub(super) fn source(&mut self, dims: &[Dim], element: &'static str) -> Tensor {
        let mut tensor = Tensor { name: String::new(), dims: dims.to_vec(), element, bound: 3.0, error: 0.0 };
        if self.chance(12) {
            let value = self.rng.i8(-3..=3);
            return self.filled(dims, element, value);
        } else if count(dims) <= 2000 && !dims.iter().any(|dim| dim.dynamic) && self.chance(3) {
            let mut items: Vec<String> = (0..count(dims)).map(|_| literal(element, self.rng.i8(-3..=3))).collect();
            for dim in dims.iter().rev() {
                items = items.chunks(dim.size).map(|row| format!("[{}]", row.join(", "))).collect();
            }
            tensor.name = self.op(format!("arith.constant dense<{}> : {}", items[0], tensor.ty()));
            return tensor;
        }
        let argument = self.argument(dims, if tensor.is_narrow_float() { "f32" } else { element });
        self.convert(&argument, element)
    }

    /// A tensor that is there already, or else a new one. Its elements are exact.
    pub(super) fn operand(&mut self, dims: &[Dim], element: &'static str) -> Tensor {
        let fitting = self.live.iter().filter(|it| it.dims == dims && it.element == element && it.error == 0.0);
        let found = self.rng.choice(fitting.collect::<Vec<_>>()).cloned();
        found.filter(|_| !self.chance(4)).unwrap_or_else(|| self.source(dims, element))
    }

    fn empty(&mut self, dims: &[Dim], element: &'static str) -> Tensor {
        let tensor = Tensor { name: String::new(), dims: dims.to_vec(), element, bound: 0.0, error: 0.0 };
        let sizes = list(dims.iter().filter(|dim| dim.dynamic), |&dim| self.size(dim));
        Tensor { name: self.op(format!("tensor.empty({sizes}) : {}", tensor.ty())), ..tensor }
    }

    /// A tensor to overwrite. Now and then it is one that is still needed.
    pub(super) fn destination(&mut self, dims: &[Dim], element: &'static str) -> Tensor {
        let used =
            self.live.iter().chain(&self.arguments).rfind(|it| it.dims == dims && it.element == element).cloned();
        used.filter(|_| self.chance(6)).unwrap_or_else(|| self.empty(dims, element))
    }

    pub(super) fn filled(&mut self, dims: &[Dim], element: &'static str, value: i8) -> Tensor {
        let init = self.destination(dims, element);
        let op = if dims.iter().any(|dim| dim.dynamic) || !self.chance(5) {
            let scalar = self.scalar(element, value);
            format!("linalg.fill ins({scalar} : {element}) outs({}) -> {}", typed(&[&init]), init.ty())
        } else {
            format!("arith.constant dense<{}> : {}", literal(element, value), init.ty())
        };
        Tensor { name: self.op(op), bound: value.unsigned_abs().into(), error: 0.0, ..init }
    }

    /// A named op. `name` includes its attributes, and `end` is what follows the operands, if not the result type.
    pub(super) fn named(&mut self, name: &str, inputs: &[&Tensor], init: &Tensor, end: Option<String>) -> Tensor {
        let end = end.unwrap_or_else(|| format!("-> {}", init.ty()));
        let name = self.op(format!("linalg.{name} ins({}) outs({}) {end}", typed(inputs), typed(&[init])));
        Tensor { name, ..init.clone() }
    }

    /// A `linalg.generic` that reduces the loops which its inits lack. `body` writes ops on the elements that it is
    /// given, and names the new ones.
    pub(super) fn generic(
        &mut self,
        inputs: &[(&Tensor, &Loops)],
        inits: &[(&Tensor, &Loops)],
        body: impl FnOnce(&mut Self, &[String]) -> Vec<String>,
    ) -> Vec<Tensor> {
        let all = [inputs, inits].concat();
        let loops = all.iter().flat_map(|it| it.1.iter().flatten()).max().map_or(0, |last| last + 1);
        let indices = |loops: &Loops| list(loops, |dim| dim.map_or("0".to_owned(), |dim| format!("d{dim}")));
        let maps = list(&all, |it| format!("affine_map<({}) -> ({})>", indices(&all_loops(loops)), indices(it.1)));
        let kind = |dim| if inits[0].1.contains(&Some(dim)) { "\"parallel\"" } else { "\"reduction\"" }.to_owned();
        let (results, args): (Vec<_>, Vec<_>) =
            (inits.iter().map(|_| self.name()).collect(), all.iter().map(|_| self.name()).collect());
        let [ins, outs] = [inputs, inits].map(|group| typed(&group.iter().map(|it| it.0).collect::<Vec<_>>()));
        self.text += &format!(
            "  {} = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{}]}}\n    ins({ins}) outs({outs}) {{\n  ^bb0({}):\n",
            results.join(", "),
            list(0..loops, kind),
            list(args.iter().zip(&all), |(name, it)| format!("{name}: {}", it.0.element)),
        );
        let yielded = body(self, &args).join(", ");
        let (elements, types) = (list(inits, |it| it.0.element.to_owned()), list(inits, |it| it.0.ty()));
        self.text += &format!("  linalg.yield {yielded} : {elements}\n  }} -> ({types})\n");
        results.into_iter().zip(inits).map(|(name, it)| Tensor { name, ..it.0.clone() }).collect()
    }

    /// A function of each element of `x`, with the bounds of `x`.
    pub(super) fn map(&mut self, x: &Tensor, to: &'static str, body: impl FnOnce(&mut Self, &str) -> String) -> Tensor {
        let (init, loops) = (self.destination(&x.dims, to), all_loops(x.dims.len()));
        let result = self.generic(&[(x, &loops)], &[(&init, &loops)], |g, args| vec![body(g, &args[0])]).remove(0);
        Tensor { bound: x.bound, error: x.error, ..result }
    }
}
