use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use pulldown_cmark::{Options, Parser};

use super::{Loss, from_html};

fn render(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_MATH
        | Options::ENABLE_TASKLISTS;
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, Parser::new_ext(markdown, options));
    html
}

#[test]
fn usual_markdown_comes_back_as_it_was_written() {
    for markdown in [
        "# Title\n\nSome **bold**, *italic*, ~~struck~~ and `code`, with a [link](https://example.org/a_(b)).",
        "STATUS: NEEDS_CONTEXT\nR&D costs $5 or $10 [1], 2 * 3 < 7, C:\\Users",
        r#"{"items": [1, 2], "file_name": "a_b"}"#,
        "- one\n  - two\n    1. three\n- four",
        "9. nine\n\n10. ten\n\n    ```rust\n    fn main() {\n    \tlet a = 1;  \n\n\n    }\n    ```",
        "- [x] done\n- [ ] open",
        "````markdown\n```js\nlet a;\n```\n````",
        "```\n\n  leading and trailing blank lines\n\n```",
        "| # | a \\| b | c |\n| :--- | :---: | ---: |\n| `x \\| y` | one<br>two | $x_1$ |",
        "| **a** | *b* |\n| --- | --- |\n| ~~c~~ | **2** |",
        "> quoted\n>\n> > twice",
        "Euler: $e^{i\\pi} + 1 = 0$\n\n$$\n\\sum_{i=1}^n a_i * b_i\n$$",
        "1\\. not a list, \\*not\\* emphasis and ``a`b``",
        "line  \nbreak, x<sup>2</sup>, ![a cat](https://example.org/cat.png)\n\n---\n\n- a\n\n* b",
    ] {
        assert_eq!(from_html(&render(markdown)), markdown);
    }
}

#[test]
fn the_underscores_of_a_name_come_back() {
    for markdown in [
        "**FILE: wc/__init__.py**",
        "**__init__.py** and **the __call__ method**",
        "FILE: wc/__main__.py, src/__tests__/a.js, __mocks__/ and self.__dict__",
        "Call __init__ first.",
        "**Yes**/**no**, the **main** point, and **done**.",
    ] {
        assert_eq!(from_html(&render(markdown)), markdown);
    }
    assert_eq!(from_html("<b><strong>twice</strong></b>"), "**twice**");
}

#[test]
fn text_gets_no_backslash_that_it_can_do_without() {
    for (text, markdown) in [
        (r#"{"type": "Vec<String>", "glob": "*a*", "line": "a\n \"b\" \\"}"#, None),
        ("<div> and Option<&str>, <T> or <!-- this -->", None),
        (r"*a* in C:\ or _b, [c]: d", Some(r"\*a\* in C:\ or _b, [c]: d")),
    ] {
        let html = format!("<p>{}</p>", text.replace('&', "&amp;").replace('<', "&lt;"));
        assert_eq!(from_html(&html), markdown.unwrap_or(text));
    }
}

#[test]
fn a_document_with_fences_in_a_fence_as_short_comes_back_whole() {
    let document = "```markdown\n# Guide\n\n```sh\nmake\n```\n\nThen:\n\n```py\nrun()\n```\n\nThe end.\n```";
    for markdown in [
        document.to_owned(),
        format!("Here:\n\n{document}\n\nAnything *else*?"),
        format!("FILE: a.md\n\n{document}\n\nFILE: b.py\n```py\nb\n```\n\nDone."),
        format!("{document}\n\n{document}"),
    ] {
        assert_eq!(from_html(&render(&markdown)), markdown);
        assert_eq!(Loss::find("", &markdown), [Loss::Fences]);
    }
    let intact = "````markdown\n```sh\n````\n\nA fence that is left open.\n\n```sh\nmake\n```";
    assert_eq!((from_html(&render(intact)).as_str(), Loss::find("", intact)), (intact, Vec::new()));
}

#[test]
fn html_that_no_markdown_renderer_writes_keeps_its_meaning() {
    for (html, markdown) in [
        ("<p><b>结论：</b>可以</p>", "**结论：**可以"),
        ("<p>a<b>(b)</b>c</p>", "a<strong>(b)</strong>c"),
        ("<b>one</b><b> two </b>three", "**one** **two** three"),
        ("<b>str</b><b>eam</b>", "**stream**"),
        ("one<br><br>two", "one\n\ntwo"),
        ("<ul><li>a</li><ul><li>b</li></ul></ul>", "- a\n\n  - b"),
        ("<pre><code>a&#13;\nb</code></pre>", "```\na\r\nb\n```"),
        ("<pre data-verbatim>\n**raw**\n  text</pre>", "**raw**\n  text"),
        ("<a href='https://a.example'>https://a.example</a>", "https://a.example"),
        (
            "<table><tr><th colspan=2>a<th>b<tr><td rowspan=2>c<td>d<td>e<tr><td>f<td>g</table>",
            "| a |  | b |\n| --- | --- | --- |\n| c | d | e |\n|  | f | g |",
        ),
    ] {
        assert_eq!(from_html(html), markdown, "{html}");
    }
}

#[test]
fn deep_nesting_keeps_its_text() {
    for tags in ["<div>", "<span>", "<blockquote>", "<ul><li>", "<ul>", "<table><tr><td>", "<sup><sub>"] {
        assert!(from_html(&format!("{}bottom", tags.repeat(1500))).contains("bottom"), "{tags}");
    }
}

#[test]
fn a_megabyte_comes_back_whole() {
    let section = "## Part\n\nSome **bold** text, a_b and `code`.\n\n- one\n- two\n\n```py\nprint(1)\n```";
    let markdown = vec![section; (1 << 20) / section.len()].join("\n\n");
    assert!(from_html(&render(&markdown)) == markdown);
}

/// Any text at all, with each ASCII sign escaped so that it is only text.
fn text() -> impl Strategy<Value = String> {
    "[a-c1é😀*_`~\\\\>&#!|.:;()\\[\\]=+-]{1,6}".prop_map(|text| {
        text.chars()
            .flat_map(|sign| sign.is_ascii_punctuation().then_some('\\').into_iter().chain([sign]))
            .collect()
    })
}

fn line() -> impl Strategy<Value = String> {
    let word = prop_oneof![
        4 => text(),
        1 => text().prop_map(|text| format!("**{text}**")),
        1 => text().prop_map(|text| format!("*{text}*")),
        1 => text().prop_map(|text| format!("~~a{text}a~~")),
        1 => text().prop_map(|text| format!("[{text}](https://example.org/a_b?c=1&d=(2))")),
        1 => "[a-c*_<&`]{1,5}".prop_map(|code| format!("`` a{code} ``")),
        1 => "[a-c][_^][a-c]".prop_map(|tex| format!("$\\alpha {tex}$")),
    ];
    prop::collection::vec(word, 1..5).prop_map(|words| words.join(" "))
}

fn document() -> impl Strategy<Value = String> {
    let row = || prop::collection::vec(line(), 2).prop_map(|cells| format!("| {} |", cells.join(" | ")));
    let leaf = prop_oneof![
        prop::collection::vec(line(), 1..3).prop_map(|lines| lines.join("\n")),
        (1..7usize, line()).prop_map(|(level, text)| format!("{} {text}", "#".repeat(level))),
        ("[a-z]{0,4}", "[a-c `<&*#\n]{0,30}")
            .prop_map(|(language, code)| format!("~~~{language}\n{code}\n~~~")),
        (row(), row()).prop_map(|(head, body)| format!("{head}\n|:-:|--|\n{body}")),
    ];
    let block = leaf.prop_recursive(3, 16, 3, |inner| {
        let blocks = prop::collection::vec(inner, 1..3).prop_map(|blocks| blocks.join("\n\n"));
        prop_oneof![
            blocks.clone().prop_map(|text| format!("> {}", text.replace('\n', "\n> "))),
            (prop::sample::select(vec!["-   ", "1.  ", "7.  "]), prop::collection::vec(blocks, 1..3))
                .prop_map(|(marker, items)| {
                    let items = items.iter().map(|item| format!("{marker}{}", item.replace('\n', "\n    ")));
                    items.collect::<Vec<_>>().join("\n\n")
                }),
        ]
    });
    prop::collection::vec(block, 1..4).prop_map(|blocks| blocks.join("\n\n"))
}

/// Whether a list is tight or loose changes its spacing and not its meaning.
fn without_spacing(html: &str) -> String {
    let (mut kept, mut in_code) = (String::new(), false);
    for part in html.split_inclusive('>') {
        kept.push_str(if in_code { part } else { part.trim_start_matches('\n') });
        in_code = part.contains("<code");
    }
    kept.replace("<p>", "").replace("</p>", "").replace("\n<", "<")
}

#[test]
fn only_a_quotation_around_everything_is_taken_off() {
    assert_eq!(super::unquoted("> One.\n>\n> > Two.".into()), "One.\n\n> Two.");
    assert_eq!(super::unquoted("> One.\n\nTwo.".into()), "> One.\n\nTwo.");
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn rendered_markdown_reads_back_to_the_same_page(markdown in document()) {
        let page = render(&markdown);
        let read = from_html(&page);
        prop_assert_eq!(without_spacing(&render(&read)), without_spacing(&page), "read back as:\n{}", read);
    }
}
