//! glTF 2.0 and GLB.

mod accessor;
mod buffers;
mod container;
mod draco;
mod flight;
mod materials;
mod nodes;
mod primitives;
mod rig;
mod schema;
mod shape;
mod skin;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap};

use super::files::Folder;
use super::threads::try_map;
use super::warnings::Warnings;
use super::{Result, cause, expansion, require};
use crate::Error;
use crate::scene::{Instance, MAX_INSTANCES, MaterialId, MeshId, Rider, SourceScene};
use buffers::Buffers;
use materials::Look;
use nodes::Copies;
use rig::Rig;
use schema::{Document, item};
use shape::{Posing, Shape};
use skin::Skin;

const EXTENSIONS: [&str; 10] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
];

/// A glTF mesh, and the node that gives it a pose of its own, if one does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Posed {
    mesh: usize,
    node: Option<usize>,
}

/// A primitive that has triangles.
struct Part {
    shape: Shape,
    look: Look,
}

pub fn import(bytes: &[u8], folder: &Folder, warnings: &mut Warnings) -> Result<SourceScene> {
    let (document, binary_chunk) = container::parse(bytes)?;
    check_features(&document, warnings)?;
    let buffers = Buffers::new(&document, binary_chunk, folder)?;
    let world_from_nodes = nodes::world_from_nodes(&document)?;
    let placed = nodes::place_scene(&document)?;

    let (mut parts, mut skins) = (BTreeMap::new(), HashMap::new());
    let (mut holders, mut instance_count) = (Vec::new(), 0_usize);
    for (holder, index) in placed.iter().map(|placed| placed.node).enumerate() {
        let (node, at_node) = (&document.nodes[index], |cause| cause!("node {index}: {cause}"));
        let Some(mesh) = node.mesh else { continue };
        let posed =
            Posed { mesh, node: (node.skin.is_some() || node.weights.is_some()).then_some(index) };
        if let Entry::Vacant(new) = parts.entry(posed) {
            let parts = parts_of(&document, posed, warnings);
            new.insert(parts.map_err(|cause| cause!("mesh {mesh}: {cause}"))?);
        }
        if let Some(skin) = node.skin {
            skins.insert(
                index,
                Skin::new(&buffers, skin, index, &world_from_nodes).map_err(at_node)?,
            );
        }
        let copies = Copies::of(&buffers, node).map_err(at_node)?;
        instance_count =
            instance_count.saturating_add(copies.count.saturating_mul(parts[&posed].len()));
        holders.push((holder, posed, copies));
    }
    Error::check_limit("instances", instance_count as u64, MAX_INSTANCES as u64)?;

    let mut scene = SourceScene::default();
    let drawn = add_parts(&buffers, &parts, &skins, &mut scene, warnings)?;
    // A skinned mesh follows its joints, not its node.
    let is_rigid = |&holder: &usize| !skins.contains_key(&placed[holder].node);
    let mut rig = Rig::new(&buffers, &placed, holders.iter().map(|held| held.0).filter(is_rigid))?;
    for (holder, posed, copies) in holders {
        let (node, mount) = (placed[holder].node, rig.mounts[holder]);
        let (world_from_node, joint) = match skins.get(&node) {
            Some(skin) => (skin.world_from_mesh, None),
            None => (placed[holder].world_from_node, mount.joint),
        };
        for &(mesh, material) in &drawn[&posed] {
            for node_from_mesh in (0..copies.count).map(|copy| copies.node_from_copy(copy)) {
                let world_from_mesh = world_from_node * node_from_mesh;
                let added = scene.add_instance(Instance { mesh, material, world_from_mesh });
                let instance = added.map_err(|error| cause!("node {node}: {error}"))?;
                if let Some(joint) = joint {
                    let joint_from_mesh = mount.joint_from_node * node_from_mesh;
                    rig.animation.add_rider(Rider { instance, joint, joint_from_mesh })?;
                }
            }
        }
    }
    scene.animation = rig.animation;
    scene.flight = flight::read(&buffers, &placed, warnings)?;
    Ok(scene)
}

/// Refuses a file that cannot be shown, and warns of what is not shown of one that can.
fn check_features(document: &Document, warnings: &mut Warnings) -> Result<()> {
    let is_read = |name: &String| EXTENSIONS.contains(&name.as_str());
    for name in &document.extensions_required {
        require!(is_read(name), "it needs the extension {name:?}, which cullet does not read");
    }
    for name in document.extensions_used.iter().filter(|name| !is_read(name)) {
        warnings.add(format!("the extension {name:?} is ignored"));
    }
    if let count @ 2.. = document.scenes.len() {
        let shown = document.scene.unwrap_or(0);
        warnings.add(format!("of its {count} scenes only the default, scene {shown}, is drawn"));
    }
    let mut channels = document.animations.iter().flat_map(|animation| &animation.channels);
    if channels.any(|channel| channel.target.path == "weights" || !document.skins.is_empty()) {
        warnings.add("skins and morph targets stay in their default pose");
    }
    Ok(())
}

fn parts_of(document: &Document, posed: Posed, warnings: &mut Warnings) -> Result<Vec<Part>> {
    let mesh = item(&document.meshes, posed.mesh, "mesh")?;
    let own_weights = posed.node.and_then(|node| document.nodes[node].weights.as_ref());
    let posing = Posing {
        morph_weights: own_weights.unwrap_or(&mesh.weights),
        skinned_node: posed.node.filter(|&node| document.nodes[node].skin.is_some()),
    };
    let mut parts = Vec::new();
    for primitive in &mesh.primitives {
        let (look, uv_sets) = match primitive.material {
            Some(index) => {
                let material = item(&document.materials, index, "material")?;
                (Look::Material(index), materials::uv_sets(material))
            }
            None if primitive.attributes.contains_key("COLOR_0") => (Look::Painted, [None; 2]),
            None => (Look::Plain, [None; 2]),
        };
        let shape = Shape::of(document, primitive, uv_sets, posing, warnings)?;
        parts.extend(shape.map(|shape| Part { shape, look }));
    }
    Ok(parts)
}

/// Adds the meshes and materials of each glTF mesh's parts to `scene`.
fn add_parts(
    buffers: &Buffers,
    parts: &BTreeMap<Posed, Vec<Part>>,
    skins: &HashMap<usize, Skin>,
    scene: &mut SourceScene,
    warnings: &mut Warnings,
) -> Result<BTreeMap<Posed, Vec<(MeshId, MaterialId)>>> {
    let all_parts =
        || parts.iter().flat_map(|(posed, parts)| parts.iter().map(|part| (posed.mesh, part)));
    let mut seen = foldhash::HashSet::default();
    let shapes: Vec<_> = all_parts()
        .map(|(mesh, part)| (mesh, &part.shape))
        .filter(|(_, shape)| seen.insert(*shape))
        .collect();
    // Any number of meshes may each make their own copy of one large accessor.
    let sizes = try_map(&shapes, |&(mesh, shape)| {
        primitives::triangle_bytes(buffers, shape).map_err(|cause| cause!("mesh {mesh}: {cause}"))
    })?;
    let sizes = sizes.into_iter().map(|bytes| [0, bytes]).chain([[buffers.bytes_read(), 0]]);
    expansion::check("meshes", sizes)?;
    let read = |&(mesh, shape): &(usize, &Shape)| {
        let skin = shape.skinned_node.map(|node| &skins[&node]);
        primitives::read(buffers, shape, skin).map_err(|cause| cause!("mesh {mesh}: {cause}"))
    };
    let mut meshes = foldhash::HashMap::default();
    for (&(_, shape), mesh) in shapes.iter().zip(try_map(&shapes, read)?) {
        meshes.insert(shape, scene.add_mesh(mesh));
    }
    let looks = all_parts().map(|(_, part)| part.look).collect();
    let materials = materials::add(buffers, &looks, scene, warnings)?;
    let handles = |part: &Part| (meshes[&part.shape], materials[&part.look]);
    Ok(parts.iter().map(|(&posed, parts)| (posed, parts.iter().map(handles).collect())).collect())
}
