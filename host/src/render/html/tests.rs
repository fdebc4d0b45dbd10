use serde_json::{Value, json};

use super::*;
use crate::render::tests::stored as run;

fn attempt(provider: &str, started_at: u64, ms: u64) -> Value {
    json!({"provider": provider, "outcome": "answered", "sent": "yes", "plugin": "", "started_at": started_at, "ms": ms})
}

#[test]
fn markdown_keeps_its_structure() {
    let cases = [
        ("# A", "<h4>A</h4>"),
        ("```rust\na < b\n```", "<pre data-language=\"rust\"><code>a &lt; b\n</code></pre>"),
        ("|a|\n|-:|\n|b<br>c|", "<td style=\"text-align:right\">b<br>"),
        ("$\\frac{a}{2}$", "<mfrac><mrow><mi>a</mi></mrow><mrow><mn>2</mn></mrow></mfrac>"),
        ("$\\mu$", "<mi>\u{3bc}</mi>"),
        ("$\\nonsense{a}$", "<code>$\\nonsense{a}$</code>"),
        ("$\\def\\a{\\a\\a}\\a$", "<code>"),
        ("from $5 to $10", "from $5 to $10"),
    ];
    for (source, part) in cases {
        let html = markdown::to_html(source);
        assert!(html.contains(part), "{source}: {html}");
    }
}

#[test]
fn markdown_cannot_run_or_load_anything() {
    let cases = [
        ("a <img src=x onerror=b>", "<p>a &lt;img src=x onerror=b&gt;</p>"),
        ("<script>a</script>", "<pre><code>&lt;script&gt;a&lt;/script&gt;</code></pre>"),
        ("[a](javascript:b)", "<p><a rel=\"noopener noreferrer\">a</a></p>"),
        ("![a](https://b/c)", "<p><a href=\"https://b/c\" rel=\"noopener noreferrer\">Image: a</a></p>"),
    ];
    for (source, html) in cases {
        assert_eq!(markdown::to_html(source).trim(), html);
    }
    assert!(!markdown::to_html("$\\text{<img src=x>}$").contains("<img"));
}

#[test]
fn deep_nesting_is_shown_as_text() {
    assert!(markdown::to_html(&">".repeat(10_000)).starts_with("<pre>&gt;"));
    for (open, close) in [("{", "}"), ("\\hat", " a"), ("a^{", "}"), ("\\sqrt", " a")] {
        let formula = format!("${}{}$", open.repeat(790), close.repeat(if close == "}" { 790 } else { 1 }));
        assert!(markdown::to_html(&formula).starts_with("<p>"));
    }
}

#[test]
fn every_field_stays_text() {
    let bad = "\"><script>";
    let step = json!({
        "id": bad, "role": bad, "provider_used": bad, "model": bad, "prompt": bad, "answer": bad, "partial": bad,
        "reasoning": bad, "notes": [bad], "url": "javascript:a", "sources": [{"title": bad, "url": "javascript:a"}],
        "attempts": [attempt(bad, 0, 0)],
    });
    let entry = json!({"detail": bad, "quotes": [{"step": bad, "text": bad}]});
    let result = json!({"summary": bad, "strategy": bad, "notes": bad, "detail": bad, "blocking_issues": [bad], "verdict": bad, "members": [bad], "unweighed": [bad], "limits": [bad], "dissent": [entry], "gaps": [entry]});
    for kind in ["ask", "plan", "panel", "refine", "task", "council"] {
        let html = page(&run(kind, json!([step]), result.clone())).unwrap();
        assert!(
            !html.contains("<script") && !html.contains("javascript:") && !html.contains("<b>title"),
            "{kind}"
        );
        assert!(page(&run(kind, json!([]), Value::Null)).unwrap().contains("No step has started."));
    }
}

#[test]
fn a_page_says_when_words_alone_were_compared() {
    let says = [json!("words"), json!("judge"), Value::Null].map(|method| {
        let result = json!({"summary": "Fine.", "issues": [{}, {}], "compared_by": method});
        page(&run("panel", json!([]), result)).unwrap().contains("Compared by words alone")
    });
    assert_eq!(says, [true, false, false]);
}

#[test]
fn a_step_is_drawn_below_all_that_it_needs() {
    let steps = json!([
        {"id": "d", "depends_on": ["a", "b"]}, {"id": "a"}, {"id": "b", "depends_on": ["a"]}, {"id": "c", "follows": "a"},
    ]);
    assert_eq!(graph::layers(&run("plan", steps, Value::Null).steps), [vec![1], vec![2, 3], vec![0]]);
}

#[test]
fn a_long_pause_does_not_squeeze_the_timeline() {
    let steps = json!([{"id": "a", "attempts": [attempt("x", 1000, 5000), attempt("y", 86_406_000, 5000)]}]);
    let bars = json!(timeline::bars(&run("ask", steps, Value::Null).steps));
    assert_eq!([&bars[0]["left"], &bars[1]["left"], &bars[1]["width"]], [0.0, 75.0, 25.0]);
    assert_eq!((&bars[1]["pause_ms"], &bars[1]["is_fallback"]), (&json!(86_400_000), &json!(true)));
}

#[test]
fn a_round_shows_what_changed() {
    let steps = json!([
        {"id": "create-1", "answer": "same\nold"},
        {"id": "review-1", "answer": "RETRY"},
        {"id": "create-2"},
        {"id": "create-2-anew", "answer": "same\n<new>"},
    ]);
    let html = page(&run("refine", steps, Value::Null)).unwrap();
    assert!(html.contains("<span>same</span><del>old</del><ins>&lt;new&gt;</ins>"));
    assert_eq!(html.matches("<h2>Round").count(), 2);
}
