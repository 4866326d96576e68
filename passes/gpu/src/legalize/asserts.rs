//! `gpu-lower-asserts`.

use foldhash::HashMap;
use terrace_arith::{self as arith, IntPredicate};
use terrace_cf::{self as cf, AssertOp};
use terrace_gpu::{self as gpu, LaunchFuncOp};
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;

/// Has each kernel with `cf.assert` note a failure in one more buffer, which the host checks after the launch.
///
/// A device cannot end the program, so the thread goes on.
#[derive(Pass, Debug)]
#[pass(name = "gpu-lower-asserts", on = "builtin.module")]
#[non_exhaustive]
pub struct LowerAsserts;

/// The message and the place of an assertion. A thread that fails it stores its position in the list, plus one.
type Assertion = (Name, Loc);

impl Run for LowerAsserts {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let mut lowered: HashMap<Op, Vec<Assertion>> = HashMap::default();
        for launch in module.find_all::<LaunchFuncOp>(ir) {
            let kernel = ir.resolve_symbol(*launch, launch.kernel(ir)).and_then(|op| op.cast::<gpu::FuncOp>(ir));
            let Some(kernel) = kernel else { continue };
            let assertions = lowered.entry(*kernel).or_insert_with(|| lower(ir, kernel));
            if !assertions.is_empty() {
                ensure!(ir, launch, launch.token(ir).is_none(), "may not be `async`, since its kernel has assertions");
                check(&mut Builder::before(ir, *launch), launch, assertions);
            }
        }
        Ok(())
    }
}

fn lower(ir: &mut Ir, kernel: gpu::FuncOp) -> Vec<Assertion> {
    let ops = kernel.find_all::<AssertOp>(ir);
    if ops.is_empty() {
        return Vec::new();
    }
    let (ty, parameters) = (Type::memref(ir, &[], Type::I32), kernel.signature(ir).0);
    let entry = kernel.body(ir).entry(ir).expect("a kernel has a body");
    let status = ir.insert_arg(entry, parameters.len(), ty, kernel.loc(ir));
    kernel.set_function_type(ir, Type::function(ir, &[parameters, &[ty]].concat(), &[]));
    if let Some(dictionaries) = kernel.attr(ir, "arg_attrs").and_then(|it| it.as_array(ir)) {
        ir.set_attr(*kernel, "arg_attrs", Some(Attr::array(ir, &[dictionaries, &[Attr::EMPTY_DICTIONARY]].concat())));
    }
    let replace = |(number, op): (i64, AssertOp)| {
        let b = &mut Builder::before(ir, *op);
        let (assertion, condition) = ((op.message(b), op.loc(b)), op.condition(b));
        let fails = arith::xori(b, condition, true);
        scf::if_then(b, fails, |b| {
            let number = arith::const_int(b, Type::I32, number);
            memref::store(b, number, status, &[]);
        });
        b.erase_op(*op);
        assertion
    };
    (1..).zip(ops).map(replace).collect()
}

fn check(b: &mut Builder, launch: LaunchFuncOp, assertions: &[Assertion]) {
    let (status, none) = (memref::alloc_sized(b, &[], Type::I32), arith::const_int(b, Type::I32, 0));
    memref::store(b, none, status, &[]);
    let arguments = [launch.arguments(b), &[status]].concat();
    b.set_operand_group(*launch, LaunchFuncOp::ARGUMENTS, &arguments);
    b.move_to(Point::after(b, *launch));
    let failed = memref::load(b, status, &[]);
    memref::dealloc(b, status);
    for (number, &(message, loc)) in (1..).zip(assertions) {
        b.use_loc(loc);
        let holds = arith::cmpi(b, IntPredicate::Ne, failed, number);
        cf::assert(b, holds, message);
    }
}
