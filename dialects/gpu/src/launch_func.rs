//! `gpu.launch_func`.

use terrace_ir::builtin;
use terrace_ir::prelude::*;

use crate::asynchronous::Async;
use crate::launch::verify_cluster;
use crate::{CONTAINER_MODULE, FuncOp, KERNEL, ModuleOp, TokenType};

/// The types that the sizes of a launch may have.
pub(crate) type LaunchIndex = Or<Index, Or<I32, I64>>;

/// Runs a kernel of a `gpu.module` in each thread of a grid of blocks.
#[derive(Op)]
#[op(name = "gpu.launch_func", verify)]
#[op(format = "custom<Async>(type($token), $dependencies) (`<` $stream^ `:` type($stream) `>`)? $kernel
    (`clusters` `in` ` ` `(` $cluster_x^ `,` $cluster_y `,` $cluster_z `)`)?
    `blocks` `in` ` ` `(` $grid_x `,` $grid_y `,` $grid_z `)`
    `threads` `in` ` ` `(` $block_x `,` $block_y `,` $block_z `)`
    custom<SizeType>(type($grid_x), ref($cluster_x), type($cluster_x), type($cluster_y), type($cluster_z))
    (`dynamic_shared_memory_size` $shared_memory_size^)?
    custom<KernelArguments>($arguments, type($arguments)) attr-dict")]
pub struct LaunchFunc {
    dependencies: Vec<Operand<TokenType>>,
    /// `@module::@function`.
    kernel: SymbolPath,
    grid_x: Operand<LaunchIndex>,
    #[type_of(grid_x)]
    grid_y: Operand<LaunchIndex>,
    #[type_of(grid_x)]
    grid_z: Operand<LaunchIndex>,
    #[type_of(grid_x)]
    block_x: Operand<LaunchIndex>,
    #[type_of(grid_x)]
    block_y: Operand<LaunchIndex>,
    #[type_of(grid_x)]
    block_z: Operand<LaunchIndex>,
    cluster_x: Option<Operand<LaunchIndex>>,
    cluster_y: Option<Operand<LaunchIndex>>,
    cluster_z: Option<Operand<LaunchIndex>>,
    /// The bytes that `gpu.dynamic_shared_memory` gives.
    shared_memory_size: Option<Operand<I32>>,
    arguments: Vec<Operand>,
    /// The target's own queue to launch on.
    stream: Option<Operand>,
    token: Option<Output<TokenType>>,
}

/// `: i32`, the type of all sizes, unless that is `index`.
struct SizeType;

impl Directive for SizeType {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        let ty = if p.eat(":") { p.ty()? } else { Type::INDEX };
        let of_cluster = (!args.operands(1).is_empty()).then_some(ty);
        args.set_types(0, [ty]);
        (2..5).for_each(|position| args.set_types(position, of_cluster));
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        if let Some(ty) = args.ty(0).filter(|&ty| ty != Type::INDEX) {
            p.text(": ").ty(ty);
        }
    }
}

/// `args(%a : i32, %b : f32)`, unless there are none.
struct KernelArguments;

impl Directive for KernelArguments {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        let typed =
            if p.eat("args") { p.delimited("(", ")", |p| Ok((p.operand()?, p.colon_type()?)))? } else { Vec::new() };
        args.set_operands(0, typed.iter().map(|&(operand, _)| operand));
        args.set_types(1, typed.iter().map(|&(_, ty)| ty));
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        if let values @ [_, ..] = args.values(0) {
            p.text("args(").list(values, |p, &value| p.typed_values(&[value])).text(")");
        }
    }
}

impl Verify for LaunchFuncOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let cluster = [self.cluster_x(ir), self.cluster_y(ir), self.cluster_z(ir)];
        verify_cluster(ir, *self, cluster)?;
        let agree = cluster.iter().flatten().all(|size| size.ty(ir) == self.grid_x(ir).ty(ir));
        ensure!(ir, self, agree, "expects the cluster sizes to have the type of the other sizes");
        let container =
            self.enclosing::<builtin::ModuleOp>(ir).filter(|it| it.attr(ir, CONTAINER_MODULE) == Some(Attr::UNIT));
        let Some(container) = container else {
            let message = format!("expected the closest surrounding module to have the '{CONTAINER_MODULE}' attribute");
            return Err(self.error(ir, message));
        };
        let kernel = self.resolve(ir, container)?;
        ensure!(
            ir,
            self,
            kernel.attr(ir, KERNEL) == Some(Attr::UNIT),
            "kernel function is missing the '{KERNEL}' attribute"
        );
        // Once a kernel is lowered, its parameters no longer have the types of the arguments.
        let Some(kernel) = kernel.cast::<FuncOp>(ir) else { return Ok(()) };
        let (arguments, (parameters, _)) = (self.arguments(ir), kernel.signature(ir));
        let (found, expected) = (arguments.len(), parameters.len());
        ensure!(ir, self, found == expected, "got {found} kernel operands but expected {expected}");
        match arguments.iter().zip(parameters).position(|(argument, &ty)| argument.ty(ir) != ty) {
            Some(at) => Err(self.error(ir, format!("type of function argument {at} does not match"))),
            None => Ok(()),
        }
    }
}

impl LaunchFuncOp {
    fn resolve(self, ir: &Ir, container: builtin::ModuleOp) -> Result<Op> {
        let path = self.kernel(ir);
        let AttrKind::SymbolRef { root, .. } = path.kind(ir) else { unreachable!("the table allows only a reference") };
        let is_module = ir.symbol_in(*container, root).is_some_and(|op| op.is::<ModuleOp>(ir));
        ensure!(ir, self, is_module, "kernel container '{}' is undefined", root.as_str(ir));
        let kernel = ir.resolve_symbol(*container, path).filter(|op| op.is::<FunctionLikeOp>(ir));
        kernel.ok_or_else(|| self.error(ir, format!("kernel function '{}' is undefined", path.display(ir))))
    }
}
