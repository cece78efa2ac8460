//! The panel and the gate in a pull request.

pub mod workflows;
