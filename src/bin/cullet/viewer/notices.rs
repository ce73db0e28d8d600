//! What the viewer has to tell the user.

use std::time::{Duration, Instant};

use crate::report;

const NEWS_LASTS: Duration = Duration::from_secs(5);
/// A file may have hundreds of warnings. All of them are on stderr.
const MOST_SHOWN: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Goes away by itself.
    News,
    /// Stays until it is dismissed.
    Problem,
    /// Stays until it is dismissed, or the shaders compile.
    #[cfg(feature = "hot-reload")]
    ShaderError,
}

pub struct Notice {
    pub kind: Kind,
    pub text: String,
    since: Instant,
}

#[derive(Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    /// Shows `text`, and says it on stderr, unless it is on show already.
    pub fn add(&mut self, kind: Kind, text: &str) {
        let text = report::printable(text.trim_end());
        if self.0.iter().all(|notice| notice.text != text) {
            report::say(&text);
            self.0.push(Notice { kind, text, since: Instant::now() });
            self.0.drain(..self.0.len().saturating_sub(MOST_SHOWN));
        }
    }

    pub fn fail(&mut self, error: impl Into<anyhow::Error>) {
        self.add(Kind::Problem, &format!("error: {:#}", error.into()));
    }

    pub fn current(&mut self) -> &[Notice] {
        self.0.retain(|notice| notice.kind != Kind::News || notice.since.elapsed() < NEWS_LASTS);
        &self.0
    }

    pub fn dismiss(&mut self, is_dismissed: impl Fn(Kind) -> bool) {
        self.0.retain(|notice| !is_dismissed(notice.kind));
    }
}
