//! A frame's colour and depth on the CPU, and the comparisons that the promises are stated in.

use glam::{Mat4, UVec2};
use rayon::prelude::*;

/// One frame, in rows from the top.
#[derive(Clone, Debug)]
pub struct Picture {
    /// Width and height.
    pub size: UVec2,
    /// sRGB colour, with an alpha of 255. Empty for a depth-only frame.
    pub color: Vec<[u8; 4]>,
    /// The depth buffer: 1 at the near plane, 0 where nothing was drawn.
    pub depth: Vec<f32>,
    /// The [index](crate::scene::InstanceId::index) of the instance that gave each pixel its depth.
    /// Empty unless the view has [`instance_ids`](super::View::instance_ids).
    pub instances: Vec<Option<u32>>,
    pub(super) clip_from_view: Mat4,
}

/// How many pixels of two pictures differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Differences {
    /// In any bit of their depth.
    pub depth: usize,
    /// In colour alone, as where two surfaces tie in depth and either may win.
    pub color_only: usize,
}

impl Picture {
    /// The share of pixels that may be [`lod_outliers`](Self::lod_outliers) at an error of one pixel.
    pub const MOST_LOD_OUTLIERS: f64 = 0.0005;

    /// Each pixel's distance along the view axis, or 0 where nothing was drawn.
    pub fn distances(&self) -> Vec<f32> {
        let (slope, offset) =
            (self.clip_from_view.z_axis.as_dvec4(), self.clip_from_view.w_axis.as_dvec4());
        let distance = |depth: f64| (offset.z - depth * offset.w) / (slope.z - depth * slope.w);
        self.depth
            .par_iter()
            .map(|&depth| if depth == 0.0 { 0.0 } else { distance(depth.into()) as f32 })
            .collect()
    }

    /// Compares with a picture of the same size.
    pub fn differences(&self, other: &Self) -> Differences {
        let mut differences = Differences::default();
        for (pixel, (own, theirs)) in self.depth.iter().zip(&other.depth).enumerate() {
            let same_depth = own.to_bits() == theirs.to_bits();
            differences.depth += usize::from(!same_depth);
            differences.color_only +=
                usize::from(same_depth && self.color.get(pixel) != other.color.get(pixel));
        }
        differences
    }

    /// The share of pixels whose distance is more than 1% outside the range of their 3x3
    /// neighbourhood in `full_detail`. Where nothing was drawn counts as infinitely far.
    pub fn lod_outliers(&self, full_detail: &Self) -> f64 {
        let (own, full) = (self.distances(), full_detail.distances());
        let at = |distances: &[f32], x: u32, y: u32| {
            let distance = distances.get((y * self.size.x + x) as usize).copied();
            distance.filter(|&distance| distance != 0.0).unwrap_or(f32::INFINITY)
        };
        let around = |middle: u32, size: u32| middle.saturating_sub(1)..size.min(middle + 2);
        let is_outlier = |x: u32, y: u32| {
            let neighbours =
                around(y, self.size.y).flat_map(|y| around(x, self.size.x).map(move |x| (x, y)));
            let (nearest, farthest) = neighbours
                .map(|(x, y)| at(&full, x, y))
                .fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), d| {
                    (low.min(d), high.max(d))
                });
            let distance = at(&own, x, y);

            distance < nearest * (1.0 - 0.01_f32.copysign(nearest))
                || distance > farthest * (1.0 + 0.01_f32.copysign(farthest))
        };
        let rows = (0..self.size.y).into_par_iter();
        let outliers: usize =
            rows.map(|y| (0..self.size.x).filter(|&x| is_outlier(x, y)).count()).sum();
        outliers as f64 / own.len() as f64
    }
}
