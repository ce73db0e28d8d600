//! Which sections a file has, and how a scene is put together from them.

use glam::{DVec3, Vec3};

use super::container::{Container, ContainerWriter, Section};
use super::error::{Result, require};
use super::fields::{Field, Reader, Writer, look_up, record};
use super::packed::{self, Packed};
use super::{Baked, SourceSummary, materials, meshes, motion};
use crate::math::Aabb;
use crate::scene::{Instance, Lighting, Scene};

const SOURCE: Section = Section { tag: *b"SRCE", name: "source summary" };
const LIGHTING: Section = Section { tag: *b"LGHT", name: "lighting" };
const FLIGHT: Section = Section { tag: *b"FLGT", name: "camera flight" };
const TEXTURES: Section = Section { tag: *b"TEXS", name: "textures" };
const MATERIALS: Section = Section { tag: *b"MATS", name: "materials" };
const MESHES: Section = Section { tag: *b"MESH", name: "meshes" };
const INSTANCES: Section = Section { tag: *b"INST", name: "instances" };
const ANIMATION: Section = Section { tag: *b"ANIM", name: "animation" };
const PVS: Section = Section { tag: *b"PVS ", name: "PVS" };

impl Baked {
    /// The contents of a file, coded on all cores. The same scene always gives the same bytes.
    ///
    /// # Errors
    /// The scene holds something that loading would refuse: a number that is not finite,
    /// an invalid camera, or a rider whose instance is of another scene.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (mut file, scene) = (ContainerWriter::new(), &self.scene);
        file.section(SOURCE, |to| to.write(&self.source))?;
        file.section(LIGHTING, |to| to.write(&scene.lighting))?;
        file.section(FLIGHT, |to| to.list(&scene.flight, Writer::write))?;
        file.section(TEXTURES, |to| to.list(scene.textures(), materials::write_texture))?;
        file.section(MATERIALS, |to| to.list(scene.materials(), materials::write_material))?;
        file.section(MESHES, |to| meshes::write(to, scene.meshes()))?;
        file.section(INSTANCES, |to| write_instances(to, scene.instances()))?;
        file.section(ANIMATION, |to| motion::write_animation(to, scene))?;
        if let Some(pvs) = &self.pvs {
            file.section(PVS, |to| packed::write(to, pvs))?;
        }
        Ok(file.finish())
    }

    /// Reads the contents of a file, on all cores. Nothing in them is trusted, whatever the
    /// checksum says.
    ///
    /// # Errors
    /// They are no `.cullet` file, or are of a newer version, truncated, damaged or invalid.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (file, mut scene) = (Container::open(bytes)?, Scene::default());
        let source = file.required(SOURCE, Reader::read)?;
        scene.lighting = file.required(LIGHTING, Reader::read)?;
        scene.flight = file.required(FLIGHT, |from| from.list(Reader::read))?;

        let (textures, meshes) = rayon::join(
            || file.required(TEXTURES, materials::read_textures),
            || file.required(MESHES, meshes::read),
        );
        let textures: Vec<_> = textures?.into_iter().map(|each| scene.add_texture(each)).collect();
        let meshes: Vec<_> = meshes?.into_iter().map(|mesh| scene.add_mesh(mesh)).collect();
        let materials = file.required(MATERIALS, |from| {
            from.list(|from| Ok(scene.add_material(materials::read_material(from, &textures)?)?))
        })?;
        let add_instance = |from: &mut Reader| {
            let instance = Instance {
                mesh: look_up(&meshes, from.read()?, "mesh")?,
                material: look_up(&materials, from.read()?, "material")?,
                world_from_mesh: from.read()?,
            };
            Ok(scene.add_instance(instance)?)
        };
        let instances = file.required(INSTANCES, |from| {
            Reader::new(&Packed::read(from)?.unpack()?).whole(|from| from.list(add_instance))
        })?;
        scene.animation =
            file.required(ANIMATION, |from| motion::read_animation(from, &instances))?;
        let pvs = file.optional(PVS, |from| Packed::read(from)?.unpack())?;
        Ok(Self { scene, source, pvs })
    }
}

fn write_instances(to: &mut Writer, instances: &[Instance]) -> Result<()> {
    let mut plain = Writer::default();
    plain.list(instances, |to, Instance { mesh, material, world_from_mesh }| {
        to.write(&[mesh.index() as u32, material.index() as u32])?;
        to.write(world_from_mesh)
    })?;
    packed::write(to, &plain.bytes)
}

record!(SourceSummary { triangle_count: u64, mesh_triangle_count: u64, bounds: Aabb });
record!(Lighting { to_sun: Vec3, sun: Vec3, zenith: Vec3, horizon: Vec3, ground: Vec3, haze: f32 });

impl Field for Aabb {
    fn write(&self, to: &mut Writer) -> Result<()> {
        to.write(&(!self.is_empty()).then_some([self.min, self.max]))
    }

    fn read(from: &mut Reader) -> Result<Self> {
        let Some([min, max]): Option<[DVec3; 2]> = from.read()? else { return Ok(Self::EMPTY) };
        require!(min.cmple(max).all(), "the bounds run from {min} down to {max}");
        Ok(Self { min, max })
    }
}
