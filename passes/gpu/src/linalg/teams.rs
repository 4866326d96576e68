//! Reductions in which a team of threads shares each element of the result.
//!
//! Each lane of a team takes every n-th term, and a tree in workgroup memory combines the lanes. Where one team for each
//! element would leave the device idle, a first launch reduces parts of the terms, and a second one the parts.

use terrace_arith::{self as arith, AtomicRmwKind, IntPredicate};
use terrace_gpu::AddressSpace;
use terrace_ir::IndexValue::Static;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;

use super::kernel::{Kernel, Stretch};
use super::{Target, plain};
use crate::grid::power_of_two_above;
use crate::index;
use crate::tree::{Team, element_bytes, load_all};

/// Fewer terms are left to one thread.
const MIN_TERMS: i64 = 64;
/// The terms that a lane takes before another lane is worth its part of the tree.
const TERMS_PER_LANE: i64 = 16;
/// The terms that a lane takes before another team is worth a second launch.
const TERMS_PER_PART: i64 = 64;
const MAX_PARTS: i64 = 16384;
/// About as many threads as keep a large device busy.
const ENOUGH_THREADS: i64 = 32768;
/// This many neighbouring threads read one stretch of memory at full speed.
const COALESCED: i64 = 32;

/// Whether the kernel has so few elements, and so many terms, that any scheme without teams leaves the device idle.
pub(super) fn is_starved(kernel: &Kernel) -> bool {
    let sizes = kernel.outer.size.as_static().zip(kernel.inner.size.as_static());
    sizes.is_some_and(|(elements, terms)| elements <= 4096 && terms >= 4096)
}

/// How the threads of a workgroup form teams.
#[derive(Clone, Copy)]
struct Layout {
    teams: i64,
    lanes: i64,
    /// Whether neighbouring threads belong to neighbouring teams, and not to the same.
    interleaves: bool,
}

/// The plan for one kernel.
pub(super) struct Teams<'a> {
    kernel: &'a Kernel,
    target: &'a Target,
    /// For each output, how terms are combined, and its type.
    combiners: Vec<(AtomicRmwKind, Type)>,
    threads: i64,
    layout: Layout,
}

impl<'a> Teams<'a> {
    /// `None` if the terms must stay in order, or if one thread for each element does as well.
    pub(super) fn plan(ir: &Ir, kernel: &'a Kernel, target: &'a Target) -> Option<Self> {
        let (root, elements, terms) = (&kernel.root, kernel.outer.size.as_static(), kernel.inner.size.as_static());
        let suits = terms.is_none_or(|terms| terms >= MIN_TERMS)
            && !kernel.held.is_empty()
            && kernel.held.len() == root.outputs().len()
            && root.only_computes(ir);
        suits.then_some(())?;
        let combiners: Vec<_> = root.outputs().map(|it| combiner(ir, kernel, it, target)).collect::<Option<_>>()?;
        let bytes = combiners.iter().map(|&(_, ty)| element_bytes(ir, ty)).sum::<Option<i64>>()?;
        let threads = target.grid.threads.min(1 << (target.shared_bytes / bytes).checked_ilog2()?);

        let largest = (0..root.inputs).filter(|&it| root.loads(ir, it));
        let largest = largest.max_by_key(|&it| root.operands[it].ty(ir).element_count(ir).unwrap_or(i64::MAX));
        let along = largest.and_then(|operand| kernel.fastest_loop(ir, operand, |_| true));
        let interleaves = along.is_some_and(|at| kernel.outer.loops.contains(&at));
        if interleaves && elements.is_some_and(|it| it >= ENOUGH_THREADS) {
            return None;
        }
        let most_teams = elements.map_or(threads, |it| power_of_two_above(it.min(threads)));
        let lanes = if interleaves {
            (threads / most_teams.min(COALESCED)).max(4)
        } else {
            let wanted = terms.map_or(2 * COALESCED, |it| power_of_two_above((it / TERMS_PER_LANE).min(threads)));
            wanted.max(COALESCED).max(threads / most_teams)
        };
        let lanes = lanes.min(threads).min(terms.map_or(threads, |it| power_of_two_above(it.min(threads))));
        let layout = Layout { teams: (threads / lanes).min(most_teams), lanes, interleaves };
        (lanes > 1).then_some(Self { kernel, target, combiners, threads, layout })
    }

    pub(super) fn build(&self, b: &mut Builder) {
        let (kernel, lanes) = (self.kernel, self.layout.lanes);
        let Static(terms) = kernel.inner.size else {
            let is_short = arith::cmpi(b, IntPredicate::Ult, kernel.inner.size, MIN_TERMS);
            let choice = scf::if_then(b, is_short, |b| plain::launch(b, kernel, self.target, kernel.whole()));
            let otherwise = choice.ensure_else_block(b);
            return b.at(Point::start(b, otherwise), |b| self.in_parts(b));
        };
        let is_busy = kernel.outer.size.as_static().is_none_or(|it| it.saturating_mul(lanes) >= ENOUGH_THREADS);
        let most = kernel.max_steps.min(if is_busy { i64::MAX } else { 4 * TERMS_PER_PART });
        if terms / lanes > most {
            return self.in_parts(b);
        }
        self.launch(
            b,
            self.layout,
            kernel.outer.size,
            &|b, element, lane| self.reduce_terms(b, element, lane, kernel.whole()),
            &|b, element, totals| self.finish(b, element, totals),
        );
    }

    fn in_parts(&self, b: &mut Builder) {
        let (elements, terms) = (self.kernel.outer.size, self.kernel.inner.size);
        let even_share = index::ceil_div(b, terms, Static(MAX_PARTS * self.layout.lanes * TERMS_PER_PART));
        let span = index::mul(b, even_share, Static(self.layout.lanes * TERMS_PER_PART));
        let parts = index::ceil_div(b, terms, span);
        let count = index::mul(b, parts, elements);
        let partials: Values = self.combiners.iter().map(|&(_, ty)| memref::alloc_sized(b, &[count], ty)).collect();
        let reduce_part = |b: &mut Builder, task: IndexValue, lane: IndexValue| {
            let (part, element) = index::div_rem(b, task, elements);
            let begin = index::mul(b, part, span);
            let end = index::add(b, begin, span);
            let end = index::min(b, end, terms);
            self.reduce_terms(b, element, lane, Stretch { begin, end })
        };
        self.launch(b, self.layout, count, &reduce_part, &|b, task, totals| {
            let slot = arith::index_value(b, task);
            partials.iter().zip(totals).for_each(|(&buffer, &total)| _ = memref::store(b, total, buffer, &[slot]));
        });

        let lanes = parts.as_static().map_or(COALESCED, |parts| power_of_two_above(parts / 4)).min(self.threads);
        let layout = Layout { teams: self.threads / lanes, lanes, interleaves: true };
        let combine_parts = |b: &mut Builder, element: IndexValue, lane: IndexValue| {
            let identities = self.identities(b);
            let steps = scf::for_(b, lane, parts, lanes, &identities, |b, part, totals| {
                let slot = index::mul_add(b, part.into(), elements, element);
                let partial = load_all(b, &partials, slot);
                self.combine(b, totals, &partial)
            });
            steps.results(b).iter().collect()
        };
        self.launch(b, layout, elements, &combine_parts, &|b, element, totals| self.finish(b, element, totals));
        partials.into_iter().for_each(|buffer| _ = memref::dealloc(b, buffer));
    }

    /// Launches a team for each of `tasks`. Each lane runs `share`, and then the first one hands the totals to `finish`.
    fn launch(
        &self,
        b: &mut Builder,
        Layout { teams, lanes, interleaves }: Layout,
        tasks: IndexValue,
        share: &dyn Fn(&mut Builder, IndexValue, IndexValue) -> Values,
        finish: &dyn Fn(&mut Builder, IndexValue, &[Value]),
    ) {
        let workgroups = index::ceil_div(b, tasks, Static(teams));
        self.target.grid.launch(b, workgroups, teams * lanes, |b, place| {
            let coordinates = index::delinearize(
                b,
                place.thread,
                &if interleaves { [lanes, teams] } else { [teams, lanes] }.map(Static),
            );
            let (team, lane) = (coordinates[usize::from(interleaves)], coordinates[usize::from(!interleaves)]);
            let task = index::mul_add(b, place.workgroup, Static(teams), team);
            let exists = index::test_below(b, task, tasks, index::is_multiple(tasks, teams));
            let own = match exists {
                Some(exists) => scf::if_else(b, exists, |b| share(b, task, lane), |b| self.identities(b))
                    .results(b)
                    .iter()
                    .collect(),
                None => share(b, task, lane),
            };
            let declare = |&(_, ty): &(AtomicRmwKind, Type)| {
                let ty = AddressSpace::Workgroup.memref(b, &[teams * lanes], ty);
                place.launch.add_buffer(b, ty)
            };
            let buffers: Values = self.combiners.iter().map(declare).collect();
            let stride = if interleaves { teams } else { 1 };
            let team = Team { slot: place.thread, lane, stride, size: Static(lanes), capacity: lanes };
            team.reduce(b, &buffers, &own, &|b, lhs, rhs| self.combine(b, lhs, rhs));
            let is_first = index::test_below(b, lane, Static(1), lanes == 1);
            index::guarded(b, &[exists, is_first], |b| {
                let totals = load_all(b, &buffers, place.thread);
                finish(b, task, &totals);
            });
        });
    }

    fn reduce_terms(&self, b: &mut Builder, element: IndexValue, lane: IndexValue, stretch: Stretch) -> Values {
        let point = self.kernel.outer.locate(b, &self.kernel.origin(), element);
        let (begin, identities) = (index::add(b, stretch.begin, lane), self.identities(b));
        self.kernel.run(b, &point, Stretch { begin, ..stretch }, self.layout.lanes, &identities)
    }

    fn finish(&self, b: &mut Builder, element: IndexValue, totals: &[Value]) {
        let (kernel, whole) = (self.kernel, self.kernel.whole());
        let point = kernel.outer.locate(b, &kernel.origin(), element);
        let initial = kernel.start(b, &point, whole);
        let results = self.combine(b, &initial, totals);
        kernel.finish(b, &point, whole, &results);
    }

    fn combine(&self, b: &mut Builder, lhs: &[Value], rhs: &[Value]) -> Values {
        self.combiners.iter().enumerate().map(|(at, (kind, _))| kind.combine(b, lhs[at], rhs[at])).collect()
    }

    fn identities(&self, b: &mut Builder) -> Values {
        let identity = |&(kind, ty): &(AtomicRmwKind, Type)| {
            let identity = match (kind, ty) {
                // A positive zero would change the sign of a sum of negative ones.
                (AtomicRmwKind::Addf, _) => Some(Attr::float(b, ty, -0.0)),
                // Kernels count in 32 bits, so the extremes of 64 are beyond them.
                (AtomicRmwKind::Mins, Type::INDEX) => Some(Attr::index(b, i32::MAX.into())),
                (AtomicRmwKind::Maxs, Type::INDEX) => Some(Attr::index(b, i32::MIN.into())),
                _ => kind.identity(b, ty),
            };
            identity.and_then(|it| arith::materialize(b, it, ty)).expect("the op on this type has an identity")
        };
        self.combiners.iter().map(identity).collect()
    }
}

/// The one op by which the body combines the output at `operand` with a term, if terms may meet in any order.
fn combiner(ir: &Ir, kernel: &Kernel, operand: usize, target: &Target) -> Option<(AtomicRmwKind, Type)> {
    let root = &kernel.root;
    let (held, next) = (root.op.body(ir).arg(ir, operand), root.op.yielded(ir)[operand - root.inputs]);
    let op = held.single_use(ir).map(|it| it.op).filter(|&op| next.defining_op(ir) == Some(op))?;
    let kind = AtomicRmwKind::of_op(ir, op).filter(|_| next.single_use(ir).is_some())?;
    let rounds = matches!(kind, AtomicRmwKind::Addf | AtomicRmwKind::Mulf);
    (!(rounds && target.strict_fp)).then_some((kind, next.ty(ir)))
}
