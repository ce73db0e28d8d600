//! Swaps edited shaders in, between two frames.

use super::{Recording, Renderer};
use crate::error::Result;
use crate::gpu::{Commands, EditedShaders};

impl Renderer {
    /// Remakes the pipelines that use `edited`, for all that is recorded from now on. The old ones
    /// last until this recording is retired.
    ///
    /// # Errors
    /// Vulkan cannot make one of them. Then all the old ones stay.
    ///
    /// # Safety
    /// See [`Recording`]. The shaders keep their interfaces, and stay inside their buffers.
    pub unsafe fn reload_shaders(
        &mut self,
        recording: Recording,
        edited: EditedShaders,
    ) -> Result<()> {
        let replaced = self.context.pipelines.replace_shaders(edited)?;
        let mut commands = Commands::new(&mut self.context);
        commands.hold(replaced);
        // SAFETY: the caller's contract.
        unsafe { self.in_flight.play(commands, recording, None) }
    }
}
