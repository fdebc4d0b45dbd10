//! A change to one file, as bytes, and its unified diff.

use std::hash::Hash;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

const CONTEXT_LINES: usize = 3;
/// Comparing two unrelated large files could take minutes. After this the diff is longer, and still right.
const COMPARISON_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq)]
pub struct FileChange {
    pub path: String,
    /// None for a file that is created.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
}

pub fn compare<T: Eq + Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        old,
        new,
        Some(Instant::now() + COMPARISON_TIMEOUT),
    )
}

/// As git counts them: only `\n` ends a line.
fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n').collect()
}

impl FileChange {
    pub fn changes_nothing(&self) -> bool {
        self.old.as_ref() == Some(&self.new)
    }

    /// How many lines are added, and how many removed.
    pub fn line_counts(&self) -> (usize, usize) {
        let operations = compare(&lines(self.old.as_deref().unwrap_or_default()), &lines(&self.new));
        let changed = || operations.iter().filter(|operation| operation.tag() != DiffTag::Equal);
        (
            changed().map(|part| part.new_range().len()).sum(),
            changed().map(|part| part.old_range().len()).sum(),
        )
    }

    /// A patch in git's form for the file at `path`. It is bytes, since `git apply` must find the file's own.
    pub fn patch(&self, path: &str) -> Vec<u8> {
        let (old, new) = (lines(self.old.as_deref().unwrap_or_default()), lines(&self.new));
        let mut header = format!("diff --git a/{path} b/{path}\n");
        // A tab marks the end of a name that has spaces.
        let end = if path.contains(' ') { "\t" } else { "" };
        header += &match self.old {
            Some(_) => format!("--- a/{path}{end}\n+++ b/{path}{end}\n"),
            None if new.is_empty() => "new file mode 100644\n".into(),
            None => format!("new file mode 100644\n--- /dev/null\n+++ b/{path}{end}\n"),
        };
        let mut patch = header.into_bytes();
        // How far the new file's line numbers are ahead of the old one's.
        let mut shift = 0;
        for hunk in similar::group_diff_ops(compare(&old, &new), CONTEXT_LINES) {
            let old_ranges = || hunk.iter().map(DiffOp::old_range).filter(|range| !range.is_empty());
            let start = old_ranges().next().map_or(0, |range| range.start);
            let old_count: usize = old_ranges().map(|range| range.len()).sum();
            let new_count: usize = hunk.iter().map(|operation| operation.new_range().len()).sum();
            let range = |start: usize, count: usize| format!("{},{count}", start + usize::from(count > 0));
            let new_range = range(start.saturating_add_signed(shift), new_count);
            patch.extend(format!("@@ -{} +{new_range} @@\n", range(start, old_count)).bytes());
            shift += new_count.cast_signed() - old_count.cast_signed();
            for operation in &hunk {
                if operation.tag() == DiffTag::Equal {
                    push_lines(&mut patch, b' ', &old[operation.old_range()]);
                } else {
                    push_lines(&mut patch, b'-', &old[operation.old_range()]);
                    push_lines(&mut patch, b'+', &new[operation.new_range()]);
                }
            }
        }
        patch
    }
}

fn push_lines(patch: &mut Vec<u8>, sign: u8, lines: &[&[u8]]) {
    for line in lines {
        patch.push(sign);
        patch.extend(*line);
        if !line.ends_with(b"\n") {
            patch.extend(b"\n\\ No newline at end of file\n");
        }
    }
}
