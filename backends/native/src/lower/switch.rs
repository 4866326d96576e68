//! Switches: dense runs of cases become jump tables, and a binary search finds the run or the single case.

use std::ops::Range;

use super::*;

/// A switch tests this many runs in a row before it halves the range instead.
const LINEAR_RUNS: usize = 3;
/// The fewest cases that get a table, and the most entries that it has for each.
const TABLE_CASES: usize = 4;
const ENTRIES_PER_CASE: u64 = 8;

/// One case of a switch.
pub(crate) struct Case {
    pub(crate) constant: Val,
    /// Its position among the switch's edges, of which the default is the first.
    pub(crate) edge: usize,
    /// How often it is taken; 0 for all cases if that is not known.
    pub(crate) weight: u32,
}

struct Switch<'a> {
    value: Val,
    cases: &'a [Case],
    edges: &'a [Edge],
    default_weight: u32,
}

impl Switch<'_> {
    fn weight(&self, runs: &[Range<usize>]) -> u32 {
        let cases = runs.iter().flat_map(|run| &self.cases[run.clone()]);
        cases.fold(0, |sum, case| sum.saturating_add(case.weight))
    }
}

impl dyn Build + '_ {
    /// Takes the edge of the case that equals `value`, or else the first. The cases ascend as unsigned numbers.
    pub(crate) fn switch(&mut self, value: Val, cases: &[Case], edges: &[Edge], default_weight: u32) {
        let runs = self.dense_runs(cases);
        self.search(&Switch { value, cases, edges, default_weight }, &runs);
    }

    fn label(&self, case: &Case) -> u64 {
        self.known_lanes(case.constant).expect("a case is a constant")[0]
    }

    /// Splits the cases into runs that are worth a table, and single ones.
    fn dense_runs(&self, cases: &[Case]) -> Vec<Range<usize>> {
        let (mut runs, mut start) = (Vec::new(), 0);
        while let Some(first) = cases.get(start) {
            let is_near = |(taken, case): &(u64, &Case)| {
                first.constant.ty.bits() <= 64 && self.label(case) - self.label(first) < ENTRIES_PER_CASE * taken
            };
            let count = (1..).zip(&cases[start..]).take_while(is_near).count();
            let end = start + if count >= TABLE_CASES { count } else { 1 };
            runs.push(std::mem::replace(&mut start, end)..end);
        }
        runs
    }

    fn search(&mut self, switch: &Switch, runs: &[Range<usize>]) {
        let weights = |yes: u32, no: u32| [yes, no.saturating_add(switch.default_weight)];
        if runs.len() > LINEAR_RUNS {
            let (low, high) = runs.split_at(runs.len() / 2);
            let is_low = self.compare(IntCond::Ult, switch.value, switch.cases[high[0].start].constant);
            let weights = weights(switch.weight(low).saturating_add(switch.default_weight), switch.weight(high));
            for (block, runs) in self.fork(is_low, &weights).into_iter().zip([low, high]) {
                self.begin(block);
                self.search(switch, runs);
            }
            return;
        }
        for (position, run) in runs.iter().enumerate() {
            let weights = weights(switch.weight(&runs[position..=position]), switch.weight(&runs[position + 1..]));
            let next = match &switch.cases[run.clone()] {
                [case] => {
                    let matches = self.compare(IntCond::Eq, switch.value, case.constant);
                    let [taken, next] = self.fork(matches, &weights);
                    self.begin(taken);
                    self.jump(&switch.edges[case.edge]);
                    next
                }
                cases => {
                    let index = self.int(IntOp::Sub, switch.value, cases[0].constant);
                    let last = self.int(IntOp::Sub, cases[cases.len() - 1].constant, cases[0].constant);
                    let is_inside = self.compare(IntCond::Ule, index, last);
                    let guess = [cases.len().min(16) as u32, 1];
                    let [inside, next] = self.fork(is_inside, if weights == [0, 0] { &guess } else { &weights });
                    self.begin(inside);
                    self.jump_through_table(switch, index, cases);
                    next
                }
            };
            self.begin(next);
        }
        self.jump(&switch.edges[0]);
    }

    fn jump_through_table(&mut self, switch: &Switch, index: Val, cases: &[Case]) {
        // The weight of each edge that the table takes.
        let mut taken = indexmap::IndexMap::<usize, u32>::new();
        let mut enter = |edge: usize, weight: u32| {
            let entry = taken.entry(edge);
            let position = entry.index() as u32;
            entry.and_modify(|sum| *sum = sum.saturating_add(weight)).or_insert(weight);
            position
        };
        let mut entries = Vec::new();
        for case in cases {
            let position = (self.label(case) - self.label(&cases[0])) as usize;
            if position > entries.len() {
                entries.resize(position, enter(0, switch.default_weight));
            }
            entries.push(enter(case.edge, case.weight));
        }
        let index = self.resize_int(index, Type::I64, false);
        let targets: Vec<_> = taken.keys().map(|_| self.new_block(&[]).0).collect();
        let weights: Vec<u32> = taken.values().copied().collect();
        match targets[..] {
            [block] => self.jump(&Edge { block, args: Vec::new() }),
            _ => self.jump_to_entry(index, &targets, entries, &weights),
        }
        for (block, &edge) in targets.into_iter().zip(taken.keys()) {
            self.begin(block);
            self.jump(&switch.edges[edge]);
        }
    }
}
