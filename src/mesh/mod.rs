//! From plain triangles to clusters in a level-of-detail hierarchy.
//!
//! `weld` cleans a [`SourceMesh`], `border` finds what must not move, `grid` rounds positions,
//! `lod` alternates `splitting`, `grouping` and `simplify`, whose results `lift` corrects.
//! `stored` rounds each cluster's attributes and adds its `strips` and `cone`, `encode` packs them,
//! and `assembly` joins the groups.

mod assembly;
mod bits;
mod border;
mod candidates;
mod cone;
mod decode;
mod disjoint_sets;
mod encode;
mod grid;
mod grouping;
mod growing;
mod lift;
mod lod;
mod numbering;
mod parallel;
mod patch;
mod regions;
mod shared;
mod simplify;
mod source;
mod splitting;
mod stored;
mod strips;
#[cfg(test)]
mod tests;
mod weld;

use rayon::prelude::*;

pub(crate) use assembly::{Assembly, Group};
pub(crate) use bits::{BitReader, BitWriter};
pub use decode::Surface;
pub(crate) use encode::lowest_bit;
pub(crate) use numbering::Renumbering;
#[cfg(feature = "import")]
pub(crate) use numbering::{number_keys, position_key};
pub use source::SourceMesh;
pub(crate) use stored::{
    StoredCluster, StoredVertex, code_triangles, decode_triangles, is_in_range,
};

use self::shared::Shared;
use crate::layout::{Cluster, LodGroup, LodLevel};
use crate::math::{Aabb, Sphere};

/// A mesh that is ready to draw: clusters of up to 128 triangles at every level of detail.
///
/// Clones share their geometry.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// Holds every level.
    pub(crate) bounds: Aabb,
    /// Holds every level too.
    pub(crate) sphere: Sphere,
    /// Holds every group's sphere.
    pub(crate) lod_sphere: Sphere,
    /// Finest first, as are the groups and clusters.
    pub(crate) levels: Shared<LodLevel>,
    pub(crate) groups: Shared<LodGroup>,
    pub(crate) clusters: Shared<Cluster>,
    pub(crate) words: Shared<u32>,
    pub(crate) triangle_count: u32,
    /// Of the surface at full detail.
    pub(crate) area: f32,
    has_extra_attributes: bool,
}

impl Mesh {
    /// Builds one mesh, on all cores.
    pub fn build(source: &SourceMesh) -> Self {
        Self::build_together(std::slice::from_ref(source), &|_| ()).swap_remove(0)
    }

    /// Builds meshes that may be parts of one surface. Where their open edges meet, no crack
    /// opens at any level of detail.
    ///
    /// `progress` is called from any thread with the share of the work just finished.
    pub fn build_together(sources: &[SourceMesh], progress: &(dyn Fn(f32) + Sync)) -> Vec<Self> {
        let total: usize = sources.iter().map(|source| source.triangles().len()).sum();
        // Each level has half the triangles of the one before, so all have twice the first.
        let simplified = |triangles: usize| progress(triangles as f32 / (2 * total) as f32);
        let mut welded: Vec<_> = sources.par_iter().map(weld::Welded::new).collect();
        border::mark(&mut welded);
        welded.into_par_iter().with_max_len(1).map(|mesh| lod::build(mesh, &simplified)).collect()
    }

    /// The triangles at full detail, without those that have no area.
    pub fn triangle_count(&self) -> u32 {
        self.triangle_count
    }

    /// The clusters of all levels together.
    pub fn cluster_count(&self) -> usize {
        self.clusters.len()
    }

    /// How many levels of detail there are.
    pub fn level_count(&self) -> usize {
        self.levels.len()
    }

    /// The memory that the mesh takes on the GPU, with all its levels and attributes.
    pub fn gpu_bytes(&self) -> usize {
        size_of_val(&self.levels[..])
            + size_of_val(&self.groups[..])
            + size_of_val(&self.clusters[..])
            + size_of_val(&self.words[..])
    }

    /// A box around every level of detail.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// Whether any vertex has a colour other than white, or a second UV that is not its first.
    pub(crate) fn has_extra_attributes(&self) -> bool {
        self.has_extra_attributes
    }
}
