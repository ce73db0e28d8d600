//! The timestamps and fragment counts of one run of commands.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;

use super::commands::Player;
use super::{Gpu, Owned};
use crate::error::Result;

const MOST_TIMESTAMPS: u32 = 64;
const MOST_FRAGMENT_COUNTS: u32 = 2;
/// Vulkan promises at least this many valid bits, and no frame takes long enough to need more.
const TIMESTAMP_MASK: u64 = (1 << 36) - 1;

pub(crate) fn query_pool(
    gpu: &Arc<Gpu>,
    name: &str,
    kind: vk::QueryType,
    count: u32,
) -> Result<Owned<vk::QueryPool>> {
    let info = vk::QueryPoolCreateInfo::default()
        .query_type(kind)
        .query_count(count.max(1))
        .pipeline_statistics(vk::QueryPipelineStatisticFlags::FRAGMENT_SHADER_INVOCATIONS);
    // SAFETY: statistics are asked for only of a device that has them.
    gpu.own(name, unsafe { gpu.device.create_query_pool(&info, None)? })
}

pub(super) struct Clock {
    gpu: Arc<Gpu>,
    timestamps: Owned<vk::QueryPool>,
    fragments: Option<Owned<vk::QueryPool>>,
}

impl Clock {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let statistics = vk::QueryType::PIPELINE_STATISTICS;
        let fragments = || query_pool(gpu, "fragment counts", statistics, MOST_FRAGMENT_COUNTS);
        Ok(Self {
            gpu: gpu.clone(),
            timestamps: query_pool(gpu, "timestamps", vk::QueryType::TIMESTAMP, MOST_TIMESTAMPS)?,
            fragments: gpu.capabilities.pipeline_statistics.then(fragments).transpose()?,
        })
    }

    fn results(&self, pool: &Owned<vk::QueryPool>, count: usize) -> Result<Vec<u64>> {
        let mut values = vec![0; count];
        // The frame has finished, but a driver may still be about to publish its results.
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the frame wrote the first `count` queries.
        unsafe { self.gpu.device.get_query_pool_results(pool.handle, 0, &mut values, flags)? };
        Ok(values)
    }

    fn ms(&self, from_tick: u64, to_tick: u64) -> f64 {
        let ms_per_tick = f64::from(self.gpu.capabilities.limits.timestamp_period) * 1e-6;
        (to_tick.wrapping_sub(from_tick) & TIMESTAMP_MASK) as f64 * ms_per_tick
    }
}

/// A reading of the device's clock.
#[derive(Clone, Copy)]
pub(crate) struct Tick(u64);

#[derive(Clone)]
pub(crate) struct Timeline {
    clock: Arc<Clock>,
    /// The pass that ends at each timestamp after the first.
    passes: Vec<&'static CStr>,
    fragment_counts: u32,
}

impl Timeline {
    pub(super) fn new(clock: Arc<Clock>) -> Self {
        Self { clock, passes: Vec::new(), fragment_counts: 0 }
    }

    /// The commands that start the clock, once all earlier ones are done.
    pub(super) fn start(&mut self) -> impl FnOnce(&Player) + use<> {
        let (timestamps, write) = (self.clock.timestamps.handle, self.write_timestamp());
        let fragments = self.clock.fragments.as_ref().map(|pool| pool.handle);
        // SAFETY: this is outside a render pass, and the pools' last frame has finished.
        move |at| unsafe {
            at.device.cmd_reset_query_pool(at.raw, timestamps, 0, MOST_TIMESTAMPS);
            if let Some(pool) = fragments {
                at.device.cmd_reset_query_pool(at.raw, pool, 0, MOST_FRAGMENT_COUNTS);
            }
            write(at);
        }
    }

    pub(super) fn end_pass(&mut self, name: &'static CStr) -> impl FnOnce(&Player) + use<> {
        self.passes.push(name);
        self.write_timestamp()
    }

    fn write_timestamp(&self) -> impl FnOnce(&Player) + use<> {
        let (pool, index) = (self.clock.timestamps.handle, self.passes.len() as u32);
        assert!(index < MOST_TIMESTAMPS, "a frame has a fixed, smaller number of passes");
        let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
        // SAFETY: `start` reset the query.
        move |at| unsafe { at.device.cmd_write_timestamp2(at.raw, stage, pool, index) }
    }

    pub(super) fn next_fragment_query(&mut self) -> Option<(vk::QueryPool, u32)> {
        assert!(self.fragment_counts < MOST_FRAGMENT_COUNTS, "at most each phase is shaded");
        let pool = self.clock.fragments.as_ref()?.handle;
        self.fragment_counts += 1;
        Some((pool, self.fragment_counts - 1))
    }

    /// When the finished commands began.
    pub fn start_tick(&self) -> Result<Tick> {
        Ok(Tick(self.clock.results(&self.clock.timestamps, 1)?[0]))
    }

    /// Right for up to a minute, after which the clock may have wrapped.
    pub fn ms_between(&self, from: Tick, to: Tick) -> f64 {
        self.clock.ms(from.0, to.0)
    }

    /// Each pass of the finished commands, with its time in milliseconds.
    pub fn pass_times(&self) -> Result<Vec<(&'static str, f64)>> {
        let ticks = self.clock.results(&self.clock.timestamps, self.passes.len() + 1)?;
        let ms = ticks.windows(2).map(|pair| self.clock.ms(pair[0], pair[1]));
        Ok(self.passes.iter().map(|name| name.to_str().unwrap_or_default()).zip(ms).collect())
    }

    /// Their fragment-shader invocations, if any were counted.
    pub fn fragments(&self) -> Result<Option<u64>> {
        let pool = self.clock.fragments.as_ref().filter(|_| self.fragment_counts > 0);
        let sum = |pool| Ok(self.clock.results(pool, self.fragment_counts as usize)?.iter().sum());
        pool.map(sum).transpose()
    }
}
