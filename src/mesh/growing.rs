//! One cluster at a time grows over the triangles that are still free, a vertex at each step.

use std::ops::Range;

use glam::{Vec3, Vec3A};

use super::candidates::Candidates;
use super::patch::{Patch, at_corners};
use crate::layout::CLUSTER_SIZE;

const SIZE: usize = CLUSTER_SIZE as usize;
/// A vertex that leaves no free triangle behind still counts as leaving this much of one, so that
/// a cluster does not run along a border.
const LEAST_LEFT: f32 = 0.3;

#[derive(Clone, Copy, Default)]
struct Node {
    position: Vec3,
    first_use: u32,
    use_count: u8,
    /// Its triangles that are in no cluster.
    free: u8,
    /// Those that it would add to the cluster.
    gain: u8,
    is_inside: bool,
    /// Among the cluster's vertices if it is inside, or among the candidates if it has a gain.
    place: u16,
    has_been_inside: bool,
}

pub(super) struct Growing<'a> {
    patch: &'a Patch,
    nodes: Vec<Node>,
    /// Each vertex's triangles.
    uses: Vec<u32>,
    is_taken: Vec<bool>,
    /// The vertices of earlier clusters, less some that have no free triangle.
    front: Vec<u32>,
    searched: usize,
    candidates: Candidates,
    /// The cluster's, as the patch numbers them.
    vertices: Vec<u32>,
    triangles: Vec<[u32; 3]>,
    position_sum: Vec3A,
    /// Room for `add` to list a vertex's complete triangles, and the corners that others lack.
    complete: [u32; 1 << u8::BITS],
    lacked: [u32; 1 << u8::BITS],
}

impl<'a> Growing<'a> {
    /// The patch's hubs are split, so a byte counts any vertex's uses.
    pub fn new(patch: &'a Patch) -> Self {
        let node = |position| Node { position, ..Node::default() };
        let mut nodes: Vec<_> = patch.vertices.iter().map(|vertex| node(vertex.position)).collect();
        patch.triangles.as_flattened().iter().for_each(|&v| nodes[v as usize].use_count += 1);
        let mut total = 0;
        for node in &mut nodes {
            node.first_use = total;
            total += u32::from(node.use_count);
        }
        let mut uses = vec![0; total as usize];
        for (nth, triangle) in (0..).zip(&patch.triangles) {
            for &vertex in triangle {
                let node = &mut nodes[vertex as usize];
                uses[node.first_use as usize + usize::from(node.free)] = nth;
                node.free += 1;
            }
        }
        Self {
            patch,
            nodes,
            uses,
            is_taken: vec![false; patch.triangles.len()],
            front: Vec::new(),
            searched: 0,
            candidates: Candidates::default(),
            vertices: Vec::with_capacity(SIZE),
            triangles: Vec::with_capacity(SIZE),
            position_sum: Vec3A::ZERO,
            complete: [0; _],
            lacked: [0; _],
        }
    }

    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    /// Whether one more triangle fits, with this many new vertices.
    pub fn has_room(&self, vertices: usize) -> bool {
        self.triangles.len() < SIZE && self.vertices.len() + vertices <= SIZE
    }

    pub fn center(&self) -> Vec3 {
        (self.position_sum / self.vertices.len() as f32).into()
    }

    /// How far the vertex is from the cluster's middle, against the farthest of the cluster's own.
    pub fn radii_to(&self, vertex: u32) -> f32 {
        let center = self.center();
        let square = |&vertex: &u32| self.nodes[vertex as usize].position.distance_squared(center);
        (square(&vertex) / self.vertices.iter().map(square).fold(0.0, f32::max)).sqrt()
    }

    /// The nearest vertex with a free triangle: on the front, or else on a new piece.
    pub fn nearest_seed(&mut self, to: Vec3) -> Option<u32> {
        let is_free = |&vertex: &u32| self.nodes[vertex as usize].free > 0;
        // Squares are in the same order as their bits.
        let square = |&v: &u32| self.nodes[v as usize].position.distance_squared(to).to_bits();
        self.front.retain(is_free);
        self.searched += self.front.len();
        self.front.iter().copied().min_by_key(square).or_else(|| {
            self.searched += self.nodes.len();
            (0..self.nodes.len() as u32).filter(is_free).min_by_key(square)
        })
    }

    /// How many vertices the searches for seeds have passed.
    pub fn searched(&self) -> usize {
        self.searched
    }

    /// Starts at the seed's most hemmed-in free triangle, which there is room for, and goes on
    /// until the cluster is full or has no free neighbour.
    pub fn grow_from(&mut self, seed: u32) {
        let corners = |triangle: u32| self.patch.triangles[triangle as usize];
        let freedom = |&triangle: &u32| -> u32 {
            at_corners(&self.nodes, corners(triangle), |node| u32::from(node.free)).iter().sum()
        };
        let uses = self.uses[self.uses_of(seed)].iter().copied();
        let free = uses.filter(|&triangle| !self.is_taken[triangle as usize]);
        let Some(first) = free.min_by_key(freedom) else { return };
        self.take(first as usize);
        for vertex in self.patch.triangles[first as usize] {
            if !self.nodes[vertex as usize].is_inside {
                self.add(vertex);
            }
        }
        while self.has_room(1)
            && let Some(vertex) = self.candidates.best(self.center())
        {
            self.add(vertex);
        }
    }

    fn uses_of(&self, vertex: u32) -> Range<usize> {
        let Node { first_use, use_count, .. } = self.nodes[vertex as usize];
        first_use as usize..first_use as usize + usize::from(use_count)
    }

    /// Takes the triangles that the vertex completes, and offers the last corners of those that
    /// now lack one.
    fn add(&mut self, vertex: u32) {
        let Node { position, gain, place, .. } = self.nodes[vertex as usize];
        if gain > 0 {
            let moved = self.candidates.swap_remove(place.into());
            self.nodes[moved as usize].place = place;
        }
        let node = &mut self.nodes[vertex as usize];
        (node.gain, node.is_inside, node.place) = (0, true, self.vertices.len() as u16);
        self.vertices.push(vertex);
        self.position_sum += Vec3A::from(position);
        // Sorted without branches, which could not be predicted.
        let (mut complete, mut lacking) = (0, 0);
        for &triangle in &self.uses[self.uses_of(vertex)] {
            let corners = self.patch.triangles[triangle as usize];
            let [a, b, c] = at_corners(&self.nodes, corners, |node| u32::from(!node.is_inside));
            let is_free = !self.is_taken[triangle as usize];
            self.complete[usize::from(complete)] = triangle;
            self.lacked[usize::from(lacking)] = corners[0] * a + corners[1] * b + corners[2] * c;
            complete += u8::from(is_free & (a + b + c == 0));
            lacking += u8::from(is_free & (a + b + c == 1));
        }
        for nth in 0..complete {
            let triangle = self.complete[usize::from(nth)] as usize;
            // A triangle that has the vertex twice is listed twice.
            if self.triangles.len() < SIZE && !self.is_taken[triangle] {
                self.take(triangle);
            }
        }
        (0..lacking).for_each(|nth| self.offer(self.lacked[usize::from(nth)]));
    }

    #[inline]
    fn take(&mut self, triangle: usize) {
        let corners = self.patch.triangles[triangle];
        self.is_taken[triangle] = true;
        self.triangles.push(corners);
        corners.into_iter().for_each(|vertex| self.nodes[vertex as usize].free -= 1);
    }

    /// A vertex seems nearer the more triangles it adds, which straightens the rim, and the fewer
    /// it leaves, which fills the crevices between earlier clusters.
    #[inline]
    fn offer(&mut self, vertex: u32) {
        let node = &mut self.nodes[vertex as usize];
        if node.gain == 0 {
            node.place = self.candidates.push(vertex, node.position) as u16;
        }
        node.gain = node.gain.saturating_add(1);
        let left = f32::from(node.free.saturating_sub(node.gain)) + LEAST_LEFT;
        self.candidates.weigh(node.place.into(), (left / f32::from(node.gain)).sqrt());
    }

    /// Returns the cluster, and starts an empty one.
    pub fn close(&mut self) -> Patch {
        let number = |corners| at_corners(&self.nodes, corners, |node| u32::from(node.place));
        let triangles = self.triangles.drain(..).map(number).collect();
        self.candidates.drain().for_each(|vertex| self.nodes[vertex as usize].gain = 0);
        self.position_sum = Vec3A::ZERO;
        for &vertex in &self.vertices {
            let node = &mut self.nodes[vertex as usize];
            if node.free > 0 && !node.has_been_inside {
                self.front.push(vertex);
            }
            (node.is_inside, node.has_been_inside) = (false, true);
        }
        let vertices = self.vertices.drain(..).map(|v| self.patch.vertices[v as usize]).collect();
        Patch { vertices, triangles }
    }
}
