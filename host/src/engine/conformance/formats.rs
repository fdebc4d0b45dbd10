//! Compares the code, tables and formulas in an answer's Markdown with those that the page shows.
//!
//! A model may not write what it was asked to. So a check fails only on something that the page does show.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::finding::Finding;
use crate::chat::{ShownCode, ShownTurn};

const CODE: &str = "def __init__(self, rain):\n    self.total = rain * 2  # <mm> & \"more\"";
const TABLE: &str = "| Colour | Count |\n|---|---|\n| amber | 7 |\n| teal | 12 |";
const FORMULA: &str = r"\frac{a}{b} + c^{2}";
/// The longest that a code block's header is: a language's name and a few buttons.
const HEADER_CHARACTERS: usize = 40;

pub fn sample() -> String {
    format!("```python\n{CODE}\n```\n\n{TABLE}\n\n$$\n{FORMULA}\n$$")
}

#[derive(Default)]
pub struct ReadFormats {
    code: Vec<String>,
    tables: Vec<Vec<Vec<String>>>,
    formulas: Vec<String>,
}

impl ReadFormats {
    pub fn of(markdown: &str) -> Self {
        let mut read = Self::default();
        let (mut text, mut rows, mut row) = (String::new(), Vec::new(), Vec::new());
        // Some sites' source marks a formula as LaTeX does.
        let dollars =
            [(r"\[", "$$"), (r"\]", "$$"), (r"\( ", "$"), (r" \)", "$"), (r"\(", "$"), (r"\)", "$")];
        let with_dollars =
            dollars.iter().fold(markdown.to_owned(), |text, (from, to)| text.replace(from, to));
        for event in Parser::new_ext(&with_dollars, Options::ENABLE_MATH) {
            if let Event::InlineMath(tex) | Event::DisplayMath(tex) = event {
                read.formulas.push(tex.into_string());
            }
        }
        for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(
                    Tag::CodeBlock(CodeBlockKind::Fenced(_) | CodeBlockKind::Indented) | Tag::TableCell,
                ) => text.clear(),
                Event::Text(more) | Event::Code(more) => text += &more,
                Event::End(TagEnd::CodeBlock) => read.code.push(std::mem::take(&mut text)),
                Event::End(TagEnd::TableCell) => row.push(std::mem::take(&mut text)),
                Event::End(TagEnd::TableHead | TagEnd::TableRow) => rows.push(std::mem::take(&mut row)),
                Event::End(TagEnd::Table) => read.tables.push(std::mem::take(&mut rows)),
                _ => {}
            }
        }
        read
    }

    pub fn check_code(&self, shown: &ShownTurn) -> Finding {
        if self.code.iter().any(|code| code.trim_end() == CODE) {
            return Finding::pass("the code came back exactly");
        }
        let shown: Vec<_> = shown.code.iter().filter(|code| !without_layout(&code.text).is_empty()).collect();
        let has_sample = |code: &str| code.replace('\u{a0}', " ").contains(CODE);
        let was_read = |shown: &&ShownCode| self.code.iter().any(|code| is_same_code(code, shown));
        if shown.is_empty() {
            Finding::skip("the model wrote no code block")
        } else if self.code.is_empty() {
            Finding::fail("the page shows a code block, and the answer has none")
        } else if !shown.iter().all(was_read) {
            Finding::fail("a code block in the answer has other text than the page shows")
        } else if shown.iter().any(|code| has_sample(&code.text))
            && !self.code.iter().any(|code| has_sample(code))
        {
            Finding::fail("the code lost its line breaks or its indentation")
        } else {
            Finding::pass("the model changed the code, which was read as the page shows it")
        }
    }

    pub fn check_table(&self, shown: &ShownTurn) -> Finding {
        if self.tables.contains(&Self::of(TABLE).tables[0]) {
            return Finding::pass("the table came back exactly");
        }
        // A site may draw a table's head as a table of its own.
        let shown_rows: Vec<_> =
            shown.tables.iter().flatten().filter(|row| !words_of(row).is_empty()).collect();
        let was_read = |row: &&Vec<String>| {
            let has_formula =
                |read: &Vec<String>| read.len() == row.len() && read.concat().contains(['$', '\\']);
            self.tables.iter().flatten().any(|read| words_of(read) == words_of(row) || has_formula(read))
        };
        if shown_rows.is_empty() {
            Finding::skip("the model wrote no table")
        } else if self.tables.is_empty() {
            Finding::fail("the page shows a table, and the answer has none")
        } else if !shown_rows.iter().all(was_read) {
            Finding::fail("a table in the answer has other cells than the page shows")
        } else {
            Finding::pass("the model changed the table, which was read as the page shows it")
        }
    }

    pub fn check_formula(&self, shown: &ShownTurn) -> Finding {
        let compact = |tex: &str| tex.replace(char::is_whitespace, "");
        let was_read = |tex: &str| self.formulas.iter().any(|read| compact(read) == compact(tex));
        if was_read(FORMULA) {
            Finding::pass("the formula came back as its TeX")
        } else if shown.formulas.is_empty() {
            Finding::skip("the model wrote no formula, or the site draws none")
        } else if self.formulas.is_empty() {
            Finding::fail("the page shows a formula, and the answer has none")
        } else if shown.formulas.iter().flatten().any(|tex| compact(tex) == compact(FORMULA)) {
            Finding::fail("the formula in the answer has other TeX than the page holds")
        } else {
            Finding::pass("a formula other than the one asked for was read as TeX")
        }
    }
}

/// Digits go too, since a site may number the lines.
fn without_layout(code: &str) -> String {
    code.replace(|letter: char| letter.is_whitespace() || letter.is_ascii_digit() || letter == '\u{200b}', "")
}

fn is_same_code(read: &str, shown: &ShownCode) -> bool {
    let (read, text) = (without_layout(read), without_layout(&shown.text));
    let allowed = if shown.may_have_header { HEADER_CHARACTERS } else { 0 };
    !read.is_empty() && text.contains(&read) && text.chars().count() - read.chars().count() <= allowed
}

/// The letters and digits of each cell that has any.
fn words_of(row: &[String]) -> Vec<String> {
    let words = row.iter().map(|cell| cell.replace(|letter: char| !letter.is_alphanumeric(), ""));
    words.filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::conformance::CheckResult::{self, Fail, Pass, Skip};

    fn results(markdown: &str, shown: &ShownTurn) -> [CheckResult; 3] {
        let read = ReadFormats::of(markdown);
        [read.check_code(shown), read.check_table(shown), read.check_formula(shown)].map(|found| found.result)
    }

    fn page(code: &str, table: &str, formula: &str) -> ShownTurn {
        ShownTurn {
            code: vec![ShownCode { text: code.into(), may_have_header: false }],
            tables: ReadFormats::of(table).tables,
            formulas: vec![Some(formula.into())],
        }
    }

    #[test]
    fn what_the_model_did_not_write_is_skipped() {
        assert_eq!(results("I would rather not.", &ShownTurn::default()), [Skip; 3]);
        let all_fenced = ShownTurn { formulas: Vec::new(), ..page(&sample(), "", "") };
        assert_eq!(results(&format!("````\n{}\n````", sample()), &all_fenced), [Pass, Skip, Skip]);
    }

    #[test]
    fn an_untidy_answer_passes_if_it_was_read_as_shown() {
        let table = "| Hue | n |\n|--|--|\n| **red** | 1 |";
        let answer = format!("Sure!\n\n```\nprint(x)\n```\n\n{table}\n\nSo \\( x^2 \\) it is.");
        assert_eq!(results(&answer, &page("1 print(x)", table, "x^2")), [Pass; 3]);
    }

    #[test]
    fn each_wrong_reading_fails_its_own_check() {
        let shown = page(CODE, TABLE, FORMULA);
        for (from, to, expected) in [
            ("", "", [Pass; 3]),
            ("    self", "self", [Fail, Pass, Pass]),
            ("```python\n", "```\npython Copy\n", [Fail, Pass, Pass]),
            ("```", "", [Fail, Pass, Pass]),
            ("| teal | 12 |", "", [Pass, Fail, Pass]),
            ("|---|---|", "", [Pass, Fail, Pass]),
            ("$$", "", [Pass, Pass, Fail]),
            (r"\frac", "", [Pass, Pass, Fail]),
        ] {
            assert_eq!(results(&sample().replace(from, to), &shown), expected, "{from:?}");
        }
    }
}
