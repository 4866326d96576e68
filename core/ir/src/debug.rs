//! `Debug` for the public types that hold closures, large tables or inner numbers.

use std::fmt;

use crate::analysis::dataflow::{BackwardFacts, ForwardFacts};
use crate::analysis::{Cfg, Dominance, Dominators, Reversed};
use crate::conversion::{ConversionSet, Converter, Target, TypeConverter};
use crate::def::{AttrOf, Folded, Implementation, Slot, TypeOf};
use crate::parse::{AffineOperands, Argument, Bindings, Parser, Signature, SourceMap, Unresolved};
use crate::pass::{PassContext, Pipeline, RunOptions};
use crate::print::{Arguments, Printer};
use crate::rewrite::{ConstantPool, PatternSet};
use crate::{Builder, Context, Ir, ResultIter, Results, SideTable, Store, Walk};

/// Shows only the name of each type.
macro_rules! opaque {
    ($($name:ident $(<$($parameter:tt),*>)?),* $(,)?) => {$(
        impl$(<$($parameter),*>)? fmt::Debug for $name$(<$($parameter),*>)? {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

opaque! {
    Store, Context<'c>, Ir<'c>, Builder<'a, 'c>, Walk<'a, 'c>, ResultIter, SideTable<H, V>,
    AttrOf<C>, TypeOf<C>, Slot<T>, Folded, Implementation,
    Unresolved, Argument, Signature, AffineOperands,
    Parser<'s, 'c>, Bindings<'a>, SourceMap<'s>, Printer<'a>, Arguments<'a>,
    Cfg<'a, 'c>, Reversed<N>, Dominance, Dominators<N>, BackwardFacts<F>, ForwardFacts<F>,
    PatternSet, ConstantPool, ConversionSet, Converter<'a, 't, 'c>, Target<'a>, TypeConverter,
    PassContext, Pipeline, RunOptions<'a>,
}

impl fmt::Debug for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
