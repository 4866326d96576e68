//! `gpu-kernel-outlining`.

use terrace_gpu::{self as gpu, Dimension, LaunchFuncOp, LaunchOp};
use terrace_ir::prelude::*;

use crate::host::outermost_host_ops;
use crate::sink::captured_values;

/// Moves the body of each `gpu.launch` into a kernel in a `gpu.module` of its own, which a `gpu.launch_func` then runs.
#[derive(Pass, Debug)]
#[pass(name = "gpu-kernel-outlining", on = "builtin.module")]
#[non_exhaustive]
pub struct KernelOutlining {
    /// A `#dlti.dl_spec` for the new modules.
    pub data_layout_str: String,
}

impl Run for KernelOutlining {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let layout = self.data_layout(ir, module)?;
        let functions: Vec<Op> = module.region_at(ir, 0).ops(ir).filter(|op| op.is::<FunctionLikeOp>(ir)).collect();
        for function in functions {
            let launches = outermost_host_ops(ir, function, |op| op.is::<LaunchOp>(ir));
            let (Some(name), point) = (function.symbol_name(ir), Point::after(ir, function)) else { continue };
            let default_name = Name::new(ir, &format!("{}_kernel", name.as_str(ir)));
            for launch in launches {
                let launch = launch.cast::<LaunchOp>(ir).expect("only launches are selected");
                let kernel_name = launch.function(ir).unwrap_or(default_name);
                let name = ir.fresh_symbol_name(module, launch.module(ir).unwrap_or(kernel_name).as_str(ir));
                let loc = launch.loc(ir);
                let home = gpu::module(&mut Builder::new(ir, point, loc), name);
                ir.set_attr(*home, "dlti.dl_spec", layout);
                let end = Point::End(home.body(ir).block(ir));
                let (kernel, arguments) = outline(&mut Builder::new(ir, end, loc), launch, kernel_name);
                copy_symbols(ir, module, home, kernel)?;
                ir.set_attr(module, gpu::CONTAINER_MODULE, Some(Attr::UNIT));
                replace(&mut Builder::before(ir, *launch), launch, [name, kernel_name], &arguments);
            }
        }
        Ok(())
    }
}

impl KernelOutlining {
    fn data_layout(&self, ir: &Ir, module: Op) -> Result<Option<Attr>> {
        let text = self.data_layout_str.as_str();
        if text.is_empty() {
            return Ok(None);
        }
        let layout = terrace_ir::parse::parse_attr(ir, text).ok().filter(|_| text.starts_with("#dlti.dl_spec"));
        layout.map(Some).ok_or_else(|| Diagnostic::error(module.loc(ir), "`data-layout-str` is no `#dlti.dl_spec`"))
    }
}

/// Builds the kernel, and gives it with its arguments.
fn outline(b: &mut Builder, launch: LaunchOp, name: Name) -> (gpu::FuncOp, Values) {
    let arguments: Values = captured_values(b, launch).into_iter().collect();
    let types: Types = arguments.iter().map(|value| value.ty(b)).collect();
    let kernel = gpu::kernel(b, name, &types);
    for (key, sizes) in [("known_block_size", launch.block_sizes(b)), ("known_grid_size", launch.grid_sizes(b))] {
        let sizes: Option<Vec<i32>> = sizes.iter().map(|size| size.constant_i64(b)?.try_into().ok()).collect();
        let sizes = sizes.map(|sizes| Attr::dense_array(b, &sizes));
        b.set_attr(*kernel, key, sizes);
    }

    let (body, entry, mut mapping) = (launch.body(b), kernel.body(b).block(b), Mapping::default());
    mapping.insert_all(arguments.iter().copied(), entry.args(b).iter().copied());
    let (args, buffers) = (body.args(b).to_vec(), launch.attributions(b));
    let (shared, private) = (buffers.workgroup.len(), buffers.private.len());
    let (places, buffers) = args.split_at(args.len() - shared - private);
    for &buffer in buffers {
        let (ty, loc) = (buffer.ty(b), buffer.loc(b));
        mapping.insert(buffer, b.add_arg(entry, ty, loc));
    }
    let count = Attr::int(b, Type::I64, shared as i64);
    b.set_attr(*kernel, "workgroup_attributions", Some(count));
    let queries: [fn(&mut Builder, Dimension) -> Value; 6] =
        [gpu::block_id, gpu::thread_id, gpu::grid_dim, gpu::block_dim, gpu::cluster_id, gpu::cluster_dim];
    b.move_to(Point::End(entry));
    for (at, &place) in places.iter().enumerate() {
        mapping.insert(place, queries[at / 3](b, [Dimension::X, Dimension::Y, Dimension::Z][at % 3]));
    }

    let region = kernel.body(b);
    b.clone_blocks(body, region, None, &mut mapping);
    let first = entry.next(b).expect("the body has been copied");
    b.inline_block(first, Point::End(entry), &[]);
    for end in kernel.body(b).blocks(b).filter_map(|block| block.last_op(b)).collect::<Vec<_>>() {
        if end.is::<gpu::TerminatorOp>(b) {
            gpu::return_(&mut Builder::before(b, end), &[]);
            b.erase_op(end);
        }
    }
    (kernel, arguments)
}

/// Copies what `kernel` refers to, directly or not, from `module` into `home`.
fn copy_symbols(ir: &mut Ir, module: Op, home: gpu::ModuleOp, kernel: gpu::FuncOp) -> Result<()> {
    let (mut pending, end) = (vec![*kernel], Point::End(home.body(ir).block(ir)));
    while let Some(op) = pending.pop() {
        for used in op.symbol_uses(ir) {
            let Some(name) = used.reference.as_symbol_ref(ir) else {
                return Err(used.user.error(ir, "cannot be outlined, since it refers to a symbol in another module"));
            };
            match (ir.symbol_in(*home, name), ir.symbol_in(module, name)) {
                (None, Some(symbol)) => pending.push(ir.clone_op(symbol, end, &mut Mapping::default())),
                (Some(found), _) if found == *kernel => {
                    return Err(used.user.error(ir, "cannot be outlined, since it refers to the name of its kernel"));
                }
                _ => {}
            }
        }
    }
    Ok(())
}

fn replace(b: &mut Builder, launch: LaunchOp, [module, kernel]: [Name; 2], arguments: &[Value]) {
    let mut state = OpState::new(LaunchFuncOp::DEF, b.loc());
    state.set(b, LaunchFuncOp::KERNEL, Attr::new(b, AttrKind::SymbolRef { root: module, nested: &[kernel] }));
    // The two ops have the same fields, up to the arguments and the stream.
    let mut fields: Vec<&[Value]> = (0..LaunchOp::DEF.operands.len()).map(|it| launch.operand_group(b, it)).collect();
    fields.extend([arguments, &[]]);
    state.set_operand_groups(b, &fields);
    state.types.extend(launch.result_types(b));
    let call = b.create(state);
    b.replace_op_with(*launch, call);
}
