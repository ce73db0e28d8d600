//! Vertex colours, second UVs, mappings, sampler modes and occlusion, on every path.

use cullet::glam::{Affine2, UVec2, Vec2, Vec4};
use cullet::mesh::SourceMesh;
use cullet::renderer::Picture;
use cullet::scene::{
    ColorSpace, Material, Mipmaps, Sampling, Texture, TextureId, UvMapping, UvMappings,
};

use crate::blending::{assert_near, unlit};
use crate::rig::*;
use crate::shapes::*;

const SIDE: UVec2 = UVec2::splat(32);

/// Fills the picture with `mesh`. The texture's left half is red, and its right half clear green.
fn check(mesh: SourceMesh, material: impl Fn(TextureId) -> Material, test: impl Fn(&Picture)) {
    let mut texture =
        Texture::new(UVec2::new(2, 1), vec![255, 0, 0, 255, 0, 255, 0, 0], ColorSpace::Srgb)
            .unwrap();
    texture.sampling = Sampling {
        pixelated: true,
        pixelated_when_minified: true,
        mipmaps: Mipmaps::None,
        ..Sampling::default()
    };
    let mut world = World::new();
    let material = material(world.source.add_texture(texture));
    let scene = world.paint(material).add(mesh, [placed([0.0, 0.0, -2.0], [1.0; 3])]).build();
    on_every_path(|path| test(&path.render(&scene, orthographic([0.0; 3], 2.0), SIDE)));
}

fn mapped(texture: TextureId, base_color: UvMapping) -> Material {
    let uv_mappings = UvMappings { base_color, ..UvMappings::default() };
    Material { base_color_texture: Some(texture), uv_mappings, ..unlit([1.0; 4]) }
}

fn assert_halves(picture: &Picture, [left, right]: [[u8; 3]; 2]) {
    assert_near(at(&picture.color, SIDE, 8, 8), left);
    assert_near(at(&picture.color, SIDE, 24, 8), right);
}

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];

#[test]
fn a_mapping_moves_a_texture_and_its_holes() {
    let transform = Affine2::from_translation(Vec2::X * 0.5);
    let shifted = |texture| mapped(texture, UvMapping { second_set: false, transform });
    check(square(1), shifted, |picture| assert_halves(picture, [GREEN, RED]));
    check(
        square(1),
        |texture| Material { alpha_cutoff: Some(0.5), ..shifted(texture) },
        |picture| {
            assert_eq!([8, 24].map(|x| at(&picture.depth, SIDE, x, 8) > 0.0), [false, true]);
        },
    );
}

#[test]
fn a_texture_can_read_the_second_uvs() {
    let mirrored = square(1).uvs().unwrap().iter().map(|uv| 1.0 - uv).collect();
    let mesh = square(1).with_second_uvs(mirrored).unwrap();
    for (second_set, halves) in [(false, [RED, GREEN]), (true, [GREEN, RED])] {
        let material = |texture| mapped(texture, UvMapping { second_set, ..UvMapping::default() });
        check(mesh.clone(), material, |picture| assert_halves(picture, halves));
    }
}

#[test]
fn without_mipmaps_a_minified_texture_keeps_its_texels() {
    let transform = Affine2::from_scale(Vec2::splat(77.0));
    check(
        square(1),
        |texture| mapped(texture, UvMapping { second_set: false, transform }),
        |picture| {
            assert!(picture.color.iter().all(|&[red, green, ..]| red.abs_diff(green) == 255));
        },
    );
}

#[test]
fn vertex_colours_multiply_the_base_colour_and_can_cut_holes() {
    let fading =
        square(1).uvs().unwrap().iter().map(|uv| Vec4::new(0.214, 1.0, 0.0, uv.x)).collect();
    let mesh = square(1).with_colors(fading).unwrap();
    check(
        mesh,
        |_| Material { alpha_cutoff: Some(0.5), ..unlit([1.0, 0.214, 1.0, 1.0]) },
        |picture| {
            assert_near(at(&picture.color, SIDE, 24, 8), [127, 127, 0]);
            assert_eq!(drawn_pixels(picture), 32 * 16);
        },
    );
}

#[test]
fn an_occlusion_texture_takes_away_the_skys_light_by_its_strength() {
    for (occlusion_strength, darkens) in [(1.0, true), (0.0, false)] {
        let material = |texture| Material {
            occlusion_texture: Some(texture),
            occlusion_strength,
            ..Material::default()
        };
        check(square(1), material, |picture| {
            let [open, closed] = [8, 24].map(|x| at(&picture.color, SIDE, x, 8)[2]);
            assert!(closed > 60 && (open > closed + 20) == darkens, "{open} {closed}");
        });
    }
}
