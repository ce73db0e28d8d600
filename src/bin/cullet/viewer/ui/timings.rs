//! Frame times, each pass's share of them, and memory.

use egui::{Align2, Color32, FontId, Rect, RichText, Sense, Shape, Ui, pos2, vec2};

use super::theme::{self, faint, foldable, row};
use super::three_digits;
use crate::report;
use crate::viewer::session::{History, KEPT_FRAMES};

/// Figures are the mean of the frames in about this time, so that they can be read.
const STEADYING_MS: f64 = 500.0;

pub fn show(ui: &mut Ui, history: &History) {
    foldable(ui, "time, in ms", |ui| times(ui, history));
    foldable(ui, "memory", |ui| memory(ui, history));
}

fn times(ui: &mut Ui, history: &History) {
    let recent = history.frames_within(STEADYING_MS);
    let mean = |values: &[f64]| {
        let last = &values[values.len().saturating_sub(recent)..];
        last.iter().sum::<f64>() / last.len().max(1) as f64
    };
    let series = [
        ("frame", Vec::from(history.intervals_ms.clone()), theme::FAINT),
        ("GPU", history.frames.iter().map(|frame| frame.gpu_ms()).collect(), theme::BLUE),
        ("CPU", Vec::from(history.recording_ms.clone()), theme::AMBER),
    ];

    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 14.0;
        for (name, values, color) in &series {
            ui.label(RichText::new(format!("{name} {}", three_digits(mean(values)))).color(*color));
        }
    });
    plot(ui, &series);

    let frames = history.frames.iter().rev().take(recent);
    let (count, passes) = (frames.len() as f64, report::pass_totals(frames));
    let longest = passes.iter().map(|(_, ms)| *ms).fold(f64::MIN_POSITIVE, f64::max);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (name, ms) in passes {
            pass(ui, name, ms / count, (ms / longest) as f32);
        }
    });
}

fn memory(ui: &mut Ui, history: &History) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = 15.0;
    for (name, bytes) in &history.memory_bytes {
        let mebibytes = three_digits(*bytes as f64 / f64::from(1 << 20));
        row(ui, faint(*name).small(), RichText::new(format!("{mebibytes} MiB")).small());
    }
}

fn plot(ui: &mut Ui, series: &[(&str, Vec<f64>, Color32)]) {
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 54.0), Sense::hover());
    let painter = ui.painter_at(area);
    painter.rect_filled(area, 4.0, Color32::from_black_alpha(110));
    // One stall goes off the top, and does not flatten the rest.
    let mut intervals = series[0].1.clone();
    intervals.sort_by(f64::total_cmp);
    let usual_ms = intervals.get(intervals.len() * 3 / 4).copied().unwrap_or(1.0);
    let top_ms = (usual_ms * 1.3).max(0.1).log2().ceil().exp2();
    let step = area.width() / (intervals.len().clamp(2, KEPT_FRAMES) - 1) as f32;
    for (_, values, color) in series {
        let point = |(age, ms): (usize, &f64)| {
            let height = (area.height() - 2.0) * (ms / top_ms).min(1.0) as f32;
            pos2(area.right() - age as f32 * step, area.bottom() - 1.0 - height)
        };
        painter
            .add(Shape::line(values.iter().rev().enumerate().map(point).collect(), (1.3, *color)));
    }
    let (corner, font) = (area.left_top() + vec2(4.0, 2.0), FontId::proportional(10.0));
    painter.text(corner, Align2::LEFT_TOP, format!("{top_ms} ms"), font, theme::FAINT);
}

fn pass(ui: &mut Ui, name: &str, ms: f64, share: f32) {
    let (line, _) = ui.allocate_exact_size(vec2(ui.available_width(), 14.0), Sense::hover());
    let (painter, font) = (ui.painter(), FontId::proportional(11.5));
    let bar = Rect::from_min_size(line.min, vec2(line.width() * share, line.height()));
    painter.rect_filled(bar, 2.0, theme::BLUE.gamma_multiply(0.3));
    let text = line.shrink2(vec2(3.0, 0.0));
    painter.text(text.left_center(), Align2::LEFT_CENTER, name, font.clone(), theme::TEXT);
    painter.text(text.right_center(), Align2::RIGHT_CENTER, three_digits(ms), font, theme::TEXT);
}
