//! What has been sent to each site, and what each has said of its limits. Removing a run changes none of it.

use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::{Result, Store, Survives, json, signed};
use crate::model::Quota;

/// Times are milliseconds since 1970.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SiteUsage {
    pub provider: String,
    pub sent_today: u32,
    pub sent_week: u32,
    pub resting_until: Option<u64>,
    /// As the site's own response last gave them.
    pub quotas: Vec<Quota>,
    pub quotas_at: Option<u64>,
}

/// The moments that usage is counted from, which depend on the caller's time zone.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct UsagePeriods {
    pub today: u64,
    pub week: u64,
}

pub struct StoredRest {
    pub provider: String,
    /// The key of the Chrome in which the site hit its limit.
    pub chrome: String,
    pub until: u64,
}

impl Store {
    pub fn count_send(&self, provider: &str, at: u64) -> Result<()> {
        self.write_one("INSERT INTO sends VALUES (?, ?)", params![provider, signed(at)])
    }

    pub fn save_rest(&self, StoredRest { provider, chrome, until }: &StoredRest) -> Result<()> {
        self.write_one(
            "INSERT OR REPLACE INTO rests VALUES (?, ?, ?)",
            params![provider, chrome, signed(*until)],
        )
    }

    pub fn end_rest(&self, provider: &str) -> Result<()> {
        self.write_one("DELETE FROM rests WHERE provider = ?", [provider])
    }

    pub fn save_quotas(&self, provider: &str, quotas: &[Quota], at: u64) -> Result<()> {
        let values = params![provider, json(&quotas)?, signed(at)];
        self.write_one("INSERT OR REPLACE INTO quotas VALUES (?, ?, ?)", values)
    }

    pub fn rests(&self, now: u64) -> Result<Vec<StoredRest>> {
        let database = self.database.lock();
        let mut statement = database.prepare("SELECT provider, chrome, until FROM rests WHERE until > ?")?;
        let rests = statement.query_map([signed(now)], |row| {
            Ok(StoredRest {
                provider: row.get(0)?,
                chrome: row.get(1)?,
                until: row.get::<_, i64>(2)?.unsigned_abs(),
            })
        })?;
        Ok(rests.collect::<rusqlite::Result<_>>()?)
    }

    /// Of each site that has ever had a prompt, or is resting. A quota that has since been reset is left out.
    pub fn usage(&self, UsagePeriods { today, week }: UsagePeriods, now: u64) -> Result<Vec<SiteUsage>> {
        let mut sites: Vec<SiteUsage> = self.records(
            "SELECT json_object(
                 'provider', provider,
                 'sent_today', (SELECT count(*) FROM sends WHERE provider = site.provider AND at >= ?1),
                 'sent_week', (SELECT count(*) FROM sends WHERE provider = site.provider AND at >= ?2),
                 'resting_until', iif(until > ?3, until, NULL),
                 'quotas', json(coalesce(list, '[]')),
                 'quotas_at', quotas.at)
             FROM (SELECT provider FROM sends UNION SELECT provider FROM rests WHERE until > ?3) AS site
             LEFT JOIN rests USING (provider) LEFT JOIN quotas USING (provider) ORDER BY provider",
            [today, week, now].map(signed),
        )?;
        for site in &mut sites {
            site.quotas.retain(|quota| quota.resets_at.is_none_or(|reset| reset > now));
            site.quotas_at = site.quotas_at.filter(|_| !site.quotas.is_empty());
        }
        Ok(sites)
    }

    fn write_one(&self, statement: &str, values: impl rusqlite::Params) -> Result<()> {
        self.write(Survives::Crash, |database| {
            Ok(database.prepare_cached(statement)?.execute(values).map(drop)?)
        })
    }
}
