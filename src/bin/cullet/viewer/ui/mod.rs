//! The panel, and all else that egui shows or hears.

mod controls;
mod funnel;
mod input;
mod labels;
mod messages;
mod theme;
mod timings;

use std::path::Path;

use egui::{Align2, Area, Id, ScrollArea, Ui, vec2};

pub use input::Input;
pub use theme::context;

use super::session::Session;
use crate::report;

const CARD_WIDTH: f32 = 272.0;
const MARGIN: f32 = 12.0;
/// A narrower window has one card, and not one at each side.
const TWO_CARDS_WIDTH: f32 = 1100.0;

/// Takes the input, lets `seconds` pass, and lays out the frame.
pub fn show(ui: &mut Ui, session: &mut Session, input: &mut Input, seconds: f64) {
    let steering = input.take(ui, session);
    session.advance(&steering, seconds);
    labels::show(ui, session);
    if session.shows_panel && session.exhibit.is_some() {
        let is_wide = ui.max_rect().width() >= TWO_CARDS_WIDTH;
        side_card(ui, Align2::LEFT_TOP, |ui| {
            controls::show(ui, session);
            if !is_wide {
                ui.separator();
                reports(ui, session);
            }
        });
        if is_wide {
            side_card(ui, Align2::RIGHT_TOP, |ui| reports(ui, session));
        }
    }
    messages::show(ui, session);
}

fn reports(ui: &mut Ui, session: &Session) {
    funnel::show(ui, session);
    timings::show(ui, &session.history);
}

fn side_card(ui: &Ui, corner: Align2, contents: impl FnOnce(&mut Ui)) {
    let height = (ui.max_rect().height() - 4.0 * MARGIN).max(0.0);
    card(ui, corner, |ui| {
        ui.set_width(CARD_WIDTH);
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, contents);
    });
}

/// A box over the picture, at one of the window's corners, edges or its middle.
fn card(ui: &Ui, place: Align2, contents: impl FnOnce(&mut Ui)) {
    let offset = -place.to_sign() * vec2(MARGIN, MARGIN);
    let area = Area::new(Id::unique(("card", place))).anchor(place, offset).fade_in(false);
    area.show(ui.ctx(), |ui| theme::card().show(ui, contents));
}

/// The last part of a path, as one line of plain text.
pub fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    report::printable(&name.to_string_lossy()).replace('\n', "\\n")
}

/// Three significant digits, as in 812, 45.1 k and 1.20 G.
fn short(count: u64) -> String {
    let (mut value, mut prefixes) = (count as f64, ["k", "M", "G", "T", "P", "E"].iter());
    let mut prefix = None;
    while value >= 999.5 {
        (value, prefix) = (value / 1e3, prefixes.next());
    }
    prefix.map_or(count.to_string(), |prefix| format!("{} {prefix}", three_digits(value)))
}

fn three_digits(value: f64) -> String {
    let decimals = [99.95, 9.995, 0.9995].iter().filter(|&&limit| value < limit).count();
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_keep_three_digits_across_each_prefix() {
        let shown = [0, 999, 1000, 45_149, 999_499, 999_500, u64::MAX].map(short);
        assert_eq!(shown, ["0", "999", "1.00 k", "45.1 k", "999 k", "1.00 M", "18.4 E"]);
    }
}
