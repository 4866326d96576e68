//! The code of `docs/dialects.md`, and what it does.

use terrace::prelude::*;

pub static DIALECT: Dialect = Dialect {
    doc: "One of everything.",
    needs: &[&terrace::arith::DIALECT],
    materialize: Some(terrace::arith::materialize),
    ..Dialect::new("toy")
};

/// Adds two integers, wrapping on overflow.
#[derive(Op)]
#[op(name = "toy.add", traits(Pure, Commutative, SameOperandsAndResultType), fold)]
#[op(format = "$lhs `,` $rhs attr-dict `:` type($result)")]
pub struct Add {
    lhs: Operand<IntegerLike>,
    rhs: Operand<IntegerLike>,
    result: Output<IntegerLike>,
}

impl Fold for AddOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        constants[1]?.is_zero(ir).then(|| self.lhs(ir).into())
    }
}

type_constraint!(/** An integer of whole bytes. */ pub Bytes, "integer of whole bytes", |ctx, ty| {
    ty.int_width(ctx).is_some_and(|width| width % 8 == 0)
});
type_constraint!(/** One bit for each of four lanes. */ pub Mask, "vector<4xi1>", = |ctx| {
    Type::vector(ctx, &[4], Type::I1)
});
attr_constraint!(/** A count. */ pub Positive: i64, "a positive integer", |_, value| value > 0);

/// `%value, %lanes = toy.peek %from[%at] volatile : memref<8xi32>`.
#[derive(Op)]
#[op(name = "toy.peek", result_name = "peeked", builder = look)]
#[op(format = "$from `[` $at `]` (`volatile` $volatile^)? attr-dict `:` type($from)")]
pub struct Peek {
    #[effects(read)]
    from: Operand<MemRefOf<Bytes>>,
    at: Vec<Operand<Index>>,
    #[attr(build)]
    volatile: Flag,
    #[attr(name = "maxTries", default = 1, optional)]
    tries: Positive,
    #[type_of(from, via = element_type)]
    value: Output,
    #[fixed_type]
    lanes: Output<Mask>,
}

/// `toy.switch (%x), () : (i32), () to ^a, ^b`.
#[derive(Op)]
#[op(name = "toy.switch", traits(Terminator), interfaces(Branch), segment_sizes)]
#[op(format = "$passed `:` type($passed) `to` $targets attr-dict")]
pub struct Switch {
    #[sizes("sizes")]
    passed: Vec<Vec<Operand>>,
    targets: Vec<Successor>,
}

impl Branch for SwitchOp {
    fn forwarded(self, _: &Ir, successor: usize) -> Forwarded {
        Forwarded::List(Self::PASSED, successor)
    }
}

/// `%0 = toy.concat %x, %y : i8, i4`, which is an `i12`.
#[derive(Op)]
#[op(name = "toy.concat", traits(Pure), format = "$parts attr-dict `:` type($parts)", infer, verify, names)]
pub struct Concat {
    parts: Vec<Operand<AnyInteger>>,
    whole: Output<AnyInteger>,
}

impl InferTypes for ConcatOp {
    fn infer_types(self, ir: &Ir) -> Result<Types> {
        let width: u64 = self.operand_types(ir).filter_map(|ty| ty.int_width(ir)).map(u64::from).sum();
        ensure!(ir, self, width <= 1024, "gives {width} bits, which is more than 1024");
        Ok([Type::int(ir, width as u32)].into_iter().collect())
    }
}

impl Verify for ConcatOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        ensure!(ir, self, self.parts(ir).len() >= 2, "needs two parts or more");
        Ok(())
    }
}

impl NameValues for ConcatOp {
    fn name_values(self, ir: &Ir, names: &mut ValueNames) {
        names.set(self.whole(ir), format!("join{}", self.parts(ir).len()));
    }
}

/// `toy.when %c { ... } else { ... }`.
#[derive(Op)]
#[op(name = "toy.when", traits(RecursiveMemoryEffects), terminator = "toy.end", default_dialect = "toy")]
#[op(format = "$condition $then (`else` $otherwise^)? attr-dict-with-keyword")]
pub struct When {
    condition: Operand<I1>,
    then: SingleBlock,
    otherwise: AtMostOneBlock,
}

/// Ends a block.
#[derive(Op)]
#[op(name = "toy.end", traits(Pure, Terminator), parents("toy.when", "toy.each"), format = "attr-dict")]
pub struct End;

/// `toy.wait 3 cycles`, or `toy.wait 1 cycle`.
#[derive(Op)]
#[op(name = "toy.wait", format = "$count custom<Cycles>(ref($count)) attr-dict")]
pub struct Wait {
    count: i64,
}

struct Cycles;

impl Directive for Cycles {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        let is_one = args.attr(0).and_then(|count| count.as_i64(p)) == Some(1);
        p.expect(if is_one { "cycle" } else { "cycles" })
    }

    fn print(p: &mut Printer, args: &Arguments) {
        p.text("cycle").text_if(args.get::<i64>(0) != Some(1), "s");
    }
}

/// `toy.each %i below %n { ... }`.
#[derive(Op)]
#[op(name = "toy.each", traits(RecursiveMemoryEffects), syntax, verify)]
pub struct Each {
    count: Operand<Index>,
    body: SingleBlock,
}

impl Syntax for EachOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let counter = p.argument_of_type(Type::INDEX)?;
        p.expect("below")?;
        let count = p.operand()?;
        p.add_operands_of(state, &[count], Type::INDEX)?;
        state.regions.push(p.region_with(&[counter])?);
        p.attr_dict(state)
    }

    fn print(self, p: &mut Printer) {
        let (count, body) = (self.count(p.ir()), self.body(p.ir()));
        let counter = body.args(p.ir())[0];
        p.text(" ").value(counter).text(" below ").value(count).text(" ").body(body).attr_dict(*self, &[]);
    }
}

impl Verify for EachOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        ensure!(ir, self, self.body(ir).block(ir).arg_types(ir).eq([Type::INDEX]), "needs one `index` argument");
        Ok(())
    }
}

/// `toy.func private @f(%x: i32) -> i32 { ... }`.
#[derive(Op)]
#[op(name = "toy.func", traits(Symbol, IsolatedFromAbove), interfaces(FunctionLike), no_builder)]
#[op(syntax(parse_function, print_function))]
pub struct Func {
    sym_name: SymbolName,
    function_type: TypeAttr<AnyFunction>,
    body: Region,
}

impl FunctionLike for FuncOp {}

/// Ends a function.
#[derive(Op)]
#[op(name = "toy.return", traits(Pure, Terminator, ReturnLike), verify = verify_returned)]
#[op(format = "attr-dict ($values^ `:` type($values))?")]
pub struct Return {
    values: Vec<Operand>,
}

/// Calls a function.
#[derive(Op)]
#[op(name = "toy.invoke", interfaces(Call))]
#[op(format = "$target `(` $arguments `)` attr-dict `:` functional-type($arguments, results)")]
pub struct Invoke {
    target: SymbolRef,
    arguments: Vec<Operand>,
    outputs: Vec<Output>,
}

impl Call for InvokeOp {
    fn callee(self, ir: &Ir) -> Callee {
        Callee::Symbol(Attr::symbol_ref(ir, self.target(ir)))
    }
}

/// `!toy.ring<8 x i32>`, printed as `!ring`.
#[derive(Type)]
#[ty(name = "toy.ring", format = "`<` $length `x` $element `>`", interfaces(Wired), alias)]
pub struct Ring {
    length: Positive,
    element: WiredType,
}

impl Alias for RingType {
    fn alias(self, _: &Context) -> Option<String> {
        Some("ring".into())
    }
}

/// `#toy.range<low = 1, high = 5> : i8`.
#[derive(Attr)]
#[attribute(name = "toy.range", format = "`<` struct(params) `>`", verify)]
pub struct Range {
    #[attr(default = 0)]
    low: i64,
    high: Option<i64>,
    #[attr(own_type)]
    ty: Type,
}

impl VerifyParams for RangeAttr {
    fn verify(self, ctx: &Context) -> Result<(), String> {
        if self.high(ctx).is_some_and(|high| high < self.low(ctx)) { Err("the range is empty".into()) } else { Ok(()) }
    }
}

/// `#toy.port<clock>`.
#[derive(Attr)]
#[attribute(name = "toy.port", syntax)]
pub struct Port {
    label: Name,
}

impl ParamSyntax for PortAttr {
    fn parse(p: &mut Parser) -> Result<Self> {
        let label = p.between("<", ">", |p| p.keyword_or_string())?;
        Ok(Self::new(p, label))
    }

    fn print(self, p: &mut Printer) {
        let label = self.label(p.ctx());
        p.text("<").name(label).text(">");
    }
}

/// What happens at a full ring.
#[derive(Enum, Clone, Copy)]
#[attribute(storage = i32)]
pub enum WhenFull {
    Block,
    #[keyword("drop")]
    DropOldest,
}

/// `#toy.hints<hot, small>`.
#[derive(Enum, Clone, Copy)]
#[attribute(name = "toy.hints", flags = ", ", format = "`<` $value `>`")]
pub enum Hint {
    None = 0,
    Hot = 1,
    Small = 2,
}

fn ring_element(ctx: &Context, ty: Type) -> Option<Type> {
    Some(*RingType::cast(ctx, ty)?.element(ctx))
}

/// `toy.push %x to %ring when_full drop hints <hot> : <8 x i32>`.
#[derive(Op)]
#[op(name = "toy.push")]
#[op(format = "$value `to` $ring oilist(`when_full` $when_full | `hints` $hints) attr-dict `:` type($ring)")]
pub struct Push {
    #[type_of(ring, via = ring_element)]
    value: Operand,
    #[effects(read, write)]
    ring: Operand<RingType>,
    #[attr(default = WhenFull::Block)]
    when_full: WhenFull,
    #[attr(default)]
    hints: Flags<Hint>,
}

/// An op whose cost is known in advance.
#[interface]
pub trait Costed {
    /// The time that it takes.
    fn cycles(self, _ir: &Ir) -> i64 {
        1
    }
}

impl Costed for terrace::arith::MulIOp {}

impl Costed for WaitOp {
    fn cycles(self, ir: &Ir) -> i64 {
        self.count(ir)
    }
}

/// A type that a bus can carry.
#[interface(Type)]
pub trait Wired {
    /// The width of the bus.
    fn wires(self, ctx: &Context) -> i64;
}

impl Wired for RingType {
    fn wires(self, ctx: &Context) -> i64 {
        self.length(ctx).saturating_mul(self.element(ctx).wires(ctx))
    }
}

impl Wired for TypeOf<AnyInteger> {
    fn wires(self, ctx: &Context) -> i64 {
        self.int_width(ctx).map_or(0, i64::from)
    }
}

/// An attribute that limits a number.
#[interface(Attr)]
pub trait Bounded {
    /// The most that it allows.
    fn most(self, ctx: &Context) -> Option<i64>;
}

impl Bounded for AttrOf<IntAttr> {
    fn most(self, ctx: &Context) -> Option<i64> {
        self.as_i64(ctx)
    }
}

attach!(terrace::arith::MulIOp: Costed, WaitOp: Costed, TypeOf<AnyInteger>: Wired, AttrOf<IntAttr>: Bounded);

fn total_cycles(ir: &Ir, root: Op) -> i64 {
    root.find_all::<CostedOp>(ir).into_iter().map(|op| op.cycles(ir)).sum()
}

const PROGRAM: &str = r#"!ring = !toy.ring<8 x i32>
module attributes {toy.port = #toy.port<clock>, toy.range = #toy.range<low = 1, high = 5> : i8} {
  toy.func private @twice(%arg0: i32) -> i32 {
    %0 = toy.add %arg0, %arg0 : i32
    toy.return %0 : i32
  }
  toy.func @f(%arg0: memref<8xi32>, %arg1: index, %arg2: i1, %arg3: !ring) {
    %peeked:2 = toy.peek %arg0[%arg1] volatile {maxTries = 2 : i64} : memref<8xi32>
    %join2 = toy.concat %peeked#0, %arg2 : i32, i1
    toy.when %arg2 {
      wait 1 cycle
    }
    toy.each %arg4 below %arg1 {
      toy.wait 3 cycles
      toy.end
    }
    %0 = toy.invoke @twice(%peeked#0) : (i32) -> i32
    toy.switch (%0), () : (i32), () to ^bb1, ^bb2
  ^bb1(%1: i32):  // pred: ^bb0
    %2 = arith.muli %1, %1 : i32
    toy.push %2 to %arg3 when_full drop hints <hot> : !ring
    toy.return
  ^bb2:  // pred: ^bb0
    toy.return
  }
}"#;

pub(super) fn test() {
    let store = terrace::Store::new(&[&DIALECT]);
    let mut ir = terrace::parse::read(&store.context(), "in", PROGRAM).unwrap();
    assert_eq!(ir.root().display(&ir).to_string().trim_end(), PROGRAM);
    assert_eq!(total_cycles(&ir, ir.root()), 5);
    let ring = ir.root().find_all::<PushOp>(&ir)[0].ring(&ir).ty(&ir);
    assert_eq!(WiredType::cast(&ir, ring).map(|ty| ty.wires(&ir)), Some(256));
    assert_eq!(BoundedAttr::cast(&ir, Attr::index(&ir, 7)).and_then(|attr| attr.most(&ir)), Some(7));
    ir.run_passes("inline,symbol-dce").unwrap();
    assert_eq!(ir.root().find_all::<FuncOp>(&ir).len(), 1);
}
