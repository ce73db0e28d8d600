//! Chooses the region and the cells.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::PvsOptions;
use super::bake::StaticInstance;
use super::floors::{Storey, storeys};
use super::grid::{Grid, MAX_CELLS, MAX_STACK};
use super::occluders::Occluders;
use super::options::{LARGEST_LENGTH, is_length};
use crate::error::{Error, Result};
use crate::math::{Aabb, Camera};

/// The most cells when the caller gives no size.
pub(super) const CELL_BUDGET: usize = 1 << 13;
/// Narrower cells are mostly margin.
const NARROWEST_CELL: f64 = 1.5;
/// Without a region, cells rise over each floor by the greatest of three heights: in world units,
/// in players and in their own widths.
const LEAST_HEADROOM: f64 = 4.0;
const HEADROOM_PLAYERS: f64 = 2.0;
const HEADROOM_WIDTHS: f64 = 0.25;

/// The box around the bulk of the scene, without a vast ground, a sky dome or a few strays.
pub(super) fn choose_region(statics: &[StaticInstance]) -> Aabb {
    /// What is lower than this share of its width is ground.
    const FLAT: f64 = 0.02;
    /// On each side, this share of the instances may be strays, if they are far from the rest.
    const STRAYS: f64 = 0.02;
    const PADDING: f64 = 0.03;
    let stands_up =
        |bounds: &Aabb| bounds.half_extent().y > bounds.half_extent().xz().min_element() * FLAT;
    let all = statics.iter().map(|instance| instance.bounds);
    let mut boxes: Vec<_> = all.clone().filter(stands_up).collect();
    if boxes.is_empty() {
        boxes.extend(all);
    }
    if boxes.is_empty() {
        return Aabb { min: DVec3::ZERO, max: DVec3::ZERO };
    }
    let strays = ((boxes.len() as f64 * STRAYS).ceil() as usize).min(boxes.len() / 8);
    let side = |outwards: &dyn Fn(&Aabb) -> DVec3| {
        DVec3::from([0, 1, 2].map(|axis| {
            let mut sides: Vec<_> = boxes.iter().map(|bounds| outwards(bounds)[axis]).collect();
            *sides.select_nth_unstable_by(strays, |a, b| b.total_cmp(a)).1
        }))
    };
    let core = Aabb { min: -side(&|bounds| -bounds.min), max: side(&|bounds| bounds.max) };
    let whole = boxes.iter().copied().fold(Aabb::EMPTY, Aabb::union);
    let slack = core.half_extent().max_element();
    let (min, max) = (whole.min.max(core.min - slack), whole.max.min(core.max + slack));
    let padding = (max - min) * PADDING;
    let tame = |corner: DVec3| corner.map(|at| at.clamp(-LARGEST_LENGTH, LARGEST_LENGTH));
    Aabb { min: tame(min - padding), max: tame(max + padding) }
}

/// The width of cells that would fill one layer of `region` within the budget.
pub(super) fn first_width(region: &Aabb, options: &PvsOptions) -> f64 {
    let size = (region.max - region.min).xz();
    let budget = CELL_BUDGET as f64;
    let fitting = (size.element_product() / budget).sqrt().max(size.max_element() / budget);
    options.cell_size.unwrap_or(fitting.max(NARROWEST_CELL))
}

pub(super) struct Layout<'a> {
    pub options: &'a PvsOptions,
    pub occluders: &'a Occluders,
    /// Its least corner is the grid's origin.
    pub region: Aabb,
    pub flight: &'a [Camera],
    pub near_margin: f64,
}

impl Layout<'_> {
    /// Unless the caller gave their size, widens the cells until they fit the budget.
    pub fn grid(&self) -> Result<Grid> {
        const LEAST_GROWTH: f64 = 1.03;
        let mut width = first_width(&self.region, self.options);
        let is_given = self.options.cell_size.is_some();
        loop {
            match self.grid_of(width) {
                grid if is_given => return grid,
                Ok(grid) if grid.heights.len() <= CELL_BUDGET => return Ok(grid),
                Ok(grid) => {
                    let excess = grid.heights.len() as f64 / CELL_BUDGET as f64;
                    width *= excess.powf(0.4).max(LEAST_GROWTH);
                }
                Err(error) if width > LARGEST_LENGTH => return Err(error),
                Err(_) => width *= 2.0,
            }
        }
    }

    fn grid_of(&self, width: f64) -> Result<Grid> {
        let columns = ((self.region.max - self.region.min).xz() / width).ceil().max(DVec2::ONE);
        Error::check_limit("view cells", columns.element_product() as u64, MAX_CELLS as u64)?;
        let mut grid = Grid::new(self.region.min, width, columns.as_uvec2());
        let mut flown = vec![Vec::new(); columns.element_product() as usize];
        for camera in self.flight.iter().filter(|camera| is_length(camera.eye.y.abs())) {
            if let Some(column) = grid.column_at(camera.eye) {
                flown[column].push(camera.eye.y - grid.origin.y);
            }
        }
        // In batches, so that far too many cells are refused before they fill the memory.
        for batch in flown.iter().enumerate().collect::<Vec<_>>().chunks(CELL_BUDGET) {
            let stack = |&(column, flown): &(usize, &Vec<f64>)| {
                self.stack(grid.corner(column) + width * 0.5, width, flown)
            };
            for stack in batch.par_iter().map(stack).collect::<Vec<_>>() {
                grid.push_column(&stack?);
            }
            Error::check_limit("view cells", grid.heights.len() as u64, MAX_CELLS as u64)?;
        }
        Ok(grid)
    }

    /// The cells of one column. `flown` are the heights at which the flight passes through it.
    fn stack(&self, middle: DVec2, width: f64, flown: &[f64]) -> Result<Vec<[f32; 2]>> {
        let player = self.options.player;
        let headroom =
            LEAST_HEADROOM.max(player.height * HEADROOM_PLAYERS).max(width * HEADROOM_WIDTHS);
        // Unless the caller says otherwise, one cell spans the headroom, whatever the rounding.
        let tallest = self.options.cell_size.unwrap_or(width.max(headroom * 1.25));
        let overlap = self.near_margin.max(player.climb);
        let mut stack = Vec::new();
        for storey in storeys(self.occluders, middle, width + 2.0 * self.near_margin) {
            let [low, high] = self.wanted(&storey, headroom, flown);
            let (low, high) = (low.max(storey.bottom), high.min(storey.top));
            if low > high || storey.top - storey.bottom <= 2.0 * self.near_margin {
                continue;
            }
            let count = ((high - low) / tallest).ceil().max(1.0);
            let total = (stack.len() as f64 + count) as u64;
            Error::check_limit("view cells above one another", total, MAX_STACK as u64)?;
            let height = |nth: u32| low + (high - low) * f64::from(nth) / count;
            stack.extend((0..count as u32).map(|nth| {
                let bottom = (height(nth) - overlap).max(storey.bottom);
                [bottom as f32, (height(nth + 1) + overlap).min(storey.top) as f32]
            }));
        }
        Ok(stack)
    }

    /// The least and greatest height of the eyes to provide for; the wrong way round for none.
    fn wanted(&self, storey: &Storey, headroom: f64, flown: &[f64]) -> [f64; 2] {
        if self.options.region.is_some() {
            return [0.0, self.region.max.y - self.region.min.y];
        }
        let standing = [storey.bottom, storey.bottom + headroom].into_iter();
        let flying = flown.iter().copied().filter(|y| (storey.bottom..storey.top).contains(y));
        let eyes = standing.filter(|_| storey.has_floor).chain(flying);
        eyes.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], y| [low.min(y), high.max(y)])
    }
}
