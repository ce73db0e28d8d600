//! The built-in scene: a city of ornate buildings that hide most of each other, with trees, traffic
//! and dense sculptures between them, and a flight through it that has one cut.

mod buildings;
mod ground;
mod props;
mod shapes;
mod traffic;

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{DVec3, IVec2, Quat, Vec2, Vec3};

use super::{Instance, Lighting, Material, MaterialId, MeshId, SourceScene};
use crate::Result;
use crate::math::{Camera, Lens, Projection};
use buildings::Building;
use shapes::{Shape, random};

/// From the middle of one street to the middle of the next.
const BLOCK: f32 = 64.0;
/// From the middle of a block to the edge of its pavement.
const KERB: f32 = 26.0;
const FLIGHT_FRAMES: u32 = 240;

/// How much city to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// For a GPU.
    Full,
    /// For a software driver: fewer blocks, and coarser meshes.
    Small,
}

/// Makes the city. It is the same every time.
///
/// # Errors
/// None in practice: the checks that any scene gets also run on this one.
pub fn city(scale: Scale) -> Result<SourceScene> {
    let (reach, density) = match scale {
        Scale::Full => (24, 4),
        Scale::Small => (4, 2),
    };
    let mut scene = SourceScene::default();
    let kit = Kit::new(&mut scene, density)?;
    let paving = Material {
        base_color: glam::Vec4::ONE,
        base_color_texture: Some(scene.add_texture(ground::texture()?)),
        ..Material::default()
    };
    let ground = [(scene.add_mesh(ground::mesh(6 * reach + 1)?), scene.add_material(paving)?)];
    place(&mut scene, &ground, Vec2::ZERO, 0.0, 1.0)?;
    for block in (-reach..=reach).flat_map(|x| (-reach..=reach).map(move |z| IVec2::new(x, z))) {
        kit.fill_block(&mut scene, block)?;
    }
    traffic::add(&mut scene, &kit.cars, reach)?;
    scene.lighting =
        Lighting { to_sun: Vec3::new(-0.62, 0.55, 0.5), haze: 0.0003, ..Lighting::default() };
    scene.flight = (0..FLIGHT_FRAMES).map(camera).collect();
    Ok(scene)
}

/// Across the central square, then a cut to a climb over the roofs.
fn camera(frame: u32) -> Camera {
    let half = FLIGHT_FRAMES / 2;
    let t = f64::from(frame % half) / f64::from(half);
    let (eye, target) = if frame < half {
        (
            DVec3::new(12.0, 2.2, 21.0).lerp(DVec3::new(-9.0, 2.6, 13.0), t),
            DVec3::new(-4.0 + 6.0 * t, 7.5, -6.0),
        )
    } else {
        (
            DVec3::new(32.0, 4.0 + 130.0 * t * t, 150.0 - 40.0 * t),
            DVec3::new(32.0 - 60.0 * t, 14.0, -60.0),
        )
    };
    Camera::look_at(eye, target, Projection::new(Lens::Perspective { fov_y_radians: 1.0 }, 0.1))
}

type Model = Vec<(MeshId, MaterialId)>;

/// Every model in each of its colours.
struct Kit {
    houses: Vec<Model>,
    towers: Vec<Model>,
    sculptures: Vec<Model>,
    trees: Vec<Model>,
    cars: Vec<Model>,
    column: Model,
    lamp: Model,
}

fn paint(
    scene: &mut SourceScene,
    colors: &[[f32; 3]],
    metallic: f32,
    roughness: f32,
) -> Result<Vec<MaterialId>> {
    let material = |&color| Material {
        base_color: Vec3::from(color).extend(1.0),
        metallic,
        roughness,
        ..Material::default()
    };
    colors.iter().map(|color| scene.add_material(material(color))).collect()
}

/// One model for each material of the part that has the most.
fn variants<const N: usize>(
    scene: &mut SourceScene,
    parts: [Shape; N],
    materials: [&[MaterialId]; N],
) -> Result<Vec<Model>> {
    let meshes = parts
        .into_iter()
        .map(|part| Ok(scene.add_mesh(part.into_mesh()?)))
        .collect::<Result<Vec<_>>>()?;
    let model = |nth: usize| {
        meshes
            .iter()
            .zip(materials)
            .map(|(&mesh, choices)| (mesh, choices[nth % choices.len()]))
            .collect()
    };
    Ok((0..materials.iter().map(|choices| choices.len()).max().unwrap_or(0)).map(model).collect())
}

impl Kit {
    fn new(scene: &mut SourceScene, density: u32) -> Result<Self> {
        let plaster = [
            [0.62, 0.42, 0.24],
            [0.42, 0.14, 0.08],
            [0.66, 0.57, 0.43],
            [0.56, 0.27, 0.17],
            [0.3, 0.36, 0.38],
        ];
        let plaster = paint(scene, &plaster, 0.0, 0.85)?;
        let concrete =
            paint(scene, &[[0.55, 0.5, 0.42], [0.13, 0.14, 0.16], [0.4, 0.27, 0.19]], 0.0, 0.6)?;
        let glass = paint(scene, &[[0.07, 0.11, 0.15], [0.16, 0.27, 0.33]], 0.85, 0.15)?;
        let marble = paint(scene, &[[0.76, 0.72, 0.65]], 0.0, 0.5)?;
        let roofing =
            paint(scene, &[[0.15, 0.38, 0.31], [0.11, 0.12, 0.15], [0.38, 0.13, 0.07]], 0.2, 0.45)?;
        let metals =
            paint(scene, &[[1.0, 0.68, 0.24], [0.9, 0.45, 0.3], [0.85, 0.87, 0.9]], 0.9, 0.32)?;
        let leaves = paint(
            scene,
            &[[0.09, 0.22, 0.04], [0.17, 0.27, 0.04], [0.5, 0.24, 0.03], [0.06, 0.17, 0.06]],
            0.0,
            0.9,
        )?;
        let bark = paint(scene, &[[0.12, 0.08, 0.05]], 0.0, 0.9)?;
        let lacquer = paint(
            scene,
            &[[0.55, 0.03, 0.02], [0.03, 0.12, 0.4], [0.8, 0.8, 0.78], [0.8, 0.5, 0.03]],
            0.1,
            0.2,
        )?;
        let black = paint(scene, &[[0.02, 0.022, 0.025]], 0.0, 0.45)?;

        let mut erect =
            |buildings: Vec<Building>, wall_materials: &[MaterialId]| -> Result<Vec<Model>> {
                let mut models = Vec::new();
                for Building { walls, glass: windows, trim, roof } in buildings {
                    models.extend(variants(
                        scene,
                        [walls, windows, trim, roof],
                        [wall_materials, &glass, &marble, &roofing],
                    )?);
                }
                Ok(models)
            };
        let houses = [(4, 5, true), (5, 5, false), (6, 7, false), (5, 7, true), (7, 5, false)];
        let houses = erect(
            houses
                .map(|(floors, bays, domed)| buildings::house(floors, bays, domed, density / 2))
                .into(),
            &plaster,
        )?;
        let towers = [(16, 7, false), (24, 9, true), (30, 9, false), (38, 11, true)];
        let towers = erect(
            towers
                .map(|(floors, bays, glazed)| buildings::tower(floors, bays, glazed, density))
                .into(),
            &concrete,
        )?;

        let (mut sculptures, mut trees) = (Vec::new(), Vec::new());
        for (turns, loops) in [(2.0, 3.0), (2.0, 5.0)] {
            sculptures.extend(variants(
                scene,
                [props::knot(turns, loops, density), props::plinth(density)],
                [&metals, &marble],
            )?);
            trees.extend(variants(scene, props::tree(loops * 7.3, density), [&bark, &leaves])?);
        }
        Ok(Self {
            houses,
            towers,
            sculptures,
            trees,
            cars: variants(scene, props::car(density), [&lacquer, &glass[..1], &black])?,
            column: variants(scene, [props::column(density)], [&marble])?.concat(),
            lamp: variants(scene, props::lamp(density), [&black, &marble])?.concat(),
        })
    }

    fn fill_block(&self, scene: &mut SourceScene, block: IVec2) -> Result<()> {
        let middle = block.as_vec2() * BLOCK;
        let mut draws = 0;
        let mut roll = || {
            draws += 1;
            random([block.x, block.y, draws])
        };
        let is_square = block == IVec2::ZERO || roll() < 0.07;
        if is_square {
            let sculpture = if block == IVec2::ZERO {
                &self.sculptures[0]
            } else {
                pick(&self.sculptures, roll())
            };
            place(scene, sculpture, middle, 0.0, 1.0)?;
            // The ring is open towards the camera's first position.
            for step in 0..13 {
                place(
                    scene,
                    &self.column,
                    middle + Vec2::from_angle(2.6 + step as f32 * TAU / 20.0) * 13.0,
                    0.0,
                    1.0,
                )?;
            }
        }
        for turn in (0..4).map(|side| side as f32 * FRAC_PI_2) {
            let at = |along: f32, out: f32| {
                middle + Vec2::from_angle(-turn).rotate(Vec2::new(out, along))
            };
            if !is_square {
                let downtown = (-(middle - Vec2::new(-60.0, -260.0)).length() / 420.0).exp();
                let is_tower = block.abs().max_element() > 1 && roll() < 0.02 + 0.5 * downtown;
                place(
                    scene,
                    pick(if is_tower { &self.towers } else { &self.houses }, roll()),
                    at(10.8, 10.8),
                    turn,
                    1.0,
                )?;
            }
            for along in [-18.0, -6.0, 6.0, 18.0] {
                place(
                    scene,
                    pick(&self.trees, roll()),
                    at(along, KERB - 1.8),
                    roll() * TAU,
                    0.8 + 0.35 * roll(),
                )?;
                place(scene, &self.lamp, at(along + 6.0, KERB - 0.8), 0.0, 1.0)?;
                if roll() < 0.6 {
                    place(
                        scene,
                        pick(&self.cars, roll()),
                        at(along * 0.9 + roll() * 3.0, KERB + 1.3),
                        turn,
                        1.0,
                    )?;
                }
            }
        }
        Ok(())
    }
}

fn pick(models: &[Model], roll: f32) -> &Model {
    &models[(roll * models.len() as f32) as usize]
}

fn place(
    scene: &mut SourceScene,
    model: &[(MeshId, MaterialId)],
    at: Vec2,
    turn_radians: f32,
    scale: f32,
) -> Result<()> {
    let transform = glam::Affine3A::from_scale_rotation_translation(
        Vec3::splat(scale),
        Quat::from_rotation_y(turn_radians),
        Vec3::new(at.x, 0.0, at.y),
    );
    for &(mesh, material) in model {
        scene.add_instance(Instance {
            mesh,
            material,
            world_from_mesh: transform.as_daffine3(),
        })?;
    }
    Ok(())
}
