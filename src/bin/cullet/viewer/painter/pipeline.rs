//! The panel's pipeline, and the set that gives it the glyphs.

use std::io::Cursor;
use std::mem::offset_of;
use std::slice::from_ref;

use anyhow::Result;
use cullet::ash::vk::{self, ShaderStageFlags as Stage};
use cullet::ash::{Device as Raw, util};
use cullet::glam::{UVec2, Vec2};
use egui::epaint::Vertex;

use super::objects::Objects;

const NAME: &str = "panel.vert + panel.frag";
const VERTEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/panel.vert.0.spv"));
const FRAGMENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/panel.frag.0.spv"));
const ATLAS: vk::DescriptorType = vk::DescriptorType::COMBINED_IMAGE_SAMPLER;

pub struct Pipeline {
    raw: vk::Pipeline,
    layout: vk::PipelineLayout,
    set: vk::DescriptorSet,
    objects: Objects,
}

impl Pipeline {
    pub fn new(mut objects: Objects, format: vk::Format) -> Result<Self> {
        let (set_layout, set) = atlas_set(&mut objects)?;
        let window = vk::PushConstantRange::default()
            .stage_flags(Stage::VERTEX)
            .size(size_of::<Vec2>() as u32);
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(from_ref(&set_layout))
            .push_constant_ranges(from_ref(&window));
        // SAFETY: the layouts are this device's.
        unsafe {
            let layout = objects.device.raw().create_pipeline_layout(&info, None)?;
            objects.keep(NAME, layout, Raw::destroy_pipeline_layout);
            Ok(Self { raw: build(&mut objects, layout, format)?, layout, set, objects })
        }
    }

    /// # Safety
    /// No frame is in flight, and `atlas` outlives those that draw with it.
    pub unsafe fn sample(&mut self, atlas: vk::ImageView) {
        let image = vk::DescriptorImageInfo::default()
            .image_view(atlas)
            .image_layout(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        let write = vk::WriteDescriptorSet::default()
            .dst_set(self.set)
            .descriptor_type(ATLAS)
            .image_info(from_ref(&image));
        // SAFETY: the caller's contract.
        unsafe { self.objects.device.raw().update_descriptor_sets(&[write], &[]) };
    }

    /// # Safety
    /// `commands` is recording.
    pub unsafe fn bind(&self, commands: vk::CommandBuffer, size: UVec2, pixels_per_point: f32) {
        let (device, graphics) = (self.objects.device.raw(), vk::PipelineBindPoint::GRAPHICS);
        let (pixels, points) = (size.as_vec2(), size.as_vec2() / pixels_per_point);
        let viewport = vk::Viewport::default().width(pixels.x).height(pixels.y).max_depth(1.0);
        // SAFETY: the caller's contract.
        unsafe {
            device.cmd_bind_pipeline(commands, graphics, self.raw);
            device.cmd_bind_descriptor_sets(commands, graphics, self.layout, 0, &[self.set], &[]);
            device.cmd_push_constants(
                commands,
                self.layout,
                Stage::VERTEX,
                0,
                bytemuck::bytes_of(&points),
            );
            device.cmd_set_viewport(commands, 0, &[viewport]);
        }
    }
}

fn atlas_set(objects: &mut Objects) -> Result<(vk::DescriptorSetLayout, vk::DescriptorSet)> {
    let device = objects.device.clone();
    let (raw, clamp) = (device.raw(), vk::SamplerAddressMode::CLAMP_TO_EDGE);
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(vk::Filter::LINEAR)
        .min_filter(vk::Filter::LINEAR)
        .address_mode_u(clamp)
        .address_mode_v(clamp);
    // SAFETY: each object is made from those before it.
    unsafe {
        let sampler = objects.keep(NAME, raw.create_sampler(&info, None)?, Raw::destroy_sampler);
        let binding = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(ATLAS)
            .stage_flags(Stage::FRAGMENT)
            .immutable_samplers(from_ref(&sampler));
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(from_ref(&binding));
        let layout = raw.create_descriptor_set_layout(&info, None)?;
        objects.keep(NAME, layout, Raw::destroy_descriptor_set_layout);
        let sizes = [vk::DescriptorPoolSize { ty: ATLAS, descriptor_count: 1 }];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool = objects.keep(
            NAME,
            raw.create_descriptor_pool(&info, None)?,
            Raw::destroy_descriptor_pool,
        );
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool)
            .set_layouts(from_ref(&layout));
        Ok((layout, device.named(NAME, raw.allocate_descriptor_sets(&info)?[0])))
    }
}

/// # Safety
/// `layout` is the device's, and fits the shaders.
unsafe fn build(
    objects: &mut Objects,
    layout: vk::PipelineLayout,
    format: vk::Format,
) -> Result<vk::Pipeline> {
    let mut stage = |name, stage, spirv| -> Result<_> {
        let code = util::read_spv(&mut Cursor::new(spirv))?;
        let info = vk::ShaderModuleCreateInfo::default().code(&code);
        // SAFETY: the build compiled it for Vulkan 1.3.
        let module = unsafe {
            let module = objects.device.raw().create_shader_module(&info, None)?;
            objects.keep(name, module, Raw::destroy_shader_module)
        };
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    };
    let stages = [
        stage("panel.vert", Stage::VERTEX, VERTEX)?,
        stage("panel.frag", Stage::FRAGMENT, FRAGMENT)?,
    ];
    let buffer = vk::VertexInputBindingDescription::default().stride(size_of::<Vertex>() as u32);
    let attributes = [
        (0, vk::Format::R32G32_SFLOAT, offset_of!(Vertex, pos)),
        (1, vk::Format::R32G32_SFLOAT, offset_of!(Vertex, uv)),
        (2, vk::Format::R8G8B8A8_UNORM, offset_of!(Vertex, color)),
    ];
    let attributes = attributes.map(|(location, format, offset)| {
        vk::VertexInputAttributeDescription { location, binding: 0, format, offset: offset as u32 }
    });
    let vertices = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(from_ref(&buffer))
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let premultiplied = vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(true)
        .src_color_blend_factor(vk::BlendFactor::ONE)
        .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .dst_alpha_blend_factor(vk::BlendFactor::ONE)
        .color_write_mask(vk::ColorComponentFlags::RGBA);
    let blend =
        vk::PipelineColorBlendStateCreateInfo::default().attachments(from_ref(&premultiplied));
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    let mut formats =
        vk::PipelineRenderingCreateInfo::default().color_attachment_formats(from_ref(&format));
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&vertices)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(layout)
        .push_next(&mut formats);
    // SAFETY: the caller's contract.
    unsafe {
        let made = objects.device.raw().create_graphics_pipelines(
            vk::PipelineCache::null(),
            &[info],
            None,
        );
        Ok(objects.keep(NAME, made.map_err(|(_, error)| error)?[0], Raw::destroy_pipeline))
    }
}
