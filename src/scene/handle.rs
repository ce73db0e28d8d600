//! Typed, generational names for the parts of a scene.

pub(crate) trait Handle: Copy {
    const KIND: &'static str;

    fn new(index: u32, generation: u32) -> Self;

    /// The index and the generation.
    fn parts(self) -> (u32, u32);
}

macro_rules! handles {
    ($($name:ident: $kind:literal),+) => {$(
        #[doc = concat!("Names one ", $kind, " of the scene that returned it, and of that scene's uploads.")]
        /// After a removal it names nothing, though its index may be used again.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name {
            index: u32,
            generation: u32,
        }

        impl $name {
            /// Its position in the scene's list, and its number in shaders.
            pub fn index(self) -> usize {
                self.index as usize
            }
        }

        impl Handle for $name {
            const KIND: &'static str = $kind;

            fn new(index: u32, generation: u32) -> Self {
                Self { index, generation }
            }

            fn parts(self) -> (u32, u32) {
                (self.index, self.generation)
            }
        }
    )+};
}
handles!(MeshId: "mesh", MaterialId: "material", TextureId: "texture", InstanceId: "instance");
