//! What comes and goes in the middle of the window: progress, notices, the prompt and the help.

use egui::{Align2, Grid, Key, Label, ProgressBar, RichText, TextEdit, Ui};

use super::theme::{self, faint};
use super::{MARGIN, card, file_name};
use crate::viewer::actions::KEYS;
use crate::viewer::loader::Loader;
use crate::viewer::notices::Kind;
use crate::viewer::session::Session;

const OTHER_KEYS: [(&str, &str); 8] = [
    ("W A S D, Q E", "fly, and go down and up; Shift hurries"),
    ("left drag", "look, or orbit"),
    ("right drag", "the other of those"),
    ("middle drag", "pan"),
    ("wheel", "speed when flying, distance in orbit"),
    ("click", "identify an instance"),
    ("1 to 9", "switch a cull"),
    ("Ctrl+Q", "quit"),
];
/// A longer notice is cut short in the window. All of it is on stderr.
const MOST_NOTICE_CHARS: usize = 700;

pub fn show(ui: &Ui, session: &mut Session) {
    let width = (ui.max_rect().width() - 4.0 * MARGIN).clamp(1.0, 420.0);
    if session.typed_path.is_some() || session.loader.is_some() || session.shows_help {
        card(ui, Align2::CENTER_CENTER, |ui| {
            ui.set_width(width);
            prompt(ui, session);
            session.loader.iter().for_each(|loader| progress(ui, loader));
            if session.shows_help {
                help(ui);
            }
        });
    }
    let is_dropping = ui.input(|input| !input.raw.hovered_files.is_empty());
    let notices = session.notices.current();
    if is_dropping || !notices.is_empty() {
        card(ui, Align2::CENTER_BOTTOM, |ui| {
            ui.set_width(width);
            for notice in notices {
                let color = if notice.kind == Kind::News { theme::TEXT } else { theme::RED };
                ui.colored_label(
                    color,
                    String::from_iter(notice.text.chars().take(MOST_NOTICE_CHARS)),
                );
            }
            if notices.iter().any(|notice| notice.kind != Kind::News) {
                ui.label(faint("Escape closes this").small());
            }
            if is_dropping {
                ui.label("Drop it to open it");
            }
        });
    } else if session.shows_panel && session.exhibit.is_some() {
        card(ui, Align2::CENTER_BOTTOM, |ui| {
            let hint = "drag to look  ·  W A S D to fly  ·  G to see culling from outside  ·  F1 for all keys";
            ui.add(Label::new(faint(hint).small()).extend());
        });
    }
}

fn prompt(ui: &mut Ui, session: &mut Session) {
    let Some(path) = &mut session.typed_path else { return };
    ui.label("Open a glTF, GLB, OBJ, PLY, STL or .cullet file, or demo");
    let field = ui.add(TextEdit::singleline(path).hint_text("path").desired_width(f32::INFINITY));
    if !ui.input(|input| input.key_pressed(Key::Enter)) {
        field.request_focus();
    } else if let Some(path) = session.typed_path.take().filter(|path| !path.is_empty()) {
        session.open(path.into());
    }
}

fn progress(ui: &mut Ui, loader: &Loader) {
    ui.add(Label::new(RichText::new(file_name(&loader.path)).heading()).truncate());
    ui.horizontal(|ui| {
        ui.spinner();
        ui.label(faint(if loader.progress().is_some() { "building clusters" } else { "reading" }));
    });
    ui.add(ProgressBar::new(loader.progress().unwrap_or(0.0)).desired_height(6.0));
}

fn help(ui: &mut Ui) {
    let keys = KEYS.map(|(key, _, text)| (key.name(), text));
    Grid::new("keys").spacing([18.0, 1.0]).show(ui, |ui| {
        for (keys, text) in OTHER_KEYS.into_iter().chain(keys) {
            ui.colored_label(theme::AMBER, keys);
            ui.label(text);
            ui.end_row();
        }
    });
}
