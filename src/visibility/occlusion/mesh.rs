//! A mesh as the occlusion buffer needs it: slabs and their rims, at every level of detail.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DVec3, Vec3, Vec3A, Vec4};

use super::detail::Simplification;
use super::slabs;
use crate::error::Result;
use crate::layout::{Cluster, NONE};
use crate::math::Aabb;
use crate::mesh::{Mesh, SourceMesh, Surface};

/// Levels finer than the coarsest ones that add up to this would cost more to draw than they save.
const MOST_TRIANGLES: usize = 1 << 16;
/// So few triangles are cheap as they are, and their slabs are kept flat.
const MOST_PLAIN_TRIANGLES: usize = 48;
/// How far a slab reaches from its plane, as a share of a cluster's size: in relief, and if flat.
const RELIEF_SHARE: f64 = 1.0 / 32.0;
const FLAT_SHARE: f64 = 1e-5;

/// The shape of an [`Occluder`](super::Occluder). Make one for each mesh, and keep it.
#[derive(Clone, Debug)]
pub struct OccluderMesh {
    pub(super) bounds: Aabb,
    /// Holds the spheres of all its simplifications.
    pub(super) lod_sphere: Vec4,
    pub(super) parts: Vec<Part>,
    pub(super) slabs: Vec<Slab>,
    pub(super) rims: Vec<RimEdge>,
    /// How many different edges the rims have.
    pub(super) edge_count: usize,
}

/// Clusters that the GPU draws all or none of.
#[derive(Clone, Debug)]
pub(super) struct Part {
    /// What made it, unless it has full detail.
    pub made_by: Option<Simplification>,
    pub replaced_by: Option<Simplification>,
    pub slabs: Range<usize>,
    /// The length of its slabs' rims, which is what drawing it costs.
    pub rim_edges: usize,
}

/// See [`slabs::Slab`].
#[derive(Clone, Debug)]
pub(super) struct Slab {
    pub normal: DVec3,
    pub heights: [f64; 2],
    pub center: Vec3A,
    pub half_extent: Vec3A,
    pub rim: Range<usize>,
    pub triangle_count: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RimEdge {
    pub from: Vec3,
    /// The same in every slab, of any level, that has an edge between these two points.
    pub id: u32,
    pub to: Vec3,
    /// 1 or -1; opposite for edges with one `id` that run opposite ways.
    pub direction: i32,
}

impl OccluderMesh {
    /// Stands for `mesh` as the renderer draws it, at whichever levels of detail the view calls for.
    ///
    /// Only the coarsest levels, up to 65,536 triangles in all, are kept, which bounds the time
    /// that this takes. Where the renderer draws a finer one, the mesh hides nothing.
    pub fn new(mesh: &Mesh) -> Self {
        let mut builder = Builder::new();
        builder.mesh.lod_sphere = mesh.lod_sphere.to_vec4();
        let simplification = |group: u32| {
            let group = (group != NONE).then(|| &mesh.groups[group as usize]);
            group.map(|group| Simplification { sphere: group.sphere, error: group.error })
        };
        let groups = |cluster: &Cluster| (cluster.lod_group, cluster.finer_group);
        let mut clusters = mesh.clusters.to_vec();
        clusters.sort_by_key(groups);
        let mut triangle_count = 0;
        for part in clusters.chunk_by(|a, b| groups(a) == groups(b)).rev() {
            let mut surface = Surface::default();
            for cluster in part {
                let decoded = mesh.decode(cluster);
                let first = surface.positions.len() as u32;
                let corners = decoded.triangles.iter().map(|t| t.map(|v| first + u32::from(v)));
                surface.triangles.extend(corners);
                surface.positions.extend(decoded.vertices.iter().map(|vertex| vertex.position));
            }
            triangle_count += surface.triangles.len();
            if triangle_count > MOST_TRIANGLES {
                break;
            }
            let sizes = part.iter().map(|cluster| 2.0 * f64::from(cluster.half_extent.length()));
            let is_plain = mesh.triangle_count as usize <= MOST_PLAIN_TRIANGLES;
            let share = if is_plain { FLAT_SHARE } else { RELIEF_SHARE };
            let reach = share * sizes.sum::<f64>() / part.len() as f64;
            let steps = [part[0].finer_group, part[0].lod_group].map(simplification);
            builder.add_part(&surface.positions, &surface.triangles, reach, steps);
        }
        builder.mesh
    }

    /// A shape of your own, counter-clockwise from the front. It is trusted: whatever it hides
    /// must also be hidden by something that is drawn, at any level of detail.
    ///
    /// # Errors
    /// As for [`SourceMesh::new`]: an index is out of range, or a position is not finite.
    pub fn from_triangles(positions: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self> {
        let size = SourceMesh::new(positions.into(), triangles.into())?.bounds().half_extent();
        let mut builder = Builder::new();
        builder.add_part(positions, triangles, 2.0 * size.length() * FLAT_SHARE, [None; 2]);
        Ok(builder.mesh)
    }
}

struct Builder {
    mesh: OccluderMesh,
    /// Vertices at one position land on one point of the picture, so here they are one.
    points: Vec<Vec3>,
    point_ids: HashMap<[u32; 3], u32>,
    edge_ids: HashMap<[u32; 2], u32>,
}

impl Builder {
    fn new() -> Self {
        let (lod_sphere, parts, slabs, rims) = Default::default();
        let mesh =
            OccluderMesh { bounds: Aabb::EMPTY, lod_sphere, parts, slabs, rims, edge_count: 0 };
        Self { mesh, points: Vec::new(), point_ids: HashMap::new(), edge_ids: HashMap::new() }
    }

    fn add_part(
        &mut self,
        positions: &[Vec3],
        triangles: &[[u32; 3]],
        reach: f64,
        [made_by, replaced_by]: [Option<Simplification>; 2],
    ) {
        let ids: Vec<_> = positions.iter().map(|&position| self.point_id(position)).collect();
        let welded: Vec<_> = triangles.iter().map(|t| t.map(|index| ids[index as usize])).collect();
        let (first_slab, first_edge) = (self.mesh.slabs.len(), self.mesh.rims.len());
        for slab in slabs::split(&self.points, &welded, reach) {
            self.add_slab(slab);
        }
        let (slabs, rim_edges) =
            (first_slab..self.mesh.slabs.len(), self.mesh.rims.len() - first_edge);
        self.mesh.parts.push(Part { made_by, replaced_by, slabs, rim_edges });
    }

    fn point_id(&mut self, position: Vec3) -> u32 {
        // Adding zero turns -0 into 0.
        *self.point_ids.entry(bytemuck::cast(position + 0.0)).or_insert_with(|| {
            self.points.push(position);
            self.points.len() as u32 - 1
        })
    }

    fn add_slab(&mut self, slab: slabs::Slab) {
        let slabs::Slab { normal, heights, bounds, triangle_count, rim } = slab;
        let first = self.mesh.rims.len();
        for [a, b] in rim {
            let unused = self.edge_ids.len() as u32;
            let id = *self.edge_ids.entry([a.min(b), a.max(b)]).or_insert(unused);
            let [from, to] = [a, b].map(|point| self.points[point as usize]);
            self.mesh.rims.push(RimEdge { from, id, to, direction: if a < b { 1 } else { -1 } });
        }
        let (center, half_extent) = bounds.to_f32();
        let (center, half_extent) = (center.into(), half_extent.into());
        let rim = first..self.mesh.rims.len();
        self.mesh.slabs.push(Slab { normal, heights, center, half_extent, rim, triangle_count });
        self.mesh.bounds = self.mesh.bounds.union(bounds);
        self.mesh.edge_count = self.edge_ids.len();
    }
}
