//! Lending the regions of isolated ops to the workers of a parallel pass.
//!
//! The owner moves each op's bodies into a [`Loan`]; nothing is copied. A worker sees the loan and, read-only, what the
//! owner kept. It may also change the attributes and location of the op itself and ask for declarations: both are noted in the loan,
//! and take effect when the owner takes it back.

use super::body::{Body, BodyId};
use super::{Ir, Op};
use crate::{Attr, Builder, Loc, Name};

type Declare = Box<dyn FnOnce(&mut Builder) + Send>;
type Bodies = Vec<(BodyId, Box<Body>)>;

/// What a worker wants changed outside the loan.
#[derive(Default)]
struct Requests {
    /// The slots and the other attributes of the lent op.
    attrs: Option<(Vec<Option<Attr>>, Attr)>,
    /// The location of the lent op.
    loc: Option<Loc>,
    /// Behind a mutex only so that an `Ir` is `Sync`; it is never contended.
    declarations: Vec<(Op, Name, std::sync::Mutex<Declare>)>,
}

/// The regions of one isolated op, away from their owner.
pub(crate) struct Loan {
    op: Op,
    bodies: Bodies,
    requests: Requests,
}

/// What makes an `Ir` a worker's.
pub(super) struct Borrowed<'c> {
    pub(super) outer: &'c Ir<'c>,
    op: Op,
    requests: Requests,
}

/// Works on loans, one after another. Make one per thread: it costs time in the number of all bodies.
pub(crate) struct Worker<'c>(Ir<'c>);

impl<'c> Worker<'c> {
    pub(crate) fn new(outer: &'c Ir<'c>) -> Self {
        let borrowed = Some(Borrowed { outer, op: Op::DANGLING, requests: Requests::default() });
        let next_body = outer.next_body.clone();
        Self(Ir {
            ctx: outer.ctx,
            bodies: Vec::new(),
            next_body,
            root: outer.root,
            external_resources: Vec::new(),
            journal: None,
            borrowed,
        })
    }

    /// Runs `work` on the lent op.
    pub(crate) fn run<T>(&mut self, loan: &mut Loan, work: impl FnOnce(&mut Ir<'c>, Op) -> T) -> T {
        let ir = &mut self.0;
        loan.bodies.drain(..).for_each(|(id, body)| ir.put_body(id, body));
        let borrowed = ir.borrowed.as_mut().expect("a worker borrows");
        (borrowed.op, borrowed.requests) = (loan.op, std::mem::take(&mut loan.requests));
        let outcome = work(ir, loan.op);
        loan.requests = std::mem::take(&mut ir.borrowed.as_mut().expect("a worker borrows").requests);
        loan.bodies = ir.take_regions_of(loan.op);
        outcome
    }
}

impl Ir<'_> {
    /// Whether each region of `op` has arenas of its own, which [`lend`](Self::lend) needs.
    pub(crate) fn can_lend(&self, op: Op) -> bool {
        op.regions(self).iter().all(|region| region.body != op.body)
    }

    /// Moves the regions of `op` out. They cannot be read here until [`take_back`](Self::take_back).
    pub(crate) fn lend(&mut self, op: Op) -> Loan {
        Loan { op, bodies: self.take_regions_of(op), requests: Requests::default() }
    }

    /// Ends `loans`, and serves their requests in the order given.
    pub(crate) fn take_back(&mut self, mut loans: Vec<Loan>) {
        for loan in &mut loans {
            loan.bodies.drain(..).for_each(|(id, body)| self.put_body(id, body));
        }
        for Loan { op, requests, .. } in loans {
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

    fn take_regions_of(&mut self, op: Op) -> Bodies {
        let mut bodies = Vec::new();
        for position in 0..op.regions(self).len() {
            self.take_bodies(op.region_at(self, position).body, &mut bodies);
        }
        bodies
    }

    /// Moves the body `id` and all bodies nested in it to `into`.
    pub(super) fn take_bodies(&mut self, id: BodyId, into: &mut Bodies) {
        let body = self.bodies[id.get() as usize].take().expect("the isolated region is here");
        body.children().for_each(|child| self.take_bodies(child, into));
        into.push((id, body));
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
