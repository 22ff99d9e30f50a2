//! How to mend a failure: a case's `fix` and `fix_in`.
//!
//! Each is text, or a list of pieces. A piece can say which findings it is for, as a cost does:
//!
//! ```yaml
//! fix:
//!   - { kind: label, text: Leave `$schema` out. }
//!   - This is said of every finding.
//! ```

use super::cost::Conditions;
use super::finding::Finding;
use crate::base::error::Result;
use crate::base::files::{Field, Origin};
use crate::base::json::Json;
use std::sync::Arc;

const TEXT_KEY: &str = "text";
/// Advice names the `fix` command in these words. A run puts in its own server.
pub(crate) const FIX_COMMAND: &str = "mcp-conform fix -- COMMAND";

#[derive(Clone, Default)]
pub(crate) struct Advice(Vec<AdvicePiece>);

#[derive(Clone)]
struct AdvicePiece {
    text: String,
    conditions: Arc<Conditions>,
}

impl std::fmt::Debug for Advice {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.text().fmt(formatter)
    }
}

impl Advice {
    pub fn read(field: &Field<'_>, origin: Origin) -> Result<Self> {
        let pieces = field.one_or_more(|piece| AdvicePiece::read(&piece, origin));
        pieces.map(Self)
    }

    /// All its pieces. None if it has none.
    pub fn text(&self) -> Option<String> {
        let texts: Vec<&str> = self.0.iter().map(|piece| piece.text.as_str()).collect();
        (!texts.is_empty()).then(|| texts.join(" "))
    }

    pub fn replace(&mut self, old: &str, new: &str) {
        for piece in &mut self.0 {
            piece.text = piece.text.replace(old, new);
        }
    }

    pub fn is_conditional(&self) -> bool {
        self.0.iter().any(|piece| !piece.conditions.is_empty())
    }

    /// The pieces that are for some of these findings. `subject` gives the tool or list that a
    /// finding's pointer leads into.
    pub fn fitting<'a>(
        &self,
        findings: &[Finding],
        subject: &dyn Fn(&Finding) -> Option<&'a Json>,
    ) -> Self {
        let mut fitting = self.clone();
        fitting.0.retain(|piece| {
            let mut broken = findings.iter().filter(|finding| finding.breaks_rule());
            broken.any(|finding| piece.conditions.hold(finding, &|| subject(finding)))
        });
        fitting
    }
}

impl AdvicePiece {
    fn read(field: &Field<'_>, origin: Origin) -> Result<Self> {
        if field.value.as_object().is_none() {
            return Ok(Self {
                text: field.str()?.trim().to_owned(),
                conditions: Arc::default(),
            });
        }
        let keys = [&[TEXT_KEY][..], &Conditions::keys()].concat();
        let text = field.fields(&keys)?.required(TEXT_KEY)?;
        Ok(Self {
            text: text.str()?.trim().to_owned(),
            conditions: Arc::new(Conditions::read(field, &keys, origin)?),
        })
    }
}
