//! Help, completions and `bench`.

use crate::support::{Scratch, succeeds};

/// The commands that a help text lists.
fn listed(help: &str) -> Vec<&str> {
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let entries = lines.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    entries
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect()
}

#[test]
fn every_command_s_help_has_an_example_of_it() {
    let (scratch, mut pending, mut seen) = (Scratch::new(), vec![String::new()], 0);
    while let Some(command) = pending.pop() {
        let help = scratch.ok(&format!("{command} --help")).stdout;
        let examples = help.split_once("\nExample").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("onlooker{command} ")), "{command} has no example");
        pending.extend(listed(&help).iter().map(|name| format!("{command} {name}")));
        seen += 1;
    }
    assert!(seen > 15);
}

#[test]
fn bash_completes_a_flag() {
    let scratch = Scratch::new();
    scratch.write("onlooker.bash", scratch.ok("completions bash").stdout);
    let ask = "source onlooker.bash; COMP_WORDS=(onlooker record --pla); COMP_CWORD=2; \
               _onlooker onlooker --pla record; echo ${COMPREPLY[@]}";
    assert_eq!(succeeds(scratch.program("bash").args(["-c", ask])).stdout, "--player\n");
}

#[test]
fn bench_gives_the_keys_that_programs_rely_on() {
    let figures = Scratch::new().json("bench --quick --json");
    let keys = [
        "difference_fps",
        "track_file_fps",
        "record_fps",
        "bare_core_fps",
        "sgng_inputs_per_s",
        "learn_rules_s",
        "imitate_learn_s",
        "em_steps_per_s",
    ];
    for key in keys {
        assert!(figures[key].as_f64().is_some_and(|figure| figure > 0.0), "{key}: {figures}");
    }
}
