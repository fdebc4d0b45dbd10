//! Checks that a plan's steps form a graph that can run.

use std::collections::{HashMap, HashSet};

use super::PlanStep;
use super::fields::Offsets;
use super::syntax::PlanText;
use crate::input::text::{choices_hint, nearest, quoted};
use crate::model::UserError;

pub(super) fn check(steps: &[PlanStep], offsets: &[Offsets], source: &PlanText) -> Result<(), UserError> {
    let mut index_of = HashMap::new();
    for (index, step) in steps.iter().enumerate() {
        if let Some(first) = index_of.insert(step.id.as_str(), index) {
            let message = format!(
                "duplicate id {}: steps {} and {} both have it",
                quoted(&step.id),
                first + 1,
                index + 1
            );
            return Err(source.fault(offsets[index].id, message, "give each step its own id"));
        }
    }
    let mut edges = Vec::new();
    for (step, offsets) in steps.iter().zip(offsets) {
        let find = |id: &String| {
            index_of.get(id.as_str()).copied().ok_or_else(|| {
                let message = format!("step {} depends on the unknown step {}", quoted(&step.id), quoted(id));
                source.fault(
                    offsets.depends_on,
                    message,
                    choices_hint(id, steps.iter().map(|step| step.id.as_str())),
                )
            })
        };
        edges.push(step.depends_on.iter().map(find).collect::<Result<Vec<_>, _>>()?);
    }
    let Some(cycle) = find_cycle(&edges) else { return Ok(()) };
    let ids: Vec<&str> = cycle.iter().chain(&cycle[..1]).map(|index| steps[*index].id.as_str()).collect();
    Err(source.fault(
        offsets[cycle[0]].depends_on,
        format!("these steps depend on each other in a cycle: {}", ids.join(" -> ")),
        "take one of them out of a `depends_on`",
    ))
}

/// A depth-first search with its own stack, since a plan may be one long chain.
fn find_cycle(edges: &[Vec<usize>]) -> Option<Vec<usize>> {
    let mut unvisited: Vec<_> = edges.iter().map(|targets| targets.iter()).collect();
    let mut on_path = vec![false; edges.len()];
    for root in 0..edges.len() {
        let mut path = vec![root];
        while let Some(&step) = path.last() {
            on_path[step] = true;
            match unvisited[step].next() {
                Some(&next) if on_path[next] => {
                    return Some(path.into_iter().skip_while(|step| *step != next).collect());
                }
                Some(&next) => path.push(next),
                None => {
                    on_path[step] = false;
                    path.pop();
                }
            }
        }
    }
    None
}

/// Only warnings, because a prompt may be about templates that use the same braces.
pub(super) fn unfilled_placeholders(steps: &[PlanStep]) -> Vec<String> {
    let ids: HashSet<&str> = steps.iter().map(|step| step.id.as_str()).collect();
    let warning = |step: &PlanStep| {
        let inputs: HashSet<&str> = step.depends_on.iter().map(String::as_str).collect();
        let is_name = |id: &str| {
            !id.is_empty() && id.chars().all(|next| next.is_alphanumeric() || "_-. ".contains(next))
        };
        let unfilled = step.placeholders().map(|(_, id)| id).filter(|id| !inputs.contains(id));
        let id = unfilled.filter(|id| ids.contains(id) || is_name(id)).min_by_key(|id| !ids.contains(id))?;
        let advice = match nearest(id, step.depends_on.iter().map(String::as_str)) {
            _ if ids.contains(id) => format!("add {} to its `depends_on` to get that answer", quoted(id)),
            Some(near) => format!("did you mean {}?", quoted(near)),
            None => "no step has that id, and the plan's `vars` has no such name".into(),
        };
        let braced = quoted(&format!("{{{{{id}}}}}"));
        Some(format!("step {} sends {} as it stands; {advice}", quoted(&step.id), braced.trim_matches('`')))
    };
    steps.iter().filter_map(warning).collect()
}
