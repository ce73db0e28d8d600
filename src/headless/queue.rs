//! Submits command buffers, a few at a time.

use std::sync::Arc;

use ash::vk;

use crate::error::Result;
use crate::gpu::{Gpu, Owned};
use crate::renderer::Recording;

/// Enough that the GPU never idles between frames, which would lower its clock.
const FRAMES_IN_FLIGHT: u64 = 3;

struct Slot {
    pool: Owned<vk::CommandPool>,
    command_buffer: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
}

pub(super) struct Queue {
    gpu: Arc<Gpu>,
    queue: vk::Queue,
    slots: Vec<Slot>,
    /// Frames are numbered from 1.
    submitted: u64,
    pub completed: u64,
}

impl Queue {
    pub fn new(gpu: &Arc<Gpu>, family: u32) -> Result<Self> {
        let device = &gpu.device;
        // SAFETY: the device was made with one queue of this family.
        let slot = |_| unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
            let pool = gpu.own("frame commands", device.create_command_pool(&info, None)?)?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool.handle)
                .command_buffer_count(1);
            let fence = gpu.own(
                "frame finished",
                device.create_fence(&vk::FenceCreateInfo::default(), None)?,
            )?;
            Ok(Slot { command_buffer: device.allocate_command_buffers(&info)?[0], pool, fence })
        };
        let slots = (0..FRAMES_IN_FLIGHT).map(slot).collect::<Result<_>>()?;
        // SAFETY: as above.
        let queue = unsafe { device.get_device_queue(family, 0) };
        Ok(Self { gpu: gpu.clone(), queue, slots, submitted: 0, completed: 0 })
    }

    fn slot(&self, frame_number: u64) -> &Slot {
        &self.slots[(frame_number % FRAMES_IN_FLIGHT) as usize]
    }

    /// Waits for a free command buffer, lets `record` fill it, and submits it.
    pub fn submit<T>(&mut self, record: impl FnOnce(Recording) -> Result<T>) -> Result<T> {
        let frame_number = self.submitted + 1;
        self.wait_for(frame_number.saturating_sub(FRAMES_IN_FLIGHT))?;
        let (device, Slot { pool, command_buffer, fence }) =
            (&self.gpu.device, self.slot(frame_number));
        let begin = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the slot's last frame has finished.
        let result = unsafe {
            device.reset_command_pool(pool.handle, vk::CommandPoolResetFlags::empty())?;
            device.begin_command_buffer(*command_buffer, &begin)?;
            let result = record(Recording { command_buffer: *command_buffer, frame_number })?;
            device.end_command_buffer(*command_buffer)?;
            device.reset_fences(&[fence.handle])?;
            let submit =
                vk::SubmitInfo::default().command_buffers(std::slice::from_ref(command_buffer));
            device.queue_submit(self.queue, &[submit], fence.handle)?;
            result
        };
        self.submitted = frame_number;
        Ok(result)
    }

    fn wait_for(&mut self, frame_number: u64) -> Result<()> {
        while self.completed < frame_number {
            let fence = self.slot(self.completed + 1).fence.handle;
            // SAFETY: the fence was submitted with that frame.
            unsafe { self.gpu.device.wait_for_fences(&[fence], true, u64::MAX)? };
            self.completed += 1;
        }
        Ok(())
    }

    pub fn wait_for_all(&mut self) -> Result<()> {
        self.wait_for(self.submitted)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // A lost device has nothing left to wait for.
        let _ = self.wait_for_all();
    }
}
