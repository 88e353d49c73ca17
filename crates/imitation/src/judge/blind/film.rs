//! Clips of the recorded frames, with the displays covered and any emulator's marks painted out.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Context, Result};
use image::RgbImage;
use onlooker_play::sources::tracker::TrackerModel;
use onlooker_report::Animation;
use onlooker_scene::{Object, Rect, Rgb, Role, in_parallel};

use super::emulators::{Alignment, Clip};
use super::tells::Marks;

/// A third of the console's rate. An odd stride still shows sprites drawn on alternate frames.
const PICTURES_A_SECOND: f64 = 20.0;
/// Emulators differ in what they draw within this many pixels of the picture's edge.
const BORDER: usize = 8;
/// The frames before a clip in which the tracker finds its objects.
const RUN_UP: u64 = 30;
/// A display's rows are covered from side to side, unless things move there in this share of frames.
const BUSY_ROW: f64 = 0.05;

/// A clip, with what the tracker saw in each of its frames.
struct Take<'a> {
    side: usize,
    clip: Clip<'a>,
    /// The player, and whatever moves at some time in the clip.
    movers: Vec<Vec<Rect>>,
    displays: Vec<Rect>,
}

impl<'a> Take<'a> {
    fn of(tracker: &TrackerModel, side: usize, clip: &Clip<'a>) -> Result<Self> {
        let (source, frames) = clip;
        let (mut online, mut scenes) = (tracker.online_for(source)?, Vec::new());
        source.read_range(frames.start.saturating_sub(RUN_UP)..frames.end, |number, step| {
            let scene = online.see(&step.frame, &step.input);
            scenes.extend(frames.contains(&number).then(|| scene.clone()));
            Ok(())
        })?;
        let is_display = |object: &&Object| online.kinds()[object.kind].role == Role::Display;
        let moved = BTreeSet::from_iter(scenes.windows(2).flat_map(|pair| {
            let has_moved =
                |own: &&Object| pair[0].place(own.id).is_some_and(|was| was != own.position);
            pair[1].objects.iter().filter(has_moved).map(|own| own.id)
        }));
        let is_mover = |own: &&Object| {
            !is_display(own) && (moved.contains(&own.id) || online.kinds()[own.kind].controlled)
        };
        let movers = scenes
            .iter()
            .map(|scene| scene.objects.iter().filter(is_mover).map(|own| own.bounds).collect());
        let displays = scenes.iter().flat_map(|scene| &scene.objects).filter(is_display);
        Ok(Self {
            side,
            clip: clip.clone(),
            movers: movers.collect(),
            displays: displays.map(|own| own.bounds).collect(),
        })
    }
}

/// Films the teacher's clips, as side 0, and the model's, as side 1.
pub struct Camera<'a> {
    takes: Vec<Take<'a>>,
    alignment: Alignment,
    rate: f64,
    /// Scenery that play takes away, such as bricks.
    pieces: [Vec<Rect>; 2],
    /// Pixels that are always painted, and those that are painted where nothing moves over them.
    cover: Vec<(usize, Rgb)>,
    border: Vec<(usize, Rgb)>,
    /// What is done to the frames, in words.
    pub changes: Vec<String>,
}

fn commonest(colours: impl Iterator<Item = Rgb>) -> Rgb {
    let mut counts = BTreeMap::<Rgb, usize>::new();
    colours.for_each(|colour| *counts.entry(colour).or_default() += 1);
    counts.into_iter().max_by_key(|(_, count)| *count).map_or([0; 3], |(colour, _)| colour)
}

impl<'a> Camera<'a> {
    pub fn new(trackers: [&TrackerModel; 2], sides: [&[Clip<'a>]; 2]) -> Result<Self> {
        let clips = Vec::from_iter(
            (0..2).flat_map(|side| sides[side].iter().map(move |clip| (side, clip))),
        );
        let rate =
            clips.iter().map(|(_, clip)| clip.0.header().pace()).fold(PICTURES_A_SECOND, f64::min);
        let takes = in_parallel(clips, |(side, clip)| Take::of(trackers[side], side, clip))?;
        let alignment = Alignment::of(sides)?;
        let pieces = trackers.map(|tracker| {
            tracker.online().layout().pieces.iter().map(|piece| piece.bounds).collect()
        });
        let (changes, cover, border) = (alignment.changes.clone(), Vec::new(), Vec::new());
        let mut camera = Self { takes, alignment, rate, pieces, cover, border, changes };

        let mut stills = Vec::new();
        for (source, frames) in sides[0] {
            source.read_range(frames.start..frames.start + 1, |_, step| {
                stills.push(camera.alignment.pixels(0, &step.frame));
                Ok(())
            })?;
        }
        camera.cover = camera.cover_displays(&stills);
        let [width, height] = camera.alignment.size;
        let is_border = |at: &usize| {
            let near_end = |along: usize, length: usize| along < BORDER || along + BORDER >= length;
            !camera.alignment.is_one
                && (near_end(at % width, width) || near_end(at / width, height))
        };
        let usual = |at: usize| (at, commonest(stills.iter().map(|still| still[at])));
        camera.border = (0..width * height).filter(is_border).map(usual).collect();
        let changes = [
            (!camera.cover.is_empty(), "Scores and lives are covered.".to_owned()),
            (!camera.border.is_empty(), format!("The outer {BORDER} pixels are painted alike.")),
            (
                rate < PICTURES_A_SECOND,
                format!("Both sides are shown at {rate:.0} pictures a second."),
            ),
        ];
        camera
            .changes
            .extend(changes.into_iter().filter_map(|(is_made, text)| is_made.then_some(text)));
        Ok(camera)
    }

    /// The pixels of the picture that a box in one side's frames covers, with one to spare.
    fn pixels_in(&self, side: usize, bounds: Rect) -> impl Iterator<Item = usize> + use<> {
        let (Alignment { size, corners, .. }, bounds) = (&self.alignment, bounds.grown(1));
        let [columns, rows] = [(0, bounds.left, bounds.width), (1, bounds.top, bounds.height)].map(
            |(axis, start, length)| {
                let cut = |at: i32| {
                    (at - corners[side][axis] as i32).clamp(0, size[axis] as i32) as usize
                };
                cut(start)..cut(start + length)
            },
        );
        let width = size[0];
        rows.flat_map(move |y| columns.clone().map(move |x| y * width + x))
    }

    /// Wherever a display shows in any clip, in its row's usual colour.
    fn cover_displays(&self, stills: &[Vec<Rgb>]) -> Vec<(usize, Rgb)> {
        let [width, height] = self.alignment.size;
        let (mut shown, mut busy, mut frames) =
            (vec![false; width * height], vec![0.0; height], 0.0);
        for take in &self.takes {
            take.displays
                .iter()
                .flat_map(|bounds| self.pixels_in(take.side, *bounds))
                .for_each(|at| shown[at] = true);
            for movers in &take.movers {
                let pixels =
                    movers.iter().flat_map(|bounds| self.pixels_in(take.side, bounds.grown(-1)));
                BTreeSet::from_iter(pixels.map(|at| at / width))
                    .into_iter()
                    .for_each(|y| busy[y] += 1.0);
                frames += 1.0;
            }
        }
        let mut cover = Vec::new();
        for (y, row) in shown.chunks(width).enumerate().filter(|(_, row)| row.contains(&true)) {
            let paint =
                commonest(stills.iter().flat_map(|still| &still[y * width..][..width]).copied());
            let columns = (0..width).filter(|x| row[*x] || busy[y] < BUSY_ROW * frames);
            cover.extend(columns.map(|x| (y * width + x, paint)));
        }
        cover
    }

    pub fn width(&self) -> usize {
        self.alignment.size[0]
    }

    /// Each clip as a GIF, with what it shows besides the play. The teacher's come first.
    pub fn films(&self) -> Result<Vec<(Vec<u8>, Marks)>> {
        in_parallel(&self.takes, |take| self.film(take))
    }

    fn film(
        &self,
        Take { side, clip: (source, frames), movers, .. }: &Take,
    ) -> Result<(Vec<u8>, Marks)> {
        let ([width, height], rate) = (self.alignment.size, source.frame_rate()?);
        let (mut animation, mut marks) = (Animation::new(), Marks::new(width * height));
        let (mut shown, pictures) = (0, (super::stages::CLIP_SECONDS * self.rate) as usize);
        source.read_range(frames.clone(), |number, step| {
            let at = (number - frames.start) as usize;
            // Every clip has as many pictures, whatever its recording's rate.
            if shown == pictures || at < shown * (rate / self.rate).round() as usize {
                return Ok(());
            }
            shown += 1;
            let (mut pixels, mut is_play) =
                (self.alignment.pixels(*side, &step.frame), vec![false; width * height]);
            movers[at]
                .iter()
                .flat_map(|bounds| self.pixels_in(*side, *bounds))
                .for_each(|at| is_play[at] = true);
            let border = self.border.iter().filter(|(at, _)| !is_play[*at]);
            border.chain(&self.cover).for_each(|(at, paint)| pixels[*at] = *paint);
            self.pieces[*side]
                .iter()
                .flat_map(|bounds| self.pixels_in(*side, *bounds))
                .for_each(|at| is_play[at] = true);
            marks.see(&pixels, &is_play);
            let picture = RgbImage::from_raw(width as u32, height as u32, pixels.into_flattened());
            Ok(animation.push(
                &picture.context("a picture is cut short")?,
                Duration::from_secs_f64(self.rate.recip()),
            )?)
        })?;
        Ok((animation.finish()?, marks))
    }
}
