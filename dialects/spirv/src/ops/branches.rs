//! Branches. The arguments of blocks stand for phis.

use terrace_ir::prelude::*;

/// Goes on at another block.
#[derive(Op)]
#[op(name = "spirv.Branch", traits(Pure, Terminator), interfaces(Branch), builder = branch)]
#[op(format = "$target (`(` $target_operands^ `:` type($target_operands) `)`)? attr-dict")]
pub struct Jump {
    target: Successor,
    target_operands: Vec<Operand>,
}

impl Branch for JumpOp {
    fn forwarded(self, _: &Ir, _: usize) -> Forwarded {
        Forwarded::Field(Self::TARGET_OPERANDS)
    }
}

/// Goes on at one of two blocks.
#[derive(Op)]
#[op(name = "spirv.BranchConditional", traits(Pure, Terminator), interfaces(Branch), syntax, verify, no_builder)]
pub struct BranchConditional {
    condition: Operand,
    true_operands: Vec<Operand>,
    false_operands: Vec<Operand>,
    /// How likely the two blocks are, relative to each other.
    branch_weights: Option<Vec<i32>>,
    true_target: Successor,
    false_target: Successor,
}

impl BranchConditionalOp {
    /// Builds the op. Each edge is a block and its arguments, and the first is taken if `condition` holds.
    pub fn with_edges(b: &mut Builder, condition: Value, edges: [(Block, &[Value]); 2]) -> Op {
        let mut state = OpState::new(Self::DEF, b.loc());
        state.successors.extend(edges.map(|edge| edge.0));
        state.set_operand_groups(b, &[&[condition], edges[0].1, edges[1].1]);
        b.create(state)
    }
}

impl Branch for BranchConditionalOp {
    fn forwarded(self, _: &Ir, successor: usize) -> Forwarded {
        Forwarded::Field(Self::TRUE_OPERANDS + successor)
    }
}

impl Syntax for BranchConditionalOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        let condition = parser.operand()?;
        let condition = parser.resolve(condition, Type::I1)?;
        if parser.at("[") {
            let weights = parser.delimited("[", "]", |parser| parser.attr_of_type(Type::I32))?;
            state.slots[Self::BRANCH_WEIGHTS.index()] = Some(Attr::array(parser, &weights));
        }
        let (first, first_operands) = parser.between(",", ",", Parser::successor_with_operands)?;
        let (second, second_operands) = parser.successor_with_operands()?;
        state.successors.extend([first, second]);
        state.set_operand_groups(parser, &[&[condition], &first_operands, &second_operands]);
        parser.attr_dict(state)
    }

    fn print(self, printer: &mut Printer) {
        let ir = printer.ir();
        printer.text(" ").value(self.condition(ir));
        if let Some(weights) = self.branch_weights(ir) {
            printer.text(" [").list(weights, |p, weight| p.int(weight.into())).text("]");
        }
        printer.text(", ").successor_with(self.true_target(ir), self.true_operands(ir));
        printer.text(", ").successor_with(self.false_target(ir), self.false_operands(ir));
        printer.attr_dict(*self, &["branch_weights"]);
    }
}

impl Verify for BranchConditionalOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        ensure!(ir, self, self.condition(ir).ty(ir) == Type::I1, "must have a condition of type 'i1'");
        let weights_fit = self.branch_weights(ir).is_none_or(|weights| weights.len() == 2 && weights != [0, 0]);
        ensure!(ir, self, weights_fit, "must have exactly two branch weights, which are not both zero");
        Ok(())
    }
}

/// Goes on at the block of the case that equals an integer, or else at the default block.
#[derive(Op)]
#[op(name = "spirv.Switch", traits(Pure, Terminator), interfaces(Branch), syntax, verify, no_builder)]
pub struct Switch {
    selector: Operand<AnyInteger>,
    default_target: Successor,
    default_operands: Vec<Operand>,
    /// A vector with the value of each case; absent if there is none.
    literals: Option<ElementsAttr>,
    targets: Vec<Successor>,
    #[sizes("case_operand_segments")]
    target_operands: Vec<Vec<Operand>>,
}

impl SwitchOp {
    /// The value of each case, as an integer attribute.
    pub fn cases(self, ir: &Ir) -> Vec<Attr> {
        let Some(values) = self.literals(ir).and_then(|values| values.as_dense(ir)) else { return Vec::new() };
        (0..values.count(ir)).map(|position| values.element(ir, position)).collect()
    }

    /// Builds the op. The first of `edges` is the default, and each other has one of the `cases`.
    pub fn with_edges(b: &mut Builder, selector: Value, cases: &[Attr], edges: &[(Block, Vec<Value>)]) -> Op {
        let mut state = OpState::new(Self::DEF, b.loc());
        Self::fill(b, &mut state, selector, cases, edges);
        b.create(state)
    }

    /// Fills `state`. The first of `edges` is the default, and each other has one of the `cases`.
    pub(crate) fn fill(ir: &Ir, state: &mut OpState, selector: Value, cases: &[Attr], edges: &[(Block, Vec<Value>)]) {
        if !cases.is_empty() {
            let ty = Type::vector(ir, &[cases.len() as i64], selector.ty(ir));
            state.set(ir, Self::LITERALS, Attr::dense(ir, ty, cases.iter().copied()));
        }
        let sizes: Vec<i32> = edges[1..].iter().map(|edge| edge.1.len() as i32).collect();
        let passed: Vec<Value> = edges[1..].iter().flat_map(|edge| &edge.1).copied().collect();
        state.add_attrs(ir, &[(Name::new(ir, "case_operand_segments"), Attr::dense_array(ir, &sizes))]);
        state.set_operand_groups(ir, &[&[selector], &edges[0].1, &passed]);
        state.successors.extend(edges.iter().map(|edge| edge.0));
    }
}

impl Branch for SwitchOp {
    fn forwarded(self, _: &Ir, successor: usize) -> Forwarded {
        match successor.checked_sub(1) {
            None => Forwarded::Field(Self::DEFAULT_OPERANDS),
            Some(case) => Forwarded::List(Self::TARGET_OPERANDS, case),
        }
    }
}

impl Syntax for SwitchOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        let (loc, selector, ty) = (parser.loc(), parser.operand()?, parser.colon_type()?);
        if !ty.int_width(parser).is_some_and(|width| (1..=64).contains(&width)) {
            return Err(parser.error_at(loc, "expected a selector that is an integer of up to 64 bits"));
        }
        let selector = parser.resolve(selector, ty)?;
        [",", "[", "default", ":"].into_iter().try_for_each(|token| parser.expect(token))?;
        let (mut cases, mut edges) = (Vec::new(), vec![parser.successor_with_operands()?]);
        while parser.eat(",") {
            // A case is printed as an unsigned number, whatever its type.
            let literal = parser.attr_of_type(Type::I64)?;
            let value = literal.as_i64(parser).ok_or_else(|| parser.expected("an integer"))?;
            cases.push(Attr::int(parser, ty, value));
            parser.expect(":")?;
            edges.push(parser.successor_with_operands()?);
        }
        parser.expect("]")?;
        Self::fill(parser, state, selector, &cases, &edges);
        parser.attr_dict(state)
    }

    fn print(self, printer: &mut Printer) {
        let ir = printer.ir();
        printer.text(" ").typed_values(&[self.selector(ir)]).text(", [").newline();
        printer.text("  default: ").successor_with(self.default_target(ir), self.default_operands(ir));
        let cases = self.cases(ir);
        for ((case, &target), passed) in cases.iter().zip(self.targets(ir)).zip(self.target_operands(ir)) {
            let value = case.as_int(ir).and_then(|value| value.to_u64()).unwrap_or_default();
            printer.text(",").newline().text("  ").uint(value).text(": ").successor_with(target, passed);
        }
        if !cases.is_empty() {
            printer.newline();
        }
        printer.text("]").attr_dict(*self, &["literals", "case_operand_segments"]);
    }
}

impl Verify for SwitchOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (ty, targets) = (self.selector(ir).ty(ir), self.targets(ir).len());
        let literals = self.literals(ir).and_then(|literals| literals.as_dense(ir));
        ensure!(ir, self, literals.is_none_or(|it| it.ty.element(ir) == ty), "must have cases of the selector's type");
        let counts_fit = literals.map_or(0, |it| it.count(ir)) == targets && self.target_operands(ir).len() == targets;
        ensure!(ir, self, counts_fit, "must have a case and a list of operands for each of its {targets} targets");
        Ok(())
    }
}
