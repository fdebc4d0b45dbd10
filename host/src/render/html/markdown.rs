//! Untrusted Markdown as safe HTML: its own tags show as text, its images as links, and its formulas as MathML.

use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use pulldown_latex::RenderConfig;
use pulldown_latex::config::DisplayMode;

/// The sanitiser slows down with depth, and no real answer comes near this.
const DEEPEST: usize = 100;
const LONGEST_FORMULA: usize = 4000;
const STACK_PER_CHARACTER: usize = 32 << 10;

static SANITISER: LazyLock<ammonia::Builder> = LazyLock::new(|| {
    let math = "math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup munder mover munderover \
        mtable mtr mtd mstyle mpadded mphantom";
    let attributes = "class display displaystyle scriptlevel largeop linethickness mathvariant maxsize minsize \
        movablelimits stretchy symmetric width height depth";
    let mut builder = ammonia::Builder::default();
    for tag in math.split(' ') {
        builder.add_tags([tag]).add_tag_attributes(tag, attributes.split(' '));
    }
    builder
        .rm_tags(["img"])
        .add_tag_attributes("pre", ["data-language"])
        .add_tag_attributes("th", ["style"])
        .add_tag_attributes("td", ["style"])
        .filter_style_properties(["text-align"].into())
        .url_schemes(["http", "https", "mailto"].into())
        .url_relative(ammonia::UrlRelative::Deny);
    builder
});

pub(super) fn is_web_address(url: &str) -> bool {
    url.starts_with("https://") || url.starts_with("http://")
}

pub fn to_html(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_MATH;
    let (mut depth, mut deepest) = (0, 0);
    let events = Parser::new_ext(markdown, options).inspect(|event| {
        depth += usize::from(matches!(event, Event::Start(_)));
        depth -= usize::from(matches!(event, Event::End(_)));
        deepest = deepest.max(depth);
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.map(tame));
    if deepest > DEEPEST {
        html = format!("<pre>{}</pre>", ammonia::clean_text(markdown));
    }
    SANITISER.clean(&html).to_string()
}

fn tame(event: Event) -> Event {
    // The page's own headings take the first levels.
    let lower = |level: HeadingLevel| HeadingLevel::try_from(level as usize + 3).unwrap_or(HeadingLevel::H6);
    match event {
        Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => Event::HardBreak,
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Html("<pre><code>".into()),
        Event::End(TagEnd::HtmlBlock) => Event::Html("</code></pre>".into()),
        Event::Start(Tag::Image { dest_url, .. }) => {
            Event::Html(format!("<a href=\"{}\">Image: ", ammonia::clean_text(&dest_url)).into())
        }
        Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) if !language.is_empty() => {
            Event::Html(format!("<pre data-language=\"{}\"><code>", ammonia::clean_text(&language)).into())
        }
        Event::Start(Tag::Heading { level, .. }) => Event::Html(format!("<{}>", lower(level)).into()),
        Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(lower(level))),
        Event::TaskListMarker(done) => Event::Text(if done { "☑ " } else { "☐ " }.into()),
        Event::InlineMath(tex) => formula(&tex, DisplayMode::Inline),
        Event::DisplayMath(tex) => formula(&tex, DisplayMode::Block),
        other => other,
    }
}

/// MathML, or the TeX itself where it cannot be drawn.
fn formula(tex: &str, display_mode: DisplayMode) -> Event<'static> {
    // A macro can expand without end.
    let has_macro = ["\\def", "\\edef", "\\gdef", "\\xdef", "\\let", "\\futurelet", "command"]
        .iter()
        .any(|word| tex.contains(word));
    let draw = || {
        let storage = pulldown_latex::Storage::new();
        let events: Vec<_> = pulldown_latex::Parser::new(tex, &storage).collect::<Result<_, _>>().ok()?;
        let events = events.into_iter().map(Ok::<_, std::convert::Infallible>);
        let mut mathml = String::new();
        let config = RenderConfig { display_mode, ..RenderConfig::default() };
        pulldown_latex::push_mathml(&mut mathml, events, config).ok().map(|()| mathml)
    };
    let is_tame = tex.len() <= LONGEST_FORMULA && !has_macro;
    // The converter recurses on its input, so it gets a stack to match. Its panic then ends only that thread.
    let thread = std::thread::Builder::new().stack_size((32 + tex.len()) * STACK_PER_CHARACTER);
    let draw_apart = || std::thread::scope(|scope| thread.spawn_scoped(scope, draw).ok()?.join().ok()?);
    match is_tame.then(draw_apart).flatten() {
        // The converter writes `\mu` as the micro sign, which browsers do not slant as they do a Greek letter.
        Some(mathml) => Event::Html(mathml.replace("<mi>\u{b5}<", "<mi>\u{3bc}<").into()),
        None => Event::Code(format!("${tex}$").into()),
    }
}
