//! `tabcouncil usage`

use chrono::{DateTime, Days, Local, NaiveTime};

use crate::cli::terminal;
use crate::clock::Clock;
use crate::model::{Exit, UserError};
use crate::render;
use crate::request::Context;
use crate::service::HostRequest;
use crate::store::{SiteUsage, UsagePeriods};

/// Show how many prompts each site has had, which are resting after a limit, and any quota that a site gave
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabcouncil usage")]
pub struct Args {}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let (settings, now) = (context.settings()?, Clock::from_env().now());
        let periods = UsagePeriods { today: midnight(now, 0), week: midnight(now, 6) };
        let mut others: Vec<SiteUsage> = context.client().call(&HostRequest::Usage(periods)).await?;
        let mut sites = Vec::new();
        for provider in settings.chain.into_iter().filter(|provider| !settings.exclude.contains(provider)) {
            let used = others.extract_if(.., |site| site.provider == provider).next();
            sites.push(used.unwrap_or(SiteUsage { provider, ..SiteUsage::default() }));
        }
        sites.append(&mut others);
        match context.json() {
            true => terminal::print_json(&sites),
            false => terminal::print(&render::usage(&sites, now)),
        }
        Ok(Exit::Success)
    }
}

/// When the local day began, so many days ago.
fn midnight(now: u64, days_ago: u64) -> u64 {
    let day = DateTime::from_timestamp_millis(now.cast_signed())
        .unwrap_or_default()
        .with_timezone(&Local)
        .date_naive()
        - Days::new(days_ago);
    // Where summer time begins at midnight, the day starts at one.
    let hours = (0..=1).filter_map(|hour| NaiveTime::from_hms_opt(hour, 0, 0));
    let start = hours.filter_map(|time| day.and_time(time).and_local_timezone(Local).earliest()).next();
    start.map_or(now, |start| start.timestamp_millis().unsigned_abs())
}
