//! The steps of a bake.

use glam::{DVec3, UVec2};
use rayon::prelude::*;

use super::groups::Groups;
use super::layout::{CELL_BUDGET, Layout, choose_region, first_width};
use super::occluders::Occluders;
use super::options::{LARGEST_LENGTH, is_length};
use super::search::survey;
use super::{LocalBox, Player, Pvs, PvsOptions, near_reach};
use crate::error::{Result, ensure};
use crate::math::Aabb;
use crate::scene::Scene;

/// Holds a near plane at 0.1 with any usual field of view.
const LEAST_NEAR_MARGIN: f64 = 0.25;
/// The widest picture that the scene's own camera is provided for.
const WIDEST_PICTURE: UVec2 = UVec2::new(32, 9);
/// Cameras share the players' rays if those start at most this share of a cell farther out.
const SHARED_SURVEY_MARGIN: f64 = 0.25;
/// A bake with few cells spends up to this many times as much on each.
const MOST_SPARE_EFFORT: usize = 2;
/// Bounds the memory that rows take before they are compressed.
const CELLS_A_BATCH: usize = 4096;

/// An instance that does not move.
pub(super) struct StaticInstance {
    pub index: usize,
    pub bounds: Aabb,
}

impl StaticInstance {
    pub fn local_box(&self, origin: DVec3) -> LocalBox {
        widened(&self.bounds, origin, -origin)
    }
}

/// Moves the corners out by `down` and `up`, and rounds outwards.
fn widened(bounds: &Aabb, down: DVec3, up: DVec3) -> LocalBox {
    let limit = DVec3::splat(16.0 * LARGEST_LENGTH);
    let [min, max] = [bounds.min - down, bounds.max + up].map(|at| at.clamp(-limit, limit));
    LocalBox::new(min.as_vec3a().map(f32::next_down), max.as_vec3a().map(f32::next_up))
}

fn static_instances(scene: &Scene, options: &PvsOptions) -> Result<Vec<StaticInstance>> {
    let mut moves = vec![false; scene.instances().len()];
    let riders = scene.animation.riders().iter().map(|rider| &rider.instance);
    for id in riders.chain(&options.moving) {
        ensure!(id.index() < moves.len(), "moving instance {} is of another scene", id.index());
        moves[id.index()] = true;
    }
    let instances = scene.instances().iter().enumerate().filter(|&(index, _)| !moves[index]);
    let statics = instances.map(|(index, instance)| {
        let mesh = scene.meshes()[instance.mesh.index()].bounds();
        let mesh = if mesh.is_empty() { Aabb::around([DVec3::ZERO]) } else { mesh };
        StaticInstance { index, bounds: mesh.transformed(&instance.world_from_mesh) }
    });
    Ok(statics.collect())
}

fn near_margin_for(scene: &Scene) -> f64 {
    let reaches = scene.flight.iter().filter_map(|camera| near_reach(camera, WIDEST_PICTURE));
    reaches.filter(|&reach| is_length(reach)).fold(LEAST_NEAR_MARGIN, f64::max)
}

impl Pvs {
    /// Works out the sets, on all cores. The result does not depend on how many there are.
    ///
    /// `progress` is called from any thread with the share of the work just finished;
    /// the shares add up to about 1.
    ///
    /// # Errors
    /// An option is out of range or names an instance of another scene, or the cell size gives
    /// more than 262,144 cells, or more than 255 above one another.
    pub fn bake(
        scene: &Scene,
        options: &PvsOptions,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Self> {
        options.validate()?;
        let statics = static_instances(scene, options)?;
        let near_margin = options.near_margin.unwrap_or_else(|| near_margin_for(scene));
        let region = options.region.unwrap_or_else(|| choose_region(&statics));
        let occluders = &Occluders::new(scene, &statics, region.min, first_width(&region, options));
        let grid =
            Layout { options, occluders, region, flight: &scene.flight, near_margin }.grid()?;
        let cells: Vec<_> = grid.boxes().enumerate().collect();

        let boxes = statics.iter().map(|fixed| (fixed.index, fixed.local_box(grid.origin)));
        let instance_groups = Groups::new(scene.instances().len(), boxes.collect());
        let Player { radius, height, travel, climb } = options.player;
        let sideways = |margin: f64| DVec3::new(margin, 0.0, margin);
        let (player_margin, around) = (radius + travel, sideways(radius + travel));
        let bodies = cells.iter().map(|(index, cell)| {
            (*index, widened(cell, around + DVec3::Y * height, around + DVec3::Y * radius))
        });
        let player_groups = Groups::new(cells.len(), bodies.collect());

        let is_shared = (player_margin - near_margin).abs() <= grid.width * SHARED_SURVEY_MARGIN;
        let surveys = cells.len() * if is_shared { 1 } else { 2 };
        let spare_effort = (CELL_BUDGET / surveys.max(1)).clamp(1, MOST_SPARE_EFFORT) as f32;
        let rows_of = |(index, cell): &(usize, Aabb)| {
            let reach_with = |margin: f64| {
                let starts = widened(cell, sideways(margin), sideways(margin));
                survey(occluders, starts, options.quality * spare_effort, *index as u64)
            };
            let rows = if is_shared {
                let reach = reach_with(near_margin.max(player_margin));
                [&instance_groups, &player_groups].map(|groups| groups.within(&reach))
            } else {
                [(&instance_groups, near_margin), (&player_groups, player_margin)]
                    .map(|(groups, margin)| groups.within(&reach_with(margin)))
            };
            progress(1.0 / cells.len() as f32);
            rows
        };
        let (mut instances, mut players) =
            (instance_groups.empty_sets(), player_groups.empty_sets());
        for batch in cells.chunks(CELLS_A_BATCH) {
            for [seen, met] in batch.par_iter().map(rows_of).collect::<Vec<_>>() {
                instances.push_row(&seen);
                players.push_row(&met);
            }
        }
        if cells.is_empty() {
            progress(1.0);
        }
        Ok(Self { grid, near_margin, climb, instances, players })
    }
}
