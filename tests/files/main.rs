//! Files in and out: the glTF reader, the command line, and third-party models.

mod commands;
mod fixture;
mod gltf;
mod models;
