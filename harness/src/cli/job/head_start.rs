//! Starting the server while case files are read. It is sent nothing until they are sound.

use crate::base::error::Result;
use crate::base::interrupt::Interrupt;
use crate::base::runtime::Runtime;
use crate::case;
use crate::cli::args::RunArgs;
use crate::cli::target::TestTarget;
use crate::run::Subject;
use crate::talk::wire::Endpoint;
use std::sync::{Mutex, PoisonError};

/// Less is read in a few milliseconds, which is not worth starting a server for a broken file.
const LEAST_CASE_BYTES: u64 = 64 << 10;

/// The runtime that a process belongs to, and the signals since it was started.
struct Surroundings {
    runtime: Runtime,
    interrupt: Interrupt,
}

impl Surroundings {
    fn new() -> Result<Self> {
        let runtime = Runtime::new()?;
        let interrupt = runtime.within(Interrupt::on_signals);
        Ok(Self { runtime, interrupt })
    }
}

#[derive(Default)]
pub(super) struct HeadStart(Mutex<Option<Surroundings>>);

impl HeadStart {
    pub fn if_worthwhile(args: &RunArgs, target: &TestTarget) -> Result<Self> {
        let Subject::Live(Endpoint::Stdio(launch)) = &target.subject else {
            return Ok(Self::default());
        };
        let bytes: u64 = args.cases.iter().map(|path| case::size_at(path)).sum();
        // The built-in cases are many, and none of them is broken.
        let is_worthwhile = bytes >= LEAST_CASE_BYTES || args.cases.is_empty() && !args.no_builtin;
        if !is_worthwhile || args.is_one_of_several || args.program.is_some() {
            return Ok(Self::default());
        }
        let surroundings = Surroundings::new()?;
        let early_process = &target.settings.early_process;
        surroundings.runtime.within(|| early_process.start(launch));
        Ok(Self(Mutex::new(Some(surroundings))))
    }

    /// Runs `work` where the early process can be spoken to, if there is one.
    pub fn block_on<T>(&self, work: impl AsyncFnOnce(&Interrupt) -> T) -> Result<T> {
        let early = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        let Surroundings { runtime, interrupt } = early.map_or_else(Surroundings::new, Ok)?;
        Ok(runtime.block_on(work(&interrupt)))
    }
}
