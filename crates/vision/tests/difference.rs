use std::collections::BTreeMap;

use image::{GrayImage, Luma};
use imageproc::region_labelling::{Connectivity, connected_components};
use onlooker_scene::{Action, Frame, Rect, Rgb, Scene, grey};
use onlooker_vision::Tracker;
use onlooker_vision::difference::{Differ, PaddleHints, PaddleTracker, PlainTracker, Symbols};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Each component's box, area, colour and signed mean, by imageproc's labelling of every pixel.
fn plain_components(before: &Frame, after: &Frame) -> Vec<(Rect, u32, f32, f32)> {
    let level = |frame: &Frame, x, y| i32::from(grey(frame.colour(x as usize, y as usize)));
    let change = |x, y| level(after, x, y) - level(before, x, y);
    let mask = GrayImage::from_fn(after.width() as u32, after.height() as u32, |x, y| {
        Luma([u8::from(change(x, y) != 0)])
    });
    let mut parts = BTreeMap::<u32, (usize, Rect, u32, i32, i32)>::new();
    for (x, y, label) in
        connected_components(&mask, Connectivity::Eight, Luma([0])).enumerate_pixels()
    {
        let (pixel, order) = (Rect::new(x as i32, y as i32, 1, 1), parts.len());
        if label[0] != 0 {
            let part = parts.entry(label[0]).or_insert((order, pixel, 0, 0, 0));
            *part = (
                part.0,
                part.1.union(pixel),
                part.2 + 1,
                part.3 + change(x, y).abs(),
                part.4 + change(x, y),
            );
        }
    }
    let mut parts: Vec<_> = parts.into_values().collect();
    parts.sort_by_key(|part| part.0);
    parts
        .into_iter()
        .map(|(_, b, area, sum, signed)| {
            (b, area, sum as f32 / area as f32, signed as f32 / area as f32)
        })
        .collect()
}

#[test]
fn labelling_runs_agrees_with_labelling_pixels() {
    for seed in 0..60 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let [width, height] = [random.random_range(2..100), random.random_range(2..24)];
        let (mut frame, mut differ) =
            (Frame::filled(width, height, [0; 3]).unwrap(), Differ::default());
        assert!(!differ.push(&frame));
        for _ in 0..8 {
            let (before, shown) = (frame.clone(), frame.to_rgb());
            let (share, levels) =
                (random.random_range(0.0..0.6f64).powi(2), [2, 4, 255][random.random_range(0..3)]);
            let mut rgb = shown.clone();
            for pixel in rgb.as_chunks_mut::<3>().0 {
                if random.random_bool(share) {
                    *pixel = [0; 3].map(|_| random.random_range(0..levels) * (255 / levels));
                }
            }
            frame.update(&shown, &rgb);
            assert!(differ.push(&frame));
            let found =
                differ.components().iter().map(|c| (c.bounds, c.area, c.colour(), c.signed_mean()));
            assert_eq!(found.collect::<Vec<_>>(), plain_components(&before, &frame), "seed {seed}");
        }
    }
}

const WHITE: Rgb = [236; 3];

fn draw(boxes: &[(Rect, Rgb)]) -> Frame {
    let colour = |at: i32| {
        let pixel = Rect::new(at % 160, at / 160, 1, 1);
        boxes.iter().rfind(|(area, _)| area.overlaps(pixel)).map_or([60; 3], |(_, colour)| *colour)
    };
    Frame::from_rgb(160, 120, (0..160 * 120).map(colour).collect::<Vec<_>>().as_flattened())
        .unwrap()
}

#[test]
fn figure_2_keeps_two_objects_apart_and_joins_their_edges() {
    let mut tracker = PlainTracker::default();
    for t in 0..30 {
        let (falling, sliding) = (Rect::new(20, 2 * t, 4, 16), Rect::new(150 - 3 * t, 50, 8, 4));
        let scene = tracker.see(&draw(&[(falling, WHITE), (sliding, [120; 3])]), Action::default());
        let found: Vec<_> = scene.objects.iter().map(|object| (object.id, object.bounds)).collect();
        let swept = [(1, Rect::new(20, 2 * t - 2, 4, 18)), (2, Rect { width: 11, ..sliding })];
        assert_eq!(found, if t == 0 { &[][..] } else { &swept });
    }
}

/// Both paddles have one grey level, and the ball has the walls'.
fn court(ball: Option<[i32; 2]>, paddles: [i32; 2], score: i32) -> Frame {
    let mut boxes: Vec<_> = ball.iter().map(|&[x, y]| (Rect::new(x, y, 2, 4), WHITE)).collect();
    boxes.extend([
        (Rect::new(16, paddles[0], 4, 16), [150; 3]),
        (Rect::new(140, paddles[1], 4, 16), [150; 3]),
        (Rect::new(0, 0, 160, 12), [60; 3]),
        (Rect::new(30, 1, 4 + score, 9), [150; 3]),
        (Rect::new(0, 12, 160, 8), WHITE),
        (Rect::new(0, 110, 160, 10), WHITE),
    ]);
    draw(&boxes)
}

fn positions(scene: &Scene) -> [Option<[i32; 2]>; 3] {
    [1, 2, 3].map(|id| scene.with_id(id).map(|object| object.position))
}

#[test]
fn ball_and_paddles_keep_their_ids_and_exact_places() {
    let hints = PaddleHints {
        ball: "ball".into(),
        paddles: ["left".into(), "right".into()],
        scores: ["left_score".into(), "right_score".into()],
        controlled: "right".into(),
    };
    let mut tracker = PaddleTracker::new(&hints, Symbols::default());
    let script = [
        // Still paddles are found at once.
        (Some([80, 60]), [50, 70], 0),
        (Some([80, 60]), [50, 70], 0),
        // The ball touches a paddle, goes half behind it, and sinks into a wall.
        (Some([20, 55]), [52, 70], 0),
        (Some([19, 56]), [54, 70], 0),
        (Some([30, 18]), [54, 70], 0),
        // Paddles are clipped, leave the screen, and jump back with the serve.
        (None, [12, 100], 1),
        (None, [-20, 100], 1),
        (Some([78, 90]), [85, 30], 0),
    ];
    for (ball, paddles, score) in script {
        let scene = tracker.see(&court(ball, paddles, score), Action::default());
        let left = Some([16, paddles[0]]).filter(|place| place[1] > 4);
        assert_eq!(positions(scene), [ball, left, Some([140, paddles[1]])]);
        assert_eq!(scene.with_id(4).unwrap().symbol, score as u32);
    }
    assert!(tracker.kinds()[2].controlled && tracker.scenery().is_solid(5, 15));
}
