//! All that the body of a case can use.

use super::link::Link;
use super::settings::Settings;
use super::variables::Variables;
use crate::case::CaseFile;

pub(crate) struct Context<'a> {
    pub settings: &'a Settings,
    pub link: &'a mut Link,
    pub file: &'a CaseFile,
    pub variables: Variables<'a>,
    /// Sends the steps' characters outside ASCII as `\u` escapes.
    pub ascii: bool,
}

impl<'a> Context<'a> {
    pub fn new(settings: &'a Settings, link: &'a mut Link, file: &'a CaseFile) -> Self {
        Self {
            settings,
            link,
            file,
            variables: Variables::new(settings),
            ascii: false,
        }
    }
}
