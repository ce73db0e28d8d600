//! Submits command buffers, a few at a time.

use ash::vk;

use super::Device;
use crate::error::Result;
use crate::gpu::Owned;
use crate::renderer::{Recording, Renderer};

struct Slot {
    pool: Owned<vk::CommandPool>,
    command_buffer: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
}

/// A device's one queue. Its recordings keep the contract of [`Recording`], and are numbered from 1.
/// Dropping it waits for them.
pub struct Queue {
    device: Device,
    queue: vk::Queue,
    slots: Vec<Slot>,
    submitted: u64,
    completed: u64,
    /// How many submissions have ended a frame.
    frames_ended: u64,
}

/// How a command buffer is submitted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Submission {
    /// A binary semaphore that all of its commands wait for.
    pub wait: Option<vk::Semaphore>,
    /// One that it signals.
    pub signal: Option<vk::Semaphore>,
    /// Tells profilers that a frame ends here, on a device with no window and `VK_EXT_frame_boundary`.
    pub ends_frame: bool,
}

impl Queue {
    /// Enough that the GPU never idles between frames, which would lower its clock.
    pub const MOST_IN_FLIGHT: u64 = 3;

    pub(super) fn new(device: Device) -> Result<Self> {
        let (gpu, raw, family) = (&device.gpu, device.raw(), device.family);
        // SAFETY: the device was made with one queue of this family.
        let slot = |nth| unsafe {
            let name = format!("frame commands {nth}");
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
            let pool = gpu.own(&name, raw.create_command_pool(&info, None)?)?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool.handle)
                .command_buffer_count(1);
            let command_buffer = device.named(&name, raw.allocate_command_buffers(&info)?[0]);
            let fence = raw.create_fence(&vk::FenceCreateInfo::default(), None)?;
            Ok(Slot {
                command_buffer,
                pool,
                fence: gpu.own(&format!("frame finished {nth}"), fence)?,
            })
        };
        let slots = (0..Self::MOST_IN_FLIGHT).map(slot).collect::<Result<_>>()?;
        // SAFETY: as above.
        let queue = unsafe { device.named("cullet queue", raw.get_device_queue(family, 0)) };
        Ok(Self { device, queue, slots, submitted: 0, completed: 0, frames_ended: 0 })
    }

    /// Its device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The queue, to present with.
    pub fn raw(&mut self) -> vk::Queue {
        self.queue
    }

    /// The last recording that has been waited for, as [`Renderer::retire`] takes it.
    pub fn completed(&self) -> u64 {
        self.completed
    }

    fn slot(&self, frame_number: u64) -> &Slot {
        &self.slots[(frame_number % Self::MOST_IN_FLIGHT) as usize]
    }

    /// Waits for a free command buffer, lets `record` fill it, and submits it.
    ///
    /// # Errors
    /// `record` or Vulkan fails. Then nothing has been submitted.
    pub fn submit<T>(&mut self, record: impl FnOnce(Recording) -> Result<T>) -> Result<T> {
        // SAFETY: there are no semaphores.
        unsafe { self.submit_as(Submission::default(), record) }
    }

    /// The same, with semaphores or as the end of a frame.
    ///
    /// # Errors
    /// As [`Self::submit`].
    ///
    /// # Safety
    /// The semaphores are this device's, and outlive the commands. A signal is on its way to
    /// `wait`, and none to `signal`.
    pub unsafe fn submit_as<T>(
        &mut self,
        submission: Submission,
        record: impl FnOnce(Recording) -> Result<T>,
    ) -> Result<T> {
        self.wait_until_in_flight(Self::MOST_IN_FLIGHT - 1)?;
        let frame_number = self.submitted + 1;
        let (device, Slot { pool, command_buffer, fence }) =
            (self.device.raw(), self.slot(frame_number));
        let begin = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        let stages = submission.wait.map(|_| vk::PipelineStageFlags::ALL_COMMANDS);
        let mut submit = vk::SubmitInfo::default()
            .command_buffers(std::slice::from_ref(command_buffer))
            .wait_semaphores(submission.wait.as_slice())
            .wait_dst_stage_mask(stages.as_slice())
            .signal_semaphores(submission.signal.as_slice());
        let mut boundary = vk::FrameBoundaryEXT::default()
            .flags(vk::FrameBoundaryFlagsEXT::FRAME_END)
            .frame_id(self.frames_ended);
        if submission.ends_frame && self.device.marks_frames {
            submit = submit.push_next(&mut boundary);
        }
        // SAFETY: the caller's contract, and the slot's last frame has finished.
        let result = unsafe {
            device.reset_command_pool(pool.handle, vk::CommandPoolResetFlags::empty())?;
            device.begin_command_buffer(*command_buffer, &begin)?;
            let result = record(Recording { command_buffer: *command_buffer, frame_number })?;
            device.end_command_buffer(*command_buffer)?;
            device.reset_fences(&[fence.handle])?;
            device.queue_submit(self.queue, &[submit], fence.handle)?;
            result
        };
        self.submitted = frame_number;
        self.frames_ended += u64::from(submission.ends_frame);
        Ok(result)
    }

    /// Waits until all but the last `count` recordings have finished.
    ///
    /// # Errors
    /// The device was lost.
    pub fn wait_until_in_flight(&mut self, count: u64) -> Result<()> {
        while self.submitted - self.completed > count {
            let fence = self.slot(self.completed + 1).fence.handle;
            // SAFETY: the fence was submitted with that frame.
            unsafe { self.device.raw().wait_for_fences(&[fence], true, u64::MAX)? };
            self.completed += 1;
        }
        Ok(())
    }

    /// Waits for every recording.
    ///
    /// # Errors
    /// The device was lost.
    pub fn wait_for_all(&mut self) -> Result<()> {
        self.wait_until_in_flight(0)
    }

    /// Runs [`Renderer::calibrate`] on this queue.
    ///
    /// # Errors
    /// As that does.
    ///
    /// # Safety
    /// The renderer is this device's, and all of its frames have been retired.
    pub unsafe fn calibrate(&mut self, renderer: &mut Renderer) -> Result<()> {
        let run = |record: &mut dyn FnMut(vk::CommandBuffer) -> Result<()>| {
            self.submit(|recording| record(recording.command_buffer))?;
            self.wait_for_all()
        };
        // SAFETY: the caller's contract, and `run` submits and waits.
        unsafe { renderer.calibrate(run).map(drop) }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // A lost device has nothing left to wait for.
        let _ = self.wait_for_all();
    }
}
