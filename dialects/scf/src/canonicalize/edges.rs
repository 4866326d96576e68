//! Simplifies the values that an op passes to its regions, between them, and to its results.
//!
//! An *input* is a region argument or result that such a value arrives in. The first two patterns take away the uses of
//! needless inputs, and the third then removes those inputs. All three know the op only as a [`RegionBranch`].

use std::marker::PhantomData;

use foldhash::{HashMap, HashSet};
use terrace_ir::prelude::*;

/// The patterns of this module, for the op `T`.
pub(crate) struct Edges<T>(PhantomData<T>);

impl<T: OpView> Edges<T> {
    pub(crate) fn add_to(set: &mut PatternSet) {
        let replace = |b: &mut Builder, _: T, pairs: Vec<(Value, Value)>| {
            pairs.into_iter().for_each(|(old, new)| b.replace_all_uses(old, new));
            Ok(())
        };
        set.add_fn("ForwardOnlySource", |ir, op: T| Flow::of(ir, op.op())?.only_sources(ir), replace);
        set.add_fn("MergeEqualInputs", |ir, op: T| Flow::of(ir, op.op())?.equal_inputs(ir), replace);
        set.add_fn(
            "RemoveUnusedInputs",
            |ir, op: T| Flow::of(ir, op.op())?.unused(ir),
            |b, op: T, (inputs, operands)| remove(b, op.op(), &inputs, &operands),
        );
    }
}

/// One input, with each operand that can arrive in it.
struct Input {
    value: Value,
    place: Place,
    feeds: Vec<Use>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    None,
    /// One value from outside the op.
    Only(Value),
    Varying,
}

/// All inputs of an op.
struct Flow {
    op: Op,
    inputs: Vec<Input>,
    positions: HashMap<Value, usize>,
}

fn read(ir: &Ir, usage: Use) -> Value {
    usage.op.operand(ir, usage.position)
}

impl Flow {
    fn of(ir: &Ir, op: Op) -> Result<Self, Declined> {
        let branch = op.cast::<RegionBranchOp>(ir).ok_or("it does not say where control goes")?;
        let passes = !op.results(ir).is_empty() || !branch.entry_operands(ir, Place::Parent).is_empty();
        require(passes, "it passes no values")?;
        let mut flow = Self { op, inputs: Vec::new(), positions: HashMap::default() };
        let mut connect = |from: Op, operands: std::ops::Range<usize>, place: Place| {
            for (position, value) in operands.zip(branch.inputs_at(ir, place)) {
                let index = *flow.positions.entry(value).or_insert(flow.inputs.len());
                if index == flow.inputs.len() {
                    flow.inputs.push(Input { value, place, feeds: Vec::new() });
                }
                flow.inputs[index].feeds.push(Use { op: from, position });
            }
        };
        for place in branch.next_places(ir, Place::Parent, &[]) {
            connect(op, branch.entry_operands(ir, place), place);
        }
        for &region in op.regions(ir) {
            for exit in region.blocks(ir).filter_map(|block| block.last_op(ir)) {
                let Some(operands) = exit.returned_range(ir) else { continue };
                for place in branch.next_places(ir, Place::Region(region), &[]) {
                    connect(exit, operands.clone(), place);
                }
            }
        }
        Ok(flow)
    }

    /// The used inputs in which only one value from outside the op can arrive, each with that value.
    fn only_sources(&self, ir: &Ir) -> Result<Vec<(Value, Value)>, Declined> {
        let only = |(input, source): (&Input, Source)| match source {
            Source::Only(value) if !input.value.is_unused(ir) => Some((input.value, value)),
            _ => None,
        };
        let pairs: Vec<_> = self.inputs.iter().zip(self.sources(ir)).filter_map(only).collect();
        require(!pairs.is_empty(), "several values can arrive in each input")?;
        Ok(pairs)
    }

    /// What can arrive in each input, also by way of other inputs.
    fn sources(&self, ir: &Ir) -> Vec<Source> {
        let (mut fed, mut arrivals) = (vec![Vec::new(); self.inputs.len()], Vec::new());
        for (to, input) in self.inputs.iter().enumerate() {
            for value in input.feeds.iter().map(|&feed| read(ir, feed)) {
                match self.positions.get(&value) {
                    Some(&from) => fed[from].push(to),
                    None if value.is_defined_inside(ir, self.op) => arrivals.push((to, Source::Varying)),
                    None => arrivals.push((to, Source::Only(value))),
                }
            }
        }
        // An entry changes at most twice.
        let mut sources = vec![Source::None; self.inputs.len()];
        while let Some((to, arrived)) = arrivals.pop() {
            let joined = if [Source::None, arrived].contains(&sources[to]) { arrived } else { Source::Varying };
            if std::mem::replace(&mut sources[to], joined) != joined {
                arrivals.extend(fed[to].iter().map(|&next| (next, joined)));
            }
        }
        sources
    }

    /// The used inputs that get, on every edge, the same value as an earlier one of their place, each with that one.
    fn equal_inputs(&self, ir: &Ir) -> Result<Vec<(Value, Value)>, Declined> {
        let mut firsts: HashMap<(Place, Values), Value> = HashMap::default();
        let mut pairs = Vec::new();
        for input in &self.inputs {
            let arriving = input.feeds.iter().map(|&feed| read(ir, feed)).collect();
            let first = *firsts.entry((input.place, arriving)).or_insert(input.value);
            if first != input.value && !input.value.is_unused(ir) {
                pairs.push((input.value, first));
            }
        }
        require(!pairs.is_empty(), "all inputs differ")?;
        Ok(pairs)
    }

    /// The inputs that can go, and the operands that feed them. Inputs that share an operand go or stay together.
    fn unused(&self, ir: &Ir) -> Result<(HashSet<Value>, HashSet<Use>), Declined> {
        let (mut needed, mut unused): (Vec<&Input>, _) = self.inputs.iter().partition(|it| !it.value.is_unused(ir));
        while !needed.is_empty() && !unused.is_empty() {
            let kept: HashSet<&Use> = needed.iter().flat_map(|input| &input.feeds).collect();
            (needed, unused) = unused.into_iter().partition(|input| input.feeds.iter().any(|feed| kept.contains(feed)));
        }
        require(!unused.is_empty(), "each input is used")?;
        let feeds = unused.iter().flat_map(|input| input.feeds.iter().copied()).collect();
        Ok((unused.iter().map(|input| input.value).collect(), feeds))
    }
}

fn remove(b: &mut Builder, op: Op, inputs: &HashSet<Value>, feeds: &HashSet<Use>) -> Result<()> {
    let regions = op.regions(b).to_vec();
    let exits = regions.iter().flat_map(|region| region.blocks(b)).filter_map(|block| block.last_op(b));
    for op in exits.chain([op]).collect::<Vec<_>>() {
        let kept = op.operands(b).iter().zip(0..).filter(|&(_, position)| !feeds.contains(&Use { op, position }));
        let kept: Values = kept.map(|(&value, _)| value).collect();
        if kept.len() != op.operands(b).len() {
            b.set_operands(op, &kept);
        }
    }
    for block in regions.iter().filter_map(|region| region.entry(b)).collect::<Vec<_>>() {
        let args = Values::from(block.args(b));
        b.erase_args(block, |position| inputs.contains(&args[position]));
    }
    let results: Values = op.results(b).iter().filter(|result| !inputs.contains(result)).collect();
    if results.len() != op.results(b).len() {
        let mut state = OpState::of(b, op);
        state.types = crate::yielding::types_of(b, &results);
        state.regions = regions.into_iter().map(|region| b.take_region(region)).collect();
        let new = b.create_op(&state, Point::Before(op));
        results.into_iter().zip(new.results(b)).for_each(|(old, new)| b.replace_all_uses(old, new));
        b.erase_op(op);
    }
    Ok(())
}
