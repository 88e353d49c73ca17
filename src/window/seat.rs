//! A person at the window: what they hold, and the picture that they see, at the game's pace.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use minifb::Key;
use onlooker_host::CoreInfo;
use onlooker_play::draw::overlay::{ALERT, Canvas, FAINT, TEXT};
use onlooker_scene::{Buttons, Event, EventKind, Frame, Rect};

use super::keymap::{Control, Keymap};
use super::lettering::{self, LINE_HEIGHT};
use super::pacer::{Pace, Pacer};
use super::screen::Screen;

const FOOTER_LINES: u32 = 2;
/// The picture's height when the window opens: three times Pong's, which fits a laptop.
const PICTURE_HEIGHT: u32 = 630;
/// Around the words of an announcement.
const MARGIN: u32 = 60;
const PAUSED_POLL: Duration = Duration::from_millis(15);

#[derive(Clone, Copy, PartialEq)]
enum Paused {
    No,
    ByKey,
    /// Ends by itself when the window is in front again.
    ByFocus,
}

/// What the person is doing for one frame.
pub struct Hands {
    pub buttons: Buttons,
    /// The frame's pixel under the mouse, once that has been over the window.
    pub pointer: Option<[i16; 2]>,
}

/// The words in the footer.
#[derive(Default)]
pub struct Caption {
    pub recording: bool,
    pub status: String,
    /// What the controls are, before the keys for pausing and ending.
    pub controls: String,
}

pub struct Seat {
    screen: Screen,
    keymap: Keymap,
    pacer: Pacer,
    aspect: f64,
    began: Instant,
    paused: Paused,
    had_focus: bool,
    down: BTreeSet<String>,
    pointer: Option<[i16; 2]>,
    frame: Frame,
    caption: Caption,
    /// The latest picture, which knows where the frame lies in the window.
    canvas: Option<Canvas>,
    #[cfg(feature = "sound")]
    speaker: Option<super::sound::Speaker>,
    #[cfg(feature = "gamepad")]
    gamepads: Option<super::gamepad::Gamepads>,
}

impl Seat {
    /// Opens a window for a game of the given frame rate, aspect and sample rate.
    pub fn open(title: &str, game: &CoreInfo, keymap: Keymap) -> Result<Self> {
        Ok(Self {
            #[cfg(feature = "sound")]
            speaker: optional("sound", super::sound::Speaker::open(game.sample_rate)),
            ..Self::silent(title, game.aspect, game.frame_rate, keymap)?
        })
    }

    /// Opens a window for a game that makes no sound.
    pub fn silent(title: &str, aspect: f64, frame_rate: f64, keymap: Keymap) -> Result<Self> {
        let line = Frame::filled(160, PICTURE_HEIGHT as usize, [0; 3])?;
        let size = Canvas::size_for(&line, Some(aspect), 1, FOOTER_LINES);
        Ok(Self {
            screen: Screen::open(title, size)?,
            keymap,
            pacer: Pacer::new(frame_rate),
            aspect,
            began: Instant::now(),
            paused: Paused::No,
            had_focus: false,
            down: BTreeSet::new(),
            pointer: None,
            frame: Frame::default(),
            caption: Caption::default(),
            canvas: None,
            #[cfg(feature = "sound")]
            speaker: None,
            #[cfg(feature = "gamepad")]
            gamepads: optional("gamepads", super::gamepad::Gamepads::open()),
        })
    }

    /// Waits for the next frame's time, and through any pause. Gives nothing once the person has
    /// ended the session. All that they did is added to `events`.
    pub fn next_hands(&mut self, events: &mut Vec<Event>) -> Result<Option<Hands>> {
        self.pacer.wait();
        loop {
            let Some(tapped) = self.read_devices(events) else { return Ok(None) };
            if self.paused == Paused::No {
                let held = self.down.iter().filter_map(|key| self.keymap.control(key));
                let buttons = held.fold(tapped, |all, control| match control {
                    Control::Hold(buttons) => all | buttons,
                    Control::Pause => all,
                });
                return Ok(Some(Hands { buttons, pointer: self.pointer }));
            }
            self.pacer.pause();
            self.redraw()?;
            std::thread::sleep(PAUSED_POLL);
        }
    }

    /// The buttons that went down since the last call, even if they are up again.
    fn read_devices(&mut self, events: &mut Vec<Event>) -> Option<Buttons> {
        let keys = self.screen.poll();
        if self.screen.should_close() || keys.contains(&(Key::Escape, true)) {
            return None;
        }
        let mut changes: Vec<_> =
            keys.into_iter().map(|(key, down)| (format!("{key:?}"), down)).collect();
        changes.extend(self.screen.clicks().into_iter().map(|down| ("MouseLeft".into(), down)));
        #[cfg(feature = "gamepad")]
        changes.extend(self.gamepads.iter_mut().flat_map(super::gamepad::Gamepads::poll));
        let (was_paused, focus) = (self.paused != Paused::No, self.screen.has_focus());
        match (std::mem::replace(&mut self.had_focus, focus), focus, self.paused) {
            (true, false, paused) => {
                // Their release will go to another window.
                changes.extend(self.down.iter().map(|key| (key.clone(), false)));
                self.paused = if paused == Paused::No { Paused::ByFocus } else { paused };
            }
            (false, true, Paused::ByFocus) => self.paused = Paused::No,
            _ => {}
        }
        let micros = self.began.elapsed().as_micros() as u64;
        let mut log = |kind| events.push(Event { micros, kind });
        let mut tapped = Buttons::NONE;
        for (key, down) in changes {
            if !down && self.down.remove(&key) {
                log(EventKind::Release(key));
            } else if down && self.down.insert(key.clone()) {
                match self.keymap.control(&key) {
                    Some(Control::Hold(buttons)) => tapped = tapped | buttons,
                    Some(Control::Pause) if self.paused == Paused::No => {
                        self.paused = Paused::ByKey
                    }
                    Some(Control::Pause) => self.paused = Paused::No,
                    None => {}
                }
                log(EventKind::Press(key));
            }
        }
        match (was_paused, self.paused != Paused::No) {
            (false, true) => log(EventKind::Pause),
            (true, false) => log(EventKind::Resume),
            _ => {}
        }
        if let Some(pointer) = self.pointed_at().filter(|_| self.paused == Paused::No)
            && self.pointer.replace(pointer) != Some(pointer)
        {
            log(EventKind::Pointer(pointer));
        }
        Some(tapped)
    }

    /// A mouse that overshoots the window goes on pointing, at the nearest edge.
    fn pointed_at(&self) -> Option<[i16; 2]> {
        let (mouse, size) = (self.screen.mouse()?, self.screen.size());
        let inside = (0..2).all(|axis| (0..size[axis] as i32).contains(&mouse[axis]));
        Some(self.canvas.as_ref()?.frame_pixel(mouse)).filter(|_| inside || self.pointer.is_some())
    }

    /// Shows a frame and plays its sound.
    pub fn show(&mut self, frame: &Frame, sound: &[i16], caption: Caption) -> Result<()> {
        #[cfg(feature = "sound")]
        self.speaker.iter_mut().for_each(|speaker| speaker.play(sound));
        #[cfg(not(feature = "sound"))]
        let _ = sound;
        self.frame.clone_from(frame);
        self.caption = caption;
        self.redraw()
    }

    fn redraw(&mut self) -> Result<()> {
        let mut canvas =
            Canvas::new(&self.frame, Some(self.aspect), self.screen.size(), FOOTER_LINES);
        let mut at = canvas.footer_line(0);
        if self.paused != Paused::No {
            at = canvas.text("PAUSED  ", at, [255, 220, 80]);
        } else if self.caption.recording {
            canvas.fill(Rect::new(at[0], at[1] + 2, 9, 9), ALERT);
            at = canvas.text("  REC  ", at, ALERT);
        }
        canvas.text(&self.caption.status, at, TEXT);
        let hints = format!("{}{}", self.caption.controls, self.session_hints());
        canvas.text(&hints, canvas.footer_line(1), FAINT);
        self.screen.show(self.canvas.insert(canvas))
    }

    /// Shows words in place of the game, a page at a time, for a while or else until a key is
    /// pressed. False if the person ends the session. Nothing that they do meanwhile is recorded.
    pub fn announce(&mut self, text: &str, time: Option<Duration>) -> Result<bool> {
        let blank = Frame::filled(160, 210, [0; 3])?;
        let room = self.screen.size().map(|side| side.saturating_sub(2 * MARGIN));
        let lines = lettering::wrap(text, room[0]);
        let pages = lines.chunks((room[1] / LINE_HEIGHT).max(1) as usize);
        let count = pages.len();
        for (number, page) in (1..).zip(pages) {
            let place =
                if count > 1 { format!(" (page {number} of {count})") } else { String::new() };
            let mut canvas =
                Canvas::new(&blank, Some(self.aspect), self.screen.size(), FOOTER_LINES);
            for (row, line) in (0..).zip(page) {
                lettering::write(&mut canvas, line, [MARGIN, MARGIN + row * LINE_HEIGHT]);
            }
            if time.is_none() {
                canvas.text(
                    &format!("Press any key to go on{place}."),
                    canvas.footer_line(0),
                    TEXT,
                );
            }
            self.screen.show(&canvas)?;
            self.screen.set_title(
                &time.map_or(format!("Onlooker: press any key{place}"), |_| "Onlooker".into()),
            );
            let (began, mut events) = (Instant::now(), Vec::new());
            let is_press = |event: &Event| matches!(event.kind, EventKind::Press(_));
            while time.map_or(!events.iter().any(is_press), |time| began.elapsed() < time) {
                self.screen.show(&canvas)?;
                std::thread::sleep(PAUSED_POLL);
                events.clear();
                if self.read_devices(&mut events).is_none() {
                    return Ok(false);
                }
            }
        }
        if self.paused == Paused::ByKey {
            self.paused = Paused::No;
        }
        self.pacer.pause();
        Ok(true)
    }

    pub fn session_hints(&self) -> String {
        format!("{}: pause   Esc: end", self.keymap.key(Control::Pause))
    }

    /// The joystick's keys, and perhaps the console's, for a [`Caption`].
    pub fn joystick_hints(&self, with_switches: bool) -> String {
        let key = |button| self.keymap.key(Control::Hold(button));
        let directions =
            [Buttons::UP, Buttons::DOWN, Buttons::LEFT, Buttons::RIGHT].map(key).join("/");
        let [fire, select, reset] = [Buttons::FIRE, Buttons::SELECT, Buttons::RESET].map(key);
        let switches = format!("{select}: select   {reset}: reset   ");
        format!(
            "{directions}: move   {fire}: fire   {}",
            if with_switches { &switches } else { "" }
        )
    }

    pub fn pace(&self) -> Pace {
        self.pacer.pace()
    }
}

/// A session goes on without a device that will not open.
#[cfg(any(feature = "sound", feature = "gamepad"))]
fn optional<T>(what: &str, device: Result<T>) -> Option<T> {
    device
        .inspect_err(|error| crate::console::note(format_args!("warning: no {what}: {error:#}")))
        .ok()
}
