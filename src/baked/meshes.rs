//! Meshes, as levels of groups of clusters.
//!
//! The file holds no offset, range, box or field width. Loading works them out with the code that
//! building uses, so they cannot be wrong, and the GPU's layout is free to change.

use glam::Vec3;
use rayon::prelude::*;

use super::clusters;
use super::error::{Result, require};
use super::fields::{Field, Reader, Writer, in_item, record};
use crate::error::Error;
use crate::layout::{LodGroup, NONE};
use crate::math::Sphere;
use crate::mesh::{Assembly, Group, Mesh, SourceMesh, is_in_range};

/// Shaders go through all levels of each instance. Building removes a twentieth of the triangles
/// at each, or more, which comes to under 400.
const MOST_LEVELS: usize = 512;
/// Its square is still finite.
const MOST_RADIUS: f32 = 1e18;

record!(Sphere { center: Vec3, radius: f32 });

pub(super) fn write(to: &mut Writer, meshes: &[Mesh]) -> Result<()> {
    let code_groups = |mesh: &Mesh| -> Result<Vec<_>> {
        mesh.groups.par_iter().map(|group| code_group(mesh, group)).collect()
    };
    let coded: Vec<_> = meshes.par_iter().map(code_groups).collect::<Result<_>>()?;
    to.list(meshes.iter().zip(coded), |to, (mesh, groups)| {
        to.block(|to| {
            to.write(&mesh.sphere.center)?;
            to.write(&mesh.area)?;
            let mut first = 0;
            to.list(&mesh.levels, |to, level| {
                let first = std::mem::replace(&mut first, level.group_end as usize);
                let groups = &groups[first..level.group_end as usize];
                to.list(groups, |to, group| to.block(|to| to.append(group)))
            })
        })
    })
}

fn code_group(mesh: &Mesh, group: &LodGroup) -> Result<Vec<u8>> {
    let members = &mesh.clusters[group.first_cluster as usize..][..group.cluster_count as usize];
    let members: Vec<_> = members.iter().map(|cluster| mesh.decode(cluster)).collect();
    let mut to = Writer::default();
    to.write(&group.sphere)?;
    to.write(&group.error)?;
    clusters::write(&mut to, &members)?;
    to.bytes.shrink_to_fit();
    Ok(to.bytes)
}

pub(super) fn read(from: &mut Reader) -> Result<Vec<Mesh>> {
    let meshes = from.list(Reader::block)?.into_par_iter().enumerate();
    meshes.map(|(nth, mesh)| mesh.whole(read_mesh).map_err(in_item(nth))).collect()
}

fn read_mesh(from: &mut Reader) -> Result<Mesh> {
    let (center, area): (Vec3, f32) = (from.read()?, from.read()?);
    require!(is_in_range(center), "its middle is at {center}");
    require!(area >= 0.0, "its area is {area}");
    let levels = from.list(|from| from.list(Reader::block))?;
    Error::check_limit("levels of detail", levels.len() as u64, MOST_LEVELS as u64)?;

    // Each group, with the number of the first one in its level.
    let mut coded = Vec::new();
    for level in &levels {
        require!(!level.is_empty(), "a level of detail is empty");
        let first = coded.len();
        coded.extend(level.iter().map(|group| (group.clone(), first)));
    }
    let read = |(nth, (group, first))| {
        read_group(group, first, center).map_err(|cause| cause.within(format!("group {nth}")))
    };
    let groups: Vec<_> = coded.into_par_iter().enumerate().map(read).collect::<Result<_>>()?;

    let (mut groups, mut assembly) = (groups.into_iter(), Assembly::new(center, area));
    for level in levels {
        assembly.add_level(groups.by_ref().take(level.len()));
    }
    let mesh = assembly.finish();
    Error::check_limit("words in a mesh", mesh.words.len() as u64, u32::MAX.into())?;
    check_hierarchy(&mesh)?;
    Ok(mesh)
}

fn read_group(mut from: Reader, finer_groups: usize, mesh_center: Vec3) -> Result<Group> {
    let (sphere, error): (Sphere, f32) = (from.read()?, from.read()?);
    require!(
        is_in_range(sphere.center) && (0.0..=MOST_RADIUS).contains(&sphere.radius),
        "its sphere is at {} with a radius of {}",
        sphere.center,
        sphere.radius
    );
    require!(error > 0.0, "its error is {error}");
    let members = clusters::read(from)?;
    for finer in members.iter().map(|cluster| cluster.finer_group).filter(|&finer| finer != NONE) {
        require!((finer as usize) < finer_groups, "group {finer} is not of a finer level");
    }
    Ok(Group::new(&members, sphere, error, mesh_center))
}

/// What shaders rely on to draw exactly one level everywhere, and the renderer to size its lists.
fn check_hierarchy(mesh: &Mesh) -> Result<()> {
    // For each group, its own triangles and those that replace them.
    let (mut own, mut coarser) = (vec![0_u64; mesh.groups.len()], vec![0; mesh.groups.len()]);
    let mut finest = 0;
    for cluster in &mesh.clusters {
        let (number, triangles) = (cluster.lod_group, u64::from(cluster.triangle_count()));
        own[number as usize] += triangles;
        if cluster.finer_group == NONE {
            finest += triangles;
            continue;
        }
        coarser[cluster.finer_group as usize] += triangles;
        let [group, finer] = [number, cluster.finer_group].map(|n| &mesh.groups[n as usize]);
        let [outer, inner] = [group, finer].map(|group| group.sphere.as_dvec4());
        require!(
            group.error > finer.error
                && outer.truncate().distance(inner.truncate()) + inner.w <= outer.w,
            "group {number} does not outgrow group {}, which is finer",
            cluster.finer_group
        );
    }
    Error::check_limit("triangles in a mesh", finest, SourceMesh::MAX_ELEMENTS as u64)?;
    for (number, group) in mesh.groups.iter().enumerate() {
        let (own, coarser, is_coarsest) = (own[number], coarser[number], group.error == f32::MAX);
        require!(
            coarser < own && (coarser == 0) == is_coarsest,
            "group {number} has {own} triangles, and {coarser} replace them"
        );
    }
    Ok(())
}
