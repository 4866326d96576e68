//! The flags that shape printed IR, print it between passes, and time them.

use std::cell::RefCell;
use std::fmt::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use terrace_ir::pass::{self, Instrument, Outcome, Pass};
use terrace_ir::print::PrintOptions;
use terrace_ir::{Ir, Op, did_you_mean};

use super::failure::{Failure, log};
use super::flags::{Arguments, Flag};
use super::trace::Tracer;

pub(super) const PRINTING_FLAGS: &[Flag] = &[
    Flag::switch("mlir-print-op-generic", "Print the generic form"),
    Flag::switch("mlir-print-debuginfo", "Print locations"),
    Flag::switch("mlir-print-local-scope", "Print no aliases"),
    Flag::switch("mlir-print-unique-ssa-ids", "Give no two values the same number"),
    Flag::switch("mlir-print-skip-regions", "Print `{...}` for each region"),
    Flag::value("mlir-elide-elementsattrs-if-larger", "N", "Leave out constants of more than N elements"),
    Flag::value("mlir-print-elementsattrs-with-hex-if-larger", "N", "Print them in hexadecimal instead; -1 for never"),
    Flag::value("mlir-elide-resource-strings-if-larger", "N", "Leave out resources of more than N characters"),
];

pub(super) const PASS_FLAGS: &[Flag] = &[
    Flag::value("mlir-print-ir-before", "PASS,...", "Print the IR before these passes"),
    Flag::value("mlir-print-ir-after", "PASS,...", "Print the IR after these passes"),
    Flag::switch("mlir-print-ir-before-all", "Print the IR before each pass"),
    Flag::switch("mlir-print-ir-after-all", "Print the IR after each pass"),
    Flag::switch("mlir-print-ir-after-change", "Print after a pass only if it changed the IR"),
    Flag::switch("mlir-print-ir-after-failure", "Print after a pass only if it failed"),
    Flag::switch("mlir-print-ir-module-scope", "Print the whole module, not just the op that a pass runs on"),
    Flag::switch("remarks", "Say which loops were vectorized, and why the others were not"),
    Flag::switch("mlir-timing", "Report the time that each step took"),
    Flag::optional(
        "trace-rewrites",
        "all",
        "List each fold and pattern that applies; with `all`, also those that decline",
    ),
    Flag::value("rewrite-limit", "N", "Apply only the first N folds and patterns, and name the last"),
    Flag::value("rewrites-in", "PASS,...", "Trace and limit only the rewrites of these passes"),
];

pub(super) fn print_options(arguments: &Arguments) -> Result<PrintOptions, Failure> {
    let mut options = PrintOptions::default()
        .with_generic(arguments.is_on("mlir-print-op-generic"))
        .with_debug_info(arguments.is_on("mlir-print-debuginfo"))
        .with_local_scope(arguments.is_on("mlir-print-local-scope"))
        .with_unique_ids(arguments.is_on("mlir-print-unique-ssa-ids"))
        .with_skip_regions(arguments.is_on("mlir-print-skip-regions"))
        .with_elide_elements_above(arguments.parsed("mlir-elide-elementsattrs-if-larger", "a count")?)
        .with_elide_resources_above(arguments.parsed("mlir-elide-resource-strings-if-larger", "a count")?);
    if let Some(limit) = arguments.parsed::<i64>("mlir-print-elementsattrs-with-hex-if-larger", "a count or -1")? {
        options.hex_elements_above = limit.try_into().ok();
    }
    Ok(options)
}

/// The passes that a pair of flags such as `--mlir-print-ir-after` and `--mlir-print-ir-after-all` select.
struct Selection {
    all: bool,
    names: Vec<String>,
}

impl Selection {
    fn read(arguments: &Arguments, flag: &str) -> Result<Selection, Failure> {
        let names = arguments.list(flag);
        if let Some(name) = names.iter().find(|name| pass::find(name).is_none()) {
            let hint = did_you_mean(name, pass::registered().iter().map(|def| def.name));
            return Err(Failure::new(format!("`--{flag}` names the unknown pass '{name}'{hint}")));
        }
        Ok(Selection { all: arguments.is_on(&format!("{flag}-all")), names })
    }

    fn has(&self, pass: &dyn Pass) -> bool {
        self.all || self.names.iter().any(|name| name == pass.def().name)
    }
}

/// Does what [`PASS_FLAGS`] ask for, on the standard error stream.
pub(super) struct Observer {
    before: Selection,
    after: Selection,
    tracer: Option<Arc<Tracer>>,
    traced: Selection,
    only_changes: bool,
    only_failures: bool,
    module_scope: bool,
    remarks: bool,
    printing: PrintOptions,
    /// The total time of each kind of step, in the order of their first runs; `None` without `--mlir-timing`.
    times: Option<RefCell<Vec<(&'static str, Duration)>>>,
}

impl Observer {
    pub(super) fn new(arguments: &Arguments) -> Result<Observer, Failure> {
        let mut observer = Observer {
            before: Selection::read(arguments, "mlir-print-ir-before")?,
            after: Selection::read(arguments, "mlir-print-ir-after")?,
            tracer: Tracer::new(arguments)?,
            traced: Selection::read(arguments, "rewrites-in")?,
            only_changes: arguments.is_on("mlir-print-ir-after-change"),
            only_failures: arguments.is_on("mlir-print-ir-after-failure"),
            module_scope: arguments.is_on("mlir-print-ir-module-scope"),
            remarks: arguments.is_on("remarks"),
            printing: print_options(arguments)?,
            times: arguments.is_on("mlir-timing").then(RefCell::default),
        };
        observer.after.all |= observer.after.names.is_empty() && (observer.only_changes || observer.only_failures);
        observer.traced.all = observer.traced.names.is_empty();
        Ok(observer)
    }

    /// Itself, if it has anything to do around passes. Telling it what they did takes time.
    pub(super) fn instrument(&self) -> Option<&dyn Instrument> {
        let prints = [&self.before, &self.after].iter().any(|passes| passes.all || !passes.names.is_empty());
        (prints || self.tracer.is_some() || self.remarks || self.times.is_some()).then_some(self)
    }

    /// Runs a step that is no pass, and counts its time under `name`.
    pub(super) fn timed<T>(&self, name: &'static str, step: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = step();
        self.count(name, start.elapsed());
        result
    }

    pub(super) fn report_times(&self) {
        let Some(times) = self.times.as_ref().map(RefCell::take) else { return };
        let total: Duration = times.iter().map(|(_, time)| time).sum();
        let mut report = String::from("Execution time report (summed over threads)\n     Seconds   Share  Step\n");
        for (name, time) in times.into_iter().chain([("Total", total)]) {
            let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
            let _ = writeln!(report, "{:12.4}  {share:5.1}%  {name}", time.as_secs_f64());
        }
        log(&report);
    }

    fn count(&self, name: &'static str, elapsed: Duration) {
        let Some(mut times) = self.times.as_ref().map(RefCell::borrow_mut) else { return };
        match times.iter_mut().find(|(known, _)| *known == name) {
            Some((_, time)) => *time += elapsed,
            None => times.push((name, elapsed)),
        }
    }

    fn dump(&self, when: &str, remark: &str, pass: &dyn Pass, ir: &Ir, op: Op) {
        let def = pass.def();
        let mut header = format!("// -----// IR Dump {when} {}{remark} ({})", def.type_name, def.name);
        if self.module_scope {
            let symbol = op.symbol_name(ir).map(|name| format!(": @{}", name.as_str(ir))).unwrap_or_default();
            let _ = write!(header, " ('{}' operation{symbol})", op.name(ir));
        }
        let shown = if self.module_scope { ir.root() } else { op };
        let mut options = self.printing.clone();
        options.local_scope |= shown != ir.root();
        let mut text = format!("{header} //----- //\n").into_bytes();
        let _ = terrace_ir::print::write_op(ir, shown, &options, &mut text);
        log(&format!("{}\n\n", String::from_utf8_lossy(text.trim_ascii_end())));
    }
}

impl Instrument for Observer {
    fn wants_remarks(&self) -> bool {
        self.remarks
    }

    fn before(&self, pass: &dyn Pass, ir: &Ir, op: Op) {
        if let Some(tracer) = &self.tracer {
            tracer.enter(ir, self.traced.has(pass).then_some(pass.def().name));
        }
        if self.before.has(pass) {
            self.dump("Before", "", pass, ir, op);
        }
    }

    fn after(&self, pass: &dyn Pass, ir: &Ir, op: Op, outcome: &Outcome) {
        self.count(pass.def().name, outcome.elapsed);
        if self.after.has(pass) && (outcome.failed || !self.only_failures && (outcome.changed || !self.only_changes)) {
            self.dump("After", if outcome.failed { " Failed" } else { "" }, pass, ir, op);
        }
    }
}
