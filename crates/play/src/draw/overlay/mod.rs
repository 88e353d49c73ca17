//! Pictures of play with what Onlooker saw drawn over them. Recorded frames are never touched.

mod canvas;
mod expectation;
mod sheet;

use std::ops::Range;

use anyhow::Result;
pub use canvas::{Canvas, LETTER};
pub use expectation::Expectation;
use onlooker_recording::Step;
use onlooker_recording::export::Gif;
use onlooker_scene::{Frame, Input, Object, Rect, Rgb, Role, Tracks, grey};
pub use sheet::{sprite_picture, sprite_sheet};

use crate::sources::source::Source;

pub const TEXT: Rgb = [225, 228, 235];
pub const FAINT: Rgb = [135, 142, 158];
pub const ALERT: Rgb = [255, 80, 80];
const RIGHT: Rgb = [90, 255, 130];
const KIND_COLOURS: [Rgb; 6] = [
    [255, 235, 60],
    [90, 220, 255],
    [255, 140, 255],
    [170, 255, 170],
    [255, 190, 120],
    [190, 180, 255],
];
const TRAIL_FRAMES: usize = 40;
/// A longer step is a jump, which leaves no trail.
const LONGEST_STEP: i32 = 24;

/// Which overlays are drawn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Layers {
    pub inputs: bool,
    pub difference: bool,
    pub tracks: bool,
    pub predictions: bool,
}

/// Draws overlays on the frames of one recording.
#[derive(Debug, Clone, Default)]
pub struct Overlay {
    pub layers: Layers,
    pub aspect: Option<f64>,
    pub tracks: Tracks,
    /// What to write beside each kind. One that has none gets its name.
    pub labels: Vec<String>,
    /// In order of frame.
    pub expectations: Vec<Expectation>,
}

impl Overlay {
    /// Draws frame `number`. The inputs take the first of the footer's `lines`.
    pub fn paint(
        &self,
        number: usize,
        step: &Step,
        before: Option<&Frame>,
        size: [u32; 2],
        lines: u32,
    ) -> Canvas {
        let difference = self
            .layers
            .difference
            .then(|| difference_image(before.unwrap_or(&step.frame), &step.frame));
        let mut canvas =
            Canvas::new(difference.as_ref().unwrap_or(&step.frame), self.aspect, size, lines);
        if self.layers.tracks {
            draw_tracks(&mut canvas, &self.tracks, &self.labels, number);
        }
        let first = self.expectations.partition_point(|expected| expected.frame < number);
        let expected = self.expectations[first..].iter().take_while(|e| e.frame == number);
        for expected in expected.filter(|_| self.layers.predictions) {
            let place = canvas.place(expected.bounds).grown(4);
            canvas.outline(place, if expected.right { RIGHT } else { ALERT });
            if !expected.right {
                canvas.outline(place.grown(1), ALERT);
                let words = expected.words();
                let left = place.left.min(size[0] as i32 - words.len() as i32 * LETTER[0]).max(0);
                canvas.text(&words, [left, place.bottom() + 3], ALERT);
            }
        }
        if self.layers.inputs {
            draw_inputs(&mut canvas, number, &step.input);
        }
        canvas
    }

    /// The first frame after `number` on which the model was wrong.
    pub fn next_mistake(&self, number: usize) -> Option<usize> {
        let later = self.expectations.partition_point(|expected| expected.frame <= number);
        self.expectations[later..].iter().find(|expected| !expected.right).map(|wrong| wrong.frame)
    }

    /// Streams some frames of a source with the overlays drawn, each row `zoom` times.
    pub fn film(
        &self,
        source: &Source,
        frames: Range<u64>,
        zoom: u32,
        mut each: impl FnMut(u64, &Frame, &Step) -> Result<()>,
    ) -> Result<()> {
        let (mut before, mut size, lines) = (None, None, self.layers.inputs.into());
        source.read_range(frames.start.saturating_sub(1)..frames.end, |number, step| {
            if number >= frames.start {
                let size =
                    *size.get_or_insert(Canvas::size_for(&step.frame, self.aspect, zoom, lines));
                let canvas = self.paint(number as usize, step, before.as_ref(), size, lines);
                each(
                    number,
                    &Frame::from_rgb(size[0] as usize, size[1] as usize, canvas.image())?,
                    step,
                )?;
            }
            before = Some(step.frame.clone());
            Ok(())
        })
    }
}

/// An animation of some frames with their tracks, names and inputs.
pub fn tracked_gif(source: &Source, tracks: &Tracks, frames: Range<usize>) -> Result<Vec<u8>> {
    labelled_gif(source, tracks, &[], frames)
}

/// Like [`tracked_gif`], with the kinds' labels for their names.
pub fn labelled_gif(
    source: &Source,
    tracks: &Tracks,
    labels: &[String],
    frames: Range<usize>,
) -> Result<Vec<u8>> {
    let layers = Layers { inputs: true, tracks: true, ..Layers::default() };
    let overlay = Overlay {
        layers,
        aspect: source.header().aspect,
        tracks: tracks.clone(),
        labels: labels.to_vec(),
        ..Overlay::default()
    };
    let mut bytes = Vec::new();
    let mut gif = Gif::new(&mut bytes, source.header().pace());
    overlay.film(source, frames.start as u64..frames.end as u64, 2, |_, frame, _| {
        Ok(gif.push(frame)?)
    })?;
    gif.finish()?;
    Ok(bytes)
}

/// Orange where the picture got brighter, blue where it got darker.
fn difference_image(before: &Frame, after: &Frame) -> Frame {
    let before = if before.bounds() == after.bounds() { before } else { after };
    let (old, new) = (before.to_rgb(), after.to_rgb());
    let changes = old.as_chunks().0.iter().zip(new.as_chunks().0);
    let indices = changes.map(|(&old, &new)| (grey(new).cmp(&grey(old)) as i8 + 1) as u8).collect();
    let palette = vec![[70, 140, 255], [12, 12, 16], [255, 170, 50]];
    Frame::from_parts(after.width(), after.height(), palette, indices).expect("a frame's own size")
}

fn draw_tracks(canvas: &mut Canvas, tracks: &Tracks, labels: &[String], number: usize) {
    let Some(scene) = tracks.scenes.get(number) else { return };
    for object in &scene.objects {
        let (kind, colour) =
            (&tracks.kinds[object.kind], KIND_COLOURS[object.kind % KIND_COLOURS.len()]);
        let place = canvas.place(object.bounds).grown(2);
        let earlier = tracks.scenes[..=number].iter().rev().take(TRAIL_FRAMES);
        let trail: Vec<&Object> = earlier.map_while(|scene| scene.with_id(object.id)).collect();
        let steady = |step: &&[&Object]| {
            (0..2).all(|a| (step[0].position[a] - step[1].position[a]).abs() < LONGEST_STEP)
        };
        for step in trail.windows(2).take_while(steady).filter(|_| kind.role == Role::Moving) {
            let [from, to] = [step[0], step[1]].map(|object| canvas.place(object.bounds));
            let centre = |area: Rect| [area.left + area.width / 2, area.top + area.height / 2];
            canvas.line(centre(from), centre(to), colour);
        }
        canvas.outline(place, colour);
        // One name for a formation is enough.
        if scene.of_kind(object.kind).is_some_and(|first| first.id == object.id) {
            let label = labels.get(object.kind).unwrap_or(&kind.name);
            let length = label.chars().count() as i32 * LETTER[0];
            let above = [
                place.left.min(canvas.image().width() as i32 - length).max(0),
                place.top - LETTER[1],
            ];
            let beside = [place.right() + 3, place.top.max(0) + 2];
            canvas.text(label, if above[1] < 0 { beside } else { above }, colour);
        }
    }
}

fn draw_inputs(canvas: &mut Canvas, number: usize, input: &Input) {
    let mut at = canvas.text(&format!("frame {number:<7}"), canvas.footer_line(0), TEXT);
    for name in ["up", "down", "left", "right", "fire", "select", "reset"] {
        let held = name.parse().is_ok_and(|button| input.buttons().contains(button));
        at =
            canvas.text(&format!("{name} "), at, if held { KIND_COLOURS[0] } else { [80, 85, 98] });
    }
    if let Some([x, y]) = input.pointer {
        canvas.text(&format!(" pointer {x},{y}"), at, TEXT);
        let Rect { left, top, .. } = canvas.place(Rect::new(x.into(), y.into(), 1, 1));
        canvas.line([left - 6, top], [left + 6, top], TEXT);
        canvas.line([left, top - 6], [left, top + 6], TEXT);
    }
}
