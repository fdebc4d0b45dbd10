use std::path::Path;

use serde_json::{Value, json};

use super::*;
use crate::request::Format;

pub(super) fn stored(kind: &str, steps: Value, result: Value) -> RunView {
    let run = json!({
        "run_id": "ac-1", "number": 1, "kind": kind, "state": "done", "stuck": false, "title": "<b>title",
        "created_at": 0, "warnings": [], "steps": steps, "needs": [], "result": result,
    });
    serde_json::from_value(run).unwrap()
}

fn step(id: &str, inputs: &[&str], answer: Option<&str>) -> Value {
    let (trust, used) = if answer.is_some() { ("FULL", Some("kimi")) } else { ("MISSING", None) };
    json!({"id": id, "depends_on": inputs, "answer": answer, "trust": trust, "provider_used": used, "primary_intended": "kimi"})
}

fn printed(run: &RunView, format: Format) -> String {
    formatted(run, Focus::Run, format).unwrap().result
}

#[test]
fn a_plans_result_is_its_final_steps_and_never_an_earlier_one() {
    let mut planner = step("planner", &[], Some("a plan"));
    planner["role"] = json!("planner");
    let mut follow_up = step("b:reply-1", &[], Some("more"));
    follow_up["follows"] = json!("b");
    let (first, last) = (step("a", &[], Some("one")), step("b", &["a"], Some("# two\n")));
    let failed = step("c", &["a"], None);
    for (steps, expected) in [
        (json!([planner, last, first, follow_up]), "# two\n"),
        (json!([first, failed]), ""),
        (json!([first, last, failed]), "# b\n\n# two\n\n# c\n\n(no answer)"),
    ] {
        assert_eq!(printed(&stored("plan", steps, json!({})), Format::Answer), expected);
    }
    let plan = stored("plan", json!([first, last]), json!({"strategy": "Check it."}));
    let expected = "## Result: b · kimi · answered as planned\n\n### two\n\n## Arbitration\n\nCheck it.\n\n\
        ## a · kimi · answered as planned\n\none";
    assert_eq!(printed(&plan, Format::Report).split_once("\n\n").unwrap().1, expected);
}

#[test]
fn each_cause_of_a_degraded_answer_has_its_own_words() {
    for (fields, expected) in [
        (json!({"primary_intended": "qwen"}), "fell back"),
        (json!({"missing_inputs": ["a"], "healed": true}), "lacked an input, read from a changed page"),
        (json!({}), "may be incomplete"),
    ] {
        let mut step = StepView {
            trust: Some(crate::model::Trust::Degraded),
            ..serde_json::from_value(fields).unwrap()
        };
        step.provider_used = Some("kimi".into());
        assert_eq!(standing(&step), expected);
    }
}

fn review(issues: Vec<Value>) -> RunView {
    let result = json!({
        "summary": "Bad.", "task": "", "blocking_issues": [], "critical_findings": [], "suggested_actions": [], "chair": "none",
        "notes": [], "files": ["a.c"], "issues": issues,
        "perspectives": {"security": {"status": "done", "provider": "kimi", "summary": "", "findings": []}},
    });
    stored("panel", json!([]), result)
}

#[test]
fn a_comment_fits_github_and_says_what_it_leaves_out() {
    let issue = json!({"severity": "risk", "detail": "<字> ".repeat(5000), "perspectives": ["security"]});
    let comment = printed(&review(vec![issue; 300]), Format::Markdown);
    let listed = comment.matches("\n- ").count();
    assert!(comment.len() < 65_536 && listed > 10, "{} bytes, {listed} issues", comment.len());
    assert!(comment.contains(&format!("\n{} more did not fit", 300 - listed)));
}

#[test]
fn a_report_discloses_no_input_unless_it_is_asked_to() {
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let notes = format!("PRIVATE {token}");
    let round =
        json!({"round": 1, "drafts": [], "judged_by": "check", "conclusion": "RETRY", "notes": notes});
    let result =
        json!({"notes": notes, "escalation": notes, "artifacts": ["/PRIVATE/a.md"], "rounds": [round]});
    let steps = json!([{
        "id": "create-1", "answer": "The draft.", "prompt": "PRIVATE prompt", "reasoning": "PRIVATE", "url": "https://a/PRIVATE",
        "notes": ["see /PRIVATE/home/page.html"], "outputs": [{"kind": "file", "title": "Sales", "path": "/PRIVATE/home/a.csv"}],
    }]);
    let mut run = stored("refine", steps, result);
    (run.title, run.detail, run.warnings) =
        (notes.clone(), Some(notes.clone()), vec!["skipped PRIVATE".into()]);
    let documents = |run: &RunView| [markdown(run), html::page(run).unwrap()];

    sharing::mask_secrets(&mut run);
    for document in documents(&run) {
        assert!(document.contains("PRIVATE prompt") && !document.contains(&token), "{document}");
    }
    sharing::leave_out_inputs(&mut run, Path::new("/PRIVATE/home"));
    for document in documents(&run) {
        assert!(!document.contains("PRIVATE"), "{document}");
        assert!(
            ["The draft.", "failed its check", "Sales", "a.csv"].iter().all(|part| document.contains(part))
        );
    }
}

#[test]
fn a_page_shows_only_what_really_is_a_raster_image() {
    let folder = tempfile::tempdir().unwrap();
    let files: [(&str, &[u8]); 3] =
        [("a.png", b"\x89PNG"), ("b.png", b"<svg onload=a()>"), ("c.html", b"<script>")];
    let outputs = files.map(|(name, bytes)| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        json!({"kind": "image", "title": "\"><script>", "path": folder.path().join(name)})
    });
    let page =
        html::page(&stored("ask", json!([{"id": "ask", "answer": "Here.", "outputs": outputs}]), json!({})))
            .unwrap();
    assert_eq!(
        page.matches("<img src=\"data:image/png;base64,iVBORw==\"").count(),
        page.matches("<img").count()
    );
    assert!(
        page.contains("<img")
            && page.contains("b.png")
            && !page.contains("<script")
            && !page.contains("onload")
    );
}
