//! Promises of the Rust API that no other test would miss.

use std::collections::HashSet;
use std::process::{Command, ExitCode};

use terrace::passes::pipelines;
use terrace::passes::transforms::Canonicalizer;
use terrace::prelude::*;
use terrace::{Store, arith, conversion, jit, pass};

use crate::Test;
use crate::sandbox::Sandbox;

pub(crate) const TESTS: &[Test] = &[
    ("api: stores, passes and functions cross threads", cross_threads),
    ("api: settings and passes have setters", have_setters),
    ("api: views compare as their ops", views_compare),
    ("api: run_main lowers, then runs", run_main_lowers),
];

/// With this variable set, the tests' own binary is a downstream driver.
pub(crate) const AS_DRIVER: &str = "TERRACE_TEST_AS_DRIVER";

static DIALECT: Dialect = Dialect { needs: &[&arith::DIALECT], ..Dialect::new("quiz") };

#[derive(Op)]
#[op(name = "quiz.answer", dialect = DIALECT, format = "attr-dict")]
struct Answer {
    value: Output<I32>,
}

#[derive(Pass)]
#[pass(name = "lower-quiz")]
struct LowerQuiz {
    to: i64,
}

impl Run for LowerQuiz {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for answer in root.find_all::<AnswerOp>(ir) {
            let value = arith::const_int(&mut Builder::before(ir, *answer), Type::I32, self.to);
            ir.replace_op(*answer, &[value]);
        }
        Ok(())
    }
}

pub(crate) fn driver() -> ExitCode {
    terrace::run_main(&[&DIALECT], "lower-quiz{to=42}")
}

fn run_main_lowers() {
    let text = b"func.func @main() -> i32 {\n  %0 = quiz.answer\n  return %0 : i32\n}";
    let sandbox = Sandbox::with(&[("a.mlir", text)]);
    let run = |file| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let output = command.env(AS_DRIVER, "1").arg(sandbox.path(file)).output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(run("a.mlir"), (Some(0), "42\n".into()));
    assert_eq!(run("missing.mlir"), (Some(1), String::new()));
}

fn cross_threads() {
    fn shared<T: Send + Sync>() {}
    shared::<(Store, Context, Ir, Diagnostic)>();
    shared::<(pass::Pipeline, pass::PipelineError, PatternSet, ConversionSet, TypeConverter, conversion::Target)>();
    shared::<(jit::Compiler, jit::Function, jit::Gpu, jit::Array, jit::TargetError)>();
}

fn have_setters() {
    let options = pipelines::Options::default().with_threads(3).with_entry(Some("f".into()));
    assert_eq!((options.threads, options.entry.as_deref()), (3, Some("f")));
    let mut pipeline = pass::Pipeline::new("builtin.module");
    pipeline.push(Canonicalizer::default().with_top_down(false));
    assert!(pipeline.to_string().contains("top-down=false"), "{pipeline}");
}

fn views_compare() {
    let store = Store::new(terrace::DIALECTS);
    let ir =
        terrace::parse::read(&store.context(), "a.mlir", "func.func private @f()\nfunc.func private @g()").unwrap();
    let all = || ir.root().find_all::<FunctionLikeOp>(&ir);
    assert_eq!(all(), all());
    assert_eq!([all(), all()].concat().into_iter().collect::<HashSet<_>>().len(), 2);
}
