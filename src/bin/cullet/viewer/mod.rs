//! `cullet view`: the window.
//!
//! `frame` draws each frame: it lets the `ui` change the `session`, records the `exhibit` from
//! the `pilot`'s camera, and hands the picture and the `overlay` to the `screen`.

mod actions;
mod canvas;
mod command_line;
mod exhibit;
mod frame;
mod loader;
mod markers;
mod notices;
mod overlay;
mod painter;
mod pilot;
#[cfg(feature = "hot-reload")]
mod reload;
mod screen;
mod screenshot;
mod session;
mod swapchain;
mod ui;

use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::{Result, anyhow};
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use crate::args::{self, Options};
use frame::{Next, Viewer};

/// How many pixels may be drawn along each pixel of the window.
pub const SCALES: RangeInclusive<f32> = 0.1..=2.0;
/// How long [`Next::Rest`] waits.
const REST_INTERVAL: Duration = Duration::from_millis(100);

pub fn run(options: Options, window: args::Window) -> Result<()> {
    // winit's own message is a path in its sources.
    let event_loop = EventLoop::new().map_err(|_| {
        anyhow!(
            "there is no display to open a window on, or its libraries are missing; \
             `cullet render SCENE -o OUT.png` needs none"
        )
    })?;
    let mut app = App { arguments: Some((options, window)), viewer: None, result: Ok(()) };
    let ran = event_loop.run_app(&mut app);
    app.result.and(ran.map_err(Into::into))
}

struct App {
    /// Until the window opens.
    arguments: Option<(Options, args::Window)>,
    viewer: Option<Viewer>,
    result: Result<()>,
}

impl App {
    fn follow(&mut self, event_loop: &ActiveEventLoop, next: Result<Next>) {
        match next {
            Ok(Next::Draw) => {
                event_loop.set_control_flow(ControlFlow::Wait);
                self.viewer.iter().for_each(Viewer::request_redraw);
            }
            Ok(Next::Rest) => {
                event_loop.set_control_flow(ControlFlow::wait_duration(REST_INTERVAL))
            }
            Ok(Next::Quit) | Err(_) => {
                // Now, so that no queued event draws again, and the display is still connected.
                let closed = self.viewer.take().map_or(Ok(()), Viewer::close);
                self.result = next.and(closed);
                event_loop.exit();
            }
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some((options, window)) = self.arguments.take() {
            let opened = Viewer::open(event_loop, options, &window);
            let next = opened.map(|viewer| self.viewer = Some(viewer)).map(|()| Next::Draw);
            self.follow(event_loop, next);
        }
    }

    fn new_events(&mut self, _: &ActiveEventLoop, cause: StartCause) {
        if matches!(cause, StartCause::ResumeTimeReached { .. }) {
            self.viewer.iter().for_each(Viewer::request_redraw);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(viewer) = &mut self.viewer else { return };
        let next = match event {
            WindowEvent::RedrawRequested => viewer.frame(),
            WindowEvent::CloseRequested => Ok(Next::Quit),
            other => return viewer.take_event(&other),
        };
        self.follow(event_loop, next);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.viewer = None;
    }
}
