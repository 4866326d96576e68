//! The cases of `index`. It has no small width, so it is tried around the edges of its two widths, and must be right in both.

use super::{INTEGER_PREDICATES, Template, canonicalize_all, fold_constants};

const WRAP: i64 = 1 << 32;

#[rustfmt::skip]
pub(super) const EDGES: [i64; 24] = [
    0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 33, 63, 64, WRAP / 2 - 1, WRAP / 2, -WRAP / 2, -WRAP / 2 - 1,
    WRAP - 1, WRAP, WRAP + 1, -WRAP, i64::MAX, i64::MIN, 0x1234_5678_9abc_def1,
];

const OPS: &str =
    "add sub mul divs divu ceildivs ceildivu floordivs rems remu maxs maxu mins minu shl shrs shru and or xor";

fn binary_ops() -> Vec<Template> {
    let op = |text, result| Template { text, operand: "index", results: vec![result] };
    let comparisons = INTEGER_PREDICATES.split(' ').map(|predicate| op(format!("index.cmp {predicate}($a, $b)"), "i1"));
    OPS.split(' ').map(|name| op(format!("index.{name} $a, $b"), "index")).chain(comparisons).collect()
}

pub(super) fn constants() {
    let mut ops = binary_ops();
    for name in ["casts", "castu"] {
        let cast =
            |from, to| Template { text: format!("index.{name} $a : {from} to {to}"), operand: from, results: vec![to] };
        ops.extend(["i1", "i9", "i64"].into_iter().flat_map(|ty| [cast("index", ty), cast(ty, "index")]));
    }
    fold_constants(&ops);
}

pub(super) fn patterns() {
    let (constant, mut functions) = (|name, value| format!("{name} = index.constant {value}\n"), Vec::new());
    for op in binary_ops() {
        let mut add = |before: &str, a, b| functions.push(op.function(["index"; 2], before, a, b));
        add("", "%x", "%x");
        add(&(constant("%c", 0) + "%i = index.sub %x, %y\n"), "%i", "%c");
        add(&(constant("%c", 0) + "%i = index.sub %x, %y\n"), "%c", "%i");
        for (position, first) in EDGES.into_iter().enumerate() {
            add(&constant("%c", first), "%x", "%c");
            add(&constant("%c", first), "%c", "%x");
            for &second in EDGES.iter().skip(position % 4).step_by(4).filter(|_| op.results == ["index"]) {
                add(&(constant("%c", first) + &constant("%d", second) + &op.line("%i", "%x", "%c")), "%i", "%d");
            }
        }
    }
    canonicalize_all(&functions);
}
