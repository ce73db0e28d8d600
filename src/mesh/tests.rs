//! Attributes survive building, as far as shaders can read them back.

use glam::{UVec2, Vec2, Vec3Swizzles, Vec4};

use super::stored::{StoredCluster, StoredVertex};
use super::{Mesh, SourceMesh};

/// The unit square, with its coordinates as UVs.
fn square(cells: u32) -> SourceMesh {
    let side = cells + 1;
    let place = |index: u32| UVec2::new(index % side, index / side).as_vec2() / cells as f32;
    let uvs: Vec<_> = (0..side * side).map(place).collect();
    let corners = (0..cells * cells).map(|cell| cell + cell / cells);
    let triangles = corners.flat_map(|v| [[v, v + 1, v + side + 1], [v, v + side + 1, v + side]]);
    let positions = uvs.iter().map(|uv| uv.extend(0.0)).collect();
    SourceMesh::new(positions, triangles.collect()).unwrap().with_uvs(uvs).unwrap()
}

fn level(mesh: &Mesh, level: usize) -> impl Iterator<Item = StoredCluster> {
    let first = level.checked_sub(1).map_or(0, |finer| mesh.levels[finer].cluster_end);
    mesh.clusters[first as usize..mesh.levels[level].cluster_end as usize]
        .iter()
        .map(|cluster| mesh.decode(cluster))
}

#[test]
fn white_and_a_copy_of_the_first_uvs_take_no_room() {
    let source = square(20);
    let (plain, uvs) = (Mesh::build(&source), source.uvs().unwrap().to_vec());
    let source = source.with_colors(vec![Vec4::ONE; uvs.len()]).unwrap();
    let mesh = Mesh::build(&source.with_second_uvs(uvs).unwrap());
    assert!(!mesh.has_extra_attributes());
    assert_eq!(mesh.words[..], plain.words[..]);
    let is_plain = |v: &StoredVertex| v.color == StoredVertex::WHITE && v.second_uv == v.uv;
    assert!(level(&mesh, 2).all(|cluster| cluster.vertices.iter().all(is_plain)));
}

#[test]
fn colors_and_second_uvs_reach_every_level() {
    let (source, second) = (square(40), |uv: Vec2| Vec2::new(3.0 * uv.y, 1.0 - uv.x));
    let uvs: Vec<_> = source.uvs().unwrap().iter().copied().map(second).collect();
    let source = source.with_colors(vec![Vec4::new(0.5, 0.002, 1.0, 0.5); uvs.len()]).unwrap();
    let mesh = Mesh::build(&source.with_second_uvs(uvs).unwrap());
    assert!(mesh.has_extra_attributes() && mesh.level_count() > 4);
    for vertex in (0..4).flat_map(|nth| level(&mesh, nth)).flat_map(|cluster| cluster.vertices) {
        assert_eq!(vertex.color, [188.0, 7.0, 255.0, 128.0]);
        assert!(vertex.uv.abs_diff_eq(vertex.position.xy(), 0.01), "{vertex:?}");
        assert!(vertex.second_uv.abs_diff_eq(second(vertex.uv), 0.01), "{vertex:?}");
    }
}

#[test]
fn a_disc_painted_on_a_flat_sheet_keeps_its_outline() {
    let (source, from_middle) = (square(100), |at: Vec2| at.distance(Vec2::splat(0.5)));
    let paint = |&at: &Vec2| Vec4::new(f32::from(from_middle(at) < 0.3), 0.0, 0.0, 1.0);
    let colors = source.uvs().unwrap().iter().map(paint).collect();
    let mesh = Mesh::build(&source.with_colors(colors).unwrap());
    for cluster in level(&mesh, 4) {
        for corners in cluster.triangles {
            let [a, b, c] = corners.map(|index| cluster.vertices[usize::from(index)]);
            let distance = from_middle((a.position + b.position + c.position).xy() / 3.0);
            let red = (a.color[0] + b.color[0] + c.color[0]) / (3.0 * 255.0);
            let wrong_by = (red - f32::from(distance < 0.3)).abs();
            assert!((distance - 0.3).abs() < 0.02 || wrong_by < 0.1, "{red} at {distance}");
        }
    }
}
