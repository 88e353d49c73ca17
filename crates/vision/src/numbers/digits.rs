//! Digits in any font, by the nearest neighbour among a few plain prototypes.
//!
//! The features are zoned concavities and side profiles: where a shape has holes and bays, and
//! which way each bay opens. Those hardly change with a font's size and weight.

use std::sync::LazyLock;

use super::glyph::Glyph;

/// Each digit in the usual styles: square, round, and with or without hooks and serifs.
const PROTOTYPES: [&[&str]; 10] = [
    &["### #.# #.# #.# ###", ".###. #...# #...# #...# #...# #...# .###."],
    &[
        ".#. ##. .#. .#. ###",
        ".# ## .# .# .# .# .#",
        "## .# .# .# .#",
        "##. .#. .#. .#. .#. .#. ###",
        "..#.. .##.. ..#.. ..#.. ..#.. ..#.. #####",
        "..## .### #### ..## ..## ..## ..##",
    ],
    &[
        "### ..# ### #.. ###",
        ".###. #...# ....# ...#. ..#.. .#... #####",
        ".###. #...# ....# .###. #.... #.... #####",
        "####. ....# ....# .###. #.... #.... #####",
        "##### #...# ....# ....# ##### #.... #.... #...# #####",
    ],
    &[
        "### ..# ### ..# ###",
        "### ..# .## ..# ###",
        ".###. #...# ....# ..##. ....# #...# .###.",
        "##### ...#. ..#.. ...#. ....# #...# .###.",
        "####. ....# ....# .###. ....# ....# ####.",
        "##### #...# ....# ....# .#### ....# ....# #...# #####",
    ],
    &[
        "#.# #.# ### ..# ..#",
        "...#. ..##. .#.#. #..#. ##### ...#. ...#.",
        ".....#. ....##. ...###. ..#.##. .#..##. ####### ....##.",
        "#..#. #..#. #..#. ##### ...#. ...#. ...#.",
        "#.... #..#. #..#. #..#. ##### ...#. ...#.",
    ],
    &[
        "### #.. ### ..# ###",
        "##### #.... ####. ....# ....# #...# .###.",
        "##### #.... #.... ####. ....# ....# ####.",
        "##### #...# #.... ##### ....# ....# #...# #####",
    ],
    &[
        "### #.. ### #.# ###",
        "#.. #.. ### #.# ###",
        ".###. #...# #.... ####. #...# #...# .###.",
        "..##. .#... #.... ####. #...# #...# .###.",
        "##### #...# #.... #.... ##### #...# #...# #...# #####",
    ],
    &[
        "### ..# ..# ..# ..#",
        "##### ....# ...#. ..#.. .#... .#... .#...",
        "##### #...# ....# ...#. ..#.. ..#.. ..#..",
        "##### ....# ....# ...#. ..#.. .#... #....",
    ],
    &[
        "### #.# ### #.# ###",
        ".###. #...# #...# .###. #...# #...# .###.",
        ".###. #...# .###. #...# #...# #...# .###.",
    ],
    &[
        "### #.# ### ..# ###",
        "### #.# ### ..# ..#",
        ".###. #...# #...# .#### ....# #...# .###.",
        ".###. #...# #...# .#### ....# ...#. .##..",
        "##### #...# #...# #...# ##### ....# ....# #...# #####",
    ],
];

/// The bands of rows in which features are measured.
const ZONES: usize = 5;
/// A shape further than this from every prototype is no digit.
const FURTHEST: f32 = 1.1;
/// Any upright lump is near to a 1, so that must be nearer.
const FURTHEST_ONE: f32 = 0.75;
/// Signs that stand beside numbers, and are not to be taken for the nearest digit.
const SIGNS: [&str; 2] =
    ["..#.. .#### #.#.. .###. ..#.# ####. ..#..", ".###. #.#.# #.#.. .###. ..#.# #.#.# .###."];
const NO_DIGIT: u8 = 10;
pub const SHORTEST: i32 = 5;

/// What a row can show. Each is measured from 0 to 1.
#[derive(Clone, Copy)]
enum Feature {
    Hole,
    BayToLeft,
    BayToRight,
    BayUp,
    BayDown,
    LeftMargin,
    RightMargin,
    Ink,
}
/// The weight of each feature's squared difference.
const WEIGHTS: [f32; 8] = [1.5, 0.8, 0.8, 0.6, 0.8, 1.5, 1.5, 0.7];
type Features = [[f32; 8]; ZONES];

/// The digit that a shape is, if it is one.
pub fn recognise(glyph: &Glyph) -> Option<u8> {
    let (digit, distance) = nearest(glyph)?;
    (digit != NO_DIGIT && distance <= if digit == 1 { FURTHEST_ONE } else { FURTHEST })
        .then_some(digit)
}

/// The square form of a digit, for drawing one that the game never showed.
pub fn plain(digit: u8) -> Glyph {
    Glyph::parse(PROTOTYPES[usize::from(digit)][0])
}

pub fn nearest(glyph: &Glyph) -> Option<(u8, f32)> {
    static KNOWN: LazyLock<Vec<(u8, Features)>> = LazyLock::new(|| {
        let styles =
            (0..).zip(PROTOTYPES).chain([(NO_DIGIT, &SIGNS[..])]).flat_map(|(digit, styles)| {
                styles.iter().map(move |style| (digit, features(&Glyph::parse(style))))
            });
        styles.collect()
    });
    let glyph = glyph.without_stripes();
    if glyph.height < SHORTEST || glyph.has_empty_row() {
        return None;
    } else if glyph.area() == glyph.width * glyph.height {
        return (2 * glyph.width <= glyph.height).then_some((1, 0.0));
    }
    let own = features(&glyph);
    let distance = |other: &Features| -> f32 {
        let pairs = own.as_flattened().iter().zip(other.as_flattened());
        pairs.zip(WEIGHTS.iter().cycle()).map(|((a, b), weight)| weight * (a - b).powi(2)).sum()
    };
    KNOWN.iter().map(|(digit, other)| (*digit, distance(other))).min_by(|a, b| a.1.total_cmp(&b.1))
}

fn features(glyph: &Glyph) -> Features {
    let (width, height) = (glyph.width, glyph.height);
    let outside = outside(glyph);
    let mut zones = Features::default();
    for y in 0..height {
        let mut row = [0.0; 8];
        let inked = || (0..width).filter(|&x| glyph.is_ink(x, y));
        let share = |pixels: i32| pixels as f32 / width as f32;
        row[Feature::LeftMargin as usize] = share(inked().next().unwrap_or(0));
        row[Feature::RightMargin as usize] = share(width - 1 - inked().next_back().unwrap_or(0));
        row[Feature::Ink as usize] = share(inked().count() as i32);
        for x in (0..width).filter(|&x| !glyph.is_ink(x, y)) {
            let meets = |dx: i32, dy: i32| {
                (1..width.max(height)).any(|step| glyph.is_ink(x + dx * step, y + dy * step))
            };
            let feature = match [meets(-1, 0), meets(1, 0), meets(0, -1), meets(0, 1)] {
                _ if !outside[(y * width + x) as usize] => Feature::Hole,
                [false, true, true, true] => Feature::BayToLeft,
                [true, false, true, true] => Feature::BayToRight,
                [true, true, false, true] => Feature::BayUp,
                [true, true, true, false] => Feature::BayDown,
                _ => continue,
            };
            row[feature as usize] = 1.0;
        }
        // Zones overlap, so that a stroke one row higher makes a small difference.
        for (zone, sums) in zones.iter_mut().enumerate() {
            let weight = |part: i32| {
                let place = (ZONES as i32 * y + part) as f32 + 0.5;
                (1.0 - (place / height as f32 - zone as f32 - 0.5).abs()).max(0.0)
            };
            let weight = (0..ZONES as i32).map(weight).sum::<f32>() / height as f32;
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value);
        }
    }
    zones
}

/// For each pixel, whether it can be reached from outside the box without crossing ink.
fn outside(glyph: &Glyph) -> Vec<bool> {
    let (width, height) = (glyph.width, glyph.height);
    let mut reached = vec![false; (width * height) as usize];
    let sides = (0..height).flat_map(|y| [(0, y), (width - 1, y)]);
    let mut pending: Vec<_> =
        (0..width).flat_map(|x| [(x, 0), (x, height - 1)]).chain(sides).collect();
    while let Some((x, y)) = pending.pop() {
        let open = (0..width).contains(&x) && (0..height).contains(&y) && !glyph.is_ink(x, y);
        if open && !std::mem::replace(&mut reached[(y * width + x) as usize], true) {
            pending.extend([(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]);
        }
    }
    reached
}
