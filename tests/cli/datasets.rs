//! Play as researchers store it: joined episodes, skipped frames, stacks, video and data sets.

use onlooker_scene::Frame;
use serde_json::json;

use crate::support::{Scratch, eventually, project, succeeds};

/// Holds `clip.npz`, with `f` and `a` as its frames and actions in each Python program.
fn with_clip(frames: &str, code: &str) -> Scratch {
    let scratch = Scratch::new().with_samples();
    scratch.ok(&format!("export 1.olr -o clip.npz --frames {frames}"));
    scratch.python(&format!("z = np.load('clip.npz'); f, a = z['frames'], z['actions']\n{code}"));
    scratch
}

/// The frames and action codes of a source, and what importing it printed.
fn import(scratch: &Scratch, source: &str) -> (Vec<Frame>, Vec<u8>, String) {
    let printed = scratch.ok(&format!("import {source} -o out.olr --force")).stderr;
    let steps = scratch.steps("out.olr").into_iter();
    let (frames, codes) = steps.map(|step| (step.frame, step.input.code.unwrap_or(0))).unzip();
    (frames, codes, printed)
}

#[test]
fn the_documented_gymnasium_loop_gives_rules_that_beat_the_trivial_guess() {
    let (scratch, page) =
        (Scratch::new(), std::fs::read_to_string(project("docs/exchange.md")).unwrap());
    let block = |language: &str| {
        page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
    };
    scratch.python(block("python"));
    scratch.ok(block("sh").trim_start_matches("onlooker"));
    let info = scratch.json("info run.olr --json");
    let [.., unseen, end] = &info["episodes"].as_array().unwrap()[..] else { panic!("{info}") };
    scratch.ok(&format!("export run.olr -o seen.olr --frames ..{unseen}"));
    scratch.ok(&format!("export run.olr -o unseen.olr --frames {unseen}..{end}"));
    scratch.ok("learn seen.olr -o rules.toml");
    let scores = scratch.json("eval rules.toml unseen.olr --json");
    for entity in ["ball", "computer", "player"].map(|name| &scores["entities"][name]) {
        assert!(
            entity["accuracy"].as_f64().unwrap() > entity["baseline"].as_f64().unwrap(),
            "{scores}"
        );
    }
}

#[test]
fn either_alignment_gives_the_action_that_led_to_each_frame() {
    let scratch = with_clip(
        "300..320",
        "a = np.arange(20) % 18; np.savez('led.npz', obs=f, actions=a)
np.savez('taken.npz', obs=f, actions=np.roll(a, -1)); np.savez('more.npz', obs=f, actions=a[1:] * 1.0)",
    );
    let (frames, codes, _) = import(&scratch, "led.npz --align led-to");
    for source in ["taken.npz --align taken-on", "more.npz"] {
        let found = import(&scratch, source);
        assert!(found.0 == frames && found.1 == codes, "{source}");
    }
}

#[test]
fn stacks_and_floats_give_the_pictures_that_they_were_made_of() {
    let scratch = with_clip(
        "300..330",
        "g = f[..., 0]; np.savez('grey.npz', obs=g)
def stack(x, k, pad):
    x = np.concatenate([x[:1].repeat(k - 1, 0) * pad, x]); return np.stack([x[i:i + 30] for i in range(k)], 1)
for name, obs in dict(g0=stack(g, 4, 0), g1=stack(g, 3, 1), g2=stack(g, 3, 0).transpose(0, 2, 3, 1),
        g3=stack(g, 4, 1)[:, ::-1], g4=stack(g, 4, 1)[..., None] / np.float32(255), c0=stack(f, 2, 1),
        c1=np.concatenate(stack(f, 4, 0).swapaxes(0, 1), 3), c2=f / 255, c3=f.astype('>f4'),
        c4=np.concatenate([f, f[..., :1] | 255], 3), c5=f.astype(int), envs=np.stack([g, g[::-1]], 1)).items():
    np.savez(name, obs=obs)",
    );
    let (grey, colour) = (import(&scratch, "grey.npz").0, import(&scratch, "clip.npz").0);
    (0..5).for_each(|n| assert!(import(&scratch, &format!("g{n}.npz")).0 == grey, "g{n}"));
    (0..6).for_each(|n| assert!(import(&scratch, &format!("c{n}.npz")).0 == colour, "c{n}"));
    scratch.fails("import envs.npz -o no.olr", &["envs.npz", "not stacks"]);
}

#[test]
fn jpeg_damage_is_seen_and_blending_is_not_taken_for_it() {
    let scratch = with_clip(
        "300..320",
        "import io; from PIL import Image
def jpeg(picture, quality):
    file = io.BytesIO(); Image.fromarray(picture).save(file, 'JPEG', quality=quality); return np.array(Image.open(file))
np.savez('a', obs=[jpeg(p, 50) for p in f]); np.savez('b', obs=[jpeg(p[..., 0], 95) for p in f])
np.savez('c', obs=f[1:] // 2 + f[:-1] // 2)
np.savez('d', obs=[Image.fromarray(p).convert('L').resize((84, 84), Image.BOX) for p in f])
floor = np.indices((210, 160)).sum(0) // 2; np.savez('e', obs=np.where(f[..., 0] > 200, 255, floor).astype('u1'))",
    );
    for (name, is_lossy) in [("a", true), ("b", true), ("c", false), ("d", false), ("e", false)] {
        assert_eq!(scratch.json(&format!("info {name}.npz --json"))["lossy"], is_lossy, "{name}");
    }
    import(&scratch, "c.npz --lossy");
    assert_eq!(scratch.json("info out.olr --json")["lossy"], true);
}

#[test]
fn episodes_and_rewards_survive_and_nothing_crosses_a_join() {
    let scratch = with_clip(
        "100..1300",
        "t = np.arange(1200); r = (t % 97 == 0) * -1.5
np.savez('run', obs=f, actions=a, rewards=r, terminated=t == 399, truncated=t == 799)
np.savez('dones', obs=f, dones=t % 400 == 399); np.savez('starts', obs=f, episode_starts=t % 400 == 0)",
    );
    import(&scratch, "run.npz --game pong --align led-to");
    scratch.ok("export out.olr -o back.npz");
    scratch.ok("export out.olr -o part/ --frames 390..410");
    for source in ["out.olr", "back.npz", "dones.npz", "starts.npz"] {
        assert_eq!(
            scratch.json(&format!("info {source} --json"))["episodes"],
            json!([0, 400, 800])
        );
    }
    assert_eq!(scratch.json("info part --json")["episodes"], json!([0, 10]));
    scratch.ok("learn back.npz -o model.toml");
    scratch.ok("eval model.toml out.olr --predictions steps.csv");
    scratch.python(
        "import pandas as pd; old, new = np.load('run.npz'), np.load('back.npz')
for a, b in [('rewards', 'rewards'), ('terminated', 'terminals'), ('truncated', 'truncations')]:
    assert (old[a] == new[b]).all()
frames = set(pd.read_csv('steps.csv').frame)
assert frames >= {399, 799, 1199} and not frames & {0, 400, 800}",
    );
    let learned = scratch.json("imitate learn out.olr -o me.toml --decisions 1 --no-page --json");
    assert_eq!(learned["sequences"], 3);
}

#[test]
fn a_model_refuses_play_of_another_rate_or_with_none_of_its_objects() {
    let scratch = with_clip(
        "100..2100",
        "np.savez('skip', obs=f[::4], actions=a[::4]); np.savez('black', obs=f[:300] * 0, actions=a[:300])",
    );
    scratch.ok("import skip.npz -o skip.olr --frame-skip 4 --game pong --align led-to");
    let info = scratch.json("info skip.olr --json");
    assert_eq!((&info["frame_skip"], &info["frame_rate"]), (&json!(4), &json!(15.0)));
    scratch.ok("import black.npz -o black.olr --frame-skip 1 --align led-to --action-set full");
    scratch.ok("learn 1.olr -o rules.toml");
    scratch.ok("imitate learn 1.olr -o me.toml --decisions 1 --no-page");
    for command in [
        "eval rules.toml",
        "explain rules.toml",
        "simulate rules.toml --json --follow",
        "imitate score me.toml",
        "audit 1.olr --against",
    ] {
        scratch.fails(&format!("{command} skip.olr"), &["skip.olr has 15 frames a second"]);
        scratch.fails(&format!("{command} black.olr"), &[" in black.olr"]);
        scratch.fails(&format!("{command} skip.npz"), &["skip.npz does not say", "--frame-skip N"]);
    }
    scratch.fails("imitate learn black.olr -o no.toml", &["black.olr", "moves"]);

    scratch.ok("imitate learn skip.olr -o slow.toml --decisions 1 --no-page");
    scratch.ok("imitate play slow.toml -o slow.olr --frames 600 --headless");
    let held = Vec::from_iter(scratch.steps("slow.olr").iter().map(|it| it.input.buttons().0));
    // A turn past the paddle's last stop is dropped, so a press may end early, but never start late.
    let presses = Vec::from_iter((65..600).filter(|&at| held[at] != held[at - 1] && held[at] != 0));
    assert!(!presses.is_empty() && presses.iter().all(|at| at % 4 == 0), "{presses:?}");
}

#[test]
fn the_public_data_sets_are_read_as_they_are_published() {
    let scratch = with_clip(
        "300..312",
        r"import gzip, os, tarfile; from PIL import Image
for folder in ['trial', 'screens/pong/7', 'trajectories/pong', 'Pong/1/replay_logs']: os.makedirs(folder)
for t, picture in enumerate(f):
    for name in [f'trial/RZ_52_{t + 1}.png', f'screens/pong/7/{t}.png']: Image.fromarray(picture).save(name)
with tarfile.open('52_RZ.tar.bz2', 'w:bz2') as tar: tar.add('trial', '52_RZ')
open('52_RZ.txt', 'w').write('Frame_ID,Episode_ID,Score,Duration(ms),Unclipped_Reward,Action,Gaze_Positions\n' + ''.join(
    f'RZ_52_{t + 1},{t // 5},null,50,1,{t % 6 or None},'.replace('None', 'null') + ','.join(['8.5'] * 2 * t or ['null']) + '\n' for t in range(12)))
open('trajectories/pong/7.txt', 'w').write('db traj id : 7\nframe,reward,score,terminal, action\n' + ''.join(
    f'{t}, 1, {t}, {t % 5 == 4}, {t % 6}\n' for t in range(12)))
t = np.arange(12); np.savez('grey', obs=f[..., 0])
for name, array in dict(observation=f[..., 0], action=t.astype('i4') % 6, reward=np.ones(12, 'f4'), terminal=(t % 5 == 4).astype('u1')).items():
    padded = np.concatenate([np.insert(array, np.repeat([0, 5, 10], 3), 0, 0), array[:4]])
    with gzip.open(f'Pong/1/replay_logs/$store$_{name}_ckpt.3.gz', 'wb') as file: np.save(file, padded)
with gzip.open('Pong/1/replay_logs/add_count_ckpt.3.gz', 'wb') as file: np.save(file, np.array(3 * 25 + 21))
open('meta_data.csv', 'w').write('GameName,trial_id,frame_averaging\npong,52,TRUE\n')
os.renames('screens/pong', 'screens/revenge'); os.renames('trajectories/pong', 'trajectories/revenge')",
    );
    let replay = "Pong/1/replay_logs/$store$_observation_ckpt.3.gz";
    for (source, pictures, frame_skip) in [
        ("52_RZ.txt", "clip.npz", 1),
        ("52_RZ.tar.bz2", "clip.npz", 1),
        ("trajectories/revenge/7.txt", "clip.npz", 1),
        ("screens/revenge/7", "clip.npz", 1),
        (replay, "grey.npz", 4),
    ] {
        let (expected, (frames, codes, _)) =
            (import(&scratch, pictures).0, import(&scratch, source));
        assert!(frames == expected, "{source}");
        assert_eq!(codes, [0, 0, 1, 2, 3, 0, 5, 0, 1, 2, 0, 4], "{source}");
        let info = scratch.json("info out.olr --json");
        let facts = ["episodes", "reward", "frame_skip"].map(|key| info[key].clone());
        assert_eq!(facts, [json!([0, 5, 10]), json!(12.0), json!(frame_skip)], "{source}");
    }
    assert_eq!(scratch.json("info out.olr --json")["clipped_rewards"], true);
    assert_eq!(scratch.json("info screens/revenge/7 --json")["game"], "montezuma_revenge");
    assert!(import(&scratch, "52_RZ.txt").2.contains("blend two frames"));
    assert_eq!(scratch.json("info out.olr --json")["seconds"], 0.6);
    std::fs::remove_file(scratch.path("screens/revenge/7/3.png")).unwrap();
    scratch.fails("import screens/revenge/7 -o no.olr", &["7.txt, line 6", "no picture"]);
    scratch.fails("import 52_RZ.txt -o 52_RZ.tar.bz2 --force", &["also an input"]);
}

#[test]
fn video_keeps_its_timing_and_loses_its_border() {
    let scratch = with_clip(
        "300..420",
        "from PIL import Image; p = [Image.fromarray(f[t]) for t in [0, 4, 8, 8, 8, 12, 16]]
p[0].save('held.gif', save_all=True, append_images=p[1:], duration=40)
p = [Image.fromarray(f[t]) for t in [0, 2, 4, 4, 6, 8, 8, 8, 10]]
p[0].save('fast.gif', save_all=True, append_images=p[1:], duration=1000 / 60)",
    );
    assert_eq!(scratch.json("info fast.gif --json")["frames"], 9);
    assert_eq!(scratch.json("info held.gif --json")["frames"], 7);
    scratch.ok("export clip.npz -o clip.gif");
    let convert = |filter: &str, name: &str| {
        let arguments = ["-r", "60", "-i", "clip.gif", "-vf", filter, "-preset", "ultrafast", name];
        succeeds(scratch.program("ffmpeg").args(arguments));
    };
    convert("select='lt(n,30)+not(mod(n+1,3))'", "uneven.mkv");
    let info = scratch.json("info uneven.mkv --json");
    assert!((info["seconds"].as_f64().unwrap() - 2.0).abs() < 0.04, "{info}");
    for flags in ["neighbor", "bicubic"] {
        convert(
            &format!("scale=720:540:flags={flags},pad=800:600:40:30,format=yuv420p"),
            &format!("{flags}.mp4"),
        );
        let (frames, _, printed) = import(&scratch, &format!("{flags}.mp4"));
        assert!(printed.contains("--crop 40,30,720,540 --resize 160x210"), "{printed}");
        assert_eq!(frames.len(), 120);
    }
    convert("crop=150:200,scale=700:500", "part.mp4");
    scratch.fails("import part.mp4 -o no.olr", &["--crop LEFT,TOP,WIDTH,HEIGHT"]);
    convert("scale=160:224", "stretched.mp4");
    scratch.fails("import stretched.mp4 -o no.olr", &["--resize 160x210"]);
    convert("scale=640:420:flags=neighbor,pad=800:600:80:90:0x404040", "framed.mp4");
    assert!(import(&scratch, "framed.mp4").2.contains("--crop 80,90,640,420 --resize 160x210"));
    let arguments = ["-r", "30", "-i", "clip.gif", "-preset", "ultrafast", "written.mkv"];
    succeeds(scratch.program("ffmpeg").args(arguments));
    let info = scratch.json("info written.mkv --json");
    assert!(info["frames"] == 120 && info["frame_rate"].is_null(), "{info}");
    let whole = scratch.bytes("written.mkv");
    scratch.write("cut.mkv", &whole[..whole.len() * 4 / 5]);
    scratch.fails("import cut.mkv -o no.olr", &["cut.mkv", "cut short"]);
}

#[test]
fn missing_frames_end_an_episode_and_a_stray_picture_is_left_out() {
    let scratch = Scratch::new().with_samples();
    scratch.ok("export 1.olr -o in/ --frames 300..320");
    std::fs::remove_file(scratch.path("in/inputs.csv")).unwrap();
    std::fs::remove_file(scratch.path("in/frame-000305.png")).unwrap();
    std::fs::rename(scratch.path("in/frame-000306.png"), scratch.path("in/plot.png")).unwrap();
    let (frames, _, printed) = import(&scratch, "in");
    assert!(frames.len() == 18 && printed.contains("305 to 306") && printed.contains("plot.png"));
    assert_eq!(scratch.json("info out.olr --json")["episodes"], json!([0, 5]));
    scratch.write("empty.toml", "# nothing yet\n");
    scratch.fails("import in -o no.olr --game empty.toml", &["empty.toml is an empty profile"]);
    std::fs::create_dir(scratch.path("busy")).unwrap();
    let other_export = std::fs::File::open(scratch.path("busy")).unwrap();
    other_export.lock().unwrap();
    scratch.fails("export 1.olr -o busy --frames ..2", &["another export"]);
    for line in ["record pong -o no.olr --player random", "export 1.olr -o no.mp4 --frames ..2"] {
        crate::support::fails(
            scratch.command(line).env("TMPDIR", scratch.path("none")),
            &["set TMPDIR"],
        );
    }
}

#[test]
fn no_output_replaces_an_input() {
    let scratch = Scratch::new().with_samples();
    scratch.write("pong.toml", "name = 'pong'");
    scratch.ok("export 1.olr -o in/ --frames ..2");
    for command in [
        "learn 1.olr",
        "track 1.olr",
        "audit 1.olr",
        "map 1.olr",
        "import in",
        "imitate learn 1.olr",
    ] {
        scratch
            .fails(&format!("{command} --game pong.toml -o pong.toml --force"), &["also an input"]);
    }
    scratch.fails("record pong --profile pong.toml -o pong.toml --force", &["also an input"]);
    scratch.fails("track in -o in/inputs.csv --force", &["also an input"]);
    assert_eq!(scratch.text("pong.toml"), "name = 'pong'");
}

#[test]
fn an_interrupted_export_leaves_nothing() {
    let scratch = Scratch::new().with_samples();
    for target in ["out/", "out/all.npz"] {
        let left = || scratch.path("out").read_dir().into_iter().flatten().flatten();
        let mut child = scratch.command(&format!("export 1.olr -o {target}")).spawn().unwrap();
        let is_begun = |entry: std::fs::DirEntry| entry.metadata().is_ok_and(|it| it.len() > 0);
        eventually("a draft", || left().any(is_begun).then_some(()));
        succeeds(scratch.program("kill").args(["-INT", &child.id().to_string()]));
        assert!(!child.wait().unwrap().success());
        assert_eq!(left().count(), 0, "{target}");
    }
}

#[test]
fn an_interrupted_simulation_leaves_no_temporary_folder() {
    let scratch = Scratch::new();
    scratch.write("m.toml", std::fs::read(project("tests/fixtures/rules-v2.toml")).unwrap());
    std::fs::create_dir(scratch.path("tmp")).unwrap();
    let mut run = scratch.command("simulate m.toml --player random --frames 9000000 -o x.mp4");
    let mut child = run.env("TMPDIR", scratch.path("tmp")).spawn().unwrap();
    let left = || scratch.path("tmp").read_dir().unwrap().flatten();
    let is_begun = |entry: std::fs::DirEntry| entry.path().join("simulated.olr").exists();
    eventually("a draft", || left().any(is_begun).then_some(()));
    succeeds(scratch.program("kill").args(["-INT", &child.id().to_string()]));
    assert!(!child.wait().unwrap().success());
    assert!(left().count() == 0 && !scratch.path("x.mp4").exists());
}
