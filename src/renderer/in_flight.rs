//! What recorded commands still use, and the reports that come back from them.

use std::sync::Arc;

use super::view::Demand;
use super::{Counts, CpuCull, FrameStats, Raster, sizing};
use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Memory, Queries};
use crate::layout::Counters;
use crate::passes::Capacities;

/// Where one frame's measurements land.
pub(super) struct Meter {
    pub queries: Queries,
    pub counters: Buffer,
}

pub(super) struct Report {
    pub meter: Meter,
    pub raster: Raster,
    pub cpu_culls: Vec<CpuCull>,
    pub capacities: Capacities,
    pub demand: Arc<Demand>,
}

struct Entry {
    frame_number: u64,
    _held: Box<dyn Send>,
    report: Option<Report>,
}

#[derive(Default)]
pub(super) struct InFlight {
    entries: Vec<Entry>,
    spare_meters: Vec<Meter>,
}

impl InFlight {
    pub fn take_meter(&mut self, gpu: &Arc<Gpu>) -> Result<Meter> {
        let new = || {
            let counters = Buffer::new(
                gpu,
                "counter readback",
                size_of::<Counters>() as u64,
                Memory::Readback,
            )?;
            Ok(Meter { queries: Queries::new(gpu)?, counters })
        };
        self.spare_meters.pop().map_or_else(new, Ok)
    }

    /// Keeps `held` alive until the frame has finished.
    pub fn hold(&mut self, frame_number: u64, held: impl Send + 'static, report: Option<Report>) {
        self.entries.push(Entry { frame_number, _held: Box::new(held), report });
    }

    pub fn retire(&mut self, completed_frame: u64) -> Result<Vec<FrameStats>> {
        let mut finished = Vec::new();
        for entry in self.entries.extract_if(.., |entry| entry.frame_number <= completed_frame) {
            let Some(Report { meter, raster, cpu_culls, capacities, demand }) = entry.report else {
                continue;
            };
            let counters = &meter.counters.read::<Counters>(1)[0];
            let (asked, overflow) = sizing::demand(counters, capacities);
            demand.raise(asked);
            finished.push(FrameStats {
                frame_number: entry.frame_number,
                raster,
                passes: meter.queries.pass_times()?,
                counts: Counts::of(counters, meter.queries.fragments()?),
                overflow,
                cpu_culls,
            });
            self.spare_meters.push(meter);
        }
        Ok(finished)
    }
}
