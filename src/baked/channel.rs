//! Codes one float of every vertex at a time, without loss.
//!
//! Most values lie on a power-of-two grid. Each is predicted by a damped form of the parallelogram
//! rule (Touma and Gotsman, 1998), and the miss is written in an adaptive Rice code.

use super::error::{Result, require};
use crate::mesh::{BitReader, BitWriter, StoredVertex, lowest_bit};

const CHANNELS: usize = size_of::<StoredVertex>() / size_of::<f32>();
type Row = [f32; CHANNELS];

/// Earlier vertices: the ends of an edge, and the corner across it. One that is not earlier counts as 0.
pub(super) type Parents = [u32; 3];

const MODE_BITS: u32 = 2;
const ZERO: u32 = 0;
const CONSTANT: u32 = 1;
const COPY: u32 = 2;
const PREDICTED: u32 = 3;
const CHANNEL_BITS: u32 = 4;
const EXPONENT_BITS: u32 = 8;
const LEAN_BITS: u32 = 4;
const SHIFT_BITS: u32 = 5;

const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
/// The lean that gives a true parallelogram.
const FULL_LEAN: i64 = 8;
/// This many zeros stand for a value that follows as a plain float.
const ESCAPE_ZEROS: u32 = 16;
/// The Rice code follows the mean of about this many misses.
const MEMORY: u64 = 8;

pub(super) fn write(bits: &mut BitWriter, rows: &[Row], parents: &[Parents]) {
    let column = |channel: usize| rows.iter().map(move |row| row[channel].to_bits());
    let firsts = rows.first().map_or([0; CHANNELS], |row| row.map(f32::to_bits));
    // For each channel, the bits that vary. One pass finds them for all.
    let mut varying = [0; CHANNELS];
    for row in rows {
        (0..CHANNELS)
            .for_each(|channel| varying[channel] |= row[channel].to_bits() ^ firsts[channel]);
    }
    for channel in 0..CHANNELS {
        let (first, is_constant) = (firsts[channel], varying[channel] == 0);
        let is_same = |&other: &usize| {
            (firsts[other], varying[other]) == (first, varying[channel])
                && (is_constant || column(other).eq(column(channel)))
        };
        if is_constant && first == 0 {
            bits.write(ZERO, MODE_BITS);
        } else if let Some(same) = (0..channel).find(is_same) {
            bits.write(COPY, MODE_BITS);
            bits.write(same as u32, CHANNEL_BITS);
        } else if is_constant {
            bits.write(CONSTANT, MODE_BITS);
            bits.write(first, u32::BITS);
        } else {
            bits.write(PREDICTED, MODE_BITS);
            write_predicted(
                bits,
                &column(channel).map(f32::from_bits).collect::<Vec<_>>(),
                parents,
            );
        }
    }
}

/// `rows` start as zeros.
pub(super) fn read(bits: &mut BitReader, rows: &mut [Row], parents: &[Parents]) -> Result<()> {
    for channel in 0..CHANNELS {
        match bits.read(MODE_BITS) {
            ZERO => {}
            CONSTANT => {
                let value = bits.read_float();
                rows.iter_mut().for_each(|row| row[channel] = value);
            }
            COPY => {
                let same = bits.read(CHANNEL_BITS) as usize;
                require!(same < channel, "channel {channel} of its vertices copies channel {same}");
                rows.iter_mut().for_each(|row| row[channel] = row[same]);
            }
            _ => read_predicted(bits, rows.iter_mut().map(|row| &mut row[channel]), parents),
        }
    }
    Ok(())
}

fn write_predicted(bits: &mut BitWriter, values: &[f32], parents: &[Parents]) {
    let exponent = cheapest_exponent(values);
    let step = f32::from_bits(exponent << FRACTION_BITS);
    let steps: Vec<_> = values.iter().map(|value| (value / step) as i32).collect();
    let lean = best_lean(&steps, parents);
    let miss =
        |nth: usize| zigzag(steps[nth].wrapping_sub(predict(&steps[..nth], parents[nth], lean)));
    let misses: Vec<_> = (0..steps.len()).map(miss).collect();
    let widths = misses.iter().map(|miss| miss.checked_ilog2().unwrap_or(0) as usize);
    let first_shift = (widths.sum::<usize>() / misses.len()) as u32;
    bits.write(exponent, EXPONENT_BITS);
    bits.write(lean, LEAN_BITS);
    bits.write(first_shift, SHIFT_BITS);

    let mut rice = Rice::new(first_shift);
    for ((&value, steps), miss) in values.iter().zip(steps).zip(misses) {
        let shift = rice.shift();
        let zeros = miss >> shift;
        if zeros < ESCAPE_ZEROS && (steps as f32 * step).to_bits() == value.to_bits() {
            bits.write(1 << zeros, zeros + 1);
            bits.write(miss, shift);
        } else {
            bits.write(0, ESCAPE_ZEROS);
            bits.write_float(value);
        }
        rice.learn(miss);
    }
}

fn read_predicted<'a>(
    bits: &mut BitReader,
    values: impl Iterator<Item = &'a mut f32>,
    parents: &[Parents],
) {
    let step = f32::from_bits(bits.read(EXPONENT_BITS) << FRACTION_BITS);
    let (lean, mut rice) = (bits.read(LEAN_BITS), Rice::new(bits.read(SHIFT_BITS)));
    let mut known = vec![0; parents.len()];
    for (nth, (value, &parents)) in values.zip(parents).enumerate() {
        let (predicted, shift) = (predict(&known[..nth], parents, lean), rice.shift());
        let window = bits.peek();
        let zeros = window.trailing_zeros();
        let (steps, miss);
        if zeros < ESCAPE_ZEROS {
            miss = zeros << shift | (window >> (zeros + 1)) as u32 & ((1 << shift) - 1);
            bits.skip(zeros + 1 + shift);
            steps = predicted.wrapping_add(unzigzag(miss));
            *value = steps as f32 * step;
        } else {
            bits.skip(ESCAPE_ZEROS);
            *value = bits.read_float();
            steps = (*value / step) as i32;
            miss = zigzag(steps.wrapping_sub(predicted));
        }
        known[nth] = steps;
        rice.learn(miss);
    }
}

/// The biased exponent of a grid step: a finer one costs every value a bit, and a coarser one
/// makes more of them escape.
fn cheapest_exponent(values: &[f32]) -> u32 {
    /// Prediction saves about this many of the bits that span the values' range.
    const SAVED_BITS: u32 = 4;
    let exponent_of = |value: f32| value.abs().to_bits() >> FRACTION_BITS;
    let (least, most) = values.iter().fold((f32::MAX, f32::MIN), |(a, b), &v| (a.min(v), b.max(v)));
    let (top, range) =
        (exponent_of(least).max(exponent_of(most)).max(1), exponent_of(most - least));
    let mut counts = [0; 1 << EXPONENT_BITS];
    values.iter().for_each(|&value| counts[exponent_of(lowest_bit(value)).min(top) as usize] += 1);

    let mut on_grid = 0;
    // Below this the count of steps would overflow.
    let finest = top.saturating_sub(i32::BITS - 2).max(1);
    let costs = (finest..=top).rev().map(|exponent| {
        on_grid += counts[exponent as usize];
        let escaping = values.len() as u32 - on_grid;
        let width = range.saturating_sub(exponent + SAVED_BITS);
        (on_grid * width + escaping * (ESCAPE_ZEROS + u32::BITS), exponent)
    });
    costs.min_by_key(|&(cost, _)| cost).map_or(top, |(_, exponent)| exponent)
}

/// Twice the middle of the parents' edge, and twice the way from their third corner to it.
fn edge_and_way(known: &[i32], parents: Parents) -> (i64, i64) {
    let value = |nth: usize| known.get(parents[nth] as usize).map_or(0, |&steps| i64::from(steps));
    let edge = value(0) + value(1);
    (edge, edge - 2 * value(2))
}

/// Goes on from the edge's middle by `lean` eighths of the way there.
fn predict(known: &[i32], parents: Parents, lean: u32) -> i32 {
    let (edge, way) = edge_and_way(known, parents);
    (edge * FULL_LEAN + way * i64::from(lean) + FULL_LEAN).div_euclid(2 * FULL_LEAN) as i32
}

/// By least squares. It is near full for a regular mesh's positions, and 0 for noise.
fn best_lean(steps: &[i32], parents: &[Parents]) -> u32 {
    let (mut along, mut square) = (0.0, 0.0);
    for (nth, &parents) in parents.iter().enumerate() {
        let (edge, way) = edge_and_way(&steps[..nth], parents);
        along += (2 * i64::from(steps[nth]) - edge) as f64 * way as f64;
        square += way as f64 * way as f64;
    }
    ((along / square * FULL_LEAN as f64).round() as u32).min((1 << LEAN_BITS) - 1)
}

fn zigzag(value: i32) -> u32 {
    (value << 1 ^ value >> (i32::BITS - 1)).cast_unsigned()
}

fn unzigzag(value: u32) -> i32 {
    (value >> 1).cast_signed() ^ -(value & 1).cast_signed()
}

/// Says how many low bits of the next miss are written plainly; the rest are in unary.
struct Rice {
    recent_sum: u64,
}

impl Rice {
    fn new(shift: u32) -> Self {
        Self { recent_sum: MEMORY << shift }
    }

    fn shift(&self) -> u32 {
        (self.recent_sum / MEMORY).max(1).ilog2()
    }

    /// An outlier counts for little, and the mean stays within 32 bits.
    fn learn(&mut self, miss: u32) {
        let most = u64::from(ESCAPE_ZEROS) << self.shift();
        self.recent_sum = self.recent_sum - self.recent_sum / MEMORY + u64::from(miss).min(most);
    }
}
