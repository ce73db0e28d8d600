//! Masks.

/// The positions of the bits that are set, from the lowest.
#[inline(always)]
pub(crate) fn set_bits(mask: impl Into<u32>) -> impl Iterator<Item = usize> {
    let mut mask = mask.into();
    std::iter::from_fn(move || {
        let bit = mask.lowest_one().map(|bit| bit as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}
