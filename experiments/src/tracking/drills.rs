//! Simulated clips with exact truth, one for each thing that makes tracking hard.
//!
//! In each, the joystick steers object 1 along the bottom, and a counter ticks at the top.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use onlooker_recording::{Header, PlayerKind, Step, Writer};
use onlooker_scene::{Buttons, Frame, Rect, Rgb};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::score::{Mark, Marks};

const WIDTH: i32 = 160;
const HEIGHT: i32 = 210;
const PALETTE: [Rgb; 8] = [
    [0; 3],
    [20, 40, 120],
    [150; 3],
    [230, 220, 80],
    [220, 70, 70],
    [90, 220, 110],
    [240; 3],
    [170, 90, 210],
];
const GROUND: u8 = 0;
const NIGHT: u8 = 1;
const WALL: u8 = 2;

/// A row of eight pixels for each byte, drawn twice as the console does.
type Shape = [u8; 5];
const SHIP: Shape = [0x18, 0x3c, 0x7e, 0xff, 0xc3];
const CRAB: [Shape; 2] = [[0x81, 0x7e, 0x5a, 0x7e, 0xa5], [0x42, 0x7e, 0x5a, 0xff, 0x42]];
const ROUND: Shape = [0x3c, 0x7e, 0xff, 0x7e, 0x3c];
const DIGITS: [Shape; 3] = [
    [0x3c, 0x24, 0x24, 0x24, 0x3c],
    [0x3c, 0x04, 0x3c, 0x20, 0x3c],
    [0x3c, 0x04, 0x1c, 0x04, 0x3c],
];

pub type Drill = (&'static str, fn(&mut Stage, i32));

pub const DRILLS: &[Drill] = &[
    ("resting", |stage, t| {
        // It moves for one second in four, in the colour of the walls.
        let moved = t / 240 * 60 + (t % 240).min(60);
        stage.object(2, [20 + swing(moved, 100), 90], ROUND, [WALL; 2]);
    }),
    ("animated", |stage, t| {
        for id in 2..5 {
            let place = [10 + swing(t + 37 * id, 130), 20 + 28 * id + swing(t / 5, 10)];
            stage.object(id, place, CRAB[(t / 8 % 2) as usize], [4, 5]);
        }
    }),
    ("overlapping", |stage, t| {
        stage.object(2, [50 + swing(t, 50), 90 + swing(t / 3, 16)], ROUND, [6; 2]);
        stage.object(3, [100 - swing(t + 11, 50), 98], CRAB[0], [4; 2]);
    }),
    ("formation", |stage, t| {
        for member in (0..24).filter(|member| t < 300 + member * 7 % 24 * 60) {
            let place = [12 + member % 6 * 16 + swing(t / 8, 40), 50 + member / 6 * 18];
            stage.object(2 + member, place, CRAB[(t / 16 % 2) as usize], [5; 2]);
        }
    }),
    ("flickering", |stage, t| {
        for id in 2..6 {
            let place = [10 + swing(t / 2 + 29 * id, 130), 10 + 25 * id];
            stage.mark(id, place);
            if (t + id) % 2 == 0 {
                stage.sprite(place, ROUND, [7; 2]);
            }
        }
    }),
    ("wrapping", |stage, t| {
        for id in 2..6 {
            stage.object(
                id,
                [(t * (1 + id % 2) + 40 * id) % (WIDTH - 8), 10 + 25 * id],
                ROUND,
                [4; 2],
            );
        }
    }),
    ("scrolling", |stage, t| {
        for y in 34..170 {
            let bank = 12 + swing((y - t).rem_euclid(1 << 20) / 4, 24);
            stage.fill(Rect::new(0, y, bank, 1), 5);
            stage.fill(Rect::new(WIDTH - bank, y, bank, 1), 5);
        }
        stage.object(2, [44 + swing(t, 64), 100], CRAB[0], [4; 2]);
    }),
    ("flashing", |stage, t| {
        if t % 200 > 140 && t / 4 % 2 == 0 {
            stage.fill(Rect::new(0, 34, WIDTH, 160), NIGHT);
        }
        stage.object(2, [10 + swing(t, 130), 40 + swing(t, 110)], ROUND, [6; 2]);
    }),
    ("eaten", |stage, t| {
        for brick in (0..60).filter(|brick| t < 60 + brick * 23 % 60 * 25) {
            stage.fill(Rect::new(brick % 20 * 8, 50 + brick / 20 * 6, 8, 6), 7);
        }
        stage.object(2, [10 + swing(t, 130), 72 + swing(t, 80)], ROUND, [6; 2]);
    }),
    ("rooms", |stage, t| {
        let room = t / 250 % 3;
        stage.fill(Rect::new(0, 34, WIDTH, 160), [GROUND, NIGHT, GROUND][room as usize]);
        stage.fill(Rect::new(20 + 40 * room, 34, 8, 70), WALL);
        stage.object(2, [10 + swing(t, 130), 120 + 12 * room], CRAB[0], [4; 2]);
    }),
];

/// Goes from 0 to `most` and back, a step at a time.
fn swing(step: i32, most: i32) -> i32 {
    most - (step % (2 * most) - most).abs()
}

/// One frame as it is drawn, and its truth.
pub struct Stage {
    cells: Vec<u8>,
    marks: Vec<Mark>,
}

impl Stage {
    fn fill(&mut self, area: Rect, colour: u8) {
        for y in area.top..area.bottom() {
            self.cells[(y * WIDTH + area.left) as usize..][..area.width as usize].fill(colour);
        }
    }

    /// `colours` are those of the top and of the rest.
    fn sprite(&mut self, [left, top]: [i32; 2], shape: Shape, colours: [u8; 2]) {
        for (row, bits) in (0..).zip(shape) {
            for x in (0..8).filter(|x| bits << x & 0x80 != 0) {
                self.fill(Rect::new(left + x, top + 2 * row, 1, 2), colours[usize::from(row >= 2)]);
            }
        }
    }

    fn mark(&mut self, id: i32, [left, top]: [i32; 2]) {
        self.marks.push(Mark::new(id.into(), Rect::new(left, top, 8, 10)));
    }

    fn object(&mut self, id: i32, place: [i32; 2], shape: Shape, colours: [u8; 2]) {
        self.sprite(place, shape, colours);
        self.mark(id, place);
    }
}

/// Writes a drill as a recording, and gives its truth.
pub fn record(path: &Path, &(_, draw): &Drill, frames: u32, seed: u64) -> Result<Marks> {
    let mut writer = Writer::new(File::create(path)?, &Header::new(PlayerKind::Random, 60.0))?;
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (mut truth, mut step, mut ship) = (Marks::new(), Step::default(), WIDTH / 2);
    let start = random.random_range(0..100);
    for frame in 0..frames.min(1 << 19) as i32 {
        if random.random_bool(0.1) {
            step.input = [Buttons::LEFT, Buttons::default(), Buttons::RIGHT]
                [random.random_range(0..3)]
            .into();
        }
        ship = (ship + step.input.buttons().direction()[0]).clamp(4, WIDTH - 12);
        let mut stage = Stage { cells: vec![GROUND; (WIDTH * HEIGHT) as usize], marks: Vec::new() };
        stage.fill(Rect::new(0, 26, WIDTH, 8), WALL);
        stage.fill(Rect::new(0, 194, WIDTH, 8), WALL);
        stage.sprite([76, 8], DIGITS[(frame / 100 % 3) as usize], [3; 2]);
        draw(&mut stage, start + frame);
        stage.object(1, [ship, 180], SHIP, [3; 2]);
        step.frame =
            Frame::from_parts(WIDTH as usize, HEIGHT as usize, PALETTE.into(), stage.cells)?;
        writer.push(&step, Default::default())?;
        truth.insert(frame as u64, stage.marks);
    }
    writer.finish()?;
    Ok(truth)
}
