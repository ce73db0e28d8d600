//! Raises a simplified surface until it hides about as much as the one it replaces.
//!
//! A best fit lies inside the real surface as often as outside it. Where it lies inside, gaps open
//! between neighbouring outlines and show what is far behind; where it lies outside, a gap closes
//! a little early, which nobody sees. Leaning outwards therefore allows a much coarser mesh for
//! the same picture. Flat regions fit exactly, and stay where they are.

use std::hint::select_unpredictable;

use glam::{Mat4, Vec3, Vec3A};

use super::patch::{OPEN, Patch, at_corners};
use crate::layout::NONE;

/// Halving leaves nearly every vertex next to one that survived; this many steps reach the rest.
const MOST_STEPS_TO_A_SURVIVOR: usize = 4;

/// Of how far the real surface sticks out. Half as much leaves twice the gaps; half as much again
/// makes outlines spill past their pixels.
const LIFT_SHARE: f32 = 0.9;

/// How `before` lies relative to `after`, which numbers its vertices the same way.
pub(super) struct Fit {
    /// For each point, how to move it.
    pub lifts: Vec<Vec3>,
    /// The root mean square distance between them, around the point where that is largest.
    pub distance: f32,
}

/// `points` names each vertex's position by the first vertex at it.
pub(super) fn fit(before: &Patch, after: &Patch, points: &[u32]) -> Fit {
    let points_of = |triangle: [u32; 3]| at_corners(points, triangle, |&point| point as usize);
    let face = |&triangle: &[u32; 3]| {
        Face::new(at_corners(&after.vertices, triangle, |v| v.position.into()))
    };
    let faces: Vec<_> = after.triangles.iter().map(face).collect();
    // For each point, a linked list of the corners at it.
    let (mut first_corners, mut next_corners) =
        (vec![NONE; points.len()], Vec::with_capacity(3 * faces.len()));
    let mut outward = vec![Vec3A::ZERO; points.len()];
    for (&triangle, face) in after.triangles.iter().zip(&faces) {
        for point in points_of(triangle) {
            next_corners
                .push(std::mem::replace(&mut first_corners[point], next_corners.len() as u32));
            outward[point] += face.scaled_normal;
        }
    }

    // For each point, the weighted sums of squared heights above, of squared distances, and of 1.
    let mut sums = vec![Vec3A::ZERO; points.len()];
    for (vertex, survivor) in
        before.vertices.iter().zip(nearest_survivors(before, points, &first_corners))
    {
        let (position, mut nearest) = (vertex.position.into(), (NONE, f32::INFINITY));
        let mut corner = first_corners.get(survivor as usize).copied().unwrap_or(NONE);
        while corner != NONE {
            let distance = faces[corner as usize / 3].foot_of(position).distance_squared;
            nearest = select_unpredictable(distance < nearest.1, (corner, distance), nearest);
            corner = next_corners[corner as usize];
        }
        if nearest.0 == NONE {
            continue;
        }
        let triangle = nearest.0 as usize / 3;
        let foot = faces[triangle].foot_of(position);
        // Only a rim can recede sideways. Elsewhere the foot may just be in a triangle further off.
        let is_open = vertex.flags & OPEN != 0;
        let squares = Vec3A::new(
            foot.height.max(0.0).powi(2),
            if is_open { foot.distance_squared } else { foot.height.powi(2) },
            1.0,
        );
        for (point, weight) in
            points_of(after.triangles[triangle]).into_iter().zip(foot.weights.to_array())
        {
            sums[point] += squares * weight;
        }
    }

    let (mut lifts, mut most_square) = (Vec::with_capacity(sums.len()), 0.0_f32);
    for (sum, outward) in sums.into_iter().zip(outward) {
        let mean = sum / sum.z.max(1.0);
        lifts.push((outward.normalize_or_zero() * mean.x.sqrt() * LIFT_SHARE).into());
        most_square = most_square.max(mean.y);
    }
    Fit { lifts, distance: most_square.sqrt() }
}

/// For each point, a nearby one along the surface that still has triangles, or one past the last.
/// Following edges never confuses the two sides of something thin.
fn nearest_survivors(before: &Patch, points: &[u32], first_corners: &[u32]) -> Vec<u32> {
    // A point without a survivor has one at infinity, which saves a branch that cannot be predicted.
    let (nowhere, survives) =
        (points.len() as u32, |point: u32| first_corners[point as usize] != NONE);
    let positions = before.vertices.iter().map(|vertex| Vec3A::from(vertex.position));
    let positions: Vec<_> = positions.chain([Vec3A::INFINITY]).collect();
    // Each point's survivor, and its squared distance.
    let own = |point| select_unpredictable(survives(point), (point, 0.0), (nowhere, f32::INFINITY));
    let mut nearest: Vec<_> = (0..nowhere).map(own).collect();

    // Only the edges that lead to a lost point matter.
    let (mut edges, mut count) = (vec![(0, 0); 3 * before.triangles.len()], 0);
    for &triangle in &before.triangles {
        let [a, b, c] = at_corners(points, triangle, |&point| point);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            edges[count] = (from, to);
            count += usize::from(!survives(to));
        }
    }
    for _ in 0..MOST_STEPS_TO_A_SURVIVOR {
        for &(from, to) in &edges[..count] {
            let (survivor, best) = (nearest[from as usize].0, &mut nearest[to as usize]);
            let distance = positions[survivor as usize].distance_squared(positions[to as usize]);
            *best = select_unpredictable(distance < best.1, (survivor, distance), *best);
        }
        if points.iter().all(|&point| nearest[point as usize].0 != nowhere) {
            break;
        }
    }
    nearest.into_iter().map(|(survivor, _)| survivor).collect()
}

/// A triangle, prepared for finding the feet of many points.
struct Face {
    first_corner: Vec3A,
    /// From the first corner to the others.
    sides: [Vec3A; 2],
    /// As long as twice the area.
    scaled_normal: Vec3A,
    /// Takes an offset from the first corner to the corners' weights, times twice the area, and to
    /// the height. It is zero for a triangle without area.
    measures: Mat4,
}

/// About the point of a triangle that is nearest to another.
struct Foot {
    weights: Vec3A,
    /// NaN for a triangle without area.
    distance_squared: f32,
    /// Of the other point, over the triangle's plane.
    height: f32,
}

impl Face {
    fn new([a, b, c]: [Vec3A; 3]) -> Self {
        let scaled_normal = (b - a).cross(c - a);
        let normal = scaled_normal.normalize_or_zero();
        let inward = |edge: Vec3A| normal.cross(edge);
        let measures = Mat4::from_cols(
            inward(c - b).extend(scaled_normal.dot(normal)),
            inward(a - c).extend(0.0),
            inward(b - a).extend(0.0),
            normal.extend(0.0),
        );
        Self {
            first_corner: a,
            sides: [b - a, c - a],
            scaled_normal,
            measures: measures.transpose(),
        }
    }

    #[inline]
    fn foot_of(&self, position: Vec3A) -> Foot {
        let offset = position - self.first_corner;
        let measures = self.measures * offset.extend(1.0);
        let areas = Vec3A::from_vec4(measures).max(Vec3A::ZERO);
        let weights = areas / areas.element_sum();
        let foot = self.sides[0] * weights.y + self.sides[1] * weights.z;
        Foot { weights, distance_squared: foot.distance_squared(offset), height: measures.w }
    }
}
