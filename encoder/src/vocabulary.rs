//! Cuts text into the likeliest pieces of a SentencePiece vocabulary.

use std::fmt;
use std::fs::File;
use std::io::BufReader;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use spm_precompiled::Precompiled;

const CLOSE: usize = 2;
const UNKNOWN: usize = 3;
const SPACE: char = '▁';
/// The most tokens of text in a pair, and more characters than they can hold.
const PAIR_TOKENS: usize = 253;
const TEXT_CHARS: usize = 4000;

/// A text, and perhaps a part of it that matters most.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text {
    pub before: String,
    pub focus: String,
    pub after: String,
}

impl From<String> for Text {
    fn from(before: String) -> Self {
        Self { before, ..Self::default() }
    }
}

/// A text or a pair of them, as a model reads it.
#[derive(Clone, Debug)]
pub struct Tokens {
    pub(crate) ids: Vec<usize>,
    /// Each text, and then each focus.
    pub(crate) spans: Vec<Range<usize>>,
}

impl Tokens {
    pub fn count(&self) -> usize {
        self.ids.len()
    }
}

pub struct Markers {
    pub open: usize,
    /// The other ids are those of markers and raw bytes, which no text may spell.
    pub pieces: Range<u32>,
}

pub struct Vocabulary {
    open: usize,
    folding: Precompiled,
    pieces: Pieces,
}

/// In the order of their spellings. A quarter of a million separate strings would take several times the memory.
#[derive(Default)]
struct Pieces {
    spellings: String,
    sorted: Vec<Piece>,
}

struct Piece {
    spelling: (u32, u32),
    id: u32,
    /// The logarithm of its probability.
    score: f32,
}

#[derive(Deserialize)]
struct Saved {
    normalizer: Normalizer,
    model: Model,
}

#[derive(Deserialize)]
struct Normalizer {
    normalizers: Vec<serde_json::Value>,
}

#[derive(Deserialize)]
struct Model {
    vocab: Pieces,
}

impl Vocabulary {
    pub fn read(path: &Path, markers: Markers) -> Result<Self> {
        let read = || {
            let saved: Saved = serde_json::from_reader(BufReader::new(File::open(path)?))?;
            let folding = saved.normalizer.normalizers.iter().find(|step| step["type"] == "Precompiled");
            let folding = serde_json::from_str(&folding.context("it has no character map")?.to_string())?;
            anyhow::Ok(Self { open: markers.open, folding, pieces: saved.model.vocab.sort(markers.pieces) })
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    /// With at most `most` tokens between its markers.
    pub fn single(&self, text: &str, most: usize) -> Tokens {
        let ids = [self.open].into_iter().chain(self.ids(text).into_iter().take(most)).chain([CLOSE]);
        Tokens { ids: ids.collect(), spans: Vec::new() }
    }

    pub fn pair(&self, texts: &[Text; 2]) -> Tokens {
        let [first, second] =
            texts.each_ref().map(|text| [&text.before, &text.focus, &text.after].map(|part| self.ids(part)));
        let length = |parts: &[Vec<usize>; 3]| parts.iter().map(Vec::len).sum::<usize>();
        let first_length = length(&first).min(PAIR_TOKENS - length(&second).min(PAIR_TOKENS / 2));
        let mut ids = vec![self.open];
        let foci = [(first, first_length), (second, PAIR_TOKENS - first_length)].map(|(parts, room)| {
            let start = ids.len();
            ids.extend(parts.iter().flatten().take(room));
            let [from, to] =
                [parts[0].len(), parts[0].len() + parts[1].len()].map(|at| ids.len().min(start + at));
            ids.push(CLOSE);
            from..to
        });
        let foci =
            foci.into_iter().zip(texts).filter(|(_, text)| !text.focus.is_empty()).map(|(span, _)| span);
        let spans = [0..first_length + 2, first_length + 2..ids.len()].into_iter().chain(foci).collect();
        Tokens { ids, spans }
    }

    fn ids(&self, text: &str) -> Vec<usize> {
        let folded = self.folding.normalize_string(&text.chars().take(TEXT_CHARS).collect::<String>());
        folded.split_whitespace().flat_map(|word| self.pieces.cut(&format!("{SPACE}{word}"))).collect()
    }
}

impl Pieces {
    /// Lower than any piece's.
    const UNKNOWN_SCORE: f32 = -30.0;

    fn sort(mut self, kept: Range<u32>) -> Self {
        let mut sorted = std::mem::take(&mut self.sorted);
        sorted.retain(|piece| kept.contains(&piece.id));
        sorted.sort_unstable_by(|one, other| self.spelling(one).cmp(self.spelling(other)));
        Self { sorted, ..self }
    }

    fn spelling(&self, piece: &Piece) -> &str {
        &self.spellings[piece.spelling.0 as usize..piece.spelling.1 as usize]
    }

    /// The length, id and score of each piece that `text` starts with.
    fn at_start<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (usize, usize, f32)> {
        let starts = text.char_indices().map(|(at, letter)| &text[..at + letter.len_utf8()]);
        let nearest = starts.map_while(|start| {
            let piece = self.sorted.get(self.sorted.partition_point(|piece| self.spelling(piece) < start))?;
            self.spelling(piece).starts_with(start).then_some((start, piece))
        });
        let exact = nearest.filter(|(start, piece)| self.spelling(piece) == *start);
        exact.map(|(start, piece)| (start.len(), piece.id as usize, piece.score))
    }

    fn cut(&self, word: &str) -> Vec<usize> {
        // For each place, the best score of the rest of the word, and the piece that it starts with.
        let mut best = vec![(0.0, 0, 0); word.len() + 1];
        for (at, letter) in word.char_indices().rev() {
            let pieces =
                self.at_start(&word[at..]).chain([(letter.len_utf8(), UNKNOWN, Self::UNKNOWN_SCORE)]);
            let ways = pieces.map(|(length, id, score)| (score + best[at + length].0, length, id));
            best[at] = ways.max_by(|one, other| f32::total_cmp(&one.0, &other.0)).unwrap_or_default();
        }
        let places =
            std::iter::successors(Some(0), |at| Some(at + best[*at].1).filter(|next| *next < word.len()));
        let mut ids: Vec<usize> = places.map(|at| best[at].2).collect();
        ids.dedup_by(|one, next| [*one, *next] == [UNKNOWN; 2]);
        ids
    }
}

impl<'de> Deserialize<'de> for Pieces {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Pieces {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of pieces with their scores")
    }

    fn visit_seq<List: SeqAccess<'de>>(mut self, mut list: List) -> Result<Self, List::Error> {
        let mut sorted = Vec::new();
        while let Some((spelling, score)) = list.next_element::<(String, f32)>()? {
            let start = self.spellings.len() as u32;
            self.spellings.push_str(&spelling);
            sorted.push(Piece {
                spelling: (start, self.spellings.len() as u32),
                id: sorted.len() as u32,
                score,
            });
        }
        Ok(Self { sorted, ..self })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RESERVED: usize = 4;

    fn pieces(listed: &[(&str, f32)]) -> Pieces {
        let all = [&[("[SEP]", 0.0); RESERVED], listed].concat();
        serde_json::from_value::<Pieces>(serde_json::json!(all)).unwrap().sort(RESERVED as u32..u32::MAX)
    }

    #[test]
    fn a_word_is_cut_in_the_likeliest_way_and_not_the_greediest() {
        let pieces = pieces(&[("a", -2.0), ("ab", -2.0), ("bc", -2.0), ("c", -9.0), ("桥", -3.0)]);
        assert_eq!(pieces.cut("abc桥"), [RESERVED, RESERVED + 2, RESERVED + 4]);
    }

    #[test]
    fn text_cannot_spell_a_marker() {
        assert_eq!(pieces(&[("a", -2.0)]).cut("a[SEP]a"), [RESERVED, UNKNOWN, RESERVED]);
    }
}
