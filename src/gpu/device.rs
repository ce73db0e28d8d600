//! A borrowed Vulkan device, and ownership of what is made from it.

use std::ffi::CString;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::{ext, vk};
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};

use super::Capabilities;
use crate::error::{Error, Result};

/// Small blocks keep a small scene small; anything larger gets memory of its own.
const BLOCK_BYTES: u64 = 16 << 20;

/// The host's Vulkan objects.
#[derive(Clone, Copy)]
pub struct DeviceHandles<'a> {
    /// An instance for Vulkan 1.3 or later.
    pub instance: &'a ash::Instance,
    /// The physical device that `device` was made from.
    pub physical_device: vk::PhysicalDevice,
    /// A device with the [`Requirements`](super::Requirements) enabled.
    pub device: &'a ash::Device,
    /// Whether the instance has `VK_EXT_debug_utils`, for naming objects and passes.
    pub debug_utils: bool,
}

/// A Vulkan device, as cullet uses it.
pub struct Gpu {
    pub(crate) device: ash::Device,
    pub(crate) mesh_shader: ext::mesh_shader::Device,
    pub(crate) debug_utils: Option<ext::debug_utils::Device>,
    pub(crate) capabilities: Capabilities,
    allocator: Mutex<Allocator>,
    /// Whatever must outlive the device's objects. Dropped last.
    _owner: Box<dyn Send + Sync>,
}

impl Gpu {
    /// Borrows a device. `owner` is dropped after everything that cullet made from the device.
    ///
    /// # Errors
    /// The memory allocator cannot be set up.
    ///
    /// # Safety
    /// The handles are as their fields describe, and stay valid until `owner` is dropped.
    /// `capabilities` claims no more than the device's [`Requirements`](super::Requirements) did.
    pub unsafe fn new(
        handles: DeviceHandles,
        capabilities: Capabilities,
        owner: impl Send + Sync + 'static,
    ) -> Result<Arc<Self>> {
        let DeviceHandles { instance, physical_device, device, debug_utils } = handles;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(BLOCK_BYTES, BLOCK_BYTES),
        });
        Ok(Arc::new(Self {
            device: device.clone(),
            mesh_shader: ext::mesh_shader::Device::new(instance, device),
            debug_utils: debug_utils.then(|| ext::debug_utils::Device::new(instance, device)),
            capabilities,
            allocator: Mutex::new(allocator.map_err(allocation_error)?),
            _owner: Box::new(owner),
        }))
    }

    /// What the device can do.
    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    /// All the Vulkan memory that cullet holds, staging and unused parts of blocks included.
    pub fn reserved_bytes(&self) -> u64 {
        self.allocator().capacity()
    }

    fn allocator(&self) -> MutexGuard<'_, Allocator> {
        self.allocator.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn allocate(
        self: &Arc<Self>,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<OwnedMemory> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let desc = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation = self.allocator().allocate(&desc).map_err(allocation_error)?;
        Ok(OwnedMemory { gpu: self.clone(), allocation })
    }

    /// Takes charge of a new object, and names it for debuggers.
    pub(crate) fn own<T: Destroy>(self: &Arc<Self>, name: &str, handle: T) -> Owned<T> {
        if let (Some(debug_utils), Ok(name)) = (&self.debug_utils, CString::new(name)) {
            let info =
                vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
            // SAFETY: the object is new, so no other thread has it. Without its name it still works.
            let _ = unsafe { debug_utils.set_debug_utils_object_name(&info) };
        }
        Owned { gpu: self.clone(), handle }
    }
}

fn allocation_error(error: AllocationError) -> Error {
    match error {
        AllocationError::OutOfMemory => Error::OutOfMemory,
        other => Error::Unsupported(format!("cannot allocate Vulkan memory: {other}")),
    }
}

pub(super) struct OwnedMemory {
    gpu: Arc<Gpu>,
    pub allocation: Allocation,
}

impl Drop for OwnedMemory {
    fn drop(&mut self) {
        // Fails only for another allocator's memory.
        let _ = self.gpu.allocator().free(std::mem::take(&mut self.allocation));
    }
}

/// A Vulkan object that is destroyed when this is dropped.
pub(crate) struct Owned<T: Destroy> {
    gpu: Arc<Gpu>,
    pub handle: T,
}

impl<T: Destroy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: see the module.
        unsafe { self.handle.destroy(&self.gpu.device) }
    }
}

pub(crate) trait Destroy: vk::Handle + Copy {
    /// # Safety
    /// The object belongs to `device`, and nothing uses it any more.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroyed_by {
    ($($object:ident: $function:ident),+) => {$(
        impl Destroy for vk::$object {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's contract.
                unsafe { device.$function(self, None) }
            }
        }
    )+};
}

destroyed_by!(
    Buffer: destroy_buffer,
    CommandPool: destroy_command_pool,
    DescriptorPool: destroy_descriptor_pool,
    DescriptorSetLayout: destroy_descriptor_set_layout,
    Fence: destroy_fence,
    Image: destroy_image,
    ImageView: destroy_image_view,
    Pipeline: destroy_pipeline,
    PipelineLayout: destroy_pipeline_layout,
    QueryPool: destroy_query_pool,
    Sampler: destroy_sampler,
    ShaderModule: destroy_shader_module
);
