//! Turning a plan into ops and blocks.

use terrace_ir::analysis::Graph;
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, FastMath};
use terrace_llvm_passes::internal::Binary;
use terrace_llvm_passes::internal::edit::{Edge, terminator};

use super::{Combiner, Content, Id, Jump, Kind, NodeId, Plan};
use crate::machine::lane_count;

impl Plan {
    /// Puts the plan's code in place of `entry`, which is the only edge out of its block.
    pub(crate) fn emit(&self, ir: &mut Ir, entry: Edge) {
        let (live, next, old) = (self.live(), entry.target(ir), terminator(ir, entry.from));
        let body = next.parent_region(ir).expect("the block is in a function");
        let mut values: Vec<Option<Value>> = vec![None; self.recipes.len()];
        let mut blocks = vec![entry.from; self.nodes.len()];
        for (node, basic) in self.blocks().skip(1) {
            let types: Vec<Type> = basic.parameters.iter().filter_map(|id| self.recipes[id.0].ty).collect();
            blocks[node.0] = ir.new_block(body, &types, self.nodes[node.0].loc);
            ir.move_block(blocks[node.0], body, Some(next));
            basic.parameters.iter().zip(blocks[node.0].args(ir)).for_each(|(id, &arg)| values[id.0] = Some(arg));
        }
        let target = |mut node: NodeId| loop {
            match self.nodes[node.0].content {
                Content::Block(_) => break blocks[node.0],
                Content::Region { .. } => node.0 += 1,
                Content::Original(block) => break block,
            }
        };
        ir.erase_op(old);
        let mut free = (0..self.recipes.len()).filter(|&at| self.recipes[at].block.is_none()).map(Id);
        for node in self.reverse_post_order() {
            let Some(basic) = self.basic(node) else { continue };
            let b = &mut Builder::new(ir, Point::End(blocks[node.0]), self.nodes[node.0].loc);
            for id in free.by_ref().chain(basic.recipes.iter().copied()).filter(|id| live[id.0]) {
                let recipe = &self.recipes[id.0];
                b.use_loc(recipe.loc);
                let operands = look_up(&values, &recipe.operands);
                values[id.0] = build(b, &recipe.kind, &operands, recipe.ty);
            }
            b.use_loc(self.nodes[node.0].loc);
            let way = |jump: &Jump| (target(jump.to), look_up(&values, &jump.args));
            let (first, first_args) = way(&basic.jumps[0]);
            if let Some(condition) = basic.condition {
                let (second, second_args) = way(&basic.jumps[1]);
                llvm::cond_br(b, look_up(&values, &[condition])[0], first, &first_args, second, &second_args);
            } else {
                llvm::br(b, first, &first_args);
            }
        }
    }
}

fn look_up(values: &[Option<Value>], ids: &[Id]) -> Values {
    ids.iter().map(|id| values[id.0].expect("a definition dominates its uses")).collect()
}

fn build(b: &mut Builder, kind: &Kind, operands: &[Value], ty: Option<Type>) -> Option<Value> {
    let x = |position: usize| operands[position];
    if let &Kind::Store(alignment) = kind {
        match operands.get(2) {
            Some(&mask) => _ = llvm::masked_store(b, x(0), x(1), mask, alignment as i32),
            None => llvm::StoreOp::build(b, x(0), x(1)).set_alignment(b, Some(alignment)),
        }
        return None;
    }
    let ty = ty?;
    Some(match *kind {
        Kind::Parameter | Kind::Store(_) => return None,
        Kind::Given(value) => value,
        Kind::Sum(ref sum) => sum.build(b, ty),
        Kind::BackEdges(ref count) => count.build_back_edges(b),
        Kind::Int(number) => llvm::number(b, ty, number),
        Kind::Float(number) => {
            let attr = Attr::float(b, ty.element(b), number).broadcast(b, ty)?;
            llvm::constant(b, attr, ty)
        }
        Kind::Steps(step) => {
            let multiple = |lane: u32| Attr::int(b, ty.element(b), step.wrapping_mul(lane.into()));
            let attr = Attr::dense(b, ty, (0..lane_count(b, ty)).map(multiple));
            llvm::constant(b, attr, ty)
        }
        Kind::Poison => llvm::poison(b, ty),
        Kind::Like(op) => like(b, op, operands, ty),
        Kind::Binary(kind) => kind.build(b, x(0), x(1), Flags::NONE),
        Kind::Compare(predicate) => llvm::icmp(b, predicate, x(0), x(1)),
        Kind::EqualFloats => llvm::fcmp(b, llvm::FloatPredicate::Oeq, x(0), x(1)),
        Kind::Select => llvm::select(b, x(0), x(1), x(2)),
        Kind::Freeze => llvm::freeze(b, x(0)),
        Kind::Abs => llvm::abs(b, x(0), false),
        Kind::Resize(is_signed) => llvm::resize(b, x(0), ty, is_signed),
        Kind::Address => llvm::ptrtoint(b, x(0), ty),
        Kind::Advance(scale @ (1 | 2 | 4 | 8)) => {
            let element = Type::int(b, 8 * scale as u32);
            llvm::advance(b, element, x(0), x(1))
        }
        Kind::Advance(scale) => {
            let bytes = llvm::mul(b, x(1), scale);
            llvm::advance(b, Type::I8, x(0), bytes)
        }
        Kind::Splat => llvm::splat(b, x(0), ty),
        Kind::Shuffle(ref picks) => llvm::shufflevector(b, x(0), x(1), picks),
        Kind::Extract(lane) => {
            let lane = llvm::number(b, Type::I32, lane.into());
            llvm::extractelement(b, x(0), lane)
        }
        Kind::Insert(lane) => {
            let lane = llvm::number(b, Type::I32, lane.into());
            llvm::insertelement(b, x(0), x(1), lane)
        }
        Kind::Load(alignment) if operands.len() == 2 => llvm::masked_load(b, x(0), x(1), None, alignment as i32, ty),
        Kind::Load(alignment) => {
            let load = llvm::LoadOp::build(b, x(0), ty);
            load.set_alignment(b, Some(alignment));
            load.result(b)
        }
        Kind::Reduce(combiner) => combiner.reduce(b, Some(x(0)), x(1)),
        Kind::Any => llvm::reduce_or(b, x(0)),
        Kind::FirstLane => {
            let word = Type::int(b, lane_count(b, x(0).ty(b)));
            let bits = llvm::bitcast(b, x(0), word);
            let zeros = if llvm::is_big_endian(b) { llvm::ctlz(b, bits, true) } else { llvm::cttz(b, bits, true) };
            llvm::resize(b, zeros, ty, false)
        }
        Kind::PairSums => {
            let wide = x(0).ty(b).with_element(b, Type::I32);
            let factors: Values = operands.iter().map(|&factor| llvm::sext(b, factor, wide)).collect();
            let terms = if let [lhs, rhs] = factors[..] { llvm::mul(b, lhs, rhs) } else { factors[0] };
            let [even, odd] = [0, 1].map(|first| {
                let picks: Vec<i32> = (first..lane_count(b, wide) as i32).step_by(2).collect();
                llvm::shufflevector(b, terms, terms, &picks)
            });
            llvm::add(b, even, odd)
        }
    })
}

/// Creates an op like `op` that takes `operands` and gives a `ty`.
pub(crate) fn like(b: &mut Builder, op: Op, operands: &[Value], ty: Type) -> Value {
    let mut state = OpState::of(b, op);
    state.operands.copy_from_slice(operands);
    state.types[0] = ty;
    b.create(state).result_at(b, 0)
}

impl Combiner {
    /// Creates ops that combine the lanes of `vector`, and `start` if there is one, in any order.
    pub(crate) fn reduce(self, b: &mut Builder, start: Option<Value>, vector: Value) -> Value {
        let total = match self {
            Self::FAdd | Self::FMul => return self.accumulate(b, start, vector),
            Self::MinNum => llvm::reduce_fmin(b, vector),
            Self::MaxNum => llvm::reduce_fmax(b, vector),
            Self::Minimum => llvm::reduce_fminimum(b, vector),
            Self::Maximum => llvm::reduce_fmaximum(b, vector),
            Self::Int(Binary::Add) => llvm::reduce_add(b, vector),
            Self::Int(Binary::Mul) => llvm::reduce_mul(b, vector),
            Self::Int(Binary::And) => llvm::reduce_and(b, vector),
            Self::Int(Binary::Or) => llvm::reduce_or(b, vector),
            Self::Int(Binary::Xor) => llvm::reduce_xor(b, vector),
            Self::Int(Binary::SMin) => llvm::reduce_smin(b, vector),
            Self::Int(Binary::SMax) => llvm::reduce_smax(b, vector),
            Self::Int(Binary::UMin) => llvm::reduce_umin(b, vector),
            Self::Int(Binary::UMax) => llvm::reduce_umax(b, vector),
            Self::Int(other) => unreachable!("{other:?} is not associative"),
        };
        start.map_or(total, |start| match self {
            Self::Int(kind) => kind.build(b, start, total, Flags::NONE),
            Self::MinNum => llvm::minnum(b, start, total),
            Self::MaxNum => llvm::maxnum(b, start, total),
            Self::Minimum => llvm::minimum(b, start, total),
            _ => llvm::maximum(b, start, total),
        })
    }

    fn accumulate(self, b: &mut Builder, start: Option<Value>, vector: Value) -> Value {
        let (ty, any_order) = (vector.ty(b).element(b), Flags::from(FastMath::Reassoc));
        let start = start.unwrap_or_else(|| {
            let identity = Attr::float(b, ty, if self == Self::FAdd { -0.0 } else { 1.0 });
            llvm::constant(b, identity, ty)
        });
        let total =
            if self == Self::FAdd { llvm::reduce_fadd(b, start, vector) } else { llvm::reduce_fmul(b, start, vector) };
        total.defined_by::<llvm::ReduceFAddOp>(b).into_iter().for_each(|it| it.set_fast_math(b, any_order));
        total.defined_by::<llvm::ReduceFMulOp>(b).into_iter().for_each(|it| it.set_fast_math(b, any_order));
        total
    }
}
