//! The device, with what cullet needs enabled beside the host's own features.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use ash::vk;
use cullet::gpu::{Capabilities, DeviceFeatures, DeviceHandles, Requirements};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::Result;
use super::instance::{Instance, Options};

type Cleanup = Box<dyn FnOnce(&Device) + Send>;

pub struct Device {
    pub capabilities: Capabilities,
    /// Of its one queue.
    pub queue_family: u32,
    physical: vk::PhysicalDevice,
    cleanups: Mutex<Vec<Cleanup>>,
    // These three are dropped in this order.
    pub allocator: Arc<Mutex<Allocator>>,
    raw: RawDevice,
    instance: Instance,
}

struct RawDevice(ash::Device);

impl Device {
    pub fn new(options: &Options) -> Result<Arc<Self>> {
        let instance = Instance::new(options)?;
        let physical = choose(&instance.raw, options.device.as_deref())?;
        // SAFETY: the physical device is this instance's, which is for Vulkan 1.3.
        let requirements = unsafe { Requirements::of(&instance.raw, physical)? };

        let mut features = DeviceFeatures::default();
        // The host's own wish; every Vulkan 1.2 device has it.
        features.v12.separate_depth_stencil_layouts = vk::TRUE;
        requirements.add_features(&mut features);
        let extensions: Vec<_> = requirements.extensions().iter().map(|e| e.as_ptr()).collect();

        // SAFETY: the physical device is this instance's.
        let families =
            unsafe { instance.raw.get_physical_device_queue_family_properties(physical) };
        let work = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(work));
        let queue_family = family.ok_or("no queue has both graphics and compute")? as u32;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(queue_family)
            .queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions);
        // SAFETY: the device offers all that `info` asks for.
        let raw = unsafe { instance.raw.create_device(physical, &features.enable(info), None)? };
        let raw = RawDevice(raw);

        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.0.clone(),
            physical_device: physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(32 << 20, 32 << 20),
        })?;
        Ok(Arc::new(Self {
            capabilities: requirements.capabilities,
            queue_family,
            physical,
            cleanups: Mutex::default(),
            allocator: Arc::new(Mutex::new(allocator)),
            raw,
            instance,
        }))
    }

    pub fn handles(&self) -> DeviceHandles<'_> {
        DeviceHandles {
            instance: &self.instance.raw,
            physical_device: self.physical,
            device: self,
            debug_utils: self.instance.has_debug_utils(),
        }
    }

    /// Runs `cleanup` when the device is dropped, and so after its queue has finished.
    pub fn defer(&self, cleanup: impl FnOnce(&Self) + Send + 'static) {
        self.cleanups.lock().unwrap().push(Box::new(cleanup));
    }

    /// Has `object` destroyed then.
    ///
    /// # Safety
    /// `object` is this device's, and `destroy` is the function for it.
    pub unsafe fn keep<T: Copy + Send + 'static>(
        &self,
        object: T,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
    ) -> T {
        // SAFETY: the caller's contract, and nothing is running by then.
        self.defer(move |device| unsafe { destroy(device, object, None) });
        object
    }
}

fn choose(instance: &ash::Instance, wanted: Option<&str>) -> Result<vk::PhysicalDevice> {
    // SAFETY: the instance is alive, and the devices are its own.
    let devices = unsafe {
        let devices = instance.enumerate_physical_devices()?.into_iter();
        devices.map(|device| (device, instance.get_physical_device_properties(device)))
    };
    let is_wanted = |index: usize, properties: &vk::PhysicalDeviceProperties| {
        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
        wanted.is_none_or(|wanted| match wanted.parse::<u8>() {
            Ok(wanted) => usize::from(wanted) == index,
            Err(_) => name.to_lowercase().contains(&wanted.to_lowercase()),
        })
    };
    let found = devices
        .enumerate()
        .filter(|(index, (_, properties))| is_wanted(*index, properties))
        .min_by_key(|(_, (_, properties))| properties.device_type == vk::PhysicalDeviceType::CPU);
    Ok(found.map(|(_, (device, _))| device).ok_or("there is no such Vulkan device")?)
}

impl Deref for Device {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.raw.0
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        let cleanups = std::mem::take(self.cleanups.get_mut().unwrap());
        cleanups.into_iter().rev().for_each(|cleanup| cleanup(self));
    }
}

impl Drop for RawDevice {
    fn drop(&mut self) {
        // SAFETY: the cleanups have run, and the allocator has freed its memory.
        unsafe { self.0.destroy_device(None) }
    }
}
