//! Collects commands, and then plays them into a command buffer: all of them, or none.
//!
//! Only then is it known which pipelines are missing, so those are made together, on all cores.
//! A pass is a scope that emits its barrier, its label and its timestamp.

mod draw;
mod transfer;

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;

pub(crate) use draw::{Attachment, Attachments};

use super::pipelines::{Compiled, Formats, PipelineDesc};
use super::{Buffer, Context, Descriptor, DescriptorSet, Gpu, Timeline};
use crate::error::Result;
use crate::layout::{Pass, SET_JOB};

/// The kind of work that a pass does, which is all that its barrier depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Whatever else the command buffer or its queue holds.
    Outside,
    Transfer,
    Compute,
    Draw,
    Host,
}

impl Stage {
    fn mask(self) -> vk::PipelineStageFlags2 {
        use vk::PipelineStageFlags2 as Flags;
        match self {
            Self::Outside => Flags::ALL_COMMANDS,
            Self::Transfer => Flags::ALL_TRANSFER,
            Self::Compute => Flags::COMPUTE_SHADER | Flags::DRAW_INDIRECT,
            Self::Draw => Flags::ALL_GRAPHICS,
            Self::Host => Flags::HOST,
        }
    }

    fn label_color(self) -> [f32; 4] {
        match self {
            Self::Compute => [0.3, 0.6, 1.0, 1.0],
            Self::Draw => [1.0, 0.6, 0.2, 1.0],
            Self::Transfer => [0.4, 0.8, 0.4, 1.0],
            _ => [0.6, 0.6, 0.6, 1.0],
        }
    }
}

/// Where commands are played.
pub(super) struct Player<'a> {
    pub gpu: &'a Gpu,
    pub device: &'a ash::Device,
    pub raw: vk::CommandBuffer,
    layout: vk::PipelineLayout,
}

enum Step {
    Bind(PipelineDesc, Pass),
    Call(Box<dyn FnOnce(&Player)>),
}

/// What played commands use. It must be kept until they have finished.
pub(crate) type Held = Vec<Box<dyn Send>>;

pub(crate) struct Commands<'a> {
    context: &'a mut Context,
    steps: Vec<Step>,
    held: Held,
    last: Stage,
    /// Of the rendering scope that is open.
    formats: Formats,
    timeline: Option<Timeline>,
}

// SAFETY: for every block in this module's impls, `play`'s contract.
impl<'a> Commands<'a> {
    pub fn new(context: &'a mut Context) -> Self {
        Self {
            context,
            steps: Vec::with_capacity(256),
            held: Vec::new(),
            last: Stage::Outside,
            formats: Formats::default(),
            timeline: None,
        }
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.context.gpu
    }

    /// Writes everything into `raw`, and makes it visible to the caller's later commands and to
    /// the host. If this fails, `raw` is untouched.
    ///
    /// # Safety
    /// `raw` is recording, outside a render pass, for a graphics and compute queue of the device.
    /// The result, and everything given to the methods, outlives its execution. Offsets lie inside
    /// their buffers.
    pub unsafe fn play(mut self, raw: vk::CommandBuffer) -> Result<Held> {
        self.barrier(Stage::Outside);
        self.barrier(Stage::Host);
        let Context { gpu, pipelines, .. } = self.context;
        pipelines.make_missing(self.steps.iter().filter_map(|step| match step {
            Step::Bind(desc, _) => Some(desc),
            Step::Call(_) => None,
        }))?;
        let player = Player { gpu, device: &gpu.device, raw, layout: pipelines.layout() };
        for step in self.steps {
            match step {
                Step::Call(call) => call(&player),
                Step::Bind(desc, pass) => unsafe {
                    let (stages, pass) = (vk::ShaderStageFlags::ALL, bytemuck::bytes_of(&pass));
                    gpu.device.cmd_bind_pipeline(raw, desc.bind_point(), pipelines.get(&desc));
                    gpu.device.cmd_push_constants(raw, player.layout, stages, 0, pass);
                },
            }
        }
        Ok(self.held)
    }

    fn call(&mut self, call: impl FnOnce(&Player) + 'static) {
        self.steps.push(Step::Call(Box::new(call)));
    }

    pub fn hold(&mut self, used: impl Send + 'static) {
        self.held.push(Box::new(used));
    }

    /// Times the passes from here on.
    pub fn start_timing(&mut self) -> Result<()> {
        let mut timeline = self.context.timeline()?;
        self.call(timeline.start());
        self.hold(timeline.clone());
        self.timeline = Some(timeline);
        Ok(())
    }

    pub fn stop_timing(&mut self) -> Timeline {
        self.timeline.take().expect("timing was started")
    }

    /// Makes all that came before visible to work of the kind `next`.
    pub fn barrier(&mut self, next: Stage) {
        let last = std::mem::replace(&mut self.last, next);
        self.call(move |at| {
            let barrier = [vk::MemoryBarrier2::default()
                .src_stage_mask(last.mask())
                .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
                .dst_stage_mask(next.mask())
                .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
            let info = vk::DependencyInfo::default().memory_barriers(&barrier);
            unsafe { at.device.cmd_pipeline_barrier2(at.raw, &info) };
        });
    }

    /// Groups passes under a label.
    pub fn labelled<T>(
        &mut self,
        name: &'static CStr,
        stage: Stage,
        record: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let label = vk::DebugUtilsLabelEXT::default().label_name(name).color(stage.label_color());
        self.call(move |at| {
            let labels = at.gpu.debug_utils.iter();
            labels.for_each(|labels| unsafe { labels.cmd_begin_debug_utils_label(at.raw, &label) });
        });
        let result = record(self);
        self.call(|at| {
            let labels = at.gpu.debug_utils.iter();
            labels.for_each(|labels| unsafe { labels.cmd_end_debug_utils_label(at.raw) });
        });
        result
    }

    /// Records work that starts when everything before it has ended. Passes inside it are
    /// labelled, and their time is its own.
    pub fn pass<T>(
        &mut self,
        name: &'static CStr,
        stage: Stage,
        record: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.barrier(stage);
        let paused = self.timeline.take();
        let result = self.labelled(name, stage, record);
        if let Some(mut timeline) = paused {
            self.call(timeline.end_pass(name));
            self.timeline = Some(timeline);
        }
        result
    }

    /// A draw pass whose fragment-shader invocations are counted.
    pub fn counted_pass(&mut self, name: &'static CStr, record: impl FnOnce(&mut Self)) {
        let query = self.timeline.as_mut().and_then(Timeline::next_fragment_query);
        self.pass(name, Stage::Draw, |commands| {
            let Some((pool, query)) = query else { return record(commands) };
            let flags = vk::QueryControlFlags::empty();
            commands
                .call(move |at| unsafe { at.device.cmd_begin_query(at.raw, pool, query, flags) });
            record(commands);
            commands.call(move |at| unsafe { at.device.cmd_end_query(at.raw, pool, query) });
        });
    }

    pub fn bind_set(&mut self, index: u32, set: &DescriptorSet) {
        let sets = [set.handle];
        self.call(move |at| {
            for point in [vk::PipelineBindPoint::COMPUTE, vk::PipelineBindPoint::GRAPHICS] {
                unsafe {
                    at.device.cmd_bind_descriptor_sets(at.raw, point, at.layout, index, &sets, &[])
                };
            }
        });
    }

    /// Binds what only the next few passes read or write.
    pub fn bind_job(&mut self, name: &str, contents: &[(u32, Descriptor)]) -> Result<()> {
        let set = DescriptorSet::new(self.gpu(), name, &self.context.job_layout, contents)?;
        self.bind_set(SET_JOB, &set);
        self.hold(set);
        Ok(())
    }

    /// A buffer that starts with the `bytes` that `fill` writes, for copies and shaders to read.
    pub fn staged_with(
        &mut self,
        bytes: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<Arc<Buffer>> {
        let buffer = self.context.staging(bytes, fill)?;
        self.hold(buffer.clone());
        Ok(buffer)
    }

    pub fn staged<T: bytemuck::Pod>(&mut self, items: &[T]) -> Result<Arc<Buffer>> {
        let contents = bytemuck::cast_slice(items);
        self.staged_with(contents.len(), |mapped| mapped.copy_from_slice(contents))
    }

    /// Copies the first `bytes` of `from` to a buffer that the CPU can read.
    pub fn read_back(&mut self, from: &Buffer, bytes: usize) -> Result<Arc<Buffer>> {
        let buffer = self.readback(bytes)?;
        self.barrier(Stage::Transfer);
        self.copy(from, &buffer, bytes as u64);
        Ok(buffer)
    }

    pub fn readback(&mut self, bytes: usize) -> Result<Arc<Buffer>> {
        let buffer = self.context.readback(bytes)?;
        self.hold(buffer.clone());
        Ok(buffer)
    }

    pub fn dispatch(&mut self, shader: Compiled, pass: Pass, workgroups: glam::UVec2) {
        self.steps.push(Step::Bind(PipelineDesc::Compute(shader), pass));
        self.call(move |at| unsafe {
            at.device.cmd_dispatch(at.raw, workgroups.x, workgroups.y, 1)
        });
    }

    pub fn dispatch_indirect(
        &mut self,
        shader: Compiled,
        pass: Pass,
        from: &Buffer,
        offset: usize,
    ) {
        let from = from.handle();
        self.steps.push(Step::Bind(PipelineDesc::Compute(shader), pass));
        self.call(move |at| unsafe {
            at.device.cmd_dispatch_indirect(at.raw, from, offset as u64)
        });
    }
}
