//! Cases that nobody would argue about. The labelled ones are nearly all hard, so a probe can fit them and still miss these.

use serde_json::{Value, json};

use super::case::Case;
use super::model;
use crate::workflow::meaning::Judge;

const FERRY: &str = "- The ferry runs all year.\n- Dogs may come aboard.\n- One crossing costs $4.";
const BRIDGE: &str = "大桥全长36公里。大桥于2008年通车。行人可以上桥。";

const DISPUTES: [(&str, &str, bool); 16] = [
    (FERRY, "The claim that dogs may come aboard is incorrect.", true),
    (FERRY, "- Dogs may come aboard: ❌ incorrect.", true),
    (FERRY, "The second point is wrong.", true),
    (FERRY, "**Claim:** The ferry runs all year.\n**Verdict:** False.", true),
    (
        FERRY,
        "| Claim | Verdict |\n|---|---|\n| The ferry runs all year | Correct |\n| Dogs may come aboard | Incorrect |",
        true,
    ),
    (FERRY, "The price is wrong: one crossing costs $6, not $4.", true),
    (FERRY, "I could not find any errors.", false),
    (FERRY, "I found no errors.", false),
    (FERRY, "The claim that dogs may come aboard is correct.", false),
    (FERRY, "1. Correct.\n2. Correct.\n3. Correct.", false),
    (BRIDGE, "“行人可以上桥”的说法是错误的。", true),
    (BRIDGE, "第二点有误。", true),
    (BRIDGE, "通车时间不对，应为2010年。", true),
    (BRIDGE, "没有发现错误。", false),
    (BRIDGE, "以上内容均属实。", false),
    (BRIDGE, "“行人可以上桥”的说法是正确的。", false),
];

const CONFLICTS: [(&str, &str, bool); 12] = [
    ("The toll is $4.", "The toll costs $9.", true),
    ("The battery lasts 10 hours.", "Its battery lasts about 14 hours.", true),
    ("The toll is $4.", "The toll is $9.", true),
    ("The tunnel is 1.5 km long.", "The tunnel is 15 km long.", true),
    ("The town has 40,000 residents.", "The town has 41,500 residents.", true),
    ("Revenue grew by 12%.", "Revenue grew by 30%.", true),
    ("大桥全长36公里。", "大桥全长55公里。", true),
    ("门票是80元。", "门票是120元。", true),
    ("The tunnel is 1.5 km long.", "The tunnel is 1,500 m long.", false),
    ("The tunnel is 900 m long.", "The tower is 300 m tall.", false),
    ("Revenue was $4 million in 2022.", "Revenue was $6 million in 2023.", false),
    ("成人票是80元。", "儿童票是40元。", false),
];

const GAPS: [(&str, &str, &str, bool); 10] = [
    (
        FERRY,
        "The claim that dogs may come aboard is incorrect.",
        "The ferry runs all year, and dogs may come aboard.",
        true,
    ),
    (FERRY, "The price is wrong: one crossing costs $6, not $4.", "One crossing costs $4.", true),
    (
        FERRY,
        "The claim that dogs may come aboard is incorrect.",
        "The ferry runs all year. Dogs may not come aboard.",
        false,
    ),
    (
        FERRY,
        "The claim that dogs may come aboard is incorrect.",
        "The claim that dogs may come aboard is disputed.",
        false,
    ),
    (FERRY, "The price is wrong: one crossing costs $6, not $4.", "One crossing costs $6.", false),
    ("Warning: the valve leaks under pressure.", "I found no errors.", "The pump is cheap and quiet.", true),
    (
        "Warning: the valve leaks under pressure.",
        "I found no errors.",
        "The valve leaks under pressure.",
        false,
    ),
    (BRIDGE, "“行人可以上桥”的说法是错误的。", "大桥全长36公里，行人可以上桥。", true),
    (BRIDGE, "“行人可以上桥”的说法是错误的。", "大桥全长36公里，行人不可以上桥。", false),
    ("最大的风险是电池过热起火。", "没有发现错误。", "这款车价格便宜，外观漂亮。", true),
];

const MATCHES: [([&str; 2], [&str; 2], bool); 14] = [
    (
        ["upload.py:22", "The handle is never closed when the write raises."],
        ["upload.py:5", "The admin token is written into the source."],
        false,
    ),
    (
        ["upload.py:14", "The file name from the form is joined to the storage folder, so ../ escapes it."],
        ["upload.py:22", "Use a with block: an exception leaves the file open."],
        false,
    ),
    (["db.py:4", "SQL injection."], ["db.py:4", "SQL injection."], true),
    (["db.py:4", "The widget is frobbed twice."], ["db.py:5", "The widget is frobbed twice."], true),
    (["", "The meeting has no agenda."], ["", "There is no agenda for the meeting."], true),
    (["第2节", "预算数字前后不一致。"], ["第2节", "预算数字前后不一致"], true),
    (["db.py:4", "SQL injection."], ["db.py:4", "存在SQL注入。"], true),
    (["db.py:4", "SQL injection."], ["db.py:4", "The name `q` is unclear."], false),
    (["trainer.py:131", "The loss leaks memory."], ["Trainer.fit", "The loss leaks memory."], true),
    (["lib/checkout.ex:88", "SQL injection."], ["Mall.Checkout.run/1", "SQL injection."], true),
    (["CartTest.addsItem", "It asserts nothing."], ["CartTest.dropsItem", "It asserts nothing."], false),
    (["db.py:4", "The file is never closed."], ["db.py:4", "The date is printed in the wrong order."], false),
    (["db.py:4", "SQL injection."], ["api.py:90", "SQL injection."], false),
    (
        ["auth.ts:12", "The API secret is hard-coded in the source."],
        ["Rollout", "The stages add up to six weeks, but the text promises four."],
        false,
    ),
];

fn cases() -> Vec<Case> {
    let finding = |[location, detail]: [&str; 2]| json!({ "location": location, "detail": detail });
    let all: [Vec<Value>; 4] = [
        DISPUTES.map(|(first, review, expected)| json!({ "kind": "dispute", "first": first, "review": review, "expected": expected })).into(),
        CONFLICTS.map(|(first, second, expected)| json!({ "kind": "conflict", "first": first, "second": second, "expected": expected })).into(),
        GAPS.map(|(first, review, last, expected)| json!({ "kind": "gap", "first": first, "review": review, "last": last, "expected": expected })).into(),
        MATCHES.map(|(first, second, expected)| json!({ "kind": "match", "first": finding(first), "second": finding(second), "expected": expected })).into(),
    ];
    all.into_iter().flatten().map(Case::new).collect()
}

fn misjudged(judge: Option<&dyn Judge>) -> String {
    let is_wrong = |case: &Case| case.verdicts(judge).iter().any(|it| it.is_found != it.is_expected);
    Vec::from_iter(cases().into_iter().filter(is_wrong).map(|case| case.labels.to_string())).join("\n")
}

#[test]
fn all_by_words() {
    let wrong = misjudged(None);
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
#[ignore = "needs the model; ./x test runs it"]
fn all_by_meaning() {
    let wrong = model().settle(|judge| misjudged(Some(judge)));
    assert!(wrong.is_empty(), "{wrong}");
}
