//! Ops, regions, blocks and values.

use smallvec::SmallVec;

use super::Printer;
use super::aliases::Placement;
use super::dictionary::Entries;
use crate::def::OpText;
use crate::{Attr, Block, Op, Region, Results, Value};

/// What is written of the first block of a region. Later blocks are written whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegionStyle {
    /// Whether it has a label that lists its arguments, if it has any.
    pub entry_args: bool,
    /// Whether its terminator is written.
    pub terminator: bool,
    /// Whether it has a label if it is empty, which tells it from no block at all.
    pub empty_block: bool,
}

impl RegionStyle {
    /// The arguments and the terminator.
    pub const FULL: Self = Self { entry_args: true, terminator: true, empty_block: false };
    /// The terminator, but not the arguments, which the op has written itself.
    pub const BODY: Self = Self { entry_args: false, ..Self::FULL };

    __setters! {
        with_entry_args(entry_args: bool),
        with_terminator(terminator: bool),
        with_empty_block(empty_block: bool),
    }
}

impl Printer<'_> {
    /// Writes the name of a value.
    #[inline]
    pub fn value(&mut self, value: Value) -> &mut Self {
        self.out.push_str(self.names.value(value));
        self
    }

    /// Writes values with commas between them.
    #[inline]
    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        self.list(values, |p, &value| p.value(value))
    }

    /// Writes `%a, %b : i32, f32`.
    pub fn typed_values(&mut self, values: &[Value]) -> &mut Self {
        self.values(values).text(" : ").types_of(values)
    }

    /// Writes `%a = %x, %b = %y`, which declares the arguments `args` of a region.
    pub fn assignments(&mut self, args: &[Value], values: &[Value]) -> &mut Self {
        self.list(args.iter().zip(values), |p, (&arg, &value)| p.value(arg).text(" = ").value(value))
    }

    /// Declares an argument of a region: `%x: i32`.
    pub fn argument(&mut self, arg: Value) -> &mut Self {
        self.argument_with_attrs(arg, Attr::EMPTY_DICTIONARY)
    }

    /// Declares an argument with a dictionary of attributes: `%x: i32 {a}`.
    pub fn argument_with_attrs(&mut self, arg: Value, attrs: Attr) -> &mut Self {
        let ir = self.ir();
        self.value(arg).text(": ").ty(arg.ty(ir)).unseen(|p| _ = p.optional_dict(attrs));
        if self.options.debug_info { self.optional_loc(arg.loc(ir)) } else { self }
    }

    /// Writes the name of a block.
    pub fn successor(&mut self, block: Block) -> &mut Self {
        match self.names.block(self.ir(), block) {
            Some(position) => self.text("^bb").uint(position.into()),
            None => self.text("^INVALIDBLOCK"),
        }
    }

    /// Writes `^bb1(%a : i32)`, or the name alone if there are no `operands`.
    pub fn successor_with(&mut self, block: Block, operands: &[Value]) -> &mut Self {
        self.successor(block);
        if operands.is_empty() { self } else { self.text("(").typed_values(operands).text(")") }
    }

    /// Writes a region as a format does: whole, but for an implicit terminator that holds nothing.
    pub fn region(&mut self, region: Region) -> &mut Self {
        self.region_with(region, RegionStyle { terminator: !self.terminator_is_implied(region), ..RegionStyle::FULL })
    }

    /// As [`region`](Self::region), for a region whose arguments the op has written itself.
    pub fn body(&mut self, region: Region) -> &mut Self {
        self.region_with(region, RegionStyle { terminator: !self.terminator_is_implied(region), ..RegionStyle::BODY })
    }

    /// Writes a region in a style.
    pub fn region_with(&mut self, region: Region, style: RegionStyle) -> &mut Self {
        if self.options.skip_regions {
            return self.text("{...}");
        }
        let ir = self.ir();
        let dialect = region.parent(ir).and_then(|op| op.def(ir).default_dialect);
        let outer_dialect = std::mem::replace(&mut self.default_dialect, dialect);
        self.text("{");
        for (position, block) in region.blocks(ir).enumerate() {
            let is_entry = position == 0;
            if !is_entry
                || (style.entry_args && !block.args(ir).is_empty())
                || (style.empty_block && block.first_op(ir).is_none())
            {
                self.newline().label(block, is_entry);
            }
            let left_out = if is_entry && !style.terminator { block.terminator(ir) } else { None };
            self.indent += 2;
            let ops = block.ops(ir).filter(|&op| Some(op) != left_out);
            if self.names.is_apart(region) {
                self.ops_apart(&ops.collect::<Vec<_>>());
            } else {
                ops.for_each(|op| self.newline().op(op));
            }
            self.indent -= 2;
        }
        self.default_dialect = outer_dialect;
        self.newline().text("}")
    }

    /// Writes `op` from its name on, without its results and location, for syntax that embeds an op.
    pub fn op_without_results(&mut self, op: Op) -> &mut Self {
        let def = op.def(self.ir());
        match def.text {
            OpText::Format { directives, .. } if !self.options.generic => self.op_name(def.name).format(op, directives),
            OpText::Custom { print, .. } if !self.options.generic => print(self.op_name(def.name), op),
            _ => self.generic_op(op),
        }
        self
    }

    pub(super) fn op(&mut self, op: Op) {
        let ir = self.ir();
        if self.options.debug_info {
            self.see(Placement::AfterOps, |p| _ = p.nested_loc(op.loc(ir)));
        }
        self.results(op.results(ir)).op_without_results(op);
        if self.options.debug_info {
            self.text(" loc(").unseen(|p| _ = p.nested_loc(op.loc(ir))).text(")");
        }
    }

    /// Writes `%a, %b:2 = `.
    #[inline]
    fn results(&mut self, results: Results) -> &mut Self {
        match results.len() {
            0 => self,
            1 => self.value(results.at(0)).text(" = "),
            _ => self.result_groups(results).text(" = "),
        }
    }

    fn result_groups(&mut self, results: Results) -> &mut Self {
        let starts_group = |name: &str| name.ends_with("#0") || !name.contains('#');
        let mut first = 0;
        while first < results.len() {
            let rest = results.slice(first + 1..results.len());
            let size = 1 + rest.iter().take_while(|&result| !starts_group(self.names.value(result))).count();
            self.text_if(first != 0, ", ");
            self.out.push_str(self.names.value(results.at(first)).trim_end_matches("#0"));
            if size > 1 {
                self.text(":").uint(size as u64);
            }
            first += size;
        }
        self
    }

    #[inline]
    fn op_name(&mut self, name: &str) -> &mut Self {
        let short = self.default_dialect.and_then(|dialect| name.strip_prefix(dialect)?.strip_prefix('.'));
        self.text(short.filter(|short| !short.contains('.')).unwrap_or(name))
    }

    /// Writes an op in the generic form, without its results.
    pub fn generic_op(&mut self, op: Op) {
        let ir = self.ir();
        match op.unregistered_name(ir) {
            Some(name) => self.string(name.bytes(ir)),
            None => self.text("\"").text(op.def(ir).name).text("\""),
        };
        self.text("(").values(op.operands(ir)).text(")");
        if let successors @ [_, ..] = op.successors(ir) {
            self.text("[").list(successors, |p, &block| p.successor(block)).text("]");
        }

        // MLIR meets the aliases in an op's attributes last, after those in its regions and types.
        let mut entries = self.inherent_entries(op, |_, _| true);
        let mut has_aliases = self.writes_holes(|p| match op.unregistered_properties(ir) {
            Some(properties) => _ = p.text(" <").attr(properties).text(">"),
            None => _ = p.entries(" <{", &entries, "}>"),
        });
        if let regions @ [_, ..] = op.regions(ir) {
            let style = RegionStyle { empty_block: true, ..RegionStyle::FULL };
            self.text(" (").list(regions, |p, &region| p.region_with(region, style)).text(")");
        }
        has_aliases |= self.writes_holes(|p| _ = p.optional_dict(op.extra_attrs(ir)));
        self.text(" : ").functional_type(op.operand_types(ir), op.result_types(ir));
        if has_aliases {
            self.add_extra_entries(op, &mut entries);
            self.see_entries(&entries);
            // MLIR does not meet these at all. A location could then put an alias of theirs after the ops.
            if let Some(properties) = op.unregistered_properties(ir).filter(|_| self.options.debug_info) {
                self.see(Placement::BeforeOps, |p| _ = p.attr(properties));
            }
        }
    }

    /// Writes unseen, and says whether that left any hole.
    #[inline]
    fn writes_holes(&mut self, write: impl FnOnce(&mut Self)) -> bool {
        let before = self.aliases.holes.len();
        self.unseen(write).aliases.holes.len() != before
    }

    fn see_entries(&mut self, entries: &Entries) {
        self.see(Placement::BeforeOps, |p| entries.iter().for_each(|&(_, value)| _ = p.attr(value)));
    }

    /// Writes the line that starts a block.
    fn label(&mut self, block: Block, is_entry: bool) {
        let ir = self.ir();
        self.successor(block);
        if let args @ [_, ..] = block.args(ir) {
            self.text("(").list(args, |p, &arg| p.argument(arg)).text(")");
        }
        let mut predecessors: SmallVec<[Block; 4]> = block.predecessors(ir).collect();
        predecessors.sort_by_key(|&block| self.names.block(ir, block));
        match predecessors.len() {
            0 => self.text(":").text_if(!is_entry, "  // no predecessors"),
            1 => self.text(":  // pred: "),
            count => self.text(":  // ").uint(count as u64).text(" preds: "),
        };
        self.list(predecessors, Self::successor);
    }

    /// Whether the parser would add the terminator of the first block by itself.
    fn terminator_is_implied(&self, region: Region) -> bool {
        let ir = self.ir();
        let Some(implied) = region.parent(ir).and_then(|op| op.def(ir).implicit_terminator) else { return false };
        region.entry(ir).and_then(|block| block.last_op(ir)).is_some_and(|op| {
            op.def(ir).name == implied
                && op.operands(ir).is_empty()
                && op.results(ir).is_empty()
                && op.extra_attrs(ir) == Attr::EMPTY_DICTIONARY
                && op.slots(ir).iter().all(Option::is_none)
                && op.regions(ir).iter().all(|region| region.ops(ir).next().is_none())
        })
    }
}
