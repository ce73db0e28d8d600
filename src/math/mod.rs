//! Bounds, cameras and the error of detail. The world is right-handed with +Y up; depth is reversed.

mod bits;
mod bounds;
mod camera;
mod detail;
mod frustum;
mod neighbours;

pub(crate) use bits::set_bits;
pub use bounds::Aabb;
pub(crate) use bounds::{Sphere, largest_stretch};
pub use camera::{Camera, Lens, Projection};
pub use detail::drawn_error_px;
pub use frustum::Frustum;
pub(crate) use neighbours::gather_neighbours;
