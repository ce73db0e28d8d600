//! Draws occluders into the buffer in waves, each of which threads can share.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::boxes::{Footprint, Projector};
use super::buffer::{Buffer, Strip};
use super::detail::surely_drawn;
use super::fill::Layer;
use super::mesh::Part;
use super::outline::Outline;
use super::placed::Placed;
use super::view::View;
use super::{Occluder, OccluderCounts};
use crate::math::Aabb;

/// A wave with fewer rim edges, or cells, is done before another thread has woken.
const LEAST_EDGES_FOR_THREADS: usize = 1 << 13;
const LEAST_CELLS_FOR_THREADS: usize = 1 << 18;
/// The first occluders hide most of the later ones, so waves start at one and grow by this ratio.
const DRAWN_FOR_EACH_IN_A_WAVE: u32 = 4;

#[derive(Clone, Debug)]
pub(super) struct Canvas {
    pub simd: Level,
    pub view: View,
    pub projector: Projector,
    pub buffer: Buffer,
    pub counts: OccluderCounts,
    /// One for each occluder of a wave, and one for each strip, kept for their memory.
    outlines: Vec<Outline>,
    layers: Vec<Layer>,
}

/// Occluders that wait to be drawn together.
#[derive(Default)]
pub(super) struct Wave<'a> {
    /// Each with its range of `parts`.
    occluders: Vec<(Placed<'a>, Range<usize>)>,
    parts: Vec<&'a Part>,
    rim_edges: usize,
}

impl Canvas {
    pub fn new(simd: Level) -> Self {
        let (view, projector, buffer, counts, outlines, layers) = Default::default();
        Self { simd, view, projector, buffer, counts, outlines, layers }
    }

    pub fn clear(&mut self, view: View) {
        (self.view, self.projector) = (view, Projector::new(&view));
        self.counts = OccluderCounts::default();
        self.buffer.clear(view.cells);
        self.layers.resize_with(self.buffer.strips.len(), Layer::default);
    }

    /// `None` if the box is empty or not finite, or there is no view yet.
    pub fn footprint(&self, bounds: &Aabb) -> Option<Footprint> {
        let footprint = dispatch!(self.simd, simd => self.projector.footprint(simd, bounds));
        footprint.filter(|_| !self.buffer.strips.is_empty())
    }

    pub fn hides(&self, footprint: &Footprint) -> bool {
        dispatch!(self.simd, simd => footprint.is_hidden(simd, &self.buffer))
    }

    /// Adds `occluder` to the wave, and draws that if it is full. Returns the occluder's rim
    /// edges, or `None` if it is left out, for having none or more than `most_edges`.
    pub fn offer<'a>(
        &mut self,
        wave: &mut Wave<'a>,
        occluder: &Occluder<'a>,
        most_edges: usize,
    ) -> Option<usize> {
        let placed = Placed::new(&self.view, occluder)?;
        let (first, mut rim_edges) = (wave.parts.len(), 0);
        wave.parts.extend(surely_drawn(&self.view, &placed).take_while(|part| {
            rim_edges += part.rim_edges;
            rim_edges <= most_edges
        }));
        if !(1..=most_edges).contains(&rim_edges) {
            wave.parts.truncate(first);
            return None;
        }
        wave.occluders.push((placed, first..wave.parts.len()));
        wave.rim_edges += rim_edges;
        if wave.occluders.len() as u32 > self.counts.occluders / DRAWN_FOR_EACH_IN_A_WAVE {
            self.draw(wave);
        }
        Some(rim_edges)
    }

    /// Empties the wave. A cell keeps the nearest that it is given, so order does not matter.
    pub fn draw(&mut self, wave: &mut Wave) {
        let (view, level, count) = (&self.view, self.simd, wave.occluders.len());
        self.outlines.resize_with(self.outlines.len().max(count), Outline::default);
        let outlines = &mut self.outlines[..count];
        let trace = |(outline, (placed, parts)): (&mut Outline, &(Placed, Range<usize>))| {
            let parts = &wave.parts[parts.clone()];
            dispatch!(level, simd => outline.trace(simd, view, &self.buffer, placed, parts));
        };
        if count > 1 && wave.rim_edges >= LEAST_EDGES_FOR_THREADS {
            outlines.par_iter_mut().zip(&wave.occluders).for_each(trace);
        } else {
            outlines.iter_mut().zip(&wave.occluders).for_each(trace);
        }

        let (mut cells, mut edges) = (0, 0);
        for outline in outlines.iter().filter(|outline| !outline.bounds.is_empty()) {
            self.counts.occluders += 1;
            self.counts.triangles += u64::from(outline.triangle_count);
            (cells, edges) = (cells + outline.rect.area(), edges + outline.edges.len());
        }
        let fill = |(index, (strip, layer)): (usize, (&mut Strip, &mut Layer))| {
            dispatch!(level, simd => for outline in &*outlines {
                layer.draw(simd, outline, strip, index);
            });
        };
        if cells >= LEAST_CELLS_FOR_THREADS || edges >= LEAST_EDGES_FOR_THREADS {
            self.buffer.strips.par_iter_mut().zip(&mut self.layers).enumerate().for_each(fill);
        } else {
            self.buffer.strips.iter_mut().zip(&mut self.layers).enumerate().for_each(fill);
        }
        wave.occluders.clear();
        wave.parts.clear();
        wave.rim_edges = 0;
    }
}
