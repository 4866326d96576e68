//! A function's arguments and results, and whether a call fits them. It outlives the IR and its store.

use terrace_ir::interfaces::FunctionLikeOp;
use terrace_ir::numeric::FloatFormat;
use terrace_ir::{DYNAMIC, Diagnostic, Ir, Loc, Name, Result, Signedness, Strides, Type, TypeKind};
use terrace_ir::{did_you_mean, shapes_compatible};

use super::sizes::Agreements;
use super::values::{Data, Input};
use super::{Dtype, describe};

/// How compiled code takes or gives a value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Passing {
    Scalar,
    /// By descriptor. An argument is never written, and a result is the caller's to free.
    Tensor,
    /// By descriptor. An argument may be written, and a result may be anybody's memory.
    MemRef,
}

/// An argument or a result.
pub(crate) struct Slot {
    /// The type, as text.
    ty: String,
    pub(crate) passing: Passing,
    pub(super) dtype: Dtype,
    is_signless: bool,
    pub(super) shape: Vec<i64>,
    layout: Option<Strides>,
}

pub(crate) struct Signature {
    pub(crate) loc: Loc,
    pub(crate) arguments: Vec<Slot>,
    pub(crate) results: Vec<Slot>,
    agreements: Option<Agreements>,
}

impl Signature {
    /// The function `name` of the module `ir`, or else the end of a message that suggests another.
    pub(crate) fn find_function(ir: &Ir, name: &str) -> Result<FunctionLikeOp, String> {
        let module = ir.root();
        ir.symbol_in(module, Name::new(ir, name)).and_then(|op| op.cast(ir)).ok_or_else(|| {
            let functions =
                module.find_all::<FunctionLikeOp>(ir).into_iter().filter(|it| it.parent(ir) == Some(module));
            did_you_mean(name, functions.filter_map(|it| Some(it.symbol_name(ir)?.as_str(ir))))
        })
    }

    pub(crate) fn of(ir: &Ir, function: FunctionLikeOp) -> Result<Signature> {
        let loc = function.loc(ir);
        let entry = function.region_at(ir, 0).entry(ir);
        let entry = entry.ok_or_else(|| Diagnostic::error(loc, "the function to run has no body"))?;
        let slot = |ty: Type| {
            Slot::of(ir, ty).ok_or_else(|| {
                let allowed = "i1, i8 to i64, index, f16, bf16, f32 and f64, and ranked tensors and memrefs of them";
                let ty = ty.display(ir);
                Diagnostic::error(loc, format!("the function to run cannot take or give `{ty}`, only {allowed}"))
            })
        };
        let arguments = function.parameter_types(ir).into_iter().map(slot).collect::<Result<_>>()?;
        let results = function.return_types(ir).into_iter().map(slot).collect::<Result<_>>()?;
        Ok(Signature { loc, arguments, results, agreements: Agreements::of(ir, entry) })
    }

    /// Checks the arguments of a call, and gives their shapes. Errors call an argument by `name` of its position.
    pub(crate) fn check_inputs(&self, inputs: &[Input], name: &dyn Fn(usize) -> String) -> Result<Vec<Vec<i64>>> {
        let (expected, found) = (self.arguments.len(), inputs.len());
        if expected != found {
            return Err(self.error(format!("the function takes {expected} arguments, but is given {found}")));
        }
        let given = |input: &Input| match &input.shape {
            Some(shape) => describe(input.dtype, shape),
            None => describe(input.dtype, &[input.bytes().len() / input.dtype.size]),
        };
        let shape = |(position, (slot, input)): (usize, (&Slot, &Input))| {
            slot.fit(input).map_err(|problem| {
                let (ty, name, given) = (&slot.ty, name(position), given(input));
                self.error(format!("argument #{position} is `{ty}`, but {name} {problem}: {given}"))
            })
        };
        let shapes = self.arguments.iter().zip(inputs).enumerate().map(shape).collect::<Result<Vec<_>>>()?;
        self.agreements.as_ref().map_or(Ok(()), |it| it.check(&shapes)).map_err(|error| {
            let all: Vec<_> = inputs.iter().zip(0..).map(|(it, at)| format!("{} is {}", name(at), given(it))).collect();
            error.with_note(self.loc, format!("the inputs do not fit: {}", all.join("; ")))
        })?;
        Ok(shapes)
    }

    /// Checks the results against the element type that the caller expects of each, and whether as a scalar.
    pub(super) fn check_outputs(&self, forms: &[Option<(Dtype, bool)>]) -> Result<()> {
        let (found, expected) = (self.results.len(), forms.len());
        if found != expected {
            return Err(self.error(format!("the function gives {found} results, but the caller expects {expected}")));
        }
        for (position, (slot, form)) in self.results.iter().zip(forms).enumerate() {
            if let &Some((dtype, is_scalar)) = form
                && (!slot.holds(dtype) || is_scalar != (slot.passing == Passing::Scalar))
            {
                let (ty, count) = (&slot.ty, if is_scalar { "one" } else { "a `Vec` of" });
                return Err(self.error(format!("result #{position} is `{ty}`, but the caller expects {count} {dtype}")));
            }
        }
        Ok(())
    }

    pub(crate) fn error(&self, message: String) -> Diagnostic {
        Diagnostic::error(self.loc, message)
    }
}

impl Slot {
    fn of(ir: &Ir, ty: Type) -> Option<Slot> {
        let (passing, shape, element) = match ty.kind(ir) {
            TypeKind::Tensor { shape, element, encoding: None } => (Passing::Tensor, shape, element),
            TypeKind::MemRef { shape, element, .. } => (Passing::MemRef, shape, element),
            _ => (Passing::Scalar, &[][..], ty),
        };
        let (kind, bits) = match element.kind(ir) {
            TypeKind::Integer { width: 1, .. } => ('b', 8),
            TypeKind::Integer { width: width @ (8 | 16 | 32 | 64), sign: Signedness::Unsigned } => ('u', width),
            TypeKind::Integer { width: width @ (8 | 16 | 32 | 64), .. } => ('i', width),
            TypeKind::Index => ('i', 64),
            // NumPy has no bfloat16, and `ml_dtypes` saves its own as two opaque bytes.
            TypeKind::Float(FloatFormat::BF16) => ('V', 16),
            TypeKind::Float(format @ (FloatFormat::F16 | FloatFormat::F32 | FloatFormat::F64)) => ('f', format.width()),
            _ => return None,
        };
        Some(Slot {
            ty: ty.display(ir).to_string(),
            passing,
            dtype: Dtype { kind, size: bits as usize / 8 },
            is_signless: kind == 'i' && (element.is_signless_int(ir) || element == Type::INDEX),
            shape: shape.to_vec(),
            layout: (passing == Passing::MemRef).then(|| ty.strides(ir)).flatten(),
        })
    }

    fn holds(&self, dtype: Dtype) -> bool {
        dtype == self.dtype || self.is_signless && dtype == Dtype { kind: 'u', ..self.dtype }
    }

    /// The shape that `input` has as this argument, or what is wrong with it.
    fn fit(&self, input: &Input) -> Result<Vec<i64>, &'static str> {
        if !self.holds(input.dtype) {
            return Err("has another element type");
        }
        let shape = match &input.shape {
            Some(shape) => shape.iter().map(|&size| size.try_into().map_err(|_| "is too large")).collect(),
            None => self.shape_for((input.bytes().len() / self.dtype.size) as i64),
        }?;
        if !shapes_compatible(&shape, &self.shape) {
            return Err("has another shape");
        }
        // Strides come from the other sizes even when one size is zero, so they must fit too.
        let span = shape.iter().try_fold(self.dtype.size as i64, |bytes, &size| bytes.checked_mul(size.max(1)));
        if span.map(|span| if shape.contains(&0) { 0 } else { span as usize }) != Some(input.bytes().len()) {
            return Err("has another number of elements");
        }
        if !input.bytes().is_empty() && !input.bytes().as_ptr().addr().is_multiple_of(self.dtype.size) {
            return Err("is not aligned for its elements");
        }
        let fits = |layout: &Strides| {
            matches!(layout.offset, 0 | DYNAMIC)
                && shapes_compatible(&layout.strides, &Strides::row_major(&shape).strides)
        };
        match (self.passing, &input.data) {
            (Passing::MemRef, _) if !self.layout.as_ref().is_some_and(fits) => Err("has a row-major layout"),
            (Passing::MemRef, Data::Number(_) | Data::Shared(_)) => Err("is not borrowed mutably"),
            _ => Ok(shape),
        }
    }

    /// The one shape that could have `count` elements.
    fn shape_for(&self, count: i64) -> Result<Vec<i64>, &'static str> {
        let known = self.shape.iter().filter(|&&size| size != DYNAMIC);
        if known.clone().count() + 1 < self.shape.len() {
            return Err("needs a shape, which `Input::shaped` gives");
        }
        let rest = count.checked_div(known.fold(1, |product: i64, &size| product.saturating_mul(size))).unwrap_or(0);
        Ok(self.shape.iter().map(|&size| if size == DYNAMIC { rest } else { size }).collect())
    }
}
