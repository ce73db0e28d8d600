//! The generated scenes, each with a short flight.

use std::f32::consts::TAU;

use cullet::Result;
use cullet::glam::{DAffine3, DVec3, UVec2, Vec2, Vec3};
use cullet::math::{Camera, Lens, Projection};
use cullet::mesh::SourceMesh;
use cullet::scene::{ColorSpace, Instance, Material, SourceScene, Texture, demo};

use crate::rooms;
use crate::shapes::{World, ball, corners_of, cube, lattice, placed, sheet, soup};

type Generator = fn() -> Result<SourceScene>;

/// One way of looking at a scene.
pub struct Row {
    pub name: &'static str,
    pub size: UVec2,
    pub lod_error_px: f32,
    /// How far along the scene's flight each frame goes.
    frames_a_step: usize,
}

const fn row(name: &'static str) -> Row {
    Row { name, size: UVec2::new(1920, 1080), lod_error_px: 1.0, frames_a_step: 1 }
}

impl Row {
    pub fn flight(&self, whole: &[Camera]) -> Vec<Camera> {
        (0..FRAMES as usize).map(|frame| whole[frame * self.frames_a_step % whole.len()]).collect()
    }
}

pub const ALL: [(Generator, &[Row]); 10] = [
    (single_cube, &[row("a single cube")]),
    (|| layers(200), &[row("200 screen-filling layers")]),
    (materials, &[row("1,000 textured materials")]),
    (interior, &[row("an interior of 768 rooms")]),
    (
        faceted,
        &[
            row("a flat-shaded STL of 2 M triangles"),
            Row { lod_error_px: 0.0, ..row("the STL at full detail") },
        ],
    ),
    (rods, &[row("50,000 distinct thin rods")]),
    (forest, &[row("a forest of masked leaves")]),
    (specks, &[row("1 M specks of 32 triangles")]),
    (
        terrain,
        &[
            row("a terrain of 50 M triangles"),
            Row { lod_error_px: 0.0, ..row("the terrain at full detail") },
        ],
    ),
    (
        || demo::city(demo::Scale::Full),
        &[
            row("demo"),
            Row { frames_a_step: 119, ..row("demo, a cut every frame") },
            Row { size: UVec2::splat(64), ..row("demo at 64x64") },
            Row { size: UVec2::new(7680, 4320), ..row("demo at 7680x4320") },
        ],
    ),
];

const FRAMES: u32 = 24;

/// Evenly spread in the unit cube.
fn scattered(index: u32) -> Vec3 {
    (DVec3::new(0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9) * f64::from(index))
        .fract()
        .as_vec3()
}

fn grid(cells: UVec2, point: impl Fn(Vec2) -> Vec3) -> Result<SourceMesh> {
    let side = cells.x + 1;
    let position =
        |index: u32| point(UVec2::new(index % side, index / side).as_vec2() / cells.as_vec2());
    let cell = |index: u32| {
        [[0, 1, side + 1], [0, side + 1, side]].map(|t| t.map(|v| v + index + index / cells.x))
    };
    SourceMesh::new(
        (0..side * (cells.y + 1)).map(position).collect(),
        (0..cells.element_product()).flat_map(cell).collect(),
    )
}

/// Places each mesh at each of `places`.
fn assemble(
    mut scene: SourceScene,
    meshes: Vec<SourceMesh>,
    material: Material,
    places: impl Iterator<Item = Vec3> + Clone,
    view: [[f64; 3]; 2],
) -> Result<SourceScene> {
    let material = scene.add_material(material)?;
    for mesh in meshes {
        let mesh = scene.add_mesh(mesh);
        for place in places.clone() {
            scene.add_instance(Instance {
                mesh,
                material,
                world_from_mesh: DAffine3::from_translation(place.as_dvec3()),
            })?;
        }
    }
    Ok(with_flight(scene, view))
}

/// Drifts sideways from `eye`.
fn with_flight(mut scene: SourceScene, [eye, target]: [[f64; 3]; 2]) -> SourceScene {
    let (eye, target) = (DVec3::from(eye), DVec3::from(target));
    let projection = Projection::new(Lens::Perspective { fov_y_radians: 1.0 }, 0.1);
    let camera = |frame| {
        Camera::look_at(
            eye + DVec3::X * eye.distance(target) * 0.002 * f64::from(frame),
            target,
            projection,
        )
    };
    scene.flight = (0..FRAMES).map(camera).collect();
    scene
}

fn plain(
    meshes: Vec<SourceMesh>,
    places: impl Iterator<Item = Vec3> + Clone,
    view: [[f64; 3]; 2],
) -> Result<SourceScene> {
    assemble(SourceScene::default(), meshes, Material::default(), places, view)
}

fn layers(count: u16) -> Result<SourceScene> {
    let quad = grid(UVec2::ONE, |uv| ((uv - 0.5) * 100.0).extend(0.0))?;
    plain(
        vec![quad],
        (0..count).map(|layer| Vec3::NEG_Z * f32::from(layer) * 0.1),
        [[0.0, 0.0, 5.0], [0.0; 3]],
    )
}

fn terrain() -> Result<SourceScene> {
    let octave = |at: Vec2, nth: u8| {
        let scale = 2.1_f32.powi(nth.into());
        Vec2::from_angle(f32::from(nth) * 1.3)
            .rotate(at * scale * 0.008)
            .map(f32::sin)
            .element_product()
            * 45.0
            / scale
    };
    let ground = grid(UVec2::splat(5000), |uv| {
        let at = (uv - 0.5) * 4000.0;
        Vec3::new(at.x, (0..7).map(|nth| octave(at, nth)).sum(), -at.y)
    })?;
    plain(vec![ground], [Vec3::ZERO].into_iter(), [[0.0, 90.0, 1500.0], [0.0, 0.0, 1100.0]])
}

fn rods() -> Result<SourceScene> {
    let rod = |index: u32| {
        let along = (scattered(index * 7 + 1) - 0.5).normalize();
        let (u, v) = along.any_orthonormal_pair();
        grid(UVec2::new(24, 1), |uv| {
            let (sin, cos) = (uv.x.fract() * TAU).sin_cos();
            (scattered(index) - 0.5) * 30.0 + along * uv.y * 4.0 + (u * cos + v * sin) * 0.04
        })
    };
    plain(
        (0..50_000).map(rod).collect::<Result<_>>()?,
        [Vec3::ZERO].into_iter(),
        [[0.0, 5.0, 30.0], [0.0; 3]],
    )
}

fn forest() -> Result<SourceScene> {
    const LEAVES: u32 = 1500;
    let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
    let leaf = |index: u32| {
        let (u, v) = (scattered(index * 13 + 5) - 0.5).normalize().any_orthonormal_pair();
        corners.map(|corner| scattered(index) * 5.0 + (u * corner.x + v * corner.y) * 0.4)
    };
    let triangles =
        (0..LEAVES).flat_map(|leaf| [[0, 1, 2], [0, 2, 3]].map(|t| t.map(|v| 4 * leaf + v)));
    let crown = SourceMesh::new((0..LEAVES).flat_map(leaf).collect(), triangles.collect())?
        .with_uvs(corners.repeat(LEAVES as usize))?;
    let texel = |index: u32| {
        [
            60,
            140,
            40,
            u8::from((UVec2::new(index % 64, index / 64).as_vec2() - 31.5).length() < 29.0) * 255,
        ]
    };
    let mut scene = SourceScene::default();
    let disc = Texture::new(
        UVec2::splat(64),
        (0..64 * 64).flat_map(texel).collect::<Vec<_>>(),
        ColorSpace::Srgb,
    )?;
    let base_color_texture = Some(scene.add_texture(disc));
    let material = Material {
        base_color_texture,
        alpha_cutoff: Some(0.5),
        double_sided: true,
        ..Material::default()
    };
    let places = (0..10_000).map(|index| (scattered(index) - 0.5) * Vec3::new(600.0, 3.0, 600.0));
    assemble(scene, vec![crown], material, places, [[0.0, 25.0, 280.0], [0.0, 0.0, 200.0]])
}

fn specks() -> Result<SourceScene> {
    let speck = grid(UVec2::splat(4), |uv| uv.extend(-(uv - 0.5).length_squared()))?;
    let places =
        (0..1_000_000).map(|index| (scattered(index) - 0.5) * Vec3::new(1600.0, 900.0, 400.0));
    plain(vec![speck], places, [[0.0, 0.0, 1000.0], [0.0; 3]])
}

fn single_cube() -> Result<SourceScene> {
    plain(vec![cube()], [Vec3::ZERO].into_iter(), [[2.0, 2.0, 4.0], [0.0; 3]])
}

/// No two triangles share a vertex.
fn faceted() -> Result<SourceScene> {
    plain(
        vec![soup(corners_of(&ball(1000, 0.15)))],
        [Vec3::ZERO].into_iter(),
        [[0.0, 0.5, 2.4], [0.0; 3]],
    )
}

fn interior() -> Result<SourceScene> {
    Ok(with_flight(rooms::interior(16, 3).source, [[44.0, 4.8, 45.0], [60.0, 4.5, 52.0]]))
}

fn materials() -> Result<SourceScene> {
    let mut world = World::new();
    let shape =
        world.source.add_mesh(sheet(16, |uv| (uv - 0.5).extend(-(uv - 0.5).length_squared())));
    for (index, place) in (0..1000).zip(lattice(32, 1)) {
        let texel = |texel: u32| {
            (scattered(index * 31 + texel / 16 % 7) * 255.0).as_u8vec3().extend(255).to_array()
        };
        let texels: Vec<_> = (0..128 * 128).flat_map(texel).collect();
        let texture =
            world.source.add_texture(Texture::new(UVec2::splat(128), texels, ColorSpace::Srgb)?);
        world.paint(Material { base_color_texture: Some(texture), ..Material::default() });
        world.place(shape, placed((place * DVec3::new(1.7, 1.0, 1.0)).into(), [1.7, 1.0, 1.0]));
    }
    Ok(with_flight(world.source, [[0.0, 0.0, 30.0], [0.0; 3]]))
}
