//! A table with an entry for each op definition, filled on demand.

use std::sync::OnceLock;

use super::OpDef;

const PAGE: usize = 256;
type Page<T> = Box<[OnceLock<T>]>;

/// A `T` for each op definition, made when first asked for. Threads share it without locking.
pub(crate) struct PerOp<T>(OnceLock<Page<Page<T>>>);

impl<T> Default for PerOp<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> PerOp<T> {
    #[inline]
    pub(crate) fn get_or_init(&self, def: &OpDef, make: impl FnOnce() -> T) -> &T {
        let number = def.number();
        self.0.get_or_init(empty_page)[number / PAGE].get_or_init(empty_page)[number % PAGE].get_or_init(make)
    }
}

fn empty_page<T>() -> Page<T> {
    (0..PAGE).map(|_| OnceLock::new()).collect()
}
