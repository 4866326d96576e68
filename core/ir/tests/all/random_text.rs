//! Seeded random files in the generic form, with every kind of builtin type, attribute and location.

use super::Random;

/// How a kind of text may be written. In a form, `$` and a letter stand for text of that kind, and `$u` for a new number.
/// The forms before the `|` hold nothing of their own kind, and end the recursion.
const KINDS: [(char, &[&str]); 12] = [
    ('n', &["0", "1", "2", "7", "100", "|"]),
    ('s', &[r#""""#, r#""a""#, r#""two words""#, r#""\22\\\n\00\E9""#, "\"é\"", r#""// {-#""#, "|"]),
    ('r', &["0.0", "-0.0", "1.5", "-2.", "0.1", "3.0e-5", "65504.0", "1.0E+2", "|"]),
    ('f', &["f16", "bf16", "f32", "f64", "f80", "f128", "tf32", "f8E5M2", "|"]),
    ('c', &["i1", "i8", "si32", "ui64", "i129", "index", "$f", "|"]),
    ('d', &["", "|", "$nx$d", "?x$d"]),
    (
        't',
        &[
            "$c",
            "none",
            "complex<$f>",
            "vector<2x[4]x$c>",
            "vector<$c>",
            "tensor<$d$c>",
            "tensor<*x$c>",
            "memref<$d$c, $n>",
            "memref<4x?x$c, strided<[?, -1], offset: $n>>",
            "!t.a<[$n], $s>",
            "|",
            "tuple<$t, $t>",
            "($t) -> ($t)",
            "() -> ($t, $t)",
            "tensor<2x$c, $a>",
        ],
    ),
    ('e', &["i", "j", "n", "$n", "|", "$e + $e", "($e) - $e", "-($e)", "($e) * 3", "($e) floordiv 4", "($e) mod n"]),
    (
        'l',
        &[
            "unknown",
            "$s:$n:$n",
            "$s:1:$n to 3:$n",
            "$s",
            "|",
            "$s($l)",
            "callsite($l at $l)",
            "fused[$l, $l]",
            "fused<$a>[$l]",
        ],
    ),
    (
        'a',
        &[
            "unit",
            "true",
            "$n",
            "-$u : i129",
            "0xFF : ui8",
            "$r : $f",
            "0x7FC1 : bf16",
            "$s",
            "$s : i8",
            "@a::@$s",
            "dense<[$r, $r]> : tensor<2x$f>",
            "dense<[[true], [false]]> : vector<2x1xi1>",
            "dense<($n, $n)> : tensor<3xcomplex<i8>>",
            "dense<[$s, $s]> : tensor<2x!t.s>",
            "dense<\"0x0102\"> : tensor<2xi8>",
            "sparse<[[0, 1]], [$r]> : tensor<2x2xf32>",
            "array<i32: $n, $n>",
            "array<f64>",
            "affine_map<(i, j)[n] -> ($e, $e)>",
            "affine_set<(i, j)[n] : ($e >= 0, $e == $e)>",
            "#t.a<$n> : i8",
            "|",
            "$t",
            "[$a, $a]",
            "{k = $a, \"$u\" = $a}",
            "distinct[$u]<$a>",
            "loc($l)",
        ],
    ),
    (
        'o',
        &[
            "\"t.plain\"() {a = $a} : () -> ()\n",
            "%v$u:2 = \"t.pair\"(%x) <{p = $a}> : (i1) -> ($t, $t) loc($l)\n",
            "|",
            "$o$o",
            "\"t.nest\"() ($b, $b) : () -> ()\n",
        ],
    ),
    (
        'b',
        &[
            "{}",
            "|",
            "{\n$o}",
            "{\n^entry(%v$u: $t loc($l)):\n$o}",
            "{\n\"t.br\"()[^b, ^a] : () -> ()\n^a(%v$u: $t):\n$o^b:\n\"t.br\"()[^a] : () -> ()\n}",
        ],
    ),
];

pub(crate) fn file(seed: u64) -> String {
    let mut text = String::new();
    expand("%x = \"t.source\"() : () -> i1\n$o$o", 6, &mut Random(seed), &mut text);
    text
}

fn expand(form: &str, depth: usize, random: &mut Random, text: &mut String) {
    let mut parts = form.split('$');
    text.extend(parts.next());
    for part in parts {
        match KINDS.iter().find(|(kind, _)| part.starts_with(*kind)) {
            Some((_, forms)) => {
                let bar = forms.iter().position(|&form| form == "|").unwrap();
                let (flat, nested) = (&forms[..bar], &forms[bar + 1..]);
                let forms = if depth == 0 || nested.is_empty() || random.below(3) > 0 { flat } else { nested };
                expand(forms[random.below(forms.len())], depth.saturating_sub(1), random, text);
            }
            None => *text += &text.len().to_string(),
        }
        *text += &part[1..];
    }
}
