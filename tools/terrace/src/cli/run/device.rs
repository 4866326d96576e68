//! `--backend vulkan`: choosing the device, and reporting what it has done.

use crate::cli::failure::Failure;
use crate::cli::flags::{Arguments, Flag};
use crate::cli::json::json_string;
use crate::jit::{Compiler, Function};

pub(super) const FLAGS: &[Flag] = &[
    Flag::value("device", "NAME", "A part of the device's name, or its number (default: the most capable)"),
    Flag::switch("validate", "Run under Khronos's validation layer, and stop at what it reports"),
    Flag::switch("staging", "Transfer through staging buffers even if the host can reach the device's memory"),
];

fn is_wanted(arguments: &Arguments) -> bool {
    arguments.text("backend").as_deref() == Some("vulkan")
}

/// Gives `compiler` a device, if the flags ask for one.
pub(super) fn attach(arguments: &Arguments, compiler: Compiler) -> Result<Compiler, Failure> {
    if !is_wanted(arguments) {
        return match arguments.in_order().find(|(name, _)| matches!(*name, "device" | "validate" | "staging")) {
            Some((name, _)) => Err(Failure::new(format!("`--{name}` needs `--backend vulkan`"))),
            None => Ok(compiler),
        };
    }
    #[cfg(not(feature = "vulkan"))]
    return Err(Failure::new("this build lacks the feature `vulkan`"));
    #[cfg(feature = "vulkan")]
    {
        let mut options = terrace_vulkan::Options::named(arguments.text("device").unwrap_or_default());
        (options.staging, options.validate) = (arguments.is_on("staging"), arguments.is_on("validate"));
        Ok(compiler.with_gpu(crate::jit::Gpu::open(&options).map_err(Failure::new)?))
    }
}

/// What a device has done in one call.
pub(super) struct Activity {
    device: String,
    counts: [(&'static str, u64); 7],
}

impl Activity {
    /// That of the last call of `function`, if it has a device.
    #[cfg(feature = "vulkan")]
    pub(super) fn of(function: &Function) -> Option<Activity> {
        let (gpu, counters) = function.activity()?;
        let counts = [
            ("launches", counters.launches),
            ("batches", counters.batches),
            ("allocations", counters.allocations),
            ("uploads", counters.uploads),
            ("uploaded_bytes", counters.uploaded_bytes),
            ("downloads", counters.downloads),
            ("downloaded_bytes", counters.downloaded_bytes),
        ];
        Some(Activity { device: gpu.name(), counts })
    }

    #[cfg(not(feature = "vulkan"))]
    pub(super) fn of(_: &Function) -> Option<Activity> {
        None
    }

    /// The members of a JSON object, each after a comma.
    pub(super) fn json(&self) -> String {
        let counts: String = self.counts.iter().map(|(name, count)| format!(", \"{name}\": {count}")).collect();
        format!(", \"device\": {}{counts}", json_string(&self.device))
    }

    pub(super) fn text(&self) -> String {
        let counts = self.counts.map(|(name, count)| format!("{} {count}", name.replace('_', " ")));
        format!("the last call on {}: {}\n", self.device, counts.join(", "))
    }
}
