//! The static decision log.
