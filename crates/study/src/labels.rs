//! The names of participants and conditions, which people type in more ways than one.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use unicode_normalization::UnicodeNormalization;

/// The same for labels that differ only in case, spaces or Unicode form.
pub fn key(label: &str) -> String {
    let plain = String::from_iter(label.nfkc()).to_lowercase();
    Vec::from_iter(plain.split_whitespace()).join(" ")
}

pub fn shown(label: &str) -> &str {
    if label.is_empty() { "(unnamed)" } else { label }
}

/// The known labels in a list with commas between them. A label may hold commas too.
pub fn find_all(list: &str, known: &BTreeSet<&str>) -> Result<Vec<String>> {
    let (mut parts, mut found) = (&Vec::from_iter(list.split(','))[..], Vec::new());
    while !parts.is_empty() {
        let label_of = |count: usize| {
            let wanted = key(&parts[..count].join(","));
            Some((count, *known.iter().find(|label| key(label) == wanted)?))
        };
        let Some((count, label)) = (1..=parts.len()).rev().find_map(label_of) else {
            bail!("no session is of {:?}; choose from {known:?}", parts[0].trim());
        };
        found.push(label.to_owned());
        parts = &parts[count..];
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_list_may_hold_names_with_commas_in_any_case_and_form() {
        let known = ["Smith, J.", "Smith", "Zoë", "007", "7"].into();
        let found = super::find_all("smith, J.,ZOE\u{308}, Smith,007", &known).unwrap();
        assert_eq!(found, ["Smith, J.", "Zoë", "Smith", "007"]);
        assert!(super::find_all("Smith,07", &known).is_err());
    }
}
