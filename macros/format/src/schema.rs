//! What a format may refer to. Indices in a compiled format are positions in these lists.

/// How many entities a field stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arity {
    /// Exactly one.
    #[default]
    Single,
    /// None or one.
    Optional,
    /// Any number.
    Variadic,
    /// Any number of lists, each written in parentheses.
    VariadicOfVariadic,
}

/// The fields of an op.
#[derive(Clone, Debug, Default)]
pub struct Schema<'a> {
    /// What messages call the op.
    pub name: &'a str,
    /// The operand groups.
    pub operands: Vec<ValueField<'a>>,
    /// The result groups.
    pub results: Vec<ValueField<'a>>,
    /// The inherent attributes.
    pub attributes: Vec<AttributeField<'a>>,
    /// The region groups.
    pub regions: Vec<ListField<'a>>,
    /// The successor groups.
    pub successors: Vec<ListField<'a>>,
}

/// A group of operands or results.
#[derive(Clone, Copy, Debug, Default)]
pub struct ValueField<'a> {
    /// The name after `$`.
    pub name: &'a str,
    /// How many values it holds.
    pub arity: Arity,
    /// Whether the type is known without being written: it is fixed, tied to another, or inferred.
    pub type_known: bool,
}

/// An inherent attribute.
#[derive(Clone, Copy, Debug, Default)]
pub struct AttributeField<'a> {
    /// The name after `$`.
    pub name: &'a str,
    /// Whether it may be absent.
    pub optional: bool,
    /// Whether it has a default, at which it counts as absent.
    pub has_default: bool,
    /// Whether it is a unit attribute, which says nothing but that it is present.
    pub unit: bool,
    /// Whether it follows from the rest of the text, as segment sizes do, and is never written.
    pub implied: bool,
    /// Whether its text may end in `: type`, so that a `:` cannot follow it.
    pub ends_in_type: bool,
}

/// A group of regions or successors.
#[derive(Clone, Copy, Debug, Default)]
pub struct ListField<'a> {
    /// The name after `$`.
    pub name: &'a str,
    /// How many regions or successors it holds.
    pub arity: Arity,
}

/// A parameter of a type or attribute.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parameter<'a> {
    /// The name after `$`.
    pub name: &'a str,
    /// Whether it may be absent or has a default.
    pub optional: bool,
    /// Whether it is known without being written, as an attribute's own type is.
    pub implied: bool,
}
