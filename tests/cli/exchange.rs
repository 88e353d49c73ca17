//! `import` and `export`, against numpy, Pillow, ffmpeg and stable-retro.

use onlooker_scene::{Buttons, Frame, Input};

use crate::support::{Scratch, cache, succeeds};

fn play(scratch: &Scratch, name: &str) -> Vec<(Frame, Input)> {
    scratch.steps(name).into_iter().map(|step| (step.frame, step.input)).collect()
}

fn frames(scratch: &Scratch, name: &str) -> Vec<Frame> {
    scratch.steps(name).into_iter().map(|step| step.frame).collect()
}

/// Holds `clip.olr`, 200 frames of Pong that include a Reset, and the same as `clip.npz`.
fn with_clip() -> Scratch {
    let scratch = Scratch::new().with_samples();
    scratch.ok("export 1.olr -o clip.olr --frames 50..250");
    scratch.ok("export clip.olr -o clip.npz");
    scratch
}

#[test]
fn export_then_import_gives_back_frames_and_inputs() {
    let scratch = with_clip();
    let original = play(&scratch, "clip.olr");
    assert!(original[..] == play(&scratch, "1.olr")[50..250]);
    assert!(original.iter().any(|(_, input)| input.buttons() == Buttons::RESET));
    scratch.ok("export clip.olr -o pictures/");
    for source in ["clip.npz", "pictures"] {
        assert_eq!(
            scratch
                .ok(&format!("import {source} -o back.olr --force"))
                .stderr
                .matches("warning")
                .count(),
            0
        );
        assert!(play(&scratch, "back.olr") == original, "{source}");
        assert_eq!(scratch.json("info back.olr --json")["game"], "pong");
    }
    scratch.ok("export clip.olr -o clip.gif");
    scratch.ok("import clip.gif -o gif.olr");
    assert!(frames(&scratch, "gif.olr") == frames(&scratch, "clip.olr"));
    scratch.fails("verify back.olr", &["imported"]);
}

#[test]
fn numpy_pandas_and_pillow_read_the_exports() {
    let scratch = with_clip();
    scratch.ok("export clip.olr -o inputs.csv");
    scratch.ok("export clip.olr -o clip.gif");
    scratch.ok("track clip.olr -o tracks.csv --tracker difference");
    scratch.ok("track clip.olr -o situations.csv --tracker difference --format interpolated --frames 100..150");
    scratch.python(
        "import pandas as pd; from PIL import Image
z, inputs = np.load('clip.npz'), pd.read_csv('inputs.csv')
assert z['frames'].shape == (200, 210, 160, 3) and z['frames'].dtype == np.uint8
assert all(z[name] is not None for name in z.files) and list(inputs.action) == list(z['actions'])
assert set(inputs.action[inputs.buttons == 'up']) == {3}, 'in Pong, up is RIGHT'
gif = Image.open('clip.gif'); gif.seek(199)
assert (np.array(gif.convert('RGB')) == z['frames'][199]).all()
ball = pd.read_csv('tracks.csv').query('entity == \"ball\"').iloc[-1]
assert (z['frames'][ball.frame, ball.top, ball.left] > 200).all()
situations = pd.read_csv('situations.csv')
assert list(situations.frame.unique()) == list(range(100, 150)) and situations.vy.dtype == float",
    );
}

#[test]
fn every_way_of_saving_an_npz_reads_alike() {
    let scratch = with_clip();
    scratch.python(
        "z = np.load('clip.npz'); f, a = z['frames'][150:170], np.arange(20) % 18
np.savez('plain.npz', frames=f, actions=a)
np.savez_compressed('v0.npz', obs=f.transpose(0, 3, 1, 2).copy(), actions=a.astype('>i2')[:, None])
np.savez('v1.npz', observations=np.asfortranarray(f), actions=a.astype(np.uint8), infos=np.array([{}]))
np.savez('v2.npz', Frames=np.asfortranarray(f.transpose(0, 3, 1, 2)), action=a.astype(np.uint64))
np.savez_compressed('v3.npz', frames=f.repeat(2, 1).repeat(4, 2), actions=a.astype(np.int32))
np.savez('framed.npz', frames=np.pad(f.repeat(3, 1).repeat(3, 2), [(0, 0), (5, 2), (7, 0), (0, 0)]), actions=a)
np.savez('g0.npz', frames=f[..., 1]); np.savez('g1.npz', frames=f[..., 1:2]); np.savez('g2.npz', frames=f[:, None, ..., 1])",
    );
    scratch.ok("import plain.npz -o plain.olr");
    assert!(frames(&scratch, "plain.olr")[..] == frames(&scratch, "clip.olr")[150..170]);
    for form in [
        "v0.npz",
        "v1.npz",
        "v2.npz",
        "v3.npz",
        "framed.npz --crop 7,5,480,630",
        "v3.npz --resize 160x210",
    ] {
        scratch.ok(&format!("import {form} -o out.olr --force"));
        assert!(play(&scratch, "out.olr") == play(&scratch, "plain.olr"), "{form}");
    }
    let green: Vec<u8> =
        frames(&scratch, "plain.olr")[19].to_rgb().chunks(3).flat_map(|rgb| [rgb[1]; 3]).collect();
    for grey in ["g0", "g1", "g2"] {
        assert!(
            scratch
                .ok(&format!("import {grey}.npz -o out.olr --force"))
                .stderr
                .contains("no actions")
        );
        assert!(frames(&scratch, "out.olr")[19].to_rgb() == green);
    }
}

#[test]
fn minimal_actions_are_mapped_by_the_game_and_exported_unchanged() {
    let scratch = Scratch::new();
    scratch
        .python("np.savez('a.npz', frames=np.zeros((6, 8, 8, 3), np.uint8), actions=np.arange(6))");
    assert!(scratch.ok("import a.npz -o full.olr").stderr.contains("--action-set minimal"));
    scratch.ok("import a.npz -o a.olr --action-set minimal --game pong --align led-to");
    let held: Vec<_> =
        play(&scratch, "a.olr").iter().map(|(_, input)| input.buttons().to_string()).collect();
    assert_eq!(held, ["none", "fire", "up", "down", "up+fire", "down+fire"]);
    scratch.ok("export a.olr -o b.npz");
    assert_eq!(scratch.python("print(np.load('b.npz')['actions'])").trim(), "[0 1 2 3 4 5]");
    scratch.ok("import b.npz -o b.olr");
    assert!(play(&scratch, "b.olr") == play(&scratch, "a.olr"));
    scratch.fails(
        "import a.npz -o c.olr --action-set minimal --game freeway",
        &["a.npz", "frame 3", "0 to 2"],
    );
}

#[test]
fn a_wrong_npz_is_refused_by_name_and_nothing_is_written() {
    let scratch = Scratch::new();
    scratch.python(
        "f = np.random.default_rng(0).integers(0, 255, (4, 30, 20, 3), np.uint8)
np.savez('pickle.npz', frames=np.array([f[0], None], dtype=object)); np.savez('names.npz', pictures=f)
np.savez('single.npz', frames=f[0]); np.savez('float.npz', frames=f / 127 - 1); np.savez('none.npz', frames=f[:0])
np.savez('short.npz', frames=f, actions=[0, 1]); np.savez('range.npz', frames=f, actions=[0, 1, -1, 2])
np.savez('real.npz', frames=f, actions=[0.5] * 4); np.savez('wide.npz', frames=np.zeros((1, 5, 3001), np.uint8))
np.savez('good.npz', frames=f); good = bytearray(open('good.npz', 'rb').read())
open('cut.npz', 'wb').write(good[:3000]); good[3000] ^= 1; open('flipped.npz', 'wb').write(good)",
    );
    for (name, word) in [
        ("pickle", "`frames` is an object array"),
        ("names", "it has: pictures"),
        ("single", "[30, 20, 3]"),
        ("float", "uint8"),
        ("none", "0 frames"),
        ("short", "one action a frame"),
        ("range", "frame 2 is -1"),
        ("real", "not integers"),
        ("wide", "2048"),
        ("cut", "cut short"),
        ("flipped", "damaged"),
    ] {
        scratch.fails(&format!("import {name}.npz -o out.olr"), &[&format!("{name}.npz"), word]);
    }
    let names = scratch.path("").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| !name.to_string_lossy().ends_with(".npz")).count(), 0);
}

#[test]
fn png_frames_come_in_natural_order_with_actions_as_people_save_them() {
    let scratch = Scratch::new();
    scratch.python(
        "import os; from PIL import Image; os.mkdir('in')
for n in (1, 2, 10): Image.new('RGBA' if n == 2 else 'P', (6, 5), (n, 0, 0)).save(f'in/Shot {n}.PNG')",
    );
    scratch.write("in/._Shot 1.PNG", "junk");
    for csv in [
        "action\n0\n3\n1\n",
        "0\n3\n1",
        "\u{feff}My run\r\n\r\nAction;Frame\r\nFIRE;3\r\nnoop;1\r\n3,0;2\r\n",
    ] {
        scratch.write("in/log.csv", csv);
        scratch.ok("import in -o out.olr --force");
        let found: Vec<_> = play(&scratch, "out.olr")
            .iter()
            .map(|(frame, input)| (frame.colour(0, 0)[0], input.code.unwrap()))
            .collect();
        assert_eq!(found, [(1, 0), (2, 3), (10, 1)], "{csv:?}");
    }
    for (csv, word) in [
        ("action\n0\n", "3 frames but 1 actions"),
        ("action\n0\njump\n1\n", "line 3"),
        ("frame,action\n0,0\n1,0\n3,0", "one row a frame"),
    ] {
        scratch.write("in/log.csv", csv);
        scratch.fails("import in -o no.olr", &["log.csv", word]);
    }
}

#[test]
fn exporting_into_a_used_folder_needs_force_and_spares_other_files() {
    let scratch = with_clip();
    scratch.write("out/notes.txt", "mine");
    scratch.ok("export clip.olr -o out --frames 5..9");
    scratch.fails("export clip.olr -o out --frames ..2", &["--force"]);
    scratch.ok("export clip.olr -o out --frames ..2 --force");
    let mut names: Vec<_> =
        scratch.path("out").read_dir().unwrap().map(|e| e.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(
        names,
        ["about.toml", "frame-000000.png", "frame-000001.png", "inputs.csv", "notes.txt"]
    );
    scratch.fails("export clip.olr -o x.npz --frames 900..", &["ends before frame 900"]);
    scratch.fails("export clip.olr -o x.doc", &[".npz"]);
}

#[test]
fn video_goes_out_and_comes_back_at_the_console_s_size() {
    let scratch = with_clip();
    succeeds(scratch.command("export clip.olr").arg("--output=-odd: name.mp4"));
    let upscale = ["-i", "file:-odd: name.mp4", "-vf", "scale=480:630:flags=neighbor", "big.mkv"];
    succeeds(scratch.program("ffmpeg").args(upscale));
    assert!(scratch.ok("import big.mkv -o back.olr").stderr.contains("upscaled 3×3"));
    let (back, original) = (frames(&scratch, "back.olr"), frames(&scratch, "clip.olr"));
    let error: u64 = back[199]
        .to_rgb()
        .iter()
        .zip(original[199].to_rgb())
        .map(|(a, b)| u64::from(a.abs_diff(b)))
        .sum();
    assert!(
        back.len() == 200 && back[0].bounds() == original[0].bounds() && error < 4 * 160 * 210 * 3
    );
    scratch.ok("export clip.olr -o marked.mp4 --overlay tracks,inputs --frames 150..");
    assert_eq!(scratch.json("info marked.mp4 --json")["frames"], 50);
    scratch.write("junk.mp4", "junk");
    scratch.fails("import junk.mp4 -o no.olr", &["junk.mp4", "ffmpeg failed: moov atom"]);
    crate::support::fails(
        scratch.command("export clip.olr -o no.mp4").env("PATH", ""),
        &["needs ffmpeg", "install"],
    );
}

#[test]
fn movies_recorded_by_stable_retro_replay_to_its_own_frames() {
    let scratch = Scratch::new();
    std::fs::copy(cache().rom("pong").unwrap(), scratch.path("pong.a26")).unwrap();
    for state in ["NONE", "DEFAULT"] {
        scratch.python(&format!(
            "import os, shutil, stable_retro as retro
game = 'Pong-Atari2600-v0'
shutil.copytree(os.path.dirname(retro.data.get_file_path(game, 'data.json')), game, dirs_exist_ok=True)
shutil.copy('pong.a26', game + '/rom.a26'); retro.data.Integrations.add_custom_path(os.getcwd())
env = retro.make(game, retro.State.{state}, retro.data.Integrations.CUSTOM_ONLY, render_mode=None)
env.record_movie('movie.bk2'); frames = [env.reset()[0].copy()]
for t in range(300):
    frames.append(env.step([t % 50 == 0, 0, 0, 0, t % 40 < 12, t % 40 > 33, 0, 0])[0].copy())
env.stop_record(); np.savez_compressed('seen.npz', frames=frames)"
        ));
        let printed = scratch.ok("import movie.bk2 -o movie.olr --force").stderr;
        scratch.ok("import seen.npz -o seen.olr --force");
        assert!(frames(&scratch, "movie.olr").ends_with(&frames(&scratch, "seen.olr")), "{state}");
        if state == "NONE" {
            scratch.ok("verify movie.olr");
        } else {
            assert!(printed.contains("saved state"));
        }
    }
    let rewrite = |name: &str, from: &str, to: &str| {
        scratch.python(&format!(
            "import zipfile; old = zipfile.ZipFile('movie.bk2')
with zipfile.ZipFile('{name}.bk2', 'w') as new:
    for member in old.namelist(): new.writestr(member, old.read(member).replace(b'{from}', b'{to}'))"
        ))
    };
    rewrite("Tennis", "Pong", "Tennis");
    scratch.fails("import Tennis.bk2 -o no.olr", &["another dump of tennis", "--game FILE"]);
    scratch.ok("import Tennis.bk2 -o given.olr --game pong.a26");
    assert!(frames(&scratch, "given.olr") == frames(&scratch, "movie.olr"));
    for (from, to, word) in [
        ("A26", "NES", "platform NES"),
        ("Retro", "BizHawk", "another emulator"),
        ("Pong", "Zork", "--game"),
    ] {
        rewrite(to, from, to);
        scratch.fails(&format!("import {to}.bk2 -o no.olr"), &[to, word]);
    }
}
