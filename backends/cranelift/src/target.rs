//! The processors that code can be compiled for, and Cranelift's settings for each.

use std::fmt;

use cranelift_codegen::isa::{self, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use terrace_native::{System, TargetError, Triple};

/// The architectures that this back end serves. Unlike those of a triple they are closed, so each table must cover all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Architecture {
    X86_64,
    AArch64,
    RiscV64,
    S390x,
}

impl Architecture {
    fn of(triple: Triple) -> Option<Self> {
        match triple.architecture {
            terrace_native::Architecture::X86_64 => Some(Self::X86_64),
            terrace_native::Architecture::AArch64 => Some(Self::AArch64),
            terrace_native::Architecture::RiscV64 => Some(Self::RiscV64),
            terrace_native::Architecture::S390x => Some(Self::S390x),
            _ => None,
        }
    }
}

/// A system, and a level of its instruction set.
#[derive(Clone)]
pub struct Target {
    triple: Triple,
    pub(crate) architecture: Architecture,
    cpu: &'static str,
    isa: OwnedTargetIsa,
}

/// The name of a level, and the flags that it adds to the one before.
type Level = (&'static str, &'static [&'static str]);

/// The levels of `architecture`, and the position of the default.
fn levels(architecture: Architecture) -> (&'static [Level], usize) {
    match architecture {
        Architecture::X86_64 => (
            &[
                ("x86-64", &[]),
                ("x86-64-v2", &["x86-64-v2"]),
                ("x86-64-v3", &["x86-64-v3", "has_avx"]),
                ("x86-64-v4", &["x86-64-v4", "has_avx512f"]),
            ],
            0,
        ),
        Architecture::AArch64 => (&[("armv8-a", &[]), ("armv8.1-a", &["has_lse"])], 0),
        Architecture::RiscV64 => (
            &[("rv64g", &[]), ("rv64gc", &["has_zca", "has_zcd"]), ("rva22u64", &["has_zba", "has_zbb", "has_zbs"])],
            1,
        ),
        Architecture::S390x => (&[("z14", &[]), ("z15", &["z15"])], 0),
    }
}

impl Target {
    /// This machine.
    pub fn host() -> Result<Target, TargetError> {
        let unserved = || TargetError::new("Cranelift does not serve this machine and system");
        Target::new(Triple::host().ok_or_else(unserved)?, None)
    }

    /// The processor `cpu` of the system `triple`. The default is `native` for this machine, and for another the least
    /// that its systems run on.
    pub fn new(triple: Triple, cpu: Option<&str>) -> Result<Target, TargetError> {
        let architecture =
            Architecture::of(triple).ok_or_else(|| TargetError::new(format!("Cranelift does not serve `{triple}`")))?;
        let (levels, default) = levels(architecture);
        let name = format!("{}-unknown-linux-gnu", triple.architecture.name());
        let mut builder = isa::lookup_by_name(&name).map_err(TargetError::new)?;
        let wanted = cpu.unwrap_or(if triple.is_native() { "native" } else { levels[default].0 });
        let cpu = if wanted == "native" && triple.is_native() {
            cranelift_native::infer_native_flags(&mut builder).map_err(TargetError::new)?;
            "native"
        } else {
            let level = levels.iter().position(|&(name, _)| name == wanted).ok_or_else(|| {
                let names = triple.is_native().then_some("native").into_iter().chain(levels.iter().map(|it| it.0));
                TargetError::new(format!(
                    "unknown processor `{wanted}`; those of `{triple}` are {}",
                    names.collect::<Vec<_>>().join(", ")
                ))
            })?;
            for flag in levels[..=level].iter().flat_map(|&(_, flags)| flags) {
                builder.enable(flag).expect("Cranelift has this flag");
            }
            levels[level].0
        };
        let isa = builder.finish(shared_flags(triple, "speed")).map_err(TargetError::new)?;
        Ok(Target { triple, architecture, cpu, isa })
    }

    /// The machine and the system.
    pub fn triple(&self) -> Triple {
        self.triple
    }

    /// The width of a vector register. RISC-V has none, so four floats count as one.
    pub fn vector_bits(&self) -> u32 {
        128
    }

    /// The number of vector registers.
    pub fn vector_registers(&self) -> u32 {
        match self.architecture {
            Architecture::X86_64 => 16,
            Architecture::AArch64 | Architecture::S390x => 32,
            Architecture::RiscV64 => 8,
        }
    }

    /// Whether the code uses vector instructions. Most RISC-V processors have none.
    pub fn has_vectors(&self) -> bool {
        self.architecture != Architecture::RiscV64
    }

    /// Whether one instruction multiplies and adds floats.
    pub fn has_fma(&self) -> bool {
        self.isa.has_native_fma()
    }

    /// Checks that this machine runs the target's code.
    pub fn runs_on_host(&self) -> Result<(), TargetError> {
        if !self.triple.is_native() {
            return Err(TargetError::new(format!("this machine cannot run code for `{}`", self.triple)));
        }
        let flags = self.isa.isa_flags().into_iter().zip(Target::host()?.isa.isa_flags());
        let mut missing = flags.filter(|(own, host)| own.as_bool() == Some(true) && host.as_bool() == Some(false));
        missing.next().map_or(Ok(()), |(flag, _)| {
            Err(TargetError::new(format!(
                "this processor cannot run {} code: it lacks {}",
                self.cpu,
                flag.name.trim_start_matches("has_")
            )))
        })
    }

    pub(crate) fn isa(&self) -> &dyn TargetIsa {
        &*self.isa
    }

    pub(crate) fn isa_without_optimizer(&self) -> OwnedTargetIsa {
        let builder = isa::Builder::from_target_isa(self.isa());
        builder.finish(shared_flags(self.triple, "none")).expect("only the optimizer differs")
    }
}

fn shared_flags(triple: Triple, opt_level: &str) -> settings::Flags {
    let checks = if cfg!(debug_assertions) { "true" } else { "false" };
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", opt_level),
        ("enable_verifier", checks),
        ("regalloc_checker", checks),
        // Variadic arguments are found from the frame pointer.
        ("preserve_frame_pointers", "true"),
        ("enable_llvm_abi_extensions", "true"),
        // A large frame must not step over the page that guards the stack.
        ("enable_probestack", if triple.system == System::Bare { "false" } else { "true" }),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    settings::Flags::new(flags)
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.triple, self.cpu)
    }
}
