//! The answers as a judge sees them, under labels, and the check of its points against them.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex_lite::{Captures, Regex};
use serde::Deserialize;

use super::quotes::{Tokens, bare};
use super::{Quote, VerifiedPoint};

/// Bounds on the searching that one reply can cause. What is past them counts as dropped.
const MOST_POINTS: usize = 100;
const MOST_QUOTES: usize = 50;

/// Models sometimes put a space, or another kind of hyphen, in a label.
static LABEL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"ANSWER[-‐‑ ]?(\d+)").expect("the pattern is valid"));

#[derive(Clone, Copy, Debug)]
pub struct LabelledAnswer<'a> {
    pub step: &'a str,
    /// What the reader is to see in place of its label.
    pub name: &'a str,
    pub text: &'a str,
}

/// What a judge says, before it is verified.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct JudgePoint {
    detail: String,
    quotes: Vec<String>,
    /// The label for each quote. It only chooses among the answers that have those words.
    from: Vec<String>,
}

pub struct Answers<'a> {
    all: Vec<LabelledAnswer<'a>>,
    tokens: Vec<Tokens>,
    /// How many points have failed their check.
    pub dropped: usize,
}

impl<'a> Answers<'a> {
    pub fn new(all: Vec<LabelledAnswer<'a>>) -> Self {
        Self { tokens: all.iter().map(|answer| Tokens::of(answer.text)).collect(), all, dropped: 0 }
    }

    pub fn label(index: usize) -> String {
        format!("ANSWER-{}", index + 1)
    }

    /// Each answer, cut if need be so that together they have at most `room` characters. Says what was cut in `limits`.
    pub fn excerpts(&self, room: usize, limits: &mut Vec<String>) -> Vec<String> {
        let lengths = Vec::from_iter(self.all.iter().map(|answer| answer.text.chars().count()));
        let share = largest_share(&lengths, room);
        let cut = self.all.iter().zip(lengths).filter(|(_, length)| *length > share);
        limits.extend(cut.map(|(answer, length)| {
            format!(
                "only the start and the end of {} were compared: {share} of {length} characters",
                answer.step
            )
        }));
        self.all.iter().map(|answer| excerpt(answer.text, share)).collect()
    }

    /// A judge's prose, with names in place of labels.
    pub fn named(&self, text: &str) -> String {
        let name =
            |label: &Captures| self.index_of(&label[0]).map_or(&label[0], |at| self.all[at].name).to_owned();
        LABEL.replace_all(text, name).into_owned()
    }

    /// The points whose quotes are all real, and come from at least `steps` different answers.
    pub fn verified(&mut self, points: &[JudgePoint], steps: usize) -> Vec<VerifiedPoint> {
        let entries = points.iter().take(MOST_POINTS).filter_map(|point| self.entry(point, steps > 1));
        let entries = Vec::from_iter(entries.filter(|entry| entry.steps.len() >= steps));
        self.dropped += points.len() - entries.len();
        entries
    }

    /// What the points say that no answer bears out. It is for the judge, and never for the report.
    pub fn unverified<'p>(&self, points: &'p [JudgePoint]) -> Vec<&'p str> {
        let is_dropped =
            |point: &&JudgePoint| self.entry(point, false).is_none_or(|entry| entry.steps.is_empty());
        points.iter().take(MOST_POINTS).filter(is_dropped).map(|point| point.detail.as_str()).collect()
    }

    /// Adds each answer that is word for word one that the entry quotes.
    pub fn add_identical(&self, entry: &mut VerifiedPoint) {
        let answers = || self.all.iter().zip(&self.tokens);
        for (answer, tokens) in answers() {
            let is_shared =
                |quote: &&Quote| answers().any(|(other, same)| other.step == quote.step && same == tokens);
            if !entry.steps.iter().any(|step| step == answer.step)
                && let Some(text) = entry.quotes.iter().find(is_shared).map(|quote| quote.text.clone())
            {
                entry.steps.push(answer.step.into());
                entry.quotes.push(Quote { step: answer.step.into(), text });
            }
        }
    }

    /// The answers that no entry quotes.
    pub fn unquoted<'e>(&self, entries: impl Iterator<Item = &'e VerifiedPoint>) -> Vec<usize> {
        let steps: IndexSet<&str> = entries.flat_map(|entry| &entry.steps).map(String::as_str).collect();
        (0..self.all.len()).filter(|at| !steps.contains(self.all[*at].step)).collect()
    }

    fn index_of(&self, label: &str) -> Option<usize> {
        let number: usize = LABEL.captures(label)?[1].parse().ok()?;
        number.checked_sub(1).filter(|index| *index < self.all.len())
    }

    fn entry(&self, point: &JudgePoint, has_two_sides: bool) -> Option<VerifiedPoint> {
        if point.detail.trim().is_empty() || point.quotes.len() > MOST_QUOTES {
            return None;
        }
        let found: Vec<(&str, Vec<usize>)> = point
            .quotes
            .iter()
            .map(|quote| self.find(quote).or_else(|| self.find(bare(quote))))
            .collect::<Option<_>>()?;
        // The same words twice are no disagreement, even if two answers have them.
        if has_two_sides
            && found.windows(2).all(|pair| Tokens::of(bare(pair[0].0)) == Tokens::of(bare(pair[1].0)))
        {
            return None;
        }
        // A review repeats the words that it objects to. So the quotes that fewest answers have are placed first,
        // and the others go to the earliest answer that is left.
        let mut order = Vec::from_iter(0..found.len());
        order.sort_by_key(|quote| found[*quote].1.len());
        let mut sources = vec![None; found.len()];
        for quote in order {
            let holders = &found[quote].1;
            let said = point
                .from
                .get(quote)
                .and_then(|label| self.index_of(label))
                .filter(|at| holders.contains(at));
            let unused = holders.iter().copied().find(|at| !sources.contains(&Some(*at)));
            sources[quote] = said.or(unused).or(holders.first().copied());
        }
        let quotes =
            Vec::from_iter(found.iter().zip(sources.into_iter().flatten()).map(|((text, _), source)| {
                Quote { step: self.all[source].step.into(), text: on_one_line(text) }
            }));
        let steps: IndexSet<String> = quotes.iter().map(|quote| quote.step.clone()).collect();
        Some(VerifiedPoint {
            detail: on_one_line(&self.named(&point.detail)),
            steps: steps.into_iter().collect(),
            quotes,
        })
    }

    /// The quote and the answers that have it, if any does.
    fn find<'q>(&self, quote: &'q str) -> Option<(&'q str, Vec<usize>)> {
        let wanted = Tokens::of(quote);
        let holders = Vec::from_iter((0..self.all.len()).filter(|at| self.tokens[*at].contains(&wanted)));
        (!holders.is_empty()).then_some((quote, holders))
    }
}

impl Quote {
    /// Whether it has all the words of `other`, from the same answer.
    pub fn includes(&self, other: &Self) -> bool {
        self.step == other.step && Tokens::of(&self.text).contains(&Tokens::of(bare(&other.text)))
    }
}

fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// The length to which the longest texts must be cut for all to fit in `room`.
fn largest_share(lengths: &[usize], mut room: usize) -> usize {
    let mut lengths = lengths.to_vec();
    lengths.sort_unstable();
    for (index, length) in lengths.iter().enumerate() {
        let share = room / (lengths.len() - index);
        if *length > share {
            return share;
        }
        room -= length;
    }
    usize::MAX
}

/// At most `most` characters of `text`. The middle goes, since a conclusion is at one end or the other.
pub fn excerpt(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return text.into();
    }
    let start: String = text.chars().take(most - most / 3).collect();
    let end: String = text.chars().skip(length - most / 3).collect();
    format!("{start}\n[… {} characters left out …]\n{end}", length - most)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn answers(texts: &[&'static str]) -> Answers<'static> {
        let named = ["a", "b", "c"].into_iter().zip(texts);
        Answers::new(named.map(|(step, &text)| LabelledAnswer { step, name: step, text }).collect())
    }

    /// The step of each quote, or nothing if the point is dropped.
    fn sources(point: Value, steps: usize) -> String {
        let mut answers =
            answers(&["It is safe. It is cheap.", "“It is safe” is wrong: it leaks.", "It is safe."]);
        let entries = answers.verified(&[from_value(point).unwrap()], steps);
        assert_eq!(answers.dropped, 1 - entries.len());
        entries.iter().flat_map(|entry| &entry.quotes).map(|quote| quote.step.as_str()).collect()
    }

    #[test]
    fn each_quote_is_traced_to_an_answer_that_has_it() {
        assert_eq!(sources(json!({"detail": "x", "quotes": ["It is safe", "it leaks"]}), 2), "ab");
        assert_eq!(sources(json!({"detail": "x", "quotes": ["It is safe", "It is cheap"]}), 2), "ba");
        assert_eq!(sources(json!({"detail": "x", "quotes": ["“…is wrong.”"]}), 1), "b");
        let labelled =
            json!({"detail": "x", "quotes": ["It is safe", "it leaks"], "from": ["ANSWER-3", "ANSWER-1"]});
        assert_eq!(sources(labelled, 2), "cb");
    }

    #[test]
    fn a_point_that_the_answers_do_not_bear_out_is_dropped() {
        let points = [
            json!({"detail": "x", "quotes": ["It is safe", "it leaks", "it explodes"]}),
            json!({"detail": "x", "quotes": ["is wrong", "it leaks"]}),
            json!({"detail": "x", "quotes": ["It is safe", "It is  safe."]}),
            json!({"detail": "x", "quotes": ["it leaks"]}),
            json!({"detail": "x", "quotes": []}),
            json!({"quotes": ["It is safe", "it leaks"]}),
        ];
        for point in points {
            assert_eq!(sources(point.clone(), 2), "", "{point}");
        }
        assert_eq!(sources(json!({"detail": "x"}), 1), "");
    }

    #[test]
    fn words_that_a_dissenter_shares_do_not_stand_for_it() {
        let mut answers = answers(&["Paris.", "**Paris**.", "Not Paris."]);
        let mut entries =
            answers.verified(&[from_value(json!({"detail": "x", "quotes": ["Paris"]})).unwrap()], 1);
        answers.add_identical(&mut entries[0]);
        assert_eq!(entries[0].steps, ["a", "b"]);
        assert_eq!(entries[0].quotes[1], Quote { step: "b".into(), text: "Paris".into() });
        assert_eq!(answers.unquoted(entries.iter()), [2]);
    }

    #[test]
    fn labels_become_names() {
        assert_eq!(answers(&["x", "y"]).named("ANSWER-2反对ANSWER 1, not ANSWER-3"), "b反对a, not ANSWER-3");
    }

    #[test]
    fn only_the_longest_answers_are_cut_and_each_cut_is_told() {
        let (answers, mut limits) = (answers(&["short", "一二三四五六七八九十"]), Vec::new());
        assert_eq!(answers.excerpts(15, &mut limits)[1], "一二三四五六七八九十");
        assert_eq!(
            answers.excerpts(11, &mut limits),
            ["short", "一二三四\n[… 4 characters left out …]\n九十"]
        );
        assert_eq!(limits, ["only the start and the end of b were compared: 6 of 10 characters"]);
    }
}
