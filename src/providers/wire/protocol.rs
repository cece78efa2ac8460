//! What each wire protocol has to provide.

use reqwest::Url;
use serde_json::Value;

use super::draft::Draft;
use super::reply::Reply;

pub trait Protocol: Sync {
    fn url(&self, draft: &Draft) -> Url;

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    fn body(&self, draft: &mut Draft) -> Value;

    /// Takes one event of a stream, or a whole response that was not streamed. Skips unknown events.
    fn read(&self, event: &Value, reply: &mut Reply);
}
