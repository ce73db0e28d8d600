//! A small scene that uses every section and attribute. The version-1 fixture holds it, so it must
//! not change; it uses no function whose result depends on the platform.

use std::fmt::Debug;

use cullet::baked::Baked;
use cullet::glam::{Affine2, DAffine3, DVec3, Quat, UVec2, Vec2, Vec3, Vec4};
use cullet::math::{Aabb, Camera, Lens, Projection};
use cullet::mesh::SourceMesh;
use cullet::scene::{
    ColorSpace, Instance, Interpolation, Joint, Lighting, Material, Mipmaps, Rider, Sampling,
    SourceScene, Texture, Track, UvMapping, UvMappings, Wrap,
};
use cullet::visibility::{Pvs, PvsOptions};

/// A surface over the unit square.
pub fn sheet(cells: u32, point: impl Fn(Vec2) -> Vec3) -> SourceMesh {
    let side = cells + 1;
    let place = |index: u32| UVec2::new(index % side, index / side).as_vec2() / cells as f32;
    let corners = (0..cells * cells).map(|cell| cell + cell / cells);
    let triangles = corners.flat_map(|v| [[v, v + 1, v + side + 1], [v, v + side + 1, v + side]]);
    SourceMesh::new((0..side * side).map(place).map(point).collect(), triangles.collect()).unwrap()
}

pub fn each_vertex<T>(mesh: &SourceMesh, value: impl Fn(Vec3) -> T) -> Vec<T> {
    mesh.positions().iter().copied().map(value).collect()
}

fn painted_saddle() -> SourceMesh {
    let mesh = sheet(14, |at| at.extend((at.x - 0.5) * (at.y - 0.5)));
    let normals = each_vertex(&mesh, |p| Vec3::new(0.5 - p.y, 0.5 - p.x, 1.0));
    let uvs = each_vertex(&mesh, |p| p.truncate());
    let second_uvs = each_vertex(&mesh, |p| Vec2::new(p.y * 2.0, -p.x));
    let colors = each_vertex(&mesh, |p| Vec4::new(p.x, p.y, 1.0 - p.x, 0.75 + p.z));
    let mesh = mesh.with_normals(normals).unwrap().with_uvs(uvs).unwrap();
    mesh.with_second_uvs(second_uvs).unwrap().with_colors(colors).unwrap()
}

fn add_materials(scene: &mut SourceScene) -> [cullet::scene::MaterialId; 3] {
    let looks = [
        (ColorSpace::Srgb, [Wrap::Repeat, Wrap::Mirror], Mipmaps::Blended),
        (ColorSpace::Linear, [Wrap::Clamp, Wrap::Repeat], Mipmaps::Nearest),
        (ColorSpace::Linear, [Wrap::Mirror, Wrap::Clamp], Mipmaps::None),
    ];
    let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|nth: u8| {
        let (color_space, wrap, mipmaps) = looks[usize::from(nth) % 3];
        let rgba: Vec<_> = (0..24).map(|byte| 255 - byte * 5 - nth).collect();
        let mut texture = Texture::new(UVec2::new(3, 2), rgba, color_space).unwrap();
        texture.sampling =
            Sampling { wrap, pixelated: nth == 1, pixelated_when_minified: nth == 2, mipmaps };
        Some(scene.add_texture(texture))
    });
    let mapping = |nth: u8| UvMapping {
        second_set: nth % 2 == 1,
        transform: Affine2::from_cols_array(&[1.0, 0.1, 0.2, 0.9, 0.3, f32::from(nth) / 8.0]),
    };
    let textured = Material {
        base_color: Vec4::new(0.9, 0.8, 0.7, 0.95),
        metallic: 0.25,
        roughness: 0.5,
        emissive: Vec3::new(0.01, 0.02, 0.03),
        alpha_cutoff: Some(0.125),
        blended: false,
        unlit: false,
        double_sided: true,
        base_color_texture: a,
        metallic_roughness_texture: b,
        normal_texture: c,
        normal_scale: 0.3,
        emissive_texture: d,
        occlusion_texture: e,
        occlusion_strength: 0.6,
        uv_mappings: UvMappings {
            base_color: mapping(1),
            metallic_roughness: mapping(2),
            normal: mapping(3),
            emissive: mapping(4),
            occlusion: mapping(5),
        },
    };
    let plain = Material { base_color: Vec4::splat(0.5), roughness: 1.0, ..Material::default() };
    [textured, Material { blended: true, ..plain.clone() }, Material { unlit: true, ..plain }]
        .map(|material| scene.add_material(material).unwrap())
}

pub fn source() -> SourceScene {
    let mut scene = SourceScene::default();
    let [textured, blended, unlit] = add_materials(&mut scene);
    let [saddle, square, empty] =
        [painted_saddle(), sheet(1, |at| at.extend(0.0)), SourceMesh::default()]
            .map(|mesh| scene.add_mesh(mesh));
    let moved = |x, y, z| DAffine3::from_translation(DVec3::new(x, y, z));
    let mirrored = DAffine3::from_cols_array(&[-1., 0., 0., 0.1, 0.7, 0., 0., 0., 2., 0., 0., 0.]);
    let [_, _, _, carried, _] = [
        (saddle, textured, moved(0.1, 0.0, 0.0)),
        (saddle, unlit, mirrored),
        (square, blended, moved(-1.0, -1.1, 0.0)),
        (square, unlit, moved(0.1, -1.1, 1.0 / 3.0)),
        (empty, unlit, moved(100_000.001, 0.0, 0.0)),
    ]
    .map(|(mesh, material, world_from_mesh)| {
        scene.add_instance(Instance { mesh, material, world_from_mesh }).unwrap()
    });

    let arm = Joint {
        parent: Some(scene.animation.add_joint(Joint::default()).unwrap()),
        base: moved(0.1, -1.1, 0.0),
        translation: Track::new(vec![0.0, 0.5], vec![[0.0; 3], [0.1; 3]], Interpolation::Linear)
            .unwrap(),
        rotation: Track::constant([0.0, 0.0, 0.6, 0.8]),
        scale: Track::new(vec![0.25], vec![[0.0; 3], [1.0; 3], [0.5; 3]], Interpolation::Cubic)
            .unwrap(),
    };
    let joint = scene.animation.add_joint(arm).unwrap();
    let rider = Rider { instance: carried, joint, joint_from_mesh: moved(0.0, 0.0, 1.0 / 3.0) };
    scene.animation.add_rider(rider).unwrap();

    let parallel = Projection::new(Lens::Orthographic { height: 3.0 }, 0.0);
    scene.flight = [
        Projection::new(Lens::Perspective { fov_y_radians: 1.0 }, 0.1),
        Projection { far: Some(20.0), shift_px: Vec2::new(0.25, -0.5), ..parallel },
    ]
    .map(|projection| Camera {
        eye: DVec3::new(0.1, 0.2, 3.0),
        orientation: Quat::IDENTITY,
        projection,
    })
    .to_vec();
    scene.lighting = Lighting {
        to_sun: Vec3::new(0.0, 0.6, 0.8),
        sun: Vec3::new(1.0, 0.9, 0.8),
        zenith: Vec3::new(0.1, 0.2, 0.3),
        horizon: Vec3::new(0.4, 0.5, 0.6),
        ground: Vec3::new(0.15, 0.1, 0.05),
        haze: 0.01,
    };
    scene
}

pub fn baked() -> Baked {
    let baked = Baked::build(source(), &|_| ());
    let region = Some(Aabb { min: DVec3::new(-1.0, 0.0, 4.0), max: DVec3::new(1.0, 1.0, 5.0) });
    let options =
        PvsOptions { region, cell_size: Some(1.0), quality: 0.25, ..PvsOptions::default() };
    Baked { pvs: Some(Pvs::bake(&baked.scene, &options, &|_| ()).unwrap()), ..baked }
}

/// Debug text shows every field, private ones too, and every float exactly.
#[track_caller]
pub fn assert_identical(found: &impl Debug, expected: &impl Debug) {
    let [found, expected] = [format!("{found:?}"), format!("{expected:?}")];
    let same = found.bytes().zip(expected.bytes()).take_while(|(a, b)| a == b).count();
    let around = |text: &str| text[same.saturating_sub(150)..text.len().min(same + 50)].to_owned();
    assert!(found == expected, "found\n{}\nand not\n{}", around(&found), around(&expected));
}
