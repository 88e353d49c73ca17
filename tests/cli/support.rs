//! A scratch folder in which to run the binary.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const BINARY: &str = env!("CARGO_BIN_EXE_onlooker");

/// What a run printed.
#[derive(Debug)]
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// Copies the bundled recordings in as `1.olr` to `4.olr`.
    pub fn with_samples(self) -> Self {
        for number in 1..=4 {
            let sample = project(&format!("recordings/pong-scripted-{number}.olr"));
            std::fs::copy(sample, self.path(&format!("{number}.olr"))).unwrap();
        }
        self
    }

    /// Another program, run in this folder with no display.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.env("ONLOOKER_CONFIG", self.path("no-config.toml"));
        command
    }

    /// The binary, with the words of `line` as its arguments.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(line.split_whitespace());
        command
    }

    /// Runs a line that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> Printed {
        succeeds(&mut self.command(line))
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(line).stdout).unwrap()
    }

    /// Runs a line that must fail cleanly, with each of `words` in its message.
    #[track_caller]
    pub fn fails(&self, line: &str, words: &[&str]) -> Printed {
        fails(&mut self.command(line), words)
    }
}

fn run(command: &mut Command) -> (Option<i32>, Printed) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    (output.status.code(), Printed { stdout: text(&output.stdout), stderr: text(&output.stderr) })
}

#[track_caller]
pub fn succeeds(command: &mut Command) -> Printed {
    let (code, printed) = run(command);
    assert_eq!(code, Some(0), "{command:?}\n{}", printed.stderr);
    printed
}

#[track_caller]
pub fn fails(command: &mut Command, words: &[&str]) -> Printed {
    let (code, printed) = run(command);
    assert!(matches!(code, Some(1 | 2)), "{command:?} gave {code:?}\n{}", printed.stderr);
    for word in words {
        assert!(printed.stderr.contains(word), "{command:?} lacks {word:?} in\n{}", printed.stderr);
    }
    printed
}

/// A file of the repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file of the public data. Tests that use it are ignored unless asked for.
pub fn data(path: &str) -> PathBuf {
    let folder = std::env::var_os("ONLOOKER_DATA").expect("set ONLOOKER_DATA to the data folder");
    project("").join(folder).join(path)
}

/// The core of `cores/test-core`, which cargo builds beside this program.
pub fn test_core() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(format!(
        "{}onlooker_test_core{}",
        std::env::consts::DLL_PREFIX,
        std::env::consts::DLL_SUFFIX
    ))
}
