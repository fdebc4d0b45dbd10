//! Turns the trials into named checks. Each fault fails one check, and those that it gets in the way of are skipped.

use indexmap::IndexMap;

use super::finding::{CheckResult, Finding};
use super::formats::ReadFormats;
use super::trials::{CHAT_WORD, FILE_WORD, NOT_OFFERED, Trial, Trials, Tried};
use crate::chat::{ChatAnswer, DecoderResult, Inspection, ShownTurn, SignIn, Stopping};
use crate::model::{Failure, Outcome, Part, Sent, Site};

const COMPOSER: &[Part] = &[Part::Editor, Part::Send, Part::UserTurn, Part::UserText];
const ANSWER: &[Part] =
    &[Part::Exchange, Part::AssistantTurn, Part::Answer, Part::Finished, Part::Busy, Part::Reasoning];
const CODE: &[Part] = &[Part::CodeBlock, Part::CodeLanguage, Part::CodeText, Part::CodeLine];
const UPLOAD: &[Part] = &[Part::FileInput, Part::Attachment];

pub fn of(trials: &Trials, site: &Site) -> IndexMap<String, Finding> {
    let pages = || trials.all().map(|trial| &trial.page);
    let fixed = [
        ("sign_in", sign_in(trials)),
        ("multi_line_prompt", multi_line(trials).with_parts(COMPOSER, pages())),
        ("answer", answer(trials).with_parts(ANSWER, pages())),
        ("code", code(trials).with_parts(CODE, page_of(&trials.formats))),
        ("table", formats(trials, ReadFormats::check_table)),
        ("formula", formats(trials, ReadFormats::check_formula)),
        ("follow_up", follow_up(trials)),
        ("upload", upload(trials).with_parts(UPLOAD, page_of(&trials.upload))),
        ("stop", stop(trials, site).with_parts(&[Part::Stop], pages())),
        ("models", models(trials, site).with_parts(&[Part::Model], pages())),
    ];
    let modes = trials.modes.iter().map(|(name, tried)| {
        (format!("mode_{name}"), mode(trials, site, name, tried).with_parts(&[Part::Sources], page_of(tried)))
    });
    let fixed = fixed.into_iter().map(|(name, finding)| (name.to_owned(), finding));
    fixed.chain(modes).chain([("decoder".into(), decoder(trials, site))]).collect()
}

fn page_of(tried: &Tried) -> Option<&Inspection> {
    tried.as_ref().ok().map(|trial| &trial.page)
}

fn failure_of(tried: &Tried) -> Option<&Failure> {
    tried.as_ref().ok()?.result.as_ref().err()
}

fn needs_sign_in(failure: &Failure) -> bool {
    matches!(failure.outcome, Outcome::SignedOut | Outcome::Challenge)
}

/// `judge` gets the answer, if there was one. `summary` is for a failure that is this check's own.
fn answered(
    trials: &Trials,
    tried: &Tried,
    summary: &str,
    judge: impl FnOnce(&ChatAnswer) -> Finding,
) -> Finding {
    match tried {
        Err(why) => Finding::skip(*why),
        Ok(Trial { result: Ok(answer), .. }) => judge(answer),
        Ok(Trial { result: Err(failure), .. }) => failed(trials, failure, summary),
    }
}

fn failed(trials: &Trials, failure: &Failure, summary: &str) -> Finding {
    let is_like_the_first = failure_of(&trials.multi_line).is_some_and(|first| {
        let is_unsent = first.sent == Sent::No && failure.sent == Sent::No;
        !std::ptr::eq(first, failure) && is_unsent && first.outcome == failure.outcome
    });
    match failure.outcome {
        _ if needs_sign_in(failure) => Finding::skip("the site asked for a sign-in or a human check"),
        _ if is_like_the_first => Finding::skip("this prompt could not be sent either"),
        Outcome::Refused => Finding::skip("the model declined").because_of(failure),
        Outcome::NeedsPerson => Finding::skip("the site asked you something first").because_of(failure),
        Outcome::RateLimited => {
            Finding::fail("the account reached a limit, so try later").because_of(failure)
        }
        _ => Finding::fail(summary).because_of(failure),
    }
}

fn sign_in(trials: &Trials) -> Finding {
    let failures = trials.all().filter_map(|trial| trial.result.as_ref().err());
    if let Some(failure) =
        trials.readiness.as_ref().err().into_iter().chain(failures).find(|it| needs_sign_in(it))
    {
        return Finding::fail("the site asks for a sign-in or a human check").because_of(failure);
    }
    match &trials.readiness {
        Err(failure) if failure.element.is_some() => Finding::skip("the page shows no editor"),
        Err(failure) => Finding::fail("the site's page did not open").because_of(failure),
        Ok(readiness) => match readiness.sign_in {
            SignIn::SignedIn => Finding::pass("signed in"),
            SignIn::SignedOut => Finding::fail("the page shows that nobody is signed in"),
            SignIn::Guest => Finding::skip("not signed in, so the test ran as a guest"),
            SignIn::Unknown => Finding::skip("the page gives no sign of whether you are signed in"),
        },
    }
}

fn multi_line(trials: &Trials) -> Finding {
    if let Some(failure) = trials.readiness.as_ref().err().filter(|failure| failure.element.is_some()) {
        return Finding::fail("no editor was found").because_of(failure);
    }
    let is_own = |failure: &&Failure| {
        failure.sent == Sent::No || failure.element.is_some_and(|part| COMPOSER.contains(&part))
    };
    match (&trials.multi_line, failure_of(&trials.multi_line).filter(is_own)) {
        (Err(why), _) => Finding::skip(*why),
        (_, Some(failure)) => failed(trials, failure, "the prompt was not sent, or not found in the chat"),
        (Ok(_), None) => Finding::pass("the editor held every line intact, and the prompt was sent"),
    }
}

fn answer(trials: &Trials) -> Finding {
    let first_two = || [&trials.multi_line, &trials.formats].into_iter().flatten();
    let is_own = |failure: &&Failure| {
        let is_first = failure_of(&trials.multi_line) == Some(*failure);
        let is_another_check = |part| (is_first && COMPOSER.contains(&part)) || CODE.contains(&part);
        let is_a_format = !is_first && failure.outcome == Outcome::Incomplete && misreads_a_format(trials);
        failure.sent != Sent::No && !failure.element.is_some_and(is_another_check) && !is_a_format
    };
    if let Some(failure) = first_two().filter_map(|trial| trial.result.as_ref().err()).find(is_own) {
        return failed(trials, failure, "the answer was not read whole");
    }
    let answers: Vec<_> =
        trials.all().filter_map(|trial| Some((trial.result.as_ref().ok()?, &trial.page))).collect();
    if answers.is_empty() {
        return Finding::skip("no prompt was answered");
    }
    if answers.iter().any(|(answer, page)| answer.healed && page.healed.is_empty()) {
        return Finding::fail(
            "no selector or request of the provider's showed the end, which had to be healed",
        );
    }
    let mut summary = String::from("each answer was found and read");
    if answers.iter().any(|(answer, _)| answer.settled) {
        summary += "; the site gives no sign of the end";
    }
    if answers.iter().all(|(_, page)| page.missed_send_request) {
        summary += "; no request matched `send_requests`";
    }
    Finding::pass(summary)
}

fn formats(trials: &Trials, check: fn(&ReadFormats, &ShownTurn) -> Finding) -> Finding {
    let trial = match &trials.formats {
        Ok(trial) => trial,
        Err(why) => return Finding::skip(*why),
    };
    let judged = |markdown: &str| check(&ReadFormats::of(markdown), &trial.page.shown);
    match &trial.result {
        Ok(answer) => judged(&answer.markdown),
        Err(failure) if failure.sent == Sent::No => failed(trials, failure, "the prompt was not sent"),
        // The site finished, so the text that was read can still be compared.
        Err(failure) if failure.outcome == Outcome::Incomplete || is_about_code(failure) => {
            judged(failure.partial.as_deref().unwrap_or_default())
        }
        Err(_) => Finding::skip("the answer was not read"),
    }
}

fn misreads_a_format(trials: &Trials) -> bool {
    let checks = [ReadFormats::check_code, ReadFormats::check_table, ReadFormats::check_formula];
    checks.into_iter().any(|check| formats(trials, check).result == CheckResult::Fail)
}

fn is_about_code(failure: &Failure) -> bool {
    failure.element.is_some_and(|part| CODE.contains(&part))
}

fn code(trials: &Trials) -> Finding {
    match failure_of(&trials.formats).filter(|failure| is_about_code(failure)) {
        Some(failure) => Finding::fail("the code block was not read whole").because_of(failure),
        None => formats(trials, ReadFormats::check_code),
    }
}

fn mentions(answer: &ChatAnswer, word: &str) -> bool {
    answer.markdown.to_lowercase().contains(word)
}

fn follow_up(trials: &Trials) -> Finding {
    answered(trials, &trials.follow_up, "the follow-up was not answered in the first chat", |answer| {
        Finding::pass(match mentions(answer, CHAT_WORD) {
            true => "answered in the first chat, and the model recalled it",
            false => "answered in the first chat, though the model did not recall its code word",
        })
    })
}

fn upload(trials: &Trials) -> Finding {
    if trials.is_generic && failure_of(&trials.upload).is_some_and(|it| it.element == Some(Part::FileInput)) {
        return Finding::skip("the page has no file input");
    }
    answered(trials, &trials.upload, "the file was not attached and sent", |answer| {
        Finding::pass(match mentions(answer, FILE_WORD) {
            true => "the site took the file, and the model read it",
            false => "the site took the file, though the model did not quote it",
        })
    })
}

fn stop(trials: &Trials, site: &Site) -> Finding {
    const TOO_QUICK: &str = "the answer ended before Stop could be pressed";
    let page = page_of(&trials.stop);
    let mut layouts =
        site.layouts.iter().filter(|layout| page.is_some_and(|page| page.layout == layout.name));
    let knows_stop = layouts.any(|layout| layout.selectors.contains_key(&Part::Stop));
    match page.and_then(|page| page.stopping) {
        Some(Stopping { was_pressed: true, went_on: false }) => Finding::pass("the site stopped writing"),
        Some(Stopping { was_pressed: true, went_on: true }) => {
            Finding::fail("the site went on after Stop was pressed")
        }
        Some(Stopping { went_on: false, .. }) => Finding::skip(TOO_QUICK),
        Some(_) if knows_stop => Finding::fail("no stop control was found while the site was writing"),
        Some(_) => Finding::skip("the provider has no `stop`, and no stop control was found"),
        None => answered(trials, &trials.stop, "there was no answer to stop", |_| Finding::skip(TOO_QUICK)),
    }
}

fn models(trials: &Trials, site: &Site) -> Finding {
    let models = match &trials.controls {
        _ if !site.pickers.iter().any(|picker| picker.holds_models()) => {
            return Finding::skip("the provider has no list of models");
        }
        None => return Finding::skip("the site's page did not open"),
        Some(Err(failure)) if needs_sign_in(failure) => return Finding::skip("nobody is signed in"),
        Some(Err(failure)) => return Finding::fail("the list could not be read").because_of(failure),
        Some(Ok(controls)) => &controls.models,
    };
    let listed = format!("{} choices were listed", models.len());
    let names = Vec::from_iter(models.iter().map(|model| model.option.name.as_str())).join(", ");
    match &trials.other_model {
        _ if models.is_empty() => Finding::fail("the page shows no list of models"),
        Err(why) => Finding::pass(format!("{listed}, and none was tried since {why}")).with_private(names),
        tried => answered(trials, tried, &format!("{listed}, but another could not be used"), |_| {
            Finding::pass(format!("{listed}, and another was chosen for one prompt")).with_private(names)
        }),
    }
}

fn mode(trials: &Trials, site: &Site, name: &str, tried: &Tried) -> Finding {
    // Only its own page can tell whether a mode with an address is on offer.
    let has_address = site.modes.get(name).is_some_and(|mode| mode.url.is_some());
    if has_address && failure_of(tried).is_some_and(|failure| failure.outcome == Outcome::ModelUnavailable) {
        return Finding::skip(NOT_OFFERED);
    }
    answered(trials, tried, "no answer came in this mode", |_| {
        Finding::pass("the page showed it as on at the send, and the answer was read")
    })
}

fn decoder(trials: &Trials, site: &Site) -> Finding {
    let results: Vec<_> =
        trials.all().filter_map(|trial| Some(&trial.result.as_ref().ok()?.decoder)).collect();
    let count = |wanted: DecoderResult| results.iter().filter(|result| ***result == wanted).count();
    let of_all = |count| format!("{count} of {} answers", results.len());
    let crash = results.iter().find_map(|result| match result {
        DecoderResult::Failed(why) => Some(why.clone()),
        _ => None,
    });
    match (crash, count(DecoderResult::Disagreed), count(DecoderResult::Agreed)) {
        _ if site.decoded_requests.is_empty() => Finding::skip("the provider has no decoder"),
        _ if results.is_empty() => Finding::skip("no prompt was answered"),
        (Some(why), ..) => Finding::fail("the decoder crashed, or fell behind").with_private(why),
        (_, 0, 0) if trials.readiness.as_ref().is_ok_and(|it| it.sign_in == SignIn::Guest) => {
            Finding::skip("the decoder does not know the format in which a guest is answered")
        }
        (_, 0, 0) => Finding::fail("the decoder saw no response in a format that it knows"),
        (_, 0, agreed) => Finding::pass(format!("it agreed with the page on {}", of_all(agreed))),
        (_, disagreed, _) => Finding::fail(format!("it disagreed with the page on {}", of_all(disagreed))),
    }
}
