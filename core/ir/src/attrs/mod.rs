//! Attributes: the handle, what it stands for, and the simple kinds.

mod dense;
mod dictionary;
mod loc;
mod name;
mod number;

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU64, Ordering};

use bumpalo::Bump;

pub use self::dense::{ArrayElement, Dense};
pub use self::loc::{Loc, LocKind};
pub use self::name::Name;
use crate::context::arena::{Family, copy_aligned};
use crate::def::AttrDef;
use crate::{AffineExpr, AffineMap, Context, IntegerSet, Type};

const SMALL_INT_TYPES: [Type; 3] = [Type::INDEX, Type::I32, Type::I64];
const SMALL_INTS: i64 = 17;

/// A uniqued constant: two attributes are equal exactly if their handles are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attr(NonZeroU32);

/// What an [`Attr`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the fields are described with their variants")]
#[non_exhaustive]
pub enum AttrKind<'c> {
    /// `unit`.
    Unit,
    /// An integer of up to 64 bits, `true` or `false`. `value` is extended with zeros if the type is unsigned, and
    /// with the sign if not: `true` is -1.
    Int { ty: Type, value: i64 },
    /// An integer of more than 64 bits, least significant word first.
    WideInt { ty: Type, words: &'c [u64] },
    /// A float, as the low and the high word of its bits.
    Float { ty: Type, bits: [u64; 2] },
    /// A string that is valid UTF-8.
    String(&'c str),
    /// A string that is not valid UTF-8.
    Bytes(&'c [u8]),
    /// `"text" : i32`.
    TypedString { text: Name, ty: Type },
    /// A type used as a constant.
    Type(Type),
    /// `[1, "two"]`.
    Array(&'c [Attr]),
    /// `{a = 1, b}`, sorted by name.
    Dictionary(&'c [(Name, Attr)]),
    /// `@root::@nested`.
    SymbolRef { root: Name, nested: &'c [Name] },
    /// `affine_map<...>`.
    AffineMap { dims: u32, symbols: u32, results: &'c [AffineExpr] },
    /// `affine_set<...>`.
    IntegerSet { constraints: AffineMap, equalities: &'c [bool] },
    /// `strided<[4, 1], offset: ?>`.
    Strided { strides: &'c [i64], offset: i64 },
    /// `array<i64: 1, 2>`, laid out as in [`Dense`] but in this machine's byte order, so that it is a Rust slice.
    DenseArray { element: Type, data: &'c [u8] },
    /// `dense<[1, 2]> : tensor<2xi32>`; see [`Dense`].
    Dense { ty: Type, data: &'c [u8], splat: bool },
    /// `dense<["a", "b"]>`. One value stands for all.
    DenseStrings { ty: Type, values: &'c [Name] },
    /// `dense_resource<name>`; see [`Context::resource`].
    DenseResource { ty: Type, name: Name },
    /// `sparse<indices, values>`, both of which are dense.
    Sparse { ty: Type, indices: Attr, values: Attr },
    /// `distinct[0]<value>`: equal only to attributes with the same `id`.
    Distinct { id: u64, value: Attr },
    /// `loc(...)`.
    Loc(LocKind<'c>),
    /// An attribute of a known dialect, with a slot per parameter of its definition.
    Dialect { def: &'static AttrDef, params: &'c [Option<Attr>] },
    /// An attribute of an unknown dialect, kept as its text.
    Opaque { dialect: Name, text: Name, ty: Option<Type> },
}

pub(crate) struct Attrs;

impl Family for Attrs {
    type Key<'a> = AttrKind<'a>;

    fn copy<'a>(key: AttrKind<'_>, arena: &'a Bump) -> AttrKind<'a> {
        use AttrKind::*;
        match key {
            Unit => Unit,
            Int { ty, value } => Int { ty, value },
            WideInt { ty, words } => WideInt { ty, words: arena.alloc_slice_copy(words) },
            Float { ty, bits } => Float { ty, bits },
            String(text) => String(arena.alloc_str(text)),
            Bytes(bytes) => Bytes(arena.alloc_slice_copy(bytes)),
            TypedString { text, ty } => TypedString { text, ty },
            Type(ty) => Type(ty),
            Array(items) => Array(arena.alloc_slice_copy(items)),
            Dictionary(entries) => Dictionary(arena.alloc_slice_copy(entries)),
            SymbolRef { root, nested } => SymbolRef { root, nested: arena.alloc_slice_copy(nested) },
            AffineMap { dims, symbols, results } => {
                AffineMap { dims, symbols, results: arena.alloc_slice_copy(results) }
            }
            IntegerSet { constraints, equalities } => {
                IntegerSet { constraints, equalities: arena.alloc_slice_copy(equalities) }
            }
            Strided { strides, offset } => Strided { strides: arena.alloc_slice_copy(strides), offset },
            DenseArray { element, data } => DenseArray { element, data: copy_aligned(data, arena) },
            Dense { ty, data, splat } => Dense { ty, data: arena.alloc_slice_copy(data), splat },
            DenseStrings { ty, values } => DenseStrings { ty, values: arena.alloc_slice_copy(values) },
            DenseResource { ty, name } => DenseResource { ty, name },
            Sparse { ty, indices, values } => Sparse { ty, indices, values },
            Distinct { id, value } => Distinct { id, value },
            Loc(loc) => Loc(loc.copy(arena)),
            Dialect { def, params } => Dialect { def, params: arena.alloc_slice_copy(params) },
            Opaque { dialect, text, ty } => Opaque { dialect, text, ty },
        }
    }

    fn shorten<'a>(key: &'a AttrKind<'static>) -> &'a AttrKind<'a> {
        key
    }

    fn same(a: &AttrKind<'_>, b: &AttrKind<'_>) -> bool {
        a == b
    }
}

impl Attr {
    /// `unit`.
    pub const UNIT: Attr = Attr::at(0);
    /// `false`.
    pub const FALSE: Attr = Attr::at(1);
    /// `true`.
    pub const TRUE: Attr = Attr::at(2);
    /// `{}`.
    pub const EMPTY_DICTIONARY: Attr = Attr::at(3);
    const UNKNOWN_LOC: Attr = Attr::at(4);
    const SYM_NAME: Attr = Attr::at(5);

    pub(crate) fn intern_constants(ctx: &Context) {
        let constants = [
            (Self::UNIT, AttrKind::Unit),
            (Self::FALSE, AttrKind::Int { ty: Type::I1, value: 0 }),
            (Self::TRUE, AttrKind::Int { ty: Type::I1, value: -1 }),
            (Self::EMPTY_DICTIONARY, AttrKind::Dictionary(&[])),
            (Self::UNKNOWN_LOC, AttrKind::Loc(LocKind::Unknown)),
            (Self::SYM_NAME, AttrKind::String("sym_name")),
        ];
        for (constant, kind) in constants {
            assert_eq!(Self::new(ctx, kind), constant);
        }
        for ty in SMALL_INT_TYPES {
            for value in 0..SMALL_INTS {
                assert_eq!(Some(Self::new(ctx, AttrKind::Int { ty, value })), Self::small_int(ty, value));
            }
        }
    }

    /// One of the commonest integers, which follow the other constants and so need no look-up.
    #[inline]
    fn small_int(ty: Type, value: i64) -> Option<Self> {
        let row = SMALL_INT_TYPES.iter().position(|&other| other == ty).filter(|_| (0..SMALL_INTS).contains(&value))?;
        Some(Self::at(Self::SYM_NAME.number() as u32 + 1 + (row as i64 * SMALL_INTS + value) as u32))
    }

    const fn at(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index))
    }

    /// A small number that is unique in the context, for side tables. Never sort by it.
    #[inline]
    #[doc(hidden)]
    pub const fn number(self) -> usize {
        self.0.get() as usize - 1
    }

    /// The attribute of exactly this kind. The named constructors also keep the rules that the kinds state.
    pub fn new(ctx: &Context, kind: AttrKind) -> Self {
        Self::at(ctx.store.attrs.intern(kind))
    }

    /// What the attribute stands for.
    #[inline]
    pub fn kind<'c>(self, ctx: &Context<'c>) -> AttrKind<'c> {
        *ctx.store.attrs.get(self.0.get() - 1)
    }

    /// The type of the value that the attribute describes, if it describes one.
    pub fn ty(self, ctx: &Context) -> Option<Type> {
        match self.kind(ctx) {
            AttrKind::Int { ty, .. }
            | AttrKind::WideInt { ty, .. }
            | AttrKind::Float { ty, .. }
            | AttrKind::TypedString { ty, .. }
            | AttrKind::Dense { ty, .. }
            | AttrKind::DenseStrings { ty, .. }
            | AttrKind::DenseResource { ty, .. }
            | AttrKind::Sparse { ty, .. } => Some(ty),
            AttrKind::String(_) | AttrKind::Bytes(_) => Some(Type::NONE),
            AttrKind::Opaque { ty, .. } => Some(ty.unwrap_or(Type::NONE)),
            AttrKind::Dialect { def, params } => params[def.type_param?]?.as_type(ctx),
            _ => None,
        }
    }

    /// A string.
    pub fn string(ctx: &Context, text: &str) -> Self {
        Name::new(ctx, text).attr()
    }

    /// The string as a name, whether or not it is valid UTF-8.
    pub fn as_name(self, ctx: &Context) -> Option<Name> {
        match self.kind(ctx) {
            AttrKind::String(_) | AttrKind::Bytes(_) => Some(Name(self)),
            AttrKind::TypedString { text, .. } => Some(text),
            _ => None,
        }
    }

    /// The text of a string that is valid UTF-8.
    pub fn as_str<'c>(self, ctx: &Context<'c>) -> Option<&'c str> {
        match self.kind(ctx) {
            AttrKind::String(text) => Some(text),
            _ => None,
        }
    }

    /// An attribute that holds `value`, and is equal to no other.
    pub fn distinct(ctx: &Context, value: Attr) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self::new(ctx, AttrKind::Distinct { id: NEXT.fetch_add(1, Ordering::Relaxed), value })
    }

    /// A type as an attribute.
    pub fn of_type(ctx: &Context, ty: Type) -> Self {
        Self::new(ctx, AttrKind::Type(ty))
    }

    /// The type that a type attribute holds.
    #[inline]
    pub fn as_type(self, ctx: &Context) -> Option<Type> {
        match self.kind(ctx) {
            AttrKind::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// A list of attributes.
    pub fn array(ctx: &Context, items: &[Attr]) -> Self {
        Self::new(ctx, AttrKind::Array(items))
    }

    /// The items of a list.
    #[inline]
    pub fn as_array<'c>(self, ctx: &Context<'c>) -> Option<&'c [Attr]> {
        match self.kind(ctx) {
            AttrKind::Array(items) => Some(items),
            _ => None,
        }
    }

    /// A reference to a symbol of the nearest symbol table.
    pub fn symbol_ref(ctx: &Context, name: Name) -> Self {
        Self::new(ctx, AttrKind::SymbolRef { root: name, nested: &[] })
    }

    /// The name in a symbol reference that has no nested part.
    pub fn as_symbol_ref(self, ctx: &Context) -> Option<Name> {
        match self.kind(ctx) {
            AttrKind::SymbolRef { root, nested: [] } => Some(root),
            _ => None,
        }
    }

    /// The attribute as an affine map.
    pub fn as_affine_map(self, ctx: &Context) -> Option<AffineMap> {
        matches!(self.kind(ctx), AttrKind::AffineMap { .. }).then_some(AffineMap(self))
    }

    /// The attribute as an integer set.
    pub fn as_integer_set(self, ctx: &Context) -> Option<IntegerSet> {
        matches!(self.kind(ctx), AttrKind::IntegerSet { .. }).then_some(IntegerSet(self))
    }
}
