//! `--mlir-pass-pipeline-crash-reproducer`: the input of a pipeline that failed or panicked, in the form that MLIR uses.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, Once, PoisonError, Weak};

use terrace_ir::pass::{Pipeline, RunOptions};
use terrace_ir::print::{PrintOptions, write_op};
use terrace_ir::{Attr, Ir};

use crate::cli::failure::{Failure, log};
use crate::cli::files;

/// The reproducer of the pipeline that is running. A release build aborts on a panic, so only a hook can write it.
static ARMED: Mutex<Weak<Reproducer>> = Mutex::new(Weak::new());

pub(super) struct Reproducer {
    path: PathBuf,
    text: Vec<u8>,
}

impl Reproducer {
    /// Records `ir` as it is. Until the result is dropped, a panic writes it.
    pub(super) fn arm(path: PathBuf, ir: &Ir, pipeline: &Pipeline, options: &RunOptions) -> Arc<Reproducer> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let previous = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                previous(panic);
                let armed = ARMED.lock().unwrap_or_else(PoisonError::into_inner).upgrade();
                armed.and_then(|reproducer| reproducer.write().err()).map(Failure::report);
            }));
        });

        let mut text = Vec::new();
        let _ = write_op(ir, ir.root(), &PrintOptions::default().with_debug_info(true), &mut text);
        let settings = format!(
            "pipeline: {}, disable_threading: {}, verify_each: {}",
            Attr::string(ir, &pipeline.to_string()).display(ir),
            !options.threads,
            options.verify_each,
        );
        text.extend(
            format!("{{-#\n  external_resources: {{\n    mlir_reproducer: {{{settings}}}\n  }}\n#-}}\n").bytes(),
        );
        let reproducer = Arc::new(Reproducer { path, text });
        *ARMED.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(&reproducer);
        reproducer
    }

    pub(super) fn write(&self) -> Result<(), Failure> {
        files::write(&self.path, &self.text)?;
        log(&format!("note: wrote the pipeline and its input to {}\n", self.path.display()));
        Ok(())
    }
}
