use super::framing::{Lines, SseEvents, TooLong};
use proptest::prelude::*;

fn events_of(stream: &[u8], piece: usize) -> Vec<(String, Vec<u8>)> {
    let mut events = SseEvents::new(1000);
    let mut found = Vec::new();
    for chunk in stream.chunks(piece) {
        events.push(chunk);
        while let Some(event) = events.next().unwrap() {
            found.push((event.name, event.data));
        }
    }
    found
}

#[test]
fn a_line_past_the_limit_is_refused_before_it_ends() {
    let mut lines = Lines::new(4);
    lines.push(b"1234\n12345");
    assert_eq!(lines.next(), Ok(Some(b"1234".to_vec())));
    assert_eq!(lines.next(), Err(TooLong));
}

#[test]
fn an_event_past_the_limit_is_refused_however_short_its_lines() {
    let mut events = SseEvents::new(20);
    events.push(&b"data: 12345\n".repeat(10));
    assert_eq!(events.next(), Err(TooLong));
}

#[test]
fn comments_priming_events_and_unfinished_events_carry_no_data() {
    let stream =
        "\u{FEFF}event: endpoint\ndata:/a\n\n: alive\n\nid: 7\nretry: 5\ndata:\n\nid: 8\ndata: cut";
    assert_eq!(
        events_of(stream.as_bytes(), 1),
        [("endpoint".to_owned(), b"/a".to_vec())]
    );
    let mut events = SseEvents::new(100);
    events.push(stream.as_bytes());
    while events.next().unwrap().is_some() {}
    assert_eq!(
        (
            events.last_id.as_deref(),
            events.retry.map(|retry| retry.as_millis())
        ),
        (Some("7"), Some(5))
    );
}

proptest! {
    #![proptest_config(crate::base::testing::seeded())]

    #[test]
    fn lines_do_not_depend_on_how_the_bytes_arrive(
        text in "[a\r\n\u{2028}é]{0,40}",
        piece in 1..9usize,
    ) {
        let mut lines = Lines::new(1000);
        let mut found = Vec::new();
        for chunk in text.as_bytes().chunks(piece) {
            lines.push(chunk);
            while let Some(line) = lines.next().unwrap() {
                found.push(line);
            }
        }
        found.extend(lines.finish());
        let expected: Vec<_> = text.split_terminator('\n').map(str::as_bytes).collect();
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn events_survive_any_line_end_and_any_chunking(
        sent in prop::collection::vec("[a: é][a: é\n]{0,9}", 0..5),
        end in "\n|\r|\r\n",
        piece in 1..9usize,
    ) {
        let mut stream = String::new();
        for data in &sent {
            for line in data.split('\n') {
                stream += &format!("data: {line}{end}");
            }
            stream += &end;
        }
        let events = events_of(stream.as_bytes(), piece);
        let found: Vec<_> = events.into_iter().map(|(_, data)| data).collect();
        prop_assert_eq!(found, sent.into_iter().map(String::into_bytes).collect::<Vec<_>>());
    }

    #[test]
    fn any_bytes_give_the_same_events_whole_or_in_pieces(
        stream in "(data|id|event|retry|:| |\r|\n|x|1|\u{FEFF}){0,40}",
    ) {
        prop_assert_eq!(events_of(stream.as_bytes(), 1), events_of(stream.as_bytes(), 1000));
    }
}
