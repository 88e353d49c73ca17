//! `setup`, against a stand-in for pip that serves wheels made from the installed files.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use onlooker_play::games::setup::Cache;

use crate::support::{Scratch, cache, eventually, fails, succeeds};

fn wheel(members: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        let stored = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored);
        archive.start_file(name, stored).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

const CORE_WHEEL: &str = "wheels/stable_retro-1.0.1-cp311.whl";

/// A machine with an empty cache, whose `pip3 download` runs `download`.
fn machine(download: &str) -> Scratch {
    let (scratch, cache) = (Scratch::new(), cache());
    let core = cache.stella().unwrap();
    let member = format!("stable_retro/cores/{}", core.file_name().unwrap().display());
    scratch.write(CORE_WHEEL, wheel([(member, std::fs::read(core).unwrap())]));
    let rom = |game| {
        (format!("ale_py/roms/{game}.bin"), std::fs::read(cache.rom(game).unwrap()).unwrap())
    };
    scratch.write("wheels/ale_py-0.12.1-cp311.whl", wheel(Cache::games().map(rom)));
    scratch.write(
        "pip.sh",
        format!("PATH=/usr/bin:/bin\n[ \"$1\" = --version ] && exit\n{download}\n"),
    );
    // Copied by another process, since a file that this one has open for writing cannot be run.
    succeeds(
        scratch
            .program("sh")
            .args(["-c", "mkdir bin; { echo '#!/bin/sh'; cat pip.sh; } > bin/pip3"]),
    );
    std::fs::set_permissions(scratch.path("bin/pip3"), PermissionsExt::from_mode(0o755)).unwrap();
    scratch
}

pub fn on(machine: &Scratch, line: &str) -> Command {
    let mut command = machine.command(line);
    command.env("PATH", machine.path("bin")).env("ONLOOKER_CACHE", machine.path("cache"));
    command
}

const SERVE: &str = "echo download >> ../../log; cp ../../wheels/*.whl .";

#[test]
fn two_setups_at_once_download_once_and_state_the_terms() {
    let machine = machine(&format!("sleep 0.3; {SERVE}"));
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                let printed = succeeds(&mut on(&machine, "setup")).stdout;
                assert!(
                    ["stable-retro", "GPL", "copyright"].iter().all(|word| printed.contains(word))
                );
            });
        }
    });
    assert_eq!(machine.text("log").lines().count(), 2, "one download for each wheel");
    machine.write("cache/roms/pong.bin", "rotten");
    succeeds(&mut on(&machine, "record pong -o out.olr --player random --frames 5"));
    assert_eq!(machine.bytes("cache/roms/pong.bin").len(), 2048);
}

#[test]
fn a_killed_setup_leaves_nothing_in_the_way() {
    let machine = machine(&format!(
        "[ -e ../../begun ] || {{ echo half > a.whl; touch ../../begun; exec sleep 2; }}\n{SERVE}"
    ));
    let mut child = on(&machine, "setup").stderr(Stdio::null()).spawn().unwrap();
    eventually("the download", || machine.path("begun").exists().then_some(()));
    child.kill().unwrap();
    child.wait().unwrap();
    succeeds(&mut on(&machine, "setup"));
    let mut left: Vec<_> =
        machine.path("cache").read_dir().unwrap().map(|e| e.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, ["cores", "roms", "setup.lock"]);
}

#[test]
fn uv_will_do_for_pip_and_so_will_a_pip_that_demands_a_virtual_environment() {
    let machine = machine(&format!("[ $PIP_REQUIRE_VIRTUALENV = false ] || exit 3; {SERVE}"));
    std::fs::rename(machine.path("bin/pip3"), machine.path("bin/uv")).unwrap();
    let script = machine.text("bin/uv").replace("PATH=", "shift 3; PATH=");
    machine.write("pip.sh", script);
    succeeds(machine.program("sh").args(["-c", "cat pip.sh > bin/uv"]));
    succeeds(on(&machine, "setup").env("PIP_REQUIRE_VIRTUALENV", "true"));
}

#[test]
fn no_network_no_pip_and_a_wrong_wheel_are_each_explained() {
    let machine = machine("exit 1");
    fails(&mut on(&machine, "setup"), &["ale-py", "network", "--wheels"]);
    std::fs::remove_file(machine.path("bin/pip3")).unwrap();
    fails(&mut on(&machine, "setup"), &["pip was not found", "--wheels"]);
    let good = machine.bytes(CORE_WHEEL);
    let name = cache().stella().unwrap().file_name().unwrap().display().to_string();
    machine
        .write(CORE_WHEEL, wheel([(format!("stable_retro/cores/{name}"), b"not a core".to_vec())]));
    fails(&mut on(&machine, "setup --wheels wheels"), &["stable_retro-1.0.1", "another hash"]);
    assert!(!machine.path("cache/cores").exists());
    machine.write(CORE_WHEEL, good);
    succeeds(&mut on(&machine, "setup --wheels wheels"));
}
