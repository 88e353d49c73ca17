//! The sprite tracker on a drawn game whose every brick, point and life is known.

use std::collections::BTreeSet;

use onlooker_scene::{Action, Buttons, Frame, Rect, Rgb, Role, Scene, Status};
use onlooker_vision::Tracker;
use onlooker_vision::sprite::{AppearanceModel, Art, ClipFrame, Clips, Doubt, SpriteTracker, fit};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const PALETTE: [Rgb; 6] =
    [[20, 30, 90], [150; 3], [220, 70, 60], [80, 200, 90], [240, 230, 70], [240; 3]];
/// A bold font with serifs that is none of the reader's prototypes. Each byte is a row.
const FONT: [[u8; 8]; 10] = [
    [0x3c, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x3c],
    [0x18, 0x38, 0x18, 0x18, 0x18, 0x18, 0x18, 0x3c],
    [0x3c, 0x66, 0x06, 0x0c, 0x18, 0x30, 0x60, 0x7e],
    [0x3c, 0x66, 0x06, 0x1c, 0x06, 0x06, 0x66, 0x3c],
    [0x0c, 0x1c, 0x2c, 0x4c, 0x4c, 0x7e, 0x0c, 0x0c],
    [0x7e, 0x60, 0x60, 0x7c, 0x06, 0x06, 0x66, 0x3c],
    [0x1c, 0x30, 0x60, 0x7c, 0x66, 0x66, 0x66, 0x3c],
    [0x7e, 0x06, 0x06, 0x0c, 0x0c, 0x18, 0x18, 0x18],
    [0x3c, 0x66, 0x66, 0x3c, 0x66, 0x66, 0x66, 0x3c],
    [0x3c, 0x66, 0x66, 0x66, 0x3e, 0x06, 0x0c, 0x38],
];
const HEART: [u8; 8] = [0x66, 0xff, 0xff, 0xff, 0x7e, 0x3c, 0x18, 0x18];
const SHIP: [u8; 8] = [0x18, 0x18, 0x3c, 0x3c, 0x7e, 0xff, 0xdb, 0x81];
/// The frames of one game. A life goes every 300, and a brick every 50.
const GAME: i32 = 900;

struct Canvas(Vec<u8>);

impl Canvas {
    fn new() -> Self {
        Self(vec![0; 160 * 210])
    }

    fn fill(&mut self, area: Rect, colour: u8) {
        for y in area.top..area.bottom() {
            self.0[(y * 160 + area.left) as usize..][..area.width as usize].fill(colour);
        }
    }

    fn sprite(&mut self, [left, top]: [i32; 2], rows: [u8; 8], colour: u8) {
        for (y, bits) in (top..).zip(rows) {
            (0..8)
                .filter(|x| bits << x & 0x80 != 0)
                .for_each(|x| self.fill(Rect::new(left + x, y, 1, 1), colour));
        }
    }

    fn frame(self) -> Frame {
        Frame::from_parts(160, 210, PALETTE.into(), self.0).unwrap()
    }
}

fn swing(step: i32, most: i32) -> i32 {
    most - (step % (2 * most) - most).abs()
}

fn brick(number: i32) -> Rect {
    Rect::new(8 + number % 18 * 8, 50 + number / 18 * 6, 8, 6)
}

/// The bricks that are gone. Only those of the lower row ever go.
fn broken(time: i32) -> Vec<Rect> {
    (0..time % GAME / 50).map(|turn| brick(18 + turn * 7 % 18)).collect()
}

struct Play(Vec<(Frame, Action)>);

/// Play as its source gives it: in games of so many frames, with each frame's reward if any.
struct Games<'a> {
    play: &'a Play,
    frames: usize,
    reward: fn(i32) -> Option<f64>,
}

impl Play {
    /// `draw` gives all but the ship, which the joystick steers at `speed`.
    fn new(frames: i32, speed: i32, draw: impl Fn(&mut Canvas, i32)) -> Self {
        let (mut random, mut ship, mut buttons) = (ChaCha8Rng::seed_from_u64(1), 76, Buttons::NONE);
        let frame = |time| {
            if random.random_bool(0.15) {
                buttons = [Buttons::LEFT, Buttons::NONE, Buttons::RIGHT][random.random_range(0..3)];
            }
            ship = (ship + speed * buttons.direction()[0]).clamp(10, 140);
            let mut canvas = Canvas::new();
            draw(&mut canvas, time);
            canvas.sprite([ship, 180], SHIP, 4);
            (canvas.frame(), Action { buttons, pointer: None })
        };
        Self((0..frames).map(frame).collect())
    }

    fn of_bricks(frames: i32, worth: i32) -> Self {
        Self::new(frames, 1, |canvas, time| {
            canvas.fill(Rect::new(0, 26, 160, 8), 1);
            (0..36).for_each(|number| canvas.fill(brick(number), 2 + number as u8 / 18));
            broken(time).into_iter().for_each(|hole| canvas.fill(hole, 0));
            let score = (broken(time).len() as i32 * worth).to_string();
            for (place, digit) in (0..).zip(score.bytes().rev()) {
                canvas.sprite([72 - 8 * place, 8], FONT[usize::from(digit - b'0')], 5);
            }
            (0..2 - time % GAME / 300)
                .for_each(|life| canvas.sprite([110 + 12 * life, 9], HEART, 2));
            canvas.fill(Rect::new(10 + swing(time, 130), 70 + swing(time, 90), 2, 4), 5);
        })
    }

    fn whole(&self) -> Games<'_> {
        Games { play: self, frames: self.0.len(), reward: |_| None }
    }

    fn model(&self) -> AppearanceModel {
        fit(&self.whole(), None).unwrap()
    }

    fn follow(&self, model: &AppearanceModel) -> Vec<(Scene, Status)> {
        let mut tracker = SpriteTracker::new(model.clone());
        let see = |(frame, action): &(Frame, Action)| {
            (tracker.see(frame, *action).clone(), tracker.status().unwrap().clone())
        };
        self.0.iter().map(see).collect()
    }

    /// The ids of the moving objects, and the objects in all frames together.
    fn moving(&self, model: &AppearanceModel) -> (usize, usize) {
        let kinds = model.kinds();
        let objects = self.follow(model).into_iter().flat_map(|(scene, _)| scene.objects);
        let ids: Vec<u32> = objects
            .filter(|object| kinds[object.kind].role == Role::Moving)
            .map(|object| object.id)
            .collect();
        (BTreeSet::from_iter(&ids).len(), ids.len())
    }
}

impl Clips for Games<'_> {
    type Error = ();

    fn is_lossy(&self) -> bool {
        false
    }

    fn frame_rate(&self) -> f64 {
        60.0
    }

    fn count(&self) -> usize {
        self.play.0.len() / self.frames
    }

    fn show(&self, clip: usize, watch: &mut dyn FnMut(ClipFrame)) -> Result<(), ()> {
        for (at, (frame, action)) in (0..).zip(&self.play.0[clip * self.frames..][..self.frames]) {
            watch(ClipFrame {
                frame,
                action: *action,
                cut: at == 0,
                reward: (self.reward)(at),
                lives: None,
            });
        }
        Ok(())
    }
}

#[test]
fn rewards_say_which_of_two_rising_numbers_is_the_score() {
    let play = Play::new(900, 1, |canvas, time| {
        for (top, number) in [(8, time * time / 9000), (22, time / 170)] {
            for (place, digit) in (0..).zip(number.to_string().bytes().rev()) {
                canvas.sprite([72 - 8 * place, top], FONT[usize::from(digit - b'0')], 5);
            }
        }
    });
    let rewarded =
        Games { reward: |time| Some(f64::from(u8::from(time % 170 == 169))), ..play.whole() };
    let last = |model| play.follow(&model).pop().unwrap().1.score;
    assert_eq!([last(play.model()), last(fit(&rewarded, None).unwrap())], [Some(89), Some(5)]);
}

#[test]
fn displays_that_share_their_digits_are_named_apart() {
    let play = Play::new(900, 1, |canvas, time| {
        for (left, number) in [(20, time / 100), (110, time / 170)] {
            canvas.sprite([left, 8], FONT[number as usize], 5);
        }
    });
    let mut model = play.model();
    let shown = |model: &AppearanceModel| {
        let kinds = model.kinds().into_iter().enumerate();
        Vec::from_iter(kinds.filter(|it| it.1.role == Role::Display).map(|(at, it)| (at, it.name)))
    };
    let code = |(at, _): &(usize, String)| vec![Art::of(&model).unwrap().code(*at).unwrap()];
    let names =
        ["a".to_owned(), "b".into()].into_iter().zip(shown(&model).iter().map(code)).collect();
    model.rename(&names);
    assert_eq!(Vec::from_iter(shown(&model).into_iter().map(|it| it.1)), ["a", "b"]);
    model.rename(&[("b".into(), vec!["a".into()])].into());
    assert_eq!(Vec::from_iter(shown(&model).into_iter().map(|it| it.1)), ["b", "b (2)"]);
}

#[test]
fn a_pickup_that_comes_back_elsewhere_is_one_kind_and_no_scenery() {
    let play = Play::new(1200, 1, |canvas, time| {
        canvas.fill(Rect::new(10 + swing(time, 130), 40 + swing(time, 120), 2, 4), 5);
        canvas.sprite([20 + time / 150 * 47 % 120, 60 + time / 150 * 11], HEART, 2);
    });
    let model = play.model();
    assert!(model.layout().pieces.is_empty() && model.layout().labels.contains(&"red 8x8".into()));
    assert_eq!(play.moving(&model).1, 3 * 1200);
}

#[test]
fn touching_objects_of_one_colour_are_split_by_their_shape() {
    let play = Play::new(600, 1, |canvas, time| {
        let gap = if time < 400 { 30 } else { 7 };
        (0..3).for_each(|at| canvas.sprite([10 + gap * at + swing(time, 60), 60 + at], HEART, 2));
    });
    assert_eq!(play.moving(&play.model()).1, 4 * 600);
}

#[test]
fn the_player_is_found_where_inputs_mostly_go_the_way_that_something_else_drifts() {
    let (mut random, mut ship) = (ChaCha8Rng::seed_from_u64(2), 0);
    let frame = |time: i32| {
        let buttons = if random.random_bool(0.9) { Buttons::RIGHT } else { Buttons::NONE };
        ship += buttons.direction()[0];
        let mut canvas = Canvas::new();
        canvas.sprite([ship % 150, 180], SHIP, 4);
        canvas.sprite([time % 150, 60], HEART, 2);
        (canvas.frame(), Action { buttons, pointer: None })
    };
    let labels = Play((0..600).map(frame).collect()).model().labels();
    assert!(labels.contains(&"player".into()) && labels.contains(&"red 8x8".into()), "{labels:?}");
}

#[test]
fn sprites_may_be_larger_in_a_larger_picture() {
    let small = Play::new(300, 1, |_, _| {});
    let enlarge = |(frame, action): &(Frame, Action)| {
        let pixel = |at: usize| frame.bytes()[(160 + at / 960 / 6) * 160 + at % 960 / 6];
        let cells = (0..960 * 300).map(pixel).collect();
        (Frame::from_parts(960, 300, PALETTE.into(), cells).unwrap(), *action)
    };
    let play = Play(small.0.iter().map(enlarge).collect());
    let model = play.model();
    assert!(model.kinds()[0].controlled && play.moving(&model) == (1, 300));
}

#[test]
fn bricks_points_lives_and_episodes_are_read_and_drawn_again() {
    let play = Play::of_bricks(2 * GAME, 7);
    let model = play.model();
    let (layout, art, seen) = (model.layout(), Art::of(&model).unwrap(), play.follow(&model));
    assert_eq!(
        BTreeSet::from_iter(layout.labels.iter().map(String::as_str)),
        ["lives", "other", "player", "score", "white 2x4"].into()
    );
    assert_eq!(layout.pieces.len(), 36, "the row that never broke has the other's grid");
    assert!(layout.walls.is_solid(5, 30) && !layout.walls.meets(brick(3)));
    for (time, (scene, status)) in (0..).zip(&seen) {
        let gone = layout.pieces.iter().zip(&*status.pieces).filter(|(_, there)| !**there);
        let gone = BTreeSet::from_iter(gone.map(|(piece, _)| piece.bounds.left));
        assert_eq!(gone, broken(time).iter().map(|hole| hole.left).collect(), "{time}");
        assert_eq!(status.score, Some(7 * gone.len() as i64), "{time}");
        assert!(time % 37 != 5 || art.render(scene, status) == play.0[time as usize].0, "{time}");
    }
    let when = |holds: fn(&Status) -> bool| {
        Vec::from_iter((0..seen.len()).filter(|&at| holds(&seen[at].1)))
    };
    assert_eq!(when(|status| status.started), [0, 900]);
    assert_eq!(when(|status| status.life_lost), [311, 611, 1211, 1511]);
}

#[test]
fn numbers_that_fitting_never_saw_are_read() {
    // These show only 0 and 1, in at most two places.
    let model = Play::of_bricks(140, 5).model();
    let seen = Play::of_bricks(GAME, 4783).follow(&model);
    for (time, (_, status)) in (0..).zip(&seen) {
        assert_eq!(status.score, Some(4783 * broken(time).len() as i64), "{time}");
    }
}

#[test]
fn a_ship_that_jumps_several_times_its_size_keeps_its_track() {
    let play = Play::new(400, 30, |_, _| {});
    assert_eq!(play.moving(&play.model()), (1, 400));
}

#[test]
fn a_kind_that_first_shows_after_the_fit_gets_a_name_and_keeps_it() {
    let play = |comes: bool| {
        Play::new(400, 1, move |canvas, time| {
            canvas.sprite([10 + swing(time, 130), 40], HEART, 2);
            if comes && time % 200 < 120 {
                canvas.fill(Rect::new(10 + time % 200, 100, 6, 10), 3);
            }
        })
    };
    let model = play(false).model();
    let mut tracker = SpriteTracker::new(model.clone());
    tracker.learn_kinds();
    let mut kinds = Vec::new();
    for (frame, action) in &play(true).0 {
        let low =
            tracker.see(frame, *action).objects.iter().find(|object| object.position[1] == 100);
        kinds.push(low.map(|object| object.kind));
    }
    let (new, old) = tracker.kinds().split_last().unwrap();
    assert_eq!((&new.name[..], old), ("green 6x10", &model.kinds()[..]));
    assert!(kinds[40..120].iter().chain(&kinds[210..320]).all(|kind| *kind == Some(old.len())));
}

#[test]
fn a_refit_keeps_the_names_of_old_kinds() {
    let play = |colours: [u8; 2], count: usize| {
        Play::new(300, 1, move |canvas, time| {
            for (row, colour) in [40, 100].into_iter().zip(colours).take(count) {
                canvas.sprite(
                    [10 + swing(time, 130), row],
                    [HEART, FONT[8]][usize::from(colour - 2)],
                    colour,
                );
            }
        })
    };
    let (mut old, mut new) = (play([2, 3], 1).model(), play([3, 2], 2).model());
    old.rename(&[("heart".into(), vec!["red 8x8".into()])].into());
    new.keep_names(&old);
    let names = BTreeSet::from_iter(new.kinds().into_iter().map(|kind| kind.name));
    assert_eq!(names, ["green 6x8", "heart", "other", "player"].map(String::from).into());
}

#[test]
fn a_gauge_is_read_and_drawn_again() {
    let air = |time: i32| 60 - time / 8 % 61;
    let play = Play::new(900, 1, |canvas, time| {
        canvas.fill(Rect::new(50, 10, 60, 5), 2);
        canvas.fill(Rect::new(50, 10, air(time), 5), 5);
    });
    let model = play.model();
    let (layout, art) = (model.layout(), Art::of(&model).unwrap());
    let gauge = layout
        .labels
        .iter()
        .position(|label| label == "gauge")
        .unwrap_or_else(|| panic!("{:?}", layout.labels));
    for (time, (scene, status)) in (0..).zip(play.follow(&model)) {
        let length = layout.value(gauge, &status).unwrap();
        assert!(length.abs_diff(air(time).into()) <= 1, "{length} at {time}");
        assert!(
            air(time) != 30
                || art.render(&scene, &status).to_rgb() == play.0[time as usize].0.to_rgb()
        );
    }
}

#[test]
fn the_ground_between_a_wall_and_what_passes_is_no_gauge() {
    let play = Play::new(900, 1, |canvas, time| {
        [20, 140].into_iter().for_each(|left| canvas.fill(Rect::new(left, 30, 4, 100), 1));
        let top = if time % 300 < 100 { 60 } else { 140 };
        canvas.fill(Rect::new(30 + swing(time, 90), top, 8, 8), 2);
    });
    let layout = play.model().layout();
    assert!(layout.counters.is_empty() && !layout.walls.meets(Rect::new(24, 30, 116, 100)));
}

#[test]
fn a_paddle_that_mostly_rests_against_a_wall_of_its_colour_is_the_player() {
    let (mut random, mut paddle, mut buttons) = (ChaCha8Rng::seed_from_u64(1), 60, Buttons::NONE);
    let frame = |time: i32| {
        if time % 1000 > 300 {
            buttons = Buttons::RIGHT;
        } else if random.random_bool(0.15) {
            buttons = [Buttons::LEFT, Buttons::RIGHT][usize::from(random.random_bool(0.3))];
        }
        paddle = (paddle + 2 * buttons.direction()[0]).clamp(10, 144);
        let mut canvas = Canvas::new();
        canvas.fill(Rect::new(152, 100, 8, 96), 2);
        canvas.fill(Rect::new(paddle, 189, 16, 4), 2);
        (canvas.frame(), Action { buttons, pointer: None })
    };
    let model = Play((0..2000).map(frame).collect()).model();
    assert!(model.kinds().iter().any(|kind| kind.controlled));
}

#[test]
fn icons_that_touch_are_counted() {
    let spares = |time: i32| 3 - time % 800 / 200;
    let play = Play::new(1600, 1, |canvas, time| {
        (0..spares(time)).for_each(|life| canvas.sprite([110 + 8 * life, 9], HEART, 2));
    });
    for (time, (_, status)) in (0..).zip(play.follow(&play.model())).skip(100).step_by(200) {
        assert_eq!(status.lives, Some(spares(time).into()), "at {time}");
    }
}

#[test]
fn sprites_with_one_outline_are_told_apart_by_their_fills() {
    let play = Play::new(600, 1, |canvas, time| {
        for (at, fill) in (0..).zip([2, 3, 5]) {
            let body = Rect::new(10 + swing(time + 30 * at, 120), 40 + 30 * at, 12, 12);
            canvas.fill(body, 1);
            canvas.fill(body.grown(-4), fill);
        }
    });
    let (scene, _) = play.follow(&play.model()).pop().unwrap();
    assert_eq!(BTreeSet::from_iter(scene.objects.iter().map(|object| object.kind)).len(), 4);
}

#[test]
fn tiles_that_change_colour_are_pieces_with_two_states() {
    let play = Play::new(1000, 1, |canvas, time| {
        for tile in 0..24 {
            let area = Rect::new(20 + tile % 6 * 20, 40 + tile / 6 * 20, 12, 5);
            canvas.fill(area, if tile < time / 60 { 3 } else { 2 });
        }
    });
    let model = play.model();
    assert_eq!((model.layout().pieces.len(), play.moving(&model)), (24, (1, 1000)));
    for (time, (_, status)) in play.follow(&model).iter().enumerate() {
        assert_eq!(status.pieces.iter().filter(|is_there| !**is_there).count(), time / 60);
    }
}

#[test]
fn the_maximum_or_the_mean_of_two_frames_gives_the_same_objects() {
    let play = Play::new(600, 2, |canvas, time| {
        canvas.fill(Rect::new(10 + swing(time, 130), 70 + swing(time, 90), 4, 4), 2);
    });
    let mixes: [fn(u8, u8) -> u8; 2] = [u8::max, u8::midpoint];
    for mix in mixes {
        let pool = |pair: &[(Frame, Action)]| {
            let rgb = Vec::from_iter(
                pair[0].0.to_rgb().into_iter().zip(pair[1].0.to_rgb()).map(|(a, b)| mix(a, b)),
            );
            (Frame::from_rgb(160, 210, &rgb).unwrap(), pair[1].1)
        };
        let pooled = Play(play.0.chunks(2).map(pool).collect());
        assert_eq!(pooled.moving(&pooled.model()), (2, 600));
    }
}

#[test]
fn a_kind_that_was_single_in_fitting_can_turn_out_plural() {
    let bombs = |count: i32| {
        Play::new(140, 1, move |canvas, time| {
            (0..count).for_each(|at| canvas.sprite([20 + 30 * at, 20 + time], HEART, 2))
        })
    };
    let (ids, objects) = bombs(4).moving(&bombs(1).model());
    assert!(ids == 5 && objects > 5 * 130, "{ids} {objects}");
}

#[test]
fn small_scenery_that_scrolls_with_the_road_is_no_object_and_the_camera_follows_it() {
    let play = Play::new(400, 1, |canvas, time| {
        for y in 32..176 {
            let ahead = y - time + 4000;
            canvas.fill(Rect::new(0, y, 160, 1), u8::from(ahead / 6 % 4 == 0));
            if ahead % 24 > 12 {
                (0..5).for_each(|bush| canvas.fill(Rect::new(8 + 30 * bush, y, 10, 1), 3));
            }
        }
    });
    let model = play.model();
    assert_eq!(play.moving(&model), (1, 400));
    let cameras = play.follow(&model).into_iter().map(|(_, status)| status.camera);
    assert!(cameras.eq((0..400).map(|time| [0, -time])));
}

#[test]
fn a_player_that_seldom_moves_is_no_background() {
    let frame = |time: i32| {
        let mut canvas = Canvas::new();
        canvas.sprite([20 + (time - 1160).max(0), 100], SHIP, 4);
        (canvas.frame(), Action::default())
    };
    let play = Play((0..1200).map(frame).collect());
    assert_eq!(play.moving(&play.model()), (1, 1200));
}

#[test]
fn a_new_room_is_noticed_and_known_again_but_a_flash_is_none() {
    let play = Play::new(500, 1, |canvas, time| match time {
        100..200 | 400.. => canvas.fill(Rect::new(0, 100, 160, 60), 3),
        300..304 => canvas.fill(Rect::new(0, 0, 160, 170), 5),
        _ => canvas.fill(Rect::new(0, 20, 160, 60), 1),
    });
    let mut rooms =
        Vec::from_iter(play.follow(&play.model()).iter().map(|(_, status)| status.room));
    rooms.dedup();
    assert_eq!(rooms, [0, 1, 0, 1]);
}

#[test]
fn noise_is_refused_and_thin_evidence_is_named() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let noise = Play(Vec::from_iter((0..20).map(|_| {
        (
            Canvas((0..160 * 210).map(|_| random.random_range(0..6)).collect()).frame(),
            Action::default(),
        )
    })));
    assert_eq!(noise.model().doubts(), [Doubt::NoSprites]);
    let unsteered =
        Play::new(600, 0, |canvas, time| canvas.sprite([10 + swing(time, 130), 60], HEART, 2));
    assert!(matches!(unsteered.model().doubts(), [Doubt::NoControl(1200..)]));
}

#[test]
fn a_row_of_dots_is_of_pieces_though_their_colour_moves_nearby() {
    let play = Play::new(1500, 1, |canvas, time| {
        for dot in (0..36).filter(|dot| dot % 12 >= time / 100) {
            canvas.fill(Rect::new(20 + dot % 12 * 10, 40 + dot / 12 * 50, 4, 2), 2);
        }
        canvas.sprite([10 + swing(time, 130), 146], HEART, 2);
    });
    assert_eq!(play.model().layout().pieces.len(), 36);
}

#[test]
fn what_is_only_seen_cut_off_by_the_side_is_no_kind_of_its_own() {
    let play = Play::new(900, 1, |canvas, time| {
        canvas.sprite([swing(time, 150), 60], HEART, 2);
        canvas.sprite([swing(time + 70, 150), 120], HEART, 2);
        // Two more that overlap peep in at the right.
        let width = swing(time / 3, 6) + 4;
        canvas.fill(Rect::new(160 - width, 80 + swing(time, 20), width, 17), 2);
    });
    let kinds = play.model().kinds();
    assert_eq!(kinds.iter().filter(|kind| kind.name.starts_with("red")).count(), 1, "{kinds:?}");
}

#[test]
fn the_blank_first_frames_of_short_games_leave_fine_scenery_in_the_background() {
    let play = Play::new(2400, 1, |canvas, time| {
        let rungs = (0..8).filter(|_| time % 200 > 0);
        rungs.for_each(|rung| canvas.fill(Rect::new(40, 50 + 4 * rung, 4, 2), 1));
    });
    let model = fit(&Games { frames: 200, ..play.whole() }, None).unwrap();
    let background = Art::of(&model).unwrap().background().to_rgb();
    assert_eq!(background[3 * (50 * 160 + 40)..][..3], PALETTE[1]);
}

#[test]
fn a_field_of_noise_holds_no_objects() {
    let mut play = Play::new(600, 1, |_, _| ());
    let (clean, mut random) = (play.moving(&play.model()), ChaCha8Rng::seed_from_u64(1));
    for (frame, _) in &mut play.0 {
        frame.add_colours(&Vec::from_iter((0..12).map(|at| [20 * at, 250 - 20 * at, 9]))).unwrap();
        for (row, column) in (40..120).flat_map(|row| (0..8).map(move |at| (row, 60 + 4 * at))) {
            let speck = if random.random_bool(0.5) { random.random_range(6..18) } else { 0 };
            frame.patch(row..row + 1, column, &[speck; 4]).unwrap();
        }
    }
    assert_eq!(play.moving(&play.model()), clean);
}

#[test]
fn a_ball_that_takes_the_colour_of_the_wall_beside_it_is_kept() {
    let play = Play::new(900, 1, |canvas, time| {
        canvas.fill(Rect::new(0, 60, 70, 20), 3);
        let top = 30 + swing(time, 120);
        (top..top + 4).for_each(|y| {
            canvas.fill(Rect::new(70, y, 2, 1), if (60..80).contains(&y) { 3 } else { 2 });
        });
    });
    let seen = play.follow(&play.model());
    let has_ball =
        |scene: &Scene| scene.objects.iter().any(|it| it.sighted && it.position[1] < 170);
    assert!(seen[20..].iter().all(|(scene, _)| has_ball(scene)));
}

#[test]
fn a_shot_that_flies_many_times_its_length_in_a_frame_is_followed() {
    let play = Play::new(700, 1, |canvas, time| {
        if time % 10 < 7 {
            canvas.fill(Rect::new(20 + time / 10 * 37 % 120, 160 - time % 10 * 24, 1, 8), 5);
        }
    });
    let (_, objects) = play.moving(&play.model());
    assert!(objects >= 700 + 480, "{objects}");
}

#[test]
fn cars_whose_tyres_have_the_colour_of_the_blanked_columns_are_no_scenery() {
    let play = Play::new(900, 1, |canvas, time| {
        canvas.fill(Rect::new(0, 0, 8, 210), 1);
        for left in [0, 70].map(|ahead| 10 + (2 * time + ahead) % 140) {
            canvas.fill(Rect::new(left, 50, 8, 10), 1);
            canvas.fill(Rect::new(left, 52, 8, 6), 2);
        }
    });
    let seen = play.follow(&play.model());
    let cars = seen[500].0.objects.iter().filter(|object| object.position[1] < 100);
    assert_eq!(Vec::from_iter(cars.map(|car| car.bounds.height)), [10, 10]);
}

/// Play in which the stick is pushed at random, and `draw` is given how far it has been in all.
fn steered(frames: i32, draw: impl Fn(&mut Canvas, i32, i32)) -> Play {
    let (mut random, mut gone, mut buttons) = (ChaCha8Rng::seed_from_u64(1), 0, Buttons::NONE);
    let frame = |time| {
        if random.random_bool(0.15) {
            buttons = [Buttons::LEFT, Buttons::NONE, Buttons::RIGHT][random.random_range(0..3)];
        }
        gone = (gone + buttons.direction()[0]).clamp(-30, 30);
        let mut canvas = Canvas::new();
        draw(&mut canvas, time, gone);
        (canvas.frame(), Action { buttons, pointer: None })
    };
    Play((0..frames).map(frame).collect())
}

/// The sizes of the player's objects in each frame.
fn players(play: &Play) -> Vec<Vec<[i32; 2]>> {
    let model = play.model();
    let kinds = model.kinds();
    let sizes = |(scene, _): (Scene, Status)| {
        let own = scene.objects.into_iter().filter(|object| kinds[object.kind].controlled);
        own.map(|object| [object.bounds.width, object.bounds.height]).collect()
    };
    play.follow(&model).into_iter().map(sizes).collect()
}

#[test]
fn windows_that_all_go_by_with_the_stick_are_not_the_player() {
    let play = steered(1200, |canvas, time, gone| {
        (0..4).for_each(|floor| canvas.fill(Rect::new(70 + gone, 30 + 35 * floor, 12, 5), 3));
        // It often rests, so the inputs explain less of it than of the windows.
        canvas.sprite([70 + gone * i32::from(time % 400 < 250), 180], SHIP, 4);
    });
    assert_eq!(players(&play)[100], [[8, 8]]);
}

#[test]
fn a_player_of_two_looks_is_one_though_spare_lives_wear_one_of_them() {
    let play = steered(1800, |canvas, time, gone| {
        (0..2)
            .filter(|_| time % 900 < 400)
            .for_each(|at| canvas.sprite([20 + 12 * at, 9], SHIP, 4));
        match time % 300 {
            ..140 => canvas.sprite([70 + gone, 180], SHIP, 4),
            150..290 => canvas.fill(Rect::new(70 + gone, 120, 8, 4), 3),
            _ => {}
        }
    });
    let seen = players(&play);
    assert_eq!([&seen[700], &seen[800]], [&[[8, 8]], &[[8, 4]]]);
}

#[test]
fn a_burst_of_specks_counts_as_one_witness() {
    let play = steered(1200, |canvas, time, gone| {
        canvas.sprite([70 + gone * i32::from(time % 400 < 170), 180], SHIP, 4);
        canvas.fill(Rect::new(10 + swing(time, 130), 20, 3, 3), 2);
        for at in (0..25).filter(|_| time % 300 < 40) {
            canvas.fill(Rect::new(50 + gone + at % 5 * 10, 60 + at / 5 * 10, 3, 3), 2);
        }
    });
    assert_eq!(players(&play)[100], [[8, 8]]);
}

#[test]
fn lives_that_show_only_for_a_moment_of_each_life_are_found() {
    let play = Play::new(6000, 1, |canvas, time| {
        if time % 2000 < 40 {
            canvas.sprite([100, 8], FONT[3 - time as usize / 2000], 5);
        }
    });
    let (_, status) = play.follow(&play.model()).pop().unwrap();
    assert_eq!(status.lives, Some(1));
}

#[test]
fn a_digit_that_only_shows_in_another_colour_is_drawn_in_the_usual_one() {
    let play = |scores: [i32; 6]| {
        Play::new(3000, 1, |canvas, time| {
            let (score, colour) = (scores[time as usize / 500], if time < 500 { 3 } else { 5 });
            for (place, digit) in (0..).zip(score.to_string().bytes().rev()) {
                canvas.sprite([72 - 8 * place, 8], FONT[usize::from(digit - b'0')], colour);
            }
        })
    };
    let (model, later) = (play([1, 5, 20, 25, 30, 45]).model(), play([0, 5, 15, 25, 30, 45]));
    let (scene, status) = &later.follow(&model)[1250];
    assert_eq!(status.score, Some(15));
    assert!(Art::of(&model).unwrap().render(scene, status).to_rgb() == later.0[1250].0.to_rgb());
}
