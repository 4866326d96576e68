//! How types lie in memory, as LLVM computes it.
//!
//! Without a `dlti.dl_spec`, the rules are those of x86-64 and the other 64-bit targets that align each scalar to its
//! size. Each entry of a specification replaces one of them.

use terrace_ir::prelude::*;

use crate::dlti::LayoutSpecAttr;
use crate::{ArrayType, PointerType, StructType};

/// The size and alignment of a type, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The distance between neighbours in an array, which includes padding. It fits an `i64`.
    pub size: u64,
    /// What the address is a multiple of.
    pub align: u64,
    /// How much a load or store touches: 12 for `vector<3xf32>`, whose `size` is 16.
    pub store_size: u64,
}

impl Layout {
    /// The layout of `ty` in a module that specifies none; `None` if it has no size, or one above `i64::MAX`.
    pub fn of(ctx: &Context, ty: Type) -> Option<Self> {
        DataLayout::default().layout(ctx, ty)
    }

    fn padded(store_size: u64, align: u64) -> Option<Self> {
        let size = store_size.checked_next_multiple_of(align).filter(|&size| i64::try_from(size).is_ok())?;
        Some(Self { size, align, store_size })
    }
}

/// The offset of each field of a struct in a module that specifies no layout; `None` if it has no [`Layout`].
pub fn field_offsets(ctx: &Context, ty: StructType) -> Option<Vec<u64>> {
    DataLayout::default().field_offsets(ctx, ty)
}

pub(crate) fn scalar_bits(ctx: &Context, ty: Type) -> Option<u64> {
    DataLayout::default().scalar_bits(ctx, ty)
}

/// Whether the most significant byte of a number comes first, in the module that `b` builds in. There, a bitcast also
/// puts the first lane of a vector in the highest bits.
pub fn is_big_endian(b: &Builder) -> bool {
    b.block().parent(b).is_some_and(|op| DataLayout::at(b, op).big_endian)
}

/// The types that one entry is about. Numbers are widths in bits, and for a pointer the address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Key {
    Int(u64),
    Float(u64),
    Vector(u64),
    Pointer(i32),
    Struct,
}

/// An entry of a specification. The alignments are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Rule {
    key: Key,
    abi: u64,
    preferred: u64,
    /// The size of a pointer.
    bits: u64,
}

/// The rules of one module. Reading them takes a while, so a pass keeps them for a whole function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DataLayout {
    rules: Vec<Rule>,
    big_endian: bool,
}

impl DataLayout {
    /// The rules that hold at `op`: those of the nearest `dlti.dl_spec` on it or around it.
    pub fn at(ir: &Ir, op: Op) -> Self {
        let tables = std::iter::successors(Some(op), |op| op.parent(ir)).filter(|op| op.has(ir, Trait::SymbolTable));
        let spec = tables.filter_map(|op| op.attr(ir, "dlti.dl_spec")?.cast::<LayoutSpecAttr>(ir)).next();
        let mut layout = Self::default();
        for entry in spec.map_or(Vec::new(), |spec| spec.entries(ir)) {
            let (key, value) = (entry.key(ir), entry.value(ir));
            let is = |attr: Attr, text: &str| attr.as_name(ir).is_some_and(|name| name.as_str(ir) == text);
            match key.as_type(ir) {
                Some(ty) => layout.rules.extend(read_rule(ir, ty, value)),
                None => layout.big_endian |= is(key, "dlti.endianness") && is(value, "big"),
            }
        }
        layout
    }

    /// Whether types lie as [`Layout::of`] says, in either byte order. The narrow pointers that every specification
    /// for x86 lists do not count.
    pub fn is_usual(&self) -> bool {
        let is_natural = |rule: &Rule| match rule.key {
            Key::Int(bits) | Key::Float(bits) => rule.abi == bits.div_ceil(8).next_power_of_two().min(16),
            Key::Vector(bits) => rule.abi == bits.div_ceil(8).next_power_of_two(),
            Key::Pointer(space) => (rule.bits, rule.abi) == (64, 8) || matches!(space, 270 | 271),
            Key::Struct => rule.abi == 1,
        };
        self.rules.iter().all(is_natural) && self.integer_rule(128).is_none_or(|it| it.abi == 16)
    }

    /// Whether the most significant byte of a number comes first.
    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    /// The width of a pointer into `address_space`.
    pub fn pointer_bits(&self, address_space: i32) -> u64 {
        self.pointer_rule(address_space).map_or(64, |rule| rule.bits)
    }

    /// The layout of `ty`; `None` if it has no size, or one above `i64::MAX`.
    pub fn layout(&self, ctx: &Context, ty: Type) -> Option<Layout> {
        if let Some(array) = ArrayType::cast(ctx, ty) {
            let element = self.layout(ctx, array.element(ctx))?;
            return Layout::padded(element.size.checked_mul(array.count(ctx) as u64)?, element.align);
        }
        if let Some(record) = StructType::cast(ctx, ty) {
            let (size, align) = self.place_fields(ctx, record, |_| ())?;
            let least = self.rule(Key::Struct).filter(|_| !record.packed(ctx)).map_or(1, |rule| rule.abi);
            return Layout::padded(size, align.max(least));
        }
        let (bytes, abi, _) = self.leaf(ctx, ty)?;
        Layout::padded(bytes, abi)
    }

    /// The alignment that a variable of type `ty` gets if it asks for none. It is never below that of its [`Layout`].
    pub fn preferred_align(&self, ctx: &Context, mut ty: Type) -> Option<u64> {
        while let Some(array) = ArrayType::cast(ctx, ty) {
            ty = array.element(ctx);
        }
        match StructType::cast(ctx, ty) {
            // A packed struct may lie anywhere, yet prefers what other structs do.
            Some(_) => Some(self.layout(ctx, ty)?.align.max(self.rule(Key::Struct).map_or(8, |rule| rule.preferred))),
            None => Some(self.leaf(ctx, ty)?.2),
        }
    }

    /// The offset of each field of a struct; `None` if it has no [`Layout`].
    pub fn field_offsets(&self, ctx: &Context, ty: StructType) -> Option<Vec<u64>> {
        let mut offsets = Vec::new();
        self.place_fields(ctx, ty, |offset| offsets.push(offset))?;
        Some(offsets)
    }

    /// The size of the fields with their padding, and their greatest alignment.
    fn place_fields(&self, ctx: &Context, ty: StructType, mut place: impl FnMut(u64)) -> Option<(u64, u64)> {
        let (mut end, mut align) = (0u64, 1);
        for field in ty.body(ctx)? {
            let layout = self.layout(ctx, field)?;
            let field_align = if ty.packed(ctx) { 1 } else { layout.align };
            let offset = end.checked_next_multiple_of(field_align)?;
            place(offset);
            (end, align) = (offset.checked_add(layout.size)?, align.max(field_align));
        }
        Some((Layout::padded(end, align)?.size, align))
    }

    /// The store size, the alignment and the preferred alignment of a scalar or a vector.
    fn leaf(&self, ctx: &Context, ty: Type) -> Option<(u64, u64, u64)> {
        let (bits, rule, most) = if ty.is_vector(ctx) {
            let lanes = ty.element_count(ctx).filter(|_| !ty.scalable_dims(ctx).contains(&true))?;
            let bits = self.scalar_bits(ctx, ty.element(ctx))?.checked_mul(lanes as u64)?;
            (bits, self.rule(Key::Vector(bits)), u64::MAX)
        } else {
            let bits = self.scalar_bits(ctx, ty)?;
            let rule = match PointerType::cast(ctx, ty) {
                Some(pointer) => self.pointer_rule(pointer.address_space(ctx)),
                None if ty.is_int(ctx) => self.integer_rule(bits),
                None => self.rule(Key::Float(bits)),
            };
            (bits, rule, 16)
        };
        let bytes = bits.div_ceil(8);
        let natural = bytes.next_power_of_two().min(most);
        Some(rule.map_or((bytes, natural, natural), |rule| (bytes, rule.abi, rule.preferred)))
    }

    fn scalar_bits(&self, ctx: &Context, ty: Type) -> Option<u64> {
        match PointerType::cast(ctx, ty) {
            Some(pointer) => Some(self.pointer_bits(pointer.address_space(ctx))),
            None => ty.bit_width(ctx).map(u64::from),
        }
    }

    fn rule(&self, key: Key) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.key == key)
    }

    fn pointer_rule(&self, address_space: i32) -> Option<&Rule> {
        self.rule(Key::Pointer(address_space)).or_else(|| self.rule(Key::Pointer(0)))
    }

    /// An integer is aligned as the next wider one that has a rule, or else as the widest. The powers of two up to 64
    /// bits always count, and `None` stands for their natural alignment.
    fn integer_rule(&self, bits: u64) -> Option<&Rule> {
        let width = |rule: &Rule| if let Key::Int(width) = rule.key { width } else { 0 };
        let next = self.rules.iter().filter(|rule| width(rule) >= bits.max(1)).min_by_key(|rule| width(rule));
        match bits {
            ..=64 => next.filter(|rule| width(rule) <= bits.next_power_of_two().max(8)),
            _ => next.or_else(|| self.rules.iter().filter(|rule| width(rule) >= 64).max_by_key(|rule| width(rule))),
        }
    }
}

/// The entry `ty = dense<[abi, preferred]>`, in bits. For a pointer, its size comes first.
fn read_rule(ctx: &Context, ty: Type, value: Attr) -> Option<Rule> {
    let dense = value.as_dense(ctx)?;
    let number = |at: usize| u64::try_from((at < dense.count(ctx)).then(|| dense.element(ctx, at))?.as_i64(ctx)?).ok();
    let (key, first) = match PointerType::cast(ctx, ty) {
        Some(pointer) => (Key::Pointer(pointer.address_space(ctx)), 1),
        None if ty.is::<StructType>(ctx) => (Key::Struct, 0),
        None if ty.is_vector(ctx) => {
            (Key::Vector(scalar_bits(ctx, ty.element(ctx))?.checked_mul(ty.element_count(ctx)? as u64)?), 0)
        }
        None if ty.is_int(ctx) => (Key::Int(scalar_bits(ctx, ty)?), 0),
        None => (Key::Float(scalar_bits(ctx, ty)?), 0),
    };
    let align = |at: usize| number(at).map(|bits| (bits / 8).max(1)).filter(|bytes| bytes.is_power_of_two());
    let abi = align(first)?;
    Some(Rule { key, abi, preferred: align(first + 1).map_or(abi, |it| it.max(abi)), bits: number(0)? })
}
