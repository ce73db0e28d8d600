//! OBJ and MTL.

use cullet::glam::{Vec2, Vec3, Vec4};
use cullet::import::{Imported, load};
use cullet::scene::{Material, SourceScene, Wrap};
use image::ImageFormat;

use crate::fixture::*;

fn material(scene: &SourceScene, instance: usize) -> &Material {
    &scene.materials()[scene.instances()[instance].material.index()]
}

#[test]
fn concave_faces_negative_indices_and_materials() {
    let folder = obj_folder(MTL);
    let Imported { scene, warnings } = load(write(folder.path(), "l.obj", OBJ)).unwrap();
    assert_eq!(warnings, ["points (1) and lines (2) are left out"]);
    assert_bounds(&scene, [0.0, 0.0, -1.5], [2.0, 2.0, 0.0]);
    let [letter, triangle] = scene.meshes() else { panic!("one mesh for each material") };
    assert_eq!(
        (letter.triangles().len(), area(letter), area_vector(letter)),
        (4, 3.0, 3.0 * Vec3::Z)
    );
    assert_eq!(area_vector(triangle), -1.5 * Vec3::Y);

    let (brick, glass) = (material(&scene, 0), material(&scene, 1));
    let uv = brick.uv_mappings.base_color.transform.transform_point2(letter.uvs().unwrap()[0]);
    assert_eq!(uv, Vec2::new(0.25 * 2.0 + 0.5, 1.0 - (0.25 * 4.0 + 0.25)));
    assert_eq!((brick.base_color, brick.roughness, brick.is_opaque()), (Vec4::ONE, 0.5, true));
    assert_eq!(scene.textures()[0].sampling.wrap, [Wrap::Clamp; 2]);
    assert!(glass.base_color.abs_diff_eq(Vec4::new(1.0, 0.214, 0.0, 0.25), 1e-3));
    assert!(glass.blended && glass.double_sided && triangle.uvs().is_none());
}

#[test]
fn a_hole_joined_by_a_bridge_stays_open() {
    let outer = "v 0 0 0\nv 0 4 0\nv 0 4 4\nv 0 0 4\n";
    let inner = "v 0 1 1\nv 0 1 3\nv 0 3 3\nv 0 3 1\n";
    let scene = read("frame.obj", format!("{outer}{inner}f 1 2 3 4 1 5 6 7 8 5\n")).unwrap().scene;
    let mesh = &scene.meshes()[0];
    assert_eq!((mesh.triangles().len(), area(mesh), area_vector(mesh)), (8, 12.0, 12.0 * Vec3::X));
}

#[test]
fn what_is_missing_is_named_and_the_geometry_kept() {
    for (obj, mtl, named) in [
        (OBJ.replace("paint.mtl", "gone.mtl"), MTL.into(), "gone.mtl"),
        (OBJ.into(), MTL.replace("red brick", "gone"), "maps/gone.png"),
        (OBJ.into(), MTL.replace("maps/red brick.png", "paint.mtl"), "paint.mtl is left out"),
        (OBJ.into(), MTL.replace("glass", "steel"), "\"glass\""),
        (OBJ.into(), MTL.replace("Ns 30", "Ns high"), "\"high\""),
        (format!("{OBJ}curv 0 1 1 2\n"), MTL.into(), "\"curv\""),
    ] {
        let folder = obj_folder(mtl);
        let Imported { scene, warnings } = load(write(folder.path(), "l.obj", obj)).unwrap();
        assert_eq!((scene.triangle_count(), warnings.len()), (5, 2), "{warnings:?}");
        assert!(warnings.concat().contains(named), "{warnings:?}");
    }
}

#[test]
fn opacity_maps_cut_out_and_only_a_bump_map_of_normals_is_used() {
    let maps = "map_Kd maps/red brick.png\nmap_d grey.tga\n";
    let folder = obj_folder(format!(
        "newmtl Material #25\n{maps}map_Bump -bm 0.5 blue.bmp\nnewmtl glass\n{maps}bump grey.tga\n"
    ));
    write(folder.path(), "grey.tga", picture([90, 90, 90, 255], ImageFormat::Tga));
    write(folder.path(), "blue.bmp", picture([128, 128, 255, 255], ImageFormat::Bmp));
    let Imported { scene, warnings } = load(write(folder.path(), "l.obj", OBJ)).unwrap();
    let (first, second) = (material(&scene, 0), material(&scene, 1));
    let base = &scene.textures()[first.base_color_texture.unwrap().index()];
    assert_eq!((&base.rgba()[..4], first.alpha_cutoff), (&[200, 0, 0, 90][..], Some(0.5)));
    assert_eq!(first.base_color_texture, second.base_color_texture);
    assert!(first.normal_texture.is_some() && first.normal_scale == 0.5);
    assert!(second.normal_texture.is_none() && warnings.concat().contains("height map grey.tga"));
}

#[test]
fn vertex_colours_run_to_1_or_to_255() {
    for full in [1, 255] {
        let text = format!("v 0 0 0\nv 1 0 0 {full} 0 0\nv 0 1 0 1.0\nf 1 2 3\n");
        let scene = read("painted.obj", text).unwrap().scene;
        assert_eq!(scene.meshes()[0].colors().unwrap(), [Vec4::ONE, Vec4::X + Vec4::W, Vec4::ONE]);
    }
}

#[test]
fn a_file_that_threads_share_keeps_its_indices_and_settings() {
    const OBJECTS: usize = 9000;
    let object = |nth| {
        let comment = "# A folder: C:\\models\\\n".repeat(nth % 16);
        format!(
            "{comment}o part\nv {nth} 0 0\nv {nth} 1 0\nv {nth} 0 1\nvn 1 0 0\nf -3//-1 \\\n-2//-1 \\\n-1//-1\n"
        )
    };
    let text: String = (0..OBJECTS).map(object).collect();
    assert!(text.len() > 2 << 20);
    let scene = read("parts.obj", text).unwrap().scene;
    assert_eq!(scene.meshes().len(), OBJECTS);
    for (nth, mesh) in scene.meshes().iter().enumerate() {
        assert_eq!(
            mesh.positions(),
            [Vec3::ZERO, Vec3::Y, Vec3::Z].map(|at| at.with_x(nth as f32))
        );
    }
}
