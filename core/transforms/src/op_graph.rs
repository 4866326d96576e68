//! `view-op-graph`: a picture of the IR, in the language of Graphviz.

use foldhash::HashMap;
use terrace_ir::prelude::*;

/// Reports a Graphviz graph with a node for each op and block argument, and a box around each block.
#[derive(Debug, Pass)]
#[pass(name = "view-op-graph")]
#[non_exhaustive]
pub struct ViewOpGraph {
    /// Attributes and types are cut short after this many characters.
    #[pass(default = 20)]
    pub max_label_len: usize,
    /// Shows the attributes of ops.
    #[pass(default = true)]
    pub print_attrs: bool,
    /// Draws a dashed edge from each op to the next, and to the blocks that it branches to.
    pub print_control_flow_edges: bool,
    /// Draws an edge from each value to its uses.
    #[pass(default = true)]
    pub print_data_flow_edges: bool,
    /// Shows the types of results.
    #[pass(default = true)]
    pub print_result_types: bool,
}

impl Run for ViewOpGraph {
    fn run(&self, ir: &mut Ir, op: Op, cx: &mut PassContext) -> Result<()> {
        let mut picture =
            Picture { options: self, ir, text: "digraph G {\n".into(), nodes: HashMap::default(), boxes: 0 };
        picture.op(op, 1);
        op.walk(ir).for_each(|op| picture.edges_to(op));
        cx.report(&(picture.text + "}\n"));
        Ok(())
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Node {
    Op(Op),
    Arg(Value),
}

struct Picture<'a, 'c> {
    options: &'a ViewOpGraph,
    ir: &'a Ir<'c>,
    text: String,
    /// The number of each node.
    nodes: HashMap<Node, usize>,
    boxes: usize,
}

impl Picture<'_, '_> {
    fn line(&mut self, depth: usize, line: &str) {
        self.text.extend(std::iter::repeat_n("  ", depth).chain([line, "\n"]));
    }

    fn node(&mut self, depth: usize, node: Node, label: &str, style: &str) {
        let number = self.nodes.len();
        self.nodes.insert(node, number);
        self.line(depth, &format!("v{number} [label = \"{label}\", {style}];"));
    }

    fn boxed(&mut self, depth: usize, style: &str, contents: impl FnOnce(&mut Self)) {
        self.boxes += 1;
        self.line(depth, &format!("subgraph cluster_{} {{", self.boxes));
        self.line(depth + 1, &format!("style = {style};"));
        contents(self);
        self.line(depth, "}");
    }

    fn op(&mut self, op: Op, depth: usize) {
        let ir = self.ir;
        // Ops of one kind share a colour.
        let hue = op.name(ir).bytes().fold(0, |hue, byte| (hue * 31 + u32::from(byte)) % 1000);
        let (label, style) =
            (self.label(op), format!("shape = box, style = filled, fillcolor = \"0.{hue:03} 0.3 0.95\""));
        if op.regions(ir).is_empty() {
            return self.node(depth, Node::Op(op), &label, &style);
        }
        self.boxed(depth, "solid", |this| {
            this.node(depth + 1, Node::Op(op), &label, &style);
            for block in op.regions(ir).iter().flat_map(|region| region.blocks(ir)) {
                this.boxed(depth + 1, "dotted", |this| this.block(block, depth + 2));
            }
        });
    }

    fn block(&mut self, block: Block, depth: usize) {
        let ir = self.ir;
        for (position, &arg) in block.args(ir).iter().enumerate() {
            let label = format!("arg{position}: {}", self.shortened(arg.ty(ir).display(ir)));
            self.node(depth, Node::Arg(arg), &label, "shape = ellipse");
        }
        block.ops(ir).for_each(|op| self.op(op, depth));
    }

    fn label(&self, op: Op) -> String {
        let ir = self.ir;
        let mut lines = vec![escaped(op.name(ir))];
        if self.options.print_attrs && op.def(ir).is_registered() {
            let inherent =
                op.def(ir).attrs.iter().zip(op.slots(ir)).filter_map(|(field, &attr)| Some((field.name, attr?)));
            lines.extend(inherent.map(|(name, attr)| format!("{name}: {}", self.shortened(attr.display(ir)))));
        }
        for (name, attr) in
            op.extra_attrs(ir).as_dictionary(ir).filter(|_| self.options.print_attrs).unwrap_or_default()
        {
            lines.push(format!("{}: {}", escaped(name.as_str(ir)), self.shortened(attr.display(ir))));
        }
        if self.options.print_result_types {
            lines.extend(op.result_types(ir).map(|ty| format!("-> {}", self.shortened(ty.display(ir)))));
        }
        lines.join("\\l") + "\\l"
    }

    fn shortened(&self, text: impl ToString) -> String {
        let text = text.to_string();
        match text.char_indices().nth(self.options.max_label_len) {
            Some((end, _)) => escaped(&text[..end]) + "...",
            None => escaped(&text),
        }
    }

    fn edges_to(&mut self, op: Op) {
        let ir = self.ir;
        if self.options.print_data_flow_edges {
            for &operand in op.operands(ir) {
                self.edge(operand.defining_op(ir).map_or(Node::Arg(operand), Node::Op), op, "solid");
            }
        }
        if self.options.print_control_flow_edges {
            let branches =
                op.parent_block(ir).filter(|_| op.prev(ir).is_none()).into_iter().flat_map(|it| it.incoming_edges(ir));
            op.prev(ir)
                .into_iter()
                .chain(branches.map(|edge| edge.0))
                .for_each(|from| self.edge(Node::Op(from), op, "dashed"));
        }
    }

    fn edge(&mut self, from: Node, to: Op, style: &str) {
        if let Some(from) = self.nodes.get(&from) {
            self.line(1, &format!("v{from} -> v{} [style = {style}];", self.nodes[&Node::Op(to)]));
        }
    }
}

/// `text` for a quoted label, in which Graphviz gives a meaning to backslashes and to entities such as `&lt;`.
fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '"' => format!("\\{c}"),
        '&' => "&amp;".into(),
        '\n' => "\\l".into(),
        _ if c.is_control() => format!("\\\\{:02X}", u32::from(c)),
        _ => c.into(),
    };
    text.chars().map(escape).collect()
}
