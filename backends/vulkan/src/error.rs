//! The ways in which opening a device or running a shader fails.

use std::fmt;

use ash::vk;

/// Why a device could not be opened or a shader could not be run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// There is no Vulkan loader, no driver, or no device that fits. Holds the reason.
    Unavailable(String),
    /// The module has no compute entry point with the name asked for.
    NoEntryPoint {
        /// The name asked for.
        name: String,
        /// The compute entry points that the module has.
        available: Vec<String>,
    },
    /// The dispatch asks for more than the device allows.
    OverLimit {
        /// The quantity, in words.
        what: String,
        /// Its value.
        found: u64,
        /// The most that the device allows.
        limit: u64,
    },
    /// The module is malformed, or it and the arguments do not fit together. Holds the reason.
    Invalid(String),
    /// A call to the driver failed.
    Driver {
        /// The Vulkan function.
        call: &'static str,
        /// The `VkResult` that it returned.
        code: i32,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Unavailable(reason) => write!(f, "no Vulkan device is available: {reason}"),
            Error::NoEntryPoint { name, available } => {
                write!(f, "the shader has no compute entry point `{name}`")?;
                if available.is_empty() { Ok(()) } else { write!(f, "; it has `{}`", available.join("`, `")) }
            }
            Error::OverLimit { what, found, limit } => {
                write!(f, "{what} is {found}, over the device's limit of {limit}")
            }
            Error::Invalid(reason) => f.write_str(reason),
            Error::Driver { call, code } => write!(f, "{call} failed with {:?}", vk::Result::from_raw(*code)),
        }
    }
}

impl std::error::Error for Error {}

/// Turns the result code of the Vulkan function `call` into an error, for `map_err`.
pub(crate) fn failed(call: &'static str) -> impl FnOnce(vk::Result) -> Error {
    move |code| Error::Driver { call, code: code.as_raw() }
}
