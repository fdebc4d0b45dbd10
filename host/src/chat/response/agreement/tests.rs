use super::agrees;
use crate::model::Source;

const ESSAY: &str = "# Tides\n\nThe moon pulls the sea, and the sun helps a little.\n\n\
    1. Spring tides are strong.\n2. Neap tides are weak.\n\n```json\n{\"height\": [4, 2]}\n```\n\nThat is all.";

fn cited() -> [Source; 1] {
    [Source { title: "Reuters".into(), url: "https://reuters.test/a".into() }]
}

#[test]
fn whatever_a_renderer_loses_or_adds_is_tolerated() {
    for (source, page) in [
        (
            "Title\n=====\n\n* one\n+ two\n\n___\n\n__b__ _i_ ~~s~~",
            "# Title\n\n- one\n- two\n\n---\n\n**b** *i* ~~s~~",
        ),
        ("1) a\n1) b\n   1. c\n\n> 7. d", "1. a\n2. b\n   1. c\n\n> 7. d"),
        ("1. 1 apple\n1. 1. pear", "1. 1 apple\n2. 1. pear"),
        ("**FILE: wc/__init__.py**", "**FILE: wc/init.py**"),
        ("See [top](#top) and [it](https://a.test/x_(y) \"T\").", "See top and [it](https://b.test/?to=a)."),
        ("A [link][one].\n\n[one]: https://a.test/ \"Title\"", "A [link](https://a.test/)."),
        ("```py title=a.py\nif a:\n\tb()\n\n\n```", "```python\nif a:\n    b()\n```"),
        (
            "    indented code\r\n\r\nline one  \r\nline two",
            "```\nindented code\n```\n\nline one\\\nline two",
        ),
        (r#"{"type": "Vec<String>", "path": "a\\b"}"#, r#"{"type": "Vec\<String>", "path": "a\\b"}"#),
        ("Use Vec<String> or Map<K, V> here.", "Use Vec or Map\\<K, V> here."),
        ("a<br>b <!-- c --> H<sub>2</sub>O <kbd>X</kbd>", "a b H<sub>2</sub>O `X`"),
        ("Before\n\n<div class=\"a\"><div>x</div>y</div>\n<script>go()</script>\n\nAfter", "Before\n\nAfter"),
        ("Fish &amp; chips &copy; 2026&nbsp;A &#39;q&#39;", "Fish & chips © 2026\u{a0}A 'q'"),
        ("\"Wait\" -- it's late...", "“Wait” – it’s late…"),
        (r"So $\frac{1}{2}\alpha^2 \le x$ is it.", "So 21α2≤x is it."),
        (
            r"So \(a \over b\) is \[\sum_{i=1}^n \alpha\] too",
            r"So $\frac{a}{b}$ is $$\sum_{i = 1}^{n}\alpha$$ too",
        ),
        (
            "$$\n\\begin{pmatrix}1\\\\[4pt]2\\end{pmatrix}\n$$",
            r"$$\left(\begin{array}1\\2\end{array}\right)$$",
        ),
        ("It costs $5 and $10.", r"It costs \$5 and \$10."),
        ("## A\n\n```mermaid\ngraph TD\n  A --> B\n```\n\n## B", "## A\n\n## B"),
        ("```mermaid\ngraph TD\n  A --> B\n```", ""),
        (
            "| a | b |\n|--|--|\n| `x|y` | lost |\n| 1 | 2 |",
            "| a | b |\n|---|---|\n| \\`x | y\\` |\n| 1 | 2 |",
        ),
        ("- [x] done\n- [ ] not\n\n![a cat](https://a.test/c.png)", "- [x] done\n- [ ] not"),
        (
            "It rains. It pours.",
            r"It rains.<sup>[1](https://a.test/)</sup> It pours.\[2\] [Reuters](https://reuters.test/a)",
        ),
        (
            "It rains[^1] [citation:3]【4†source】 ([Reuters](https://reuters.test/a?utm_source=x)).",
            "It rains.",
        ),
        ("**潮汐**是由月球引起的，例如$F=ma$。", "**潮汐** 是由月球引起的，例如 F=ma。"),
        ("Good 👍", "Good ![👍](https://a.test/1f44d.png)"),
        ("\n\nYes \n", "Yes"),
        ("**42**", "42"),
    ] {
        assert!(agrees(source, page, &cited()), "{source:?} against {page:?}");
    }
}

#[test]
fn another_text_is_rejected_on_either_side() {
    for (one, other) in [
        ("Yes", "No"),
        ("Yes", ""),
        ("Yes", "Yes, but"),
        ("42.", "43."),
        ("👍", "👎"),
        ("是", "不是"),
        ("潮汐是由月球引起的。", "潮汐是由太阳引起的。"),
        ("It is $x = 42$.", "It is $x = 43$."),
        ("It is $x = 142$.", "It is $x = 42$."),
        ("So $a$", "So $a$ and that is the end."),
        ("It is safe.", "It is not safe."),
        ("One. Two.", "Two. One."),
        ("Done.", "<think>Let me see.</think>\n\nDone."),
        ("Read:", "Read: [the guide](https://a.test/guide)"),
        ("Run:", "Run:\n\n```sh\nmake\n```"),
        ("```\n{\"a\": {}\n```", "```\n{\"a\": {}}\n```"),
        (ESSAY, &ESSAY.repeat(2)),
        (ESSAY, &ESSAY.replace("weak", "mild")),
        (ESSAY, &ESSAY.replace("2. Neap tides are weak.\n", "")),
    ] {
        assert!(!agrees(one, other, &cited()), "{one:?} against {other:?}");
        assert!(!agrees(other, one, &cited()), "{other:?} against {one:?}");
    }
}

#[test]
fn a_source_that_lacks_anything_shown_is_rejected() {
    assert!(!agrees("Twowords", "Two words", &[]));
    assert!(!agrees("```\n[1, [2]\n```", "```\n[1, [2]]\n```", &[]));
    assert!(!agrees("It is", "It is $x$", &[]));
    for cut in 1..ESSAY.len() {
        assert!(!agrees(&ESSAY[..cut], ESSAY, &[]), "cut at {cut}");
    }
}

#[test]
fn one_word_counts_in_a_long_text() {
    let source = "1. See [this](https://a.test/) and $\\frac{1}{2}$ of Vec<T>.\n".repeat(1000);
    let page = "1. See this and 21 of Vec.\n".repeat(1000);
    assert!(agrees(&source, &page, &[]));
    assert!(!agrees(&source, &format!("{page}\nMore"), &[]));
    assert!(!agrees(&format!("{source}\nMore"), &page, &[]));
}

#[test]
fn no_mixture_of_marks_panics_or_disagrees_with_itself() {
    let pieces = [
        "<div>", "</div>", "<", ">", "[", "](", ")", "![", "$", "$$", "\\(", "\\)", "```", "mermaid", "\n",
        "\n\n", "|", "--", "1. ", "&amp;", "&", "é", "中", "【1", "】", " ", "word", "*", "_", "\\", "<!--",
        "-->",
    ];
    let mut seed = 1_u32;
    let mut next = || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        pieces[(seed >> 16) as usize % pieces.len()]
    };
    for _ in 0..1000 {
        let text: String = (0..12).map(|_| next()).collect();
        assert!(agrees(&format!("**Start**\n\n{text}"), &format!("Start\n\n{text}"), &[]), "{text:?}");
        assert!(!agrees(&format!("Start\n\n{text}"), &format!("Start\n\nOther\n\n{text}"), &[]), "{text:?}");
    }
}
