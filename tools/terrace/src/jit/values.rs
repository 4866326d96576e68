//! The Rust types that compiled functions take and give.

#![allow(unsafe_code, reason = "slices of elements are viewed as bytes")]

use std::fmt;

use super::{Array, Dtype, Element};

/// One argument: a number, a borrowed slice, array or `Vec` of [`Element`]s, or an [`Array`]. Nothing is copied.
///
/// A tensor takes any borrow, and a memref a mutable one. Elements are in row-major order. Their number gives the
/// shape if at most one dimension is dynamic; otherwise use [`Input::shaped`].
pub struct Input<'a> {
    pub(super) dtype: Dtype,
    /// `None` for a slice whose shape follows from the parameter.
    pub(super) shape: Option<Vec<usize>>,
    pub(super) data: Data<'a>,
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("dtype", &self.dtype).field("shape", &self.shape).finish_non_exhaustive()
    }
}

pub(super) enum Data<'a> {
    Number(u64),
    Shared(&'a [u8]),
    Exclusive(&'a mut [u8]),
}

impl<'a> Input<'a> {
    /// Elements with an explicit shape: `Input::shaped(&data, &[2, 3])`.
    pub fn shaped(elements: impl Into<Input<'a>>, shape: &[usize]) -> Self {
        Self { shape: Some(shape.to_vec()), ..elements.into() }
    }

    /// Elements of a type that is known only at run time, or that Rust lacks, such as `f16`.
    pub fn from_bytes(dtype: Dtype, shape: &[usize], bytes: &'a mut [u8]) -> Self {
        Self { dtype, shape: Some(shape.to_vec()), data: Data::Exclusive(bytes) }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        match &self.data {
            Data::Number(bits) => &bytes_of(std::slice::from_ref(bits))[..self.dtype.size],
            Data::Shared(bytes) => bytes,
            Data::Exclusive(bytes) => bytes,
        }
    }
}

pub(super) fn bytes_of<T: Element>(elements: &[T]) -> &[u8] {
    // SAFETY: elements have no padding.
    unsafe { std::slice::from_raw_parts(elements.as_ptr().cast(), size_of_val(elements)) }
}

impl<T: Element> From<T> for Input<'_> {
    fn from(number: T) -> Self {
        let bits = bytes_of(&[number]).iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Self { dtype: T::DTYPE, shape: Some(Vec::new()), data: Data::Number(bits) }
    }
}

impl<'a, T: Element> From<&'a [T]> for Input<'a> {
    fn from(elements: &'a [T]) -> Self {
        Self { dtype: T::DTYPE, shape: None, data: Data::Shared(bytes_of(elements)) }
    }
}

impl<'a, T: Element> From<&'a mut [T]> for Input<'a> {
    fn from(elements: &'a mut [T]) -> Self {
        // SAFETY: any bytes are an element, but for `bool`, whose bytes a call makes 0 or 1 again before it returns.
        let bytes = unsafe { std::slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), size_of_val(elements)) };
        Self { dtype: T::DTYPE, shape: None, data: Data::Exclusive(bytes) }
    }
}

macro_rules! inputs_through_slices {
    ($([$($generics:tt)*] $container:ty),*) => {$(
        impl<'a, T: Element, $($generics)*> From<&'a $container> for Input<'a> {
            fn from(elements: &'a $container) -> Self {
                elements.as_slice().into()
            }
        }

        impl<'a, T: Element, $($generics)*> From<&'a mut $container> for Input<'a> {
            fn from(elements: &'a mut $container) -> Self {
                elements.as_mut_slice().into()
            }
        }
    )*};
}

inputs_through_slices!([] Vec<T>, [const N: usize] [T; N]);

impl<'a> From<&'a Array> for Input<'a> {
    fn from(array: &'a Array) -> Self {
        Self { dtype: array.dtype, shape: Some(array.shape.clone()), data: Data::Shared(&array.data) }
    }
}

impl<'a> From<&'a mut Array> for Input<'a> {
    fn from(array: &'a mut Array) -> Self {
        Self::from_bytes(array.dtype, &array.shape, &mut array.data)
    }
}

/// All arguments of a call: a tuple of what converts to [`Input`], one such thing, or a `Vec<Input>`.
pub trait Inputs<'a> {
    /// The arguments in order.
    fn into_inputs(self) -> Vec<Input<'a>>;
}

impl<'a, T: Into<Input<'a>>> Inputs<'a> for T {
    fn into_inputs(self) -> Vec<Input<'a>> {
        vec![self.into()]
    }
}

impl<'a> Inputs<'a> for Vec<Input<'a>> {
    fn into_inputs(self) -> Vec<Input<'a>> {
        self
    }
}

/// One result: an [`Element`] for a scalar, a `Vec` of them for a tensor or memref, or an [`Array`] for anything.
pub trait Output: Sized {
    /// The element type and whether it stands alone, or `None` to take any result.
    #[doc(hidden)]
    const FORM: Option<(Dtype, bool)>;

    /// `array` has the form.
    #[doc(hidden)]
    fn from_array(array: Array) -> Self;
}

impl<T: Element> Output for T {
    const FORM: Option<(Dtype, bool)> = Some((T::DTYPE, true));

    fn from_array(array: Array) -> Self {
        T::from_bytes(&array.data)
    }
}

impl<T: Element> Output for Vec<T> {
    const FORM: Option<(Dtype, bool)> = Some((T::DTYPE, false));

    fn from_array(array: Array) -> Self {
        array.elements()
    }
}

impl Output for Array {
    const FORM: Option<(Dtype, bool)> = None;

    fn from_array(array: Array) -> Self {
        array
    }
}

/// All results of a call: a tuple of [`Output`]s, one `Output`, or a `Vec<Array>` for any number.
pub trait Outputs: Sized {
    /// The form of each result, or `None` for any number of them.
    #[doc(hidden)]
    const FORMS: Option<&'static [Option<(Dtype, bool)>]>;

    /// `arrays` have the forms.
    #[doc(hidden)]
    fn from_arrays(arrays: Vec<Array>) -> Self;
}

impl<T: Output> Outputs for T {
    const FORMS: Option<&'static [Option<(Dtype, bool)>]> = Some(&[T::FORM]);

    fn from_arrays(arrays: Vec<Array>) -> Self {
        <(T,)>::from_arrays(arrays).0
    }
}

impl Outputs for Vec<Array> {
    const FORMS: Option<&'static [Option<(Dtype, bool)>]> = None;

    fn from_arrays(arrays: Vec<Array>) -> Self {
        arrays
    }
}

macro_rules! tuples {
    () => {
        tuples!(@one);
    };
    ($first:ident $($rest:ident)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
    (@one $($name:ident)*) => {
        impl<'a, $($name: Into<Input<'a>>),*> Inputs<'a> for ($($name,)*) {
            #[allow(non_snake_case, reason = "each element is named for its type")]
            fn into_inputs(self) -> Vec<Input<'a>> {
                let ($($name,)*) = self;
                vec![$($name.into()),*]
            }
        }

        impl<$($name: Output),*> Outputs for ($($name,)*) {
            const FORMS: Option<&'static [Option<(Dtype, bool)>]> = Some(&[$($name::FORM),*]);

            #[allow(unused, clippy::unused_unit, reason = "one of the tuples is empty")]
            fn from_arrays(arrays: Vec<Array>) -> Self {
                let mut arrays = arrays.into_iter();
                ($($name::from_array(arrays.next().expect("the results were counted")),)*)
            }
        }
    };
}

tuples!(A B C D E F G H I J K L);
