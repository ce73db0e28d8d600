//! What a cull leaves for the host to draw, and the commands that draw it.

use ash::vk;

use crate::gpu::Buffer;
use crate::layout::{IndexedDraw, LIST_BLENDED};
use crate::passes::{Phase, whole_draw_offset};
use crate::renderer::plan::Plan;

/// The arguments of one `vkCmdDrawIndexedIndirectCount`, for surfaces that one pipeline can draw.
#[derive(Clone, Copy, Debug)]
pub struct IndexedDraws {
    /// Whether back faces are to be drawn too. Front faces are counter-clockwise.
    pub double_sided: bool,
    /// Whether the materials have holes. Those that do not must be drawn solid.
    pub masked: bool,
    /// Where the draws start in [`DrawList::draws`]. They are tightly packed.
    pub draws_offset: u64,
    /// Where their count is in [`DrawList::counts`].
    pub count_offset: u64,
    /// The most that the count can be.
    pub most_draws: u32,
}

/// What one phase has left to draw. It is valid until the view's next frame is recorded, for
/// commands with the same frame number.
///
/// Each buffer is given whole, and may also be copied from or read as a storage buffer.
#[derive(Clone, Debug)]
pub struct DrawList {
    /// Sets 0 and 1, of the [layouts](crate::renderer::Renderer::set_layouts) that `cullet.glsl` declares.
    pub sets: [vk::DescriptorSet; 2],
    /// 32-bit indices, which `cullet_vertex` turns into vertices.
    pub indices: vk::DescriptorBufferInfo,
    /// `VkDrawIndexedIndirectCommand`s.
    pub draws: vk::DescriptorBufferInfo,
    /// Draw counts, among other things.
    pub counts: vk::DescriptorBufferInfo,
    /// Opaque before masked.
    pub classes: Vec<IndexedDraws>,
    /// After the late cull, if the scene has blended surfaces: where in `counts` the one
    /// `VkDrawIndirectCommand` is that draws them back to front.
    pub blended_offset: Option<u64>,
}

impl DrawList {
    pub(super) fn of(plan: &Plan, phase: Phase) -> Self {
        let (inputs, lists) = (plan.inputs(), &plan.storage.lists);
        let classes = inputs.contents.classes().map(|class| IndexedDraws {
            double_sided: class.is_double_sided(),
            masked: class.is_masked(),
            draws_offset: class.draws_offset(phase, lists),
            count_offset: class.count_offset(phase),
            most_draws: lists.draws_per_class,
        });
        let whole = |buffer: &Buffer| {
            vk::DescriptorBufferInfo::default().buffer(buffer.handle()).range(buffer.bytes)
        };
        let has_blended = phase == Phase::Late && plan.draws_blended();
        Self {
            sets: plan.sets(),
            indices: whole(&lists.indices),
            draws: whole(&lists.draws),
            counts: whole(&inputs.targets.counters),
            classes: classes.collect(),
            blended_offset: has_blended.then(|| whole_draw_offset(LIST_BLENDED)),
        }
    }

    /// Binds the index buffer, and draws one of [`Self::classes`].
    ///
    /// # Safety
    /// The list is valid, and `command_buffer` is inside a render pass on its device. [`Self::sets`]
    /// are bound, and so is a pipeline for triangle lists whose vertex shader calls `cullet_vertex`.
    pub unsafe fn draw(
        &self,
        device: &ash::Device,
        command_buffer: vk::CommandBuffer,
        class: &IndexedDraws,
    ) {
        let indices = self.indices.buffer;
        // SAFETY: the caller's contract.
        unsafe {
            device.cmd_bind_index_buffer(command_buffer, indices, 0, vk::IndexType::UINT32);
            device.cmd_draw_indexed_indirect_count(
                command_buffer,
                self.draws.buffer,
                class.draws_offset,
                self.counts.buffer,
                class.count_offset,
                class.most_draws,
                size_of::<IndexedDraw>() as u32,
            );
        }
    }

    /// Draws the blended surfaces back to front, if the list has them.
    ///
    /// # Safety
    /// As [`Self::draw`], but the pipeline culls back faces and calls `cullet_blended_vertex`.
    pub unsafe fn draw_blended(&self, device: &ash::Device, command_buffer: vk::CommandBuffer) {
        let Some(at) = self.blended_offset else { return };
        let (from, stride) = (self.counts.buffer, size_of::<vk::DrawIndirectCommand>() as u32);
        // lavapipe gives a plain indirect draw the count of the counted one before it, which may be
        // 0. So this one is counted too: by its own number of vertices, cut down to 1.
        // SAFETY: the caller's contract.
        unsafe { device.cmd_draw_indirect_count(command_buffer, from, at, from, at, 1, stride) };
    }
}
