//! `tabcouncil plugin list`

use console::{Alignment, measure_text_width, pad_str};

use crate::cli::terminal;
use crate::model::{Exit, UserError};
use crate::plugin::{FetchedFile, Kind, ListedPlugin, Listing, Problem};
use crate::render;
use crate::request::Context;

/// Show each provider and role with its source, version and origins, and any file that cannot be used
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabcouncil plugin list --json")]
pub struct Args {}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let listing = super::registry(context).await?.listing().await;
        match context.json() {
            true => terminal::print_json(&listing),
            false => terminal::print(&text(&listing)),
        }
        Ok(Exit::Success)
    }
}

fn text(Listing { plugins, problems }: &Listing) -> String {
    let problem = |problem: &Problem| format!("problem: {problem}\n  remedy: {}", problem.remedy);
    render::paragraphs([
        table(plugins, Kind::Provider, ["PROVIDER", "VERSION", "SOURCE", "ORIGINS"]),
        table(plugins, Kind::Role, ["ROLE", "VERSION", "SOURCE", "DESCRIPTION"]),
        render::lines(problems.iter().map(problem)),
    ])
}

fn table(plugins: &[ListedPlugin], kind: Kind, header: [&str; 4]) -> String {
    let entries: Vec<_> = plugins.iter().filter(|entry| entry.kind == kind).collect();
    let names = entries.iter().map(|entry| measure_text_width(&entry.name)).fold(header[0].len(), usize::max);
    let row = |[name, version, source, about]: [&str; 4]| {
        let name = pad_str(name, names, Alignment::Left, None);
        format!("{name}  {version:<7}  {source:<8}  {about}").trim_end().to_owned()
    };
    let rows = entries.iter().flat_map(|entry| {
        let about = if kind == Kind::Provider { entry.origins.join(" ") } else { entry.description.clone() };
        let source = if entry.is_embedded() { "embedded" } else { "file" };
        let notes = notes(entry).map(|note| format!("{:names$}  {note}", ""));
        [row([&entry.name, &entry.version, source, &about])].into_iter().chain(notes)
    });
    render::lines([row(header)].into_iter().chain(rows))
}

fn notes(entry: &ListedPlugin) -> impl Iterator<Item = String> {
    let file = (!entry.is_embedded()).then(|| format!("from {}", entry.source));
    let labelled = [
        ("overrides", &entry.overrides),
        ("changed by", &entry.fixes),
        ("not approved:", &entry.unapproved),
        ("warning:", &entry.warnings),
    ];
    let notes = labelled
        .into_iter()
        .flat_map(|(label, texts)| texts.iter().map(move |text| format!("{label} {text}")));
    let fetched = entry.fetched.iter().map(|FetchedFile { file, url, edited, .. }| {
        let since = if *edited { ", and has local changes" } else { "" };
        format!("{} came from {url}{since}", file.file_name().unwrap_or_default().display())
    });
    file.into_iter().chain(fetched).chain(notes)
}
