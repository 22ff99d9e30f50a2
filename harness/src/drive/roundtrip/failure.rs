//! Telling a failure that is reported as a success from a result that merely has an `error` string.

use super::trip::Reply;
use crate::base::json::Json;
use crate::judge::roundtrip::echo;

/// What the `error` string in a tool's results is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ErrorString {
    Failure,
    /// A parameter comes back there.
    Echo,
    /// It is there for plain values too, and they come back beside it. What it quotes is no echo.
    Remark,
}

impl ErrorString {
    /// Judged by the result for plain markers. In a written case, which is `strict`, a remark is a failure.
    pub fn learn(result: &Json, markers: &[Json], strict: bool) -> Self {
        let errors = echo::error_strings(result);
        if errors.iter().any(|error| markers.contains(error)) {
            return Self::Echo;
        }
        if strict || errors.is_empty() || echo::error_in_disguise(result).is_none() {
            return Self::Failure;
        }
        let rest = echo::without_error_strings(result);
        let is_beside = markers.iter().any(|marker| {
            !crate::judge::roundtrip::site::Site::find(&rest, &[], marker).is_empty()
        });
        if is_beside {
            Self::Remark
        } else {
            Self::Failure
        }
    }

    pub fn read(self, result: Json) -> Reply {
        if self == Self::Failure {
            return echo::error_in_disguise(&result).map_or(Reply::Result(result), Reply::Refused);
        }
        let rest = echo::without_error_strings(&result);
        let failure = echo::error_in_disguise(&rest);
        failure.map_or(
            Reply::Result(if self == Self::Echo { result } else { rest }),
            Reply::Refused,
        )
    }
}
