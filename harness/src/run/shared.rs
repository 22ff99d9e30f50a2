//! What the parts of a run share.

use super::plan::Plan;
use super::results::Results;
use super::watch::Watchers;
use crate::base::interrupt::Interrupt;
use crate::drive::Settings;
use crate::drive::explore::Generated;
use crate::drive::through::Replays;
use std::cell::RefCell;

pub(super) struct Run<'a> {
    pub plan: &'a Plan,
    pub settings: &'a Settings,
    pub interrupt: &'a Interrupt,
    pub watchers: &'a Watchers,
    /// It stays empty without `--through`.
    pub replays: &'a RefCell<Replays>,
    pub results: Results<'a>,
    pub generated: Generated,
}
