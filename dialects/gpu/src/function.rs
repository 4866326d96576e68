//! Modules of device code, and the functions in them.

use terrace_ir::prelude::*;

use crate::attributions::{self, Attributions};
use crate::{KERNEL, LaunchSize};

/// Holds code that is compiled for a device.
#[derive(Op)]
#[op(name = "gpu.module", verify, no_builder)]
#[op(traits(IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock, GraphRegions, Symbol, SymbolTable))]
#[op(format = "$sym_name (`<` $offloading_handler^ `>`)? ($targets^)? attr-dict-with-keyword $body")]
pub struct Module {
    sym_name: SymbolName,
    /// The devices to compile for.
    targets: Option<ArrayAttr>,
    /// How the compiled code is embedded in the host's.
    #[attr(name = "offloadingHandler")]
    offloading_handler: Option<Attr>,
    body: SingleBlock,
}

impl Verify for ModuleOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        ensure!(ir, self, self.targets(ir).is_none_or(|targets| !targets.is_empty()), "expects at least one target");
        Ok(())
    }
}

/// A function that runs on a device. The host can launch it if it is a kernel.
///
/// Its name and the mark of a kernel are not inherent attributes, as the generic form shows.
#[derive(Op)]
#[op(name = "gpu.func", parents("gpu.module"), interfaces(FunctionLike), syntax, verify, no_builder)]
#[op(traits(Symbol, IsolatedFromAbove, AffineScope, AutomaticAllocationScope))]
pub struct Func {
    function_type: TypeAttr<AnyFunction>,
    /// A dictionary of attributes for each parameter.
    arg_attrs: Option<Vec<DictAttr>>,
    /// A dictionary of attributes for each result.
    res_attrs: Option<Vec<DictAttr>>,
    /// A dictionary of attributes for each buffer that a workgroup shares.
    workgroup_attrib_attrs: Option<Vec<DictAttr>>,
    /// A dictionary of attributes for each private buffer.
    private_attrib_attrs: Option<Vec<DictAttr>>,
    /// The size of a block in every launch.
    known_block_size: Option<LaunchSize>,
    /// The size of the grid in every launch.
    known_grid_size: Option<LaunchSize>,
    /// The size of a cluster in every launch.
    known_cluster_size: Option<LaunchSize>,
    body: Region,
}

impl FuncOp {
    /// The types of the parameters, and those of the results.
    pub fn signature<'c>(self, ir: &Ir<'c>) -> (&'c [Type], &'c [Type]) {
        self.function_type(ir).as_function(ir).unwrap_or_default()
    }

    /// Whether the host can launch it.
    pub fn is_kernel(self, ir: &Ir) -> bool {
        self.attr(ir, KERNEL) == Some(Attr::UNIT)
    }

    /// The buffers that it declares.
    pub fn attributions<'a>(self, ir: &'a Ir) -> Attributions<'a> {
        Attributions::of(ir, *self, self.signature(ir).0.len()).expect("the body has an argument for each buffer")
    }

    /// Declares one more buffer: for each workgroup if `ty` has that address space, and else for each thread.
    pub fn add_buffer(self, ir: &mut Ir, ty: Type) -> Value {
        Attributions::add(ir, *self, self.signature(ir).0.len(), ty)
    }
}

/// Builds a `gpu.module` that holds nothing.
pub fn module(b: &mut Builder, name: Name) -> ModuleOp {
    let mut state = OpState::new(ModuleOp::DEF, b.loc());
    state.set(b, ModuleOp::SYM_NAME, name);
    state.regions.push(b.isolated_region(&[], |_, _| {}));
    b.create(state).cast(b).expect("it is a module")
}

/// Builds a kernel whose body is one block without ops.
pub fn kernel(b: &mut Builder, name: Name, parameters: &[Type]) -> FuncOp {
    let mut state = OpState::new(FuncOp::DEF, b.loc());
    state.set(b, FuncOp::FUNCTION_TYPE, Type::function(b, parameters, &[]));
    let name = Attr::string(b, name.as_str(b));
    let attrs = [("sym_name", name), (KERNEL, Attr::UNIT), (attributions::COUNT, Attr::int(b, Type::I64, 0))];
    state.add_attrs(b, &attrs.map(|(key, value)| (Name::new(b, key), value)));
    state.regions.push(b.isolated_region(parameters, |_, _| {}));
    b.create(state).cast(b).expect("it is a function")
}

impl Syntax for FuncOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let (loc, mut signature) = (p.loc(), p.function_head(state)?);
        if signature.arguments.iter().any(|argument| argument.name.is_none()) {
            return Err(p.error_at(loc, "requires named arguments"));
        }
        let dictionaries = Attributions::parse(p, state, &mut signature.arguments)?;
        for (slot, dictionaries) in
            [Self::WORKGROUP_ATTRIB_ATTRS, Self::PRIVATE_ATTRIB_ATTRS].into_iter().zip(dictionaries)
        {
            if dictionaries.iter().any(|&dictionary| dictionary != Attr::EMPTY_DICTIONARY) {
                state.set(p, slot, &dictionaries);
            }
        }
        if p.eat("kernel") {
            state.add_attrs(p, &[(Name::new(p, KERNEL), Attr::UNIT)]);
        }
        p.attr_dict_with_keyword(state)?;
        state.regions.push(p.region_with(&signature.arguments)?);
        Ok(())
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        p.function_head(*self);
        let [workgroup, private] =
            [self.workgroup_attrib_attrs(ir), self.private_attrib_attrs(ir)].map(Option::unwrap_or_default);
        self.attributions(ir).print(p, [&workgroup, &private]);
        let elided = [
            "sym_name",
            "function_type",
            "arg_attrs",
            "res_attrs",
            "workgroup_attrib_attrs",
            "private_attrib_attrs",
            attributions::COUNT,
            KERNEL,
        ];
        p.text_if(self.is_kernel(ir), " kernel").attr_dict_with_keyword(*self, &elided).function_body(self.body(ir));
    }
}

impl Verify for FuncOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (inputs, results) = self.signature(ir);
        ensure!(ir, self, !self.is_kernel(ir) || results.is_empty(), "expected void return type for kernel function");
        ensure!(ir, self, !self.body(ir).is_empty(ir), "expected body with at least one block");
        match Attributions::of(ir, *self, inputs.len()) {
            Some(buffers) => buffers.verify(ir, *self),
            None => {
                Err(self.error(ir, "expected an argument of the body for each parameter and each workgroup buffer"))
            }
        }
    }
}

impl FunctionLike for FuncOp {
    fn has_hidden_args(self, _: &Ir) -> bool {
        true
    }
}

/// Ends a `gpu.func`.
#[derive(Op)]
#[op(name = "gpu.return", traits(Pure, Terminator), parents("gpu.func"), verify, builder = return_)]
#[op(format = "attr-dict ($values^ `:` type($values))?")]
pub struct Return {
    values: Vec<Operand>,
}

impl Verify for ReturnOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let Some(function) = self.enclosing::<FuncOp>(ir) else { return Ok(()) };
        let (values, (_, results)) = (self.values(ir), function.signature(ir));
        if values.len() != results.len() {
            let error = self.error(ir, format!("expected {} result operands", results.len()));
            return Err(error.with_note(function.loc(ir), "return type declared here"));
        }
        match values.iter().zip(results).position(|(value, &ty)| value.ty(ir) != ty) {
            Some(at) => {
                Err(self.error(ir, format!("unexpected type '{}' for operand #{at}", values[at].ty(ir).display(ir))))
            }
            None => Ok(()),
        }
    }
}
