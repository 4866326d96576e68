//! Hands the calls of functions over a range of tasks to the thread pool of the run-time support.

use foldhash::HashMap;
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::call_library;

/// The attribute of a private function whose first two parameters bound a range of tasks that may run at once. It holds
/// the fewest tasks that are worth a thread.
pub const PARALLEL: &str = "terrace.parallel";

/// The name of the function `void (void)` that ends the threads of a module's pool. It has to be called before the code
/// is unloaded, at a time when none of it runs. Later calls start threads anew.
pub const STOP_THREADS: &str = "terrace_stop_threads";

/// The pool has room for this many, the caller included.
pub(crate) const MOST_THREADS: u32 = 256;

/// Makes each call of a function that `outline-parallel-loops` has made run on threads, once both are lowered.
#[derive(Pass, Debug)]
#[pass(name = "dispatch-parallel-calls", on = "builtin.module")]
#[non_exhaustive]
pub struct DispatchParallelCalls {
    /// The most threads that a loop runs on, up to 256.
    #[pass(default = 2)]
    threads: u32,
}

impl Run for DispatchParallelCalls {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let functions = module.region_at(ir, 0).ops(ir).filter_map(|op| op.cast::<llvm::FuncOp>(ir));
        let functions: Vec<_> = functions.filter(|function| function.attr(ir, PARALLEL).is_some()).collect();
        if functions.is_empty() {
            return Ok(());
        }
        let mut users = HashMap::<Name, Vec<Op>>::default();
        for op in module.walk(ir) {
            let called = op.cast::<llvm::CallOp>(ir).and_then(|call| call.symbol(ir));
            if let Some(name) = called.or_else(|| Some(op.cast::<llvm::AddressOfOp>(ir)?.symbol(ir))) {
                users.entry(name).or_default().push(op);
            }
        }
        for function in functions {
            let calls = users.remove(&function.sym_name(ir)).unwrap_or_default();
            let grain = function.attr(ir, PARALLEL).and_then(|grain| grain.as_i64(ir)).filter(|&grain| grain > 0);
            let is_fit = function.parameter_types(ir).starts_with(&[Type::I64; 2])
                && function.return_types(ir).is_empty()
                && !function.body(ir).is_empty(ir)
                && calls.iter().all(|op| op.is::<llvm::CallOp>(ir) && op.enclosing::<llvm::FuncOp>(ir).is_some());
            let Some(grain) = grain.filter(|_| is_fit) else {
                let form = "a positive count, a body, two `i64` as first parameters, no result and only direct calls";
                return Err(function.error(ir, format!("has `{PARALLEL}`, which needs {form}")));
            };
            let record = Record::take_parameters(ir, function);
            for call in calls {
                self.dispatch(&mut Builder::before(ir, call), call, function, &record, grain);
            }
        }
        Ok(())
    }
}

impl DispatchParallelCalls {
    fn dispatch(&self, b: &mut Builder, call: Op, function: llvm::FuncOp, record: &Record, grain: i64) {
        let caller = call.enclosing::<llvm::FuncOp>(b).expect("it was checked");
        let start = Point::start(b, caller.body(b).entry(b).expect("the call is in the body"));
        let address = b.at(start, |b| llvm::alloca(b, record.ty, 1, None));
        for (field, &position) in record.positions.iter().enumerate() {
            let (value, field) = (call.operand(b, position), record.field(b, address, field));
            llvm::store(b, value, field);
        }
        let (name, begin, end) = (function.sym_name(b), call.operand(b, 0), call.operand(b, 1));
        let (tasks, grain) = (llvm::addressof(b, name), llvm::number(b, Type::I64, grain));
        let threads = llvm::number(b, Type::I64, self.threads.min(MOST_THREADS).into());
        call_library(b, "terrace.run_tasks", &[tasks, address, begin, end, grain, threads], None);
        b.erase_op(call);
        let (name, signature) = (Name::new(b, STOP_THREADS), llvm::FunctionType::of(b, &[], None));
        b.declare_symbol(*caller, name, move |b| _ = llvm::declare(b, name, signature));
    }
}

/// The arguments that a function uses beside its range, as a struct.
struct Record {
    ty: Type,
    /// The parameter that each field stands for.
    positions: Vec<usize>,
}

impl Record {
    /// Makes `function` take its range and the address of a record.
    fn take_parameters(ir: &mut Ir, function: llvm::FuncOp) -> Self {
        let (entry, loc) = (function.body(ir).entry(ir).expect("it has a body"), function.loc(ir));
        let (args, pointer) = (entry.args(ir).to_vec(), llvm::ptr_type(ir));
        let positions: Vec<_> = (2..args.len()).filter(|&position| !args[position].is_unused(ir)).collect();
        let types: Types = positions.iter().map(|&position| args[position].ty(ir)).collect();
        let record = Self { ty: llvm::struct_type(ir, &types), positions };
        let (address, start) = (ir.add_arg(entry, pointer, loc), Point::start(ir, entry));
        let b = &mut Builder::new(ir, start, loc);
        for (field, &position) in record.positions.iter().enumerate() {
            let at = record.field(b, address, field);
            let value = llvm::load(b, at, types[field]);
            b.replace_all_uses(args[position], value);
        }
        ir.erase_args(entry, |position| (2..args.len()).contains(&position));
        let signature = llvm::FunctionType::of(ir, &[Type::I64, Type::I64, pointer], None);
        function.set_signature(ir, signature);
        function.set_linkage(ir, llvm::Linkage::Internal);
        function.set_arg_attrs(ir, None);
        ir.set_attr(*function, PARALLEL, None);
        record
    }

    fn field(&self, b: &mut Builder, address: Value, field: usize) -> Value {
        llvm::gep(b, self.ty, address, &[0.into(), (field as i64).into()])
    }
}
