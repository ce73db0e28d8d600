//! Culling on the CPU. Nothing here needs a GPU.

mod bvh;
mod markers;
mod occlusion;
mod pvs;

pub use bvh::{Bvh, BvhEdit, InFrustum};
pub use markers::{Marker, ScreenPoint, project_markers};
pub use occlusion::{Occluder, OccluderCounts, OccluderMesh, OcclusionCuller, OcclusionOptions};
pub use pvs::{Player, Pvs, PvsCell, PvsOptions};
