//! Owns the painter's Vulkan objects and their memory.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;
use cullet::ash::{self, vk};
use cullet::gpu_allocator::MemoryLocation;
use cullet::gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use cullet::headless::Device;

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>);
type Cleanup = Box<dyn FnOnce(&ash::Device)>;

/// Things that are destroyed together, once the GPU has finished with them.
pub struct Objects {
    cleanups: Vec<Cleanup>,
    memory: Vec<Allocation>,
    allocator: Rc<RefCell<Allocator>>,
    /// Last, since it must outlive the allocator.
    pub device: Device,
}

impl Objects {
    pub fn new(device: &Device) -> Result<Self> {
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: device.instance().raw().clone(),
            device: device.raw().clone(),
            physical_device: device.physical(),
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: Default::default(),
        })?;
        Ok(Self::empty(Rc::new(allocator.into()), device.clone()))
    }

    /// Another set, on the same device.
    pub fn beside(&self) -> Self {
        Self::empty(self.allocator.clone(), self.device.clone())
    }

    fn empty(allocator: Rc<RefCell<Allocator>>, device: Device) -> Self {
        Self { cleanups: Vec::new(), memory: Vec::new(), allocator, device }
    }

    /// # Safety
    /// `object` is new and this device's, and `destroy` is its kind's.
    pub unsafe fn keep<T: vk::Handle + Copy + 'static>(
        &mut self,
        name: &str,
        object: T,
        destroy: Destroy<T>,
    ) -> T {
        // SAFETY: the caller's contract, and this runs once.
        self.cleanups.push(Box::new(move |device| unsafe { destroy(device, object, None) }));
        // SAFETY: the caller's contract.
        unsafe { self.device.named(name, object) }
    }

    /// Returns a block for the one object that `allocation_scheme` names.
    pub fn allocate(
        &mut self,
        name: &str,
        requirements: vk::MemoryRequirements,
        allocation_scheme: AllocationScheme,
    ) -> Result<vk::DeviceMemory> {
        let linear = matches!(allocation_scheme, AllocationScheme::DedicatedBuffer(_));
        let location = if linear { MemoryLocation::CpuToGpu } else { MemoryLocation::GpuOnly };
        let desc = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let block = self.memory.push_mut(self.allocator.borrow_mut().allocate(&desc)?);
        // SAFETY: the block is new, and only the allocator frees it.
        Ok(unsafe { self.device.named(name, block.memory()) })
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        self.cleanups.drain(..).rev().for_each(|cleanup| cleanup(self.device.raw()));
        for block in self.memory.drain(..) {
            self.allocator.borrow_mut().free(block).expect("it is this allocator's");
        }
    }
}

/// A buffer that the CPU writes.
pub struct Buffer {
    pub raw: vk::Buffer,
    pub capacity: usize,
    objects: Objects,
}

impl Buffer {
    pub fn new(
        beside: &Objects,
        name: &str,
        capacity: usize,
        usage: vk::BufferUsageFlags,
    ) -> Result<Self> {
        let (device, mut objects) = (beside.device.raw(), beside.beside());
        let info = vk::BufferCreateInfo::default().size(capacity as u64).usage(usage);
        // SAFETY: the memory is allocated for this buffer.
        unsafe {
            let raw =
                objects.keep(name, device.create_buffer(&info, None)?, ash::Device::destroy_buffer);
            let needs = device.get_buffer_memory_requirements(raw);
            let memory = objects.allocate(name, needs, AllocationScheme::DedicatedBuffer(raw))?;
            device.bind_buffer_memory(raw, memory, 0)?;
            Ok(Self { raw, capacity, objects })
        }
    }

    /// Its memory is coherent, so this needs no flush.
    pub fn write(&mut self, bytes: &[u8]) {
        let mapped = self.objects.memory[0].mapped_slice_mut().expect("the CPU can see it");
        mapped[..bytes.len()].copy_from_slice(bytes);
    }
}
