//! What each site has been sent, as a table.

use chrono::{DateTime, Local};

use super::{lines, paragraphs};
use crate::clock::format_millis;
use crate::model::Quota;
use crate::store::SiteUsage;

pub fn usage(sites: &[SiteUsage], now: u64) -> String {
    let width = sites.iter().map(|site| site.provider.len()).chain(["SITE".len()]).max().unwrap_or_default();
    let row = |[site, today, week, rest]: [&str; 4]| {
        format!("{site:<width$}  {today:>5}  {week:>6}  {rest}").trim_end().to_owned()
    };
    let rows = sites.iter().map(|site| {
        let rest = site.resting_until.map(|until| format!("resting until {}", moment(until, now)));
        row([
            &site.provider,
            &site.sent_today.to_string(),
            &site.sent_week.to_string(),
            &rest.unwrap_or_default(),
        ])
    });
    let quotas = sites.iter().filter_map(|site| {
        let age = format_millis(whole_minutes(now.saturating_sub(site.quotas_at?)));
        let quotas: Vec<_> = site.quotas.iter().map(|each| quota(each, now)).collect();
        Some(format!("{} said {age} ago: {}", site.provider, quotas.join("; ")))
    });
    paragraphs([
        lines([row(["SITE", "TODAY", "7 DAYS", ""])].into_iter().chain(rows)),
        lines(quotas),
        "The counts are of prompts sent through tabcouncil.".into(),
    ])
}

fn quota(Quota { name, used_percent, remaining, resets_at }: &Quota, now: u64) -> String {
    let facts = [
        used_percent.map(|percent| format!("{percent:.0}% used")),
        remaining.map(|count| format!("{count} left")),
        resets_at.map(|reset| format!("resets {}", moment(reset, now))),
    ];
    [Some(name.clone())].into_iter().chain(facts).flatten().collect::<Vec<_>>().join(", ")
}

/// Such as `Thu 18:00 (in 2h 5m)`.
fn moment(time: u64, now: u64) -> String {
    let local = DateTime::from_timestamp_millis(time.cast_signed()).unwrap_or_default().with_timezone(&Local);
    format!("{} (in {})", local.format("%a %H:%M"), format_millis(whole_minutes(time.saturating_sub(now))))
}

fn whole_minutes(ms: u64) -> u64 {
    ms.max(1).next_multiple_of(60_000)
}
