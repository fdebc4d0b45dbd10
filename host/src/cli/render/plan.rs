//! The body of a plan's report.

use super::{paragraphs, steps};
use crate::model::RunView;

pub fn body(run: &RunView) -> String {
    paragraphs(run.steps.iter().map(|step| steps::section(run, step)))
}
