//! Protected servers: signing in to them, and the verdict on them.

mod login;
mod safety;
mod setting;
mod sign_in;
mod verdict;
