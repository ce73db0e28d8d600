//! Why a baked file cannot be read or written.

use std::path::PathBuf;

use super::VERSION;

/// A file that cannot be loaded or saved, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong.
    pub cause: Cause,
}

/// What is wrong with a baked file, or with a scene that is to become one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// It does not start with [`MAGIC`](super::MAGIC).
    #[error("not a .cullet file")]
    NotBaked,
    /// A later release of cullet wrote it.
    #[error(
        "it is a version {version} .cullet file, and this cullet reads up to version {VERSION}; \
         update cullet, or bake the source again"
    )]
    Newer {
        /// The file's version.
        version: u32,
    },
    /// It ends early.
    #[error("truncated: it has {present_bytes} of {expected_bytes} bytes")]
    Truncated {
        /// Its length.
        present_bytes: u64,
        /// The length that its header gives, or that of a header.
        expected_bytes: u64,
    },
    /// It has changed since it was written.
    #[error("damaged: its checksum does not match")]
    Checksum,
    /// Its contents break a rule of the format. The message goes from the part to the fault.
    #[error("{0}")]
    Invalid(String),
    /// The system could not read or write it, or has no memory for it.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Cause {
    /// Names the part of the file in which a rule is broken.
    pub(super) fn within(self, part: impl std::fmt::Display) -> Self {
        match self {
            Self::Invalid(fault) => Self::Invalid(format!("{part}: {fault}")),
            other => other,
        }
    }
}

impl From<crate::Error> for Cause {
    fn from(error: crate::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}

pub(super) type Result<T, E = Cause> = std::result::Result<T, E>;

macro_rules! invalid {
    ($($message:tt)+) => { $crate::baked::Cause::Invalid(format!($($message)+)) };
}
pub(super) use invalid;

/// Fails with [`Cause::Invalid`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::baked::error::invalid!($($message)+));
        }
    };
}
pub(super) use require;

/// An empty vector with room for a length that a file asks for.
pub(super) fn room_for(length_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let length = usize::try_from(length_bytes).unwrap_or(usize::MAX);
    bytes.try_reserve_exact(length).map_err(std::io::Error::from)?;
    Ok(bytes)
}
