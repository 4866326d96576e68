//! The field types for builtin attributes.

use std::marker::PhantomData;

use crate::def::{AttrSpec, AttrSyntax, AttrType, Constraint, Enumeration, Flags};
use crate::{AffineMap, ArrayElement, Attr, AttrKind, Context, IntegerSet, Loc, Name, Type};

const VERIFIED: &str = "the attribute has been verified";

/// Implements `AttrType` for a field whose value is found by a look-up that also tests the attribute.
macro_rules! field {
    ([$($generics:tt)*] $field:ty => $value:ty, $describe:expr, $syntax:expr,
     |$ctx:pat_param, $attr:pat_param| $decode:expr, |$arg:pat_param| $encode:expr) => {
        impl<$($generics)*> AttrType for $field {
            type Value<'c> = $value;
            type Arg<'c> = $value;
            const SPEC: &'static AttrSpec = &AttrSpec {
                describe: || $describe.into(),
                accepts: |$ctx, $attr| $decode.is_some(),
                syntax: $syntax,
            };

            #[inline]
            fn decode<'c>($ctx: &Context<'c>, $attr: Attr) -> Self::Value<'c> {
                $decode.expect(VERIFIED)
            }

            #[allow(unused_variables)]
            fn encode($ctx: &Context, $arg: Self::Arg<'_>) -> Attr {
                $encode
            }
        }
    };
}

macro_rules! numbers {
    ($read:ident $make:ident $wide:ty: $($field:ty => $rust:ty = $ty:ident $text:literal),*) => {$(
        field!([] $field => $rust, $text, AttrSyntax::Number(Type::$ty),
            |ctx, attr| attr.$read(ctx).filter(|_| attr.ty(ctx) == Some(Type::$ty)).map(|value| value as $rust),
            |value| Attr::$make(ctx, Type::$ty, value as $wide));
    )*};
}

/// An integer attribute of type `index`.
#[derive(Debug)]
pub struct IndexAttr;

numbers!(as_i64 int i64: i8 => i8 = I8 "an i8 integer", i16 => i16 = I16 "an i16 integer");
numbers!(as_i64 int i64: i32 => i32 = I32 "an i32 integer", i64 => i64 = I64 "an i64 integer");
numbers!(as_i64 int i64: IndexAttr => i64 = INDEX "an index integer");
numbers!(as_f64 float f64: f32 => f32 = F32 "an f32 float", f64 => f64 = F64 "an f64 float");

field!([] bool => bool, "a boolean", AttrSyntax::Number(Type::I1), |_, attr| attr.as_bool(), |value| Attr::bool(value));
field!([] Attr => Attr, "any attribute", AttrSyntax::Any, |_, attr| Some(attr), |attr| attr);
field!([] Name => Name, "a string", AttrSyntax::String, |ctx, attr| attr.as_name(ctx), |name| name.attr());
field!([] Loc => Loc, "a location", AttrSyntax::Any, |ctx, attr| attr.as_loc(ctx), |loc| loc.attr(ctx));
field!([] Type => Type, "a type", AttrSyntax::Type(None), |ctx, attr| attr.as_type(ctx), |ty| Attr::of_type(ctx, ty));
field!([] AffineMap => AffineMap, "an affine map", AttrSyntax::Any, |ctx, attr| attr.as_affine_map(ctx), |m| m.attr());
field!([] IntegerSet => IntegerSet, "an integer set", AttrSyntax::Any, |ctx, a| a.as_integer_set(ctx), |s| s.attr());

/// A unit attribute that is there or not. The field is optional without saying so, and reads as a `bool`.
#[derive(Debug)]
pub struct Flag;
field!([] Flag => (), "a unit attribute", AttrSyntax::Unit, |_, a| (a == Attr::UNIT).then_some(()), |()| Attr::UNIT);

/// A string that a format writes without quotes if it is an identifier.
#[derive(Debug)]
pub struct Keyword;
field!([] Keyword => Name, "a string", AttrSyntax::Keyword, |ctx, attr| attr.as_name(ctx), |name| name.attr());

/// A string that a format writes as `@name`.
#[derive(Debug)]
pub struct SymbolName;
field!([] SymbolName => Name, "a string", AttrSyntax::SymbolName, |ctx, attr| attr.as_name(ctx), |name| name.attr());

/// A reference to a symbol of the nearest symbol table.
#[derive(Debug)]
pub struct SymbolRef;
field!([] SymbolRef => Name, "a flat symbol reference", AttrSyntax::Any,
    |ctx, attr| attr.as_symbol_ref(ctx), |name| Attr::symbol_ref(ctx, name));

/// A list of any attributes.
#[derive(Debug)]
pub struct ArrayAttr;
field!([] ArrayAttr => &'c [Attr], "an array", AttrSyntax::List(<Attr as AttrType>::SPEC),
    |ctx, attr| attr.as_array(ctx), |items| Attr::array(ctx, items));

/// A type that meets the constraint `C`.
#[derive(Debug)]
pub struct TypeAttr<C>(PhantomData<C>);
field!([C: Constraint] TypeAttr<C> => Type, format!("a type: {}", C::describe()), AttrSyntax::Type(C::DIALECT_TYPE),
    |ctx, attr| attr.as_type(ctx).filter(|&ty| C::accepts(ctx, ty)), |ty| Attr::of_type(ctx, ty));

/// A dense array: `array<i64: 1, 2>`.
#[derive(Debug)]
pub struct Array<T>(PhantomData<T>);
field!([T: ArrayElement] Array<T> => &'c [T], format!("a dense array of {}", std::any::type_name::<T>()),
    AttrSyntax::DenseArray(T::TYPE), |ctx, attr| attr.as_dense_array::<T>(ctx), |items| Attr::dense_array(ctx, items));

/// A case of an enum, held as a plain integer even if the enum has a dialect attribute. Suits a parameter.
#[derive(Debug)]
pub struct Bare<E>(PhantomData<E>);
field!([E: Enumeration] Bare<E> => E, (E::BARE.describe)(), AttrSyntax::Enum(E::DEF),
    |ctx, attr| E::DEF.decode(ctx, attr).and_then(E::from_bits), |case| E::DEF.encode(ctx, case.bits()));

/// A set of flags, held as a plain integer even if the enum has a dialect attribute. Suits a parameter.
#[derive(Debug)]
pub struct BareFlags<E>(PhantomData<E>);
field!([E: Enumeration] BareFlags<E> => Flags<E>, (E::BARE.describe)(), AttrSyntax::Enum(E::DEF),
    |ctx, attr| E::DEF.decode(ctx, attr).map(Flags::<E>::from_bits), |flags| E::DEF.encode(ctx, flags.bits()));

crate::attr_constraint!(/** An attribute that has a type. */ pub TypedAttr: Attr, "a typed attribute", |ctx, attr| {
    attr.ty(ctx).is_some()
});
crate::attr_constraint!(/** An integer of any type. */ pub IntAttr: Attr, "an integer", |ctx, attr| {
    matches!(attr.kind(ctx), AttrKind::Int { .. } | AttrKind::WideInt { .. })
});
crate::attr_constraint!(/** The contents of a shaped type. */ pub ElementsAttr: Attr, "elements", |ctx, attr| {
    use AttrKind::{Dense, DenseResource, DenseStrings, Sparse};
    matches!(attr.kind(ctx), Dense { .. } | DenseStrings { .. } | DenseResource { .. } | Sparse { .. })
});
crate::attr_constraint!(/** A dictionary. */ pub DictAttr: Attr, "a dictionary", |ctx, attr| {
    attr.as_dictionary(ctx).is_some()
});
crate::attr_constraint!(/** A symbol reference, nested or not. */ pub SymbolPath: Attr, "a symbol reference", |ctx, attr| {
    matches!(attr.kind(ctx), AttrKind::SymbolRef { .. })
});

impl<T: AttrType> AttrType for Vec<T> {
    type Value<'c> = Vec<T::Value<'c>>;
    type Arg<'a> = &'a [T::Arg<'a>];
    const SPEC: &'static AttrSpec = &AttrSpec {
        describe: || format!("an array, each item of which is {}", (T::SPEC.describe)()),
        accepts: |ctx, attr| attr.as_array(ctx).is_some_and(|all| all.iter().all(|&item| (T::SPEC.accepts)(ctx, item))),
        syntax: AttrSyntax::List(T::SPEC),
    };

    fn decode<'c>(ctx: &Context<'c>, attr: Attr) -> Self::Value<'c> {
        attr.as_array(ctx).expect(VERIFIED).iter().map(|&item| T::decode(ctx, item)).collect()
    }

    fn encode(ctx: &Context, items: Self::Arg<'_>) -> Attr {
        Attr::array(ctx, &items.iter().map(|&item| T::encode(ctx, item)).collect::<Vec<_>>())
    }
}
