//! A scene's materials.

use std::collections::BTreeSet;

use super::table::Table;
use super::textures::Textures;
use super::upload::Patches;
use crate::error::{Error, Result, ensure};
use crate::layout::{self, BINDING_MATERIALS, NONE};
use crate::scene::{Material, MaterialId, UvMapping};

pub(super) struct StoredMaterial {
    pub material: Material,
    /// How many instances it has.
    pub users: u32,
}

#[derive(Default)]
pub(super) struct Materials {
    pub table: Table<MaterialId, StoredMaterial>,
    /// How many need the full tier of shaders.
    pub elaborate: u32,
    pub unsent: BTreeSet<u32>,
}

fn is_elaborate(material: &Material) -> bool {
    let is_mapped = |(texture, mapping): (Option<_>, UvMapping)| {
        texture.is_some() && mapping != UvMapping::default()
    };
    material.unlit
        || material.occlusion_texture.is_some()
        || material.texture_slots().into_iter().any(is_mapped)
}

impl Materials {
    pub fn add(
        &mut self,
        material: Material,
        textures: &mut Textures,
        most_bytes: u32,
    ) -> Result<MaterialId> {
        let bytes = (self.table.len() + 1) * size_of::<layout::Material>();
        Error::check_limit("bytes of materials", bytes as u64, most_bytes.into())?;
        self.acquire(&material, textures)?;
        Ok(self.table.insert_with(|index| {
            self.unsent.insert(index);
            StoredMaterial { material, users: 0 }
        }))
    }

    /// Returns the one that it replaces.
    pub fn set(
        &mut self,
        id: MaterialId,
        new: Material,
        textures: &mut Textures,
    ) -> Result<Material> {
        self.table.get(id)?;
        self.acquire(&new, textures)?;
        let old = std::mem::replace(&mut self.table[id.index() as u32].material, new);
        self.release(&old, textures);
        self.unsent.insert(id.index() as u32);
        Ok(old)
    }

    pub fn remove(&mut self, id: MaterialId, textures: &mut Textures) -> Result<()> {
        let users = self.table.get(id)?.users;
        ensure!(users == 0, "material {} still has {users} instances", id.index());
        let removed = self.table.remove(id)?;
        self.release(&removed.material, textures);
        self.unsent.remove(&(id.index() as u32));
        Ok(())
    }

    fn acquire(&mut self, material: &Material, textures: &mut Textures) -> Result<()> {
        material.textures().try_for_each(|id| textures.table.get(id).map(drop))?;
        material.textures().for_each(|id| textures.table[id.index() as u32].users += 1);
        self.elaborate += u32::from(is_elaborate(material));
        Ok(())
    }

    fn release(&mut self, material: &Material, textures: &mut Textures) {
        material.textures().for_each(|id| textures.table[id.index() as u32].users -= 1);
        self.elaborate -= u32::from(is_elaborate(material));
    }

    pub fn write_unsent(&self, patches: &mut Patches) {
        patches.need(BINDING_MATERIALS, self.table.end() * size_of::<layout::Material>());
        for &index in &self.unsent {
            patches.put(BINDING_MATERIALS, index, &[pack(&self.table[index].material)]);
        }
    }
}

fn pack(material: &Material) -> layout::Material {
    let slots = material.texture_slots();
    layout::Material {
        base_color: material.base_color,
        emissive: material.emissive,
        alpha_cutoff: material.alpha_cutoff.unwrap_or(0.0),
        metallic: material.metallic.clamp(0.0, 1.0),
        roughness: material.roughness.clamp(0.0, 1.0),
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength.clamp(0.0, 1.0),
        textures: slots.map(|(texture, _)| texture.map_or(NONE, |id| id.index() as u32)),
        unlit: material.unlit.into(),
        unused: [0; 2],
        mappings: slots.map(|(_, UvMapping { second_set, transform })| layout::UvMapping {
            linear: transform.matrix2.to_cols_array().into(),
            offset: transform.translation,
            second_set: second_set.into(),
            unused: 0,
        }),
    }
}
