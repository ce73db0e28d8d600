//! From instances to clusters to triangles, with what each test removed.

use cullet::renderer::{Funnel, Overflow};
use egui::text::{LayoutJob, TextFormat};
use egui::{Color32, FontId, Rect, RichText, Sense, Ui, vec2};

use super::theme::{self, faint, row, section};
use super::{short, three_digits};
use crate::viewer::session::Session;

/// A loss stays on show this long, since lists grow after a frame or two.
const LOSS_MS: f64 = 2000.0;

/// What may become of the things that a stage takes in.
fn fates(funnel: Funnel) -> [(&'static str, u64, Color32); 7] {
    let rgb = Color32::from_rgb;
    [
        ("kept", funnel.kept_early, rgb(110, 225, 140)),
        ("kept late", funnel.kept_late, rgb(255, 170, 70)),
        ("hidden", funnel.hidden, rgb(176, 140, 255)),
        ("off screen", funnel.off_screen, rgb(100, 160, 235)),
        ("facing away", funnel.back_facing, rgb(240, 125, 155)),
        ("too small", funnel.no_sample, rgb(95, 205, 210)),
        ("other LOD", funnel.other_detail, rgb(160, 166, 180)),
    ]
}

pub fn show(ui: &mut Ui, session: &Session) {
    let frames = &session.history.frames;
    let Some((frame, exhibit)) = frames.back().zip(session.exhibit.as_ref()) else { return };
    let (counts, drawn) = (frame.counts, frame.counts.triangles.kept());
    ui.heading(format!("{} triangles drawn", short(drawn)));
    let all = exhibit.source.triangle_count;
    ui.label(faint(match all.checked_div(drawn) {
        Some(ratio) if ratio >= 2 => {
            format!("1 for every {} of the scene's {}", short(ratio), short(all))
        }
        _ => format!("of the scene's {}", short(all)),
    }));

    if let Some(age) = frames
        .iter()
        .rev()
        .take(session.history.frames_within(LOSS_MS))
        .position(|frame| frame.lost_geometry())
    {
        let text = match age {
            0 => {
                "A list is full, and geometry is missing. Cull more, raise the LOD error or turn shadows off.".into()
            }
            _ => format!("A full list lost geometry {age} frames ago."),
        };
        ui.label(RichText::new(text).color(if age == 0 { theme::RED } else { theme::AMBER }));
    } else if frame.overflow == Overflow::SlowDraws {
        ui.label(RichText::new("The index buffer is full: whole, but slower.").color(theme::AMBER));
    }

    section(ui, "culling");
    for cull in &frame.cpu_culls {
        let name = format!("{} on the CPU, {} ms", cull.name, three_digits(cull.ms));
        row(ui, name, format!("{} of {}", short(cull.kept), short(cull.taken)));
    }
    stage(ui, "instances", counts.instances);
    stage(ui, "LOD groups", counts.lod_groups);
    stage(ui, "clusters", counts.clusters);
    stage(ui, "triangles", counts.triangles);
}

fn stage(ui: &mut Ui, name: &str, funnel: Funnel) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        row(ui, name, format!("{} of {}", short(funnel.kept()), short(funnel.total())));
        let (bar, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 8.0), Sense::hover());
        ui.painter().rect_filled(bar, 2.0, theme::WELL);

        let (mut left, mut legend) = (bar.left(), LayoutJob::default());
        for (nth, (fate, count, color)) in fates(funnel).into_iter().enumerate() {
            let right = left + bar.width() * count as f32 / funnel.total().max(1) as f32;
            if count > 0 {
                ui.painter().rect_filled(
                    Rect::from_x_y_ranges(left..=right, bar.y_range()),
                    0.0,
                    color,
                );
            }
            // What was kept is in the row above. A line breaks only between two fates.
            if count > 0 && nth >= 2 {
                let text = format!("{} {fate}", short(count)).replace(' ', "\u{a0}") + "   ";
                legend.append(&text, 0.0, TextFormat::simple(FontId::proportional(11.5), color));
            }
            left = right;
        }
        response.on_hover_ui(|ui| {
            for (fate, count, color) in fates(funnel) {
                ui.colored_label(color, format!("{count} {fate}"));
            }
        });
        // Always two lines high, so that the rows below stay still.
        ui.allocate_ui(vec2(ui.available_width(), 28.0), |ui| {
            ui.set_min_height(28.0);
            ui.label(legend);
        });
    });
}
