use super::{Profile, Profiles, every_builtin};
use crate::case::{Case, CaseFile};
use crate::model::claim::Basis;
use crate::model::finding::Level;

fn cases(files: &[CaseFile]) -> impl Iterator<Item = &Case> {
    files.iter().flat_map(|file| &file.cases)
}

fn suite(names: &[&str]) -> Vec<String> {
    let names: Vec<String> = names.iter().map(|name| (*name).to_owned()).collect();
    cases(&Profiles::new(&names).unwrap().suite().unwrap())
        .map(|case| case.id().to_owned())
        .collect()
}

/// Whether these profiles select a case whose id starts so.
fn has(names: &[&str], start: &str) -> bool {
    suite(names).iter().any(|id| id.starts_with(start))
}

#[test]
fn every_built_in_claim_names_a_client_and_gives_its_evidence() {
    let files = every_builtin().unwrap();
    let clients = Profile::builtin().unwrap();
    for case in cases(&files) {
        assert!(
            !case.id().starts_with("client/") || !case.about.clients.is_empty(),
            "{} hurts nobody",
            case.id()
        );
        for cost in &case.about.clients {
            let claim = &cost.claim;
            let about = format!("{} on {}", case.id(), cost.client);
            assert!(
                clients.iter().any(|client| client.name == cost.client),
                "{about}"
            );
            assert!(
                claim
                    .source
                    .as_ref()
                    .is_some_and(|source| source.starts_with("https://")),
                "{about}"
            );
            assert!(
                claim
                    .date
                    .as_ref()
                    .is_some_and(|date| date.starts_with("20"))
                    && claim.note.is_some(),
                "{about}"
            );
            let is_doubtful = claim.fixed.is_some() || claim.basis >= Basis::Inferred;
            assert!(
                !is_doubtful || claim.level == Level::Warning,
                "{about} fails on a doubt"
            );
            let is_runnable = ["ts-sdk-1", "ts-sdk-2", "rmcp"].contains(&cost.client.as_str());
            assert!(
                claim.basis != Basis::Run || is_runnable,
                "{about} cannot have been run"
            );
        }
    }
    for client in &clients {
        assert!(
            cases(&files).any(|case| !client.costs(&case.about).is_empty()),
            "{} has no rule",
            client.name
        );
    }
}

#[test]
fn a_profile_selects_the_specification_and_its_own_rules() {
    assert!(has(&["spec"], "tools/") && !has(&["spec"], "portable/"));
    assert!(has(&[], "portable/no-ref") && !has(&[], "client/"));
    assert!(
        has(&["bedrock"], "tools/")
            && has(&["bedrock"], "portable/tool-name")
            && !has(&["bedrock"], "portable/no-ref")
    );
    assert!(
        has(&["openai-strict"], "portable/root-properties")
            && !has(&["openai"], "client/closed-objects")
    );
    assert!(has(&["all"], "portable/unused-definitions") && has(&["all"], "client/closed-objects"));
    assert!(
        !has(&["all"], "sdk/")
            && !has(&["all"], "client/rmcp")
            && has(&["all", "rmcp"], "client/rmcp")
    );
}
