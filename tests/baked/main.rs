//! `.cullet` files give back what was saved, and refuse what was not.

mod bad_input;
mod files;
mod round_trip;
mod sample;
mod version_1;

#[allow(dead_code, reason = "shared with the renderer's tests")]
#[path = "../render/rig.rs"]
mod rig;
