//! Conversions between one index and the digits that it has in a mixed radix, its *basis*.
//!
//! A basis may leave out its outermost entry, which bounds the first digit but takes no part in the arithmetic.

use terrace_ir::AffineOp;
use terrace_ir::prelude::*;

/// Splits an index into its digits, outermost first.
#[derive(Op)]
#[op(name = "affine.delinearize_index", traits(Pure), syntax, verify, fold, no_builder, canonicalize(DropUnitDigits))]
pub struct DelinearizeIndex {
    linear_index: Operand<Index>,
    dynamic_basis: Vec<Operand<Index>>,
    #[attr(implied)]
    static_basis: Array<i64>,
    multi_index: Vec<Output<Index>>,
}

attr_constraint!(/** `unit` or `true` for yes, `false` for no. */ pub UnitOrBool: Attr, "a unit or a boolean", |_, attr| {
    attr == Attr::UNIT || attr.as_bool().is_some()
});

/// Joins digits, outermost first, into one index.
#[derive(Op)]
#[op(name = "affine.linearize_index", traits(Pure), syntax, verify, fold, no_builder)]
pub struct LinearizeIndex {
    multi_index: Vec<Operand<Index>>,
    dynamic_basis: Vec<Operand<Index>>,
    #[attr(implied)]
    static_basis: Array<i64>,
    /// Promises that each digit is below its entry of the basis, and not negative.
    #[attr(implied, default = Attr::FALSE, build)]
    disjoint: UnitOrBool,
    linear_index: Output<Index>,
}

/// Builds an `affine.delinearize_index` with `digits` results, which is the length of `basis` or one more.
pub fn delinearize_index(b: &mut Builder, index: Value, basis: &[IndexValue], digits: usize) -> DelinearizeIndexOp {
    let (statics, dynamics) = IndexValue::split(basis);
    DelinearizeIndexOp::build(b, index, &dynamics, &statics, &vec![Type::INDEX; digits])
}

/// Builds an `affine.linearize_index`.
pub fn linearize_index(b: &mut Builder, digits: &[Value], basis: &[IndexValue], disjoint: bool) -> Value {
    let (statics, dynamics) = IndexValue::split(basis);
    LinearizeIndexOp::build(b, digits, &dynamics, &statics, disjoint_attr(disjoint)).linear_index(b)
}

fn disjoint_attr(disjoint: bool) -> Attr {
    if disjoint { Attr::UNIT } else { Attr::FALSE }
}

macro_rules! bases {
    ($($op:ident)*) => {$(
        impl $op {
            /// The basis as it is written.
            pub fn basis(self, ir: &Ir) -> Vec<IndexValue> {
                IndexValue::merge(self.static_basis(ir), self.dynamic_basis(ir))
            }

            /// The entry of the basis for each digit but the first.
            pub fn inner_basis(self, ir: &Ir) -> Vec<IndexValue> {
                let mut basis = self.basis(ir);
                basis.split_off(basis.len() + 1 - self.multi_index(ir).len())
            }

            /// Makes the entries of the basis static that are positive constants.
            fn fold_basis(self, ir: &Ir) -> Option<Folded> {
                let folded = |entry: &IndexValue| entry.constant(ir).filter(|&it| it > 0).map_or(*entry, IndexValue::Static);
                let (statics, dynamics) = IndexValue::split(&self.basis(ir).iter().map(folded).collect::<Vec<_>>());
                (statics != self.static_basis(ir)).then(|| {
                    Folded::InPlace(Box::new(move |ir| {
                        self.set_static_basis(ir, &statics);
                        self.set_dynamic_basis(ir, &dynamics);
                    }))
                })
            }
        }

        impl Verify for $op {
            fn verify(self, ir: &Ir) -> Result<()> {
                verify_basis(ir, self.op(), self.multi_index(ir).len(), self.static_basis(ir), self.dynamic_basis(ir))
            }
        }
    )*};
}

bases!(DelinearizeIndexOp LinearizeIndexOp);

fn verify_basis(ir: &Ir, op: Op, digits: usize, statics: &[i64], dynamics: &[Value]) -> Result<()> {
    let fits = digits > 0 && (statics.len() == digits || statics.len() + 1 == digits);
    ensure!(ir, op, fits, "has {digits} indices for a basis of {}; expected as many or one more", statics.len());
    let marked = statics.iter().filter(|&&entry| entry == DYNAMIC).count();
    ensure!(
        ir,
        op,
        marked == dynamics.len(),
        "has {} values for {marked} dynamic entries of its basis",
        dynamics.len()
    );
    ensure!(ir, op, statics.iter().all(|&entry| entry > 0 || entry == DYNAMIC), "expects a positive basis");
    Ok(())
}

impl LinearizeIndexOp {
    /// Whether each digit is promised to be within its entry of the basis.
    pub fn is_disjoint(self, ir: &Ir) -> bool {
        self.disjoint(ir) != Attr::FALSE
    }
}

impl Fold for DelinearizeIndexOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (index, basis) = (self.linear_index(ir), self.inner_basis(ir));
        if basis.is_empty() {
            return Some(index.into());
        }
        if let Some(joined) = index.defined_by::<LinearizeIndexOp>(ir)
            && joined.is_disjoint(ir)
            && joined.inner_basis(ir) == basis
        {
            return Some(Folded::Results(joined.multi_index(ir).iter().copied().map(FoldResult::Value).collect()));
        }
        self.fold_basis(ir).or_else(|| {
            let (mut rest, mut digits) = (constants[0]?.as_i64(ir)?, Vec::new());
            for radix in basis.iter().rev() {
                digits.push(AffineOp::Mod.evaluate(rest, radix.as_static()?)?);
                rest = AffineOp::FloorDiv.evaluate(rest, radix.as_static()?)?;
            }
            digits.push(rest);
            Some(Folded::Results(digits.iter().rev().map(|&it| FoldResult::Attr(Attr::index(ir, it))).collect()))
        })
    }
}

impl Fold for LinearizeIndexOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (digits, basis) = (self.multi_index(ir), self.inner_basis(ir));
        if basis.is_empty() {
            return Some(digits[0].into());
        }
        if let Some(split) = digits[0].defined_by::<DelinearizeIndexOp>(ir)
            && split.multi_index(ir).iter().eq(digits.iter().copied())
            && split.inner_basis(ir) == basis
        {
            return Some(split.linear_index(ir).into());
        }
        self.fold_basis(ir).or_else(|| {
            let mut index = constants[0]?.as_i64(ir)?;
            for (radix, digit) in basis.iter().zip(&constants[1..]) {
                index = index.checked_mul(radix.as_static()?)?.checked_add(digit.as_ref()?.as_i64(ir)?)?;
            }
            Some(Attr::index(ir, index).into())
        })
    }
}

/// Replaces each digit but the first whose entry of the basis is one with zero.
struct DropUnitDigits;

impl Pattern for DropUnitDigits {
    type Root = DelinearizeIndexOp;
    type Match = Vec<IndexValue>;

    fn find(&self, ir: &Ir, split: DelinearizeIndexOp) -> Result<Self::Match, Declined> {
        let inner = split.inner_basis(ir);
        require(inner.contains(&IndexValue::Static(1)), "no entry of the basis is one")?;
        Ok(inner)
    }

    fn apply(&self, b: &mut Builder, split: DelinearizeIndexOp, inner: Self::Match) -> Result<()> {
        let is_unit = |entry: &IndexValue| *entry == IndexValue::Static(1);
        let mut basis = split.basis(b);
        basis.truncate(basis.len() - inner.len());
        let outer = basis.len();
        basis.extend(inner.iter().filter(|entry| !is_unit(entry)));
        let zero = terrace_arith::const_index(b, 0);
        let kept = delinearize_index(b, split.linear_index(b), &basis, basis.len() + 1 - outer);
        let mut kept = kept.multi_index(b).iter();
        let mut digits = Vec::from_iter(kept.next());
        digits.extend(inner.iter().filter_map(|entry| if is_unit(entry) { Some(zero) } else { kept.next() }));
        b.replace_op(split.op(), &digits);
        Ok(())
    }
}

/// Reads `(4, %n)`, and gives the values in it.
fn parse_basis(
    parser: &mut Parser,
    state: &mut OpState,
    slot: terrace_ir::def::Slot<Array<i64>>,
) -> Result<Vec<Value>> {
    let (statics, dynamics) = parser.index_list("(", ")")?;
    state.set(parser, slot, &statics);
    dynamics.into_iter().map(|entry| parser.resolve(entry, Type::INDEX)).collect()
}

impl Syntax for DelinearizeIndexOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        let index = parser.operand()?;
        state.operands.push(parser.resolve(index, Type::INDEX)?);
        parser.expect("into")?;
        let dynamics = parse_basis(parser, state, Self::STATIC_BASIS)?;
        state.operands.extend(dynamics);
        parser.attr_dict(state)?;
        parser.expect(":")?;
        state.types.extend(parser.types()?);
        Ok(())
    }

    fn print(self, printer: &mut Printer) {
        let ir = printer.ir();
        printer.text(" ").value(self.linear_index(ir)).text(" into ");
        printer.text("(").index_list(&self.basis(ir)).text(")");
        printer.attr_dict(self.op(), &[]).text(" : ").types(self.result_types(ir));
    }
}

impl Syntax for LinearizeIndexOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        let disjoint = disjoint_attr(parser.eat("disjoint"));
        state.set(parser, Self::DISJOINT, disjoint);
        let digits = crate::syntax::parse_indices(parser, "[", "]")?;
        parser.expect("by")?;
        let dynamics = parse_basis(parser, state, Self::STATIC_BASIS)?;
        state.set_operand_groups(parser, &[&digits, &dynamics]);
        parser.attr_dict(state)?;
        state.types.push(parser.colon_type()?);
        Ok(())
    }

    fn print(self, printer: &mut Printer) {
        let ir = printer.ir();
        printer.text_if(self.is_disjoint(ir), " disjoint").text(" [").values(self.multi_index(ir)).text("] by ");
        printer.text("(").index_list(&self.basis(ir)).text(")");
        printer.attr_dict(self.op(), &[]).text(" : index");
    }
}
