//! Software occlusion culling, against the pictures that the renderer draws on lavapipe.

mod api;
mod pitfalls;
mod random;
mod stage;

#[allow(dead_code, reason = "shared with the renderer's tests")]
#[path = "../render/rig.rs"]
mod rig;
#[allow(dead_code, reason = "shared with the renderer's tests")]
#[path = "../render/shapes.rs"]
mod shapes;
