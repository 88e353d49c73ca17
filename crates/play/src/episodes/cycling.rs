//! The slow show of colours with which a finished game spares the television's phosphor.

/// A shade belongs to the picture's scheme if it covers one part in this many.
const LARGE: usize = 12;
/// Shades this near are one, since video blurs them.
const SAME_SHADE: usize = 2;
/// A shorter change of colours is a flash, and a longer one is a new level.
const STEADY_SECONDS: f64 = 1.5;
const LONGEST_SECONDS: f64 = 10.0;

pub struct Cycling {
    /// The shades of the schemes that play has had.
    familiar: [bool; 256],
    /// The present scheme's shades that are not among them, and the time since which they have been.
    strange: Vec<usize>,
    since: f64,
    /// When the present run of strange schemes began, and how many of them have been steady.
    run: Option<(f64, u32)>,
    is_counted: bool,
}

impl Default for Cycling {
    fn default() -> Self {
        Self {
            familiar: [false; 256],
            strange: Vec::new(),
            since: 0.0,
            run: None,
            is_counted: false,
        }
    }
}

fn scheme(histogram: &[usize; 256]) -> impl Iterator<Item = usize> {
    let area: usize = histogram.iter().sum();
    (0..256).filter(move |&shade| LARGE * histogram[shade] >= area)
}

impl Cycling {
    /// When the colours began to change, if they have gone through so many steady schemes.
    pub fn since(&self, least: u32) -> Option<f64> {
        self.run.filter(|&(_, schemes)| schemes >= least).map(|(start, _)| start)
    }

    /// Whether a strange scheme has only just come, so that an answer may be from before it.
    pub fn is_fresh(&self, now: f64) -> bool {
        !self.strange.is_empty() && now - self.since < STEADY_SECONDS / 3.0
    }

    /// Forgets the schemes that led up to this frame.
    pub fn restart(&mut self) {
        (self.strange, self.run) = (Vec::new(), None);
    }

    /// Says that the picture is one of play.
    pub fn accept(&mut self, histogram: &[usize; 256]) {
        for shade in scheme(histogram) {
            self.familiar[shade.saturating_sub(SAME_SHADE)..=(shade + SAME_SHADE).min(255)]
                .fill(true);
        }
        self.restart();
    }

    pub fn see(&mut self, histogram: &[usize; 256], now: f64) {
        let strange = Vec::from_iter(scheme(histogram).filter(|&shade| !self.familiar[shade]));
        // Shades may come to cover more or less, but in a new scheme some are gone for good.
        if self.strange.is_empty()
            || self
                .strange
                .iter()
                .any(|&shade| 4 * LARGE * histogram[shade] < histogram.iter().sum())
        {
            (self.strange, self.since, self.is_counted) = (strange, now, false);
        }
        if self.strange.is_empty() {
            self.run = None;
        } else if now - self.since >= LONGEST_SECONDS {
            self.accept(histogram);
        } else {
            let (_, schemes) = self.run.get_or_insert((self.since, 0));
            if now - self.since >= STEADY_SECONDS && !std::mem::replace(&mut self.is_counted, true)
            {
                *schemes += 1;
            }
        }
    }
}
