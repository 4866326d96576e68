//! Compiled formats. Every index is a position in the matching list of the schema.

/// An element and the spacing before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item<E = Element> {
    /// Whether the printer writes a space first.
    ///
    /// In an op's format the space is written even if the element turns out to be empty. In the
    /// format of a type or attribute it is written only if the element prints something.
    pub space: bool,
    /// What to read or write.
    pub element: E,
}

/// The format of an op.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Format {
    /// The elements after the op's name.
    pub items: Vec<Item>,
    /// The `custom<...>` directives, in order of appearance.
    pub customs: Vec<Custom>,
    /// For each attribute, whether the dictionaries leave it out: it has a place of its own in the
    /// format, or is implied.
    pub elided_attributes: Vec<bool>,
    /// For each operand group, whether its types are written.
    pub operand_types_written: Vec<bool>,
    /// For each result group, whether its types are written.
    pub result_types_written: Vec<bool>,
    /// Whether there is a `prop-dict`, which takes the inherent attributes from `attr-dict`.
    pub has_prop_dict: bool,
}

/// One piece of an op's syntax.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Element {
    /// A bare word.
    Keyword(Box<str>),
    /// One of `-> : , = < > ( ) { } [ ] ? + - * | ...`.
    Punctuation(&'static str),
    /// A space that is only printed.
    Space,
    /// A line break that is only printed.
    Newline,
    /// An operand group.
    Operand(usize),
    /// All operands, as one list.
    Operands,
    /// An attribute.
    Attribute {
        /// Which one.
        index: usize,
        /// Whether it keeps its `#dialect.name` prefix.
        qualified: bool,
    },
    /// A unit attribute with no text: reaching this element while parsing sets it.
    SetUnit(usize),
    /// A region group.
    Region(usize),
    /// All regions, as one list.
    Regions,
    /// A successor group.
    Successor(usize),
    /// All successors, as one list.
    Successors,
    /// A list of types.
    Type {
        /// Whose.
        of: Values,
        /// Whether they keep their `!dialect.name` prefix.
        qualified: bool,
    },
    /// Two lists of types, written as a function type.
    FunctionalType {
        /// The list before the arrow.
        inputs: Values,
        /// The list after the arrow.
        results: Values,
    },
    /// The attributes without a place of their own. It prints its own leading space.
    AttrDict {
        /// Whether `attributes` precedes a dictionary that is not empty.
        keyword: bool,
    },
    /// The inherent attributes without a place of their own, as `<{...}>`. It prints its own
    /// leading space.
    PropDict,
    /// An index into [`Format::customs`].
    Custom(usize),
    /// `( ... )?` or `( ... ) : ( ... )?`.
    Optional(Group),
    /// Clauses that may come in any order, each at most once.
    Oilist(Vec<Clause>),
}

/// The values whose types a directive stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Values {
    /// An operand group.
    Operand(usize),
    /// A result group.
    Result(usize),
    /// All operands.
    Operands,
    /// All results.
    Results,
}

/// A field of an op, type or attribute.
///
/// As an anchor it is *present* if it has values, successors or blocks, or is an attribute or
/// parameter that is set and differs from its default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// An operand group.
    Operand(usize),
    /// A result group.
    Result(usize),
    /// An attribute.
    Attribute(usize),
    /// A region group.
    Region(usize),
    /// A successor group.
    Successor(usize),
    /// A parameter of a type or attribute.
    Parameter(usize),
}

/// An optional group.
///
/// The parser takes `then` if its first element other than spacing is there, and else `otherwise`.
/// The printer takes `then` if any of `anchor` is present, or if none is and `inverted` is set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group<E = Element> {
    /// The first branch.
    pub then: Vec<Item<E>>,
    /// The branch after `:`, or nothing.
    pub otherwise: Vec<Item<E>>,
    /// The fields under the element marked `^`.
    pub anchor: Vec<Field>,
    /// Whether the anchor is in `otherwise`.
    pub inverted: bool,
}

/// One clause of an `oilist`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// The elements, of which the first is a literal.
    pub items: Vec<Item>,
    /// The clause is printed if any of these is present.
    pub anchor: Vec<Field>,
}

/// A `custom<Name>(...)` directive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Custom {
    /// The name in angle brackets.
    pub name: Box<str>,
    /// What it reads and writes.
    pub arguments: Vec<Argument>,
}

/// An argument of a `custom` directive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// `$field`, which the directive parses.
    Field(Field),
    /// `type(...)`, which the directive parses.
    Type(Values),
    /// `attr-dict`.
    AttrDict,
    /// `prop-dict`.
    PropDict,
    /// `ref(...)`: something parsed earlier, which the directive only looks at.
    Ref(Box<Argument>),
    /// A quoted string, without its quotes.
    Text(Box<str>),
}

/// The format of a type or attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParameterFormat {
    /// The elements after the mnemonic.
    pub items: Vec<Item<ParameterElement>>,
    /// The `custom<...>` directives, in order of appearance.
    pub customs: Vec<Custom>,
}

/// One piece of the syntax of a type or attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParameterElement {
    /// A bare word.
    Keyword(Box<str>),
    /// One of `-> : , = < > ( ) { } [ ] ? + - * | ...`.
    Punctuation(&'static str),
    /// A space that is only printed.
    Space,
    /// A line break that is only printed.
    Newline,
    /// A parameter. An optional one prints nothing while it is not present.
    Parameter {
        /// Which one.
        index: usize,
        /// Whether it keeps its dialect prefix.
        qualified: bool,
    },
    /// `params`: the parameters that are present, separated by commas.
    Params(Vec<usize>),
    /// `struct(...)`: `name = value` pairs in any order, separated by commas. Each holds the
    /// parameter that gives the name, and a `Parameter` or `Custom` element for the value.
    Struct(Vec<(usize, ParameterElement)>),
    /// An index into [`ParameterFormat::customs`].
    Custom(usize),
    /// `( ... )?` or `( ... ) : ( ... )?`.
    Optional(Group<ParameterElement>),
}
