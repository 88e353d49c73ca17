//! Short slow-motion animations that pause on one frame, with one object marked.

use std::time::Duration;

use anyhow::Result;
use image::{GenericImage, RgbImage};
use onlooker_report::Animation;
use onlooker_scene::{Frame, Rect, Rgb};

use crate::draw::overlay::{Canvas, FAINT, LETTER, TEXT};

/// The frames shown after the one that matters.
pub const TAIL: usize = 6;
const FRAME_TIME: Duration = Duration::from_millis(70);
const PAUSE: Duration = Duration::from_millis(1000);
const MARK: Rgb = [255, 235, 60];
const FOOTER_LINES: u32 = 2;
const GUTTER: u32 = 8;

/// Some frames in a row, each with the box to mark in it.
#[derive(Default)]
pub struct Clip {
    pub frames: Vec<(Frame, Option<Rect>)>,
    /// The place of the frame that matters.
    pub key: usize,
    pub title: String,
    /// Where the frames are from.
    pub source: String,
}

/// One GIF of some clips side by side, which reach their key frames together.
pub fn side_by_side(clips: &[Clip], aspect: Option<f64>) -> Result<Option<Vec<u8>>> {
    let clips = Vec::from_iter(clips.iter().filter(|clip| !clip.frames.is_empty()));
    let Some(key) = clips.iter().map(|clip| clip.key).max() else { return Ok(None) };
    let [width, height] = Canvas::size_for(&clips[0].frames[0].0, aspect, 1, FOOTER_LINES);
    let mut sheet = RgbImage::from_pixel(
        (width + GUTTER) * clips.len() as u32 - GUTTER,
        height,
        [255; 3].into(),
    );
    let mut animation = Animation::new();
    for time in 0..=key + TAIL {
        for (column, clip) in (0..).zip(&clips) {
            let (frame, mark) =
                &clip.frames[(time + clip.key).saturating_sub(key).min(clip.frames.len() - 1)];
            let mut canvas = Canvas::new(frame, aspect, [width, height], FOOTER_LINES);
            if let Some(place) = mark.map(|mark| canvas.place(mark).grown(4)) {
                canvas.outline(place, MARK);
                canvas.outline(place.grown((time == key).into()), MARK);
            }
            let room = (width as usize / LETTER[0] as usize).saturating_sub(2);
            for (line, text, colour) in [(0, &clip.title, TEXT), (1, &clip.source, FAINT)] {
                canvas.text(
                    &text.chars().take(room).collect::<String>(),
                    canvas.footer_line(line),
                    colour,
                );
            }
            sheet.copy_from(canvas.image(), column * (width + GUTTER), 0)?;
        }
        animation.push(&sheet, if time == key { PAUSE } else { FRAME_TIME })?;
    }
    Ok(Some(animation.finish()?))
}
