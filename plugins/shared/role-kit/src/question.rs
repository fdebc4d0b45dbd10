//! Recognises a reply that asks the user for more, and does none of the work.

use crate::text::{has_any, without_leader};

/// A longer reply has done some of the work, however it starts.
const LONGEST_REPLY_CHARS: usize = 2000;
/// So much prose can stand around the questions: a greeting, a reason, and a promise to go on.
const MOST_OTHER_CHARS: usize = 400;

/// These open a request for more, with or without a question mark.
const REQUESTS: &str = "could you clarify|can you clarify|please clarify|could you please clarify|\
    can you please clarify|clarifying question|need some clarification|need to clarify|i need more information|\
    i need a bit more|i need a little more|i need a few details|i need more details|i need some more|i need to know|\
    i'll need to know|i'll need a bit more|请先告诉我|请先确认|请先提供|请补充|请澄清|我需要更多|我需要先了解|我需要了解|\
    想先确认|需要先确认|需要确认几|想确认几";
/// These do so only if a question follows.
const OPENINGS: &str = "before i |before we |before starting|before proceeding|could you |can you |would you like|\
    do you want|do you mean|did you mean|are you looking for|should i |a few questions|a couple of questions|\
    quick question|two questions|to make sure i|just to confirm|just to clarify|to clarify|to get started|\
    开始之前|开始前|请问|能否|您是指|你是指|您希望|你希望|为了更好|为了更准确";
const PREAMBLES: &str = "happy to|glad to|love to|i can help|i can do|sure|certainly|of course|great|thanks|thank you|\
    okay|got it|好的|当然|可以|没问题|很乐意";
const GOES_AHEAD: &str =
    "i'll assume|i will assume|i've assumed|i assumed|assuming |in the meantime|meanwhile|我先假设|先按|暂按";

pub fn only_asks(reply: &str) -> bool {
    if reply.chars().nth(LONGEST_REPLY_CHARS).is_some() || reply.contains("```") {
        return false;
    }
    let text = reply.to_lowercase().replace('’', "'").replace(['*', '_'], "");
    let is_question = |sentence: &str| sentence.contains(['?', '？']);
    let is_item = |line: &str| without_leader(line) != line.trim();
    let lines = || text.lines().filter(|line| !line.trim().is_empty());
    // A list of questions with no opening of its own is what somebody asked for.
    let opening = lines().take_while(|line| !is_item(line)).flat_map(sentences).find(|sentence| {
        has_any(sentence, REQUESTS) || has_any(sentence, OPENINGS) || !has_any(sentence, PREAMBLES)
    });
    // A question in quotation marks is being translated or discussed.
    let opening = opening.and_then(|sentence| sentence.split(['"', '“', '「']).next()).unwrap_or_default();
    let asks = has_any(opening, REQUESTS) || (has_any(opening, OPENINGS) && is_question(&text));
    let prose = lines().filter(|line| !is_item(line)).flat_map(sentences);
    let other_chars: usize =
        prose.filter(|sentence| !is_question(sentence)).map(|text| text.chars().count()).sum();
    asks && other_chars <= MOST_OTHER_CHARS && !has_any(&text, GOES_AHEAD)
}

fn sentences(line: &str) -> impl Iterator<Item = &str> {
    line.split_inclusive(['.', '!', '?', '。', '！', '？']).filter(|sentence| !sentence.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::only_asks;

    #[test]
    fn a_request_for_more_is_recognised() {
        let replies = [
            "Before I start, could you clarify which market you mean?",
            "Before I start, could you clarify…",
            "I'd be happy to help! To get started, a few questions:\n\n1. Who reads it?\n2. How long?\n\nOnce I know, I'll write it.",
            "I need more information about the audience.",
            "Do you mean the 2023 or the 2024 figures?",
            "好的！在开始之前，请问报告的读者是谁？",
        ];
        for reply in replies {
            assert!(only_asks(reply), "{reply}");
        }
    }

    #[test]
    fn an_answer_may_hold_questions() {
        let replies = [
            "Use SQLite. Would you like an example?",
            "1. Can you describe your last job?\n2. Why us?",
            "Could you clarify the year? Assuming 2024, the total is 12.",
            "It means \"Could you clarify?\"",
            "Why did it fail? The index was missing.",
            "Before I start: the total is 12.",
        ];
        for reply in replies {
            assert!(!only_asks(reply), "{reply}");
        }
    }
}
