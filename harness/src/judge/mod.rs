//! From what was seen to findings. Nothing here sends anything.

mod clients;
mod definitions;
pub(crate) mod drift;
pub(crate) mod expect;
pub(crate) mod messages;
mod part;
mod part_checks;
mod results;
pub(crate) mod roundtrip;
pub(crate) mod shape;
mod watch;

use part::Part;
pub(crate) use watch::TrafficJudge;
