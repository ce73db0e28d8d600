//! Copies a view's last frame to the CPU.

use std::sync::Arc;

use glam::{Mat4, UVec2};

use super::{Picture, Recording, Renderer, View};
use crate::error::{Result, ensure};
use crate::gpu::{Buffer, Commands, Stage};
use crate::passes::{LINEAR_FORMAT, export_depth};

/// A picture on its way from the GPU.
pub struct Readback {
    /// Colour, depth and instances.
    buffers: [Option<Arc<Buffer>>; 3],
    size: UVec2,
    clip_from_view: Mat4,
}

impl Renderer {
    /// Records a copy of the view's last frame to the CPU.
    ///
    /// # Errors
    /// As [`Self::record_depth`], or that frame went to a floating-point image.
    ///
    /// # Safety
    /// See [`Recording`].
    pub unsafe fn record_readback(
        &mut self,
        recording: Recording,
        view: &View,
    ) -> Result<Readback> {
        let (plan, mut commands) = (self.last_frame(view)?, Commands::new(&mut self.context));
        let (targets, desc) = (&plan.storage.targets, plan.storage.targets.desc);
        ensure!(desc.color != Some(LINEAR_FORMAT), "a picture of linear light cannot be read back");
        plan.resume(&mut commands);
        export_depth::record(&mut commands, targets);
        commands.barrier(Stage::Transfer);
        let images = [
            desc.color.map(|_| &targets.color),
            Some(&targets.depth),
            desc.instance_ids.then_some(&targets.pixel_instances),
        ];
        let mut buffers = [const { None }; 3];
        for (buffer, image) in buffers.iter_mut().zip(images).filter_map(|(b, i)| Some((b, i?))) {
            let new = commands.readback(desc.size.element_product() as usize * size_of::<u32>())?;
            commands.copy_from_image(image, buffer.insert(new));
        }
        // SAFETY: the caller's contract.
        unsafe { self.in_flight.play(commands, recording, None)? };
        Ok(Readback { buffers, size: desc.size, clip_from_view: plan.seen_from.clip_from_view })
    }
}

impl Readback {
    fn pixels<T: bytemuck::Pod>(&self, nth: usize) -> &[T] {
        self.buffers[nth]
            .as_ref()
            .map_or(&[], |buffer| buffer.read(self.size.element_product() as usize))
    }

    /// Copies the picture out.
    ///
    /// # Safety
    /// The frame that recorded the readback has finished.
    pub unsafe fn picture(&self) -> Picture {
        Picture {
            size: self.size,
            color: self.pixels(0).to_vec(),
            depth: self.pixels(1).to_vec(),
            instances: self.pixels::<u32>(2).iter().map(|number| number.checked_sub(1)).collect(),
            clip_from_view: self.clip_from_view,
        }
    }
}
