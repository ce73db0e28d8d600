//! What is pinned to things in the scene: the markers' plates, and the selected instance's box.

use cullet::glam::{DVec3, DVec4};
use egui::{Align2, FontId, Pos2, Rect, Ui, vec2};

use super::theme::{self, faint, row};
use super::{card, short, three_digits};
use crate::viewer::exhibit::Exhibit;
use crate::viewer::session::Session;

const MOST_PLATES: usize = 6;

pub fn show(ui: &Ui, session: &Session) {
    let Some(exhibit) = &session.exhibit else { return };
    let (window, camera, painter) = (ui.max_rect(), exhibit.pilot.camera, ui.painter());
    let clip_from_world = camera.clip_from_world(session.window_size);
    let to_clip = |point: DVec3| clip_from_world * point.extend(1.0);
    let to_window = |clip: DVec4| -> Pos2 {
        let at = (clip / clip.w).as_vec4();
        window.center() + vec2(at.x, at.y) * window.size() / 2.0
    };

    let mut plates: Vec<Rect> = Vec::new();
    for thing in exhibit.markers.unhidden().take(MOST_PLATES) {
        let text = format!("#{}", thing.instance.index());
        let text = painter.layout_no_wrap(text, FontId::proportional(11.5), theme::TEXT);
        let clip = to_clip(thing.position);
        let bottom = to_window(clip) - vec2(0.0, 0.01 * window.height());
        let plate = Align2::CENTER_BOTTOM.anchor_size(bottom, text.size() + vec2(8.0, 2.0));
        if clip.w > 0.0 && plates.iter().all(|nearer| !nearer.intersects(plate)) {
            painter.rect_filled(plate, 4.0, theme::PAPER);
            painter.galley(plate.min + vec2(4.0, 1.0), text, theme::TEXT);
            plates.push(plate);
        }
    }

    if let Some(corners) = exhibit.selected_corners() {
        let edges = (0..8).flat_map(|from| [1, 2, 4].map(|axis| [from, from | axis]));
        let edges =
            edges.filter(|[from, to]| from != to).map(|ends| ends.map(|end| to_clip(corners[end])));
        for ends in edges.filter_map(clipped) {
            painter.line_segment(ends.map(to_window), (1.5, theme::AMBER));
        }
        card(ui, Align2::CENTER_TOP, |ui| describe_selected(ui, exhibit));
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
