//! The lines that debug views draw: the frozen camera's frustum, and the PVS's cells.

use glam::{DVec3, Vec4};

use super::plan::Plan;
use crate::layout::Line;
use crate::math::{Aabb, Frustum};

/// An alpha of 1 shows a line's hidden stretches too, dashed.
const FRUSTUM_COLOR: Vec4 = Vec4::new(1.0, 0.75, 0.0, 1.0);
const OWN_CELL_COLOR: Vec4 = Vec4::new(1.0, 0.2, 0.02, 1.0);
const CELL_COLOR: Vec4 = Vec4::new(0.0, 0.8, 0.9, 0.0);

/// A face, and the one opposite it.
type Hexahedron = [[DVec3; 4]; 2];

fn faces_of(Aabb { min, max }: Aabb) -> Hexahedron {
    let around = [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y)];
    [min.z, max.z].map(|z| around.map(|(x, y)| DVec3::new(x, y, z)))
}

impl Plan {
    pub fn outlines(&self) -> Vec<Line> {
        let eye = self.seen_from.camera.eye;
        let cell = |&cell: &Aabb| {
            let holds_camera = cell.touches(&Aabb::around([self.culled_from.camera.eye]));
            (faces_of(cell), if holds_camera { OWN_CELL_COLOR } else { CELL_COLOR })
        };
        let frustum = self.settings.frozen.filter(|frozen| frozen.eye != eye).map(|frozen| {
            let (frustum, range) = (
                Frustum::new(&frozen, self.storage.targets.size()),
                frozen.depth_range(&self.scene.bounds),
            );
            let far = range.y.min(frozen.projection.far.unwrap_or(f32::MAX));
            ([frozen.projection.near, far].map(|at| frustum.corners(at.into())), FRUSTUM_COLOR)
        });
        let shapes = self.cpu.pvs_cells.iter().map(cell).chain(frustum);
        let edges = shapes.flat_map(|([front, back], color)| {
            let clip_from_relative = self.seen_from.clip_from(eye);
            let clip =
                move |point: DVec3| (clip_from_relative * (point - eye).extend(1.0)).as_vec4();
            let from_corner = move |nth: usize| {
                let next = (nth + 1) % 4;
                [(front[nth], front[next]), (back[nth], back[next]), (front[nth], back[nth])]
                    .map(|(from, to)| Line { from: clip(from), to: clip(to), color })
            };
            (0..4).flat_map(from_corner)
        });
        edges.collect()
    }
}
