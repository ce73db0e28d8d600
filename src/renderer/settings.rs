//! The choices that can change from one frame to the next.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, ensure};
use crate::gpu::Capabilities;
use crate::layout;
use crate::math::Camera;
use crate::passes::Rasterisers;

/// How triangles become pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Raster {
    /// The fastest of the others, as [`Renderer::calibrate`](super::Renderer::calibrate) found it.
    #[default]
    Auto,
    /// Triangles culled in compute, drawn by multi-draw-indirect-count and shaded forward.
    Indirect,
    /// Mesh shaders cull and draw triangle IDs, which a compute pass shades.
    Mesh,
    /// A compute rasteriser fills a visibility buffer, which a compute pass shades.
    Compute,
    /// Compute rasterises clusters of small triangles, and the hardware the rest.
    Mixed,
}

impl Raster {
    /// Every path but [`Self::Auto`].
    pub const FIXED: [Self; 4] = [Self::Indirect, Self::Mesh, Self::Compute, Self::Mixed];

    /// What the path needs and a device lacks, if anything.
    pub fn missing_feature(self, capabilities: &Capabilities) -> Option<&'static str> {
        match self {
            Self::Mesh if !capabilities.mesh_shaders => Some("VK_EXT_mesh_shader"),
            Self::Compute | Self::Mixed if !capabilities.compute_raster => {
                Some("shaderBufferInt64Atomics")
            }
            _ => None,
        }
    }

    pub(super) fn rasterisers(self) -> Rasterisers {
        Rasterisers {
            hardware: self != Self::Compute,
            compute: matches!(self, Self::Compute | Self::Mixed),
            hardware_ids: matches!(self, Self::Mesh | Self::Mixed),
        }
    }
}

impl fmt::Display for Raster {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Raster {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut all = [Self::Auto].into_iter().chain(Self::FIXED);
        let unknown = || Error::Invalid("expected auto, indirect, mesh, compute or mixed".into());
        all.find(|raster| raster.to_string().eq_ignore_ascii_case(name)).ok_or_else(unknown)
    }
}

/// Which culls run. None of them changes the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Culls {
    /// Instances and clusters outside the view.
    pub frustum: bool,
    /// Clusters that face away.
    pub cone: bool,
    /// Triangles that face away or are off the screen, and anything that covers no sample.
    pub triangle: bool,
    /// Anything behind what is already drawn, in two phases.
    pub hiz: bool,
    /// Instances outside the view, on the CPU, before the GPU sees any. Off by default.
    pub bvh: bool,
    /// Groups of instances whose boxes a native occlusion query finds hidden. Off by default.
    pub queries: bool,
    /// On the CPU, instances behind the largest occluders near the camera. Off by default.
    pub software: bool,
    /// On the CPU, static instances that the scene's [PVS](super::GpuScene::set_pvs) says cannot be seen
    /// from the camera's cell. Being sampled, it alone may miss a few pixels. Off by default.
    pub pvs: bool,
    /// As `hiz`, but the early phase's guess comes from a prepass of the largest occluders and the
    /// last frame's depth, reprojected. Off by default.
    pub reproject: bool,
}

impl Culls {
    /// Draws everything.
    pub const NONE: Self = Self {
        frustum: false,
        cone: false,
        triangle: false,
        hiz: false,
        bvh: false,
        queries: false,
        software: false,
        pvs: false,
        reproject: false,
    };

    /// Each cull's name, and its switch.
    pub fn switches(&mut self) -> [(&'static str, &mut bool); 9] {
        [
            ("frustum", &mut self.frustum),
            ("cone", &mut self.cone),
            ("triangle", &mut self.triangle),
            ("hiz", &mut self.hiz),
            ("bvh", &mut self.bvh),
            ("pvs", &mut self.pvs),
            ("software", &mut self.software),
            ("queries", &mut self.queries),
            ("reproject", &mut self.reproject),
        ]
    }

    pub(super) fn uses_pyramid(self) -> bool {
        self.hiz || self.reproject
    }
}

impl Default for Culls {
    fn default() -> Self {
        Self { frustum: true, cone: true, triangle: true, hiz: true, ..Self::NONE }
    }
}

impl FromStr for Culls {
    type Err = Error;

    /// Reads a comma-separated list of the fields' names, `default` and `none`.
    fn from_str(list: &str) -> Result<Self, Error> {
        let mut culls = Self::NONE;
        for name in list.split(',') {
            let name = name.trim().to_ascii_lowercase();
            let mut default = Self::default();
            let mut is_known = name == "none" || name == "default";
            for ((own, switch), (_, by_default)) in
                culls.switches().into_iter().zip(default.switches())
            {
                *switch |= own == name || (name == "default" && *by_default);
                is_known |= own == name;
            }
            let names = default.switches().map(|(name, _)| name).join(", ");
            ensure!(is_known, "there is no cull {name:?}; there are default, none, {names}");
        }
        Ok(culls)
    }
}

/// What a picture shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Show {
    /// The scene, lit.
    #[default]
    Shaded,
    /// Nothing: there is only depth and, on any path but `indirect`, the visibility buffer.
    DepthOnly,
    /// A colour for each cluster.
    Clusters,
    /// A colour for each triangle.
    Triangles,
    /// A colour for each instance.
    Instances,
    /// The level of detail, from red for full detail through yellow and green to blue.
    Lod,
    /// How many layers of kept clusters cover each pixel: blue up to 3, magenta at 8, white from 24.
    Overdraw,
    /// Blue for the early phase, and orange for the late.
    Phase,
    /// Blue for the compute rasteriser, and orange for the hardware.
    Rasteriser,
    /// A level of the depth pyramid; level 0 has a texel for 2x2 pixels.
    Pyramid(u8),
    /// The buffer of the `software` cull.
    Occluders,
    /// The PVS's cells near the camera, with the culling camera's own in orange.
    PvsCells,
    /// The boxes of instances whose groups were kept.
    Bounds,
}

impl Show {
    /// All that have a picture, by name.
    pub const NAMED: [(&str, Self); 12] = [
        ("shaded", Self::Shaded),
        ("clusters", Self::Clusters),
        ("triangles", Self::Triangles),
        ("instances", Self::Instances),
        ("lod", Self::Lod),
        ("overdraw", Self::Overdraw),
        ("phase", Self::Phase),
        ("raster", Self::Rasteriser),
        ("pyramid", Self::Pyramid(2)),
        ("software", Self::Occluders),
        ("pvs", Self::PvsCells),
        ("bounds", Self::Bounds),
    ];

    pub(super) fn tint(self) -> Option<u32> {
        match self {
            Self::Clusters => Some(layout::TINT_CLUSTER),
            Self::Triangles => Some(layout::TINT_TRIANGLE),
            Self::Instances => Some(layout::TINT_INSTANCE),
            Self::Lod => Some(layout::TINT_LOD),
            Self::Phase => Some(layout::TINT_PHASE),
            Self::Rasteriser => Some(layout::TINT_RASTERISER),
            _ => None,
        }
    }
}

impl FromStr for Show {
    type Err = Error;

    /// Reads one of [`Self::NAMED`], or `pyramid:LEVEL`.
    fn from_str(name: &str) -> Result<Self, Error> {
        let name = name.trim().to_ascii_lowercase();
        let level = name.strip_prefix("pyramid:").and_then(|level| level.parse().ok());
        let named = || Self::NAMED.iter().find(|(own, _)| *own == name).map(|(_, show)| *show);
        level.map(Self::Pyramid).or_else(named).ok_or_else(|| {
            let names = Self::NAMED.map(|(name, _)| name).join(", ");
            Error::Invalid(format!("expected {names} or pyramid:LEVEL"))
        })
    }
}

/// How a frame is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The raster path.
    pub raster: Raster,
    /// The culls.
    pub culls: Culls,
    /// How far a simplified surface may be from the real one; 0 draws full detail. A small view
    /// [uses less](crate::math::drawn_error_px).
    pub lod_error_px: f32,
    /// Whether [`Raster::Indirect`] draws depth first, and so shades each pixel once.
    pub prepass: bool,
    /// Whether the hardware rasteriser gets its clusters roughly front to back.
    pub front_to_back: bool,
    /// Whether the sun casts shadows, from up to four cascades.
    pub shadows: bool,
    /// What the picture shows.
    pub show: Show,
    /// Culls and picks detail for this camera, and shows what is left from the shot's own.
    pub frozen: Option<Camera>,
    /// Whether clusters are drawn in an order that is the same on every run and every replay.
    pub deterministic: bool,
    /// The most instances in the prepass of the `reproject` cull.
    pub reproject_occluders: u32,
}

impl Settings {
    pub(super) fn has_shadows(&self) -> bool {
        self.shadows && self.show != Show::DepthOnly
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            raster: Raster::Auto,
            culls: Culls::default(),
            lod_error_px: 1.0,
            prepass: true,
            front_to_back: true,
            shadows: false,
            show: Show::Shaded,
            frozen: None,
            deterministic: false,
            reproject_occluders: 300,
        }
    }
}
