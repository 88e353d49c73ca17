//! Which keys do what, and the config file that changes it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use onlooker_files::table::{plain_name, read_text};
use onlooker_files::versioned::check_version;
use onlooker_scene::Buttons;
use toml::{Table, Value};

const VERSION: u64 = 1;

/// What a key can do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Control {
    Hold(Buttons),
    Pause,
}

const fn joypad(id: u16) -> Control {
    Control::Hold(Buttons(1 << id))
}

/// Each control's name in the config file, and its default keys.
const CONTROLS: [(&str, Control, &[&str]); 17] = [
    ("up", Control::Hold(Buttons::UP), &["Up", "W", "PadUp"]),
    ("down", Control::Hold(Buttons::DOWN), &["Down", "S", "PadDown"]),
    ("left", Control::Hold(Buttons::LEFT), &["Left", "A", "PadLeft"]),
    ("right", Control::Hold(Buttons::RIGHT), &["Right", "D", "PadRight"]),
    ("fire", Control::Hold(Buttons::FIRE), &["Space", "MouseLeft", "PadSouth"]),
    ("select", Control::Hold(Buttons::SELECT), &["F1", "PadSelect"]),
    ("reset", Control::Hold(Buttons::RESET), &["F2", "Enter", "PadStart"]),
    ("colour", joypad(14), &["F3"]),
    ("black_and_white", joypad(15), &["F4"]),
    ("left_difficulty_a", joypad(10), &["F5"]),
    ("left_difficulty_b", joypad(12), &["F6"]),
    ("right_difficulty_a", joypad(11), &["F7"]),
    ("right_difficulty_b", joypad(13), &["F8"]),
    ("a", joypad(8), &["PadEast"]),
    ("x", joypad(9), &["PadNorth"]),
    ("y", joypad(1), &["PadWest"]),
    ("pause", Control::Pause, &["P", "Pause"]),
];

/// Besides the letters, `Key0` to `Key9`, `NumPad0` to `NumPad9` and `F1` to `F12`.
const NAMED_KEYS: &str = "Up Down Left Right Space Enter Tab Backspace Delete Insert Home End \
    PageUp PageDown Pause Apostrophe Backquote Backslash Comma Equal LeftBracket Minus Period \
    RightBracket Semicolon Slash LeftShift RightShift LeftCtrl RightCtrl LeftAlt RightAlt NumPadEnter \
    MouseLeft PadUp PadDown PadLeft PadRight PadSouth PadEast PadNorth PadWest PadSelect PadStart";

/// Key names with their controls, in the order that hints list them.
pub struct Keymap(Vec<(String, Control)>);

impl Keymap {
    /// The defaults, changed by `file`, or else by the user's config file if there is one.
    pub fn load(file: Option<&Path>) -> Result<Self> {
        let usual = || Some(dirs::config_dir()?.join("onlooker/config.toml"));
        let users = std::env::var_os("ONLOOKER_CONFIG").map(PathBuf::from).or_else(usual);
        match file.or(users.as_deref().filter(|path| path.exists())) {
            Some(file) => {
                Self::parse(&read_text(file)?).with_context(|| file.display().to_string())
            }
            None => Self::parse(""),
        }
    }

    fn parse(text: &str) -> Result<Self> {
        let mut chosen: Vec<(String, Control)> = Vec::new();
        let mut remapped = Vec::new();
        for (section, value) in text.parse::<Table>()? {
            match (plain_name(&section).as_str(), value) {
                ("version", Value::Integer(version)) => {
                    check_version(version.try_into().ok(), VERSION)?;
                }
                ("keys", Value::Table(keys)) => {
                    for (name, keys) in keys {
                        let control = control_named(&name)?;
                        remapped.push(control);
                        for key in key_list(&keys).with_context(|| format!("`{name}`"))? {
                            let free =
                                chosen.iter().all(|(taken, by)| *taken != key || *by == control);
                            ensure!(free, "{key} is given to two controls; keep it for one");
                            chosen.push((key, control));
                        }
                    }
                }
                _ => bail!("`{section}` is not a setting; put keys under a line that says [keys]"),
            }
        }
        // A key that the user has taken loses its default use.
        for (_, control, keys) in CONTROLS.into_iter().filter(|entry| !remapped.contains(&entry.1))
        {
            for key in keys {
                if chosen.iter().all(|(taken, _)| taken != key) {
                    chosen.push(((*key).to_owned(), control));
                }
            }
        }
        Ok(Self(chosen))
    }

    pub fn control(&self, key: &str) -> Option<Control> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, control)| *control)
    }

    /// The first key of a control, to show as a hint.
    pub fn key(&self, control: Control) -> &str {
        self.0.iter().find(|(_, does)| *does == control).map_or("(none)", |(key, _)| key)
    }
}

fn control_named(name: &str) -> Result<Control> {
    let plain = plain_name(name).replace("color", "colour");
    let found = CONTROLS.iter().find(|entry| plain_name(entry.0) == plain);
    let names = || CONTROLS.map(|entry| entry.0).join(", ");
    Ok(found.with_context(|| format!("`{name}` is not a control; use {}", names()))?.1)
}

fn key_list(value: &Value) -> Result<Vec<String>> {
    match value {
        Value::String(key) => Ok(vec![key_named(key)?]),
        Value::Integer(digit) => Ok(vec![key_named(&digit.to_string())?]),
        Value::Array(keys) => Ok(keys.iter().map(key_list).collect::<Result<Vec<_>>>()?.concat()),
        _ => bail!("give a key in quotes, or a list of them such as [\"W\", \"Up\"]"),
    }
}

fn key_named(name: &str) -> Result<String> {
    let plain = match plain_name(name).as_str() {
        "return" => "enter".to_owned(),
        "spacebar" => "space".to_owned(),
        digit if digit.parse::<u8>().is_ok() => format!("key{digit}"),
        other => other.replace("arrow", ""),
    };
    let letters = ('A'..='Z').map(String::from);
    let digits = (0..10).flat_map(|digit| [format!("Key{digit}"), format!("NumPad{digit}")]);
    let mut all = letters
        .chain(digits)
        .chain((1..=12).map(|n| format!("F{n}")))
        .chain(NAMED_KEYS.split(' ').map(String::from));
    all.find(|key| key.to_lowercase() == plain).with_context(|| {
        format!("`{name}` is not a key; use a letter, a digit, F1 to F12, or one of: {NAMED_KEYS}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remapped_control_loses_its_defaults_and_takes_keys_from_others() {
        let keymap = Keymap::parse(include_str!("../../tests/fixtures/config-v1.toml")).unwrap();
        assert_eq!(keymap.control("W"), Some(Control::Hold(Buttons::FIRE)));
        assert_eq!(keymap.control("Key1"), Some(Control::Hold(Buttons::FIRE)));
        assert_eq!(keymap.control("Space"), Some(Control::Pause));
        assert_eq!(keymap.control("P"), None);
        assert_eq!(keymap.key(Control::Hold(Buttons::UP)), "Up");
    }

    #[test]
    fn mistakes_are_named() {
        for (text, word) in [
            ("[keys]\njump = 'A'", "`jump` is not a control"),
            ("[keys]\nfire = 'Banana'", "`Banana` is not a key"),
            ("[keys]\nfire = 'Q'\nup = 'q'", "Q is given to two"),
            ("fire = 'Q'", "[keys]"),
            ("version = 2", "newer than this Onlooker"),
            ("[keys]\nfire = Q", "line 2"),
        ] {
            let message = format!("{:#}", Keymap::parse(text).err().unwrap());
            assert!(message.contains(word), "{message}");
        }
    }
}
