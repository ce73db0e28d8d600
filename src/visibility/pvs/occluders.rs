//! Casts rays at the instances that hide things. Leaving one out only lets more be seen.

use std::collections::HashSet;
use std::time::Duration;

use glam::{Affine3A, DAffine3, DVec3, Vec3, Vec3A};
use obvhs::BvhBuildParams;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::builder::build_bvh2;
use obvhs::ray::{Ray, RayHit};
use rayon::prelude::*;

use super::LocalBox;
use super::bake::StaticInstance;
use super::options::LARGEST_LENGTH;
use crate::mesh::Mesh;
use crate::scene::{Instance, Scene};

/// A mesh with more triangles is slow to cast rays at.
const INTRICATE_TRIANGLES: u32 = 2048;
/// A mesh with more is simplified, by `DENSE_ERROR` of its size.
const DENSE_TRIANGLES: u32 = 1 << 16;
const DENSE_ERROR: f64 = 1e-4;
/// A box whose shortest side is under this share of its longest may be a piece of a wall.
const PANEL_THICKNESS: f64 = 0.25;

/// Items in the order of their hierarchy's leaves.
struct Tree<T> {
    bvh: Bvh2,
    items: Vec<T>,
}

impl<T: Copy> Tree<T> {
    fn new(items: impl Iterator<Item = (LocalBox, T)>) -> Self {
        let (boxes, items): (Vec<_>, Vec<_>) = items.unzip();
        if items.is_empty() {
            return Self { bvh: Bvh2::default(), items };
        }
        let bvh = build_bvh2(&boxes, BvhBuildParams::fast_build(), &mut Duration::default());
        let items = bvh.primitive_indices.iter().map(|&index| items[index as usize]).collect();
        Self { bvh, items }
    }

    /// The least of the ray's own end and what `stop` returns for the items along it.
    #[inline]
    fn cast(&self, ray: Ray, mut stop: impl FnMut(&Ray, &T) -> f32) -> f32 {
        let mut hit = RayHit { t: ray.tmax, ..RayHit::none() };
        self.bvh.ray_traverse(ray, &mut hit, |ray, index| stop(ray, &self.items[index]));
        hit.t
    }
}

#[derive(Clone, Copy)]
struct Occluder {
    instance: usize,
    mesh_from_local: Affine3A,
    mesh: usize,
    double_sided: bool,
}

pub(super) struct Occluders {
    instances: Tree<Occluder>,
    /// Empty for the meshes that no occluder uses.
    meshes: Vec<Tree<[Vec3; 3]>>,
}

impl Occluders {
    pub fn new(scene: &Scene, statics: &[StaticInstance], origin: DVec3, cell_width: f64) -> Self {
        let occluder = |fixed: &StaticInstance| {
            let instance = &scene.instances()[fixed.index];
            let material = &scene.materials()[instance.material.index()];
            let local_from_mesh = DAffine3::from_translation(-origin) * instance.world_from_mesh;
            let (mesh_from_local, bounds) = (local_from_mesh.inverse(), fixed.local_box(origin));
            let is_tame = |number: &f64| number.abs() < LARGEST_LENGTH;
            let occludes = material.is_opaque()
                && !is_ornament(&scene.meshes()[instance.mesh.index()], instance, cell_width)
                && mesh_from_local.to_cols_array().iter().all(is_tame)
                && is_tame(&bounds.diagonal().max_element().into());
            let occluder = Occluder {
                instance: fixed.index,
                mesh_from_local: mesh_from_local.as_affine3a(),
                mesh: instance.mesh.index(),
                double_sided: material.double_sided,
            };
            occludes.then_some((bounds, occluder))
        };
        // A pile of copies in one place hides no more than one, and no hierarchy can part them.
        let mut placed = HashSet::new();
        let is_first = |(_, occluder): &(LocalBox, Occluder)| {
            let place = occluder.mesh_from_local.to_cols_array().map(f32::to_bits);
            placed.insert((occluder.mesh, occluder.double_sided, place))
        };
        let instances = Tree::new(statics.iter().filter_map(occluder).filter(is_first));
        let mut used = vec![None; scene.meshes().len()];
        for occluder in &instances.items {
            used[occluder.mesh] = Some(&scene.meshes()[occluder.mesh]);
        }
        let tree = |mesh: Option<&Mesh>| Tree::new(mesh.into_iter().flat_map(triangles));
        Self { instances, meshes: used.into_par_iter().map(tree).collect() }
    }

    /// How many times `direction` a ray goes before it meets a face that is drawn, or infinity,
    /// and that face's instance.
    pub fn first_hit(&self, origin: Vec3A, direction: Vec3A) -> (f32, Option<usize>) {
        let mut met = None;
        let distance = self.cast(origin, direction, false, |instance, distance| {
            met = Some(instance);
            distance
        });
        (distance, met)
    }

    /// Calls `found` with the instance and height of every surface over a point, whichever way it faces.
    pub fn heights_at(&self, x: f32, z: f32, mut found: impl FnMut(usize, f32)) {
        let Some(root) = self.instances.bvh.nodes.first() else { return };
        let bottom = root.aabb().min.y;
        let below = bottom - 1.0 - bottom.abs() * 1e-3;
        self.cast(Vec3A::new(x, below, z), Vec3A::Y, true, |instance, distance| {
            found(instance, below + distance);
            f32::INFINITY
        });
    }

    /// `stop` takes a hit's instance and distance, and returns how far the ray is still to go.
    #[inline]
    fn cast(
        &self,
        origin: Vec3A,
        direction: Vec3A,
        backs_too: bool,
        mut stop: impl FnMut(usize, f32) -> f32,
    ) -> f32 {
        self.instances.cast(Ray::new_inf(origin, direction), |ray, occluder| {
            // In the mesh's own space, a mirrored instance's fronts need no special case.
            let origin = occluder.mesh_from_local.transform_point3a(origin);
            let direction = occluder.mesh_from_local.transform_vector3a(direction);
            let in_mesh = Ray::new(origin, direction, 0.0, ray.tmax);
            self.meshes[occluder.mesh].cast(in_mesh, |ray, triangle| {
                hit(ray, triangle, backs_too || occluder.double_sided)
                    .map_or(f32::INFINITY, |distance| stop(occluder.instance, distance))
            })
        })
    }
}

/// Whether it is intricate, rounded and smaller than a cell: costly, and easy to see around.
fn is_ornament(mesh: &Mesh, instance: &Instance, cell_width: f64) -> bool {
    let axes = instance.world_from_mesh.matrix3;
    let scale = DVec3::from([axes.x_axis, axes.y_axis, axes.z_axis].map(DVec3::length));
    let size = mesh.bounds().half_extent() * 2.0 * scale;
    mesh.triangle_count() > INTRICATE_TRIANGLES
        && size.max_element() < cell_width
        && size.min_element() > size.max_element() * PANEL_THICKNESS
}

fn triangles(mesh: &Mesh) -> impl Iterator<Item = (LocalBox, [Vec3; 3])> {
    let error = if mesh.triangle_count() > DENSE_TRIANGLES { DENSE_ERROR } else { 0.0 };
    let surface = mesh.surface((mesh.bounds().half_extent().length() * 2.0 * error) as f32);
    surface.triangles.into_iter().map(move |triangle| {
        let corners = triangle.map(|vertex| surface.positions[vertex as usize]);
        (LocalBox::from_points(&corners.map(Vec3A::from)), corners)
    })
}

#[inline]
fn hit(ray: &Ray, triangle: &[Vec3; 3], backs_too: bool) -> Option<f32> {
    let [a, b, c] = triangle.map(|corner| Vec3A::from(corner) - ray.origin);
    // Swapping an edge's ends negates this exactly, so no ray slips between two triangles.
    let side = |from: Vec3A, to: Vec3A| (from + to).cross(to - from).dot(ray.direction);
    let sides = Vec3A::new(side(a, b), side(b, c), side(c, a));
    if !(sides.cmple(Vec3A::ZERO).all() || backs_too && sides.cmpge(Vec3A::ZERO).all()) {
        return None;
    }
    let normal = (b - a).cross(c - a);
    Some(a.dot(normal) / ray.direction.dot(normal)).filter(|&t| t > 0.0 && t < ray.tmax)
}
