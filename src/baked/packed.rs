//! Long runs of bytes, compressed with LZ4 in chunks that each core can take on its own.

use rayon::prelude::*;

use super::error::{Result, invalid, require, room_for};
use super::fields::{Reader, Writer};

const CHUNK_BYTES: usize = 1 << 20;
/// What compresses further is padded, so that a small file can never ask for much memory.
const MOST_EXPANSION: u64 = 16;

pub(super) fn write(to: &mut Writer, bytes: &[u8]) -> Result<()> {
    let chunks: Vec<_> = bytes.par_chunks(CHUNK_BYTES).map(lz4_flex::block::compress).collect();
    to.write(&(bytes.len() as u64))?;
    to.block(|to| {
        let least_end = to.bytes.len() + bytes.len().div_ceil(MOST_EXPANSION as usize);
        chunks.iter().try_for_each(|chunk| to.block(|to| to.append(chunk)))?;
        to.bytes.resize(to.bytes.len().max(least_end), 0);
        Ok(())
    })
}

/// Bytes that are still compressed.
pub(super) struct Packed<'a> {
    pub length_bytes: u64,
    chunks: Vec<&'a [u8]>,
}

impl<'a> Packed<'a> {
    pub fn read(from: &mut Reader<'a>) -> Result<Self> {
        let (length_bytes, mut stored): (u64, _) = (from.read()?, from.block()?);
        let stored_bytes = stored.remaining().len() as u64;
        require!(
            length_bytes.div_ceil(MOST_EXPANSION) <= stored_bytes,
            "{stored_bytes} bytes would expand to {length_bytes}, over {MOST_EXPANSION} times as many"
        );
        let chunks = (0..length_bytes.div_ceil(CHUNK_BYTES as u64))
            .map(|_| stored.block().map(|chunk| chunk.remaining()));
        Ok(Self { length_bytes, chunks: chunks.collect::<Result<_>>()? })
    }

    pub fn unpack(&self) -> Result<Vec<u8>> {
        let mut bytes = room_for(self.length_bytes)?;
        bytes.par_extend(
            rayon::iter::repeat_n(0, self.length_bytes as usize).with_min_len(CHUNK_BYTES),
        );
        bytes.par_chunks_mut(CHUNK_BYTES).zip(&self.chunks).try_for_each(|(place, chunk)| {
            match lz4_flex::block::decompress_into(chunk, place) {
                Ok(length) if length == place.len() => Ok(()),
                _ => Err(invalid!("a compressed chunk does not give {} bytes", place.len())),
            }
        })?;
        Ok(bytes)
    }
}
