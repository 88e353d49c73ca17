//! What a person would call each kind: its part in the game, or else its colour and size.

use onlooker_scene::{Meaning, Rgb};

use super::AppearanceModel;
use super::appearance::KindModel;

/// The basic colour term for a colour, by its hue.
fn colour_name(colour: Rgb) -> &'static str {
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

impl AppearanceModel {
    /// One for each of [`Self::kinds`]. No two are alike.
    pub fn labels(&self) -> Vec<String> {
        let mut labels: Vec<String> = Vec::new();
        for (at, kind) in self.kinds().into_iter().enumerate() {
            let label = self.kinds.get(at).map_or(kind.name, |kind| self.label(at, kind));
            let numbered = (2..).map(|number| format!("{label} ({number})"));
            labels
                .extend([label.clone()].into_iter().chain(numbered).find(|l| !labels.contains(l)));
        }
        labels
    }

    fn label(&self, at: usize, kind: &KindModel) -> String {
        let counter = self.counters().find(|(display, _)| *display == at);
        let number = kind.name.strip_prefix("kind").or(kind.name.strip_prefix("display"));
        let named = number.is_none_or(|number| number.parse::<u32>().is_err());
        match counter.map(|(_, counter)| counter.meaning) {
            Some(Meaning::Score) => "score".into(),
            Some(Meaning::Opponent) => "opponent's score".into(),
            Some(Meaning::Lives) => "lives".into(),
            _ if named => kind.name.clone(),
            Some(_) => "number".into(),
            None if kind.controlled => "player".into(),
            None => self.describe(kind).unwrap_or_else(|| kind.name.clone()),
        }
    }

    fn describe(&self, kind: &KindModel) -> Option<String> {
        let drawing = &kind.sprites.first()?.drawing;
        let colour = crate::commonest(drawing.pixels().map(|pixel| pixel.2))?;
        let (colour, [width, height]) =
            (colour_name(*self.palette().get(usize::from(colour))?), drawing.size());
        Some(if kind.display {
            format!("{colour} display")
        } else {
            format!("{colour} {width}x{height}")
        })
    }
}
