//! Gathers clusters into the groups that are simplified together, and finds the rims between those.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::{EulerRot, Quat, Vec3};
use rayon::prelude::*;

use super::numbering::Renumbering;
use super::patch::{Patch, positions_of, split_hubs};
use super::{parallel, regions};
use crate::layout::{CLUSTER_SIZE, NONE};

/// Large groups have short rims for their area, and so simplify well.
const CLUSTERS_PER_GROUP: usize = 24;
/// No group crosses from one region to another, so each has room for many.
const MOST_CLUSTERS_A_REGION: usize = 1 << 13;

/// Gathers clusters that touch, or are near each other by the positions of their `points`.
pub(super) fn gather<T: AsRef<Patch> + Sync>(
    clusters: Vec<T>,
    points: &[Vec3],
    round: usize,
) -> Vec<Vec<T>> {
    if clusters.len() <= CLUSTERS_PER_GROUP {
        return vec![clusters];
    }
    // A cut between regions is a locked rim. Turning frees it in the next round.
    let turn =
        Quat::from_euler(EulerRot::XYZ, 0.7 * round as f32, 0.5 * round as f32, 0.9 * round as f32);
    let place = |nth: usize| Some(turn * clusters[nth].as_ref().vertices[0].position);
    let regions = regions::split(clusters.len(), MOST_CLUSTERS_A_REGION, place);
    let group =
        |region: &Vec<u32>| groups_within(region, |nth| clusters[nth as usize].as_ref(), points);
    let groups: Vec<_> = regions.par_iter().with_max_len(1).map(group).collect();

    let mut clusters: Vec<_> = clusters.into_iter().map(Some).collect();
    let mut take = |index: u32| clusters[index as usize].take();
    groups
        .into_iter()
        .flatten()
        .map(|group| group.into_iter().filter_map(&mut take).collect())
        .collect()
}

fn groups_within<'a>(
    region: &[u32],
    patch: impl Fn(u32) -> &'a Patch,
    points: &[Vec3],
) -> Vec<Vec<u32>> {
    let mut numbers = Renumbering::with_capacity(region.len() * CLUSTER_SIZE as usize / 2);
    let vertices = || region.iter().map(|&index| &patch(index).vertices);
    // In a loop of its own, where the waits for memory overlap.
    let mut indices = Vec::with_capacity(vertices().map(Vec::len).sum());
    vertices().for_each(|vertices| indices.extend(vertices.iter().map(|vertex| vertex.point)));
    indices.iter_mut().for_each(|index| *index = numbers.number(index));
    let mut positions = numbers.into_values().iter().map(|&point| points[point as usize]).collect();
    split_hubs(&mut indices, &mut positions);
    let counts: Vec<_> = vertices().map(|vertices| vertices.len() as u32).collect();
    let mut homes = vec![0; region.len()];
    let group_count = meshopt::partition_clusters_with_positions(
        &mut homes,
        &indices,
        &counts,
        &positions_of(&positions),
        CLUSTERS_PER_GROUP,
    );
    let mut groups = vec![Vec::new(); group_count];
    region.iter().zip(homes).for_each(|(&index, home)| groups[home as usize].push(index));
    groups
}

/// For each point, the one group that uses it, or `NONE` if several do.
pub(super) struct Rims(Vec<AtomicU32>);

impl Rims {
    pub fn new(point_count: usize) -> Self {
        Self(parallel::filled(point_count, || AtomicU32::new(NONE)))
    }

    /// Every group claims its points, and one claim wins. Then the losers mark theirs as shared.
    pub fn find<T: AsRef<Patch> + Sync>(&mut self, groups: &[Vec<T>]) {
        let visit = |act: fn(&AtomicU32, u32)| {
            groups.par_iter().enumerate().for_each(|(group, members)| {
                for vertex in members.iter().flat_map(|cluster| &cluster.as_ref().vertices) {
                    act(&self.0[vertex.point as usize], group as u32);
                }
            });
        };
        visit(|user, group| user.store(group, Relaxed));
        visit(|user, group| {
            if user.load(Relaxed) != group {
                user.store(NONE, Relaxed);
            }
        });
    }

    pub fn contains(&self, point: u32) -> bool {
        self.0[point as usize].load(Relaxed) == NONE
    }
}
