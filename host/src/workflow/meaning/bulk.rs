//! A judge for the labelled texts. It reads many cases' pairs at once, and keeps what the model made of them on disk.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use sha2::{Digest, Sha256};
use tabcouncil_encoder::{Aligner, Encoder, Evidence, Reading};

use super::{Judge, LAYERS, Matter, Probes, Question, Text};
use crate::home::path_from_env;
use crate::local_model::SCREEN;

type Key = [u8; 32];

pub struct Bulk {
    pub probes: Probes,
    encoder: Encoder,
    states: HashMap<Key, Vec<f32>>,
    unread: RefCell<HashMap<Key, [Text; 2]>>,
    kept_in: Option<PathBuf>,
    aligner: Aligner,
    readings: HashMap<String, Reading>,
    unscreened: RefCell<HashSet<String>>,
}

fn key(pair: &[Text; 2]) -> Key {
    Sha256::digest(format!("{LAYERS}{pair:?}")).into()
}

impl Bulk {
    pub fn new(probes: Probes) -> Self {
        let folder = path_from_env("TEST_MODEL").expect("run this through ./x, which installs the model");
        let kept_in = path_from_env("TEST_MODEL_STATES");
        let bytes = kept_in.iter().find_map(|file| fs::read(file).ok()).unwrap_or_default();
        let mut rest = &bytes[..];
        let states = std::iter::from_fn(|| {
            let key = rest.split_off(..32)?.try_into().ok()?;
            let length = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?) as usize;
            Some((
                key,
                rest.split_off(..4 * length)?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
            ))
        });
        Self {
            probes,
            encoder: Encoder::open(&folder).unwrap(),
            states: states.collect(),
            unread: RefCell::default(),
            kept_in,
            aligner: Aligner::open(&SCREEN.folder_in(&folder)).unwrap(),
            readings: HashMap::new(),
            unscreened: RefCell::default(),
        }
    }

    /// Repeats `pass` until it asks nothing that has not been read.
    pub fn settle<T>(&mut self, pass: impl Fn(&Self) -> T) -> T {
        loop {
            let done = pass(self);
            let unread = Vec::from_iter(self.unread.take());
            let unscreened = Vec::from_iter(self.unscreened.take());
            if unread.is_empty() && unscreened.is_empty() {
                return done;
            }
            eprintln!("reading {} pairs and {} texts", unread.len(), unscreened.len());
            let readings = self.aligner.read(&Vec::from_iter(unscreened.iter().map(String::as_str))).unwrap();
            self.readings.extend(unscreened.into_iter().zip(readings));
            unread.chunks(500).for_each(|pairs| self.read(pairs));
        }
    }

    fn read(&mut self, pairs: &[(Key, [Text; 2])]) {
        let tokens = Vec::from_iter(pairs.iter().map(|(_, pair)| self.encoder.tokens(pair)));
        let mut bytes = Vec::new();
        for ((key, _), states) in pairs.iter().zip(self.encoder.encode(&tokens, LAYERS).unwrap()) {
            bytes.extend(key.iter().chain(&(states.len() as u32).to_le_bytes()));
            bytes.extend(states.iter().flat_map(|state| state.to_le_bytes()));
            self.states.insert(*key, states);
        }
        if let Some(file) = &self.kept_in {
            OpenOptions::new().create(true).append(true).open(file).unwrap().write_all(&bytes).unwrap();
        }
    }

    /// None until the next pass of `settle`, if it has not been read.
    pub fn evidence(&self, matter: Matter, question: &Question) -> Option<Evidence> {
        if matter == Matter::Screen {
            let texts = question.texts();
            let unread = texts.into_iter().filter(|text| !self.readings.contains_key(*text));
            self.unscreened.borrow_mut().extend(unread.map(String::from));
            let [one, other] = texts.map(|text| self.readings.get(text));
            return Some(question.screening_evidence([one?, other?]));
        }
        let unread = question.pairs.iter().filter(|pair| !self.states.contains_key(&key(pair)));
        self.unread.borrow_mut().extend(unread.map(|pair| (key(pair), pair.clone())));
        let states: Option<Vec<_>> = question.pairs.iter().map(|pair| self.states.get(&key(pair))).collect();
        Some(question.evidence(states?))
    }

    /// What has no probe, or is not read yet, gets a no, so that nothing further is asked about it.
    fn answer(&self, matter: Matter, question: &Question) -> f32 {
        let read = self.probes.get(&matter).and_then(|probe| Some((probe, self.evidence(matter, question)?)));
        read.map_or(f32::NEG_INFINITY, |(probe, evidence)| {
            probe.score(&evidence).expect("the probes are stale; run ./x fit")
        })
    }
}

impl Judge for Bulk {
    fn score(&self, questions: &[&Question]) -> Vec<f32> {
        questions.iter().map(|question| self.answer(question.matter, question)).collect()
    }

    fn screen(&self, questions: &[&Question]) -> Option<Vec<f32>> {
        let scores = || questions.iter().map(|question| self.answer(Matter::Screen, question)).collect();
        self.probes.contains_key(&Matter::Screen).then(scores)
    }
}
