//! Finds a plan's JSON in its text and parses it, with the place of any fault.

use jsonc_parser::ast::Value;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions};

use super::SHAPE;
use crate::input::text::place;
use crate::model::limits::JSON_DEPTH;
use crate::model::{ErrorKind, UserError};

pub(super) struct PlanText<'a> {
    name: &'a str,
    text: &'a str,
    /// Where `json` starts in `text`. Every other offset is within `json`.
    start: usize,
    json: &'a str,
}

impl<'a> PlanText<'a> {
    pub fn new(text: &'a str, name: &'a str) -> Self {
        let range = inside_fence(text).unwrap_or(0..text.len());
        Self { name, text, start: range.start, json: &text[range] }
    }

    pub fn place(&self, offset: usize) -> String {
        place(self.name, self.text, self.start + offset)
    }

    pub fn fault(
        &self,
        offset: usize,
        message: impl std::fmt::Display,
        hint: impl Into<String>,
    ) -> UserError {
        UserError::input(format!("{}: {message}", self.place(offset)), hint)
    }

    pub fn over_limit(&self, offset: usize, message: String, hint: &str) -> UserError {
        UserError { kind: ErrorKind::Limit, ..self.fault(offset, message, hint) }
    }

    pub fn parse(&self) -> Result<Value<'a>, UserError> {
        self.check_depth()?;
        // Only leniencies that cannot change what a prompt says: `C:\x41` must not become `C:A`.
        let options = ParseOptions {
            allow_missing_commas: false,
            allow_extended_string_escapes: false,
            ..ParseOptions::default()
        };
        jsonc_parser::parse_to_ast(self.json, &CollectOptions::default(), &options)
            .map_err(|error| self.broken(&error))?
            .value
            .ok_or_else(|| UserError::input(format!("{} is empty", self.name), SHAPE))
    }

    /// Faults of syntax are left for the parser, which words them better.
    fn check_depth(&self) -> Result<(), UserError> {
        let mut scanner = Scanner::new(self.json, &ScannerOptions::default());
        let mut depth = 0_usize;
        while let Ok(Some(token)) = scanner.scan() {
            match token {
                Token::OpenBrace | Token::OpenBracket => depth += 1,
                Token::CloseBrace | Token::CloseBracket => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth > JSON_DEPTH {
                let message = format!("the JSON is nested over the limit of {JSON_DEPTH} levels deep");
                return Err(self.over_limit(scanner.token_start(), message, SHAPE));
            }
        }
        Ok(())
    }

    fn broken(&self, error: &ParseError) -> UserError {
        let offset = error.range().start;
        let rest = self.json.get(offset..).unwrap_or_default();
        let hint = match error.kind() {
            _ if rest.starts_with(['“', '”', '‘', '’', '，', '：']) => {
                "use plain quotes, commas and colons (\" , :) outside the strings"
            }
            ParseErrorKind::ExpectedComma => {
                "put a comma between items, and write a quote inside a string as \\\""
            }
            ParseErrorKind::String(_) => {
                "end each string with a quote, and write a backslash inside one as \\\\"
            }
            ParseErrorKind::UnterminatedArray | ParseErrorKind::UnterminatedObject => {
                "close the bracket that opens there; the text may be cut short"
            }
            ParseErrorKind::MultipleRootJsonValues => "give one plan, with nothing after its last brace",
            _ => SHAPE,
        };
        self.fault(offset, format!("broken JSON: {}", error.kind().to_string().to_lowercase()), hint)
    }
}

/// The inside of the code block that holds the plan, where a chat site put one around it.
fn inside_fence(text: &str) -> Option<std::ops::Range<usize>> {
    if text.trim_start().starts_with(['{', '[', '/']) {
        return None;
    }
    let mut blocks = Vec::new();
    let mut open = None;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let (start, end) = (offset, offset + line.len());
        offset = end;
        let is_fence = ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        let content_end = start + line.trim_end().trim_end_matches(['`', '~']).len();
        if open.is_none() && is_fence {
            open = Some(line.find('{').map_or(end, |brace| start + brace));
        }
        let is_bare = line.trim().trim_matches(['`', '~']).is_empty();
        let closes = (is_fence && is_bare) || (line.trim_end().ends_with("```") && line.contains('}'));
        if let Some(from) = open.filter(|from| closes && *from <= content_end) {
            blocks.push(from..content_end);
            open = None;
        }
    }
    blocks.extend(open.map(|from| from..text.len()));
    blocks.iter().find(|&block| text[block.clone()].contains("subtasks")).or(blocks.first()).cloned()
}
