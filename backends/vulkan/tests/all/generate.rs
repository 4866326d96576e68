//! Writes random compute shaders in GLSL, with deeply nested structured control flow.
//!
//! Invariant: every shader ends, and its result is fully defined. Loops count in variables that nothing else writes,
//! calls go only to earlier functions, divisors and shifts are kept in range, and an invocation touches only its own
//! slots of the buffer. Each block mixes a number of its own into `path`, so a wrong branch shows in the result.

use fastrand::Rng;

/// The size of the one workgroup.
pub(crate) const INVOCATIONS: usize = 64;
/// The words of the buffer that belong to each invocation. The first three are its inputs.
pub(crate) const SLOTS: usize = 8;

const VARIABLES: [&str; 3] = ["a", "b", "c"];
const MAX_DEPTH: u32 = 4;

/// The shader for `seed`.
pub(crate) fn shader(seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), text: String::new(), budget: 0, callees: 0, loops: 0 };
    generator.text = format!(
        "#version 450\nlayout(local_size_x = {INVOCATIONS}) in;\nlayout(binding = 0) buffer B {{ uint data[]; }};\n\
         #define SLOT(i) data[gl_LocalInvocationIndex * {SLOTS}u + i]\nuint path = 0u;\n"
    );
    // The first function has one return, so that there is always something simple to inline.
    for (budget, may_return) in [(3, false), (6, true), (18, true)] {
        generator.function(budget, may_return);
    }
    generator.text
        + "void main() {\n  uint x = f0(SLOT(0), SLOT(1));\n  SLOT(6) = f2(x, SLOT(2)) + f1(SLOT(1), x);\n  \
           SLOT(7) = path;\n}\n"
}

struct Generator {
    rng: Rng,
    text: String,
    /// How many more statements the current function may get.
    budget: u32,
    /// How many functions are complete.
    callees: u32,
    /// How many loop counters have been named.
    loops: u32,
}

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Scope {
    depth: u32,
    may_break: bool,
    may_continue: bool,
    may_return: bool,
}

impl Generator {
    fn function(&mut self, budget: u32, may_return: bool) {
        let scope = Scope { depth: 1, may_break: false, may_continue: false, may_return };
        self.budget = budget;
        self.text += &format!("uint f{}(uint a, uint b) {{\n  uint c = a ^ b;\n", self.callees);
        while self.budget > 0 {
            self.statement(scope);
        }
        self.text += "  return a + 3u * b + 5u * c;\n}\n";
        self.callees += 1;
    }

    fn line(&mut self, scope: Scope, line: &str) {
        self.text += &format!("{}{line}\n", "  ".repeat(scope.depth as usize));
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// Writes the statements of a block nested in `outer`, which may be none, and may end in a jump.
    fn block(&mut self, outer: Scope) {
        let scope = Scope { depth: outer.depth + 1, ..outer };
        if self.rng.u32(..8) > 0 {
            let mark = self.rng.u32(1..1000);
            self.line(scope, &format!("path = path * 31u + {mark}u;"));
            for _ in 0..self.rng.u32(1..=3) {
                self.statement(scope);
            }
        }
        if self.rng.u32(..5) == 0 {
            let jump = self.jump(scope);
            self.line(scope, &jump);
        }
    }

    /// A jump that is allowed in `scope`, or the empty statement.
    fn jump(&mut self, scope: Scope) -> String {
        match self.rng.u32(..5) {
            0 | 1 if scope.may_continue => "continue;".into(),
            0..4 if scope.may_break => "break;".into(),
            _ if scope.may_return => format!("return {};", self.value(1)),
            _ => ";".into(),
        }
    }

    fn statement(&mut self, scope: Scope) {
        let may_nest = self.budget > 0 && scope.depth <= MAX_DEPTH;
        self.budget = self.budget.saturating_sub(1);
        let line = match self.rng.u32(..14) {
            0..3 if may_nest => return self.selection(scope),
            3..6 if may_nest => return self.repetition(scope),
            6..8 if may_nest => return self.switch(scope),
            8 | 9 => format!("if ({}) {}", self.condition(), self.jump(scope)),
            10 if may_nest && self.callees > 0 => {
                let (target, callee) = (self.pick(&VARIABLES), self.rng.u32(..self.callees));
                format!("{target} += f{callee}({}, {});", self.value(1), self.value(0))
            }
            11 => format!("SLOT({}) += {};", self.rng.u32(3..6), self.value(1)),
            // In a loop, this becomes a cycle of phis.
            12 => "{ uint t = a; a = b; b = c; c = t; }".into(),
            _ => format!("{} {} {};", self.pick(&VARIABLES), self.pick(&["=", "+=", "^="]), self.value(2)),
        };
        self.line(scope, &line);
    }

    fn selection(&mut self, scope: Scope) {
        let condition = self.condition();
        self.line(scope, &format!("if ({condition}) {{"));
        self.block(scope);
        if self.rng.bool() {
            self.line(scope, "} else {");
            self.block(scope);
        }
        self.line(scope, "}");
    }

    fn repetition(&mut self, scope: Scope) {
        let (i, bound) = (format!("i{}", self.loops), format!("({} & 3u)", self.value(0)));
        self.loops += 1;
        let (open, close) = match self.rng.u32(..6) {
            0 => (format!("for (; {i} < {bound}; {i}++) {{"), "}".into()),
            1 => (format!("for (; {i} < 3u; {i}++, c += {i}) {{"), "}".into()),
            2 => (format!("while ({i}++ < 3u && {}) {{", self.condition()), "}".into()),
            3 => (format!("while (true) {{ if ({i}++ > {bound}) break;"), "}".into()),
            4 => ("do {".into(), format!("}} while ({i}++ < {bound});")),
            _ => ("do {".into(), format!("}} while ({i}++ < 2u && {});", self.condition())),
        };
        self.line(scope, &format!("uint {i} = 0u;"));
        self.line(scope, &open);
        self.block(Scope { may_break: true, may_continue: true, ..scope });
        self.line(scope, &close);
    }

    fn switch(&mut self, scope: Scope) {
        let selector = self.value(1);
        self.line(scope, &format!("switch ({selector} % 5u) {{"));
        let mut labels = ["case 0u:", "case 1u:", "case 2u:", "case 3u:", "default:"];
        self.rng.shuffle(&mut labels);
        let count = self.rng.usize(1..=4);
        for (index, label) in labels[..count].iter().enumerate() {
            if index + 1 < count && self.rng.u32(..5) == 0 {
                self.line(scope, label);
                continue;
            }
            self.line(scope, &format!("{label} {{"));
            self.block(Scope { may_break: true, ..scope });
            let end = self.pick(&["} break;", "}"]);
            self.line(scope, end);
        }
        self.line(scope, "}");
    }

    fn condition(&mut self) -> String {
        match self.rng.u32(..12) {
            0 => self.pick(&["true", "false"]).into(),
            1 => format!("({} {} {})", self.comparison(), self.pick(&["&&", "||", "^^"]), self.comparison()),
            2 => format!("!{}", self.comparison()),
            // This puts calls in loop headers and continue constructs, where not everything may be inlined.
            3 if self.callees > 0 => format!("(f0(a, b) < {})", self.value(0)),
            _ => self.comparison(),
        }
    }

    fn comparison(&mut self) -> String {
        let (left, right) = (self.pick(&VARIABLES), self.value(1));
        match self.rng.u32(..3) {
            0 => format!("({left} {} {right})", self.pick(&["<", "<=", ">", ">="])),
            1 => format!("(int({left}) {} int({right}))", self.pick(&["<", "<=", ">", ">="])),
            _ => format!("(({left} & 3u) {} ({right} & 3u))", self.pick(&["==", "!="])),
        }
    }

    /// An unsigned expression. Zero, one and repeated operands are common, to give folds and CSE something to do.
    fn value(&mut self, depth: u32) -> String {
        if depth == 0 || self.rng.u32(..4) == 0 {
            return self.pick(&["a", "b", "c", "a", "b", "c", "a", "b", "c", "0u", "1u", "7u", "0xffffffffu"]).into();
        }
        let (left, right) = (self.value(depth - 1), self.value(depth - 1));
        match self.rng.u32(..10) {
            0 => format!("({left} {} ({right} | 1u))", self.pick(&["/", "%"])),
            1 => format!("({left} {} ({right} & 31u))", self.pick(&["<<", ">>"])),
            2 => format!("uint(int({left}) >> ({right} & 7u))"),
            3 => format!("({} > {right} ? {left} : ~{right})", self.pick(&VARIABLES)),
            4 => format!("{}({left}, {right})", self.pick(&["min", "max"])),
            _ => format!("({left} {} {right})", self.pick(&["+", "+", "-", "-", "*", "^", "&", "|"])),
        }
    }
}
