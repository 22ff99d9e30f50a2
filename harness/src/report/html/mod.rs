//! The HTML report: one page, with no script and nothing to fetch.
//! Its markup is reports/templates/report.html.

mod escape;
mod page;

pub(super) use page::{of_several, to_html};
