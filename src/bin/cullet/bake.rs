//! `cullet bake`

use anyhow::{Context, Result};
use cullet::scene::demo;
use cullet::visibility::{Pvs, PvsOptions};
use serde_json::json;

use crate::args::Bake;
use crate::{files, load, report};

pub fn run(options: &Bake) -> Result<()> {
    let content = load::open_aloud(&options.scene)?;
    // Baking a baked file again, to add a PVS, loses nothing.
    let is_baked = matches!(content, load::Content::Baked(_));
    files::check_outputs((!is_baked).then_some(&options.scene), [&options.output])?;
    let mut baked = content.build_aloud(demo::Scale::Full)?;
    if options.pvs {
        let pvs = PvsOptions {
            region: options.pvs_region,
            cell_size: options.pvs_cell,
            ..PvsOptions::default()
        };
        let pvs = Pvs::bake(&baked.scene, &pvs, &report::shares("baking the PVS"));
        baked.pvs = Some(pvs.with_context(|| options.scene.display().to_string())?);
    }
    baked.save(&options.output)?;

    let results = json!({
        "bytes": std::fs::metadata(&options.output)?.len(),
        "mesh_triangles": baked.source.mesh_triangle_count,
        "instances": baked.scene.instances().len(),
        "pvs_cells": baked.pvs.as_ref().map(Pvs::cell_count),
    });
    report::print(&results, options.json)
}
