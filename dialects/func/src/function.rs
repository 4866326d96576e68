//! `func.func` and `func.return`.

use terrace_ir::prelude::*;

/// A function. Without a body it declares one that is defined elsewhere.
#[derive(Op)]
#[op(
    name = "func.func",
    traits(Symbol, IsolatedFromAbove, AffineScope, AutomaticAllocationScope),
    interfaces(FunctionLike, Inlining),
    default_dialect = "func",
    syntax(parse_function, print_function),
    verify,
    no_builder
)]
pub struct Func {
    sym_name: SymbolName,
    function_type: TypeAttr<AnyFunction>,
    /// `public`, which is the default, `private` or `nested`.
    sym_visibility: Option<Name>,
    /// A dictionary of attributes for each parameter.
    arg_attrs: Option<Vec<DictAttr>>,
    /// A dictionary of attributes for each result.
    res_attrs: Option<Vec<DictAttr>>,
    no_inline: Flag,
    body: Region,
}

/// Builds a public function. `body` is given the arguments, and gives the values to return, whose types are `results`.
pub fn func<R: IntoIterator<Item = Value>>(
    b: &mut Builder,
    name: &str,
    parameters: &[Type],
    results: &[Type],
    body: impl FnOnce(&mut Builder, &[Value]) -> R,
) -> FuncOp {
    let function = without_body(b, name, parameters, results);
    b.fill(function.body(b), parameters, |b, args| {
        let returned: Values = body(b, args).into_iter().collect();
        return_(b, &returned);
    });
    function
}

/// Builds the private declaration of a function that is defined elsewhere.
pub fn declare(b: &mut Builder, name: &str, parameters: &[Type], results: &[Type]) -> FuncOp {
    let (function, private) = (without_body(b, name, parameters, results), Name::new(b, "private"));
    function.set_sym_visibility(b, Some(private));
    function
}

fn without_body(b: &mut Builder, name: &str, parameters: &[Type], results: &[Type]) -> FuncOp {
    let (name, ty, body) = (Name::new(b, name), Type::function(b, parameters, results), b.new_isolated_region());
    FuncOp::build(b, name, ty, body)
}

impl FuncOp {
    /// The types of the parameters, and those of the results.
    pub fn signature<'c>(self, ir: &Ir<'c>) -> (&'c [Type], &'c [Type]) {
        self.function_type(ir).as_function(ir).unwrap_or_default()
    }

    /// Whether it has no body.
    pub fn is_declaration(self, ir: &Ir) -> bool {
        self.body(ir).is_empty(ir)
    }
}

impl Verify for FuncOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let is_public = self.sym_visibility(ir).is_none_or(|visibility| visibility.as_str(ir) == "public");
        ensure!(ir, self, !(is_public && self.is_declaration(ir)), "symbol declaration cannot have public visibility");
        Ok(())
    }
}

impl FunctionLike for FuncOp {}

impl Inlining for FuncOp {
    fn can_inline(self, ir: &Ir, _: Op) -> bool {
        !self.no_inline(ir)
    }
}

/// Ends a function, and hands its operands to the caller.
#[derive(Op)]
#[op(
    name = "func.return",
    traits(Pure, Terminator, ReturnLike),
    parents("func.func"),
    interfaces(InlinableReturn),
    format = "attr-dict ($operands^ `:` type($operands))?",
    verify = verify_returned,
    builder = return_
)]
pub struct Return {
    operands: Vec<Operand>,
}

impl InlinableReturn for ReturnOp {
    fn build_branch(self, b: &mut Builder, to: Block) {
        let returned = Values::from(self.operands(b));
        terrace_cf::br(b, to, &returned);
    }
}
