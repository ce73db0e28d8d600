//! Picks a physical device, and makes a device from it.

use std::sync::Arc;

use ash::vk;

use super::instance::Instance;
use crate::error::{Error, Result};
use crate::gpu::{Capabilities, DeviceHandles, Gpu, Requirements};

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

/// Destroys the device once nothing made from it is left.
struct Owner {
    device: ash::Device,
    _instance: Arc<Instance>,
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: the `Gpu` drops its owner last, and the queue waits before it lets go of the `Gpu`.
        unsafe { self.device.destroy_device(None) }
    }
}

/// Returns the device and the family of its one queue.
pub(super) fn open(instance: &Arc<Instance>, options: &DeviceOptions) -> Result<(Arc<Gpu>, u32)> {
    let (physical_device, mut requirements) = choose(instance, options.device.as_deref())?;
    let mut capabilities = requirements.capabilities.clone();
    options.restrict.inspect(|restrict| restrict(&mut capabilities));
    // SAFETY: the physical device is this instance's.
    let families =
        unsafe { instance.raw.get_physical_device_queue_family_properties(physical_device) };
    let family = families
        .iter()
        .position(|f| f.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE));
    let family = family.ok_or_else(|| {
        Error::Unsupported(format!("{} lacks a graphics queue", capabilities.name))
    })? as u32;

    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
    let extensions: Vec<_> = requirements.extensions().iter().map(|name| name.as_ptr()).collect();
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions);
    // SAFETY: the device gets exactly the requirements, and `Owner` keeps it and the instance alive.
    let gpu = unsafe {
        let device = instance.raw.create_device(
            physical_device,
            &requirements.enable_features(info),
            None,
        )?;
        let owner = Owner { device: device.clone(), _instance: instance.clone() };
        let handles = DeviceHandles {
            instance: &instance.raw,
            physical_device,
            device: &device,
            debug_utils: instance.debug_utils,
        };
        Gpu::new(handles, capabilities, owner)?
    };
    Ok((gpu, family))
}

fn choose(instance: &Instance, wanted: Option<&str>) -> Result<(vk::PhysicalDevice, Requirements)> {
    use vk::PhysicalDeviceType as Kind;
    const BEST_LAST: [Kind; 4] =
        [Kind::CPU, Kind::VIRTUAL_GPU, Kind::INTEGRATED_GPU, Kind::DISCRETE_GPU];
    let (mut usable, mut refusals, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for (index, device) in instance.physical_devices()?.into_iter().enumerate() {
        // SAFETY: the physical device is this instance's.
        let properties = unsafe { instance.raw.get_physical_device_properties(device) };
        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
        names.push(format!("{index}: {name}"));
        let is_wanted = |wanted: &str| match wanted.parse::<u8>() {
            Ok(wanted) => usize::from(wanted) == index,
            Err(_) => name.to_lowercase().contains(&wanted.to_lowercase()),
        };
        if wanted.is_none_or(is_wanted) {
            // SAFETY: the physical device is this instance's, which is for Vulkan 1.3.
            match unsafe { Requirements::of(&instance.raw, device) } {
                Ok(requirements) => usable.push((device, requirements)),
                Err(error) => refusals.push(error.to_string()),
            }
        }
    }
    let rank = |(_, requirements): &(_, Requirements)| {
        BEST_LAST.iter().position(|&kind| kind == requirements.capabilities.device_type)
    };
    usable.into_iter().rev().max_by_key(rank).ok_or_else(|| {
        Error::Unsupported(if refusals.is_empty() {
            format!(
                "no device matches {:?}; there are {}",
                wanted.unwrap_or_default(),
                names.join(", ")
            )
        } else {
            refusals.join("; ")
        })
    })
}
