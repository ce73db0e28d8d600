//! The stored form, which `docs/pvs.md` lays out. Every later release must read version 1.

use glam::{DVec3, UVec2};

use super::Pvs;
use super::grid::{Grid, MAX_CELLS};
use super::sets::{ALWAYS, Sets};
use crate::error::{Error, Result, ensure};
use crate::scene::MAX_INSTANCES;

const VERSION: u32 = 1;

impl Pvs {
    /// The bytes that [`Self::from_bytes`] reads, in this and every later release.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (grid, mut bytes) = (&self.grid, VERSION.to_le_bytes().to_vec());
        let lengths = [grid.width, self.near_margin, self.climb];
        bytes.extend(grid.origin.to_array().into_iter().chain(lengths).flat_map(f64::to_le_bytes));
        bytes.extend(grid.columns.to_array().into_iter().flat_map(u32::to_le_bytes));
        bytes.extend(grid.stacks().map(|stack| stack.len() as u8));
        bytes.extend(grid.heights.as_flattened().iter().flat_map(|height| height.to_le_bytes()));
        for sets in [&self.instances, &self.players] {
            bytes.extend((sets.item_count() as u32).to_le_bytes());
            bytes.extend(sets.group_count.to_le_bytes());
            bytes.extend(sets.group_of.iter().flat_map(|group| group.to_le_bytes()));
            for block in &sets.blocks {
                let words =
                    [&block.stored, &block.full].into_iter().chain(sets.stored_words(block));
                bytes.extend(words.flat_map(|word| word.to_le_bytes()));
            }
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads what [`Self::to_bytes`] wrote, in time and memory proportional to its length.
    ///
    /// # Errors
    /// The bytes are cut short, damaged, inconsistent or of a later version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (content, checksum) = bytes.split_last_chunk().ok_or_else(cut_short)?;
        let mut reader = Reader(content);
        let version = reader.one(u32::from_le_bytes)?;
        ensure!(version == VERSION, "the PVS is of version {version}, and only {VERSION} is known");
        ensure!(
            crc32fast::hash(content) == u32::from_le_bytes(*checksum),
            "the PVS is damaged: its checksum is wrong"
        );
        let numbers: Vec<_> = reader.many(6, f64::from_le_bytes)?.collect();
        let (width, near_margin, climb) = (numbers[3], numbers[4], numbers[5]);
        ensure!(
            numbers.iter().all(|number| number.is_finite())
                && width > 0.0
                && near_margin.min(climb) >= 0.0,
            "the PVS's origin, cell size or margins are out of range"
        );
        let grid = reader.grid(DVec3::from_slice(&numbers), width)?;
        let cells = grid.heights.len();
        let (instances, players) = (reader.sets(cells)?, reader.sets(cells)?);
        ensure!(players.item_count() == cells, "the PVS's player sets do not match its cells");
        ensure!(reader.0.is_empty(), "the PVS has bytes left over");
        Ok(Self { grid, near_margin, climb, instances, players })
    }
}

fn cut_short() -> Error {
    Error::Invalid("the PVS is cut short".into())
}

/// The bytes still to be read.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// Fails before anything is allocated for numbers that are not there.
    fn many<T, const N: usize>(
        &mut self,
        count: usize,
        parse: fn([u8; N]) -> T,
    ) -> Result<impl Iterator<Item = T> + use<'a, T, N>> {
        let bytes = self.0.split_off(..count.saturating_mul(N)).ok_or_else(cut_short)?;
        Ok(bytes.as_chunks().0.iter().copied().map(parse))
    }

    fn one<T, const N: usize>(&mut self, parse: fn([u8; N]) -> T) -> Result<T> {
        self.many(1, parse)?.next().ok_or_else(cut_short)
    }

    fn grid(&mut self, origin: DVec3, width: f64) -> Result<Grid> {
        let columns = UVec2::new(self.one(u32::from_le_bytes)?, self.one(u32::from_le_bytes)?);
        let count = columns.as_u64vec2().element_product();
        Error::check_limit("view cells", count, MAX_CELLS as u64)?;
        let mut grid = Grid::new(origin, width, columns);
        for cells in self.many(count as usize, u8::from_le_bytes)? {
            let heights: Vec<_> = self.many(2 * usize::from(cells), f32::from_le_bytes)?.collect();
            let stack = heights.as_chunks().0;
            ensure!(
                heights.iter().all(|height| height.is_finite())
                    && stack.iter().all(|[bottom, top]| bottom <= top)
                    && stack
                        .is_sorted_by(|below, above| below[0] <= above[0] && below[1] <= above[1]),
                "the PVS's cells are out of order"
            );
            grid.push_column(stack);
            Error::check_limit("view cells", grid.heights.len() as u64, MAX_CELLS as u64)?;
        }
        Ok(grid)
    }

    fn sets(&mut self, rows: usize) -> Result<Sets> {
        let (items, groups) = (self.one(u32::from_le_bytes)?, self.one(u16::from_le_bytes)?);
        Error::check_limit("instances", items.into(), MAX_INSTANCES as u64)?;
        let group_of: Vec<_> = self.many(items as usize, u16::from_le_bytes)?.collect();
        ensure!(
            u32::from(groups) <= items
                && group_of.iter().all(|&group| group < groups || group == ALWAYS),
            "the PVS's groups do not match its items"
        );
        let mut sets = Sets::new(group_of, groups);
        for _ in 0..rows * sets.blocks_a_row() {
            let (stored, full) = (self.one(u64::from_le_bytes)?, self.one(u64::from_le_bytes)?);
            ensure!(stored & full == 0, "a word of the PVS is both stored and full");
            let words = self.many(stored.count_ones() as usize, u64::from_le_bytes)?;
            sets.push_block(stored, full, words);
        }
        Ok(sets)
    }
}
