//! What the screen shows.

use git_discuss::text::safe::is_control;
use git_discuss::tui::App;
use insta::assert_snapshot;
use ratatui::crossterm::event::KeyCode;
use ratatui::style::Color;

use crate::bench::{Bench, REPLIES, Reply, discussion, opener, reviewed};
use crate::support::{DOC, PROPOSAL, Scratch};

#[test]
fn the_layout_follows_the_size() {
    let scratch = reviewed();
    scratch.commit("docs/queue.md", discussion("# 队列 for e-mail\n", &[]));
    for (width, height) in [(80, 24), (140, 32), (40, 12)] {
        let mut bench = Bench::new(&scratch, width, height);
        assert_snapshot!(format!("{width}x{height}"), bench.showing("Smallest thing"));
    }
}

#[test]
fn help_and_status_cover_the_discussion_until_escape() {
    let scratch = reviewed();
    let mut bench = Bench::new(&scratch, 80, 45);
    let before = bench.showing("Smallest thing");
    bench.send("/help");
    assert_snapshot!("help", bench.screen());
    bench.press(KeyCode::F(2));
    assert_snapshot!("status", bench.screen());
    bench.press(KeyCode::Esc);
    assert_eq!(bench.screen(), before);
}

#[test]
fn an_empty_repository_says_how_to_start_and_keeps_what_is_typed() {
    let scratch = Scratch::new();
    let mut bench = Bench::new(&scratch, 80, 16);
    bench.showing("No discussion yet");
    bench.send("Hello");
    assert_snapshot!("empty", bench.screen());
}

#[test]
fn markdown_is_rendered() {
    let scratch = Scratch::new();
    let text = "# Plan\n\nA *long* paragraph that goes on\nand on, past [the edge](https://example.com/a) of the pane.\n\n\
        1. First, with enough words in it to wrap around\n   - nested\n2. Second\n\n- [x] done\n\n> Quoted\n>\n> twice\n\n\
        ```rust\nfn main() {\n\tbody();\n}\n```\n\n| Option | Cost |\n|---|---|\n| Redis | A server that someone has to run and watch |\n| 内存 | None |\n\n\
        <!-- hidden from a forge -->\n\n---\n\n日本語の文章には空白がないので、どの文字の間でも折り返すことができます。\n";
    scratch.commit(DOC, discussion(text, &[]));
    assert_snapshot!("markdown", Bench::new(&scratch, 46, 44).showing("Option"));
}

#[test]
fn no_control_character_reaches_a_cell() {
    let scratch = Scratch::new();
    let text = "# Ti\x1b[2Jtle\u{202e}\n\nBell\x07 &#27;]0;x &#x202e; \u{9b}31m end\n\n```\n\x1b[31m\n```\n";
    let file = discussion(text, &[("architect", None, "a MARK b")]).replace("MARK", "\x1b]52;c;x\x07");
    scratch.commit("docs/a\x1b[1m.md", file);
    let mut bench = Bench::new(&scratch, 140, 30);
    assert!(bench.showing("31m end").contains("]52;c;x"));
    assert!(!bench.terminal.backend().buffer().content.iter().any(|cell| cell.symbol().contains(is_control)));
}

#[test]
fn without_colour_no_cell_has_one() {
    let scratch = reviewed();
    let mut bench = Bench::new(&scratch, 80, 24);
    let has_colour = |bench: &mut Bench| {
        bench.showing("Smallest thing");
        bench
            .terminal
            .backend()
            .buffer()
            .content
            .iter()
            .any(|cell| (cell.fg, cell.bg) != (Color::Reset, Color::Reset))
    };
    assert!(has_colour(&mut bench));
    bench.app = App::new(opener(&scratch), Default::default(), None, false);
    assert!(!has_colour(&mut bench));
}

#[test]
fn every_size_can_be_drawn() {
    let scratch = Scratch::new();
    let nested = format!(
        "# Deep\n\n{} deep\n\n{}x{}\n\n|a|b|c|d|e|f|\n|-|-|-|-|-|-|\n|1|2|3|4|5|6|\n",
        ">".repeat(5000),
        "*_".repeat(500),
        "_*".repeat(500)
    );
    scratch.commit(DOC, discussion(&nested, &REPLIES));
    let mut bench = Bench::new(&scratch, 80, 24);
    let before = bench.showing("Smallest thing");
    bench.send("/unknown 宽字符 and a line that is longer than the narrow screens");
    for key in [KeyCode::PageUp, KeyCode::F(3), KeyCode::F(3), KeyCode::F(1), KeyCode::F(2), KeyCode::Esc] {
        bench.press(key);
        for (width, height) in [1, 19, 20, 21, 71, 72, 124]
            .into_iter()
            .flat_map(|width| [0, 1, 4, 5, 6, 15, 16].map(|height| (width, height)))
        {
            bench.terminal.backend_mut().resize(width, height);
            bench.screen();
        }
    }
    bench.control('c');
    [KeyCode::Esc, KeyCode::End].into_iter().for_each(|key| bench.press(key));
    bench.terminal.backend_mut().resize(80, 24);
    assert_eq!(bench.screen(), before);
}

#[test]
fn a_long_thread_scrolls_and_keeps_its_place_when_it_grows() {
    let scratch = Scratch::new();
    let bodies: Vec<String> = (0..5000).map(|number| format!("Remark {number}.")).collect();
    let replies: Vec<Reply<'_>> = bodies.iter().map(|body| ("architect", None, body.as_str())).collect();
    scratch.commit(DOC, discussion(PROPOSAL, &replies));
    let mut bench = Bench::new(&scratch, 80, 24);
    let end = bench.showing("Remark 4999.");
    bench.press(KeyCode::PageUp);
    assert!(!bench.screen().contains("Remark 4999."));
    bench.press(KeyCode::PageDown);
    assert_eq!(bench.screen(), end);
    bench.press(KeyCode::Home);
    scratch.run(&["vote", DOC, "reject", "-m", "From elsewhere."]);
    assert!(bench.showing("Tester (person) REJECT").contains("sixty seconds"));
    bench.press(KeyCode::End);
    assert!(bench.screen().contains("From elsewhere."));
}

#[test]
fn a_broken_file_is_listed_and_shown_once_it_is_mended() {
    let scratch = reviewed();
    let sound = scratch.read(DOC);
    scratch.commit(DOC, sound.replace("<!-- discussion t4read -->", ""));
    let mut bench = Bench::new(&scratch, 80, 16);
    assert_snapshot!("broken", bench.showing("error:"));
    scratch.write(DOC, sound + "\nTyped in an editor.\n");
    assert!(!bench.showing("Typed in an editor.").contains("broken"));
}

#[test]
fn discussions_are_stepped_through_and_found() {
    let scratch = reviewed();
    let mut bench = Bench::new(&scratch, 80, 24);
    bench.showing("Discussions 1/1");
    scratch.commit("docs/queue.md", discussion("# Queue\n\nAbout mail.\n", &[]));
    bench.showing("Discussions 1/2");
    bench.control('n');
    bench.showing("About mail.");
    bench.control('o');
    bench.type_text("api CACHE");
    assert!(bench.showing("Smallest thing").contains("Discussions 1/1"));
    bench.press(KeyCode::Esc);
    assert!(bench.showing("About mail.").contains("Discussions 2/2"));
}
