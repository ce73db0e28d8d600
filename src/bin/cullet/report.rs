//! Results on stdout, as JSON or as text; progress and errors on stderr.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::Result;
use cullet::glam::UVec2;
use cullet::renderer::{Counts, CpuCull, FrameStats, Funnel};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Value, json};

/// How often progress is logged where no bar can be drawn.
const LOG_INTERVAL: Duration = Duration::from_secs(5);

/// Spells out control codes, so that names from files and paths stay text. Line breaks stay.
pub fn printable(text: &str) -> String {
    let shown = |c: char| {
        if c.is_control() && c != '\n' { c.escape_default().collect() } else { String::from(c) }
    };
    text.chars().map(shown).collect()
}

/// Prints to stderr.
pub fn say(message: &str) {
    // With no stderr there is nobody to tell.
    let _ = writeln!(io::stderr(), "{}", printable(message));
}

/// A bar on a terminal, and a line now and then in a log. It ends when dropped.
pub fn progress(what: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}% {eta}")
        .expect("the template is valid");
    let bar = ProgressBar::new(steps)
        .with_style(style)
        .with_message(what)
        .with_finish(ProgressFinish::AndClear);
    if !io::stderr().is_terminal() {
        let watched = bar.downgrade();
        std::thread::spawn(move || {
            std::thread::sleep(LOG_INTERVAL);
            while let Some(done) = watched.upgrade().map(|bar| bar.position()) {
                say(&format!("{what}: {}%", (done * 100 / steps.max(1)).min(100)));
                std::thread::sleep(LOG_INTERVAL);
            }
        });
    }
    bar
}

/// The same for work that reports the shares of itself that it has finished.
pub fn shares(what: &'static str) -> impl Fn(f32) + Sync {
    const STEPS: u64 = 1 << 32;
    let bar = progress(what, STEPS);
    move |share| bar.inc((share * STEPS as f32) as u64)
}

pub fn print(results: &Value, as_json: bool) -> Result<()> {
    write_out(&if as_json { format!("{results:#}\n") } else { as_text(results, 0) })
}

/// A Markdown table of objects that have the same keys.
pub fn print_table(rows: &[Value]) -> Result<()> {
    let keys: Vec<_> =
        rows.iter().take(1).filter_map(Value::as_object).flat_map(|row| row.keys()).collect();
    let width =
        |key: &str| rows.iter().map(|row| on_one_line(&row[key]).len()).fold(key.len(), usize::max);
    let line = |cell: &dyn Fn(&str) -> String| {
        keys.iter().map(|key| format!("| {:>1$} ", cell(key), width(key))).collect::<String>()
            + "|\n"
    };
    let body: String = rows.iter().map(|row| line(&|key| on_one_line(&row[key]))).collect();
    write_out(&(line(&|key| key.into()) + &line(&|key| "-".repeat(width(key))) + &body))
}

pub fn write_out(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// A line for each entry; a short object stays on its line.
fn as_text(object: &Value, indent: usize) -> String {
    const LONGEST_LINE: usize = 72;
    let entries = || object.as_object().into_iter().flatten();
    let width = entries().map(|(key, _)| key.len()).max().unwrap_or(0);
    let line = |(key, value): (&String, &Value)| match on_one_line(value) {
        text if text.len() > LONGEST_LINE && value.is_object() => {
            format!("{:indent$}{key}\n{}", "", as_text(value, indent + 2))
        }
        text => format!("{:indent$}{key:width$}  {text}\n", ""),
    };
    entries().map(line).collect()
}

fn on_one_line(value: &Value) -> String {
    let joined =
        |parts: Vec<String>| if parts.is_empty() { "none".into() } else { parts.join(", ") };
    match value {
        Value::Null => "none".into(),
        Value::String(text) => text.clone(),
        Value::Array(items) => joined(items.iter().map(on_one_line).collect()),
        Value::Object(entries) => joined(
            entries.iter().map(|(key, value)| format!("{key} {}", on_one_line(value))).collect(),
        ),
        other => other.to_string(),
    }
}

/// Each pass's milliseconds in all `frames` and both phases together, in the order they first run.
pub fn pass_totals<'a>(
    frames: impl IntoIterator<Item = &'a FrameStats>,
) -> Vec<(&'static str, f64)> {
    let mut totals: Vec<(&str, f64)> = Vec::new();
    for &(name, ms) in frames.into_iter().flat_map(|frame| &frame.passes) {
        match totals.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += ms,
            None => totals.push((name, ms)),
        }
    }
    totals
}

/// Rounds to the nearest tenth of a microsecond, for times in milliseconds.
pub fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

/// What each stage took in and let through, as the mean of `frames` frames.
pub fn counts(counts: &Counts, frames: u32) -> Value {
    let mean = |total: u64| (total + u64::from(frames / 2)) / u64::from(frames);
    let stage = |funnel: Funnel| {
        let mut stage = json!({ "in": mean(funnel.total()), "out": mean(funnel.kept()) });
        let Funnel { kept_late, off_screen, back_facing, no_sample, hidden, other_detail, .. } =
            funnel;
        let names =
            ["out_late", "off_screen", "back_facing", "no_sample", "hidden", "other_detail"];
        for (name, count) in names.into_iter().zip([
            kept_late,
            off_screen,
            back_facing,
            no_sample,
            hidden,
            other_detail,
        ]) {
            stage[name] = mean(count).into();
        }
        stage
    };
    json!({
        "instances": stage(counts.instances),
        "instances_culled_in_groups": mean(counts.instances_culled_in_groups),
        "lod_groups": stage(counts.lod_groups),
        "clusters": stage(counts.clusters),
        "compute_clusters": mean(counts.compute_clusters),
        "triangles": stage(counts.triangles),
        "large_triangles": mean(counts.large_triangles),
        "reproject": (counts.occluders > 0).then(|| json!({
            "occluders": mean(counts.occluders),
            "mistaken_instances": mean(counts.instances.kept_late),
            "mistaken_clusters": mean(counts.clusters.kept_late),
        })),
        "triangles_rasterized": mean(counts.triangles.kept()),
    })
}

/// The mean time and counts of each of the CPU's culls, over frames that all ran the same ones.
pub fn cpu_culls(frames: &[&[CpuCull]]) -> Value {
    let summary = |(nth, cull): (usize, &CpuCull)| {
        let mean = |field: fn(&CpuCull) -> f64| {
            frames.iter().map(|culls| field(&culls[nth])).sum::<f64>() / frames.len() as f64
        };
        let [taken, kept] = [mean(|cull| cull.taken as f64), mean(|cull| cull.kept as f64)]
            .map(|n| n.round() as u64);
        (cull.name, json!({ "ms": rounded(mean(|cull| cull.ms)), "in": taken, "out": kept }))
    };
    frames[0].iter().enumerate().map(summary).collect()
}

/// Null where no forward pass ran, or the device cannot count.
pub fn fragments_per_pixel(counts: &Counts, frames: u32, size: UVec2) -> Value {
    let pixels = f64::from(frames) * size.as_dvec2().element_product();
    json!(counts.fragments.map(|fragments| rounded(fragments as f64 / pixels)))
}
