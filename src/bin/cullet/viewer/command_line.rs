//! The `cullet render` command that draws what the window shows.

use std::path::Path;

use cullet::glam::{DVec3, UVec2};
use cullet::math::Lens;
use cullet::renderer::{Culls, Settings, Show};

use super::exhibit::Exhibit;
use crate::args::MOST_FRAMES;

pub fn of(exhibit: &Exhibit, settings: &Settings, size: UVec2) -> String {
    let (camera, usual) = (exhibit.pilot.camera, Settings::default());
    let point = |DVec3 { x, y, z }| format!("{x},{y},{z}");
    // A micron in a metre, so that the numbers are short.
    let digits = 10f64.powf((6.0 - camera.eye.distance(exhibit.pilot.target()).log10()).ceil());
    let [eye, target] =
        [camera.eye, exhibit.pilot.target()].map(|p| point((p * digits).round() / digits));
    let frame = exhibit.motion.frame().min(MOST_FRAMES as u32 - 1);
    let when = |holds: bool, option: String| holds.then_some(option);
    let options = [
        Some(format!("--size {}x{} --eye {eye} --target {target}", size.x, size.y)),
        Some(match camera.projection.lens {
            Lens::Perspective { fov_y_radians } => format!("--fov {}", fov_y_radians.to_degrees()),
            Lens::Orthographic { height } => format!("--ortho {height}"),
        }),
        Some(format!("--near {}", camera.projection.near)),
        camera.projection.far.map(|far| format!("--far {far}")),
        when(exhibit.has_motion(), format!("--frame {frame}")),
        when(settings.raster != usual.raster, format!("--raster {}", settings.raster)),
        when(settings.culls != usual.culls, format!("--cull {}", cull_list(settings.culls))),
        when(
            settings.lod_error_px != usual.lod_error_px,
            format!("--lod {}", settings.lod_error_px),
        ),
        when(settings.culls.reproject, format!("--occluders {}", settings.reproject_occluders)),
        when(settings.show != usual.show, format!("--view {}", view_name(settings.show))),
        when(settings.shadows, "--shadows".into()),
        when(!settings.prepass, "--no-prepass".into()),
        when(!settings.front_to_back, "--no-order".into()),
        when(settings.deterministic, "--deterministic".into()),
    ];
    let options = Vec::from_iter(options.into_iter().flatten()).join(" ");
    format!("cullet render {} {options} -o view.png", quoted(&exhibit.path))
}

/// A name that cannot be pasted safely is left for the user to fill in.
fn quoted(path: &Path) -> String {
    let quote = |name: &str| {
        let name = if name.starts_with('-') { format!("./{name}") } else { name.into() };
        if cfg!(windows) {
            // Within double quotes, these still mean something to cmd or PowerShell.
            return (!name.contains(['"', '%', '$', '`', '!'])).then(|| format!("\"{name}\""));
        }
        shlex::try_quote(&name).ok().map(String::from)
    };
    let name = path.to_str().filter(|name| !name.contains(char::is_control));
    name.and_then(quote).unwrap_or_else(|| "SCENE".into())
}

fn cull_list(mut culls: Culls) -> String {
    let on = culls.switches().into_iter().filter(|(_, is_on)| **is_on).map(|(name, _)| name);
    Some(Vec::from_iter(on).join(",")).filter(|list| !list.is_empty()).unwrap_or("none".into())
}

fn view_name(show: Show) -> String {
    match show {
        Show::Pyramid(level) => format!("pyramid:{level}"),
        _ => Show::NAMED.iter().filter(|(_, own)| *own == show).map(|(name, _)| *name).collect(),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_word_that_is_no_option() {
        let words = |name| shlex::split(&quoted(Path::new(name))).unwrap();
        assert_eq!(words("it's $(a) b;.glb"), ["it's $(a) b;.glb"]);
        assert_eq!(words("--json"), ["./--json"]);
        assert_eq!(words("a\nb.glb"), ["SCENE"]);
    }
}
