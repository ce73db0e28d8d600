//! Turns GLSL into SPIR-V. The build script and hot reload both use this file.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

use shaderc::{CompileOptions, Compiler, ResolvedInclude, ShaderKind};

/// Macros that a shader lists after `// Variants:` to be compiled both with and without.
/// The position here is the bit in `gpu::shaders::Compiled`.
const VARIANT_MACROS: [&str; 5] = ["MASKED", "FROM_MESH", "TEXTURED", "FULL", "IDENTIFYING"];
/// From this one on they are tiers: each is defined only with those before it.
const FIRST_TIER: u8 = 2;
/// Whether the SPIR-V holds its source, with names and line numbers.
const KEEPS_SOURCE: bool = cfg!(feature = "shader-debug");

/// The includes that the host's structs and constants are generated from, in order.
pub const LAYOUT_FILES: [&str; 2] = ["mesh_layout.glsl", "layout.glsl"];

/// One entry point's file.
pub struct Source {
    pub name: String,
    /// Its name among `vk::ShaderStageFlags`.
    pub stage: &'static str,
    /// The bits of the macros that it lists.
    pub varies: u8,
    kind: ShaderKind,
    text: String,
    includes: PathBuf,
}

/// What is in a folder, by name.
pub fn sorted_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}

fn macros() -> impl Iterator<Item = (u8, &'static str)> {
    VARIANT_MACROS.into_iter().enumerate().map(|(bit, name)| (1 << bit, name))
}

impl Source {
    /// Reads every shader in `folder`. What they include is in `includes`.
    pub fn all_in(folder: &Path, includes: &Path) -> io::Result<Vec<Self>> {
        let mut sources = Vec::new();
        for path in sorted_files(folder)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let (kind, stage) = match path.extension().and_then(|extension| extension.to_str()) {
                // An editor's lock file.
                _ if name.starts_with('.') => continue,
                Some("comp") => (ShaderKind::Compute, "COMPUTE"),
                Some("vert") => (ShaderKind::Vertex, "VERTEX"),
                Some("frag") => (ShaderKind::Fragment, "FRAGMENT"),
                Some("mesh") => (ShaderKind::Mesh, "MESH_EXT"),
                _ => continue,
            };
            let text = fs::read_to_string(path)?;
            let listed = text.lines().find_map(|line| line.strip_prefix("// Variants:"));
            let listed = macros().filter(|(_, name)| listed.unwrap_or("").contains(name));
            let (varies, includes) = (listed.map(|(bit, _)| bit).sum(), includes.into());
            sources.push(Self { name, stage, varies, kind, text, includes });
        }
        Ok(sources)
    }

    /// Each set of macros that it is compiled with.
    pub fn variants(&self) -> impl Iterator<Item = u8> {
        (0..=self.varies)
            .filter(|bits| bits & !self.varies == 0 && ((bits >> FIRST_TIER) + 1).is_power_of_two())
    }

    /// Changes when the variant's SPIR-V would, and takes far less time to find.
    pub fn fingerprint(&self, compiler: &Compiler, variant: u8) -> Result<u64, Box<dyn Error>> {
        let (options, mut hasher) = (self.options(variant)?, DefaultHasher::new());
        let text = compiler.preprocess(&self.text, &self.name, "main", Some(&options))?.as_text();
        (text, include_str!("compile.rs"), KEEPS_SOURCE).hash(&mut hasher);
        if KEEPS_SOURCE {
            // Comments are in the SPIR-V too.
            self.text.hash(&mut hasher);
            for include in sorted_files(&self.includes)? {
                fs::read(include).ok().hash(&mut hasher);
            }
        }
        Ok(hasher.finish())
    }

    pub fn compile(&self, compiler: &Compiler, variant: u8) -> Result<Vec<u32>, Box<dyn Error>> {
        let (Self { text, kind, name, .. }, options) = (self, self.options(variant)?);
        let spirv = compiler.compile_into_spirv(text, *kind, name, "main", Some(&options))?;
        Ok(spirv.as_binary().to_vec())
    }

    fn options(&self, variant: u8) -> shaderc::Result<CompileOptions<'_>> {
        let mut options = CompileOptions::new()?;
        options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_3 as u32);
        if KEEPS_SOURCE {
            options.set_generate_debug_info();
        }
        options.set_optimization_level(shaderc::OptimizationLevel::Performance);
        options.set_warnings_as_errors();
        options.set_include_callback(|name, _, _, _| {
            let content = fs::read_to_string(self.includes.join(name));
            let content = content.map_err(|error| format!("{name}: {error}"))?;
            Ok(ResolvedInclude { resolved_name: name.into(), content })
        });
        options.add_macro_definition(&format!("{}_STAGE", self.stage), None);
        for (_, name) in macros().filter(|(bit, _)| variant & bit != 0) {
            options.add_macro_definition(name, None);
        }
        Ok(options)
    }
}
