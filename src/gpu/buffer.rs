//! Buffers.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::device::OwnedMemory;
use super::{Gpu, Owned};
use crate::error::Result;

/// Where a buffer lives. gpu-allocator's mapped memory is always coherent.
#[derive(Clone, Copy)]
pub(crate) enum Memory {
    Device(vk::BufferUsageFlags),
    /// Cached system memory.
    Host,
    /// The card's own memory where the CPU can write to it, and else system memory. Slow to read.
    Window,
}

pub(crate) struct Buffer {
    buffer: Owned<vk::Buffer>,
    memory: OwnedMemory,
    pub bytes: u64,
}

impl Buffer {
    /// Every binding needs a buffer, even when a scene or path leaves it empty.
    const LEAST_BYTES: u64 = 64;

    pub fn new(gpu: &Arc<Gpu>, name: &str, bytes: u64, memory: Memory) -> Result<Self> {
        let (usage, location) = match memory {
            Memory::Device(usage) => (usage, MemoryLocation::GpuOnly),
            Memory::Host => (vk::BufferUsageFlags::STORAGE_BUFFER, MemoryLocation::GpuToCpu),
            Memory::Window => (vk::BufferUsageFlags::STORAGE_BUFFER, MemoryLocation::CpuToGpu),
        };
        let transfers = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let bytes = bytes.max(Self::LEAST_BYTES);
        let info = vk::BufferCreateInfo::default().size(bytes).usage(usage | transfers);
        // SAFETY: the memory is allocated for this buffer's requirements, and outlives it.
        unsafe {
            let buffer = gpu.own(name, gpu.device.create_buffer(&info, None)?)?;
            let requirements = gpu.device.get_buffer_memory_requirements(buffer.handle);
            let memory = gpu.allocate(name, requirements, location, true)?;
            let allocation = &memory.allocation;
            gpu.device.bind_buffer_memory(
                buffer.handle,
                allocation.memory(),
                allocation.offset(),
            )?;
            Ok(Self { buffer, memory, bytes })
        }
    }

    /// A device buffer that shaders can reach.
    pub fn storage(
        gpu: &Arc<Gpu>,
        name: &str,
        bytes: u64,
        also: vk::BufferUsageFlags,
    ) -> Result<Self> {
        Self::new(gpu, name, bytes, Memory::Device(vk::BufferUsageFlags::STORAGE_BUFFER | also))
    }

    pub(super) fn mapped_mut(&mut self) -> &mut [u8] {
        self.memory.allocation.mapped_slice_mut().expect("staging buffers are mapped")
    }

    pub fn handle(&self) -> vk::Buffer {
        self.buffer.handle
    }

    /// The first `count` items of a readback buffer that the GPU has finished writing.
    pub fn read<T: bytemuck::Pod>(&self, count: usize) -> &[T] {
        let mapped = self.memory.allocation.mapped_slice().expect("readbacks are mapped");
        bytemuck::cast_slice(&mapped[..count * size_of::<T>()])
    }
}
