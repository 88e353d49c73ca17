//! The test's check of itself: whether a colour or a fixed pixel gives the sides away.

use std::collections::{BTreeMap, BTreeSet};

use onlooker_scene::Rgb;

/// A pixel's colour is a fixed mark if it shows in this share of a clip.
const FIXED: f64 = 0.1;
/// A mark tells if the shares of the sides' clips that have it differ by this much.
const TELLING: f64 = 0.75;

/// A colour, anywhere or at one pixel.
type Mark = (Option<usize>, Rgb);

/// What one clip shows.
pub struct Marks {
    pictures: u32,
    colours: BTreeSet<Rgb>,
    /// For each pixel, its latest colour outside play, and for how many pictures it has had it.
    runs: Vec<(Rgb, u32)>,
    earlier: BTreeMap<(usize, Rgb), u32>,
}

impl Marks {
    pub fn new(area: usize) -> Self {
        Self {
            pictures: 0,
            colours: BTreeSet::new(),
            runs: vec![([0; 3], 0); area],
            earlier: BTreeMap::new(),
        }
    }

    /// `is_play` marks the pixels of objects, which are there to be judged.
    pub fn see(&mut self, pixels: &[Rgb], is_play: &[bool]) {
        self.pictures += 1;
        self.colours.extend(pixels.chunk_by(PartialEq::eq).map(|run| run[0]));
        for (at, (colour, count)) in
            self.runs.iter_mut().enumerate().filter(|(at, _)| !is_play[*at])
        {
            if *colour != pixels[at] && *count > 0 {
                *self.earlier.entry((at, *colour)).or_default() += std::mem::take(count);
            }
            (*colour, *count) = (pixels[at], *count + 1);
        }
    }

    fn all(&self) -> impl Iterator<Item = Mark> {
        let mut counts = self.earlier.clone();
        for (at, (colour, count)) in self.runs.iter().enumerate() {
            *counts.entry((at, *colour)).or_default() += count;
        }
        let fixed = counts
            .into_iter()
            .filter(|(_, count)| f64::from(*count) >= FIXED * f64::from(self.pictures));
        self.colours
            .iter()
            .map(|colour| (None, *colour))
            .chain(fixed.map(|((at, colour), _)| (Some(at), colour)))
    }

    /// Whether a pixel was seen outside play for long enough to say what it shows.
    fn knows(&self, at: usize) -> bool {
        let earlier = self.earlier.range((at, [0; 3])..=(at, [255; 3])).map(|(_, count)| count);
        2 * (self.runs[at].1 + earlier.sum::<u32>()) >= self.pictures
    }
}

/// A mark that tells the teacher's clips from the model's, in words.
pub fn find(sides: [&[Marks]; 2], width: usize) -> Option<String> {
    let mut counts = BTreeMap::<Mark, [usize; 2]>::new();
    for (side, clips) in sides.iter().enumerate() {
        clips
            .iter()
            .flat_map(Marks::all)
            .for_each(|mark| counts.entry(mark).or_default()[side] += 1);
    }
    let tells = |((place, _), counts): &(Mark, [usize; 2])| {
        let shares = [0, 1].map(|side| counts[side] as f64 / sides[side].len() as f64);
        // A pixel on which the player rests is hidden, and lacks no mark.
        let lacking = usize::from(shares[0] > shares[1]);
        let hidden =
            || sides[lacking].iter().filter(|clip| place.is_some_and(|at| !clip.knows(at))).count();
        let gap = (shares[0] - shares[1]).abs();
        gap >= TELLING && gap - hidden() as f64 / sides[lacking].len() as f64 >= TELLING
    };
    let ((place, [red, green, blue]), [teacher, model]) = counts.into_iter().find(tells)?;
    let place = place.map(|at| format!(" at column {}, row {}", at % width, at / width));
    Some(format!(
        "the colour #{red:02x}{green:02x}{blue:02x}{} shows in {teacher} of the teacher's {} clips and in {model} of the model's",
        place.unwrap_or_default(),
        sides[0].len()
    ))
}
