//! `cullet info`

use anyhow::Result;
use cullet::baked::SourceSummary;
use cullet::scene::{Scene, demo};
use cullet::visibility::Pvs;
use serde_json::{Value, json};

use crate::args::Options;
use crate::load::{self, Content};
use crate::report;

pub fn run(options: &Options) -> Result<()> {
    let of_source = |scene| describe(&scene, SourceSummary::of(&scene), None);
    let results = match load::open_aloud(&options.scene)? {
        Content::Demo => of_source(demo::city(demo::Scale::Full)?),
        Content::Source(scene) => of_source(*scene),
        Content::Baked(baked) => describe(&baked.scene, baked.source, baked.pvs.as_ref()),
    };
    report::print(&results, options.json)
}

fn describe<M>(scene: &Scene<M>, source: SourceSummary, pvs: Option<&Pvs>) -> Value {
    let bounds = source.bounds;
    let [min, max] = [bounds.min, bounds.max]
        .map(|corner| if bounds.is_empty() { [0.0; 3] } else { corner.to_array() });
    json!({
        "triangles": source.triangle_count,
        "instances": scene.instances().len(),
        "bounds": { "min": min, "max": max },
        "meshes": scene.meshes().len(),
        "mesh_triangles": source.mesh_triangle_count,
        "materials": scene.materials().len(),
        "textures": scene.textures().len(),
        "camera_frames": scene.flight.len(),
        "moving_instances": scene.animation.riders().len(),
        "pvs_cells": pvs.map(Pvs::cell_count),
    })
}
