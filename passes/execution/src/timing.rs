//! Times each kernel: an outermost loop nest, structured op or copy.
//!
//! A loop of the source that runs structured ops, such as the time steps of a recurrent network, is no kernel but a
//! *driver* of those in it. After tiling it looks like any other loop, so it is marked before, in its location, which
//! every rewrite of the loop keeps.

use foldhash::HashSet;
use terrace_arith as arith;
use terrace_func as func;
use terrace_ir::LocKind;
use terrace_ir::prelude::*;
use terrace_linalg as linalg;
use terrace_llvm as llvm;
use terrace_memref as memref;
use terrace_scf as scf;

use crate::calls::{Reaching, defined_callee, definitions};
use crate::parallel::is_parallel_loop;

/// The name of the function `void (int64_t *words)` that [`TimeKernels`] adds. For each kernel it stores the
/// nanoseconds spent there and the number of runs, and then counts from zero again.
pub const KERNEL_TIMES: &str = "terrace_kernel_times";

/// The attribute of the module that lists the locations of the kernels.
const KERNELS: &str = "terrace.kernels";
/// The metadata in the location of a driver.
const DRIVER: &str = "terrace.driver";
const COUNTERS: &str = "terrace.kernel_counters";
/// A function of the run-time support.
const CLOCK: &str = "terrace.clock";

/// The locations of the kernels that [`TimeKernels`] has found in `module`, in the order of their counters.
pub fn timed_kernels(ir: &Ir, module: Op) -> Vec<Loc> {
    let locs = module.attr(ir, KERNELS).and_then(|list| list.as_array(ir)).unwrap_or_default();
    locs.iter().filter_map(|loc| loc.as_loc(ir)).collect()
}

/// Marks the sequential loops that run structured ops or parallel loops, so that `time-kernels` looks inside them.
#[derive(Pass, Debug)]
#[pass(name = "mark-kernel-drivers", on = "builtin.module")]
#[non_exhaustive]
pub struct MarkKernelDrivers;

impl Run for MarkKernelDrivers {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let kernels = Reaching::new(ir, module, |ir, op| is_structured(ir, op) || is_parallel_loop(ir, op));
        let is_sequential = |op: &Op| op.is::<terrace_bufferize::SequentialOp>(ir);
        let drivers: Vec<_> = module.walk(ir).filter(is_sequential).filter(|&op| kernels.is_inside(ir, op)).collect();
        for driver in drivers {
            let marked = Loc::fused(ir, &[driver.loc(ir)], Some(Attr::string(ir, DRIVER)));
            ir.set_loc(driver, marked);
        }
        Ok(())
    }
}

fn is_structured(ir: &Ir, op: Op) -> bool {
    op.belongs_to(ir, &linalg::DIALECT) && op.is::<DestinationStyleOp>(ir)
}

fn is_kernel(ir: &Ir, op: Op) -> bool {
    let is_driver = || match op.loc(ir).kind(ir) {
        LocKind::Fused { metadata: Some(metadata), .. } => metadata.as_str(ir) == Some(DRIVER),
        _ => false,
    };
    is_structured(ir, op) || op.is::<memref::CopyOp>(ir) || op.is::<LoopLikeOp>(ir) && !is_driver()
}

/// Counts the time and the runs of each outermost loop nest, structured op and copy, for `terrace_kernel_times`.
#[derive(Pass, Debug)]
#[pass(name = "time-kernels", on = "builtin.module")]
#[non_exhaustive]
pub struct TimeKernels;

impl Run for TimeKernels {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        for name in [KERNEL_TIMES, COUNTERS, CLOCK] {
            ensure!(ir, module, ir.symbol_in(module, Name::new(ir, name)).is_none(), "already has a `@{name}`");
        }
        let kernels = find_kernels(ir, module);
        let locs: Vec<_> = kernels.iter().map(|kernel| kernel.loc(ir).attr(ir)).collect();
        let (locs, words) = (Attr::array(ir, &locs), 2 * kernels.len());
        ir.set_attr(module, KERNELS, Some(locs));
        let counters = Counters { name: Name::new(ir, COUNTERS), ty: Type::memref(ir, &[words as i64], Type::I64) };
        let (end, loc) = (Point::End(module.region_at(ir, 0).block(ir)), module.loc(ir));
        counters.define(&mut Builder::new(ir, end, loc));
        for (number, kernel) in kernels.into_iter().enumerate() {
            let start = now(&mut Builder::before(ir, kernel));
            let b = &mut Builder::after(ir, kernel);
            let stop = now(b);
            let spent = arith::subi(b, stop, start);
            counters.add(b, 2 * number, spent.into());
            counters.add(b, 2 * number + 1, 1.into());
        }
        Ok(())
    }
}

/// The kernels of `module`. None runs inside another: a function that a kernel calls is timed as a whole.
fn find_kernels(ir: &Ir, module: Op) -> Vec<Op> {
    let outermost = |function: func::FuncOp, select: &dyn Fn(Op) -> bool| {
        let (mut walk, mut found) = (function.body(ir).walk(ir), Vec::new());
        while let Some(op) = walk.next() {
            if select(op) {
                found.push(op);
                walk.skip_nested();
            }
        }
        found
    };
    let functions = definitions(ir, module);
    let mut pending: Vec<_> = functions.iter().flat_map(|&it| outermost(it, &|op| is_kernel(ir, op))).collect();
    let mut helpers = HashSet::default();
    while let Some(op) = pending.pop() {
        pending.extend(op.walk(ir).filter_map(|op| defined_callee(ir, op)).filter(|&callee| helpers.insert(callee)));
    }
    let select = |op| is_kernel(ir, op) || defined_callee(ir, op).is_some_and(|callee| helpers.contains(&callee));
    functions.into_iter().filter(|it| !helpers.contains(it)).flat_map(|it| outermost(it, &select)).collect()
}

fn now(b: &mut Builder) -> Value {
    let (clock, monotonic) = (Name::new(b, CLOCK), arith::const_int(b, Type::I32, 1));
    func::call(b, clock, &[monotonic], &[Type::I64]).result_at(b, 0)
}

/// The global that holds two words for each kernel.
struct Counters {
    name: Name,
    ty: Type,
}

impl Counters {
    fn define(&self, b: &mut Builder) {
        let (zeros, private) = (Type::tensor(b, self.ty.shape(b), Type::I64), Name::new(b, "private"));
        let (zeros, pointer) = (Attr::number_like(b, zeros, 0), llvm::ptr_type(b));
        memref::global(b, self.name, self.ty, zeros).set_sym_visibility(b, Some(private));
        func::declare(b, CLOCK, &[Type::I32], &[Type::I64]);
        func::func(b, KERNEL_TIMES, &[pointer], &[], |b, out| {
            let (counters, words) = (memref::get_global(b, self.name, self.ty), self.ty.shape(b)[0]);
            scf::for_each(b, 0, words, 1, |b, position| {
                let (word, offset) =
                    (memref::load(b, counters, &[position]), arith::index_cast(b, position, Type::I64));
                let address = llvm::advance(b, Type::I64, out[0], offset);
                llvm::store(b, word, address);
                memref::store(b, 0, counters, &[position]);
            });
            []
        });
    }

    fn add(&self, b: &mut Builder, position: usize, amount: Arg) {
        let (counters, position) = (memref::get_global(b, self.name, self.ty), arith::const_index(b, position as i64));
        let old = memref::load(b, counters, &[position]);
        let new = arith::addi(b, old, amount);
        memref::store(b, new, counters, &[position]);
    }
}
