//! Pictures from the library, on lavapipe under the validation layers.
//!
//! `CULLET_TEST_DEVICE` picks another device, and `CULLET_TEST_NO_VALIDATION` runs without the layers.

mod blending;
mod capacity;
mod changes;
mod churn;
mod detail;
mod faults;
mod frames;
mod ground_truth;
mod inspection;
mod markers;
mod materials;
mod minimums;
mod occlusion;
mod queries;
mod random;
mod ray_cast;
mod rig;
mod shading;
mod shadows;
mod shapes;
mod techniques;
mod transforms;
