//! The switches.

use cullet::renderer::{Raster, Show};
use egui::{Button, Color32, Label, RichText, Slider, Ui, vec2};

use super::theme::{self, chip, faint, section, switch};
use super::{file_name, short, three_digits};
use crate::viewer::SCALES;
use crate::viewer::actions::{Action, MARKER_MODES};
use crate::viewer::pilot::Mode;
use crate::viewer::session::Session;

pub fn show(ui: &mut Ui, session: &mut Session) {
    let Some(exhibit) = &session.exhibit else { return };
    ui.horizontal(|ui| {
        ui.heading("cullet");
        ui.add(Label::new(faint(file_name(&exhibit.path))).truncate());
    });
    let (triangles, instances) =
        (exhibit.source.triangle_count, exhibit.scene.instance_count() as u64);
    ui.label(format!("{} triangles in {} instances", short(triangles), short(instances)));
    ui.add(Label::new(faint(&session.device.name).small()).truncate());
    ui.add_space(4.0);

    freezing(ui, session);
    views(ui, session);
    culls(ui, session);
    drawing(ui, session);
    motion(ui, session);
    ui.add_space(6.0);
    ui.horizontal_wrapped(|ui| {
        button(ui, session, Action::Open, false, "open");
        button(ui, session, Action::Screenshot, false, "screenshot");
        button(ui, session, Action::CopyCommand, false, "copy");
        button(ui, session, Action::Help, session.shows_help, "keys");
    });
}

fn button(ui: &mut Ui, session: &mut Session, action: Action, is_on: bool, text: &str) {
    if chip(ui, is_on, text).on_hover_text(format!("key: {}", action.key_name())).clicked() {
        session.act(action, ui.ctx());
    }
}

fn freezing(ui: &mut Ui, session: &mut Session) {
    let (frozen, eye) =
        (session.settings.frozen, session.exhibit.as_ref().map(|e| e.pilot.camera.eye));
    let is_outside = frozen.is_some_and(|frozen| Some(frozen.eye) != eye);
    let size = vec2((ui.available_width() - ui.spacing().item_spacing.x) / 2.0, 28.0);
    ui.horizontal(|ui| {
        for (action, is_on, text) in [
            (
                Action::Freeze,
                frozen.is_some(),
                if frozen.is_some() { "Culling frozen" } else { "Freeze culling" },
            ),
            (Action::StepOutside, false, if is_outside { "Go back" } else { "Go outside" }),
        ] {
            let text = RichText::new(format!("{text} ({})", action.key_name()));
            let button = match is_on {
                true => Button::new(text.color(Color32::BLACK)).fill(theme::AMBER),
                false => Button::new(text.color(theme::AMBER)),
            };
            if ui.add_sized(size, button).clicked() {
                session.act(action, ui.ctx());
            }
        }
    });
}

fn views(ui: &mut Ui, session: &mut Session) {
    section(ui, "view");
    ui.horizontal_wrapped(|ui| {
        for (name, show) in session.views() {
            if chip(ui, session.is_showing(show), name).clicked() {
                session.settings.show = show;
            }
        }
    });
    let deepest =
        session.picture_size().max_element().next_power_of_two().ilog2().saturating_sub(1);
    let legend = match &mut session.settings.show {
        Show::Pyramid(level) => {
            ui.add(Slider::new(level, 0..=deepest as u8).text("level"));
            "The depth pyramid that the hiz cull tests against."
        }
        Show::Lod => "Red is full detail; yellow, green and blue are coarser.",
        Show::Overdraw => "Layers: blue up to 3, magenta at 8, white from 24.",
        Show::Phase => "Blue was drawn early, orange late. Move to see it.",
        Show::Rasteriser => "Blue is compute raster, orange the hardware.",
        Show::Occluders => "The CPU's buffer for the software cull.",
        Show::PvsCells => "View cells; the camera's own is orange.",
        Show::Bounds => "The boxes of instances whose groups were kept.",
        _ => return,
    };
    ui.label(faint(legend).small());
}

fn culls(ui: &mut Ui, session: &mut Session) {
    section(ui, "culls");
    let has_pvs = session.has_pvs();
    ui.horizontal_wrapped(|ui| {
        for (digit, (name, is_on)) in (1..).zip(session.settings.culls.switches()) {
            if has_pvs || name != "pvs" {
                switch(ui, is_on, name).on_hover_text(format!("{}\nkey: {digit}", removes(name)));
            }
        }
    });
    let settings = &mut session.settings;
    if settings.culls.reproject {
        let occluders = Slider::new(&mut settings.reproject_occluders, 0..=5000).logarithmic(true);
        ui.add(occluders.clamping(egui::SliderClamping::Edits).text("occluders"));
    }
}

fn removes(cull: &str) -> &'static str {
    match cull {
        "frustum" => "Instances and clusters outside the view",
        "cone" => "Clusters that face away",
        "triangle" => "Triangles that face away or cover no pixel",
        "hiz" => "Anything behind the depth pyramid, in two phases",
        "bvh" => "Instances outside the view, on the CPU",
        "pvs" => "Instances that were baked as unseen from this cell",
        "software" => "Instances behind large occluders, on the CPU",
        "queries" => "Groups that an occlusion query finds hidden",
        "reproject" => "As hiz, from reprojected depth and large occluders",
        _ => "",
    }
}

fn drawing(ui: &mut Ui, session: &mut Session) {
    let drawn_by = session.history.frames.back().map(|frame| frame.raster);
    section(ui, &drawn_by.map_or("raster".into(), |raster| format!("raster: {raster}")));
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().button_padding.x = 4.5;
        for raster in session.rasters() {
            if chip(ui, session.settings.raster == raster, raster.to_string()).clicked() {
                session.settings.raster = raster;
            }
        }
    });
    section(ui, "drawing");
    let settings = &mut session.settings;
    ui.horizontal_wrapped(|ui| {
        switch(ui, &mut settings.shadows, "shadows");
        ui.add_enabled_ui(drawn_by == Some(Raster::Indirect), |ui| {
            switch(ui, &mut settings.prepass, "prepass")
                .on_disabled_hover_text("Only the indirect path has one")
        });
        switch(ui, &mut session.vsync, "vsync");
        switch(ui, &mut settings.front_to_back, "front to back");
        switch(ui, &mut settings.deterministic, "deterministic");
    });
    let error = Slider::new(&mut settings.lod_error_px, 0.0..=32.0).logarithmic(true);
    let error = error.smallest_positive(0.1).clamping(egui::SliderClamping::Edits).max_decimals(2);
    ui.add(error.text("LOD error")).on_hover_text("In pixels; 0 is full detail");
    let (mut scale, size) = (session.scale(), session.picture_size());
    let slider =
        Slider::new(&mut scale, SCALES).clamping(egui::SliderClamping::Edits).fixed_decimals(2);
    if ui.add(slider.text(format!("{}x{}", size.x, size.y))).changed() {
        session.chosen_scale = Some(scale);
    }
}

fn motion(ui: &mut Ui, session: &mut Session) {
    let Some(exhibit) = &session.exhibit else { return };
    let (mode, has_motion) = (exhibit.pilot.mode, exhibit.has_motion());
    let (flies, moves) = (exhibit.flight_clock.is_playing, exhibit.motion.is_playing);
    section(ui, &format!("camera, speed {}", three_digits(exhibit.pilot.speed())));
    ui.horizontal_wrapped(|ui| {
        for (name, own) in [("fly", Mode::Fly), ("orbit", Mode::Orbit)] {
            if chip(ui, mode == own, name).clicked() && mode != own {
                session.act(Action::CameraMode, ui.ctx());
            }
        }
        button(ui, session, Action::FrameAll, false, "frame all");
        button(ui, session, Action::PlayFlight, flies, "play flight");
    });
    if has_motion {
        section(ui, "animation and markers");
        ui.horizontal_wrapped(|ui| {
            button(ui, session, Action::PlayMotion, moves, "playing");
            ui.separator();
            for (name, mode) in MARKER_MODES {
                if chip(ui, session.markers == mode, name).clicked() {
                    session.markers = mode;
                }
            }
        });
    }
}
