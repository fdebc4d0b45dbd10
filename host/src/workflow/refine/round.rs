//! One round: a draft is written, checked and reviewed.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Deserialize;

use super::check::{CheckRequest, Overlay, check};
use super::earlier_release::{self, EarlierSteps};
use super::publication::{self, Publication, Unpublished};
use super::result::{JudgedBy, RefineResult, RoundVerdict};
use super::revision::{CreatorReply, Reviser};
use super::spec::{Spec, listing};
use super::{RefineJob, ReviewSubject, Target, run_folder};
use crate::engine::{Run, RunError, StepResult, StepSpec};

/// Why a round came to no verdict.
pub enum Interruption {
    NoAnswer(String),
    /// There is no caller to run the check, or it could not, for this reason.
    NoCheck(Option<String>),
    RunError(RunError),
}

impl From<RunError> for Interruption {
    fn from(error: RunError) -> Self {
        Self::RunError(error)
    }
}

/// What a round has once its draft is made.
enum Drafted {
    Ready(CheckRequest),
    /// The draft is not worth a check or a review.
    Judged(RoundVerdict),
}

/// What the loop carries from round to round.
pub struct Rounds<'a> {
    job: &'a RefineJob,
    run: &'a Run,
    reviser: Reviser<'a>,
    earlier: EarlierSteps,
    /// The draft is as an earlier release made it, and its review must be asked for as it was then.
    is_adopted: bool,
    pub result: RefineResult,
    /// What the creator is to fix next.
    pub notes: Option<String>,
    /// What the creator asked in the last round.
    creators_question: Option<String>,
    has_new_decision: bool,
    reply_is_partial: bool,
    /// The step that holds the creator's chat.
    chat: Option<String>,
    authors: Vec<String>,
    reviewer: Option<String>,
}

impl<'a> Rounds<'a> {
    pub fn new(job: &'a RefineJob, run: &'a Run) -> Result<Self, RunError> {
        let (paths, earlier) = earlier_release::migrate(job, run)?;
        Ok(Self {
            job,
            run,
            reviser: Reviser::new(run, Spec::new(job, paths)),
            earlier,
            is_adopted: false,
            result: RefineResult::default(),
            notes: None,
            creators_question: None,
            has_new_decision: false,
            reply_is_partial: false,
            chat: None,
            authors: Vec::new(),
            reviewer: None,
        })
    }

    /// The reviewer has not seen a creator's question, and would not understand the answer alone.
    pub fn add_decision(&mut self, reply: String) {
        self.reviser.spec.decisions.push(match self.creators_question.take() {
            Some(question) => format!("The user was asked:\n{question}\n\nThe user's answer:\n{reply}"),
            None => reply,
        });
        self.has_new_decision = true;
    }

    pub async fn next(&mut self) -> Result<RoundVerdict, Interruption> {
        let round = self.result.rounds.len() as u32 + 1;
        self.result.begin(round - 1);
        let drafted = match &self.job.review_only {
            Some(subject) => self.read_subject(subject, round)?,
            None => self.create(round).await?,
        };
        let (drafts, verdict) = match drafted {
            Drafted::Ready(request) => (self.result.artifacts.clone(), self.judge(round, &request).await?),
            Drafted::Judged(verdict) => (Vec::new(), verdict),
        };
        self.result.record(drafts, self.reply_is_partial, &verdict);
        Ok(verdict)
    }

    /// After a reply, the person may have changed what is under review.
    fn read_subject(&mut self, subject: &ReviewSubject, round: u32) -> Result<Drafted, RunError> {
        let read_again = || Ok(subject.read_again().map_err(|error| error.message));
        let read = if round == 1 {
            Ok(subject.draft.clone())
        } else {
            self.run.once(&format!("read-{round}"), read_again)?
        };
        self.result.artifacts = vec![subject.path.clone()];
        Ok(match read {
            Ok(draft) => {
                self.reviser.copy.draft = draft;
                Drafted::Ready(CheckRequest { draft: subject.path.clone(), overlay: None })
            }
            Err(escalation) => Drafted::Judged(RoundVerdict::for_person(JudgedBy::Review, escalation)),
        })
    }

    async fn create(&mut self, round: u32) -> Result<Drafted, Interruption> {
        if std::mem::take(&mut self.has_new_decision) && !self.earlier.has(&format!("create-{round}")) {
            self.reviser.normalize_paths();
            let dropped = self.reviser.read_files_again().await?;
            self.notes = Some(self.notes.take().into_iter().chain(dropped).collect::<Vec<_>>().join("\n\n"));
        }
        let (id, step) = self.ask_creator(round).await?;
        let reply = CreatorReply::deserialize(&step.parsed).unwrap_or_default();
        let whole_files = reply.files.iter().filter(|file| file.text.is_some()).count();
        self.reply_is_partial = true;
        let for_person =
            |escalation| Ok(Drafted::Judged(RoundVerdict::for_person(JudgedBy::Creator, escalation)));
        let no_file = || for_person("The creator gave no file.".into());
        if reply.files.is_empty() && reply.withdrawn.is_empty() && !reply.no_change {
            self.creators_question.clone_from(&reply.question);
            return match (reply.missing, reply.question) {
                (Some(file), _) => {
                    for_person(format!("The creator needs a file that it was not given: {file}"))
                }
                (None, Some(question)) => for_person(format!("The creator asks: {question}")),
                (None, None) => no_file(),
            };
        }
        self.is_adopted = self.earlier.built_on(round, &id, step.answer.as_deref());
        let verdict = if self.is_adopted {
            self.reviser.adopt(reply.files).await?
        } else {
            self.reviser.normalize_paths();
            self.reviser.apply(reply).await?
        };
        self.reply_is_partial = whole_files != self.reviser.copy.draft.files.len();
        match verdict {
            Some(verdict) if verdict.judged_by == JudgedBy::Names => Ok(Drafted::Judged(verdict)),
            // The files that were sound can be looked at while the run waits.
            Some(verdict) => self.save_draft(round).map(|_| Ok(Drafted::Judged(verdict)))?,
            None => self.save_draft(round)?.map_or_else(no_file, |request| Ok(Drafted::Ready(request))),
        }
    }

    /// In the creator's own chat if that still works, or else in a new one that is given the last draft.
    async fn ask_creator(&mut self, round: u32) -> Result<(String, StepResult), Interruption> {
        let (mut id, anew) = (format!("create-{round}"), format!("create-{round}-anew"));
        let unsent = listing(&std::mem::take(&mut self.reviser.unsent));
        let mut result = None;
        if let Some(chat) = &self.chat {
            // A resume must not go back to a chat that was already given up.
            if self.run.recorded(&anew)?.is_none() {
                let notes = self.notes.as_ref().map(|notes| match unsent.is_empty() {
                    true => notes.clone(),
                    false => format!("{notes}\n\nThis is the current text:\n\n{unsent}"),
                });
                let step = self.create_step(&id, notes.as_ref()).follows(chat);
                result = Some(self.run.step(step).await?).filter(|result| result.answer.is_some());
            }
            id = if result.is_some() { id } else { anew };
        }
        let result = match result {
            Some(result) => result,
            None if round == 1 => self.run.step(self.create_step(&id, None)).await?,
            None => {
                let Reviser { spec, copy, .. } = &self.reviser;
                let draft =
                    if self.earlier.has(&id) { copy.draft.clone() } else { spec.as_in_prompts(&copy.draft) };
                self.run
                    .step(self.create_step(&id, self.notes.as_ref()).field("draft", draft.plain()))
                    .await?
            }
        };
        if let Some(reason) = &result.reason {
            return Err(Interruption::NoAnswer(format!("the creator gave no draft ({reason})")));
        }
        self.authors.extend(result.provider.clone());
        self.chat = Some(id.clone());
        Ok((id, result))
    }

    fn create_step(&self, id: &str, notes: Option<&String>) -> StepSpec {
        let Reviser { spec, copy, .. } = &self.reviser;
        let step = notes.into_iter().fold(spec.create_step(id), |step, notes| step.field("notes", notes));
        let seen =
            copy.originals.iter().filter(|(_, original)| !original.text.is_empty()).map(|(path, _)| &**path);
        if self.earlier.has(id) { step } else { spec.allow_edits(step, copy.draft.paths().chain(seen)) }
    }

    /// Saves the draft with its real secrets, and in the encodings in which it would be written. None if it is empty.
    fn save_draft(&mut self, round: u32) -> Result<Option<CheckRequest>, RunError> {
        let Reviser { spec, copy, .. } = &self.reviser;
        let changes = copy.changes(&|text| self.run.unmask(text));
        let folder = self.run.folder().join("drafts").join(format!("{round}-{}", self.draft_hash()));
        let saved = run_folder::save_draft(&folder, &changes)
            .and_then(|()| run_folder::save_changes(self.run.folder(), &changes, &spec.paths));
        self.result.changes =
            saved.with_context(|| format!("cannot save a draft in {}", folder.display()))?;
        self.result.artifacts = self.paths_in(&folder);
        let paths: Vec<String> = copy.draft.paths().map(str::to_owned).collect();
        let draft = self.job.file_name().map_or_else(|| folder.clone(), |name| folder.join(name));
        let overlay =
            self.job.out.as_ref().map(|target| Overlay { from: folder, to: target.folder.clone(), paths });
        Ok((!changes.is_empty()).then_some(CheckRequest { draft, overlay }))
    }

    fn draft_hash(&self) -> String {
        self.reviser.copy.unmasked(&|text| self.run.unmask(text)).hash()
    }

    fn paths_in(&self, folder: &Path) -> Vec<PathBuf> {
        self.reviser.copy.draft.paths().map(|path| folder.join(path).components().collect()).collect()
    }

    async fn judge(&mut self, round: u32, request: &CheckRequest) -> Result<RoundVerdict, Interruption> {
        let key = format!("{round}-{}", self.draft_hash());
        if self.job.check
            && let Some(failure) = check(self.run, &format!("check-{key}"), request).await?
        {
            return Ok(failure);
        }
        let step = self.review_step(round, &key)?.depends_on(&self.chat);
        let step = self.authors.iter().fold(step, |step, author| step.avoid(author));
        let result =
            self.run.step(self.reviewer.iter().fold(step, |step, provider| step.prefer(provider))).await?;
        if let Some(reason) = &result.reason {
            return Err(Interruption::NoAnswer(format!("the draft got no review ({reason})")));
        }
        self.reviewer = result.provider;
        Ok(RoundVerdict::deserialize(&result.parsed).unwrap_or_default())
    }

    fn review_step(&self, round: u32, key: &str) -> Result<StepSpec, RunError> {
        let (Reviser { spec, copy, .. }, id) = (&self.reviser, format!("review-{round}"));
        if self.is_adopted {
            return Ok(spec.review_step(&id, copy.draft.numbered()));
        }
        let step = spec.review_step(&id, spec.as_in_prompts(&copy.draft).numbered());
        if !copy.draft.paths().any(|path| copy.originals.contains_key(path)) {
            return Ok(step);
        }
        // A diff can come out differently on a replay, which would change the step's input.
        let diff: String = self.run.once(&format!("diff-{key}"), || Ok(copy.diff(&spec.paths)))?;
        let created = copy
            .draft
            .renamed(|path| (!copy.originals.contains_key(path)).then(|| spec.paths.in_prompt(path)));
        Ok(step.field("diff", diff).field("created", created.numbered()))
    }

    /// Writes `--out`, or says why not. `overwrites` counts the person's requests to do so regardless.
    pub fn publish(&mut self, overwrites: u32) -> Result<Option<Unpublished>, RunError> {
        let Some(target) = &self.job.out else { return Ok(None) };
        let (Reviser { spec, copy, .. }, folder) = (&self.reviser, self.run.folder());
        let key = format!("publish-{}-{}-{overwrites}", self.result.rounds.len(), self.draft_hash());
        let write = || {
            let outdated = copy.outdated_file().map(|path| Unpublished::Changed(target.folder.join(path)));
            let doubt = copy.doubts.values().next().cloned().map(Unpublished::Doubtful);
            if let Some(objection) = outdated.or(doubt).filter(|_| overwrites == 0) {
                return Err(objection);
            }
            let changes = copy.changes(&|text| self.run.unmask(text));
            publication::publish(folder, &key, &target.folder, changes, overwrites > 0)
                .map(|()| target.clone())
        };
        if let Err(objection) = self.run.once::<Result<Target, Unpublished>>(&key, || Ok(write()))? {
            return Ok(Some(objection));
        }
        let unreadable = "cannot read what the run published";
        if let Some(publication) = Publication::find(folder, &key).context(unreadable)? {
            let saved = publication
                .changes()
                .and_then(|changes| run_folder::save_changes(folder, &changes, &spec.paths));
            (self.result.changes, self.result.undone) = (saved.context(unreadable)?, publication.is_undone());
        }
        (self.result.artifacts, self.result.published) = (self.paths_in(&target.folder), true);
        Ok(None)
    }
}
