//! The providers, against mock vendors on loopback, stand-in programs and, when asked, real servers.

#[cfg(unix)]
mod agents;
mod caching;
mod dialects;
mod effort;
mod endings;
#[cfg(target_os = "linux")]
mod first_run;
mod mock;
mod prices;
#[cfg(unix)]
mod process;
mod real_servers;
mod requests;
mod retries;
mod setup;
mod streams;
#[path = "../support/mod.rs"]
mod support;
mod usage;
