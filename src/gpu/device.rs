//! A borrowed Vulkan device, and ownership of what is made from it.

use std::ffi::CString;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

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

/// What cullet holds of a device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Vulkan objects of every kind.
    pub objects: u64,
    /// The memory of its buffers and images.
    pub bytes: u64,
}

type Budget = Box<dyn FnMut(Usage) -> bool + Send>;

#[derive(Default)]
struct Ledger {
    usage: Usage,
    budget: Option<Budget>,
}

/// A Vulkan device, as cullet uses it.
pub struct Gpu {
    pub(crate) device: ash::Device,
    pub(crate) mesh_shader: ext::mesh_shader::Device,
    pub(crate) debug_utils: Option<ext::debug_utils::Device>,
    pub(crate) capabilities: Capabilities,
    ledger: Mutex<Ledger>,
    allocator: Arc<Mutex<Allocator>>,
    /// Whatever must outlive the device's objects. Dropped last.
    _owner: Box<dyn Send + Sync>,
}

/// Nothing that cullet keeps under a lock is left half-changed by a panic.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// To name an object, the loader of Vulkan 1.3.239 walks its lists of instances and devices without
/// a lock, and crashes if another thread changes them.
static LOADER_LISTS: RwLock<()> = RwLock::new(());

/// Runs a call that creates or destroys an instance or a device, while nothing is being named.
pub(crate) fn changing_loader_lists<T>(call: impl FnOnce() -> T) -> T {
    let _writing = LOADER_LISTS.write().unwrap_or_else(PoisonError::into_inner);
    call()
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
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: handles.instance.clone(),
            device: handles.device.clone(),
            physical_device: handles.physical_device,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(BLOCK_BYTES, BLOCK_BYTES),
        });
        let allocator = Arc::new(Mutex::new(allocator.map_err(allocation_error)?));
        // SAFETY: the caller's contract, and the allocator is this device's.
        Ok(unsafe { Self::with_allocator(handles, capabilities, allocator, owner) })
    }

    /// The same, taking memory from the host's own allocator. cullet locks it briefly in any call,
    /// and when one of its objects is dropped.
    ///
    /// # Safety
    /// As [`Self::new`], and `allocator` is this device's.
    pub unsafe fn with_allocator(
        handles: DeviceHandles,
        capabilities: Capabilities,
        allocator: Arc<Mutex<Allocator>>,
        owner: impl Send + Sync + 'static,
    ) -> Arc<Self> {
        let DeviceHandles { instance, device, debug_utils, .. } = handles;
        Arc::new(Self {
            device: device.clone(),
            mesh_shader: ext::mesh_shader::Device::new(instance, device),
            debug_utils: debug_utils.then(|| ext::debug_utils::Device::new(instance, device)),
            capabilities,
            ledger: Mutex::default(),
            allocator,
            _owner: Box::new(owner),
        })
    }

    /// What the device can do.
    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    /// All the Vulkan memory that the allocator holds, unused parts of its blocks included.
    pub fn reserved_bytes(&self) -> u64 {
        lock(&self.allocator).capacity()
    }

    /// What cullet's own objects take.
    pub fn usage(&self) -> Usage {
        lock(&self.ledger).usage
    }

    /// `allows` is asked about each new object and allocation, given the usage that it would lead
    /// to. Where it says no, the call fails with [`Error::OutOfMemory`]. It must not call cullet.
    pub fn set_budget(&self, allows: impl FnMut(Usage) -> bool + Send + 'static) {
        lock(&self.ledger).budget = Some(Box::new(allows));
    }

    /// Counts something that has just been made, and that gives its share back when dropped.
    fn charge(&self, objects: u64, bytes: u64) -> Result<()> {
        let Ledger { usage, budget } = &mut *lock(&self.ledger);
        *usage = Usage { objects: usage.objects + objects, bytes: usage.bytes + bytes };
        if budget.as_mut().is_none_or(|allows| allows(*usage)) {
            Ok(())
        } else {
            Err(Error::OutOfMemory)
        }
    }

    pub(super) fn allocate(
        self: &Arc<Self>,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<OwnedMemory> {
        let mut memory = OwnedMemory {
            gpu: self.clone(),
            allocation: Allocation::default(),
            bytes: requirements.size,
        };
        self.charge(0, memory.bytes)?;
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let desc = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let mut allocator = lock(&self.allocator);
        memory.allocation = allocator.allocate(&desc).map_err(allocation_error)?;
        // SAFETY: the block is only named, and under the lock.
        self.name("memory block", unsafe { memory.allocation.memory() });
        Ok(memory)
    }

    /// Takes charge of a new object, and names it.
    pub(crate) fn own<T: Destroy>(self: &Arc<Self>, name: &str, handle: T) -> Result<Owned<T>> {
        self.name(name, handle);
        let owned = Owned { gpu: self.clone(), handle };
        self.charge(1, 0).map(|()| owned)
    }

    /// Names a new object for debuggers.
    pub(crate) fn name(&self, name: &str, handle: impl vk::Handle) {
        if let (Some(debug_utils), Ok(name)) = (&self.debug_utils, CString::new(name)) {
            let info =
                vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
            let _reading = LOADER_LISTS.read().unwrap_or_else(PoisonError::into_inner);
            // SAFETY: the object is new, so no other thread has it. Without its name it still works.
            let _ = unsafe { debug_utils.set_debug_utils_object_name(&info) };
        }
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
    bytes: u64,
}

impl Drop for OwnedMemory {
    fn drop(&mut self) {
        // Fails only for another allocator's memory.
        let _ = lock(&self.gpu.allocator).free(std::mem::take(&mut self.allocation));
        lock(&self.gpu.ledger).usage.bytes -= self.bytes;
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
        unsafe { self.handle.destroy(&self.gpu.device) };
        lock(&self.gpu.ledger).usage.objects -= 1;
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
