//! Tells whether cullet has recorded anything, since all its commands start with a barrier.

use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::sync::Mutex;

use ash::vk;

use crate::host::Device;

static REAL_BARRIER: Mutex<Option<vk::PFN_vkCmdPipelineBarrier2>> = Mutex::new(None);

thread_local! {
    static BARRIERS: Cell<u64> = const { Cell::new(0) };
}

/// How many barriers this thread has recorded through a [`counting`] device.
pub fn barriers() -> u64 {
    BARRIERS.get()
}

/// The device's functions, with barriers counted. It replaces any earlier one.
pub fn counting(device: &Device) -> ash::Device {
    *REAL_BARRIER.lock().unwrap() = Some(device.fp_v1_3().cmd_pipeline_barrier2);
    let (instance, handle) = (device.handles().instance, device.handle());
    let find = |name: &CStr| {
        if name == c"vkCmdPipelineBarrier2" {
            return count_barrier as *const c_void;
        }
        // SAFETY: the device is this instance's.
        let function = unsafe { instance.get_device_proc_addr(handle, name.as_ptr()) };
        function.map_or(std::ptr::null(), |function| function as *const c_void)
    };
    // SAFETY: each function is the device's own, or has its signature and calls it.
    unsafe { ash::Device::load_with(find, handle) }
}

unsafe extern "system" fn count_barrier(
    commands: vk::CommandBuffer,
    info: *const vk::DependencyInfo,
) {
    BARRIERS.set(BARRIERS.get() + 1);
    let real = REAL_BARRIER.lock().unwrap().expect("`counting` has set it");
    // SAFETY: the caller keeps the real function's contract.
    unsafe { real(commands, info) }
}
