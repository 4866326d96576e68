//! Finding dialects, and their ops, types and attributes, by name.

use super::Context;
use crate::def::{AttrDef, Dialect, OpDef, TypeDef};

impl<'c> Context<'c> {
    /// The known dialects, sorted by name.
    pub fn dialects(&self) -> &'c [&'static Dialect] {
        &self.store.dialects
    }

    /// The dialect called `name`.
    pub fn find_dialect(&self, name: &str) -> Option<&'static Dialect> {
        self.dialects().iter().copied().find(|dialect| dialect.name == name)
    }

    /// The op with the full name `name`, such as `arith.addi`.
    pub fn find_op(&self, name: &str) -> Option<&'static OpDef> {
        self.dialect_of(name)?.find_op(name)
    }

    /// The dialect type with the full name `name`, such as `llvm.ptr`.
    pub fn find_type(&self, name: &str) -> Option<&'static TypeDef> {
        self.dialect_of(name)?.types().iter().copied().find(|def| def.name == name)
    }

    /// The dialect attribute with the full name `name`, such as `arith.fastmath`.
    pub fn find_attr(&self, name: &str) -> Option<&'static AttrDef> {
        self.dialect_of(name)?.attrs().iter().copied().find(|def| def.name == name)
    }

    fn dialect_of(&self, full_name: &str) -> Option<&'static Dialect> {
        self.find_dialect(full_name.split_once('.')?.0)
    }
}
