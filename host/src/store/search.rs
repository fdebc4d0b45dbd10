//! The full-text index of prompts and answers. Triggers queue each step that ends, and take out each that is removed.

use rusqlite::{OptionalExtension, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Result, Store, Survives};

/// SQLite's tokenizer ends a word at this, and nobody means to type it.
const WORD_BREAK: char = '\u{2063}';
/// About a line, in words or in Chinese characters.
const SNIPPET_TOKENS: u32 = 24;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchHit {
    pub number: u64,
    pub step: String,
    pub snippet: String,
}

/// A step that waits to be indexed.
pub struct UnindexedStep<T> {
    pub run: u64,
    pub is_first: bool,
    pub record: T,
}

pub struct SearchText {
    pub prompt: String,
    pub answer: String,
}

impl Store {
    /// Indexes one queued step, and says whether there was one. `text_of` may use the store.
    pub fn index_next<T: DeserializeOwned>(
        &self,
        text_of: impl FnOnce(UnindexedStep<T>) -> SearchText,
    ) -> Result<bool> {
        let query = "SELECT position, run, record, position = (SELECT min(position) FROM steps WHERE run = queued.run)
                     FROM unindexed_steps CROSS JOIN steps AS queued USING (position) LIMIT 1";
        let next =
            self.database.lock().prepare_cached(query)?.query_row([], |row| row.try_into()).optional()?;
        let Some((position, run, stored, is_first)): Option<(i64, i64, String, bool)> = next else {
            return Ok(false);
        };
        // One unreadable record must not stop the search through all others.
        let text = serde_json::from_str(&stored)
            .map(|record| text_of(UnindexedStep { run: run.unsigned_abs(), is_first, record }));
        let (prompt, answer) =
            text.map(|text| (with_breaks(&text.prompt), with_breaks(&text.answer))).unwrap_or_default();
        self.write(Survives::Crash, |database| {
            // A step that has changed since stays queued, and one that was removed stays out.
            let dequeue = "DELETE FROM unindexed_steps
                           WHERE position = ?1 AND (SELECT record FROM steps WHERE position = ?1) = ?2";
            if database.prepare_cached(dequeue)?.execute(params![position, stored])? > 0 {
                let insert = "INSERT OR REPLACE INTO step_text (rowid, prompt, answer) VALUES (?, ?, ?)";
                database.prepare_cached(insert)?.execute(params![position, prompt, answer])?;
            }
            Ok(true)
        })
    }

    /// The steps that hold every word, newest first.
    pub fn search(&self, words: &str, limit: u32) -> Result<Vec<SearchHit>> {
        let Some(query) = all_of(words) else { return Ok(Vec::new()) };
        let database = self.database.lock();
        let mut statement = database.prepare_cached(
            "SELECT run, id, snippet(step_text, -1, '', '', '…', ?) FROM step_text
             CROSS JOIN steps ON position = step_text.rowid
             WHERE step_text MATCH ? ORDER BY step_text.rowid DESC LIMIT ?",
        )?;
        let hits = statement.query_map(params![SNIPPET_TOKENS, query, limit], |row| {
            let snippet = row.get::<_, String>(2)?.replace(WORD_BREAK, "");
            let snippet = snippet.split_whitespace().collect::<Vec<_>>().join(" ");
            Ok(SearchHit { number: row.get::<_, i64>(0)?.unsigned_abs(), step: row.get(1)?, snippet })
        })?;
        Ok(hits.collect::<rusqlite::Result<_>>()?)
    }
}

/// Each word becomes a quoted phrase, in which nothing is query syntax.
fn all_of(words: &str) -> Option<String> {
    let words = words
        .split(|next: char| next.is_whitespace() || next.is_control() || "，。、；：？！".contains(next));
    let phrases = words.filter(|word| word.contains(char::is_alphanumeric));
    let phrases: Vec<_> =
        phrases.map(|word| format!("\"{}\"", with_breaks(word).replace('"', "\"\""))).collect();
    (!phrases.is_empty()).then(|| phrases.join(" "))
}

/// Makes each character a word in scripts that have no spaces, so that any run of them is found as a phrase.
fn with_breaks(text: &str) -> String {
    let mut broken = String::with_capacity(text.len());
    let mut is_after_unspaced = false;
    for next in text.chars() {
        if std::mem::replace(&mut is_after_unspaced, is_unspaced(next)) || is_unspaced(next) {
            broken.push(WORD_BREAK);
        }
        broken.push(if next == '\0' { ' ' } else { next });
    }
    broken
}

/// Thai, Lao, Burmese, Khmer, kana and Chinese characters; and Korean, whose words carry their particles.
fn is_unspaced(character: char) -> bool {
    matches!(character as u32,
        0x0E00..=0x0EFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x3005..=0x9FFF | 0xAC00..=0xD7AF | 0xF900..=0xFAFF
        | 0xFF66..=0xFF9F | 0x2_0000..=0x3_FFFF)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::tests::{status, temporary_home};

    fn add(store: &Store, prompt: &str, answer: &str) -> u64 {
        let run = store.create_run(&format!("ac-{prompt}"), status(), &"").unwrap().number;
        rewrite(store, run, prompt, answer);
        run
    }

    fn rewrite(store: &Store, run: u64, prompt: &str, answer: &str) {
        store.save_steps(run, [("ask", &(prompt, answer))], Survives::Crash).unwrap();
        let text = |UnindexedStep { record: (prompt, answer), .. }| SearchText { prompt, answer };
        while store.index_next(text).unwrap() {}
    }

    #[test]
    fn words_are_found_in_any_script_and_are_never_syntax() {
        let (_folder, home) = temporary_home();
        let store = Store::open(&home).unwrap();
        add(&store, "Which locks?", "Row locking in the café, not \"tables\".");
        add(&store, "用哪个数据库？", "建议使用SQLite数据库。東京タワー, 한국어를");
        let cases: [(&str, &[u64]); 16] = [
            ("LOCK cafe", &[1]),
            ("lock sqlite", &[]),
            ("数据", &[2]),
            ("库", &[2]),
            ("据数", &[]),
            ("建议，sqlite", &[2]),
            ("タワー 한국어", &[2]),
            ("row OR sqlite", &[]),
            ("row NOT tables", &[1]),
            ("caf*", &[]),
            ("answer:row", &[]),
            ("\"tables", &[1]),
            ("-row (in) ^the", &[1]),
            ("NEAR(row", &[]),
            ("* \" '", &[]),
            ("row\0 ;--", &[1]),
        ];
        for (words, expected) in cases {
            let found: Vec<_> = store.search(words, 9).unwrap().iter().map(|hit| hit.number).collect();
            assert_eq!(found, expected, "{words:?}");
        }
        assert_eq!(store.search("使用", 9).unwrap()[0].snippet, "建议使用SQLite数据库。東京タワー, 한국어를");
    }

    #[test]
    fn no_word_stays_of_a_step_that_is_rewritten_or_removed() {
        let (_folder, home) = temporary_home();
        let store = Store::open(&home).unwrap();
        let words = |mark: &str| (0..2000).map(|count| format!("{count}{mark}{count} ")).collect::<String>();
        let runs: Vec<_> = (0..8).map(|turn| add(&store, &turn.to_string(), &words("kept"))).collect();
        rewrite(&store, runs[3], "first", &words("earlier"));
        rewrite(&store, runs[3], "second", &words("gone"));
        assert_eq!(
            [store.search("7earlier7", 9).unwrap().len(), store.search("7gone7", 9).unwrap().len()],
            [0, 1]
        );
        store.remove_run(runs[3]).unwrap();
        store.erase_deleted().unwrap();
        assert_eq!(
            [store.search("7gone7", 9).unwrap().len(), store.search("7kept7", 9).unwrap().len()],
            [0, 7]
        );
        let file = String::from_utf8_lossy(&std::fs::read(home.database()).unwrap()).into_owned();
        assert!(!file.contains("gone") && !file.contains("earlier"));
    }
}
