//! A set of items for each cell, compressed so that a lookup still takes constant time.
//!
//! A set is a row with a bit for each group of items. Neighbouring groups have neighbouring bits,
//! so most 64-bit words are all clear or all set; only the others are stored.

use std::hint::select_unpredictable;

/// The group of an item that is in every set.
pub(super) const ALWAYS: u16 = u16::MAX;
const WORD_BITS: usize = u64::BITS as usize;

/// Describes 64 words of a row, with a bit for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Block {
    /// The words that are stored.
    pub stored: u64,
    /// The words that are all set.
    pub full: u64,
    /// Where its stored words begin.
    first_word: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Sets {
    pub group_of: Vec<u16>,
    pub group_count: u16,
    /// Row by row.
    pub blocks: Vec<Block>,
    pub words: Vec<u64>,
    /// The items by group, with those in every set last.
    members: Vec<u32>,
    /// Where each group's members begin, and then those in every set.
    first_members: Vec<u32>,
}

impl Sets {
    /// Has no rows yet. Each of `group_of` is below `group_count`, or is [`ALWAYS`].
    pub fn new(group_of: Vec<u16>, group_count: u16) -> Self {
        let mut members: Vec<_> = (0..group_of.len() as u32).collect();
        members.sort_by_key(|&item| group_of[item as usize]);
        let first = |group| members.partition_point(|&item| group_of[item as usize] < group) as u32;
        let first_members = (0..=group_count).map(first).collect();
        Self {
            group_of,
            group_count,
            blocks: Vec::new(),
            words: Vec::new(),
            members,
            first_members,
        }
    }

    /// Takes a bit for each group.
    pub fn push_row(&mut self, row: &[u64]) {
        for words in row.chunks(WORD_BITS) {
            let is_mixed = |word: u64| word != 0 && word != u64::MAX;
            let mask = |test: &dyn Fn(u64) -> bool| {
                words.iter().rev().fold(0, |mask, &word| mask << 1 | u64::from(test(word)))
            };
            let mixed = words.iter().copied().filter(|&word| is_mixed(word));
            self.push_block(mask(&is_mixed), mask(&|word| word == u64::MAX), mixed);
        }
    }

    /// Takes one of `words` for each bit of `stored`.
    pub fn push_block(&mut self, stored: u64, full: u64, words: impl Iterator<Item = u64>) {
        self.blocks.push(Block { stored, full, first_word: self.words.len() as u32 });
        self.words.extend(words);
    }

    pub fn stored_words(&self, block: &Block) -> &[u64] {
        &self.words[block.first_word as usize..][..block.stored.count_ones() as usize]
    }

    #[inline]
    pub fn blocks_a_row(&self) -> usize {
        usize::from(self.group_count).div_ceil(WORD_BITS * WORD_BITS)
    }

    pub fn item_count(&self) -> usize {
        self.group_of.len()
    }

    #[inline]
    pub fn group(&self, item: usize) -> Option<usize> {
        self.group_of.get(item).filter(|&&group| group != ALWAYS).map(|&group| group.into())
    }

    /// A row that does not exist holds everything.
    #[inline]
    fn word(&self, row: usize, index: usize) -> u64 {
        let Some(block) = self.blocks.get(row * self.blocks_a_row() + index / WORD_BITS) else {
            return u64::MAX;
        };
        let bit = 1 << (index % WORD_BITS);
        // A branch on a block that is still on its way from memory would be guessed wrong often.
        let is_stored = block.stored & bit != 0;
        let rank = block.first_word + (block.stored & (bit - 1)).count_ones();
        let stored = self.words.get(select_unpredictable(is_stored, rank, 0) as usize);
        let plain = select_unpredictable(block.full & bit != 0, u64::MAX, 0);
        select_unpredictable(is_stored, stored.copied().unwrap_or(0), plain)
    }

    #[inline]
    pub fn contains(&self, row: usize, item: usize) -> bool {
        let has = |group: usize| self.word(row, group / WORD_BITS) >> (group % WORD_BITS) & 1 != 0;
        self.group(item).is_none_or(has)
    }

    pub fn iter(&self, row: usize) -> impl Iterator<Item = usize> {
        let count = usize::from(self.group_count);
        let first_member = move |group: usize| self.first_members[group.min(count)] as usize;
        let seen = (0..count.div_ceil(WORD_BITS)).flat_map(move |index| {
            let members = move |bits: [u32; 2]| {
                let [start, end] = bits.map(|bit| first_member(index * WORD_BITS + bit as usize));
                start..end
            };
            runs(self.word(row, index)).map(members)
        });
        let always = first_member(count)..self.members.len();
        seen.chain([always]).flat_map(|run| &self.members[run]).map(|&item| item as usize)
    }
}

/// The start and end of each run of set bits.
fn runs(mut word: u64) -> impl Iterator<Item = [u32; 2]> {
    std::iter::from_fn(move || {
        let start = word.lowest_one()?;
        // The carry clears the run and stops just past it.
        let carried = word.wrapping_add(1 << start);
        word &= carried;
        Some([start, carried.trailing_zeros()])
    })
}
