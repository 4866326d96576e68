//! Rules for what each type becomes.

use crate::def::Types;
use crate::{Builder, Context, Ir, Op, Type, Value, Values};

type Rule = Box<dyn Fn(&TypeConverter, &Context, Type) -> Option<Types> + Send + Sync>;
type Materializer = Box<dyn Fn(&mut Builder, &[Value], &[Type]) -> Option<Values> + Send + Sync>;

/// Says what each type becomes: one type, or any number of *parts*. The rule added last is asked first.
#[derive(Default)]
pub struct TypeConverter {
    rules: Vec<Rule>,
    materializers: Vec<Materializer>,
}

impl TypeConverter {
    /// A converter with no rule, for which no type is convertible.
    pub fn new() -> Self {
        Self::default()
    }

    /// A converter that keeps each type that no later rule changes.
    pub fn identity() -> Self {
        Self::new().add(|_, _, ty| Some(ty))
    }

    /// Adds a rule that gives one type, or `None` to leave the type to earlier rules. It gets the whole converter, for
    /// the types nested in its own.
    #[must_use]
    #[allow(clippy::should_implement_trait, reason = "this is no sum")]
    pub fn add(self, rule: impl Fn(&TypeConverter, &Context, Type) -> Option<Type> + Send + Sync + 'static) -> Self {
        self.add_parts(move |all, ctx, ty| rule(all, ctx, ty).map(|ty| Types::from_elem(ty, 1)))
    }

    /// Adds a rule that gives any number of types.
    #[must_use]
    pub fn add_parts(
        mut self,
        rule: impl Fn(&TypeConverter, &Context, Type) -> Option<Types> + Send + Sync + 'static,
    ) -> Self {
        self.rules.push(Box::new(rule));
        self
    }

    /// Adds a way to build real ops in place of a cast that is left at the end, in either direction. It gets the inputs
    /// and the types to make of them, and builds nothing if it gives `None`.
    #[must_use]
    pub fn add_materializer(
        mut self,
        build: impl Fn(&mut Builder, &[Value], &[Type]) -> Option<Values> + Send + Sync + 'static,
    ) -> Self {
        self.materializers.push(Box::new(build));
        self
    }

    /// The types that `ty` becomes, if a rule knows.
    pub fn convert_parts(&self, ctx: &Context, ty: Type) -> Option<Types> {
        self.rules.iter().rev().find_map(|rule| rule(self, ctx, ty))
    }

    /// The type that `ty` becomes, if that is exactly one.
    pub fn convert(&self, ctx: &Context, ty: Type) -> Option<Type> {
        if let [converted] = self.convert_parts(ctx, ty)?[..] { Some(converted) } else { None }
    }

    /// The parts of all of `types`, one after another.
    pub fn convert_all(&self, ctx: &Context, types: impl IntoIterator<Item = Type>) -> Option<Types> {
        types.into_iter().try_fold(Types::new(), |mut all, ty| {
            all.extend(self.convert_parts(ctx, ty)?);
            Some(all)
        })
    }

    /// Whether `ty` stays as it is.
    pub fn keeps(&self, ctx: &Context, ty: Type) -> bool {
        self.convert(ctx, ty) == Some(ty)
    }

    /// Whether all types of `op` stay: those of its operands, results and block arguments, and a function's signature.
    pub fn keeps_types_of(&self, ir: &Ir, op: Op) -> bool {
        let args = op.regions(ir).iter().flat_map(|region| region.blocks(ir)).flat_map(|block| block.arg_types(ir));
        let function = op.cast::<crate::interfaces::FunctionLikeOp>(ir);
        let signature =
            function.into_iter().flat_map(|it| it.parameter_types(ir).into_iter().chain(it.return_types(ir)));
        op.operand_types(ir).chain(op.result_types(ir)).chain(args).chain(signature).all(|ty| self.keeps(ir, ty))
    }

    pub(super) fn materialize(&self, b: &mut Builder, inputs: &[Value], types: &[Type]) -> Option<Values> {
        self.materializers.iter().rev().find_map(|build| build(b, inputs, types))
    }
}
