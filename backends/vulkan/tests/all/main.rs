//! Tests that run shaders on lavapipe, Mesa's Vulkan driver for CPUs, under Khronos's validation layer.

mod dispatch;
mod generate;
mod mirrors;
mod random;
mod tools;

use std::process::ExitCode;

use terrace_filetest::{Failed, Trial, trial_requiring, trial_unavailable};
use terrace_vulkan::{Device, Error, Options};

/// Opens lavapipe under the validation layer.
fn open(staging: bool) -> Result<Device, Error> {
    let mut options = Options::named("llvmpipe");
    (options.staging, options.validate) = (staging, true);
    Device::open(&options)
}

fn main() -> ExitCode {
    // It stays open while the tests run, so that the driver is loaded only once.
    let lavapipe = Lavapipe(open(false));
    let all = [dispatch::trials, mirrors::trials, random::trials];
    terrace_filetest::run(all.into_iter().flat_map(|trials| trials(&lavapipe)).collect())
}

/// The outcome of looking for lavapipe.
struct Lavapipe(Result<Device, Error>);

impl Lavapipe {
    /// A test that needs `programs`, and gets a device of its own.
    fn trial(
        &self,
        name: &str,
        programs: &[&str],
        test: impl FnOnce(&mut Device) -> Result<(), Failed> + Send + 'static,
    ) -> Trial {
        match &self.0 {
            Ok(_) => trial_requiring(name, programs, || test(&mut open(false)?)),
            Err(error) => trial_unavailable(name, error.to_string()),
        }
    }
}
