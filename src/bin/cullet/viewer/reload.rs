//! Compiles edited shaders in the background, and swaps them in between frames.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use cullet::gpu::{EditedShaders, ShaderWatcher};
use cullet::renderer::{Recording, Renderer};

use super::notices::{Kind, Notices};

const LOOK_INTERVAL: Duration = Duration::from_millis(250);

pub struct Reloader(Receiver<cullet::Result<EditedShaders>>);

impl Reloader {
    pub fn start(folder: Option<PathBuf>) -> Result<Self> {
        let mut watcher = ShaderWatcher::new(folder.unwrap_or(ShaderWatcher::SOURCE_FOLDER.into()));
        let (sender, receiver) = mpsc::channel();
        let watch = move || {
            while watcher.poll().transpose().is_none_or(|edit| sender.send(edit).is_ok()) {
                thread::sleep(LOOK_INTERVAL);
            }
        };
        thread::Builder::new()
            .name("shaders".into())
            .spawn(watch)
            .context("cannot start a thread")?;
        Ok(Self(receiver))
    }

    /// # Safety
    /// See [`Recording`]. Whoever edits the shaders answers for what they do.
    pub unsafe fn apply(
        &self,
        renderer: &mut Renderer,
        recording: Recording,
        notices: &mut Notices,
    ) {
        for edit in self.0.try_iter() {
            notices.dismiss(|kind| kind == Kind::ShaderError);
            // SAFETY: the caller's contract.
            match edit.and_then(|edited| unsafe { renderer.reload_shaders(recording, edited) }) {
                Ok(()) => notices.add(Kind::News, "the shaders are up to date"),
                Err(error) => {
                    notices.add(Kind::ShaderError, &format!("the last good shaders stay: {error}"));
                }
            }
        }
    }
}
