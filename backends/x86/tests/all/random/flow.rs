//! Steps that carry values through branches, loops and calls.

use std::fmt::Write;

use terrace_ir::numeric::Int;

use super::program::{Program, Ty, Value};

fn join(values: &[Value], show: impl Fn(&Value) -> String) -> String {
    values.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn types(values: &[Value]) -> String {
    join(values, |value| value.ty.to_string())
}

fn arguments(values: &[Value]) -> String {
    format!("({} : {})", join(values, Value::to_string), types(values))
}

fn parameters(values: &[Value]) -> String {
    format!("({})", join(values, |value| format!("{value}: {}", value.ty)))
}

fn rotated(values: &[Value], steps: usize) -> Vec<Value> {
    let mut values = values.to_vec();
    let steps = steps % values.len();
    values.rotate_left(steps);
    values
}

impl Program {
    pub(super) fn control_flow(&mut self) {
        let results = match self.rng.usize(..3) {
            0 => self.call(),
            style => {
                let ty = self.any_type();
                let values: Vec<Value> = (0..self.rng.usize(1..4)).map(|_| self.operand(ty)).collect();
                if style == 1 { self.rotate_in_loop(&values) } else { self.rotate_in_switch(&values) }
            }
        };
        results.into_iter().for_each(|value| self.keep(value));
    }

    fn renamed(&mut self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|value| Value { name: format!("%{}", self.name()), ..value.clone() }).collect()
    }

    fn rotate_in_loop(&mut self, values: &[Value]) -> Vec<Value> {
        let (turns, counter) = (self.rng.usize(..5), Ty::int(self.pick(&[8, 32, 64])));
        let [zero, one] = [0, 1].map(|value| self.constant(counter, vec![Int::from_u64(counter.bits, value)]));
        let start = self.fresh(counter, vec![Int::from_u64(counter.bits, turns as u64)]);
        let [head, body, done] = [(); 3].map(|()| self.name());
        let (carried, left) = (self.renamed(&rotated(values, turns)), self.renamed(std::slice::from_ref(&start)));
        self.line(&format!("llvm.br ^{head}{}", arguments(&[values, &[start]].concat())));
        self.line(&format!("^{head}{}:", parameters(&[&carried[..], &left].concat())));
        let again = self.op(&format!("llvm.icmp \"sgt\" {}, {zero} : {counter}", left[0]));
        self.line(&format!("llvm.cond_br {again}, ^{body}, ^{done}\n^{body}:"));
        // Reads a value from outside the loop.
        let outer = &values[0];
        let all = self.op(&format!("llvm.icmp \"ne\" {}, {zero} : {counter}", left[0]));
        let mut turned = rotated(&carried, 1);
        turned[0].name = self.op(&format!("llvm.select {all}, {}, {outer} : i1, {}", turned[0], outer.ty));
        let next = Value { name: self.op(&format!("llvm.sub {}, {one} : {counter}", left[0])), ..one };
        self.line(&format!("llvm.br ^{head}{}\n^{done}:", arguments(&[turned, vec![next]].concat())));
        carried
    }

    fn rotate_in_switch(&mut self, values: &[Value]) -> Vec<Value> {
        let (cases, chosen, ty) = (self.rng.i64(1..9), self.rng.i64(0..9), Ty::int(self.pick(&[8, 32, 64])));
        let (label, done) = (|case: i64| 7 * case - 20, self.name());
        let selector = self.fresh(ty, vec![Int::from_i64(ty.bits, label(chosen))]);
        let edge = |steps: i64| format!("^{done}{}", arguments(&rotated(values, steps as usize)));
        let edges: Vec<String> = (0..cases).map(|case| format!("{}: {}", label(case), edge(case + 1))).collect();
        self.line(&format!("llvm.switch {selector} : {ty}, {} [{}]", edge(0), edges.join(", ")));
        let results = self.renamed(&rotated(values, if chosen < cases { chosen as usize + 1 } else { 0 }));
        self.line(&format!("^{done}{}:", parameters(&results)));
        results
    }

    /// Calls a function that returns some of its arguments in a struct.
    fn call(&mut self) -> Vec<Value> {
        let arg = |program: &mut Program| {
            let (ty, is_scalar) = (program.any_type(), program.rng.bool());
            program.operand(if is_scalar { ty.element() } else { ty })
        };
        let args: Vec<Value> = (0..self.rng.usize(1..16)).map(|_| arg(self)).collect();
        let (params, callee) = (self.renamed(&args), self.name());
        let fields: Vec<Value> =
            (0..self.rng.usize(1..5)).map(|_| params[self.rng.usize(..args.len())].clone()).collect();
        let result = format!("!llvm.struct<({})>", types(&fields));
        let mut text =
            format!("llvm.func @{callee}{} -> {result} {{\n  %s0 = llvm.mlir.poison : {result}\n", parameters(&params));
        for (at, field) in fields.iter().enumerate() {
            writeln!(text, "  %s{} = llvm.insertvalue {field}, %s{at}[{at}] : {result}", at + 1).unwrap();
        }
        writeln!(self.helpers, "{text}  llvm.return %s{} : {result}\n}}", fields.len()).unwrap();
        let all = self.op(&format!(
            "llvm.call @{callee}({}) : ({}) -> {result}",
            join(&args, Value::to_string),
            types(&args)
        ));
        let field =
            |(at, field)| Value { name: self.op(&format!("llvm.extractvalue {all}[{at}] : {result}")), ..field };
        fields.into_iter().enumerate().map(field).collect()
    }
}
