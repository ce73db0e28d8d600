//! An X server of the test's own, and a viewer on it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use image::RgbImage;
use serde_json::Value;
use tempfile::TempDir;

pub const CULLET: &str = env!("CARGO_BIN_EXE_cullet");
/// It needs quoting in a shell.
pub const SCENE: &str = "the $yard's.cullet";
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(180);

/// Ends its process when a test does.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Asked and not killed, an X server removes its socket.
        if matches!(self.0.try_wait(), Ok(None)) {
            let _ = Command::new("sh").arg("-c").arg(format!("kill {}", self.0.id())).status();
            let _ = self.0.wait();
        }
    }
}

pub struct Desktop {
    _server: Running,
    display: String,
    folder: TempDir,
}

impl Desktop {
    /// Its folder has the yard in it, as [`SCENE`].
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        crate::yard::save(&folder.path().join(SCENE));
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -screen 0 640x480x24 -nolisten tcp -noreset -fbdir".split(' '));
        // It complains of each display number that it finds taken.
        let server = server.arg(folder.path()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Running(server.expect("`scripts/setup --tests` installs Xvfb"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        Self {
            _server: server,
            display: format!(":{}", number.expect("Xvfb did not start").unwrap()),
            folder,
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env("DISPLAY", &self.display);
        command
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("WAYLAND_SOCKET");
        command
    }

    /// The top left of the screen, from the XWD file that the server draws in.
    pub fn screen(&self, (width, height): (u32, u32)) -> RgbImage {
        let file = fs::read(self.path("Xvfb_screen0")).unwrap();
        let field = |nth: usize| u32::from_be_bytes(file[4 * nth..][..4].try_into().unwrap());
        let (header_bytes, line_bytes, color_count) = (field(0), field(12), field(19));
        RgbImage::from_fn(width, height, |x, y| {
            let pixel =
                &file[(header_bytes + 12 * color_count + y * line_bytes + 4 * x) as usize..];
            [pixel[2], pixel[1], pixel[0]].into()
        })
    }
}

#[track_caller]
pub fn run(command: &mut Command) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success(), "{command:?}: {}\n{stdout}{stderr}", output.status);
    output
}

pub struct Viewer<'a> {
    pub desktop: &'a Desktop,
    process: Running,
    window: String,
}

/// A screenshot, and what the viewer said of it.
pub struct Shot {
    pub picture: RgbImage,
    pub report: Value,
}

impl<'a> Viewer<'a> {
    /// Opens the yard, paused, under validation, with a GPU's two frames in flight, and waits until it is up.
    pub fn open(desktop: &'a Desktop, options: &str) -> Self {
        let mut command = desktop.command(CULLET);
        command.arg(SCENE).args(
            "--size 320x240 --frame 0 --in-flight 2 --device llvmpipe --validate --json".split(' '),
        );
        let [stdout, stderr] =
            ["stdout", "stderr"].map(|name| File::create(desktop.path(name)).unwrap());
        let process =
            command.args(options.split_whitespace()).stdout(stdout).stderr(stderr).spawn();
        let mut viewer =
            Self { desktop, process: Running(process.unwrap()), window: String::new() };
        viewer.window = viewer.wait_for_title("yard's.cullet - cullet");
        viewer.xdotool("windowfocus --sync WINDOW");
        viewer
    }

    /// Returns the window's ID.
    pub fn wait_for_title(&mut self, title: &str) -> String {
        self.wait_for(title, |viewer| {
            let found =
                viewer.desktop.command("xdotool").args(["search", "--name", title]).output();
            let found = found.expect("`scripts/setup --tests` installs xdotool").stdout;
            String::from_utf8(found).unwrap().lines().next().map(String::from)
        })
    }

    pub fn xdotool(&self, script: &str) {
        let script = script.replace("WINDOW", &self.window);
        run(self.desktop.command("xdotool").args(script.split_whitespace()));
    }

    fn said(&self, stream: &str) -> String {
        fs::read_to_string(self.desktop.path(stream)).unwrap()
    }

    pub fn wait_for<T>(&mut self, what: &str, mut look: impl FnMut(&mut Self) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            let has_ended = self.process.0.try_wait().unwrap().is_some();
            if let Some(found) = look(self) {
                return found;
            }
            assert!(!has_ended && start.elapsed() < PATIENCE, "no {what}: {}", self.said("stderr"));
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    pub fn wait_to_hear(&mut self, text: &str) {
        self.wait_for(text, |viewer| viewer.said("stderr").contains(text).then_some(()));
    }

    /// Waits until the window shows a picture for which `holds` does.
    pub fn wait_for_screen(
        &mut self,
        what: &str,
        size: (u32, u32),
        holds: impl Fn(&RgbImage) -> bool,
    ) {
        self.wait_for(what, |viewer| holds(&viewer.desktop.screen(size)).then_some(()));
    }

    /// Takes a screenshot, after all input so far.
    pub fn shot(&mut self) -> Shot {
        let taken = self.said("stdout").lines().count();
        self.xdotool("key F2");
        let report: Value = self.wait_for("screenshot", |viewer| {
            serde_json::from_str(viewer.said("stdout").lines().nth(taken)?).ok()
        });
        let picture = image::open(self.desktop.path(report["screenshot"].as_str().unwrap()));
        Shot { picture: picture.unwrap().into_rgb8(), report }
    }

    /// Takes screenshots until `holds`.
    pub fn shot_where(&mut self, what: &str, mut holds: impl FnMut(&Shot) -> bool) -> Shot {
        self.wait_for(what, |viewer| Some(viewer.shot()).filter(&mut holds))
    }

    /// Takes screenshots until the camera has left where it was in `before`, and has come to rest.
    pub fn shot_after_moving(&mut self, before: &Shot) -> Shot {
        let mut last = before.report["command"].clone();
        self.shot_where("rest", |shot| {
            let now = &shot.report["command"];
            *now == std::mem::replace(&mut last, now.clone()) && *now != before.report["command"]
        })
    }

    /// The viewer fails if the validation layers have said anything, even of tearing down.
    pub fn quit(mut self) {
        self.xdotool("key ctrl+q");
        let status = self.wait_for("exit", |viewer| viewer.process.0.try_wait().unwrap());
        assert!(status.success(), "{status}: {}", self.said("stderr"));
    }
}

impl Shot {
    pub fn count(&self, is_wanted: impl Fn([u8; 3]) -> bool) -> usize {
        self.picture.pixels().filter(|pixel| is_wanted(pixel.0)).count()
    }
}
