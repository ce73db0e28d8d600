//! Texels as numbers, and comparisons of them.

use ash::vk::Format;
use half::f16;

pub type Rgba = [u8; 4];

/// The first bit and the length of red, green, blue and alpha in a texel of a display format.
fn channels(format: Format) -> [(u32, u32); 4] {
    match format {
        Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB => [(16, 8), (8, 8), (0, 8), (24, 8)],
        Format::A2B10G10R10_UNORM_PACK32 => [(0, 10), (10, 10), (20, 10), (30, 2)],
        Format::A2R10G10B10_UNORM_PACK32 => [(20, 10), (10, 10), (0, 10), (30, 2)],
        Format::R16G16B16A16_UNORM => [(0, 16), (16, 16), (32, 16), (48, 16)],
        _ => [(0, 8), (8, 8), (16, 8), (24, 8)],
    }
}

/// Each texel of `bits` bits, as one number.
fn texels(bytes: &[u8], bits: u32) -> impl Iterator<Item = u64> {
    let number = |texel: &[u8]| texel.iter().rfold(0, |high, &low| high << 8 | u64::from(low));
    bytes.chunks(bits as usize / 8).map(number)
}

/// The UNORM number in `length` bits of a texel.
fn share(texel: u64, (first, length): (u32, u32)) -> f32 {
    let most = (1 << length) - 1;
    (texel >> first & most) as f32 / most as f32
}

/// Of a display format, rounded to 8 bits.
pub fn colors(bytes: &[u8], format: Format) -> Vec<Rgba> {
    let channels = channels(format);
    let color = |texel| channels.map(|channel| (share(texel, channel) * 255.0).round() as u8);
    texels(bytes, channels.iter().map(|(_, length)| length).sum()).map(color).collect()
}

/// Of a float format.
pub fn lights(bytes: &[u8], format: Format) -> Vec<[f32; 4]> {
    let half = |bits: u64| f16::from_bits(bits as u16).to_f32();
    if format == Format::B10G11R11_UFLOAT_PACK32 {
        // These are halves without the sign and the last digits.
        let light = |texel: u64| {
            let [r, g, b] = [texel << 4 & 0x7FF0, texel >> 7 & 0x7FF0, texel >> 17 & 0x7FE0];
            [half(r), half(g), half(b), 1.0]
        };
        return texels(bytes, 32).map(light).collect();
    }
    texels(bytes, 64).map(|texel| [0, 16, 32, 48].map(|first| half(texel >> first))).collect()
}

/// `None` for floats.
fn depth_bits(format: Format) -> Option<u32> {
    match format {
        Format::D16_UNORM => Some(16),
        Format::X8_D24_UNORM_PACK32 | Format::D24_UNORM_S8_UINT => Some(24),
        _ => None,
    }
}

pub fn depths(bytes: &[u8], format: Format) -> Vec<f32> {
    let Some(bits) = depth_bits(format) else { return bytemuck::pod_collect_to_vec(bytes) };
    texels(bytes, bits.next_power_of_two()).map(|texel| share(texel, (0, bits))).collect()
}

/// How far a depth may move when it is stored.
pub fn depth_step(format: Format) -> f32 {
    depth_bits(format).map_or(0.0, |bits| share(1, (0, bits)))
}

pub fn light_of(srgb: u8) -> f32 {
    let encoded = f32::from(srgb) / 255.0;
    if encoded < 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

pub fn is_near(a: Rgba, b: Rgba, steps: u8) -> bool {
    a.iter().zip(b).all(|(a, b)| a.abs_diff(b) <= steps)
}

/// Allows for the odd pixel where two surfaces cross.
#[track_caller]
pub fn assert_colors(found: &[Rgba], expected: &[Rgba], steps: u8) {
    assert_eq!(found.len(), expected.len());
    let wrong: Vec<_> =
        (0..found.len()).filter(|&at| !is_near(found[at], expected[at], steps)).collect();
    let first = wrong.first().map(|&at| (at, found[at], expected[at]));
    assert!(wrong.len() <= found.len() / 2000, "{} colours differ, as {first:?}", wrong.len());
}

#[track_caller]
pub fn assert_depths(found: &[f32], expected: &[f32], error: f32) {
    assert_eq!(found.len(), expected.len());
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= error, "depth {at} is {found}, not {expected}");
    }
}
