//! The vertices that a growing cluster could take next, laid out so that four are scored at once.

use glam::{Vec3, Vec4};

const LANES: usize = 4;
/// A score's lowest bits carry its place. A cluster's 128 vertices have at most 128 triangles each,
/// and a candidate takes up two of those uses.
const PLACE_MASK: u32 = (1 << 14) - 1;
/// Fills the spare lanes: far beyond any vertex, with a score that is still finite.
const NOWHERE: Vec4 = Vec4::new(1e17, 1e17, 1e17, 1.0);

#[derive(Default)]
pub(super) struct Candidates {
    vertices: Vec<u32>,
    /// The x, y, z and weight of four candidates each.
    blocks: Vec<[Vec4; 4]>,
}

impl Candidates {
    pub fn drain(&mut self) -> impl Iterator<Item = u32> {
        self.blocks.clear();
        self.vertices.drain(..)
    }

    /// Returns the vertex's place. It is yet to be weighed.
    #[inline]
    pub fn push(&mut self, vertex: u32, position: Vec3) -> usize {
        let place = self.vertices.len();
        if place == self.blocks.len() * LANES {
            self.blocks.push(NOWHERE.to_array().map(Vec4::splat));
        }
        self.vertices.push(vertex);
        self.replace(place, position.extend(1.0));
        place
    }

    #[inline]
    pub fn weigh(&mut self, place: usize, weight: f32) {
        self.blocks[place / LANES][3].as_mut()[place % LANES] = weight;
    }

    /// Returns the vertex that was last, and now has this place unless it was the one removed.
    #[inline]
    pub fn swap_remove(&mut self, place: usize) -> u32 {
        let last = self.vertices.len() - 1;
        let (moved, values) = (self.vertices[last], self.replace(last, NOWHERE));
        if place != last {
            self.replace(place, values);
        }
        self.vertices.swap_remove(place);
        moved
    }

    /// The vertex with the least product of its weight and its squared distance from `center`.
    #[inline]
    pub fn best(&self, center: Vec3) -> Option<u32> {
        let (mut least, mut places) = (Vec4::INFINITY, [0, 1, 2, 3]);
        for &[x, y, z, weight] in &self.blocks[..self.vertices.len().div_ceil(LANES)] {
            let (x, y, z) = (x - center.x, y - center.y, z - center.z);
            let mut bits: [u32; LANES] = bytemuck::cast((x * x + y * y + z * z) * weight);
            for (bits, place) in bits.iter_mut().zip(&mut places) {
                *bits = *bits & !PLACE_MASK | *place;
                *place += LANES as u32;
            }
            least = least.min(bytemuck::cast(bits));
        }
        self.vertices.get((least.min_element().to_bits() & PLACE_MASK) as usize).copied()
    }

    #[inline]
    fn replace(&mut self, place: usize, values: Vec4) -> Vec4 {
        let mut values = values.to_array();
        for (row, value) in self.blocks[place / LANES].iter_mut().zip(&mut values) {
            std::mem::swap(&mut row.as_mut()[place % LANES], value);
        }
        values.into()
    }
}
