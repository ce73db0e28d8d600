//! Frames in flight.

use std::sync::Arc;

use ash::vk;
use cullet::renderer::Recording;

use super::{Buffer, Device, Frame, Image, Result};

const FRAMES_IN_FLIGHT: u64 = 2;

/// Waits for its frames when dropped, so drop it before the `Renderer`.
pub struct Queue {
    device: Arc<Device>,
    raw: vk::Queue,
    slots: Vec<(vk::CommandBuffer, vk::Fence)>,
    /// Frames are numbered from 1.
    submitted: u64,
    completed: u64,
}

impl Queue {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(device.queue_family);
        // SAFETY: the device has one queue of this family.
        unsafe {
            let pool = device.create_command_pool(&pool, None)?;
            let buffers = vk::CommandBufferAllocateInfo::default()
                .command_pool(device.keep(pool, ash::Device::destroy_command_pool))
                .command_buffer_count(FRAMES_IN_FLIGHT as u32);
            let mut slots = Vec::new();
            for buffer in device.allocate_command_buffers(&buffers)? {
                let fence = device.create_fence(&Default::default(), None)?;
                slots.push((buffer, device.keep(fence, ash::Device::destroy_fence)));
            }
            let raw = device.get_device_queue(device.queue_family, 0);
            Ok(Self { device: device.clone(), raw, slots, submitted: 0, completed: 0 })
        }
    }

    /// The last frame that is known to have finished.
    pub fn completed(&self) -> u64 {
        self.completed
    }

    fn slot(&self, frame_number: u64) -> (vk::CommandBuffer, vk::Fence) {
        self.slots[(frame_number % FRAMES_IN_FLIGHT) as usize]
    }

    /// Has `record` fill the next command buffer, and submits it without waiting for it.
    pub fn submit<T>(&mut self, record: impl FnOnce(&Frame) -> Result<T>) -> Result<T> {
        let frame_number = self.submitted + 1;
        self.wait_for(frame_number.saturating_sub(FRAMES_IN_FLIGHT))?;
        let (device, (command_buffer, fence)) = (&*self.device, self.slot(frame_number));
        // SAFETY: the frame that last had this slot has finished.
        let result = unsafe {
            device.reset_command_buffer(command_buffer, Default::default())?;
            device.begin_command_buffer(command_buffer, &Default::default())?;
            let result = record(&Frame::new(device, Recording { command_buffer, frame_number }))?;
            device.end_command_buffer(command_buffer)?;
            device.reset_fences(&[fence])?;
            let buffers = [command_buffer];
            let work = vk::SubmitInfo::default().command_buffers(&buffers);
            device.queue_submit(self.raw, &[work], fence)?;
            result
        };
        self.submitted = frame_number;
        Ok(result)
    }

    fn wait_for(&mut self, frame_number: u64) -> Result<()> {
        for next in self.completed + 1..=frame_number {
            // SAFETY: the fence was submitted with that frame.
            unsafe { self.device.wait_for_fences(&[self.slot(next).1], true, u64::MAX)? };
            self.completed = next;
        }
        Ok(())
    }

    pub fn wait(&mut self) -> Result<()> {
        self.wait_for(self.submitted)
    }

    /// Waits for all frames, and returns the texels of an image that is in `layout` and stays so.
    pub fn read(&mut self, image: &Image, layout: vk::ImageLayout) -> Result<Vec<u8>> {
        self.read_aspect(image, layout, image.main_aspect())
    }

    pub fn read_aspect(
        &mut self,
        image: &Image,
        layout: vk::ImageLayout,
        aspect: vk::ImageAspectFlags,
    ) -> Result<Vec<u8>> {
        let texel_bytes = match image.format {
            _ if aspect == vk::ImageAspectFlags::STENCIL => 1,
            vk::Format::D16_UNORM => 2,
            vk::Format::R16G16B16A16_SFLOAT | vk::Format::R16G16B16A16_UNORM => 8,
            _ => 4,
        };
        let buffer =
            Buffer::new(&self.device, image.size.element_product() as usize * texel_bytes)?;
        self.submit(|frame| {
            frame.copy_out(image, layout, aspect, &buffer);
            Ok(())
        })?;
        self.wait()?;
        Ok(buffer.read())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // It fails only where the device is lost, and then nothing is running.
        let _ = self.wait();
    }
}
