//! Eight clones that run turns and push them at once.

use std::sync::Barrier;
use std::thread;
use std::time::Instant;

use crate::plan::{assert_settled, objection, size};
use crate::support::vendor::Vendor;
use crate::support::{BINARY, DOC, PROPOSAL, Scratch};

const CLONES: usize = 8;

#[test]
fn eight_clones_push_at_once() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    let names: Vec<String> = (0..CLONES).map(|clone| format!("seat{clone}")).collect();
    scratch.start_personas(&names.iter().map(String::as_str).collect::<Vec<_>>(), PROPOSAL);
    scratch.run(&["init"]);
    scratch.git(&["add", "--all"]);
    scratch.git(&["commit", "-qm", "Name the merge driver", "--allow-empty"]);
    scratch.git(&["clone", "-q", "--bare", ".", "../origin.git"]);
    for (clone, name) in names.iter().enumerate() {
        scratch.git(&["clone", "-q", "../origin.git", &format!("../{name}")]);
        scratch.enter(name);
        // Half have the merge driver, and half have their conflicts mended afterwards.
        if clone % 2 == 0 {
            scratch.run(&["init"]);
        }
    }

    let (rounds, began, start_line) = (size(1, 10), Instant::now(), Barrier::new(CLONES));
    let remark = |name: &str, round: usize| format!("Remark {round} by {name}.");
    let race = |name: &str| {
        start_line.wait();
        for round in 0..rounds {
            vendor.script(name, &[objection(&remark(name, round))]);
            let mut turn = scratch.command(BINARY, &["turn", DOC, &format!("@{name}"), "--push"]);
            let end = turn.current_dir(scratch.home().join(name)).output().unwrap();
            assert!(end.status.success(), "{name}, round {round}: {}", String::from_utf8_lossy(&end.stderr));
        }
    };
    thread::scope(|scope| names.iter().for_each(|name| drop(scope.spawn(|| race(name)))));
    let seconds = began.elapsed().as_secs_f64();

    let expected: Vec<String> =
        names.iter().flat_map(|name| (0..rounds).map(|round| remark(name, round))).collect();
    for name in &names {
        scratch.enter(name);
        scratch.git(&["pull", "-q", "--ff-only"]);
        assert_settled(&scratch, &expected, name);
    }
    assert_eq!(vendor.requests().len(), expected.len());
    println!("{CLONES} clones pushing at once, {seconds:.1} s:");
    println!("  {} turns with one call each, and every entry once in every clone", expected.len());
    println!("  {} merges", scratch.git(&["rev-list", "--count", "--merges", "HEAD"]));
}
