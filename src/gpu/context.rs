//! What commands reuse from frame to frame: pipelines, staging and readback buffers, and clocks.

use std::sync::Arc;

use ash::vk;

use super::timeline::Clock;
use super::{Buffer, Gpu, Memory, Pipelines, SetLayout, Timeline};
use crate::error::Result;
use crate::layout::JOB_IMAGE;

/// Allocating can take a millisecond, so buffers up to this size are kept.
const LARGEST_KEPT_BYTES: u64 = 16 << 20;
const SMALLEST_KEPT_BYTES: u64 = 16 << 10;
/// What the kept buffers of one kind may add up to.
const MOST_KEPT_BYTES: u64 = 4 * LARGEST_KEPT_BYTES;

pub(crate) struct Context {
    pub gpu: Arc<Gpu>,
    pub pipelines: Pipelines,
    pub(super) job_layout: SetLayout,
    staging: Vec<Arc<Buffer>>,
    readbacks: Vec<Arc<Buffer>>,
    clocks: Vec<Arc<Clock>>,
}

/// Takes out an item that fits, and that no frame holds any more.
fn take_idle<T>(kept: &mut Vec<Arc<T>>, fits: impl Fn(&T) -> bool) -> Option<T> {
    let idle = kept.iter().position(|item| Arc::strong_count(item) == 1 && fits(item))?;
    Arc::into_inner(kept.swap_remove(idle))
}

impl Context {
    pub fn new(gpu: &Arc<Gpu>, view_layout: &SetLayout, scene_layout: &SetLayout) -> Result<Self> {
        let mut types = vec![vk::DescriptorType::STORAGE_BUFFER; JOB_IMAGE as usize];
        types.push(vk::DescriptorType::SAMPLED_IMAGE);
        let job_layout = SetLayout::new(gpu, "job", &types, 0)?;
        Ok(Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(gpu, &[view_layout, scene_layout, &job_layout])?,
            job_layout,
            staging: Vec::new(),
            readbacks: Vec::new(),
            clocks: Vec::new(),
        })
    }

    pub(super) fn timeline(&mut self) -> Result<Timeline> {
        let idle = take_idle(&mut self.clocks, |_| true);
        let clock = Arc::new(idle.map_or_else(|| Clock::new(&self.gpu), Ok)?);
        self.clocks.push(clock.clone());
        Ok(Timeline::new(clock))
    }

    pub(super) fn staging(
        &mut self,
        bytes: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<Arc<Buffer>> {
        // The window into the card's memory may be small, so large uploads stay out of it.
        let memory = if bytes as u64 > LARGEST_KEPT_BYTES { Memory::Host } else { Memory::Window };
        let fill = |buffer: &mut Buffer| fill(&mut buffer.mapped_mut()[..bytes]);
        lend(&self.gpu, &mut self.staging, ("staging", memory), bytes as u64, fill)
    }

    pub(super) fn readback(&mut self, bytes: usize) -> Result<Arc<Buffer>> {
        lend(&self.gpu, &mut self.readbacks, ("readback", Memory::Host), bytes as u64, |_| ())
    }
}

fn lend(
    gpu: &Arc<Gpu>,
    kept: &mut Vec<Arc<Buffer>>,
    (name, memory): (&str, Memory),
    bytes: u64,
    prepare: impl FnOnce(&mut Buffer),
) -> Result<Arc<Buffer>> {
    let is_small = bytes <= LARGEST_KEPT_BYTES;
    let bytes = if is_small { bytes.max(SMALLEST_KEPT_BYTES).next_power_of_two() } else { bytes };
    let idle = take_idle(kept, |buffer| buffer.bytes == bytes);
    let mut buffer = idle.map_or_else(|| Buffer::new(gpu, name, bytes, memory), Ok)?;
    prepare(&mut buffer);
    let buffer = Arc::new(buffer);
    if is_small {
        kept.push(buffer.clone());
        while kept.iter().map(|buffer| buffer.bytes).sum::<u64>() > MOST_KEPT_BYTES {
            kept.remove(0);
        }
    }
    Ok(buffer)
}
