//! All that the body of a case can use.

use super::link::Link;
use super::scene::Scene;
use super::settings::Settings;
use super::variables::Variables;
use crate::case::CaseFile;
use crate::model::finding::Finding;
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

/// What a case finds after it has ended, such as a reply to a step that wanted none.
/// The run collects it when the connection has closed.
pub(crate) type LateFindings = Rc<RefCell<Vec<Finding>>>;

pub(crate) struct Context<'a> {
    pub settings: &'a Settings,
    pub link: &'a mut Link,
    pub file: &'a CaseFile,
    pub variables: Variables<'a>,
    /// Sends the steps' characters outside ASCII as `\u` escapes.
    pub ascii: bool,
    /// How long the steps so far have waited out rate limits.
    pub held_up: Duration,
    pub late: LateFindings,
    /// Present while a client or a proxy is under test.
    pub scene: Option<Rc<Scene>>,
}

impl<'a> Context<'a> {
    pub fn new(settings: &'a Settings, link: &'a mut Link, file: &'a CaseFile) -> Self {
        Self {
            settings,
            link,
            file,
            variables: Variables::new(settings),
            ascii: false,
            held_up: Duration::ZERO,
            late: LateFindings::default(),
            scene: None,
        }
    }
}
