//! What is pinned to things in the scene: plates, the frozen camera and the selected instance's box.

use cullet::glam::{DMat4, DVec3, DVec4, UVec2};
use cullet::math::{Camera, Frustum};
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Ui, vec2};

use super::theme::{self, faint, row};
use super::{card, short, three_digits};
use crate::viewer::exhibit::Exhibit;
use crate::viewer::session::Session;

const MOST_PLATES: usize = 6;
/// The frozen camera's length, as a share of its distance.
const CAMERA_LENGTH: f64 = 0.09;
/// Its edges go on for this many lengths, fading.
const RAY_LENGTHS: u8 = 9;

pub fn show(ui: &Ui, session: &Session) {
    let Some(exhibit) = &session.exhibit else { return };
    let camera = exhibit.pilot.camera;
    let mut pen = Pen {
        painter: ui.painter(),
        window: ui.max_rect(),
        clip_from_world: camera.clip_from_world(session.window_size),
        plates: Vec::new(),
    };
    if let Some(frozen) = session.settings.frozen.filter(|frozen| frozen.eye != camera.eye) {
        pen.camera(&frozen, session.window_size, CAMERA_LENGTH * frozen.eye.distance(camera.eye));
        pen.plate(frozen.eye, Align2::CENTER_TOP, "frozen camera".into(), theme::AMBER);
    }
    for thing in exhibit.markers.unhidden().take(MOST_PLATES) {
        let name = format!("#{}", thing.instance.index());
        pen.plate(thing.position, Align2::CENTER_BOTTOM, name, theme::TEXT);
    }
    if let Some(corners) = exhibit.selected_corners() {
        let edges = (0..8).flat_map(|from| [1, 2, 4].map(|axis| [from, from | axis]));
        for ends in edges.filter(|[from, to]| from != to) {
            pen.line(ends.map(|end| corners[end]), Color32::WHITE);
        }
        card(ui, Align2::CENTER_TOP, |ui| describe_selected(ui, exhibit));
    }
}

/// Draws over the picture, at places in the world.
struct Pen<'a> {
    painter: &'a Painter,
    window: Rect,
    clip_from_world: DMat4,
    plates: Vec<Rect>,
}

impl Pen<'_> {
    fn in_window(&self, clip: DVec4) -> Pos2 {
        let at = (clip / clip.w).as_vec4();
        self.window.center() + vec2(at.x, at.y) * self.window.size() / 2.0
    }

    fn line(&self, ends: [DVec3; 2], color: Color32) {
        if let Some(ends) = clipped(ends.map(|end| self.clip_from_world * end.extend(1.0))) {
            self.painter.line_segment(ends.map(|end| self.in_window(end)), (2.0, color));
        }
    }

    /// The plate's `side` faces `point`. One that would cover an earlier one is left out.
    fn plate(&mut self, point: DVec3, side: Align2, text: String, color: Color32) {
        let Some([clip, _]) = clipped([self.clip_from_world * point.extend(1.0); 2]) else {
            return;
        };
        let text = self.painter.layout_no_wrap(text, FontId::proportional(12.0), color);
        let (margin, gap) = (vec2(5.0, 2.0), side.to_sign() * 0.01 * self.window.height());
        let plate = side.anchor_size(self.in_window(clip) - gap, text.size() + 2.0 * margin);
        if self.plates.iter().all(|earlier| !earlier.intersects(plate)) {
            self.painter.rect_filled(plate, 4.0, theme::PAPER);
            self.painter.galley(plate.min + margin, text, color);
            self.plates.push(plate);
        }
    }

    /// The tip of a frustum, which is easier to find than the renderer's thin outline of all of it.
    fn camera(&self, camera: &Camera, size: UVec2, length: f64) {
        let frustum = Frustum::new(camera, size);
        let corners = |lengths: u8| frustum.corners(f64::from(lengths) * length);
        for nth in 0..4 {
            self.line([nth, (nth + 1) % 4].map(|corner| corners(1)[corner]), theme::AMBER);
            for step in 0..RAY_LENGTHS {
                let color =
                    theme::AMBER.gamma_multiply(1.0 - f32::from(step) / f32::from(RAY_LENGTHS));
                self.line([step, step + 1].map(|end| corners(end)[nth]), color);
            }
        }
    }
}

/// The part of a line in clip space that is inside the picture, and beyond the near plane.
fn clipped([mut from, mut to]: [DVec4; 2]) -> Option<[DVec4; 2]> {
    for outwards in [DVec4::Z, DVec4::X, DVec4::NEG_X, DVec4::Y, DVec4::NEG_Y] {
        let [a, b] = [from, to].map(|end| end.dot(DVec4::W - outwards));
        match (a < 0.0, b < 0.0) {
            (true, true) => return None,
            (true, false) => from = from.lerp(to, a / (a - b)),
            (false, true) => to = from.lerp(to, a / (a - b)),
            (false, false) => {}
        }
    }
    Some([from, to])
}

fn describe_selected(ui: &mut Ui, exhibit: &Exhibit) {
    let selected = exhibit.selected.and_then(|id| Some((id, exhibit.scene.instance(id).ok()?)));
    let Some((id, instance)) = selected else { return };
    let mesh = &exhibit.meshes[instance.mesh.index()];
    let middle = instance.world_from_mesh.transform_point3(mesh.bounds.center());
    ui.set_width(200.0);
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.colored_label(theme::AMBER, format!("instance #{}", id.index()));
    for (name, value) in [
        ("mesh", format!("#{}", instance.mesh.index())),
        ("material", format!("#{}", instance.material.index())),
        ("triangles", short(mesh.triangles.into())),
        ("clusters, all levels", short(mesh.clusters as u64)),
        ("levels of detail", mesh.levels.to_string()),
        ("distance", three_digits(middle.distance(exhibit.pilot.camera.eye))),
    ] {
        row(ui, faint(name), value);
    }
}
