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

/// A Python with numpy, pandas, Pillow, stable-retro and ALE, installed under `target` on first use.
pub fn python() -> &'static Path {
    const PACKAGES: &str = "numpy pandas pillow python-xlib stable-retro==1.0.1 ale-py==0.12.1";
    static PYTHON: std::sync::LazyLock<PathBuf> = std::sync::LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let lock = std::fs::File::create(folder.join("python.lock")).unwrap();
        lock.lock().unwrap();
        let (python, stamp) = (folder.join("python/bin/python"), folder.join("python/packages"));
        if std::fs::read_to_string(&stamp).ok().as_deref() != Some(PACKAGES) {
            succeeds(
                Command::new("python3").args(["-m", "venv", "--clear"]).arg(folder.join("python")),
            );
            succeeds(
                Command::new(&python).args(["-m", "pip", "install"]).args(PACKAGES.split(' ')),
            );
            std::fs::write(stamp, PACKAGES).unwrap();
        }
        python
    });
    &PYTHON
}

impl Scratch {
    /// Runs a Python program here, with numpy as `np`, and gives what it printed.
    #[track_caller]
    pub fn python(&self, code: &str) -> String {
        succeeds(self.program(python()).args(["-c", &format!("import numpy as np\n{code}")])).stdout
    }

    /// Puts every table and figure of some folders through pdfLaTeX.
    #[track_caller]
    pub fn typeset(&self, folders: &[&str]) {
        let files = folders.iter().flat_map(|folder| self.path(folder).read_dir().unwrap());
        let parts = files.map(|file| file.unwrap().path()).filter_map(|path| {
            let command = match path.extension()?.to_str()? {
                "tex" => "input",
                "pdf" => "includegraphics",
                _ => return None,
            };
            Some(format!("\\{command}{{{}}}\n\n", path.display()))
        });
        let body = String::from_iter(parts);
        assert!(body.contains("\\input") && body.contains("\\includegraphics"), "{body}");
        let start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}";
        self.write("paper.tex", format!("{start}{body}\\end{{document}}"));
        succeeds(self.program("pdflatex").args([
            "-halt-on-error",
            "-no-shell-escape",
            "paper.tex",
        ]));
    }

    /// Every step of a recording.
    pub fn steps(&self, name: &str) -> Vec<onlooker_recording::Step> {
        let mut reader = onlooker_recording::Reader::open(&self.path(name)).unwrap();
        std::iter::from_fn(|| reader.next_step().unwrap().cloned()).collect()
    }
}

/// The installed core and ROMs. A test that needs them fails if they cannot be installed.
pub fn cache() -> onlooker_play::games::setup::Cache<'static> {
    onlooker_play::games::setup::Cache::new(&|_| {}).unwrap()
}

/// Waits for something that another process brings about. The limit only stops a hung test.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    for _ in 0..6000 {
        if let Some(found) = look() {
            return found;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("gave up waiting for {what}");
}

/// The frames that a recording holds so far.
pub fn frames_in(path: &Path) -> u64 {
    onlooker_recording::Reader::open(path).map_or(0, |reader| reader.frames())
}
