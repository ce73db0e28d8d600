//! All that the user can change, and all that the panel reports.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use cullet::glam::{UVec2, Vec2};
use cullet::gpu::Capabilities;
use cullet::renderer::{Culls, DrawMarkers, FrameStats, MAX_SIZE_PX, Raster, Settings, Show};

use super::exhibit::Exhibit;
use super::loader::{Destination, Loaded, Loader};
use super::notices::{Kind, Notices};
use super::{SCALES, pilot::Steering};
use crate::args::{self, Options};
use crate::load;

/// How many frames the plot goes back.
pub const KEPT_FRAMES: usize = 180;
/// A software driver starts with about this many pixels, whatever the window's size.
const SOFTWARE_PIXELS: f32 = 640.0 * 360.0;

pub struct Session {
    pub options: Options,
    pub device: Capabilities,
    pub settings: Settings,
    /// `None` leaves it to [`Self::scale`].
    pub chosen_scale: Option<f32>,
    pub vsync: bool,
    pub markers: DrawMarkers,
    pub window_size: UVec2,
    pub shows_panel: bool,
    pub shows_help: bool,
    /// What has been typed, while the prompt for a file is open.
    pub typed_path: Option<String>,
    pub wishes: Wishes,
    pub notices: Notices,
    pub exhibit: Option<Exhibit>,
    pub loader: Option<Loader>,
    pub history: History,
    destination: Arc<Destination>,
}

/// What the user has asked of the next frame.
#[derive(Default)]
pub struct Wishes {
    pub screenshot: bool,
    pub capture: bool,
    /// A place in the window, from 0 to 1.
    pub pick: Option<Vec2>,
    pub quit: bool,
}

/// The latest frames, oldest first.
#[derive(Default)]
pub struct History {
    pub frames: VecDeque<FrameStats>,
    /// From the start of each frame to the next.
    pub intervals_ms: VecDeque<f64>,
    /// The CPU's time to record each.
    pub recording_ms: VecDeque<f64>,
    pub memory_bytes: Vec<(&'static str, u64)>,
}

impl History {
    /// How many frames fit in the last `ms`, and at least one.
    pub fn frames_within(&self, ms: f64) -> usize {
        let ages_ms = self.intervals_ms.iter().rev().scan(0.0, |age_ms, interval_ms| {
            *age_ms += interval_ms;
            Some(*age_ms)
        });
        ages_ms.take_while(|&age_ms| age_ms < ms).count().max(1)
    }
}

pub fn remember<T>(list: &mut VecDeque<T>, item: T) {
    list.push_back(item);
    list.drain(..list.len().saturating_sub(KEPT_FRAMES));
}

impl Session {
    pub fn new(
        options: Options,
        window: &args::Window,
        device: Capabilities,
        (loader, destination): (Loader, Arc<Destination>),
    ) -> Self {
        Self {
            settings: Settings { shadows: !window.no_shadows, ..options.settings() },
            chosen_scale: window.scale,
            vsync: !window.no_vsync,
            markers: DrawMarkers::Unhidden,
            window_size: options.size,
            shows_panel: true,
            shows_help: false,
            typed_path: None,
            wishes: Wishes::default(),
            notices: Notices::default(),
            exhibit: None,
            loader: Some(loader),
            history: History::default(),
            options,
            device,
            destination,
        }
    }

    pub fn scale(&self) -> f32 {
        let pixels = self.window_size.as_vec2().element_product();
        let share = if load::is_software(&self.device) { SOFTWARE_PIXELS / pixels } else { 1.0 };
        self.chosen_scale.unwrap_or(share.sqrt().clamp(*SCALES.start(), 1.0))
    }

    /// The size that the scene is drawn at.
    pub fn picture_size(&self) -> UVec2 {
        let size = self.window_size.as_vec2();
        let scale = self.scale().min(MAX_SIZE_PX as f32 / size.max_element());
        (size * scale).round().as_uvec2().max(UVec2::ONE)
    }

    pub fn has_pvs(&self) -> bool {
        self.exhibit.as_ref().is_some_and(|exhibit| exhibit.scene.pvs().is_some())
    }

    /// The views that this scene has.
    pub fn views(&self) -> Vec<(&'static str, Show)> {
        let has_pvs = self.has_pvs();
        Show::NAMED.into_iter().filter(|(_, show)| has_pvs || *show != Show::PvsCells).collect()
    }

    pub fn is_showing(&self, show: Show) -> bool {
        std::mem::discriminant(&self.settings.show) == std::mem::discriminant(&show)
    }

    /// The paths that this device has.
    pub fn rasters(&self) -> Vec<Raster> {
        let all = [Raster::Auto].into_iter().chain(Raster::FIXED);
        all.filter(|raster| raster.missing_feature(&self.device).is_none()).collect()
    }

    /// Starts on another scene. The command line's camera was meant for the first.
    pub fn open(&mut self, scene: PathBuf) {
        let options = Options {
            scene,
            size: self.window_size,
            eye: None,
            target: None,
            ortho: None,
            near: None,
            far: None,
            frame: None,
            cull: Culls::default(),
            view: Show::Shaded,
            ..self.options.clone()
        };
        match Loader::start(options, &self.destination) {
            Ok(loader) => self.loader = Some(loader),
            Err(error) => self.notices.fail(error),
        }
    }

    /// Shows a scene that has finished loading, and says whether there was one.
    /// Fails only if that leaves nothing to show.
    pub fn take_loaded(&mut self) -> Result<bool> {
        let Some(loader) = self.loader.take_if(|loader| loader.is_finished()) else {
            return Ok(false);
        };
        let is_the_commands = self.exhibit.is_none() && loader.path == self.options.scene;
        let Loaded { exhibit, warnings } = match loader.finish() {
            Ok(loaded) => loaded,
            Err(error) if is_the_commands => return Err(error),
            Err(error) => {
                self.notices.fail(error);
                return Ok(false);
            }
        };
        self.notices.dismiss(|kind| kind == Kind::Problem);
        warnings.iter().for_each(|text| self.notices.add(Kind::News, &format!("warning: {text}")));
        (self.exhibit, self.history) = (Some(exhibit), History::default());
        self.settings.frozen = None;
        self.settings.culls.pvs &= self.has_pvs();
        if self.is_showing(Show::PvsCells) && !self.has_pvs() {
            self.settings.show = Show::Shaded;
        }
        Ok(true)
    }

    /// Lets time pass. The flight carries the frozen camera if there is one, and else the user's
    /// own, until the user steers.
    pub fn advance(&mut self, steering: &Steering, seconds: f64) {
        let Some(exhibit) = &mut self.exhibit else { return };
        exhibit.flight_clock.is_playing &= self.settings.frozen.is_some() || !steering.moves();
        exhibit.pilot.steer(steering, seconds);
        match (exhibit.advance(seconds), &mut self.settings.frozen) {
            (Ok(Some(flown)), Some(frozen)) => *frozen = flown,
            (Ok(Some(flown)), None) => exhibit.pilot.jump_to(flown),
            (Ok(None), _) => {}
            (Err(error), _) => {
                exhibit.motion.is_playing = false;
                self.notices.fail(error.context("the animation"));
            }
        }
    }
}
