//! The trivial tracker: whatever differs from each pixel's median grey is an object.

use anyhow::Result;
use onlooker_play::sources::source::Source;
use onlooker_scene::{Frame, Rect, grey};

use super::score::{Mark, Marks};

/// The median is of every so many frames, and of no more than so many.
const SPACING: u64 = 25;
const MOST_SAMPLES: u64 = 200;

fn greys(frame: &Frame) -> Vec<u8> {
    frame.to_rgb().as_chunks().0.iter().copied().map(grey).collect()
}

/// It does not follow anything, so its marks have no ids.
pub fn find(source: &Source) -> Result<Marks> {
    let mut samples: Vec<Vec<u8>> = Vec::new();
    source.read_range(0..SPACING * MOST_SAMPLES, |number, step| {
        samples.extend(number.is_multiple_of(SPACING).then(|| greys(&step.frame)));
        Ok(())
    })?;
    let median = |at: usize| {
        let mut levels: Vec<u8> =
            samples.iter().filter_map(|sample| sample.get(at).copied()).collect();
        let middle = levels.len() / 2;
        *levels.select_nth_unstable(middle).1
    };
    let background: Vec<u8> = (0..samples.first().map_or(0, Vec::len)).map(median).collect();
    let mut marks = Marks::new();
    source.read_range(0..u64::MAX, |number, step| {
        let unlike = greys(&step.frame).into_iter().zip(&background).map(|(a, &b)| a != b);
        let unlike = Vec::from_iter(unlike);
        if unlike.len() == step.frame.width() * step.frame.height() {
            marks.insert(number, regions(unlike, step.frame.bounds()));
        }
        Ok(())
    })?;
    Ok(marks)
}

/// The boxes of the 8-connected components, by flood fill.
fn regions(mut unvisited: Vec<bool>, picture: Rect) -> Vec<Mark> {
    let mut marks = Vec::new();
    for start in 0..unvisited.len() as i32 {
        if !std::mem::take(&mut unvisited[start as usize]) {
            continue;
        }
        let mut area = Rect::new(start % picture.width, start / picture.width, 1, 1);
        let mut front = vec![area];
        while let Some(pixel) = front.pop() {
            area = area.union(pixel);
            let around = pixel.grown(1).intersection(picture).unwrap_or(pixel);
            for y in around.top..around.bottom() {
                for x in around.left..around.right() {
                    if std::mem::take(&mut unvisited[(y * picture.width + x) as usize]) {
                        front.push(Rect::new(x, y, 1, 1));
                    }
                }
            }
        }
        marks.push(Mark::new(0, area));
    }
    marks
}
