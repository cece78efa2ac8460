//! The terminal is given back, and no program is left running, however the interface ends.

use std::sync::Arc;

use git_discuss::repo::Repo;
use git_discuss::store::Store;
use git_discuss::tui::{self, App};

use crate::bench::reviewed;
use crate::support::{Scratch, wait_until};
use crate::tmux::Tmux;

#[test]
fn without_a_terminal_it_says_so() {
    let scratch = reviewed();
    scratch.refuses(&["ui"], "needs a terminal");
    scratch.refuses(&["ui", "nowhere"], "no such markdown file");
}

/// Starts `command` between two records of the terminal's modes.
fn enter(tmux: &Tmux<'_>, command: &str) {
    tmux.send(&format!("stty -g >../before; {command}; code=$?; stty -g >../after; echo ended with $code."));
    tmux.showing("Smallest thing");
}

#[track_caller]
fn assert_restored(scratch: &Scratch, tmux: &Tmux<'_>, code: i32) -> String {
    let screen = tmux.showing(&format!("ended with {code}."));
    assert_eq!(scratch.read("../before"), scratch.read("../after"));
    assert_eq!(tmux.run(&["display", "-p", "#{alternate_on} #{cursor_flag}"]).trim(), "0 1");
    // With bracketed paste still on, the shell would echo the brackets.
    tmux.run(&["set-buffer", "pasted", ";", "paste-buffer", "-p"]);
    assert!(!tmux.showing("pasted").contains("200~"));
    screen
}

/// Asks a program that never answers. Returns the ids of the interface and of the program's child.
fn hang(scratch: &Scratch, tmux: &Tmux<'_>) -> (String, String) {
    scratch.program_running("ann", "sleep 600 & echo $PPID $! >~/id && mv ~/id ~/ids; wait");
    enter(tmux, "git discuss ui");
    tmux.send("@ann");
    wait_until("the program runs", || scratch.home().join("ids").exists());
    let ids = scratch.read("../ids");
    ids.trim().split_once(' ').map(|(ui, child)| (ui.to_owned(), child.to_owned())).unwrap()
}

#[track_caller]
fn assert_ends(scratch: &Scratch, id: &str) {
    let state = || scratch.exec("ps", &["-o", "stat=", "-p", id], "").stdout;
    wait_until("the process ends", || state().trim().chars().next().is_none_or(|state| state == 'Z'));
}

#[test]
#[ignore = "needs tmux"]
fn quitting_or_a_signal_restores_it_and_ends_the_programs() {
    for (signal, code) in [("", 0), ("TERM", 130), ("HUP", 130), ("INT", 130)] {
        let scratch = reviewed();
        let tmux = Tmux::start(&scratch, 80, 24);
        let (ui, child) = hang(&scratch, &tmux);
        if signal.is_empty() {
            tmux.send("/quit");
        } else {
            tmux.run(&["send-keys", "-l", "Half a thought"]);
            tmux.showing("Half a thought");
            scratch.exec("sh", &["-c", &format!("kill -{signal} {ui}")], "");
        }
        let screen = assert_restored(&scratch, &tmux, code);
        assert_eq!(screen.contains("Not sent: Half a thought"), !signal.is_empty());
        assert_ends(&scratch, &child);
    }
}

#[test]
#[ignore = "needs tmux"]
fn closing_the_terminal_ends_it_and_the_programs() {
    let scratch = reviewed();
    let (ui, child) = hang(&scratch, &Tmux::start(&scratch, 80, 24));
    assert_ends(&scratch, &ui);
    assert_ends(&scratch, &child);
}

#[test]
#[ignore = "needs tmux"]
fn a_panic_restores_it() {
    // In tmux this same test is the program, and a command's thread panics.
    if std::env::var_os("IS_PANICKING_CHILD").is_some() {
        let open = || {
            assert!(!std::path::Path::new("../fault").exists(), "a planted fault");
            Repo::discover().map(Store::new)
        };
        return tui::run(&mut App::new(Arc::new(open), Default::default(), None, true), &Default::default())
            .unwrap();
    }
    let scratch = reviewed();
    let tmux = Tmux::start(&scratch, 120, 60);
    let test = shell_words::quote(std::env::current_exe().unwrap().to_str().unwrap()).into_owned();
    enter(&tmux, &format!("IS_PANICKING_CHILD=1 {test} --ignored --nocapture a_panic_restores_it"));
    scratch.write("../fault", "");
    tmux.send("A comment");
    assert!(assert_restored(&scratch, &tmux, 101).contains("a planted fault"));
}

#[test]
#[ignore = "needs tmux"]
fn it_follows_a_resize_repaints_and_takes_a_paste_whole() {
    let scratch = reviewed();
    let tmux = Tmux::start(&scratch, 80, 24);
    enter(&tmux, "NO_COLOR=1 git discuss ui");
    tmux.run(&["resize-window", "-x", "12", "-y", "3"]);
    tmux.showing("Too small");
    tmux.run(&["resize-window", "-x", "150", "-y", "40"]);
    tmux.showing("Open concerns");
    tmux.press("C-l");
    tmux.run(&["set-buffer", "Two lines,\n/quit 宽", ";", "paste-buffer", "-p"]);
    tmux.showing("/quit 宽");
    assert!(!tmux.run(&["capture-pane", "-p", "-e"]).contains("\x1b[38;"));
    tmux.press("Enter");
    tmux.press("C-c");
    assert_restored(&scratch, &tmux, 0);
    assert_eq!(scratch.bodies()[3..], ["Two lines,\n/quit 宽"]);
}
