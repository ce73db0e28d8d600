//! What is really seen: rays cast at every source triangle, with none of the bake's code.

use std::ops::Range;
use std::time::Duration;

use cullet::glam::{DAffine3, DVec2, DVec3, UVec2, Vec3};
use cullet::math::{Aabb, Camera, Lens};
use cullet::scene::SourceScene;
use fastrand::Rng;
use obvhs::BvhBuildParams;
use obvhs::cwbvh::CwBvh;
use obvhs::cwbvh::builder::build_cwbvh;
use obvhs::ray::{Ray, RayHit};

pub const SIZE: UVec2 = UVec2::new(1920, 1080);

pub struct Truth<'a> {
    scene: &'a SourceScene,
    /// Of each instance.
    pub boxes: Vec<Aabb>,
    mesh_from_world: Vec<DAffine3>,
    instances: CwBvh,
    meshes: Vec<CwBvh>,
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub instance: usize,
    pub distance: f64,
    pub is_front: bool,
}

fn hierarchy(boxes: impl Iterator<Item = Aabb>) -> CwBvh {
    let padded = |bounds: Aabb| {
        // The builder takes no empty box, which a mesh without triangles has.
        let Aabb { min, max } =
            if bounds.is_empty() { Aabb::around([DVec3::ZERO]) } else { bounds };
        let margin = min.abs().max(max.abs()).max_element() * 1e-6;
        obvhs::aabb::Aabb::new((min - margin).as_vec3a(), (max + margin).as_vec3a())
    };
    let boxes: Vec<_> = boxes.map(padded).collect();
    build_cwbvh(&boxes, BvhBuildParams::fast_build(), &mut Duration::default())
}

/// Calls `visit` for each item along a ray up to `end`; it returns the ray's new end.
fn walk(bvh: &CwBvh, from: DVec3, step: DVec3, end: f64, mut visit: impl FnMut(usize) -> f64) {
    let ray = Ray::new(from.as_vec3a(), step.as_vec3a(), 0.0, end as f32);
    bvh.ray_traverse(ray, &mut RayHit::none(), |_, nth| {
        visit(bvh.primitive_indices[nth] as usize) as f32
    });
}

/// Möller and Trumbore's test: the distance, and whether the front faces the ray.
fn intersect([a, b, c]: [DVec3; 3], from: DVec3, step: DVec3) -> Option<(f64, bool)> {
    let (first, second, offset) = (b - a, c - a, from - a);
    let (across, up) = (step.cross(second), offset.cross(first));
    let determinant = first.dot(across);
    let (u, v) = (offset.dot(across) / determinant, step.dot(up) / determinant);
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0)
        .then(|| (second.dot(up) / determinant, determinant > 0.0))
}

impl<'a> Truth<'a> {
    pub fn new(scene: &'a SourceScene) -> Self {
        let bounds: Vec<_> = scene.meshes().iter().map(|mesh| mesh.bounds()).collect();
        let instances = scene.instances().iter();
        let boxes: Vec<_> = instances
            .clone()
            .map(|i| bounds[i.mesh.index()].transformed(&i.world_from_mesh))
            .collect();
        let meshes = scene.meshes().iter().map(|mesh| {
            let corner = |vertex: u32| mesh.positions()[vertex as usize].as_dvec3();
            hierarchy(mesh.triangles().iter().map(|triangle| Aabb::around(triangle.map(corner))))
        });
        Self {
            scene,
            instances: hierarchy(boxes.iter().copied()),
            boxes,
            mesh_from_world: instances.map(|i| i.world_from_mesh.inverse()).collect(),
            meshes: meshes.collect(),
        }
    }

    /// The first hit within `range` that `counts`.
    pub fn first(
        &self,
        from: DVec3,
        step: DVec3,
        range: Range<f64>,
        mut counts: impl FnMut(Hit) -> bool,
    ) -> Option<Hit> {
        let (mut best, mut end) = (None, range.end);
        walk(&self.instances, from, step, end, |instance| {
            let index = self.scene.instances()[instance].mesh.index();
            let (mesh, inverse) = (&self.scene.meshes()[index], &self.mesh_from_world[instance]);
            let (from, step) = (inverse.transform_point3(from), inverse.transform_vector3(step));
            walk(&self.meshes[index], from, step, end, |triangle| {
                let corners = mesh.triangles()[triangle].map(|v| mesh.positions()[v as usize]);
                let hit = intersect(corners.map(Vec3::as_dvec3), from, step)
                    .map(|(distance, is_front)| Hit { instance, distance, is_front })
                    .filter(|&hit| (range.start..end).contains(&hit.distance) && counts(hit));
                if let Some(hit) = hit {
                    (best, end) = (Some(hit), hit.distance);
                }
                end
            });
            end
        });
        best
    }

    /// The instances that a ray shows: any that are not opaque, then the one that stops it.
    fn shown(&self, from: DVec3, step: DVec3, range: Range<f64>) -> (Vec<Hit>, Option<Hit>) {
        let mut veils = Vec::new();
        let stop = self.first(from, step, range, |hit| {
            let material = self.scene.instances()[hit.instance].material;
            let material = &self.scene.materials()[material.index()];
            let is_drawn = hit.is_front || material.double_sided;
            veils.extend((is_drawn && !material.is_opaque()).then_some(hit));
            is_drawn && material.is_opaque()
        });
        veils.retain(|veil| stop.is_none_or(|stop| veil.distance < stop.distance));
        (veils, stop)
    }

    pub fn is_clear(&self, from: DVec3, to: DVec3) -> bool {
        self.shown(from, to - from, 0.0..1.0).1.is_none()
    }

    /// The instances in a random pixel of a perspective camera's picture.
    pub fn pixel(&self, camera: &Camera, random: &mut Rng) -> impl Iterator<Item = usize> + use<> {
        let Lens::Perspective { fov_y_radians } = camera.projection.lens else {
            panic!("a PVS serves perspective cameras only");
        };
        let in_heights =
            (DVec2::new(random.f64(), random.f64()) - 0.5) * SIZE.as_dvec2() / f64::from(SIZE.y);
        let step = (in_heights * 2.0 * f64::from(fov_y_radians * 0.5).tan()).extend(-1.0);
        let step = camera.orientation.as_dquat() * step;
        let (veils, stop) =
            self.shown(camera.eye, step, camera.projection.near.into()..f64::INFINITY);
        veils.into_iter().chain(stop).map(|hit| hit.instance)
    }
}
