//! Finds the status marker in a worker's reply, and takes it out.

use role_kit::sections::after_label;
use role_kit::text::{Fences, head, is_decoration, without_leader};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkerStatus {
    Done,
    DoneWithConcerns,
    NeedsContext,
    Blocked,
}

impl WorkerStatus {
    /// The longer of two that start alike comes first.
    const ALL: [Self; 4] = [Self::DoneWithConcerns, Self::Done, Self::NeedsContext, Self::Blocked];

    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "DONE",
            Self::DoneWithConcerns => "DONE_WITH_CONCERNS",
            Self::NeedsContext => "NEEDS_CONTEXT",
            Self::Blocked => "BLOCKED",
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Marked {
    pub status: WorkerStatus,
    pub detail: String,
    pub answer: String,
}

const LABEL: &str = "Status|Final status|State|状态";
/// A small model may say the instructions back.
const PLACEHOLDERS: [&str; 3] = ["your doubts`", "your question`", "the cause`"];
/// How far from the end a closing marker and its detail may start.
const CLOSING_BYTES: usize = 8 << 10;

/// The marker that opens or closes `reply`. Two that disagree are as good as none.
pub fn read(reply: &str) -> Option<Marked> {
    let reply = reply.trim();
    match (opening(reply), closing(reply)) {
        (Some(first), Some(last)) if first.status != last.status => None,
        (Some(_), Some(last)) => Some(match opening(&last.answer) {
            Some(first) => Marked { answer: first.answer, ..last },
            None => last,
        }),
        (first, last) => first.or(last),
    }
}

fn opening(reply: &str) -> Option<Marked> {
    let (line, rest) = reply.split_once('\n').unwrap_or((reply, ""));
    let (status, said) = marker_at(line)?;
    let (detail, answer) = match status {
        WorkerStatus::Done => ("", format!("{said}\n{rest}")),
        _ if said.is_empty() => {
            let (paragraph, rest) = rest.trim().split_once("\n\n").unwrap_or((rest, ""));
            (paragraph, rest.into())
        }
        _ => (said, rest.into()),
    };
    Some(Marked { status, detail: detail.trim().into(), answer: answer.trim().into() })
}

fn closing(reply: &str) -> Option<Marked> {
    let mut fences = Fences::default();
    let mut found: Vec<(usize, WorkerStatus, &str, &str)> = Vec::new();
    let mut end = 0;
    for line in reply.split_inclusive('\n') {
        let start = end;
        end += line.len();
        if fences.is_code(line) || reply.len() - end > CLOSING_BYTES {
            continue;
        }
        let after = reply[end..].trim();
        let at_start = marker_at(line).filter(|_| start > 0).map(|marker| (0, marker));
        if let Some((offset, (status, said))) =
            at_start.or_else(|| after_sentence(line).filter(|_| after.is_empty()))
        {
            found.push((start + offset, status, said, after));
        }
    }
    let &(start, status, said, after) = found.last()?;
    // A DONE with more than a closing courtesy after it is part of the work, such as a column of a board.
    let is_content = status == WorkerStatus::Done && (after.contains('\n') || without_leader(after) != after);
    if is_content || found.iter().any(|(_, other, ..)| *other != status) {
        return None;
    }
    let detail = format!("{said}\n{}", if status == WorkerStatus::Done { "" } else { after });
    let farewell = if status == WorkerStatus::Done { after } else { "" };
    let answer = format!("{}\n\n{farewell}", without_tail(&reply[..start]));
    Some(Marked { status, detail: detail.trim().into(), answer: answer.trim().into() })
}

/// Without the rule or the `Status` heading that led up to the marker.
fn without_tail(mut answer: &str) -> &str {
    loop {
        answer = answer.trim_end();
        let (before, last) = answer.rsplit_once('\n').unwrap_or(("", answer));
        if !["---", "* * *", "***"].contains(&last) && after_label(last, LABEL) != Some("") {
            return answer;
        }
        answer = before;
    }
}

/// "It is Paris. DONE"
fn after_sentence(line: &str) -> Option<(usize, (WorkerStatus, &str))> {
    let from = line.ceil_char_boundary(line.len().saturating_sub(CLOSING_BYTES));
    let ends = line[from..]
        .match_indices(['.', '!', '?', '。', '！', '？'])
        .map(|(at, mark)| from + at + mark.len());
    let is_quoted = line.trim_start().starts_with('>');
    ends.filter(|_| !is_quoted).find_map(|at| Some((at, marker_at(&line[at..])?)))
}

/// The marker that `line` starts with, and what follows it.
fn marker_at(line: &str) -> Option<(WorkerStatus, &str)> {
    if line.trim_start().starts_with('>') {
        return None;
    }
    let labelled = after_label(line, LABEL);
    let text =
        without_leader(labelled.unwrap_or(line)).trim_start_matches(|letter: char| !letter.is_alphanumeric());
    WorkerStatus::ALL.into_iter().find_map(|status| {
        // Without a label, "Done" is only a word.
        let rest = after_name(text, status.name(), labelled.is_some())?;
        let next = rest.trim_start_matches(is_decoration);
        let said = next.strip_prefix([':', '：', '-', '—', '–', '.', '。', '!']);
        let is_bare = !head(next, 16).contains(char::is_alphanumeric)
            && next.len() <= 16
            && !next.contains(['?', '？']);
        let said = if is_bare { "" } else { said? };
        let said = said.strip_prefix("**").unwrap_or(said).trim();
        if PLACEHOLDERS.iter().any(|placeholder| said.starts_with(placeholder)) {
            return None;
        }
        let unpaired = ["**", "`"].into_iter().find(|mark| said.matches(mark).count() % 2 == 1);
        Some((status, unpaired.and_then(|mark| said.strip_suffix(mark)).unwrap_or(said)))
    })
}

fn after_name<'a>(text: &'a str, name: &str, any_case: bool) -> Option<&'a str> {
    name.split('_').try_fold(text, |rest, word| {
        let rest = rest.trim_start_matches(['\\', '_', ' ']);
        let start = rest.get(..word.len())?;
        (start == word || (any_case && start.eq_ignore_ascii_case(word))).then(|| &rest[word.len()..])
    })
}

#[cfg(test)]
mod tests {
    use super::WorkerStatus::*;
    use super::*;

    #[test]
    fn markers_are_read_first_or_last_in_any_dress() {
        let replies = [
            ("Paris\n\nDONE", Done, "", "Paris"),
            ("**DONE**\n\nParis", Done, "", "Paris"),
            ("DONE: Paris", Done, "", "Paris"),
            ("DONE\nParis\nDONE", Done, "", "Paris"),
            ("It is Paris. DONE", Done, "", "It is Paris."),
            ("Paris\n\n---\n\n## Status\n\n`DONE`", Done, "", "Paris"),
            ("Paris\n**Status:** done ✅", Done, "", "Paris"),
            ("Paris\n**DONE\\_WITH\\_CONCERNS: no source**", DoneWithConcerns, "no source", "Paris"),
            ("DONE_WITH_CONCERNS: no source\nParis", DoneWithConcerns, "no source", "Paris"),
            ("巴黎\n状态：**NEEDS_CONTEXT**：哪一年？", NeedsContext, "哪一年？", "巴黎"),
            ("So far.\nNEEDS_CONTEXT:\n- year?\n- place?", NeedsContext, "- year?\n- place?", "So far."),
            ("BLOCKED：没有权限", Blocked, "没有权限", ""),
        ];
        for (reply, status, detail, answer) in replies {
            assert_eq!(
                read(reply),
                Some(Marked { status, detail: detail.into(), answer: answer.into() }),
                "{reply}"
            );
        }
    }

    #[test]
    fn a_word_in_the_work_is_no_marker() {
        let replies = [
            "The job is not DONE",
            "Done is better than perfect.",
            "DONE deals are rare",
            "Run it:\n```\nDONE\n```",
            "You said:\n> DONE",
            "Board\n## DONE\n- a\n- b",
            "DONE\nParis\nBLOCKED: no map",
            "Pick one:\n- BLOCKED: cause\n- DONE",
        ];
        for reply in replies {
            assert_eq!(read(reply), None, "{reply}");
        }
    }
}
