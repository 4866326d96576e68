//! The vocabulary of definitions: what the fields of a struct with `#[derive(Op)]` can be.
//!
//! An operand or result is an [`Operand`] or [`Output`] of a type constraint, alone or in an `Option` or `Vec`. A region
//! is a `Region`, [`SingleBlock`] or [`AtMostOneBlock`], and a successor is a [`Successor`]. Any other field is an
//! attribute:
//!
//! | Field type | Attribute | Accessor gives |
//! |---|---|---|
//! | `Attr`, [`TypedAttr`], [`IntAttr`], [`ElementsAttr`], [`DictAttr`], [`SymbolPath`] | any of that kind | `Attr` |
//! | `bool`, `i8` to `i64`, `f32`, `f64` | a number of that type | the number |
//! | [`IndexAttr`] | `1 : index` | `i64` |
//! | [`Flag`] | `unit`, or nothing | `bool` |
//! | `Name`, [`Keyword`], [`SymbolName`] | `"text"`, which a format writes as `"text"`, `text` or `@text` | `Name` |
//! | [`SymbolRef`] | `@text` | `Name` |
//! | `Type`, [`TypeAttr<C>`] | a type | `Type` |
//! | `AffineMap`, `IntegerSet`, `Loc` | the same | the same |
//! | [`Array<i64>`] and the like | `array<i64: 1, 2>` | `&[i64]` |
//! | [`ArrayAttr`] | `[1, "two"]` | `&[Attr]` |
//! | `Vec<T>` | a list of `T` | a `Vec` of what `T` gives |
//! | an enum or `Flags<E>`, [`Bare<E>`] | as `#[derive(Enum)]` says, an integer | the enum or flags |
//! | the wrapper of a dialect's attribute or type | that attribute or type | the wrapper |

mod attrs;
mod types;

use std::marker::PhantomData;

pub use self::attrs::*;
pub use self::types::*;

/// An operand whose type meets the constraint `C`.
#[derive(Debug)]
pub struct Operand<C = AnyType>(PhantomData<C>);

/// A result whose type meets the constraint `C`.
#[derive(Debug)]
pub struct Output<C = AnyType>(PhantomData<C>);

/// A region with exactly one block.
#[derive(Debug)]
pub struct SingleBlock;

/// A region that is empty or has one block.
#[derive(Debug)]
pub struct AtMostOneBlock;

/// A block that the op may branch to.
#[derive(Debug)]
pub struct Successor;
