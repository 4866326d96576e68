//! The tree of ops, regions and blocks, with its values and their uses.
//!
//! Handles read (`op.operands(ir)`), and the [`Ir`] changes (`ir.set_operand(op, 0, value)`). Each isolated region has
//! arenas of its own, a *body*, which a handle names. Ops and blocks move freely inside a body and are cloned between
//! bodies; a whole isolated region can be handed to another op.

mod attributes;
mod block;
mod blocks;
mod bodies;
mod body;
mod clone;
mod create;
mod erase;
mod lend;
mod op;
mod operands;
mod parcel;
mod placement;
mod side_table;
mod spare;
mod state;
mod symbols;
mod uses;
mod value;
mod walk;

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

pub use self::block::{Block, Region};
use self::bodies::Entry;
use self::body::BodyId;
pub use self::clone::Mapping;
pub use self::op::Op;
pub(crate) use self::parcel::Parcel;
pub use self::placement::Point;
pub use self::side_table::{Handle, SideTable};
pub(crate) use self::spare::SpareArenas;
pub use self::state::OpState;
pub use self::value::{ResultIter, Results, Use, Value, ValueDef, Values};
pub use self::walk::Walk;
use crate::{Attr, Context, Name};

const ROOT_BODY: BodyId = BodyId::MIN;

/// Something that happened to the IR, recorded for a driver that wants to look again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    /// The op was created or moved.
    Inserted(Op),
    /// An operand, attribute, successor or result type of the op changed.
    Modified(Op),
    /// The value has one use fewer.
    LostUse(Value),
}

/// An entry of a file's `external_resources`: a note for another tool, which means nothing to the IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExternalResource {
    /// The tool that it is for.
    pub group: Name,
    /// Its name in that group.
    pub key: Name,
    /// A string or a boolean.
    pub value: Attr,
}

impl ExternalResource {
    /// The entry `key` of `group`.
    pub fn new(group: Name, key: Name, value: Attr) -> Self {
        Self { group, key, value }
    }
}

/// A tree of ops. It dereferences to its [`Context`], so most functions take the `Ir` alone.
pub struct Ir<'c> {
    ctx: Context<'c>,
    bodies: Vec<Entry>,
    /// Counts changes.
    clock: u64,
    /// Shared with workers, so that their new bodies get numbers of their own.
    next_body: Arc<AtomicU32>,
    root: Option<Op>,
    external_resources: Vec<ExternalResource>,
    journal: Option<Vec<Change>>,
    /// Present in the `Ir` of a worker of a parallel pass.
    borrowed: Option<lend::Borrowed<'c>>,
}

impl<'c> Deref for Ir<'c> {
    type Target = Context<'c>;

    #[inline]
    fn deref(&self) -> &Context<'c> {
        &self.ctx
    }
}

impl<'c> Ir<'c> {
    /// Makes an IR with no op yet; see [`create_root`](Self::create_root).
    pub fn empty(ctx: &Context<'c>) -> Self {
        let (bodies, next_body) = (vec![Entry::default(), Entry::new()], Arc::new(AtomicU32::new(2)));
        Self {
            ctx: *ctx,
            bodies,
            clock: 0,
            next_body,
            root: None,
            external_resources: Vec::new(),
            journal: None,
            borrowed: None,
        }
    }

    /// A copy of the context handle, which does not borrow the IR.
    #[inline]
    pub fn ctx(&self) -> Context<'c> {
        self.ctx
    }

    /// The outermost op, usually a module.
    ///
    /// # Panics
    /// If the IR has no root yet.
    pub fn root(&self) -> Op {
        self.root.expect("the IR has no op yet")
    }

    /// The notes for other tools that the file came with. They are printed after the outermost op.
    pub fn external_resources(&self) -> &[ExternalResource] {
        &self.external_resources
    }

    /// Adds a note for another tool.
    pub fn add_external_resource(&mut self, resource: ExternalResource) {
        self.external_resources.push(resource);
    }

    /// Starts or stops recording changes, and tells whether they were being recorded.
    pub(crate) fn record_changes(&mut self, on: bool) -> bool {
        let was_on = self.journal.is_some();
        if on != was_on {
            self.journal = on.then(Vec::new);
        }
        was_on
    }

    /// Appends the changes recorded since the last call to `into`. They may name what has been erased since.
    pub(crate) fn take_changes(&mut self, into: &mut Vec<Change>) {
        if let Some(journal) = &mut self.journal {
            into.append(journal);
        }
    }

    #[inline]
    fn record(&mut self, change: Change) {
        if let Some(journal) = &mut self.journal {
            journal.push(change);
        }
    }
}
