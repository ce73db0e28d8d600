//! The real window under Xvfb, and real RenderDoc captures. Both run on lavapipe.

#![cfg(target_os = "linux")]

mod capture;
mod desktop;
#[cfg(feature = "hot-reload")]
mod reload;
mod window;
mod yard;
