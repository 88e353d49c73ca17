//! SHA-256 in hexadecimal, by which cores, ROMs and inputs are named.

use std::fs::File;
use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};

pub fn of_bytes(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

pub fn of_stream(mut stream: impl io::Read) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut stream, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

/// The SHA-256 of a file, or of a folder's files end to end in order of name.
pub fn of_path(path: &Path) -> io::Result<String> {
    let mut files = vec![path.to_owned()];
    if path.is_dir() {
        files = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
        files.retain(|file| file.is_file());
        files.sort();
    }
    let mut hasher = Sha256::new();
    for file in files {
        io::copy(&mut File::open(file)?, &mut hasher)?;
    }
    Ok(format!("{:x}", hasher.finalize()))
}
