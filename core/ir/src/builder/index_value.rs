//! Sizes, offsets and strides that are known now or only at run time.

use crate::{DYNAMIC, Ir, Value};

/// A number, or a value of type `index`.
///
/// An op holds a list of these as an array with [`DYNAMIC`] in place of each value, and the values as operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IndexValue {
    /// Known now.
    Static(i64),
    /// Known at run time.
    Dynamic(Value),
}

impl From<i64> for IndexValue {
    fn from(number: i64) -> Self {
        Self::Static(number)
    }
}

impl From<Value> for IndexValue {
    fn from(value: Value) -> Self {
        Self::Dynamic(value)
    }
}

impl IndexValue {
    /// The list that an op holds as `statics` and `dynamics`, which have a value per [`DYNAMIC`].
    ///
    /// # Panics
    /// If `dynamics` is too short.
    pub fn merge(statics: &[i64], dynamics: &[Value]) -> Vec<Self> {
        let mut dynamics = dynamics.iter();
        let mut next = || Self::Dynamic(*dynamics.next().expect("a value for each dynamic entry"));
        statics.iter().map(|&number| if number == DYNAMIC { next() } else { Self::Static(number) }).collect()
    }

    /// The array and the operands in which an op holds `list`.
    pub fn split(list: &[Self]) -> (Vec<i64>, Vec<Value>) {
        (list.iter().map(|it| it.or_dynamic()).collect(), list.iter().filter_map(|it| it.as_value()).collect())
    }

    /// The number, or [`DYNAMIC`].
    pub fn or_dynamic(self) -> i64 {
        self.as_static().unwrap_or(DYNAMIC)
    }

    /// The number, if it is held as one.
    pub fn as_static(self) -> Option<i64> {
        if let Self::Static(number) = self { Some(number) } else { None }
    }

    /// The value, if it is held as one.
    pub fn as_value(self) -> Option<Value> {
        if let Self::Dynamic(value) = self { Some(value) } else { None }
    }

    /// The number, also if it is a value that a constant op defines.
    pub fn constant(self, ir: &Ir) -> Option<i64> {
        match self {
            Self::Static(number) => Some(number),
            Self::Dynamic(value) => value.constant_i64(ir),
        }
    }

    /// The same index, static if it is a constant.
    pub fn folded(self, ir: &Ir) -> Self {
        self.constant(ir).filter(|&number| number != DYNAMIC).map_or(self, Self::Static)
    }

    /// Like [`folded`](Self::folded), but a negative constant stays a value, since no type or slice may hold it.
    pub fn folded_size(self, ir: &Ir) -> Self {
        self.constant(ir).filter(|&number| number >= 0).map_or(self, Self::Static)
    }
}
