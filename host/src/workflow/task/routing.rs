//! Whether a task runs in the foreground, and which tier suits it.

use regex_lite::Regex;

use super::TaskJob;
use crate::config::TaskConfig;
use crate::input::estimate_tokens;
use crate::model::Tier;

const JUDGEMENT: &str = r"(?i)\b(architect\w*|design\w*|review\w*|audit\w*|trade-?offs?|strateg\w+|evaluat\w+|assess\w*|critique|root cause|threat model)\b|架构|设计|审查|评审|审核|审计|评估|权衡|战略|策略|根因";
const MECHANICAL: &str = r"(?i)^\W*(please\s+)?(translate|(re)?format|rename|convert|sort|extract|count|dedup\w*|transcribe|capitali[sz]e|spell-?check|fix (the )?(typos?|spelling))\b|^(请|帮我)*(把.{0,40}?|将.{0,40}?)?(翻译|格式化|重命名|转换|转成|排序|提取|去重|改错别字)";
const QUESTION: &str = r"(?im)\?(\s|$|\))|？|^\W*(what|which|why|how|who|should|is|are|can|could|would|does)\b|哪个|哪一|什么|如何|怎么|是否|[吗呢]\W*$";
const NUMBERED_ITEM: &str = r"(?:^|\s|[；。：])\d{1,2}(?:[.)]\s|、)";
const BULLET: &str = r"(?m)^\s*[-*•]\s";
/// Up to so many bullets are usually options or facts, and not things to do.
const FEW_BULLETS: usize = 6;
/// The request comes first; a pasted document may follow it, and says nothing about the kind of work.
const LEADING_CHARS: usize = 300;

#[derive(Debug, PartialEq, Eq)]
pub struct Size {
    pub steps: u32,
    pub tokens: usize,
    pub is_small: bool,
}

/// A step for each goal and for each phase of a review, unless the caller counted them.
pub fn size(job: &TaskJob, steps: Option<u32>, config: &TaskConfig) -> Size {
    let goals = u32::try_from(job.goals.len()).unwrap_or(u32::MAX).max(1);
    let steps = steps.unwrap_or(goals.saturating_add(if job.review { 2 } else { 0 }));
    let texts = [&job.text, &job.context, &job.format, &job.done_when];
    let tokens =
        texts.into_iter().chain(&job.goals).chain(&job.constraints).map(|text| estimate_tokens(text)).sum();
    Size { steps, tokens, is_small: steps <= config.foreground_steps && tokens <= config.foreground_tokens }
}

/// How many steps a message in a conversation asks for. The items of a question are what it is about, and so is code.
pub fn steps_in_message(message: &str) -> u32 {
    let prose = Vec::from_iter(message.split("```").step_by(2)).join("\n");
    let count = |source| pattern(source).find_iter(&prose).count();
    let bullets = Some(count(BULLET)).filter(|bullets| *bullets > FEW_BULLETS).unwrap_or(0);
    let items = if count(QUESTION) > 0 { 0 } else { count(NUMBERED_ITEM) + bullets };
    items.max(1).try_into().unwrap_or(u32::MAX)
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// The tier that the wording calls for, and why.
pub fn tier(job: &TaskJob) -> (Tier, String) {
    let leading =
        |text: &String| text.lines().next().unwrap_or_default().chars().take(LEADING_CHARS).collect();
    let requests: Vec<String> = [&job.text].into_iter().chain(&job.goals).map(leading).collect();
    let (mechanical, judgement) = (pattern(MECHANICAL), pattern(JUDGEMENT));
    // "Translate this design" is mechanical, whatever it is that gets translated.
    let mut others = requests.iter().filter(|request| !mechanical.is_match(request));
    if let Some(word) = others.find_map(|request| judgement.find(request)) {
        return (Tier::Strongest, format!("\"{}\" calls for judgement", word.as_str()));
    }
    match mechanical.is_match(&requests[0]) {
        true => (Tier::Fast, "the work is mechanical".into()),
        false => (Tier::Standard, "the work is ordinary".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn task(text: &str) -> TaskJob {
        TaskJob { text: text.into(), ..TaskJob::default() }
    }

    #[test]
    fn the_tier_follows_the_kind_of_work() {
        for (text, expected) in [
            ("Translate this design document into French", Tier::Fast),
            ("把这段话翻译成英文", Tier::Fast),
            ("Review the architecture of our queue", Tier::Strongest),
            ("帮我设计一个缓存架构", Tier::Strongest),
            ("Write a haiku about a preview", Tier::Standard),
            ("Summarise the text below\nOur design review found nothing.", Tier::Standard),
        ] {
            assert_eq!(tier(&task(text)).0, expected, "{text}");
        }
    }

    #[test]
    fn only_a_list_of_things_to_do_counts_as_steps() {
        for (message, expected) in [
            ("Do this: 1. read 2. think 3) write 4. check", 4),
            ("请：1、读；2、写；3、改；4、交", 4),
            ("Build it:\n- a\n- b\n- c\n- d\n- e\n- f\n- g", 7),
            ("Compare:\n- Redis\n- Kafka\n- NATS\n- SQS\n- Pulsar", 1),
            ("Which is simplest\n1. Redis\n2. Kafka\n3. NATS\n4. SQS", 1),
            ("Given 1. cost 2. speed 3. size 4. age, Redis or Kafka?", 1),
            ("选哪个：1、甲；2、乙；3、丙；4、丁", 1),
            ("Explain\n```\n1. a\n2. b\n3. c\n4. d\n```", 1),
            ("Take 3.5 - 1.2 from 2", 1),
        ] {
            assert_eq!(steps_in_message(message), expected, "{message}");
        }
    }

    #[test]
    fn a_task_is_small_up_to_three_steps_and_three_thousand_tokens() {
        let is_small = |job: &TaskJob, steps| size(job, steps, &TaskConfig::default()).is_small;
        assert!(is_small(&task("short"), Some(3)) && !is_small(&task("short"), Some(4)));
        assert!(is_small(&TaskJob { review: true, ..task("short") }, None));
        assert!(!is_small(
            &TaskJob { review: true, goals: vec!["a".into(), "b".into()], ..task("short") },
            None
        ));
        assert!(is_small(&task(&"abc ".repeat(1250)), None));
        assert!(!is_small(&task(&"字".repeat(5000)), None));
    }
}
