//! `llvm-tail-recursion`: a function that ends by calling itself jumps back to its start instead.
//!
//! One op may stand between the call and the return, if its operands can be swapped and regrouped. The loop then carries
//! what those ops have gathered so far, and each return combines that with its value.

use terrace_ir::prelude::*;
use terrace_ir::rewrite::erase_unreachable_blocks;
use terrace_llvm::{self as llvm, CallOp, FuncOp, TailCall};

use super::inline::is_tied_to_frame;
use super::is_final;
use crate::analysis::{body_of, parameter_attr};
use crate::edit::{Edge, jump, terminator};
use crate::{Binary, Node, Opcode, small_width};

/// How many ops may lie between a call and the return.
const MAX_OPS: usize = 24;

/// Turns the calls with which a function ends in itself into a loop.
#[derive(Pass, Debug)]
#[pass(name = "llvm-tail-recursion", on = "llvm.func")]
#[non_exhaustive]
pub struct TailRecursion;

/// A call whose result is returned, perhaps after one op on it.
struct Site {
    call: CallOp,
    combining: Option<(Binary, Op)>,
}

impl Run for TailRecursion {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        let Some(function) = op.cast::<FuncOp>(ir) else { return Ok(()) };
        let (name, body) = (function.sym_name(ir), function.body(ir));
        let calls = body.ops(ir).filter_map(|op| op.cast::<CallOp>(ir)).filter(|call| call.symbol(ir) == Some(name));
        let mut sites: Vec<Site> = calls.filter_map(|call| Site::at(ir, function, call)).collect();
        if sites.is_empty() || body_of(ir, op).is_none() || !can_share_frame(ir, function) {
            return Ok(());
        }
        let kind = sites.iter().find_map(|site| Some(site.combining?.0));
        sites.retain(|site| site.combining.is_none_or(|it| Some(it.0) == kind));
        make_loop(ir, function, &sites, kind);
        Ok(())
    }
}

/// Whether nothing of one call's frame could be needed by the next.
fn can_share_frame(ir: &Ir, function: FuncOp) -> bool {
    let is_in_frame = |position| {
        ["llvm.byval", "llvm.inalloca", "llvm.preallocated"]
            .iter()
            .any(|name| parameter_attr(ir, *function, position, name).is_some())
    };
    let body = function.body(ir);
    is_final(function.linkage(ir))
        && !function.signature(ir).variadic(ir)
        && !(0..body.args(ir).len()).any(is_in_frame)
        && !body.ops(ir).any(|op| Opcode::of(ir, op) == Opcode::Alloca || is_tied_to_frame(ir, op))
}

impl Site {
    fn at(ir: &Ir, function: FuncOp, call: CallOp) -> Option<Self> {
        let parameters = function.body(ir).args(ir).iter().map(|it| it.ty(ir));
        let is_plain = call.bundles(ir).is_empty() && call.tail(ir) != TailCall::NoTail;
        (is_plain && call.operand_types(ir).eq(parameters)).then_some(())?;
        let (mut result, mut combining) = (call.results(ir).get(0), None);
        let (home, mut next) = (call.parent_block(ir)?, call.next(ir));
        for _ in 0..MAX_OPS {
            let op = next?;
            next = op.next(ir);
            let usage = match result {
                Some(value) => Some(value.single_use(ir)?).filter(|usage| usage.op == op),
                None => None,
            };
            match (Opcode::of(ir, op), usage) {
                (Opcode::Return, _) => {
                    return op.operands(ir).iter().copied().eq(result).then_some(Self { call, combining });
                }
                (Opcode::Br, _) => {
                    let target = Edge { from: op.parent_block(ir)?, index: 0 }.target(ir);
                    result = usage.map(|usage| target.arg(ir, usage.position)).or(result);
                    next = target.first_op(ir);
                }
                (Opcode::Binary(kind), Some(_)) if kind.commutes() && combining.is_none() => {
                    small_width(ir, op.result_at(ir, 0)).filter(|_| op.parent_block(ir) == Some(home))?;
                    (result, combining) = (Some(op.result_at(ir, 0)), Some((kind, op)));
                }
                (_, None) if op.is_pure(ir) && !op.has(ir, Trait::Terminator) => {}
                _ => return None,
            }
        }
        None
    }
}

/// The number that `kind` changes nothing with.
fn identity(kind: Binary, width: u32) -> i64 {
    let least = -1 << (width - 1);
    match kind {
        Binary::Mul => 1,
        Binary::And | Binary::UMin => -1,
        Binary::SMax => least,
        Binary::SMin => !least,
        _ => 0,
    }
}

fn make_loop(ir: &mut Ir, function: FuncOp, sites: &[Site], kind: Option<Binary>) {
    let (body, loc) = (function.body(ir), function.loc(ir));
    let header = body.entry(ir).expect("the function holds the calls");
    let types: Vec<Type> = header.arg_types(ir).collect();
    let entry = ir.new_block(body, &types, loc);
    ir.move_block(entry, body, Some(header));
    let mut initial = entry.args(ir).to_vec();
    let gathered = kind.zip(function.signature(ir).returned(ir)).map(|(kind, ty)| {
        let b = &mut Builder::new(ir, Point::End(entry), loc);
        let number = crate::wrap(identity(kind, ty.int_width(b).unwrap_or(64)), ty.int_width(b).unwrap_or(64));
        initial.push(llvm::number(b, ty, number));
        (kind, b.add_arg(header, ty, loc))
    });
    llvm::br(&mut Builder::new(ir, Point::End(entry), loc), header, &initial);

    // A regrouped sum may wrap where the original did not, so no op here has flags.
    for site in sites {
        let (block, mut args) =
            (site.call.parent_block(ir).expect("it is in the body"), site.call.arguments(ir).to_vec());
        let end = terminator(ir, block);
        args.extend(gathered.map(|(kind, so_far)| {
            let Some((_, op)) = site.combining else { return so_far };
            let Node::Binary(_, lhs, rhs) = Node::of(ir, op.result_at(ir, 0)) else { return so_far };
            let term = if lhs.defining_op(ir) == Some(*site.call) { rhs } else { lhs };
            kind.build(&mut Builder::before(ir, end), so_far, term, Flags::NONE)
        }));
        jump(ir, block, header, &args);
        for op in site.combining.map(|it| it.1).into_iter().chain([*site.call]) {
            // Only blocks that can no longer be reached still use it.
            if let Some(result) = op.results(ir).get(0).filter(|it| it.uses(ir).next().is_some()) {
                let ty = result.ty(ir);
                let poison = llvm::poison(&mut Builder::before(ir, op), ty);
                ir.replace_all_uses(result, poison);
            }
            ir.erase_op(op);
        }
    }
    erase_unreachable_blocks(ir, body);
    let Some((kind, so_far)) = gathered else { return };
    for end in body.blocks(ir).map(|block| terminator(ir, block)).collect::<Vec<_>>() {
        if let (Opcode::Return, &[last]) = (Opcode::of(ir, end), end.operands(ir)) {
            let all = kind.build(&mut Builder::before(ir, end), so_far, last, Flags::NONE);
            ir.set_operands(end, &[all]);
        }
    }
}
