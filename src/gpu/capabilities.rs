//! What cullet needs of a device, and what it uses if it is there.

use std::ffi::CStr;

use ash::{ext, vk};

use super::DEPTH_FORMAT;
use crate::error::{Error, Result};

/// What a device can do, among the things that matter to cullet.
#[derive(Clone, Debug)]
pub struct Capabilities {
    /// The driver's name for the device.
    pub name: String,
    /// Discrete, integrated, a CPU and so on.
    pub device_type: vk::PhysicalDeviceType,
    /// Whether it has 64-bit buffer atomics, which the compute rasteriser needs.
    pub compute_raster: bool,
    /// Whether it has mesh shaders.
    pub mesh_shaders: bool,
    /// Whether it can count fragment-shader invocations.
    pub pipeline_statistics: bool,
    /// Whether its occlusion queries can count samples exactly.
    pub exact_sample_counts: bool,
    /// Whether textures are filtered anisotropically.
    pub anisotropy: bool,
    /// Whether textures are bound as update-after-bind. That is for a device that allows few
    /// otherwise, and `limits` then has the numbers for such descriptors.
    pub textures_update_after_bind: bool,
    /// Its limits, as they bear on cullet. Lowering one makes cullet keep to it.
    pub limits: vk::PhysicalDeviceLimits,
}

/// The features and extensions to create a device with, so that cullet can draw with it.
#[derive(Clone, Debug)]
pub struct Requirements {
    /// What the device can do once they are enabled.
    pub capabilities: Capabilities,
    features: DeviceFeatures,
    /// Each turns on one of them.
    switches: Vec<fn(&mut DeviceFeatures)>,
}

/// The feature structs that cullet needs something from, as a host fills them in for its device.
#[derive(Clone, Debug, Default)]
pub struct DeviceFeatures {
    /// Vulkan 1.0's.
    pub core: vk::PhysicalDeviceFeatures,
    /// Vulkan 1.2's.
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    /// Vulkan 1.3's.
    pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
    /// `VK_EXT_mesh_shader`'s.
    pub mesh: vk::PhysicalDeviceMeshShaderFeaturesEXT<'static>,
}

impl DeviceFeatures {
    /// Adds them to `info`, which must not have any of these structs already.
    pub fn enable<'a>(&'a mut self, info: vk::DeviceCreateInfo<'a>) -> vk::DeviceCreateInfo<'a> {
        let Self { core, v12, v13, mesh } = self;
        let info = info.enabled_features(core).push_next(v12).push_next(v13);
        if mesh.mesh_shader == vk::TRUE { info.push_next(mesh) } else { info }
    }
}

/// Adds the listed features to `$switches` if `$offered` has them all, else names the rest.
macro_rules! enable {
    ($switches:ident from $offered:ident: $($set:ident.$feature:ident),+) => {{
        let mut missing = Vec::new();
        $(if $offered.$set.$feature == vk::FALSE { missing.push(stringify!($feature)); })+
        if missing.is_empty() {
            $($switches.push(|features| features.$set.$feature = vk::TRUE);)+
        }
        missing
    }};
}

/// How many storage buffers all pipelines can reach.
const STORAGE_BUFFERS: u32 = 26;
/// The storage buffers and attachments of the fullest colour pass.
const FRAGMENT_RESOURCES: u32 = 9;
/// The size of the largest workgroup, which builds the pyramid.
const WORKGROUP_INVOCATIONS: u32 = 256;

impl Requirements {
    /// Asks `physical_device` what it offers.
    ///
    /// # Errors
    /// [`Error::Unsupported`], naming everything that the device lacks.
    ///
    /// # Safety
    /// `physical_device` belongs to `instance`, which was created for Vulkan 1.3 or later.
    pub unsafe fn of(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
    ) -> Result<Self> {
        // SAFETY: the caller's contract.
        let properties = unsafe { instance.get_physical_device_properties(physical_device) };
        let name =
            properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned();
        let lacks = |what: &str| Error::Unsupported(format!("{name} lacks {what}"));
        // RenderDoc, which signs the cache ID, says 1.2 of a device whose buffer addresses it could
        // not replay. cullet uses none. A device that really is 1.2 has no 1.3 features below.
        let is_under_renderdoc = properties.pipeline_cache_uuid.starts_with(b"rdoc");
        let least = if is_under_renderdoc { vk::API_VERSION_1_2 } else { vk::API_VERSION_1_3 };
        if properties.api_version < least {
            return Err(lacks("Vulkan 1.3"));
        }
        // SAFETY: the caller's contract, and the device has Vulkan 1.3.
        let (offered, v11, v12, v13) = unsafe { query(instance, physical_device)? };

        let mut switches: Vec<fn(&mut DeviceFeatures)> = Vec::new();
        let mut missing = enable!(switches from offered:
            core.multi_draw_indirect,
            core.draw_indirect_first_instance,
            core.full_draw_index_uint32,
            core.shader_storage_image_write_without_format,
            v12.draw_indirect_count,
            v12.runtime_descriptor_array,
            v12.descriptor_binding_partially_bound,
            v12.descriptor_binding_variable_descriptor_count,
            v12.shader_sampled_image_array_non_uniform_indexing,
            v13.dynamic_rendering,
            v13.synchronization2,
            v13.maintenance4,
            v13.shader_demote_to_helper_invocation,
            v13.shader_terminate_invocation
        );
        let mut limits = properties.limits;
        // Buffers are bound whole, and each is one allocation.
        let most_bytes = v11.max_memory_allocation_size.min(v13.max_buffer_size);
        limits.max_storage_buffer_range =
            most_bytes.min(limits.max_storage_buffer_range.into()) as u32;
        // Every attachment is an image.
        for side in [&mut limits.max_framebuffer_width, &mut limits.max_framebuffer_height] {
            *side = limits.max_image_dimension2_d.min(*side);
        }
        let operations = vk::SubgroupFeatureFlags::ARITHMETIC | vk::SubgroupFeatureFlags::BALLOT;
        // SAFETY: the caller's contract.
        let depth = unsafe {
            instance.get_physical_device_format_properties(physical_device, DEPTH_FORMAT)
        };
        let attachment = vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT;
        let storage_buffers = limits
            .max_per_stage_descriptor_storage_buffers
            .min(limits.max_descriptor_set_storage_buffers);
        let invocations =
            limits.max_compute_work_group_size[0].min(limits.max_compute_work_group_invocations);
        let others = [
            (depth.optimal_tiling_features.contains(attachment), "D32_SFLOAT depth attachments"),
            (
                v11.subgroup_supported_operations.contains(operations),
                "subgroup arithmetic and ballot",
            ),
            (storage_buffers >= STORAGE_BUFFERS, "26 storage buffers a stage and layout"),
            (
                limits.max_fragment_combined_output_resources >= FRAGMENT_RESOURCES,
                "9 buffers and attachments a fragment shader",
            ),
            (invocations >= WORKGROUP_INVOCATIONS, "workgroups of 256"),
            (limits.timestamp_compute_and_graphics == vk::TRUE, "timestamp_compute_and_graphics"),
        ];
        missing.extend(others.iter().filter(|(has, _)| !has).map(|(_, what)| what));
        if !missing.is_empty() {
            return Err(lacks(&missing.join(", ")));
        }

        let is_cpu = properties.device_type == vk::PhysicalDeviceType::CPU;
        let compute_raster =
            enable!(switches from offered: core.shader_int64, v12.shader_buffer_int64_atomics);
        let after_bind =
            enable!(switches from offered: v12.descriptor_binding_sampled_image_update_after_bind);
        let capabilities = Capabilities {
            device_type: properties.device_type,
            compute_raster: compute_raster.is_empty(),
            mesh_shaders: v11.subgroup_supported_stages.contains(vk::ShaderStageFlags::MESH_EXT)
                && enable!(switches from offered: mesh.mesh_shader, core.vertex_pipeline_stores_and_atomics).is_empty(),
            pipeline_statistics: enable!(switches from offered: core.pipeline_statistics_query).is_empty(),
            exact_sample_counts: enable!(switches from offered: core.occlusion_query_precise).is_empty(),
            // In software it costs several times the rest of the frame.
            anisotropy: !is_cpu && enable!(switches from offered: core.sampler_anisotropy).is_empty(),
            textures_update_after_bind: after_bind.is_empty() && raise_texture_limits(&mut limits, &v12),
            limits,
            name,
        };
        Ok(Self { capabilities, features: DeviceFeatures::default(), switches })
    }

    /// The device extensions to enable.
    pub fn extensions(&self) -> Vec<&'static CStr> {
        self.capabilities.mesh_shaders.then_some(ext::mesh_shader::NAME).into_iter().collect()
    }

    /// Turns on what cullet needs among the host's own features, and turns nothing off.
    pub fn add_features(&self, features: &mut DeviceFeatures) {
        self.switches.iter().for_each(|switch| switch(features));
    }

    /// For a host with no features of its own: adds cullet's to `info`.
    pub fn enable_features<'a>(
        &'a mut self,
        info: vk::DeviceCreateInfo<'a>,
    ) -> vk::DeviceCreateInfo<'a> {
        self.switches.iter().for_each(|switch| switch(&mut self.features));
        self.features.enable(info)
    }
}

/// Where few textures can be bound, takes the limits for update-after-bind, and says so.
fn raise_texture_limits(
    limits: &mut vk::PhysicalDeviceLimits,
    v12: &vk::PhysicalDeviceVulkan12Properties,
) -> bool {
    const FEW: u32 = 4096;
    let pairs = [
        (
            &mut limits.max_per_stage_descriptor_samplers,
            v12.max_per_stage_descriptor_update_after_bind_samplers,
        ),
        (
            &mut limits.max_per_stage_descriptor_sampled_images,
            v12.max_per_stage_descriptor_update_after_bind_sampled_images,
        ),
        (
            &mut limits.max_descriptor_set_samplers,
            v12.max_descriptor_set_update_after_bind_samplers,
        ),
        (
            &mut limits.max_descriptor_set_sampled_images,
            v12.max_descriptor_set_update_after_bind_sampled_images,
        ),
        (&mut limits.max_per_stage_resources, v12.max_per_stage_update_after_bind_resources),
    ];
    let gains = pairs.iter().any(|(plain, raised)| **plain < FEW.min(*raised));
    if gains {
        pairs.into_iter().for_each(|(plain, raised)| *plain = raised);
    }
    gains
}

/// # Safety
/// `device` belongs to `instance`, and both have Vulkan 1.3.
unsafe fn query(
    instance: &ash::Instance,
    device: vk::PhysicalDevice,
) -> Result<(
    DeviceFeatures,
    vk::PhysicalDeviceVulkan11Properties<'static>,
    vk::PhysicalDeviceVulkan12Properties<'static>,
    vk::PhysicalDeviceVulkan13Properties<'static>,
)> {
    // SAFETY: the caller's contract.
    let extensions = unsafe { instance.enumerate_device_extension_properties(device)? };
    let mut offered = DeviceFeatures::default();
    let mut chain = vk::PhysicalDeviceFeatures2::default()
        .push_next(&mut offered.v12)
        .push_next(&mut offered.v13);
    if extensions.iter().any(|e| e.extension_name_as_c_str() == Ok(ext::mesh_shader::NAME)) {
        chain = chain.push_next(&mut offered.mesh);
    }
    let mut v11 = vk::PhysicalDeviceVulkan11Properties::default();
    let mut v12 = vk::PhysicalDeviceVulkan12Properties::default();
    let mut v13 = vk::PhysicalDeviceVulkan13Properties::default();
    // SAFETY: the caller's contract; the chains name only what the device knows.
    unsafe {
        instance.get_physical_device_features2(device, &mut chain);
        let mut properties = vk::PhysicalDeviceProperties2::default()
            .push_next(&mut v11)
            .push_next(&mut v12)
            .push_next(&mut v13);
        instance.get_physical_device_properties2(device, &mut properties);
    }
    offered.core = chain.features;
    Ok((offered, v11, v12, v13))
}
