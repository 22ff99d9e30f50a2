//! The HTML report: one page, with no script and nothing to fetch.
//! Its markup is reports/templates/report.html.

mod escape;
mod page;
mod real_clients;

pub(super) use page::{of_several, to_html};
