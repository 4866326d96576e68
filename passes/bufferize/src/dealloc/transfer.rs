//! Freeing a buffer or handing it over, under conditions that are often known now.

use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;

/// A condition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Truth {
    Known(bool),
    /// A value of type `i1`.
    Unknown(Value),
}

impl Truth {
    pub(super) fn of(ir: &Ir, value: Value) -> Self {
        value.constant_i64(ir).map_or(Self::Unknown(value), |number| Self::Known(number != 0))
    }

    /// Whether two memrefs view the same buffer.
    pub(super) fn same_buffer(b: &mut Builder, x: Value, y: Value) -> Self {
        let [x, y] = [x, y].map(|buffer| memref::extract_aligned_pointer_as_index(b, buffer));
        Self::Unknown(arith::cmpi(b, arith::IntPredicate::Eq, x, y))
    }

    pub(super) fn value(self, b: &mut Builder) -> Value {
        match self {
            Self::Known(truth) => arith::const_int(b, Type::I1, truth.into()),
            Self::Unknown(value) => value,
        }
    }

    pub(super) fn and(self, b: &mut Builder, other: Self) -> Self {
        match (self, other) {
            (Self::Known(known), rest) | (rest, Self::Known(known)) => {
                if known {
                    rest
                } else {
                    Self::Known(false)
                }
            }
            (Self::Unknown(x), Self::Unknown(y)) => Self::Unknown(arith::andi(b, x, y)),
        }
    }

    pub(super) fn or(self, b: &mut Builder, other: Self) -> Self {
        match (self, other) {
            (Self::Known(known), rest) | (rest, Self::Known(known)) => {
                if known {
                    Self::Known(true)
                } else {
                    rest
                }
            }
            (Self::Unknown(x), Self::Unknown(y)) => Self::Unknown(arith::ori(b, x, y)),
        }
    }

    pub(super) fn and_not(self, b: &mut Builder, other: Self) -> Self {
        let negated = match other {
            Self::Known(known) => Self::Known(!known),
            Self::Unknown(value) => Self::Unknown(arith::xori(b, value, true)),
        };
        self.and(b, negated)
    }
}

/// Frees the buffer that `memref` views, if `condition` holds.
pub(super) fn free_if(b: &mut Builder, condition: Truth, memref: Value) {
    let free = |b: &mut Builder| {
        let is_view = memref.ty(b).layout(b).is_some() && memref.ty(b).strides(b).is_some();
        let whole = if is_view { memref::extract_strided_metadata(b, memref).base_buffer(b) } else { memref };
        memref::dealloc(b, whole);
    };
    match condition {
        Truth::Known(false) => {}
        Truth::Known(true) => free(b),
        Truth::Unknown(condition) => {
            scf::if_then(b, condition, free);
        }
    }
}
