//! `func.func` and `func.return`.

use terrace_ir::prelude::*;

/// A function. Without a body it declares one that is defined elsewhere.
#[derive(Op)]
#[op(
    name = "func.func",
    traits(Symbol, IsolatedFromAbove, AffineScope, AutomaticAllocationScope),
    interfaces(FunctionLike, Inlining),
    default_dialect = "func",
    syntax,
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

/// The attributes that the syntax writes in places of their own.
const IN_SIGNATURE: [&str; 5] = ["sym_name", "function_type", "sym_visibility", "arg_attrs", "res_attrs"];

impl Syntax for FuncOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        if let Some(visibility) = ["public", "private", "nested"].into_iter().find(|keyword| p.eat(keyword)) {
            state.set(p, Self::SYM_VISIBILITY, Name::new(p, visibility));
        }
        let (name, signature) = (p.symbol_name()?, p.signature()?);
        state.set(p, Self::SYM_NAME, name);
        state.set(p, Self::FUNCTION_TYPE, Type::function(p, &signature.inputs(), &signature.results));
        state.slots[Self::ARG_ATTRS.index()] = signature.argument_attrs(p);
        state.slots[Self::RES_ATTRS.index()] = signature.result_attrs(p);
        if p.eat("attributes") {
            let (loc, attrs) = (p.loc(), p.dictionary()?);
            if let Some(name) = IN_SIGNATURE[..3].iter().find(|name| attrs.entry(p, name).is_some()) {
                let message = format!(
                    "'{name}' is an inferred attribute and should not be specified in the explicit attribute dictionary"
                );
                return Err(p.error_at(loc, message));
            }
            state.add_attrs(p, attrs.as_dictionary(p).unwrap_or_default());
        }
        state.regions.push(p.function_body(&signature)?);
        Ok(())
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        if let Some(visibility) = self.sym_visibility(ir) {
            p.text(" ").text(visibility.as_str(ir));
        }
        let (inputs, results) = self.signature(ir);
        p.text(" ").symbol(self.sym_name(ir)).signature(*self, inputs, false, results);
        p.attr_dict_with_keyword(*self, &IN_SIGNATURE).function_body(self.body(ir));
    }
}

impl Verify for FuncOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let is_public = self.sym_visibility(ir).is_none_or(|visibility| visibility.as_str(ir) == "public");
        ensure!(ir, self, !(is_public && self.is_declaration(ir)), "symbol declaration cannot have public visibility");
        Ok(())
    }
}

impl FunctionLike for FuncOp {
    fn parameter_types(self, ir: &Ir) -> Types {
        self.signature(ir).0.into()
    }

    fn return_types(self, ir: &Ir) -> Types {
        self.signature(ir).1.into()
    }

    fn set_signature(self, ir: &mut Ir, parameters: &[Type], results: &[Type]) {
        self.set_function_type(ir, Type::function(ir, parameters, results));
    }
}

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
    verify,
    builder = return_
)]
pub struct Return {
    operands: Vec<Operand>,
}

impl Verify for ReturnOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let Some(function) = self.enclosing::<FuncOp>(ir) else { return Ok(()) };
        let (operands, (_, results)) = (self.operands(ir), function.signature(ir));
        let name = || function.sym_name(ir).as_str(ir);
        let message = if operands.len() != results.len() {
            format!("has {} operands, but enclosing function (@{}) returns {}", operands.len(), name(), results.len())
        } else if let Some(at) = operands.iter().zip(results).position(|(value, &ty)| value.ty(ir) != ty) {
            let (found, expected) = (operands[at].ty(ir).display(ir), results[at].display(ir));
            format!(
                "type of return operand {at} ('{found}') doesn't match function result type ('{expected}') \
                 in function @{}",
                name()
            )
        } else {
            return Ok(());
        };
        Err(self.error(ir, message))
    }
}

impl InlinableReturn for ReturnOp {
    fn build_branch(self, b: &mut Builder, to: Block) {
        let returned = Values::from(self.operands(b));
        terrace_cf::br(b, to, &returned);
    }
}
