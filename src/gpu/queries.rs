//! One frame's timestamps and fragment counts.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;

use super::{Gpu, Owned};
use crate::error::Result;

const MOST_TIMESTAMPS: u32 = 64;
const MOST_FRAGMENT_COUNTS: u32 = 2;
/// Vulkan promises at least this many valid bits, and no frame takes long enough to need more.
const TIMESTAMP_MASK: u64 = (1 << 36) - 1;

pub(crate) struct Queries {
    gpu: Arc<Gpu>,
    timestamps: Owned<vk::QueryPool>,
    fragments: Option<Owned<vk::QueryPool>>,
    /// The pass that ends at each timestamp after the first.
    passes: Vec<&'static CStr>,
    fragment_counts: u32,
}

impl Queries {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let pool = |name, kind, count| {
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(kind)
                .query_count(count)
                .pipeline_statistics(vk::QueryPipelineStatisticFlags::FRAGMENT_SHADER_INVOCATIONS);
            // SAFETY: statistics are asked for only of a device that has them.
            unsafe { gpu.device.create_query_pool(&info, None) }.map(|pool| gpu.own(name, pool))
        };
        let fragments =
            || pool("fragment counts", vk::QueryType::PIPELINE_STATISTICS, MOST_FRAGMENT_COUNTS);
        Ok(Self {
            gpu: gpu.clone(),
            timestamps: pool("timestamps", vk::QueryType::TIMESTAMP, MOST_TIMESTAMPS)?,
            fragments: gpu.capabilities.pipeline_statistics.then(fragments).transpose()?,
            passes: Vec::new(),
            fragment_counts: 0,
        })
    }

    /// Forgets the last frame, and starts the clock once all earlier commands are done.
    pub(super) fn start(&mut self, commands: vk::CommandBuffer) {
        self.passes.clear();
        self.fragment_counts = 0;
        let device = &self.gpu.device;
        // SAFETY: `commands` is recording outside a render pass, and the last frame has finished.
        unsafe {
            device.cmd_reset_query_pool(commands, self.timestamps.handle, 0, MOST_TIMESTAMPS);
            if let Some(pool) = &self.fragments {
                device.cmd_reset_query_pool(commands, pool.handle, 0, MOST_FRAGMENT_COUNTS);
            }
        }
        self.write_timestamp(commands);
    }

    pub(super) fn end_pass(&mut self, commands: vk::CommandBuffer, name: &'static CStr) {
        self.passes.push(name);
        self.write_timestamp(commands);
    }

    fn write_timestamp(&self, commands: vk::CommandBuffer) {
        let index = self.passes.len() as u32;
        assert!(index < MOST_TIMESTAMPS, "a frame has a fixed, smaller number of passes");
        let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
        // SAFETY: `start` reset the query.
        unsafe {
            self.gpu.device.cmd_write_timestamp2(commands, stage, self.timestamps.handle, index)
        }
    }

    pub(super) fn begin_counting_fragments(&mut self, commands: vk::CommandBuffer) {
        assert!(self.fragment_counts < MOST_FRAGMENT_COUNTS, "at most each phase is shaded");
        if let Some(pool) = &self.fragments {
            let flags = vk::QueryControlFlags::empty();
            // SAFETY: `start` reset the query.
            unsafe {
                self.gpu.device.cmd_begin_query(commands, pool.handle, self.fragment_counts, flags)
            }
        }
    }

    pub(super) fn end_counting_fragments(&mut self, commands: vk::CommandBuffer) {
        if let Some(pool) = &self.fragments {
            // SAFETY: `begin_counting_fragments` began it.
            unsafe { self.gpu.device.cmd_end_query(commands, pool.handle, self.fragment_counts) }
            self.fragment_counts += 1;
        }
    }

    fn results(&self, pool: &Owned<vk::QueryPool>, count: usize) -> Result<Vec<u64>> {
        let mut values = vec![0; count];
        // The frame has finished, but a driver may still be about to publish its results.
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the frame wrote the first `count` queries.
        unsafe { self.gpu.device.get_query_pool_results(pool.handle, 0, &mut values, flags)? };
        Ok(values)
    }

    /// Each pass of a finished frame, with its time in milliseconds.
    pub fn pass_times(&self) -> Result<Vec<(&'static str, f64)>> {
        let ticks = self.results(&self.timestamps, self.passes.len() + 1)?;
        let ms_per_tick = f64::from(self.gpu.capabilities.limits.timestamp_period) * 1e-6;
        let ms = ticks
            .windows(2)
            .map(|pair| (pair[1].wrapping_sub(pair[0]) & TIMESTAMP_MASK) as f64 * ms_per_tick);
        Ok(self.passes.iter().map(|name| name.to_str().unwrap_or_default()).zip(ms).collect())
    }

    /// The fragment-shader invocations of a finished frame, if any were counted.
    pub fn fragments(&self) -> Result<Option<u64>> {
        let pool = self.fragments.as_ref().filter(|_| self.fragment_counts > 0);
        pool.map(|pool| Ok(self.results(pool, self.fragment_counts as usize)?.iter().sum()))
            .transpose()
    }
}
