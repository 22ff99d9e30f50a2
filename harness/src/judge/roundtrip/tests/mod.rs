mod diagnoses;
mod echoes;

use super::samples::{parsed, structured, text};
