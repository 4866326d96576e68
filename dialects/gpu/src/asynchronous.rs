//! Ordering the work that the host hands to a device.
//!
//! Such an op starts once the ops behind its dependencies have ended. If it is written with `async` it gives a token
//! for others to depend on, and otherwise the host waits for it.

use terrace_ir::prelude::*;

/// Stands for the end of an op that runs while the host goes on.
#[derive(Type)]
#[ty(name = "gpu.async.token")]
#[non_exhaustive]
pub struct Token;

/// `async [%a, %b]`, either part of which may be missing. Its arguments are the token's type and the dependencies.
pub(crate) struct Async;

impl Async {
    pub(crate) fn read(p: &mut Parser) -> Result<(Option<Type>, Vec<Unresolved>)> {
        let token = p.eat("async").then(|| TokenType::new(p).into());
        Ok((token, if p.at("[") { p.operands_in("[", "]")? } else { Vec::new() }))
    }

    pub(crate) fn write(p: &mut Printer, has_token: bool, dependencies: &[Value]) {
        p.text_if(has_token, "async");
        if !dependencies.is_empty() {
            p.text_if(has_token, " ").text("[").values(dependencies).text("]");
        }
    }
}

impl Directive for Async {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        let (token, dependencies) = Self::read(p)?;
        args.set_types(0, token);
        args.set_operands(1, dependencies);
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        Self::write(p, args.ty(0).is_some(), args.values(1));
    }
}

/// Waits for its dependencies, or gives one token that stands for them all.
#[derive(Op)]
#[op(name = "gpu.wait", format = "custom<Async>(type($token), $dependencies) attr-dict")]
#[op(canonicalize(DropEmptyDependencies, RemoveIdleWait))]
pub struct Wait {
    dependencies: Vec<Operand<TokenType>>,
    token: Option<Output<TokenType>>,
}

/// Drops the dependencies on tokens that stand for nothing.
struct DropEmptyDependencies;

impl Pattern for DropEmptyDependencies {
    type Root = WaitOp;
    type Match = Values;

    fn find(&self, ir: &Ir, wait: WaitOp) -> Result<Values, Declined> {
        let is_real = |token: &Value| token.defined_by::<WaitOp>(ir).is_none_or(|it| !it.dependencies(ir).is_empty());
        let kept: Values = wait.dependencies(ir).iter().copied().filter(is_real).collect();
        require(kept.len() < wait.dependencies(ir).len(), "each token stands for some work")?;
        Ok(kept)
    }

    fn apply(&self, b: &mut Builder, wait: WaitOp, kept: Values) -> Result<()> {
        wait.set_dependencies(b, &kept);
        Ok(())
    }
}

/// Removes a wait for nothing, one whose token is unused, and one that only renames a token.
struct RemoveIdleWait;

impl Pattern for RemoveIdleWait {
    type Root = WaitOp;
    type Match = Option<Value>;

    fn find(&self, ir: &Ir, wait: WaitOp) -> Result<Option<Value>, Declined> {
        match (wait.token(ir), wait.dependencies(ir)) {
            (None, []) => Ok(None),
            (Some(token), _) if token.is_unused(ir) => Ok(None),
            (Some(_), &[only]) => Ok(Some(only)),
            _ => Err("it orders some work".into()),
        }
    }

    fn apply(&self, b: &mut Builder, wait: WaitOp, token: Option<Value>) -> Result<()> {
        match token {
            Some(token) => b.replace_op(*wait, &[token]),
            None => b.erase_op(*wait),
        }
        Ok(())
    }
}
