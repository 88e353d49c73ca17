//! Numbers for reading.

/// The decimals that show three significant digits.
pub(crate) fn decimals(value: f64) -> usize {
    (2.0 - value.abs().log10().floor()).clamp(0.0, 12.0) as usize
}

/// Three significant digits or all the whole ones, and no trailing zeros.
pub fn format_number(value: f64) -> String {
    if !value.is_finite() {
        return "–".to_owned();
    } else if value == 0.0 {
        return "0".to_owned();
    } else if !(1e-5..1e9).contains(&value.abs()) {
        return format!("{value:.2e}").replace(".00e", "e");
    }
    let text = format!("{value:.*}", decimals(value));
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// A p-value as journals print it. One that is not a number is a dash.
pub fn format_p(p: f64) -> String {
    match p {
        ..0.001 => "<0.001".into(),
        0.001.. => format!("{p:.3}"),
        _ => "–".into(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_keep_three_digits() {
        let shown = [0.0006, 0.12345, 12.0, 16000.4, 1e-7, f64::NAN].map(super::format_number);
        assert_eq!(shown, ["0.0006", "0.123", "12", "16000", "1e-7", "–"]);
    }
}
