//! A reply that holds something which could not be read: what is kept of it, and taking it as it is.

use super::journal::Journal;
use super::outputs::{AnswerToJudge, lost_words};
use super::record::IncompleteAnswer;
use super::spec::StepSpec;
use crate::chat::ChatAnswer;
use crate::input::shell_word;
use crate::model::{Failure, Outcome, Sent, Trust};
use crate::plugin::{Judgement, Role};

/// Keeps all that was read, and returns the failure with its remedies. `unread` says what was not.
pub fn keep(journal: &Journal, provider: &str, answer: ChatAnswer, unread: &str) -> Failure {
    let lost = lost_words(&answer);
    let ChatAnswer { markdown, source, reasoning, sources, model, bookmark, healed, outputs, notes, .. } =
        answer;
    let (number, has_text) = (journal.pass.live.number, !markdown.trim().is_empty());
    let place = bookmark.url.as_ref().map(|url| format!("; it is at <{url}>")).unwrap_or_default();
    let mut detail = format!("{unread}{place}. `tabcouncil resume {number}` reads the chat again");
    journal.edit(|record| {
        let view = &mut record.view;
        if has_text {
            detail += &format!(", and with `--accept {}` takes the text as it is", shell_word(&view.id));
        }
        // An earlier site's text must not be taken for this one's.
        (view.partial, view.reasoning, view.sources) = (None, reasoning, sources);
        (view.model, view.healed, view.outputs) = (model, healed, outputs.saved);
        view.source = Some(source);
        record.incomplete = has_text.then(|| IncompleteAnswer {
            provider: provider.into(),
            chat: bookmark,
            documents_start: outputs.documents_start,
            lost,
            notes,
            is_accepted: false,
        });
    });
    if outputs.names_parts {
        detail += &format!(
            ". To pass over a part for good, add its selector to `exclude` in plugins/{provider}.toml"
        );
    }
    Failure { partial: Some(markdown), ..Failure::new(Outcome::Incomplete, detail).sent(Sent::Yes) }
}

/// Makes the partial text the step's answer, if the person has said so and its role agrees. Returns whether they had.
pub async fn take_if_accepted(journal: &Journal, spec: &StepSpec, role: Option<&Role>) -> bool {
    let (accepted, view) =
        journal.edit(|record| (record.incomplete.take_if(|answer| answer.is_accepted), record.view.clone()));
    let (Some(IncompleteAnswer { provider, chat, documents_start, lost, notes, .. }), Some(text)) =
        (accepted, view.partial)
    else {
        return false;
    };
    let earlier_answer = journal.edit(|record| record.sending(&provider)?.latest().earlier_answer.clone());
    let answer =
        AnswerToJudge { markdown: &text, outputs: &view.outputs, documents_start, lost, earlier_answer };
    let failure = match answer.judge(spec, role).await {
        Ok(Judgement::Accept(parsed)) => {
            journal.pass.engine.chats.release(&chat).await;
            journal.note("accepted as it is, though it may not be the whole reply".into());
            journal.edit(|record| {
                let view = &mut record.view;
                (view.answer, view.trust) = (view.partial.take(), Some(Trust::Degraded));
                view.notes.extend(notes);
                record.parsed = parsed;
                record.complete_answer(&provider, chat);
            });
            return true;
        }
        Ok(Judgement::AskAgain { reason, .. } | Judgement::Reject(reason)) => {
            Failure::new(Outcome::Rejected, reason)
        }
        Err(failure) => failure,
    };
    journal.log(journal.begin(&provider).await, failure.sent(Sent::Yes));
    true
}
