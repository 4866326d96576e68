//! The macros that define ops, types, attributes, enums, interfaces, passes and rewrites.
//!
//! Each reads a declaration, checks it, and emits a static table with thin accessors; the algorithms are in
//! `terrace-ir`. Generated code names that crate as `terrace_ir`, which its prelude brings into scope.

#![forbid(unsafe_code)]

mod attr_field;
mod enums;
mod interface;
mod nested;
mod op;
mod parametric;
mod pass;
mod rewrite;
mod syntax;

use proc_macro::TokenStream;
use syn::{DeriveInput, ItemTrait, parse_macro_input};

fn finish(expansion: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Defines an op. The struct is the schema; `terrace_ir::fields` lists what its fields can be.
///
/// For `struct AddI` it emits the wrapper `AddIOp`, with an accessor, a setter and a constant per field, and the
/// builder `AddIOp::build`. It also emits a function named for the op, `addi`, which builds it and gives its result if
/// it has exactly one. A builder takes the fields in order, but for attributes that may be left out and for result
/// types that are inferred.
///
/// | In `#[op(...)]` | Meaning |
/// |---|---|
/// | `name = "arith.addi"` | The full name. |
/// | `dialect = PATH` | The dialect, if it is not `crate::DIALECT`. |
/// | `traits(Pure, ...)` | Cases of `Trait`. |
/// | `interfaces(LoopLike, ...)` | Interfaces that the wrapper implements. |
/// | `parents("scf.for", ...)` | The ops that it may be directly in. |
/// | `terminator = "scf.yield"` | The op that ends its blocks, and that the text may leave out. |
/// | `default_dialect = "func"` | The prefix that ops in its regions may leave out. |
/// | `format = "..."` | The assembly format. `custom<Name>` calls the type `Name`, a `Directive`. |
/// | `syntax`, `syntax(parse, print)` | Hand-written syntax: the wrapper's `Syntax`, or two functions. |
/// | `verify`, `fold`, `infer`, `names` | The wrapper implements `Verify`, `Fold`, `InferTypes` or `NameValues`. With `= PATH`, a function of `(&Ir, Op, ...)` that several ops share. |
/// | `result_name = "alloc"` | The name that its first result is printed with. Several result fields are named after themselves. |
/// | `canonicalize(PatternA, ...)`, `canonicalize = PATH` | Its patterns, or a function that adds them to a `PatternSet`. |
/// | `segment_sizes` | It has `operandSegmentSizes` although at most one operand field is variadic. |
/// | `builder = NAME`, `no_builder` | Renames the builder function, or leaves it out. |
///
/// | On a field | Meaning |
/// |---|---|
/// | `#[type_of(other)]`, `#[type_of(other, via = f)]` | Its type is that of the field `other`, or `f` of that. Checked, and used to infer. |
/// | `#[fixed_type]` | A result's constraint allows one type. `Index`, `I32`, `F32` and their like need not say so. |
/// | `#[effects(read, write, allocate, free)]` | What the op does to the memory behind an operand or result. |
/// | `#[sizes("name")]` | For `Vec<Vec<Operand>>`: the attribute that holds the sizes of the lists. |
/// | `#[attr(name = "...")]` | An attribute's name in the text, if it is not the field's. |
/// | `#[attr(default = EXPR)]`, `#[attr(default)]` | Its default, which is stored in the op; with `optional`, only read. `EXPR` may use `ctx`. |
/// | `#[attr(implied)]` | The custom syntax leaves it out. |
/// | `#[attr(build)]` | The builder takes it although it may be left out. |
#[proc_macro_derive(Op, attributes(op, attr, type_of, fixed_type, effects, sizes))]
pub fn derive_op(input: TokenStream) -> TokenStream {
    finish(op::expand(&parse_macro_input!(input as DeriveInput)))
}

/// Defines a type. Each field is a parameter, and can be whatever an op's attribute can be.
///
/// For `struct Pointer` it emits the wrapper `PointerType`, with `new`, `cast`, and an accessor and a `with_` method
/// per parameter. The wrapper serves as a constraint, `Operand<PointerType>`, and as a field.
///
/// | In `#[ty(...)]` | Meaning |
/// |---|---|
/// | `name = "llvm.ptr"`, `dialect = PATH` | As for an op. |
/// | `format = "..."` | What follows the name. By default, the parameters in angle brackets. |
/// | `interfaces(...)` | Interfaces that the wrapper implements. |
/// | `syntax`, `verify`, `alias` | The wrapper implements `ParamSyntax`, `VerifyParams` or `Alias`. |
///
/// A field takes `#[attr(default = EXPR)]` and `#[attr(build)]` as in an op.
#[proc_macro_derive(Type, attributes(ty, attr))]
pub fn derive_type(input: TokenStream) -> TokenStream {
    finish(parametric::expand(&parse_macro_input!(input as DeriveInput), parametric::Kind::Type))
}

/// Defines an attribute, as [`Type`] defines a type, with the options in `#[attribute(...)]`.
///
/// For `struct Range` it emits `RangeAttr`. A `Type` field marked `#[attr(own_type)]` is the attribute's own type, which
/// follows it after a colon.
#[proc_macro_derive(Attr, attributes(attribute, attr))]
pub fn derive_attr(input: TokenStream) -> TokenStream {
    finish(parametric::expand(&parse_macro_input!(input as DeriveInput), parametric::Kind::Attr))
}

/// Lets a `Copy` enum be a field of a definition. A case is written in snake case, or as `#[keyword("...")]` says.
///
/// | In `#[attribute(...)]` | Meaning |
/// |---|---|
/// | none | An `i64` attribute holds the discriminant. |
/// | `storage = i32` | An `i32` attribute does. |
/// | `name = "vector.kind"`, `dialect = PATH` | A dialect attribute holds it: `#vector.kind<add>`. |
/// | `format = "..."` | What follows that name; by default ``"`<` $value `>`"``. |
/// | `flags = ", "` | The discriminants are bits, and the field is a `Flags<Self>`, printed with this separator. |
#[proc_macro_derive(Enum, attributes(attribute, keyword))]
pub fn derive_enum(input: TokenStream) -> TokenStream {
    finish(enums::expand(&parse_macro_input!(input as DeriveInput)))
}

/// Makes a trait an op interface. Its methods take `self` by value, and have no type parameters.
///
/// For `trait LoopLike` it emits `LoopLikeOp`, a view of any op that has the interface, with the same methods:
/// `op.cast::<LoopLikeOp>(ir)`. An op has it if its wrapper implements the trait, and either its definition lists it in
/// `interfaces(...)` or `attach!` adds it. One without the other does not compile. Both name the trait by its own name or
/// a path to it, not by one that `use ... as` gives it.
///
/// `#[interface(Type)]` and `#[interface(Attr)]` do the same for types and attributes. For `trait Priced` they emit
/// `PricedType` or `PricedAttr`, with `cast(ctx, handle)`. That view can be a field, and for types a constraint.
#[proc_macro_attribute]
pub fn interface(subject: TokenStream, input: TokenStream) -> TokenStream {
    finish(syn::parse(subject).and_then(|subject| interface::expand(subject, syn::parse::<ItemTrait>(input)?)))
}

/// Lets a view implement an interface for ops that are built from data: `listed!(NamedOp: Costed)`, beside the `impl`.
///
/// Their definitions then hold `<NamedOp as Costed>::IMPLEMENTATION` among their `interfaces`.
#[proc_macro]
pub fn listed(input: TokenStream) -> TokenStream {
    parse_macro_input!(input as interface::Listing).mark().into()
}

/// Defines patterns that match a tree of ops and replace its root: `Name: TREE if GUARD => REPLACEMENT;`.
///
/// ```ignore
/// rewrite! {
///     /// Turns `(x - y) + y` into `x`.
///     pub CancelSub: AddIOp(SubIOp(x, y), y) => x;
///     Distribute: MulIOp(AddIOp(x, const c: i64), const d: i64) if d > 1 => addi(b, muli(b, x, d), c.wrapping_mul(d));
/// }
/// ```
///
/// | In the tree | Matches |
/// |---|---|
/// | `AddIOp(p, q)` | A result of that op or interface, whose operands match `p` and `q`; in either order if it is `Commutative`. |
/// | `op @ AddIOp(p, q)` | The same, and names the op. |
/// | `CmpIOp(p, q) { predicate: Eq }` | The same, if the accessor `predicate` gives what the Rust pattern matches. |
/// | `x`, `_` | Any value. A name that is repeated stands for the same value. |
/// | `op @ RegOp(op, _)` | A cycle: the operand is a result of the op above it. No other tree matches one. |
/// | `const c`, `const c: i64` | A constant, as an `Attr` or any other `FromConstant`. |
/// | `0`, `-1`, `1.0`, `true` | That integer or float constant, or a splat of it. |
/// | `..`, `rest @ ..` | The remaining operands, as `Values`. |
///
/// The guard is the condition of an `if`, which reads through `ir`; what its `let`s bind stays in scope. It may run
/// twice. The replacement reads and builds through `b`, with calls nested as in [`nested!`], and may use `?`. It gives
/// a `Replacement`: a value, a list of values, an op, a constant, or `()` if it has changed the IR itself.
#[proc_macro]
pub fn rewrite(input: TokenStream) -> TokenStream {
    rewrite::expand(parse_macro_input!(input as rewrite::Rules)).into()
}

/// Lets calls of builder functions nest: `nested!(addi(b, muli(b, x, y), z))`.
///
/// Where the first argument or the receiver of a call is a variable, the other arguments that name it are evaluated
/// before the call borrows it. That goes for calls in blocks, closures and branches too.
#[proc_macro]
pub fn nested(input: TokenStream) -> TokenStream {
    let mut expr = parse_macro_input!(input as syn::Expr);
    nested::hoist(&mut expr);
    quote::quote!(#expr).into()
}

/// Defines a pass, which also implements `Run`. Each field is an option, written with dashes for its underscores, whose
/// type is an `OptionValue`. The derive implements `Default`, gives each option a `with_` method that is as visible as
/// its field, and registers the pass under its name.
///
/// | In `#[pass(...)]` | Meaning |
/// |---|---|
/// | `name = "cse"` | The name in pipelines and on the command line. |
/// | `on = "func.func"`, `on = FunctionLikeOp` | The op, or the interface of the ops, that it runs on; by default any. |
///
/// | On a field | Meaning |
/// |---|---|
/// | `#[pass(default = EXPR)]` | Its default, if not that of its type. A string is read as the option's text would be. |
/// | `#[pass(name = "...")]` | The name of the option, if it is not the field's. |
/// | `#[pass(skip)]` | It is no option but state, such as a `OnceLock<PatternSet>`. |
#[proc_macro_derive(Pass, attributes(pass))]
pub fn derive_pass(input: TokenStream) -> TokenStream {
    finish(pass::expand(&parse_macro_input!(input as DeriveInput)))
}
