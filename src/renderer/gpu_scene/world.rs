//! The CPU's side of an uploaded scene: what is in it, and what the GPU has yet to be told.

use std::sync::Arc;

use glam::{DAffine3, Vec3A};
use rayon::prelude::*;

use super::materials::Materials;
use super::meshes::Meshes;
use super::packing::{SURFACE_FLAGS, surface_flags};
use super::slots::{GROUP_SIZE, LEAST_A_TASK, Slots, slots_of};
use super::table::Table;
use super::textures::Textures;
use super::totals::Totals;
use super::upload::SceneStorage;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::layout::{
    INSTANCE_CHANGES, INSTANCE_HIDDEN, INSTANCE_IN_PVS, INSTANCE_MATERIAL_SHIFT, Instance as Packed,
};
use crate::math::{Aabb, Sphere};
use crate::scene::{Instance, InstanceId, MAX_INSTANCES, Material, MaterialId, check_transform};
use crate::visibility::{Bvh, Pvs};

/// An instance leaves its group once it is this many times the group's radius from its middle.
const STRAY_DISTANCE: f32 = 1.5;
/// So many a call, which bounds what one frame spends on finding them new groups.
const MOST_STRAYS: usize = 1024;

pub(in crate::renderer) struct World {
    pub gpu: Arc<Gpu>,
    pub(super) meshes: Meshes,
    pub(super) materials: Materials,
    pub(super) textures: Textures,
    /// Each instance's slot.
    pub(super) instances: Table<InstanceId, u32>,
    pub(super) slots: Slots,
    pub(super) totals: Totals,
    /// Grows at once, and shrinks only now and then.
    pub(super) bounds: Aabb,
    pub(super) storage: Option<Arc<SceneStorage>>,
    removals_since_bounds: usize,
    /// Made when a cull first asks for it.
    pub(super) bvh: Option<Bvh>,
    pub pvs: Option<Arc<Pvs>>,
}

fn sphere_of(packed: &Packed, meshes: &Meshes) -> Sphere {
    let Sphere { center, radius } = meshes.table[packed.mesh].mesh.sphere;
    Sphere { center: packed.transform_point(center), radius: radius * packed.stretch }
}

impl World {
    pub(super) fn new(gpu: &Arc<Gpu>) -> Self {
        Self {
            gpu: gpu.clone(),
            meshes: Meshes::new(gpu.capabilities.limits.max_storage_buffer_range),
            materials: Materials::default(),
            textures: Textures::default(),
            instances: Table::default(),
            slots: Slots::default(),
            totals: Totals::default(),
            bounds: Aabb::EMPTY,
            storage: None,
            removals_since_bounds: 0,
            bvh: None,
            pvs: None,
        }
    }

    pub(super) fn most_bytes(&self) -> u32 {
        self.gpu.capabilities.limits.max_storage_buffer_range
    }

    fn most_slots(&self) -> usize {
        self.most_bytes() as usize / size_of::<Packed>() / GROUP_SIZE * GROUP_SIZE
    }

    pub(super) fn bounds_of(&self, packed: &Packed) -> Aabb {
        let mesh = self.meshes.table.at(packed.mesh);
        mesh.map_or(Aabb::EMPTY, |stored| packed.world_bounds(&stored.mesh))
    }

    fn bounds_around(&self, all: &[Packed]) -> Aabb {
        let boxes = all.par_iter().with_min_len(LEAST_A_TASK).map(|packed| self.bounds_of(packed));
        boxes.reduce(|| Aabb::EMPTY, Aabb::union)
    }

    /// Counts an instance in, with a `sign` of 1, or out.
    fn count(&mut self, packed: &Packed, sign: i32) {
        let mesh = &mut self.meshes.table[packed.mesh];
        self.totals.add(packed, &mesh.mesh, sign);
        for users in [&mut mesh.users, &mut self.materials.table[packed.material()].users] {
            *users = users.wrapping_add_signed(sign);
        }
    }

    /// Adds all of them, or none.
    pub(super) fn add_instances(&mut self, instances: &[Instance]) -> Result<Vec<InstanceId>> {
        let count = (self.instances.len() + instances.len()) as u64;
        let bytes = |slots: u64| slots * size_of::<Packed>() as u64;
        Error::check_limit("instances", count, MAX_INSTANCES as u64)?;
        Error::check_limit("bytes of instances", bytes(count), bytes(self.most_slots() as u64))?;
        let pack = |Instance { mesh, material, world_from_mesh }: &Instance| {
            let flags = surface_flags(&self.materials.table.get(*material)?.material)
                | (material.index() as u32) << INSTANCE_MATERIAL_SHIFT;
            let mut packed = Packed { mesh: mesh.index() as u32, flags, ..Packed::VACANT };
            check_transform(world_from_mesh)?;
            packed.move_to(world_from_mesh, &self.meshes.table.get(*mesh)?.mesh);
            Ok::<_, Error>(packed)
        };
        let mut packed = vec![Packed::VACANT; instances.len()];
        (packed.par_iter_mut().zip(instances).with_min_len(LEAST_A_TASK))
            .try_for_each(|(packed, instance)| pack(instance).map(|new| *packed = new))?;

        if self.slots.end_after(packed.len()) > self.most_slots() {
            self.regroup_all();
        } else if self.slots.is_mostly_vacant(count as usize) {
            self.regroup_loose();
        }
        self.bounds = self.bounds.union(self.bounds_around(&packed));
        self.slots.packed.reserve(self.slots.end_after(packed.len()) - self.slots.packed.len());
        let insert = |packed: &Packed| {
            self.count(packed, 1);
            self.instances.insert_with(|index| self.slots.insert(index, *packed))
        };
        Ok(packed.iter().map(insert).collect())
    }

    /// Moves all of them, or none.
    pub(super) fn move_instances(&mut self, moves: &[(InstanceId, DAffine3)]) -> Result<()> {
        let mut slots = vec![0; moves.len()];
        let tasks = moves.par_chunks(LEAST_A_TASK).zip(slots.par_chunks_mut(LEAST_A_TASK));
        tasks.try_for_each(|(moves, slots)| {
            moves.iter().try_for_each(|(_, transform)| check_transform(transform))?;
            // In a loop of their own, these cache misses overlap.
            let mut pairs = moves.iter().zip(slots);
            pairs
                .try_for_each(|((id, _), slot)| self.instances.get(*id).map(|found| *slot = *found))
        })?;

        let meshes = &self.meshes;
        let touch = |(id, DAffine3 { matrix3, translation }): &(InstanceId, DAffine3)| {
            id.index() as u64 | (matrix3.x_axis.x + matrix3.z_axis.x + translation.z).to_bits()
        };
        let found = self.slots.change_all(
            (moves, &slots),
            touch,
            |moved: &mut Moved, (id, transform), packed, group| {
                moved.breaks_pvs |= packed.has(INSTANCE_IN_PVS);
                packed.flags |= INSTANCE_CHANGES;
                packed.move_to(transform, &meshes.table[packed.mesh].mesh);
                let sphere = sphere_of(packed, meshes);
                moved.include(sphere);
                if sphere.center.distance(group.home.center) > STRAY_DISTANCE * group.home.radius {
                    moved.strays.push(id.index() as u32);
                }
            },
        );
        let bounds_of =
            |moved: &Moved| Aabb { min: moved.low.as_dvec3(), max: moved.high.as_dvec3() };
        self.bounds = found.iter().map(bounds_of).fold(self.bounds, Aabb::union);
        if found.iter().any(|found| found.breaks_pvs) {
            self.drop_pvs();
        }
        if self.slots.end_after(MOST_STRAYS) <= self.most_slots() {
            for &id in found.iter().flat_map(|found| &found.strays).take(MOST_STRAYS) {
                let slot = self.instances[id] as usize;
                let packed = self.slots.packed[slot];
                self.slots.remove(slot);
                self.instances[id] = self.slots.insert(id, packed);
            }
        }
        Ok(())
    }

    pub(super) fn change_flags(&mut self, slot: usize, mask: u32, flags: u32) {
        let old = self.slots.packed[slot];
        if old.flags & mask != flags {
            self.slots.set(slot, Packed { flags: old.flags & !mask | flags, ..old });
        }
    }

    /// The PVS counts on each static instance to hide what it hid.
    fn lose_occluder(&mut self, slot: usize) {
        if self.slots.packed[slot].has(INSTANCE_IN_PVS) {
            self.drop_pvs();
        }
    }

    pub(super) fn set_hidden(&mut self, id: InstanceId, hidden: bool) -> Result<()> {
        let slot = *self.instances.get(id)? as usize;
        if hidden {
            self.lose_occluder(slot);
        }
        self.change_flags(slot, INSTANCE_HIDDEN, u32::from(hidden) * INSTANCE_HIDDEN);
        Ok(())
    }

    pub(super) fn remove_instance(&mut self, id: InstanceId) -> Result<()> {
        self.lose_occluder(*self.instances.get(id)? as usize);
        let slot = self.instances.remove(id)? as usize;
        self.count(&{ self.slots.packed[slot] }, -1);
        self.slots.remove(slot);
        self.removals_since_bounds += 1;
        if self.instances.len() == 0 {
            self.bounds = Aabb::EMPTY;
        } else if self.removals_since_bounds > self.slots.packed.len() / 2 {
            self.fit_bounds();
        }
        Ok(())
    }

    fn fit_bounds(&mut self) {
        (self.bounds, self.removals_since_bounds) = (self.bounds_around(&self.slots.packed), 0);
    }

    pub(super) fn set_material(&mut self, id: MaterialId, material: Material) -> Result<()> {
        let flags = surface_flags(&material);
        if surface_flags(&self.materials.set(id, material, &mut self.textures)?) == flags {
            return Ok(());
        }
        let has_it = |slot: &usize| self.slots.packed[*slot].material() as usize == id.index();
        for slot in self.slots.occupied().filter(has_it).collect::<Vec<_>>() {
            self.lose_occluder(slot);
            self.count(&{ self.slots.packed[slot] }, -1);
            self.change_flags(slot, SURFACE_FLAGS | INSTANCE_CHANGES, flags | INSTANCE_CHANGES);
            self.count(&{ self.slots.packed[slot] }, 1);
        }
        Ok(())
    }

    pub(super) fn regroup_loose(&mut self) {
        let Self { slots, meshes, instances, .. } = self;
        slots.regroup_loose(|packed| sphere_of(packed, meshes), |id, slot| instances[id] = slot);
    }

    pub(super) fn regroup_all(&mut self) {
        let Self { slots, meshes, instances, .. } = self;
        slots.regroup_all(|packed| sphere_of(packed, meshes), |id, slot| instances[id] = slot);
        self.bvh = None;
        self.fit_bounds();
    }

    pub fn has_blended(&self) -> bool {
        self.totals.has_blended()
    }

    /// One more than the last slot, and than the last cluster.
    pub fn ends(&mut self) -> (u32, u32) {
        self.regroup_loose();
        let last = self.slots.groups.iter().enumerate().rfind(|(_, group)| group.occupied != 0);
        let slots = last.and_then(|(index, group)| slots_of(index, group.occupied).last());
        (slots.map_or(0, |last| last as u32 + 1), self.meshes.cluster_end())
    }

    pub fn instance_count(&self) -> u64 {
        self.instances.len() as u64
    }
}

/// What one task found of its moves.
struct Moved {
    low: Vec3A,
    high: Vec3A,
    strays: Vec<u32>,
    breaks_pvs: bool,
}

impl Default for Moved {
    fn default() -> Self {
        Self {
            low: Vec3A::INFINITY,
            high: Vec3A::NEG_INFINITY,
            strays: Vec::new(),
            breaks_pvs: false,
        }
    }
}

impl Moved {
    fn include(&mut self, Sphere { center, radius }: Sphere) {
        let center = Vec3A::from(center);
        // With room for the rounding of both.
        let reach = radius * 1.001 + center.abs() * 1e-5;
        (self.low, self.high) = (self.low.min(center - reach), self.high.max(center + reach));
    }
}
