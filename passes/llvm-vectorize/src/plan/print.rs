//! A plan as text, for people to read.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use terrace_ir::analysis::Dominators;
use terrace_ir::prelude::*;

use super::{Basic, Content, Id, Kind, NodeId, Plan};

impl Plan {
    /// The nodes with their immediate dominators, and the recipes that are needed, all with their locations.
    pub(crate) fn display<'a>(&'a self, ir: &'a Ir) -> impl Display {
        fmt::from_fn(move |f| Listing { ir, plan: self, live: self.live() }.write(f))
    }
}

struct Listing<'a, 'c> {
    ir: &'a Ir<'c>,
    plan: &'a Plan,
    live: Vec<bool>,
}

fn list(ids: &[Id]) -> String {
    ids.iter().map(|id| format!("%{}", id.0)).collect::<Vec<_>>().join(", ")
}

impl Listing<'_, '_> {
    fn name(&self, node: NodeId) -> String {
        format!("^{}{}", self.plan.nodes[node.0].name, node.0)
    }

    fn place(&self, loc: Loc) -> String {
        let place = loc.place(self.ir);
        place.map_or(String::new(), |(file, line, column)| format!(" at {}:{line}:{column}", file.as_str(self.ir)))
    }

    fn write(&self, f: &mut Formatter) -> fmt::Result {
        let (plan, dominators) = (self.plan, Dominators::new(self.plan));
        writeln!(f, "plan{}", self.place(plan.nodes[0].loc))?;
        (0..plan.recipes.len())
            .filter(|&at| plan.recipes[at].block.is_none())
            .try_for_each(|at| self.recipe(f, 2, Id(at)))?;
        for (at, node) in plan.nodes.iter().enumerate() {
            let (id, indent) = (NodeId(at), 2 + 2 * plan.regions_around(NodeId(at)).count());
            write!(f, "{:indent$}{}", "", self.name(id))?;
            match &node.content {
                Content::Block(basic) => write!(f, "({})", list(&basic.parameters))?,
                Content::Original(_) => write!(f, " of the function")?,
                Content::Region { .. } => {
                    let exits: BTreeSet<usize> = plan.exits(id).map(|exit| exit.0).collect();
                    let exits: Vec<String> = exits.into_iter().map(|exit| self.name(NodeId(exit))).collect();
                    write!(f, " region, exits [{}]", exits.join(", "))?;
                }
            }
            let above = dominators.parent(id).map_or(String::new(), |it| format!(", dominated by {}", self.name(it)));
            writeln!(f, "{above}{}", self.place(node.loc))?;
            plan.basic(id).map_or(Ok(()), |basic| self.block(f, indent + 2, basic))?;
        }
        Ok(())
    }

    fn block(&self, f: &mut Formatter, indent: usize, basic: &Basic) -> fmt::Result {
        basic.recipes.iter().try_for_each(|&id| self.recipe(f, indent, id))?;
        let jumps: Vec<String> =
            basic.jumps.iter().map(|it| format!("{}({})", self.name(it.to), list(&it.args))).collect();
        let condition = basic.condition.map_or(String::new(), |id| format!("if %{} ", id.0));
        writeln!(f, "{:indent$}{condition}go {}", "", jumps.join(" else "))
    }

    fn recipe(&self, f: &mut Formatter, indent: usize, id: Id) -> fmt::Result {
        if !self.live[id.0] {
            return Ok(());
        }
        let recipe = &self.plan.recipes[id.0];
        let (what, loc) = match &recipe.kind {
            Kind::Given(value) => ("given".to_owned(), value.loc(self.ir)),
            Kind::Sum(_) => ("invariant".to_owned(), recipe.loc),
            Kind::BackEdges(_) => ("backedges".to_owned(), recipe.loc),
            Kind::Like(op) => (op.name(self.ir).to_owned(), recipe.loc),
            Kind::Binary(kind) => (format!("{kind:?}").to_lowercase(), recipe.loc),
            other => (format!("{other:?}").to_lowercase(), recipe.loc),
        };
        let (operands, place) = (list(&recipe.operands), self.place(loc));
        let text = format!("{what} {operands}");
        match recipe.ty {
            Some(ty) => writeln!(f, "{:indent$}%{} = {} : {}{place}", "", id.0, text.trim_end(), ty.display(self.ir)),
            None => writeln!(f, "{:indent$}{text}{place}", ""),
        }
    }
}
