//! Exact counts of the samples at which boxes can be seen, from native occlusion queries.

use std::sync::Arc;

use ash::vk;

use super::{Recording, Renderer, View};
use crate::error::{Error, Result, ensure};
use crate::gpu::{Buffer, Commands, Descriptor, query_pool};
use crate::layout::{self, JOB_BUFFER};
use crate::math::{Aabb, Frustum};
use crate::passes::{export_depth, queries};

/// The most boxes in one count. Each is three commands to record.
pub const MAX_COUNTED_BOXES: usize = 1 << 16;

/// How much of a box can be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Samples {
    /// The pixels at which its front is not behind the frame's depth.
    Count(u32),
    /// It reaches the camera's near plane, so it is visible, and has no whole front to count.
    AtCamera,
}

/// [`Samples`] on their way from the GPU.
pub struct SampleReadback {
    counts: Arc<Buffer>,
    at_camera: Vec<bool>,
}

impl SampleReadback {
    /// One for each box. This does not block.
    ///
    /// # Safety
    /// The frame that recorded the count has finished.
    pub unsafe fn samples(&self) -> Vec<Samples> {
        let counts = self.counts.read::<u32>(self.at_camera.len()).iter().zip(&self.at_camera);
        counts
            .map(|(&count, &at)| if at { Samples::AtCamera } else { Samples::Count(count) })
            .collect()
    }
}

impl Renderer {
    /// Records an occlusion query on each box, against the depth of the view's last frame.
    ///
    /// # Errors
    /// The device cannot count exactly, the view has no frame from it, a box is not finite, there
    /// are more than [`MAX_COUNTED_BOXES`], or memory runs out.
    ///
    /// # Safety
    /// See [`Recording`].
    pub unsafe fn record_sample_counts(
        &mut self,
        recording: Recording,
        view: &View,
        boxes: &[Aabb],
    ) -> Result<SampleReadback> {
        let plan = self.last_frame(view)?;
        let (gpu, targets, camera) = (plan.gpu(), &plan.storage.targets, plan.seen_from.camera);
        if !gpu.capabilities.exact_sample_counts {
            return Err(Error::Unsupported(format!(
                "{} lacks occlusionQueryPrecise",
                gpu.capabilities.name
            )));
        }
        Error::check_limit("boxes to count", boxes.len() as u64, MAX_COUNTED_BOXES as u64)?;
        let relative = |&Aabb { min, max }: &Aabb| {
            let (center, half_extent) =
                Aabb { min: min - camera.eye, max: max - camera.eye }.to_f32();
            ensure!(center.is_finite() && half_extent.is_finite(), "a box is not finite");
            Ok(layout::Box { center: center.extend(0.0), half_extent: half_extent.extend(0.0) })
        };
        let packed = boxes.iter().map(relative).collect::<Result<Vec<_>>>()?;
        let window = Aabb::around(
            Frustum::new(&camera, targets.size()).corners(camera.projection.near.into()),
        );

        let pool = query_pool(gpu, "sample counts", vk::QueryType::OCCLUSION, boxes.len() as u32)?;
        let mut commands = Commands::new(&mut self.context);
        let (staged, counts) =
            (commands.staged(&packed)?, commands.readback(boxes.len() * size_of::<u32>())?);
        plan.resume(&mut commands);
        commands.bind_job("counted boxes", &[(JOB_BUFFER, Descriptor::Buffer(&staged))])?;
        export_depth::record(&mut commands, targets);
        queries::record_counts(&mut commands, targets, (pool.handle, boxes.len() as u32), &counts);
        commands.hold(pool);
        // SAFETY: the caller's contract.
        unsafe { self.in_flight.play(commands, recording, None)? };
        Ok(SampleReadback {
            counts,
            at_camera: boxes.iter().map(|bounds| bounds.touches(&window)).collect(),
        })
    }
}
