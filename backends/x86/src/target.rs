//! The processors that code can be compiled for.

use std::fmt;
use std::str::FromStr;

/// A level of the x86-64 architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// `x86-64-v3`: AVX2, FMA, F16C and BMI2, with 16 registers of 256 bits.
    V3,
    /// `x86-64-v4`: also AVX-512 F, BW, DQ and VL, with 32 registers of 512 bits and mask registers.
    V4,
}

/// Why a target cannot be had.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TargetError {
    /// No target has this name.
    Unknown(String),
    /// This processor cannot run the target's code.
    Missing {
        /// The target that was asked for.
        target: Target,
        /// The first thing it needs that the processor lacks.
        feature: &'static str,
    },
}

impl Target {
    /// The highest level that this processor runs.
    pub fn host() -> Result<Target, TargetError> {
        Target::V3.runs_on_host()?;
        Ok(if Target::V4.runs_on_host().is_ok() { Target::V4 } else { Target::V3 })
    }

    /// Checks that this processor runs the target's code.
    pub fn runs_on_host(&self) -> Result<(), TargetError> {
        self.missing_feature().map_or(Ok(()), |feature| Err(TargetError::Missing { target: *self, feature }))
    }

    /// The width of a vector register.
    pub fn vector_bits(&self) -> u32 {
        if self.has_avx512() { 512 } else { 256 }
    }

    /// The number of vector registers.
    pub fn vector_registers(&self) -> u32 {
        if self.has_avx512() { 32 } else { 16 }
    }

    pub(crate) fn has_avx512(&self) -> bool {
        *self == Target::V4
    }

    #[cfg(target_arch = "x86_64")]
    fn missing_feature(&self) -> Option<&'static str> {
        macro_rules! first_missing {
            ($($name:tt)*) => {
                [$(($name, is_x86_feature_detected!($name))),*].iter().find(|(_, has)| !has).map(|(name, _)| *name)
            };
        }
        let v3 = first_missing!("avx2" "fma" "f16c" "bmi1" "bmi2" "lzcnt" "popcnt");
        match self {
            Target::V3 => v3,
            Target::V4 => v3.or(first_missing!("avx512f" "avx512bw" "avx512dq" "avx512vl")),
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn missing_feature(&self) -> Option<&'static str> {
        Some("the x86-64 instruction set")
    }
}

impl FromStr for Target {
    type Err = TargetError;

    fn from_str(name: &str) -> Result<Target, TargetError> {
        match name {
            "x86-64-v3" => Ok(Target::V3),
            "x86-64-v4" => Ok(Target::V4),
            "native" => Target::host(),
            _ => Err(TargetError::Unknown(name.to_owned())),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.has_avx512() { "x86-64-v4" } else { "x86-64-v3" })
    }
}

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TargetError::Unknown(name) => {
                write!(f, "unknown target '{name}'; the targets are native, x86-64-v3 and x86-64-v4")
            }
            TargetError::Missing { target, feature } => {
                write!(f, "this processor cannot run {target} code: it lacks {feature}")
            }
        }
    }
}

impl std::error::Error for TargetError {}
