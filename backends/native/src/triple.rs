//! The machines and systems that code is compiled for, and their names.

use std::fmt;
use std::str::FromStr;

/// An instruction set, with its ABI. All have pointers of 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Architecture {
    /// x86-64, System V.
    X86_64,
    /// AArch64, little-endian, AAPCS64.
    AArch64,
    /// RISC-V with the `lp64d` convention.
    RiscV64,
    /// IBM Z, which is big-endian.
    S390x,
}

impl Architecture {
    /// The architecture that a triple starts with.
    pub fn of_triple(triple: &str) -> Option<Architecture> {
        match triple.split('-').next()? {
            "x86_64" | "amd64" => Some(Architecture::X86_64),
            "aarch64" | "arm64" => Some(Architecture::AArch64),
            "riscv64" | "riscv64gc" => Some(Architecture::RiscV64),
            "s390x" | "systemz" => Some(Architecture::S390x),
            _ => None,
        }
    }

    /// Its name in a triple.
    pub fn name(self) -> &'static str {
        match self {
            Architecture::X86_64 => "x86_64",
            Architecture::AArch64 => "aarch64",
            Architecture::RiscV64 => "riscv64",
            Architecture::S390x => "s390x",
        }
    }

    /// Whether the most significant byte of a number comes first.
    pub fn is_big_endian(self) -> bool {
        self == Architecture::S390x
    }
}

/// What compiled code runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum System {
    /// Linux, with the GNU C library.
    Gnu,
    /// Linux, with musl.
    Musl,
    /// No operating system, and so no threads and no shared libraries.
    Bare,
}

/// A machine and a system, as in `aarch64-linux-gnu` or `riscv64-unknown-none-elf`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Triple {
    /// The instruction set.
    pub architecture: Architecture,
    /// The system.
    pub system: System,
}

impl Triple {
    /// The triple of these two.
    pub fn new(architecture: Architecture, system: System) -> Triple {
        Triple { architecture, system }
    }

    /// The triple of this process, if there is a back end for it.
    pub fn host() -> Option<Triple> {
        let architecture = Architecture::of_triple(std::env::consts::ARCH)?;
        let system = if cfg!(target_env = "musl") { System::Musl } else { System::Gnu };
        let is_known = cfg!(target_os = "linux") && architecture.is_big_endian() == cfg!(target_endian = "big");
        is_known.then_some(Triple { architecture, system })
    }

    /// Whether this machine runs its programs, given the instructions that they use.
    pub fn is_native(self) -> bool {
        self.system != System::Bare && Triple::host().is_some_and(|host| host.architecture == self.architecture)
    }

    /// The usual name of the C compiler that links for it.
    pub fn c_compiler(self) -> String {
        match (self.architecture, self.system) {
            _ if Some(self) == Triple::host() => "cc".into(),
            (Architecture::RiscV64, System::Bare) => "riscv64-unknown-elf-gcc".into(),
            _ => format!("{self}-gcc"),
        }
    }
}

impl FromStr for Triple {
    type Err = TargetError;

    fn from_str(text: &str) -> Result<Triple, TargetError> {
        let rest: Vec<&str> = text.split('-').skip(1).collect();
        let system = match rest[..] {
            [] | ["linux"] | ["linux", "gnu"] | [_, "linux"] | [_, "linux", "gnu"] => Some(System::Gnu),
            ["linux", "musl"] | [_, "linux", "musl"] => Some(System::Musl),
            ["none" | "elf"] | [_, "none" | "elf"] | [_, "none" | "unknown", "elf"] => Some(System::Bare),
            _ => None,
        };
        let (architecture, system) = Architecture::of_triple(text).zip(system).ok_or_else(|| {
            TargetError::new(format!(
                "there is no back end for `{text}`; a target is x86_64, aarch64, riscv64 or s390x, \
                 and then -linux-gnu, -linux-musl or -none-elf"
            ))
        })?;
        Ok(Triple { architecture, system })
    }
}

impl fmt::Display for Triple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let system = match self.system {
            System::Gnu => "linux-gnu",
            System::Musl => "linux-musl",
            System::Bare => "none-elf",
        };
        write!(f, "{}-{system}", self.architecture.name())
    }
}

/// Why code cannot be compiled for a target, or cannot run on this machine. It displays as the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetError(String);

impl TargetError {
    /// The error that displays as `cause`.
    #[doc(hidden)]
    pub fn new(cause: impl fmt::Display) -> TargetError {
        TargetError(cause.to_string())
    }
}

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for TargetError {}
