//! A flight's CPU and GPU spans, in the Trace Event Format that Perfetto opens.

use std::io::{self, Write};
use std::time::Instant;

use cullet::renderer::FrameStats;
use serde_json::{Value, json};

use crate::stage::CpuTimes;

const CPU_TRACK: u32 = 1;
const GPU_TRACK: u32 = 2;

/// Writes one event a line. `cpu` and `gpu` are the same frames.
pub fn write(
    out: &mut impl Write,
    scene: &str,
    device: &str,
    cpu: &[CpuTimes],
    gpu: &[FrameStats],
) -> io::Result<()> {
    let name = |kind: &str, track: u32, name: &str| json!({ "ph": "M", "name": kind, "pid": 1, "tid": track, "args": { "name": name } });
    let process = name("process_name", CPU_TRACK, &format!("cullet bench {scene}"));
    write!(out, "{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{process}")?;
    let tracks = [(CPU_TRACK, "CPU".into()), (GPU_TRACK, format!("GPU: {device}"))];
    let tracks = tracks.map(|(track, text)| name("thread_name", track, &text));

    let ms = |time: Instant| (time - cpu[0].began).as_secs_f64() * 1e3;
    // The two clocks are apart by an unknown amount. This is the least by which no frame starts
    // on the GPU before it has been recorded.
    let lags = cpu.iter().zip(gpu).map(|(cpu, gpu)| ms(cpu.recorded) - gpu.gpu_start_ms);
    let gpu_offset_ms = lags.fold(f64::NEG_INFINITY, f64::max);

    let frames = cpu.iter().zip(gpu).enumerate().flat_map(|(number, (cpu, gpu))| {
        let frame = format!("frame {number}");
        let mut whole = span(CPU_TRACK, &frame, ms(cpu.began), ms(cpu.submitted));
        whole["args"] =
            gpu.cpu_culls.iter().map(|cull| (format!("{}_ms", cull.name), cull.ms)).collect();
        let steps = [
            ("wait for the GPU", cpu.began, cpu.had_room),
            ("animate", cpu.had_room, cpu.posed),
            ("record", cpu.posed, cpu.recorded),
            ("submit", cpu.recorded, cpu.submitted),
        ];
        let steps = steps.map(|(name, from, to)| span(CPU_TRACK, name, ms(from), ms(to)));
        [whole].into_iter().chain(steps).chain(gpu_spans(&frame, gpu, gpu_offset_ms))
    });
    tracks.into_iter().chain(frames).try_for_each(|event| write!(out, ",\n{event}"))?;
    writeln!(out, "\n]}}")?;
    out.flush()
}

/// The whole frame, and then its passes.
fn gpu_spans(name: &str, frame: &FrameStats, offset_ms: f64) -> Vec<Value> {
    let start_ms = frame.gpu_start_ms + offset_ms;
    let (mut spans, mut end_ms) = (Vec::new(), start_ms);
    for &(pass, ms) in &frame.passes {
        spans.push(span(GPU_TRACK, pass, end_ms, end_ms + ms));
        end_ms += ms;
    }
    spans.insert(0, span(GPU_TRACK, name, start_ms, end_ms));
    spans[0]["args"] = json!({
        "raster": frame.raster.to_string(),
        "instances": frame.counts.instances.kept(),
        "clusters": frame.counts.clusters.kept(),
        "triangles": frame.counts.triangles.kept(),
    });
    spans
}

fn span(track: u32, name: &str, from_ms: f64, to_ms: f64) -> Value {
    // Eighths of a microsecond are exact in binary, in decimal and in nanoseconds, so spans that
    // touch do not overlap in any reader.
    let [from, to] = [from_ms, to_ms].map(|ms| (ms * 8e3).round() / 8.0);
    json!({ "ph": "X", "name": name, "pid": 1, "tid": track, "ts": from, "dur": to - from })
}
