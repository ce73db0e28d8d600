//! A host's compute shader reads the visibility buffer through `cullet_hit`.

use ash::vk;
use cullet::glam::{Vec3, Vec4};
use cullet::renderer::{Raster, Show, View};
use shaderc::ShaderKind;

use crate::host::{Buffer, Result};
use crate::rig::{PLAIN, Rig, on_every_path, target_of};
use crate::sharing::SLAB;
use crate::yard::{self, SIZE, camera};

/// It runs over one row more than the view has.
const READ_HITS: &str = r#"#version 460
#include "cullet.glsl"

struct Found { vec4 color; vec3 position; uint instance; uint material; };
layout(set = 2, binding = 0) writeonly buffer AllFound { Found found[]; };

void main() {
    CulletHit hit;
    uint at = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    found[at].instance = ~0u;
    if (cullet_hit(ivec2(gl_WorkGroupID.xy), hit)) {
        found[at] = Found(cullet_base_color(hit), hit.surface.position, hit.instance, hit.material);
    }
}"#;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Found {
    color: Vec4,
    position: Vec3,
    instance: u32,
    material: u32,
    padding: [u32; 3],
}

struct Reader {
    pipeline: vk::Pipeline,
    layout: vk::PipelineLayout,
    set: vk::DescriptorSet,
    found: Buffer,
}

impl Reader {
    fn new(Rig { device, renderer, .. }: &Rig) -> Result<Self> {
        let found = Buffer::new(device, (SIZE.x * (SIZE.y + 1)) as usize * size_of::<Found>())?;
        let (kind, stage) = (vk::DescriptorType::STORAGE_BUFFER, vk::ShaderStageFlags::COMPUTE);
        let bindings = [vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(kind)
            .descriptor_count(1)
            .stage_flags(stage)];
        let sizes = [vk::DescriptorPoolSize { ty: kind, descriptor_count: 1 }];
        let whole =
            [vk::DescriptorBufferInfo::default().buffer(found.handle).range(vk::WHOLE_SIZE)];
        let module = device.shader(ShaderKind::Compute, READ_HITS, &[])?;
        let shader =
            vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main");
        // SAFETY: everything is this device's, and the pool is sized for the one set.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let own = device.create_descriptor_set_layout(&info, None)?;
            let own = [device.keep(own, ash::Device::destroy_descriptor_set_layout)];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None)?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(device.keep(pool, ash::Device::destroy_descriptor_pool))
                .set_layouts(&own);
            let set = device.allocate_descriptor_sets(&info)?[0];
            let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(kind);
            device.update_descriptor_sets(&[write.buffer_info(&whole)], &[]);

            let layout =
                device.pipeline_layout(&[&renderer.set_layouts()[..], &own].concat(), 0)?;
            let info = vk::ComputePipelineCreateInfo::default().stage(shader).layout(layout);
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            let pipeline = made.map_err(|(_, error)| error)?[0];
            let pipeline = device.keep(pipeline, ash::Device::destroy_pipeline);
            Ok(Self { pipeline, layout, set, found })
        }
    }

    /// For each pixel of the view's last frame.
    fn read(&self, rig: &mut Rig, view: &View) -> Vec<Option<Found>> {
        let [frame_set, scene_set] = view.images().unwrap().sets;
        let submitted = rig.queue.submit(|frame| {
            let (device, commands) = (frame.device, frame.recording.command_buffer);
            let (point, sets) = (vk::PipelineBindPoint::COMPUTE, [frame_set, scene_set, self.set]);
            // SAFETY: the frame is recording, and the view keeps its sets until this has finished.
            unsafe {
                device.cmd_bind_pipeline(commands, point, self.pipeline);
                device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &sets, &[]);
                device.cmd_dispatch(commands, SIZE.x, SIZE.y + 1, 1);
            }
            frame.barrier();
            Ok(())
        });
        submitted.unwrap();
        rig.finish();
        let all = bytemuck::pod_collect_to_vec::<_, Found>(&self.found.read()).into_iter();
        let mut hits: Vec<_> = all.map(|hit| (hit.instance != u32::MAX).then_some(hit)).collect();
        let outside = hits.split_off(SIZE.element_product() as usize);
        assert!(outside.iter().all(Option::is_none));
        hits
    }
}

#[test]
fn hits_name_the_surface_at_each_pixel() {
    let (yard, mut reader) = (yard::glazed().build(), None);
    on_every_path(|rig| {
        let reader = reader.get_or_insert_with(|| Reader::new(rig).unwrap());
        let expected = rig.expected(&yard, camera(), View::new(SIZE).with_instance_ids());
        rig.settings.show = Show::DepthOnly;
        let (scene, mut view) = (rig.upload(&yard), View::new(SIZE));
        let shot = rig.shot(&scene, camera());
        // SAFETY: the queue keeps the contract of `Recording`.
        rig.call(|renderer, at| unsafe { renderer.record(at, &mut view, &shot) }).unwrap();
        let hits = reader.read(rig, &view);
        if rig.settings.raster == Raster::Indirect {
            return assert!(hits.iter().all(Option::is_none), "this path has no visibility buffer");
        }

        let instances: Vec<_> = hits.iter().map(|hit| hit.map(|hit| hit.instance)).collect();
        assert!(instances == expected.instances && instances.contains(&Some(yard::WALL)));
        let hits = hits.iter().zip(expected.distances());
        for (hit, distance) in hits.filter_map(|(hit, distance)| Some(((*hit)?, distance))) {
            let along = hit.position.dot(camera().forward().as_vec3());
            assert!((along - distance).abs() < 0.01 * distance, "{along} is not {distance}");
            let material = yard.instances()[hit.instance as usize].material.index();
            assert_eq!(hit.material as usize, material);
            let material = &yard.materials()[material];
            if material.base_color_texture.is_none() {
                assert!(hit.color.abs_diff_eq(material.base_color, 1e-5));
            }
        }
    });
}

#[test]
fn there_is_no_hit_where_the_host_is_nearer() {
    let (yard, mut reader) = (yard::solid().build(), None);
    on_every_path(|rig| {
        if rig.settings.raster == Raster::Indirect {
            return;
        }
        let reader = reader.get_or_insert_with(|| Reader::new(rig).unwrap());
        let alone = rig.expected(&yard, camera(), View::new(SIZE).with_instance_ids());
        let (scene, canvas, mut view) =
            (rig.upload(&yard), rig.canvas(PLAIN, SIZE), View::new(SIZE));
        rig.draw_first(&canvas, camera(), &[SLAB]);
        let host = rig.depths(&canvas.depth);
        rig.draw_to(&mut view, &rig.shot(&scene, camera()), &target_of(&canvas, true)).unwrap();
        let seen = |at: usize| alone.instances[at].filter(|_| alone.depth[at] > host[at]);
        let expected: Vec<_> = (0..host.len()).map(seen).collect();
        let hits = reader.read(rig, &view).into_iter().map(|hit| hit.map(|hit| hit.instance));
        assert!(hits.eq(expected.iter().copied()) && expected != alone.instances);
    });
}
