//! Materials and textures look as glTF says, on every path.

use cullet::glam::{DAffine3, UVec2, Vec3, Vec4};
use cullet::scene::{ColorSpace, Lighting, Material, Sampling, Texture, TextureId, Wrap};

use crate::rig::*;
use crate::shapes::*;

fn texture(
    world: &mut World,
    side: u32,
    color_space: ColorSpace,
    texel: impl Fn(u32, u32) -> [u8; 4],
) -> Option<TextureId> {
    let texels: Vec<_> =
        (0..side * side).flat_map(|index| texel(index % side, index / side)).collect();
    let mut texture = Texture::new(UVec2::splat(side), texels, color_space).unwrap();
    texture.sampling = Sampling { wrap: [Wrap::Clamp; 2], ..Sampling::default() };
    Some(world.source.add_texture(texture))
}

/// A square that fills the picture, with UV (0, 0) at its top left.
fn wall(world: &mut World, material: Material) -> cullet::scene::Scene {
    let upright = sheet(1, |uv| Vec3::new(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0));
    let facing_us = cullet::mesh::SourceMesh::new(
        upright.positions().to_vec(),
        upright.triangles().iter().map(|&[a, b, c]| [a, c, b]).collect(),
    );
    let mesh = facing_us.unwrap().with_uvs(upright.uvs().unwrap().to_vec()).unwrap();
    world.paint(material).add(mesh, [DAffine3::from_translation([0.0, 0.0, -1.0].into())]).build()
}

fn middle_of(path: &mut Path, scene: &cullet::scene::Scene) -> [u8; 4] {
    let picture = path.render(scene, orthographic([0.0; 3], 2.0), UVec2::splat(16));
    at(&picture.color, picture.size, 8, 8)
}

#[test]
fn a_texture_is_the_right_way_up() {
    let mut world = World::new();
    let quarters =
        texture(&mut world, 2, ColorSpace::Srgb, |x, y| [255 * x as u8, 255 * y as u8, 0, 255]);
    let scene = wall(&mut world, Material { base_color_texture: quarters, ..Material::default() });
    on_every_path(|path| {
        let picture = path.render(&scene, orthographic([0.0; 3], 2.0), UVec2::splat(16));
        for (x, y) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let [red, green, ..] = at(&picture.color, picture.size, x * 15, y * 15);
            assert_eq!((red > 128, green > 128), (x == 1, y == 1));
        }
    });
}

#[test]
fn mipmaps_average_light_and_not_bytes() {
    let mut world = World::new();
    let chequer = texture(&mut world, 256, ColorSpace::Srgb, |x, y| [((x + y) % 2 * 255) as u8; 4]);
    let fine = wall(
        &mut world,
        Material { base_color: Vec4::ONE, base_color_texture: chequer, ..Material::default() },
    );
    let grey =
        wall(&mut World::new(), Material { base_color: Vec4::splat(0.5), ..Material::default() });
    on_every_path(|path| {
        let [fine, grey] = [&fine, &grey]
            .map(|scene| path.render(scene, orthographic([0.003; 3], 1.9), UVec2::splat(23)));
        assert_eq!(share_of_other_colors(&fine, &grey, 2), 0.0);
    });
}

#[test]
fn a_flat_floor_is_lit_from_above_up_to_its_horizon() {
    let scene = World::new().block([-1e4, -1.0, -1e4], [1e4, 0.0, 1e4]).build();
    on_every_path(|path| {
        // One of these puts the horizon between the two rows of a quad of fragments.
        for height in [0.0, 0.04, 0.08, 0.12] {
            let picture =
                path.render(&scene, perspective([3.0, 1.7, 4.0], [0.0, height, 0.0]), SIZE);
            assert!(
                picture
                    .color
                    .iter()
                    .zip(&picture.depth)
                    .all(|(color, &depth)| depth == 0.0 || color[0] > 180)
            );
        }
    });
}

#[test]
fn emitted_light_comes_out_as_srgb() {
    let mut world = World::new();
    let dark = Vec3::ZERO;
    world.source.lighting =
        Lighting { sun: dark, zenith: dark, horizon: dark, ground: dark, ..Lighting::default() };
    let scene =
        wall(&mut world, Material { emissive: Vec3::new(0.5, 0.0, 0.2), ..Material::default() });
    on_every_path(|path| {
        // 188 and 124, less the little that the tone curve takes from mid-tones.
        let [red, green, blue, _] = middle_of(path, &scene);
        assert!(
            (180..=188).contains(&red) && green == 0 && (114..=124).contains(&blue),
            "{red} {green} {blue}"
        );
    });
}

#[test]
fn a_normal_map_tilts_the_surface_towards_its_red_and_green() {
    let lit = |texel: [u8; 4], to_sun: [f32; 3]| {
        let mut world = World::new();
        world.source.lighting.to_sun = to_sun.into();
        let normal_texture = texture(&mut world, 1, ColorSpace::Linear, |_, _| texel);
        wall(&mut world, Material { normal_texture, ..Material::default() })
    };
    let (right, up) = ([218, 128, 218, 255], [128, 218, 218, 255]);
    let pairs = [
        [lit(right, [1.0, 0.0, 0.2]), lit(right, [-1.0, 0.0, 0.2])],
        [lit(up, [0.0, 1.0, 0.2]), lit(up, [0.0, -1.0, 0.2])],
    ];
    on_every_path(|path| {
        for [towards, away] in &pairs {
            assert!(middle_of(path, towards)[0] > middle_of(path, away)[0] + 60);
        }
    });
}

#[test]
fn the_metallic_roughness_texture_multiplies_its_factors() {
    let mut world = World::new();
    let map = texture(&mut world, 1, ColorSpace::Linear, |_, _| [0, 102, 255, 255]);
    let mapped = wall(
        &mut world,
        Material {
            metallic: 1.0,
            roughness: 1.0,
            metallic_roughness_texture: map,
            ..Material::default()
        },
    );
    let [same, matt] = [(1.0, 0.4), (0.0, 1.0)].map(|(metallic, roughness)| {
        wall(&mut World::new(), Material { metallic, roughness, ..Material::default() })
    });
    on_every_path(|path| {
        assert_eq!(middle_of(path, &mapped), middle_of(path, &same));
        assert_ne!(middle_of(path, &mapped), middle_of(path, &matt));
    });
}
