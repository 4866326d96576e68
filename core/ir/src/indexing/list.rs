//! Lists that mix numbers and values: `[%i, 4, %j]`.

use crate::def::Directive;
use crate::fields::Array;
use crate::parse::{Bindings, Parser, Unresolved};
use crate::print::{Arguments, Printer};
use crate::{DYNAMIC, IndexValue, Ir, Op, Result, Value, ensure};

/// `custom<DynamicIndexList>($values, $numbers)` writes a list of [`IndexValue`]s in square brackets.
#[derive(Debug)]
pub struct DynamicIndexList;

impl Directive for DynamicIndexList {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        let (numbers, values) = p.index_list("[", "]")?;
        args.set_operands(0, values);
        args.set::<Array<i64>>(p, 1, &numbers);
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        p.text("[")
            .index_list(&IndexValue::merge(args.get::<Array<i64>>(1).unwrap_or_default(), args.values(0)))
            .text("]");
    }
}

impl Parser<'_, '_> {
    /// Reads numbers and values between `open` and `close`. The numbers have [`DYNAMIC`] in place of each value.
    pub fn index_list(&mut self, open: &str, close: &str) -> Result<(Vec<i64>, Vec<Unresolved>)> {
        let mut values = Vec::new();
        let numbers = self.delimited(open, close, |p| match p.optional_operand()? {
            Some(value) => {
                values.push(value);
                Ok(DYNAMIC)
            }
            None => p.integer(),
        })?;
        Ok((numbers, values))
    }
}

impl Printer<'_> {
    /// Writes numbers and values, with commas between them.
    pub fn index_list(&mut self, list: &[IndexValue]) -> &mut Self {
        self.list(list, |p, &index| match index {
            IndexValue::Static(number) => p.int(number),
            IndexValue::Dynamic(value) => p.value(value),
        })
    }
}

/// Checks that the list `name` of `op` has `length` entries, and a value for each that is dynamic.
pub fn verify_index_list(ir: &Ir, op: Op, name: &str, length: usize, numbers: &[i64], values: &[Value]) -> Result<()> {
    ensure!(ir, op, numbers.len() == length, "has {} {name}, expected {length}", numbers.len());
    let dynamic = numbers.iter().filter(|&&number| number == DYNAMIC).count();
    ensure!(ir, op, dynamic == values.len(), "has {dynamic} dynamic {name}, but {} values for them", values.len());
    Ok(())
}
