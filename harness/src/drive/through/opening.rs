//! From the start of a client to the point where the model has the tools of a script.

use super::control;
use super::discovery::{self, Naming};
use super::stand_in::ToolList;
use super::trial::{Halt, Trial};
use crate::judge::through::offer::Offer;
use std::time::Duration;

/// A client may fetch a changed list in the background, so the model waits this many seconds
/// before each of its looks.
const PAUSES: [f64; 6] = [0.0, 0.1, 0.4, 1.0, 1.5, 2.0];

/// For a list that changes, these are the offers that come after the change. `None` if the change
/// never reaches the model.
pub(super) async fn offers(
    trial: &mut Trial<'_>,
    list: &ToolList,
    naming: &Naming,
) -> Result<Option<Vec<Offer>>, Halt> {
    let offers = discovery::discover(trial, naming).await?;
    if list.late.is_empty() {
        return Ok(Some(offers));
    }
    let Some(plain) = offers.into_iter().find(control::is_offered_as) else {
        let problem = "it did not offer the model a plain tool".to_owned();
        return Err(Halt::Unreadable(problem));
    };
    after_change(trial, &plain, naming).await
}

/// The first call changes the list. Each further one has the client write a new request.
async fn after_change(
    trial: &mut Trial<'_>,
    plain: &Offer,
    naming: &Naming,
) -> Result<Option<Vec<Offer>>, Halt> {
    for (number, seconds) in PAUSES.into_iter().enumerate() {
        trial.pause(Duration::from_secs_f64(seconds)).await?;
        let (arguments, result) = control::call(number);
        trial.stand_in.desk().result = result;
        discovery::call(trial, plain, &arguments).await?;
        trial.stand_in.desk().calls.clear();
        let mut offers = discovery::look(trial, naming).await?;
        if offers.iter().any(control::is_late_twin) {
            offers.retain(|offer| !control::is_offered_as(offer));
            return Ok(Some(offers));
        }
    }
    Ok(None)
}
