//! Rules as text that a designer can edit and load again.

mod brief;
mod facts;
mod phrases;
mod reader;
mod shorthand;
mod terms;
mod tokens;
mod words;

use std::fmt;

pub use brief::BriefLine;
use onlooker_scene::Role;
pub use reader::Text;
use terms::WAYS;
pub(crate) use tokens::name;
pub(crate) use words::toward;

use crate::language::{GAME, Rules};

pub(crate) const MOST_KINDS: usize = 192;
pub(crate) const MOST_RULES: usize = 2000;
/// In the order of `Side::ALL`.
const EDGES: [&str; 4] = ["left", "right", "top", "bottom"];
/// Along each axis.
const SPANS: [&str; 2] = ["left and right", "up and down"];

impl Rules {
    /// A key to the lines, as TOML comments.
    pub const LEGEND: &str = "\
# Edit, add or delete the lines under `rules`. For each question (an object's move in x, whether it
# vanishes, what it scores) the first rule that holds decides. y grows downward.
#   if ball is above me by 3 or more and my y is at least 40 then move up 2
#   when I am touching player then, 50% of the time, vanish and score 5
#   otherwise keep going in x
# The lines that `explain` prints may be pasted in too, and go above a kind's other rules:
#   when it reaches the bottom at 200: it vanishes; a life is lost
# The tables after the rules hold the game's looks, and the evidence that `explain` shows.
";

    /// The game and each kind, with its rules in order and in words. Each has its own name, and
    /// then the tracker's, which for the game is empty.
    pub fn sentences(&self) -> impl Iterator<Item = ([&str; 2], Vec<String>)> {
        self.characters.iter().map(|known| {
            (
                [&known.name[..], &known.kind],
                known.rules.iter().map(|rule| self.rule_in_words(rule)).collect(),
            )
        })
    }

    /// How the game starts and ends, in words.
    pub fn course(&self) -> Vec<String> {
        let [main, _] = facts::of_course(&self.course);
        main
    }

    /// The dial of one of [`Self::sentences`] in words, if it has one.
    pub fn dial(&self, character: usize) -> Option<String> {
        self.characters[character].dial.as_ref().map(facts::dial)
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for group in &self.groups {
            let members = group.members.iter().map(|member| name(&self.characters[*member].name));
            writeln!(
                out,
                "group {} is {}",
                name(&group.name),
                Vec::from_iter(members).join(" or ")
            )?;
        }
        for (at, (known, (_, rules))) in self.characters.iter().zip(self.sentences()).enumerate() {
            let role = if known.role == Role::Moving { "object" } else { "display" };
            let kind = (known.kind != known.name).then(|| format!(" is {}", name(&known.kind)));
            let going = known.heading.map(|way| format!(" going {}", WAYS[way.index()]));
            let heading = format!(
                "\n{role} {}{}{}",
                name(&known.name),
                kind.unwrap_or_default(),
                going.unwrap_or_default()
            );
            let (heading, facts) = match at {
                GAME => ("the game".into(), facts::of_course(&self.course).concat()),
                _ => (heading, facts::of_kind(self, known)),
            };
            writeln!(out, "{heading}")?;
            facts.iter().chain(&rules).try_for_each(|line| writeln!(out, "  {line}"))?;
        }
        Ok(())
    }
}
