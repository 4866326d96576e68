//! The loads and stores of a round.
//!
//! Stores are drafted in the order of their ranks. A load is drafted when it is first needed, or before the next store.

use terrace_ir::prelude::*;

use super::accesses::{Access, Shape};
use super::body::Body;
use super::skeleton::value_at;
use crate::machine::lane_count;
use crate::plan::{Id, Kind};

impl<'d> Body<'d, '_, '_> {
    fn access(&self, op: Op) -> Option<&'d Access> {
        self.scalar.accesses.iter().find(|it| it.op == op)
    }

    fn address(&mut self, access: &Access, lane: u32) -> Id {
        let place =
            access.place.and_then(|(stream, distance)| Some((stream, distance, self.scalar.streams[stream].step?)));
        let Some((stream, distance, step)) = place else { return self.lane(access.pointer, lane) };
        let first = *self.addresses.entry(stream).or_insert_with(|| {
            value_at(self.draft, &self.scalar.streams[stream].moves, access.pointer.ty(self.ir), self.index)
        });
        self.draft.offset(first, distance + step * i64::from(lane))
    }

    /// The lanes that `access` is confined to.
    fn confined(&mut self, access: &Access) -> Option<Id> {
        if access.is_masked { self.mask(access.block) } else { None }
    }

    /// The lowest address of consecutive lanes, and their mask in the order of memory.
    fn run(&mut self, access: &Access) -> (Id, Option<Id>) {
        let mask = self.confined(access);
        if access.shape == Shape::Forward {
            return (self.address(access, 0), mask);
        }
        (self.address(access, self.width - 1), mask.map(|mask| self.draft.reverse(mask)))
    }

    pub(super) fn load(&mut self, op: Op) -> Id {
        let access = self.access(op).expect("each load has been analysed");
        let (element, kind) = (access.data.ty(self.ir), Kind::Load(access.alignment));
        match &access.shape {
            Shape::Forward | Shape::Backward => {
                let (address, mask) = self.run(access);
                let loaded = self.draft.add(kind, &[&[address], mask.as_slice()].concat(), self.wide(element));
                if access.shape == Shape::Forward { loaded } else { self.draft.reverse(loaded) }
            }
            // No store meets it, and the first iteration is sure to do it.
            Shape::Uniform if !access.is_masked && self.scalar.early.is_empty() => {
                let address = self.address(access, 0);
                let loaded = self.draft.add_early(kind, &[address], element);
                self.splat(loaded)
            }
            Shape::Uniform => {
                let runs = self.confined(access).map(|mask| self.draft.add(Kind::Any, &[mask], Type::I1));
                let loaded = self.load_scalar(access, 0, runs);
                self.splat(loaded)
            }
            Shape::Group(members) => {
                let (factor, lead) = (members.len() as u32, members[0].expect("a group starts with a member"));
                let all = self.groups.get(&lead).copied().unwrap_or_else(|| {
                    let first = &self.scalar.accesses[lead];
                    let (address, ty) = (self.address(first, 0), self.draft.vector_of(self.width * factor, element));
                    self.draft.add(Kind::Load(first.alignment), &[address], ty)
                });
                self.groups.insert(lead, all);
                let is_own = |member: &Option<usize>| member.is_some_and(|at| self.scalar.accesses[at].op == op);
                let own = members.iter().position(is_own).unwrap_or(0) as u32;
                self.draft.shuffle(all, all, (0..self.width).map(|lane| lane * factor + own))
            }
            Shape::Scattered => self.lane_by_lane(access.data),
        }
    }

    /// One lane of `op`, if it is a load that is best done lane by lane, and no later store has been drafted.
    pub(super) fn load_lane(&mut self, op: Op, lane: u32) -> Option<Id> {
        let is_wanted = |it: &&Access| it.shape == Shape::Scattered || !it.is_masked && it.rank >= self.stored;
        let access = self.access(op).filter(is_wanted)?;
        let runs = self.confined(access).map(|mask| self.draft.extract(mask, lane));
        Some(self.load_scalar(access, lane, runs))
    }

    fn load_scalar(&mut self, access: &Access, lane: u32, runs: Option<Id>) -> Id {
        let (address, ty, kind) = (self.address(access, lane), access.data.ty(self.ir), Kind::Load(access.alignment));
        let Some(runs) = runs else { return self.draft.add(kind, &[address], ty) };
        let skipped = self.draft.free(Kind::Poison, ty);
        self.draft.when(runs, &[skipped], |draft| vec![draft.add(kind, &[address], ty)])[0]
    }

    pub(super) fn run_stores(&mut self) {
        let accesses = &self.scalar.accesses;
        // The members of a group wait for the last.
        for (_, access) in accesses.iter().enumerate().filter(|&(at, it)| it.is_store && it.rank == at + 1) {
            let since = self.stored..access.rank;
            for load in accesses.iter().filter(|it| !it.is_store && since.contains(&it.rank)) {
                self.vector(load.data);
            }
            self.draft.loc = access.op.loc(self.ir);
            self.store(access);
            self.stored = access.rank;
            self.groups.clear();
        }
    }

    /// Writes the `totals` of what is carried where the scalar loop keeps them in memory.
    pub(super) fn store_totals(&mut self, totals: &[Id]) {
        for access in &self.scalar.accesses {
            if let Some(at) = self.scalar.stored_reduction(access) {
                let address = self.draft.given(access.pointer);
                self.draft.store(&[totals[at], address], access.alignment);
            }
        }
    }

    fn store(&mut self, access: &Access) {
        match &access.shape {
            _ if self.scalar.stored_reduction(access).is_some() => {}
            Shape::Forward | Shape::Backward => {
                let data = self.vector(access.data);
                let mut data = if access.shape == Shape::Forward { data } else { self.draft.reverse(data) };
                let (address, mut mask) = self.run(access);
                // Where each iteration writes anyway, the other lanes can be given back what they hold.
                if let Some(mask) = mask.take_if(|_| self.scalar.is_covered(self.ir, access)) {
                    let old = self.draft.add(Kind::Load(access.alignment), &[address], self.draft.ty(data));
                    data = self.draft.select(mask, data, old);
                }
                self.draft.store(&[&[data, address], mask.as_slice()].concat(), access.alignment);
            }
            Shape::Group(members) => {
                let members: Vec<&Access> = members.iter().flatten().map(|&at| &self.scalar.accesses[at]).collect();
                let (factor, width) = (members.len() as u32, self.width);
                let mut parts: Vec<Id> = members.iter().map(|it| self.vector(it.data)).collect();
                parts.resize(parts.len().next_power_of_two(), parts[0]);
                while parts.len() > 2 {
                    let both = 0..2 * lane_count(self.ir, self.draft.ty(parts[0]));
                    parts = parts.chunks(2).map(|pair| self.draft.shuffle(pair[0], pair[1], both.clone())).collect();
                }
                let all = self.draft.shuffle(
                    parts[0],
                    parts[1],
                    (0..factor * width).map(|at| at % factor * width + at / factor),
                );
                let address = self.address(members[0], 0);
                self.draft.store(&[all, address], members[0].alignment);
            }
            Shape::Uniform | Shape::Scattered => {
                let mask = self.confined(access);
                let first = if access.shape == Shape::Uniform && mask.is_none() { self.width - 1 } else { 0 };
                // All lanes are computed before any is stored.
                let lanes: Vec<[Id; 2]> = (first..self.width)
                    .map(|lane| [self.lane(access.data, lane), self.address(access, lane)])
                    .collect();
                for (lane, operands) in (first..).zip(lanes) {
                    let Some(mask) = mask else {
                        self.draft.store(&operands, access.alignment);
                        continue;
                    };
                    let runs = self.draft.extract(mask, lane);
                    self.draft.when(runs, &[], |draft| {
                        draft.store(&operands, access.alignment);
                        Vec::new()
                    });
                }
            }
        }
    }
}
