//! Tells a question that a site asks before slow work, such as research, from the result of that work.

use serde_json::Value;

use crate::chat::bookmark::{Bookmark, Observer};
use crate::chat::page::ChatPage;
use crate::chat::request::ChatAnswer;
use crate::chat::stages::open::confirm_chat;
use crate::model::{Failure, Outcome};

/// A few questions, or the outline of a plan, fit in this. A report does not.
const LONGEST_QUESTION_CHARS: usize = 2500;

/// Fails with `needs_person` if the answer is such a question.
pub fn check(mut answer: ChatAnswer) -> Result<ChatAnswer, Failure> {
    let has_outputs = !answer.outputs.saved.is_empty() || answer.outputs.unread.is_some();
    let has_result = has_outputs || !answer.sources.is_empty();
    if answer.bookmark.setup.awaits_result && !has_result && is_question(&answer.markdown) {
        let failure = Failure::new(Outcome::NeedsPerson, "the site has a question before it starts");
        return Err(Failure { partial: Some(answer.markdown), ..failure });
    }
    answer.bookmark.setup.awaits_result = false;
    Ok(answer)
}

/// Puts on record that the chat waits for the person, if that is what `failure` says.
pub fn note_question(bookmark: &mut Bookmark, failure: &Failure, observer: &dyn Observer) {
    if failure.outcome == Outcome::NeedsPerson && bookmark.setup.awaits_result {
        bookmark.setup.has_asked = true;
        observer.sent(bookmark);
    }
}

/// If the person has replied on the site, the result comes in their turn, so the bookmark moves on to that.
pub async fn follow_persons_reply(
    page: &mut ChatPage,
    bookmark: &mut Bookmark,
    observer: &dyn Observer,
) -> Result<(), Failure> {
    // A chat that does not show our turn is reported when that turn is looked for.
    if bookmark.setup.has_asked
        && confirm_chat(page, bookmark).await.is_ok()
        && let Some(mark) = page.call::<Option<Value>>("markNextTurn", bookmark.mark.clone()).await?
    {
        (bookmark.mark, bookmark.setup.has_asked) = (mark, false);
        observer.sent(bookmark);
    }
    Ok(())
}

/// A heading may be a question too, and an address may hold a question mark.
fn is_question(markdown: &str) -> bool {
    let prose = markdown.lines().filter(|line| !line.starts_with('#'));
    let asks =
        |word: &str| word.contains(['？', '؟']) || word.trim_end_matches(['*', '_', ')', '"']).ends_with('?');
    markdown.chars().count() <= LONGEST_QUESTION_CHARS && prose.flat_map(str::split_whitespace).any(asks)
}

#[test]
fn a_short_text_that_asks_something_is_a_question() {
    assert!(is_question("To begin:\n\n1. **Which years?**\n2. Which coast? I will then start."));
    assert!(is_question("请问您关注哪个时期？确认后我就开始。"));
    assert!(!is_question("# Why do tides turn?\n\nSee https://a.test/?q=1 for the data."));
    assert!(!is_question(&format!("{} Want more?", "A finding. ".repeat(300))));
}
