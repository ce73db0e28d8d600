//! Levels of detail save triangles, and open no holes.

use cullet::glam::{DAffine3, DVec3, UVec2, Vec2, Vec3};
use cullet::mesh::{Mesh, SourceMesh};
use cullet::renderer::{Picture, View};
use cullet::scene::Material;

use crate::rig::*;
use crate::shapes::*;

fn hills(at: Vec2) -> Vec3 {
    at.extend(0.04 * (at.x * 23.0).sin() * (at.y * 17.0).cos())
}

#[test]
fn no_crack_opens_between_clusters_or_materials() {
    // An island with another material around it, whose shared border is no outline of either.
    let whole = sheet(192, |uv| hills(uv * 2.0 - 1.0));
    let is_island =
        |triangle: &[u32; 3]| whole.positions()[triangle[0] as usize].truncate().length() < 0.3;
    let (island, sea): (Vec<_>, Vec<_>) =
        whole.triangles().iter().partition(|triangle| is_island(triangle));
    let mut world = World::new();
    for (triangles, green) in [(island, 1.0), (sea, 0.2)] {
        world.paint(Material { base_color: [0.2, green, 0.2, 1.0].into(), ..Material::default() });
        world.add(
            SourceMesh::new(whole.positions().to_vec(), triangles).unwrap(),
            [DAffine3::IDENTITY],
        );
    }
    let scene = world.build();
    on_every_path(|path| {
        let (scene, mut drawn) = (path.upload(&scene), Vec::new());
        // A larger error stands for a larger distance, with the cracks magnified.
        for error in [0.5, 1.0, 3.0, 8.0, 20.0] {
            path.settings.lod_error_px = allowing(error, UVec2::splat(300));
            let camera = perspective([0.1, -0.2, 1.3], [0.0; 3]);
            let (picture, counts) =
                path.check_frame(&mut View::new(UVec2::splat(300)), &scene, camera);
            assert_eq!(drawn_pixels(&picture), 300 * 300, "at {error} px");
            drawn.push(counts.triangles.total());
        }
        assert!(drawn[4] * 4 < drawn[0], "{drawn:?}");
    });
}

#[test]
fn instances_of_one_tile_stay_joined() {
    let tile = sheet(48, |uv| {
        uv.extend(0.05 * (uv.x.fract() * 18.85).sin() + 0.05 * (uv.y.fract() * 12.566).sin())
    });
    let scene = World::new().add(tile, lattice(16, 1).map(DAffine3::from_translation)).build();
    on_every_path(|path| {
        path.settings.lod_error_px = allowing(2.0, UVec2::splat(200));
        let (picture, counts) = path.check_flight(
            &scene,
            [perspective([0.3, -2.0, 7.0], [0.3, 0.0, 0.0])],
            UVec2::splat(200),
        );
        assert_eq!(drawn_pixels(&picture), 200 * 200);
        assert!(counts.triangles.total() < counts.instances.kept() * 48 * 48, "{counts:?}");
    });
}

#[test]
fn a_sheet_with_its_faces_doubled_keeps_its_outline_and_its_sides() {
    // The back's cells are cut along the other diagonal, so no triangle has an exact twin.
    let sides =
        [1.0, -1.0].map(|x| sheet(40, |uv| ((uv * 2.0 - 1.0) * Vec2::new(x, 1.0)).extend(0.0)));
    let corners = sides.iter().flat_map(corners_of);
    let normals = [1.0, -1.0].into_iter().flat_map(|z| vec![Vec3::new(0.1, 0.0, z); 40 * 40 * 6]);
    let scene = World::new()
        .add(soup(corners.collect()).with_normals(normals.collect()).unwrap(), [DAffine3::IDENTITY])
        .build();
    on_every_path(|path| {
        let [full, simplified] = [0.0, 1.0].map(|error| {
            path.settings.lod_error_px = allowing(error, SIZE);
            path.render(&scene, perspective([1.0, 1.0, 4.0], [0.0; 3]), SIZE)
        });
        assert_eq!(
            (simplified.lod_outliers(&full), share_of_other_colors(&simplified, &full, 8)),
            (0.0, 0.0)
        );
    });
}

#[test]
fn a_flat_shaded_ball_with_split_vertices_simplifies() {
    let corners = corners_of(&ball(100, 0.0));
    let faces = corners.chunks(3).flat_map(|c| [(c[1] - c[0]).cross(c[2] - c[0]); 3]);
    // Normals that are flat, and normals that are split but not quite flat.
    for tilt in [0.0, 0.05] {
        let normals =
            faces.clone().map(|normal| normal.normalize_or_zero() + Vec3::X * tilt).collect();
        let scene = World::new()
            .add(soup(corners.clone()).with_normals(normals).unwrap(), [DAffine3::IDENTITY])
            .build();
        on_every_path(|path| {
            let camera = perspective([0.0, 0.0, 12.0], [0.0; 3]);
            let full = path.render(&scene, camera, SIZE);
            path.settings.lod_error_px = allowing(1.0, SIZE);
            let (picture, counts) = path.check_flight(&scene, [camera], SIZE);
            assert!(counts.triangles.total() < 1000, "{counts:?}");
            assert_eq!(picture.lod_outliers(&full), 0.0);
        });
    }
}

#[test]
fn ten_thousand_leaves_keep_their_coverage_at_any_distance() {
    let leaf = |(nth, place): (usize, DVec3)| {
        let jitter =
            Vec3::new((nth * 37 % 101) as f32, (nth * 53 % 97) as f32, (nth * 11 % 89) as f32)
                / 200.0;
        [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]
            .map(|c| place.as_vec3() + jitter + UVec2::from(c).as_vec2().extend(0.0) * 0.6)
    };
    let scene = World::new()
        .add(soup(lattice(100, 1).enumerate().flat_map(leaf).collect()), [DAffine3::IDENTITY])
        .build();
    on_every_path(|path| {
        let scene = path.upload(&scene);
        for distance in [100.0, 200.0, 400.0, 800.0] {
            let [full, simplified] = [0.0, 1.0].map(|error| {
                path.settings.lod_error_px = allowing(error, SIZE);
                drawn_pixels(
                    &path
                        .render_in(
                            &mut View::new(SIZE),
                            &scene,
                            perspective([0.0, 0.0, distance], [0.0; 3]),
                        )
                        .0,
                )
            });
            assert!(
                full > 30 && simplified.abs_diff(full) * 10 <= full,
                "{simplified} of {full} pixels at {distance}"
            );
        }
    });
}

#[test]
fn a_crowd_of_small_outlines_keeps_the_lod_bound() {
    let turned = |place: DVec3| {
        let turn = DAffine3::from_rotation_x(place.y * 7.0 + place.z)
            * DAffine3::from_rotation_y(place.x * 5.0);
        DAffine3::from_translation(place * 2.6 + turn.x_axis)
            * turn
            * placed([0.0; 3], [1.2, 0.7, 0.5])
    };
    let scene = World::new().add(ball(40, 0.3), lattice(14, 4).map(turned)).build();
    on_every_path(|path| {
        let (scene, mut view) = (path.upload(&scene), View::new(UVec2::splat(240)));
        let [(simplified, few), (full, all)] = [1.0, 0.0].map(|error| {
            path.settings.lod_error_px = allowing(error, view.size);
            path.render_in(&mut view, &scene, perspective([3.0, 2.0, 36.0], [0.0; 3]))
        });
        assert!(
            simplified.lod_outliers(&full) <= Picture::MOST_LOD_OUTLIERS,
            "{}",
            simplified.lod_outliers(&full)
        );
        assert!(few.counts.triangles.total() * 5 < all.counts.triangles.total());

        path.settings.lod_error_px = allowing(30.0, view.size);
        let crude = path.render_in(&mut view, &scene, perspective([3.0, 2.0, 36.0], [0.0; 3])).0;
        assert!(crude.lod_outliers(&full) > Picture::MOST_LOD_OUTLIERS, "the measure notices");
    });
}

#[test]
fn a_small_picture_of_thin_posts_keeps_the_lod_bound() {
    let post = |place: DVec3| {
        DAffine3::from_translation(place * DVec3::new(1.13, 2.5, 3.0))
            * DAffine3::from_rotation_z(place.x * 0.37 + place.y)
            * placed([0.0; 3], [0.05, 1.0, 0.05])
    };
    let scene = World::new().add(ball(24, 0.3), lattice(12, 1).map(post)).build();
    on_every_path(|path| {
        let (scene, mut view) = (path.upload(&scene), View::new(UVec2::splat(64)));
        let [usual, whole_pixel, full] = [1.0, allowing(1.0, view.size), 0.0].map(|error| {
            path.settings.lod_error_px = error;
            path.render_in(&mut view, &scene, perspective([0.3, 0.2, 22.0], [0.0; 3])).0
        });
        let outliers = [usual, whole_pixel].map(|picture| picture.lod_outliers(&full));
        assert_eq!(
            outliers.map(|it| it <= Picture::MOST_LOD_OUTLIERS),
            [true, false],
            "{outliers:?}"
        );
    });
}

#[test]
fn a_dense_mesh_takes_under_20_bytes_a_triangle_with_all_its_levels() {
    let mesh = Mesh::build(&ball(300, 0.1));
    assert!(mesh.level_count() > 10);
    assert!(mesh.gpu_bytes() <= 20 * mesh.triangle_count() as usize, "{} bytes", mesh.gpu_bytes());
}
