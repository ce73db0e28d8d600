//! A view's buffers and images, and the descriptor set that names them.

use std::sync::Arc;

use ash::vk;

use crate::error::Result;
use crate::gpu::{Descriptor, DescriptorSet, Gpu, SetLayout};
use crate::layout;
use crate::passes::{Capacities, Lists, Targets, TargetsDesc};

#[derive(Clone)]
pub(super) struct ViewStorage {
    pub set: Arc<DescriptorSet>,
    pub targets: Arc<Targets>,
    pub lists: Arc<Lists>,
}

impl ViewStorage {
    pub fn set_layout(gpu: &Arc<Gpu>) -> Result<SetLayout> {
        let type_of = |binding| match binding {
            layout::BINDING_FRAME => vk::DescriptorType::UNIFORM_BUFFER,
            layout::BINDING_DEPTH | layout::BINDING_IDS => vk::DescriptorType::SAMPLED_IMAGE,
            layout::BINDING_COLOR | layout::BINDING_PIXEL_INSTANCES => {
                vk::DescriptorType::STORAGE_IMAGE
            }
            _ => vk::DescriptorType::STORAGE_BUFFER,
        };
        SetLayout::new(
            gpu,
            "view",
            &(0..=layout::BINDING_PIXEL_INSTANCES).map(type_of).collect::<Vec<_>>(),
            0,
        )
    }

    /// The `last` storage, with whatever no longer fits replaced.
    pub fn new(
        gpu: &Arc<Gpu>,
        set_layout: &SetLayout,
        last: Option<&Self>,
        desc: TargetsDesc,
        (capacities, sorts_all): (Capacities, bool),
    ) -> Result<Self> {
        let targets = last.map(|last| &last.targets).filter(|targets| targets.desc == desc);
        let fits =
            |lists: &&Arc<Lists>| (lists.capacities, lists.sorts_all) == (capacities, sorts_all);
        let lists = last.map(|last| &last.lists).filter(fits);
        if let (Some(last), Some(_), Some(_)) = (last, targets, lists) {
            return Ok(last.clone());
        }
        let targets = targets.cloned().map_or_else(|| Targets::new(gpu, desc).map(Arc::new), Ok)?;
        let lists = lists
            .cloned()
            .map_or_else(|| Lists::new(gpu, capacities, sorts_all).map(Arc::new), Ok)?;
        let set = new_set(gpu, set_layout, &targets, &lists, Descriptor::Image(&targets.depth))?;
        Ok(Self { set: Arc::new(set), targets, lists })
    }

    pub fn set_with_depth(
        &self,
        gpu: &Arc<Gpu>,
        layout: &SetLayout,
        depth: Descriptor,
    ) -> Result<DescriptorSet> {
        new_set(gpu, layout, &self.targets, &self.lists, depth)
    }
}

fn new_set(
    gpu: &Arc<Gpu>,
    set_layout: &SetLayout,
    targets: &Targets,
    lists: &Lists,
    depth: Descriptor,
) -> Result<DescriptorSet> {
    let bindings = [
        (layout::BINDING_FRAME, Descriptor::Buffer(&targets.frame)),
        (layout::BINDING_COUNTERS, Descriptor::Buffer(&targets.counters)),
        (layout::BINDING_ITEMS, Descriptor::Buffer(&lists.items)),
        (layout::BINDING_WAITING_MEMBERS, Descriptor::Buffer(&lists.waiting_members)),
        (layout::BINDING_ORDER, Descriptor::Buffer(&lists.order)),
        (layout::BINDING_TRIANGLE_MASKS, Descriptor::Buffer(&lists.triangle_masks)),
        (layout::BINDING_INDICES, Descriptor::Buffer(&lists.indices)),
        (layout::BINDING_DRAWS, Descriptor::Buffer(&lists.draws)),
        (layout::BINDING_PYRAMID, Descriptor::Buffer(&targets.pyramid.buffer)),
        (layout::BINDING_VISIBILITY, Descriptor::Buffer(&targets.visibility)),
        (layout::BINDING_QUERY_RESULTS, Descriptor::Buffer(&targets.query_results)),
        (layout::BINDING_SORT_KEYS, Descriptor::Buffer(&lists.sort_keys)),
        (layout::BINDING_SHADOWS, Descriptor::Buffer(&targets.shadows)),
        (layout::BINDING_DEPTH, depth),
        (layout::BINDING_IDS, Descriptor::Image(&targets.ids)),
        (layout::BINDING_COLOR, Descriptor::Image(&targets.color)),
        (layout::BINDING_PIXEL_INSTANCES, Descriptor::Image(&targets.pixel_instances)),
    ];
    DescriptorSet::new(gpu, "view", set_layout, &bindings)
}
