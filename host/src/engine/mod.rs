//! The durable step, on which every workflow is built: a role frames a prompt, a provider is leased, the send is
//! journalled, the answer is judged, and a failure falls back.

mod attempt;
mod conformance;
mod controls;
mod error;
mod incomplete;
mod journal;
mod leases;
mod live;
mod live_answers;
mod outbound;
mod outputs;
mod pass;
mod preview;
mod probe;
mod recipients;
mod record;
mod replay;
mod restriction;
mod route;
mod run;
mod scope;
mod shared;
mod spec;
mod step;
mod usage;

pub use conformance::{CheckResult, Finding, ProviderTest, TestResults};
pub use controls::DeclaredModes;
pub use error::RunError;
pub use live::{ActiveRun, ClientRequest};
pub use preview::Preview;
pub use probe::{Probe, Probed, ProgressSink};
pub use record::StepRecord;
pub use restriction::{Restriction, RuledOut};
pub use run::Run;
pub use scope::RunScope;
pub use shared::Engine;
pub use spec::{StepResult, StepSpec};
