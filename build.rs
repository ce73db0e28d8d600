//! Compiles the shaders, and derives the host's side of the layouts that they share with it.

#[path = "src/gpu/shaders/compile.rs"]
mod compile;

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use compile::{LAYOUT_FILES, Source, sorted_files};
use shaderc::Compiler;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let includes = PathBuf::from("shaders/include");
    let mut layout = String::new();
    for name in LAYOUT_FILES {
        layout += &fs::read_to_string(includes.join(name))?;
    }
    fs::write(out.join("layout.rs"), layout_as_rust(&layout)?)?;

    // Returned from `main`, the compiler's message would have its line breaks escaped.
    let shaders = compile_shaders(&includes, &out).inspect_err(|error| eprintln!("{error}"))?;
    fs::write(out.join("shaders.rs"), shaders)?;

    // The text, and no path to it, so that a built checkout can be moved.
    let mut embedded = String::new();
    for path in sorted_files(&includes)? {
        let (name, text) = (path.file_name().unwrap_or_default(), fs::read_to_string(&path)?);
        embedded += &format!("({name:?}, {text:?}),");
    }
    Ok(fs::write(out.join("includes.rs"), format!("&[{embedded}]"))?)
}

/// Writes the SPIR-V of each variant into `out`, and returns Rust constants that embed them.
fn compile_shaders(includes: &Path, out: &Path) -> Result<String> {
    let (compiler, mut rust, mut fingerprints) = (Compiler::new()?, String::new(), String::new());
    // The binary embeds these by their files' names.
    for source in Source::all_in(Path::new("shaders/viewer"), includes)? {
        compile_variant(&compiler, &source, 0, out)?;
    }
    for source in Source::all_in(Path::new("shaders"), includes)? {
        let (Source { name, stage, varies, .. }, mut variants) = (&source, String::new());
        for variant in source.variants() {
            let (file, fingerprint) = compile_variant(&compiler, &source, variant, out)?;
            write!(variants, "({variant}, include_bytes!({file:?})),")?;
            write!(fingerprints, "(({name:?}, {variant}), {fingerprint}),")?;
        }
        let constant = name.replace('.', "_").to_uppercase();
        writeln!(
            rust,
            "pub static {constant}: Shader = Shader {{ name: {name:?}, \
             stage: ash::vk::ShaderStageFlags::{stage}, varies: {varies}, spirv: &[{variants}] }};"
        )?;
    }
    writeln!(rust, r#"#[cfg(feature = "hot-reload")]"#)?;
    writeln!(rust, "static FINGERPRINTS: &[(watch::VariantName, u64)] = &[{fingerprints}];")?;
    Ok(rust)
}

/// Returns the SPIR-V's file, which is written only if it is out of date, and its fingerprint.
fn compile_variant(
    compiler: &Compiler,
    source: &Source,
    variant: u8,
    out: &Path,
) -> Result<(PathBuf, String)> {
    let file = out.join(format!("{}.{variant}.spv", source.name));
    let stamp = file.with_extension("fingerprint");
    let fingerprint = source.fingerprint(compiler, variant)?.to_string();
    if !fs::read_to_string(&stamp).is_ok_and(|last| last == fingerprint) {
        let words = source.compile(compiler, variant)?;
        fs::write(&file, Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes)))?;
        fs::write(stamp, &fingerprint)?;
    }
    Ok((file, fingerprint))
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
