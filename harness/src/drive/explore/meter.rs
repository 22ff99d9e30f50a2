//! The calls to one tool, counted against its budget.

use crate::base::json::Json;
use std::time::Duration;

/// Why a call is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    /// To see what this tool does with it.
    Test,
    /// To make, read or remove a thing for another test.
    Support,
    /// At the end, to remove what is left. No limit of time holds it back.
    Cleanup,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    pub tests: usize,
    /// For tests and support together.
    pub calls: usize,
    /// The user set the number, so clean-up counts too.
    pub is_strict: bool,
    /// Spent waiting for the answers to tests.
    pub time: Duration,
}

#[derive(Default)]
pub(super) struct Meter {
    /// A tool with an `action` stands for several, and gets a budget for each of these.
    pub further_actions: usize,
    pub tests: usize,
    pub calls: usize,
    pub waited: Duration,
    /// A call was wanted, and the budget did not allow it.
    pub ran_out: bool,
    /// Its tests have taken all their time.
    pub is_slow: bool,
}

impl Meter {
    pub fn allows(&self, budget: &Budget, purpose: Use) -> bool {
        let has_calls = self.calls < budget.calls * self.shares(budget);
        match purpose {
            Use::Test => has_calls && self.tests < self.most_tests(budget) && !self.is_slow,
            Use::Support => has_calls,
            Use::Cleanup => has_calls || !budget.is_strict,
        }
    }

    pub fn tests_left(&self, budget: &Budget) -> usize {
        let calls_left = (budget.calls * self.shares(budget)).saturating_sub(self.calls);
        calls_left.min(self.most_tests(budget).saturating_sub(self.tests))
    }

    pub fn most_tests(&self, budget: &Budget) -> usize {
        budget.tests * self.shares(budget)
    }

    fn shares(&self, budget: &Budget) -> usize {
        if budget.is_strict {
            1
        } else {
            1 + self.further_actions
        }
    }

    /// How long a test has taken, on average.
    pub fn usual_time(&self) -> Duration {
        self.waited.div_f64(self.tests.max(1) as f64)
    }

    pub fn count(&mut self, budget: &Budget, purpose: Use, waited: Duration) {
        self.calls += 1;
        if purpose == Use::Test {
            self.tests += 1;
            self.waited += waited;
            self.is_slow = self.waited >= budget.time;
        }
    }
}

/// What a tool has made of valid arguments so far.
#[derive(Clone, Debug, Default)]
pub(super) struct Acceptance {
    pub is_accepted: bool,
    /// The first call that was refused, and the server's words.
    pub first_refused: Option<(Json, String)>,
    /// These name no thing, so another process can be sent them too.
    pub portable_accepted: Option<Json>,
    pub portable_refused: Option<Json>,
}
