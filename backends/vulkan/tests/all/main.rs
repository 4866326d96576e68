//! Tests that run shaders on lavapipe, Mesa's Vulkan driver for CPUs.

mod dispatch;
mod generate;
mod random;
mod tools;

use std::process::ExitCode;

use terrace_filetest::{Failed, Trial, trial_requiring, trial_unavailable};
use terrace_vulkan::Device;

const LAVAPIPE: &str = "llvmpipe";

fn main() -> ExitCode {
    // It stays open while the tests run, so that the driver is loaded only once.
    let lavapipe = Lavapipe(Device::open_named(LAVAPIPE));
    terrace_filetest::run(dispatch::trials(&lavapipe).into_iter().chain(random::trials(&lavapipe)).collect())
}

/// The outcome of looking for lavapipe.
struct Lavapipe(Result<Device, terrace_vulkan::Error>);

impl Lavapipe {
    /// A test that needs `programs`, and gets a device of its own.
    fn trial(
        &self,
        name: &str,
        programs: &[&str],
        test: impl FnOnce(&mut Device) -> Result<(), Failed> + Send + 'static,
    ) -> Trial {
        match &self.0 {
            Ok(_) => trial_requiring(name, programs, || test(&mut Device::open_named(LAVAPIPE)?)),
            Err(error) => trial_unavailable(name, error.to_string()),
        }
    }
}
