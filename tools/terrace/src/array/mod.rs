//! Arrays whose element type and shape are known at run time, and NumPy's files of them.

mod npy;
mod npz;
mod text;

use std::fmt;

pub use self::npz::{Archive, Compression};

/// Why a file gives no array. It displays as the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError(String);

impl From<String> for ReadError {
    fn from(cause: String) -> Self {
        Self(cause)
    }
}

impl From<&str> for ReadError {
    fn from(cause: &str) -> Self {
        Self(cause.into())
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ReadError {}

/// An element type: [`Element::DTYPE`], or one of the two that Rust lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dtype {
    /// NumPy's letter.
    pub(crate) kind: char,
    /// In bytes.
    pub(crate) size: usize,
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.kind {
            'b' => return f.write_str("bool"),
            'i' => "int",
            'u' => "uint",
            'f' => "float",
            'c' => "complex",
            _ => "void",
        };
        write!(f, "{name}{}", self.size * 8)
    }
}

impl Dtype {
    /// IEEE half precision.
    pub const F16: Dtype = Dtype { kind: 'f', size: 2 };
    /// The upper half of an `f32`.
    pub const BF16: Dtype = Dtype { kind: 'V', size: 2 };
}

mod sealed {
    pub trait FromBytes {
        fn from_bytes(bytes: &[u8]) -> Self;
    }
}

/// A number that compiled code can take or give. `bool` is `i1`, and `index` is any integer of 64 bits.
pub trait Element: Copy + sealed::FromBytes {
    /// The type, as a value.
    const DTYPE: Dtype;
}

macro_rules! elements {
    ($($kind:literal: $($ty:ty)*;)*) => {$($(
        impl Element for $ty {
            const DTYPE: Dtype = Dtype { kind: $kind, size: size_of::<$ty>() };
        }

        impl sealed::FromBytes for $ty {
            fn from_bytes(bytes: &[u8]) -> Self {
                Self::from_ne_bytes(bytes.try_into().expect("the size was checked"))
            }
        }
    )*)*};
}

elements! {
    'i': i8 i16 i32 i64 isize;
    'u': u8 u16 u32 u64 usize;
    'f': f32 f64;
}

impl Element for bool {
    const DTYPE: Dtype = Dtype { kind: 'b', size: 1 };
}

impl sealed::FromBytes for bool {
    fn from_bytes(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }
}

/// An array of any type, in row-major order. A scalar has an empty shape. It displays as nested lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    pub(crate) dtype: Dtype,
    pub(crate) shape: Vec<usize>,
    pub(crate) data: Vec<u8>,
}

impl Array {
    /// The element type.
    pub fn dtype(&self) -> Dtype {
        self.dtype
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The elements, in this machine's byte order.
    pub fn bytes(&self) -> &[u8] {
        &self.data
    }

    /// The elements, if they are `T`s.
    pub fn into_vec<T: Element>(self) -> Option<Vec<T>> {
        (self.dtype == T::DTYPE).then(|| self.elements())
    }

    /// The bytes as `T`s, whatever the type.
    pub(crate) fn elements<T: Element>(&self) -> Vec<T> {
        self.data.chunks_exact(size_of::<T>()).map(T::from_bytes).collect()
    }
}

impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::format(self))
    }
}

/// An array's type in NumPy's words.
pub(crate) fn describe(dtype: Dtype, shape: &[usize]) -> String {
    format!("{dtype} of shape {}", tuple(shape))
}

/// Visits the offset of each element of a strided array, in row-major order.
pub(crate) fn for_each_offset(shape: &[usize], strides: &[isize], mut visit: impl FnMut(isize)) {
    if shape.contains(&0) {
        return;
    }
    let (mut position, mut offset) = (vec![0; shape.len()], 0);
    loop {
        visit(offset);
        let Some(advancing) = (0..shape.len()).rfind(|&dim| position[dim] + 1 < shape[dim]) else { return };
        for dim in advancing + 1..shape.len() {
            offset -= std::mem::take(&mut position[dim]) as isize * strides[dim];
        }
        position[advancing] += 1;
        offset += strides[advancing];
    }
}

/// A shape as Python writes it.
fn tuple(shape: &[usize]) -> String {
    let sizes: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", sizes.join(", "), if sizes.len() == 1 { "," } else { "" })
}
