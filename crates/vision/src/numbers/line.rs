//! Reading one counter: its rows are cut into characters by vertical projection.

use std::collections::BTreeMap;

use onlooker_scene::{Meaning, Rect};
use serde::{Deserialize, Serialize};

use super::digits;
use super::glyph::{Glyph, TALLEST, WIDEST};
use crate::commonest;
use crate::sprite::colours::Picture;
use crate::sprite::drawing::Sprite;

/// More digits than any score has, and few enough that sums cannot overflow.
const MOST_DIGITS: usize = 9;
/// Bounds the memory of shapes, which things that cross the rows would fill.
const MOST_SHAPES: usize = 4096;

/// A number's place on the screen, and what it takes to read and to draw it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CounterModel {
    pub meaning: Meaning,
    /// Its rows, and the columns that it has filled. A longer number reaches beyond them.
    pub area: Rect,
    /// Characters with more columns between them belong to different numbers.
    pub gap: u8,
    /// For a row of icons, their shape. Its number is how many there are.
    pub icon: Option<String>,
    /// Whether lives are the spare ones, so that play goes on at 0.
    pub spare: bool,
    /// Whether its numbers are all round. A lone digit in its place is then something else.
    pub round: bool,
    /// From one character to the next, leftwards for digits. Icons may go either way.
    pub pitch: i8,
    /// The digits that are always shown, with leading zeros. With none, 0 is left blank.
    pub digits: u8,
    /// How many rows lower each place is drawn, from the last, where they are not level.
    pub drops: Vec<u8>,
    /// The digits from 0 to 9 as the game draws them in the last place, or else the first icon.
    pub font: Vec<Sprite>,
    /// For a gauge, which has no font.
    pub bar: Option<Bar>,
}

/// A gauge's bar. Its number is its length in pixels.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    pub colour: u8,
    /// The colour of what it does not fill.
    pub empty: u8,
    pub grows_left: bool,
}

impl Bar {
    /// What it fills of an area, at a length.
    pub fn filled(&self, area: Rect, length: i64) -> Rect {
        let width = length.clamp(0, area.width.into()) as i32;
        Rect { left: area.left + (area.width - width) * i32::from(self.grows_left), width, ..area }
    }

    fn read(&self, cells: &[u8], width: usize) -> Reading {
        let row = &cells[..width];
        let runs = Vec::from_iter(row.chunk_by(|a, b| a == b));
        let first = if self.grows_left { runs[runs.len() - 1] } else { runs[0] };
        match runs.len() <= 2 && cells.chunks(width).all(|other| other == row) {
            true if first[0] == self.colour => Reading::Number(first.len() as i64),
            true if first[0] == self.empty && runs.len() == 1 => Reading::Number(0),
            _ => Reading::Unclear,
        }
    }
}

impl CounterModel {
    /// The sprites that show a number, each after its position.
    pub fn write(&self, number: i64) -> impl Iterator<Item = ([i32; 2], &Sprite)> {
        let number = number.clamp(0, 10i64.pow(MOST_DIGITS as u32) - 1);
        let places = match self.icon {
            Some(_) => number as u32,
            None => number.checked_ilog10().map_or(0, |log| log + 1).max(self.digits.into()),
        };
        (0..places.min(MOST_DIGITS as u32)).filter_map(move |place| {
            let symbol = if self.icon.is_some() { 0 } else { number / 10i64.pow(place) % 10 };
            let left = self.area.left.saturating_add(place as i32 * i32::from(self.pitch));
            let drop = self.drops.get(place as usize).map_or(0, |&drop| i32::from(drop));
            Some(([left, self.area.top.saturating_add(drop)], self.font.get(symbol as usize)?))
        })
    }
}

/// Some neighbouring columns with ink in them.
#[derive(Debug, Clone, Copy)]
pub struct Character {
    pub bounds: Rect,
    pub glyph: Glyph,
    pub digit: Option<u8>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Reading {
    Number(i64),
    /// Nothing is written there.
    #[default]
    Blank,
    /// Something else is there, or in the way.
    Unclear,
}

/// Cuts rows into characters, and remembers which digit each shape is.
#[derive(Default)]
pub struct Scanner {
    pub characters: Vec<Character>,
    /// For each row, the colour that is written on.
    pub paper: Vec<u8>,
    /// The width at which a character is cut, where icons may touch.
    cut: Option<usize>,
    /// For each column, a bit for each row that has ink.
    columns: Vec<u32>,
    known: BTreeMap<Glyph, Option<u8>>,
}

impl Scanner {
    pub fn digit(&mut self, glyph: Glyph) -> Option<u8> {
        if self.known.len() > MOST_SHAPES {
            self.known.clear();
        }
        *self.known.entry(glyph).or_insert_with(|| digits::recognise(&glyph))
    }

    /// Finds the characters within `reach`, on the paper that `area` has.
    pub fn scan(&mut self, picture: &Picture, area: Rect, reach: Rect) {
        let rows = area.top..area.bottom().min(area.top + TALLEST);
        let span = |y: i32, area: Rect| {
            let right = (area.right() as usize).min(picture.width);
            &picture.row(y as usize)[area.left.max(0) as usize..right]
        };
        // The paper is what lies above, unless the rows have colours of their own.
        let above = (area.top > 0).then(|| span(area.top - 1, area));
        let above = above.and_then(|row| commonest(row.iter().copied()));
        self.paper.clear();
        self.columns.clear();
        self.columns.resize(reach.width as usize + 1, 0);
        for y in rows.clone() {
            let near = span(y, area.grown(2));
            let paper = above.filter(|above| near.contains(above));
            let paper = paper.or_else(|| commonest(span(y, area.grown(24)).iter().copied()));
            let paper = paper.unwrap_or_default();
            self.paper.push(paper);
            for (column, &colour) in self.columns.iter_mut().zip(span(y, reach)) {
                *column |= u32::from(colour != paper) << (y - area.top);
            }
        }
        self.characters.clear();
        let mut start = 0;
        while let Some(left) = (start..self.columns.len()).find(|&x| self.columns[x] != 0) {
            start = (left..).find(|&x| self.columns[x] == 0).unwrap_or(left + 1);
            start = self.cut.map_or(start, |width| start.min(left + width));
            let columns = &self.columns[left..start];
            let inked = columns.iter().fold(0, |all, column| all | column);
            let top = inked.trailing_zeros() as i32;
            let height = (u32::BITS - inked.leading_zeros()) as i32 - top;
            let bounds =
                Rect::new(reach.left + left as i32, area.top + top, columns.len() as i32, height);
            let glyph = Glyph::from_fn(bounds.width, height, |x, y| {
                columns[x as usize] >> (top + y) & 1 == 1
            });
            // A wall or a border goes on past the rows.
            let goes_on = |inside: i32, outside: i32| {
                (bounds.left..bounds.right())
                    .all(|x| picture.at(x, inside) == picture.at(x, outside))
            };
            let border = height == area.height
                && glyph.area() == glyph.width * height
                && (goes_on(rows.start, rows.start - 1) || goes_on(rows.end - 1, rows.end));
            let fits = bounds.width <= WIDEST && 4 * height >= 3 * area.height;
            if !border {
                let digit = if fits { self.digit(glyph) } else { None };
                self.characters.push(Character { bounds, glyph, digit });
            }
        }
    }

    /// The runs of digits. A narrow mark between two digits, as a clock has, does not end one.
    pub fn words(&self, gap: i32) -> Vec<Vec<Character>> {
        let mut words: Vec<Vec<Character>> = Vec::new();
        let mut reached = None;
        for character in &self.characters {
            let follows = reached.is_some_and(|right| character.bounds.left - right <= gap);
            let is_mark = 3 * character.bounds.width <= gap + 3 && character.digit.is_none();
            reached = (character.digit.is_some() || (follows && is_mark))
                .then_some(character.bounds.right());
            match words.last_mut() {
                _ if character.digit.is_none() => {}
                Some(word) if follows => word.push(*character),
                _ => words.push(vec![*character]),
            }
        }
        words
    }
}

pub fn bounds_of(characters: &[Character]) -> Rect {
    characters.iter().map(|character| character.bounds).reduce(Rect::union).unwrap_or_default()
}

/// Follows one counter.
pub struct Reader {
    pub reading: Reading,
    /// The digits or icons that made the reading.
    pub characters: Vec<Character>,
    pub scanner: Scanner,
    pub area: Rect,
    /// The area, with room for the number to grow.
    reach: Rect,
    gap: i32,
    icon: Option<Glyph>,
    bar: Option<Bar>,
    round: bool,
    /// The reach as last read.
    cells: Vec<u8>,
}

impl Reader {
    /// Absent unless the counter lies within the picture.
    pub fn new(model: &CounterModel, picture: Rect) -> Option<Self> {
        let area = model.area;
        let sane =
            [area.left, area.top, area.width, area.height].iter().all(|n| (0..1 << 16).contains(n));
        (sane && area.height <= TALLEST && area.intersection(picture) == Some(area))
            .then_some(())?;
        let room = if model.bar.is_some() { 0 } else { 6 * i32::from(model.gap) + 8 };
        let reach = Rect { left: area.left - room, width: area.width + 2 * room, ..area };
        let icon = model.icon.as_deref().map(Glyph::parse);
        let cut = icon.filter(|_| model.gap == 0).map(|icon| icon.width.max(1) as usize);
        Some(Self {
            reading: Reading::Blank,
            characters: Vec::new(),
            scanner: Scanner { cut, ..Scanner::default() },
            area,
            reach: reach.intersection(picture)?,
            gap: model.gap.into(),
            icon,
            bar: model.bar,
            round: model.round,
            cells: Vec::new(),
        })
    }

    /// Takes back this frame's reading.
    pub fn doubt(&mut self) {
        self.reading = Reading::Unclear;
        self.cells.clear();
    }

    /// Reads it again if its pixels have changed, and says whether they have.
    pub fn update(&mut self, picture: &Picture) -> bool {
        if !picture.copy_if_changed(self.reach, &mut self.cells) {
            return false;
        }
        if let Some(bar) = self.bar {
            self.scanner.paper = vec![bar.empty; self.area.height as usize];
            self.reading = bar.read(&self.cells, self.area.width as usize);
            return true;
        }
        self.scanner.scan(picture, self.area, self.reach);
        let area = self.area;
        let within = |character: &&Character| character.bounds.overlaps(area);
        let all = &self.scanner.characters;
        self.characters.clear();
        if let Some(icon) = self.icon {
            // The row may have grown past where it was in fitting.
            let mut row = area;
            for _ in 0..2 {
                let near =
                    |c: &&Character| c.glyph == icon && c.bounds.overlaps(row.grown(self.gap + 1));
                self.characters = all.iter().filter(near).copied().collect();
                row = self.characters.iter().map(|c| c.bounds).fold(row, Rect::union);
            }
            let clear = all.iter().filter(within).all(|character| character.glyph == icon);
            self.reading = if clear {
                Reading::Number(self.characters.len() as i64)
            } else {
                Reading::Unclear
            };
            return true;
        }
        let mut words = self.scanner.words(self.gap);
        words.retain(|word| bounds_of(word).overlaps(area));
        let hindered = all
            .iter()
            .filter(within)
            .any(|c| c.digit.is_none() && 3 * c.bounds.width > self.gap + 3);
        self.reading = match &words[..] {
            [] if !hindered => Reading::Blank,
            [word] if !hindered && word.len() <= MOST_DIGITS => {
                self.characters.clone_from(word);
                let digits = word.iter().filter_map(|character| character.digit);
                match digits.fold(0, |number, digit| 10 * number + i64::from(digit)) {
                    1..=4 | 6..=9 if self.round && word.len() == 1 => Reading::Unclear,
                    number => Reading::Number(number),
                }
            }
            _ => Reading::Unclear,
        };
        true
    }
}
