//! Any text as LaTeX that pdfLaTeX compiles with no package.

use unicode_normalization::UnicodeNormalization;

/// The Latin letters that TeX's default fonts lack.
const MISSING: &str = "ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų";
/// From α to ω.
const GREEK: &str = "\\alpha \\beta \\gamma \\delta \\epsilon \\zeta \\eta \\theta \\iota \\kappa \
    \\lambda \\mu \\nu \\xi o \\pi \\rho \\varsigma \\sigma \\tau \\upsilon \\phi \\chi \\psi \\omega";

pub fn escape(text: &str) -> String {
    // A row's first `[` or `*` would be read as an argument of the line break before it.
    let mut latex = String::from(if text.trim_start().starts_with(['[', '*']) { "{}" } else { "" });
    for letter in text.nfc() {
        match letter {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => latex.extend(['\\', letter]),
            '\\' => latex.push_str("\\textbackslash{}"),
            '~' => latex.push_str("\\textasciitilde{}"),
            '^' => latex.push_str("\\textasciicircum{}"),
            '<' => latex.push_str("\\textless{}"),
            '>' => latex.push_str("\\textgreater{}"),
            '|' => latex.push_str("\\textbar{}"),
            '"' | '`' => {
                latex += &format!("\\texttt{{\\symbol{{{}}}}}", if letter == '"' { 34 } else { 18 })
            }
            '±' => latex.push_str("$\\pm$"),
            '×' => latex.push_str("$\\times$"),
            '–' => latex.push_str("--"),
            '-' if latex.ends_with('-') => latex.push_str("{}-"),
            'α'..='ω' => {
                let name = GREEK.split(' ').nth(letter as usize - 'α' as usize);
                latex += &format!("${}$", name.expect("every letter has a name"));
            }
            _ if letter.is_control() || letter.is_whitespace() => latex.push(' '),
            ' '..='~' | '‘' | '’' | '“' | '”' | '—' => latex.push(letter),
            'À'..='ž' if !MISSING.contains(letter) => latex.push(letter),
            // XeLaTeX and LuaLaTeX show the letter, and pdfLaTeX its number.
            _ => {
                let number = u32::from(letter);
                latex +=
                    &format!("\\ifdefined\\Umathchar{{}}{letter}\\else[U+{number:04X}]\\fi{{}}");
            }
        }
    }
    latex
}
