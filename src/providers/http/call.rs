//! All that one call over HTTP needs.

use std::time::Duration;

use tokio::sync::Semaphore;

use crate::providers::environment::Environment;
use crate::providers::model::ModelId;
use crate::providers::request::{Listener, Request};
use crate::providers::vendor::Endpoint;
use crate::providers::wire::Limits;

pub struct Call<'a> {
    pub model: &'a ModelId,
    pub request: &'a Request,
    pub endpoint: &'a Endpoint,
    pub limits: Limits,
    pub silence: Duration,
    pub environment: &'a Environment,
    pub in_flight: &'a Semaphore,
    pub listener: &'a Listener,
}
