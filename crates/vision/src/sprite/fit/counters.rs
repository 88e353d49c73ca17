//! Finding the counters by text detection, and telling what each means from how it changes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use onlooker_scene::{Frame, Meaning, Rect};

use super::ClipFrame;
use crate::Pace;
use crate::numbers::debounce::STEADY_TICKS;
use crate::numbers::digits;
use crate::numbers::glyph::{Glyph, TALLEST, WIDEST};
use crate::numbers::line::{Character, CounterModel, Reader, Reading, Scanner, bounds_of};
use crate::sprite::AppearanceModel;
use crate::sprite::appearance::KindModel;
use crate::sprite::colours::{ColourSet, Picture, distance};
use crate::sprite::drawing::{CLEAR, Drawing, Sprite};
use crate::union_find::UnionFind;

/// Bounds on the work: the stills searched for text, and the counters that are followed.
const MOST_STILLS: usize = 48;
const MOST_CANDIDATES: usize = 16;
const MOST_RUNS: usize = 6000;
const PATIENT_FRAMES: u32 = 1200;
/// A number that shows on less than one frame in so many is one award, and not their sum.
const SELDOM: u32 = 20;
/// Lives are never more, and icons never smaller.
const MOST_LIVES: i64 = 9;
const SMALLEST_ICON: i32 = 3;
/// Colours this close, by [`distance`], are of one side.
const SAME_COLOUR: i32 = 100 * 100;

/// How well a candidate fits a meaning: its rank, its evidence, and what breaks a tie.
type Merit = (u8, usize, i32);

/// A possible counter, and what it showed.
#[derive(Clone)]
pub struct Candidate {
    pub model: CounterModel,
    /// For each stretch of play, each steady number and the frame on which it came.
    series: Vec<Vec<(u32, i64)>>,
    /// All frames, those on which it showed a number, and those on which it was unclear.
    frames: u32,
    read: u32,
    unclear: u32,
    /// Each digit as drawn, with its place from the right. Or each icon, by how many there were.
    samples: BTreeMap<(u8, usize), (Rect, Drawing)>,
    /// The most digits of a number that began with 0.
    padded: usize,
    filled: Option<Rect>,
    pace: Pace,
    /// The frames on which it was blank after showing 1.
    blank_at_one: u32,
    /// For the player's points, the opponent's and the lives: the changes that a source told of,
    /// and those of its own that went with one.
    told: [[usize; 2]; 3],
}

/// The small connected shapes of a picture, whatever their colours, on any plain paper.
fn shapes(picture: &Picture) -> Vec<(Rect, Glyph)> {
    let mut runs: Vec<Rect> = Vec::new();
    let mut above = ColourSet::default();
    for y in 0..picture.height {
        let all = || picture.row(y).chunk_by(|a, b| a == b);
        let wide: ColourSet =
            all().filter(|run| run.len() > WIDEST as usize).map(|run| run[0]).collect();
        // A box that the digits fill is still paper, as it was in the rows above them.
        let paper: ColourSet =
            all().map(|run| run[0]).filter(|&c| wide.contains(c) || above.contains(c)).collect();
        let mut left = 0;
        for run in all() {
            let bounds = Rect::new(left, y as i32, run.len() as i32, 1);
            left += bounds.width;
            match runs.last_mut() {
                _ if paper.contains(run[0]) => {}
                Some(last) if (last.top, last.right()) == (bounds.top, bounds.left) => {
                    *last = last.union(bounds)
                }
                _ => runs.push(bounds),
            }
        }
        let is_plain = all().count() < 8;
        above = if is_plain { wide } else { paper };
    }
    runs.truncate(MOST_RUNS);
    let (mut sets, mut found) = (UnionFind::default(), Vec::new());
    sets.reset(runs.len());
    // First as they touch, and then across one empty row, for digits that are drawn in stripes.
    for reach in [1, 2] {
        for (at, run) in runs.iter().enumerate() {
            let first = runs
                .partition_point(|other| (other.top, other.right()) < (run.top + reach, run.left));
            let touches = |&other: &usize| {
                runs[other].top == run.top + reach && runs[other].left <= run.right()
            };
            (first..runs.len()).take_while(touches).for_each(|other| _ = sets.unite(at, other));
        }
        let mut groups = BTreeMap::<usize, Vec<Rect>>::new();
        runs.iter()
            .enumerate()
            .for_each(|(at, run)| groups.entry(sets.root(at)).or_default().push(*run));
        for group in groups.values() {
            let bounds = group.iter().copied().fold(group[0], Rect::union);
            if bounds.width <= WIDEST && (SMALLEST_ICON..=TALLEST).contains(&bounds.height) {
                let glyph = Glyph::from_fn(bounds.width, bounds.height, |x, y| {
                    group
                        .iter()
                        .any(|run| run.overlaps(Rect::new(bounds.left + x, bounds.top + y, 1, 1)))
                });
                found.push((bounds, glyph));
            }
        }
    }
    found.sort_by_key(|(bounds, _)| (bounds.top, bounds.height, bounds.left, bounds.width));
    found.dedup();
    found
}

/// The places where digits, or like icons side by side, keep turning up.
pub fn propose(
    stills: &[Frame],
    opening: Option<&Frame>,
    model: &AppearanceModel,
) -> Vec<CounterModel> {
    let (mut picture, mut scanner) = (model.picture(), Scanner::default());
    // For each icon or none, top row and height: the box and shape of each sighting.
    let mut lines = BTreeMap::<(Option<Glyph>, i32, i32), Vec<(Rect, Glyph)>>::new();
    let stride = stills.len().div_ceil(MOST_STILLS) | 1;
    let searched: Vec<_> = stills.iter().step_by(stride).chain(opening).collect();
    for frame in &searched {
        picture.push(frame);
        let shapes = shapes(&picture);
        for (at, &(bounds, glyph)) in shapes.iter().enumerate() {
            if scanner.digit(glyph).is_some() {
                // Some games draw every other digit one row lower.
                let near = |&top: &i32| lines.contains_key(&(None, top, bounds.height));
                let top =
                    [bounds.top - 1, bounds.top + 1].into_iter().find(near).unwrap_or(bounds.top);
                lines.entry((None, top, bounds.height)).or_default().push((bounds, glyph));
            }
            let twin = shapes.get(at + 1).filter(|(next, like)| {
                *like == glyph && next.top == bounds.top && next.left - bounds.right() <= WIDEST
            });
            let pair = twin.map(|(next, _)| (bounds.union(*next), glyph));
            if let Some((area, icon)) = pair.or_else(|| Some((bounds, glyph.half()?))) {
                lines.entry((Some(icon), area.top, area.height)).or_default().push((area, icon));
            }
        }
    }
    let mut proposals = Vec::new();
    for ((icon, ..), mut sightings) in lines {
        let widest = sightings.iter().map(|(area, _)| area.width).max().unwrap_or(0);
        let gap = match icon {
            Some(icon) => {
                sightings.iter().map(|(area, _)| area.width - 2 * icon.width).min().unwrap_or(0)
            }
            None => (widest + 1).max(6),
        };
        sightings.sort_by_key(|(area, _)| area.left);
        let mut groups: Vec<(Rect, Vec<(Rect, Glyph)>)> = Vec::new();
        for sighting in sightings {
            match groups.last_mut().filter(|(area, _)| sighting.0.left - area.right() <= gap) {
                Some((area, members)) => {
                    *area = area.union(sighting.0);
                    members.push(sighting);
                }
                None => groups.push((sighting.0, vec![sighting])),
            }
        }
        for (area, members) in groups {
            // What moves along its rows is seldom in one place twice.
            let mut places = BTreeMap::<i32, usize>::new();
            members.iter().for_each(|(area, _)| *places.entry(area.right()).or_default() += 1);
            let votes = places.values().copied().max().unwrap_or(0);
            // Nor is a bare bar of any use, or one shape that is always there.
            let plain = icon.is_none()
                && members
                    .iter()
                    .all(|(_, glyph)| *glyph == members[0].1 && scanner.digit(*glyph) != Some(0));
            let is_bar = |glyph: Glyph| glyph.area() == glyph.width * glyph.height;
            let fixed = plain && (4 * votes > 3 * searched.len() || is_bar(members[0].1));
            if !fixed && places.len() <= 2 * votes + 2 && area.width <= 7 * (gap + 3).max(WIDEST) {
                let icon = icon.map(|icon| icon.to_string());
                proposals.push((
                    votes,
                    CounterModel { area, gap: gap as u8, icon, ..Default::default() },
                ));
            }
        }
    }
    // Displays lie above and below the play, so of equals the outermost come first.
    let inset = |area: Rect| area.top.min(picture.height as i32 - area.bottom());
    proposals.sort_by_key(|(votes, counter)| (Reverse((*votes).min(4)), inset(counter.area)));
    let (icons, numbers): (Vec<_>, Vec<_>) =
        proposals.into_iter().map(|(_, c)| c).partition(|c| c.icon.is_some());
    numbers
        .into_iter()
        .take(MOST_CANDIDATES)
        .chain(icons.into_iter().take(MOST_CANDIDATES))
        .collect()
}

/// Reads every likely place through one clip.
pub struct Survey {
    /// Each candidate with its reader, its latest reading and the frames that this has held.
    all: Vec<(Candidate, Reader, (Reading, u32))>,
    frame: u32,
    lives: Option<u32>,
    /// The frames on which the source told of each sort of change.
    told: [Vec<u32>; 3],
}

impl Survey {
    pub fn new(proposals: &[CounterModel], picture: Rect, pace: Pace) -> Self {
        let start = |model: &CounterModel| {
            Some((Candidate::new(model, pace), Reader::new(model, picture)?, (Reading::Blank, 0)))
        };
        Self {
            all: proposals.iter().filter_map(start).collect(),
            frame: 0,
            lives: None,
            told: Default::default(),
        }
    }

    pub fn push(&mut self, picture: &Picture, ClipFrame { cut, reward, lives, .. }: ClipFrame) {
        self.frame += 1;
        let has_fallen =
            std::mem::replace(&mut self.lives, lives) > lives && lives.is_some() && !cut;
        let reward = reward.unwrap_or(0.0);
        for (frames, is_told) in self.told.iter_mut().zip([reward > 0.0, reward < 0.0, has_fallen])
        {
            frames.extend(is_told.then_some(self.frame));
        }
        for (candidate, reader, (last, held)) in &mut self.all {
            if cut || candidate.series.is_empty() {
                candidate.series.push(Vec::new());
                *held = 0;
            }
            candidate.frames += 1;
            // What is far more often unclear than not is no counter, and costs time.
            if candidate.unclear > 16 * candidate.read + PATIENT_FRAMES {
                continue;
            }
            reader.update(picture);
            candidate.unclear += u32::from(reader.reading == Reading::Unclear);
            candidate.blank_at_one +=
                u32::from((*last, reader.reading) == (Reading::Number(1), Reading::Blank));
            let Reading::Number(number) = reader.reading else { continue };
            candidate.read += 1;
            *held = if *last == reader.reading { *held + 1 } else { 1 };
            *last = reader.reading;
            if *held == candidate.pace.frames(STEADY_TICKS) {
                candidate.note(self.frame, number, reader, picture);
            }
        }
    }

    /// What all the clips showed.
    pub fn join(surveys: Vec<Self>) -> Vec<Candidate> {
        let candidates = |Self { all, told, .. }| {
            all.into_iter().map(move |(candidate, ..)| candidate.compared_with(&told))
        };
        let mut each = surveys.into_iter().map(candidates);
        let mut all: Vec<Candidate> = each.next().into_iter().flatten().collect();
        each.for_each(|more| {
            all.iter_mut().zip(more).for_each(|(candidate, more)| candidate.add(more))
        });
        all
    }
}

impl Candidate {
    fn new(model: &CounterModel, pace: Pace) -> Self {
        Self {
            model: model.clone(),
            series: Vec::new(),
            frames: 0,
            read: 0,
            unclear: 0,
            samples: BTreeMap::new(),
            padded: 0,
            filled: None,
            pace,
            blank_at_one: 0,
            told: Default::default(),
        }
    }

    /// Counts its changes in one clip that went with those that the source `told` of.
    fn compared_with(mut self, told: &[Vec<u32>; 3]) -> Self {
        for (sort, frames) in told.iter().enumerate() {
            // A lost life may be drawn seconds before or after it is counted.
            let reach = self.pace.frames(if sort == 2 { 240 } else { 30 });
            let changes = self.series.iter().flat_map(|series| series.windows(2));
            let own = changes.filter(|pair| {
                if sort == 2 { pair[1].1 + 1 == pair[0].1 } else { pair[1].1 > pair[0].1 }
            });
            let is_told = |pair: &&[(u32, i64)]| {
                let next = frames.partition_point(|&frame| frame + reach < pair[1].0);
                frames.get(next).is_some_and(|&frame| frame <= pair[1].0 + reach)
            };
            self.told[sort] = [frames.len(), own.filter(is_told).count()];
        }
        self
    }

    /// `merit` where the source never told of a sort of change. Else only its word counts.
    fn merit_as_told(&self, sort: usize, merit: Option<Merit>) -> Option<Merit> {
        let ([told, agreeing], is_lives) = (self.told[sort], sort == 2);
        let own = self.count(|from, to| if is_lives { to < from } else { to > from });
        let agrees = 4 * agreeing > 3 * own
            && 3 * agreeing >= told.min(6)
            && (is_lives || self.model.icon.is_none());
        match told {
            0 => merit,
            // A game's last life is seldom drawn as lost, nor a point that ends it.
            1 if own == 0 => merit,
            _ => agrees.then_some((4, agreeing, merit.map_or(0, |merit| merit.2))),
        }
    }

    fn note(&mut self, frame: u32, number: i64, reader: &Reader, picture: &Picture) {
        if let Some(series) =
            self.series.last_mut().filter(|s| s.last().is_none_or(|last| last.1 != number))
        {
            series.push((frame, number));
        }
        let characters = &reader.characters;
        if characters.first().is_some_and(|first| first.digit == Some(0)) {
            self.padded = self.padded.max(characters.len());
        }
        if !characters.is_empty() {
            self.filled = Some(self.filled.into_iter().fold(bounds_of(characters), Rect::union));
        }
        for (place, &Character { bounds, glyph, digit }) in characters.iter().rev().enumerate() {
            let name = if self.model.icon.is_some() { number as u8 } else { digit.unwrap_or(0) };
            let colour =
                |x, y| picture.at(x, y).filter(|_| glyph.is_ink(x - bounds.left, y - bounds.top));
            let draw = || (bounds, Drawing::from_fn(bounds, |x, y| colour(x, y).unwrap_or(CLEAR)));
            self.samples.entry((name, place)).or_insert_with(draw);
        }
    }

    fn add(&mut self, more: Self) {
        self.series.extend(more.series);
        self.frames += more.frames;
        self.read += more.read;
        self.unclear += more.unclear;
        self.blank_at_one += more.blank_at_one;
        let counts = self.told.as_flattened_mut().iter_mut().zip(more.told.as_flattened());
        counts.for_each(|(sum, more)| *sum += more);
        self.padded = self.padded.max(more.padded);
        self.filled = self.filled.into_iter().chain(more.filled).reduce(Rect::union);
        more.samples
            .into_iter()
            .for_each(|(key, sample)| _ = self.samples.entry(key).or_insert(sample));
    }

    /// Each change: the frames since the one before, and the old and new numbers.
    fn changes(&self) -> impl Iterator<Item = (u32, i64, i64)> {
        self.series
            .iter()
            .flat_map(|series| series.windows(2))
            .map(|pair| (pair[1].0 - pair[0].0, pair[0].1, pair[1].1))
    }

    fn count(&self, test: impl Fn(i64, i64) -> bool) -> usize {
        self.changes().filter(|&(_, from, to)| test(from, to)).count()
    }

    fn numbers(&self) -> BTreeSet<i64> {
        self.series.iter().flatten().map(|&(_, number)| number).collect()
    }

    fn highest(&self) -> i64 {
        self.numbers().pop_last().unwrap_or(0)
    }

    /// A clock counts down, or up by one, at like intervals.
    fn is_clock(&self) -> bool {
        let mut steps = BTreeMap::<(u32, i64), usize>::new();
        self.changes()
            .filter(|(_, from, to)| to - from <= 1)
            .for_each(|(wait, from, to)| *steps.entry((wait, to - from)).or_default() += 1);
        let like = |&(wait, step): &(u32, i64)| -> usize {
            (wait.saturating_sub(1)..=wait + 1).filter_map(|wait| steps.get(&(wait, step))).sum()
        };
        let (most, all) = (steps.keys().map(like).max().unwrap_or(0), self.changes().count());
        all >= 8 && 10 * most >= 8 * all
    }

    /// How well it passes for a score: one that rises beats one that stays at 0, and that beats
    /// one that falls. Of those that rise, the one that shows the most and highest numbers is best.
    fn score_merit(&self) -> Option<Merit> {
        let numbers = self.numbers();
        // A fall by much is a new game.
        let (rises, falls) =
            (self.count(|from, to| to > from), self.count(|from, to| to < from && 2 * to > from));
        let starts_low =
            numbers.first().is_some_and(|&lowest| lowest == 0) || self.highest() > MOST_LIVES;
        let rank = match () {
            _ if self.model.icon.is_some() || self.is_clock() || self.lives_merit().is_some() => {
                return None;
            }
            // A wrong score is worse than none.
            _ if self.unclear > self.read || SELDOM * self.read < self.frames => return None,
            _ if rises > 2 * falls && starts_low => 3,
            _ if rises > 2 * falls && numbers.len() > 2 => 3,
            _ if numbers.len() == 1 && self.highest() == 0 && 4 * self.read > 3 * self.frames => 2,
            _ if numbers.len() > 1 && self.highest() > MOST_LIVES => 1,
            _ => return None,
        };
        Some((
            rank,
            numbers.len() + 2 * self.highest().max(1).ilog10() as usize,
            self.read as i32 / 64 * self.model.area.height,
        ))
    }

    /// How well it passes for lives, which are few and go one at a time.
    fn lives_merit(&self) -> Option<usize> {
        let (losses, other_falls) =
            (self.count(|from, to| to + 1 == from), self.count(|from, to| to + 1 < from));
        let gains = self.count(|from, to| to == from + 1);
        let hasty = self
            .changes()
            .filter(|&(wait, from, to)| to < from && wait < self.pace.frames(60))
            .count();
        // Before the first game there may be none.
        let mut firsts = self.series.iter().filter_map(|series| series.iter().find(|it| it.1 > 0));
        let starts_full = firsts.any(|first| first.1 > 1);
        let fits = (2..=MOST_LIVES).contains(&self.highest()) && starts_full && !self.is_clock();
        (fits && losses > gains + 2 * other_falls + 2 * hasty).then_some(losses)
    }

    /// Gives the counter its whole area and its font.
    fn finish(mut self, meaning: Meaning) -> CounterModel {
        let area = self.filled.map_or(self.model.area, |filled| Rect {
            left: filled.left,
            width: filled.width,
            ..self.model.area
        });
        let sprite = |bounds: Rect, shift: i32, drawing: Drawing| Sprite {
            offset: [(bounds.left + shift - area.left) as i16, (bounds.top - area.top) as i16],
            drawing,
        };
        let (pitch, font) = if self.model.icon.is_some() {
            let Some((_, (bounds, drawing))) = self.samples.pop_first() else { return self.model };
            let pitch = bounds.width + i32::from(self.model.gap);
            // With the fewest icons, those that remain are at the end where the row begins.
            let from_right = bounds.right() == area.right()
                && self.samples.keys().all(|key| key.0 > 1 || key.1 > 0)
                && self.samples.keys().next().is_some_and(|key| key.1 == 0);
            let first = if from_right { area.right() - bounds.width } else { area.left };
            (
                if from_right { -pitch } else { pitch },
                vec![sprite(bounds, first - bounds.left, drawing)],
            )
        } else {
            let pitch = self.pitch();
            let top_at = |place: usize| {
                self.samples
                    .iter()
                    .find(|(key, _)| key.1 == place)
                    .map(|(_, sample)| sample.0.top - area.top)
            };
            self.model.drops = (0..).map_while(top_at).map(|drop| drop as u8).collect();
            if self.model.drops.iter().all(|&drop| drop == 0) {
                self.model.drops.clear();
            }
            // A digit may first have shown in other colours, as on a title screen.
            let usual = crate::commonest(self.samples.values().map(|(_, drawing)| ink(drawing)));
            let seen = |digit: u8| {
                let own = self.samples.range((digit, 0)..(digit + 1, 0));
                let (&(_, place), (bounds, drawing)) =
                    own.min_by_key(|(_, (_, drawing))| Some(ink(drawing)) != usual)?;
                let drop = self.model.drops.get(place).map_or(0, |&drop| i32::from(drop));
                let drawing = inked(drawing, usual?);
                Some(sprite(
                    Rect { top: bounds.top - drop, ..*bounds },
                    place as i32 * pitch,
                    drawing,
                ))
            };
            let widest = (0..10).filter_map(seen).max_by_key(|sprite| sprite.drawing.width);
            let font = (0..10)
                .filter_map(|digit| seen(digit).or_else(|| Some(imitate(digit, widest.as_ref()?))));
            (-pitch, font.collect())
        };
        // Icons are the spare lives unless games end on one. So is a digit that is long blank after 1,
        // and seldom otherwise.
        let other_blanks = self.frames - self.read - self.unclear - self.blank_at_one;
        let is_refilled_at_one =
            self.count(|from, to| from == 1 && to > 2) > 0 && !self.numbers().contains(&0);
        let spare = self.model.icon.is_some() && !is_refilled_at_one
            || 4 * MOST_LIVES as u32 * self.blank_at_one > self.read && other_blanks < self.read;
        let round = self.numbers().iter().filter(|&&number| number > 0 && number % 5 == 0).count();
        self.model.round = round >= 2 && self.numbers().range(1..).count() <= round + 1;
        let digits = self.padded;
        CounterModel {
            meaning,
            area,
            spare,
            pitch: pitch as i8,
            digits: digits as u8,
            font,
            ..self.model
        }
    }

    /// From a digit in one place to the same digit in another, or else by the usual spacing.
    fn pitch(&self) -> i32 {
        let samples: Vec<_> = self.samples.iter().collect();
        let steps = samples.windows(2).filter(|pair| pair[0].0.0 == pair[1].0.0);
        let steps = steps
            .map(|pair| (pair[0].1.0.left - pair[1].1.0.left) / (pair[1].0.1 - pair[0].0.1) as i32);
        let widest = samples.iter().map(|sample| sample.1.0.width).max().unwrap_or(0);
        let usual = if widest > 8 { 16 } else { 8 };
        crate::commonest(steps.filter(|step| (widest..64).contains(step)).map(|step| step as u8))
            .map_or(usual, i32::from)
    }
}

fn ink(drawing: &Drawing) -> u8 {
    drawing.pixels().next().map_or(CLEAR, |pixel| pixel.2)
}

fn inked(drawing: &Drawing, colour: u8) -> Drawing {
    let old = ink(drawing);
    let cells = drawing.cells.iter().map(|&cell| if cell == old { colour } else { cell });
    Drawing { width: drawing.width, cells: cells.collect() }
}

/// A plain digit of the size and colour of `like`.
fn imitate(digit: u8, like: &Sprite) -> Sprite {
    let (glyph, [width, height]) = (digits::plain(digit), like.drawing.size());
    let ink = ink(&like.drawing);
    let drawing = Drawing::from_fn(Rect::new(0, 0, width, height), |x, y| {
        let inked = glyph.is_ink(
            (2 * x + 1) * glyph.width / (2 * width),
            (2 * y + 1) * glyph.height / (2 * height),
        );
        if inked { ink } else { CLEAR }
    });
    Sprite { offset: like.offset, drawing }
}

/// Picks the score, its rival across the screen, the lives and any other number that changes.
///
/// `roamed` says whether moving things keep to a place.
pub fn choose(
    mut candidates: Vec<Candidate>,
    roamed: Option<&dyn Fn(Rect) -> bool>,
) -> Vec<CounterModel> {
    let known = roamed.is_some();
    let roamed = |area| roamed.is_some_and(|roamed| roamed(area));
    candidates.retain(|c| {
        c.filled.is_some()
            && (2 * c.read >= c.frames || !roamed(c.model.area) || c.lives_merit().is_some())
    });
    let mut chosen: Vec<CounterModel> = Vec::new();
    let mut take = |meaning, merit: &dyn Fn(&Candidate) -> Option<Merit>| {
        let merits =
            candidates.iter().enumerate().filter_map(|(at, c)| Some((merit(c)?, Reverse(at))));
        let counter = candidates.remove(merits.max()?.1.0).finish(meaning);
        candidates.retain(|other| !other.model.area.overlaps(counter.area));
        chosen.push(counter);
        chosen.last().map(|counter| counter.area)
    };
    if let Some(score) = take(Meaning::Score, &|c| c.merit_as_told(0, c.score_merit())) {
        take(Meaning::Opponent, &|other| {
            let area = other.model.area;
            let level = (area.top - score.top).abs() <= 1 && area.height == score.height;
            // A poor player loses points as evenly as a clock ticks.
            let is_rout = other.is_clock()
                && other.count(|from, to| to == from + 1) > other.count(|from, to| to < from);
            other.merit_as_told(1, other.score_merit().or(is_rout.then_some((2, 0, 0)))).filter(
                |merit| {
                    level
                        && merit.0 > 1
                        && (other.numbers().contains(&0) || other.highest() > MOST_LIVES)
                },
            )
        });
    }
    take(Meaning::Lives, &|c| {
        let losses = c.lives_merit().filter(|_| c.model.icon.is_none() || !roamed(c.model.area));
        // Ammunition goes one at a time too, but is made up more often, and before it has run out.
        let refills =
            c.count(|from, to| to > from + 1) + 4 * c.count(|from, to| to > from && from > 1);
        let merit = losses.map(|losses| {
            // Scenery that passes for icons is often hidden.
            let clarity = (1000 * u64::from(c.read) / u64::from(c.frames.max(1))) as usize;
            let evidence = (1 + losses) * clarity.pow(2) / (1 + refills).pow(2);
            (u8::from(losses > refills), evidence, c.model.icon.is_some().into())
        });
        c.merit_as_told(2, merit).filter(|_| c.highest() <= MOST_LIVES)
    });
    let changing = |c: &Candidate| {
        let fits = c.model.icon.is_none() && c.changes().count() > 0 && !roamed(c.model.area);
        fits.then_some((0, c.read as usize, 0))
    };
    while known && take(Meaning::Other, &changing).is_some() {}
    chosen
}

/// Whether a source's rewards have said whose each score is.
pub fn sides_are_told(candidates: &[Candidate]) -> bool {
    candidates.first().is_some_and(|candidate| candidate.told[0][0] > 0)
}

/// A score is of whoever it is most like in colour, or else nearest to: the player, or a rival of
/// the player's size.
pub fn take_sides(model: &mut AppearanceModel) {
    let of = |meaning| model.counters.iter().position(|counter| counter.meaning == meaning);
    let Some(one) = of(Meaning::Score) else { return };
    let player = model.kinds.iter().find(|kind| kind.controlled);
    let colour = |sprites: &[Sprite]| {
        let colour = crate::commonest(sprites.first()?.drawing.pixels().map(|pixel| pixel.2))?;
        model.palette().get(usize::from(colour)).copied()
    };
    let remoteness = |at: usize, owner: Option<&KindModel>| {
        let counter = &model.counters[at];
        let colours = owner.and_then(|owner| colour(&owner.sprites).zip(colour(&counter.font)));
        // With nothing to go by, the first player's score is on the left.
        let home = owner.filter(|owner| 2 * owner.area.width < model.bounds().width);
        let away = (counter.area.left - home.map_or(0, |owner| owner.area.left)).abs();
        let unlike = colours.map(|(a, b)| distance(a, b));
        (unlike.filter(|&unlike| unlike < SAME_COLOUR).unwrap_or(SAME_COLOUR), away)
    };
    let size = |kind: &KindModel| kind.sprites.first().map(|sprite| sprite.drawing.size());
    let is_rival = |kind: &&KindModel| {
        let sizes = size(kind).zip(player.and_then(size));
        let is_like =
            sizes.is_some_and(|(own, other)| (0..2).all(|at| (own[at] - other[at]).abs() <= 2));
        is_like
            && kind.single
            && !kind.controlled
            && player.is_some_and(|player| !player.area.overlaps(kind.area))
    };
    let (own, other) = (remoteness(one, player), of(Meaning::Opponent));
    let is_mistaken = match other {
        Some(other) => remoteness(other, player) < own,
        None => model
            .kinds
            .iter()
            .filter(is_rival)
            .map(|rival| remoteness(one, Some(rival)))
            .any(|theirs| theirs.0 <= own.0 && 2 * theirs.1 < own.1),
    };
    if is_mistaken {
        model.counters[one].meaning = Meaning::Opponent;
        other.into_iter().for_each(|other| model.counters[other].meaning = Meaning::Score);
    }
}
