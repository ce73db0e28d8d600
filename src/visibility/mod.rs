//! Culling on the CPU. Nothing here needs a GPU.

mod bvh;

pub use bvh::{Bvh, BvhEdit, InFrustum};
