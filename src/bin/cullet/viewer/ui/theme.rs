//! The panel's colours, and the few widgets that it repeats.

use egui::{
    Align, Button, Color32, Context, CornerRadius, FontId, Frame, Layout, Response, RichText,
    Stroke, TextStyle, Theme, Ui, WidgetText, vec2,
};

pub const TEXT: Color32 = Color32::from_rgb(236, 239, 244);
pub const FAINT: Color32 = Color32::from_rgb(158, 167, 182);
pub const BLUE: Color32 = Color32::from_rgb(92, 170, 255);
/// As the frozen frustum is drawn.
pub const AMBER: Color32 = Color32::from_rgb(255, 200, 60);
pub const RED: Color32 = Color32::from_rgb(255, 120, 110);
pub const WELL: Color32 = Color32::from_rgb(40, 45, 56);
pub const PAPER: Color32 = Color32::from_rgba_premultiplied(15, 17, 23, 236);

pub fn context() -> Context {
    let context = Context::default();
    context.set_theme(Theme::Dark);
    context.options_mut(|options| {
        // Laying out also moves the camera, so it must happen once a frame.
        options.max_passes = std::num::NonZeroUsize::MIN;
        // On a slow driver, a click may span long frames.
        options.input_options.max_click_duration = 5.0;
    });
    context.all_styles_mut(|style| {
        for (kind, size) in [
            (TextStyle::Small, 11.5),
            (TextStyle::Body, 13.5),
            (TextStyle::Button, 13.5),
            (TextStyle::Heading, 22.0),
        ] {
            style.text_styles.insert(kind, FontId::proportional(size));
        }
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(4.0, 5.0);
        style.spacing.button_padding = vec2(6.0, 2.5);
        style.spacing.slider_width = 122.0;
        let visuals = &mut style.visuals;
        visuals.override_text_color = Some(TEXT);
        visuals.slider_trailing_fill = true;
        visuals.selection.bg_fill = Color32::from_rgb(36, 104, 190);
        visuals.selection.stroke.color = TEXT;
        let widgets = &mut visuals.widgets;
        (widgets.inactive.bg_fill, widgets.inactive.weak_bg_fill) = (WELL, WELL);
        for widget in [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active] {
            widget.corner_radius = CornerRadius::same(5);
        }
    });
    context
}

pub fn card() -> Frame {
    let edge = Stroke::new(1.0, Color32::from_white_alpha(18));
    Frame::new().fill(PAPER).stroke(edge).corner_radius(10).inner_margin(11)
}

pub fn faint(text: impl Into<String>) -> RichText {
    RichText::new(text).color(FAINT)
}

fn title(text: &str) -> RichText {
    faint(text.to_uppercase()).small().extra_letter_spacing(1.2)
}

pub fn section(ui: &mut Ui, name: &str) {
    ui.add_space(6.0);
    ui.label(title(name));
}

/// A section that a click on its title folds away.
pub fn foldable(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    ui.add_space(3.0);
    egui::CollapsingHeader::new(title(name)).default_open(true).show_unindented(ui, contents);
}

/// A button that stays lit while it is on.
pub fn chip(ui: &mut Ui, is_on: bool, text: impl Into<String>) -> Response {
    let text = RichText::new(text).color(if is_on { Color32::WHITE } else { FAINT });
    ui.add(Button::new(text).selected(is_on))
}

pub fn switch(ui: &mut Ui, is_on: &mut bool, text: &str) -> Response {
    let response = chip(ui, *is_on, text);
    *is_on ^= response.clicked();
    response
}

/// A name at the left, and its value at the right.
pub fn row(ui: &mut Ui, name: impl Into<WidgetText>, value: impl Into<WidgetText>) {
    ui.horizontal(|ui| {
        ui.label(name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(value));
    });
}
