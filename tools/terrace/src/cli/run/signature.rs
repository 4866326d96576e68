//! The entry function's arguments and results, and whether the given arrays fit them.

use std::path::{Path, PathBuf};

use terrace_ir::interfaces::FunctionLikeOp;
use terrace_ir::numeric::FloatFormat;
use terrace_ir::{DYNAMIC, Diagnostic, Ir, Loc, Name, Result, Signedness, Strides, Type, TypeKind, did_you_mean};

use super::npy::{self, Array, Dtype};
use crate::cli::failure::Failure;
use crate::cli::session::Session;

/// How compiled code takes or gives a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Passing {
    Scalar,
    /// By descriptor. An argument is never written, and a result is the caller's to free.
    Tensor,
    /// By descriptor. An argument may be written, and a result may be anybody's memory.
    MemRef,
}

/// An argument or a result.
pub(super) struct Slot {
    ty: Type,
    pub(super) passing: Passing,
    pub(super) dtype: Dtype,
    pub(super) rank: usize,
}

pub(super) struct Signature {
    function: FunctionLikeOp,
    pub(super) loc: Loc,
    pub(super) arguments: Vec<Slot>,
    pub(super) results: Vec<Slot>,
}

impl Signature {
    pub(super) fn find(session: &Session, ir: &Ir, name: &str) -> Result<Signature, Failure> {
        let Some(function) = ir.symbol_in(ir.root(), Name::new(ir, name)).and_then(|op| op.cast(ir)) else {
            let functions =
                ir.root().find_all::<FunctionLikeOp>(ir).into_iter().filter(|it| it.parent(ir) == Some(ir.root()));
            let hint = did_you_mean(name, functions.filter_map(|it| Some(it.symbol_name(ir)?.as_str(ir))));
            let cause = format!("there is no function '{name}' to run (`-e` names another){hint}");
            return Err(Failure::in_file(Path::new(&session.input.name), cause));
        };
        session.check(ir, Signature::of(ir, function))
    }

    fn of(ir: &Ir, function: FunctionLikeOp) -> Result<Signature> {
        let loc = function.loc(ir);
        if function.region_at(ir, 0).is_empty(ir) {
            return Err(Diagnostic::error(loc, "the function to run has no body"));
        }
        let slot = |ty: Type| {
            Slot::of(ir, ty).ok_or_else(|| {
                let allowed = "i1, i8 to i64, index, f16, bf16, f32 and f64, and ranked tensors and memrefs of them";
                Diagnostic::error(
                    loc,
                    format!("the function to run cannot take or give `{}`, only {allowed}", ty.display(ir)),
                )
            })
        };
        let arguments = function.parameter_types(ir).into_iter().map(slot).collect::<Result<_>>()?;
        let results = function.return_types(ir).into_iter().map(slot).collect::<Result<_>>()?;
        Ok(Signature { function, loc, arguments, results })
    }

    /// Reads an array per argument, and checks it. `outputs` is the number of files that are to take results.
    pub(super) fn read_inputs(
        &self,
        session: &Session,
        ir: &Ir,
        paths: &[PathBuf],
        outputs: usize,
    ) -> Result<Vec<Array>, Failure> {
        let refuse = |cause: String| session.check(ir, Err(Diagnostic::error(self.loc, cause)));
        let (arguments, results) = (self.arguments.len(), self.results.len());
        if paths.len() != arguments {
            return refuse(format!(
                "the function needs an `--input` per argument: expected {arguments}, found {}",
                paths.len()
            ));
        }
        if outputs > results {
            return refuse(format!("each `--output` takes a result: expected at most {results}, found {outputs}"));
        }
        let mut arrays = Vec::new();
        for (position, (path, slot)) in paths.iter().zip(&self.arguments).enumerate() {
            let bytes = std::fs::read(path).map_err(|error| Failure::io(path, "read", &error))?;
            let array = Array::decode(bytes).map_err(|cause| Failure::in_file(path, cause))?;
            if let Err(problem) = slot.check(ir, &array) {
                let (ty, found) = (slot.ty.display(ir), npy::describe(array.dtype, &array.shape));
                return refuse(format!(
                    "argument #{position} is `{ty}`, but {} has {problem}: {found}",
                    path.display()
                ));
            }
            arrays.push(array);
        }
        let agreement =
            super::sizes::check(ir, self.function.region_at(ir, 0).entry(ir).expect("`of` saw a body"), &arrays)
                .map_err(|error| {
                    let given = paths
                        .iter()
                        .zip(&arrays)
                        .map(|(path, it)| format!("{} is {}", path.display(), npy::describe(it.dtype, &it.shape)));
                    error
                        .with_note(self.loc, format!("the inputs do not fit: {}", given.collect::<Vec<_>>().join("; ")))
                });
        session.check(ir, agreement).map(|()| arrays)
    }
}

impl Slot {
    fn of(ir: &Ir, ty: Type) -> Option<Slot> {
        let (passing, rank, element) = match ty.kind(ir) {
            TypeKind::Tensor { shape, element, encoding: None } => (Passing::Tensor, shape.len(), element),
            TypeKind::MemRef { shape, element, .. } => (Passing::MemRef, shape.len(), element),
            _ => (Passing::Scalar, 0, ty),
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
        Some(Slot { ty, passing, dtype: Dtype { kind, size: bits as usize / 8 }, rank })
    }

    fn check(&self, ir: &Ir, array: &Array) -> Result<(), &'static str> {
        let element = self.ty.element(ir);
        let takes_unsigned = self.dtype.kind == 'i' && (element.is_signless_int(ir) || element == Type::INDEX);
        if array.dtype != self.dtype && !(takes_unsigned && array.dtype == Dtype { kind: 'u', ..self.dtype }) {
            return Err("another element type");
        }
        let (shape, expected) = (array.signed_shape(), self.ty.ranked_shape(ir).unwrap_or_default());
        if !terrace_ir::shapes_compatible(&shape, expected) {
            return Err("another shape");
        }
        let fits = |layout: Strides| {
            matches!(layout.offset, 0 | DYNAMIC)
                && terrace_ir::shapes_compatible(&layout.strides, &Strides::row_major(&shape).strides)
        };
        if self.passing == Passing::MemRef && !self.ty.strides(ir).is_some_and(fits) {
            return Err("a row-major layout");
        }
        Ok(())
    }
}
