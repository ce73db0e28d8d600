//! What a key or a button can do.

use cullet::renderer::DrawMarkers;
use egui::Key;

use super::command_line;
use super::notices::Kind;
use super::session::Session;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Freeze,
    StepOutside,
    NextView,
    NextRaster,
    /// Its place among [`Culls::switches`](cullet::renderer::Culls::switches).
    SwitchCull(usize),
    Shadows,
    NextMarkers,
    PlayMotion,
    PlayFlight,
    CameraMode,
    FrameAll,
    Vsync,
    Panel,
    Help,
    Screenshot,
    CopyCommand,
    Open,
    Capture,
    Dismiss,
}

/// Each key, with its line of help.
pub const KEYS: [(Key, Action, &str); 18] = [
    (Key::F, Action::Freeze, "freeze culling, or let it go"),
    (Key::G, Action::StepOutside, "go outside the frozen camera, or back"),
    (Key::V, Action::NextView, "next view"),
    (Key::R, Action::NextRaster, "next raster path"),
    (Key::L, Action::Shadows, "shadows"),
    (Key::M, Action::NextMarkers, "markers: in sight, all, none"),
    (Key::Space, Action::PlayMotion, "play or pause the animation"),
    (Key::P, Action::PlayFlight, "play or pause the flight"),
    (Key::C, Action::CameraMode, "fly or orbit"),
    (Key::Home, Action::FrameAll, "frame the whole scene"),
    (Key::Y, Action::Vsync, "vertical sync"),
    (Key::H, Action::Panel, "hide the panel"),
    (Key::O, Action::Open, "open a file; dropping one does too"),
    (Key::F1, Action::Help, "this help"),
    (Key::F2, Action::Screenshot, "save a screenshot"),
    (Key::F3, Action::CopyCommand, "copy the view as a command"),
    (Key::F9, Action::Capture, "take a RenderDoc capture"),
    (Key::Escape, Action::Dismiss, "close messages, and select nothing"),
];

pub const MARKER_MODES: [(&str, DrawMarkers); 3] = [
    ("in sight", DrawMarkers::Unhidden),
    ("all", DrawMarkers::TintHidden),
    ("none", DrawMarkers::None),
];

impl Action {
    pub fn of(key: Key) -> Option<Self> {
        let digit = key.name().parse::<usize>().ok().and_then(|digit| digit.checked_sub(1));
        let listed = KEYS.iter().find(|(own, ..)| *own == key).map(|(_, action, _)| *action);
        listed.or(digit.map(Self::SwitchCull))
    }

    pub fn key_name(self) -> &'static str {
        KEYS.iter().find(|(_, own, _)| *own == self).map_or("", |(key, ..)| key.name())
    }
}

/// The item after the current one, going round.
fn next<T: Copy>(items: &[T], is_current: impl Fn(&T) -> bool) -> T {
    items[items.iter().position(is_current).map_or(0, |current| (current + 1) % items.len())]
}

impl Session {
    pub fn act(&mut self, action: Action, context: &egui::Context) {
        match action {
            Action::NextView => {
                self.settings.show = next(&self.views(), |(_, show)| self.is_showing(*show)).1
            }
            Action::NextRaster => {
                self.settings.raster =
                    next(&self.rasters(), |raster| *raster == self.settings.raster);
            }
            Action::SwitchCull(nth) => {
                if let Some((_, is_on)) = self.settings.culls.switches().into_iter().nth(nth) {
                    *is_on = !*is_on;
                }
                self.settings.culls.pvs &= self.has_pvs();
            }
            Action::Shadows => self.settings.shadows ^= true,
            Action::NextMarkers => {
                self.markers = next(&MARKER_MODES, |(_, mode)| *mode == self.markers).1
            }
            Action::Vsync => self.vsync ^= true,
            Action::Panel => self.shows_panel ^= true,
            Action::Help => self.shows_help ^= true,
            Action::Screenshot => self.wishes.screenshot = true,
            Action::Capture => self.wishes.capture = true,
            Action::Open => self.typed_path = Some(String::new()),
            Action::CopyCommand => {
                if let Some(command) = self.command_line() {
                    self.notices.add(Kind::News, &format!("copied: {command}"));
                    context.copy_text(command);
                }
            }
            Action::Dismiss => {
                (self.shows_help, self.typed_path) = (false, None);
                self.notices.dismiss(|_| true);
                self.exhibit.iter_mut().for_each(|exhibit| exhibit.selected = None);
            }
            _ => self.act_on_exhibit(action),
        }
    }

    fn act_on_exhibit(&mut self, action: Action) {
        let Some(exhibit) = &mut self.exhibit else { return };
        let (pilot, frozen) = (&mut exhibit.pilot, &mut self.settings.frozen);
        match action {
            Action::Freeze => *frozen = frozen.xor(Some(pilot.camera)),
            Action::StepOutside => match *frozen.get_or_insert(pilot.camera) {
                frozen if frozen.eye == pilot.camera.eye => pilot.step_outside(frozen),
                frozen => pilot.return_to(frozen),
            },
            Action::PlayMotion => exhibit.motion.is_playing ^= true,
            Action::PlayFlight => exhibit.flight_clock.is_playing ^= true,
            Action::CameraMode => pilot.mode = pilot.mode.other(),
            Action::FrameAll => {
                exhibit.flight_clock.is_playing &= frozen.is_some();
                pilot.frame_all(f64::from(self.window_size.x) / f64::from(self.window_size.y));
            }
            _ => {}
        }
    }

    pub fn command_line(&self) -> Option<String> {
        Some(command_line::of(self.exhibit.as_ref()?, &self.settings, self.picture_size()))
    }
}
