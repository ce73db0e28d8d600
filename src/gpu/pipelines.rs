//! Pipelines, made when first used.

use std::sync::Arc;

use ash::vk;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

pub(super) use super::shaders::Compiled;
use super::{Gpu, Owned, SetLayout};
use crate::error::Result;
use crate::layout::Pass;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum DepthUse {
    /// Keeps what is nearer, and writes its depth.
    Nearer,
    /// Keeps what a prepass found nearest.
    Equal,
    /// Passes what is not behind, and writes nothing.
    Probe,
    /// Passes everything, and writes its depth.
    Replaced,
    /// Neither tests nor writes.
    Ignored,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct GraphicsDesc {
    /// A vertex or mesh shader.
    pub geometry: Compiled,
    pub fragment: Option<Compiled>,
    pub depth: DepthUse,
    pub double_sided: bool,
    /// Whether colour, which has been multiplied by its alpha, goes over what is there.
    pub blends: bool,
}

impl GraphicsDesc {
    /// Double-sided, with no blending.
    pub fn new(geometry: Compiled, fragment: Option<Compiled>, depth: DepthUse) -> Self {
        Self { geometry, fragment, depth, double_sided: true, blends: false }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Formats {
    pub depth: Option<vk::Format>,
    pub colors: [Option<vk::Format>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum PipelineDesc {
    Compute(Compiled),
    Graphics(GraphicsDesc, Formats),
}

impl PipelineDesc {
    fn shaders(&self) -> impl Iterator<Item = Compiled> + use<> {
        let shaders = match self {
            Self::Compute(shader) => [Some(*shader), None],
            Self::Graphics(desc, _) => [Some(desc.geometry), desc.fragment],
        };
        shaders.into_iter().flatten()
    }

    pub fn bind_point(&self) -> vk::PipelineBindPoint {
        match self {
            Self::Compute(_) => vk::PipelineBindPoint::COMPUTE,
            Self::Graphics(..) => vk::PipelineBindPoint::GRAPHICS,
        }
    }
}

pub(crate) struct Pipelines {
    gpu: Arc<Gpu>,
    made: HashMap<PipelineDesc, Owned<vk::Pipeline>>,
    layout: Owned<vk::PipelineLayout>,
    /// These stand in for the built-in shaders.
    #[cfg(feature = "hot-reload")]
    edited: super::EditedShaders,
}

impl Pipelines {
    pub fn new(gpu: &Arc<Gpu>, sets: &[&SetLayout]) -> Result<Self> {
        let sets: Vec<_> = sets.iter().map(|set| set.handle()).collect();
        let constants = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::ALL)
            .size(size_of::<Pass>() as u32)];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(&constants);
        // SAFETY: the set layouts are this device's.
        let layout =
            gpu.own("every pass", unsafe { gpu.device.create_pipeline_layout(&info, None)? })?;
        Ok(Self {
            gpu: gpu.clone(),
            made: HashMap::default(),
            layout,
            #[cfg(feature = "hot-reload")]
            edited: Default::default(),
        })
    }

    pub fn layout(&self) -> vk::PipelineLayout {
        self.layout.handle
    }

    /// Makes those of `wanted` that are not there yet, on all cores.
    pub(super) fn make_missing<'a>(
        &mut self,
        wanted: impl Iterator<Item = &'a PipelineDesc>,
    ) -> Result<()> {
        let missing: HashSet<_> = wanted.filter(|desc| !self.made.contains_key(desc)).collect();
        self.make_all(Vec::from_iter(missing.into_iter().copied())).map(drop)
    }

    /// Makes all or none, and returns those that they replace.
    fn make_all(&mut self, descs: Vec<PipelineDesc>) -> Result<Vec<Owned<vk::Pipeline>>> {
        let made = descs.par_iter().with_max_len(1).map(|desc| self.make(desc));
        let made = descs.iter().zip(made.collect::<Result<Vec<_>>>()?);
        Ok(made.filter_map(|(desc, pipeline)| self.made.insert(*desc, pipeline)).collect())
    }

    /// Remakes the pipelines that use `edited`, and returns the old ones, which frames in flight
    /// may still use. If this fails, nothing has changed.
    #[cfg(feature = "hot-reload")]
    pub fn replace_shaders(
        &mut self,
        edited: super::EditedShaders,
    ) -> Result<Vec<Owned<vk::Pipeline>>> {
        let is_edited = |used: Compiled| edited.0.contains_key(&(used.shader.name, used.bits));
        let stale = self.made.keys().filter(|desc| desc.shaders().any(is_edited));
        let (stale, before) = (stale.copied().collect(), self.edited.clone());
        self.edited.0.extend(edited.0);
        self.make_all(stale).inspect_err(|_| self.edited = before)
    }

    pub(super) fn get(&self, desc: &PipelineDesc) -> vk::Pipeline {
        self.made[desc].handle
    }

    fn make(&self, desc: &PipelineDesc) -> Result<Owned<vk::Pipeline>> {
        let made = match desc {
            PipelineDesc::Compute(shader) => self.make_compute(*shader),
            PipelineDesc::Graphics(desc, formats) => self.make_graphics(desc, formats),
        };
        let names: Vec<_> = desc.shaders().map(|used| used.shader.name).collect();
        self.gpu.own(&names.join(" + "), made?)
    }

    fn module(&self, compiled: Compiled) -> Result<Owned<vk::ShaderModule>> {
        let words = compiled.spirv();
        #[cfg(feature = "hot-reload")]
        let words =
            self.edited.0.get(&(compiled.shader.name, compiled.bits)).unwrap_or(&words).clone();
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: shaderc made this SPIR-V for Vulkan 1.3.
        let module = unsafe { self.gpu.device.create_shader_module(&info, None)? };
        self.gpu.own(compiled.shader.name, module)
    }

    fn make_compute(&self, shader: Compiled) -> Result<vk::Pipeline> {
        let module = self.module(shader)?;
        let info = vk::ComputePipelineCreateInfo::default()
            .stage(stage(shader, &module))
            .layout(self.layout());
        // SAFETY: the shader was written for this layout.
        let made = unsafe {
            self.gpu.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
        };
        Ok(made.map_err(|(_, error)| error)?[0])
    }

    fn make_graphics(&self, desc: &GraphicsDesc, formats: &Formats) -> Result<vk::Pipeline> {
        let shaders = || PipelineDesc::Graphics(*desc, *formats).shaders();
        let modules = shaders().map(|shader| self.module(shader)).collect::<Result<Vec<_>>>()?;
        let stages: Vec<_> =
            shaders().zip(&modules).map(|(shader, module)| stage(shader, module)).collect();
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(if desc.double_sided {
                vk::CullModeFlags::NONE
            } else {
                vk::CullModeFlags::BACK
            })
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let writes_depth = matches!(desc.depth, DepthUse::Nearer | DepthUse::Replaced);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(desc.depth != DepthUse::Ignored)
            .depth_write_enable(writes_depth)
            .depth_compare_op(match desc.depth {
                DepthUse::Nearer => vk::CompareOp::GREATER,
                DepthUse::Equal => vk::CompareOp::EQUAL,
                DepthUse::Probe => vk::CompareOp::GREATER_OR_EQUAL,
                DepthUse::Replaced | DepthUse::Ignored => vk::CompareOp::ALWAYS,
            });
        let colors: Vec<_> = formats.colors.into_iter().flatten().collect();
        let write = vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(desc.blends)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .color_write_mask(vk::ColorComponentFlags::RGBA);
        let writes = vec![write; colors.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colors)
            .depth_attachment_format(formats.depth.unwrap_or_default());
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(self.layout())
            .push_next(&mut formats);
        // SAFETY: the shaders were written for this layout, and for each other.
        let made = unsafe {
            self.gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
        };
        Ok(made.map_err(|(_, error)| error)?[0])
    }
}

fn stage(
    compiled: Compiled,
    module: &Owned<vk::ShaderModule>,
) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default()
        .stage(compiled.shader.stage)
        .module(module.handle)
        .name(c"main")
}
