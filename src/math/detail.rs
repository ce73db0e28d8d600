//! How much of the error that a picture allows its level of detail may use.

use glam::UVec2;

/// The smallest picture that uses all of it.
const FULL_SIZE: UVec2 = UVec2::new(1280, 720);

/// The error, in pixels, that a picture of `size` is drawn with when `allowed_px` is asked for.
///
/// Outlines cross a larger share of a smaller picture's pixels, so one error would spoil more of
/// it. Below 1280x720 the error therefore shrinks with the picture's sides, and meshes get no coarser.
pub fn drawn_error_px(allowed_px: f32, size: UVec2) -> f32 {
    let share = size.as_vec2().element_product() / FULL_SIZE.as_vec2().element_product();
    allowed_px * share.min(1.0).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_small_pictures_use_less_than_they_allow() {
        let sizes = [(7680, 4320), (1920, 1080), (1280, 720), (640, 360), (360, 640)];
        assert_eq!(sizes.map(|size| drawn_error_px(2.0, size.into())), [2.0, 2.0, 2.0, 1.0, 1.0]);
    }
}
