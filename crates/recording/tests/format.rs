use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use onlooker_recording::{
    Error, Header, Outcome, PlayerKind, Problem, Reader, Recorder, Salvage, Step, Unknown, Writer,
};
use onlooker_scene::{Buttons, Event, EventKind, Frame, Input};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Play in which anything can change: size, palette, true colour, inputs, events and RAM.
fn random_steps(seed: u64, count: usize, noisy: bool) -> Vec<Step> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (mut step, mut micros) = (Step::default(), 0);
    let mut next = |_| {
        if random.random_bool(0.04) {
            let [width, height] = [0; 2].map(|_| random.random_range(1..40));
            step.frame = Frame::filled(width, height, random.random()).unwrap();
        }
        let (width, shown) = (step.frame.width(), step.frame.to_rgb());
        let mut rgb = shown.clone();
        if noisy && random.random_bool(0.03) {
            random.fill(&mut rgb[..]);
        }
        for _ in 0..random.random_range(0..3) {
            let (left, colour) =
                (random.random_range(0..width), [random.random_range(0..9) * 20; 3]);
            let rows = rgb.chunks_mut(width * 3).skip(random.random_range(0..30));
            for row in rows.take(random.random_range(1..9)) {
                row.as_chunks_mut().0[left..(left + 5).min(width)].fill(colour);
            }
        }
        step.frame.update(&shown, &rgb);
        if random.random_bool(0.3) {
            step.input = Input::from(Buttons(random.random()));
            step.input.pads[1].sticks = random.random();
            step.input.pointer = random.random_bool(0.5).then(|| random.random());
            step.input.code = random.random_bool(0.5).then(|| random.random());
        }
        step.events.clear();
        while random.random_bool(0.2) {
            micros += random.random_range(0..90_000);
            let kinds = [
                EventKind::Press("Up".into()),
                EventKind::Release("Space".into()),
                EventKind::Pointer(random.random()),
                EventKind::Pause,
                EventKind::Resume,
            ];
            step.events.push(Event { micros, kind: kinds[random.random_range(0..5)].clone() });
        }
        step.ram = (0..random.random_range(0..2) * 4).map(|_| random.random()).collect();
        step.clone()
    };
    (0..count).map(&mut next).collect()
}

fn header() -> Header {
    Header::new(PlayerKind::Human, 60.0)
}

fn write(steps: &[Step]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), &header()).unwrap();
    steps.iter().for_each(|step| writer.push(step, Default::default()).unwrap());
    writer.finish().unwrap()
}

fn open(bytes: &[u8]) -> Result<Reader, Error> {
    Reader::from_bytes(Path::new("test.olr"), bytes.to_vec())
}

/// The steps that can be read, and the error that ends them, if any.
fn read(bytes: &[u8]) -> (Vec<Step>, Option<Error>) {
    let mut steps = Vec::new();
    let outcome = open(bytes).and_then(|mut reader| {
        while let Some(step) = reader.next_step()? {
            steps.push(step.clone());
        }
        Ok(())
    });
    (steps, outcome.err())
}

#[test]
fn every_step_comes_back_in_order_and_by_seeking() {
    for seed in 0..24 {
        let steps = random_steps(seed, 150, true);
        let bytes = write(&steps);
        assert_eq!(read(&bytes).0, steps, "seed {seed}");
        let (mut reader, mut random) = (open(&bytes).unwrap(), ChaCha8Rng::seed_from_u64(seed));
        assert!(reader.is_complete() && *reader.header() == header());
        for _ in 0..60 {
            let frame = random.random_range(0..155);
            assert_eq!(reader.step_at(frame as u64).unwrap(), steps.get(frame));
        }
    }
}

#[test]
fn a_file_cut_at_any_byte_gives_its_whole_chunks() {
    let steps = random_steps(1, 100, false);
    let (bytes, mut most) = (write(&steps), 0);
    for length in 0..bytes.len() {
        let (found, error) = read(&bytes[..length]);
        assert!(found.len() >= most && steps.starts_with(&found));
        most = found.len();
        match error {
            Some(error) => {
                assert!(matches!(error.problem, Problem::NotARecording | Problem::Header(_)))
            }
            None => assert!(!open(&bytes[..length]).unwrap().is_complete()),
        }
    }
    assert_eq!(most, steps.len());
}

#[test]
fn a_flipped_byte_gives_right_frames_or_names_the_damage() {
    let steps = random_steps(2, 100, false);
    let bytes = write(&steps);
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        let (found, error) = read(&damaged);
        assert!(steps.starts_with(&found), "byte {at}");
        match error.map(|error| error.problem) {
            None => assert!(found == steps && !open(&damaged).unwrap().is_complete(), "byte {at}"),
            Some(Problem::Damaged { frame, .. }) => assert_eq!(frame, found.len() as u64),
            Some(_) => assert!(found.is_empty()),
        }
    }
}

#[test]
fn damage_of_any_sort_costs_only_the_chunks_that_it_touches() {
    let steps = random_steps(6, 200, false);
    let (bytes, mut random) = (write(&steps), ChaCha8Rng::seed_from_u64(6));
    let file = tempfile::NamedTempFile::new().unwrap();
    for round in 0..300 {
        let (mut damaged, at) = (bytes.clone(), random.random_range(10..bytes.len() - 9));
        match round % 3 {
            0 => damaged[at] ^= 0x10,
            1 => drop(damaged.drain(at..at + 9)),
            _ => drop(damaged.splice(at..at, *b"CHNK and more")),
        }
        std::fs::write(&file, damaged).unwrap();
        let (mut salvage, mut kept) = (Salvage::open(file.path()).unwrap(), 0);
        let lost = salvage.lost();
        while let Some((frame, step)) = salvage.next_step().unwrap() {
            assert!(*step == steps[frame as usize] && !lost.iter().any(|gap| gap.contains(&frame)));
            kept += 1;
        }
        assert!(kept == salvage.frames() && kept >= 200 - if round % 3 == 1 { 84 } else { 42 });
        assert!(
            round % 3 == 1 || kept + lost.iter().map(|gap| gap.end - gap.start).sum::<u64>() == 200
        );
    }
}

#[test]
fn a_newer_version_and_an_oversized_block_are_refused() {
    let mut bytes = write(&random_steps(3, 5, false));
    bytes[8] = 4;
    assert!(read(&bytes).1.unwrap().to_string().contains("update Onlooker"));
    bytes[8] = 3;
    bytes[22..26].copy_from_slice(&u32::MAX.to_le_bytes());
    let checksum = crc32fast::hash(&bytes[10..34]);
    bytes[34..38].copy_from_slice(&checksum.to_le_bytes());
    assert!(read(&bytes).1.unwrap().to_string().contains("limit of 64 MiB"));
}

#[derive(Clone)]
struct SmallDisk(Arc<Mutex<Vec<u8>>>, usize);

impl Write for SmallDisk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut stored = self.0.lock().unwrap();
        let count = bytes.len().min(self.1 - stored.len());
        stored.extend(&bytes[..count]);
        if count == 0 { Err(io::ErrorKind::StorageFull.into()) } else { Ok(count) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_full_disk_is_reported_and_leaves_a_readable_file() {
    let (steps, disk) = (random_steps(4, 2000, false), SmallDisk(Arc::default(), 5000));
    let mut recorder = Recorder::start(Writer::new(disk.clone(), &header()).unwrap());
    let error = steps.iter().try_for_each(|step| recorder.push(step)).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::StorageFull);
    let (found, error) = read(&disk.0.lock().unwrap());
    assert!(error.is_none() && !found.is_empty() && steps.starts_with(&found));
}

#[test]
fn a_crash_can_lose_less_than_a_second() {
    let disk = SmallDisk(Arc::default(), usize::MAX);
    let mut recorder = Recorder::start(Writer::new(disk.clone(), &header()).unwrap());
    for (played, step) in (1..).zip(&random_steps(5, 400, false)) {
        recorder.push(step).unwrap();
        let stored = open(&disk.0.lock().unwrap()).unwrap().frames();
        assert!(played - stored < 60, "{stored} of {played}");
    }
}

fn fixture(version: u16) -> Vec<u8> {
    let name = format!("../../tests/fixtures/recording-v{version}.olr");
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap()
}

#[test]
fn the_fixture_of_version_1_opens_whole() {
    let steps = random_steps(8, 130, true);
    assert!(steps.iter().any(|step| step.frame.palette().is_empty()));
    assert_eq!(read(&fixture(1)).0, steps);
}

/// Rewards on every third frame, a game over on frame 41 and a time limit on frames 42 and 99.
fn outcomes() -> Vec<Outcome> {
    let reward = |frame: usize| frame.is_multiple_of(3).then_some(frame as f64 - 0.5);
    (0..100).map(|at| Outcome::new(reward(at), at == 41, at == 42 || at == 99)).collect()
}

#[track_caller]
fn assert_holds(bytes: &[u8], header: &Header, outcomes: &[Outcome]) {
    let steps = random_steps(9, 100, false);
    // The second has lost its trailer, so its episodes come from the chunks.
    for bytes in [bytes, &bytes[..bytes.len() - 1]] {
        let mut reader = open(bytes).unwrap();
        assert_eq!((reader.header(), reader.episodes()), (header, &[0, 42, 43][..]));
        assert_eq!(reader.step_at(50).unwrap(), Some(&steps[50]));
        assert_eq!(reader.outcomes(), outcomes);
        assert_eq!(reader.next_step().unwrap(), Some(&steps[51]));
        assert_eq!(read(bytes).0, steps);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, [&[0; 10], &bytes[10..]].concat()).unwrap();
    let salvage = Salvage::open(file.path()).unwrap();
    assert_eq!((salvage.header(), salvage.frames()), (Some(header), 100));
}

#[test]
fn version_2_keeps_episodes_rewards_and_the_frame_skip() {
    assert_holds(&fixture(2), &Header { frame_skip: Some(4), ..header() }, &outcomes());
}

#[test]
fn version_3_keeps_lives_choices_and_what_is_unknown() {
    let header = Header {
        mode: Some(2),
        difficulty: Some(1),
        repeat_action_probability: Some(0.25),
        unknown: vec![Unknown::Alignment],
        clipped_rewards: true,
        seed: Some(u64::MAX),
        condition: "tired".into(),
        ..Header::default()
    };
    let (mut outcomes, mut writer) = (outcomes(), Writer::new(Vec::new(), &header).unwrap());
    for ((at, step), outcome) in (0..).zip(random_steps(9, 100, false)).zip(&mut outcomes) {
        (outcome.lives, outcome.chosen) = (Some(3 - at / 30), (at % 4 == 1).then_some(5));
        writer.push(&step, *outcome).unwrap();
    }
    let written = writer.finish().unwrap();
    assert_holds(&written, &header, &outcomes);
    assert_holds(&fixture(3), &header, &outcomes);
}
