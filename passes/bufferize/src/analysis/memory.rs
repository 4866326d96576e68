//! The memory that tensors have been given so far: which may share a buffer, and where in it each lies.

use std::collections::BTreeMap;

use terrace_ir::prelude::*;

use super::program::Time;
use crate::Origin;

/// How many levels of slices are compared. Views that are further apart count as overlapping.
const MAX_DEPTH: usize = 16;

/// Some elements of a buffer in some order. Two tensors with the same view are in exactly the same memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct View(usize);

struct ViewData {
    class: usize,
    /// The view that this is a part of, and which part if that is known.
    parent: Option<(View, Option<Slice>)>,
}

/// Elements that have to stay as they are until some time.
pub(super) struct Demand {
    pub(super) view: View,
    /// A slice of the view that does not count.
    pub(super) except: Option<Slice>,
    /// The operand that needs them, unless it needs them repeatedly.
    pub(super) by: Option<Use>,
}

/// Buffers of which any two may be the same.
#[derive(Default)]
pub(super) struct Class {
    /// The time at which the oldest came to be.
    pub(super) born: Time,
    pub(super) last_write: Option<Time>,
    /// The last time at which an op uses a tensor in one of them for more than its sizes.
    pub(super) last_use: Time,
    pub(super) read_only: bool,
    /// Whether one is not this function's to give away.
    pub(super) borrowed: bool,
    /// By the time at which they end, and then in the order of their making.
    demands: BTreeMap<(Time, usize), Demand>,
}

#[derive(Default)]
pub(super) struct Memory {
    views: Vec<ViewData>,
    classes: Vec<Class>,
    /// For each class, the one that it has been merged into, or itself. The smaller is always merged into the larger.
    leaders: Vec<usize>,
    sizes: Vec<usize>,
    demands_made: usize,
}

impl Memory {
    /// A view of all of a buffer that no other tensor is in.
    pub(super) fn buffer(&mut self, origin: Origin, born: Time) -> View {
        let (class, read_only) = (self.classes.len(), origin == Origin::ReadOnly);
        self.classes.push(Class {
            born,
            read_only,
            borrowed: read_only || origin == Origin::Borrowed,
            ..Class::default()
        });
        self.leaders.push(class);
        self.sizes.push(1);
        self.view(class, None)
    }

    /// A view of a slice of `whole`, or of any part of it.
    pub(super) fn part(&mut self, whole: View, slice: Option<Slice>) -> View {
        self.view(self.views[whole.0].class, Some((whole, slice)))
    }

    /// A view that is either of two.
    pub(super) fn either(&mut self, a: View, b: View) -> View {
        if a == b {
            return a;
        }
        let (mut small, mut large) = (self.leader(a), self.leader(b));
        if self.sizes[small] > self.sizes[large] {
            (small, large) = (large, small);
        }
        if small != large {
            (self.leaders[small], self.sizes[large]) = (large, self.sizes[large] + self.sizes[small]);
            let (from, to) = (std::mem::take(&mut self.classes[small]), &mut self.classes[large]);
            (to.born, to.last_write) = (to.born.min(from.born), to.last_write.max(from.last_write));
            to.last_use = to.last_use.max(from.last_use);
            (to.read_only, to.borrowed) = (to.read_only || from.read_only, to.borrowed || from.borrowed);
            to.demands.extend(from.demands);
        }
        self.view(large, None)
    }

    fn view(&mut self, class: usize, parent: Option<(View, Option<Slice>)>) -> View {
        self.views.push(ViewData { class, parent });
        View(self.views.len() - 1)
    }

    fn leader(&self, view: View) -> usize {
        let mut class = self.views[view.0].class;
        while self.leaders[class] != class {
            class = self.leaders[class];
        }
        class
    }

    pub(super) fn class(&self, view: View) -> &Class {
        &self.classes[self.leader(view)]
    }

    pub(super) fn class_mut(&mut self, view: View) -> &mut Class {
        let leader = self.leader(view);
        &mut self.classes[leader]
    }

    pub(super) fn may_share_buffer(&self, a: View, b: View) -> bool {
        self.leader(a) == self.leader(b)
    }

    /// Whether `view` is all of a buffer that the function has allocated.
    pub(super) fn is_own_buffer(&self, view: View) -> bool {
        !self.class(view).borrowed && self.slices(view).next().is_none()
    }

    pub(super) fn demand(&mut self, until: Time, demand: Demand) {
        self.demands_made += 1;
        let key = (until, self.demands_made);
        self.class_mut(demand.view).demands.insert(key, demand);
    }

    /// The demands on the class of `view` that end at a time in `times`.
    pub(super) fn demands(&self, view: View, times: std::ops::Range<Time>) -> impl Iterator<Item = &Demand> {
        self.class(view).demands.range((times.start, 0)..(times.end, 0)).map(|(_, demand)| demand)
    }

    /// The slices that lead to `view`, from the innermost on, each with the view that it is taken of.
    fn slices(&self, view: View) -> impl Iterator<Item = (View, &Slice)> {
        let parent = |view: View| self.views[view.0].parent.as_ref();
        let steps = std::iter::successors(parent(view), move |step| parent(step.0)).take(MAX_DEPTH);
        steps.filter_map(|(whole, slice)| Some((*whole, slice.as_ref()?)))
    }

    /// Whether two views are known to be the same memory, with the elements in the same order.
    pub(super) fn are_same(&self, ir: &Ir, a: View, b: View) -> bool {
        match (&self.views[a.0].parent, &self.views[b.0].parent) {
            (Some((a, Some(x))), Some((b, Some(y)))) => a == b && x.same_as(ir, y),
            _ => a == b,
        }
    }

    /// Whether writing to `written` is known to leave the elements of `demand` alone.
    pub(super) fn spares(&self, ir: &Ir, written: View, demand: &Demand) -> bool {
        self.slices(written).any(|(whole, slice)| {
            whole == demand.view && demand.except.as_ref().is_some_and(|hole| hole.same_as(ir, slice))
                || self.slices(demand.view).any(|(other, part)| other == whole && part.is_disjoint_from(ir, slice))
        })
    }
}
