//! Finds the shaders that have been edited since the build, and compiles them.

use std::error::Error as StdError;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::HashMap;
use rayon::prelude::*;
use shaderc::Compiler;

use super::FINGERPRINTS;
use super::compile::{LAYOUT_FILES, Source, sorted_files};
use crate::error::{Error, Result};

/// A shader's file name, and the bits of a variant.
pub(crate) type VariantName = (&'static str, u8);

/// New SPIR-V, for [`Renderer::reload_shaders`](crate::renderer::Renderer::reload_shaders).
#[derive(Clone, Debug, Default)]
pub struct EditedShaders(pub(crate) HashMap<VariantName, Vec<u32>>);

/// Watches a copy of cullet's `shaders` folder.
pub struct ShaderWatcher {
    folder: PathBuf,
    /// Each file, as it was at the last look.
    seen: Vec<(PathBuf, Option<(SystemTime, u64)>)>,
    /// Of what has been built in or handed out.
    fingerprints: HashMap<VariantName, u64>,
}

impl ShaderWatcher {
    /// Where the built-in shaders were compiled from.
    pub const SOURCE_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders");

    /// Starts from the built-in shaders, so that edits made since the build count too.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let fingerprints = FINGERPRINTS.iter().copied().collect();
        Self { folder: folder.into(), seen: Vec::new(), fingerprints }
    }

    /// If any file has changed since the last call, compiles the shaders that now differ, on all
    /// cores. That may be none, as after an edit has been undone.
    ///
    /// # Errors
    /// [`Error::Invalid`] with the compiler's message, once for each change. Nothing is handed out
    /// until everything compiles.
    pub fn poll(&mut self) -> Result<Option<EditedShaders>> {
        let stamp = |path: &Path| {
            fs::metadata(path).and_then(|file| Ok((file.modified()?, file.len()))).ok()
        };
        let folders = [self.folder.clone(), self.folder.join("include")];
        let files = folders.iter().flat_map(|folder| sorted_files(folder).unwrap_or_default());
        let files = files.chain([self.folder.clone()]);
        let now: Vec<_> = files.map(|path| (path.clone(), stamp(&path))).collect();
        if now == self.seen {
            return Ok(None);
        }
        self.seen = now;
        self.compile_edits().map(Some).map_err(|error| Error::Invalid(error.to_string()))
    }

    fn compile_edits(&mut self) -> Result<EditedShaders, Box<dyn StdError>> {
        let includes = self.folder.join("include");
        let sources = Source::all_in(&self.folder, &includes)
            .map_err(|error| format!("{}: {error}", self.folder.display()))?;
        let needs_build = |name: &str| format!("{name}: this change needs a new build");
        for (name, built) in crate::glsl::INCLUDES {
            let is_same =
                || fs::read_to_string(includes.join(name)).is_ok_and(|text| text == *built);
            if LAYOUT_FILES.contains(name) && !is_same() {
                return Err(needs_build(name).into());
            }
        }

        let (compiler, mut edited) = (Compiler::new()?, Vec::new());
        for source in &sources {
            let built = || FINGERPRINTS.iter().filter(|((name, _), _)| *name == source.name);
            if built().count() > 0 && !built().map(|((_, bits), _)| *bits).eq(source.variants()) {
                return Err(needs_build(&source.name).into());
            }
            for &(variant, _) in built() {
                let fingerprint = source.fingerprint(&compiler, variant.1)?;
                if self.fingerprints[&variant] != fingerprint {
                    edited.push((source, variant, fingerprint));
                }
            }
        }
        let compiled = edited.par_iter().map(|&(source, variant, _)| {
            let spirv = source.compile(&compiler, variant.1).map_err(|error| error.to_string());
            spirv.map(|spirv| (variant, spirv))
        });
        let compiled = compiled.collect::<Result<_, _>>()?;
        self.fingerprints.extend(edited.iter().map(|&(_, variant, print)| (variant, print)));
        Ok(EditedShaders(compiled))
    }
}
