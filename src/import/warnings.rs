//! Collects what a file has and its scene does not show.

use std::collections::BTreeSet;

/// Each sentence once.
#[derive(Default)]
pub struct Warnings {
    sentences: BTreeSet<String>,
    points: u64,
    lines: u64,
}

impl Warnings {
    pub fn add(&mut self, warning: impl Into<String>) {
        self.sentences.insert(warning.into());
    }

    /// Counts points and line segments, which are not drawn.
    pub fn leave_out(&mut self, points: u64, lines: u64) {
        self.points = self.points.saturating_add(points);
        self.lines = self.lines.saturating_add(lines);
    }

    pub fn into_sentences(mut self) -> Vec<String> {
        let (points, lines) = (self.points, self.lines);
        if points > 0 || lines > 0 {
            self.add(format!("points ({points}) and lines ({lines}) are left out"));
        }
        self.sentences.into_iter().collect()
    }
}
