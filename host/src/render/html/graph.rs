//! Lays a run's steps out from top to bottom, each below those that it depends on.

use std::collections::HashMap;

use console::truncate_str;
use serde::Serialize;

use crate::model::StepView;

const NODE_WIDTH: usize = 148;
const NODE_HEIGHT: usize = 46;
const COLUMN: usize = NODE_WIDTH + 16;
const ROW: usize = NODE_HEIGHT + 30;
/// Room at each side, for the lines that pass a layer.
const MARGIN: usize = 14;

#[derive(Serialize)]
pub(super) struct Graph {
    width: usize,
    height: usize,
    node_width: usize,
    node_height: usize,
    nodes: Vec<GraphNode>,
    /// SVG paths.
    edges: Vec<String>,
}

#[derive(Clone, Default, Serialize)]
struct GraphNode {
    x: usize,
    y: usize,
    label: String,
    caption: String,
}

/// The steps' indexes, grouped by the length of the longest chain that leads to each.
pub(super) fn layers(steps: &[StepView]) -> Vec<Vec<usize>> {
    let inputs = inputs(steps);
    let mut placed = vec![false; steps.len()];
    let mut layers = Vec::new();
    loop {
        let waiting = || (0..steps.len()).filter(|step| !placed[*step]);
        let mut layer: Vec<usize> =
            waiting().filter(|step| inputs[*step].iter().all(|input| placed[*input])).collect();
        if layer.is_empty() {
            layer.extend(waiting().next());
        }
        if layer.is_empty() {
            return layers;
        }
        for step in &layer {
            placed[*step] = true;
        }
        layers.push(layer);
    }
}

pub(super) fn draw(steps: &[StepView], layers: &[Vec<usize>]) -> Graph {
    let widest = layers.iter().map(Vec::len).max().unwrap_or(1);
    let width = (widest - 1) * COLUMN + NODE_WIDTH + 2 * MARGIN;
    let mut nodes = vec![GraphNode::default(); steps.len()];
    for (row, layer) in layers.iter().enumerate() {
        for (column, index) in layer.iter().enumerate() {
            let step = &steps[*index];
            let caption = match (&step.primary_intended, &step.provider_used) {
                (Some(intended), Some(used)) if intended != used => format!("{intended} → {used}"),
                (_, Some(used)) => used.clone(),
                (_, None) => step.state.to_string(),
            };
            nodes[*index] = GraphNode {
                x: MARGIN + (widest - layer.len()) * COLUMN / 2 + column * COLUMN,
                y: 1 + row * ROW,
                label: truncate_str(&step.id, 16, "…").into_owned(),
                caption: truncate_str(&caption, 20, "…").into_owned(),
            };
        }
    }
    let edges = (inputs(steps).iter().zip(&nodes))
        .flat_map(|(inputs, to)| {
            inputs.iter().map(|input| edge(&nodes[*input], to, width)).collect::<Vec<_>>()
        })
        .collect();
    let height = layers.len().saturating_sub(1) * ROW + NODE_HEIGHT + 2;
    Graph { width, height, node_width: NODE_WIDTH, node_height: NODE_HEIGHT, nodes, edges }
}

fn inputs(steps: &[StepView]) -> Vec<Vec<usize>> {
    let index_of: HashMap<&String, usize> = steps.iter().map(|step| &step.id).zip(0..).collect();
    let of_step = |step: &StepView| {
        step.depends_on.iter().chain(&step.follows).filter_map(|id| index_of.get(id).copied()).collect()
    };
    steps.iter().map(of_step).collect()
}

fn edge(from: &GraphNode, to: &GraphNode, width: usize) -> String {
    let (x1, y1) = (from.x + NODE_WIDTH / 2, from.y + NODE_HEIGHT);
    let (x2, y2) = (to.x + NODE_WIDTH / 2, to.y);
    let gap = ROW - NODE_HEIGHT;
    let curve = |from_x: usize, top: usize, to_x: usize| {
        format!("C{from_x} {0} {to_x} {0} {to_x} {1}", top + gap / 2, top + gap)
    };
    if y2 <= y1 + gap {
        return format!("M{x1} {y1}{}", curve(x1, y1, x2));
    }
    // Round the side, so that it does not seem to end at a step in between.
    let side = if x1 + x2 < width { MARGIN / 3 } else { width - MARGIN / 3 };
    format!("M{x1} {y1}{}V{}{}", curve(x1, y1, side), y2 - gap, curve(side, y2 - gap, x2))
}
