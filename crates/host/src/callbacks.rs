//! The functions that a core calls, and the state they share. They take no context, so it is global.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::{CString, c_char, c_uint, c_void};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use libretro_sys as sys;
use onlooker_scene::{Frame, Pad};

use crate::log::{self, string};
use crate::picture::{Picture, PixelFormat};
use crate::vfs;

/// A core that claims another rate is not believed.
pub const FRAME_RATES: std::ops::RangeInclusive<f64> = 1.0..=1000.0;
/// Rows further apart than this are a fault in the core.
const MAX_PITCH: usize = 1 << 16;

#[derive(Default)]
pub struct Frontend {
    pub pads: [Pad; 2],
    pub picture: Picture,
    /// Whether pictures are thrown away, to time the core alone.
    pub unwatched: bool,
    pub format: Option<PixelFormat>,
    /// Absent when nobody listens.
    pub sound: Option<Vec<i16>>,
    /// What the core has done that cannot be passed on.
    pub fault: Option<String>,
    /// The values that each of the core's options may take, the default first.
    pub offered: BTreeMap<String, Vec<String>>,
    pub required: BTreeMap<String, String>,
    pub preferred: BTreeMap<String, String>,
    pub system_folder: String,
    pub save_folder: String,
    /// The frame rate and the sample rate, once the core has changed them.
    pub rates: Option<[f64; 2]>,
    /// Every string handed to the core, which may keep the pointer for good.
    lent: BTreeMap<String, CString>,
}

pub fn frontend() -> MutexGuard<'static, Frontend> {
    static FRONTEND: LazyLock<Mutex<Frontend>> = LazyLock::new(Mutex::default);
    FRONTEND.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Frontend {
    pub fn option(&self, key: &str) -> Option<String> {
        let offered = self.offered.get(key);
        let preferred = self.preferred.get(key).filter(|&v| offered.is_none_or(|o| o.contains(v)));
        self.required.get(key).or(preferred).or(offered.and_then(|values| values.first())).cloned()
    }

    fn lend(&mut self, text: String) -> *const c_char {
        let owned = |text: &String| CString::new(text.as_str()).unwrap_or_default();
        self.lent.entry(text).or_insert_with_key(owned).as_ptr()
    }
}

/// Commands that are not listed are declined, which makes cores fall back to older ones.
pub unsafe extern "C" fn environment(command: c_uint, data: *mut c_void) -> bool {
    if data.is_null() {
        return false;
    }
    let mut frontend = frontend();
    // SAFETY: libretro.h fixes the type behind `data` for each command, and it is not null.
    unsafe {
        match command {
            sys::ENVIRONMENT_GET_CAN_DUPE => *data.cast() = true,
            sys::ENVIRONMENT_GET_VARIABLE_UPDATE => *data.cast() = false,
            sys::ENVIRONMENT_SET_PIXEL_FORMAT => match PixelFormat::from_id(*data.cast()) {
                None => return false,
                format => frontend.format = format,
            },
            sys::ENVIRONMENT_GET_SYSTEM_DIRECTORY => {
                let folder = frontend.system_folder.clone();
                *data.cast() = frontend.lend(folder);
            }
            sys::ENVIRONMENT_GET_SAVE_DIRECTORY => {
                let folder = frontend.save_folder.clone();
                *data.cast() = frontend.lend(folder);
            }
            sys::ENVIRONMENT_GET_LOG_INTERFACE => {
                *data.cast() = log::onlooker_core_log as *const c_void;
            }
            sys::ENVIRONMENT_SET_MESSAGE => {
                log::onlooker_core_logged(log::WARNING, (*data.cast::<sys::Message>()).msg);
            }
            vfs::GET_INTERFACE => return vfs::offer(&mut *data.cast()),
            sys::ENVIRONMENT_SET_SYSTEM_AV_INFO => {
                let timing = &(*data.cast::<sys::SystemAvInfo>()).timing;
                if FRAME_RATES.contains(&timing.fps) {
                    frontend.rates = Some([timing.fps, timing.sample_rate]);
                }
            }
            sys::ENVIRONMENT_SET_VARIABLES => {
                let mut variable = data.cast::<sys::Variable>();
                while !(*variable).key.is_null() {
                    let line = string((*variable).value);
                    let values = line.split_once("; ").map_or("", |(_, values)| values).split('|');
                    let values = values.map(str::to_owned).collect();
                    frontend.offered.insert(string((*variable).key), values);
                    variable = variable.add(1);
                }
            }
            sys::ENVIRONMENT_GET_VARIABLE => {
                let variable = &mut *data.cast::<sys::Variable>();
                let value = frontend.option(&string(variable.key));
                variable.value = value.map_or(std::ptr::null(), |value| frontend.lend(value));
                return !variable.value.is_null();
            }
            // Each picture states its own size, so news of a change needs no action.
            sys::ENVIRONMENT_SET_GEOMETRY
            | sys::ENVIRONMENT_SET_INPUT_DESCRIPTORS
            | sys::ENVIRONMENT_SET_CONTROLLER_INFO => {}
            _ => return false,
        }
    }
    true
}

pub unsafe extern "C" fn video(data: *const c_void, width: c_uint, height: c_uint, pitch: usize) {
    // No picture means the last one again.
    if data.is_null() || data == sys::HW_FRAME_BUFFER_VALID || frontend().unwatched {
        return;
    }
    let mut frontend = frontend();
    let (width, height) = (width as usize, height as usize);
    let format = frontend.format.unwrap_or(PixelFormat::Xrgb1555);
    if let Err(error) = Frame::check_size(width, height) {
        frontend.fault = Some(format!("drew a picture that cannot be kept: {error}"));
    } else if !(width * format.bytes()..=MAX_PITCH).contains(&pitch) {
        frontend.fault = Some(format!("drew rows of {width} pixels only {pitch} bytes apart"));
    } else {
        let length = pitch * (height - 1) + width * format.bytes();
        // SAFETY: the core lends `height` rows, `pitch` apart, for the length of this call.
        let data = unsafe { std::slice::from_raw_parts(data.cast(), length) };
        frontend.picture.take(data, [width, height], pitch, format);
    }
}

pub extern "C" fn sample(left: i16, right: i16) {
    if let Some(sound) = &mut frontend().sound {
        sound.extend([left, right]);
    }
}

pub unsafe extern "C" fn samples(data: *const i16, frames: usize) -> usize {
    if let Some(sound) = frontend().sound.as_mut().filter(|_| !data.is_null()) {
        // SAFETY: the core lends `frames` pairs of samples for the length of this call.
        sound.extend(unsafe { std::slice::from_raw_parts(data, 2 * frames) });
    }
    frames
}

pub extern "C" fn poll() {}

pub extern "C" fn input(port: c_uint, device: c_uint, index: c_uint, id: c_uint) -> i16 {
    let Some(pad) = frontend().pads.get(port as usize).copied() else { return 0 };
    match (device & sys::DEVICE_MASK, index, id) {
        (sys::DEVICE_JOYPAD, _, 0..16) => (pad.buttons.0 >> id & 1) as i16,
        (sys::DEVICE_ANALOG, 0..2, 0..2) => pad.sticks[(2 * index + id) as usize],
        _ => 0,
    }
}
