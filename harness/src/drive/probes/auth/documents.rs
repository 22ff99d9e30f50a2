//! `check: auth-documents`: rules on what a server advertises, written as JSON Schemas.

use super::metadata::Judged;
use super::protection::Guarded;
use crate::base::json::Json;
use crate::drive::probes::probe::{Stop, skip};
use crate::model::finding::Finding;
use crate::schema::Validator;

impl Guarded<'_> {
    /// `rules` has a `must` and a `message` for each kind of document that it is about.
    pub fn documents(&self, rules: &Json) -> Judged {
        self.needs_oauth()?;
        let mut findings = Vec::new();
        let mut outcome = skip("the case names no document");
        for (kind, rule) in rules.members() {
            match self.documents_of(kind) {
                Ok(documents) => {
                    findings.extend(
                        documents
                            .iter()
                            .filter_map(|(place, json)| judge(rule, place, json)),
                    );
                    outcome = Ok(());
                }
                Err(stop) => outcome = outcome.or(Err(stop)),
            }
        }
        outcome.map(|()| findings)
    }

    /// Each with the place that it came from.
    fn documents_of(&self, kind: &str) -> Result<Vec<(String, Json)>, Stop> {
        match (kind, &self.advertised.challenge) {
            ("challenge", Some(challenge)) => {
                let mut parameters = Json::object();
                for (name, value) in challenge.parameters.members() {
                    parameters.set(name, value);
                }
                Ok(vec![("WWW-Authenticate".to_owned(), parameters)])
            }
            ("challenge", None) => skip("no request got 401"),
            ("resource_metadata", _) => Ok(vec![(
                "the resource metadata".to_owned(),
                self.resource_document()?.clone(),
            )]),
            ("server_metadata", _) => {
                let documents = self.server_documents()?.into_iter();
                Ok(documents
                    .map(|(issuer, json)| {
                        (format!("the metadata of {}", issuer.name), json.clone())
                    })
                    .collect())
            }
            _ => skip(format!("`{kind}` is no kind of document")),
        }
    }
}

fn judge(rule: &Json, place: &str, document: &Json) -> Option<Finding> {
    let finding = match Validator::new(&rule["must"]).and_then(|schema| schema.is_valid(document)) {
        Ok(true) => return None,
        Ok(false) => Finding::error(
            rule["message"]
                .as_str()
                .unwrap_or("The document does not match `must`"),
        ),
        Err(problem) => Finding::unjudged(format!("`must` cannot be applied: {problem}")),
    };
    Some(finding.place(place))
}
