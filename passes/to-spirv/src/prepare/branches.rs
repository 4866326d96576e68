//! `spirv-structure-branches`.
//!
//! A variable says which block is to run next. The blocks follow each other in topological order, each in an `scf.if` on
//! that variable, and each cycle of them is in an `scf.while`. So threads that have parted meet again at the first block
//! that they all reach, as a barrier needs it. Values pass between blocks through variables, which drivers remove.

use foldhash::{HashMap, HashSet};
use terrace_arith::{self as arith, IntPredicate};
use terrace_cf as cf;
use terrace_ir::analysis::{Cfg, Graph, graph_of};
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;

/// The deepest nest of cycles. Each level looks at all the blocks in it again.
const MAX_DEPTH: usize = 100;

/// Turns the branches of `cf` in functions and in `scf.execute_region` into `scf.if` and `scf.while`.
#[derive(Pass, Debug)]
#[pass(name = "spirv-structure-branches")]
#[non_exhaustive]
pub struct StructureBranches;

impl Run for StructureBranches {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.post_order(ir) {
            let results: Types = match op.cast::<FunctionLikeOp>(ir) {
                Some(function) => function.return_types(ir),
                None if op.is::<scf::ExecuteRegionOp>(ir) => op.result_types(ir).collect(),
                None => continue,
            };
            let region = op.region_at(ir, 0);
            if region.blocks(ir).nth(1).is_some() {
                structure(ir, op, region, &results)?;
            }
        }
        Ok(())
    }
}

struct Structurer {
    /// The variable with the number of the block that is to run next, or 0 for none.
    next: Value,
    numbers: HashMap<Block, i64>,
    successors: HashMap<Block, Vec<Block>>,
    /// The variables for the arguments of each block.
    arguments: HashMap<Block, Values>,
    results: Values,
}

fn structure(ir: &mut Ir, op: Op, region: Region, results: &[Type]) -> Result<()> {
    let order = Cfg::new(ir, region).reverse_post_order();
    let (entry, reached): (_, HashSet<Block>) = (order[0], order.iter().copied().collect());
    let unreached: Vec<Block> = region.blocks(ir).filter(|block| !reached.contains(block)).collect();
    ir.erase_blocks(&unreached);
    let terminators: Vec<Op> = order.iter().filter_map(|block| block.last_op(ir)).collect();
    let is_exit = |op: &Op| op.successors(ir).is_empty() && !op.is::<terrace_ub::UnreachableOp>(ir);
    let exit = terminators.iter().copied().find(is_exit).map(|exit| OpState::of(ir, exit));
    let mut exit = exit.ok_or_else(|| op.error(ir, "never ends"))?;

    let b = &mut Builder::new(ir, Point::start(ir, entry), op.loc(ir));
    let mut this = Structurer {
        next: variable(b, Type::I32, b.loc())?,
        numbers: order.iter().copied().zip(0..).collect(),
        successors: order.iter().map(|&block| (block, block.successors(b).to_vec())).collect(),
        arguments: HashMap::default(),
        results: results.iter().map(|&ty| variable(b, ty, b.loc())).collect::<Result<_>>()?,
    };
    for &block in &order[1..] {
        let variables = block.args(b).to_vec().into_iter().map(|arg| variable(b, arg.ty(b), arg.loc(b)));
        this.arguments.insert(block, variables.collect::<Result<_>>()?);
        spill(b, block)?;
    }
    terminators.into_iter().try_for_each(|op| this.replace_terminator(&mut Builder::before(ir, op), op))?;

    let b = &mut Builder::new(ir, Point::End(entry), op.loc(ir));
    this.arrange(b, &order, 0)?;
    exit.operands = this.results.iter().map(|&result| memref::load(b, result, &[])).collect();
    b.create(exit);
    Ok(())
}

fn variable(b: &mut Builder, ty: Type, loc: Loc) -> Result<Value> {
    if !(ty.is_int_or_index(b) || ty.is_float(b) || ty.is_vector(b)) {
        let message = format!("a '{}' cannot pass from one block to another in a kernel; use 'scf'", ty.display(b));
        return Err(Diagnostic::error(loc, message));
    }
    Ok(memref::alloca(b, Type::memref(b, &[], ty), &[]))
}

/// Makes the values of `block` reach other blocks through variables, which `b` declares.
fn spill(b: &mut Builder, block: Block) -> Result<()> {
    let values: Vec<Value> = block.args(b).iter().copied().chain(block.ops(b).flat_map(|op| op.results(b))).collect();
    for value in values {
        let uses: Vec<Use> = value.uses(b).filter(|it| block.ancestor_of(b, it.op).is_none()).collect();
        if uses.is_empty() {
            continue;
        }
        let variable = variable(b, value.ty(b), value.loc(b))?;
        let end = Point::Before(block.last_op(b).expect("the block has a terminator"));
        b.at(end, |b| memref::store(b, value, variable, &[]));
        for Use { op, position } in uses {
            let loaded = b.at(Point::Before(op), |b| memref::load(b, variable, &[]));
            b.set_operand(op, position, loaded);
        }
    }
    Ok(())
}

impl Structurer {
    fn go(&self, b: &mut Builder, number: i64, values: &[Value], variables: &[Value]) {
        values.iter().zip(variables).for_each(|(&value, &variable)| _ = memref::store(b, value, variable, &[]));
        let number = arith::const_int(b, Type::I32, number);
        memref::store(b, number, self.next, &[]);
    }

    fn replace_terminator(&self, b: &mut Builder, op: Op) -> Result<()> {
        let (operands, targets) = (op.operands(b).to_vec(), op.successors(b).to_vec());
        let ranges: Vec<_> = op.cast::<BranchOp>(b).into_iter().flat_map(|it| it.forwarded_ranges(b)).collect();
        let take = |b: &mut Builder, edge: usize| {
            self.go(b, self.numbers[&targets[edge]], &operands[ranges[edge].clone()], &self.arguments[&targets[edge]]);
            []
        };
        if targets.is_empty() {
            self.go(b, 0, &operands, &self.results);
        } else if op.is::<cf::BrOp>(b) {
            take(b, 0);
        } else if op.is::<cf::CondBrOp>(b) {
            scf::if_else(b, operands[0], |b| take(b, 0), |b| take(b, 1));
        } else if let Some(switch) = op.cast::<cf::SwitchOp>(b) {
            // A case that is hit overwrites what the default has set.
            take(b, 0);
            for edge in (1..targets.len()).rev() {
                let cases = switch.case_values(b).and_then(|it| it.as_dense(b)).expect("a case has a value");
                let case = nested!(arith::constant(b, cases.element(b, edge - 1)));
                let is_hit = arith::cmpi(b, IntPredicate::Eq, operands[0], case);
                scf::if_then(b, is_hit, |b| _ = take(b, edge));
            }
        } else {
            return Err(op.error(b, "is no branch of the 'cf' dialect"));
        }
        b.erase_op(op);
        Ok(())
    }

    /// Builds whether one of `blocks` is to run next.
    fn is_due(&self, b: &mut Builder, blocks: &[Block]) -> Value {
        let next = memref::load(b, self.next, &[]);
        let hits: Vec<Value> =
            blocks.iter().map(|it| arith::cmpi(b, IntPredicate::Eq, next, self.numbers[it])).collect();
        hits.into_iter().reduce(|any, hit| arith::ori(b, any, hit)).expect("there is a block")
    }

    /// Builds what runs `blocks`, which are in the order of their numbers, up to the next branch to the first of them.
    fn arrange(&self, b: &mut Builder, blocks: &[Block], depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(Diagnostic::error(b.loc(), format!("branches form loops more than {MAX_DEPTH} deep")));
        }
        let later: HashSet<Block> = blocks[1..].iter().copied().collect();
        let graph = graph_of(blocks.iter().copied(), |block| {
            self.successors[&block].iter().copied().filter(|it| later.contains(it))
        });
        for mut component in graph.components().into_iter().rev() {
            component.sort_by_key(|block| self.numbers[block]);
            let block = component[0];
            if graph.is_cycle(&component) {
                let mut outcome = Ok(());
                let body = |b: &mut Builder, _: &[Value]| {
                    outcome = self.arrange(b, &component, depth + 1);
                    []
                };
                scf::while_(b, &[], &[], |b, _| (self.is_due(b, &component), []), body);
                outcome?;
            } else if let Some(variables) = self.arguments.get(&block) {
                let is_due = self.is_due(b, &component);
                scf::if_then(b, is_due, |b| {
                    let args: Values = variables.iter().map(|&variable| memref::load(b, variable, &[])).collect();
                    let point = b.point();
                    b.inline_block(block, point, &args);
                });
            }
        }
        Ok(())
    }
}
