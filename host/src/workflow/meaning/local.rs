//! Runs the installed model for one run, within limits. If it cannot, words decide.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tabcouncil_encoder::{Aligner, Encoder, Evidence, Probe, Tokens};

use super::opened::{self, Ready};
use super::{Judge, LAYERS, Matter, Probes, Question, shipped_probes};
use crate::engine::{Halt, Run};
use crate::local_model::REMEDY;

/// The most that is read on one matter in a run: about four seconds' work for two cores.
const TOKENS: usize = 6000;

/// Runs take turns, so that the host's memory does not grow with their number.
static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// How texts were compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    #[default]
    Words,
    /// By the model as well.
    Meaning,
}

impl Method {
    /// What a report says about it, if anything.
    pub fn caveat(method: Option<Self>) -> &'static str {
        match method {
            Some(Self::Words) => {
                "Compared by words alone. The local model misses less: see `tabcouncil model --help`."
            }
            Some(Self::Meaning) | None => "",
        }
    }
}

/// A run that is out of time does without.
pub fn has_model(run: &Run) -> bool {
    !run.is_out_of_time() && run.scope.settings.local_model.as_deref().is_some_and(Path::exists)
}

/// For a run that will want the model once its steps have answered.
pub fn ready_model(run: &Run) -> Option<Ready> {
    run.scope.settings.local_model.as_deref().filter(|_| has_model(run)).map(Ready::begin)
}

/// Does `work` off the runtime's threads, with the model if it `is_wanted` and installed. A model that fails is a warning.
pub async fn with_model<T: Send + 'static>(
    run: &Run,
    is_wanted: bool,
    work: impl Fn(Option<&dyn Judge>) -> T + Send + 'static,
) -> Result<(T, Method), Halt> {
    let folder = run.scope.settings.local_model.clone().filter(|_| is_wanted && has_model(run));
    let turn = match &folder {
        Some(_) => Some(run.unless_stopped(TURN.lock()).await?),
        None => None,
    };
    let task = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        let finished = folder.map(|folder| Local::new(folder)?.finish(&work));
        match finished.inspect(|_| crate::platform::return_free_memory()) {
            None => (work(None), Method::Words, Vec::new()),
            Some(Ok((done, warnings))) => (done, Method::Meaning, warnings),
            Some(Err(error)) => {
                let warning =
                    format!("the local model failed, so words alone were compared ({error:#}); {REMEDY}");
                (work(None), Method::Words, vec![warning])
            }
        }
    });
    let (done, method, warnings) = run.unless_stopped(task).await?.map_err(anyhow::Error::from)?;
    warnings.into_iter().for_each(|warning| run.warn(warning));
    Ok((done, method))
}

struct Local {
    folder: PathBuf,
    encoder: Arc<Encoder>,
    probes: Probes,
    tally: RefCell<Tally>,
}

#[derive(Default)]
struct Tally {
    spent: BTreeMap<Matter, usize>,
    unread: usize,
    fault: Option<anyhow::Error>,
    screen_fault: Option<anyhow::Error>,
}

impl Local {
    fn new(folder: PathBuf) -> Result<Self> {
        Ok(Self {
            encoder: opened::encoder(&folder)?,
            folder,
            probes: shipped_probes()?,
            tally: RefCell::default(),
        })
    }

    /// Gives warnings too, if not all was read as it should be.
    fn finish<T>(self, work: impl Fn(Option<&dyn Judge>) -> T) -> Result<(T, Vec<String>)> {
        let done = work(Some(&self));
        let Tally { unread, fault, screen_fault, .. } = self.tally.into_inner();
        let unread = (unread > 0).then(|| format!("there was too much for the local model to read, so words alone decided the {unread} least likely points"));
        let unscreened = screen_fault.map(|error| {
            format!("the screening model failed, so the larger one read alone ({error:#}); {REMEDY}")
        });
        fault.map_or(Ok((done, unscreened.into_iter().chain(unread).collect())), Err)
    }

    fn probe(&self, matter: Matter) -> Result<&Probe> {
        self.probes.get(&matter).context("a probe is missing")
    }

    fn screen_with(&self, aligner: &Aligner, questions: &[&Question]) -> Result<Vec<f32>> {
        let texts =
            Vec::from_iter(BTreeSet::from_iter(questions.iter().flat_map(|question| question.texts())));
        let readings = BTreeMap::from_iter(texts.iter().copied().zip(aligner.read(&texts)?));
        let probe = self.probe(Matter::Screen)?;
        let evidence =
            |question: &&Question| question.screening_evidence(question.texts().map(|text| &readings[text]));
        questions.iter().map(|question| checked(probe, &evidence(question))).collect()
    }

    fn read(&self, questions: &[&Question], scores: &mut [f32], tally: &mut Tally) -> Result<()> {
        let mut ranked = Vec::new();
        for (at, question) in questions.iter().enumerate() {
            let probe = self.probe(question.matter)?;
            ranked.push((probe.prior(&question.signs), at, probe));
        }
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        let mut tokens: Vec<Tokens> = Vec::new();
        ranked.retain(|(_, at, _)| {
            let (spent, old) = (tally.spent.entry(questions[*at].matter).or_default(), tokens.len());
            if *spent < TOKENS {
                tokens.extend(questions[*at].pairs.iter().map(|pair| self.encoder.tokens(pair)));
                *spent += tokens[old..].iter().map(Tokens::count).sum::<usize>();
            }
            tokens.len() > old
        });
        tally.unread += questions.len() - ranked.len();
        let states = self.encoder.encode(&tokens, LAYERS)?;
        let mut states = states.iter();
        for (_, at, probe) in ranked {
            let evidence = questions[at].evidence(states.by_ref().take(questions[at].pairs.len()));
            scores[at] = checked(probe, &evidence)?;
        }
        Ok(())
    }
}

fn checked(probe: &Probe, evidence: &Evidence) -> Result<f32> {
    probe.score(evidence).filter(|score| score.is_finite()).context("its output does not fit")
}

impl Judge for Local {
    fn score(&self, questions: &[&Question]) -> Vec<f32> {
        let mut scores: Vec<f32> = questions.iter().map(|question| question.score_by_words()).collect();
        let tally = &mut *self.tally.borrow_mut();
        if tally.fault.is_none() {
            tally.fault = self.read(questions, &mut scores, tally).err();
        }
        scores
    }

    fn screen(&self, questions: &[&Question]) -> Option<Vec<f32>> {
        let scores = opened::aligner(&self.folder)?.and_then(|aligner| self.screen_with(&aligner, questions));
        scores.map_err(|error| self.tally.borrow_mut().screen_fault = Some(error)).ok()
    }
}
