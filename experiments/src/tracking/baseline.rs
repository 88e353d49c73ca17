//! The trivial tracker: whatever differs from each pixel's median grey is an object.

use anyhow::Result;
use image::{GrayImage, Luma};
use imageproc::region_labelling::{Connectivity, connected_components};
use onlooker_frame::{Frame, Rect, grey};
use onlooker_pipeline::source::Source;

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
        let unlike =
            greys(&step.frame).into_iter().zip(&background).map(|(a, &b)| u8::from(a != b));
        let [width, height] = [step.frame.width(), step.frame.height()].map(|side| side as u32);
        let image = GrayImage::from_raw(width, height, unlike.collect());
        marks.extend(image.map(|image| (number, regions(&image))));
        Ok(())
    })?;
    Ok(marks)
}

fn regions(image: &GrayImage) -> Vec<Mark> {
    let mut boxes: Vec<Option<Rect>> = Vec::new();
    let labels = connected_components(image, Connectivity::Eight, Luma([0]));
    for (x, y, &Luma([label])) in labels.enumerate_pixels().filter(|pixel| pixel.2[0] > 0) {
        let (pixel, label) = (Rect::new(x as i32, y as i32, 1, 1), label as usize);
        boxes.resize(boxes.len().max(label + 1), None);
        boxes[label] = Some(boxes[label].map_or(pixel, |area| area.union(pixel)));
    }
    boxes.into_iter().flatten().map(|area| Mark::new(0, area)).collect()
}
