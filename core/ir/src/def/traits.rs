//! Traits: yes-or-no facts about an op, one bit each.

/// A fact about every op of one definition. The verifier checks those that can be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, crate::Enum)]
#[non_exhaustive]
pub enum Trait {
    /// Both `NoMemoryEffect` and `Speculatable`.
    Pure,
    /// Neither reads nor changes anything but its operands and results.
    NoMemoryEffect,
    /// Ends and has defined behaviour for all inputs, so it may run where it would not have.
    Speculatable,
    /// Has the effects of the ops in its regions, beside those that it declares.
    RecursiveMemoryEffects,
    /// Is speculatable if the ops in its regions are.
    RecursivelySpeculatable,
    /// The order of the operands does not matter.
    Commutative,
    /// `f(f(x))` is `f(x)`, or `f(x, x)` is `x`.
    Idempotent,
    /// `f(f(x))` is `x`.
    Involution,
    /// Has no operand and one result, and folds to the constant that it stands for: by default its one attribute.
    ConstantLike,
    /// Built with nothing but a result type, it stands for a value of that type that is never looked at.
    Poison,
    /// Works on each element of its vector or tensor operands alone, and also on scalars.
    Elementwise,
    /// Ends a block.
    Terminator,
    /// A terminator that hands all its operands back to the op around it.
    ReturnLike,
    /// A terminator that may leave for an op further out than its parent.
    EarlyExit,
    /// Its blocks need no terminator.
    NoTerminator,
    /// Each region has at most one block.
    SingleBlock,
    /// The order of the blocks in its regions has a meaning, and an `EarlyExit` may go to any of them. So none is erased
    /// or merged, even if no branch reaches it. A `ReturnLike` op in them returns to the first op further out.
    FixedBlocks,
    /// Its regions have no arguments.
    NoRegionArguments,
    /// In its regions a value may be used before its definition.
    GraphRegions,
    /// Its regions use no value from outside.
    IsolatedFromAbove,
    /// The ops in its regions mean something else there, as under a mask, so none stands for an op outside.
    AltersNestedOps,
    /// Defines the symbol that its `sym_name` attribute names.
    Symbol,
    /// Its one block holds symbols with distinct names.
    SymbolTable,
    /// Values defined at the top of its regions are valid affine symbols.
    AffineScope,
    /// Stack memory allocated in its regions is freed when control leaves them.
    AutomaticAllocationScope,
    /// Operands and results have one type. Formats and builders infer the others from any one.
    SameOperandsAndResultType,
    /// Operands have one type. Formats infer the others from any one.
    SameTypeOperands,
    /// Operands and results have compatible shapes.
    SameOperandsAndResultShape,
    /// Operands have compatible shapes.
    SameOperandsShape,
    /// Operands and results have one element type.
    SameOperandsAndResultElementType,
    /// Operands have one element type.
    SameOperandsElementType,
    /// All optional and variadic operand fields hold equally many, so no `operandSegmentSizes` is needed.
    SameVariadicOperandSize,
    /// All optional and variadic result fields hold equally many, so no `resultSegmentSizes` is needed.
    SameVariadicResultSize,
}

impl Trait {
    const fn mask(self) -> u64 {
        match self {
            Self::Pure => Self::NoMemoryEffect.mask() | Self::Speculatable.mask(),
            _ => 1 << self as u32,
        }
    }
}

/// A set of traits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits(u64);

impl Traits {
    /// The set of `traits`.
    pub const fn of(mut traits: &[Trait]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = traits {
            (bits, traits) = (bits | first.mask(), rest);
        }
        Self(bits)
    }

    /// Whether the set has `op_trait`.
    #[inline]
    pub const fn has(self, op_trait: Trait) -> bool {
        self.0 & op_trait.mask() == op_trait.mask()
    }

    /// Whether the set has any of `others`.
    #[inline]
    pub const fn intersects(self, others: Traits) -> bool {
        self.0 & others.0 != 0
    }
}
