//! Compiles the shaders, and derives the host's side of the layouts that they share with it.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use shaderc::{CompileOptions, Compiler, ResolvedInclude, ShaderKind};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Macros that a shader lists after `// Variants:` to be compiled both with and without.
/// The position here is the bit in `gpu::shaders::Compiled`.
const VARIANT_MACROS: [&str; 5] = ["MASKED", "FROM_MESH", "TEXTURED", "FULL", "IDENTIFYING"];
/// From this one on they are tiers: each is defined only with those before it.
const FIRST_TIER: u8 = 2;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let layout = fs::read_to_string("shaders/include/mesh_layout.glsl")?
        + &fs::read_to_string("shaders/include/layout.glsl")?;
    fs::write(out.join("layout.rs"), layout_as_rust(&layout)?)?;

    let compiler = Compiler::new()?;
    let mut paths: Vec<_> = fs::read_dir("shaders")?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let mut table = String::new();
    for path in paths {
        table += &compile_shader(&compiler, &path, &out)?;
    }
    fs::write(out.join("shaders.rs"), table)?;

    let mut includes: Vec<_> = fs::read_dir(fs::canonicalize("shaders/include")?)?
        .flatten()
        .map(|entry| entry.path())
        .collect();
    includes.sort();
    let embed = |path: &PathBuf| {
        format!("({:?}, include_str!({path:?})),", path.file_name().unwrap_or_default())
    };
    Ok(fs::write(
        out.join("includes.rs"),
        format!("&[{}]", includes.iter().map(embed).collect::<String>()),
    )?)
}

/// Writes the SPIR-V of each variant into `out`, and returns a Rust constant that embeds them.
fn compile_shader(compiler: &Compiler, path: &Path, out: &Path) -> Result<String> {
    let (kind, stage) = match path.extension().and_then(|extension| extension.to_str()) {
        Some("comp") => (ShaderKind::Compute, "COMPUTE"),
        Some("vert") => (ShaderKind::Vertex, "VERTEX"),
        Some("frag") => (ShaderKind::Fragment, "FRAGMENT"),
        Some("mesh") => (ShaderKind::Mesh, "MESH_EXT"),
        _ => return Ok(String::new()),
    };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let source = fs::read_to_string(path)?;
    let listed = source.lines().find_map(|line| line.strip_prefix("// Variants:")).unwrap_or("");
    let macros = || VARIANT_MACROS.iter().enumerate().map(|(bit, name)| (1 << bit, *name));
    let varies: u8 = macros().filter(|(_, name)| listed.contains(name)).map(|(bit, _)| bit).sum();

    let mut variants = String::new();
    let exists = |bits: &u8| bits & !varies == 0 && ((bits >> FIRST_TIER) + 1).is_power_of_two();
    for variant in (0..=varies).filter(exists) {
        let mut options = compile_options()?;
        options.add_macro_definition(&format!("{stage}_STAGE"), None);
        for (_, name) in macros().filter(|(bit, _)| variant & bit != 0) {
            options.add_macro_definition(name, None);
        }
        let file = out.join(format!("{name}.{variant}.spv"));
        // Optimising takes far longer than finding out that nothing has changed.
        let (stamp, show) = (file.with_extension("glsl"), |error: &_| eprintln!("{error}"));
        let text = compiler.preprocess(&source, &name, "main", Some(&options)).inspect_err(show)?;
        let text = text.as_text() + include_str!("build.rs");
        if !fs::read_to_string(&stamp).is_ok_and(|last| last == text) {
            let spirv = compiler.compile_into_spirv(&source, kind, &name, "main", Some(&options));
            fs::write(&file, spirv.inspect_err(show)?.as_binary_u8())?;
            fs::write(stamp, text)?;
        }
        write!(variants, "({variant}, include_bytes!({file:?})),")?;
    }
    let constant = name.replace('.', "_").to_uppercase();
    Ok(format!(
        "pub static {constant}: Shader = Shader {{ name: {name:?}, \
         stage: ash::vk::ShaderStageFlags::{stage}, varies: {varies}, spirv: &[{variants}] }};\n"
    ))
}

fn compile_options() -> Result<CompileOptions<'static>> {
    let mut options = CompileOptions::new()?;
    options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_3 as u32);
    options.set_optimization_level(shaderc::OptimizationLevel::Performance);
    options.set_warnings_as_errors();
    options.set_include_callback(|name, _, _, _| {
        let content = fs::read_to_string(Path::new("shaders/include").join(name));
        let content = content.map_err(|error| format!("{name}: {error}"))?;
        Ok(ResolvedInclude { resolved_name: name.into(), content })
    });
    Ok(options)
}

/// Translates GLSL constants and structs, asserting that each field sits where GLSL puts it.
fn layout_as_rust(glsl: &str) -> Result<String> {
    let (mut rust, mut checks) = (String::new(), String::new());
    let (mut owner, mut owner_alignment) = ("", 4);
    let code = glsl.lines().map(|line| line.split("//").next().unwrap_or("").trim());
    for line in code.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(constant) = line.strip_prefix("const uint ") {
            writeln!(rust, "pub const {}", constant.replacen(" =", ": u32 =", 1))?;
        } else if let Some(name) = line.strip_prefix("struct ") {
            (owner, owner_alignment) = (name.trim_end_matches(" {"), 4);
            writeln!(rust, "#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]")?;
            // Moves touch instances in no order, so each keeps to one cache line.
            let alignment = if owner == "Instance" { ", align(64)" } else { "" };
            writeln!(rust, "#[repr(C{alignment})] pub struct {owner} {{")?;
        } else if line == "};" {
            writeln!(rust, "}}")?;
            writeln!(checks, "assert!(size_of::<{owner}>().is_multiple_of({owner_alignment}));")?;
        } else {
            let (kind, field) = line.trim_end_matches(';').split_once(' ').ok_or(line)?;
            let (kind, alignment) = match kind {
                "uint" => ("u32", 4),
                "float" => ("f32", 4),
                "vec2" => ("glam::Vec2", 8),
                "uvec2" => ("glam::UVec2", 8),
                "vec3" => ("glam::Vec3", 16),
                "vec4" => ("glam::Vec4", 16),
                "mat4" => ("glam::Mat4", 16),
                nested => (nested, 16),
            };
            let (field, kind) = match field.trim_end_matches(']').split_once('[') {
                Some((field, length)) => (field, format!("[{kind}; ({length}) as usize]")),
                None => (field, kind.into()),
            };
            owner_alignment = owner_alignment.max(alignment);
            writeln!(rust, "pub {field}: {kind},")?;
            let offset = format!("std::mem::offset_of!({owner}, {field})");
            writeln!(checks, "assert!({offset}.is_multiple_of({alignment}));")?;
        }
    }
    Ok(format!("{rust}const _: () = {{\n{checks}}};\n"))
}
