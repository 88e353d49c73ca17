//! How things on the screen answer the joystick, which tells how to read imported actions.
//!
//! The pixels that each shade gains and loses in a band of the picture say which way it moved.
//! The mover that follows the pushes best is the player. A test of Granger causality then says
//! how many pictures pass before a push shows.

use onlooker_scene::{Frame, grey};

const SHADES: usize = 32;
const BANDS: usize = 8;
/// A shade in a band, along one of the two axes.
const MOVERS: usize = 2 * SHADES * BANDS;
/// A smaller change of brightness may be compression's.
const LEAST_CHANGE: u8 = 12;
/// A push shows within this many pictures.
const LAGS: usize = 5;
/// How many of the movers that correlate best are tested.
const FINALISTS: usize = 12;
/// A constant, the mover's last two moves, the pushes from the oldest on, and the move itself.
const TERMS: usize = 3 + LAGS + 1;

/// The moves of everything in some consecutive pictures.
#[derive(Default)]
pub struct Motion {
    last: Frame,
    /// The brightness of each pixel in the last two pictures.
    before: Vec<u8>,
    now: Vec<u8>,
    /// How many pixels have each shade. Where two meet, the rarer is the thing that moves.
    areas: [u32; SHADES],
    pictures: usize,
    movers: Vec<Mover>,
}

#[derive(Clone, Default)]
struct Mover {
    /// Each picture in which it moved, and whether that was 1 or -1.
    moves: Vec<(usize, i8)>,
    /// The pixels that it gained, and how many runs along its axis those made.
    gained: u64,
    runs: u64,
}

/// How the best mover answers some pushes.
#[derive(Debug, Clone, Default)]
pub struct Response {
    /// For each lag, the t value of that push, given the older pushes and the mover's own past.
    pub t_values: [f64; LAGS],
    /// Whether it goes the way that it is pushed.
    pub is_forward: bool,
    /// About how many pixels it goes in one move.
    pub stride: f64,
    /// Whether it seldom moves in two pictures running.
    pub alternates: bool,
}

impl Response {
    /// Chi-squared for all the lags together.
    pub fn strength(&self) -> f64 {
        self.t_values.iter().map(|t| t * t).sum()
    }
}

impl Motion {
    pub fn pictures(&self) -> usize {
        self.pictures
    }

    pub fn push(&mut self, frame: &Frame) {
        self.before.clone_from(&self.now);
        self.now.resize(frame.width() * frame.height(), 0);
        let (is_alike, stride) =
            (self.pictures > 0 && frame.continues(&self.last), frame.row_bytes());
        let greys: [u8; 256] =
            std::array::from_fn(|at| frame.palette().get(at).map_or(0, |&rgb| grey(rgb)));
        for (y, (levels, row)) in
            self.now.chunks_mut(frame.width()).zip(frame.bytes().chunks(stride)).enumerate()
        {
            if is_alike && *row == self.last.bytes()[y * stride..][..stride] {
                continue;
            } else if frame.palette().is_empty() {
                levels
                    .iter_mut()
                    .zip(row.as_chunks().0)
                    .for_each(|(level, &rgb)| *level = grey(rgb));
            } else {
                levels
                    .iter_mut()
                    .zip(row)
                    .for_each(|(level, &index)| *level = greys[usize::from(index)]);
            }
        }
        self.last.clone_from(frame);
        // A first picture may have odd colours, so the count starts with the second.
        if self.pictures % 64 == 1 {
            self.areas = [0; SHADES];
            self.now.iter().for_each(|&level| self.areas[shade(level)] += 1);
        }
        if self.before.len() == self.now.len() {
            self.measure(frame.width(), frame.height());
        }
        self.pictures += 1;
    }

    fn measure(&mut self, width: usize, height: usize) {
        self.movers.resize(MOVERS, Mover::default());
        // For each mover, the count and the summed places of the pixels lost and gained.
        let mut sums = [[[0i64; 2]; 2]; MOVERS];
        let rows = self.now.chunks(width).zip(self.before.chunks(width)).enumerate();
        for (y, (now, before)) in rows.filter(|(_, (now, before))| now != before) {
            let words = now.as_chunks::<16>().0.iter().zip(before.as_chunks::<16>().0);
            let changed = words.enumerate().filter(|(_, (now, before))| now != before);
            let columns = changed
                .flat_map(|(word, _)| 16 * word..16 * (word + 1))
                .chain(width / 16 * 16..width);
            for x in columns.filter(|&x| now[x].abs_diff(before[x]) >= LEAST_CHANGE) {
                let [old, new] = [before[x], now[x]].map(shade);
                let is_gained = self.areas[new] < self.areas[old];
                for (axis, place, band, back) in
                    [(0, x, y * BANDS / height, 1), (1, y, x * BANDS / width, width)]
                {
                    let at = (axis * SHADES + if is_gained { new } else { old }) * BANDS + band;
                    let [count, total] = &mut sums[at][usize::from(is_gained)];
                    (*count, *total) = (*count + 1, *total + place as i64);
                    if is_gained {
                        let last = (y * width + x).saturating_sub(back);
                        self.movers[at].gained += 1;
                        self.movers[at].runs +=
                            u64::from([self.before[last], self.now[last]].map(shade) != [old, new]);
                    }
                }
            }
        }
        for (mover, [lost, gained]) in self.movers.iter_mut().zip(sums) {
            let way = (gained[1] * lost[0] - lost[1] * gained[0]).signum() as i8;
            mover.moves.extend((way != 0).then_some((self.pictures, way)));
        }
    }

    /// `pushes` has one direction for each picture, as if it had led to that picture.
    pub fn response(&self, pushes: &[[i8; 2]]) -> Response {
        let mut pairs = Vec::new();
        for along in 0..2 {
            let pushes = Vec::from_iter(
                pushes.iter().take(self.pictures).map(|push| f64::from(push[along])),
            );
            let mean = pushes.iter().sum::<f64>() / pushes.len() as f64;
            let spread = pushes.iter().map(|push| (push - mean).powi(2)).sum::<f64>().sqrt();
            for (at, mover) in self
                .movers
                .iter()
                .enumerate()
                .filter(|(_, mover)| mover.moves.len() > TERMS && spread > 0.0)
            {
                let product = |&(picture, way): &(usize, i8)| {
                    let recent = &pushes[picture.saturating_sub(LAGS - 1)..=picture];
                    f64::from(way) * (recent.iter().sum::<f64>() - mean * recent.len() as f64)
                };
                let total: f64 = mover.moves.iter().map(product).sum();
                pairs.push((total.abs() / spread / (mover.moves.len() as f64).sqrt(), at, along));
            }
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let tested =
            pairs.iter().take(FINALISTS).map(|&(_, at, along)| self.test(at, along, pushes));
        tested.max_by(|a, b| a.strength().total_cmp(&b.strength())).unwrap_or_default()
    }

    fn test(&self, at: usize, along: usize, pushes: &[[i8; 2]]) -> Response {
        let (mover, mut moves) = (&self.movers[at], vec![0.0; self.pictures]);
        mover.moves.iter().for_each(|&(picture, way)| moves[picture] = f64::from(way));
        let mut products = [[0.0; TERMS]; TERMS];
        for now in LAGS..self.pictures {
            let terms: [f64; TERMS] = std::array::from_fn(|term| match term {
                0 => 1.0,
                1 | 2 => moves[now - term],
                _ if term == TERMS - 1 => moves[now],
                _ => pushes[now + term + 2 - TERMS][along].into(),
            });
            for (row, first) in products.iter_mut().zip(terms) {
                row.iter_mut().zip(terms).for_each(|(sum, second)| *sum += first * second);
            }
        }
        // Gaussian elimination takes each term out of those after it.
        let mut effects = [0.0; TERMS];
        for term in 0..TERMS - 1 {
            let pivot = products[term];
            if pivot[term] > 1e-6 {
                effects[term] = pivot[TERMS - 1] / pivot[term].sqrt();
                for row in &mut products[term + 1..] {
                    let share = row[term] / pivot[term];
                    row.iter_mut().zip(pivot).for_each(|(sum, part)| *sum -= share * part);
                }
            }
        }
        // The floor keeps a perfect fit from making every lag certain.
        let noise = (products[TERMS - 1][TERMS - 1] / self.pictures as f64).max(0.01).sqrt();
        let t_values: [f64; LAGS] = std::array::from_fn(|lag| effects[TERMS - 2 - lag] / noise);
        let sign = t_values.iter().map(|t| t * t.abs()).sum::<f64>().signum();
        let running = mover.moves.windows(2).filter(|two| two[1].0 == two[0].0 + 1).count();
        Response {
            t_values: t_values.map(|t| t * sign),
            is_forward: sign > 0.0 && at / (SHADES * BANDS) == along,
            stride: mover.gained as f64 / mover.runs.max(1) as f64,
            alternates: running * 8 < mover.moves.len(),
        }
    }
}

fn shade(level: u8) -> usize {
    usize::from(level) * SHADES / 256
}
