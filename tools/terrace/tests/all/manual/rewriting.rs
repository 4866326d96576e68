//! The code of `docs/rewriting.md`, and what it does.

use terrace::arith::{self, AddIOp, CmpIOp, IntPredicate, MulIOp, SelectOp, SubIOp};
use terrace::conversion::{Target, convert_partially};
use terrace::prelude::*;
use terrace::rewrite::apply_greedily;

rewrite! {
    /// Turns `(x - y) + y` into `x`. Exact, because both ops wrap.
    pub CancelSub: AddIOp(SubIOp(x, y), y) => x;

    /// Turns `(x + c) * d` into `x * d + c * d`, unless the sum is needed anyway.
    pub Distribute: MulIOp(sum @ AddIOp(x, const c: i64), const d: i64)
        if sum.result(ir).single_use(ir).is_some() && let Some(product) = c.checked_mul(d)
        => arith::addi(b, arith::muli(b, x, d), product);

    /// Turns `x == 0 ? 0 : x` into `x`.
    pub ZeroOrSelf: SelectOp(CmpIOp(x, 0) { predicate: IntPredicate::Eq }, 0, x) => x;
}

/// Turns a product with a small constant into sums.
pub struct RepeatSums {
    pub most: i64,
}

impl Pattern for RepeatSums {
    type Root = MulIOp; // one op, an interface such as `LoopLikeOp`, or `Op` for all
    type Match = i64;

    fn find(&self, ir: &Ir, mul: MulIOp) -> Result<i64, Declined> {
        let factor = mul.rhs(ir).constant_i64(ir).ok_or("the factor is no constant")?;
        require((2..=self.most).contains(&factor), "the factor is out of range")?;
        Ok(factor)
    }

    fn apply(&self, b: &mut Builder, mul: MulIOp, factor: i64) -> Result<()> {
        let x = mul.lhs(b);
        let sum = (1..factor).fold(x, |sum, _| arith::addi(b, sum, x));
        b.replace_op(*mul, &[sum]);
        Ok(())
    }
}

fn split_words(ir: &mut Ir, module: Op) -> Result<()> {
    let halves = || Types::from_elem(Type::I32, 2);
    let types = TypeConverter::identity().add_parts(move |_, _, ty| (ty == Type::I64).then(halves));
    let target = Target::new().otherwise_legal_if(|ir, op| types.keeps_types_of(ir, op));
    let mut patterns = ConversionSet::new();
    patterns.add_retyping::<FunctionLikeOp>().add_retyping::<CallOp>().add_retyping::<terrace::func::ReturnOp>();
    patterns.add_always(|c, op: arith::XOrIOp| {
        let (lhs, rhs) = (c.converted_parts(op.lhs(c)), c.converted_parts(op.rhs(c)));
        let parts: Values = lhs.into_iter().zip(rhs).map(|(x, y)| arith::xori(c, x, y)).collect();
        c.replace_op_parts(*op, &[&parts]);
        Ok(())
    });
    convert_partially(ir, module, &target, &types, &patterns)
}

/// Makes integer arithmetic cheaper.
#[derive(Pass)]
#[pass(name = "cheapen", on = "func.func")]
pub struct Cheapen {
    /// The largest factor that becomes sums.
    #[pass(name = "max-factor", default = 3)]
    pub most: i64,
    #[pass(skip)]
    patterns: std::sync::OnceLock<PatternSet>,
}

impl Run for Cheapen {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        let patterns = self.patterns.get_or_init(|| {
            let mut set = PatternSet::new();
            set.add(CancelSub).add(Distribute).add(ZeroOrSelf).add(RepeatSums { most: self.most });
            set
        });
        apply_greedily(ir, function, patterns).map(drop)
    }
}

fn op_names(ir: &Ir) -> Vec<String> {
    ir.root().walk(ir).filter_map(|op| op.name(ir).strip_prefix("arith.")).map(String::from).collect()
}

pub(super) fn test() {
    let store = terrace::Store::new(terrace::DIALECTS);
    let read = |body: &str| {
        let text = format!("func.func @f(%x: i64, %y: i64) -> i64 {{ {body}  return %r : i64 }}");
        terrace::parse::read(&store.context(), "in", &text).unwrap()
    };
    let mut ir = read(
        "%zero = arith.constant 0 : i64  %two = arith.constant 2 : i64  %0 = arith.cmpi eq, %x, %zero : i64
        %1 = arith.select %0, %zero, %x : i64  %2 = arith.addi %1, %two : i64  %r = arith.muli %2, %two : i64",
    );
    ir.run_passes("cheapen{max-factor=2}").unwrap();
    assert_eq!(op_names(&ir), ["constant", "addi", "addi"]);

    let mut ir = read("%r = arith.xori %x, %y : i64");
    nested!(split_words(&mut ir, ir.root())).unwrap();
    terrace::verify(&ir, ir.root()).unwrap();
    assert_eq!(op_names(&ir), ["xori", "xori"]);
}
