//! Picks a physical device, and makes a device from it.

use std::ffi::CStr;
use std::sync::Arc;

use ash::{ext, khr, vk};

use super::{Instance, Queue};
use crate::error::{Error, Result};
use crate::gpu::{Capabilities, DeviceHandles, Gpu, Requirements, changing_loader_lists};

/// Which device to open, and how.
#[derive(Clone, Debug, Default)]
pub struct DeviceOptions {
    /// A device's index, or part of its name in any case. By default, the most capable kind.
    pub device: Option<String>,
    /// Runs the validation layers, synchronization included. Any message becomes an error.
    pub validate: bool,
    /// Takes capabilities away or lowers limits, to see how a lesser device would fare.
    pub restrict: Option<fn(&mut Capabilities)>,
}

/// A physical device that has been chosen, and not opened yet.
pub struct Adapter {
    instance: Arc<Instance>,
    physical: vk::PhysicalDevice,
    family: u32,
    requirements: Requirements,
    capabilities: Capabilities,
    presents: bool,
    marks_frames: bool,
}

/// A device of cullet's own. It lasts as long as a clone of this, or anything made from it.
#[derive(Clone)]
pub struct Device {
    pub(super) gpu: Arc<Gpu>,
    instance: Arc<Instance>,
    physical: vk::PhysicalDevice,
    pub(super) family: u32,
    /// Whether it has `VK_EXT_frame_boundary`.
    pub(super) marks_frames: bool,
}

/// Destroys the device once nothing made from it is left.
struct Owner {
    device: ash::Device,
    _instance: Arc<Instance>,
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: the `Gpu` drops its owner last, and the queue waits before it lets go of the `Gpu`.
        changing_loader_lists(|| unsafe { self.device.destroy_device(None) });
    }
}

impl Adapter {
    /// Makes an instance, and chooses among its devices.
    ///
    /// # Errors
    /// [`Error::Unsupported`] says what is missing: the loader, a driver, the layers or a feature.
    pub fn choose(options: &DeviceOptions) -> Result<Self> {
        // SAFETY: there is no surface.
        unsafe { Self::choose_in(&Instance::new(options.validate, &[])?, options, None) }
    }

    /// Chooses among the devices of `instance`, and only those that can present to `surface`.
    ///
    /// # Errors
    /// As [`Self::choose`].
    ///
    /// # Safety
    /// `surface` belongs to `instance`.
    pub unsafe fn choose_in(
        instance: &Arc<Instance>,
        options: &DeviceOptions,
        surface: Option<vk::SurfaceKHR>,
    ) -> Result<Self> {
        use vk::PhysicalDeviceType as Kind;
        const BEST_LAST: [Kind; 4] =
            [Kind::CPU, Kind::VIRTUAL_GPU, Kind::INTEGRATED_GPU, Kind::DISCRETE_GPU];
        let wanted = options.device.as_deref();
        let (mut usable, mut refusals, mut names) = (Vec::new(), Vec::new(), Vec::new());
        for (index, physical) in instance.physical_devices()?.into_iter().enumerate() {
            // SAFETY: the physical device is this instance's.
            let properties = unsafe { instance.raw().get_physical_device_properties(physical) };
            let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
            names.push(format!("{index}: {name}"));
            let is_wanted = |wanted: &str| match wanted.parse::<u8>() {
                Ok(wanted) => usize::from(wanted) == index,
                Err(_) => name.to_lowercase().contains(&wanted.to_lowercase()),
            };
            if wanted.is_none_or(is_wanted) {
                // SAFETY: the physical device and the surface are this instance's.
                match unsafe { Self::examine(instance, physical, options, surface) } {
                    Ok(adapter) => usable.push(adapter),
                    Err(error) => refusals.push(error.to_string()),
                }
            }
        }
        let rank = |adapter: &Self| {
            BEST_LAST.iter().position(|&kind| kind == adapter.requirements.capabilities.device_type)
        };
        usable.into_iter().rev().max_by_key(rank).ok_or_else(|| {
            Error::Unsupported(if refusals.is_empty() {
                let (wanted, names) = (wanted.unwrap_or_default(), names.join(", "));
                format!("no device matches {wanted:?}; there are {names}")
            } else {
                refusals.join("; ")
            })
        })
    }

    /// # Safety
    /// `physical` and `surface` belong to `instance`.
    unsafe fn examine(
        instance: &Arc<Instance>,
        physical: vk::PhysicalDevice,
        options: &DeviceOptions,
        surface: Option<vk::SurfaceKHR>,
    ) -> Result<Self> {
        let raw = instance.raw();
        // SAFETY: the caller's contract, and the instance is for Vulkan 1.3.
        let (requirements, extensions, families) = unsafe {
            (
                Requirements::of(raw, physical)?,
                raw.enumerate_device_extension_properties(physical)?,
                raw.get_physical_device_queue_family_properties(physical),
            )
        };
        let has = |name: &CStr| extensions.iter().any(|e| e.extension_name_as_c_str() == Ok(name));
        let mut capabilities = requirements.capabilities.clone();
        options.restrict.inspect(|restrict| restrict(&mut capabilities));

        // SAFETY: the caller's contract; an instance with a surface has `VK_KHR_surface`.
        let presents = |family, surface| unsafe {
            let surfaces = khr::surface::Instance::new(instance.entry(), raw);
            has(khr::swapchain::NAME)
                && surfaces.get_physical_device_surface_support(physical, family, surface)
                    == Ok(true)
        };
        let (family, _) = (0..)
            .zip(&families)
            .find(|(index, family)| {
                family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                    && surface.is_none_or(|surface| presents(*index, surface))
            })
            .ok_or_else(|| {
                let kind = if surface.is_some() { " that can draw to the window" } else { "" };
                Error::Unsupported(format!("{} lacks a graphics queue{kind}", capabilities.name))
            })?;

        // Presenting marks a window's frames, and older validation layers object to the extension.
        let mut boundary = vk::PhysicalDeviceFrameBoundaryFeaturesEXT::default();
        if surface.is_none() && !options.validate && has(ext::frame_boundary::NAME) {
            let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut boundary);
            // SAFETY: the device has the extension.
            unsafe { raw.get_physical_device_features2(physical, &mut features) };
        }
        Ok(Self {
            instance: instance.clone(),
            physical,
            family,
            requirements,
            capabilities,
            presents: surface.is_some(),
            marks_frames: boundary.frame_boundary == vk::TRUE,
        })
    }

    /// What the device will be able to do.
    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    /// Makes the device, and returns its one queue.
    ///
    /// # Errors
    /// Vulkan fails.
    pub fn open(self) -> Result<Queue> {
        let Self { instance, physical, family, mut requirements, marks_frames, .. } = self;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let mut extensions = requirements.extensions();
        extensions.extend(self.presents.then_some(khr::swapchain::NAME));
        extensions.extend(marks_frames.then_some(ext::frame_boundary::NAME));
        let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions);
        let mut boundary =
            vk::PhysicalDeviceFrameBoundaryFeaturesEXT::default().frame_boundary(true);
        if marks_frames {
            info = info.push_next(&mut boundary);
        }
        // SAFETY: the device gets the requirements, and `Owner` keeps it and the instance alive.
        let gpu = unsafe {
            let info = requirements.enable_features(info);
            let device =
                changing_loader_lists(|| instance.raw().create_device(physical, &info, None))?;
            let owner = Owner { device: device.clone(), _instance: instance.clone() };
            let handles = DeviceHandles {
                instance: instance.raw(),
                physical_device: physical,
                device: &device,
                debug_utils: instance.debug_utils,
            };
            Gpu::new(handles, self.capabilities, owner)?
        };
        gpu.name("cullet", gpu.device.handle());
        Queue::new(Device { gpu, instance, physical, family, marks_frames })
    }
}

impl Device {
    /// The device, as the renderer takes it.
    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    /// The device, for Vulkan calls of one's own.
    pub fn raw(&self) -> &ash::Device {
        &self.gpu.device
    }

    /// What it was made from.
    pub fn physical(&self) -> vk::PhysicalDevice {
        self.physical
    }

    /// Its instance.
    pub fn instance(&self) -> &Arc<Instance> {
        &self.instance
    }

    /// The family of its one queue.
    pub fn queue_family(&self) -> u32 {
        self.family
    }

    /// Names an object for debuggers, and hands it back.
    ///
    /// # Safety
    /// It belongs to this device, and no other thread is using it.
    pub unsafe fn named<T: vk::Handle + Copy>(&self, name: &str, object: T) -> T {
        self.gpu.name(name, object);
        object
    }

    /// Puts what `record` records under a label for debuggers.
    ///
    /// # Safety
    /// `commands` belongs to this device, and is recording.
    pub unsafe fn labelled<T>(
        &self,
        commands: vk::CommandBuffer,
        name: &CStr,
        color: [f32; 4],
        record: impl FnOnce() -> T,
    ) -> T {
        let Some(labels) = &self.gpu.debug_utils else { return record() };
        let label = vk::DebugUtilsLabelEXT::default().label_name(name).color(color);
        // SAFETY: the caller's contract.
        unsafe { labels.cmd_begin_debug_utils_label(commands, &label) };
        let result = record();
        // SAFETY: as above.
        unsafe { labels.cmd_end_debug_utils_label(commands) };
        result
    }
}
