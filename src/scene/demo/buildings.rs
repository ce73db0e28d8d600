//! Buildings: a solid core, which occludes, behind piers, ledges and ornament, which are detail.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{UVec2, Vec2, Vec3};

use super::shapes::Shape;

/// Half the width of a building's ground floor.
const HALF_WIDTH: f32 = 9.6;
const FLOOR_HEIGHT: f32 = 3.6;

#[derive(Default)]
pub struct Building {
    pub walls: Shape,
    pub glass: Shape,
    pub trim: Shape,
    pub roof: Shape,
}

/// A stone house with balconies, a balustrade and perhaps a dome.
pub fn house(floors: u32, bays: u32, domed: bool, density: u32) -> Building {
    let mut building = Building::default();
    let top =
        building.add_storeys(0.0, HALF_WIDTH, floors, bays, Facade { pier: 0.46, spandrel: 1.35 });
    let bay = 2.0 * HALF_WIDTH / bays as f32;
    let baluster = Shape::lathe(UVec2::new(3, 4) * density, |_, v| {
        Vec2::new(0.05 + 0.06 * (v * v * -PI + v * 2.0 * PI).sin().powi(2) * (1.0 - v), v * 0.85)
    });
    let mut side = Shape::default();
    let railing = |side: &mut Shape, middle: Vec3, half: f32| {
        let count = (half / 0.17) as i32 / 2;
        (-count..=count).for_each(|n| {
            side.add(&baluster, 0.0, middle + Vec3::X * n as f32 * half / (count as f32 + 0.4))
        });
        side.add_box(middle + Vec3::new(-half, 0.83, -0.11), middle + Vec3::new(half, 0.95, 0.11));
    };
    for floor in 1..floors {
        for column in 0..bays {
            let sill = Vec3::new(
                (column as f32 + 0.5) * bay - HALF_WIDTH,
                floor as f32 * FLOOR_HEIGHT + 0.6,
                HALF_WIDTH,
            );
            let (half, has_balcony) = (bay * 0.31, floor % 2 == 0 && column % 2 == 1);
            let reach = if has_balcony { 0.85 } else { 0.16 };
            side.add_box(sill + Vec3::new(-half, -0.1, -0.2), sill + Vec3::new(half, 0.12, reach));
            side.add_box(sill + Vec3::new(-half, 2.3, -0.2), sill + Vec3::new(half, 2.56, 0.22));
            side.add_box(sill + Vec3::new(-0.04, 0.1, -0.4), sill + Vec3::new(0.04, 2.4, -0.24));
            if has_balcony {
                railing(&mut side, sill + Vec3::new(0.0, 0.11, 0.7), half - 0.03);
            }
        }
    }
    railing(&mut side, Vec3::new(0.0, top - 0.01, HALF_WIDTH + 0.15), HALF_WIDTH);
    building.trim.add(&side.on_all_sides(), 0.0, Vec3::ZERO);
    building.add_ledge(FLOOR_HEIGHT - 0.2, HALF_WIDTH + 0.25);
    if domed {
        building.add_dome(top, 6.0, density);
    } else {
        building.roof.add_box([-7.5, top - 0.1, -7.5], [7.5, top + 1.6, 7.5]);
    }
    building
}

/// A tower that steps back as it rises.
pub fn tower(floors: u32, bays: u32, glazed: bool, density: u32) -> Building {
    let facade = if glazed {
        Facade { pier: 0.08, spandrel: 0.5 }
    } else {
        Facade { pier: 0.4, spandrel: 1.1 }
    };
    let mut building = Building::default();
    let mut top = 0.0;
    for (tier, share) in [0.6, 0.27, 0.13].into_iter().enumerate() {
        let half_width = HALF_WIDTH * (bays - 2 * tier as u32) as f32 / bays as f32;
        top = building.add_storeys(
            top,
            half_width,
            (floors as f32 * share) as u32,
            bays - 2 * tier as u32,
            facade,
        );
    }
    if glazed {
        let spire = Shape::lathe(UVec2::new(4, 6) * density, |_, v| {
            Vec2::new(1.6 * (1.0 - v).powi(3), v * 16.0)
        });
        building.trim.add(&spire, 0.0, Vec3::Y * top);
    } else {
        building.add_dome(top, HALF_WIDTH * (bays - 4) as f32 / bays as f32 * 0.9, density);
    }
    building
}

#[derive(Clone, Copy)]
struct Facade {
    /// The share of a bay's width that is wall.
    pier: f32,
    /// The height of the wall between one window and the next.
    spandrel: f32,
}

impl Building {
    /// Returns the height of their roof. No two faces share a plane, so none flickers.
    fn add_storeys(&mut self, base: f32, half: f32, floors: u32, bays: u32, facade: Facade) -> f32 {
        let (top, bay) = (base + floors as f32 * FLOOR_HEIGHT, 2.0 * half / bays as f32);
        let core = half - 0.32;
        self.glass.add_box([-core, base - 0.1, -core], [core, top, core]);
        let (mut side, pier) = (Shape::default(), bay * facade.pier * 0.5);
        for x in (1..bays).map(|column| column as f32 * bay - half) {
            side.add_box([x - pier, base - 0.1, core - 0.1], [x + pier, top + 0.1, half]);
        }
        let corner = half - pier.max(0.45);
        side.add_box([corner, base - 0.1, corner], [half + 0.06, top + 0.2, half + 0.06]);
        for y in (0..=floors).map(|floor| base + floor as f32 * FLOOR_HEIGHT) {
            let (low, high) =
                (y - facade.spandrel * 0.5, (y + facade.spandrel * 0.5).min(top + 0.05));
            side.add_box([-corner - 0.05, low, core - 0.05], [corner + 0.05, high, half - 0.1]);
        }
        self.walls.add(&side.on_all_sides(), 0.0, Vec3::ZERO);
        self.add_ledge(top - 0.05, half + 0.2);
        self.add_ledge(top + 0.25, half + 0.5);
        top + 0.6
    }

    fn add_ledge(&mut self, y: f32, half: f32) {
        self.trim.add_box([-half, y, -half], [half, y + 0.35, half]);
    }

    fn add_dome(&mut self, base: f32, radius: f32, density: u32) {
        let dome = Shape::lathe(UVec2::new(48, 16) * density, |angle, v| {
            let (rise, spread) = (v * FRAC_PI_2).sin_cos();
            let rib = 0.04 * (angle * 8.0).cos().powi(16);
            Vec2::new(spread.max(0.0) * (1.0 + rib), rise * 1.15 + v.powi(24) * 0.6) * radius
        });
        self.roof.add(&dome, 0.0, Vec3::Y * (base - 0.1));
    }
}
