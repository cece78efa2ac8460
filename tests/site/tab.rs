//! What a test does in a browser's tab, whichever browser that is.

use serde_json::{Value, json};

use crate::support::wait_until;

/// The browsers resolve this name to 127.0.0.1 by themselves, and no other.
pub const OTHER_HOST: &str = "other.test";

#[derive(Debug, Clone, Copy)]
pub enum Key {
    Tab,
    Enter,
    Space,
    Escape,
}

pub trait Tab {
    fn navigate(&mut self, url: &str);
    /// The value of a JavaScript expression; null if it fails.
    fn evaluate(&mut self, script: &str) -> Value;
    fn press(&mut self, key: Key);
    /// Into whatever has the focus.
    fn type_text(&mut self, text: &str);
    /// Makes the window as narrow as a phone, or as the browser allows.
    fn narrow(&mut self);

    /// Loads the page anew, also where it is shown already.
    fn visit(&mut self, url: &str) {
        self.navigate("about:blank");
        self.expect("location.href", json!("about:blank"));
        self.navigate(url);
        self.expect("location.protocol != 'about:' && document.readyState", json!("complete"));
    }

    /// Waits until the script has this value.
    #[track_caller]
    fn expect(&mut self, script: &str, wanted: Value) {
        wait_until(&format!("{script} is {wanted}"), || self.evaluate(script) == wanted);
    }

    /// Waits until an element that matches shows this text.
    #[track_caller]
    fn expect_text(&mut self, selector: &str, text: &str) {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        let shows = format!("one.checkVisibility() && one.textContent.includes({})", json!(text));
        self.expect(&format!("{all}.some(one => {shows})"), json!(true));
    }

    /// Waits until the element is in sight, and clicks it.
    #[track_caller]
    fn click(&mut self, selector: &str) {
        let one = format!("document.querySelector({})", json!(selector));
        self.expect(&format!("{one}.checkVisibility() && ({one}.click(), true)"), json!(true));
    }

    /// Types over what the search field holds.
    fn search(&mut self, text: &str) {
        self.evaluate("document.getElementById('query').focus(), document.getElementById('query').select()");
        self.type_text(text);
    }

    /// Presses Tab until an element that matches has the focus.
    #[track_caller]
    fn tab_to(&mut self, selector: &str) {
        let is_there = format!("document.activeElement.matches({})", json!(selector));
        let is_reached = (0..60).any(|_| {
            self.press(Key::Tab);
            self.evaluate(&is_there) == true
        });
        assert!(is_reached, "the keyboard does not reach {selector}");
    }
}
