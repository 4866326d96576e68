//! `llvm-switch-tables`: a switch that only chooses constants becomes a look-up.
//!
//! A table never holds an address, which a loader would have to patch: it holds the distances from itself to the symbols.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, AddressOfOp, IntPredicate, Linkage, SwitchOp, UnnamedAddress};

use super::branches::is_impossible;
use crate::analysis::{KnownBits, body_of};
use crate::edit::{Edge, terminator};
use crate::{Binary, Opcode, calls, int_constant, small_width, wrap};

const MIN_CASES: usize = 3;
/// A table has at most this many entries for each case.
const MAX_SPREAD: u64 = 4;

/// Replaces each `llvm.switch` whose cases only pass constants to one block by arithmetic or by constant tables.
#[derive(Pass, Debug)]
#[pass(name = "llvm-switch-tables", on = "llvm.func")]
#[non_exhaustive]
pub struct SwitchTables {
    /// Whether to make tables of the addresses of local symbols, for which the back end must relocate differences.
    #[pass(default = true)]
    pub addresses: bool,
}

impl Run for SwitchTables {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        let ends_in_switch = |&block: &Block| block.last_op(ir).is_some_and(|op| op.is::<SwitchOp>(ir));
        let blocks: Vec<Block> = function.region_at(ir, 0).blocks(ir).filter(ends_in_switch).collect();
        if blocks.is_empty() || body_of(ir, function).is_none() || function.symbol_table(ir).is_none() {
            return Ok(());
        }
        let mut names = Names { function, count: 0 };
        for block in blocks {
            if let Some(plan) = self.plan(ir, block) {
                plan.apply(ir, &mut names);
            }
        }
        Ok(())
    }
}

/// What one argument of the common block is, for each index.
enum Column {
    Same(Value),
    /// `first + index × step`.
    Linear {
        first: i64,
        step: i64,
    },
    Numbers(Vec<Attr>),
    Addresses(Vec<Name>),
}

/// What becomes of a value that is beyond the cases.
#[derive(PartialEq)]
enum Beyond {
    /// There is none.
    Impossible,
    /// It gets the last entry, which is the default's.
    Clamped,
    /// It takes the default edge.
    Branches,
}

struct Plan {
    switch: SwitchOp,
    target: Block,
    /// The value that has the index 0.
    lowest: i64,
    entries: u64,
    beyond: Beyond,
    columns: Vec<Column>,
}

impl SwitchTables {
    fn plan(&self, ir: &Ir, from: Block) -> Option<Plan> {
        let switch = terminator(ir, from).cast::<SwitchOp>(ir)?;
        let (&default, targets) = from.successors(ir).split_first()?;
        let target =
            *targets.first().filter(|&first| targets.len() >= MIN_CASES && targets.iter().all(|it| it == first))?;
        let cases = switch.cases(ir).into_iter().map(|case| case.as_i64(ir)).collect::<Option<Vec<i64>>>()?;
        let bits = KnownBits::default().of(ir, switch.value(ir))?;
        let (lowest, highest) = (*cases.iter().min()?, *cases.iter().max()?);
        let limit = MAX_SPREAD * cases.len() as u64;
        let span = highest.abs_diff(lowest).checked_add(1).filter(|&span| span <= limit)?;
        let passed = Edge { from, index: 0 }.branch(ir).all_successor_operands(ir);
        // `filler` is the edge whose values the indices without a case get.
        let attempt = |lowest: i64, entries: u64, beyond: Beyond, filler: usize| {
            let mut edges = vec![filler; entries as usize];
            for (case, &number) in cases.iter().enumerate().rev() {
                *edges.get_mut(number.wrapping_sub(lowest) as usize)? = case + 1;
            }
            let column =
                |position| self.column(ir, &edges.iter().map(|&edge| passed[edge][position]).collect::<Vec<_>>());
            let columns = (0..target.args(ir).len()).map(column).collect::<Option<_>>()?;
            Some(Plan { switch, target, lowest, entries, beyond, columns })
        };
        if is_impossible(ir, default) {
            return attempt(lowest, span, Beyond::Impossible, 1);
        }
        let has_default = default == target;
        let whole = (has_default && lowest >= 0 && bits.possible() < limit)
            .then(|| attempt(0, bits.possible() + 1, Beyond::Impossible, 0));
        let clamped = || has_default.then(|| attempt(lowest, span + 1, Beyond::Clamped, 0)).flatten();
        let is_dense = cases.iter().collect::<foldhash::HashSet<_>>().len() as u64 == span;
        whole
            .flatten()
            .or_else(clamped)
            .or_else(|| is_dense.then(|| attempt(lowest, span, Beyond::Branches, 1)).flatten())
    }

    fn column(&self, ir: &Ir, values: &[Value]) -> Option<Column> {
        if values.iter().all(|&value| value == values[0]) {
            return Some(Column::Same(values[0]));
        }
        let ty = values[0].ty(ir);
        if let Some(width) = small_width(ir, values[0]) {
            let numbers = values.iter().map(|&value| int_constant(ir, value)).collect::<Option<Vec<i64>>>()?;
            let (first, step) = (numbers[0], numbers[1].wrapping_sub(numbers[0]));
            if numbers.windows(2).all(|pair| wrap(pair[0].wrapping_add(step), width) == pair[1]) {
                return Some(Column::Linear { first, step });
            }
            let stored = Type::int(ir, width.next_power_of_two().max(8));
            return Some(Column::Numbers(numbers.into_iter().map(|number| Attr::int(ir, stored, number)).collect()));
        }
        if ty == Type::F32 || ty == Type::F64 {
            let number =
                |&value: &Value| value.constant(ir).filter(|_| Opcode::defining(ir, value) == Opcode::Constant);
            return values.iter().map(number).collect::<Option<_>>().map(Column::Numbers);
        }
        let local = |value: &Value| {
            let address = value.defined_by::<AddressOfOp>(ir).filter(|_| self.addresses && ty == llvm::ptr_type(ir))?;
            let symbol = ir.lookup_symbol(*address, address.symbol(ir))?;
            let is_per_thread = symbol.cast::<llvm::GlobalOp>(ir).is_some_and(|it| it.thread_local(ir));
            (calls::is_internal(ir, symbol) && !is_per_thread).then(|| address.symbol(ir))
        };
        values.iter().map(local).collect::<Option<_>>().map(Column::Addresses)
    }
}

impl Plan {
    fn apply(self, ir: &mut Ir, names: &mut Names) {
        let (op, value) = (*self.switch, self.switch.value(ir));
        let b = &mut Builder::before(ir, op);
        let above = llvm::sub(b, value, self.lowest);
        let mut index = llvm::resize(b, above, Type::I64, false);
        let last = llvm::number(b, Type::I64, self.entries as i64 - 1);
        match self.beyond {
            Beyond::Impossible => {}
            Beyond::Clamped => index = Binary::UMin.build(b, index, last, Flags::NONE),
            Beyond::Branches => {
                let default = Edge { from: b.block(), index: 0 };
                let (otherwise, args) = (default.target(b), Values::from(default.args(b)));
                let is_case = llvm::icmp(b, IntPredicate::Ule, index, last);
                let look_up = b.split_block(Point::Before(op));
                b.at(Point::End(default.from), |b| llvm::cond_br(b, is_case, look_up, &[], otherwise, &args));
            }
        }
        let types: Vec<Type> = self.target.arg_types(b).collect();
        let args: Values = self.columns.into_iter().zip(types).map(|(it, ty)| it.build(b, index, ty, names)).collect();
        llvm::br(b, self.target, &args);
        b.erase_op(op);
    }
}

impl Column {
    fn build(self, b: &mut Builder, index: Value, ty: Type, names: &mut Names) -> Value {
        let element = match &self {
            &Self::Same(value) => return value,
            &Self::Linear { first, step } => {
                let index = llvm::resize(b, index, ty, false);
                let scaled = llvm::mul(b, index, step);
                return llvm::add(b, scaled, first);
            }
            Self::Numbers(numbers) => numbers[0].ty(b).expect("a number has a type"),
            Self::Addresses(_) => Type::I32,
        };
        let (name, is_relative) = (names.next(b), matches!(self, Self::Addresses(_)));
        b.declare_symbol(names.function, name, move |b| self.define(b, name, element));
        let table = llvm::addressof(b, name);
        let address = llvm::advance(b, element, table, index);
        let entry = llvm::load(b, address, element);
        if !is_relative {
            return if ty.is_int(b) { llvm::resize(b, entry, ty, true) } else { entry };
        }
        // Through integers, since the result points into another object than the table.
        let (start, distance) = (llvm::ptrtoint(b, table, Type::I64), llvm::sext(b, entry, Type::I64));
        let sum = llvm::add(b, start, distance);
        llvm::inttoptr(b, sum, ty)
    }

    fn define(self, b: &mut Builder, name: Name, element: Type) {
        let (count, value) = match &self {
            Self::Numbers(all) => {
                let ty = Type::tensor(b, &[all.len() as i64], element);
                (all.len(), Some(Attr::dense(b, ty, all.iter().copied())))
            }
            Self::Addresses(all) => (all.len(), None),
            _ => unreachable!("only these need a table"),
        };
        let ty = llvm::array_type(b, count as i64, element);
        let table = llvm::global(b, name, ty, Linkage::Private, value);
        table.set_constant(b, true);
        table.set_unnamed_address(b, Some(UnnamedAddress::Global));
        let Self::Addresses(symbols) = self else { return };
        b.fill(table.initializer(b), &[], |b, _| {
            let as_int = |b: &mut Builder, symbol| {
                let address = llvm::addressof(b, symbol);
                llvm::ptrtoint(b, address, Type::I64)
            };
            let start = as_int(b, name);
            let entry = |symbol| {
                let address = as_int(b, symbol);
                let distance = llvm::sub(b, address, start);
                llvm::trunc(b, distance, Type::I32)
            };
            let entries: Vec<Value> = symbols.into_iter().map(entry).collect();
            let all = llvm::aggregate(b, ty, &entries);
            llvm::ret(b, Some(all));
        });
    }
}

/// Names for the tables of one function.
struct Names {
    function: Op,
    count: usize,
}

impl Names {
    fn next(&mut self, ir: &Ir) -> Name {
        let function = self.function.symbol_name(ir).map_or(&[][..], |name| name.bytes(ir));
        loop {
            let name = Name::from_bytes(ir, &[function, format!(".table.{}", self.count).as_bytes()].concat());
            self.count += 1;
            if ir.lookup_symbol(self.function, name).is_none() {
                return name;
            }
        }
    }
}
