use onlooker_scene::{Frame, Rect};

use crate::sprite::AppearanceModel;
use crate::sprite::tracker::Detector;

/// Boxes of colour 1 or 2 on black, followed frame by frame. A track's notes are its serial number.
struct Bench {
    model: AppearanceModel,
    detector: Detector<u32>,
    serial: u32,
}

impl Bench {
    fn new() -> Self {
        let model = AppearanceModel::default();
        Self { detector: Detector::new(&model), model, serial: 0 }
    }

    /// The serial number and box of each track that is in sight.
    fn show(&mut self, boxes: &[(Rect, u8)]) -> Vec<(u32, Rect)> {
        let mut frame = Frame::filled(160, 100, [0; 3]).unwrap();
        frame.add_colours(&[[255, 0, 0], [0, 255, 0]]).unwrap();
        for &(area, colour) in boxes {
            let rows = area.top as usize..area.bottom() as usize;
            frame.patch(rows, area.left as usize, &vec![colour; area.width as usize]).unwrap();
        }
        self.detector.detect(&frame, &self.model);
        let tracks = &mut self.detector.associator.tracks;
        for track in tracks.iter_mut().filter(|track| track.notes == 0) {
            self.serial += 1;
            track.notes = self.serial;
        }
        tracks.iter().filter(|track| track.missed == 0).map(|t| (t.notes, t.bounds)).collect()
    }
}

fn square(left: i32, top: i32) -> Rect {
    Rect::new(left, top, 6, 6)
}

#[test]
fn two_of_one_colour_keep_their_tracks_through_a_merged_blob() {
    let mut bench = Bench::new();
    for time in 0..60 {
        let (one, other) = (square(20 + time, 40), square(80 - time, 43));
        assert_eq!(bench.show(&[(one, 1), (other, 1)]), [(1, one), (2, other)], "{time}");
    }
}

#[test]
fn colour_outweighs_nearness() {
    let mut bench = Bench::new();
    let [left, right] = [20, 25].map(|x| Rect::new(x, 40, 3, 8));
    bench.show(&[(left, 1), (right, 2)]);
    assert_eq!(bench.show(&[(right, 1), (left, 2)]), [(1, right), (2, left)]);
}

#[test]
fn a_track_outlasts_a_gap_of_its_maximum_age_and_no_more() {
    for (gap, serial) in [(super::MAX_AGE, 1), (super::MAX_AGE + 1, 2)] {
        let (mut bench, place) = (Bench::new(), square(50, 40));
        (0..30).for_each(|_| drop(bench.show(&[(place, 1)])));
        (0..gap).for_each(|_| assert_eq!(bench.show(&[]), []));
        assert_eq!(bench.show(&[(place, 1)]), [(serial, place)]);
    }
}

#[test]
fn what_has_moved_may_leap_and_what_has_always_lain_still_is_replaced() {
    for (steps, serial) in [(1, 1), (0, 2)] {
        let (mut bench, far) = (Bench::new(), square(90, 40));
        (0..30).for_each(|time| drop(bench.show(&[(square(50 + steps.min(time), 40), 1)])));
        assert_eq!(bench.show(&[(far, 1)]), [(serial, far)]);
    }
}

#[test]
fn a_sprite_that_is_cut_in_two_stays_one_track() {
    let (mut bench, post) = (Bench::new(), Rect::new(60, 30, 4, 30));
    for time in 0..60 {
        let seen = bench.show(&[(Rect::new(20 + time, 40, 14, 6), 1), (post, 2)]);
        assert_eq!(seen.len(), 2, "{time}: {seen:?}");
    }
}
