//! The generated scenes, each with a short flight.

use std::f32::consts::TAU;

use cullet::Result;
use cullet::glam::{DAffine3, DVec3, UVec2, Vec2, Vec3};
use cullet::math::{Camera, Lens, Projection};
use cullet::mesh::SourceMesh;
use cullet::scene::{ColorSpace, Instance, Material, SourceScene, Texture, demo};

type Generator = fn() -> Result<SourceScene>;

pub const ALL: [(&str, Generator); 8] = [
    ("one quad", || layers(1)),
    ("200 screen-filling layers", || layers(200)),
    ("terrain of 8 M triangles", terrain),
    ("20,000 distinct thin rods", rods),
    ("forest of masked leaves", forest),
    ("1 M specks of 32 triangles", specks),
    ("demo", || demo_city(1)),
    ("demo, a cut every frame", || demo_city(119)),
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

/// Places each mesh at each of `places`, and drifts sideways from `eye`.
fn assemble(
    mut scene: SourceScene,
    meshes: Vec<SourceMesh>,
    material: Material,
    places: impl Iterator<Item = Vec3> + Clone,
    [eye, target]: [[f64; 3]; 2],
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
    Ok(scene)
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
    let ground = grid(UVec2::splat(2000), |uv| {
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
        (0..20_000).map(rod).collect::<Result<_>>()?,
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

fn demo_city(frames_a_step: usize) -> Result<SourceScene> {
    let mut scene = demo::city(demo::Scale::Full)?;
    scene.flight = (0..FRAMES as usize)
        .map(|frame| scene.flight[frame * frames_a_step % scene.flight.len()])
        .collect();
    Ok(scene)
}
