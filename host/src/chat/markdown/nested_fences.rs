//! Mends a Markdown document that was in a fence of three backticks and had fences of its own. The end of the first of
//! those closes the outer one on the page, and the outer one's end then opens a block that nothing closes.

const FENCE: &str = "```";

/// A code block as it was written: its info string, and its lines with their ends.
struct Fenced<'a> {
    info: &'a str,
    code: &'a str,
}

impl<'a> Fenced<'a> {
    fn of(block: &'a str) -> Option<Self> {
        let (opening, rest) = block.strip_prefix(FENCE)?.split_once('\n')?;
        Some(Self { info: opening.trim_start_matches('`'), code: rest.trim_end_matches('`') })
    }

    /// Sites give such a block a label of their own.
    fn has_no_language(&self) -> bool {
        matches!(self.info, "" | "text" | "txt" | "plain" | "plaintext" | "code")
    }

    /// Its only fences are the starts of blocks, so the first end of one has ended it.
    fn was_cut(&self) -> bool {
        let mut infos = self.code.lines().filter_map(|line| line.trim().strip_prefix(FENCE)).peekable();
        infos.peek().is_some() && infos.all(|info| !info.is_empty() && !info.contains('`'))
    }
}

/// Whether [`rejoin`] made `markdown`. Any other block that holds a fence is written in a longer one.
pub fn was_rejoined(markdown: &str) -> bool {
    let mut fences = markdown.lines().filter(|line| line.starts_with(FENCE));
    while let Some(opening) = fences.next() {
        let marks = &opening[..opening.len() - opening.trim_start_matches('`').len()];
        if fences.by_ref().take_while(|line| *line != marks).count() > 0 && marks == FENCE {
            return true;
        }
    }
    false
}

/// Joins the blocks of a whole answer, if it has such a document.
pub fn rejoin(blocks: &[&str]) -> Option<String> {
    let is_cut_document = |block: &Fenced| matches!(block.info, "markdown" | "md" | "mdx") && block.was_cut();
    let mut joined = String::new();
    let (mut is_inside, mut is_mended) = (false, false);
    for (index, &text) in blocks.iter().enumerate() {
        let (gap, text) = match Fenced::of(text) {
            Some(block) if !is_inside && is_cut_document(&block) => {
                is_inside = true;
                ("\n\n", format!("{FENCE}{}\n{}{FENCE}", block.info, block.code))
            }
            // The document's end, and all that follows it.
            Some(block) if is_inside && block.has_no_language() && index + 1 == blocks.len() => {
                is_mended = true;
                ("\n", format!("{FENCE}\n{}", block.code).trim_end().to_owned())
            }
            // The document's end, and what follows it as far as the end of the next code block.
            Some(block) if is_inside && block.has_no_language() && block.was_cut() => {
                is_mended = true;
                is_inside = block.code.lines().filter(|line| line.trim().starts_with(FENCE)).count() > 1;
                ("\n", format!("{FENCE}\n{}{FENCE}", block.code))
            }
            _ => ("\n\n", text.to_owned()),
        };
        joined.extend([if index == 0 { "" } else { gap }, &text]);
    }
    is_mended.then_some(joined)
}
