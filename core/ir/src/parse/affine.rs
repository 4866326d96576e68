//! Affine expressions, maps and integer sets.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::names::NameId;
use super::{Parser, Unresolved};
use crate::{AffineExpr, AffineKind, AffineMap, AffineOp, Attr, IntegerSet, Result};

/// Up to this many names are searched one by one.
const FEW: usize = 16;

/// The values that affine expressions use, in order of first use.
#[derive(Default)]
pub struct AffineOperands {
    /// Those written `%i`.
    pub dims: Vec<Unresolved>,
    /// Those written `symbol(%n)`.
    pub symbols: Vec<Unresolved>,
    known: Known<(NameId, u32)>,
}

/// The dimension or symbol that each name stands for.
struct Known<K> {
    few: SmallVec<[(K, AffineExpr); FEW]>,
    rest: Option<HashMap<K, AffineExpr>>,
}

impl<K> Default for Known<K> {
    fn default() -> Self {
        Self { few: SmallVec::new(), rest: None }
    }
}

impl<K: Copy + Eq + std::hash::Hash> Known<K> {
    fn get(&self, name: K) -> Option<AffineExpr> {
        let found = self.few.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
        found.or_else(|| self.rest.as_ref()?.get(&name).copied())
    }

    fn insert(&mut self, name: K, expr: AffineExpr) {
        if self.few.len() < FEW {
            self.few.push((name, expr));
        } else {
            self.rest.get_or_insert_default().insert(name, expr);
        }
    }
}

/// What the leaves of an expression may name.
enum Inputs<'a, 's> {
    Declared(&'a Known<&'s str>),
    Values(&'a mut AffineOperands),
}

/// An expression, and a bound on the height of its tree.
type Tree = (AffineExpr, u32);

impl<'s> Parser<'s, '_> {
    pub(super) fn affine_map_attr(&mut self) -> Result<Attr> {
        self.expect("affine_map")?;
        self.expect_in("<", "in affine map")?;
        let map = self.affine_map()?;
        self.expect_in(">", "in affine map")?;
        Ok(map.attr())
    }

    pub(super) fn affine_set_attr(&mut self) -> Result<Attr> {
        self.expect_in("<", "in integer set")?;
        let set = self.integer_set()?;
        self.expect_in(">", "in integer set")?;
        Ok(set.attr())
    }

    /// Reads `(i)[n] -> (i + n)`, without `affine_map<` and `>`.
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let (offset, mut names) = (self.lexer.offset(), Known::default());
        let (dims, symbols) = self.affine_inputs(&mut names)?;
        if self.at(":") {
            return Err(self.fail(offset, "expected AffineMap, but got IntegerSet"));
        }
        self.expect("->")?;
        let (mut results, mut inputs) = (SmallVec::<[AffineExpr; 8]>::new(), Inputs::Declared(&names));
        self.each_in("(", ")", "in affine map range", |p| p.sum(&mut inputs).map(|tree| results.push(tree.0)))?;
        Ok(AffineMap::new(self, dims, symbols, &results))
    }

    /// Reads `(i)[n] : (n - i >= 0)`, without `affine_set<` and `>`.
    pub fn integer_set(&mut self) -> Result<IntegerSet> {
        let (offset, mut names) = (self.lexer.offset(), Known::default());
        let (dims, symbols) = self.affine_inputs(&mut names)?;
        if self.at("->") {
            return Err(self.fail(offset, "expected IntegerSet, but got AffineMap"));
        }
        self.expect(":")?;
        let mut constraints = self.delimited("(", ")", |p| p.constraint(&mut Inputs::Declared(&names)))?;
        if constraints.is_empty() {
            constraints.push((AffineExpr::constant(self, 0), true));
        }
        let (exprs, equalities): (Vec<_>, Vec<_>) = constraints.into_iter().unzip();
        Ok(IntegerSet::new(self, AffineMap::new(self, dims, symbols, &exprs), &equalities))
    }

    /// Reads expressions of values between `open` and `close`, such as `[%i + 1, symbol(%n)]`.
    ///
    /// Gives their map, and its operands: the dimensions, then the symbols.
    pub fn affine_map_of_values(&mut self, open: &str, close: &str) -> Result<(AffineMap, Vec<Unresolved>)> {
        let mut operands = AffineOperands::default();
        let results = self.delimited(open, close, |p| p.affine_expr_of_values(&mut operands))?;
        let map = AffineMap::new(self, operands.dims.len(), operands.symbols.len(), &results);
        operands.dims.append(&mut operands.symbols);
        Ok((map, operands.dims))
    }

    /// Reads one expression of values. Those that `operands` does not have yet are added to it.
    pub fn affine_expr_of_values(&mut self, operands: &mut AffineOperands) -> Result<AffineExpr> {
        Ok(self.sum(&mut Inputs::Values(operands))?.0)
    }

    /// Reads `(dimensions)[symbols]`, and gives how many of each there are.
    fn affine_inputs(&mut self, names: &mut Known<&'s str>) -> Result<(usize, usize)> {
        let mut declare = |p: &mut Self, count: &mut u32, kind: fn(u32) -> AffineKind| {
            let name = p.peek_keyword().ok_or_else(|| p.expected("bare identifier"))?;
            if names.get(name).is_some() {
                return Err(p.fail(p.lexer.offset(), format!("redefinition of identifier '{name}'")));
            }
            p.lexer.bump(name.len());
            names.insert(name, AffineExpr::new(p, kind(*count)));
            *count += 1;
            Ok(())
        };
        let (mut dims, mut symbols) = (0, 0);
        self.each_in("(", ")", "in dimensional identifier list", |p| declare(p, &mut dims, AffineKind::Dim))?;
        if self.at("[") {
            self.each_in("[", "]", "in symbol list", |p| declare(p, &mut symbols, AffineKind::Symbol))?;
        }
        Ok((dims as usize, symbols as usize))
    }

    /// Reads a comparison. Gives what it compares with zero, and whether it is an equality.
    fn constraint(&mut self, inputs: &mut Inputs<'_, 's>) -> Result<(AffineExpr, bool)> {
        let (left, relation) = (self.sum(inputs)?.0, self.lexer.peek());
        if !((self.eat(">") || self.eat("<") || self.eat("=")) && self.eat("=")) {
            return Err(self.unexpected("'== affine-expr' or '>= affine-expr' at end of affine constraint"));
        }
        let right = self.sum(inputs)?.0;
        Ok((if relation == b'<' { right.sub(self, left) } else { left.sub(self, right) }, relation == b'='))
    }

    fn sum(&mut self, inputs: &mut Inputs<'_, 's>) -> Result<Tree> {
        let mut left = self.product(inputs, false)?;
        while self.at("+") || self.at("-") {
            let (offset, subtracts) = (self.lexer.offset(), self.at("-"));
            self.lexer.bump(1);
            let right = self.product(inputs, true)?;
            let right = if subtracts { self.negated(offset, right)? } else { right };
            left = self.combine(offset, AffineOp::Add, left, right)?;
        }
        Ok(left)
    }

    fn product(&mut self, inputs: &mut Inputs<'_, 's>, after_operator: bool) -> Result<Tree> {
        let mut left = self.factor(inputs, after_operator)?;
        loop {
            let offset = self.lexer.offset();
            let (op, name) = match self.lexer.peek() {
                b'*' => (AffineOp::Mul, "*"),
                b'f' if self.at("floordiv") => (AffineOp::FloorDiv, "floordiv"),
                b'c' if self.at("ceildiv") => (AffineOp::CeilDiv, "ceildiv"),
                b'm' if self.at("mod") => (AffineOp::Mod, "mod"),
                _ => return Ok(left),
            };
            self.lexer.bump(name.len());
            let right = self.factor(inputs, true)?;
            if !right.0.is_symbolic(self) && (op != AffineOp::Mul || !left.0.is_symbolic(self)) {
                let operand = match op {
                    AffineOp::Mul => "at least one of the multiply operands".into(),
                    _ => format!("right operand of {name}"),
                };
                let message = format!("non-affine expression: {operand} has to be either a constant or symbolic");
                return Err(self.fail(offset, message));
            }
            left = self.combine(offset, op, left, right)?;
        }
    }

    fn negated(&self, offset: usize, tree: Tree) -> Result<Tree> {
        self.combine(offset, AffineOp::Mul, tree, (AffineExpr::constant(self, -1), 0))
    }

    fn combine(&self, offset: usize, op: AffineOp, left: Tree, right: Tree) -> Result<Tree> {
        let expr = AffineExpr::binary(self, op, left.0, right.0);
        match expr.kind(self) {
            AffineKind::Binary(..) if left.1.max(right.1) == self.size.limit => {
                Err(self.too_deep(offset, "affine expressions"))
            }
            AffineKind::Binary(..) => Ok((expr, left.1.max(right.1) + 1)),
            _ => Ok((expr, 0)),
        }
    }

    fn factor(&mut self, inputs: &mut Inputs<'_, 's>, after_operator: bool) -> Result<Tree> {
        let offset = self.lexer.offset();
        match self.lexer.peek() {
            b'(' => self.nested(|p| {
                p.lexer.bump(1);
                if p.at(")") {
                    return Err(p.fail(p.lexer.offset(), "no expression inside parentheses"));
                }
                let inner = p.sum(inputs)?;
                p.expect(")").map(|()| inner)
            }),
            b'-' if self.eat("-") => {
                if let (Some(digits), end) = self.lexer.decimal_at(self.lexer.offset())
                    && digits == i64::MIN.unsigned_abs()
                {
                    self.lexer.advance_to(end);
                    return Ok((AffineExpr::constant(self, i64::MIN), 0));
                }
                let operand = self.nested(|p| p.factor(inputs, false))?;
                self.negated(offset, operand)
            }
            b'0'..=b'9' => {
                let value = self.lexer.number().and_then(|number| i64::try_from(number.small?).ok());
                let value = value.ok_or_else(|| self.fail(offset, "constant too large for index, or no integer"))?;
                Ok((AffineExpr::constant(self, value), 0))
            }
            _ => self.affine_input(inputs, after_operator).map(|expr| (expr, 0)),
        }
    }

    fn affine_input(&mut self, inputs: &mut Inputs<'_, 's>, after_operator: bool) -> Result<AffineExpr> {
        let word = self.lexer.peek_word();
        let refusal = match inputs {
            Inputs::Declared(names) if let Some(expr) = names.get(word) => {
                self.lexer.bump(word.len());
                return Ok(expr);
            }
            Inputs::Values(operands) if word == "symbol" || self.at("%") => return self.affine_operand(operands),
            _ if self.at("%") => "unexpected ssa identifier",
            _ if !word.is_empty() => "use of undeclared identifier",
            _ if after_operator => "missing right operand of binary operator",
            _ if self.at("+") || self.at("*") => "missing left operand of binary operator",
            _ => "expected affine expression",
        };
        Err(self.fail(self.lexer.offset(), refusal))
    }

    /// Reads `%i` or `symbol(%n)`. A value stays what it was at its first use.
    fn affine_operand(&mut self, operands: &mut AffineOperands) -> Result<AffineExpr> {
        let is_symbol = self.eat("symbol");
        let operand = if is_symbol { self.between("(", ")", Self::operand)? } else { self.operand()? };
        if let Some(expr) = operands.known.get((operand.name, operand.number)) {
            return Ok(expr);
        }
        let list = if is_symbol { &mut operands.symbols } else { &mut operands.dims };
        let expr = if is_symbol { AffineExpr::symbol(self, list.len()) } else { AffineExpr::dim(self, list.len()) };
        list.push(operand);
        operands.known.insert((operand.name, operand.number), expr);
        Ok(expr)
    }
}
