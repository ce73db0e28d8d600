//! The open window, and what happens in each of its frames.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use cullet::glam::UVec2;
use cullet::headless::Adapter;
use cullet::renderer::{DrawMarkers, Readback, Recording, Renderer, Shot, View};
use serde_json::json;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::canvas::{Canvas, Drawn};
use super::loader::{Destination, Loader};
use super::notices::Kind;
use super::overlay::Overlay;
use super::screen::Screen;
use super::session::{Session, Wishes, remember};
use super::swapchain::Surface;
use super::{screenshot, ui};
use crate::args::{self, Options};
use crate::capture::RenderDoc;
use crate::{load, report};

/// A stall does not throw the camera further than this much flight would.
const LONGEST_STEP_SECONDS: f64 = 0.5;

pub enum Next {
    Draw,
    /// The window cannot be drawn to just now, or the processor has better things to do.
    Rest,
    Quit,
}

pub struct Viewer {
    session: Session,
    view: View,
    renderer: Renderer,
    overlay: Overlay,
    input: ui::Input,
    #[cfg(feature = "hot-reload")]
    reloader: super::reload::Reloader,
    captured_frame: Option<u32>,
    /// How many frames have had a scene.
    frame_count: u32,
    last_frame: Instant,
    /// Last, since the overlay's clipboard needs the window.
    screen: Screen,
}

impl Viewer {
    pub fn open(
        event_loop: &ActiveEventLoop,
        options: Options,
        window: &args::Window,
    ) -> Result<Self> {
        if window.capture.is_some() {
            RenderDoc::find()?;
        }
        // The scene is read and built while the window and the device open.
        let destination = Arc::new(Destination::default());
        let loader = Loader::start(options.clone(), &destination)?;
        let size = LogicalSize::new(options.size.x, options.size.y);
        let attributes = Window::default_attributes().with_title("cullet").with_inner_size(size);
        let surface = Surface::new(event_loop.create_window(attributes)?, options.validate)?;
        // SAFETY: the surface is this instance's.
        let adapter = unsafe {
            Adapter::choose_in(&surface.instance, &options.device_options(), Some(surface.raw))?
        };
        let device = adapter.capabilities().clone();
        destination.demo_scale.get_or_init(|| load::demo_scale(&device));

        // On a slow driver, a second frame in flight would only delay the answer to each key.
        let in_flight = window.in_flight.unwrap_or(if load::is_software(&device) { 1 } else { 2 });
        let mut screen = Screen::new(surface, adapter.open()?, in_flight as usize)?;
        let mut renderer =
            Renderer::new(destination.gpu.get_or_init(|| screen.device().gpu().clone()))?;
        // SAFETY: the renderer is new, and this device's.
        unsafe { screen.queue.calibrate(&mut renderer)? };
        Ok(Self {
            view: View::new(options.size),
            session: Session::new(options, window, device, (loader, destination)),
            renderer,
            overlay: Overlay::new(&screen, ui::context())?,
            input: ui::Input::default(),
            #[cfg(feature = "hot-reload")]
            reloader: super::reload::Reloader::start(window.shaders.clone())?,
            captured_frame: window.capture,
            frame_count: 0,
            last_frame: Instant::now(),
            screen,
        })
    }

    /// Fails with what the validation layers say of the last frames, and of tearing down.
    pub fn close(self) -> Result<()> {
        let instance = self.screen.device().instance().clone();
        drop(self);
        Ok(instance.check_validation()?)
    }

    pub fn request_redraw(&self) {
        self.screen.window().request_redraw();
    }

    pub fn take_event(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::Occluded(is_covered) => self.screen.is_covered = *is_covered,
            WindowEvent::DroppedFile(path) => self.session.open(path.clone()),
            _ => {}
        }
        self.overlay.take_event(self.screen.window(), event);
    }

    pub fn frame(&mut self) -> Result<Next> {
        if self.session.take_loaded()? {
            self.view = View::new(self.view.size);
            let names = self.session.exhibit.iter().map(|exhibit| ui::file_name(&exhibit.path));
            names.for_each(|name| self.screen.window().set_title(&format!("{name} - cullet")));
        }
        let Some(canvas) = self.screen.acquire(self.session.vsync)? else { return Ok(Next::Rest) };
        self.retire()?;

        let seconds =
            std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        remember(&mut self.session.history.intervals_ms, seconds * 1e3);
        self.session.window_size = canvas.size;
        let (session, input, seconds) =
            (&mut self.session, &mut self.input, seconds.min(LONGEST_STEP_SECONDS));
        self.overlay.run(&mut self.screen, |ui| ui::show(ui, session, input, seconds))?;

        let (wishes, has_scene) = (std::mem::take(&mut session.wishes), session.exhibit.is_some());
        self.view.size = session.picture_size();
        self.view.instance_ids = wishes.pick.is_some();
        let captures = wishes.capture || has_scene && self.captured_frame == Some(self.frame_count);
        let renderdoc = captures.then(RenderDoc::find).transpose();
        let readback = match renderdoc.map_err(|error| session.notices.fail(error)) {
            Ok(Some(mut renderdoc)) => {
                let (readback, news) = renderdoc.capture(|| self.draw(canvas, &wishes));
                match news {
                    Ok(news) => self.session.notices.add(Kind::News, &news),
                    Err(error) => self.session.notices.fail(error),
                }
                readback?
            }
            _ => self.draw(canvas, &wishes)?,
        };
        readback.map_or(Ok(()), |readback| self.use_picture(&readback, &wishes))?;

        self.frame_count = self.frame_count.saturating_add(has_scene.into());
        let is_done = self.session.options.frames == Some(self.frame_count);
        let would_slow_loading = !has_scene && load::is_software(&self.session.device);
        Ok(match wishes.quit || is_done {
            true => Next::Quit,
            false if would_slow_loading => Next::Rest,
            false => Next::Draw,
        })
    }

    /// A scene that cannot be drawn is reported, and leaves the window and its panel up.
    fn draw(&mut self, canvas: Canvas, wishes: &Wishes) -> Result<Option<Readback>> {
        let Self { session, view, renderer, overlay, .. } = self;
        let (size, mut readback) = (canvas.size, None);
        let scene = |recording| {
            // SAFETY: the queue keeps the contract of `Recording`.
            #[cfg(feature = "hot-reload")]
            unsafe {
                self.reloader.apply(renderer, recording, &mut session.notices);
            }
            let start = Instant::now();
            // SAFETY: as above.
            let drawn = unsafe { record(renderer, recording, view, session) };
            remember(&mut session.history.recording_ms, start.elapsed().as_secs_f64() * 1e3);
            let drawn = drawn.map_err(|error| session.notices.fail(error)).ok()??;
            if wishes.screenshot || wishes.pick.is_some() {
                // SAFETY: as above.
                let recorded = unsafe { renderer.record_readback(recording, view) };
                readback = recorded.map_err(|error| session.notices.fail(error)).ok();
            }
            Some(drawn)
        };
        // SAFETY: the screen calls it once, in a render pass on the canvas.
        self.screen.present(canvas, scene, |commands| unsafe { overlay.draw(commands, size) })?;
        Ok(readback)
    }

    /// Takes in the reports of the frames that have finished.
    fn retire(&mut self) -> Result<()> {
        let (completed, Session { history, exhibit, .. }) =
            (self.screen.queue.completed(), &mut self.session);
        // SAFETY: the queue has waited for them.
        let finished = unsafe { self.renderer.retire(completed)? };
        finished.into_iter().for_each(|frame| remember(&mut history.frames, frame));
        if let Some(exhibit) = exhibit {
            // SAFETY: as above.
            unsafe { exhibit.markers.retire(completed)? };
            let scene = exhibit.scene.memory();
            history.memory_bytes = vec![
                ("allocated", self.screen.device().gpu().reserved_bytes()),
                ("geometry", scene.geometry),
                ("instances", scene.instances),
                ("textures", scene.textures),
                ("images", self.view.target_bytes()),
                ("work lists", self.view.list_bytes()),
            ];
        }
        Ok(self.screen.device().instance().check_validation()?)
    }

    /// Waits for the frame just submitted, and picks from it or saves it.
    fn use_picture(&mut self, readback: &Readback, wishes: &Wishes) -> Result<()> {
        self.screen.queue.wait_for_all()?;
        self.retire()?;
        // SAFETY: just waited for.
        let (picture, session) = (unsafe { readback.picture() }, &mut self.session);
        if let Some((exhibit, place)) = session.exhibit.as_mut().zip(wishes.pick) {
            let pixel = (place * picture.size.as_vec2()).as_uvec2().min(picture.size - UVec2::ONE);
            exhibit.pick(&picture, (pixel.y * picture.size.x + pixel.x) as usize);
        }
        match wishes.screenshot.then(|| screenshot::save(&picture)) {
            Some(Ok(path)) => {
                session.notices.add(Kind::News, &format!("saved {}", path.display()));
                if session.options.json {
                    let selected = session.exhibit.as_ref().and_then(|exhibit| exhibit.selected);
                    let line = json!({
                        "screenshot": path,
                        "command": session.command_line(),
                        "frozen": session.settings.frozen.is_some(),
                        "selected": selected.map(|instance| instance.index()),
                        "counts": session.history.frames.back().map(|frame| report::counts(&frame.counts, 1)),
                    });
                    report::write_out(&format!("{line}\n"))?;
                }
            }
            Some(Err(error)) => session.notices.fail(error),
            None => {}
        }
        Ok(())
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        // The fields' objects may be in flight. A lost device has nothing left to wait for.
        let _ = self.screen.wait_until_idle();
    }
}

/// Records the scene and its markers, if there is a scene.
///
/// # Safety
/// See [`Recording`].
unsafe fn record(
    renderer: &mut Renderer,
    recording: Recording,
    view: &mut View,
    session: &mut Session,
) -> cullet::Result<Option<Drawn>> {
    let Some(exhibit) = &mut session.exhibit else { return Ok(None) };
    let (camera, settings) = (exhibit.pilot.camera, session.settings);
    // With frozen culling, most would float over things that are not drawn.
    let markers = if settings.frozen.is_some() { DrawMarkers::None } else { session.markers };
    // SAFETY: the caller's contract.
    unsafe {
        renderer.record(recording, view, &Shot { scene: &exhibit.scene, camera, settings })?;
        exhibit.markers.record(renderer, recording, view, &camera, markers)?;
    }
    Ok(view.images().map(|images| Drawn { image: images.color, size: view.size }))
}
