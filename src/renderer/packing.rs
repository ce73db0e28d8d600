//! Lays a scene out as the arrays that shaders read.

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::layout::{
    self, CLASS_DOUBLE_SIDED, CLASS_MASKED, INSTANCE_GROUP_SIZE, INSTANCE_MATERIAL_SHIFT,
    INSTANCE_MIRRORED, NONE, TRANSLATION_LOW_BITS, TRANSLATION_LOW_SHIFT,
};
use crate::math::{Aabb, largest_stretch};
use crate::mesh::Mesh;
use crate::scene::{Instance, Material, Scene, TextureId};
use crate::visibility::Bvh;

/// All meshes, end to end.
#[derive(Default)]
pub(super) struct PackedMeshes {
    pub meshes: Vec<layout::Mesh>,
    pub levels: Vec<layout::LodLevel>,
    pub groups: Vec<layout::LodGroup>,
    pub clusters: Vec<layout::Cluster>,
    pub words: Vec<u32>,
}

impl PackedMeshes {
    pub fn new(meshes: &[Mesh]) -> Result<Self> {
        let bytes = meshes.iter().map(|mesh| mesh.gpu_bytes() as u64).sum();
        Error::check_limit("bytes of geometry", bytes, u32::MAX.into())?;
        let mut packed = Self::default();
        meshes.iter().for_each(|mesh| packed.push(mesh));
        // A field is read with the word after it, and a field of no bits may start at the very end.
        packed.words.extend([0, 0]);
        Ok(packed)
    }

    fn push(&mut self, mesh: &Mesh) {
        let [level, group, cluster, word] =
            [self.levels.len(), self.groups.len(), self.clusters.len(), self.words.len()]
                .map(|n| n as u32);
        let (center, half_extent) = mesh.bounds.to_f32();
        self.meshes.push(layout::Mesh {
            lod_sphere: mesh.lod_sphere.to_vec4(),
            center,
            first_level: level,
            half_extent,
            last_level: level + mesh.levels.len() as u32,
            unused: Vec3::ZERO,
            radius: (mesh.sphere.radius + mesh.sphere.center.distance(center)).next_up(),
        });
        let start = bytemuck::Zeroable::zeroed();
        self.levels.extend([&start].into_iter().chain(&mesh.levels).map(|&level| {
            layout::LodLevel {
                group_end: level.group_end + group,
                cluster_end: level.cluster_end + cluster,
                ..level
            }
        }));
        self.groups.extend(
            mesh.groups
                .iter()
                .map(|&g| layout::LodGroup { first_cluster: g.first_cluster + cluster, ..g }),
        );
        self.clusters.extend(mesh.clusters.iter().map(|&c| layout::Cluster {
            first_word: c.first_word + word,
            lod_group: c.lod_group + group,
            finer_group: if c.finer_group == NONE { NONE } else { c.finer_group + group },
            ..c
        }));
        self.words.extend_from_slice(&mesh.words);
    }
}

/// The instances that can be seen at all, in groups of neighbours.
pub(super) struct PackedInstances {
    pub instances: Vec<layout::Instance>,
    pub groups: Vec<layout::InstanceGroup>,
    /// Its order is theirs, so its result is a word of bits for each group.
    pub bvh: Bvh,
}

const GROUP_SIZE: usize = INSTANCE_GROUP_SIZE as usize;

impl PackedInstances {
    pub fn new(scene: &Scene) -> Result<Self> {
        let boxes: Vec<_> =
            scene.instances().par_iter().map(|instance| world_bounds(scene, instance)).collect();
        let bvh = Bvh::new(&boxes)?;
        let instance = |index: &u32| &scene.instances()[*index as usize];
        let enclose = |members: &[u32]| {
            let bounds =
                members.iter().map(|&index| boxes[index as usize]).fold(Aabb::EMPTY, Aabb::union);
            let (center, half_extent) = bounds.to_f32();
            let cover = members.iter().map(|index| cover(scene, instance(index))).sum();
            layout::InstanceGroup {
                center,
                members: NONE >> (GROUP_SIZE - members.len()),
                half_extent,
                cover,
            }
        };
        Ok(Self {
            instances: bvh
                .order()
                .par_iter()
                .map(|index| pack_instance(scene, instance(index)))
                .collect(),
            groups: bvh.order().par_chunks(GROUP_SIZE).map(enclose).collect(),
            bvh,
        })
    }
}

/// Holds the instance as the GPU draws it, whose single precision may move a vertex a little.
/// Empty if there is nothing to draw.
fn world_bounds(scene: &Scene, instance: &Instance) -> Aabb {
    let local = scene.meshes()[instance.mesh.index()].bounds;
    let has_size = (largest_stretch(&instance.world_from_mesh.matrix3) as f32).is_normal();
    if local.is_empty() || !has_size {
        return Aabb::EMPTY;
    }
    let reach = instance.world_from_mesh.matrix3.abs() * local.min.abs().max(local.max.abs());
    let rounding = reach * 8.0 * f64::from(f32::EPSILON);
    let Aabb { min, max } = local.transformed(&instance.world_from_mesh);
    Aabb { min: min - rounding, max: max + rounding }
}

/// A convex body hides a quarter of its surface's area, on average over all directions (Cauchy).
fn cover(scene: &Scene, instance: &Instance) -> f32 {
    let scale = instance.world_from_mesh.matrix3.determinant().abs().cbrt() as f32;
    scene.meshes()[instance.mesh.index()].area * scale * scale / 4.0
}

fn pack_instance(scene: &Scene, instance: &Instance) -> layout::Instance {
    let DAffine3 { matrix3, translation } = instance.world_from_mesh;
    let (linear, high) = (matrix3.as_mat3(), translation.as_vec3());
    let material = &scene.materials()[instance.material.index()];
    let flags = [
        (material.double_sided, CLASS_DOUBLE_SIDED),
        (material.alpha_cutoff.is_some(), CLASS_MASKED),
        (matrix3.determinant() < 0.0, INSTANCE_MIRRORED),
    ];
    layout::Instance {
        rows: [0, 1, 2].map(|row| linear.row(row).extend(high[row])),
        mesh: instance.mesh.index() as u32,
        flags: super::bits(flags) | (instance.material.index() as u32) << INSTANCE_MATERIAL_SHIFT,
        stretch: (largest_stretch(&matrix3) as f32).next_up(),
        translation_low: pack_remainder(translation, high),
    }
}

fn pack_remainder(exact: DVec3, rounded: Vec3) -> u32 {
    let step = rounded.as_dvec3() / f64::from(TRANSLATION_LOW_SHIFT).exp2();
    // Where the translation is 0 this is NaN, which converts to 0.
    let steps = ((exact - rounded.as_dvec3()) / step).round().as_ivec3().as_uvec3();
    let field = |axis: u32| {
        (steps[axis as usize] % (1 << TRANSLATION_LOW_BITS)) << (axis * TRANSLATION_LOW_BITS)
    };
    field(0) | field(1) | field(2)
}

pub(super) fn pack_material(material: &Material) -> layout::Material {
    let index = |texture: Option<TextureId>| texture.map_or(NONE, |id| id.index() as u32);
    layout::Material {
        base_color: material.base_color,
        emissive: material.emissive,
        alpha_cutoff: material.alpha_cutoff.unwrap_or(0.0),
        metallic: material.metallic.clamp(0.0, 1.0),
        roughness: material.roughness.clamp(0.0, 1.0),
        normal_scale: material.normal_scale,
        unused: 0,
        base_color_texture: index(material.base_color_texture),
        metallic_roughness_texture: index(material.metallic_roughness_texture),
        normal_texture: index(material.normal_texture),
        emissive_texture: index(material.emissive_texture),
    }
}
