//! `cullet info`

use anyhow::Result;
use cullet::scene::demo;
use serde_json::json;

use crate::args::Options;
use crate::{report, stage};

pub fn run(options: &Options) -> Result<()> {
    let scene = stage::import(&options.scene)?.map_or_else(|| demo::city(demo::Scale::Full), Ok)?;
    let bounds = scene.bounds();
    let [min, max] = [bounds.min, bounds.max]
        .map(|corner| if bounds.is_empty() { [0.0; 3] } else { corner.to_array() });
    let results = json!({
        "triangles": scene.triangle_count(),
        "instances": scene.instances().len(),
        "bounds": { "min": min, "max": max },
        "meshes": scene.meshes().len(),
        "mesh_triangles": scene.meshes().iter().map(|mesh| mesh.triangles().len()).sum::<usize>(),
        "materials": scene.materials().len(),
        "textures": scene.textures().len(),
        "camera_frames": scene.flight.len(),
    });
    report::print(&results, options.json)
}
