//! A game of two paddles and a ball. The player's paddle is absolute, on the left stick's x axis.

use crate::{Game, Output, Pad, Picture, Settings};

const WIDTH: i32 = 160;
const HEIGHT: i32 = 200;
const TOP: i32 = 30;
const BOTTOM: i32 = 190;
const PADDLE: [i32; 2] = [4, 16];
const BALL: [i32; 2] = [2, 4];
const PADDLE_COLUMNS: [i32; 2] = [16, 140];

pub(crate) struct Paddles {
    ball: [i32; 2],
    velocity: [i32; 2],
    paddles: [i32; 2],
}

impl Paddles {
    pub(crate) fn new(_: &Settings) -> Self {
        Self { ball: [79, 100], velocity: [1, 1], paddles: [100, 100] }
    }

    fn draw(&self) -> Picture {
        let mut pixels = vec![0x103020; (WIDTH * HEIGHT) as usize];
        let mut fill = |[left, top]: [i32; 2], [width, height]: [i32; 2], colour: u32| {
            for y in top..top + height {
                pixels[(y * WIDTH + left) as usize..][..width as usize].fill(colour);
            }
        };
        fill(self.ball, BALL, 0xffffff);
        fill([PADDLE_COLUMNS[0], self.paddles[0]], PADDLE, 0xff4040);
        fill([PADDLE_COLUMNS[1], self.paddles[1]], PADDLE, 0x80c0ff);
        fill([0, TOP - 10], [WIDTH, 10], 0xffffff);
        fill([0, BOTTOM], [WIDTH, 10], 0xffffff);
        Picture { width: WIDTH as usize, pixels }
    }
}

impl Game for Paddles {
    fn step(&mut self, pads: [Pad; 2]) -> Output {
        let lowest = BOTTOM - PADDLE[1];
        self.paddles[1] = (lowest - i32::from(pads[0].sticks[0]) / 160).clamp(TOP, lowest);
        let gap = self.ball[1] + BALL[1] / 2 - self.paddles[0] - PADDLE[1] / 2;
        self.paddles[0] = (self.paddles[0] + gap.clamp(-2, 2)).clamp(TOP, lowest);
        let limits =
            [PADDLE_COLUMNS[0] + PADDLE[0]..=PADDLE_COLUMNS[1] - BALL[0], TOP..=BOTTOM - BALL[1]];
        for (axis, limits) in limits.iter().enumerate() {
            if !limits.contains(&(self.ball[axis] + self.velocity[axis])) {
                self.velocity[axis] *= -1;
            }
            self.ball[axis] += self.velocity[axis];
        }
        Output::Draw(self.draw())
    }
}
