//! Where a message is cut when it is sent in pieces, as pipes and networks may deliver any.

use futures_util::{Stream, StreamExt as _, stream};
use std::convert::Infallible;
use std::time::Duration;

/// Between two pieces, so that the server reads each by itself.
pub(super) const PAUSE: Duration = Duration::from_millis(10);
const EVEN_PIECES: usize = 4;

/// The offsets at which a piece ends and another starts, in order: at even distances, and inside
/// the first character that has several bytes.
pub(super) fn cuts(message: &[u8]) -> Vec<usize> {
    let even = (1..EVEN_PIECES).map(|piece| message.len() * piece / EVEN_PIECES);
    let in_character = message.iter().position(|byte| !byte.is_ascii());
    let mut cuts: Vec<usize> = even.chain(in_character.map(|start| start + 1)).collect();
    cuts.retain(|cut| (1..message.len()).contains(cut));
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

/// The pieces as the body of an HTTP request.
pub(super) fn stream(message: &[u8]) -> impl Stream<Item = Result<Vec<u8>, Infallible>> + use<> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for end in cuts(message).into_iter().chain([message.len()]) {
        pieces.push(message[start..end].to_vec());
        start = end;
    }
    stream::iter(pieces).then(|piece| async {
        tokio::time::sleep(PAUSE).await;
        Ok(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_falls_inside_a_character_and_no_piece_is_empty() {
        assert_eq!(cuts("é0123456789abcdef".as_bytes()), [1, 4, 9, 13]);
        assert_eq!(cuts(b"{}"), [1]);
        assert!(cuts(b"").is_empty());
    }
}
