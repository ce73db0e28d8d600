//! What a camera sees, worked out in double precision with none of the renderer's code.

use cullet::glam::{DVec2, DVec3, UVec2};
use cullet::math::{Camera, Lens};
use cullet::renderer::Picture;
use cullet::scene::SourceScene;
use rayon::prelude::*;

/// In camera space, with its front counter-clockwise.
struct Triangle {
    corners: [DVec3; 3],
    double_sided: bool,
}

fn triangles(scene: &SourceScene, camera: &Camera) -> Vec<Triangle> {
    let view_from_world = camera.orientation.as_dquat().normalize().inverse();
    let mut all = Vec::new();
    for instance in scene.instances() {
        let (mesh, transform) = (&scene.meshes()[instance.mesh.index()], instance.world_from_mesh);
        for &[a, b, c] in mesh.triangles() {
            let order = if transform.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] };
            let corner = |index: u32| {
                view_from_world
                    * (transform.transform_point3(mesh.positions()[index as usize].as_dvec3())
                        - camera.eye)
            };
            let double_sided = scene.materials()[instance.material.index()].double_sided;
            all.push(Triangle { corners: order.map(corner), double_sided });
        }
    }
    all
}

/// The distance along the view axis to the first surface, or infinity.
fn cast(triangles: &[Triangle], camera: &Camera, size: UVec2, pixel: DVec2) -> f64 {
    let projection = camera.projection;
    let offset = (pixel - size.as_dvec2() * 0.5 - projection.shift_px.as_dvec2())
        * DVec2::new(1.0, -1.0)
        / f64::from(size.y);
    let (origin, direction) = match projection.lens {
        Lens::Perspective { fov_y_radians } => {
            (DVec3::ZERO, (offset * 2.0 * f64::from(fov_y_radians * 0.5).tan()).extend(-1.0))
        }
        Lens::Orthographic { height } => ((offset * f64::from(height)).extend(0.0), DVec3::NEG_Z),
    };
    let range = f64::from(projection.near)..projection.far.map_or(f64::INFINITY, f64::from);
    let hit = |triangle: &Triangle| {
        let [a, b, c] = triangle.corners.map(|corner| corner - origin);
        let sides = DVec3::new(
            b.cross(c).dot(direction),
            c.cross(a).dot(direction),
            a.cross(b).dot(direction),
        );
        let is_inside =
            sides.max_element() <= 0.0 || (triangle.double_sided && sides.min_element() >= 0.0);
        is_inside
            .then(|| a.dot(b.cross(c)) / sides.element_sum())
            .filter(|distance| range.contains(distance))
    };
    triangles.iter().filter_map(hit).fold(f64::INFINITY, f64::min)
}

/// For each pixel, the nearest and farthest of rays through and very near its centre: snapping
/// may move an edge across it.
pub struct RayCast(Vec<(f64, f64)>);

impl RayCast {
    pub fn new(scene: &SourceScene, camera: &Camera, size: UVec2) -> Self {
        const NUDGE_PX: f64 = 0.01;
        let triangles = triangles(scene, camera);
        let pixel = |index: u32| {
            let center = UVec2::new(index % size.x, index / size.x).as_dvec2() + 0.5;
            let nudges = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
            let distances =
                nudges.map(|nudge| cast(&triangles, camera, size, center + nudge * NUDGE_PX));
            (
                distances.into_iter().fold(f64::INFINITY, f64::min),
                distances.into_iter().fold(0.0, f64::max),
            )
        };
        Self((0..size.element_product()).into_par_iter().map(pixel).collect())
    }

    #[track_caller]
    pub fn assert_matches(&self, picture: &Picture) {
        const TOLERANCE: f64 = 1e-4;
        assert!(
            self.0.iter().filter(|(nearest, _)| nearest.is_finite()).count() > self.0.len() / 20,
            "too little to compare"
        );
        for (index, (&distance, &(nearest, farthest))) in
            picture.distances().iter().zip(&self.0).enumerate()
        {
            let distance = if distance == 0.0 { f64::INFINITY } else { distance.into() };
            let expected = nearest * (1.0 - TOLERANCE)..=farthest * (1.0 + TOLERANCE);
            assert!(
                expected.contains(&distance),
                "pixel {index} is at {distance}, and its rays at {expected:?}"
            );
        }
    }
}
