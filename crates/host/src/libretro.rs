//! The calls into a core. Only the child process makes them, so a core that lies harms only that.
#![allow(unsafe_code)]

use std::ffi::{CString, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use libloading::Library;
use libretro_sys as sys;

use crate::callbacks::{self, frontend};
use crate::error::shown;
use crate::log::string;
use crate::{Config, CoreInfo, Error};

/// Larger than any cartridge. Cores for discs ask for a path and read it themselves.
const MAX_ROM_BYTES: u64 = 256 << 20;
/// Enough for any console whose memory is worth scoring against.
const MAX_RAM_BYTES: usize = 1 << 20;

/// A core with its game loaded. It is never unloaded: the process ends instead.
pub struct Libretro {
    run: unsafe extern "C" fn(),
    unserialize: unsafe extern "C" fn(*const c_void, usize) -> bool,
    memory_data: unsafe extern "C" fn(c_uint) -> *mut c_void,
    memory_size: unsafe extern "C" fn(c_uint) -> usize,
    pub info: CoreInfo,
    /// The size to assume until the core has drawn.
    pub base_size: [usize; 2],
}

impl Libretro {
    pub fn load(config: &Config) -> Result<Self, Error> {
        let (core, rom) = (shown(&config.core), shown(&config.rom));
        let not_a_core = |cause: String| Error::NotACore { core: core.clone(), cause };
        // A bare name would be looked for among the system's libraries.
        let path = config.core.canonicalize().map_err(|error| not_a_core(error.to_string()))?;
        // SAFETY: loading runs the library's own code, which the user chose to run.
        let library = unsafe { Library::new(path) }.map_err(|e| not_a_core(e.to_string()))?;
        let library: &'static Library = Box::leak(Box::new(library));
        macro_rules! function {
            ($name:literal: $($signature:tt)*) => {
                *library
                    .get::<unsafe extern "C" fn $($signature)*>($name.as_bytes())
                    .map_err(|_| not_a_core(format!("it has no {}", $name)))?
            };
        }
        let bad_rom = |cause: String| Error::BadRom { rom: rom.clone(), cause };
        let rom_path = CString::new(config.rom.as_os_str().as_bytes()).unwrap_or_default();

        // SAFETY: the signatures and the order of the calls are those of libretro.h. All-zero
        // structs are valid, and the ROM and its path are leaked, since a core may keep them.
        unsafe {
            let version = function!("retro_api_version": () -> c_uint)();
            if version != sys::API_VERSION {
                return Err(not_a_core(format!("it speaks version {version} of the interface")));
            }
            let mut system: sys::SystemInfo = std::mem::zeroed();
            function!("retro_set_environment": (sys::EnvironmentFn))(callbacks::environment);
            function!("retro_get_system_info": (*mut sys::SystemInfo))(&mut system);
            let data = read_rom(&config.rom, system.need_fullpath).map_err(bad_rom)?.leak();
            function!("retro_init": ())();
            function!("retro_set_video_refresh": (sys::VideoRefreshFn))(callbacks::video);
            function!("retro_set_audio_sample": (sys::AudioSampleFn))(callbacks::sample);
            function!("retro_set_audio_sample_batch": (sys::AudioSampleBatchFn))(
                callbacks::samples,
            );
            function!("retro_set_input_poll": (sys::InputPollFn))(callbacks::poll);
            function!("retro_set_input_state": (sys::InputStateFn))(callbacks::input);
            let game = sys::GameInfo {
                path: rom_path.into_raw(),
                data: if data.is_empty() { std::ptr::null() } else { data.as_ptr().cast() },
                size: data.len(),
                meta: std::ptr::null(),
            };
            if !function!("retro_load_game": (*const sys::GameInfo) -> bool)(&game) {
                let said = crate::log::complaint().map(|it| format!(", saying {it:?},"));
                return Err(Error::Rejected { core: core + &said.unwrap_or_default(), rom });
            }
            for (port, &device) in (0..).zip(&config.devices) {
                function!("retro_set_controller_port_device": (c_uint, c_uint))(port, device);
            }
            // Some cores crash if asked this before a game is loaded.
            let mut av: sys::SystemAvInfo = std::mem::zeroed();
            function!("retro_get_system_av_info": (*mut sys::SystemAvInfo))(&mut av);
            let base_size = [av.geometry.base_width, av.geometry.base_height].map(|n| n as usize);
            let stated = f64::from(av.geometry.aspect_ratio);
            let mut frontend = frontend();
            frontend.rates = None;
            let in_force = |key: &String| Some((key.clone(), frontend.option(key)?));
            let info = CoreInfo {
                name: string(system.library_name),
                version: string(system.library_version),
                frame_rate: if callbacks::FRAME_RATES.contains(&av.timing.fps) {
                    av.timing.fps
                } else {
                    60.0
                },
                sample_rate: av.timing.sample_rate,
                aspect: if stated > 0.0 {
                    stated
                } else {
                    base_size[0] as f64 / base_size[1] as f64
                },
                options: frontend.offered.keys().filter_map(in_force).collect(),
            };
            Ok(Self {
                run: function!("retro_run": ()),
                unserialize: function!("retro_unserialize": (*const c_void, usize) -> bool),
                memory_data: function!("retro_get_memory_data": (c_uint) -> *mut c_void),
                memory_size: function!("retro_get_memory_size": (c_uint) -> usize),
                info,
                base_size,
            })
        }
    }

    pub fn run(&mut self) {
        // SAFETY: a game is loaded, and all callbacks are set.
        unsafe { (self.run)() }
    }

    pub fn load_state(&mut self, state: &[u8]) -> bool {
        // SAFETY: a game is loaded, and the core only reads the bytes.
        unsafe { (self.unserialize)(state.as_ptr().cast(), state.len()) }
    }

    pub fn ram(&self) -> &[u8] {
        // SAFETY: a game is loaded, and the memory is the core's until it next runs, which
        // needs `&mut self`.
        unsafe {
            let data = (self.memory_data)(sys::MEMORY_SYSTEM_RAM);
            let size = (self.memory_size)(sys::MEMORY_SYSTEM_RAM).min(MAX_RAM_BYTES);
            if data.is_null() { &[] } else { std::slice::from_raw_parts(data.cast(), size) }
        }
    }
}

/// Cores that ask for a path get the data as well where it is small, since some need both.
fn read_rom(path: &Path, path_suffices: bool) -> Result<Vec<u8>, String> {
    match std::fs::metadata(path).map_err(|error| error.to_string())? {
        file if !file.is_file() => Err("it is not a file".into()),
        file if file.len() == 0 => Err("it is empty".into()),
        file if file.len() <= MAX_ROM_BYTES => std::fs::read(path).map_err(|e| e.to_string()),
        _ if path_suffices => Ok(Vec::new()),
        _ => Err(format!("it is over the limit of {} MiB", MAX_ROM_BYTES >> 20)),
    }
}
