//! The libretro host, on our own core and on two real ones.

use onlooker_host::{Config, Core};
use onlooker_play::games::game::{Game, GameOptions};
use onlooker_play::games::players::Steering;
use onlooker_play::sources::tracker::{TrackerModel, TrackerOptions};
use onlooker_scene::{Buttons, Frame, Pad};
use onlooker_test_core::pattern::picture;

use crate::support::{BINARY, Scratch, cache, succeeds, test_core};

fn card(frame: u64, pads: [Pad; 2], width: usize, height: usize) -> Frame {
    let pads =
        pads.map(|pad| onlooker_test_core::Pad { buttons: pad.buttons.0, sticks: pad.sticks });
    let rgb = picture(frame, pads, width, height)
        .pixels
        .into_iter()
        .flat_map(|pixel| pixel.to_be_bytes().into_iter().skip(1));
    Frame::from_rgb(width, height, &rgb.collect::<Vec<_>>()).unwrap()
}

fn pads(frame: u64) -> [Pad; 2] {
    let n = frame as i16;
    [
        Pad { buttons: Buttons(1 << (frame % 16)), sticks: [n * 999, -n, i16::MIN, i16::MAX] },
        Pad { buttons: Buttons(!(frame as u16)), sticks: [1, 2, 3, n] },
    ]
}

#[test]
fn every_pixel_format_and_pitch_gives_the_same_frames() {
    let scratch = Scratch::new();
    scratch.write("card.txt", "pattern repeat=3 silent=5 grow=8");
    for (format, padding) in
        [("xrgb8888", "0"), ("xrgb8888", "24"), ("rgb565", "24"), ("0rgb1555", "24")]
    {
        let mut config = Config::new(test_core(), scratch.path("card.txt"));
        config.program = Some(BINARY.into());
        config.options = [("test_format", format), ("test_padding", padding)]
            .map(|(k, v)| (k.into(), v.into()))
            .into();
        let mut core = Core::start(&config).unwrap();
        assert_eq!(core.info().options, config.options);
        for frame in 0..20 {
            let drawn = if frame == 3 || frame == 5 { frame - 1 } else { frame };
            let (width, height) = if frame < 8 { (32, 24) } else { (48, 20) };
            let found = core.step(pads(frame)).unwrap().frame;
            assert!(*found == card(drawn, pads(drawn), width, height), "{format} frame {frame}");
        }
    }
}

#[test]
fn a_device_that_fires_with_another_button_is_sent_that_too() {
    let scratch = with_test_core("pattern");
    let mut config = Config::new(test_core(), scratch.path("rom.txt"));
    let device = &onlooker_play::games::manifest::MANIFEST.paddle_devices["Stella 2014"];
    (config.program, config.fire) = (Some(BINARY.into()), device.fire);
    let mut core = Core::start(&config).unwrap();
    let sent =
        [Buttons::FIRE, Buttons::UP].map(|buttons| core.wire(Pad { buttons, sticks: [0; 4] }));
    assert_eq!(sent.map(|pad| pad.buttons.to_string()), ["fire+a", "up"]);
}

fn with_test_core(rom: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("rom.txt", rom);
    std::fs::copy(test_core(), scratch.path("core.so")).unwrap();
    scratch
}

const RECORD: &str = "record rom.txt --core core.so --player random --frames 120 -o out.olr";

#[test]
fn another_core_records_and_verifies_with_its_options() {
    let scratch = with_test_core("pattern grow=50");
    let printed = scratch.ok(&format!("{RECORD} --core-option test_format=rgb565 --json"));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&printed.stdout).unwrap()["frames"], 120);
    assert_eq!(
        scratch.json("info out.olr --json")["emulation"]["core_options"]["test_format"],
        "rgb565"
    );
    scratch.fails("verify out.olr", &["out.olr", "Onlooker test core", "--core"]);
    scratch.ok("verify out.olr --core core.so");
    scratch.fails("export out.olr -o out.npz", &["32×24 to 48×20", "--frames"]);
    scratch.write("rom.txt", "pattern");
    scratch.fails("verify out.olr --core core.so", &["rom.txt", "--rom"]);
    scratch.fails("verify out.olr --core core.so --rom rom.txt", &["not the ROM"]);
}

#[test]
fn a_core_that_reads_the_clock_is_named_as_the_likely_cause() {
    let scratch = with_test_core("pattern clock=7");
    scratch.ok(RECORD);
    scratch.fails("verify out.olr --core core.so", &["frame 7 ", "clock"]);
}

#[test]
fn a_rate_that_the_core_changes_is_the_one_recorded() {
    let scratch = with_test_core("pattern slow=9");
    scratch.ok(RECORD);
    let info = scratch.json("info out.olr --json");
    assert_eq!((&info["frame_rate"], &info["frames"]), (&50.0.into(), &120.into()));
}

#[test]
fn up_and_down_move_the_paddle_whatever_the_core_reads() {
    for rom in ["paddles", "paddles up=6 down=7 stick=0", "paddles up=15 down=15"] {
        let scratch = with_test_core(rom);
        scratch.ok(
            "record rom.txt --core core.so --profile pong --player random --frames 400 -o out.olr",
        );
        scratch.ok("verify out.olr --core core.so");
        scratch.ok("track out.olr --tracker difference -o out.csv");
        scratch.python(
            "import pandas as pd; rows = pd.read_csv('out.csv').query('entity == \"player\"')
moves = rows.y.diff().groupby(rows.buttons.str.extract('^(up|down)')[0]).sum()
assert moves['up'] < -20 and moves['down'] > 20, moves",
        );
    }
}

#[test]
fn a_core_is_hosted_by_the_program_that_the_environment_names() {
    let scratch = with_test_core("pattern");
    if std::env::var_os("ONLOOKER_PROGRAM").is_some() {
        let config = onlooker_host::Config::new(test_core(), scratch.path("rom.txt"));
        onlooker_host::Core::start(&config).unwrap().step(Default::default()).unwrap();
        return;
    }
    let rerun = |program: &str| {
        let mut test = scratch.program(std::env::current_exe().unwrap());
        test.arg("the_environment_names").env("ONLOOKER_PROGRAM", program).output().unwrap()
    };
    assert!(rerun(BINARY).status.success());
    assert!(String::from_utf8_lossy(&rerun("/no/such").stdout).contains("/no/such did not start"));
}

#[test]
fn a_failing_core_leaves_what_was_recorded() {
    for (rom, words) in [
        ("pattern crash=70", ["crashed", "crashing as asked"]),
        ("pattern huge=70", ["5000×12", "2048"]),
    ] {
        let scratch = with_test_core(rom);
        scratch.fails(RECORD, &[&words[..], &["core.so", "70 frames", "out.olr"]].concat());
        let info = scratch.json("info out.olr --json");
        assert_eq!((&info["frames"], &info["complete"]), (&70.into(), &true.into()));
    }
}

#[test]
fn a_game_that_never_starts_replaces_nothing() {
    let scratch = with_test_core("pattern crash=0");
    scratch.write("out.olr", "precious");
    scratch.write("other.txt", "no such game");
    scratch.write("empty.bin", "");
    let record = |rest: &str| format!("record {rest} --player random -o out.olr --force");
    for (rest, words) in [
        ("rom.txt --core core.so", &["crashed"][..]),
        ("rom.txt --core missing.so", &["missing.so", "not a usable libretro core"]),
        ("rom.txt --core other.txt", &["other.txt", "not a usable libretro core"]),
        ("other.txt --core core.so", &["other.txt", "error: no such game", "rejected"]),
        ("empty.bin --core core.so", &["empty.bin", "empty"]),
        ("rom.txt --core core.so --core-option size=9", &["no option size", "test_format"]),
        ("rom.txt --core core.so --core-option test_format=cmyk", &["cmyk", "rgb565"]),
        ("missing.bin", &["missing.bin", "no such ROM"]),
        ("other.txt", &["other.txt", "Atari 2600"]),
        ("pongg", &["pongg", "pong,"]),
    ] {
        scratch.fails(&record(rest), words);
        assert_eq!(scratch.text("out.olr"), "precious");
    }
}

#[test]
fn a_second_real_core_records_and_verifies() {
    let ([core, rom], scratch) = (cache().genesis().unwrap(), Scratch::new());
    succeeds(
        scratch
            .command("record --player random --frames 400 -o out.olr --core")
            .arg(&core)
            .arg(&rom),
    );
    succeeds(scratch.command("verify out.olr --core").arg(&core).arg("--rom").arg(&rom));
    let last = scratch.steps("out.olr").pop().unwrap().frame;
    assert!((last.width(), last.height()) == (320, 224) && last.palette().len() > 3);
}

#[test]
fn steering_reaches_every_row_by_knob_and_by_stick() {
    let scratch = with_test_core("paddles");
    let stella = GameOptions { program: Some(BINARY.into()), ..Default::default() };
    let mut absolute = stella.clone();
    (absolute.core, absolute.profile) = (Some(test_core()), Some("pong".into()));
    let tracker = TrackerModel::fit_appearance(
        &[],
        &TrackerOptions::new(Some("pong"), "difference".parse().ok()),
    )
    .unwrap();
    for (rom, options, rows) in
        [("pong".into(), stella, 35..193), (scratch.path("rom.txt"), absolute, 38..182)]
    {
        let game = Game::find(&rom, &options, &cache()).unwrap();
        let (mut steering, mut core, mut online) =
            (Steering::calibrate(&game).unwrap(), game.start().unwrap(), tracker.live());
        for buttons in (0..).map_while(|frame| game.profile.startup_input(frame)) {
            core.step(onlooker_scene::Input::from(buttons).pads).unwrap();
        }
        // Steps of 37 visit every row, by both short and long moves.
        for target in (0..rows.len() as i32).map(|n| rows.start + n * 37 % rows.len() as i32) {
            let mut pad = Pad::default();
            for _ in 0..45 {
                pad = steering.toward(target as f32);
                online.see(core.step([pad, Pad::default()]).unwrap().frame, &Default::default());
            }
            let paddle = online.scene().with_id(3).unwrap().bounds;
            let middle = paddle.top as f32 + paddle.height as f32 / 2.0;
            assert!((middle - target as f32).abs() <= 3.5, "{rom:?}: {middle} for {target}");
            assert_eq!(
                (pad.buttons, pad.sticks[0] != 0 || options.core.is_none() || target > 178),
                (Buttons::NONE, true)
            );
        }
    }
}
