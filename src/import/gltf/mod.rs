//! glTF 2.0 and GLB.

mod accessor;
mod buffers;
mod container;
mod flight;
mod materials;
mod nodes;
mod primitives;
mod schema;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use rayon::prelude::*;

use super::{Imported, Result, cause, require};
use crate::Error;
use crate::scene::{Instance, MAX_INSTANCES, MaterialId, MeshId, SourceScene};
use buffers::Buffers;
use nodes::Copies;
use primitives::Shape;
use schema::{Document, item};

const EXTENSIONS: [&str; 5] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
];

/// Each sentence once.
#[derive(Default)]
struct Warnings(BTreeSet<String>);

impl Warnings {
    fn add(&mut self, warning: impl Into<String>) {
        self.0.insert(warning.into());
    }
}

/// A primitive that has triangles.
struct Part {
    shape: Shape,
    material: Option<usize>,
}

pub(super) fn import(bytes: &[u8], folder: &Path) -> Result<Imported> {
    let (document, binary_chunk) = container::parse(bytes)?;
    for name in &document.extensions_required {
        require!(
            EXTENSIONS.contains(&name.as_str()),
            "it needs the extension {name:?}, which cullet does not read"
        );
    }
    let buffers = Buffers::new(&document, binary_chunk, folder);
    let placed = nodes::place(&document)?;
    let (mut scene, mut warnings) = (SourceScene::default(), Warnings::default());

    let (mut parts, mut holders, mut instance_count) = (BTreeMap::new(), Vec::new(), 0_usize);
    for holder in &placed {
        let node = &document.nodes[holder.node];
        let Some(mesh) = node.mesh else { continue };
        if let std::collections::btree_map::Entry::Vacant(new) = parts.entry(mesh) {
            new.insert(
                parts_of(&document, mesh, &mut warnings)
                    .map_err(|cause| cause!("mesh {mesh}: {cause}"))?,
            );
        }
        if node.skin.is_some() {
            warnings.add("skins are not applied");
        }
        let copies =
            Copies::of(&buffers, node).map_err(|cause| cause!("node {}: {cause}", holder.node))?;
        instance_count =
            instance_count.saturating_add(copies.count.saturating_mul(parts[&mesh].len()));
        holders.push((holder, mesh, copies));
    }
    Error::check_limit("instances", instance_count as u64, MAX_INSTANCES as u64)?;

    let drawn = add_parts(&buffers, &parts, &mut scene, &mut warnings)?;
    for (holder, mesh, copies) in holders {
        for &(mesh, material) in &drawn[&mesh] {
            for copy in 0..copies.count {
                let world_from_mesh = holder.world_from_node * copies.node_from_copy(copy);
                let added = scene.add_instance(Instance { mesh, material, world_from_mesh });
                added.map_err(|error| cause!("node {}: {error}", holder.node))?;
            }
        }
    }
    scene.flight = flight::read(&buffers, &placed, &mut warnings)?;
    Ok(Imported { scene, warnings: warnings.0.into_iter().collect() })
}

fn parts_of(document: &Document, mesh: usize, warnings: &mut Warnings) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for primitive in &item(&document.meshes, mesh, "mesh")?.primitives {
        let material = primitive
            .material
            .map(|index| item(&document.materials, index, "material"))
            .transpose()?;
        match Shape::of(primitive, material.and_then(materials::uv_source))? {
            Some(shape) => parts.push(Part { shape, material: primitive.material }),
            None => warnings.add("points, lines and primitives without positions are left out"),
        }
        if !primitive.targets.is_empty() {
            warnings.add("morph targets are not applied");
        }
        if primitive.attributes.contains_key("COLOR_0") {
            warnings.add("vertex colours are not applied");
        }
    }
    Ok(parts)
}

/// Adds the meshes and materials of each glTF mesh's parts to `scene`.
fn add_parts(
    buffers: &Buffers,
    parts: &BTreeMap<usize, Vec<Part>>,
    scene: &mut SourceScene,
    warnings: &mut Warnings,
) -> Result<HashMap<usize, Vec<(MeshId, MaterialId)>>> {
    let all_parts =
        || parts.iter().flat_map(|(&mesh, parts)| parts.iter().map(move |part| (mesh, part)));
    let mut seen = std::collections::HashSet::new();
    let shapes: Vec<_> = all_parts()
        .map(|(mesh, part)| (mesh, &part.shape))
        .filter(|(_, shape)| seen.insert(*shape))
        .collect();
    let read = |&(mesh, shape): &(usize, &Shape)| {
        shape.read(buffers).map_err(|cause| cause!("mesh {mesh}: {cause}"))
    };
    let mut meshes = HashMap::new();
    for (&(_, shape), mesh) in shapes.iter().zip(shapes.par_iter().map(read).collect::<Vec<_>>()) {
        meshes.insert(shape, scene.add_mesh(mesh?));
    }
    let materials = materials::add(
        buffers,
        &all_parts().map(|(_, part)| part.material).collect(),
        scene,
        warnings,
    )?;
    let handles = |part: &Part| (meshes[&part.shape], materials[&part.material]);
    Ok(parts.iter().map(|(&mesh, parts)| (mesh, parts.iter().map(handles).collect())).collect())
}
