//! Compiling each repeated kernel once.
//!
//! The layers of a network become loop nests that differ only in the buffers that they work on. Most of the time to
//! compile goes into lowering those, so all but one of each kind become calls before that starts.

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use terrace_func as func;
use terrace_ir::def::OpDef;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_to_llvm::internal::PARALLEL;

use crate::calls::definitions;

/// A loop that holds this many loops side by side runs kernels, rather than being one.
const KERNELS_IN_A_STEP: usize = 4;

/// Turns loops on vectors that are alike but for the values that they use into calls of one function, and merges the
/// functions of parallel loops that are alike.
#[derive(Pass, Debug)]
#[pass(name = "share-repeated-loops", on = "builtin.module")]
#[non_exhaustive]
pub struct ShareRepeatedLoops {
    /// A loop of fewer ops stays where it is.
    #[pass(default = 16)]
    pub min_ops: u32,
    /// Among several kernels, a loop of this many ops becomes a function even if none is like it. Registers are
    /// allocated much faster for small functions, and for all of them at once.
    #[pass(default = 100)]
    pub lone_ops: u32,
}

impl Run for ShareRepeatedLoops {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        merge_task_functions(ir, module);
        let functions = definitions(ir, module).into_iter().filter(|function| function.attr(ir, PARALLEL).is_none());
        let mut pending: Vec<Op> = functions.flat_map(|function| loops_in(ir, *function)).collect();
        // Loops that repeat inside one that does not, as in the step of a recurrent network, get a second round.
        for _ in 0..2 {
            let mut kinds = IndexMap::<Vec<Token>, Vec<Op>>::new();
            for &op in pending.iter().filter(|&&op| self.is_kernel(ir, op)) {
                Form::of(ir, op).into_iter().for_each(|form| kinds.entry(form.tokens).or_default().push(op));
            }
            let is_large = |op: Op| kinds.len() >= KERNELS_IN_A_STEP && op.walk(ir).count() >= self.lone_ops as usize;
            let is_step = |op: Op| loops_in(ir, op).len() >= KERNELS_IN_A_STEP;
            let chosen: Vec<_> =
                kinds.values().filter(|ops| ops.len() > 1 || (is_large(ops[0]) && !is_step(ops[0]))).collect();
            chosen.into_iter().for_each(|ops| share(ir, module, ops));
            let inner = pending.iter().filter(|op| !op.is_erased(ir)).map(|&op| loops_in(ir, op));
            pending = inner.filter(|loops| loops.len() >= KERNELS_IN_A_STEP).flatten().collect();
        }
        Ok(())
    }
}

impl ShareRepeatedLoops {
    /// Scalar loops stay, since the optimizer has yet to learn from their surroundings which buffers are distinct.
    fn is_kernel(&self, ir: &Ir, op: Op) -> bool {
        op.results(ir).is_empty()
            && op.walk(ir).count() >= self.min_ops as usize
            && op.walk(ir).any(|inner| inner.result_types(ir).any(|ty| ty.is_vector(ir)))
            && !op.walk(ir).any(|inner| inner.is::<memref::AllocaOp>(ir) || inner.has(ir, Trait::EarlyExit))
    }
}

/// The loops directly in `op`.
fn loops_in(ir: &Ir, op: Op) -> Vec<Op> {
    op.regions(ir).iter().flat_map(|region| region.ops(ir)).filter(|inner| inner.is::<LoopLikeOp>(ir)).collect()
}

#[derive(PartialEq, Eq, Hash)]
enum Token {
    Op(&'static OpDef),
    Attr(Option<Attr>),
    /// A value is defined.
    Value(Type),
    /// A region starts that has this many ops.
    Region(usize),
    /// A use of the value that was defined as the one of this number.
    Local(usize),
    Constant(Attr, Type),
    Parameter(usize, Type),
}

/// An op with numbers in place of its values. Two ops with the same tokens do the same to their parameters.
struct Form {
    tokens: Vec<Token>,
    /// The values from outside that are no small constants, in the order of their first use.
    parameters: IndexSet<Value>,
}

impl Form {
    /// It is `None` if `root` has branches, or uses a value that a call could not pass.
    fn of(ir: &Ir, root: Op) -> Option<Self> {
        let (mut tokens, mut parameters, mut locals) = (Vec::new(), IndexSet::new(), HashMap::default());
        for op in root.walk(ir) {
            tokens.push(Token::Op(op.def(ir)));
            let name = op.def(ir).slot_named("sym_name").filter(|_| op == root);
            let slots = op.slots(ir).iter().enumerate().filter(|&(slot, _)| Some(slot) != name);
            tokens.extend(slots.map(|(_, &attr)| attr).chain([Some(op.extra_attrs(ir))]).map(Token::Attr));
            for &operand in op.operands(ir) {
                let ty = operand.ty(ir);
                tokens.push(match (locals.get(&operand), operand.constant(ir)) {
                    (Some(&number), _) => Token::Local(number),
                    (None, Some(attr)) => Token::Constant(attr, ty),
                    _ if ty.is_tensor(ir) || ty.element(ir).bit_width(ir).is_none() => return None,
                    _ if operand.is_defined_inside(ir, root) => return None,
                    _ => Token::Parameter(parameters.insert_full(operand).0, ty),
                });
            }
            let mut define = |tokens: &mut Vec<Token>, value: Value| {
                tokens.push(Token::Value(value.ty(ir)));
                locals.insert(value, locals.len());
            };
            op.results(ir).iter().for_each(|result| define(&mut tokens, result));
            for region in op.regions(ir) {
                (region.entry(ir) == region.last_block(ir)).then_some(())?;
                tokens.push(Token::Region(region.ops(ir).count()));
                region.args(ir).iter().for_each(|&arg| define(&mut tokens, arg));
            }
        }
        Some(Self { tokens, parameters })
    }
}

/// Replaces `loops`, which have the same form, with calls of one new function.
fn share(ir: &mut Ir, module: Op, loops: &[Op]) {
    let parameters = |ir: &Ir, op: Op| Vec::from_iter(Form::of(ir, op).expect("the loop has a form").parameters);
    let (first, passed) = (loops[0], parameters(ir, loops[0]));
    let owner = first.enclosing::<func::FuncOp>(ir).expect("the loop is in a function");
    let name = ir.fresh_symbol_name(module, &format!("{}.kernel", owner.sym_name(ir).as_str(ir)));
    let (text, loc, types) = (name.as_str(ir), first.loc(ir), passed.iter().map(|it| it.ty(ir)).collect::<Types>());
    let kernel = func::func(&mut Builder::new(ir, Point::Before(*owner), loc), text, &types, &[], |b, args| {
        let mut mapping = Mapping::default();
        mapping.insert_all(passed, args.iter().copied());
        for value in first.walk(b).flat_map(|op| op.operands(b).iter().copied()).collect::<Vec<_>>() {
            if mapping.get(value).is_none() && !value.is_defined_inside(b, first) {
                b.copy(value.defining_op(b).expect("it is a constant"), &mut mapping);
            }
        }
        b.copy(first, &mut mapping);
        []
    });
    let private = Name::new(ir, "private");
    kernel.set_sym_visibility(ir, Some(private));
    ir.set_attr(*kernel, "no_inline", Some(Attr::UNIT));
    for &op in loops {
        let (arguments, b) = (parameters(ir, op), &mut Builder::before(ir, op));
        func::call(b, name, &arguments, &[]);
        b.erase_op(op);
    }
}

/// Has the calls of each function that `outline-parallel-loops` has made go to the first of its form.
fn merge_task_functions(ir: &mut Ir, module: Op) {
    let (mut firsts, mut renamed, mut needless) = (HashMap::default(), HashMap::default(), Vec::new());
    let is_private = |function: &func::FuncOp| function.sym_visibility(ir).is_some_and(|it| it.as_str(ir) == "private");
    for function in definitions(ir, module).into_iter().filter(is_private).filter(|it| it.attr(ir, PARALLEL).is_some())
    {
        let (Some(form), name) = (Form::of(ir, *function), function.sym_name(ir)) else { continue };
        let first = *firsts.entry(form.tokens).or_insert(name);
        if first != name {
            renamed.insert(name, first);
            needless.push(*function);
        }
    }
    if needless.is_empty() {
        return;
    }
    for call in definitions(ir, module).into_iter().flat_map(|it| it.find_all::<func::CallOp>(ir)).collect::<Vec<_>>() {
        if let Some(&first) = renamed.get(&call.callee(ir)) {
            call.set_callee(ir, first);
        }
    }
    needless.into_iter().for_each(|function| ir.erase_op(function));
}
