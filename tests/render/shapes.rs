//! Meshes and scenes to draw.

use std::f32::consts::{PI, TAU};

use cullet::glam::{DAffine3, DVec3, UVec2, Vec2, Vec3};
use cullet::mesh::SourceMesh;
use cullet::scene::{
    ColorSpace, Instance, Material, MaterialId, MeshId, Scene, SourceScene, Texture,
};

/// A surface over the unit square, with those coordinates as UVs and with no normals.
pub fn sheet(cells: u32, point: impl Fn(Vec2) -> Vec3) -> SourceMesh {
    let side = cells + 1;
    let uvs: Vec<_> = (0..side * side)
        .map(|index| UVec2::new(index % side, index / side).as_vec2() / cells as f32)
        .collect();
    let cell = |index: u32| {
        let corner = index + index / cells;
        [[corner, corner + 1, corner + side + 1], [corner, corner + side + 1, corner + side]]
    };
    let mesh = SourceMesh::new(
        uvs.iter().map(|&uv| point(uv)).collect(),
        (0..cells * cells).flat_map(cell).collect(),
    );
    mesh.unwrap().with_uvs(uvs).unwrap()
}

/// From -1 to 1 in X and Y, facing +Z.
pub fn square(cells: u32) -> SourceMesh {
    sheet(cells, |uv| (uv * 2.0 - 1.0).extend(0.0))
}

/// A closed ball of radius 1 with hills of height `bumps`, and the normals of the plain ball.
pub fn ball(cells: u32, bumps: f32) -> SourceMesh {
    let mesh = sheet(cells, |uv| {
        let (ring, angle) = ((uv.y.min(1.0 - uv.y) * PI).sin(), uv.x.fract() * TAU);
        let direction = Vec3::new(angle.cos() * ring, -(uv.y * PI).cos(), -angle.sin() * ring);
        direction * (1.0 + bumps * (direction * 7.0).map(f32::sin).element_product())
    });
    let smooth = SourceMesh::new(mesh.positions().to_vec(), mesh.triangles().to_vec()).unwrap();
    smooth.with_normals(mesh.positions().to_vec()).unwrap()
}

/// From -1 to 1 on every axis.
pub fn cube() -> SourceMesh {
    let corner = |bits: u32| {
        Vec3::new((bits & 1) as f32, (bits >> 1 & 1) as f32, (bits >> 2) as f32) * 2.0 - 1.0
    };
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let triangles = faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]);
    SourceMesh::new((0..8).map(corner).collect(), triangles.collect()).unwrap()
}

/// Triangles that share no vertex.
pub fn soup(corners: Vec<Vec3>) -> SourceMesh {
    let triangles = (0..corners.len() as u32 / 3).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]).collect();
    SourceMesh::new(corners, triangles).unwrap()
}

/// Three for each triangle, as [`soup`] takes them.
pub fn corners_of(mesh: &SourceMesh) -> Vec<Vec3> {
    mesh.triangles().as_flattened().iter().map(|&v| mesh.positions()[v as usize]).collect()
}

pub fn placed(middle: [f64; 3], scale: [f64; 3]) -> DAffine3 {
    DAffine3::from_translation(middle.into()) * DAffine3::from_scale(scale.into())
}

/// A scene under construction.
pub struct World {
    pub source: SourceScene,
    /// For the instances added from now on.
    pub material: MaterialId,
    cube: MeshId,
}

impl World {
    pub fn new() -> Self {
        let mut source = SourceScene::default();
        let (material, cube) =
            (source.add_material(Material::default()).unwrap(), source.add_mesh(cube()));
        Self { source, material, cube }
    }

    pub fn paint(&mut self, material: Material) -> &mut Self {
        self.material = self.source.add_material(material).unwrap();
        self
    }

    pub fn double_sided(&mut self) -> &mut Self {
        self.paint(Material { double_sided: true, ..Material::default() })
    }

    /// A double-sided chequer of 4 by 4, half of which is holes.
    pub fn fence(&mut self) -> &mut Self {
        let texel = |index: u32| {
            [
                200,
                120,
                40,
                if (index % 64 / 16 + index / 64 / 16).is_multiple_of(2) { 255 } else { 0 },
            ]
        };
        let texture = Texture::new(
            UVec2::splat(64),
            (0..64 * 64).flat_map(texel).collect::<Vec<_>>(),
            ColorSpace::Srgb,
        );
        let base_color_texture = Some(self.source.add_texture(texture.unwrap()));
        self.paint(Material {
            base_color_texture,
            alpha_cutoff: Some(0.5),
            double_sided: true,
            ..Material::default()
        })
    }

    pub fn add(
        &mut self,
        mesh: SourceMesh,
        transforms: impl IntoIterator<Item = DAffine3>,
    ) -> &mut Self {
        let mesh = self.source.add_mesh(mesh);
        transforms.into_iter().for_each(|transform| self.place(mesh, transform));
        self
    }

    pub fn block(&mut self, min: [f64; 3], max: [f64; 3]) -> &mut Self {
        let (min, max) = (DVec3::from(min), DVec3::from(max));
        self.place(self.cube, placed(((min + max) * 0.5).into(), ((max - min) * 0.5).into()));
        self
    }

    pub fn place(&mut self, mesh: MeshId, world_from_mesh: DAffine3) {
        self.source
            .add_instance(Instance { mesh, material: self.material, world_from_mesh })
            .unwrap();
    }

    pub fn build(&self) -> Scene {
        self.source.clone().build(&|_| ())
    }
}

/// `side` by `side` by `layers` places one unit apart, centred on the Z axis and going down it from 0.
pub fn lattice(side: u32, layers: u32) -> impl Iterator<Item = DVec3> {
    let middle = DVec3::new(1.0, 1.0, 0.0) * f64::from(side - 1) * 0.5;
    (0..side * side * layers).map(move |n| {
        DVec3::new(f64::from(n % side), f64::from(n / side % side), -f64::from(n / side / side))
            - middle
    })
}
