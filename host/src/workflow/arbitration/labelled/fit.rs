//! Fits the probes on the tuning files, and writes `meaning/probes.json`.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use tabcouncil_encoder::{Example, Probe};

use super::case::{Case, holds, letters};
use super::{Scores, strangers, twins};
use crate::workflow::meaning::bulk::Bulk;
use crate::workflow::meaning::{Judge, Matter, Probes, Question, Text};

/// Each matter comes after those whose answers decide what is asked about it. With it is the score that it must reach:
/// a false entry costs more than a missed one. The screen leans to a yes, since the larger model then checks it.
const MATTERS: [(Matter, f32); 7] = [
    (Matter::Dispute, 0.3),
    (Matter::Aim, 0.0),
    (Matter::DroppedDispute, 0.3),
    (Matter::DroppedFinding, 0.3),
    (Matter::Conflict, 0.3),
    (Matter::SameIssue, 0.0),
    (Matter::Screen, -0.3),
];
/// The model's states are many, and each says little. Of findings they say least.
const PENALTY: f32 = 200.0;
const FINDINGS_PENALTY: f32 = 500.0;
const FOLDS: usize = 4;

/// Notes what it is asked.
struct Listener<'a>(&'a Bulk, RefCell<Vec<Question>>);

impl Judge for Listener<'_> {
    fn score(&self, questions: &[&Question]) -> Vec<f32> {
        self.1.borrow_mut().extend(questions.iter().copied().cloned());
        self.0.score(questions)
    }

    fn screen(&self, _: &[&Question]) -> Option<Vec<f32>> {
        None
    }
}

fn examples(case: &Case, matter: Matter, bulk: &Bulk) -> Vec<Example> {
    let kind = match matter {
        Matter::Dispute => "dispute",
        Matter::Aim => "",
        Matter::Conflict => "conflict",
        Matter::DroppedDispute | Matter::DroppedFinding => "gap",
        Matter::SameIssue | Matter::Screen => "match",
    };
    if case.kind().map_or(kind == "match", |own| own != kind) {
        return Vec::new();
    }
    let listener = Listener(bulk, RefCell::default());
    case.verdicts(Some(&listener));
    let all = listener.1.into_inner();
    let asked = all.iter().filter(|question| question.matter == matter || kind == "match");
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let is_asked = |matter| all.iter().any(|question| question.matter == matter);
    for (at, question) in asked.enumerate() {
        let answer = match case.kind() {
            None => answer_in_plan(case, question),
            Some(_) if case.labels["expected"] == false => Answer::No,
            Some(_) if is_asked(Matter::DroppedDispute) && is_asked(Matter::DroppedFinding) => {
                Answer::Unknown
            }
            Some(_) => Answer::OneOf(0),
        };
        match answer {
            Answer::OneOf(label) => groups.entry((true, label)).or_default().push(question),
            Answer::No => groups.entry((false, at)).or_default().push(question),
            Answer::Unknown => {}
        }
    }
    let example = |((any, _), questions): (_, Vec<&Question>)| Example {
        evidence: questions.iter().filter_map(|question| bulk.evidence(matter, question)).collect(),
        any,
    };
    groups.into_iter().map(example).collect()
}

enum Answer {
    /// Yes for at least one of the questions that fit this label.
    OneOf(usize),
    No,
    Unknown,
}

fn answer_in_plan(plan: &Case, question: &Question) -> Answer {
    let [first, second] = &question.pairs[0];
    let among = |kind, fits: &dyn Fn(&Value) -> bool| {
        plan.list(kind).iter().position(fits).map_or(Answer::No, Answer::OneOf)
    };
    let dispute = plan.list("disputes").iter().find(|label| holds(&second.before, &label["objection"]));
    let is_its_claim = |text: &Text| dispute.is_some_and(|label| holds(&text.before, &label["claim"]));
    let gives = |text: &Text, label: &Value| letters(label.as_str().unwrap()).contains(&letters(&text.focus));
    match question.matter {
        Matter::Dispute => among("disputes", &|label| holds(&second.before, &label["objection"])),
        Matter::Aim if dispute.is_some() => {
            among("disputes", &|label| Some(label) == dispute && is_its_claim(first))
        }
        Matter::Conflict => {
            among("conflicts", &|label| gives(first, &label["research"]) && gives(second, &label["analyze"]))
        }
        Matter::DroppedFinding => among("gaps", &|label| holds(&second.focus, label)),
        Matter::DroppedDispute if is_its_claim(&question.pairs[1][1]) => {
            among("gaps", &|label| holds(&question.pairs[1][1].before, label))
        }
        _ => Answer::Unknown,
    }
}

fn fit<'a>(examples: impl Iterator<Item = &'a Example>, penalty: f32, needed: f32) -> Probe {
    let mut probe = Probe::fit(&Vec::from_iter(examples), penalty).unwrap();
    probe.bias -= needed;
    probe
}

/// Near misses share their words, and unrelated findings share none, so each is told from a match by a probe of its own.
fn fit_guarded(matter: Matter, all: &[(&Case, &Example)], needed: f32) -> Probe {
    let is_unrelated = |case: &Case| case.labels["unrelated"] == true;
    let is_plain = |case: &Case| is_unrelated(case) || case.labels["in_panel"] == true;
    // A panel has pairs of both sorts. They would blunt the larger model on near misses, which are what it is for.
    let is_related =
        |case: &Case| if matter == Matter::Screen { !is_unrelated(case) } else { !is_plain(case) };
    let related = all.iter().filter(|(case, _)| is_related(case)).map(|it| it.1);
    let plain = all.iter().filter(|(case, example)| is_plain(case) || example.any).map(|it| it.1);
    let mut probe = fit(related, FINDINGS_PENALTY, needed);
    probe.guard = Some(Box::new(fit(plain, FINDINGS_PENALTY, needed)));
    probe
}

#[test]
#[ignore = "takes many minutes; ./x fit runs it"]
fn fit_the_probes() {
    let mut files = Vec::from(["cases-tuning", "plans-tuning", "plans-dense"].map(Case::read));
    let made = [strangers::among, twins::among]
        .map(|among| files[..2].iter().flat_map(|cases| among(cases)).collect());
    files.extend(made);
    // `defects.txt` was written from these cases, so it knows twice as many of their kinds as of new text's.
    files.push(files.iter().flatten().filter_map(Case::unlisted).collect());
    let panels = Case::read("panels-tuning");
    let pairs = panels.iter().flat_map(Case::pairs).collect();
    files.extend([panels, pairs]);
    let writers: BTreeSet<&str> = files.iter().flatten().map(Case::writer).collect();
    let fold = |case: &Case| writers.iter().position(|it| *it == case.writer()).unwrap() % FOLDS;

    let mut bulk = Bulk::new(Probes::new());
    let mut by_fold = vec![Probes::new(); FOLDS];
    for (matter, needed) in MATTERS {
        let all: Vec<(&Case, Vec<Example>)> = bulk
            .settle(|bulk| files.iter().flatten().map(|case| (case, examples(case, matter, bulk))).collect());
        let all =
            Vec::from_iter(all.iter().flat_map(|(case, examples)| examples.iter().map(|it| (*case, it))));
        println!(
            "{matter:?}: {} examples, {} of them a yes",
            all.len(),
            all.iter().filter(|it| it.1.any).count()
        );
        let fit_without = |left_out| {
            let kept = Vec::from_iter(all.iter().copied().filter(|(case, _)| fold(case) != left_out));
            match matter {
                Matter::SameIssue | Matter::Screen => fit_guarded(matter, &kept, needed),
                _ => fit(kept.iter().map(|it| it.1), PENALTY, needed),
            }
        };
        bulk.probes.insert(matter, fit_without(FOLDS));
        for (left_out, probes) in by_fold.iter_mut().enumerate() {
            probes.insert(matter, fit_without(left_out));
        }
    }
    let lines = bulk.probes.iter().map(|(matter, probe)| {
        format!("{}:{}", serde_json::json!(matter), serde_json::to_string(probe).unwrap())
    });
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/src/workflow/meaning/probes.json");
    std::fs::write(file, format!("{{\n{}\n}}\n", Vec::from_iter(lines).join(",\n"))).unwrap();

    let titles =
        ["cases", "plans", "dense plans", "strangers", "twins", "findings of unlisted kinds", "panels"];
    for (title, cases) in titles.into_iter().zip(&files) {
        let verdicts = by_fold.iter().enumerate().flat_map(|(left_out, probes)| {
            bulk.probes = probes.clone();
            let unseen = || cases.iter().filter(|case| fold(case) == left_out);
            bulk.settle(|judge| Vec::from_iter(unseen().flat_map(|case| case.verdicts(Some(judge)))))
        });
        Scores::from_iter(verdicts)
            .print(&format!("{title}, each by probes that were fitted without its writer"));
    }
}
