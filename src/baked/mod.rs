//! The `.cullet` file: a scene that is built once, and then only loaded.
//!
//! ```no_run
//! # fn main() -> Result<(), cullet::baked::FileError> {
//! # let source = cullet::scene::SourceScene::default();
//! use cullet::baked::Baked;
//!
//! Baked::build(source, &|_| ()).save("town.cullet")?;
//! let scene = Baked::load("town.cullet")?.scene;
//! # Ok(())
//! # }
//! ```
//!
//! `docs/baked.md` gives the layout.

mod channel;
mod clusters;
mod container;
mod error;
mod fields;
mod file;
mod materials;
mod meshes;
mod motion;
mod packed;
mod sections;

pub use container::{MAGIC, VERSION, is_baked};
pub use error::{Cause, FileError};

use crate::math::Aabb;
use crate::scene::{Scene, SourceScene};

/// What a `.cullet` file holds.
#[derive(Clone, Debug)]
pub struct Baked {
    /// Ready to draw. After loading it gives the same pictures, bit for bit, and has the same handles.
    pub scene: Scene,
    /// What building lost of the source.
    pub source: SourceSummary,
    /// The potentially visible sets, if they were baked.
    pub pvs: Option<Vec<u8>>,
}

impl Baked {
    /// Sums up the source and builds it, without a PVS. `progress` is as in [`SourceScene::build`].
    pub fn build(source: SourceScene, progress: &(dyn Fn(f32) + Sync)) -> Self {
        Self { source: SourceSummary::of(&source), scene: source.build(progress), pvs: None }
    }
}

/// The figures of a source scene that its built meshes no longer give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SourceSummary {
    /// [`SourceScene::triangle_count`].
    pub triangle_count: u64,
    /// The triangles of each mesh, counted once.
    pub mesh_triangle_count: u64,
    /// [`SourceScene::bounds`].
    pub bounds: Aabb,
}

impl SourceSummary {
    /// Measures a scene.
    pub fn of(scene: &SourceScene) -> Self {
        let mesh_triangles = scene.meshes().iter().map(|mesh| mesh.triangles().len() as u64);
        Self {
            triangle_count: scene.triangle_count(),
            mesh_triangle_count: mesh_triangles.sum(),
            bounds: scene.bounds(),
        }
    }
}
