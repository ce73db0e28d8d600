//! Gets pictures into the window, whatever happens to its size.

use std::time::Duration;

use anyhow::Result;
use cullet::ash::vk;
use cullet::glam::UVec2;
use cullet::headless::{Device, Queue, Submission};
use cullet::renderer::Recording;
use winit::window::Window;

use super::canvas::{Canvas, Drawn};
use super::swapchain::{self, Surface, Swapchain, Wanted};

/// A compositor may keep a hidden window's images for as long as it likes.
const LONGEST_ACQUIRE: Duration = Duration::from_millis(100);

pub struct Screen {
    swapchain: Option<Swapchain>,
    pub queue: Queue,
    surface: Surface,
    pub format: vk::SurfaceFormatKHR,
    /// One for each frame in flight, the next one first.
    acquired: Vec<vk::Semaphore>,
    is_out_of_date: bool,
    pub is_covered: bool,
}

impl Screen {
    /// The queue's device was chosen for `surface`.
    pub fn new(surface: Surface, queue: Queue, frames_in_flight: usize) -> Result<Self> {
        let mut new = Self {
            swapchain: None,
            format: surface.format(queue.device())?,
            queue,
            surface,
            acquired: Vec::new(),
            is_out_of_date: false,
            is_covered: false,
        };
        for nth in 0..frames_in_flight {
            let name = format!("window image acquired {nth}");
            new.acquired.push(swapchain::semaphore(new.device(), &name)?);
        }
        Ok(new)
    }

    pub fn window(&self) -> &Window {
        &self.surface.window
    }

    pub fn device(&self) -> &Device {
        self.queue.device()
    }

    pub fn frames_in_flight(&self) -> usize {
        self.acquired.len()
    }

    /// Waits for presents as well as commands.
    pub fn wait_until_idle(&mut self) -> Result<()> {
        // SAFETY: nothing else uses the queue.
        unsafe { self.device().raw().device_wait_idle().map_err(cullet::Error::from)? };
        Ok(self.queue.wait_for_all()?)
    }

    fn window_size(&self) -> UVec2 {
        <[u32; 2]>::from(self.window().inner_size()).into()
    }

    fn remake_swapchain(&mut self, wanted: Wanted) -> Result<()> {
        self.wait_until_idle()?;
        self.surface.instance.check_validation()?;
        let old = self.swapchain.take();
        self.swapchain = Swapchain::new(self.device(), &self.surface, self.format, wanted, old)?;
        match self.surface.instance.check_validation() {
            // The layers ask the surface for its size again, and no program can keep the user from
            // resizing it in between. The next frame makes another swapchain.
            Err(cullet::Error::Validation(text))
                if text.contains("imageExtent") && self.window_size() != wanted.window_size =>
            {
                Ok(())
            }
            other => Ok(other?),
        }
    }

    /// Waits for a frame's turn. `None` if the window cannot be drawn to just now.
    pub fn acquire(&mut self, vsync: bool) -> Result<Option<Canvas>> {
        let window_size = self.window_size();
        let is_minimised = self.window().is_minimized() == Some(true);
        if self.is_covered || is_minimised || window_size.min_element() == 0 {
            return Ok(None);
        }
        let wanted = Wanted { window_size, vsync };
        if self.is_out_of_date || self.swapchain.as_ref().is_none_or(|old| old.wanted != wanted) {
            self.remake_swapchain(wanted)?;
        }
        let Some(swapchain) = &self.swapchain else { return Ok(None) };
        self.queue.wait_until_in_flight(self.acquired.len() as u64 - 1)?;
        let (timeout, no_fence) = (LONGEST_ACQUIRE.as_nanos() as u64, vk::Fence::null());
        // SAFETY: the frame that last waited for this semaphore has finished.
        let acquired = unsafe {
            swapchain.functions.acquire_next_image(
                swapchain.raw,
                timeout,
                self.acquired[0],
                no_fence,
            )
        };
        self.is_out_of_date = is_out_of_date(acquired.map(|(_, is_suboptimal)| is_suboptimal))?;
        let size = swapchain.size;
        Ok(acquired.ok().map(|(index, _)| Canvas {
            index,
            image: swapchain.images[index as usize],
            size,
        }))
    }

    /// Shows the picture that `scene` records, stretched over the canvas, under what `overlay`
    /// draws in a render pass. The picture lasts until its recording is retired.
    pub fn present(
        &mut self,
        canvas: Canvas,
        scene: impl FnOnce(Recording) -> Option<Drawn>,
        overlay: impl FnOnce(vk::CommandBuffer) -> Result<()>,
    ) -> Result<()> {
        let (device, drawn) = (self.device().clone(), canvas.image.drawn);
        let submission =
            Submission { wait: Some(self.acquired[0]), signal: Some(drawn), ends_frame: true };
        self.acquired.rotate_left(1);
        let record = |recording: Recording| {
            let (picture, commands) = (scene(recording), recording.command_buffer);
            // SAFETY: the commands are recording, and wait until the canvas has been acquired.
            Ok(unsafe { canvas.paint(&device, commands, picture, overlay) })
        };
        // SAFETY: acquiring signals the first semaphore, and shows that the second is free.
        let painted = unsafe { self.queue.submit_as(submission, record)? };

        self.surface.window.pre_present_notify();
        let swapchain = self.swapchain.as_ref().expect("the canvas is its image");
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(std::slice::from_ref(&drawn))
            .swapchains(std::slice::from_ref(&swapchain.raw))
            .image_indices(std::slice::from_ref(&canvas.index));
        // SAFETY: the commands leave the image ready to present, and then signal `drawn`.
        let presented = unsafe { swapchain.functions.queue_present(self.queue.raw(), &info) };
        self.is_out_of_date |= is_out_of_date(presented)?;
        painted
    }
}

fn is_out_of_date(is_suboptimal: Result<bool, vk::Result>) -> cullet::Result<bool> {
    match is_suboptimal {
        Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Ok(true),
        Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => Ok(false),
        other => Ok(other?),
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // A lost device has nothing left to wait for.
        let _ = self.wait_until_idle();
        for &semaphore in &self.acquired {
            // SAFETY: the device is idle.
            unsafe { self.device().raw().destroy_semaphore(semaphore, None) };
        }
    }
}
