//! How far compressed data may expand.

use super::{Result, require};

/// Flat textures and constant attributes compress almost without end, so this much is free.
const FREE_BYTES: u64 = 512 << 20;
/// Photographs and real geometry stay far below this ratio.
const MOST_RATIO: u64 = 128;

pub fn most_bytes(compressed_bytes: u64) -> u64 {
    compressed_bytes.saturating_mul(MOST_RATIO).saturating_add(FREE_BYTES)
}

/// Takes the compressed and the decoded size of each of a model's `what`, before any is decoded.
pub fn check(what: &str, sizes: impl Iterator<Item = [u64; 2]>) -> Result<()> {
    let [compressed, decoded] =
        sizes.fold([0_u64; 2], |sum, size| [0, 1].map(|nth| sum[nth].saturating_add(size[nth])));
    let limit = most_bytes(compressed);
    require!(
        decoded <= limit,
        "its {what} would expand from {compressed} to {decoded} bytes, and the limit is {limit}"
    );
    Ok(())
}
