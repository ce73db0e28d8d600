//! Texels as numbers, and comparisons of them.

use ash::vk::Format;

pub type Rgba = [u8; 4];

/// Of an 8-bit colour format.
pub fn colors(bytes: &[u8], format: Format) -> Vec<Rgba> {
    let is_bgra = matches!(format, Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB);
    let in_order = |&[r, g, b, a]: &Rgba| if is_bgra { [b, g, r, a] } else { [r, g, b, a] };
    bytes.as_chunks().0.iter().map(in_order).collect()
}

pub fn depths(bytes: &[u8], format: Format) -> Vec<f32> {
    if format == Format::D16_UNORM {
        let to_float = |&texel| f32::from(u16::from_ne_bytes(texel)) * depth_step(format);
        bytes.as_chunks().0.iter().map(to_float).collect()
    } else {
        bytemuck::pod_collect_to_vec(bytes)
    }
}

/// How far a depth may move when it is stored.
pub fn depth_step(format: Format) -> f32 {
    if format == Format::D16_UNORM { 1.0 / f32::from(u16::MAX) } else { 0.0 }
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
