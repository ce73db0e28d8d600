//! An interior and a town, in metres. Both can be turned, so that no wall lines up with the cells.

use cullet::glam::{DAffine3, DVec3, Vec3Swizzles};
use cullet::scene::{Instance, Material, SourceScene};
use fastrand::Rng;

use super::shapes::{World, ball, placed};

const ROOM: f64 = 6.0;
const STOREY: f64 = 3.2;
const HALF_WALL: f64 = 0.1;
const BLOCK: f64 = 45.0;

/// `rooms` by `rooms` furnished rooms on each storey. Walls between rooms have a door, two doors,
/// a window, a slit or no opening.
pub fn interior(rooms: u32, storeys: u32) -> World {
    let (mut world, mut random) = (World::new(), Rng::with_seed(1));
    let (solid, side) = (world.material, f64::from(rooms) * ROOM);
    let glass = world.paint(Material { blended: true, ..Material::default() }).material;
    let trinket = world.source.add_mesh(ball(8, 0.2));
    world.material = solid;
    for storey in 0..=storeys {
        let floor = f64::from(storey) * STOREY;
        world.block([0.0, floor - 0.2, 0.0], [side, floor, side]);
    }
    for floor in (0..storeys).map(|storey| f64::from(storey) * STOREY) {
        let walls = (0..=rooms).flat_map(|line| (0..2 * rooms).map(move |nth| (line, nth)));
        for (line, nth) in walls {
            let corner = DVec3::new(f64::from(nth / 2) * ROOM, floor, f64::from(line) * ROOM);
            let piece = |world: &mut World, [from, to]: [f64; 2], [low, high]: [f64; 2]| {
                let corners = [DVec3::new(from, low, -HALF_WALL), DVec3::new(to, high, HALF_WALL)];
                let [min, max] = corners.map(|at| corner + at);
                let [min, max] = if nth % 2 == 0 { [min, max] } else { [min.zyx(), max.zyx()] };
                world.block(min.into(), max.into());
            };
            let at = 0.5 + random.f64() * 2.0;
            // From, to, sill and lintel.
            let openings = match if line % rooms == 0 { 0 } else { random.u8(..10) } {
                0..=2 => vec![],
                3..=6 => vec![[at * 1.8, at * 1.8 + 0.9, 0.0, 2.1]],
                7 => vec![[at, at + 0.9, 0.0, 2.1], [at + 2.0, at + 2.9, 0.0, 2.1]],
                8 => vec![[at, at + 1.5, 1.0, 2.0]],
                _ => vec![[at, at + 0.05, 0.0, 2.5]],
            };
            let mut start = 0.0;
            for [from, to, sill, lintel] in openings {
                piece(&mut world, [start, from], [0.0, STOREY]);
                piece(&mut world, [from, to], [lintel, STOREY]);
                if sill > 0.0 {
                    piece(&mut world, [from, to], [0.0, sill]);
                    world.material = glass;
                    piece(&mut world, [from, to], [sill, lintel]);
                    world.material = solid;
                }
                start = to;
            }
            piece(&mut world, [start, ROOM], [0.0, STOREY]);
        }
        for _ in 0..rooms * rooms * 12 {
            let (x, z) = (0.7 + random.f64() * (side - 1.4), 0.7 + random.f64() * (side - 1.4));
            let (half, top) = (0.1 + random.f64() * 0.4, floor + 0.3 + random.f64().powi(2) * 1.7);
            world.block([x - half, floor, z - half], [x + half, top, z + half]);
            world.place(trinket, placed([x, top + 0.08, z], [0.08; 3]));
        }
    }
    world
}

/// `blocks` by `blocks` towers of uneven size, with things in the streets, on 10 km of ground.
pub fn town(blocks: u32) -> World {
    let (mut world, mut random) = (World::new(), Rng::with_seed(2));
    world.block([-5000.0, -1.0, -5000.0], [5000.0, 0.0, 5000.0]);
    for block in 0..blocks * blocks {
        let [x, z] = [block % blocks, block / blocks].map(|nth| f64::from(nth) * BLOCK);
        let [west, north, east, south] = [(); 4].map(|()| 2.0 + random.f64() * 7.0);
        let height = 8.0 + random.f64().powi(3) * 80.0;
        world.block([x + west, 0.0, z + north], [x + BLOCK - east, height, z + BLOCK - south]);
        for nth in 0..20 {
            let (along, across) = (random.f64() * BLOCK, random.f64() * 3.0 - 2.0);
            let (x, z) =
                if nth % 2 == 0 { (x + along, z + across) } else { (x + across, z + along) };
            world.block([x, 0.0, z], [x + 0.8, 0.5 + random.f64() * 2.0, z + 0.8]);
        }
    }
    world
}

/// The same scene, turned about the vertical.
pub fn turned(scene: &SourceScene, radians: f64) -> SourceScene {
    let mut copy = SourceScene::default();
    for mesh in scene.meshes() {
        copy.add_mesh(mesh.clone());
    }
    for material in scene.materials() {
        copy.add_material(material.clone()).expect("it has no texture");
    }
    for instance in scene.instances() {
        let world_from_mesh = DAffine3::from_rotation_y(radians) * instance.world_from_mesh;
        copy.add_instance(Instance { world_from_mesh, ..*instance }).expect("it is finite");
    }
    copy
}
