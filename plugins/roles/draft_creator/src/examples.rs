//! Tells a block that shows a command, its input or its output from one that is a file.

use role_kit::text::has_any;

use crate::blocks::{Block, normalised};
use crate::file_types::{base_name, is_plain, is_shell, suits};

/// Words that introduce an example of use.
const USAGE: &str = "run |usage|example|output|install|test it|try it|prints|运行|用法|示例|输出|安装";
const SAMPLE: &str = "example|sample|such as|e.g.|for instance|示例|例如|比如";
const RESULTS: [&str; 3] = ["output", "prints", "输出"];
const PRESENTS: &str = "here is|here's|here are|以下是";
/// As long as "Example output:". A longer sentence may have such a word and still be about the file.
const CAPTION_BYTES: usize = 24;

pub fn is_called_a_sample(block: &Block) -> bool {
    let introduction = block.introduction();
    let words = introduction.trim_end_matches(|letter: char| !letter.is_alphanumeric());
    has_any(&introduction, SAMPLE) || RESULTS.iter().any(|word| words.ends_with(word))
}

/// Whether a block with no name is too doubtful to be taken as the file at `path`.
pub fn may_be_example(block: &Block, path: &str, block_count: usize) -> bool {
    let introduction = block.introduction();
    let is_presented = has_any(&introduction, PRESENTS);
    let shows_use =
        has_any(&introduction, USAGE) && !is_presented && (block_count > 1 || block.text.contains(path));
    let is_part_of_question = block.lead.contains(['?', '？']) && !is_presented;
    is_part_of_question || (is_plain_or_shell(block) && (shows_use || is_called_a_sample(block)))
}

/// Whether no file can be missing without this one of a reply's `blocks`.
pub fn can_be_left_out(block: &Block, blocks: &[Block], target: Option<&str>) -> bool {
    if !is_plain_or_shell(block) || (target.is_none() && may_be_another_file(block, blocks)) {
        return false;
    }
    let could_be_target = target.is_some_and(|path| suits(&block.language, path));
    if is_shell(&block.language) && !could_be_target {
        return true;
    }
    // After a fence is closed too early, what stands before the next block is code and not a sentence.
    let line = block.lead.trim_end().lines().last().unwrap_or_default();
    let is_introduced = line.ends_with([':', '：', '.', '。', '*']) || line.starts_with("##");
    let is_minor = block.introduction().len() <= CAPTION_BYTES
        || blocks.iter().any(|other| other.text.len() > block.text.len() * 2);
    is_introduced
        && (has_any(&normalised(block.lead), USAGE) || is_called_a_sample(block))
        && (is_minor || !could_be_target)
}

/// Such as a block after "And `run.sh`, which installs it:".
fn may_be_another_file(block: &Block, blocks: &[Block]) -> bool {
    block.mentioned_path().is_some_and(|path| {
        let name = base_name(&path);
        let is_given = blocks.iter().filter_map(Block::name).any(|given| base_name(&given.path) == name);
        suits(&block.language, &path) && !is_given && !block.text.contains(name)
    })
}

fn is_plain_or_shell(block: &Block) -> bool {
    is_plain(&block.language) || is_shell(&block.language)
}
