//! `--kernels`: where the time of a call goes.
//!
//! The times come from a second compilation with a clock around each kernel, so the first runs undisturbed.

use std::collections::HashMap;
use std::fmt::Write;
use std::num::NonZeroUsize;
use std::time::Duration;

use terrace_ir::{Ir, Loc, LocKind, Result};

use super::inputs::{self, Argument};
use crate::cli::json::json_string;
use crate::jit::Function;

/// What the source has at each location: the name of an op, and the type of its first result.
pub(super) struct Ops(HashMap<Loc, String>);

impl Ops {
    pub(super) fn of(ir: &Ir) -> Ops {
        let mut ops = HashMap::new();
        for op in ir.root().walk(ir) {
            ops.entry(op.loc(ir)).or_insert_with(|| match op.result_types(ir).next() {
                Some(ty) => format!("{} -> {}", op.name(ir), ty.display(ir)),
                None => op.name(ir).into(),
            });
        }
        Ops(ops)
    }

    /// Names the op at `loc`, or the first of those that were fused there.
    fn describe(&self, ir: &Ir, mut loc: Loc) -> &str {
        while let (None, LocKind::Fused { locs: &[first, ..], .. } | LocKind::CallSite { callee: first, .. }) =
            (self.0.get(&loc), loc.kind(ir))
        {
            loc = first;
        }
        self.0.get(&loc).map_or("", String::as_str)
    }
}

struct Kernel {
    location: String,
    op: String,
    /// How often the last call ran it.
    runs: u64,
    /// The least that any call spent in it.
    time: Duration,
}

/// The kernels that ran, in the order of the program.
pub(super) struct Profile(Vec<Kernel>);

impl Profile {
    /// `function` is compiled from `lowered`, with its kernels timed.
    pub(super) fn measure(
        (lowered, ops): (&Ir, &Ops),
        function: &Function,
        calls: NonZeroUsize,
        arguments: &mut [Argument],
    ) -> Result<Profile> {
        let kernel = |loc: Loc| Kernel {
            location: loc
                .place(lowered)
                .map_or("<unknown>".into(), |(file, line, column)| format!("{}:{line}:{column}", file.as_str(lowered))),
            op: ops.describe(lowered, loc).into(),
            runs: 0,
            time: Duration::MAX,
        };
        let mut kernels: Vec<_> = function.timed_kernels(lowered).into_iter().map(kernel).collect();
        for _ in 0..calls.get() {
            inputs::best_of(NonZeroUsize::MIN, function, arguments)?;
            let counters = function.take_kernel_times(kernels.len());
            for (kernel, [nanoseconds, runs]) in kernels.iter_mut().zip(counters) {
                (kernel.runs, kernel.time) = (runs, kernel.time.min(Duration::from_nanos(nanoseconds)));
            }
        }
        kernels.retain(|kernel| kernel.runs > 0);
        Ok(Profile(kernels))
    }

    /// A table, with the slowest kernel first.
    pub(super) fn text(&self) -> String {
        let total: Duration = self.0.iter().map(|kernel| kernel.time).sum();
        let mut kernels: Vec<_> = self.0.iter().collect();
        kernels.sort_by_key(|kernel| std::cmp::Reverse(kernel.time));
        let mut text = "        ms   share    runs  kernel\n".to_owned();
        for Kernel { location, op, runs, time } in kernels {
            let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
            let _ = writeln!(text, "{:10.4} {share:6.1}% {runs:7}  {location}: {op}", milliseconds(*time));
        }
        text + &format!("{:10.4} in all kernels\n", milliseconds(total))
    }

    pub(super) fn json(&self) -> String {
        let object = |Kernel { location, op, runs, time }: &Kernel| {
            let (location, op, time) = (json_string(location), json_string(op), milliseconds(*time));
            format!("{{\"location\": {location}, \"op\": {op}, \"runs\": {runs}, \"ms\": {time:.6}}}")
        };
        format!("[{}]", self.0.iter().map(object).collect::<Vec<_>>().join(", "))
    }
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
