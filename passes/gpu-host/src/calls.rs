//! Lowers what is left of the `gpu` dialect on the host.
//!
//! The device runs its work in the order of the calls, which no use of tokens can tell from any order that they allow.
//! So tokens stand for nothing, and only a `gpu.wait` that blocks has an effect.

use foldhash::HashMap;
use terrace_arith::{self as arith, IntPredicate};
use terrace_gpu as gpu;
use terrace_ir::Severity;
use terrace_ir::prelude::*;
use terrace_llvm as llvm;
use terrace_memref as memref;
use terrace_scf as scf;
use terrace_spirv as spirv;
use terrace_to_llvm::call_library;
use terrace_to_spirv::{ArgumentLayout, Kernel, Place};

use crate::host::{external_callee, host_ops, is_gpu_op, is_plain_copy};
use crate::program::{Program, Shader};
use crate::routines::{Routine, base_address, bytes_of, total_bytes};

/// The name of the function `void (jmp_buf)` that [`ConvertToRuntimeCalls`] adds. It fills the buffer by `_setjmp` and
/// calls [`Routine::Run`], so that a routine can end the run by `_longjmp`, which Rust cannot arrange by itself.
pub const GUARD: &str = "terrace.gpu.guard";

/// Lowers launches, `gpu.alloc`, `dealloc`, `memcpy` and `wait` to calls of the run-time library, and moves the
/// kernels into attributes of the module, as SPIR-V words.
///
/// It runs after the conversion of the kernels and after `gpu-track-buffers`.
#[derive(Pass, Debug)]
#[pass(name = "gpu-to-runtime-calls", on = "builtin.module")]
#[non_exhaustive]
pub struct ConvertToRuntimeCalls;

impl Run for ConvertToRuntimeCalls {
    fn run(&self, ir: &mut Ir, module: Op, cx: &mut PassContext) -> Result<()> {
        ensure!(ir, module, ir.symbol_in(module, Name::new(ir, GUARD)).is_none(), "already has a `@{GUARD}`");
        let (mut lowering, mut device_code) = (Lowering::default(), Vec::new());
        for op in host_ops(ir, module) {
            if op.is::<gpu::ModuleOp>(ir) || op.is::<spirv::ModuleOp>(ir) {
                device_code.push(op);
            } else if is_gpu_op(ir, op) {
                lowering.lower(&mut Builder::before(ir, op), op)?;
            } else if external_callee(ir, op) == Some("rtclock") {
                // A launch returns at once, and a program that times it means the kernel.
                Routine::Wait.call(&mut Builder::before(ir, op), &[]);
            }
        }
        ir.erase_ops(&device_code);
        host_ops(ir, module).into_iter().for_each(|op| use_host_types(ir, op));
        if lowering.program.shaders.is_empty() {
            let message = "the program has no kernel, so all of it runs on the CPU";
            cx.emit(Diagnostic::new(Severity::Warning, module.loc(ir), message));
        }
        lowering.program.attach(ir, module);
        ir.set_attr(module, gpu::CONTAINER_MODULE, None);
        let (end, loc) = (Point::End(module.region_at(ir, 0).block(ir)), module.loc(ir));
        define_guard(&mut Builder::new(ir, end, loc));
        Ok(())
    }
}

#[derive(Default)]
struct Lowering {
    program: Program,
    /// The number and the layout of each kernel among the shaders.
    kernels: HashMap<Attr, (usize, ArgumentLayout)>,
}

impl Lowering {
    fn lower(&mut self, b: &mut Builder, op: Op) -> Result<()> {
        let mut results = Values::new();
        if let Some(launch) = op.cast::<gpu::LaunchFuncOp>(b) {
            self.launch(b, launch)?;
        } else if let Some(copy) = op.cast::<gpu::MemcpyOp>(b) {
            ensure!(b, op, is_plain_copy(b, op), "has gaps, which `gpu-expand-memory-ops` removes");
            let (dest, source) = (copy.dest(b), copy.source(b));
            let arguments = [first_address(b, op, dest)?, first_address(b, op, source)?, total_bytes(b, op, source)?];
            self.mark_site(b);
            Routine::Copy.call(b, &arguments);
        } else if let Some(alloc) = op.cast::<gpu::AllocOp>(b) {
            self.mark_site(b);
            let (sizes, symbols) = (Values::from(alloc.dynamic_sizes(b)), Values::from(alloc.symbols(b)));
            results.push(memref::AllocOp::build(b, alloc.memref(b).ty(b), &sizes, &symbols).memref(b));
        } else if let Some(dealloc) = op.cast::<gpu::DeallocOp>(b) {
            memref::dealloc(b, dealloc.memref(b));
        } else if op.is::<gpu::WaitOp>(b) {
            if op.results(b).is_empty() {
                Routine::Wait.call(b, &[]);
            }
        } else if op.is::<gpu::SetDefaultDeviceOp>(b) {
            ensure!(b, op, op.operand(b, 0).constant_i64(b) == Some(0), "can only pick device 0, the one that is open");
        } else {
            let is_idle = op.is::<gpu::HostRegisterOp>(b) || op.is::<gpu::HostUnregisterOp>(b);
            ensure!(b, op, is_idle, "cannot run on the host");
        }
        if results.len() < op.results(b).len() {
            results.push(arith::const_int(b, TOKEN, 0));
        }
        b.replace_op(op, &results);
        Ok(())
    }

    fn mark_site(&mut self, b: &mut Builder) {
        let site = arith::const_index(b, self.program.sites.len() as i64);
        self.program.sites.push(b.loc());
        Routine::At.call(b, &[site]);
    }

    /// Adds the kernel of `launch` to the program, unless it is there.
    fn shader(&mut self, ir: &Ir, launch: gpu::LaunchFuncOp) -> Result<&(usize, ArgumentLayout)> {
        let name = launch.kernel(ir);
        if !self.kernels.contains_key(&name) {
            let function = ir.resolve_symbol(*launch, name).and_then(|op| op.cast::<gpu::FuncOp>(ir));
            let function = function.ok_or_else(|| launch.error(ir, "launches a kernel that is no `gpu.func`"))?;
            let Kernel { module, entry, workgroup_size, layout, .. } = Kernel::of(ir, function)?;
            self.kernels.insert(name, (self.program.shaders.len(), layout));
            let words = spirv::serialize(ir, module)?;
            self.program.shaders.push(Shader { words, entry, workgroup_size, loc: launch.loc(ir) });
        }
        Ok(&self.kernels[&name])
    }

    fn launch(&mut self, b: &mut Builder, launch: gpu::LaunchFuncOp) -> Result<()> {
        ensure!(b, launch, launch.cluster_x(b).is_none(), "has clusters, which Vulkan lacks");
        ensure!(b, launch, launch.stream(b).is_none(), "names a queue, and the device has only its own");
        self.mark_site(b);
        let (shader, layout) = self.shader(b, launch)?;
        for (argument, place) in Values::from(launch.arguments(b)).into_iter().zip(&layout.places) {
            let (routine, values, numbers) = match *place {
                Place::Buffer { .. } => {
                    let span = [base_address(b, argument), total_bytes(b, *launch, argument)?];
                    (Routine::Buffer, span.to_vec(), vec![])
                }
                Place::Scalar { offset, .. } if argument.ty(b) == Type::INDEX => {
                    (Routine::Index, vec![argument], vec![offset])
                }
                Place::Scalar { offset, size } => {
                    (Routine::Scalar, vec![bits(b, *launch, argument)?], vec![offset, size])
                }
            };
            let numbers: Vec<_> = numbers.into_iter().map(|number| arith::const_index(b, number.into())).collect();
            routine.call(b, &[values, numbers].concat());
        }
        let mut arguments = vec![arith::const_index(b, *shader as i64)];
        for group in gpu::LaunchFuncOp::GRID_X..=gpu::LaunchFuncOp::BLOCK_Z {
            let size = launch.operand_group(b, group)[0];
            arguments.push(if size.ty(b) == Type::INDEX { size } else { arith::index_cast(b, size, Type::INDEX) });
        }
        Routine::Launch.call(b, &arguments);
        Ok(())
    }
}

/// The address of the first element of `buffer`.
fn first_address(b: &mut Builder, user: Op, buffer: Value) -> Result<Value> {
    let base = base_address(b, buffer);
    if buffer.ty(b).strides(b).is_some_and(|layout| layout.offset == 0) {
        return Ok(base);
    }
    let offset = memref::ExtractStridedMetadataOp::build(b, buffer).offset(b);
    let skipped = bytes_of(b, user, buffer, &[offset.into()])?;
    Ok(arith::addi(b, base, skipped))
}

/// A number in the low bits of an `i64`.
fn bits(b: &mut Builder, launch: Op, number: Value) -> Result<Value> {
    let ty = number.ty(b);
    let width = ty.bit_width(b).filter(|_| ty.is_signless_int(b) || ty.is::<AnyFloat>(b));
    let width = width.ok_or_else(|| launch.error(b, format!("cannot pass `{}` to a kernel", ty.display(b))))?;
    let integer = Type::int(b, width);
    let number = if ty == integer { number } else { arith::bitcast(b, number, integer) };
    Ok(if width == 64 { number } else { arith::extui(b, number, Type::I64) })
}

/// What a token becomes where it is passed on.
const TOKEN: Type = Type::I1;

/// `ty` without tokens and memory spaces: the host has all buffers in its own memory.
fn host_type(ctx: &Context, ty: Type) -> Type {
    let all = |types: &[Type]| types.iter().map(|&ty| host_type(ctx, ty)).collect::<Types>();
    match ty.kind(ctx) {
        TypeKind::MemRef { shape, element, layout, .. } => {
            Type::new(ctx, TypeKind::MemRef { shape, element: host_type(ctx, element), layout, space: None })
        }
        TypeKind::UnrankedMemRef { element, .. } => Type::new(ctx, TypeKind::UnrankedMemRef { element, space: None }),
        _ if ty.is::<gpu::TokenType>(ctx) => TOKEN,
        _ => ty.as_function(ctx).map_or(ty, |(inputs, results)| Type::function(ctx, &all(inputs), &all(results))),
    }
}

fn use_host_types(ir: &mut Ir, op: Op) {
    let values: Values = op.block_args(ir).chain(op.results(ir)).collect();
    for value in values {
        let ty = host_type(ir, value.ty(ir));
        ir.set_type(value, ty);
    }
    if let Some(function) = op.cast::<terrace_func::FuncOp>(ir) {
        let ty = host_type(ir, function.function_type(ir));
        function.set_function_type(ir, ty);
    } else if let Some(global) = op.cast::<memref::GlobalOp>(ir) {
        let ty = host_type(ir, global.ty(ir));
        global.set_ty(ir, ty);
    } else if op.is::<memref::MemorySpaceCastOp>(ir) {
        let source = op.operand(ir, 0);
        ir.replace_op(op, &[source]);
    }
}

/// Nothing is live after the second return of `_setjmp`, so no pass or back end has to know that there is one.
fn define_guard(b: &mut Builder) {
    let pointer = llvm::ptr_type(b);
    terrace_func::func(b, GUARD, &[pointer], &[], |b, buffer| {
        let jumped = call_library(b, "_setjmp", buffer, Some(Type::I32)).result_at(b, 0);
        let is_first = arith::cmpi(b, IntPredicate::Eq, jumped, 0);
        scf::if_then(b, is_first, |b| {
            Routine::Run.call(b, &[]);
            // A tail call would give up the frame that the jump returns to.
            llvm::store(b, jumped, buffer[0]);
        });
        []
    });
}
