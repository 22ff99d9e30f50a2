//! Round trips against servers that are plain functions.

mod trips;

use super::channel::{Channel, Charset};
use super::trip::Trips;
use crate::base::json::Json;
use crate::case::payload::Payload;
use crate::judge::roundtrip::defect::Defect;
use crate::judge::roundtrip::marker::{Class, Markers};
use crate::judge::roundtrip::reply::TripReply;
use crate::judge::roundtrip::samples::{parsed, structured, text};
use crate::judge::roundtrip::scope::TripScope;
use futures_util::FutureExt as _;

struct Function<F>(F);

impl<F: FnMut(&[Json]) -> TripReply> Channel for &mut Function<F> {
    async fn send(&mut self, values: &[Json], _: Charset) -> TripReply {
        self.0(values)
    }
}

fn defects(
    scope: &TripScope,
    lanes: usize,
    payloads: &[Payload],
    server: impl FnMut(&[Json]) -> TripReply,
) -> Vec<Defect> {
    let mut server = Function(server);
    let all = async {
        let mut defects = Vec::new();
        for class in Class::ALL {
            let mut trips = Trips::new(&mut server, class, lanes, scope.clone(), Markers::new(1));
            if trips.discover().await.is_ok() {
                trips.run(payloads).await;
                trips.shrink().await;
            }
            defects.extend(trips.defects.take_unexplained());
        }
        defects
    };
    all.now_or_never().expect("nothing here waits")
}
