//! The log that cores write to.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_uint};
use std::sync::{Mutex, PoisonError};

/// libretro's levels are debug, info, warning and error.
pub const WARNING: c_uint = 2;

/// The core's latest warning or message to the player.
static COMPLAINT: Mutex<String> = Mutex::new(String::new());

unsafe extern "C" {
    /// In `log.c`.
    pub fn onlooker_core_log(level: c_uint, format: *const c_char, ...);
}

/// # Safety
/// `text` is null or points to a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn onlooker_core_logged(level: c_uint, text: *const c_char) {
    // SAFETY: the caller's promise.
    let text = unsafe { string(text) };
    if level >= WARNING && !text.trim().is_empty() {
        // The host quotes the last line that a core printed before a crash.
        eprintln!("{}", text.trim());
        *COMPLAINT.lock().unwrap_or_else(PoisonError::into_inner) = text.trim().into();
    }
}

pub fn complaint() -> Option<String> {
    Some(COMPLAINT.lock().unwrap_or_else(PoisonError::into_inner).clone())
        .filter(|text| !text.is_empty())
}

/// # Safety
/// `text` is null or points to a C string.
pub unsafe fn string(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into()
}
