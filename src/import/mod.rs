//! Reads model files into scenes.

mod expansion;
mod files;
mod format;
mod gltf;
mod images;
mod indexing;
mod normals;
mod obj;
mod ply;
mod polygon;
mod stl;
mod surface;
mod text;
mod threads;
mod warnings;

use std::path::{Path, PathBuf};

use crate::scene::SourceScene;
use files::Folder;
use format::Format;
use warnings::Warnings;

/// A file's scene, and what in the file it does not show.
#[derive(Clone, Debug)]
pub struct Imported {
    /// The scene.
    pub scene: SourceScene,
    /// One sentence for each thing that was left out or approximated.
    pub warnings: Vec<String>,
}

/// A file that cannot be read, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct ImportError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: Cause,
}

/// What is wrong with a file, from the part that is at fault down to the fault.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Cause(String);

impl From<crate::Error> for Cause {
    fn from(error: crate::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<std::collections::TryReserveError> for Cause {
    fn from(_: std::collections::TryReserveError) -> Self {
        crate::Error::OutOfMemory.into()
    }
}

type Result<T, E = Cause> = std::result::Result<T, E>;

macro_rules! cause {
    ($($message:tt)+) => { $crate::import::Cause(format!($($message)+)) };
}
use cause;

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::import::cause!($($message)+));
        }
    };
}
use require;

/// Reads a glTF 2.0, GLB, OBJ, PLY or STL file, with the files that it names.
///
/// The format is told by the extension, in any letter case, or else by the content. glTF is
/// known whatever its name ends in.
///
/// # Errors
/// The file is missing, damaged, past a limit, or needs an extension that cullet does not have.
pub fn load(path: impl AsRef<Path>) -> Result<Imported, ImportError> {
    let path = path.as_ref();
    import(path).map_err(|cause| ImportError { path: path.into(), cause })
}

fn import(path: &Path) -> Result<Imported> {
    let (bytes, folder) = (files::read(path)?, Folder::holding(path));
    let mut warnings = Warnings::default();
    // The readers that take the bytes free them before they need the most memory.
    let scene = match Format::of(path, &bytes)? {
        Format::Gltf => gltf::import(&bytes, &folder, &mut warnings)?,
        Format::Obj => obj::import(bytes, &folder, &mut warnings)?,
        Format::Ply => ply::import(bytes, &folder, &mut warnings)?,
        Format::Stl => stl::import(bytes, &mut warnings)?,
    };
    if scene.triangle_count() == 0 {
        warnings.add("it has no triangles to draw");
    }
    Ok(Imported { scene, warnings: warnings.into_sentences() })
}
