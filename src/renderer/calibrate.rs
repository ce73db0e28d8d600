//! The short measurement behind [`Raster::Auto`].

use ash::vk;
use glam::{DAffine3, DVec3, UVec2, Vec3};

use super::{Culls, Raster, Recording, Renderer, Settings, Shot, View};
use crate::error::{Error, Result};
use crate::math::{Camera, Lens, Projection};
use crate::mesh::{Mesh, SourceMesh};
use crate::scene::{Instance, Material, Scene};

const SIZE_PX: u32 = 1536;
/// The first frame makes pipelines and wakes the card.
const FRAMES: usize = 3;
/// A path must be this much faster than one before it in `CANDIDATES`, so that noise does not
/// change the choice, and with it the last bits of depth, from one run to the next.
const CLEAR_WIN: f64 = 1.15;
const CANDIDATES: [Raster; 4] = [Raster::Mixed, Raster::Compute, Raster::Mesh, Raster::Indirect];

impl Renderer {
    /// Times every path that the device has on a built-in scene, and makes the fastest one
    /// [`Raster::Auto`]. Until then, `Auto` is `Mixed` if the device can, else `Indirect`.
    ///
    /// A software device is not timed: whatever else its processor does would decide the result.
    ///
    /// # Errors
    /// Whatever `run` or drawing fails with.
    ///
    /// # Safety
    /// `run` calls its argument with a command buffer as [`Recording`] describes, submits it and
    /// waits for it. No other frame is in flight.
    pub unsafe fn calibrate(
        &mut self,
        mut run: impl FnMut(&mut dyn FnMut(vk::CommandBuffer) -> Result<()>) -> Result<()>,
    ) -> Result<Raster> {
        let capabilities = self.context.gpu.capabilities.clone();
        let has_choice = capabilities.compute_raster || capabilities.mesh_shaders;
        if !has_choice || capabilities.device_type == vk::PhysicalDeviceType::CPU {
            self.auto = Raster::Indirect;
            return Ok(self.auto);
        }
        let source = sample_scene()?;
        let projection = Projection::new(Lens::Orthographic { height: 1.0 }, 0.0);
        let camera =
            Camera::look_at(DVec3::new(0.5, 0.5, 1.0), DVec3::new(0.5, 0.5, 0.0), projection);
        let candidates =
            CANDIDATES.into_iter().filter(|raster| raster.missing_feature(&capabilities).is_none());
        let mut record = |recording| {
            // SAFETY: the caller's contract.
            let scene = &unsafe { self.record_upload(recording, &source)? };
            for raster in candidates.clone() {
                let mut view = View::new(UVec2::splat(SIZE_PX));
                let culls = Culls { hiz: false, ..Culls::default() };
                let settings = Settings { raster, culls, lod_error_px: 0.0, ..Settings::default() };
                for _ in 0..FRAMES {
                    // SAFETY: the caller's contract.
                    unsafe {
                        self.record(recording, &mut view, &Shot { scene, camera, settings })?
                    };
                }
            }
            Ok::<_, Error>(())
        };
        // The frames before one that fails must still be submitted and retired.
        let mut recorded = Ok(());
        run(&mut |command_buffer| {
            recorded = record(Recording { command_buffer, frame_number: 0 });
            Ok(())
        })?;

        // SAFETY: `run` has waited.
        let frames = unsafe { self.retire(0)? };
        recorded?;
        let times = frames.chunks(FRAMES).map(|frames| {
            (
                frames[0].raster,
                frames.iter().map(super::FrameStats::gpu_ms).fold(f64::INFINITY, f64::min),
            )
        });
        self.auto = clear_winner(times).unwrap_or(self.auto);
        Ok(self.auto)
    }
}

fn clear_winner(times: impl Iterator<Item = (Raster, f64)>) -> Option<Raster> {
    times
        .reduce(|best, next| if next.1 * CLEAR_WIN < best.1 { next } else { best })
        .map(|(raster, _)| raster)
}

/// Layers of triangles about 2, 12 and 200 pixels wide: dense scans, props and walls.
fn sample_scene() -> Result<Scene> {
    const CELLS: u32 = 8;
    let corner = |index: u32| {
        Vec3::new((index % (CELLS + 1)) as f32, (index / (CELLS + 1)) as f32, 0.0) / CELLS as f32
    };
    let cell = |index: u32| {
        let (below, above) = (index + index / CELLS, index + index / CELLS + CELLS + 1);
        [[below, below + 1, above + 1], [below, above + 1, above]]
    };
    let positions = (0..(CELLS + 1).pow(2)).map(corner).collect();
    let tile = SourceMesh::new(positions, (0..CELLS * CELLS).flat_map(cell).collect())?;

    let mut scene = Scene::default();
    let (mesh, material) =
        (scene.add_mesh(Mesh::build(&tile)), scene.add_material(Material::default())?);
    for (layer, tiles) in [96, 16, 1, 1].into_iter().enumerate() {
        for index in 0..tiles * tiles {
            let place = DVec3::new(f64::from(index % tiles), f64::from(index / tiles), 0.0)
                / f64::from(tiles);
            let world_from_mesh = DAffine3::from_translation(place - DVec3::Z * layer as f64)
                * DAffine3::from_scale(DVec3::splat(1.0 / f64::from(tiles)));
            scene.add_instance(Instance { mesh, material, world_from_mesh })?;
        }
    }
    Ok(scene)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clear_win_changes_the_choice() {
        let winner = |ms: [f64; 4]| clear_winner(CANDIDATES.into_iter().zip(ms));
        assert_eq!(winner([1.0, 0.95, 1.0, 2.0]), Some(Raster::Mixed));
        assert_eq!(winner([1.0, 0.2, 3.0, 5.0]), Some(Raster::Compute));
        assert_eq!(winner([1.0, 1.2, 0.9, 0.5]), Some(Raster::Indirect));
    }
}
