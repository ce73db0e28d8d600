//! The library's error type.

use ash::vk;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A mesh, material, instance, camera or setting makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// A handle names something that has been removed, or that this scene never had.
    #[error("{kind} {index} is not in the scene")]
    Stale {
        /// What kind of thing.
        kind: &'static str,
        /// The handle's index.
        index: u32,
    },
    /// The request is larger than cullet or the device allows.
    #[error("too many {what}: {asked}, and the limit is {limit}")]
    Limit {
        /// What was counted, in the plural.
        what: &'static str,
        /// How many the request needs.
        asked: u64,
        /// How many are allowed.
        limit: u64,
    },
    /// There is no Vulkan driver, or the device lacks something that the message names.
    #[error("{0}")]
    Unsupported(String),
    /// Host or device memory ran out.
    #[error("out of memory")]
    OutOfMemory,
    /// The device was lost; nothing made from it works any more.
    #[error("the Vulkan device was lost")]
    DeviceLost,
    /// Any other failure of a Vulkan call.
    #[error("a Vulkan call failed: {0:?}")]
    Vulkan(vk::Result),
    /// The validation layers, when asked for, had something to say.
    #[error("the validation layers reported:\n{0}")]
    Validation(String),
}

/// A result with cullet's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn check_limit(what: &'static str, asked: u64, limit: u64) -> Result<()> {
        if asked > limit {
            return Err(Self::Limit { what, asked, limit });
        }
        Ok(())
    }
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
                Self::OutOfMemory
            }
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            other => Self::Vulkan(other),
        }
    }
}

/// Fails with [`Error::Invalid`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
