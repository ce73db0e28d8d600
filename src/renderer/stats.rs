//! What a finished frame did, and how long it took.

use std::ops::AddAssign;

use super::Raster;
use crate::layout::{
    self, Counters, PHASE_COUNT, PHASE_EARLY, PHASE_LATE, STAGE_COUNT, TALLY_STRIPES, VERDICT_COUNT,
};

/// What became of the things that one stage took in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Funnel {
    /// Let through in the early phase.
    pub kept_early: u64,
    /// Let through in the late phase.
    pub kept_late: u64,
    /// Outside the frustum.
    pub off_screen: u64,
    /// Facing away.
    pub back_facing: u64,
    /// Covering no pixel's centre, as triangles with no area do.
    pub no_sample: u64,
    /// Behind this frame's depth.
    pub hidden: u64,
    /// Belonging to another level of detail.
    pub other_detail: u64,
}

impl Funnel {
    /// How many were let through.
    pub fn kept(&self) -> u64 {
        self.kept_early + self.kept_late
    }

    /// How many were taken in.
    pub fn total(&self) -> u64 {
        self.kept()
            + self.off_screen
            + self.back_facing
            + self.no_sample
            + self.hidden
            + self.other_detail
    }

    fn of(counters: &Counters, stage: u32) -> Self {
        let tally = |phase, verdict| -> u64 {
            let index = |stripe| {
                ((stripe * PHASE_COUNT + phase) * STAGE_COUNT + stage) * VERDICT_COUNT + verdict
            };
            (0..TALLY_STRIPES)
                .map(|stripe| u64::from(counters.tallies[index(stripe) as usize]))
                .sum()
        };
        let both = |verdict| tally(PHASE_EARLY, verdict) + tally(PHASE_LATE, verdict);
        Self {
            kept_early: tally(PHASE_EARLY, layout::KEPT),
            kept_late: tally(PHASE_LATE, layout::KEPT),
            off_screen: both(layout::OFF_SCREEN),
            back_facing: both(layout::BACK_FACING),
            no_sample: both(layout::NO_SAMPLE),
            hidden: both(layout::HIDDEN),
            other_detail: both(layout::OTHER_DETAIL),
        }
    }
}

impl AddAssign for Funnel {
    fn add_assign(&mut self, other: Self) {
        self.kept_early += other.kept_early;
        self.kept_late += other.kept_late;
        self.off_screen += other.off_screen;
        self.back_facing += other.back_facing;
        self.no_sample += other.no_sample;
        self.hidden += other.hidden;
        self.other_detail += other.other_detail;
    }
}

/// The funnel from instances to triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Instances, whether they were culled alone or with their group.
    pub instances: Funnel,
    /// How many of the culled instances went with their whole group, untested.
    pub instances_culled_in_groups: u64,
    /// Groups of the LOD hierarchy. Distant instances skip this stage.
    pub lod_groups: Funnel,
    /// Clusters.
    pub clusters: Funnel,
    /// How many of the kept clusters went to the compute rasteriser.
    pub compute_clusters: u64,
    /// Triangles; those kept are the ones rasterised.
    pub triangles: Funnel,
    /// How many of them, or bundles of slivers among them, got a workgroup or more of the compute rasteriser.
    pub large_triangles: u64,
    /// With `reproject`, the instances of its prepass. Its mistakes are what each stage kept late.
    pub occluders: u64,
    /// Fragment-shader invocations of the forward pass, where it ran and the device counts them.
    pub fragments: Option<u64>,
}

impl Counts {
    pub(super) fn of(counters: &Counters, fragments: Option<u64>) -> Self {
        let in_groups = Funnel {
            kept_early: 0,
            kept_late: 0,
            ..Funnel::of(counters, layout::STAGE_INSTANCE_GROUPS)
        };
        let mut instances = Funnel::of(counters, layout::STAGE_INSTANCES);
        instances += in_groups;
        let listed = |list: u32| {
            (list..list + PHASE_COUNT)
                .map(|list| u64::from(counters.lists[list as usize].asked))
                .sum()
        };
        Self {
            instances,
            instances_culled_in_groups: in_groups.total(),
            lod_groups: Funnel::of(counters, layout::STAGE_LOD_GROUPS),
            clusters: Funnel::of(counters, layout::STAGE_CLUSTERS),
            compute_clusters: listed(layout::LIST_COMPUTE),
            triangles: Funnel::of(counters, layout::STAGE_TRIANGLES),
            large_triangles: listed(layout::LIST_LARGE_TRIANGLES),
            occluders: counters.occluders.into(),
            fragments,
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.instances += other.instances;
        self.instances_culled_in_groups += other.instances_culled_in_groups;
        self.lod_groups += other.lod_groups;
        self.clusters += other.clusters;
        self.compute_clusters += other.compute_clusters;
        self.triangles += other.triangles;
        self.large_triangles += other.large_triangles;
        self.occluders += other.occluders;
        self.fragments =
            [self.fragments, other.fragments].into_iter().flatten().reduce(|a, b| a + b);
    }
}

/// Whether a frame's lists were large enough. After an overflow they grow, if they can.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Overflow {
    /// Everything fitted.
    None,
    /// The index buffer was full, so some clusters were drawn a slower way. The picture is whole.
    SlowDraws,
    /// A list was full, and geometry is missing from the picture.
    LostGeometry {
        /// How many times its capacity the fullest list was asked to hold.
        load: f32,
    },
}

/// What one of the CPU's culls did to the instances, ahead of the GPU's [`Counts`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CpuCull {
    /// Its name among the [`Culls`](super::Culls).
    pub name: &'static str,
    /// How long it took, in milliseconds.
    pub ms: f64,
    /// How many it took in.
    pub taken: u64,
    /// How many it let through.
    pub kept: u64,
}

/// The report on one recorded frame of one view.
#[derive(Clone, Debug)]
pub struct FrameStats {
    /// The number that the frame was recorded with.
    pub frame_number: u64,
    /// The path that drew it; never [`Raster::Auto`].
    pub raster: Raster,
    /// When the GPU began it, in milliseconds since this renderer's first reported frame.
    pub gpu_start_ms: f64,
    /// Each pass in order, with its GPU time in milliseconds. Most run once in each phase.
    pub passes: Vec<(&'static str, f64)>,
    /// The CPU's culls that were on, in order.
    pub cpu_culls: Vec<CpuCull>,
    /// What each stage on the GPU took in and let through.
    pub counts: Counts,
    /// Whether everything fitted.
    pub overflow: Overflow,
    /// Whether a shadow cascade was among what lost geometry.
    pub lost_shadows: bool,
}

impl FrameStats {
    /// The GPU's time from the frame's first command to its shaded picture, in milliseconds.
    pub fn gpu_ms(&self) -> f64 {
        self.passes.iter().map(|(_, ms)| ms).sum()
    }

    /// Whether geometry is missing from the picture.
    pub fn lost_geometry(&self) -> bool {
        matches!(self.overflow, Overflow::LostGeometry { .. })
    }
}
