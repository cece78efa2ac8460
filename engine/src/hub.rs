//! Downloading a model from the Hugging Face hub into the user's cache.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use reqwest::{Client, RequestBuilder, Response, StatusCode, header};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::error::{Context, Error, Result};
use crate::load::{check_gguf_start, read_json_config};
use crate::request::{Listener, Signal};
use crate::shared_cache;
use crate::source::{CONFIG, Files, Remote, Source, is_gguf};

/// Written last in a repository's folder. It holds the chosen GGUF file's name, or nothing.
const COMPLETE: &str = ".complete";

/// A GGUF file has said what it holds by then, even with the largest of vocabularies.
const HEADER_BYTES: u64 = 24 << 20;

const TRY_AGAIN: &str = "Check the connection and HF_ENDPOINT, then run the command again.";

/// Where models come from and where they are kept. The default is what the environment says.
#[derive(Clone)]
pub struct Hub {
    pub endpoint: String,
    pub token: Option<String>,
    pub offline: bool,
    /// `None` for a user without a home folder.
    pub cache: Option<PathBuf>,
    /// Where the hub's own tools keep their downloads.
    pub shared_cache: Option<PathBuf>,
}

impl Default for Hub {
    fn default() -> Self {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let is_true = |value: String| ["1", "on", "yes", "true"].contains(&&*value.to_ascii_lowercase());
        let folder = |name| variable(name).map(PathBuf::from);
        let root = folder("HF_HOME").or_else(dirs::cache_dir);
        // Those tools use `~/.cache` on every system.
        let their_home = folder("HF_HOME").or_else(|| {
            let caches = folder("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
            Some(caches?.join("huggingface"))
        });
        Self {
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            token: variable("HF_TOKEN"),
            offline: variable("HF_HUB_OFFLINE").is_some_and(is_true),
            cache: root.map(|root| root.join("git-discuss").join("models")),
            shared_cache: folder("HF_HUB_CACHE").or(their_home.map(|home| home.join("hub"))),
        }
    }
}

/// What is still to be fetched of a model.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Download {
    pub repository: String,
    pub bytes: u64,
}

#[derive(Deserialize)]
struct Listed {
    path: String,
    #[serde(default)]
    size: u64,
    lfs: Option<LargeFile>,
}

#[derive(Deserialize)]
struct LargeFile {
    /// The SHA-256 of the content.
    oid: String,
}

struct Plan {
    /// The GGUF file, or nothing for safetensors.
    chosen: String,
    missing: Vec<Listed>,
}

impl Hub {
    /// The file or folder to load, if all of `model` is on this machine.
    pub fn find(&self, model: &str) -> Option<PathBuf> {
        match Source::of(model).ok()? {
            Source::Path(path) => Some(path),
            Source::Hub(remote) => self.cached(&remote),
        }
    }

    /// Asks the hub what is still missing.
    pub async fn pending_download(&self, model: &str) -> Result<Option<Download>> {
        let Source::Hub(remote) = Source::of(model)? else { return Ok(None) };
        if self.cached(&remote).is_some() {
            return Ok(None);
        }
        let plan = self.plan(&self.client(&remote)?, &remote).await?;
        let bytes = plan.missing.iter().fold(0, |sum, file| file.size.saturating_add(sum));
        Ok(Some(Download { repository: remote.to_string(), bytes }))
    }

    pub(crate) fn cached(&self, remote: &Remote) -> Option<PathBuf> {
        self.downloaded(remote).or_else(|| shared_cache::find(self.shared_cache.as_ref()?, remote))
    }

    fn downloaded(&self, remote: &Remote) -> Option<PathBuf> {
        let folder = self.folder(remote).ok()?;
        let chosen = remote.file.clone().or_else(|| fs::read_to_string(folder.join(COMPLETE)).ok())?;
        Some(folder.join(chosen)).filter(|path| path.exists())
    }

    pub(crate) async fn download(&self, remote: &Remote, listener: &Listener) -> Result<PathBuf> {
        let (client, folder) = (self.client(remote)?, self.folder(remote)?);
        let plan = self.plan(&client, remote).await?;
        fs::create_dir_all(&folder).context(folder.display())?;
        let _lock = lock(&folder, listener).await.context(folder.display())?;
        for file in &plan.missing {
            // A model that cannot run is refused before its weights are fetched.
            if plan.chosen.is_empty() && file.path != CONFIG {
                read_json_config(&folder).map_err(|error| error.about(remote))?;
            }
            if !is_present(&folder, file) {
                let request = self.get(&client, &format!("{remote}/resolve/main/{}", file.path));
                fetch(request, file, &folder, listener).await.map_err(|error| error.about(remote))?;
            }
        }
        if remote.file.is_none() {
            let draft = partial(&folder, COMPLETE);
            let written =
                fs::write(&draft, &plan.chosen).and_then(|()| fs::rename(&draft, folder.join(COMPLETE)));
            written.context(folder.display())?;
        }
        Ok(folder.join(plan.chosen))
    }

    async fn plan(&self, client: &Client, remote: &Remote) -> Result<Plan> {
        let about = |error: Error| error.about(remote);
        let response =
            send(self.get(client, &format!("api/models/{remote}/tree/main"))).await.map_err(about)?;
        let mut listing: Vec<Listed> = response.json().await.map_err(network_error).map_err(about)?;
        let names: Vec<_> = listing.iter().map(|file| file.path.clone()).collect();
        let files = match &remote.file {
            None => Files::choose(&names).map_err(about)?,
            Some(file) if names.contains(file) => Files::Gguf(file),
            Some(file) => {
                return Err(Error::new(format!("{remote} has no file {file}"))
                    .hint("Check the name, or leave it out to take the repository's usual file."));
            }
        };
        let (wanted, folder) = (files.names(), self.folder(remote)?);
        let rank = |file: &Listed| wanted.iter().position(|name| *name == file.path);
        listing.retain(|file| rank(file).is_some() && !is_present(&folder, file));
        listing.sort_by_key(rank);
        let chosen = if let Files::Gguf(name) = files { name } else { "" };
        Ok(Plan { chosen: chosen.to_owned(), missing: listing })
    }

    fn folder(&self, remote: &Remote) -> Result<PathBuf> {
        let missing = || Error::new("there is no cache folder for models").hint("Set HF_HOME to a folder.");
        Ok(self.cache.as_ref().ok_or_else(missing)?.join(&remote.owner).join(&remote.name))
    }

    fn client(&self, remote: &Remote) -> Result<Client> {
        if self.offline {
            return Err(Error::new(format!("{remote} is not downloaded, and HF_HUB_OFFLINE is set"))
                .hint("Unset it, or name a model on this machine: --model local:PATH"));
        }
        let builder = Client::builder().user_agent(concat!("git-discuss/", env!("CARGO_PKG_VERSION")));
        let builder = builder.connect_timeout(Duration::from_secs(15)).read_timeout(Duration::from_secs(300));
        builder.build().map_err(network_error)
    }

    /// reqwest drops the token when the hub redirects to another host.
    fn get(&self, client: &Client, path: &str) -> RequestBuilder {
        let request = client.get(format!("{}/{path}", self.endpoint.trim_end_matches('/')));
        match &self.token {
            Some(token) => request.bearer_auth(token.trim()),
            None => request,
        }
    }
}

fn is_present(folder: &Path, file: &Listed) -> bool {
    fs::metadata(folder.join(&file.path)).is_ok_and(|found| found.len() == file.size)
}

fn partial(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}.partial"))
}

/// Polls, so that the wait can be cancelled.
async fn lock(folder: &Path, listener: &Listener) -> std::io::Result<fs::File> {
    let file = fs::File::options().create(true).write(true).truncate(false).open(folder.join(".lock"))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(fs::TryLockError::Error(error)) => return Err(error),
            Err(fs::TryLockError::WouldBlock) => {
                listener(Signal::Working("waiting for another download of the model".to_owned()));
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
        }
    }
}

/// Gives the file its name only once it is whole. One with a checksum goes on from an earlier try.
async fn fetch(mut request: RequestBuilder, file: &Listed, folder: &Path, listener: &Listener) -> Result<()> {
    let draft = partial(folder, &file.path);
    let place = draft.display();
    let earlier = fs::metadata(&draft).map_or(0, |found| found.len());
    if file.lfs.is_some() && (1..file.size).contains(&earlier) {
        request = request.header(header::RANGE, format!("bytes={earlier}-"));
    }
    let mut response = send(request).await?;
    let afresh = response.status() != StatusCode::PARTIAL_CONTENT;
    let mut options = tokio::fs::File::options();
    let opened = options.create(true).read(true).write(true).truncate(afresh).open(&draft).await;
    let mut output = opened.context(&place)?;

    let (mut hasher, mut done, mut buffer) = (Sha256::new(), 0, vec![0; 1 << 20]);
    let mut count = |bytes: &[u8]| {
        hasher.update(bytes);
        done += bytes.len() as u64;
        listener(Signal::Downloading {
            file: file.path.clone(),
            done: done.min(file.size),
            total: file.size,
        });
        done
    };
    while let length @ 1.. = output.read(&mut buffer).await.context(&place)? {
        count(&buffer[..length]);
    }
    let mut is_unchecked = is_gguf(&file.path);
    while let Some(chunk) = response.chunk().await.map_err(network_error)? {
        let arrived = count(&chunk);
        if arrived > file.size {
            break;
        }
        output.write_all(&chunk).await.context(&place)?;
        if is_unchecked && arrived >= HEADER_BYTES.min(file.size) {
            is_unchecked = false;
            output.flush().await.context(&place)?;
            if let Err(refusal) = check_gguf_start(&draft) {
                drop(output);
                fs::remove_file(&draft).context(&place)?;
                return Err(refusal.about(&file.path));
            }
        }
    }
    output.flush().await.context(&place)?;
    output.sync_all().await.context(&place)?;
    drop(output);

    let checksum: String = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    if done != file.size || file.lfs.as_ref().is_some_and(|large| large.oid != checksum) {
        fs::remove_file(&draft).context(&place)?;
        return Err(Error::new(format!("{} arrived damaged", file.path)).hint(TRY_AGAIN));
    }
    fs::rename(&draft, folder.join(&file.path)).context(&place)
}

async fn send(request: RequestBuilder) -> Result<Response> {
    let response = request.send().await.map_err(network_error)?;
    let hint = match response.status().as_u16() {
        200..300 => return Ok(response),
        401 | 403 | 404 => "Check the model's name. A private or gated one needs HF_TOKEN.",
        _ => TRY_AGAIN,
    };
    Err(Error::new(format!("the hub answered {}", response.status())).hint(hint))
}

/// Gives the innermost cause, without the URL, which may hold a password.
fn network_error(error: reqwest::Error) -> Error {
    let mut cause: &dyn std::error::Error = &error.without_url();
    while let Some(inner) = cause.source() {
        cause = inner;
    }
    Error::new(format!("asking the hub: {cause}")).hint(TRY_AGAIN)
}
