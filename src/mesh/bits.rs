//! Fields of up to 32 bits, end to end, from the lowest bit of little-endian words.

fn low_bits(value: u64, count: u32) -> u64 {
    value & ((1 << count) - 1)
}

#[derive(Default)]
pub(crate) struct BitWriter {
    words: Vec<u32>,
    /// The bits that do not fill a word yet.
    pending: u64,
    pending_count: u32,
}

impl BitWriter {
    /// Appends the lowest `count` bits of `value`.
    #[inline]
    pub fn write(&mut self, value: u32, count: u32) {
        self.pending |= low_bits(value.into(), count) << self.pending_count;
        self.pending_count += count;
        if self.pending_count >= u32::BITS {
            self.words.push(self.pending as u32);
            self.pending >>= u32::BITS;
            self.pending_count -= u32::BITS;
        }
    }

    pub fn write_float(&mut self, value: f32) {
        self.write(value.to_bits(), u32::BITS);
    }

    /// Fills the current word with zeros.
    pub fn end_word(&mut self) {
        self.write(0, (u32::BITS - self.pending_count) % u32::BITS);
    }

    /// The whole words so far.
    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    pub fn into_words(mut self) -> Vec<u32> {
        self.end_word();
        self.words.shrink_to_fit();
        self.words
    }
}

/// Past the end of its bytes it reads zeros.
pub(crate) struct BitReader<'a> {
    bytes: &'a [u8],
    position_bits: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position_bits: 0 }
    }

    /// The next 57 bits or more.
    #[inline]
    pub fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.position_bits / 8..).unwrap_or_default();
        let window = match rest.first_chunk() {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => rest.iter().rfold(0, |window, &byte| window << 8 | u64::from(byte)),
        };
        window >> (self.position_bits % 8)
    }

    pub fn skip(&mut self, count: u32) {
        self.position_bits += count as usize;
    }

    #[inline]
    pub fn read(&mut self, count: u32) -> u32 {
        let value = low_bits(self.peek(), count) as u32;
        self.skip(count);
        value
    }

    pub fn read_float(&mut self) -> f32 {
        f32::from_bits(self.read(u32::BITS))
    }

    /// Whether it has read past the end.
    pub fn has_overrun(&self) -> bool {
        self.position_bits.div_ceil(8) > self.bytes.len()
    }

    /// Skips the rest of the current word.
    pub fn end_word(&mut self) {
        self.position_bits = self.position_bits.next_multiple_of(u32::BITS as usize);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_straddle_words_and_may_be_empty() {
        let mut bits = BitWriter::default();
        bits.write(0, 0);
        bits.write(0xFFFF_FFF1, 4);
        bits.write(0x9876_5432, 32);
        let words = bits.into_words();
        assert_eq!(words, [0x8765_4321, 0x9]);

        let mut bits = BitReader::new(bytemuck::cast_slice(&words));
        assert_eq!([0, 4, 32, 32, 32].map(|count| bits.read(count)), [0, 1, 0x9876_5432, 0, 0]);
    }
}
