//! Files in and out: the readers, the command line, and third-party models.

mod bad_input;
mod commands;
mod fixture;
mod fuzz;
mod gltf;
mod gltf_materials;
mod gltf_motion;
mod models;
mod normals;
mod obj;
mod ply_stl;
mod samples;
mod saving;
