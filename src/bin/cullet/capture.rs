//! RenderDoc captures, through its in-application API.

use std::ffi::c_void;

use anyhow::{Context, Result};
use renderdoc::V110;

use crate::report;

/// As a device or a window, this means the only one that there is.
const ANY: *const c_void = std::ptr::null();

pub struct RenderDoc(renderdoc::RenderDoc<V110>);

impl RenderDoc {
    /// Finds the RenderDoc that started this process.
    pub fn find() -> Result<Self> {
        renderdoc::RenderDoc::new().ok().map(Self).context(
            "a capture needs RenderDoc to start cullet, as in `renderdoccmd capture -w cullet ...`",
        )
    }

    /// Captures all that `work` submits. Returns its result, and a line that names the file.
    pub fn capture<T>(&mut self, work: impl FnOnce() -> T) -> (T, Result<String>) {
        let index = self.0.get_num_captures();
        self.0.start_frame_capture(ANY, ANY);
        let result = work();
        self.0.end_frame_capture(ANY, ANY);
        let file = self.0.get_capture(index).context(
            "RenderDoc wrote no capture; `renderdoccmd vulkanlayer --explain` checks its layer",
        );
        (result, file.map(|(path, _)| format!("captured {}", path.display())))
    }
}

/// What `--capture` asks for.
#[derive(Default)]
pub struct Capture(Option<(u32, RenderDoc)>);

impl Capture {
    /// Fails at once if the capture could not be taken later.
    pub fn of(frame: Option<u32>) -> Result<Self> {
        frame.map(|frame| Ok((frame, RenderDoc::find()?))).transpose().map(Self)
    }

    /// Runs `work`, and captures it if `frame` is the wanted one.
    pub fn around<T>(&mut self, frame: u32, work: impl FnOnce() -> Result<T>) -> Result<T> {
        match &mut self.0 {
            Some((wanted, renderdoc)) if *wanted == frame => {
                let (result, news) = renderdoc.capture(work);
                let result = result?;
                report::say(&news?);
                Ok(result)
            }
            _ => work(),
        }
    }
}
