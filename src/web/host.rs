//! The server as the host of the pages.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use crate::document::Document;
use crate::error::Result;
use crate::repo::{Repo, is_markdown};
use crate::site::diagram::{self, Drawing};
use crate::site::{Host, encoded};

/// Each edit of a diagram makes a new one, so they are forgotten from time to time.
const DRAWINGS_KEPT: usize = 500;

/// A large diagram takes seconds, so a thread draws them while the page is read.
pub struct Served {
    drawings: Arc<Mutex<HashMap<String, Drawing>>>,
    drawn: Arc<AtomicUsize>,
    wanted: Sender<String>,
}

impl Served {
    pub fn start() -> Self {
        let (wanted, sources) = mpsc::channel::<String>();
        let served = Self { drawings: Arc::default(), drawn: Arc::default(), wanted };
        let (drawings, drawn) = (served.drawings.clone(), served.drawn.clone());
        std::thread::spawn(move || {
            for source in sources {
                let drawing = diagram::draw(&source);
                drawings.lock().unwrap_or_else(PoisonError::into_inner).insert(source, drawing);
                drawn.fetch_add(1, Ordering::SeqCst);
            }
        });
        served
    }

    /// How many diagrams it has finished.
    pub fn drawn(&self) -> usize {
        self.drawn.load(Ordering::SeqCst)
    }
}

impl Host for Served {
    fn is_live(&self) -> bool {
        true
    }

    fn has_page(&self, repo: &Repo, path: &str) -> bool {
        let is_one = |source: String| repo.is_record(path) || Document::is_discussion(&source);
        is_markdown(path) && repo.read(path).is_ok_and(is_one)
    }

    fn image(&self, path: &str, _: &str, _: &[u8]) -> Result<String> {
        Ok(format!("image?{}", encoded(path)))
    }

    fn diagram(&self, source: &str) -> Drawing {
        let mut drawings = self.drawings.lock().unwrap_or_else(PoisonError::into_inner);
        if drawings.len() > DRAWINGS_KEPT {
            drawings.clear();
        }
        let ask = || self.wanted.send(source.to_owned()).map_or(Drawing::Impossible, |()| Drawing::UnderWay);
        drawings.entry(source.to_owned()).or_insert_with(ask).clone()
    }
}
