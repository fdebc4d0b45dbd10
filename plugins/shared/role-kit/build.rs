//! Turns the word lists into sorted tables. Every call gets a fresh instance of a plugin, so reading them then would slow each.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

#[allow(dead_code, reason = "only the cutting into atoms is needed here")]
#[path = "src/text.rs"]
mod text;

#[allow(dead_code, reason = "only the cutting into atoms is needed here")]
#[path = "src/words"]
mod words {
    pub mod atoms;
    pub mod numerals;
    pub mod quantity;
    pub mod token;
    pub mod units;
}

/// Phrases by their stems or, where a stem is taken, by their spelling. Each has its meaning as Rust source.
#[derive(Default)]
struct Lexicon {
    by_stem: BTreeMap<String, (String, String)>,
    by_spelling: BTreeMap<String, String>,
}

impl Lexicon {
    fn add(&mut self, list: &str, sense: &str, term: &str) {
        let meaning = format!("({sense}, {term:?})");
        for phrase in phrases(list) {
            if !phrase.starts_with('\'') {
                let (first, known) =
                    self.by_stem.entry(stems(&phrase)).or_insert((phrase.clone(), meaning.clone()));
                if *known == meaning {
                    continue;
                }
                // Where a verdict is none, it is read as the plain word.
                let is_verdict = ["Fault", "Praise", "Label"].contains(&sense);
                assert!(is_verdict || *first != phrase, "`{phrase}` is in the word lists twice");
            }
            self.by_spelling.insert(key(&phrase, |atom| &atom.spelling), meaning.clone());
        }
    }
}

fn main() {
    let mut lexicon = Lexicon::default();
    for line in lines("words/facets.txt") {
        let (facet, values) = line.split_once(" = ").expect(&line);
        values
            .split(" | ")
            .for_each(|list| lexicon.add(list, "Qualifier", &format!("{facet}:{}", first_of(list))));
    }
    for line in lines("words/thesaurus.txt") {
        let sides = ["Word", "Opposite"].into_iter().zip(line.split(" | "));
        sides.for_each(|(sense, list)| lexicon.add(list, sense, first_of(&line)));
    }
    for line in lines("words/cues.txt") {
        let (head, list) = line.split_once(" = ").expect(&line);
        let (sense, term) = head.split_once(' ').unwrap_or((head, ""));
        let sense: String = sense.split('-').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        lexicon.add(list, &sense, term);
    }
    save("stems", lexicon.by_stem.iter().map(|(key, (_, meaning))| format!("({key:?}, {meaning})")));
    save("spellings", lexicon.by_spelling.iter().map(|(key, meaning)| format!("({key:?}, {meaning})")));
    defects();
}

/// Numbers the groups of phrases, and gives each rule as its range of groups.
fn defects() {
    let (mut stemmed, mut spelt, mut rules, mut count) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for line in lines("issue/defects.txt") {
        let (kind, rule) = line.split_once(' ').expect(&line);
        let first = count;
        for list in rule[2..].split(" + ") {
            for phrase in phrases(list) {
                // By itself, "paged" must not match "page".
                let is_inflected = ["ing", "ed", "s"].iter().any(|ending| phrase.ends_with(ending));
                match phrase.starts_with('\'')
                    || (is_inflected && !phrase.contains(' ') && !rule.contains(" + "))
                {
                    true => spelt.push((key(&phrase, |atom| &atom.spelling), count)),
                    false => stemmed.push((stems(&phrase), count)),
                }
            }
            count += 1;
        }
        rules.push(format!(
            "Rule {{ kind: {kind:?}, only_hints: {}, groups: {first}..{count} }}",
            rule.starts_with('~')
        ));
    }
    for (name, mut groups) in [("defect_stems", stemmed), ("defect_spellings", spelt)] {
        groups.sort();
        save(name, groups.iter().map(|group| format!("{group:?}")));
    }
    save("defect_rules", rules.into_iter());
}

fn lines(list: &str) -> Vec<String> {
    println!("cargo::rerun-if-changed=src/{list}");
    let text = fs::read_to_string(Path::new("src").join(list)).expect(list);
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(String::from).collect()
}

fn first_of(list: &str) -> &str {
    list.split([',', '|']).next().unwrap_or(list).trim()
}

/// Spells out each `a/b c/d`.
fn phrases(list: &str) -> impl Iterator<Item = String> {
    list.split(", ").flat_map(|pattern| {
        let spelt = pattern.split(' ').fold(vec![String::new()], |starts, choices| {
            let longer =
                starts.iter().map(|start| choices.split('/').map(move |word| format!("{start} {word}")));
            longer.flatten().collect()
        });
        spelt.into_iter().map(|phrase| phrase.trim().replace('_', " "))
    })
}

fn stems(phrase: &str) -> String {
    key(phrase, |atom| &atom.term)
}

fn key(phrase: &str, word: fn(&words::token::Token) -> &str) -> String {
    words::atoms::atoms(phrase).iter().fold(String::new(), |key, atom| key + word(atom) + " ")
}

fn save(name: &str, entries: impl Iterator<Item = String>) {
    let mut source = String::from("[\n");
    entries.for_each(|entry| writeln!(source, "{entry},").expect("a string takes any text"));
    let folder = env::var("OUT_DIR").expect("cargo names the folder");
    fs::write(format!("{folder}/{name}.rs"), source + "]\n").expect(name);
}
