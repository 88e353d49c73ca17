use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::Error;

/// The largest text file that is read.
pub const MAX_BYTES: u64 = 256 << 20;

/// Reads and decodes a text file of at most [`MAX_BYTES`].
pub fn read_text(path: &Path) -> Result<String, Error> {
    let fail = |problem: String| Error::new(&path.display().to_string(), None, problem);
    let unreadable = |cause| fail(format!("cannot read it: {cause}; check the path"));
    let too_large = || fail(format!("it is over the limit of {} MB; split it", MAX_BYTES >> 20));
    let file = std::fs::File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > MAX_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    // A pipe has no length to check beforehand.
    if file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > MAX_BYTES {
        return Err(too_large());
    }
    let text = decode(&bytes);
    if text.contains('\0') {
        return Err(fail("it is not a text file; save it as plain text or CSV".to_owned()));
    }
    Ok(text)
}

/// Text from UTF-8, UTF-16 or Windows-1252, with no byte-order mark and `\n` ending its lines.
pub fn decode(bytes: &[u8]) -> String {
    let start = &bytes[..bytes.len().min(512)];
    let mostly_zero = |first: usize| {
        start.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count() > start.len() / 4
    };
    let text = match (Encoding::for_bom(bytes), std::str::from_utf8(bytes)) {
        (Some((encoding, _)), _) => encoding.decode(bytes).0,
        _ if mostly_zero(1) => UTF_16LE.decode(bytes).0,
        _ if mostly_zero(0) => UTF_16BE.decode(bytes).0,
        (None, Ok(text)) => text.into(),
        (None, Err(_)) => WINDOWS_1252.decode(bytes).0,
    };
    // Files joined end to end keep a mark each, and DOS ends a file with Ctrl-Z.
    if text.contains(['\r', '\u{feff}', '\u{1a}']) {
        text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{feff}', '\u{1a}'], "")
    } else {
        text.into_owned()
    }
}
