//! Compiles IR to machine code in this process, and calls it on Rust's own values.
//!
//! ```
//! use terrace::{Store, jit};
//!
//! let store = Store::new(terrace::DIALECTS);
//! let text = "func.func @scale(%x: f32, %by: f32) -> f32 {
//!   %y = arith.mulf %x, %by : f32
//!   return %y : f32
//! }";
//! let mut ir = terrace::parse::read(&store.context(), "scale.mlir", text)?;
//! let scale = jit::compile(&mut ir, "scale")?;
//! // SAFETY: the program only multiplies.
//! let y: f32 = unsafe { scale.call((1.5_f32, 4.0_f32)) }?;
//! assert_eq!(y, 6.0);
//! # Ok::<(), terrace::Diagnostic>(())
//! ```

mod call;
#[cfg(feature = "vulkan")]
mod gpu;
mod signature;
mod sizes;
mod target;
mod values;

use terrace_ir::pass::{Emitted, Pipeline, RunOptions};
use terrace_ir::{Diagnostic, Ir, Loc, Result};
use terrace_native::{Image, System};
pub use terrace_native::{TargetError, Triple};
pub use terrace_pipelines::Options;

pub use self::call::Function;
#[cfg(feature = "vulkan")]
pub use self::gpu::Gpu;
pub(crate) use self::signature::{Passing, Signature};
pub use self::target::{Backend, Target};
pub use self::values::{Input, Inputs, Output, Outputs};
pub use crate::array::{Array, Dtype, Element};
use crate::array::{describe, for_each_offset};

/// Compiles the module `ir` for this processor, and gives its function `name`. The IR is left in the `llvm` dialect.
///
/// # Errors
/// If no back end serves this processor, and as [`Compiler::compile`].
pub fn compile(ir: &mut Ir, name: &str) -> Result<Function> {
    Compiler::for_host()?.compile(ir, name)
}

/// The choices that [`compile`] makes, for changing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiler {
    /// The processor.
    pub target: Target,
    /// What the passes are put together for. The `entry` is set by each compilation.
    pub options: Options,
    /// The device that runs the kernels, if the processor is only to be their host.
    #[cfg(feature = "vulkan")]
    pub gpu: Option<Gpu>,
}

impl Compiler {
    terrace_ir::__setters! {
        owned:
        with_target(target: Target),
        with_options(options: Options),
    }

    /// Optimizes for `target`, and for as many threads as this machine runs.
    pub fn new(target: Target) -> Self {
        let mut options = Options::default();
        (options.vector_bits, options.vector_registers) = (target.vector_bits(), target.vector_registers());
        (options.has_vectors, options.has_fma) = (target.has_vectors(), target.has_fma());
        options.big_endian = target.triple().architecture.is_big_endian();
        if target.triple().system != System::Bare {
            options.threads = crate::cores() as u32;
        }
        Self {
            target,
            options,
            #[cfg(feature = "vulkan")]
            gpu: None,
        }
    }

    /// Optimizes for this processor. Fails if no back end serves it.
    pub fn for_host() -> Result<Self> {
        Target::host().map(Self::new).map_err(|error| Diagnostic::error(Loc::UNKNOWN, error.to_string()))
    }

    /// Runs the kernels on `gpu`, with the processor as their host.
    #[cfg(feature = "vulkan")]
    #[must_use]
    pub fn with_gpu(self, gpu: Gpu) -> Self {
        Self { gpu: Some(gpu), ..self }
    }

    /// The passes that lower a module to the `llvm` dialect, with an entry point for its function `name`.
    pub fn pipeline(&self, name: &str) -> Result<Pipeline> {
        let mut options = self.options.clone();
        options.entry = Some(name.into());
        #[cfg(feature = "vulkan")]
        if let Some(gpu) = &self.gpu {
            return Ok(terrace_pipelines::pipeline(&gpu.steps(&options)?)?);
        }
        Ok(terrace_pipelines::pipeline(&terrace_pipelines::steps(&options))?)
    }

    /// Verifies and compiles the module `ir`, and gives its function `name`. The IR is left in the `llvm` dialect.
    ///
    /// # Errors
    /// If this machine cannot run the target's code, the IR is not valid, or the function is missing or has a type that
    /// cannot be called from Rust. If an op cannot be compiled or a symbol is defined nowhere; the IR is then only good for
    /// printing.
    pub fn compile(&self, ir: &mut Ir, name: &str) -> Result<Function> {
        self.target.runs_on_host().map_err(|error| Diagnostic::error(ir.root().loc(ir), error.to_string()))?;
        terrace_ir::verify(ir, ir.root())?;
        let missing = |hint| Diagnostic::error(ir.root().loc(ir), format!("there is no function '{name}'{hint}"));
        let signature = Signature::of(ir, Signature::find_function(ir, name).map_err(missing)?)?;
        let options = RunOptions::default().with_verify_each(false);
        self.pipeline(name)?.run(ir, &options, &mut Emitted::default())?;
        Function::load(self, signature, ir, &self.machine_code(ir)?)
    }

    /// The code for a module that the [pipeline](Self::pipeline) has lowered.
    pub(crate) fn machine_code(&self, ir: &Ir) -> Result<Image> {
        terrace_ir::verify(ir, ir.root())?;
        self.target.compile(ir, ir.root())
    }

    /// The same code, as text.
    pub(crate) fn listing(&self, ir: &Ir) -> Result<String> {
        terrace_ir::verify(ir, ir.root())?;
        self.target.listing(ir, ir.root())
    }
}
