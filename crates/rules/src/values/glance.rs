//! What the values go by: the things around the player, as coarse tiles.

use onlooker_scene::{Buttons, Kind, Layout, Object, Rect, Role, Scene, Status};
use serde::{Deserialize, Serialize};

use crate::language::{AXES, Pair};
use crate::play::scramble;

const MOST_OBJECTS: usize = 12;
const MOST_PIECES: usize = 3;
/// The sorts of pieces are numbered from here, after the kinds.
const FIRST_PIECE: u16 = 1000;
/// Where the tiles of an offset end, in pixels. What is near is seen more finely.
const FINE_EDGES: [i16; 9] = [2, 5, 9, 14, 20, 28, 40, 60, 90];
const COARSE_EDGES: [i16; 4] = [7, 17, 34, 70];

/// Its sort, the offset of its centre from the player's, and the way that it goes.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Thing(u16, [i16; 2], [i8; 2]);

/// One moment, from where the player is.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Glance {
    /// Where the player is or last was, its sprite if it shows, and the way that it goes.
    place: Pair,
    symbol: Option<u32>,
    way: [i8; 2],
    /// The input that led here, and the stick's last push on each axis.
    pub(super) held: u16,
    facing: [i8; 2],
    /// The steps since the stick last turned round on each axis, and since the input changed.
    ages: [u8; 3],
    things: Vec<Thing>,
}

/// A tile's number, and on which axes it is seen in a mirror.
pub(super) type Tile = (u64, usize);

fn centre(area: Rect) -> Pair {
    [area.left + area.width / 2, area.top + area.height / 2]
}

impl Glance {
    /// The next, of a scene that follows on the one `before`.
    pub fn next(
        &self,
        [before, scene]: [&Scene; 2],
        status: &Status,
        kinds: &[Kind],
        layout: &Layout,
    ) -> Self {
        let way = |object: &Object| {
            let from = before.place(object.id).unwrap_or(object.position);
            AXES.map(|axis| (object.position[axis] - from[axis]).signum() as i8)
        };
        let player = scene.player(kinds);
        let place = player.map_or(self.place, |player| centre(player.bounds));
        let offset = |area: Rect| AXES.map(|axis| (centre(area)[axis] - place[axis]) as i16);
        let nearest = |mut things: Vec<Thing>, most: usize| {
            things.sort_by_key(|Thing(_, [x, y], _)| x.abs() + y.abs());
            things.into_iter().take(most)
        };
        let objects = scene.objects.iter().filter(|object| {
            kinds[object.kind].role == Role::Moving && Some(object.id) != player.map(|own| own.id)
        });
        let objects = objects.map(|it| Thing(it.kind as u16, offset(it.bounds), way(it)));
        let pieces = layout.pieces.iter().zip(&*status.pieces).filter(|(_, is_there)| **is_there);
        let pieces =
            pieces.map(|(it, _)| Thing(FIRST_PIECE + it.sort as u16, offset(it.bounds), [0; 2]));
        let push = scene.action.buttons.direction();
        let facing =
            AXES.map(|axis| if push[axis] == 0 { self.facing[axis] } else { push[axis] as i8 });
        let lasts = [
            facing[0] == self.facing[0],
            facing[1] == self.facing[1],
            scene.action.buttons.0 == self.held,
        ];
        Self {
            ages: [0, 1, 2].map(|at| if lasts[at] { self.ages[at].saturating_add(1) } else { 0 }),
            place,
            symbol: player.map(|player| player.symbol),
            way: player.map_or([0; 2], way),
            held: scene.action.buttons.0,
            facing,
            things: nearest(objects.collect(), MOST_OBJECTS)
                .chain(nearest(pieces.collect(), MOST_PIECES))
                .collect(),
        }
    }

    #[cfg(test)]
    pub(super) fn beside(away: i16, held: u16) -> Self {
        Self { held, things: vec![Thing(1, [away, 0], [0; 2])], ..Self::default() }
    }

    /// One tile of each tiling: ten of the player alone, and eight for each thing.
    pub(super) fn tiles(&self, tiles: &mut Vec<Tile>) {
        tiles.clear();
        let mut add = |sort: u64, [a, b, c, d]: [i32; 4], mirror: usize| {
            let key =
                [a, b, c, d].into_iter().fold(sort, |key, part| (key << 11) ^ (part as u64 & 2047));
            tiles.push((scramble(key), mirror));
        };
        let ([x, y], [across, down]) = (self.place, self.way.map(i32::from));
        let fire = i32::from(Buttons(self.held).contains(Buttons::FIRE));
        add(0, [0; 4], 0);
        add(1, [x / 8, 0, 0, 0], 0);
        add(2, [y / 8, down, 0, 0], 0);
        add(3, [x / 8, y / 8, 0, 0], 0);
        add(4, [(x + 12) / 24, (y + 12) / 24, across, down], 0);
        add(5, [self.symbol.map_or(-1, |symbol| symbol as i32), fire, 0, 0], 0);
        add(6, [self.held.into(), 0, 0, 0], 0);
        let age = |at: usize| (f32::from(self.ages[at]).ln_1p() * 2.5).min(10.0) as i32;
        add(15, [self.facing[0].into(), age(0), 0, 0], 0);
        add(16, [self.facing[1].into(), age(1), 0, 0], 0);
        add(17, [self.held.into(), age(2), 0, 0], 0);
        let tile =
            |edges: &[i16], by: i16| edges.iter().filter(|edge| by.abs() >= **edge).count() as i32;
        for &Thing(sort, by, way) in &self.things {
            let (sort, signs) = (u64::from(sort) << 5, by.map(|by| if by < 0 { -1 } else { 1 }));
            let [fine, coarse] =
                [&FINE_EDGES[..], &COARSE_EDGES].map(|edges| by.map(|by| tile(edges, by)));
            let mirror = usize::from(by[0] < 0);
            let (nears, faces) =
                (i32::from(way[0]) * signs[0], i32::from(self.facing[0]) * signs[0]);
            add(sort | 7, [fine[0], fine[1] * signs[1], 0, 0], mirror);
            add(sort | 8, [coarse[0], coarse[1] * signs[1], nears, way[1].into()], mirror);
            add(sort | 9, [fine[0], nears, 0, 0], mirror);
            add(sort | 10, [fine[1] * signs[1], way[1].into(), 0, 0], mirror);
            add(sort | 11, [coarse[0], coarse[1] * signs[1], faces, fire], mirror);
            // What holds of any object, or any piece, serves a kind that is new.
            add(
                12,
                [
                    coarse[0],
                    coarse[1] * signs[1],
                    nears,
                    (sort >= u64::from(FIRST_PIECE) << 5).into(),
                ],
                mirror,
            );
            add(sort | 13, [coarse[0], coarse[1], 0, 0], mirror + 2 * usize::from(by[1] < 0));
            add(sort | 14, [(x + i32::from(by[0])) / 16, (y + i32::from(by[1])) / 16, 0, 0], 0);
        }
    }
}
