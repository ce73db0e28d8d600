//! Ten thousand frames of random edits, resizes and settings, with three in flight.

use cullet::glam::{DAffine3, DQuat, DVec3, UVec2};
use cullet::headless::Headless;
use cullet::mesh::Mesh;
use cullet::renderer::{Culls, GpuScene, Raster, Settings, Shot, View};
use cullet::scene::{Instance, InstanceId, Material, MaterialId, MeshId, Scene, TextureId};
use fastrand::Rng;

use crate::changes::plain_texture;
use crate::rig::*;
use crate::shapes::*;

const FRAMES: u32 = 10_000;
const CHECKED_EVERY: u32 = 50;
const MOST_INSTANCES: usize = 120;
const MOST_OF_THE_REST: usize = 5;

/// A scene, and the test's own record of what should be in it.
struct Churn {
    random: Rng,
    scene: GpuScene,
    shapes: Vec<Mesh>,
    meshes: Vec<(MeshId, usize)>,
    textures: Vec<(TextureId, [u8; 4])>,
    materials: Vec<(MaterialId, Material)>,
    instances: Vec<(InstanceId, Instance, bool)>,
}

impl Churn {
    fn point(&mut self) -> DVec3 {
        DVec3::from([(); 3].map(|()| self.random.f64() * 16.0 - 8.0))
    }

    fn transform(&mut self) -> DAffine3 {
        // Single precision holds these exactly, so that two scenes with them agree to the bit.
        let (scale, turn, place) =
            (self.point() / 5.0, DQuat::from_scaled_axis(self.point()), self.point());
        DAffine3::from_scale_rotation_translation(scale, turn, place).as_affine3a().as_daffine3()
    }

    fn pick<T: Clone>(random: &mut Rng, from: &[T]) -> Option<(usize, T)> {
        let nth = random.usize(..from.len().max(1));
        Some((nth, from.get(nth)?.clone()))
    }

    fn material(&mut self) -> Material {
        let texture = Self::pick(&mut self.random, &self.textures).filter(|_| self.random.bool());
        Material {
            base_color: [self.random.f32(), self.random.f32(), self.random.f32(), 0.7].into(),
            base_color_texture: texture.map(|(_, (id, _))| id),
            double_sided: self.random.bool(),
            alpha_cutoff: (self.random.u8(..5) == 0).then_some(0.4),
            blended: self.random.u8(..8) == 0,
            ..Material::default()
        }
    }

    /// `None` where there was nothing to do it to.
    fn edit(&mut self) -> Option<()> {
        match self.random.u8(..16) {
            0..4 if self.instances.len() < MOST_INSTANCES => {
                let (_, (mesh, _)) = Self::pick(&mut self.random, &self.meshes)?;
                let (_, (material, _)) = Self::pick(&mut self.random, &self.materials)?;
                let instance = Instance { mesh, material, world_from_mesh: self.transform() };
                self.instances.push((self.scene.add_instance(instance).unwrap(), instance, false));
            }
            0..6 => {
                let (nth, _) = Self::pick(&mut self.random, &self.instances)?;
                self.scene.remove_instance(self.instances.swap_remove(nth).0).unwrap();
            }
            6..10 => {
                let (nth, (id, ..)) = Self::pick(&mut self.random, &self.instances)?;
                self.instances[nth].1.world_from_mesh = self.transform();
                self.scene.move_instance(id, self.instances[nth].1.world_from_mesh).unwrap();
            }
            10 => {
                let (nth, (id, _, hidden)) = Self::pick(&mut self.random, &self.instances)?;
                self.instances[nth].2 = !hidden;
                self.scene.set_hidden(id, !hidden).unwrap();
            }
            _ if self.random.u8(..8) == 0 => self.edit_the_rest()?,
            _ => {}
        }
        Some(())
    }

    fn remove_instances(&mut self, goes: impl Fn(&Instance) -> bool) {
        for (id, ..) in self.instances.extract_if(.., |(_, instance, _)| goes(instance)) {
            self.scene.remove_instance(id).unwrap();
        }
    }

    fn edit_the_rest(&mut self) -> Option<()> {
        match self.random.u8(..4) {
            0 if self.meshes.len() < MOST_OF_THE_REST => {
                let (shape, mesh) = Self::pick(&mut self.random, &self.shapes)?;
                self.meshes.push((self.scene.add_mesh(&mesh).unwrap(), shape));
            }
            0 => {
                let (mesh, _) = self.meshes.swap_remove(self.random.usize(..MOST_OF_THE_REST));
                self.remove_instances(|instance| instance.mesh == mesh);
                self.scene.remove_mesh(mesh).unwrap();
            }
            1 if self.materials.len() < MOST_OF_THE_REST => {
                let material = self.material();
                self.materials.push((self.scene.add_material(material.clone()).unwrap(), material));
            }
            1 => {
                let (material, _) =
                    self.materials.swap_remove(self.random.usize(..MOST_OF_THE_REST));
                self.remove_instances(|instance| instance.material == material);
                self.scene.remove_material(material).unwrap();
            }
            2 => {
                let (nth, (id, _)) = Self::pick(&mut self.random, &self.materials)?;
                self.materials[nth].1 = self.material();
                self.scene.set_material(id, self.materials[nth].1.clone()).unwrap();
            }
            _ if self.textures.len() < MOST_OF_THE_REST => {
                let rgba = self.random.u32(..).to_le_bytes();
                self.textures.push((self.scene.add_texture(plain_texture(rgba)).unwrap(), rgba));
            }
            _ => {
                let (nth, (id, _)) = Self::pick(&mut self.random, &self.textures)?;
                let is_used = self.materials.iter().any(|(_, m)| m.base_color_texture == Some(id));
                assert_eq!(self.scene.remove_texture(id).is_err(), is_used);
                (!is_used).then(|| self.textures.swap_remove(nth))?;
            }
        }
        Some(())
    }

    fn settings(&mut self) -> Settings {
        let mut culls = Culls::NONE;
        culls.switches().into_iter().for_each(|(_, switch)| *switch = self.random.bool());
        // It has an allowance of its own.
        culls.cone = false;
        Settings {
            raster: Raster::FIXED[self.random.usize(..Raster::FIXED.len())],
            culls,
            lod_error_px: allowing(self.random.u8(..3).into(), UVec2::splat(24)),
            prepass: self.random.bool(),
            deterministic: self.random.u8(..8) == 0,
            ..Settings::default()
        }
    }

    /// The same contents, in a scene that has never been edited.
    fn afresh(&self) -> Scene {
        fn value<'a, K: PartialEq, V>(list: &'a [(K, V)], key: &K) -> &'a V {
            &list.iter().find(|(own, _)| own == key).unwrap().1
        }
        let (mut scene, mut shown) = (Scene::default(), self.instances.clone());
        shown.retain(|(.., hidden)| !hidden);
        shown.sort_by_key(|(id, ..)| id.index());
        for (_, instance, _) in shown {
            let mut material = value(&self.materials, &instance.material).clone();
            let texture =
                material.base_color_texture.map(|id| plain_texture(*value(&self.textures, &id)));
            material.base_color_texture = texture.map(|texture| scene.add_texture(texture));
            let mesh = scene.add_mesh(self.shapes[*value(&self.meshes, &instance.mesh)].clone());
            let material = scene.add_material(material).unwrap();
            scene.add_instance(Instance { mesh, material, ..instance }).unwrap();
        }
        scene
    }
}

#[test]
fn ten_thousand_frames_of_changes_keep_the_promise_and_their_memory() {
    let mut headless = Headless::new(&device_options()).unwrap();
    let mut churn = Churn {
        random: Rng::with_seed(5),
        scene: headless.upload(&Scene::default()).unwrap(),
        shapes: [cube(), square(2), ball(5, 0.1), ball(12, 0.1)].iter().map(Mesh::build).collect(),
        meshes: Vec::new(),
        textures: Vec::new(),
        materials: Vec::new(),
        instances: Vec::new(),
    };
    let (mut view, mut settings) = (View::new(UVec2::splat(32)), churn.settings());
    let (mut eye, mut peaks, mut drawn, mut hidden) = (DVec3::Z * 9.0, [(0, 0); 2], 0, 0);
    for frame in 0..FRAMES {
        for _ in 0..churn.random.u8(..6) {
            churn.edit();
        }
        match churn.random.u8(..60) {
            0 => view.size = UVec2::new(churn.random.u32(1..48), churn.random.u32(1..48)),
            1 | 2 => settings = churn.settings(),
            3 => eye = churn.point(),
            _ => eye += churn.point() * 0.01,
        }
        let shot =
            Shot { scene: &churn.scene, camera: perspective(eye.into(), [0.0; 3]), settings };
        headless.submit(&mut view, &shot).unwrap();
        let (usage, peak) = (headless.gpu().usage(), &mut peaks[(2 * frame / FRAMES) as usize]);
        *peak = (usage.objects.max(peak.0), usage.bytes.max(peak.1));

        if frame % CHECKED_EVERY == CHECKED_EVERY - 1 {
            let (picture, reports) = (headless.read(&view).unwrap(), headless.finish().unwrap());
            assert!(!reports.iter().any(|report| report.lost_geometry()));
            hidden += reports.iter().map(|report| report.counts.instances.hidden).sum::<u64>();
            let scene = &headless.upload(&churn.afresh()).unwrap();
            let unculled =
                Shot { scene, settings: Settings { culls: Culls::NONE, ..settings }, ..shot };
            let expected = headless.render(&mut View::new(view.size), &unculled).unwrap().0;
            assert_eq!(picture.differences(&expected).depth, 0, "frame {frame}: {settings:?}");
            assert!(
                share_of_other_colors(&picture, &expected, 2) < 0.01,
                "frame {frame}: {settings:?}"
            );
            drawn += drawn_pixels(&picture);
        }
    }
    assert!(drawn > 10_000 && hidden > 1000, "{drawn} pixels drawn, {hidden} instances hidden");
    // A few pipelines are first needed late. One leaked object in a hundred frames would be more.
    let [first, second] = peaks;
    assert!(second.0 < first.0 + 40 && second.1 < first.1 + first.1 / 10, "{peaks:?}");
}
