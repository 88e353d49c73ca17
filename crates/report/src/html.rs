//! Text and files as HTML holds them.

use base64::Engine;

/// Stands in the head of every page, so that a program can tell its own pages from others.
pub const GENERATOR_TAG: &str = r#"<meta name="generator" content="Onlooker">"#;

/// Text as it must be written inside an HTML element or a quoted attribute.
pub fn escape_html(text: &str) -> String {
    html_escape::encode_quoted_attribute(text).into_owned()
}

/// A PNG, GIF or SVG file as a URL that holds it.
pub fn data_url(file: &[u8]) -> String {
    let (format, base64) = encode(file);
    format!("data:image/{format};base64,{base64}")
}

pub fn encode(file: &[u8]) -> (&'static str, String) {
    let format = match file {
        [b'G', b'I', b'F', ..] => "gif",
        [0x89, b'P', b'N', b'G', ..] => "png",
        _ => "svg+xml",
    };
    (format, base64::engine::general_purpose::STANDARD.encode(file))
}
