//! Occlusion culling on the CPU, against a small depth buffer of the large, near things.
//!
//! Ahead of time, `slabs` splits a `mesh` into nearly flat pieces. In a frame, `pick` chooses
//! occluders, `detail` finds the pieces that the GPU draws, `outline` cancels their shared edges,
//! and `fill` writes the cells inside the rest to the `buffer`, which `boxes` are tested against.

mod boxes;
mod buffer;
mod canvas;
mod detail;
mod fill;
mod mesh;
mod outline;
mod pick;
mod placed;
mod sight;
mod slabs;
mod view;

use fearless_simd::{Level, dispatch};
use glam::{DAffine3, UVec2};

pub use mesh::OccluderMesh;

use super::InFrustum;
use super::bvh::Boxes;
use crate::error::Result;
use crate::math::set_bits;
use crate::math::{Aabb, Camera};
use boxes::Footprint;
use canvas::{Canvas, Wave};
use pick::Picker;
use view::View;

/// Something opaque that is drawn in this frame. What has holes or is see-through must not be one:
/// see [`Material::is_opaque`](crate::scene::Material::is_opaque).
#[derive(Clone, Copy, Debug)]
pub struct Occluder<'a> {
    /// Its shape.
    pub mesh: &'a OccluderMesh,
    /// Any affine transform. One that is not finite, or flattens the mesh, hides nothing.
    pub world_from_mesh: DAffine3,
    /// Whether its back faces are drawn too.
    pub double_sided: bool,
}

/// What went into the buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OccluderCounts {
    /// The occluders that were in the picture and not hidden by earlier ones.
    pub occluders: u32,
    /// The triangles that their outlines stand for.
    pub triangles: u64,
}

/// Trades time for culls. No setting can make a visible thing vanish.
#[derive(Clone, Copy, Debug)]
pub struct OcclusionOptions {
    /// The buffer's cells are the smallest blocks of whole pixels that need no more columns and
    /// rows than this. The default gives 8 by 4 pixels at 1920x1080.
    pub most_cells: UVec2,
    /// A box that covers a smaller share of the picture is not picked as an occluder.
    pub least_occluder_share: f32,
    /// Picking stops after about as much work as this many edges of occluders take.
    pub budget_edges: usize,
    /// The instruction set; by default the best that the processor has. All give the same result.
    pub simd: Level,
}

impl Default for OcclusionOptions {
    fn default() -> Self {
        Self {
            most_cells: UVec2::new(256, 272),
            least_occluder_share: 1.0 / 512.0,
            budget_edges: 1 << 16,
            simd: Level::new(),
        }
    }
}

/// Finds boxes that occluders hide. Keep one from frame to frame, for its memory; it carries no
/// depth over. Large jobs are shared among rayon's threads, with the same result.
#[derive(Clone, Debug)]
pub struct OcclusionCuller {
    options: OcclusionOptions,
    canvas: Canvas,
    picker: Picker,
    /// The caller's occluders, by their place in its list.
    nearest_first: Vec<(Footprint, usize)>,
}

impl Default for OcclusionCuller {
    fn default() -> Self {
        Self::new(OcclusionOptions::default())
    }
}

impl OcclusionCuller {
    /// A culler that hides nothing yet.
    pub fn new(options: OcclusionOptions) -> Self {
        let canvas = Canvas::new(options.simd);
        Self { options, canvas, picker: Picker::default(), nearest_first: Vec::new() }
    }

    /// Draws the large, near ones among `boxes`, and removes from `boxes` all that they hide in a
    /// picture of `size` pixels drawn with `lod_error_px`.
    ///
    /// `occluder_of` gives what the box of a number holds, or `None` if that hides nothing.
    ///
    /// # Errors
    /// As for [`clear`](Self::clear); `boxes` is then unchanged.
    pub fn cull<'a>(
        &mut self,
        camera: &Camera,
        size: UVec2,
        lod_error_px: f32,
        boxes: &mut InFrustum,
        occluder_of: impl Fn(u32) -> Option<Occluder<'a>>,
    ) -> Result<OccluderCounts> {
        self.clear(camera, size, lod_error_px, &boxes.world())?;
        Ok(self.pick_and_cull(boxes, occluder_of))
    }

    /// What [`cull`](Self::cull) does after [`clear`](Self::clear).
    pub(crate) fn pick_and_cull<'a>(
        &mut self,
        boxes: &mut InFrustum,
        occluder_of: impl Fn(u32) -> Option<Occluder<'a>>,
    ) -> OccluderCounts {
        self.picker.draw(&mut self.canvas, &self.options, boxes, occluder_of);
        self.remove_hidden(boxes);
        self.canvas.counts
    }

    /// The same as [`cull`](Self::cull), with occluders of your choosing, in any order.
    ///
    /// # Errors
    /// As for [`clear`](Self::clear); `boxes` is then unchanged.
    pub fn cull_behind(
        &mut self,
        camera: &Camera,
        size: UVec2,
        lod_error_px: f32,
        boxes: &mut InFrustum,
        occluders: &[Occluder],
    ) -> Result<OccluderCounts> {
        self.clear(camera, size, lod_error_px, &boxes.world())?;
        let counts = self.draw(occluders);
        self.remove_hidden(boxes);
        Ok(counts)
    }

    /// Starts a frame with an empty buffer. `world` is the box around everything drawn, which sets
    /// how precise an orthographic view's depth is.
    ///
    /// # Errors
    /// The camera is invalid, a side of `size` is 0 or above 16,384, or `lod_error_px` is negative
    /// or not finite.
    pub fn clear(
        &mut self,
        camera: &Camera,
        size: UVec2,
        lod_error_px: f32,
        world: &Aabb,
    ) -> Result<()> {
        self.canvas.clear(View::new(camera, size, lod_error_px, world, self.options.most_cells)?);
        self.picker.picked.clear();
        Ok(())
    }

    /// Draws occluders from front to back, skipping hidden ones. Returns the frame's counts so far.
    pub fn draw(&mut self, occluders: &[Occluder]) -> OccluderCounts {
        let Self { canvas, nearest_first, .. } = self;
        nearest_first.clear();
        nearest_first.extend(occluders.iter().enumerate().filter_map(|(index, occluder)| {
            let bounds = occluder.mesh.bounds.transformed(&occluder.world_from_mesh);
            Some((canvas.footprint(&bounds)?, index))
        }));
        nearest_first.sort_unstable_by(|a, b| b.0.nearness.total_cmp(&a.0.nearness));
        let mut wave = Wave::default();
        for (footprint, index) in nearest_first {
            if !canvas.hides(footprint) {
                canvas.offer(&mut wave, &occluders[*index], usize::MAX);
            }
        }
        canvas.draw(&mut wave);
        canvas.counts
    }

    /// Whether nothing in `bounds` can show. Conservative: every cell that the box touches is
    /// wholly covered by something nearer than the box's nearest corner.
    ///
    /// This is no frustum test: a box outside the picture may get either answer. One that is empty
    /// or not finite is not hidden.
    pub fn is_hidden(&self, bounds: &Aabb) -> bool {
        self.canvas.footprint(bounds).is_some_and(|footprint| self.canvas.hides(&footprint))
    }

    /// Removes the hidden ones from `boxes`, whole nodes of the BVH at a time.
    pub fn remove_hidden(&self, boxes: &mut InFrustum) {
        let Canvas { simd, projector, buffer, counts, .. } = &self.canvas;
        if counts.occluders == 0 {
            return;
        }
        boxes.remove(|boxes: &Boxes, lanes| {
            dispatch!(*simd, simd => {
                let (footprints, mut hidden) = (projector.footprints(simd, boxes), 0);
                for lane in set_bits(lanes) {
                    hidden |= u16::from(footprints.get(lane).is_hidden(simd, buffer)) << lane;
                }
                hidden
            })
        });
    }

    /// The numbers of the boxes that [`cull`](Self::cull) picked as occluders, nearest first.
    pub fn picked(&self) -> &[u32] {
        &self.picker.picked
    }

    /// The buffer's columns and rows.
    pub fn cells(&self) -> UVec2 {
        self.canvas.view.cells
    }

    /// The pixels in a cell. The last column and row may reach past the picture.
    pub fn cell_px(&self) -> UVec2 {
        self.canvas.view.cell_px
    }

    /// For each cell, row by row from the top left, the distance along the view axis beyond which
    /// all is hidden; infinite where nothing is.
    pub fn distances(&self) -> Vec<f32> {
        let Canvas { view, buffer, .. } = &self.canvas;
        let [columns, rows] = view.cells.as_usizevec2().into();
        let distance = |cell: usize| match buffer.get(cell % columns, cell / columns) {
            buffer::NOTHING => f32::INFINITY,
            nearness => view.distance(nearness),
        };
        (0..columns * rows).map(distance).collect()
    }
}
