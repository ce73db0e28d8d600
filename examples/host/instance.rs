//! The Vulkan instance, with the validation layers if they are asked for.

use std::ffi::c_void;
use std::sync::{Arc, Mutex};

use ash::{ext, vk};

use super::Result;

type Messages = Mutex<Vec<String>>;

pub struct Options {
    /// A device's index, or part of its name. By default, the first that is not a CPU.
    pub device: Option<String>,
    /// Where the validation layers' messages go, if they are on.
    messages: Option<Arc<Messages>>,
}

impl Options {
    pub fn new(device: Option<String>, validate: bool) -> Self {
        Self { device, messages: validate.then(Arc::default) }
    }

    /// `CULLET_DEVICE` picks the device, and `CULLET_VALIDATE` turns validation on.
    pub fn from_env() -> Self {
        let validate = std::env::var_os("CULLET_VALIDATE").is_some();
        Self::new(std::env::var("CULLET_DEVICE").ok(), validate)
    }

    /// Fails with what the layers have said since the last call.
    pub fn check_validation(&self) -> Result<()> {
        let Some(messages) = &self.messages else { return Ok(()) };
        let said = std::mem::take(&mut *messages.lock().unwrap());
        if said.is_empty() { Ok(()) } else { Err(said.join("\n").into()) }
    }
}

pub struct Instance {
    pub raw: ash::Instance,
    messenger: Option<(vk::DebugUtilsMessengerEXT, Arc<Messages>)>,
    entry: ash::Entry,
}

impl Instance {
    pub fn new(options: &Options) -> Result<Self> {
        // SAFETY: the system's Vulkan loader is trusted.
        let entry = unsafe { ash::Entry::load()? };
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
        let extensions = [ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        if options.messages.is_some() {
            info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions);
            info = info.push_next(&mut checks);
        }
        // SAFETY: `info` points only to locals.
        let raw = unsafe { entry.create_instance(&info, None)? };
        let mut instance = Self { raw, messenger: None, entry };
        if let Some(messages) = &options.messages {
            instance.listen(messages.clone())?;
        }
        Ok(instance)
    }

    pub fn has_debug_utils(&self) -> bool {
        self.messenger.is_some()
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }

    fn listen(&mut self, messages: Arc<Messages>) -> Result<()> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        use vk::DebugUtilsMessageTypeFlagsEXT as Kind;
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(keep_message))
            .user_data(Arc::as_ptr(&messages).cast_mut().cast());
        // SAFETY: the extension is on, and the messages are kept for as long as the messenger.
        let messenger = unsafe { self.debug_utils().create_debug_utils_messenger(&info, None)? };
        self.messenger = Some((messenger, messages));
        Ok(())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device, which owns the instance, has been destroyed.
        unsafe {
            if let Some((messenger, _)) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

unsafe extern "system" fn keep_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layers pass a valid message, and the pointer that `listen` gave them.
    let (text, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Messages>()) };
    messages.lock().unwrap().push(text.unwrap_or_default().to_string_lossy().into_owned());
    vk::FALSE
}
