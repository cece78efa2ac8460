//! Sixteen writers on one file in one work tree, while a reader looks on.

use std::thread;
use std::time::{Duration, Instant};

use git_discuss::document::Document;

use crate::plan::{assert_settled, choose, objection, seed, size};
use crate::support::vendor::Vendor;
use crate::support::{DOC, PROPOSAL, Scratch};

const WRITERS: usize = 16;

#[test]
fn sixteen_writers_lose_nothing() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    let names: Vec<String> = (0..WRITERS).map(|writer| format!("seat{writer}")).collect();
    scratch.start_personas(&names.iter().map(String::as_str).collect::<Vec<_>>(), PROPOSAL);
    let (rounds, began) = (size(2, 25), Instant::now());

    // Each writer has a participant to itself, so that every command must add exactly one entry.
    let write = |writer: usize, round: usize| {
        let (name, text) = (&names[writer], format!("Writer {writer}, round {round}."));
        vendor.script(name, &[objection(&text)]);
        let commands: [&[&str]; 3] = [
            &["comment", DOC, "-m", &text],
            &["vote", DOC, "changes", "-m", &text],
            &["turn", DOC, &format!("@{name}")],
        ];
        let command = choose(round * WRITERS + writer, "command", &commands);
        scratch.run(command);
        (text.clone(), command[0] == "turn")
    };
    let (written, readings) = thread::scope(|scope| {
        let start =
            |writer| scope.spawn(move || (0..rounds).map(|round| write(writer, round)).collect::<Vec<_>>());
        let writers: Vec<_> = (0..WRITERS).map(start).collect();
        let (mut seen, mut readings) = (Vec::new(), 0);
        while !writers.iter().all(|writer| writer.is_finished()) {
            let document = Document::parse(&scratch.read(DOC)).expect("the file is whole");
            let ids: Vec<_> = document.entries.iter().map(|entry| entry.id).collect();
            assert!(ids.starts_with(&seen), "an entry went away");
            (seen, readings) = (ids, readings + 1);
            thread::sleep(Duration::from_millis(10));
        }
        (writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect::<Vec<_>>(), readings)
    });

    let seconds = began.elapsed().as_secs_f64();
    let turns = written.iter().filter(|(_, is_turn)| *is_turn).count();
    let expected: Vec<String> = written.into_iter().map(|(text, _)| text).collect();
    assert_settled(&scratch, &expected, &format!("seed {}", seed()));
    assert_eq!(vendor.requests().len(), turns);
    println!("{WRITERS} writers in one tree (seed {}), {seconds:.1} s:", seed());
    println!("  {} entries, none lost or doubled; {turns} turns, with one call each", expected.len());
    println!("  the file was whole at each of {readings} readings");
}
