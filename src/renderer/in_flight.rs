//! What recorded commands still use, and the reports that come back from them.

use std::mem::offset_of;
use std::sync::Arc;

use super::plan::Plan;
use super::view::Demand;
use super::{Counts, CpuCull, FrameStats, Overflow, Raster, Recording, View, sizing};
use crate::error::Result;
use crate::gpu::{Buffer, Commands, Held, Tick, Timeline};
use crate::layout::Counters;
use crate::passes::Capacities;

const READ_BYTES: usize = offset_of!(Counters, classes);

/// One view's counters on their way to the CPU.
pub(super) struct Reading {
    counters: Arc<Buffer>,
    capacities: Capacities,
    demand: Arc<Demand>,
}

impl Reading {
    pub fn record(commands: &mut Commands, plan: &Plan, view: &View) -> Result<Self> {
        Ok(Self {
            counters: commands.read_back(&plan.storage.targets.counters, READ_BYTES)?,
            capacities: plan.storage.lists.capacities,
            demand: view.asked.clone(),
        })
    }

    /// Also lets the view's lists grow.
    fn take(&self) -> (Counters, Overflow) {
        let mut counters: Counters = bytemuck::Zeroable::zeroed();
        bytemuck::bytes_of_mut(&mut counters)[..READ_BYTES]
            .copy_from_slice(self.counters.read(READ_BYTES));
        let (asked, overflow) = sizing::demand(&counters, self.capacities);
        self.demand.raise(asked);
        (counters, overflow)
    }
}

pub(super) struct Report {
    /// One for each call that recorded a part of the frame.
    pub timelines: Vec<Timeline>,
    pub raster: Raster,
    pub cpu_culls: Vec<CpuCull>,
    pub reading: Reading,
    pub cascades: Vec<Reading>,
}

struct Entry {
    frame_number: u64,
    _held: Held,
    report: Option<Report>,
}

#[derive(Default)]
pub(super) struct InFlight {
    entries: Vec<Entry>,
    /// When the last reported frame began, by the device's clock and since the first.
    last_start: Option<(Tick, f64)>,
}

impl InFlight {
    /// Plays the commands, and keeps what they use until their frame has finished.
    ///
    /// # Safety
    /// See [`Recording`]. The commands hold all of cullet's that they use.
    pub unsafe fn play(
        &mut self,
        commands: Commands,
        recording: Recording,
        report: Option<Report>,
    ) -> Result<()> {
        // SAFETY: the caller's contract.
        let held = unsafe { commands.play(recording.command_buffer)? };
        self.entries.push(Entry { frame_number: recording.frame_number, _held: held, report });
        Ok(())
    }

    pub fn retire(&mut self, completed_frame: u64) -> Result<Vec<FrameStats>> {
        let mut finished = Vec::new();
        for entry in self.entries.extract_if(.., |entry| entry.frame_number <= completed_frame) {
            let Some(Report { timelines, raster, cpu_culls, reading, cascades }) = entry.report
            else {
                continue;
            };
            let (counters, overflow) = reading.take();
            let worse = |a: Overflow, b| if b > a { b } else { a };
            let of_shadows =
                cascades.iter().map(|cascade| cascade.take().1).fold(Overflow::None, worse);
            let (first, tick) = (&timelines[0], timelines[0].start_tick()?);
            let gpu_start_ms =
                self.last_start.map_or(0.0, |(last, ms)| ms + first.ms_between(last, tick));
            self.last_start = Some((tick, gpu_start_ms));
            finished.push(FrameStats {
                frame_number: entry.frame_number,
                raster,
                gpu_start_ms,
                passes: timelines
                    .iter()
                    .map(Timeline::pass_times)
                    .collect::<Result<Vec<_>>>()?
                    .concat(),
                counts: Counts::of(&counters, first.fragments()?),
                overflow: worse(overflow, of_shadows),
                lost_shadows: matches!(of_shadows, Overflow::LostGeometry { .. }),
                cpu_culls,
            });
        }
        Ok(finished)
    }
}
