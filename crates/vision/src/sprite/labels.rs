//! What a person would call each kind: its part in the game, or else its colour and size.

use onlooker_scene::{Meaning, Rgb};

use super::AppearanceModel;
use super::appearance::KindModel;

/// The basic colour term for a colour, by its hue.
pub(super) fn colour_name(colour: Rgb) -> &'static str {
    /// Each name, and the hue in degrees up to which it holds.
    const HUES: [(&str, f32); 8] = [
        ("red", 14.0),
        ("orange", 42.0),
        ("yellow", 72.0),
        ("green", 160.0),
        ("cyan", 195.0),
        ("blue", 255.0),
        ("purple", 295.0),
        ("pink", 345.0),
    ];
    let [red, green, blue] = colour.map(f32::from);
    let (high, low) = (red.max(green).max(blue), red.min(green).min(blue));
    if high - low < 24.0 {
        return if high < 48.0 {
            "black"
        } else if high < 200.0 {
            "grey"
        } else {
            "white"
        };
    }
    let hue = (3f32.sqrt() * (green - blue)).atan2(2.0 * red - green - blue).to_degrees();
    match HUES.iter().find(|(_, limit)| hue.rem_euclid(360.0) < *limit).map_or("red", |hue| hue.0) {
        "orange" if high < 160.0 => "brown",
        name => name,
    }
}

/// `name`, with a number if it is taken.
pub(super) fn distinct(name: &str, taken: &[String]) -> String {
    let numbered = (2..).map(|number| format!("{name} ({number})"));
    [name.to_owned()]
        .into_iter()
        .chain(numbered)
        .find(|own| !taken.contains(own))
        .unwrap_or_default()
}

impl AppearanceModel {
    /// One for each of [`Self::kinds`]. No two are alike. It is the kind's name, unless that is a
    /// number or the hints' name for a score.
    pub fn labels(&self) -> Vec<String> {
        let mut labels: Vec<String> = Vec::new();
        for (at, kind) in self.kinds().into_iter().enumerate() {
            let label = self.kinds.get(at).map_or(kind.name, |kind| self.label(at, kind));
            labels.push(distinct(&label, &labels));
        }
        labels
    }

    /// Makes the labels the names, in place of the numbers of a fit.
    pub(super) fn name_by_labels(&mut self) {
        let labels = self.labels();
        self.kinds.iter_mut().zip(labels).for_each(|(kind, label)| kind.name = label);
    }

    fn label(&self, at: usize, kind: &KindModel) -> String {
        let counter = self.counters().find(|(display, _)| *display == at);
        let number = kind.name.strip_prefix("kind").or(kind.name.strip_prefix("display"));
        let named = number.is_none_or(|number| number.parse::<u32>().is_err());
        match counter.map(|(_, counter)| counter.meaning) {
            _ if named && !self.committed => kind.name.clone(),
            Some(Meaning::Score) => "score".into(),
            Some(Meaning::Opponent) => "opponent's score".into(),
            Some(Meaning::Lives) => "lives".into(),
            _ if named => kind.name.clone(),
            Some(_) if counter.is_some_and(|(_, counter)| counter.bar.is_some()) => "gauge".into(),
            Some(_) => "number".into(),
            None if kind.controlled => "player".into(),
            None => self.describe(kind).unwrap_or_else(|| kind.name.clone()),
        }
    }

    fn look(&self, kind: &KindModel) -> Option<(&'static str, [i32; 2])> {
        let drawing = &kind.sprites.first()?.drawing;
        let colour = crate::commonest(drawing.pixels().map(|pixel| pixel.2))?;
        Some((colour_name(*self.palette().get(usize::from(colour))?), drawing.size()))
    }

    fn describe(&self, kind: &KindModel) -> Option<String> {
        let (colour, size) = self.look(kind)?;
        if kind.display {
            return Some(format!("{colour} display"));
        }
        // Nobody tells kinds apart by a pixel, so those that are so alike share a size.
        let mut sizes: Vec<[i32; 2]> = Vec::new();
        let is_near = |a: [i32; 2], b: [i32; 2]| a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])) <= 1;
        let described = self.kinds.iter().filter(|other| !other.display && !other.controlled);
        for (_, own) in described.filter_map(|other| self.look(other)).filter(|it| it.0 == colour) {
            sizes.extend(sizes.iter().all(|known| !is_near(*known, own)).then_some(own));
        }
        let [width, height] = sizes.into_iter().find(|known| is_near(*known, size))?;
        Some(format!("{colour} {width}x{height}"))
    }
}
