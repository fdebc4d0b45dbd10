//! `tabcouncil plugin test`

mod report;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use super::probing::{ask_host, known_provider, report_failure};
use crate::cli::terminal;
use crate::engine::{CheckResult, Finding, ProviderTest, TestResults};
use crate::input::parse_duration;
use crate::model::{Exit, Failure, UserError};
use crate::platform::write_whole;
use crate::render;
use crate::request::Context;
use crate::service::HostRequest;

/// Try everything that a provider has to do, on its live site (sends about eight short prompts)
///
/// It checks sign-in, a prompt of several lines, code, a table, a formula, a follow-up, an upload, Stop, the models,
/// each cheap mode and the decoder. Your settings on the site are put back. Exits 2 if a check fails.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tabcouncil plugin test kimi\n  tabcouncil plugin test kimi --report kimi-report.md"
)]
pub struct Args {
    /// The provider
    name: String,
    /// Also write the results as Markdown, or to a .json file as JSON, with nothing from your account in them
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// For each prompt, such as 90s
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, default_value = "3m")]
    timeout: Duration,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let (settings, registry) = (context.settings()?, super::registry(context).await?);
        let name = known_provider(&registry, &self.name)?;
        if settings.exclude.contains(&name) {
            let hint =
                format!("to test it, take it out of `exclude` in {}", context.home.config_file().display());
            return Err(UserError::usage(format!("{name} is excluded, so nothing was sent"), hint));
        }
        let report_file = self.report.as_ref().map(|file| context.reader.resolve(file)).transpose()?;
        report_file.as_deref().map(check_writable).transpose()?;

        let temporary = context.config()?.temporary;
        let test = ProviderTest { settings, provider: name.clone(), temporary, timeout: self.timeout };
        let tested: Result<TestResults, Failure> =
            ask_host(context, HostRequest::TestProvider(test.into())).await?;
        let results = match tested {
            Ok(results) => results,
            Err(failure) => return Ok(report_failure(context, &name, "could not be tested", &failure, None)),
        };
        match context.json() {
            true => terminal::print_json(&as_json(&name, &results)),
            false => terminal::print(&text(&name, &results)),
        }
        if let Some(file) = &report_file {
            let public = report::public_results(&results, &registry.own_selectors(&name).await);
            let is_json = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
            let content = if is_json {
                format!("{:#}\n", as_json(&name, &public))
            } else {
                report::markdown(&name, &public)
            };
            write_whole(file, content.as_bytes()).map_err(|error| unwritable(file, &error))?;
            terminal::say(&format!("The report is in {}. It is safe to post in public.", file.display()));
        }
        Ok(if count(&results, CheckResult::Fail) == 0 { Exit::Success } else { Exit::NoResult })
    }
}

/// Before any prompt is spent.
fn check_writable(file: &Path) -> Result<(), UserError> {
    let checked = match file.parent() {
        Some(folder) if !file.is_dir() => {
            std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder).map(drop))
        }
        _ => Err(std::io::ErrorKind::IsADirectory.into()),
    };
    checked.map_err(|error| unwritable(file, &error))
}

fn unwritable(file: &Path, error: &std::io::Error) -> UserError {
    UserError::input(
        format!("cannot write {}: {error}", file.display()),
        "give --report a file that you can write",
    )
}

fn count(results: &TestResults, result: CheckResult) -> usize {
    results.checks.values().filter(|finding| finding.result == result).count()
}

fn tally(results: &TestResults) -> String {
    let [passed, failed, skipped] =
        [CheckResult::Pass, CheckResult::Fail, CheckResult::Skip].map(|it| count(results, it));
    format!("{passed} passed, {failed} failed, {skipped} skipped")
}

fn as_json(name: &str, results: &TestResults) -> serde_json::Value {
    let checks = results.checks.iter().map(|(name, finding)| {
        let Finding { result, matched, healed, .. } = finding;
        json!({ "name": name, "result": result, "detail": finding.detail(), "matched": matched, "healed": healed })
    });
    let TestResults { plugin, browser, layout, prompts_sent, .. } = results;
    json!({
        "provider": name, "ok": count(results, CheckResult::Fail) == 0, "checks": Vec::from_iter(checks),
        "plugin": plugin, "browser": browser, "layout": layout, "prompts_sent": prompts_sent,
    })
}

fn text(name: &str, results: &TestResults) -> String {
    let width = results.checks.keys().map(String::len).max().unwrap_or(0);
    let checks = results.checks.iter().flat_map(|(check, finding)| {
        let matched = finding.matched.iter().map(|(part, selector)| format!("{part}: {selector}"));
        let parts = matched.chain(finding.healed.iter().map(|part| format!("{part}: healed")));
        let line = format!("{}  {check:<width$}  {}", finding.result, finding.detail());
        [line].into_iter().chain(parts.map(move |part| format!("{:width$}          {part}", "")))
    });
    let remedy = if results.checks.get("sign_in").is_some_and(|found| found.result == CheckResult::Fail) {
        format!("Next: tabcouncil login {name}")
    } else if results.checks.values().any(|finding| !finding.healed.is_empty()) {
        format!("Next: tabcouncil plugin repair {name}")
    } else {
        String::new()
    };
    render::paragraphs([
        render::lines(checks),
        render::lines([format!("{name}: {}.", tally(results)), remedy]),
    ])
}
