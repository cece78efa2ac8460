//! Listening on loopback, and HTTP.

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::ops::Range;
use std::sync::Arc;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue, LOCATION};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio_util::sync::CancellationToken;

use super::gate::{Admission, Gate};
use super::jobs::Jobs;
use super::pages::Library;
use super::routes::{Answer, Asked, Routes, TEXT};
use super::wording::sentence;
use crate::document::MAX_BODY;
use crate::error::{Context, Error, Result};
use crate::panel::CallOptions;
use crate::repo::Repo;
use crate::site::{encoded, page_of};
use crate::text::digest;

/// Each page names what it may load. These are what a page cannot say for itself.
const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", "frame-ancestors 'none'"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];
/// Ports that no browser blocks, and no system hands out by itself.
const USUAL_PORTS: Range<u16> = 20_000..30_000;

pub struct Server {
    listener: TcpListener,
    gate: Arc<Gate>,
    routes: Arc<Routes>,
}

impl Server {
    /// A browser keeps unsent text by port, so without `port` a repository has the same at each start if it is free.
    pub fn bind(repo: &Repo, port: Option<u16>, title: &str, options: CallOptions) -> Result<Self> {
        let hash = digest(&[&repo.root().to_string_lossy()]);
        let usual = USUAL_PORTS.start + u16::from_be_bytes([hash[0], hash[1]]) % USUAL_PORTS.len() as u16;
        let ports = port.map_or(vec![usual, 0], |port| vec![port]);
        let addresses: Vec<SocketAddr> =
            ports.iter().map(|port| (Ipv4Addr::LOCALHOST, *port).into()).collect();
        let listener = TcpListener::bind(&addresses[..]).map_err(|error| {
            Error::new(format!("cannot listen on port {}: {error}", ports[0])).hint("Give another to --port.")
        })?;
        let gate = Arc::new(Gate::new(listener.local_addr().context("the server")?.port())?);
        Ok(Self {
            listener,
            gate,
            routes: Arc::new(Routes { library: Library::new(title)?, jobs: Jobs::new(options) }),
        })
    }

    /// To this discussion's page, or to the index.
    pub fn link(&self, path: Option<&str>) -> String {
        self.gate.link(&page_name(path))
    }

    /// The same for starting a browser. It works once.
    pub fn link_for_one_use(&self, path: Option<&str>) -> Result<String> {
        self.gate.link_for_one_use(&page_name(path))
    }

    /// Serves until `stop`, and then until the commands under way have saved what they have.
    pub fn run(self, stop: &CancellationToken) -> Result<()> {
        let Self { listener, gate, routes } = self;
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().context("the server")?;
        let served: std::io::Result<()> = runtime.block_on(async {
            listener.set_nonblocking(true)?;
            let listener = tokio::net::TcpListener::from_std(listener)?;
            while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
                // One connection's failure is no reason to end the others.
                let Ok((stream, _)) = accepted else { continue };
                let _ = stream.set_nodelay(true);
                let (gate, routes) = (gate.clone(), routes.clone());
                let service = service_fn(move |request| respond(gate.clone(), routes.clone(), request));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
            Ok(())
        });
        drop(runtime);
        routes.jobs.finish();
        served.context("the server")
    }
}

fn page_name(path: Option<&str>) -> String {
    path.map(|path| encoded(&page_of(path))).unwrap_or_default()
}

async fn respond(
    gate: Arc<Gate>,
    routes: Arc<Routes>,
    request: Request<Incoming>,
) -> Result<Response<Full<Bytes>>, Infallible> {
    let (head, mut body) = request.into_parts();
    let plain = |status, text: String| Answer { status, ..Answer::new(TEXT, text) };
    let mut location = None;
    let answer = match gate.admit(head.uri.path(), &head.headers) {
        Err(refusal) => plain(StatusCode::FORBIDDEN, sentence(&refusal)),
        Ok(Admission::Redirected(path)) => {
            location = HeaderValue::from_str(&path).ok();
            plain(StatusCode::SEE_OTHER, String::new())
        }
        // JSON takes two bytes for a line end.
        Ok(Admission::Granted(path)) => match Limited::new(&mut body, 2 * MAX_BODY).collect().await {
            Err(_) => {
                // A browser that cannot finish sending takes the server for gone.
                while let Some(Ok(_)) = body.frame().await {}
                plain(StatusCode::PAYLOAD_TOO_LARGE, "This text is larger than 1 MiB. Shorten it.".to_owned())
            }
            Ok(body) => {
                let query = head.uri.query().unwrap_or_default().to_owned();
                let asked =
                    Asked { method: head.method, path: path.to_owned(), query, body: body.to_bytes().into() };
                let answer = tokio::task::spawn_blocking(move || routes.answer(&asked)).await;
                answer.unwrap_or_else(|fault| plain(StatusCode::INTERNAL_SERVER_ERROR, fault.to_string()))
            }
        },
    };
    let mut response = Response::new(Full::from(answer.body));
    *response.status_mut() = answer.status;
    let headers = response.headers_mut();
    headers.extend(HeaderValue::from_str(&answer.media_type).ok().map(|value| (CONTENT_TYPE, value)));
    headers.extend(location.map(|value| (LOCATION, value)));
    for (name, value) in HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    Ok(response)
}
