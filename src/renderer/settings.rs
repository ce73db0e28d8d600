//! The choices that can change from one frame to the next.

use std::fmt;
use std::str::FromStr;

use crate::error::Error;
use crate::gpu::Capabilities;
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
    };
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
            match name.trim().to_ascii_lowercase().as_str() {
                "none" => {}
                "default" => {
                    culls = Self { bvh: culls.bvh, queries: culls.queries, ..Self::default() }
                }
                "frustum" => culls.frustum = true,
                "cone" => culls.cone = true,
                "triangle" => culls.triangle = true,
                "hiz" => culls.hiz = true,
                "queries" => culls.queries = true,
                "bvh" => culls.bvh = true,
                _ => {
                    let known = "default, none, frustum, cone, triangle, hiz, bvh and queries";
                    return Err(Error::Invalid(format!(
                        "there is no cull {name:?}; there are {known}"
                    )));
                }
            }
        }
        Ok(culls)
    }
}

/// How a frame is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The raster path.
    pub raster: Raster,
    /// The culls.
    pub culls: Culls,
    /// How far a simplified surface may be from the real one; 0 draws full detail.
    pub lod_error_px: f32,
    /// Whether [`Raster::Indirect`] draws depth first, and so shades each pixel once.
    pub prepass: bool,
    /// Whether the hardware rasteriser gets its clusters roughly front to back.
    pub front_to_back: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            raster: Raster::Auto,
            culls: Culls::default(),
            lod_error_px: 1.0,
            prepass: true,
            front_to_back: true,
        }
    }
}
