//! Culling on the CPU. Nothing here needs a GPU.

mod bvh;
mod markers;

pub use bvh::{Bvh, BvhEdit, InFrustum};
pub use markers::{Marker, ScreenPoint, project_markers};
