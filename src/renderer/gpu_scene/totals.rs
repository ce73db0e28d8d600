//! Sums over a scene's instances, kept up to date as they come and go.

use crate::layout::{
    CLASS_COUNT, INSTANCE_BLENDED, Instance as Packed, LIST_BLENDED, LIST_INSTANCE_GROUPS,
    LIST_LARGE_TRIANGLES, LIST_LOD_GROUPS,
};
use crate::mesh::Mesh;
use crate::passes::Capacities;

#[derive(Default)]
pub(super) struct Totals {
    lod_groups: i64,
    clusters: i64,
    triangles: i64,
    blended_clusters: i64,
    /// Instances that are not blended, by draw class.
    classes: [i64; CLASS_COUNT as usize],
}

impl Totals {
    pub fn add(&mut self, packed: &Packed, mesh: &Mesh, sign: i32) {
        let (sign, clusters) = (i64::from(sign), mesh.clusters.len() as i64);
        self.lod_groups += sign * mesh.groups.len() as i64;
        self.clusters += sign * clusters;
        self.triangles += sign * i64::from(mesh.triangle_count());
        if packed.has(INSTANCE_BLENDED) {
            self.blended_clusters += sign * clusters;
        } else {
            self.classes[(packed.flags % CLASS_COUNT) as usize] += sign;
        }
    }

    /// A bit for each draw class in use.
    pub fn classes(&self) -> u32 {
        (0..).zip(self.classes).map(|(class, count)| u32::from(count > 0) << class).sum()
    }

    pub fn has_blended(&self) -> bool {
        self.blended_clusters > 0
    }

    /// At least the most that any frame can ask of each list but the tiles', which depends on
    /// the picture. Rounded up, so that lists are not
    /// made anew after every change.
    pub fn worst_case(&self, instance_groups: usize) -> Capacities {
        let rounded = |total: i64| match total as u64 {
            0 => 0,
            total => total.next_power_of_two().try_into().unwrap_or(u32::MAX),
        };
        let items = |list| match list {
            LIST_INSTANCE_GROUPS => rounded(instance_groups as i64),
            LIST_LOD_GROUPS => rounded(self.lod_groups),
            LIST_BLENDED => rounded(self.blended_clusters),
            LIST_LARGE_TRIANGLES => rounded(self.triangles),
            _ => rounded(self.clusters),
        };
        // A deterministic frame leaves room for a full cluster each time.
        Capacities::new(items, rounded(self.clusters * i64::from(crate::layout::CLUSTER_SIZE)))
    }
}
