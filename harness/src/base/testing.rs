//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

/// Property tests use a fixed seed, so that CI is repeatable. `PROPTEST_RNG_SEED` and
/// `PROPTEST_CASES` turn them into a fuzzer.
pub(crate) fn seeded() -> Config {
    let mut config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    if matches!(config.rng_seed, RngSeed::Random) {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}
