//! The body of a plan's report.

use super::{arbitration, paragraphs, steps};
use crate::model::RunView;

pub fn body(run: &RunView) -> String {
    let sections = run.steps.iter().map(|step| steps::section(run, step));
    paragraphs([arbitration::section(run)].into_iter().chain(sections))
}
