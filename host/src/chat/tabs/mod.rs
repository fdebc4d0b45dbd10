//! Our tabs in one Chrome: about one for each provider, and a few that hold something to recover. `pool` knows them
//! all, `lease` lends one to one user at a time, `ledger` lists them on disk, and `owner` marks each as ours.

mod lease;
mod ledger;
mod owner;
mod pool;

pub use lease::{AfterUse, TabLease, warm};
pub use ledger::TabLedger;
pub use pool::{TabContent, TabPool};
