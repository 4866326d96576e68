//! Extracting from a long chain of inserts, as a large vector is once it has been unrolled.
//!
//! If each extraction searched the chain on its own, taking the vector apart would take quadratic time. So the fold leaves
//! a long search to a pattern, which makes it once for all extractions from the same vector.

use std::collections::BTreeMap;
use std::ops::Bound;

use terrace_ir::prelude::*;

use crate::{ExtractOp, InsertOp};

/// The most inserts that one extraction passes on its own.
const NEAR: usize = 128;

/// The inserts at known positions that have made `vector`, the latest first.
fn inserts(ir: &Ir, vector: Value) -> impl Iterator<Item = InsertOp> {
    let maker = |value: Value| value.defined_by::<InsertOp>(ir).filter(|insert| insert.is_plain(ir));
    std::iter::successors(maker(vector), move |insert| maker(insert.dest(ir)))
}

fn is_plain(ir: &Ir, extract: ExtractOp) -> bool {
    extract.static_position(ir).iter().all(|&index| index >= 0)
}

/// Whether more than [`NEAR`] inserts at other positions come after the one that `extract` reads.
pub(crate) fn is_far_from_its_part(ir: &Ir, extract: ExtractOp) -> bool {
    let position = extract.static_position(ir);
    let is_elsewhere = |insert: &InsertOp| insert.static_position(ir).iter().zip(position).any(|(a, b)| a != b);
    is_plain(ir, extract) && inserts(ir, extract.source(ir)).take_while(is_elsewhere).nth(NEAR).is_some()
}

/// Makes each extraction from one vector read the latest insert that concerns it, or else the start of the chain.
pub struct SkipInserts;

impl Pattern for SkipInserts {
    type Root = ExtractOp;
    type Match = ();

    fn find(&self, ir: &Ir, extract: ExtractOp) -> Result<(), Declined> {
        require(is_far_from_its_part(ir, extract), "the fold finds the part")
    }

    fn apply(&self, b: &mut Builder, extract: ExtractOp, (): ()) -> Result<()> {
        let mut source = extract.source(b);
        let mut waiting: BTreeMap<&[i64], Vec<ExtractOp>> = BTreeMap::new();
        for user in source.uses(b).filter_map(|it| it.op.cast(b)).filter(|&user| is_plain(b, user)) {
            waiting.entry(user.static_position(b)).or_default().push(user);
        }
        let mut found = Vec::new();
        for insert in inserts(b, source) {
            let at = insert.static_position(b);
            let later = waiting.range::<[i64], _>((Bound::Included(at), Bound::Unbounded)).map(|it| *it.0);
            let inside: Vec<&[i64]> = later.take_while(|position| position.starts_with(at)).collect();
            for position in (0..at.len()).map(|length| &at[..length]).chain(inside) {
                found.extend(waiting.remove(position).map(|users| (users, source)));
            }
            source = insert.dest(b);
            if waiting.is_empty() {
                break;
            }
        }
        found.extend(waiting.into_values().map(|users| (users, source)));
        for (users, source) in found {
            users.into_iter().for_each(|user| user.set_source(b, source));
        }
        Ok(())
    }
}
