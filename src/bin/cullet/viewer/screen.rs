//! Gets pictures into the window, whatever happens to its size.

use std::time::Duration;

use anyhow::Result;
use cullet::ash::vk;
use cullet::glam::UVec2;
use cullet::headless::{Device, Queue, Submission};
use cullet::renderer::Recording;
use winit::window::Window;

use super::swapchain::{self, Surface, SwapImage, Swapchain, WHOLE_IMAGE, Wanted, extent};

/// A compositor may keep a hidden window's images for as long as it likes.
const LONGEST_ACQUIRE: Duration = Duration::from_millis(100);
const BACKDROP: [f32; 4] = [0.07, 0.08, 0.1, 1.0];
const LABEL_COLOR: [f32; 4] = [0.7, 0.4, 0.9, 1.0];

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

/// An image of the window, which must be presented.
pub struct Canvas {
    index: u32,
    image: SwapImage,
    pub size: UVec2,
}

/// A finished picture, in the general layout.
pub struct Drawn {
    pub image: vk::Image,
    pub size: UVec2,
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

    /// Waits for a frame's turn. `None` if the window cannot be drawn to just now.
    pub fn acquire(&mut self, vsync: bool) -> Result<Option<Canvas>> {
        let window_size = UVec2::from(<[u32; 2]>::from(self.window().inner_size()));
        let is_minimised = self.window().is_minimized() == Some(true);
        if self.is_covered || is_minimised || window_size.min_element() == 0 {
            return Ok(None);
        }
        let wanted = Wanted { window_size, vsync };
        if self.is_out_of_date || self.swapchain.as_ref().is_none_or(|old| old.wanted != wanted) {
            self.wait_until_idle()?;
            let old = self.swapchain.take();
            self.swapchain =
                Swapchain::new(self.device(), &self.surface, self.format, wanted, old)?;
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
            Ok(unsafe {
                device.labelled(commands, c"window", LABEL_COLOR, || {
                    canvas.paint(&device, commands, picture, overlay)
                })
            })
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

impl Canvas {
    /// # Safety
    /// `commands` is recording, and runs once the canvas has been acquired.
    unsafe fn paint(
        &self,
        device: &Device,
        commands: vk::CommandBuffer,
        picture: Option<Drawn>,
        overlay: impl FnOnce(vk::CommandBuffer) -> Result<()>,
    ) -> Result<()> {
        use vk::ImageLayout as Layout;
        let (raw, SwapImage { image, view, .. }) = (device.raw(), self.image);
        let mut layout = Layout::UNDEFINED;
        let mut change_to = |next| {
            let barrier = [vk::ImageMemoryBarrier2::default()
                .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
                .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
                .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
                .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
                .old_layout(std::mem::replace(&mut layout, next))
                .new_layout(next)
                .image(image)
                .subresource_range(WHOLE_IMAGE)];
            let info = vk::DependencyInfo::default().image_memory_barriers(&barrier);
            // SAFETY: the caller's contract.
            unsafe { raw.cmd_pipeline_barrier2(commands, &info) };
            next
        };

        if let Some(picture) = &picture {
            let corners = |size: UVec2| {
                [vk::Offset3D::default(), vk::Offset3D { x: size.x as i32, y: size.y as i32, z: 1 }]
            };
            let layers = vk::ImageSubresourceLayers::default()
                .aspect_mask(vk::ImageAspectFlags::COLOR)
                .layer_count(1);
            let whole = [vk::ImageBlit::default()
                .src_subresource(layers)
                .src_offsets(corners(picture.size))
                .dst_subresource(layers)
                .dst_offsets(corners(self.size))];
            let (to, filter) = (change_to(Layout::TRANSFER_DST_OPTIMAL), vk::Filter::LINEAR);
            // SAFETY: the caller's contract, and every device can blit between these formats.
            unsafe {
                raw.cmd_blit_image(
                    commands,
                    picture.image,
                    Layout::GENERAL,
                    image,
                    to,
                    &whole,
                    filter,
                )
            };
        }
        let load = picture.map_or(vk::AttachmentLoadOp::CLEAR, |_| vk::AttachmentLoadOp::LOAD);
        let attachment = [vk::RenderingAttachmentInfo::default()
            .image_view(view)
            .image_layout(change_to(Layout::COLOR_ATTACHMENT_OPTIMAL))
            .load_op(load)
            .store_op(vk::AttachmentStoreOp::STORE)
            .clear_value(vk::ClearValue { color: vk::ClearColorValue { float32: BACKDROP } })];
        let info = vk::RenderingInfo::default()
            .render_area(extent(self.size).into())
            .layer_count(1)
            .color_attachments(&attachment);
        // SAFETY: the caller's contract.
        let result = unsafe {
            device.labelled(commands, c"panel", LABEL_COLOR, || {
                raw.cmd_begin_rendering(commands, &info);
                let result = overlay(commands);
                raw.cmd_end_rendering(commands);
                result
            })
        };
        change_to(Layout::PRESENT_SRC_KHR);
        result
    }
}
