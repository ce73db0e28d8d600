//! Pictures from the library, on lavapipe under the validation layers.
//!
//! `CULLET_TEST_DEVICE` picks another device, and `CULLET_TEST_NO_VALIDATION` runs without the layers.

mod capacity;
mod detail;
mod frames;
mod ground_truth;
mod markers;
mod occlusion;
mod queries;
mod random;
mod ray_cast;
mod rig;
mod shading;
mod shapes;
mod transforms;
