//! The form in which a run's result is printed.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// For a person: the result, what is disputed, and the steps.
    #[default]
    Report,
    Answer,
    Markdown,
    Sarif,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewFormat {
    Markdown,
    Sarif,
}

#[derive(Clone, Copy, Debug, Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct FormatFlags {
    /// Print only the final answer, and exit with 2 if there is none
    #[arg(long)]
    pub answer: bool,
    /// Print a panel's review as a pull-request comment, or as SARIF 2.1.0
    #[arg(long, value_name = "FORMAT", conflicts_with = "answer")]
    pub output: Option<ReviewFormat>,
}

impl FormatFlags {
    pub fn format(self) -> Format {
        match self.output {
            Some(ReviewFormat::Markdown) => Format::Markdown,
            Some(ReviewFormat::Sarif) => Format::Sarif,
            None if self.answer => Format::Answer,
            None => Format::Report,
        }
    }
}
