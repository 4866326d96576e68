//! Lending the regions of isolated ops to the workers of a parallel pass.
//!
//! The owner moves each op's bodies into a [`Loan`]; nothing is copied. A worker sees the loan and, read-only, what the
//! owner kept. It may also change the attributes and location of the op itself and ask for declarations: both are noted in the loan,
//! and take effect when the owner takes it back.

use std::sync::Mutex;

use rayon::prelude::*;

use super::bodies::Bodies;
use super::body::{Body, BodyId};
use super::{Ir, Op};
use crate::{Attr, Builder, Loc, Name};

type Declare = Box<dyn FnOnce(&mut Builder) + Send>;

/// Enough for the threads to end at about the same time.
const BATCHES_PER_THREAD: usize = 64;

/// What a worker wants changed outside the loan.
#[derive(Default)]
struct Requests {
    /// The slots and the other attributes of the lent op.
    attrs: Option<(Vec<Option<Attr>>, Attr)>,
    /// The location of the lent op.
    loc: Option<Loc>,
    /// Behind a mutex only so that an `Ir` is `Sync`; it is never contended.
    declarations: Vec<(Op, Name, Mutex<Declare>)>,
}

/// The regions of one isolated op, away from their owner.
struct Loan {
    op: Op,
    bodies: Bodies,
    /// Seldom any.
    requests: Option<Box<Requests>>,
}

/// What makes an `Ir` a worker's.
pub(super) struct Borrowed<'c> {
    pub(super) outer: &'c Ir<'c>,
    op: Op,
    requests: Requests,
}

/// Works on loans, one after another. Make one per thread: it costs time in the number of all bodies.
struct Worker<'c>(Ir<'c>);

impl<'c> Worker<'c> {
    fn new(outer: &'c Ir<'c>) -> Self {
        let borrowed = Some(Borrowed { outer, op: Op::DANGLING, requests: Requests::default() });
        let next_body = outer.next_body.clone();
        Self(Ir {
            ctx: outer.ctx,
            bodies: Vec::new(),
            clock: outer.clock,
            next_body,
            root: outer.root,
            external_resources: Vec::new(),
            journal: None,
            borrowed,
        })
    }

    /// Runs `work` on the lent op.
    fn run(&mut self, loan: &mut Loan, work: impl FnOnce(&mut Ir<'c>)) {
        let ir = &mut self.0;
        ir.put_bodies(&mut loan.bodies);
        ir.borrowed.as_mut().expect("a worker borrows").op = loan.op;
        work(ir);
        let requests = std::mem::take(&mut ir.borrowed.as_mut().expect("a worker borrows").requests);
        if requests.attrs.is_some() || requests.loc.is_some() || !requests.declarations.is_empty() {
            loan.requests = Some(Box::new(requests));
        }
        ir.take_regions_of(loan.op, &mut loan.bodies);
    }
}

impl Ir<'_> {
    /// Whether each region of `op` has arenas of its own, which lending needs.
    pub(crate) fn can_lend(&self, op: Op) -> bool {
        op.regions(self).iter().all(|region| region.body != op.body)
    }

    /// Lends the op of each job to a worker, and runs `work` there.
    pub(crate) fn run_lent<J: Send>(
        &mut self,
        jobs: &mut [J],
        parallel: bool,
        op_of: impl Fn(&J) -> Op,
        work: impl Fn(&mut Ir, &mut J) + Sync,
    ) {
        let mut loans: Vec<Loan> = jobs.iter().map(|job| self.lend(op_of(job))).collect();
        let (outer, idle) = (&*self, Mutex::new(Vec::new()));
        let run_batch = |(jobs, loans): (&mut [J], &mut [Loan])| {
            let worker = idle.lock().expect("no work is done under the lock").pop();
            let mut worker = worker.unwrap_or_else(|| Worker::new(outer));
            jobs.iter_mut().zip(loans).for_each(|(job, loan)| worker.run(loan, |ir| work(ir, job)));
            idle.lock().expect("no work is done under the lock").push(worker);
        };
        if parallel {
            let size = jobs.len().div_ceil(BATCHES_PER_THREAD * rayon::current_num_threads()).max(1);
            jobs.par_chunks_mut(size).zip(loans.par_chunks_mut(size)).with_max_len(1).for_each(run_batch);
        } else {
            run_batch((jobs, &mut loans));
        }
        drop(idle);
        self.take_back(loans);
    }

    /// Moves the regions of `op` out. They cannot be read here until [`take_back`](Self::take_back).
    fn lend(&mut self, op: Op) -> Loan {
        let mut loan = Loan { op, bodies: Bodies::new(), requests: None };
        for position in 0..op.regions(self).len() {
            let region = op.region_at(self, position);
            let was_empty = region.is_empty(self);
            self.take_bodies(region.body, &mut loan.bodies);
            self.note_lent(region.body, was_empty);
        }
        loan
    }

    /// Ends `loans`, and serves their requests in the order given.
    fn take_back(&mut self, mut loans: Vec<Loan>) {
        loans.iter_mut().for_each(|loan| self.put_bodies(&mut loan.bodies));
        for (op, requests) in loans.into_iter().filter_map(|loan| Some((loan.op, *loan.requests?))) {
            if let Some((new_slots, new_extra)) = requests.attrs {
                self.edit_attrs(op, |slots, extra| {
                    slots.copy_from_slice(&new_slots);
                    *extra = new_extra;
                });
            }
            if let Some(loc) = requests.loc {
                self.set_loc(op, loc);
            }
            for (table, name, build) in requests.declarations {
                self.declare_symbol(table, name, build.into_inner().expect("never locked"));
            }
        }
    }

    fn take_regions_of(&mut self, op: Op, into: &mut Bodies) {
        for position in 0..op.regions(self).len() {
            self.take_bodies(op.region_at(self, position).body, into);
        }
    }

    /// The body `id`, unless it has been erased.
    #[inline]
    pub(super) fn live_body(&self, id: BodyId) -> Option<&Body> {
        self.own_body(id).or_else(|| self.borrowed.as_ref()?.outer.live_body(id))
    }

    /// The slots and the other attributes of an op outside the loan.
    #[cold]
    pub(super) fn outer_attrs(&self, op: Op) -> (&[Option<Attr>], Attr) {
        match &self.borrowed {
            Some(Borrowed { op: lent, requests: Requests { attrs: Some((slots, extra)), .. }, .. }) if *lent == op => {
                (slots, *extra)
            }
            Some(Borrowed { outer, .. }) => (op.slots(outer), op.extra_attrs(outer)),
            None => super::body::erased("op"),
        }
    }

    /// The attributes of the lent op, as they will be when the loan ends.
    pub(super) fn anchor_attrs_mut(&mut self, op: Op) -> (&mut [Option<Attr>], &mut Attr) {
        let borrowed = self.borrowed.as_mut().filter(|borrowed| borrowed.op == op);
        let Borrowed { outer, requests, .. } = borrowed.expect("a pass changes only the op that it runs on");
        let (slots, extra) = requests.attrs.get_or_insert_with(|| (op.slots(outer).to_vec(), op.extra_attrs(outer)));
        (slots, extra)
    }

    pub(super) fn set_anchor_loc(&mut self, op: Op, loc: Loc) {
        let borrowed = self.borrowed.as_mut().filter(|borrowed| borrowed.op == op);
        borrowed.expect("a pass changes only the op that it runs on").requests.loc = Some(loc);
    }

    pub(super) fn queue_declaration(&mut self, table: Op, name: Name, build: Declare) {
        let queue = &mut self.borrowed.as_mut().expect("only a worker lacks a live body").requests.declarations;
        queue.push((table, name, build.into()));
    }
}
