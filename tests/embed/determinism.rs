//! With `Settings::deterministic`, a frame's buffers depend on nothing but what it draws.

use ash::vk;
use cullet::renderer::{Counts, DrawList, GpuScene, View};
use cullet::scene::Instance;

use crate::culling::{Studio, in_studio};
use crate::host::{Buffer, Frame};
use crate::render_rig::{only, perspective};
use crate::shapes::{ball, lattice, placed};
use crate::yard::{self, SIZE, camera};

/// Copies the list's buffers out, and zeroes them so that the next frame inherits nothing.
fn take_buffers(frame: &Frame, list: &DrawList) -> [Buffer; 3] {
    let (device, commands) = (frame.device, frame.recording.command_buffer);
    [list.draws, list.counts, list.indices].map(|from| {
        let copy = Buffer::new(device, from.range as usize).unwrap();
        let whole = [vk::BufferCopy::default().size(from.range)];
        // SAFETY: the frame is recording, both buffers have that size, and all draws are over.
        unsafe {
            frame.barrier();
            device.cmd_copy_buffer(commands, from.buffer, copy.handle, &whole);
            frame.barrier();
            device.cmd_fill_buffer(commands, from.buffer, 0, vk::WHOLE_SIZE, 0);
        }
        copy
    })
}

/// The yard, with enough balls behind it for many workgroups and draws. They come in batches with a
/// frame after each, so they are not grouped as they would be together.
fn crowded_yard(studio: &mut Studio) -> GpuScene {
    let mut world = yard::glazed();
    let material = world.double_sided().material;
    let mesh = world.source.add_mesh(ball(6, 0.0));
    let mut scene = studio.rig.upload(&world.build());
    let crowd = lattice(12, 4).map(|place| {
        let middle = [place.x * 0.5, place.y * 0.3 + 1.0, place.z - 5.0];
        Instance { mesh, material, world_from_mesh: placed(middle, [0.12; 3]) }
    });
    let mut view = View::new(SIZE);
    for batch in crowd.collect::<Vec<_>>().chunks(192) {
        scene.add_instances(batch).unwrap();
        studio.submit(&mut view, (&scene, camera()), |_, _| ());
    }
    scene
}

/// The draws, counts and indices of a new view's second frame. The first is from nearby, so that
/// both phases have work.
fn cull(studio: &mut Studio, scene: &GpuScene) -> ([Vec<u8>; 3], Counts) {
    let take = |frame: &Frame, lists: [DrawList; 2]| (take_buffers(frame, &lists[1]), lists);
    let mut view = View::new(SIZE);
    let _in_use = studio.submit(&mut view, (scene, perspective([-0.3, 0.6, 5.0], [0.0; 3])), take);
    let (copies, lists) = studio.submit(&mut view, (scene, camera()), take);
    let totals = studio.rig.finish().pop().unwrap().counts;
    let [draws, counts, indices] = copies.map(|copy| copy.read());
    // The rest of that buffer is scratch, such as each workgroup's share of the totals.
    let classes = lists.iter().flat_map(|list| &list.classes);
    let places = classes.map(|class| (class.count_offset, size_of::<u32>()));
    let blended = lists[1].blended_offset.map(|at| (at, size_of::<vk::DrawIndirectCommand>()));
    let counts = places.chain(blended).flat_map(|(at, bytes)| &counts[at as usize..][..bytes]);
    ([draws, counts.copied().collect(), indices], totals)
}

#[test]
fn culling_again_gives_the_same_bytes() {
    in_studio(|studio| {
        studio.rig.settings.deterministic = true;
        let scene = crowded_yard(studio);
        let (first, totals @ Counts { clusters, .. }) = cull(studio, &scene);
        assert!(clusters.kept_early > 128 && clusters.kept_late > 0, "{clusters:?}");
        assert!(first.iter().all(|bytes| bytes.iter().any(|&byte| byte != 0)));
        for _ in 0..3 {
            let (again, totals_again) = cull(studio, &scene);
            assert_eq!(totals_again, totals);
            for (nth, name) in ["draws", "counts", "indices"].into_iter().enumerate() {
                assert!(again[nth] == first[nth], "the {name} differ");
            }
        }
    });
}

/// A device with few threads seldom races, so this has clusters arrive in another order by design.
#[test]
fn the_order_in_which_clusters_are_found_does_not_matter() {
    in_studio(|studio| {
        // Occlusion would share clusters between the phases by their groups.
        studio.rig.settings.culls = only("frustum,cone,triangle");
        for deterministic in [false, true] {
            studio.rig.settings.deterministic = deterministic;
            let mut scene = crowded_yard(studio);
            let ([draws, _, indices], _) = cull(studio, &scene);
            scene.regroup();
            let ([later_draws, _, later_indices], _) = cull(studio, &scene);
            assert_eq!(draws == later_draws && indices == later_indices, deterministic);
        }
    });
}
