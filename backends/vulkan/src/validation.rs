//! Collects what Khronos's validation layer reports.

#![allow(unsafe_code, reason = "this module calls Vulkan")]

use std::ffi::{CStr, c_void};
use std::sync::{Mutex, PoisonError};

use ash::{ext, vk};

use crate::error::{Error, failed};

pub(crate) const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
pub(crate) const EXTENSIONS: [&CStr; 2] = [ext::debug_utils::NAME, ext::validation_features::NAME];

type FirstMessage = Mutex<Option<String>>;

/// Listens to the layer. It must be dropped before its instance.
pub(crate) struct Listener {
    functions: ext::debug_utils::Instance,
    messenger: vk::DebugUtilsMessengerEXT,
    /// The callback has its address.
    first: Box<FirstMessage>,
}

impl Listener {
    /// `instance` has the layer and its extensions.
    pub(crate) fn new(loader: &ash::Entry, instance: &ash::Instance) -> Result<Self, Error> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        let (functions, first) = (ext::debug_utils::Instance::new(loader, instance), Box::<FirstMessage>::default());
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(note))
            .user_data((&raw const *first).cast_mut().cast());
        // SAFETY: the box outlives the messenger.
        let messenger = unsafe { functions.create_debug_utils_messenger(&info, None) };
        Ok(Listener { messenger: messenger.map_err(failed("vkCreateDebugUtilsMessengerEXT"))?, functions, first })
    }

    /// Fails if the layer has reported something since the last check.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let first = self.first.lock().unwrap_or_else(PoisonError::into_inner).take();
        first.map_or(Ok(()), |message| Err(Error::Validation(message)))
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        // SAFETY: the instance is still alive.
        unsafe { self.functions.destroy_debug_utils_messenger(self.messenger, None) }
    }
}

unsafe extern "system" fn note(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    first: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes a message, and the pointer that `Listener::new` gave it.
    let (message, first) = unsafe { ((*data).message_as_c_str().unwrap_or_default(), &*first.cast::<FirstMessage>()) };
    first.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| message.to_string_lossy().into());
    vk::FALSE
}
