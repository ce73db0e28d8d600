//! Numbers vertices.

use super::Result;
use crate::Error;
use crate::mesh::SourceMesh;

/// Fewer vertices or triangles than this are not worth another thread.
pub const LEAST_A_TASK: usize = 1 << 13;

/// Refuses a mesh before memory is spent on it. In one that passes, 32 bits can number the corners.
pub fn check_counts(vertices: usize, triangles: usize) -> Result<()> {
    let limit = SourceMesh::MAX_ELEMENTS as u64;
    Error::check_limit("vertices in a mesh", vertices as u64, limit)?;
    Ok(Error::check_limit("triangles in a mesh", triangles as u64, limit)?)
}

/// Renumbers `indices` without gaps, and returns each new number's old one.
pub fn compact(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    indices.iter_mut().for_each(|index| *index = used.partition_point(|old| old < index) as u32);
    used
}
