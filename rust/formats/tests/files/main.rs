//! Tests through the crate's public functions, in one binary so that there is one link.
//!
//! `tests/files/write_fixtures.py`, from the root of the repository, writes the fixtures.

mod checkpoints;
mod fuzz;
mod heap;
mod loading;
mod members;
mod refusing;
mod saving;
mod support;
