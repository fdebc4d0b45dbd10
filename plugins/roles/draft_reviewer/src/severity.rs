//! How grave the reviewer says that a fault is. It is asked for a label, and without one its words decide.

use role_kit::sections::{after_label, says_none};
use role_kit::text::has_any;

const GRAVE_LABEL: &str = "Grave|Critical|Major|Severe|Serious|Blocker|Blocking|Fatal|High|严重|致命";
const MINOR_LABEL: &str = "Minor|Nit|Nitpick|Optional|Suggestion|Low|轻微|次要|建议";
const GRAVE_WORDS: &str = "grave|critical|severe|serious|blocker|fatal|major bug|major defect|严重|致命";
const GRAVE_EFFECTS: &str = "must be fixed|must fix|crash|data loss|loses data|destroys|corrupts|injection|vulnerab|\
    security hole|syntax error|syntaxerror|nameerror|infinite loop|does not compile|will not compile|won't compile|\
    does not run|will not run|won't run|does not work|doesn't work|will fail|always fails|wrong result|deletes all|\
    deletes every|崩溃|数据丢失|注入|漏洞|无法运行|无法编译|语法错误|死循环|必须修";
/// These are grave unless the reviewer plays them down with one of `MILD_WORDS`.
const LIKELY_GRAVE_EFFECTS: &str = "deletes|overwrites|wipes|erases|truncates|leaks|exposes|fails|throws|raises|\
    panics|hangs|undefined|never defined|not defined|broken|breaks|incorrect|is wrong|rm -rf|hard-coded password|\
    hardcoded password|删除|覆盖|泄露|报错|未定义|不正确";
const MILD_WORDS: &str = "minor|nitpick|cosmetic|style|typo|wording|comment|optional|consider|could be|harmless|unlikely|\
    correctly|as asked|as requested|as required|as the spec|as intended|轻微|建议|符合|正确地";
/// Before a word from the grave lists in its clause, these say that the draft is free of it.
const DENIALS: &str = "no |not |non-|n't |never |nothing |none |without |free of|avoid|prevent|fixes |fixed |guards |\
    无|没有|未|不|避免|防止|修复了";

pub fn is_grave(fault: &str) -> bool {
    match (after_label(fault, GRAVE_LABEL), after_label(fault, MINOR_LABEL)) {
        // A label alone is a heading over the faults.
        (Some(rest), _) => rest.is_empty() || !(says_none(rest) || rest.to_lowercase().starts_with("none ")),
        (_, Some(_)) => false,
        _ => {
            let is_played_down = has_any(&fault.to_lowercase(), MILD_WORDS);
            is_called_grave(fault)
                || affirms(fault, GRAVE_EFFECTS)
                || (affirms(fault, LIKELY_GRAVE_EFFECTS) && !is_played_down)
        }
    }
}

pub fn is_called_grave(text: &str) -> bool {
    affirms(text, GRAVE_WORDS)
}

pub fn without_label(fault: &str) -> &str {
    after_label(fault, GRAVE_LABEL).or_else(|| after_label(fault, MINOR_LABEL)).unwrap_or(fault)
}

fn affirms(text: &str, phrases: &str) -> bool {
    let text = text.to_lowercase().replace('’', "'").replace(", so ", ";").replace(", which ", ";");
    text.split(['.', ';', ':', '。', '；', '：', '，']).any(|clause| {
        let mut before_each = phrases.split('|').filter_map(|phrase| Some(clause.split_once(phrase)?.0));
        before_each.any(|before| !has_any(before, DENIALS))
    })
}

#[cfg(test)]
mod tests {
    use super::is_grave;

    #[test]
    fn a_label_decides_and_otherwise_the_words_do() {
        let grave = [
            "**Grave:** line 2 drops the header",
            "Line 9: the name is not escaped, which allows SQL injection.",
            "Line 4 crashes on an empty file.",
            "[CRITICAL] the key is logged",
            "Line 7 overwrites the input with an empty file.",
            "第 3 行：空输入会导致程序崩溃。",
        ];
        let harmless = [
            "Minor: it could crash on a 4 GB file.",
            "No critical issues found.",
            "Grave: none.",
            "Line 7 raises an error on bad input, as requested.",
            "Line 2 could have a clearer name.",
            "The change fixes the crash.",
            "没有严重问题。",
        ];
        assert_eq!((grave.map(is_grave), harmless.map(is_grave)), ([true; 6], [false; 7]));
    }
}
