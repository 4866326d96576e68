//! The pass manager: options, nesting, analyses, verification and threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use terrace_ir::Severity;
use terrace_ir::pass::{Analysis, Emitted, Pipeline, RunOptions};
use terrace_ir::prelude::*;

use super::calc::*;

fn run(ir: &mut Ir, steps: &str) -> Result<Emitted> {
    let (mut pipeline, mut emitted) = (Pipeline::new("builtin.module"), Emitted::default());
    pipeline.push_text(steps).unwrap();
    pipeline.run(ir, &RunOptions::default(), &mut emitted).map(|()| emitted)
}

#[derive(Clone, Copy, PartialEq, Debug, Enum)]
enum Level {
    Low,
    VeryHigh,
}

/// Has an option of each kind.
#[derive(Pass)]
#[pass(name = "tunable", on = "calc.func")]
struct Tunable {
    fast: bool,
    #[pass(default = "4,8")]
    tile_sizes: Vec<i64>,
    #[pass(name = "label")]
    text: Option<String>,
    #[pass(default = Level::Low)]
    level: Level,
}

impl Run for Tunable {
    fn run(&self, _: &mut Ir, _: Op, cx: &mut PassContext) -> Result<()> {
        cx.report(&format!("{} {:?} {:?} {:?}", self.fast, self.tile_sizes, self.text, self.level));
        Ok(())
    }
}

#[test]
fn options_are_read_and_written_back() {
    let report = |steps| with_ir("calc.func @f () -> () { end }", |ir, _| run(ir, steps).unwrap().text);
    assert_eq!(report("tunable"), "false [4, 8] None Low");
    let steps = "tunable{fast tile-sizes=1,-2 label='a, b' level=very_high}";
    assert_eq!(report(steps), "true [1, -2] Some(\"a, b\") VeryHigh");

    let mut pipeline = Pipeline::new("builtin.module");
    pipeline.push_text(steps).unwrap();
    let text = pipeline.push(Tunable { tile_sizes: Vec::new(), ..Tunable::default() }).to_string();
    let expected = "builtin.module(calc.func(tunable{fast=true label=\"a, b\" level=very_high tile-sizes={1,-2}},\
                    tunable{fast=false level=low tile-sizes={}}))";
    assert_eq!(text, expected);
    assert_eq!(Pipeline::parse(&text).unwrap().to_string(), text);
}

#[test]
fn bad_pipelines_are_refused() {
    let error = |text: &str| Pipeline::parse(text).err().unwrap().to_string();
    assert!(error("builtin.module(tunable)").ends_with("write `calc.func(tunable)`"));
    assert!(error("any(tunable{tile-sizes=1,x})").contains("a list, each item of which is an integer"));
    assert!(error("any(tunable,)").starts_with("unexpected text at column 13"));
    assert!(error(&"any(".repeat(5_000)).contains("limited to 100 levels"));
    assert!(error(&"any(tunable{label=')'},".repeat(5_000)).contains("limited to 100 levels"));
    assert!(error("any(tunable{label='a})").starts_with("a quote is not closed"));
    assert!(error(&format!("any(tunable{{label={}", "{(".repeat(40))).starts_with("a bracket is not closed"));
}

/// Replaces each negation by a call of a function that it declares, and marks the function that it has changed.
#[derive(Pass)]
#[pass(name = "call-runtime", on = FunctionLikeOp)]
struct CallRuntime;

impl Run for CallRuntime {
    fn run(&self, ir: &mut Ir, function: Op, cx: &mut PassContext) -> Result<()> {
        for op in function.find_all::<NegOp>(ir) {
            let (x, ty) = (op.input(ir), op.input(ir).ty(ir));
            let name = Name::new(ir, &format!("negate_{}", ty.display(ir)));
            ir.declare_symbol(function, name, move |b| {
                let body = b.new_isolated_region();
                func(b, name, Type::function(b, &[ty], &[ty]), body);
            });
            let b = &mut Builder::before(ir, *op);
            let call = InvokeOp::build(b, Attr::symbol_ref(b, name), &[x], &[ty]);
            b.replace_op_with(*op, *call);
        }
        ir.set_attr(function, "calc.lowered", Some(Attr::UNIT));
        cx.emit(Diagnostic::new(Severity::Remark, function.loc(ir), function.symbol_name(ir).unwrap().as_str(ir)));
        Ok(())
    }
}

fn many_functions(ops_each: usize) -> String {
    let function = |number: usize| {
        let ty = format!("i{}", 1 + number * 7 % 61);
        let ops: String = (0..ops_each).map(|op| format!("%{op} = neg %x : {ty}\n")).collect();
        format!("calc.func @f{number} ({ty}) -> () {{ ^entry(%x: {ty}): {ops} end }}\n")
    };
    (0..300).map(function).collect()
}

fn with_threads<T: Send>(count: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}

#[test]
fn the_outcome_is_the_same_for_any_number_of_threads() {
    let text = many_functions(5);
    let outcome = || {
        with_ir(&text, |ir, root| {
            let remarks: Vec<_> =
                run(ir, "call-runtime").unwrap().diagnostics.iter().map(|it| it.to_string()).collect();
            (root.display(ir).to_string(), remarks)
        })
    };
    let alone = with_threads(1, outcome);
    assert_eq!((alone.0.matches("calc.func @negate_").count(), alone.0.matches("calc.lowered").count()), (61, 300));
    [2, 7].into_iter().for_each(|count| assert!(with_threads(count, outcome) == alone));
}

/// Erases the terminator of each function whose name ends in 7.
#[derive(Pass)]
#[pass(name = "vandalize", on = "calc.func")]
struct Vandalize;

impl Run for Vandalize {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        if function.symbol_name(ir).unwrap().as_str(ir).ends_with('7') {
            ir.erase_op(*function.find_all::<EndOp>(ir)[0]);
            ir.set_loc(function.walk(ir).last().unwrap(), function.loc(ir));
        }
        Ok(())
    }
}

#[test]
fn the_first_function_that_a_pass_breaks_is_reported() {
    let text = many_functions(70);
    with_threads(4, || {
        with_ir(&text, |ir, root| {
            let error = run(ir, "vandalize").unwrap_err();
            assert_eq!(error.loc, ir.symbol_in(root, Name::new(ir, "f7")).unwrap().loc(ir));
            assert_eq!(error.notes[0].1, "the IR became invalid in the pass 'vandalize'");
            assert_eq!(terrace_ir::verify(ir, root).unwrap_err().loc, error.loc);
        });
    });
}

#[test]
fn a_broken_function_is_found_in_one_of_many_small_modules() {
    let module =
        |name| format!("module {{ calc.func @f{name} (i8) -> () {{ ^entry(%x: i8): %0 = neg %x : i8 end }} }}\n");
    let text = [1, 2, 7, 3].map(module).concat();
    with_ir(&text, |ir, root| {
        let error = run(ir, "builtin.module(calc.func(vandalize))").unwrap_err();
        assert_eq!(error.notes[0].1, "the IR became invalid in the pass 'vandalize'");
        assert_eq!(terrace_ir::verify(ir, root).unwrap_err().loc, error.loc);
    });
}

/// Tells how many were computed before it.
struct Serial(usize);

impl Analysis for Serial {
    fn compute(_: &Ir, _: Op) -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Reports which analysis it got.
#[derive(Pass)]
#[pass(name = "probe")]
struct Probe {
    edit: bool,
    preserve: bool,
}

impl Run for Probe {
    fn run(&self, ir: &mut Ir, op: Op, cx: &mut PassContext) -> Result<()> {
        let serial = cx.analysis::<Serial>(ir).0;
        cx.report(&serial.to_string());
        if self.edit {
            constant(&mut Builder::before(ir, *op.find_all::<EndOp>(ir)[0]), Attr::TRUE);
        }
        if self.preserve {
            cx.preserve::<Serial>();
        }
        Ok(())
    }
}

#[test]
fn an_analysis_lasts_until_a_change_that_does_not_preserve_it() {
    let steps = "probe, probe{edit preserve}, probe{edit}, probe, calc.func(probe{edit preserve}, probe), probe";
    assert_eq!(with_ir("calc.func @f () -> () { end }", |ir, _| run(ir, steps).unwrap().text), "0001223");
}
