//! `llvm-infer-attributes`: what a function's body says about its calls, written where passes on other functions can read it.

use terrace_ir::analysis::Graph;
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, FuncOp, Linkage, MemoryAccessAttr, PointerType};
use terrace_transforms::CallGraph;

use crate::Opcode;
use crate::analysis::{Access, Aliasing, Object, body_of, is_captured, may_not_return, union};
use crate::edit::has_cycle;

/// Finds, callees first, which memory each called function touches, whether it is sure to return, and which of its pointer
/// parameters it keeps no copy of.
#[derive(Pass, Debug)]
#[pass(name = "llvm-infer-attributes", on = "builtin.module")]
#[non_exhaustive]
pub struct InferAttributes;

impl Run for InferAttributes {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let graph = CallGraph::new(ir, module);
        let called: foldhash::HashSet<Op> = graph.entries().flat_map(|caller| graph.successors(caller)).collect();
        for function in graph.post_order().into_iter().filter(|it| called.contains(it)) {
            // Another definition under the one-definition rule may have been optimized otherwise.
            let is_exact =
                |it: &FuncOp| matches!(it.linkage(ir), Linkage::External | Linkage::Internal | Linkage::Private);
            if let (Some(function), Some(body)) = (function.cast::<FuncOp>(ir).filter(is_exact), body_of(ir, function))
            {
                terrace_ir::rewrite::erase_unreachable_blocks(ir, body);
                infer(ir, function, body);
            }
        }
        Ok(())
    }
}

fn infer(ir: &mut Ir, function: FuncOp, body: Region) {
    let (arguments, other) = effects(ir, body);
    if function.memory_effects(ir).is_none() && (arguments, other) != (llvm::Access::ReadWrite, llvm::Access::ReadWrite)
    {
        function.set_memory_effects(ir, Some(MemoryAccessAttr::new(ir, other, arguments, other, other, other, other)));
    }
    if !has_cycle(ir, body) && !body.ops(ir).any(|op| may_not_return(ir, op)) {
        function.set_will_return(ir, true);
        function.set_no_unwind(ir, true);
    }
    let is_borrowed = |&parameter: &Value| parameter.ty(ir).is::<PointerType>(ir) && !is_captured(ir, parameter);
    if body.args(ir).iter().any(is_borrowed) {
        let (known, name) = (function.arg_attrs(ir).unwrap_or_default(), Name::new(ir, "llvm.nocapture"));
        let mark = |(position, parameter)| {
            let attrs = known.get(position).copied().unwrap_or(Attr::EMPTY_DICTIONARY);
            if is_borrowed(parameter) { attrs.with_entry(ir, name, Some(Attr::UNIT)) } else { attrs }
        };
        let all: Vec<Attr> = body.args(ir).iter().enumerate().map(mark).collect();
        function.set_arg_attrs(ir, Some(&all[..]));
    }
}

/// What the ops of `body` do to the memory of the function's arguments, and to other memory that outlasts the call.
fn effects(ir: &Ir, body: Region) -> (llvm::Access, llvm::Access) {
    use llvm::Access::{None, Read, ReadWrite, Write};
    let (mut aliasing, mut arguments, mut other) = (Aliasing::default(), None, None);
    for op in body.ops(ir) {
        let mut touched = smallvec::SmallVec::<[(Value, llvm::Access); 4]>::new();
        match Access::of(ir, op) {
            Access::None => {}
            Access::Known { .. } if Opcode::of(ir, op) == Opcode::Lifetime => {}
            Access::Known { is_plain: false, .. } => return (ReadWrite, ReadWrite),
            Access::Known { reads, writes, .. } => {
                touched
                    .extend(reads.map(|it| (it.pointer, Read)).into_iter().chain(writes.map(|it| (it.pointer, Write))));
            }
            Access::Opaque { operands, elsewhere } => {
                // What other code can reach may be an argument's memory too.
                (arguments, other) = (union(arguments, elsewhere), union(other, elsewhere));
                let pointers = op.operands(ir).iter().filter(|it| it.ty(ir).element(ir).is::<PointerType>(ir));
                touched.extend(pointers.map(|&pointer| (pointer, operands)));
            }
        }
        for (pointer, how) in touched {
            match aliasing.object(ir, pointer) {
                Object::Local(root) if Opcode::defining(ir, root) != Opcode::Call => {}
                Object::Parameter(_) | Object::Restricted(_) => arguments = union(arguments, how),
                Object::Global(_) if aliasing.is_constant(ir, pointer) => {}
                Object::Global(_) => other = union(other, how),
                _ => (arguments, other) = (union(arguments, how), union(other, how)),
            }
        }
        if (arguments, other) == (ReadWrite, ReadWrite) {
            break;
        }
    }
    (arguments, other)
}
