//! The ground of one block: paving, with half a street on each side.

use glam::{UVec2, Vec2, Vec3};

use super::shapes::random;
use super::{BLOCK, KERB};
use crate::Result;
use crate::mesh::SourceMesh;
use crate::scene::{ColorSpace, Texture};

const TEXELS: u32 = 1024;

/// One square under `blocks` by `blocks` blocks, on each of which the texture repeats.
pub fn mesh(blocks: i32) -> Result<SourceMesh> {
    let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)]
        .map(|c| Vec2::from(c) * blocks as f32 * 0.5);
    let positions = corners.map(|corner| Vec3::new(corner.x, 0.0, corner.y) * BLOCK);
    SourceMesh::new(positions.into(), vec![[0, 1, 2], [0, 2, 3]])?
        .with_uvs(corners.map(|corner| corner + 0.5).into())
}

pub fn texture() -> Result<Texture> {
    let texel = |index: u32| {
        let at = (UVec2::new(index % TEXELS, index / TEXELS).as_vec2() + 0.5) / TEXELS as f32;
        let grain = 0.95 + 0.1 * random([index as i32, 0, 0]);
        let [r, g, b] = (color((at - 0.5) * BLOCK) * grain).to_array().map(|channel| channel as u8);
        [r, g, b, u8::MAX]
    };
    Texture::new(
        UVec2::splat(TEXELS),
        (0..TEXELS * TEXELS).flat_map(texel).collect::<Vec<_>>(),
        ColorSpace::Srgb,
    )
}

/// sRGB bytes at a point measured from the block's middle.
fn color(at: Vec2) -> Vec3 {
    let (across, along) = (at.abs().max_element(), at.abs().min_element());
    if across < KERB - 0.35 {
        let (slab, within) = (at.floor().as_ivec2(), at - at.floor());
        let shade = if within.min_element() < BLOCK / TEXELS as f32 {
            0.84
        } else {
            0.93 + 0.1 * random([slab.x, slab.y, 1])
        };
        return Vec3::new(172.0, 162.0, 148.0) * shade;
    }
    let is_crossing = (KERB - 4.0..KERB - 1.0).contains(&along) && across.fract() < 0.5;
    let is_centre_line =
        across > BLOCK * 0.5 - 0.1 && along < KERB - 6.0 && (along / 4.0).fract() < 0.55;
    Vec3::splat(if across < KERB {
        196.0
    } else if is_crossing || is_centre_line {
        215.0
    } else {
        76.0
    })
}
