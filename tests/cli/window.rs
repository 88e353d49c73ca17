//! The real window under Xvfb, driven by real mouse and key events.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use onlooker_scene::{Buttons, EventKind};

use crate::support::{Scratch, eventually, frames_in, succeeds};
use crate::track::boxes;

/// A process that ends with the test.
pub struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A screen of its own, with one Onlooker window on it.
pub struct Desk {
    pub scratch: Scratch,
    app: Running,
    _server: Running,
    display: String,
    window: String,
}

impl Desk {
    pub fn open(scratch: Scratch, line: &str) -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args("-displayfd 1 -screen 0 1280x900x24 -nolisten tcp -noreset".split(' '));
        let mut server =
            Running(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb"));
        let number =
            BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let app = Running(scratch.command(line).env("DISPLAY", &display).spawn().unwrap());
        let mut desk = Self { scratch, app, _server: server, display, window: String::new() };
        desk.window = eventually("the window", || {
            assert!(desk.app.0.try_wait().unwrap().is_none(), "it ended with no window");
            let found =
                desk.xdotool("search --onlyvisible --name Onlooker").output().unwrap().stdout;
            String::from_utf8(found).unwrap().lines().next().map(str::to_owned)
        });
        desk.send("windowfocus --sync WINDOW");
        desk
    }

    fn xdotool(&self, line: &str) -> Command {
        let mut command = Command::new("xdotool");
        command.env("DISPLAY", &self.display).args(line.replace("WINDOW", &self.window).split(' '));
        command
    }

    pub fn send(&self, line: &str) -> String {
        succeeds(&mut self.xdotool(line)).stdout
    }

    /// Waits until `out.olr` has grown by this many frames.
    pub fn play(&self, frames: u64) {
        let wanted = frames_in(&self.scratch.path("out.olr")) + frames;
        eventually("more frames", || {
            (frames_in(&self.scratch.path("out.olr")) >= wanted).then_some(())
        });
    }

    fn await_title(&self, part: &str) {
        eventually(part, || self.send("getwindowname WINDOW").contains(part).then_some(()));
    }

    /// The colour at a place in the window.
    pub fn pixel(&self, [x, y]: [u32; 2]) -> [u8; 3] {
        let grab = format!(
            "-v error -f x11grab -draw_mouse 0 -window_id {} -i {} -frames:v 1 -y shot.png",
            self.window, self.display
        );
        succeeds(self.scratch.program("ffmpeg").args(grab.split(' ')));
        image::open(self.scratch.path("shot.png")).unwrap().into_rgb8().get_pixel(x, y).0
    }

    /// Waits for the program to end well.
    pub fn finish(mut self) -> Scratch {
        assert!(eventually("the end", || self.app.0.try_wait().unwrap()).success());
        self.scratch
    }
}

#[test]
fn a_study_shows_every_page_and_records_every_click() {
    let scratch = Scratch::new();
    scratch.write("brief.txt", "It’s „Feuer“ – огонь.\n".repeat(30));
    scratch.write("other.txt", "Press 按.");
    let line = "record pong -o out.olr --study --instructions";
    scratch.fails(&format!("{line} other.txt"), &["other.txt", "按"]);
    let desk = Desk::open(scratch, &format!("{line} brief.txt"));
    for page in 1..=2 {
        desk.await_title(&format!("page {page} of 2"));
        desk.send("mousemove --window WINDOW 600 300 click 1");
    }
    desk.play(80);
    desk.send("click --repeat 200 --delay 2 1");
    desk.play(60);
    desk.send("key Escape");
    let events = desk.finish().steps("out.olr").into_iter().flat_map(|step| step.events);
    assert_eq!(
        events.filter(|event| event.kind == EventKind::Press("MouseLeft".into())).count(),
        200
    );
}

#[test]
fn the_paddle_comes_to_rest_at_the_pointer() {
    let desk = Desk::open(Scratch::new(), "record pong -o out.olr");
    desk.play(80);
    let rows = [186, 37, 143, 60, 101];
    for row in rows {
        desk.send(&format!("mousemove --window WINDOW 600 {}", row * 3 + 1));
        desk.play(126);
    }
    assert_eq!(desk.pixel([12, 641]), [255, 80, 80], "the recording mark");
    desk.send("key Escape");
    let scratch = desk.finish();
    scratch.ok("verify out.olr");
    scratch.ok("track out.olr -o tracks.txt --format mot --tracker difference");
    let (steps, tracks) = (scratch.steps("out.olr"), boxes(&scratch.text("tracks.txt")));
    for row in rows {
        let pointing = (0..steps.len())
            .filter(|&frame| steps[frame].input.pointer.is_some_and(|at| at[1] == row));
        let at_rest: Vec<usize> = pointing.skip(45).collect();
        let paddle = tracks[&at_rest[0]][&3];
        assert!(
            (2 * paddle[1] + paddle[3] - 2 * i32::from(row)).abs() <= 8,
            "{paddle:?} for {row}"
        );
        let still = |frame: &usize| {
            tracks[frame][&3] == paddle && steps[*frame].input.buttons() == Buttons::NONE
        };
        assert!(at_rest.len() > 30 && at_rest.iter().all(still), "jitter at {row}");
    }
    scratch.ok("track out.olr -o situations.csv --format situations --tracker difference");
    assert!(scratch.text("situations.csv").ends_with(",101\n"));
    let info = scratch.json("info out.olr --json");
    assert_eq!(
        (&info["player"], &info["complete"], &info["height"]),
        (&"human".into(), &true.into(), &210.into())
    );
    for target in ["out.npz", "pictures/"] {
        scratch.ok(&format!("export out.olr -o {target} --frames 150..250"));
        scratch.ok(&format!("import {target} -o back.olr --force"));
        assert!(
            scratch.steps("back.olr").iter().zip(&steps[150..]).all(|(a, b)| a.input == b.input)
        );
    }
}

#[test]
fn taps_register_keys_remap_and_the_game_pauses() {
    let scratch = Scratch::new();
    scratch.write("keys.toml", "[keys]\nfire = 'x'");
    let desk = Desk::open(scratch, "record freeway -o out.olr --config keys.toml");
    desk.play(10);
    desk.send("key --delay 0 x space F2");
    desk.play(45);
    let paused =
        || eventually("the word PAUSED", || (desk.pixel([8, 640]) == [255, 220, 80]).then_some(()));
    desk.send("key p");
    paused();
    desk.send("key p keydown Up");
    desk.play(45);
    let root = desk.send("search --maxdepth 0 --name .*");
    desk.send(&format!("windowfocus {}", root.trim()));
    paused();
    desk.send("keyup Up windowfocus WINDOW");
    desk.play(90);
    succeeds(desk.scratch.program("sh").args(["-c", &format!("kill -INT {}", desk.app.0.id())]));
    let scratch = desk.finish();
    scratch.ok("verify out.olr");
    let steps = scratch.steps("out.olr");
    let frames_with =
        |button| steps.iter().filter(|step| step.input.buttons().contains(button)).count();
    assert!(
        frames_with(Buttons::FIRE) >= 1
            && frames_with(Buttons::RESET) >= 1
            && frames_with(Buttons::UP) > 1
    );
    assert_eq!(
        steps.last().unwrap().input.buttons(),
        Buttons::NONE,
        "keys are let go with the focus"
    );
    let events: Vec<_> = steps.iter().flat_map(|step| &step.events).collect();
    let count = |kind: EventKind| events.iter().filter(|event| event.kind == kind).count();
    assert_eq!(
        [EventKind::Press("X".into()), EventKind::Pause, EventKind::Resume].map(count),
        [1, 2, 2]
    );
    assert!(events.is_sorted_by_key(|event| event.micros));
}

#[test]
fn a_frame_limit_or_closing_the_window_leaves_a_complete_file() {
    let scratch = Desk::open(Scratch::new(), "record pong -o out.olr --frames 150").finish();
    assert_eq!(scratch.json("info out.olr --json")["frames"], 150);
    let desk = Desk::open(Scratch::new(), "record pong -o out.olr");
    desk.play(10);
    // What a window manager sends for the close button.
    desk.scratch.python(&format!(
        "from Xlib import X, display, protocol
d = display.Display('{}'); w = d.create_resource_object('window', {})
data = (32, [d.intern_atom('WM_DELETE_WINDOW'), X.CurrentTime, 0, 0, 0])
w.send_event(protocol.event.ClientMessage(window=w, client_type=d.intern_atom('WM_PROTOCOLS'), data=data)); d.sync()",
        desk.display, desk.window
    ));
    assert_eq!(desk.finish().json("info out.olr --json")["complete"], true);
}

#[test]
fn replay_steps_seeks_and_finds_a_model_s_mistakes() {
    let scratch = Scratch::new().with_samples();
    scratch.ok("learn 2.olr -o pong.model --model pairs --tracker difference");
    let desk = Desk::open(scratch, "replay 1.olr --model pong.model --start 500 --paused");
    for (keys, title) in
        [("Right Right Right Left", "frame 502 -"), ("End", "frame 4560 -"), ("Home", "frame 0 -")]
    {
        desk.send(&format!("key {keys}"));
        desk.await_title(title);
    }
    desk.send("mousemove --window WINDOW 420 672 mousedown 1");
    desk.await_title("frame 2280 - paused");
    desk.send("mouseup 1 key d");
    eventually("the difference image", || (desk.pixel([400, 90]) == [12, 12, 16]).then_some(()));
    desk.send("key n");
    eventually("a mistake", || (!desk.send("getwindowname WINDOW").contains("2280")).then_some(()));
    desk.send("key Up Up Up Up space");
    desk.await_title("frame 4560 - paused");
    desk.send("key Escape");
    desk.finish();
}
