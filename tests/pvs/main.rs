//! Potentially visible sets, checked against rays. None of this needs a GPU.

#[allow(dead_code)]
#[path = "../../benches/pvs/accuracy.rs"]
mod accuracy;
mod bytes;
mod layout;
mod rig;
#[allow(dead_code)]
#[path = "../../benches/pvs/scenes.rs"]
mod scenes;
mod server;
#[allow(dead_code)]
#[path = "../render/shapes.rs"]
mod shapes;
mod sight;
#[path = "../../benches/pvs/truth.rs"]
mod truth;
