//! A thread for each outer iteration, which runs the inner ones in order. This suits every op.

use terrace_ir::prelude::*;

use super::Target;
use super::kernel::{Kernel, Stretch};

pub(super) fn build(b: &mut Builder, kernel: &Kernel, target: &Target) {
    kernel.in_stretches(b, kernel.max_steps, |b, stretch| launch(b, kernel, target, stretch));
}

pub(super) fn launch(b: &mut Builder, kernel: &Kernel, target: &Target, stretch: Stretch) {
    target.grid.for_each(b, kernel.outer.size, |b, position| {
        let point = kernel.outer.locate(b, &kernel.origin(), position);
        let held = kernel.start(b, &point, stretch);
        let held = kernel.run(b, &point, stretch, 1, &held);
        kernel.finish(b, &point, stretch, &held);
    });
}
