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
    /// A shader, a launch or a buffer asks for more than the device allows.
    OverLimit {
        /// The quantity, in words.
        what: String,
        /// Its value.
        found: u64,
        /// The most that the device allows.
        limit: u64,
    },
    /// The shader needs something that the device lacks. Holds its name.
    MissingFeature(&'static str),
    /// There is no room for a buffer of so many bytes.
    OutOfMemory(u64),
    /// The device has stopped working, and all contents of its buffers are gone.
    Lost,
    /// The validation layer has found a fault. Holds its first message.
    Validation(String),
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
            Error::MissingFeature(feature) => write!(f, "the device lacks {feature}"),
            Error::OutOfMemory(bytes) => write!(f, "the device is out of memory for a buffer of {bytes} bytes"),
            Error::Lost => f.write_str("the device was lost: a kernel has faulted, or has run for too long"),
            Error::Validation(message) => write!(f, "the validation layer reports: {message}"),
            Error::Invalid(reason) => f.write_str(reason),
            Error::Driver { call, code } => write!(f, "{call} failed with {:?}", vk::Result::from_raw(*code)),
        }
    }
}

impl std::error::Error for Error {}

/// Turns the result code of the Vulkan function `call` into an error, for `map_err`.
pub(crate) fn failed(call: &'static str) -> impl FnOnce(vk::Result) -> Error {
    move |code| match code {
        vk::Result::ERROR_DEVICE_LOST => Error::Lost,
        _ => Error::Driver { call, code: code.as_raw() },
    }
}

/// Checks a quantity against a limit. `what` names it.
pub(crate) fn within(what: impl fmt::Display, found: u64, limit: impl Into<u64>) -> Result<(), Error> {
    let limit = limit.into();
    if found <= limit { Ok(()) } else { Err(Error::OverLimit { what: what.to_string(), found, limit }) }
}

pub(crate) fn within_axes(what: &str, found: [u64; 3], limits: [u32; 3]) -> Result<(), Error> {
    (0..3).try_for_each(|i| within(format_args!("{what} along {}", ["x", "y", "z"][i]), found[i], limits[i]))
}
