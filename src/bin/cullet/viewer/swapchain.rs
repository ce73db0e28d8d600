//! A window's surface, and the images that are presented to it.

use std::ffi::CStr;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use cullet::ash::{khr, vk};
use cullet::glam::UVec2;
use cullet::headless::{Device, Instance};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::Window;

pub const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};
pub const WHOLE_LAYER: vk::ImageSubresourceLayers = vk::ImageSubresourceLayers {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    mip_level: 0,
    base_array_layer: 0,
    layer_count: 1,
};

pub struct Surface {
    pub raw: vk::SurfaceKHR,
    functions: khr::surface::Instance,
    pub instance: Arc<Instance>,
    pub window: Window,
}

impl Surface {
    /// Also makes an instance that has what the window needs.
    pub fn new(window: Window, validate: bool) -> Result<Self> {
        let (display, handle) =
            (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
        let names = ash_window::enumerate_required_extensions(display)?;
        // SAFETY: they are static C strings.
        let names: Vec<_> = names.iter().map(|&name| unsafe { CStr::from_ptr(name) }).collect();
        let instance = Instance::new(validate, &names)?;
        let (entry, raw) = (instance.entry(), instance.raw());
        let functions = khr::surface::Instance::new(entry, raw);
        // SAFETY: the instance has the extensions, and it and the window outlive the surface.
        let raw = unsafe { ash_window::create_surface(entry, raw, display, handle, None)? };
        Ok(Self { raw, functions, instance, window })
    }

    /// The renderer's picture and egui's colours are sRGB-encoded already, so the format must
    /// store them as they are.
    pub fn format(&self, device: &Device) -> Result<vk::SurfaceFormatKHR> {
        use vk::Format;
        // SAFETY: the device was chosen for this surface.
        let offered = unsafe {
            self.functions.get_physical_device_surface_formats(device.physical(), self.raw)?
        };
        let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
        [Format::B8G8R8A8_UNORM, Format::R8G8B8A8_UNORM]
            .map(|format| vk::SurfaceFormatKHR { format, color_space })
            .into_iter()
            .find(|format| offered.contains(format))
            .context("the window has no 8-bit UNORM colour format")
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: the screen drops its swapchain first.
        unsafe { self.functions.destroy_surface(self.raw, None) }
    }
}

/// What a swapchain was made for. When this changes, it is made again.
#[derive(Clone, Copy, PartialEq)]
pub struct Wanted {
    pub window_size: UVec2,
    pub vsync: bool,
}

#[derive(Clone, Copy, Default)]
pub struct SwapImage {
    pub image: vk::Image,
    pub view: vk::ImageView,
    /// One for each image, since only acquiring it again proves that its last present has waited.
    pub drawn: vk::Semaphore,
}

/// It is dropped only while the device is idle.
pub struct Swapchain {
    pub raw: vk::SwapchainKHR,
    pub functions: khr::swapchain::Device,
    pub images: Vec<SwapImage>,
    pub size: UVec2,
    pub wanted: Wanted,
    device: Device,
}

impl Swapchain {
    /// `None` while the surface has no area.
    pub fn new(
        device: &Device,
        surface: &Surface,
        format: vk::SurfaceFormatKHR,
        wanted: Wanted,
        old: Option<Self>,
    ) -> Result<Option<Self>> {
        let (surfaces, physical) = (&surface.functions, device.physical());
        // SAFETY: the device was chosen for this surface.
        let (offered, modes) = unsafe {
            (
                surfaces.get_physical_device_surface_capabilities(physical, surface.raw)?,
                surfaces.get_physical_device_surface_present_modes(physical, surface.raw)?,
            )
        };
        let size = size_for(&offered, wanted.window_size);
        if size.min_element() == 0 {
            return Ok(None);
        }
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_DST;
        ensure!(offered.supported_usage_flags.contains(usage), "the window cannot be copied to");
        let most_images =
            if offered.max_image_count == 0 { u32::MAX } else { offered.max_image_count };
        let unsynced = [vk::PresentModeKHR::IMMEDIATE, vk::PresentModeKHR::MAILBOX];
        let mode = unsynced.into_iter().find(|mode| !wanted.vsync && modes.contains(mode));
        // The lowest bit, which is `OPAQUE` wherever that is offered.
        let alpha = offered.supported_composite_alpha.as_raw().isolate_lowest_one();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count(offered.min_image_count.max(3).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(extent(size))
            .image_array_layers(1)
            .image_usage(usage)
            .pre_transform(offered.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(mode.unwrap_or(vk::PresentModeKHR::FIFO))
            .clipped(true)
            .old_swapchain(old.as_ref().map(|old| old.raw).unwrap_or_default());

        let functions = khr::swapchain::Device::new(device.instance().raw(), device.raw());
        // SAFETY: `info` keeps to what the surface offers, and each object is new and this device's.
        unsafe {
            let raw = match functions.create_swapchain(&info, None) {
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(None),
                made => device.named("window", made?),
            };
            let mut new =
                Self { raw, functions, images: Vec::new(), size, wanted, device: device.clone() };
            for (nth, image) in new.functions.get_swapchain_images(raw)?.into_iter().enumerate() {
                let name = format!("window image {nth}");
                let info = vk::ImageViewCreateInfo::default()
                    .image(device.named(&name, image))
                    .view_type(vk::ImageViewType::TYPE_2D)
                    .format(format.format)
                    .subresource_range(WHOLE_IMAGE);
                // Listed first, so that a failure destroys what has been made.
                new.images.push(SwapImage { image, ..SwapImage::default() });
                new.images[nth].view =
                    device.named(&name, device.raw().create_image_view(&info, None)?);
                new.images[nth].drawn = semaphore(device, &format!("{name} drawn"))?;
            }
            Ok(Some(new))
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // SAFETY: the device is idle, and destroying a null handle does nothing.
        unsafe {
            for image in &self.images {
                self.device.raw().destroy_image_view(image.view, None);
                self.device.raw().destroy_semaphore(image.drawn, None);
            }
            self.functions.destroy_swapchain(self.raw, None);
        }
    }
}

/// The surface's own size, or where it has none, as on Wayland, the window's.
fn size_for(offered: &vk::SurfaceCapabilitiesKHR, window_size: UVec2) -> UVec2 {
    let [current, least, most] =
        [offered.current_extent, offered.min_image_extent, offered.max_image_extent]
            .map(|extent| UVec2::new(extent.width, extent.height));
    if current == UVec2::MAX { window_size.max(least).min(most) } else { current }
}

pub fn extent(size: UVec2) -> vk::Extent2D {
    vk::Extent2D { width: size.x, height: size.y }
}

pub fn semaphore(device: &Device, name: &str) -> Result<vk::Semaphore> {
    let info = vk::SemaphoreCreateInfo::default();
    // SAFETY: it is new, and this device's.
    Ok(unsafe { device.named(name, device.raw().create_semaphore(&info, None)?) })
}
