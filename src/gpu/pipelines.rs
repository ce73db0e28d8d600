//! Embedded shaders, and pipelines that are made when first used.

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

use ash::vk;

use super::{DEPTH_FORMAT, Gpu, Owned, SetLayout};
use crate::error::Result;
use crate::layout::Pass;

/// One constant for each file in `shaders/`.
pub(crate) mod shaders {
    use super::Shader;
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

/// The macros to compile a shader with. A shader ignores those that it does not list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub masked: bool,
    pub textured: bool,
    pub from_mesh: bool,
}

pub(crate) struct Shader {
    name: &'static str,
    stage: vk::ShaderStageFlags,
    varies: u8,
    spirv: &'static [(u8, &'static [u8])],
}

/// A shader in one of its variants.
#[derive(Clone, Copy)]
pub(crate) struct Compiled {
    shader: &'static Shader,
    bits: u8,
}

impl Shader {
    pub fn with(&'static self, variant: Variant) -> Compiled {
        let Variant { masked, textured, from_mesh } = variant;
        let bits = u8::from(masked) | u8::from(textured) << 1 | u8::from(from_mesh) << 2;
        Compiled { shader: self, bits: bits & self.varies }
    }
}

impl Compiled {
    fn key(self) -> (&'static str, u8) {
        (self.shader.name, self.bits)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum DepthUse {
    /// Keeps what is nearer, and writes its depth.
    Nearer,
    /// Keeps what a prepass found nearest.
    Equal,
    /// Passes what is not behind, and writes nothing.
    Probe,
    /// Neither tests nor writes.
    Ignored,
}

#[derive(Clone, Copy)]
pub(crate) struct GraphicsDesc {
    /// A vertex or mesh shader.
    pub geometry: Compiled,
    pub fragment: Option<Compiled>,
    pub color: Option<vk::Format>,
    pub depth: DepthUse,
    pub double_sided: bool,
}

type ShaderKey = (&'static str, u8);

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Compute(ShaderKey),
    Graphics(ShaderKey, Option<ShaderKey>, Option<vk::Format>, DepthUse, bool),
}

pub(crate) struct Pipelines {
    gpu: Arc<Gpu>,
    made: HashMap<Key, Owned<vk::Pipeline>>,
    layout: Owned<vk::PipelineLayout>,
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
            gpu.own("every pass", unsafe { gpu.device.create_pipeline_layout(&info, None)? });
        Ok(Self { gpu: gpu.clone(), made: HashMap::new(), layout })
    }

    pub fn layout(&self) -> vk::PipelineLayout {
        self.layout.handle
    }

    pub fn compute(&mut self, shader: Compiled) -> Result<vk::Pipeline> {
        self.cached(Key::Compute(shader.key()), shader, |this| {
            let module = this.module(shader)?;
            let info = vk::ComputePipelineCreateInfo::default()
                .stage(stage(shader, &module))
                .layout(this.layout());
            // SAFETY: the shader was written for this layout.
            let made = unsafe {
                this.gpu.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
            };
            Ok(made.map_err(|(_, error)| error)?[0])
        })
    }

    pub fn graphics(&mut self, desc: &GraphicsDesc) -> Result<vk::Pipeline> {
        let GraphicsDesc { geometry, fragment, color, depth, double_sided } = *desc;
        let key =
            Key::Graphics(geometry.key(), fragment.map(Compiled::key), color, depth, double_sided);
        self.cached(key, geometry, |this| this.make_graphics(desc))
    }

    fn cached(
        &mut self,
        key: Key,
        named_for: Compiled,
        make: impl FnOnce(&Self) -> Result<vk::Pipeline>,
    ) -> Result<vk::Pipeline> {
        if let Some(pipeline) = self.made.get(&key) {
            return Ok(pipeline.handle);
        }
        let handle = make(self)?;
        self.made.insert(key, self.gpu.own(named_for.shader.name, handle));
        Ok(handle)
    }

    fn module(&self, compiled: Compiled) -> Result<Owned<vk::ShaderModule>> {
        let variant = compiled.shader.spirv.iter().find(|(bits, _)| *bits == compiled.bits);
        let words =
            variant.and_then(|(_, bytes)| ash::util::read_spv(&mut Cursor::new(bytes)).ok());
        let words = words.expect("build.rs compiles every variant");
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: shaderc made this SPIR-V for Vulkan 1.3.
        Ok(self.gpu.own(compiled.shader.name, unsafe {
            self.gpu.device.create_shader_module(&info, None)?
        }))
    }

    fn make_graphics(&self, desc: &GraphicsDesc) -> Result<vk::Pipeline> {
        let shaders = || [Some(desc.geometry), desc.fragment].into_iter().flatten();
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
        let writes_depth = desc.depth == DepthUse::Nearer;
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(desc.depth != DepthUse::Ignored)
            .depth_write_enable(writes_depth)
            .depth_compare_op(match desc.depth {
                DepthUse::Nearer => vk::CompareOp::GREATER,
                DepthUse::Equal => vk::CompareOp::EQUAL,
                DepthUse::Probe | DepthUse::Ignored => vk::CompareOp::GREATER_OR_EQUAL,
            });
        let writes = desc.color.map(|_| {
            vk::PipelineColorBlendAttachmentState::default()
                .color_write_mask(vk::ColorComponentFlags::RGBA)
        });
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(writes.as_slice());
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(desc.color.as_slice())
            .depth_attachment_format(DEPTH_FORMAT);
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
