//! The embedded shaders: one constant for each file in `shaders/`.

#[cfg(feature = "hot-reload")]
mod compile;
#[cfg(feature = "hot-reload")]
pub(super) mod watch;

use std::hash::{Hash, Hasher};
use std::io::Cursor;

use ash::vk;

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

/// How much of the material system a shader has. Each step includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tier {
    #[default]
    Plain,
    Textured,
    /// Vertex colours, UV mappings, occlusion, unlit surfaces, shadows and the debug colours.
    Full,
    /// Also writes each pixel's instance.
    Identifying,
}

/// The macros to compile a shader with. A shader ignores those that it does not list.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Variant {
    pub masked: bool,
    pub from_mesh: bool,
    pub tier: Tier,
}

pub(crate) struct Shader {
    pub(super) name: &'static str,
    pub(super) stage: vk::ShaderStageFlags,
    varies: u8,
    spirv: &'static [(u8, &'static [u8])],
}

/// A shader in one of its variants.
#[derive(Clone, Copy)]
pub(crate) struct Compiled {
    pub(super) shader: &'static Shader,
    /// A bit for each macro, in the order of `compile.rs`.
    pub(super) bits: u8,
}

impl Shader {
    pub fn with(&'static self, variant: Variant) -> Compiled {
        let Variant { masked, from_mesh, tier } = variant;
        let bits = u8::from(masked) | u8::from(from_mesh) << 1 | ((1 << tier as u8) - 1) << 2;
        Compiled { shader: self, bits: bits & self.varies }
    }

    pub fn plain(&'static self) -> Compiled {
        self.with(Variant::default())
    }
}

impl Compiled {
    pub(super) fn spirv(self) -> Vec<u32> {
        let variant = self.shader.spirv.iter().find(|(bits, _)| *bits == self.bits);
        let words =
            variant.and_then(|(_, bytes)| ash::util::read_spv(&mut Cursor::new(bytes)).ok());
        words.expect("build.rs compiles every variant")
    }
}

impl PartialEq for Compiled {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.shader, other.shader) && self.bits == other.bits
    }
}

impl Eq for Compiled {}

impl Hash for Compiled {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.shader), self.bits).hash(state);
    }
}
