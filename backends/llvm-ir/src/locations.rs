//! Where instructions are in the source, and the records that tell a debugger where variables are.
//!
//! A function has them if its location is fused with a `#llvm.di_subprogram`. LLVM throws all debug information away if
//! one location lies outside its function's subprogram, so such a location is left out here.

use terrace_ir::LocKind;
use terrace_ir::prelude::*;
use terrace_llvm::debug::{DbgDeclareOp, DbgLabelOp, DbgValueOp, DiSubprogramAttr};

use crate::Writer;
use crate::debug::{expression, field, is_definition, parts};
use crate::function::Body;

/// A node for a location.
#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) node: String,
    /// The node of the subprogram that it is in.
    subprogram: String,
    /// The same for the outermost call that it is inlined at.
    outermost: String,
}

/// The subprogram that `scope` is or lies in.
fn subprogram_around(ctx: &Context, scope: Attr) -> Option<Attr> {
    let is_block = |attr: Attr| parts(ctx, attr).is_some_and(|parts| parts.0.starts_with("lexical_block"));
    let scopes = std::iter::successors(Some(scope), |&it| field(ctx, it, "scope").filter(|_| is_block(it)));
    scopes.last().filter(|&it| it.cast::<DiSubprogramAttr>(ctx).is_some() && is_definition(ctx, it))
}

fn subprogram_of(ctx: &Context, loc: Loc) -> Option<Attr> {
    match loc.kind(ctx) {
        LocKind::Fused { metadata: Some(it), .. } if it.cast::<DiSubprogramAttr>(ctx).is_some() => Some(it),
        LocKind::Fused { locs, .. } => locs.iter().find_map(|&loc| subprogram_of(ctx, loc)),
        LocKind::Named { child, .. } => subprogram_of(ctx, child),
        _ => None,
    }
}

impl Writer<'_, '_> {
    /// Starts on `function`, and gives its ` !dbg` attachment. Of two copies of a function, only the first has one.
    pub(crate) fn enter_subprogram(&mut self, function: Op, has_body: bool) -> Result<String> {
        self.subprogram = None;
        self.places.clear();
        let attr = subprogram_of(self.ir, function.loc(self.ir)).filter(|&it| is_definition(self.ir, it) == has_body);
        let Some(attr) = attr else { return Ok(String::new()) };
        let node = self.describe(attr)?;
        if has_body && !self.attached.insert(node.clone()) {
            return Ok(String::new());
        }
        self.subprogram = Some((attr, node.clone()));
        Ok(format!(" !dbg {node}"))
    }

    /// The node for `loc` in the current function.
    pub(crate) fn place(&mut self, loc: Loc) -> Result<Option<Place>> {
        let Some((scope, own)) = self.subprogram.clone() else { return Ok(None) };
        Ok(self.place_in(loc, Some(scope), None)?.filter(|place| place.outermost == own))
    }

    fn place_in(&mut self, loc: Loc, scope: Option<Attr>, caller: Option<&Place>) -> Result<Option<Place>> {
        let key = (loc, scope, caller.map(|it| it.node.clone()));
        if let Some(known) = self.places.get(&key) {
            return Ok(known.clone());
        }
        let place = match loc.kind(self.ir) {
            LocKind::File { line, column, .. } | LocKind::Range { line, column, .. } => {
                scope.map(|scope| self.new_place(line, column, scope, caller)).transpose()?.flatten()
            }
            LocKind::Named { child, .. } => self.place_in(child, scope, caller)?,
            LocKind::CallSite { callee, caller: site } => match self.place_in(site, scope, caller)? {
                // A callee that has no scope of its own counts as its call.
                Some(site) => self.place_in(callee, None, Some(&site))?.or(Some(site)),
                None => None,
            },
            LocKind::Fused { locs, metadata } => {
                let scope = metadata.filter(|&it| subprogram_around(self.ir, it).is_some()).or(scope);
                locs.iter().find_map(|&loc| self.place_in(loc, scope, caller).transpose()).transpose()?
            }
            _ => None,
        };
        self.places.insert(key, place.clone());
        Ok(place)
    }

    fn new_place(&mut self, line: u32, column: u32, scope: Attr, caller: Option<&Place>) -> Result<Option<Place>> {
        let Some(subprogram) = subprogram_around(self.ir, scope) else { return Ok(None) };
        let (scope, subprogram) = (self.describe(scope)?, self.describe(subprogram)?);
        // LLVM has 16 bits for a column.
        let column = u16::try_from(column).unwrap_or(0);
        let inlined = caller.map_or(String::new(), |it| format!(", inlinedAt: {}", it.node));
        let node = self.unique(format!("!DILocation(line: {line}, column: {column}, scope: {scope}{inlined})"));
        Ok(Some(Place { node, outermost: caller.map_or(&subprogram, |it| &it.outermost).clone(), subprogram }))
    }

    /// The `!dbg` attachment of the instruction for `op`, after a comma. A call must have one, for the inliner's sake.
    pub(crate) fn location(&mut self, op: Op) -> Result<String> {
        let mut place = self.place(op.loc(self.ir))?;
        let is_call = op.is::<terrace_llvm::CallOp>(self.ir) || op.is::<terrace_llvm::InvokeOp>(self.ir);
        if let (None, true, Some((scope, _))) = (&place, is_call, &self.subprogram) {
            place = self.new_place(0, 0, *scope, None)?;
        }
        Ok(place.map_or(String::new(), |place| format!(", !dbg {}", place.node)))
    }
}

impl Body<'_, '_, '_> {
    /// The line for a debug intrinsic. It is empty unless the op is located in the subprogram that it speaks of.
    pub(crate) fn record(&mut self, op: Op) -> Result<String> {
        let ir = self.ir;
        let (kind, subject, steps): (_, Attr, _) = match (op.cast::<DbgDeclareOp>(ir), op.cast::<DbgValueOp>(ir)) {
            (Some(it), _) => ("declare", it.variable(ir).into(), Some(it.expression(ir))),
            (_, Some(it)) => ("value", it.variable(ir).into(), Some(it.expression(ir))),
            _ => ("label", op.cast::<DbgLabelOp>(ir).ok_or_else(|| self.unsupported())?.label(ir).into(), None),
        };
        let owner = field(ir, subject, "scope").and_then(|scope| subprogram_around(ir, scope));
        let (Some(owner), Some(place)) = (owner, self.place(op.loc(ir))?) else { return Ok(String::new()) };
        if self.describe(owner)? != place.subprogram {
            return Ok(String::new());
        }
        let mut operands = op.operands(ir).iter().map(|&value| self.typed(value)).collect::<Result<Vec<_>>>()?;
        operands.push(self.describe(subject)?);
        operands.extend(steps.map(|it| expression(ir, it)).into_iter().chain([place.node]));
        Ok(format!("    #dbg_{kind}({})\n", operands.join(", ")))
    }
}
