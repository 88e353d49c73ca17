//! What cores ask of a frontend besides pictures and input: a log, and facts about files.
#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_char, c_int, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::callbacks::string;

/// `libretro-sys` stops before this command, which has the experimental bit.
pub const GET_VFS_INTERFACE: c_uint = 45 | 0x10000;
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
        .filter(|it| !it.is_empty())
}

#[repr(C)]
pub struct VfsRequest {
    version: u32,
    table: *const Vfs,
}

/// Version 3 of the table. Cores use their own code for the entries that are null.
#[repr(C)]
struct Vfs {
    files: [Option<extern "C" fn() -> *mut c_void>; 12],
    stat: unsafe extern "C" fn(*const c_char, *mut i32) -> c_int,
    mkdir: unsafe extern "C" fn(*const c_char) -> c_int,
    folders: [Option<extern "C" fn() -> *mut c_void>; 5],
}

/// Stella 8 finds no file without version 3. Earlier ones are declined, as they are only for
/// reading and writing, which a core can do itself.
pub fn offer_vfs(request: &mut VfsRequest) -> bool {
    static VFS: Vfs = Vfs { files: [None; 12], stat, mkdir, folders: [None; 5] };
    if request.version == 3 {
        request.table = &VFS;
    }
    request.version == 3
}

/// # Safety
/// `path` is null or points to a C string that outlives the result.
unsafe fn path<'a>(path: *const c_char) -> &'a Path {
    // SAFETY: the caller's promise.
    let text = if path.is_null() { c"" } else { unsafe { CStr::from_ptr(path) } };
    OsStr::from_bytes(text.to_bytes()).as_ref()
}

unsafe extern "C" fn stat(name: *const c_char, size: *mut i32) -> c_int {
    const IS_VALID: c_int = 1;
    const IS_DIRECTORY: c_int = 2;
    // SAFETY: the core lends a C string, and a size to fill in or null, for this call.
    let (name, size) = unsafe { (path(name), size.as_mut()) };
    let Ok(file) = name.metadata() else { return 0 };
    if let Some(size) = size {
        *size = file.len().try_into().unwrap_or(i32::MAX);
    }
    IS_VALID | if file.is_dir() { IS_DIRECTORY } else { 0 }
}

unsafe extern "C" fn mkdir(name: *const c_char) -> c_int {
    // SAFETY: the core lends a C string for this call.
    match std::fs::create_dir(unsafe { path(name) }) {
        Ok(()) => 0,
        Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => -2,
        Err(_) => -1,
    }
}
