//! The libretro boundary. The options `test_format` and `test_padding` shape the pixels.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_uint, c_void};
use std::ptr::{null, null_mut};
use std::sync::{LazyLock, Mutex, MutexGuard};

use libretro_sys as sys;

use crate::{Game, Output, Pad, Picture};

#[derive(Default)]
struct State {
    environment: Option<sys::EnvironmentFn>,
    video: Option<sys::VideoRefreshFn>,
    input: Option<sys::InputStateFn>,
    game: Option<Box<dyn Game>>,
    /// The libretro id of the pixel format.
    format: c_uint,
    padding: usize,
    /// The frames until it changes to 50 a second.
    slow_in: Option<u64>,
}

fn state() -> MutexGuard<'static, State> {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);
    STATE.lock().expect("a panic has ended the process")
}

impl State {
    fn ask<T>(&self, command: c_uint, data: &mut T) -> bool {
        // SAFETY: each caller passes the type that libretro.h gives for its command.
        self.environment.is_some_and(|ask| unsafe { ask(command, std::ptr::from_mut(data).cast()) })
    }

    fn option(&self, key: &CStr) -> String {
        let mut variable = sys::Variable { key: key.as_ptr(), value: null() };
        assert!(self.ask(sys::ENVIRONMENT_GET_VARIABLE, &mut variable));
        // SAFETY: the host has answered with a C string.
        unsafe { CStr::from_ptr(variable.value) }.to_string_lossy().into()
    }

    /// Like some real cores, it does not check that it was given a log.
    fn complain(&self, text: &CStr) {
        let mut log: Option<unsafe extern "C" fn(c_uint, *const c_char, ...)> = None;
        self.ask(sys::ENVIRONMENT_GET_LOG_INTERFACE, &mut log);
        // SAFETY: the format takes one C string.
        unsafe { log.expect("there is a log")(3, c"error: %s\n".as_ptr(), text.as_ptr()) }
    }

    /// Whether the file system of version 3 sees a save folder that no earlier run has marked.
    fn finds_fresh_saves(&self) -> bool {
        type Stat = unsafe extern "C" fn(*const c_char, *mut i32) -> i32;
        #[repr(C)]
        struct Request(u32, *const Option<Stat>);
        let (mut folder, mut vfs) = (null::<c_char>(), Request(3, null()));
        assert!(self.ask(sys::ENVIRONMENT_GET_SAVE_DIRECTORY, &mut folder));
        assert!(self.ask(45 | 0x10000, &mut vfs));
        // SAFETY: `stat` is the table's thirteenth entry, and the host has answered with a C string.
        let (flags, folder) = unsafe {
            ((*vfs.1.add(12)).expect("it has stat")(folder, null_mut()), CStr::from_ptr(folder))
        };
        let save = format!("{}/save\0", folder.to_string_lossy());
        // SAFETY: the table has 19 entries, of which `open`, `close` and `write` are the second,
        // third and eighth, with these types in libretro.h. Like some real cores, it checks for no null.
        unsafe {
            let entries = vfs.1.cast::<*const c_void>();
            assert!((0..19).all(|at| !(*entries.add(at)).is_null()));
            let open =
                *entries
                    .add(1)
                    .cast::<unsafe extern "C" fn(*const u8, c_uint, c_uint) -> *mut c_void>();
            let close = *entries.add(2).cast::<unsafe extern "C" fn(*mut c_void) -> i32>();
            let write =
                *entries.add(7).cast::<unsafe extern "C" fn(*mut c_void, *const u8, u64) -> i64>();
            let (is_fresh, file) = (open(save.as_ptr(), 1, 0).is_null(), open(save.as_ptr(), 2, 0));
            flags == 3 && is_fresh && write(file, b"mark".as_ptr(), 4) == 4 && close(file) == 0
        }
    }

    fn pad(&self, port: c_uint) -> Pad {
        // SAFETY: the host's callback takes any numbers.
        let read =
            |device, index, id| self.input.map_or(0, |f| unsafe { f(port, device, index, id) });
        Pad {
            buttons: (0..16).map(|id| (read(sys::DEVICE_JOYPAD, 0, id) as u16) << id).sum(),
            sticks: [0, 1, 2, 3].map(|axis| read(sys::DEVICE_ANALOG, axis / 2, axis % 2)),
        }
    }

    /// Padding and unused bits are set, so that a host which reads them shows it.
    fn pack(&self, picture: &Picture) -> Vec<u8> {
        let mut bytes = Vec::new();
        for row in picture.pixels.chunks(picture.width) {
            for pixel in row {
                let [_, r, g, b] = pixel.to_be_bytes().map(u16::from);
                match self.format {
                    0 => {
                        bytes.extend((1 << 15 | r >> 3 << 10 | g >> 3 << 5 | b >> 3).to_ne_bytes())
                    }
                    1 => bytes.extend((0xaa << 24 | pixel).to_ne_bytes()),
                    _ => bytes.extend((r >> 3 << 11 | g >> 2 << 5 | b >> 3).to_ne_bytes()),
                }
            }
            bytes.resize(bytes.len() + self.padding, 0x5a);
        }
        bytes
    }
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_environment(callback: sys::EnvironmentFn) {
    let mut state = state();
    state.environment = Some(callback);
    let option =
        |key: &CStr, value: &CStr| sys::Variable { key: key.as_ptr(), value: value.as_ptr() };
    let mut options = [
        option(c"test_format", c"Pixel format; xrgb8888|rgb565|0rgb1555"),
        option(c"test_padding", c"Bytes after each row; 0|24"),
        sys::Variable { key: null(), value: null() },
    ];
    state.ask(sys::ENVIRONMENT_SET_VARIABLES, &mut options);
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_system_info(info: &mut sys::SystemInfo) {
    info.library_name = c"Onlooker test core".as_ptr();
    info.library_version = c"1".as_ptr();
    info.valid_extensions = c"txt".as_ptr();
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_system_av_info(info: &mut sys::SystemAvInfo) {
    // As with Stella, the size claimed here is not the size drawn.
    (info.geometry.base_width, info.geometry.base_height) = (320, 240);
    info.timing.fps = 60.0;
}

#[unsafe(no_mangle)]
extern "C" fn retro_load_game(game: &sys::GameInfo) -> bool {
    // SAFETY: the host lends the ROM's bytes.
    let rom = unsafe { std::slice::from_raw_parts(game.data.cast(), game.size) };
    println!("a core may print what it likes");
    let mut state = state();
    let rom = String::from_utf8_lossy(rom);
    state.game = crate::load(&rom).filter(|_| state.finds_fresh_saves());
    state.slow_in = crate::Settings::of(&rom).number("slow");
    if state.game.is_none() {
        state.complain(c"no such game");
    }
    state.padding = state.option(c"test_padding").parse().unwrap_or(0);
    let name = state.option(c"test_format");
    let mut format =
        ["0rgb1555", "xrgb8888"].iter().position(|n| *n == name).unwrap_or(2) as c_uint;
    state.format = format;
    // The first format is the default, and so goes unsaid.
    state.game.is_some()
        && (format == 0 || state.ask(sys::ENVIRONMENT_SET_PIXEL_FORMAT, &mut format))
}

#[unsafe(no_mangle)]
extern "C" fn retro_run() {
    let mut state = state();
    if state.slow_in == Some(0) {
        // SAFETY: the struct is all numbers.
        let mut info: sys::SystemAvInfo = unsafe { std::mem::zeroed() };
        info.timing.fps = 50.0;
        state.ask(sys::ENVIRONMENT_SET_SYSTEM_AV_INFO, &mut info);
    }
    state.slow_in = state.slow_in.and_then(|frames| frames.checked_sub(1));
    let pads = [state.pad(0), state.pad(1)];
    let (Some(video), Some(game)) = (state.video, &mut state.game) else { return };
    match game.step(pads) {
        Output::Draw(picture) => {
            let (bytes, height) = (state.pack(&picture), picture.pixels.len() / picture.width);
            let pitch = bytes.len() / height;
            // SAFETY: `bytes` holds `height` rows of `pitch` bytes.
            unsafe {
                video(bytes.as_ptr().cast(), picture.width as c_uint, height as c_uint, pitch)
            }
        }
        // SAFETY: a null frame is never read.
        Output::Repeat => unsafe { video(null(), 0, 0, 0) },
        Output::Silence => {}
    }
}

/// The exports that only store a callback or give a constant.
macro_rules! simple_exports {
    ($(fn $name:ident($($argument:tt: $type:ty),*) $(-> $result:ty)? $body:block)*) => {
        $(#[unsafe(no_mangle)] extern "C" fn $name($($argument: $type),*) $(-> $result)? $body)*
    };
}

simple_exports! {
    fn retro_api_version() -> c_uint { sys::API_VERSION }
    fn retro_init() {}
    fn retro_set_video_refresh(callback: sys::VideoRefreshFn) { state().video = Some(callback) }
    fn retro_set_input_state(callback: sys::InputStateFn) { state().input = Some(callback) }
    fn retro_set_audio_sample(_: sys::AudioSampleFn) {}
    fn retro_set_audio_sample_batch(_: sys::AudioSampleBatchFn) {}
    fn retro_set_input_poll(_: sys::InputPollFn) {}
    fn retro_set_controller_port_device(_: c_uint, _: c_uint) {}
    fn retro_unserialize(_: *const c_void, _: usize) -> bool { false }
    fn retro_get_memory_data(_: c_uint) -> *mut c_void { null_mut() }
    fn retro_get_memory_size(_: c_uint) -> usize { 0 }
}
