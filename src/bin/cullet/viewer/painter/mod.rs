//! Draws egui's triangles.

mod atlas;
mod objects;
mod pipeline;

use anyhow::Result;
use cullet::ash::vk;
use cullet::glam::{UVec2, Vec2};
use cullet::headless::Queue;
use egui::epaint::{ClippedPrimitive, ColorImage, Primitive};

use super::screen::Screen;
use super::swapchain::extent;
use objects::{Buffer, Objects};
use pipeline::Pipeline;

/// It is dropped only while the device is idle.
pub struct Painter {
    pipeline: Pipeline,
    atlas: Objects,
    /// One for each frame in flight, the next one first.
    triangles: Vec<Option<Buffer>>,
}

impl Painter {
    pub fn new(screen: &Screen) -> Result<Self> {
        let atlas = Objects::new(screen.device())?;
        Ok(Self {
            pipeline: Pipeline::new(atlas.beside(), screen.format.format)?,
            atlas,
            triangles: (0..screen.frames_in_flight()).map(|_| None).collect(),
        })
    }

    /// Replaces the one texture, and waits for the queue. This comes before the first frame.
    pub fn set_atlas(&mut self, queue: &mut Queue, image: &ColorImage) -> Result<()> {
        let mut objects = self.atlas.beside();
        let view = atlas::upload(&mut objects, queue, image)?;
        // SAFETY: the upload has waited for every frame.
        unsafe { self.pipeline.sample(view) };
        self.atlas = objects;
        Ok(())
    }

    /// # Safety
    /// `commands` is in a render pass on the window, whose canvas has been acquired since the last call.
    pub unsafe fn draw(
        &mut self,
        commands: vk::CommandBuffer,
        size: UVec2,
        pixels_per_point: f32,
        primitives: &[ClippedPrimitive],
    ) -> Result<()> {
        let meshes = primitives.iter().filter_map(|it| match &it.primitive {
            Primitive::Mesh(mesh) if !mesh.is_empty() => Some((it.clip_rect, mesh)),
            _ => None,
        });
        let (mut bytes, mut draws) = (Vec::new(), Vec::new());
        for (clip, mesh) in meshes {
            let [low, high] = [clip.min, clip.max].map(|corner| {
                (Vec2::new(corner.x, corner.y) * pixels_per_point).round().as_uvec2().min(size)
            });
            let offset = vk::Offset2D { x: low.x as i32, y: low.y as i32 };
            let scissor = vk::Rect2D { offset, extent: extent(high.saturating_sub(low)) };
            let starts =
                [bytemuck::cast_slice(&mesh.vertices), bytemuck::cast_slice(&mesh.indices)].map(
                    |part| {
                        bytes.extend_from_slice(part);
                        (bytes.len() - part.len()) as u64
                    },
                );
            draws.push((scissor, starts, mesh.indices.len() as u32));
        }
        let buffer = self.next_buffer(&bytes)?;
        let device = self.atlas.device.raw();
        // SAFETY: the caller's contract, and each mesh's indices are within its vertices.
        unsafe {
            self.pipeline.bind(commands, size, pixels_per_point);
            for (scissor, [vertices, indices], count) in draws {
                device.cmd_set_scissor(commands, 0, &[scissor]);
                device.cmd_bind_vertex_buffers(commands, 0, &[buffer], &[vertices]);
                device.cmd_bind_index_buffer(commands, buffer, indices, vk::IndexType::UINT32);
                device.cmd_draw_indexed(commands, count, 1, 0, 0, 0);
            }
        }
        Ok(())
    }

    /// Fills the buffer of the oldest frame, which has finished.
    fn next_buffer(&mut self, bytes: &[u8]) -> Result<vk::Buffer> {
        let usage = vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::INDEX_BUFFER;
        self.triangles.rotate_left(1);
        let slot = self.triangles.last_mut().expect("a frame is in flight");
        let buffer = match slot.take().filter(|old| old.capacity >= bytes.len()) {
            Some(old) => old,
            None => {
                Buffer::new(&self.atlas, "panel triangles", bytes.len().next_power_of_two(), usage)?
            }
        };
        let buffer = slot.insert(buffer);
        buffer.write(bytes);
        Ok(buffer.raw)
    }
}
