//! One round: a draft is written, checked and reviewed.

use std::path::PathBuf;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::draft::Draft;
use super::result::{Conclusion, Fault, Judge, RefineResult, Verdict};
use super::{RefineJob, Target};
use crate::engine::{Halt, Run, StepResult};
use crate::input::secrets::masks_in;
use crate::input::{TextFile, fenced};

/// What the host asks of the caller for `--check`.
#[derive(Debug, Serialize, Deserialize)]
pub struct CheckRequest {
    /// The draft's one file, or its folder.
    pub draft: PathBuf,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CheckOutcome {
    pub passed: bool,
    /// Such as "exit status: 1".
    pub status: String,
    pub output: String,
}

/// Why a round came to no verdict.
pub enum Pause {
    NoAnswer(String),
    NoChecker,
    Halt(Halt),
}

impl From<Halt> for Pause {
    fn from(halt: Halt) -> Self {
        Self::Halt(halt)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Created {
    files: Vec<TextFile>,
    missing: Option<String>,
}

/// What the loop carries from round to round.
pub struct Rounds<'a> {
    job: &'a RefineJob,
    run: &'a Run,
    pub result: RefineResult,
    pub target: Option<Target>,
    /// With its secrets put back.
    pub draft: Draft,
    /// The same as the creator wrote it, which is what sites are shown.
    masked: Draft,
    pub decisions: Vec<String>,
    /// What the creator is to mend next.
    pub notes: Option<String>,
    /// The step that holds the creator's chat.
    chat: Option<String>,
    authors: Vec<String>,
    reviewer: Option<String>,
}

impl<'a> Rounds<'a> {
    pub fn new(job: &'a RefineJob, run: &'a Run) -> Self {
        let (result, draft, masked, decisions, authors) = Default::default();
        Self {
            job,
            run,
            result,
            target: job.out.clone(),
            draft,
            masked,
            decisions,
            notes: None,
            chat: None,
            authors,
            reviewer: None,
        }
    }

    pub async fn next(&mut self) -> Result<Verdict, Pause> {
        let round = self.result.rounds.len() as u32 + 1;
        self.result.begin(round - 1);
        let prepared = match &self.job.review_only {
            Some(_) => self.reread(round)?,
            None => self.create(round).await?,
        };
        let (drafts, verdict) = match prepared {
            Ok(path) => (self.result.artifacts.clone(), self.judge(round, path).await?),
            Err(verdict) => (Vec::new(), *verdict),
        };
        self.result.record(drafts, &verdict);
        Ok(verdict)
    }

    /// After a reply, the person may have changed what is under review.
    fn reread(&mut self, round: u32) -> Result<Prepared, Halt> {
        let work = self.job.review_only.as_ref().context("nothing to review")?;
        let read = match round {
            1 => Ok(work.draft.clone()),
            _ => self
                .run
                .once(&format!("read-{round}"), || Ok(work.read_again().map_err(|error| error.message)))?,
        };
        self.result.artifacts = vec![work.path.clone()];
        Ok(match read {
            Ok(draft) => {
                (self.masked, self.draft) = (draft.clone(), draft);
                Ok(work.path.clone())
            }
            Err(escalation) => Err(Box::new(Verdict { escalation, ..Verdict::default() })),
        })
    }

    async fn create(&mut self, round: u32) -> Result<Prepared, Pause> {
        let created = Created::deserialize(&self.ask_creator(round).await?.parsed).unwrap_or_default();
        if created.files.is_empty() {
            let escalation = match created.missing {
                Some(file) => format!("The creator needs a file that it was not given: {file}"),
                None => "The creator gave no file.".into(),
            };
            return Ok(Err(Box::new(Verdict { judge: Judge::Creator, escalation, ..Verdict::default() })));
        }
        let unmasked =
            |file: &TextFile| TextFile { path: file.path.clone(), text: self.run.unmask(&file.text) };
        self.draft = Draft { files: created.files.iter().map(unmasked).collect() };
        self.masked = Draft { files: created.files };
        if let Some(mask) = self.altered_mask() {
            let fault =
                format!("{mask} stands for no value. Copy each masked value exactly as the spec has it.");
            return Ok(Err(Box::new(retry(Judge::Masks, fault.clone(), Some(fault)))));
        }
        if let Some(fault) = self.draft.bad_name() {
            return Ok(Err(Box::new(retry(Judge::Names, fault.clone(), Some(fault)))));
        }
        let folder = self.run.folder().join("drafts").join(format!("{round}-{}", self.draft.hash()));
        self.draft
            .save(&folder)
            .with_context(|| format!("cannot save a draft in {}", folder.display()))
            .map_err(Halt::from)?;
        self.result.artifacts = self.draft.paths_in(&folder);
        Ok(Ok(self.job.file_name().map_or_else(|| folder.clone(), |name| folder.join(name))))
    }

    /// A mask that could not be undone would be written in place of the person's secret.
    fn altered_mask(&self) -> Option<String> {
        let mut left = self.draft.files.iter().flat_map(|file| masks_in(&file.text)).map(|(_, mask)| mask);
        left.find(|mask| {
            !self.job.quotes(mask) && !self.decisions.iter().any(|decision| decision.contains(mask))
        })
    }

    /// In the creator's own chat if that still works, or else in a new one that is given the last draft.
    async fn ask_creator(&mut self, round: u32) -> Result<StepResult, Pause> {
        let step = |id: &str| {
            let step = self.job.create_step(id, &self.decisions);
            self.notes.iter().fold(step, |step, notes| step.field("notes", notes))
        };
        let (mut id, anew) = (format!("create-{round}"), format!("create-{round}-anew"));
        let mut result = None;
        if let Some(chat) = &self.chat {
            // A resume must not go back to a chat that was already given up.
            if self.run.recorded(&anew)?.is_none() {
                result = Some(self.run.step(step(&id).follows(chat)).await?)
                    .filter(|result| result.answer.is_some());
            }
            id = if result.is_some() { id } else { anew };
        }
        let result = match result {
            Some(result) => result,
            None if round == 1 => self.run.step(step(&id)).await?,
            None => self.run.step(step(&id).field("draft", self.masked.plain())).await?,
        };
        if let Some(reason) = &result.reason {
            return Err(Pause::NoAnswer(format!("the creator gave no draft ({reason})")));
        }
        self.authors.extend(result.provider.clone());
        self.chat = Some(id);
        Ok(result)
    }

    async fn judge(&mut self, round: u32, draft: PathBuf) -> Result<Verdict, Pause> {
        if self.job.check {
            let key = format!("check-{round}-{}", self.draft.hash());
            let outcome =
                self.run.ask_caller(&key, json!(CheckRequest { draft })).await?.ok_or(Pause::NoChecker)?;
            let outcome = CheckOutcome::deserialize(&outcome)
                .context("the caller's check gave no outcome")
                .map_err(Halt::from)?;
            if !outcome.passed {
                let notes = format!(
                    "The user's check failed ({}). Its output:\n{}",
                    outcome.status,
                    fenced(&outcome.output)
                );
                // A check that says nothing may be failing for a new reason.
                return Ok(retry(
                    Judge::Check,
                    notes,
                    Some(outcome.output).filter(|output| !output.trim().is_empty()),
                ));
            }
        }
        let step = self.job.review_step(&format!("review-{round}"), &self.decisions, self.masked.numbered());
        let step = self.authors.iter().fold(step.depends_on(&self.chat), |step, author| step.avoid(author));
        let result =
            self.run.step(self.reviewer.iter().fold(step, |step, provider| step.prefer(provider))).await?;
        if let Some(reason) = &result.reason {
            return Err(Pause::NoAnswer(format!("the draft got no review ({reason})")));
        }
        self.reviewer = result.provider;
        Ok(Verdict::deserialize(&result.parsed).unwrap_or_default())
    }
}

/// The path of a draft that can be judged, or the verdict on a round that has none.
type Prepared = Result<PathBuf, Box<Verdict>>;

fn retry(judge: Judge, notes: String, issue: Option<String>) -> Verdict {
    let issues = issue.into_iter().map(Fault::verbatim).collect();
    Verdict { judge, conclusion: Conclusion::Retry, notes, issues, ..Verdict::default() }
}
