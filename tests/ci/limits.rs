//! A job that dies halfway, and a pull request with very much in it.

use serde_json::{Value, json};

use crate::support::desk::succeed;
use crate::support::mock::Host;
use crate::support::pull::Pull;
use crate::support::{FILE, PROPOSAL, discussion, objection};

/// Runs jobs that lose the forge after more and more writes, until one gets through.
fn die_at_each_write(pull: &Pull) {
    for writes in 1.. {
        pull.forge().writes_left = Some(1 + writes / 2);
        if pull.job_for("issue_comment").output().unwrap().status.success() {
            pull.forge().writes_left = None;
            return;
        }
        assert!(writes < 50, "it never gets through");
    }
}

#[test]
fn a_job_that_dies_halfway_posts_nothing_twice() {
    for host in [Host::GitHub, Host::GitLab] {
        let pull = Pull::on(host, &[]);
        pull.prints("security", &objection());
        pull.write(FILE, &discussion(PROPOSAL));
        pull.push();
        die_at_each_write(&pull);
        assert_eq!(pull.calls(), 3);
        let (blocker, minor) = (pull.conversation("One tenant"), pull.conversation("Memory grows"));
        pull.replies("security", "CHANGES", "It stands.");
        pull.forge().reply("author", blocker, "Does it?");
        pull.forge().reply("writer", minor, "/resolve --as wrong It is bounded");
        pull.say("writer", "/help");
        die_at_each_write(&pull);
        let texts = pull.forge().own_texts();
        for words in [
            "concerns in this review",
            "Two tenants ask",
            "**security** (program):",
            "Settled as wrong",
            "start a comment with",
        ] {
            assert_eq!(texts.iter().filter(|text| text.contains(words)).count(), 1, "{words}: {texts:#?}");
        }
        pull.summary();
    }
}

#[test]
fn a_hundred_concerns_and_five_hundred_comments_keep_the_limits() {
    for (host, most_requests) in [(Host::GitHub, 22), (Host::GitLab, 20)] {
        let pull = Pull::on(host, &[]);
        pull.forge().page_size = 100;
        let text: String = (0..100).map(|number| format!("Claim{number} holds.\n\n")).collect();
        let concern = |number| {
            let text = format!("Problem {number} is {}", "very #1 ".repeat(100));
            json!({ "text": text, "quote": format!("Claim{number} holds"), "detail": "Long. ".repeat(300) })
        };
        pull.prints(
            "security",
            &json!({ "vote": "CHANGES", "concerns": (0..100).map(concern).collect::<Value>() }),
        );
        pull.write(FILE, &discussion(text.trim()));
        pull.push();
        let job = || {
            let (requests, writes) = {
                let forge = pull.forge();
                (forge.requests, forge.writes)
            };
            succeed(&mut pull.job_for("issue_comment"));
            let forge = pull.forge();
            (forge.requests - requests, forge.writes - writes)
        };
        job();
        let firsts: Vec<u64> = pull.forge().conversations.iter().map(|on| on.comments[0].id).collect();
        assert_eq!(firsts.len(), 100);

        pull.replies("security", "CHANGES", &"It stands. ".repeat(200));
        for (number, first) in firsts.iter().enumerate() {
            pull.forge().reply("author", *first, "Is it?");
            (0..3).for_each(|again| _ = pull.say("writer", &format!("Remark {number}.{again}")));
            pull.say(format!("visitor-{number}").leak(), "+1");
        }
        // GitHub takes 80 writes a minute.
        assert!(job().1 < 80);
        assert!(pull.forge().own_texts().iter().all(|text| text.chars().count() <= 65_536));
        let refs = pull.remote("for-each-ref");
        let (requests, writes) = job();
        assert!(requests <= most_requests, "{requests}");
        assert_eq!((writes, pull.calls(), pull.remote("for-each-ref")), (0, 4, refs));
    }
}

#[test]
fn an_outage_at_the_seal_or_at_a_query_costs_no_reply() {
    for (host, word) in [(Host::GitHub, "statuses"), (Host::GitHub, "graphql"), (Host::GitLab, "statuses")] {
        let pull = Pull::on(host, &[]);
        pull.propose();
        pull.forge().outage_at = Some(word);
        pull.run();
        pull.assert_says("3 of 3 READY");
        assert_eq!((pull.calls(), pull.forge().outage_at), (3, None));
    }
}
