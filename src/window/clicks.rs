//! Every press and release of the mouse's left button.
//!
//! minifb keeps only the button's latest state, which loses a click within one frame. X11 gives a
//! window's button events to one connection, so a second one takes them over.
#![allow(unsafe_code)]

use minifb::Window;
use raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use x11_dl::xlib::{self, Xlib};

const BUTTONS: std::ffi::c_long = xlib::ButtonPressMask | xlib::ButtonReleaseMask;

pub struct Clicks {
    xlib: Xlib,
    display: *mut xlib::Display,
}

impl Clicks {
    /// Absent where the window is not X11's.
    pub fn listen(window: &Window) -> Option<Self> {
        let RawDisplayHandle::Xlib(handle) = window.display_handle().ok()?.as_raw() else {
            return None;
        };
        let (theirs, id) =
            (handle.display?.as_ptr().cast(), window.get_window_handle() as xlib::Window);
        let xlib = Xlib::open().ok()?;
        // SAFETY: `theirs` and `id` are those of a live window on this thread, and the attributes
        // are plain numbers and pointers, which Xlib fills in.
        unsafe {
            let display = std::ptr::NonNull::new((xlib.XOpenDisplay)(std::ptr::null()))?.as_ptr();
            let mut attributes: xlib::XWindowAttributes = std::mem::zeroed();
            (xlib.XGetWindowAttributes)(theirs, id, &mut attributes);
            for (display, mask) in
                [(theirs, attributes.your_event_mask & !BUTTONS), (display, BUTTONS)]
            {
                (xlib.XSelectInput)(display, id, mask);
                (xlib.XSync)(display, xlib::False);
            }
            Some(Self { xlib, display })
        }
    }

    /// Each time that the button went down (true) or up since the last call.
    pub fn poll(&mut self) -> Vec<bool> {
        let mut changes = Vec::new();
        // SAFETY: the display is open, and only button events pass the mask.
        unsafe {
            let mut event: xlib::XEvent = std::mem::zeroed();
            while (self.xlib.XCheckMaskEvent)(self.display, BUTTONS, &mut event) != 0 {
                if event.button.button == xlib::Button1 {
                    changes.push(event.type_ == xlib::ButtonPress);
                }
            }
        }
        changes
    }
}

impl Drop for Clicks {
    fn drop(&mut self) {
        // SAFETY: the display is open, and is not used again.
        unsafe { (self.xlib.XCloseDisplay)(self.display) };
    }
}
