//! Graphics pipelines with reversed depth and no vertex buffers.

use ash::vk;

use super::{Device, Result};

/// How a pipeline treats triangles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Surfaces {
    OneSided,
    DoubleSided,
    /// One-sided, mixed with what is behind by alpha, and leaving depth alone.
    Blended,
}

impl Device {
    /// Its push constants, if it has any, are the vertex shader's.
    pub fn pipeline_layout(
        &self,
        sets: &[vk::DescriptorSetLayout],
        constant_bytes: u32,
    ) -> Result<vk::PipelineLayout> {
        let stage_flags = vk::ShaderStageFlags::VERTEX;
        let constants = vk::PushConstantRange { stage_flags, offset: 0, size: constant_bytes };
        let constants = (constant_bytes > 0).then_some(constants);
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(sets)
            .push_constant_ranges(constants.as_slice());
        // SAFETY: the set layouts are this device's.
        unsafe {
            let layout = self.create_pipeline_layout(&info, None)?;
            Ok(self.keep(layout, ash::Device::destroy_pipeline_layout))
        }
    }

    pub fn pipeline(
        &self,
        layout: vk::PipelineLayout,
        [vertex, fragment]: [vk::ShaderModule; 2],
        [color, depth]: [vk::Format; 2],
        surfaces: Surfaces,
    ) -> Result<vk::Pipeline> {
        let stage = vk::PipelineShaderStageCreateInfo::default().name(c"main");
        let stages = [
            stage.stage(vk::ShaderStageFlags::VERTEX).module(vertex),
            stage.stage(vk::ShaderStageFlags::FRAGMENT).module(fragment),
        ];
        let no_vertices = vk::PipelineVertexInputStateCreateInfo::default();
        let triangles = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let one_viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(match surfaces {
                Surfaces::DoubleSided => vk::CullModeFlags::NONE,
                Surfaces::OneSided | Surfaces::Blended => vk::CullModeFlags::BACK,
            })
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0);
        let one_sample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let nearer = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(surfaces != Surfaces::Blended)
            .depth_compare_op(vk::CompareOp::GREATER);
        let over = [vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(surfaces == Surfaces::Blended)
            .src_color_blend_factor(vk::BlendFactor::SRC_ALPHA)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE)
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&over);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let colors = [color];
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colors)
            .depth_attachment_format(depth);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&no_vertices)
            .input_assembly_state(&triangles)
            .viewport_state(&one_viewport)
            .rasterization_state(&raster)
            .multisample_state(&one_sample)
            .depth_stencil_state(&nearer)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout)
            .push_next(&mut formats);
        // SAFETY: the shaders and the layout are this device's.
        unsafe {
            let made = self.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
            Ok(self.keep(made.map_err(|(_, error)| error)?[0], ash::Device::destroy_pipeline))
        }
    }
}
