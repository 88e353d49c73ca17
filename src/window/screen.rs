//! A window that shows a canvas and reports keys and the mouse.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{Result, anyhow, ensure};
use minifb::{InputCallback, Key, MouseButton, MouseMode, ScaleMode, Window, WindowOptions};
use onlooker_play::draw::overlay::Canvas;

use super::clicks::Clicks;

/// Fails at once where no window can be opened, before anything is downloaded or started.
pub fn check_display() -> Result<()> {
    let needs_x11 = cfg!(all(unix, not(target_os = "macos")));
    let has_display = std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty());
    ensure!(!needs_x11 || has_display, "there is no display (DISPLAY is not set)");
    Ok(())
}

/// Every change of a key, so that a tap between two frames is not missed.
#[derive(Default, Clone)]
struct KeyLog(Rc<RefCell<Vec<(Key, bool)>>>);

impl InputCallback for KeyLog {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: Key, down: bool) {
        self.0.borrow_mut().push((key, down));
    }
}

pub struct Screen {
    clicks: Option<Clicks>,
    is_clicked: bool,
    window: Window,
    keys: KeyLog,
    pixels: Vec<u32>,
}

impl Screen {
    pub fn open(title: &str, [width, height]: [u32; 2]) -> Result<Self> {
        check_display()?;
        let options = WindowOptions {
            resize: true,
            scale_mode: ScaleMode::UpperLeft,
            ..WindowOptions::default()
        };
        let mut window =
            Window::new(&title.replace('\0', ""), width as usize, height as usize, options)
                .map_err(|error| anyhow!("the display gave no window ({error:?})"))?;
        // The pacer keeps time, and more exactly.
        window.set_target_fps(0);
        let keys = KeyLog::default();
        window.set_input_callback(Box::new(keys.clone()));
        Ok(Self {
            clicks: Clicks::listen(&window),
            is_clicked: false,
            window,
            keys,
            pixels: Vec::new(),
        })
    }

    pub fn size(&self) -> [u32; 2] {
        let (width, height) = self.window.get_size();
        [width, height].map(|side| side.clamp(1, 8192) as u32)
    }

    pub fn show(&mut self, canvas: &Canvas) -> Result<()> {
        let image = canvas.image();
        self.pixels.clear();
        self.pixels
            .extend(image.as_chunks().0.iter().map(|&[r, g, b]| u32::from_be_bytes([0, r, g, b])));
        let shown = self.window.update_with_buffer(
            &self.pixels,
            image.width() as usize,
            image.height() as usize,
        );
        shown.map_err(|error| anyhow!("cannot draw in the window ({error:?})"))
    }

    /// The keys that went down (true) or up since the last call. A held key repeats its down.
    pub fn poll(&mut self) -> Vec<(Key, bool)> {
        self.window.update();
        self.keys.0.take()
    }

    /// Whether the user has closed it, or pressed Ctrl-C in the terminal.
    pub fn should_close(&self) -> bool {
        !self.window.is_open() || crate::interrupt::requested()
    }

    pub fn has_focus(&mut self) -> bool {
        self.window.is_active()
    }

    /// Where the mouse is, in the window's pixels. It may be outside.
    pub fn mouse(&self) -> Option<[i32; 2]> {
        self.window.get_unscaled_mouse_pos(MouseMode::Pass).map(|(x, y)| [x as i32, y as i32])
    }

    /// Each time that the left button went down (true) or up since the last call, and then its state.
    pub fn clicks(&mut self) -> Vec<bool> {
        let Some(clicks) = &mut self.clicks else {
            return vec![self.window.get_mouse_down(MouseButton::Left)];
        };
        let mut changes = clicks.poll();
        self.is_clicked = changes.last().copied().unwrap_or(self.is_clicked);
        changes.push(self.is_clicked);
        changes
    }

    pub fn is_down(&self, key: Key) -> bool {
        self.window.is_key_down(key)
    }

    pub fn set_title(&mut self, title: &str) {
        self.window.set_title(&title.replace('\0', ""));
    }
}
