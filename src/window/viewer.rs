//! Reviewing a recording: play, step, seek, and switch overlays.

use std::time::Instant;

use anyhow::{Context, Result};
use minifb::Key;
use onlooker_play::draw::overlay::{ALERT, Canvas, FAINT, Overlay, TEXT};
use onlooker_recording::Reader;
use onlooker_scene::Rect;

use super::pacer::Pacer;
use super::screen::Screen;

/// Inputs, status, timeline and two of hints.
const FOOTER_LINES: u32 = 5;
const TIMELINE_LINE: u32 = 2;
const SPEEDS: [f64; 9] = [0.0625, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
const REDRAWS_A_SECOND: f64 = 60.0;
const HINTS: [&str; 2] = [
    "Space: play   Left/Right: step (Shift: a second)   Up/Down: speed   Home/End   Click: seek   Esc: end",
    "I: inputs   D: difference   T: tracks   M: model's prediction   N: its next mistake",
];

pub struct Viewer {
    name: String,
    reader: Reader,
    overlay: Overlay,
    screen: Screen,
    /// In frames, with a fraction so that slow speeds add up.
    position: f64,
    playing: bool,
    speed: usize,
    dragging: bool,
    /// An answer to the last key, where it could do nothing.
    remark: &'static str,
}

impl Viewer {
    pub fn open(
        name: &str,
        mut reader: Reader,
        overlay: Overlay,
        start: u64,
        playing: bool,
    ) -> Result<Self> {
        let step = reader.step_at(start)?;
        let first = step
            .with_context(|| format!("{name} ends before frame {start}; choose an earlier one"))?;
        let zoom = (630 / first.frame.height() as u32).max(1);
        let [width, height] = Canvas::size_for(&first.frame, overlay.aspect, zoom, FOOTER_LINES);
        Ok(Self {
            name: name.to_owned(),
            screen: Screen::open("Onlooker", [width.max(740), height])?,
            reader,
            overlay,
            position: start as f64,
            playing,
            speed: SPEEDS.len() / 2,
            dragging: false,
            remark: "",
        })
    }

    /// Runs until the window is closed.
    pub fn run(mut self) -> Result<()> {
        let (mut pacer, mut last_time, mut title) =
            (Pacer::new(REDRAWS_A_SECOND), Instant::now(), String::new());
        loop {
            let timeline = self.draw()?;
            let state = if self.playing { "playing" } else { "paused" };
            let wanted = format!("Onlooker - {} - frame {} - {state}", self.name, self.frame());
            if wanted != title {
                self.screen.set_title(&wanted);
                title = wanted;
            }
            pacer.wait();
            let elapsed = std::mem::replace(&mut last_time, Instant::now()).elapsed().as_secs_f64();
            if self.playing {
                self.position += elapsed * self.reader.header().pace() * SPEEDS[self.speed];
            }
            let keys = self.screen.poll();
            if self.screen.should_close() || keys.contains(&(Key::Escape, true)) {
                return Ok(());
            }
            keys.into_iter().filter(|(_, down)| *down).for_each(|(key, _)| self.press(key));
            self.drag(timeline);
            self.seek(self.position);
            self.playing &= self.position < self.last_frame();
        }
    }

    fn frame(&self) -> usize {
        self.position as usize
    }

    fn last_frame(&self) -> f64 {
        (self.reader.frames() - 1) as f64
    }

    fn seek(&mut self, position: f64) {
        self.position = position.clamp(0.0, self.last_frame());
    }

    fn stop_at(&mut self, frame: f64) {
        self.playing = false;
        self.seek(frame.floor());
    }

    fn press(&mut self, key: Key) {
        let shift = self.screen.is_down(Key::LeftShift) || self.screen.is_down(Key::RightShift);
        let step = if shift { self.reader.header().pace().round().max(1.0) } else { 1.0 };
        self.remark = "";
        let layers = &mut self.overlay.layers;
        match key {
            Key::M | Key::N if self.overlay.expectations.is_empty() => {
                self.remark = "give a model with --model"
            }
            Key::I => layers.inputs ^= true,
            Key::D => layers.difference ^= true,
            Key::T => layers.tracks ^= true,
            Key::M => layers.predictions ^= true,
            Key::N => {
                layers.predictions = true;
                match self.overlay.next_mistake(self.frame()) {
                    Some(frame) => self.stop_at(frame as f64),
                    None => self.remark = "no more mistakes",
                }
            }
            Key::Space | Key::P => {
                if !self.playing && self.position >= self.last_frame() {
                    self.position = 0.0;
                }
                self.playing ^= true;
            }
            Key::Left | Key::Comma => self.stop_at(self.position - step),
            Key::Right | Key::Period => self.stop_at(self.position + step),
            Key::Up | Key::Equal => self.speed = (self.speed + 1).min(SPEEDS.len() - 1),
            Key::Down | Key::Minus => self.speed = self.speed.saturating_sub(1),
            Key::Home => self.stop_at(0.0),
            Key::End => self.stop_at(f64::MAX),
            _ => {}
        }
    }

    fn drag(&mut self, timeline: Rect) {
        let Some([x, y]) = self.screen.mouse().filter(|_| self.screen.clicks().contains(&true))
        else {
            self.dragging = false;
            return;
        };
        self.dragging |= timeline.grown(6).overlaps(Rect::new(x, y, 1, 1));
        if self.dragging {
            let share = f64::from(x - timeline.left) / f64::from(timeline.width.max(1));
            self.seek((share * self.last_frame()).round());
        }
    }

    /// Draws the frame, and gives the timeline's place.
    fn draw(&mut self) -> Result<Rect> {
        let (number, size) = (self.frame(), self.screen.size());
        let mut before = None;
        if self.overlay.layers.difference && number > 0 {
            before = self.reader.step_at(number as u64 - 1)?.map(|step| step.frame.clone());
        }
        let step = self.reader.step_at(number as u64)?.context("the recording has shrunk")?;
        let mut canvas = self.overlay.paint(number, step, before.as_ref(), size, FOOTER_LINES);
        let state = if self.playing { "playing" } else { "paused " };
        let seconds =
            self.reader.header().frame_rate.map(|rate| format!("{:.1} s", self.position / rate));
        let seconds = seconds.unwrap_or_default();
        let status = format!(
            "{state}  {}x  {seconds}  {number}/{}  ",
            SPEEDS[self.speed],
            self.last_frame()
        );
        let end = canvas.text(&status, canvas.footer_line(1), TEXT);
        canvas.text(self.remark, end, ALERT);
        for (line, hints) in (TIMELINE_LINE + 1..).zip(HINTS) {
            canvas.text(hints, canvas.footer_line(line), FAINT);
        }
        let [left, top] = canvas.footer_line(TIMELINE_LINE);
        let timeline = Rect::new(left, top + 2, size[0] as i32 - 2 * left, 8);
        let done = (self.position / self.last_frame().max(1.0) * f64::from(timeline.width)) as i32;
        canvas.fill(timeline, [60, 64, 76]);
        canvas.fill(Rect { width: done, ..timeline }, [110, 170, 255]);
        canvas.fill(Rect::new(left + done - 1, top - 1, 3, 14), TEXT);
        self.screen.show(&canvas)?;
        Ok(timeline)
    }
}
