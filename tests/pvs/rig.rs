//! Small bakes, and the check that they cull nothing that is seen.

use cullet::glam::DVec3;
use cullet::math::Aabb;
use cullet::visibility::{Pvs, PvsCell, PvsOptions};

use crate::accuracy::{anywhere, camera, looking_around, measure_views};
use crate::shapes::World;
use crate::truth::{SIZE, Truth};

pub fn filling(min: [f64; 3], max: [f64; 3], cell_size: f64) -> PvsOptions {
    let region = Some(Aabb { min: min.into(), max: max.into() });
    PvsOptions { region, cell_size: Some(cell_size), ..PvsOptions::default() }
}

/// One cell, from -1 to 1 on every axis.
pub fn one_cell() -> PvsOptions {
    filling([-1.0; 3], [1.0; 3], 2.0)
}

pub fn bake(world: &World, options: &PvsOptions) -> Pvs {
    Pvs::bake(&world.build(), options, &|_| ()).unwrap()
}

pub fn cell_at(pvs: &Pvs, eye: [f64; 3]) -> Option<PvsCell> {
    let eye = DVec3::from(eye);
    pvs.cell(&camera(eye, eye + DVec3::NEG_Z), SIZE)
}

/// Adds a box, and returns its index.
pub fn add_box(world: &mut World, middle: [f64; 3], half: f64) -> usize {
    world.block(middle.map(|at| at - half), middle.map(|at| at + half));
    world.source.instances().len() - 1
}

/// Asserts which instances `eye` keeps, and that no view from any cell has a wrong pixel.
#[track_caller]
pub fn assert_sees(world: &World, pvs: &Pvs, eye: [f64; 3], kept: &[usize], culled: &[usize]) {
    let cell = cell_at(pvs, eye).expect("the eye is in a cell");
    for instance in kept {
        assert!(pvs.contains(cell, *instance), "instance {instance} is culled");
    }
    for instance in culled {
        assert!(!pvs.contains(cell, *instance), "instance {instance} is kept");
    }
    let cameras = looking_around(&anywhere(pvs, 50));
    assert_eq!(measure_views(pvs, &Truth::new(&world.source), &cameras, 200).wrong, 0.0);
}
