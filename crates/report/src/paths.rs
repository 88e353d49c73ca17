//! Files' names for what is shared, where an absolute path would give away a user's name.

use std::path::{Path, PathBuf};

/// A relative path as it is. Of any other, the shortest end that tells it from `others`.
pub fn shared_name(path: &Path, others: &[PathBuf]) -> String {
    if path.is_relative() && !path.starts_with("..") {
        return path.display().to_string();
    }
    let parts = Vec::from_iter(path.iter().filter(|part| *part != "/"));
    let mut ends = (0..parts.len()).rev().map(|start| PathBuf::from_iter(&parts[start..]));
    let is_unique = |end: &PathBuf| {
        others.iter().all(|other| other == path || other == end || !other.ends_with(end))
    };
    ends.find(is_unique).unwrap_or_else(|| parts.iter().collect()).display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_only_the_folders_that_tell_it_apart() {
        let all =
            ["/home/me/a/1.olr", "/home/me/b/1.olr", "/data/2.olr", "c/3.olr"].map(PathBuf::from);
        let names = all.each_ref().map(|path| shared_name(path, &all));
        assert_eq!(names, ["a/1.olr", "b/1.olr", "2.olr", "c/3.olr"]);
    }
}
