//! A gateway may put a prefix before the names of its upstream's tools and prompts.

use crate::base::json::Json;
use std::collections::{HashMap, HashSet};

/// The prefix that explains most of the `listed` names; the shortest, where several do. None if
/// no name of the upstream's is among them.
pub(super) fn prefix_of(own: &HashSet<String>, listed: &[Json]) -> Option<String> {
    let mut votes: HashMap<&str, usize> = HashMap::new();
    for shown in listed.iter().filter_map(|item| item["name"].as_str()) {
        for prefix in own.iter().filter_map(|name| shown.strip_suffix(name)) {
            *votes.entry(prefix).or_default() += 1;
        }
    }
    let best = votes
        .into_iter()
        .min_by_key(|(prefix, count)| (std::cmp::Reverse(*count), prefix.len(), *prefix));
    best.map(|(prefix, _)| prefix.to_owned())
}

/// The items that have the prefix, each without it. The others are the gateway's own.
pub(super) fn without_prefix(listed: &[Json], prefix: &str) -> Vec<Json> {
    let mut restored = Vec::new();
    for item in listed {
        if let Some(name) = item["name"]
            .as_str()
            .unwrap_or_default()
            .strip_prefix(prefix)
        {
            let mut item = item.clone();
            item.set("name", name);
            restored.push(item);
        }
    }
    restored
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    fn prefix(own: &[&str], listed: &[&str]) -> Option<String> {
        let own = own.iter().map(|name| (*name).to_owned()).collect();
        let listed: Vec<Json> = listed.iter().map(|name| json!({"name": *name})).collect();
        prefix_of(&own, &listed)
    }

    #[test]
    fn a_name_that_ends_in_another_is_not_taken_for_a_prefix() {
        let own = ["get", "budget"];
        assert_eq!(prefix(&own, &["get", "budget"]).unwrap(), "");
        assert_eq!(
            prefix(&own, &["a__budget", "a__get", "get"]).unwrap(),
            "a__"
        );
        assert_eq!(prefix(&own, &["status"]), None);
    }
}
