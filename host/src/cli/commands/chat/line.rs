//! Tells a command from a message. A command's word counts only when it is the whole line, or a task's address opens it.

use std::sync::LazyLock;

use clap::ValueEnum;
use regex_lite::Regex;

use crate::input::{nearest, quoted};
use crate::model::{Tier, UserError};

pub const COMMANDS: [&str; 9] =
    ["/attach", "/council", "/file", "/help", "/model", "/new", "/provider", "/quit", "/task"];

/// What people put after a site's name in a list.
const AFTER_NAME: [char; 5] = [',', ':', '，', '、', '：'];

#[derive(Debug, PartialEq)]
pub enum ChatInput<'a> {
    Empty,
    Help,
    Quit,
    New,
    List,
    StopNewest,
    To(u64, TaskCommand<'a>),
    Task(&'a str),
    /// These four have the rest of the line, which may be empty.
    Provider(&'a str),
    Model(&'a str),
    File(&'a str),
    Attach(&'a str),
    Council {
        members: Vec<&'a str>,
        question: &'a str,
    },
    Message(&'a str),
    /// It has the form of a command, so it was not meant for a site.
    Unknown(&'a str),
}

#[derive(Debug, PartialEq)]
pub enum TaskCommand<'a> {
    Show,
    Stop,
    Provider(&'a str),
    Tier(Tier),
    Say(&'a str),
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^(?:(\d+) ?号任务[:：,，]?|(?:task +#?|#)(\d+)(?:[:,]?(?:\s|$)|[：，　]))")
});
static STOP_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:stop|interrupt|停|打断) ?#?(\d+)(?:号任务)?$"));
static COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"^/[A-Za-z?][A-Za-z_-]*(?:\s|$)"));

fn bare(text: &str) -> String {
    text.trim_end_matches(['.', '!', '?', '。', '！', '？']).to_lowercase()
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn means_stop(text: &str) -> bool {
    matches!(bare(text).as_str(), "stop" | "interrupt" | "停" | "打断")
}

impl<'a> ChatInput<'a> {
    pub fn parse(text: &'a str) -> Self {
        let line = text.trim();
        let word = bare(line);
        let number =
            |found: &regex_lite::Captures| found.iter().skip(1).flatten().next()?.as_str().parse().ok();
        if let Some(found) = ADDRESS.captures(line)
            && let Some(number) = number(&found)
        {
            return match TaskCommand::parse(line[found[0].len()..].trim()) {
                TaskCommand::Say(text) if COMMAND.is_match(text) => Self::Unknown(text),
                what => Self::To(number, what),
            };
        }
        if let Some(number) = STOP_NUMBER.captures(&word).as_ref().and_then(number) {
            return Self::To(number, TaskCommand::Stop);
        }
        match word.as_str() {
            // Elsewhere a lone dash means standard input, which here is the keyboard.
            _ if line.is_empty() || line == "-" => Self::Empty,
            _ if means_stop(line) => Self::StopNewest,
            "/help" | "/task" => Self::Help,
            "/quit" | "/exit" | "quit" | "exit" => Self::Quit,
            "/new" => Self::New,
            "tasks" | "任务列表" | "有哪些在跑" => Self::List,
            _ => Self::with_argument(line).unwrap_or(Self::Message(text)),
        }
    }

    fn with_argument(line: &'a str) -> Option<Self> {
        let (command, argument) = first_word(line);
        Some(match command.to_lowercase().as_str() {
            "/task" => Self::Task(argument),
            "/provider" => Self::Provider(argument),
            "/model" => Self::Model(argument),
            "/file" => Self::File(argument),
            "/attach" => Self::Attach(argument),
            "/council" => {
                let (mut members, mut question) = (Vec::new(), argument);
                while let Some((member, rest)) = question.strip_prefix('@').map(first_word) {
                    members.extend(member.split('@').map(|name| name.trim_end_matches(AFTER_NAME)));
                    question = rest;
                }
                Self::Council { members, question }
            }
            _ if COMMAND.is_match(command) => Self::Unknown(line),
            _ => return None,
        })
    }
}

impl<'a> TaskCommand<'a> {
    fn parse(text: &'a str) -> Self {
        match text.split_once(' ') {
            _ if text.is_empty() || text == "-" => Self::Show,
            _ if means_stop(text) => Self::Stop,
            Some(("/provider", name)) => Self::Provider(name),
            Some(("/tier", name)) if let Ok(tier) = Tier::from_str(name.trim(), true) => Self::Tier(tier),
            _ => Self::Say(text),
        }
    }
}

pub fn unknown_command(line: &str) -> UserError {
    let word = line.split_whitespace().next().unwrap_or_default();
    let advice = match nearest(word, COMMANDS.into_iter().chain(["/tier"])) {
        Some("/tier") => "`#3 /tier fast|standard|strongest` moves task 3".into(),
        Some(near) if near == word => "`/help` shows how it is used".into(),
        Some(near) => format!("did you mean `{near}`?"),
        None => "`/help` lists the commands".into(),
    };
    UserError::usage(
        format!("{} is not a command, and was not sent", quoted(line)),
        format!("{advice} (to send it as a message, put it in quotes)"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_understood_in_both_languages() {
        for (text, expected) in [
            (" Stop! ", ChatInput::StopNewest),
            ("打断", ChatInput::StopNewest),
            ("有哪些在跑？", ChatInput::List),
            ("3号任务用中文写", ChatInput::To(3, TaskCommand::Say("用中文写"))),
            ("task 3 use tabs", ChatInput::To(3, TaskCommand::Say("use tabs"))),
            ("#12: stop using tabs", ChatInput::To(12, TaskCommand::Say("stop using tabs"))),
            ("3号任务 停", ChatInput::To(3, TaskCommand::Stop)),
            ("stop 3", ChatInput::To(3, TaskCommand::Stop)),
            ("#3", ChatInput::To(3, TaskCommand::Show)),
            ("#3 /tier fast", ChatInput::To(3, TaskCommand::Tier(Tier::Fast))),
            ("/Provider  gemini", ChatInput::Provider("gemini")),
            ("/file　说明.md", ChatInput::File("说明.md")),
            ("/model", ChatInput::Model("")),
            (
                "/council @kimi, @qwen Why\n@me?",
                ChatInput::Council { members: vec!["kimi", "qwen"], question: "Why\n@me?" },
            ),
            (
                "/council @kimi、@qwen： 为什么",
                ChatInput::Council { members: vec!["kimi", "qwen"], question: "为什么" },
            ),
            ("/nwe", ChatInput::Unknown("/nwe")),
            ("#3 /tier fastest", ChatInput::Unknown("/tier fastest")),
            ("/task stop the rain", ChatInput::Task("stop the rain")),
        ] {
            assert_eq!(ChatInput::parse(text), expected, "{text}");
        }
    }

    #[test]
    fn the_same_words_in_a_sentence_are_a_message() {
        for text in [
            "stop words in search: what are they?",
            "How do I interrupt a thread?",
            "停车场怎么走",
            "tasks in tokio are cheap",
            "Is task 3 hard?",
            "/etc/hosts is what?",
            "#333fff is which colour?",
            "task 3.5 of the exam",
            "我的任务列表太长了",
        ] {
            assert_eq!(ChatInput::parse(text), ChatInput::Message(text));
        }
    }
}
