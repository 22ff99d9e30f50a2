//! Round trips against servers that are plain functions.

mod tools;
mod trips;

use super::fault::Fault;
use super::trip::{Channel, Reply, Scope, Trips};
use crate::base::json::Json;
use crate::case::payload::Payload;
use crate::judge::roundtrip::marker::Class;
use crate::judge::roundtrip::samples::{parsed, structured, text};
use futures_util::FutureExt as _;

struct Function<F>(F);

impl<F: FnMut(&[Json]) -> Reply> Channel for &mut Function<F> {
    async fn send(&mut self, values: &[Json], _escaped: bool) -> Reply {
        self.0(values)
    }
}

fn faults(
    scope: &Scope,
    lanes: usize,
    payloads: &[Payload],
    server: impl FnMut(&[Json]) -> Reply,
) -> Vec<Fault> {
    let mut server = Function(server);
    let all = async {
        let mut faults = Vec::new();
        for class in Class::ALL {
            let mut trips = Trips::new(&mut server, class, lanes, scope.clone(), 1);
            if trips.discover().await.is_ok() {
                trips.run(payloads).await;
                trips.shrink().await;
            }
            faults.extend(trips.faults.take_unexplained());
        }
        faults
    };
    all.now_or_never().expect("nothing here waits")
}
