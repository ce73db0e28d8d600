//! Tests sixteen boxes at a time against a frustum.

use fearless_simd::prelude::*;
use fearless_simd::{Level as SimdLevel, dispatch, f32x16};
use glam::DVec4;
use rayon::prelude::*;

use super::{Bvh, Lanes, Node, WIDTH};
use crate::math::Frustum;
use crate::math::set_bits;

/// Below this, waking other threads takes longer than the whole job.
const LEAST_BOXES_FOR_THREADS: usize = 1 << 19;
/// Each thread takes whole nodes of this level, of 65,536 boxes each.
const TASK_LEVEL: usize = 3;
const ALL_FACES: u8 = (1 << 6) - 1;

/// The boxes of a [`Bvh`] that touch a frustum.
#[derive(Clone)]
pub struct InFrustum<'a> {
    pub(super) bvh: &'a Bvh,
    /// A bit for each slot.
    pub(super) bits: Vec<Lanes>,
}

impl InFrustum<'_> {
    /// Leaves both it and `masks`, which has a bit for each slot, with what they have in common.
    pub(crate) fn intersect(&mut self, masks: &mut [u32]) {
        let theirs: &mut [Lanes] = bytemuck::cast_slice_mut(masks);
        let shared = theirs.len().min(self.bits.len());
        for (own, theirs) in self.bits.iter_mut().zip(&mut *theirs) {
            *own &= *theirs;
            *theirs = *own;
        }
        self.bits[shared..].fill(0);
        theirs[shared..].fill(0);
    }

    /// Whether box `id` is one of them.
    pub fn contains(&self, id: u32) -> bool {
        self.bvh.slot(id).is_some_and(|slot| self.bits[slot / WIDTH] >> (slot % WIDTH) & 1 != 0)
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.bits.iter().map(|lanes| lanes.count_ones() as usize).sum()
    }

    /// Their numbers, with neighbours close together.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let slots = self
            .bits
            .iter()
            .enumerate()
            .flat_map(|(node, &lanes)| set_bits(lanes).map(move |lane| node * WIDTH + lane));
        slots.map(|slot| self.bvh.ids[slot])
    }
}

impl Bvh {
    /// Finds the boxes that touch `frustum`. The test is exact but for a margin of about a
    /// millionth of the largest coordinate, so it also rejects large boxes beside the frustum's
    /// edges that no single face excludes.
    pub fn cull(&self, frustum: &Frustum) -> InFrustum<'_> {
        let top =
            if self.len >= LEAST_BOXES_FOR_THREADS { TASK_LEVEL } else { self.levels.len() - 1 };
        self.cull_with(frustum, WIDTH.pow(top as u32), |culler, node, bits| {
            dispatch!(SimdLevel::new(), simd => culler.descend(simd, top, node, bits));
        })
    }

    /// The same result from testing every box, for measuring what the hierarchy saves.
    pub fn sweep(&self, frustum: &Frustum) -> InFrustum<'_> {
        let nodes_a_task = if self.len >= LEAST_BOXES_FOR_THREADS {
            WIDTH.pow(TASK_LEVEL as u32)
        } else {
            usize::MAX
        };
        self.cull_with(frustum, nodes_a_task, |culler, task, bits| {
            dispatch!(SimdLevel::new(), simd => culler.sweep(simd, task * nodes_a_task, bits));
        })
    }

    /// Gives `task` each run of `nodes_a_task` lowest nodes: its index, and its part of the result.
    fn cull_with(
        &self,
        frustum: &Frustum,
        nodes_a_task: usize,
        task: impl Fn(&Culler, usize, &mut [Lanes]) + Sync,
    ) -> InFrustum<'_> {
        let mut bits = vec![0; self.levels[0].nodes.len()];
        if !self.is_empty() {
            let culler = Culler::new(self, frustum);
            if bits.len() <= nodes_a_task {
                task(&culler, 0, &mut bits);
            } else {
                bits.par_chunks_mut(nodes_a_task)
                    .enumerate()
                    .for_each(|(index, bits)| task(&culler, index, bits));
            }
        }
        InFrustum { bvh: self, bits }
    }
}

struct Plane {
    normal: [f32; 3],
    offset: f32,
    /// The rows of a node that hold each box's corner farthest along the normal, and the opposite one.
    rows: [[u8; 3]; 2],
}

impl Plane {
    fn new(plane: DVec4, largest_coordinate: f64) -> Self {
        // More than the rounding of the plane and of a point's height over it.
        let margin = 8.0 * f64::from(f32::EPSILON) * (largest_coordinate + plane.w.abs());
        let rows = [true, false].map(|far| {
            [0, 1, 2].map(|axis| axis + 3 * u8::from((plane[usize::from(axis)] >= 0.0) == far))
        });
        Self { normal: plane.truncate().as_vec3().into(), offset: (plane.w + margin) as f32, rows }
    }

    /// The lanes whose farthest corner (0) or nearest corner (1) is behind the plane.
    #[inline(always)]
    fn behind<S: Simd>(&self, simd: S, node: &Node, corner: usize) -> Lanes {
        let mut height = f32x16::splat(simd, self.offset);
        for (row, normal) in self.rows[corner].into_iter().zip(self.normal) {
            height = f32x16::from_slice(simd, &node.0[usize::from(row)]).mul_add(normal, height);
        }
        height.simd_lt(0.0).to_bitmask() as Lanes
    }
}

struct Culler<'a> {
    bvh: &'a Bvh,
    faces: [Plane; 6],
    others: Vec<Plane>,
}

/// How a node's boxes lie.
struct Verdict {
    touching: Lanes,
    /// For each face, the boxes that reach behind it.
    crossing: [Lanes; 6],
}

impl<'a> Culler<'a> {
    fn new(bvh: &'a Bvh, frustum: &Frustum) -> Self {
        let world = bvh.bounds();
        let (separators, largest) =
            (frustum.separators(&world), world.min.abs().max(world.max.abs()).element_sum());
        let plane = |plane| Plane::new(plane, largest);
        Self {
            bvh,
            faces: separators.faces.map(plane),
            others: separators.others.into_iter().map(plane).collect(),
        }
    }

    /// Tests against the faces that have a bit in `faces`; the node is known to be inside the rest.
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, level: usize, index: usize, faces: u8) -> Verdict {
        let level = &self.bvh.levels[level];
        let (node, mut verdict) =
            (&level.nodes[index], Verdict { touching: level.occupied[index], crossing: [0; 6] });
        for face in set_bits(faces) {
            verdict.touching &= !self.faces[face].behind(simd, node, 0);
            verdict.crossing[face] = self.faces[face].behind(simd, node, 1);
        }
        verdict
    }

    #[inline(always)]
    fn test_boxes<S: Simd>(&self, simd: S, index: usize, faces: u8) -> Lanes {
        let Verdict { mut touching, crossing } = self.test(simd, 0, index, faces);
        // Only a box that crosses two faces can pass both and still miss the frustum.
        let (_, doubtful) = crossing
            .into_iter()
            .fold((0, 0), |(once, twice), lanes| (once | lanes, twice | once & lanes));
        if touching & doubtful != 0 {
            for plane in &self.others {
                touching &= !(plane.behind(simd, &self.bvh.levels[0].nodes[index], 0) & doubtful);
            }
        }
        touching
    }

    #[inline(always)]
    fn sweep<S: Simd>(&self, simd: S, first: usize, bits: &mut [Lanes]) {
        for (index, lanes) in (first..).zip(bits) {
            *lanes = self.test_boxes(simd, index, ALL_FACES);
        }
    }

    /// `bits` are those of the lowest nodes under node `top` of `top_level`.
    #[inline(always)]
    fn descend<S: Simd>(&self, simd: S, top_level: usize, top: usize, bits: &mut [Lanes]) {
        let first = top * WIDTH.pow(top_level as u32);
        let occupied = &self.bvh.levels[0].occupied[first..first + bits.len()];
        if top_level == 0 {
            return self.sweep(simd, first, bits);
        }
        let mut waiting = Vec::with_capacity(WIDTH * top_level);
        waiting.push((top_level, top, ALL_FACES));
        while let Some((level, index, faces)) = waiting.pop() {
            let Verdict { touching, crossing } = self.test(simd, level, index, faces);
            let (partly, span) = (
                crossing.into_iter().fold(0, |any, lanes| any | lanes),
                WIDTH.pow(level as u32 - 1),
            );
            for lane in set_bits(touching & !partly) {
                let start = (index * WIDTH + lane) * span - first;
                let run = start..occupied.len().min(start + span);
                bits[run.clone()].copy_from_slice(&occupied[run]);
            }
            for lane in set_bits(touching & partly) {
                let (child, faces) = (
                    index * WIDTH + lane,
                    (0..6).map(|face| u8::from(crossing[face] >> lane & 1 != 0) << face).sum(),
                );
                if level == 1 {
                    bits[child - first] = self.test_boxes(simd, child, faces);
                } else {
                    waiting.push((level - 1, child, faces));
                }
            }
        }
    }
}
