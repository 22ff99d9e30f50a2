//! What became of one call, from what the stand-in and the model got.

use super::script::{Script, ScriptedCall, ScriptedTool};
use crate::base::json::Json;
use crate::base::text;
use crate::judge::through::delivery::Delivery;
use crate::judge::through::{arguments, result};
use crate::model::observed::{ArgumentFate, CallSeen, Deviation, Judged, ResultFate};

/// `received` has the `params` of each call that the stand-in got. `came` is what the model got, or
/// else how the client stopped.
pub(super) fn judge(
    script: &Script,
    tool: &ScriptedTool,
    call: &ScriptedCall,
    received: &[Json],
    came: &Result<Delivery, Deviation>,
) -> CallSeen {
    let mut seen = CallSeen {
        replayed: call.replayed,
        arguments: if received.is_empty() {
            Judged::because(ArgumentFate::Refused, refusal(call, came))
        } else {
            judge_arrivals(tool, call, received)
        },
        result: Judged::plainly(ResultFate::NotSeen),
    };
    if seen.reached_tool() {
        seen.result = match came {
            Ok(delivery) => judge_result(script, call, delivery),
            Err(stop) => {
                let mut stop = stop.clone().detail("sent", text::brief(&call.result));
                stop.message = format!("on the result, {}", stop.message);
                Judged::because(ResultFate::Error, stop)
            }
        };
    }
    seen
}

fn judge_result(script: &Script, call: &ScriptedCall, delivery: &Delivery) -> Judged<ResultFate> {
    let judged = result::judge(&call.result, delivery);
    if judged.fate == ResultFate::Intact {
        return judged;
    }
    let others = script.tools.iter().flat_map(|tool| {
        let calls = tool.calls.iter();
        calls.map(move |other| (tool.name(), &other.result))
    });
    result::mix_up(&call.result, delivery, others).unwrap_or(judged)
}

fn judge_arrivals(
    tool: &ScriptedTool,
    call: &ScriptedCall,
    received: &[Json],
) -> Judged<ArgumentFate> {
    let mut names = received.iter().map(|params| &params["name"]);
    if let Some(other) = names.find(|name| name.as_str() != Some(tool.name())) {
        let message = format!("the call reaches the server as {}", text::brief(other));
        let deviation = Deviation::new("misrouted", message);
        return Judged::because(ArgumentFate::Misrouted, deviation);
    }
    if let [params] = received {
        return arguments::judge(&call.arguments, &params["arguments"]);
    }
    let message = format!("one call reaches the server {} times", received.len());
    Judged::because(ArgumentFate::Changed, Deviation::new("repeated", message))
}

fn refusal(call: &ScriptedCall, came: &Result<Delivery, Deviation>) -> Deviation {
    let never = "a call with valid arguments never reaches the server";
    let refusal = match came {
        Ok(delivery) => Deviation::new("refused", never).detail("received", delivery.shown()),
        Err(stop) => Deviation {
            message: format!("{never}: {}", stop.message),
            ..stop.clone()
        },
    };
    refusal.detail("arguments", text::brief(&call.arguments))
}
