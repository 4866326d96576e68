//! Alias analysis: whether two accesses can touch the same byte.
//!
//! It knows the object that a pointer is derived from, the distance between addresses with a common base, and which
//! objects no other code can reach. Types play no part. A value in two addresses is taken to be the same number in both,
//! so to compare accesses of different iterations, one of the addresses must not change in the loop, or have no size.

use foldhash::HashMap;
use smallvec::SmallVec;
use terrace_ir::SideTable;
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, AddressOfOp, AllocaOp, CallOp, GepOp, GlobalOp, Layout, Linkage, PointerType};

use super::access::allows;
use super::{Access, Affine, Atom, Extension, Location, argument_attr, callee, parameter_attr};
use crate::edit::Edge;
use crate::{Node, Opcode, gep_offset, int_constant};

/// How many steps of an address are added up, and how many merging pointers are looked through.
const MAX_STEPS: usize = 12;

/// What a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// A global or a function.
    Global(Name),
    /// Memory that comes into being in this call: a stack slot, a `byval` parameter, or the result of an allocator.
    Local(Value),
    /// What a `noalias` parameter points into.
    Restricted(Value),
    /// What another parameter points into.
    Parameter(Value),
    /// What a pointer from elsewhere points into, such as one that is loaded.
    Unknown,
}

/// A pointer, taken apart.
#[derive(Clone, Debug)]
pub struct Address {
    /// What it points into.
    pub object: Object,
    /// It as a base and an offset.
    pub sum: Affine,
}

/// How two locations lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// They share no byte.
    Never,
    /// They may share bytes.
    Maybe,
    /// They are the same bytes.
    Same,
}

/// Answers questions about the memory of one function, and keeps what it has worked out.
#[derive(Default)]
pub struct Aliasing {
    /// For each pointer, its position in `addresses`, from 1.
    numbers: SideTable<Value, u32>,
    addresses: Vec<Address>,
    roots: SideTable<Value, Option<Value>>,
    captured: HashMap<Value, bool>,
}

impl Aliasing {
    /// The parts of `pointer`.
    pub fn address(&mut self, ir: &Ir, pointer: Value) -> &Address {
        let number = self.number(ir, pointer);
        &self.addresses[number]
    }

    /// What `pointer` points into.
    pub fn object(&mut self, ir: &Ir, pointer: Value) -> Object {
        self.address(ir, pointer).object
    }

    /// `a - b` in bytes, if that is a constant.
    pub fn distance(&mut self, ir: &Ir, a: Value, b: Value) -> Option<i64> {
        let (a, b) = (self.number(ir, a), self.number(ir, b));
        self.addresses[a].sum.distance_from(&self.addresses[b].sum)
    }

    /// Whether `a` and `b` share bytes.
    pub fn overlap(&mut self, ir: &Ir, a: Location, b: Location) -> Overlap {
        let (first, second) = (self.number(ir, a.pointer), self.number(ir, b.pointer));
        if self.are_apart(ir, self.addresses[first].object, self.addresses[second].object) {
            return Overlap::Never;
        }
        let (first, second) = (&self.addresses[first].sum, &self.addresses[second].sum);
        let (Some(size), Some(other_size), true) = (a.size, b.size, first.base == second.base) else {
            return Overlap::Maybe;
        };
        // The distance is known modulo a power of two, which is 2^64 if it is a constant.
        let difference = second.clone().plus(first, -1);
        let modulus = 1_u128 << difference.common_zeros();
        let ahead = u128::from(difference.constant as u64) % modulus;
        match ahead {
            0 if difference.term_count() == 0 && size == other_size => Overlap::Same,
            _ if ahead >= size.into() && modulus - ahead >= other_size.into() => Overlap::Never,
            _ => Overlap::Maybe,
        }
    }

    /// Whether `outer` holds every byte of `inner`.
    pub fn covers(&mut self, ir: &Ir, outer: Location, inner: Location) -> bool {
        let start = self.distance(ir, inner.pointer, outer.pointer).and_then(|it| u64::try_from(it).ok());
        let end = start.zip(inner.size).and_then(|(start, size)| start.checked_add(size));
        end.zip(outer.size).is_some_and(|(end, size)| end <= size)
    }

    /// Whether `op`, whose [`Access`] is `access`, may change a byte of `location`.
    pub fn may_write(&mut self, ir: &Ir, op: Op, access: Access, location: Location) -> bool {
        self.may_touch(ir, op, access, location, llvm::Access::Write) && !self.is_constant(ir, location.pointer)
    }

    /// Whether `op`, whose [`Access`] is `access`, may read a byte of `location`.
    pub fn may_read(&mut self, ir: &Ir, op: Op, access: Access, location: Location) -> bool {
        self.may_touch(ir, op, access, location, llvm::Access::Read)
    }

    fn may_touch(&mut self, ir: &Ir, op: Op, access: Access, location: Location, how: llvm::Access) -> bool {
        match access {
            Access::None => false,
            Access::Known { reads, writes, .. } => {
                let touched = if how == llvm::Access::Read { reads } else { writes };
                touched.is_some_and(|touched| self.overlap(ir, touched, location) != Overlap::Never)
            }
            Access::Opaque { operands, elsewhere } => {
                let object = self.object(ir, location.pointer);
                if allows(elsewhere, how) && !self.is_private(ir, object) {
                    return true;
                }
                let mut pointers = op.operands(ir).iter().filter(|it| it.ty(ir).element(ir).is::<PointerType>(ir));
                allows(operands, how)
                    && pointers.any(|&pointer| self.overlap(ir, Location::around(pointer), location) != Overlap::Never)
            }
        }
    }

    /// Whether only pointers that are visibly derived from `object` can reach it while the function runs.
    pub fn is_private(&mut self, ir: &Ir, object: Object) -> bool {
        let (Object::Local(root) | Object::Restricted(root)) = object else { return false };
        !*self.captured.entry(root).or_insert_with(|| is_captured(ir, root))
    }

    /// Whether `pointer` points into a global that is never written.
    pub fn is_constant(&mut self, ir: &Ir, pointer: Value) -> bool {
        let Object::Global(name) = self.object(ir, pointer) else { return false };
        global_named(ir, pointer, name).is_some_and(|global| global.constant(ir))
    }

    /// How many bytes from `pointer` on can be read anywhere in the function without a fault, as far as is known.
    pub fn readable_bytes(&mut self, ir: &Ir, pointer: Value) -> u64 {
        let sum = &self.address(ir, pointer).sum;
        let offset = u64::try_from(sum.constant).ok().filter(|_| sum.term_count() == 0);
        let size = sum.base.and_then(|base| object_size(ir, base));
        size.zip(offset).map_or(0, |(size, offset)| size.saturating_sub(offset))
    }

    /// Whether `location` can be read anywhere in the function without a fault.
    pub fn is_readable(&mut self, ir: &Ir, location: Location) -> bool {
        location.size.is_some_and(|size| size <= self.readable_bytes(ir, location.pointer))
    }

    fn are_apart(&mut self, ir: &Ir, a: Object, b: Object) -> bool {
        use Object::*;
        match (a, b) {
            _ if a == b => false,
            (Unknown, other) | (other, Unknown) => self.is_private(ir, other),
            (Parameter(_), Parameter(_) | Global(_)) | (Global(_), Parameter(_)) => false,
            _ => true,
        }
    }

    fn number(&mut self, ir: &Ir, pointer: Value) -> usize {
        if self.numbers.get(pointer) == 0 {
            let address = Address { object: self.find_object(ir, pointer), sum: sum_of(ir, pointer) };
            self.addresses.push(address);
            self.numbers.set(pointer, self.addresses.len() as u32);
        }
        self.numbers.get(pointer) as usize - 1
    }

    /// The pointer at the start of the chain of `getelementptr`s that ends in `pointer`.
    fn root(&mut self, ir: &Ir, mut pointer: Value) -> Value {
        let mut chain = SmallVec::<[Value; 8]>::new();
        while let Some(gep) = pointer.defined_by::<GepOp>(ir) {
            chain.push(pointer);
            pointer = self.roots.get(pointer).filter(|root| !root.is_erased(ir)).unwrap_or_else(|| gep.base(ir));
        }
        chain.into_iter().for_each(|derived| self.roots.set(derived, Some(pointer)));
        pointer
    }

    /// Looks through block arguments and selects, if all that they merge points into one object.
    fn find_object(&mut self, ir: &Ir, pointer: Value) -> Object {
        let mut roots = SmallVec::<[Value; 4]>::from_slice(&[self.root(ir, pointer)]);
        let (mut found, mut done) = (None, 0);
        while let Some(&root) = roots.get(done) {
            done += 1;
            let merged: Values = match (root.def(ir), Node::of(ir, root)) {
                (_, Node::Select(_, a, b)) => Values::from_slice(&[a, b]),
                (ValueDef::Arg(block, position), _) if (1..=MAX_STEPS).contains(&block.incoming_edges(ir).len()) => {
                    Edge::into(ir, block).map(|edge| edge.args(ir)[position]).collect()
                }
                _ => {
                    let object = identify(ir, root);
                    if *found.get_or_insert(object) != object {
                        return Object::Unknown;
                    }
                    continue;
                }
            };
            for root in merged.into_iter().map(|pointer| self.root(ir, pointer)) {
                if !roots.contains(&root) {
                    roots.push(root);
                }
            }
            if roots.len() > MAX_STEPS {
                return Object::Unknown;
            }
        }
        found.unwrap_or(Object::Unknown)
    }
}

/// `pointer` as a base and an offset.
pub(crate) fn sum_of(ir: &Ir, mut pointer: Value) -> Affine {
    let mut sum = Affine::default();
    for _ in 0..MAX_STEPS {
        let Some(gep) = pointer.defined_by::<GepOp>(ir) else { break };
        let Some((constant, scaled)) = gep_offset(ir, gep) else { break };
        sum.constant = sum.constant.wrapping_add(constant);
        for (value, scale) in scaled {
            sum = sum.plus(&Atom { value, extension: Extension::Sign }.into(), scale);
        }
        pointer = gep.base(ir);
    }
    sum.base = Some(pointer);
    sum
}

fn identify(ir: &Ir, root: Value) -> Object {
    match root.def(ir) {
        ValueDef::Arg(block, position) if block.is_entry(ir) => {
            let has = |name| block.parent(ir).is_some_and(|it| parameter_attr(ir, it, position, name).is_some());
            match (has("llvm.byval"), has("llvm.noalias")) {
                (true, _) => Object::Local(root),
                (_, true) => Object::Restricted(root),
                _ => Object::Parameter(root),
            }
        }
        ValueDef::Result(op, _) if op.is::<AllocaOp>(ir) || op.cast(ir).is_some_and(|it| allocates(ir, it)) => {
            Object::Local(root)
        }
        _ => {
            let name = root.defined_by::<AddressOfOp>(ir).map(|it| (*it, it.symbol(ir)));
            // Other symbols, such as aliases, may stand for the same memory as a global.
            let is_own = |op: Op| op.is::<GlobalOp>(ir) || op.is::<llvm::FuncOp>(ir);
            let name = name.filter(|&(op, name)| ir.lookup_symbol(op, name).is_some_and(is_own));
            name.map_or(Object::Unknown, |(_, name)| Object::Global(name))
        }
    }
}

/// Whether `call` gives fresh memory: it says so, or calls an allocator of the C library.
fn allocates(ir: &Ir, call: CallOp) -> bool {
    let says_so = call.res_attrs(ir).into_iter().flatten().any(|attrs| attrs.entry(ir, "llvm.noalias").is_some());
    let is_allocator = |name: Name| matches!(name.bytes(ir), b"malloc" | b"calloc" | b"aligned_alloc");
    let is_replaceable = || callee(ir, call).is_some_and(|it| it.linkage(ir) == Linkage::External);
    says_so || call.symbol(ir).is_some_and(is_allocator) && is_replaceable()
}

fn global_named(ir: &Ir, near: Value, name: Name) -> Option<GlobalOp> {
    ir.lookup_symbol(near.parent_block(ir)?.parent(ir)?, name)?.cast(ir)
}

/// The size of the object that starts at `base`, if it lasts as long as the function runs.
fn object_size(ir: &Ir, base: Value) -> Option<u64> {
    let size = |ty| Some(Layout::of(ir, ty)?.size);
    if let ValueDef::Arg(block, position) = base.def(ir) {
        let function = block.parent(ir).filter(|_| block.is_entry(ir))?;
        let attr = |name| parameter_attr(ir, function, position, name);
        let promised = || u64::try_from(attr("llvm.dereferenceable")?.as_i64(ir)?).ok();
        return attr("llvm.byval").and_then(|ty| size(ty.as_type(ir)?)).or_else(promised);
    }
    if let Some(slot) =
        base.defined_by::<AllocaOp>(ir).filter(|it| it.parent_block(ir).is_some_and(|it| it.is_entry(ir)))
    {
        return size(slot.element(ir))?.checked_mul(int_constant(ir, slot.count(ir))?.try_into().ok()?);
    }
    let global = global_named(ir, base, base.defined_by::<AddressOfOp>(ir)?.symbol(ir))?;
    size(global.ty(ir)).filter(|_| global.linkage(ir) != Linkage::ExternWeak)
}

/// Whether a copy of `root`, or of a pointer that `getelementptr`s derive from it, may be made: by a store, a call, a
/// cast, a select or a branch.
pub(crate) fn is_captured(ir: &Ir, root: Value) -> bool {
    let mut pending = SmallVec::<[Value; 8]>::from_slice(&[root]);
    while let Some(pointer) = pending.pop() {
        for Use { op, position } in pointer.uses(ir) {
            let is_harmless = match Opcode::of(ir, op) {
                Opcode::Gep => {
                    pending.push(op.result_at(ir, 0));
                    true
                }
                Opcode::Load | Opcode::Copy | Opcode::Fill | Opcode::Lifetime | Opcode::ICmp => true,
                Opcode::Store => position == 1,
                _ => op.cast::<CallOp>(ir).is_some_and(|call| {
                    let has = |name| argument_attr(ir, call, position, name).is_some();
                    call.symbol(ir).is_some() && (has("llvm.nocapture") || has("llvm.byval"))
                }),
            };
            if !is_harmless {
                return true;
            }
        }
    }
    false
}
