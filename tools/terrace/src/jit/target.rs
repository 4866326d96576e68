//! The machine that code is compiled for, and the back end that serves it.

use std::str::FromStr;

use terrace_ir::{Ir, Op};
use terrace_native::{Image, TargetError, Triple};

/// A back end that makes machine code. Each has a Cargo feature of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// For x86-64 with AVX2 and FMA.
    X86,
    /// For AArch64, RISC-V, s390x and any x86-64.
    Cranelift,
}

impl FromStr for Backend {
    type Err = TargetError;

    fn from_str(name: &str) -> Result<Backend, TargetError> {
        match name {
            "x86" => Ok(Backend::X86),
            "cranelift" => Ok(Backend::Cranelift),
            _ => Err(TargetError::new(format!(
                "there is no back end `{name}`; those for the processor are `x86` and `cranelift`"
            ))),
        }
    }
}

/// A system, a processor, and the back end for them.
#[derive(Clone, Debug)]
pub struct Target {
    triple: Triple,
    processor: Processor,
}

#[derive(Clone, Debug)]
enum Processor {
    #[cfg(feature = "x86")]
    X86(terrace_x86::Target),
    #[cfg(feature = "cranelift")]
    Cranelift(terrace_cranelift::Target),
}

impl Processor {
    fn new(backend: Backend, triple: Triple, cpu: Option<&str>) -> Result<Processor, TargetError> {
        match backend {
            #[cfg(feature = "x86")]
            Backend::X86 if triple.architecture != terrace_native::Architecture::X86_64 => {
                Err(TargetError::new(format!("the x86 back end cannot compile for `{triple}`; that takes `cranelift`")))
            }
            #[cfg(feature = "x86")]
            Backend::X86 => {
                let cpu = cpu.unwrap_or(if triple.is_native() { "native" } else { "x86-64-v3" });
                cpu.parse().map(Processor::X86).map_err(TargetError::new)
            }
            #[cfg(feature = "cranelift")]
            Backend::Cranelift => terrace_cranelift::Target::new(triple, cpu).map(Processor::Cranelift),
            #[cfg(not(all(feature = "cranelift", feature = "x86")))]
            _ => Err(TargetError::new(format!(
                "this build lacks the feature `{}`",
                format!("{backend:?}").to_lowercase()
            ))),
        }
    }
}

impl Target {
    /// This machine, with the best back end for it.
    pub fn host() -> Result<Target, TargetError> {
        Target::new(None, None, None)
    }

    /// The processor `cpu`, as `--target-cpu` names it, of the system `triple`.
    ///
    /// The default triple is this machine's. The default processor is this one, or for another machine the least that
    /// the back end supports. The default back end is `x86` wherever that can serve.
    pub fn new(backend: Option<Backend>, triple: Option<Triple>, cpu: Option<&str>) -> Result<Target, TargetError> {
        let triple =
            triple.or(Triple::host()).ok_or_else(|| TargetError::new("no back end serves this machine and system"))?;
        let processor = match backend {
            Some(backend) => Processor::new(backend, triple, cpu),
            None => Processor::new(Backend::X86, triple, cpu).or_else(|refusal| match cfg!(feature = "cranelift") {
                true => Processor::new(Backend::Cranelift, triple, cpu),
                false => Err(refusal),
            }),
        };
        Ok(Target { triple, processor: processor? })
    }

    /// The machine and the system.
    pub fn triple(&self) -> Triple {
        self.triple
    }

    /// The width of a vector register.
    pub fn vector_bits(&self) -> u32 {
        match &self.processor {
            #[cfg(feature = "x86")]
            Processor::X86(target) => target.vector_bits(),
            #[cfg(feature = "cranelift")]
            Processor::Cranelift(target) => target.vector_bits(),
        }
    }

    /// The number of vector registers.
    pub fn vector_registers(&self) -> u32 {
        match &self.processor {
            #[cfg(feature = "x86")]
            Processor::X86(target) => target.vector_registers(),
            #[cfg(feature = "cranelift")]
            Processor::Cranelift(target) => target.vector_registers(),
        }
    }

    /// Whether the code uses vector instructions.
    pub fn has_vectors(&self) -> bool {
        match &self.processor {
            #[cfg(feature = "x86")]
            Processor::X86(_) => true,
            #[cfg(feature = "cranelift")]
            Processor::Cranelift(target) => target.has_vectors(),
        }
    }

    /// Whether one instruction multiplies and adds floats.
    pub fn has_fma(&self) -> bool {
        match &self.processor {
            #[cfg(feature = "x86")]
            Processor::X86(_) => true,
            #[cfg(feature = "cranelift")]
            Processor::Cranelift(target) => target.has_fma(),
        }
    }

    /// Checks that this machine runs the target's code.
    pub fn runs_on_host(&self) -> Result<(), TargetError> {
        match &self.processor {
            _ if !self.triple.is_native() => {
                Err(TargetError::new(format!("this machine cannot run code for `{}`", self.triple)))
            }
            #[cfg(feature = "x86")]
            Processor::X86(target) => target.runs_on_host().map_err(TargetError::new),
            #[cfg(feature = "cranelift")]
            Processor::Cranelift(target) => target.runs_on_host(),
        }
    }

    /// Builds the tables that the first compilation would otherwise wait for.
    pub(crate) fn prepare(&self) {
        match &self.processor {
            #[cfg(feature = "x86")]
            Processor::X86(_) => terrace_x86::prepare(),
            #[cfg(feature = "cranelift")]
            Processor::Cranelift(_) => {}
        }
    }

    /// Compiles a verified module in the `llvm` dialect.
    pub fn compile(&self, ir: &Ir, module: Op) -> terrace_ir::Result<Image> {
        match &self.processor {
            #[cfg(feature = "x86")]
            Processor::X86(target) => Ok(terrace_x86::compile(ir, module, target)?.into_image()),
            #[cfg(feature = "cranelift")]
            Processor::Cranelift(target) => terrace_cranelift::compile(ir, module, target),
        }
    }

    /// The code that [`compile`](Self::compile) gives, as text.
    pub fn listing(&self, ir: &Ir, module: Op) -> terrace_ir::Result<String> {
        match &self.processor {
            #[cfg(feature = "x86")]
            Processor::X86(target) => Ok(terrace_x86::compile(ir, module, target)?.listing()),
            #[cfg(feature = "cranelift")]
            Processor::Cranelift(target) => terrace_cranelift::listing(ir, module, target),
        }
    }
}
