//! A Vulkan instance of cullet's own, with the validation layers if they are asked for.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, PoisonError};

use ash::{ext, vk};

use crate::error::{Error, Result};
use crate::gpu::changing_loader_lists;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
const NO_DRIVER: &str =
    "no Vulkan driver was found; install your GPU's, or Mesa's lavapipe (version 25 or later)";

type Messages = Mutex<Vec<String>>;

/// A Vulkan 1.3 instance, with debug names and labels wherever the loader offers them.
pub struct Instance {
    raw: ash::Instance,
    pub(super) debug_utils: bool,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// Boxed, since the messenger has its address.
    messages: Box<Messages>,
    entry: ash::Entry,
}

impl Instance {
    /// Loads Vulkan. `extensions` are the caller's own, such as those that a window needs.
    ///
    /// # Errors
    /// [`Error::Unsupported`] says what is missing: the loader, a driver, the layers or an extension.
    pub fn new(validate: bool, extensions: &[&CStr]) -> Result<Arc<Self>> {
        // SAFETY: loading the system's Vulkan loader runs only its own initialisers.
        let entry = unsafe { ash::Entry::load() }.map_err(|error| {
            Error::Unsupported(format!("the Vulkan loader is not installed: {error}"))
        })?;
        // SAFETY: no layer is named.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None)? };
        let has = |name: &CStr| offered.iter().any(|e| e.extension_name_as_c_str() == Ok(name));
        if let Some(missing) = extensions.iter().find(|name| !has(name)) {
            return Err(Error::Unsupported(format!("no Vulkan driver here has {missing:?}")));
        }
        let debug_utils = validate || has(ext::debug_utils::NAME);

        let application =
            vk::ApplicationInfo::default().engine_name(c"cullet").api_version(vk::API_VERSION_1_3);
        let mut extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        extensions.extend(debug_utils.then_some(ext::debug_utils::NAME.as_ptr()));
        extensions.extend(validate.then_some(ext::validation_features::NAME.as_ptr()));
        let mut info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_extension_names(&extensions);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&[
            vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION,
        ]);
        if validate {
            info = info.enabled_layer_names(&layers).push_next(&mut checks);
        }
        // SAFETY: everything that `info` points to is alive.
        let created = changing_loader_lists(|| unsafe { entry.create_instance(&info, None) });
        let raw = created.map_err(|error| match error {
            vk::Result::ERROR_LAYER_NOT_PRESENT => {
                Error::Unsupported("the Vulkan validation layers are not installed".into())
            }
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => Error::Unsupported(NO_DRIVER.into()),
            other => other.into(),
        })?;
        let functions = ext::debug_utils::Instance::new(&entry, &raw);
        let mut instance =
            Self { raw, debug_utils, messenger: None, messages: Box::default(), entry };

        if validate {
            use vk::{
                DebugUtilsMessageSeverityFlagsEXT as Severity,
                DebugUtilsMessageTypeFlagsEXT as Kind,
            };
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
                .pfn_user_callback(Some(collect))
                .user_data(std::ptr::from_ref::<Messages>(&instance.messages).cast_mut().cast());
            // SAFETY: the messages outlive the messenger.
            let messenger = unsafe { functions.create_debug_utils_messenger(&info, None)? };
            instance.messenger = Some((functions, messenger));
        }
        Ok(Arc::new(instance))
    }

    /// The loader.
    pub fn entry(&self) -> &ash::Entry {
        &self.entry
    }

    /// The instance, for Vulkan calls of one's own.
    pub fn raw(&self) -> &ash::Instance {
        &self.raw
    }

    pub(super) fn physical_devices(&self) -> Result<Vec<vk::PhysicalDevice>> {
        // SAFETY: the instance is alive.
        match unsafe { self.raw.enumerate_physical_devices() } {
            Ok(devices) if !devices.is_empty() => Ok(devices),
            Ok(_) | Err(vk::Result::ERROR_INITIALIZATION_FAILED) => {
                Err(Error::Unsupported(NO_DRIVER.into()))
            }
            Err(other) => Err(other.into()),
        }
    }

    /// Fails with what the validation layers have said since the last call.
    ///
    /// # Errors
    /// [`Error::Validation`].
    pub fn check_validation(&self) -> Result<()> {
        let messages =
            std::mem::take(&mut *self.messages.lock().unwrap_or_else(PoisonError::into_inner));
        if messages.is_empty() { Ok(()) } else { Err(Error::Validation(messages.join("\n"))) }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device holds the instance, so it is gone already.
        unsafe {
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            changing_loader_lists(|| self.raw.destroy_instance(None));
        }
    }
}

unsafe extern "system" fn collect(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid data, and the pointer that the messenger was made with.
    let (text, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Messages>()) };
    let text = text.unwrap_or_default().to_string_lossy().into_owned();
    messages.lock().unwrap_or_else(PoisonError::into_inner).push(text);
    vk::FALSE
}
