//! Version 3 of libretro's virtual file system, over the real one. Stella 8 finds no file without it.
//!
//! For every entry, libretro.h has the core pass C strings, buffers of the stated length, and
//! handles that an entry here gave it and that it has not closed. Each `unsafe` rests on that.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_uint};
use std::fs::{self, File, ReadDir};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

/// `libretro-sys` stops before this command, which has the experimental bit.
pub const GET_INTERFACE: c_uint = 45 | 0x10000;

#[repr(C)]
pub struct Request {
    version: u32,
    table: *const Table,
}

/// A pointer that may be null, which the core lends for one call.
type Lent<'a, T> = Option<&'a mut T>;

#[repr(C)]
struct Table {
    get_path: extern "C" fn(Lent<Stream>) -> *const c_char,
    open: unsafe extern "C" fn(*const c_char, c_uint, c_uint) -> Option<Box<Stream>>,
    close: extern "C" fn(Option<Box<Stream>>) -> c_int,
    size: extern "C" fn(Lent<Stream>) -> i64,
    tell: extern "C" fn(Lent<Stream>) -> i64,
    seek: extern "C" fn(Lent<Stream>, i64, c_int) -> i64,
    read: unsafe extern "C" fn(Lent<Stream>, *mut u8, u64) -> i64,
    write: unsafe extern "C" fn(Lent<Stream>, *const u8, u64) -> i64,
    flush: extern "C" fn(Lent<Stream>) -> c_int,
    remove: unsafe extern "C" fn(*const c_char) -> c_int,
    rename: unsafe extern "C" fn(*const c_char, *const c_char) -> c_int,
    truncate: extern "C" fn(Lent<Stream>, i64) -> i64,
    stat: unsafe extern "C" fn(*const c_char, Lent<i32>) -> c_int,
    mkdir: unsafe extern "C" fn(*const c_char) -> c_int,
    opendir: unsafe extern "C" fn(*const c_char, bool) -> Option<Box<Folder>>,
    readdir: extern "C" fn(Lent<Folder>) -> bool,
    entry_name: extern "C" fn(Lent<Folder>) -> *const c_char,
    entry_is_dir: extern "C" fn(Lent<Folder>) -> bool,
    closedir: extern "C" fn(Option<Box<Folder>>) -> c_int,
}

struct Stream {
    file: File,
    path: CString,
}

struct Folder {
    entries: ReadDir,
    shows_hidden: bool,
    /// The latest entry's name, and whether it is a folder.
    entry: (CString, bool),
}

/// Earlier versions are declined, as they are only for reading and writing, which a core can do itself.
pub fn offer(request: &mut Request) -> bool {
    #[rustfmt::skip]
    static TABLE: Table = Table {
        get_path, open, close, size, tell, seek, read, write, flush, remove, rename, truncate,
        stat, mkdir, opendir, readdir, entry_name, entry_is_dir, closedir,
    };
    if request.version == 3 {
        request.table = &TABLE;
    }
    request.version == 3
}

/// # Safety
/// `text` is null or points to a C string that outlives the result.
unsafe fn path<'a>(text: *const c_char) -> &'a Path {
    // SAFETY: the caller's promise.
    let text = if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } };
    OsStr::from_bytes(text.to_bytes()).as_ref()
}

/// What `act` gives, or -1 for a failure.
fn with(stream: Lent<Stream>, act: impl FnOnce(&mut File) -> io::Result<u64>) -> i64 {
    stream.and_then(|stream| act(&mut stream.file).ok()).map_or(-1, |count| count as i64)
}

extern "C" fn get_path(stream: Lent<Stream>) -> *const c_char {
    stream.map_or(std::ptr::null(), |stream| stream.path.as_ptr())
}

unsafe extern "C" fn open(
    name: *const c_char,
    mode: c_uint,
    _hints: c_uint,
) -> Option<Box<Stream>> {
    // SAFETY: the core lends a C string.
    let name = unsafe { path(name) };
    let [reads, writes, updates] = [1, 2, 4].map(|bit| mode & bit != 0);
    let is_new = writes && !updates;
    let file = File::options()
        .read(reads || updates)
        .write(writes)
        .create(is_new)
        .truncate(is_new)
        .open(name)
        .ok()?;
    Some(Box::new(Stream { file, path: CString::new(name.as_os_str().as_bytes()).ok()? }))
}

extern "C" fn close(stream: Option<Box<Stream>>) -> c_int {
    stream.map_or(-1, |_| 0)
}

extern "C" fn size(stream: Lent<Stream>) -> i64 {
    with(stream, |file| Ok(file.metadata()?.len()))
}

extern "C" fn tell(stream: Lent<Stream>) -> i64 {
    with(stream, Seek::stream_position)
}

/// Success is 0, as with RetroArch's buffered files, which cores are written against.
extern "C" fn seek(stream: Lent<Stream>, offset: i64, from: c_int) -> i64 {
    let to = match from {
        0 => SeekFrom::Start(offset as u64),
        1 => SeekFrom::Current(offset),
        _ => SeekFrom::End(offset),
    };
    with(stream, |file| file.seek(to).map(|_| 0))
}

unsafe extern "C" fn read(stream: Lent<Stream>, buffer: *mut u8, length: u64) -> i64 {
    with(stream, |file| {
        let mut bytes = Vec::new();
        let count = file.take(length).read_to_end(&mut bytes)?;
        // SAFETY: the core lends room for `length` bytes, and no more were read.
        unsafe { buffer.copy_from_nonoverlapping(bytes.as_ptr(), count) };
        Ok(count as u64)
    })
}

unsafe extern "C" fn write(stream: Lent<Stream>, buffer: *const u8, length: u64) -> i64 {
    if length == 0 {
        return 0;
    }
    // SAFETY: the core lends `length` bytes.
    let bytes = unsafe { std::slice::from_raw_parts(buffer, length as usize) };
    with(stream, |file| file.write_all(bytes).map(|()| length))
}

extern "C" fn flush(stream: Lent<Stream>) -> c_int {
    with(stream, |file| file.flush().map(|()| 0)) as c_int
}

extern "C" fn truncate(stream: Lent<Stream>, length: i64) -> i64 {
    with(stream, |file| file.set_len(length as u64).map(|()| 0))
}

unsafe extern "C" fn remove(name: *const c_char) -> c_int {
    // SAFETY: the core lends a C string.
    let name = unsafe { path(name) };
    fs::remove_file(name).or_else(|_| fs::remove_dir(name)).map_or(-1, |()| 0)
}

unsafe extern "C" fn rename(old: *const c_char, new: *const c_char) -> c_int {
    // SAFETY: the core lends two C strings.
    unsafe { fs::rename(path(old), path(new)) }.map_or(-1, |()| 0)
}

unsafe extern "C" fn stat(name: *const c_char, size: Lent<i32>) -> c_int {
    const IS_VALID: c_int = 1;
    const IS_DIRECTORY: c_int = 2;
    // SAFETY: the core lends a C string.
    let Ok(file) = unsafe { path(name) }.metadata() else { return 0 };
    if let Some(size) = size {
        *size = file.len().try_into().unwrap_or(i32::MAX);
    }
    IS_VALID | if file.is_dir() { IS_DIRECTORY } else { 0 }
}

unsafe extern "C" fn mkdir(name: *const c_char) -> c_int {
    // SAFETY: the core lends a C string.
    match fs::create_dir(unsafe { path(name) }) {
        Ok(()) => 0,
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => -2,
        Err(_) => -1,
    }
}

unsafe extern "C" fn opendir(name: *const c_char, shows_hidden: bool) -> Option<Box<Folder>> {
    // SAFETY: the core lends a C string.
    let entries = unsafe { path(name) }.read_dir().ok()?;
    Some(Box::new(Folder { entries, shows_hidden, entry: Default::default() }))
}

extern "C" fn readdir(folder: Lent<Folder>) -> bool {
    let Some(Folder { entries, shows_hidden, entry }) = folder else { return false };
    let is_shown =
        |next: &fs::DirEntry| *shows_hidden || !next.file_name().as_bytes().starts_with(b".");
    let Some(next) = entries.flatten().find(is_shown) else { return false };
    *entry = (CString::new(next.file_name().into_vec()).unwrap_or_default(), next.path().is_dir());
    true
}

extern "C" fn entry_name(folder: Lent<Folder>) -> *const c_char {
    folder.map_or(std::ptr::null(), |folder| folder.entry.0.as_ptr())
}

extern "C" fn entry_is_dir(folder: Lent<Folder>) -> bool {
    folder.is_some_and(|folder| folder.entry.1)
}

extern "C" fn closedir(folder: Option<Box<Folder>>) -> c_int {
    folder.map_or(-1, |_| 0)
}
