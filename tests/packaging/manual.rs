//! Installing the man pages, and reading them with the real `man`.

use crate::commands;
use crate::support::Scratch;

#[test]
fn it_writes_a_page_for_each_command_beside_the_program() {
    let scratch = Scratch::new();
    let installed = scratch.json(&["manual"]);
    assert_eq!(installed["folder"], scratch.home().join("share/man/man1").to_str().unwrap());
    assert_eq!(installed["pages"], commands().len() + 1);
    for command in commands() {
        let page = scratch.read(&format!("../share/man/man1/git-discuss-{}.1", command.get_name()));
        assert!(page.contains(".SH EXAMPLES"), "{page}");
    }
    scratch.refuses(&["manual", "--dir", "README.md"], "Name a folder of your own");
}

#[test]
#[ignore = "needs man"]
fn gits_help_finds_the_pages() {
    let scratch = Scratch::new();
    assert!(scratch.run(&["manual"]).contains("`git discuss --help` shows them"));
    let overview = scratch.git(&["discuss", "--help"]);
    assert!(
        ["Every day", "overrule", "EXIT STATUS"].iter().all(|part| overview.contains(part)),
        "{overview}"
    );
    for command in commands() {
        let shown = scratch.exec("man", &["--warnings", &format!("git-discuss-{}", command.get_name())], "");
        assert!(shown.stdout.contains(&format!("git discuss {}", command.get_name())), "{shown:?}");
        assert_eq!(shown.stderr, "");
    }
}

#[test]
#[ignore = "needs man"]
fn the_advice_for_a_folder_off_the_man_path_works() {
    let scratch = Scratch::new();
    let said = scratch.run(&["manual", "--dir", "../my pages"]);
    let advice = said.lines().last().unwrap();
    assert!(advice.contains("export MANPATH="), "{said}");
    let shown = scratch.exec("sh", &["-c", &format!("{advice}; git discuss --help && man -w man")], "");
    assert!(shown.code == 0 && shown.stdout.contains("Every day"), "{shown:?}");
}
