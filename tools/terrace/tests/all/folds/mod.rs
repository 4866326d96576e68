//! Holds the folds and patterns of `arith`, `math` and `index` against an independent evaluation, on every input of
//! small types.

mod index;
mod math;
mod reference;

use std::collections::BTreeMap;

use terrace::numeric::Float;
use terrace::parse::{ParseOptions, Source, parse_module};
use terrace::pass::{Emitted, Pipeline, RunOptions};
use terrace::prelude::*;

use self::reference::{Bits, Step};
use crate::Test;

pub(crate) const TESTS: &[Test] = &[
    ("folds: integer constants", || ["i1", "i2", "i3", "i5"].iter().for_each(|ty| fold_constants(&binary_ops(ty)))),
    ("folds: float constants", || fold_constants(&binary_ops("f8E5M2"))),
    ("folds: casts of constants", || fold_constants(&TYPES.iter().flat_map(|ty| casts(ty)).collect::<Vec<_>>())),
    ("folds: one unknown operand", one_unknown_operand),
    ("folds: pairs of integer ops", pairs_of_integer_ops),
    ("folds: casts before other ops", casts_before_other_ops),
    ("folds: math on integers", math::integers),
    ("folds: math that is exact", math::exact_functions),
    ("folds: math that is rounded", math::rounded_functions),
    ("folds: index constants", index::constants),
    ("folds: index patterns", index::patterns),
];

const INTEGER_OPS: &str = "addi subi muli divsi divui ceildivsi ceildivui floordivsi remsi remui andi ori xori shli shrsi \
    shrui maxsi maxui minsi minui mulsi_extended mului_extended";
const FLOAT_OPS: &str = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf";
const INTEGER_PREDICATES: &str = "eq ne slt sle sgt sge ult ule ugt uge";
const FLOAT_PREDICATES: &str = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";
const TYPES: &[&str] = &["i1", "i3", "i5", "i9", "f8E5M2", "f8E4M3", "f16"];

/// An op as text, in which `$a`, `$b` and `%z` stand for its operands. Its dialect is `arith` unless it names one.
struct Template {
    text: String,
    operand: &'static str,
    results: Vec<&'static str>,
}

impl Template {
    /// The op, with its results named `name#0` and so on.
    fn line(&self, name: &str, a: &str, b: &str) -> String {
        let dialect = if self.text.contains('.') { "" } else { "arith." };
        format!("{name}:{} = {dialect}{}\n", self.results.len(), self.text.replace("$a", a).replace("$b", b))
    }

    /// A function of `%x`, `%y` and `%z` that runs `before`, then this op, and returns its results.
    fn function(&self, parameters: [&str; 2], before: &str, a: &str, b: &str) -> String {
        let names: Vec<_> = (0..self.results.len()).map(|position| format!("%r#{position}")).collect();
        let ([x, y], line, types) = (parameters, self.line("%r", a, b), self.results.join(", "));
        format!(
            "func.func @f(%x: {x}, %y: {y}, %z: {y}) -> ({types}) {{\n{before}{line}return {} : {types}\n}}",
            names.join(", ")
        )
    }
}

fn binary_ops(ty: &'static str) -> Vec<Template> {
    let op = |text: String, results: &[&'static str]| Template { text, operand: ty, results: results.to_vec() };
    let is_float = ty.starts_with('f');
    let (names, compare, predicates) =
        if is_float { (FLOAT_OPS, "cmpf", FLOAT_PREDICATES) } else { (INTEGER_OPS, "cmpi", INTEGER_PREDICATES) };
    let plain =
        |name: &str| op(format!("{name} $a, $b : {ty}"), &[ty; 2][..1 + usize::from(name.ends_with("extended"))]);
    let mut ops: Vec<_> = names.split_whitespace().map(plain).collect();
    ops.extend(predicates.split(' ').map(|predicate| op(format!("{compare} {predicate}, $a, $b : {ty}"), &["i1"])));
    if !is_float {
        ops.push(op(format!("addui_extended $a, $b : {ty}, i1"), &[ty, "i1"]));
        for flag in ["nsw", "nuw"] {
            ops.extend(
                ["addi", "subi", "muli"].map(|name| op(format!("{name} $a, $b overflow<{flag}> : {ty}"), &[ty])),
            );
        }
    }
    ops
}

fn width(ty: &str) -> u32 {
    ty[1..].split('E').next().unwrap().parse().unwrap()
}

fn casts(from: &'static str) -> Vec<Template> {
    let to_type = |&to: &&'static str| {
        let names: &[_] = match (&from[..1], &to[..1], width(from).cmp(&width(to)) as i8) {
            ("i", "f", _) => &["sitofp", "uitofp"],
            ("f", "i", _) => &["fptosi", "fptoui"],
            ("i", _, -1) => &["extsi", "extui"],
            ("i", _, 1) => &["trunci"],
            (_, _, -1) => &["extf"],
            (_, _, 1) => &["truncf"],
            _ => &[],
        };
        names.iter().map(move |name| Template {
            text: format!("{name} $a : {from} to {to}"),
            operand: from,
            results: vec![to],
        })
    };
    let negation = Template { text: format!("negf $a : {from}"), operand: from, results: vec![from] };
    TYPES.iter().flat_map(to_type).chain(from.starts_with('f').then_some(negation)).collect()
}

fn parse<'c>(ctx: &Context<'c>, function: &str) -> (Ir<'c>, Block) {
    let ir = parse_module(ctx, Source::new("case", function), &ParseOptions::default()).expect(function);
    terrace::verify(&ir, ir.root()).expect(function);
    let body = ir.root().find_all::<FunctionLikeOp>(&ir)[0].region_at(&ir, 0).block(&ir);
    (ir, body)
}

/// The bits that are tried for one of `count` unknown values: all that `ty` has, unless that makes too many cases.
fn samples(ctx: &Context, ty: Type, count: usize) -> Vec<u64> {
    match ty.bit_width(ctx).unwrap() {
        32.. => index::EDGES.iter().map(|&edge| edge as u64).collect(),
        8 if count > 2 => SPECIAL_FLOATS.iter().copied().chain((3..256).step_by(13)).collect(),
        width => (0..1 << width).collect(),
    }
}

/// Every combination of samples for these values.
fn all_inputs(ir: &Ir, values: &[Value]) -> Vec<Vec<u64>> {
    let count = values.iter().filter(|value| !value.is_unused(ir)).count();
    values.iter().fold(vec![Vec::new()], |rows, value| {
        let samples = if value.is_unused(ir) { vec![0] } else { samples(ir, value.ty(ir), count) };
        rows.iter().flat_map(|row| samples.iter().map(move |&bits| [row, &[bits][..]].concat())).collect()
    })
}

/// The widths of `index` for which a function must stay the same.
fn index_widths(function: &str) -> &'static [u32] {
    if function.contains("index") { &[32, 64] } else { &[64] }
}

/// Folds each op on all constants. A fold may decline, but must not decline everything.
fn fold_constants(ops: &[Template]) {
    let store = terrace::Store::new(terrace::DIALECTS);
    for template in ops {
        let (ir, body) = &parse(&store.context(), &template.function([template.operand; 2], "", "%x", "%y"));
        let op = body.first_op(ir).unwrap();
        let steps: Vec<_> =
            index_widths(&template.text).iter().map(|&width| (Step::of(ir, op, width), width)).collect();
        let ty = op.operand(ir, 0).ty(ir);
        let attr = |bits: u64| match ty.float_format(ir) {
            Some(format) => Attr::from_float(ir, Float::from_bits(format, bits.into())),
            None => Attr::int(ir, ty, bits as i64),
        };
        let (mut attrs, mut folds) = (BTreeMap::new(), 0);
        for input in all_inputs(ir, op.operands(ir)) {
            let constants: Vec<_> =
                input.iter().map(|&bits| Some(*attrs.entry(bits).or_insert_with(|| attr(bits)))).collect();
            let results = match op.fold_with(ir, &constants) {
                Some(Folded::Value(value)) => vec![FoldResult::Value(value)],
                Some(Folded::Attr(attr)) => vec![FoldResult::Attr(attr)],
                Some(Folded::Results(results)) => results,
                _ => continue,
            };
            folds += 1;
            for (position, result) in results.into_iter().enumerate() {
                let found = match result {
                    FoldResult::Attr(attr) => attr,
                    FoldResult::Value(value) => constants[usize::from(value != body.arg(ir, 0))].unwrap(),
                };
                for (step, width) in &steps {
                    let cut =
                        |&bits: &u64| Some(if ty == Type::INDEX { bits & u64::MAX >> (64 - width) } else { bits });
                    let operands: Vec<_> = input.iter().map(cut).collect();
                    let (found, expected) =
                        (reference::constant(ir, found, *width), step.evaluate(&operands, position));
                    assert!(
                        expected.is_none() || found == expected,
                        "{} on {operands:?}: {found:?}, expected {expected:?}",
                        template.text
                    );
                }
            }
        }
        assert!(folds > 0, "{} never folds", template.text);
    }
}

/// Canonicalizes each function. Wherever its results were defined, they must stay the same.
fn canonicalize_all(functions: &[String]) {
    let store = terrace::Store::new(terrace::DIALECTS);
    let pipeline = Pipeline::parse("builtin.module(canonicalize)").unwrap();
    let (mut changed, mut wrong) = (0, Vec::new());
    for function in functions {
        let ((old, old_body), (mut new, new_body)) =
            (parse(&store.context(), function), parse(&store.context(), function));
        let version = new.version(new_body);
        pipeline.run(&mut new, &RunOptions::default(), &mut Emitted::default()).expect(function);
        if new.version(new_body) == version {
            continue;
        }
        changed += 1;
        let inputs = all_inputs(&old, old_body.args(&old));
        let outcomes = index_widths(function).iter().flat_map(|&width| {
            reference::run(&old, old_body, &inputs, width)
                .into_iter()
                .zip(reference::run(&new, new_body, &inputs, width))
        });
        let differs = |(old, new): &(Vec<_>, Vec<_>)| {
            old.iter().zip(new).any(|(old, new): (&Bits, &Bits)| old.is_some() && old != new)
        };
        if let Some((input, outcome)) = inputs.iter().cycle().zip(outcomes).find(|(_, outcome)| differs(outcome)) {
            wrong.push(format!(
                "{function}\nbecame\n{}\nand on {input:?} they give {outcome:?}",
                new.root().display(&new)
            ));
        }
    }
    assert!(wrong.is_empty(), "{} are wrong, such as\n{}", wrong.len(), wrong[..wrong.len().min(5)].join("\n\n"));
    assert!(changed > functions.len() / 20, "only {changed} functions changed");
}

fn constant(name: &str, ty: &str, bits: u64) -> String {
    format!("{name} = arith.constant {bits:#x} : {ty}\n")
}

/// Zeros, the least, ones, two, the greatest, infinities and a NaN of `f8E5M2`.
const SPECIAL_FLOATS: [u64; 11] = [0x00, 0x80, 0x01, 0x3c, 0xbc, 0x40, 0x7b, 0xfb, 0x7c, 0xfc, 0x7e];

fn one_unknown_operand() {
    let mut functions = Vec::new();
    for (ty, constants) in [("i1", vec![0, 1]), ("i4", (0..16).collect()), ("f8E5M2", SPECIAL_FLOATS.to_vec())] {
        for op in binary_ops(ty) {
            functions.push(op.function([ty; 2], "", "%x", "%x"));
            for before in constants.iter().map(|&bits| constant("%c", ty, bits)) {
                functions.extend([("%x", "%c"), ("%c", "%x")].map(|(a, b)| op.function([ty; 2], &before, a, b)));
            }
        }
    }
    canonicalize_all(&functions);
}

fn pairs_of_integer_ops() {
    let (ops, mut functions) = (binary_ops("i3"), Vec::new());
    let inners = ops.iter().filter(|op| op.results == ["i3"]);
    for (count, (inner, outer)) in inners.flat_map(|inner| ops.iter().map(move |outer| (inner, outer))).enumerate() {
        let mut add = |constants: &str, [a, b, c, d]: [&str; 4]| {
            functions.push(outer.function(["i3"; 2], &format!("{constants}{}", inner.line("%i", a, b)), c, d));
        };
        [["%x", "%y", "%i", "%x"], ["%x", "%y", "%i", "%y"], ["%x", "%y", "%x", "%i"]]
            .into_iter()
            .for_each(|it| add("", it));
        // Only sums, products and bitwise ops are regrouped, so only they get every pair of constants.
        let regroups =
            |op: &Template| ["addi", "subi", "muli", "andi", "ori", "xori"].iter().any(|it| op.text.starts_with(it));
        for pair in if regroups(inner) && regroups(outer) { 0..64 } else { count % 64..count % 64 + 1 } {
            let constants = constant("%c", "i3", pair as u64 / 8) + &constant("%d", "i3", pair as u64 % 8);
            let (inner, outer) = ([["%x", "%c"], ["%c", "%x"]], [["%i", "%d"], ["%d", "%i"]]);
            let ([a, b], [c, d]) = (inner[(pair + pair / 8) % 2], outer[(pair / 2 + pair / 16) % 2]);
            add(&constants, [a, b, c, d]);
        }
    }
    canonicalize_all(&functions);
}

fn casts_before_other_ops() {
    let mut functions = Vec::new();
    for first in TYPES.iter().filter(|ty| width(ty) < 16).flat_map(|ty| casts(ty)) {
        let (from, middle) = ([first.operand; 2], first.results[0]);
        let (x, y) = (first.line("%i", "%x", ""), first.line("%j", "%y", ""));
        functions.extend(casts(middle).iter().map(|second| second.function(from, &x, "%i", "")));
        if first.operand == "i3" && middle == "i5" {
            functions.extend(binary_ops(middle).iter().map(|op| op.function(from, &format!("{x}{y}"), "%i", "%j")));
        }
        if first.operand == "i3" && middle == "f8E5M2" {
            for before in
                SPECIAL_FLOATS.iter().chain(&[0x3e, 0xbe, 0x44]).map(|&bits| x.clone() + &constant("%c", middle, bits))
            {
                functions.extend(binary_ops(middle).iter().map(|op| op.function(from, &before, "%i", "%c")));
            }
        }
    }
    canonicalize_all(&functions);
}
