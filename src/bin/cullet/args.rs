//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use cullet::glam::{DVec3, UVec2};
use cullet::headless::DeviceOptions;
use cullet::math::Aabb;
use cullet::renderer::{Culls, MAX_SIZE_PX, Raster, Settings, Show};

/// Over four hours of flight.
pub const MOST_FRAMES: i64 = 1_000_000;

/// A GPU-driven mesh-cluster renderer on Vulkan
#[derive(Parser)]
#[command(version, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

impl Cli {
    /// Reads the process's arguments. Where they name no command, it is `view`.
    pub fn read() -> Self {
        let mut arguments: Vec<OsString> = std::env::args_os().collect();
        let is_understood = |first: &str| {
            Command::has_subcommand(first)
                || ["help", "-h", "--help", "-V", "--version"].contains(&first)
        };
        let has_command =
            arguments.get(1).and_then(|first| first.to_str()).is_some_and(is_understood);
        if cfg!(feature = "viewer") && !has_command {
            arguments.insert(arguments.len().min(1), "view".into());
        }
        Self::parse_from(arguments)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Open a window; `cullet` and `cullet FILE` do the same
    #[cfg(feature = "viewer")]
    #[command(
        mut_arg("scene", |scene| scene.required(false).default_value(crate::load::DEMO)),
        mut_arg("size", |size| size.default_value("1600x900").help("The window's size")),
        mut_arg("frames", |frames| frames.help("Close after this many frames")),
        mut_arg("frame", |frame| frame.help("Start paused at this frame; frame N is at N/60 s")),
        mut_arg("shadows", |shadows| shadows.hide(true))
    )]
    View {
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        window: Window,
    },
    /// Draw one frame to a PNG file
    #[command(mut_arg("output", |output| output.required(true)))]
    Render {
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        files: Files,
        /// Draw this frame, and take a RenderDoc capture of it
        #[arg(long, value_name = "FRAME", value_parser = frame_number())]
        capture: Option<u32>,
    },
    /// Time the scene's camera animation, or else an orbit
    Bench {
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        profile: Profile,
        /// Time each culling technique in turn, and print one table
        #[arg(long, conflicts_with_all = ["cull", "frame", "output", "depth", "capture", "trace"])]
        compare: bool,
    },
    /// Check on every frame of that flight that culling changes nothing; exit 1 if it does
    Verify {
        #[command(flatten)]
        options: Options,
        /// How many frames to also compare with full detail
        #[arg(long, value_name = "N", default_value_t = 4)]
        lod_frames: u32,
    },
    /// Count a scene's contents; needs no GPU
    Info {
        #[command(flatten)]
        options: Options,
    },
    /// Build a scene once, into a file that opens at once; needs no GPU
    Bake(Bake),
}

#[cfg(feature = "viewer")]
#[derive(Args)]
pub struct Window {
    /// Pixels drawn along each pixel of the window [default: 1; less on a software driver]
    #[arg(long, value_name = "FACTOR", value_parser = scale)]
    pub scale: Option<f32>,
    /// Start with shadows off
    #[arg(long, conflicts_with = "shadows")]
    pub no_shadows: bool,
    /// Start with vertical sync off
    #[arg(long)]
    pub no_vsync: bool,
    /// How many frames the GPU may be behind [default: 2; 1 on a software driver]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=cullet::headless::Queue::MOST_IN_FLIGHT))]
    pub in_flight: Option<u64>,
    /// Take a RenderDoc capture of this frame, counted from the scene's first
    #[arg(long, value_name = "FRAME", value_parser = frame_number())]
    pub capture: Option<u32>,
    /// The folder to reload shaders from [default: the one that they were built from]
    #[cfg(feature = "hot-reload")]
    #[arg(long, value_name = "FOLDER")]
    pub shaders: Option<PathBuf>,
}

#[derive(Args)]
pub struct Profile {
    /// Take a RenderDoc capture of this timed frame
    #[arg(long, value_name = "FRAME", value_parser = frame_number())]
    pub capture: Option<u32>,
    /// Save each timed frame's CPU and GPU spans, for Perfetto
    #[arg(long, value_name = "OUT.json")]
    pub trace: Option<PathBuf>,
}

#[derive(Args)]
pub struct Bake {
    /// A glTF, GLB, OBJ, PLY, STL or .cullet file, or `demo` for the built-in city
    pub scene: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "OUT.cullet")]
    pub output: PathBuf,
    /// Also work out what can be seen from where, for `--cull pvs`
    #[arg(long)]
    pub pvs: bool,
    /// Two opposite corners of where cameras may be [default: just above the scene's floors]
    #[arg(long, value_name = "X,Y,Z:X,Y,Z", value_parser = region, allow_hyphen_values = true, requires = "pvs")]
    pub pvs_region: Option<Aabb>,
    /// The width of a view cell [default: to suit the scene]
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| positive(text).map(f64::from), requires = "pvs")]
    pub pvs_cell: Option<f64>,
    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Files {
    /// Save the picture as a PNG file
    #[arg(short, long, value_name = "OUT.png")]
    pub output: Option<PathBuf>,
    /// Save the distance along the view axis as channel Z of an EXR file; 0 where nothing was drawn
    #[arg(long, value_name = "OUT.exr")]
    pub depth: Option<PathBuf>,
}

#[derive(Args, Clone)]
pub struct Options {
    /// A glTF, GLB, OBJ, PLY, STL or .cullet file, or `demo` for the built-in city
    pub scene: PathBuf,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = size)]
    pub size: UVec2,
    /// Where the camera stands, with +Y up [default: the file's camera, else the whole scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub eye: Option<DVec3>,
    /// What the camera faces [default: the scene's middle]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub target: Option<DVec3>,
    /// The vertical field of view [default: the file's, else 60]
    #[arg(long, value_name = "DEGREES", value_parser = field_of_view, conflicts_with = "ortho")]
    pub fov: Option<f32>,
    /// Use an orthographic camera that sees this height
    #[arg(long, value_name = "HEIGHT", value_parser = positive)]
    pub ortho: Option<f32>,
    /// The near plane's distance [default: the file's, else to suit the scene]
    #[arg(long, value_name = "D", allow_negative_numbers = true)]
    pub near: Option<f32>,
    /// The far plane's distance [default: the file's, else none]
    #[arg(long, value_name = "D", allow_negative_numbers = true)]
    pub far: Option<f32>,
    /// The frame to draw, save or verify; frame N is at N/60 s
    #[arg(long, value_name = "N", value_parser = frame_number())]
    pub frame: Option<u32>,
    /// How many frames to fly [default: the whole animation, else 240]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_FRAMES))]
    pub frames: Option<u32>,
    /// The error allowed for simplified meshes; 0 is full detail
    #[arg(long, value_name = "PIXELS", default_value_t = 1.0, value_parser = not_negative)]
    pub lod: f32,
    /// auto, indirect, mesh, compute or mixed
    #[arg(long, value_name = "PATH", default_value = "auto")]
    pub raster: Raster,
    /// default, none, or a comma-separated list from frustum, cone, triangle, hiz, bvh, pvs,
    /// software, queries and reproject
    #[arg(long, value_name = "LIST", default_value = "default")]
    pub cull: Culls,
    /// The most instances in the prepass of the reproject cull
    #[arg(long, value_name = "N", default_value_t = Settings::default().reproject_occluders)]
    pub occluders: u32,
    /// Let the sun cast shadows
    #[arg(long)]
    pub shadows: bool,
    /// shaded, clusters, triangles, instances, lod, overdraw, phase, raster, pyramid[:LEVEL],
    /// software, pvs or bounds
    #[arg(long, value_name = "NAME", default_value = "shaded")]
    pub view: Show,
    /// Draw clusters in an order that is the same on every run and replay
    #[arg(long)]
    pub deterministic: bool,
    /// On the indirect path, shade in one pass with no Z-prepass
    #[arg(long)]
    pub no_prepass: bool,
    /// Do not sort the hardware rasteriser's clusters front to back
    #[arg(long)]
    pub no_order: bool,
    /// A device's index, or part of its name
    #[arg(long, value_name = "DEVICE")]
    pub device: Option<String>,
    /// Run the Vulkan validation layers, and fail on any message
    #[arg(long)]
    pub validate: bool,
    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,
}

impl Options {
    pub fn device_options(&self) -> DeviceOptions {
        DeviceOptions { device: self.device.clone(), validate: self.validate, restrict: None }
    }

    pub fn settings(&self) -> Settings {
        Settings {
            raster: self.raster,
            culls: self.cull,
            lod_error_px: self.lod,
            prepass: !self.no_prepass,
            front_to_back: !self.no_order,
            shadows: self.shadows,
            show: self.view,
            frozen: None,
            deterministic: self.deterministic,
            reproject_occluders: self.occluders,
        }
    }
}

/// Options that cannot go together, or with this scene. Exits with 2, as clap's own errors do.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadUsage(pub String);

fn frame_number() -> clap::builder::RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(..MOST_FRAMES)
}

#[cfg(feature = "viewer")]
fn scale(text: &str) -> Result<f32, String> {
    let allowed = crate::viewer::SCALES;
    let expected = format!("from {} to {}", allowed.start(), allowed.end());
    number(text, |scale| allowed.contains(&scale), &expected)
}

fn size(text: &str) -> Result<UVec2, String> {
    let side =
        |side: &str| side.trim().parse().ok().filter(|side| (1..=MAX_SIZE_PX).contains(side));
    let size = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| {
        format!("expected a width and a height from 1 to {MAX_SIZE_PX}, as in 1920x1080")
    })
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|number| number.trim().parse().ok()).collect();
    let point = numbers.and_then(|numbers| <[f64; 3]>::try_from(numbers).ok()).map(DVec3::from);
    point
        .filter(|point| point.as_vec3().is_finite())
        .ok_or("expected three numbers, as in 0,1.7,-5")
}

fn region(text: &str) -> Result<Aabb, &'static str> {
    let (first, second) =
        text.split_once(':').ok_or("expected two corners, as in -50,0,-50:50,3,50")?;
    Ok(Aabb::around([point(first)?, point(second)?]))
}

fn number(text: &str, is_allowed: impl Fn(f32) -> bool, expected: &str) -> Result<f32, String> {
    let number =
        text.trim().parse().ok().filter(|&number: &f32| number.is_finite() && is_allowed(number));
    number.ok_or_else(|| format!("expected a number {expected}"))
}

fn field_of_view(text: &str) -> Result<f32, String> {
    number(text, |degrees| degrees > 0.0 && degrees < 180.0, "between 0 and 180")
}

fn positive(text: &str) -> Result<f32, String> {
    number(text, |number| number > 0.0, "above 0")
}

fn not_negative(text: &str) -> Result<f32, String> {
    number(text, |number| number >= 0.0, "of 0 or more")
}
