//! HTTP clients, each built when a call first needs it.

use std::net::IpAddr;
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::redirect::Policy;
use reqwest::{Client, Url};

use super::failure::{Cause, Failure, root_cause};

const CONNECT_LIMIT: Duration = Duration::from_secs(10);

/// Indexed by whether the URL is encrypted, then by whether it is this machine's.
#[derive(Default)]
pub struct Clients([[OnceLock<Result<Client, String>>; 2]; 2]);

impl Clients {
    pub fn for_url(&self, url: &Url) -> Result<&Client, Failure> {
        let (is_encrypted, is_local) = (url.scheme() == "https", is_loopback(url));
        let client = self.0[usize::from(is_encrypted)][usize::from(is_local)].get_or_init(|| {
            // A redirect could carry the key or the text to another host.
            let mut builder = Client::builder()
                .redirect(Policy::none())
                .connect_timeout(CONNECT_LIMIT)
                .user_agent(crate::USER_AGENT);
            if !is_encrypted {
                // Loading the system's root certificates takes milliseconds.
                builder = builder.tls_certs_only([]);
            }
            if is_local {
                // Text meant for a local model must not leave through HTTP_PROXY.
                builder = builder.no_proxy();
            }
            builder.build().map_err(root_cause)
        });
        client.as_ref().map_err(|words| Failure::new(Cause::Unreachable, words))
    }
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
}
