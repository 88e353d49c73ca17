//! Text that stands as a string inside a TOML document.

use toml::Spanned;

/// The line of the document on which a string's text begins.
pub(crate) fn first_line(document: &str, string: &Spanned<String>) -> usize {
    let (before, rest) = document.split_at_checked(string.span().start).unwrap_or_default();
    // TOML drops a line break that directly follows the opening quotes.
    let dropped = rest.trim_start_matches(['"', '\'']).starts_with(['\r', '\n']);
    1 + before.matches('\n').count() + usize::from(dropped)
}
