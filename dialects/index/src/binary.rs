//! The ops on two indices.

use terrace_ir::numeric::Int;
use terrace_ir::numeric::Signedness::{Signed, Unsigned};
use terrace_ir::prelude::*;

use crate::NARROW;

/// What is known about an op from its right operand alone.
#[derive(Clone, Copy)]
struct Identities {
    /// The right operand that leaves the left one as it is.
    neutral: Option<i64>,
    /// The right operand that is also the result.
    absorbing: Option<i64>,
}

const NONE: Identities = Identities { neutral: None, absorbing: None };

const fn neutral(value: i64) -> Identities {
    Identities { neutral: Some(value), absorbing: None }
}

const fn neutral_and_absorbing(neutral: i64, absorbing: i64) -> Identities {
    Identities { neutral: Some(neutral), absorbing: Some(absorbing) }
}

macro_rules! binary_ops {
    ($($(#[$doc:meta])* $op:ident $name:literal ($($options:tt)*) $identities:expr, $function:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Op)]
        #[op(name = $name, format = "$lhs `,` $rhs attr-dict",
             fold = |ir, op, constants| fold_binary(ir, op, constants, $identities, $function), $($options)*)]
        pub struct $op {
            lhs: Operand<Index>,
            rhs: Operand<Index>,
            result: Output<Index>,
        }
    )*};
}

binary_ops! {
    /// The wrapping sum.
    Add "index.add" (traits(Pure, Commutative), canonicalize = associative::<AddOp>) neutral(0), |a, b| Some(a.add(b));
    /// The wrapping difference.
    Sub "index.sub" (traits(Pure)) neutral(0), |a, b| Some(a.sub(b));
    /// The wrapping product.
    Mul "index.mul" (traits(Pure, Commutative), canonicalize = associative::<MulOp>)
        neutral_and_absorbing(1, 0), |a, b| Some(a.mul(b));
    /// The signed quotient, rounded toward zero. Overflow and division by zero are undefined.
    DivS "index.divs" (traits(NoMemoryEffect)) neutral(1), |a, b| a.div(b, Signed);
    /// The unsigned quotient. Division by zero is undefined.
    DivU "index.divu" (traits(NoMemoryEffect)) neutral(1), |a, b| a.div(b, Unsigned);
    /// The signed quotient, rounded up. Overflow and division by zero are undefined.
    CeilDivS "index.ceildivs" (traits(NoMemoryEffect)) neutral(1), |a, b| a.ceil_div(b, Signed);
    /// The unsigned quotient, rounded up. Division by zero is undefined.
    CeilDivU "index.ceildivu" (traits(NoMemoryEffect)) neutral(1), |a, b| a.ceil_div(b, Unsigned);
    /// The signed quotient, rounded down. Overflow and division by zero are undefined.
    FloorDivS "index.floordivs" (traits(NoMemoryEffect)) neutral(1), |a, b| a.floor_div(b, Signed);
    /// The remainder of `index.divs`.
    RemS "index.rems" (traits(NoMemoryEffect)) NONE, |a, b| a.rem(b, Signed);
    /// The remainder of `index.divu`.
    RemU "index.remu" (traits(NoMemoryEffect)) NONE, |a, b| a.rem(b, Unsigned);
    /// The signed maximum.
    MaxS "index.maxs" (traits(Pure, Commutative), canonicalize = associative::<MaxSOp>)
        NONE, |a, b| Some(a.maximum(b, Signed));
    /// The unsigned maximum.
    MaxU "index.maxu" (traits(Pure, Commutative), canonicalize = associative::<MaxUOp>)
        neutral_and_absorbing(0, -1), |a, b| Some(a.maximum(b, Unsigned));
    /// The signed minimum.
    MinS "index.mins" (traits(Pure, Commutative), canonicalize = associative::<MinSOp>)
        NONE, |a, b| Some(a.minimum(b, Signed));
    /// The unsigned minimum.
    MinU "index.minu" (traits(Pure, Commutative), canonicalize = associative::<MinUOp>)
        neutral_and_absorbing(-1, 0), |a, b| Some(a.minimum(b, Unsigned));
    /// Shifts left. An amount of the width or more gives poison.
    Shl "index.shl" (traits(Pure)) neutral(0), |a, b| Some(a.shl(b.shift_amount()?));
    /// Shifts right, filling with the sign. An amount of the width or more gives poison.
    ShrS "index.shrs" (traits(Pure)) neutral(0), |a, b| Some(a.ashr(b.shift_amount()?));
    /// Shifts right, filling with zeros. An amount of the width or more gives poison.
    ShrU "index.shru" (traits(Pure)) neutral(0), |a, b| Some(a.lshr(b.shift_amount()?));
    /// The bits set in both.
    And "index.and" (traits(Pure, Commutative), canonicalize = associative::<AndOp>)
        neutral_and_absorbing(-1, 0), |a, b| Some(a.and(b));
    /// The bits set in either.
    Or "index.or" (traits(Pure, Commutative), canonicalize = associative::<OrOp>)
        neutral_and_absorbing(0, -1), |a, b| Some(a.or(b));
    /// The bits set in exactly one.
    XOr "index.xor" (traits(Pure, Commutative), canonicalize = associative::<XOrOp>) neutral(0), |a, b| Some(a.xor(b));
}

fn fold_binary(
    ir: &Ir,
    op: Op,
    constants: &[Option<Attr>],
    identities: Identities,
    function: fn(&Int, &Int) -> Option<Int>,
) -> Option<Folded> {
    let rhs = constants[1]?.as_int(ir)?;
    if rhs.to_i64() == identities.neutral {
        return Some(op.operand(ir, 0).into());
    }
    if rhs.to_i64() == identities.absorbing {
        return Some(op.operand(ir, 1).into());
    }
    let lhs = constants[0]?.as_int(ir)?;
    let result = function(&lhs, &rhs)?;
    let portable = function(&lhs.zext(NARROW), &rhs.zext(NARROW))? == result.zext(NARROW);
    portable.then(|| Attr::from_int(ir, Type::INDEX, &result).into())
}

/// Turns `(x op c1) op c2` into `x op c`, where `c1 op c2` folds to `c`.
fn associative<T: OpView>(set: &mut PatternSet) {
    let find = |ir: &Ir, outer: T| {
        let outer = outer.op();
        let inner = outer.operand(ir, 0).defined_by::<T>(ir).ok_or("the left operand is another kind of op")?.op();
        let constants = [inner, outer].map(|op| op.operand(ir, 1).constant(ir));
        require(constants.iter().all(Option::is_some), "a right operand is no constant")?;
        require(inner.operand(ir, 0) != outer.operand(ir, 0), "the ops form a cycle")?;
        let merged = match outer.def(ir).fold.and_then(|fold| fold(ir, outer, &constants)) {
            Some(Folded::Attr(merged)) => merged.as_i64(ir),
            _ => None,
        };
        Ok((inner.operand(ir, 0), merged.ok_or("the constants do not fold")?))
    };
    set.add_fn("merge constants", find, |b: &mut Builder, outer: T, (value, merged)| {
        let merged = crate::constant(b, merged);
        b.set_operands(outer.op(), &[value, merged]);
        Ok(())
    });
}
