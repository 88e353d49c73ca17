//! Runs the target that `FUZZ_TARGET` names under libFuzzer. `scripts/fuzz` builds and starts it.
#![no_main]

use std::sync::LazyLock;

use onlooker_fuzz::{Target, targets};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    targets().find(|target| target.name == name).unwrap_or_else(|| {
        targets().for_each(|target| println!("{}", target.name));
        std::process::exit(i32::from(!name.is_empty()))
    })
});

/// Puts the seeds into the corpus, which is the last argument.
fn sow() {
    let seeds = (TARGET.seeds)();
    let corpus = std::path::PathBuf::from(std::env::args_os().next_back().unwrap_or_default());
    for (number, seed) in seeds.iter().enumerate().filter(|_| corpus.is_dir()) {
        std::fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: sow(), |bytes: &[u8]| {
    (TARGET.read)(bytes);
});
