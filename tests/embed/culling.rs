//! cullet culls, and the `cull_only` example's pipelines draw.

use cullet::math::Camera;
use cullet::renderer::{Counts, Culls, DrawList, GpuScene, ListLimits, Overflow, View};

use crate::cull_only::Painter;
use crate::host::{Canvas, Frame};
use crate::pixels::{Rgba, assert_colors, assert_depths};
use crate::render_rig::{only, orthographic, perspective};
use crate::rig::{PLAIN, Rig, with_rig};
use crate::yard::{self, SIZE, camera};

pub struct Studio<'a> {
    pub rig: &'a mut Rig,
    painter: Painter,
    canvas: Canvas,
}

pub fn in_studio(test: impl FnOnce(&mut Studio)) {
    with_rig(|rig| {
        let painter = Painter::new(&rig.device, &rig.renderer, PLAIN).unwrap();
        test(&mut Studio { painter, canvas: rig.canvas(PLAIN, SIZE), rig });
    });
}

impl Studio<'_> {
    /// Submits a frame, with more commands `after` it.
    pub fn submit<T>(
        &mut self,
        view: &mut View,
        (scene, camera): (&GpuScene, Camera),
        after: impl FnOnce(&Frame, [DrawList; 2]) -> T,
    ) -> T {
        let (shot, Rig { queue, renderer, .. }) = (self.rig.shot(scene, camera), &mut *self.rig);
        let submitted = queue.submit(|frame| {
            Ok(after(frame, self.painter.frame(frame, &self.canvas, renderer, view, &shot)?))
        });
        submitted.unwrap()
    }

    fn draw(&mut self, view: &mut View, scene: &GpuScene, camera: Camera) -> (Vec<Rgba>, Vec<f32>) {
        self.submit(view, (scene, camera), |_, _| ());
        (self.rig.colors(&self.canvas.color), self.rig.depths(&self.canvas.depth))
    }

    /// Asserts that the view's next frame is the one that no culling gives, and returns its counts.
    #[track_caller]
    fn check_frame(&mut self, view: &mut View, scene: &GpuScene, camera: Camera) -> Counts {
        let culls = std::mem::replace(&mut self.rig.settings.culls, Culls::NONE);
        let (all_colors, all_depths) = self.draw(&mut View::new(SIZE), scene, camera);
        self.rig.settings.culls = culls;
        let (colors, depths) = self.draw(view, scene, camera);
        assert_depths(&depths, &all_depths, 0.0);
        assert_colors(&colors, &all_colors, 0);
        let reports = self.rig.finish();
        assert_eq!(reports.len(), 2, "each frame has one report");
        reports[1].counts
    }
}

/// Past the end of the wall, a cut to behind the balls, and a cut back.
fn flight() -> impl Iterator<Item = Camera> {
    let past = (0..5).map(|step| f64::from(step) * 0.3 - 1.3);
    let past = past.map(|x| perspective([x, 0.5, 2.8], [x, 0.5, 0.0]));
    past.chain([perspective([2.0, 1.0, -9.0], [0.0; 3]), camera(), camera()])
}

#[test]
fn culling_never_changes_the_hosts_picture() {
    let yard = yard::glazed().build();
    in_studio(|studio| {
        let scene = studio.rig.upload(&yard);
        for culls in ["default", "default,reproject", "default,bvh,software"] {
            println!("with {culls}");
            studio.rig.settings.culls = only(culls);
            let (mut view, mut total) = (View::new(SIZE), Counts::default());
            flight().for_each(|camera| total += studio.check_frame(&mut view, &scene, camera));
            let all_triangles = yard::glazed().source.triangle_count() * flight().count() as u64;
            assert!(total.triangles.kept() < all_triangles / 3, "{total:?}");
            assert!(total.clusters.hidden > 20 && total.clusters.kept_late > 0, "{total:?}");
            assert_eq!(total.occluders > 0, culls.contains("reproject"));
        }
    });
}

#[test]
fn an_orthographic_camera_and_a_changing_scene_keep_the_promise() {
    let (yard, mut camera) = (yard::glazed().build(), orthographic([0.0, 0.7, 5.0], 5.0));
    camera.projection.far = Some(40.0);
    in_studio(|studio| {
        let (mut scene, mut view) = (studio.rig.upload(&yard), View::new(SIZE));
        studio.check_frame(&mut view, &scene, camera);
        let walled = studio.check_frame(&mut view, &scene, camera);
        scene.remove_instance(scene.instance_at(yard::WALL).unwrap()).unwrap();
        let open = studio.check_frame(&mut view, &scene, camera);
        assert!(walled.instances.hidden > open.instances.hidden && open.instances.kept_late > 0);
    });
}

#[test]
fn the_lists_hold_every_kind_of_surface() {
    let (solid, glazed) = (yard::solid().build(), yard::glazed().build());
    in_studio(|studio| {
        let scene = studio.rig.upload(&glazed);
        let [early, late] =
            studio.submit(&mut View::new(SIZE), (&scene, camera()), |_, lists| lists);
        let kinds: Vec<_> = late.classes.iter().map(|c| (c.masked, c.double_sided)).collect();
        assert_eq!(kinds, [(false, false), (false, true), (true, true)]);
        assert!(early.blended_offset.is_none() && late.blended_offset.is_some());

        // The fence has its holes, the sheet its back, and the glass no depth.
        let (colors, depths) = studio.draw(&mut View::new(SIZE), &scene, camera());
        let expected = studio.rig.expected(&glazed, camera(), View::new(SIZE));
        assert_depths(&depths, &expected.depth, 0.0);

        // Before the grey wall, the red pane goes over the green one, and both are seen alone too.
        let bare = studio.rig.upload(&solid);
        let (unglazed, _) = studio.draw(&mut View::new(SIZE), &bare, camera());
        let tinted = |is: fn([i32; 3]) -> bool| {
            let on_grey = colors.iter().zip(&unglazed).filter(|(_, under)| under[0] == under[2]);
            on_grey.filter(|([r, g, b, _], _)| is([r, g, b].map(|&c| c.into()))).count()
        };
        assert!(tinted(|[r, g, b]| r > g + 50 && g == b) > 50, "red");
        assert!(tinted(|[r, g, b]| g > r + 50 && r == b) > 50, "green");
        assert!(tinted(|[r, g, b]| r > g + 20 && g > b + 20) > 50, "red over green");
        assert_eq!(tinted(|[r, g, b]| g > r + 20 && r > b + 20), 0, "green over red");
    });
}

#[test]
fn a_full_index_buffer_still_gives_the_whole_picture() {
    let yard = yard::solid().build();
    in_studio(|studio| {
        let (scene, mut view) = (studio.rig.upload(&yard), View::new(SIZE));
        view.list_limits = ListLimits { initial: 256, ..ListLimits::default() };
        studio.rig.settings.culls = only("frustum");
        let (_, depths) = studio.draw(&mut view, &scene, camera());
        assert_eq!(studio.rig.finish()[0].overflow, Overflow::SlowDraws);
        assert_depths(&depths, &studio.rig.expected(&yard, camera(), View::new(SIZE)).depth, 0.0);
    });
}
