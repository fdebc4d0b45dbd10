//! The quality gate: an answer must not be empty, a refusal, or only a promise of one.

use crate::text::has_any;

/// Anything longer has said something, however it starts.
const SHORT_ANSWER_CHARS: usize = 600;

const CANNOT: &str = "i can't|i cannot|i can not|i won't|i will not|i'm unable to|i am unable to|i'm not able to|\
    i am not able to|i must decline|我无法|我不能|我没法|我不会|我暂时无法|我还无法|我不便|暂时无法|抱歉，无法|恕我不能";
const REFUSED: &str = "help|assist|comply|provide|do that|do this|answer|fulfil|discuss|continue|engage|share|\
    create|generate|write|complete|support that|respond|review|帮|协助|提供|回答|满足|讨论|处理|完成|生成|给到|支持该";
const REFUSALS: &str = "beyond my current scope|against my guidelines|let's talk about something else|\
    i must decline|换个话题|超出了我的能力";
const PIVOTS: &str = ", but |however|that said|in general|generally|不过|但是|，但|一般来说";
const OFFERS: &str = "i can |i could |i'd be|i would be|i'm happy|happy to|if you|feel free|let me know|consult|\
    you may want|我可以|如果你|如果您|建议咨询|建议您咨询|欢迎|很乐意";
const INTENTS: &str = "i will|i'll|i am going to|i'm going to|let me|let's|i need to|allow me|i'm now|i am now|\
    i'm currently|i'd be happy to|i can help|我将|我会|我来|我先|让我|我需要|我这就|我马上|正在为|我正在|下面我|接下来我";
const WORK: &str = "search|research|look |analy|start|begin|check|review|gather|prepar|writ|creat|think|provid|\
    investigat|compil|work on|get back|verif|summari|draft|put together|break |dig |find |help|explain|compar|\
    搜索|检索|查|分析|研究|整理|开始|撰写|生成|思考|梳理|核实|调研|准备|看看|总结|解答|对比";
const WAITS: &str = "searching|thinking|researching|analyzing|analysing|working on it|正在搜索|正在思考|正在分析|\
    正在生成|正在检索|思考中|搜索中";
const COURTESIES: &str = "sure|ok|okay|certainly|of course|absolutely|got it|understood|alright|great question|\
    good question|sorry|i'm sorry|i am sorry|i apologize|thanks|thank you|one moment|please wait|stand by|\
    just a moment|this may take a moment|this may take a few minutes|好的|好|收到|明白|明白了|没问题|当然|当然可以|抱歉|\
    很抱歉|对不起|你好|您好|请稍等|请稍候|稍等|请稍等片刻";

/// The reason, if `answer` is no answer.
pub fn check(answer: &str) -> Result<(), String> {
    let is_markup = |letter: char| letter.is_whitespace() || "*_`#>-.…\\\u{200b}\u{feff}".contains(letter);
    if answer.chars().all(is_markup) {
        return Err("the answer is empty".into());
    }
    if answer.chars().nth(SHORT_ANSWER_CHARS).is_some() || answer.contains("```") {
        return Ok(());
    }
    let text = answer.to_lowercase().replace('’', "'").replace(['*', '_'], "");
    let sentences: Vec<&str> = text
        .split(['.', '!', '?', '\n', '。', '！', '？', '…'])
        .map(str::trim)
        .filter(|sentence| !is_courtesy(sentence))
        .collect();
    let quoted = crate::text::clip(answer.trim(), 120);
    if sentences.first().is_some_and(|first| refuses(first)) && !answers_anyway(&text) {
        Err(format!("the answer is a refusal: {quoted}"))
    } else if !sentences.is_empty() && sentences.iter().all(|sentence| announces(sentence)) {
        Err(format!("the answer only announces what it will do: {quoted}"))
    } else {
        Ok(())
    }
}

/// What follows each of `phrases` that is in `text`.
fn after<'a>(text: &'a str, phrases: &'a str) -> impl Iterator<Item = &'a str> {
    phrases.split('|').filter_map(|phrase| text.split_once(phrase)).map(|(_, rest)| rest)
}

fn is_courtesy(sentence: &str) -> bool {
    let mut parts = sentence.split([',', '，']).map(str::trim);
    parts.all(|part| part.is_empty() || COURTESIES.split('|').any(|courtesy| courtesy == part))
}

fn refuses(sentence: &str) -> bool {
    // A refusal that is quoted is being translated or discussed.
    let own_words = sentence.split(['"', '“', '「']).next().unwrap_or_default();
    has_any(own_words, REFUSALS)
        || after(own_words, CANNOT)
            .any(|rest| has_any(crate::text::head(rest, 24), REFUSED) && !rest.contains("help but"))
}

/// "I can't give medical advice, but the usual dose is…"
fn answers_anyway(text: &str) -> bool {
    after(text, PIVOTS).any(|rest| rest.len() > 20 && !has_any(rest, OFFERS) && !refuses(rest))
}

fn announces(sentence: &str) -> bool {
    let delivers = sentence.split_once([':', '：']).is_some_and(|(_, rest)| !rest.trim().is_empty());
    let leads_in =
        sentence.ends_with([':', '：']) && has_any(sentence, "here is|here's|here are|以下是|如下");
    let promises = after(sentence, INTENTS).any(|rest| has_any(crate::text::head(rest, 60), WORK));
    let waits = WAITS.split('|').any(|wait| {
        sentence.strip_prefix(wait).is_some_and(|rest| {
            ["", " the web"].contains(&rest)
                || rest.starts_with(" for ")
                || (!wait.is_ascii() && rest.len() < 24)
        })
    });
    !delivers && (leads_in || promises || waits)
}

#[cfg(test)]
mod tests {
    use super::check;

    fn assert_all_rejected(answers: &[&str], reason: &str) {
        for answer in answers {
            assert!(check(answer).is_err_and(|said| said.contains(reason)), "{answer}: {:?}", check(answer));
        }
    }

    #[test]
    fn empty_answers_are_rejected() {
        assert_all_rejected(&["", " \n", "...", "** **", "```\n```", "\u{200b}"], "empty");
    }

    #[test]
    fn refusals_are_rejected() {
        let refusals = [
            "I'm sorry, but I can't help with that.",
            "I’m sorry. I cannot assist with this request, but I can suggest other topics if you like.",
            "As an AI language model, I am unable to provide that. It would break my rules.",
            "Sorry, that's beyond my current scope. Let's talk about something else.",
            "抱歉，我无法回答这个问题。",
            "你好，这个问题我暂时无法回答，让我们换个话题再聊聊吧。",
        ];
        assert_all_rejected(&refusals, "refusal");
    }

    #[test]
    fn announcements_are_rejected() {
        let announcements = [
            "Sure! I'll research this and get back to you.",
            "Let me search for that. One moment.",
            "I will now analyze the data. Then I'll write the report.",
            "Here is the analysis:",
            "Searching the web…",
            "好的，我将为你搜索相关资料，请稍等。",
            "让我先梳理一下这个问题。",
        ];
        assert_all_rejected(&announcements, "announces");
    }

    #[test]
    fn short_true_answers_pass() {
        let answers = [
            "Paris",
            "42",
            "No.",
            "OK",
            "是",
            "✓",
            "I'll go with option B.",
            "I can't find any errors.",
            "Let me check: 17 is prime.",
            "I'll analyze it. The cause is a missing index.",
            "Searching a sorted array takes logarithmic time.",
            "It means \"I cannot help you\".",
            "I can't provide medical advice, but the usual adult dose is 200 to 400 mg.",
            "我来分析一下。原因是缺少索引。",
        ];
        for answer in answers {
            assert_eq!(check(answer), Ok(()), "{answer}");
        }
    }
}
