//! The triangles and vertices of one group of clusters, coded without loss.
//!
//! Triangles go through meshopt's meshlet codec. A vertex that several clusters share is stored
//! once, and each is predicted from the triangle beside the one that first uses it.

use bytemuck::Zeroable;
use glam::Vec3;

use super::channel::{self, Parents};
use super::error::{Result, invalid, require};
use super::fields::{Reader, Writer};
use crate::layout::{CLUSTER_SIZE, NONE, NORMAL_AXIS_BITS, REACH_BITS};
use crate::mesh::{BitReader, BitWriter, Renumbering, StoredCluster, StoredVertex};
use crate::mesh::{code_triangles, decode_triangles, is_in_range};

const _: () = assert!(
    CLUSTER_SIZE == 128
        && NORMAL_AXIS_BITS == 11
        && REACH_BITS == 16
        && size_of::<StoredVertex>() == 56,
    "version 1 files hold clusters of this form, and need converting to any other"
);

const MOST_CLUSTERS: usize = 256;
/// Only this many bits' worth of a group's vertices can be repeated; building makes no more.
const REPEAT_BITS: u32 = 12;
/// What codes more tightly is padded, so that a small file can never ask for much memory.
const LEAST_BYTES_A_VERTEX: usize = 2;
/// How far back the triangle across an edge is sought. Strips keep it near.
const SEARCHED_TRIANGLES: usize = 8;

pub(super) fn write(to: &mut Writer, clusters: &[StoredCluster]) -> Result<()> {
    to.list(clusters, |to, cluster| {
        let triangles = code_triangles(&cluster.triangles);
        to.write(&[cluster.cone, cluster.finer_group])?;
        to.write(&cluster.has_normals)?;
        to.write(&(cluster.triangles.len() as u8))?;
        to.write(&(triangles.len() as u16))?;
        to.append(&triangles)
    })?;

    let vertex_count = clusters.iter().map(|cluster| cluster.vertices.len()).sum();
    let mut kinds = Renumbering::with_capacity(vertex_count);
    // For each kind of vertex, its place in `stored`.
    let mut places = vec![NONE; vertex_count];
    let (mut bits, mut stored, mut parents) = (BitWriter::default(), Vec::new(), Vec::new());
    for cluster in clusters {
        walk(&cluster.triangles, &mut parents, |vertex| {
            let vertex = &cluster.vertices[vertex];
            let place = &mut places[kinds.number(vertex) as usize];
            let is_repeat = *place < 1 << REPEAT_BITS;
            bits.write(is_repeat.into(), 1);
            if is_repeat {
                bits.write(*place, REPEAT_BITS);
                return Some(*place);
            }
            *place = stored.len() as u32;
            stored.push(*vertex);
            None
        })?;
    }
    channel::write(&mut bits, bytemuck::cast_slice(&stored), &parents);

    let least_end = to.bytes.len() + vertex_count * LEAST_BYTES_A_VERTEX;
    to.bytes.extend(bits.into_words().into_iter().flat_map(u32::to_le_bytes));
    to.bytes.resize(to.bytes.len().max(least_end), 0);
    Ok(())
}

pub(super) fn read(mut from: Reader) -> Result<Vec<StoredCluster>> {
    let count: u32 = from.clone().read()?;
    require!((1..=MOST_CLUSTERS).contains(&(count as usize)), "it has {count} clusters");
    let mut clusters = from.list(read_triangles)?;

    let (mut bits, mut parents) = (BitReader::new(from.remaining()), Vec::new());
    let mut read_places = |cluster: &StoredCluster| {
        walk(&cluster.triangles, &mut parents, |_| {
            (bits.read(1) == 1).then(|| bits.read(REPEAT_BITS))
        })
    };
    let places: Vec<_> = clusters.iter().map(&mut read_places).collect::<Result<_>>()?;
    let (vertex_count, length) =
        (places.iter().map(Vec::len).sum::<usize>(), from.remaining().len());
    require!(
        vertex_count * LEAST_BYTES_A_VERTEX <= length,
        "{length} bytes cannot hold {vertex_count} vertices"
    );

    let mut stored = vec![StoredVertex::zeroed(); parents.len()];
    channel::read(&mut bits, bytemuck::cast_slice_mut(&mut stored), &parents)?;
    require!(!bits.has_overrun(), "its vertices end early");
    if let Some(vertex) = stored.iter().find(|vertex| !is_valid(vertex)) {
        return Err(invalid!("a vertex is out of range: {vertex:?}"));
    }
    for (cluster, places) in clusters.iter_mut().zip(places) {
        cluster.vertices = places.into_iter().map(|place| stored[place as usize]).collect();
    }
    Ok(clusters)
}

/// Leaves the cluster without vertices.
fn read_triangles(from: &mut Reader) -> Result<StoredCluster> {
    let ([cone, finer_group], has_normals) = (from.read()?, from.read()?);
    let (count, length): (u8, u16) = (from.read()?, from.read()?);
    require!((1..=CLUSTER_SIZE).contains(&count.into()), "a cluster has {count} triangles");
    let triangles = decode_triangles(from.take(length.into())?, count.into())
        .ok_or_else(|| invalid!("a cluster's triangles cannot be decoded"))?;
    Ok(StoredCluster { vertices: Vec::new(), triangles, has_normals, cone, finer_group })
}

fn is_valid(vertex: &StoredVertex) -> bool {
    let StoredVertex { position, normal, uv, reach, color, second_uv } = *vertex;
    is_in_range(position)
        && normal.abs().cmple([StoredVertex::LARGEST_NORMAL; 2].into()).all()
        && uv.is_finite()
        && second_uv.is_finite()
        && is_in_range(Vec3::splat(reach))
        && reach.is_sign_positive()
        && color.iter().all(|channel| (0.0..=255.0).contains(channel))
}

/// Meets a cluster's vertices in the order of their first use, and returns their places among
/// the group's. `repeats` gives a vertex's place if it has one; the others are added to `parents`.
fn walk(
    triangles: &[[u8; 3]],
    parents: &mut Vec<Parents>,
    mut repeats: impl FnMut(usize) -> Option<u32>,
) -> Result<Vec<u32>> {
    let count = triangles.as_flattened().iter().max().map_or(0, |&last| usize::from(last) + 1);
    require!(count <= CLUSTER_SIZE as usize, "a cluster has {count} vertices");
    let (mut places, mut latest) = (vec![NONE; count], (parents.len() as u32).wrapping_sub(1));
    for (nth, &[a, b, c]) in triangles.iter().enumerate() {
        for [vertex, from, to] in [[a, b, c], [b, c, a], [c, a, b]] {
            if places[usize::from(vertex)] != NONE {
                continue;
            }
            let next = parents.len() as u32;
            let place = repeats(vertex.into());
            require!(place.is_none_or(|place| place < next), "a vertex repeats a later one");
            if place.is_none() {
                let place_of = |vertex: u8| places[usize::from(vertex)];
                parents.push(match [place_of(from), place_of(to)] {
                    [NONE, NONE] => [latest; 3],
                    [only, NONE] | [NONE, only] => [only; 3],
                    [first, second] => {
                        [first, second, across(&triangles[..nth], to, from).map_or(first, place_of)]
                    }
                });
            }
            latest = place.unwrap_or(next);
            places[usize::from(vertex)] = latest;
        }
    }
    require!(!places.contains(&NONE), "a cluster has a vertex that no triangle uses");
    Ok(places)
}

/// The third corner of the latest triangle with this edge.
fn across(triangles: &[[u8; 3]], from: u8, to: u8) -> Option<u8> {
    // With its first corner again at the end, a triangle has each edge as two bytes in a row.
    let edge = u16::from_le_bytes([from, to]);
    triangles.iter().rev().take(SEARCHED_TRIANGLES).find_map(|&[a, b, c]| {
        let ring = u32::from_le_bytes([a, b, c, a]);
        let has_edge = |turn: u32| (ring >> (u8::BITS * turn)) as u16 == edge;
        let third = if has_edge(0) {
            c
        } else if has_edge(1) {
            a
        } else {
            b
        };
        (has_edge(0) | has_edge(1) | has_edge(2)).then_some(third)
    })
}
