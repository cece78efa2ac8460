//! The forges that host pull requests.
