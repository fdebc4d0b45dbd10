//! Questions that are answered with a line of text, so that they work on any terminal and with a screen reader.

use std::io::{IsTerminal, Write};

use tokio::io::{AsyncBufReadExt, BufReader, Lines, Stdin};

use crate::cli::terminal;
use crate::model::UserError;

pub struct Questions(Lines<BufReader<Stdin>>);

impl Questions {
    pub fn at_terminal() -> Option<Self> {
        let is_watched = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        is_watched.then(|| Self(BufReader::new(tokio::io::stdin()).lines()))
    }

    /// If this is dropped, the line goes to the next question.
    pub async fn line(&mut self, question: &str) -> Result<String, UserError> {
        let _ = write!(std::io::stderr(), "{} ", terminal::escape_controls(question));
        match self.0.next_line().await {
            Ok(Some(line)) => Ok(line.trim().to_lowercase()),
            _ => Err(UserError::usage(
                "a question was not answered, so nothing was saved",
                "run `tabcouncil login` again",
            )),
        }
    }

    pub async fn confirm(&mut self, question: &str, default: bool) -> Result<bool, UserError> {
        loop {
            match self
                .line(&format!("{question} {}", if default { "[Y/n]" } else { "[y/N]" }))
                .await?
                .as_str()
            {
                "" => return Ok(default),
                "y" | "yes" => return Ok(true),
                "n" | "no" => return Ok(false),
                _ => terminal::say("Type y or n."),
            }
        }
    }

    /// The index of one of `choices`.
    pub async fn choose(
        &mut self,
        question: &str,
        choices: &[String],
        default: usize,
    ) -> Result<usize, UserError> {
        list(question, choices);
        loop {
            let answer = self.line(&format!("Type a number, or press Enter for {}:", default + 1)).await?;
            match index_in(&answer, choices) {
                Some(index) => return Ok(index),
                None if answer.is_empty() => return Ok(default),
                None => terminal::say(&format!("That is not a number from 1 to {}.", choices.len())),
            }
        }
    }
}

pub fn list(question: &str, choices: &[String]) {
    terminal::say(&format!("\n{question}"));
    for (index, choice) in choices.iter().enumerate() {
        terminal::say(&format!("  {}. {choice}", index + 1));
    }
}

pub fn index_in(number: &str, choices: &[String]) -> Option<usize> {
    number.trim_end_matches('.').parse::<usize>().ok()?.checked_sub(1).filter(|index| *index < choices.len())
}
