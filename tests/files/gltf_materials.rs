//! glTF's materials and textures.

use cullet::glam::{Vec2, Vec3, Vec4};
use cullet::import::Imported;
use cullet::scene::{ColorSpace, Mipmaps, Sampling, Wrap};
use serde_json::{Value, json};

use crate::fixture::*;

fn with_material(material: Value) -> Gltf {
    let mut gltf = elaborate();
    gltf.json["materials"][0] = material;
    gltf
}

#[test]
fn a_missing_texture_is_named_and_the_geometry_kept() {
    let mut gltf = elaborate();
    gltf.json["images"][0] = json!({ "uri": "gone.png" });
    let Imported { scene, warnings } = read("model.glb", gltf.binary()).unwrap();
    assert!(
        scene.triangle_count() == 2
            && scene.textures().is_empty()
            && warnings[0].contains("gone.png"),
        "{warnings:?}"
    );
}

#[test]
fn any_two_sets_of_coordinates_become_the_meshs_two() {
    let moved = json!({ "KHR_texture_transform": { "texCoord": 1, "rotation": std::f32::consts::FRAC_PI_2 } });
    let mut gltf = with_material(json!({
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0, "texCoord": 3 } },
        "normalTexture": { "index": 0, "extensions": moved },
        "emissiveTexture": { "index": 0 },
        "occlusionTexture": { "index": 0, "texCoord": 3, "strength": 0.25 },
    }));
    for set in [1, 3] {
        gltf.primitive()["attributes"][format!("TEXCOORD_{set}")] =
            gltf.floats(&[[set as f32; 2]; 3]).into();
    }
    let Imported { scene, warnings } = read("model.glb", gltf.binary()).unwrap();
    let (mesh, material) = (&scene.meshes()[0], &scene.materials()[0]);
    assert_eq!((mesh.uvs().unwrap()[0].x, mesh.second_uvs().unwrap()[0].x), (1.0, 3.0));
    let mappings = material.uv_mappings;
    assert!(
        mappings.base_color.second_set
            && mappings.occlusion.second_set
            && !mappings.normal.second_set
    );
    assert!(mappings.normal.transform.transform_point2(Vec2::X).abs_diff_eq(Vec2::NEG_Y, 1e-6));
    let occlusion = &scene.textures()[material.occlusion_texture.unwrap().index()];
    assert_eq!((occlusion.color_space, material.occlusion_strength), (ColorSpace::Linear, 0.25));
    assert!(material.emissive_texture.is_none() && warnings[0].contains("third set"));
}

#[test]
fn blending_unlit_and_emissive_strength() {
    let extensions = json!({
        "KHR_materials_unlit": {},
        "KHR_materials_emissive_strength": { "emissiveStrength": 8 },
    });
    let material =
        json!({ "alphaMode": "BLEND", "emissiveFactor": [1, 0.5, 0], "extensions": extensions });
    let material = scene(&with_material(material)).materials()[0].clone();
    assert!(material.blended && material.unlit && material.alpha_cutoff.is_none());
    assert_eq!(material.emissive, Vec3::new(8.0, 4.0, 0.0));
}

#[test]
fn specular_glossiness_keeps_its_diffuse_colour_and_texture() {
    let glossy = json!({ "diffuseFactor": [1, 0, 0, 1], "diffuseTexture": { "index": 0 }, "glossinessFactor": 0.25 });
    let scene = scene(&with_material(
        json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": glossy } }),
    ));
    let material = &scene.materials()[0];
    assert_eq!(
        (material.base_color, material.metallic, material.roughness),
        (Vec4::X + Vec4::W, 0.0, 0.75)
    );
    assert!(material.base_color_texture.is_some() && scene.meshes()[0].uvs().is_some());
}

#[test]
fn webp_images_and_sampler_modes() {
    let mut gltf = elaborate();
    let view = gltf.view(&picture([1, 2, 3, 4], image::ImageFormat::WebP));
    let image = gltf.push("images", json!({ "bufferView": view }));
    gltf.json["textures"][0] =
        json!({ "sampler": 0, "extensions": { "EXT_texture_webp": { "source": image } } });
    for (filter, pixelated_when_minified, mipmaps) in [
        (9728, true, Mipmaps::None),
        (9729, false, Mipmaps::None),
        (9984, true, Mipmaps::Nearest),
        (9985, false, Mipmaps::Nearest),
        (9986, true, Mipmaps::Blended),
        (9987, false, Mipmaps::Blended),
    ] {
        gltf.json["samplers"] =
            json!([{ "magFilter": 9728, "minFilter": filter, "wrapS": 33648, "wrapT": 33071 }]);
        let texture = scene(&gltf).textures()[0].clone();
        let wrap = [Wrap::Mirror, Wrap::Clamp];
        assert_eq!(
            texture.sampling,
            Sampling { wrap, pixelated: true, pixelated_when_minified, mipmaps }
        );
        assert_eq!(texture.rgba()[..4], [1, 2, 3, 4]);
    }
}

#[test]
fn vertex_colours_without_a_material_are_not_dimmed() {
    let mut gltf = Gltf::triangle();
    let colors = gltf.accessor(5123, &[[65535_u16, 0, 65535, 0]; 3]);
    gltf.json["accessors"][colors]["normalized"] = true.into();
    gltf.primitive()["attributes"]["COLOR_0"] = colors.into();
    let scene = scene(&gltf);
    assert_eq!(scene.meshes()[0].colors().unwrap(), [Vec4::X + Vec4::Z; 3]);
    assert_eq!(scene.materials()[0].base_color, Vec4::ONE);
}
