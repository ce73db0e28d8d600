//! The keys, and the mouse where it is over the scene.

use std::collections::HashSet;

use cullet::glam::{DVec2, DVec3, Vec2};
use egui::{Event, Id, Key, PointerButton, Sense, Ui};

use crate::viewer::actions::Action;
use crate::viewer::pilot::Steering;
use crate::viewer::session::Session;

/// By their place on the keyboard, whatever is printed on them.
const THRUSTS: [(Key, DVec3); 10] = [
    (Key::W, DVec3::NEG_Z),
    (Key::S, DVec3::Z),
    (Key::A, DVec3::NEG_X),
    (Key::D, DVec3::X),
    (Key::Q, DVec3::NEG_Y),
    (Key::E, DVec3::Y),
    (Key::ArrowUp, DVec3::NEG_Z),
    (Key::ArrowDown, DVec3::Z),
    (Key::ArrowLeft, DVec3::NEG_X),
    (Key::ArrowRight, DVec3::X),
];
/// How far the wheel scrolls to halve the distance.
const POINTS_A_ZOOM: f32 = 200.0;

#[derive(Default)]
pub struct Input {
    held: HashSet<Key>,
}

impl Input {
    /// Carries out the keys' actions, and returns what is meant for the camera.
    pub fn take(&mut self, ui: &Ui, session: &mut Session) -> Steering {
        let pressed = self.take_keys(ui, session);
        let is_down = |(key, _): &&(Key, DVec3)| pressed.contains(key) || self.held.contains(key);
        let mut steering = Steering {
            thrust: THRUSTS.iter().filter(is_down).map(|(_, thrust)| thrust).sum(),
            hurries: ui.input(|input| input.modifiers.shift),
            ..Steering::default()
        };

        let window = ui.max_rect();
        let scene = ui.interact(window, Id::unique("scene"), Sense::CLICK | Sense::DRAG);
        let drag = scene.drag_delta() / window.height().max(1.0);
        let drag = DVec2::new(drag.x.into(), drag.y.into());
        let mode = session.exhibit.as_ref().map(|exhibit| exhibit.pilot.mode);
        if scene.dragged_by(PointerButton::Middle) {
            steering.pan = drag;
        } else if scene.dragged() {
            let is_other = scene.dragged_by(PointerButton::Secondary);
            steering.turn = mode.map(|mode| (if is_other { mode.other() } else { mode }, drag));
        }
        if scene.contains_pointer() {
            steering.zoom = ui.input(|input| input.smooth_scroll_delta.y / POINTS_A_ZOOM).into();
        }
        if let Some(point) = scene.interact_pointer_pos().filter(|_| scene.clicked()) {
            let place = (point - window.min) / window.size();
            session.wishes.pick = Some(Vec2::new(place.x, place.y));
        }
        steering
    }

    /// Returns the keys that went down, since one may be up again before a slow frame ends.
    fn take_keys(&mut self, ui: &Ui, session: &mut Session) -> Vec<Key> {
        let is_typing = ui.ctx().text_edit_focused();
        let mut went_down = Vec::new();
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::Key { key, physical_key, pressed: false, .. } => {
                    self.held.remove(&physical_key.unwrap_or(key));
                }
                Event::Key { key: Key::Q, modifiers, .. } if modifiers.command => {
                    session.wishes.quit = true
                }
                Event::Key { key, physical_key, repeat: false, modifiers, .. } => {
                    let is_text = is_typing || session.typed_path.is_some();
                    let is_for_text = is_text
                        && !matches!(key, Key::Escape | Key::F1 | Key::F2 | Key::F3 | Key::F9);
                    if is_for_text || modifiers.command || modifiers.alt {
                        continue;
                    }
                    let place = physical_key.unwrap_or(key);
                    if THRUSTS.iter().any(|(own, _)| *own == place) {
                        self.held.insert(place);
                        went_down.push(place);
                    } else if let Some(action) = Action::of(key) {
                        session.act(action, ui.ctx());
                    }
                }
                Event::WindowFocused(false) => self.held.clear(),
                _ => {}
            }
        }
        went_down
    }
}
