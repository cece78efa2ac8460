//! `init --ci`, the action's installer, and actionlint on every workflow.

use std::fs;
use std::path::Path;

use crate::support::desk::{Desk, printed, succeed};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SOURCE: &str = "https://git.example.com/tools/discuss@v1.2.3";
const GITHUB: &str = ".github/workflows/discuss.yml";
const GITEA: &str = ".gitea/workflows/discuss.yml";

fn desk() -> Desk {
    Desk::new(|home| home.join("unused.git").display().to_string())
}

#[test]
fn a_team_with_records_gets_settings_that_have_new_ones_reviewed() {
    const SETTINGS: &str = ".discuss/ci.yml";
    let desk = desk();
    assert!(!desk.discuss("init --ci github").contains(SETTINGS));
    desk.write("docs/adr/0001-start.md", "# Start\n\nWe keep records.\n");
    desk.git("add docs");
    assert!(desk.discuss("init --ci gitea").contains(SETTINGS));
    assert!(desk.read(SETTINGS).ends_with("\nreview_records: true\n"));
    desk.write(SETTINGS, "budget: 1\n");
    desk.discuss("init --ci gitlab");
    assert_eq!(desk.read(SETTINGS), "budget: 1\n");
}

#[test]
fn the_source_is_the_users_to_give() {
    let desk = desk();
    for (forge, file, source) in [
        ("github", GITHUB, "uses: tools/discuss@v1.2.3"),
        ("gitea", GITEA, "uses: https://git.example.com/tools/discuss@v1.2.3"),
        ("gitlab", ".gitlab/discuss.yml", "--git https://git.example.com/tools/discuss --rev v1.2.3"),
    ] {
        assert!(desk.discuss(&format!("init --ci {forge}")).contains("--ci-source"));
        assert!(desk.read(file).contains("__OWNER__"));
        desk.discuss(&format!("init --ci {forge} --ci-source {SOURCE}"));
        let workflow = desk.read(file);
        assert!(workflow.contains(source) && !workflow.contains("__"), "{workflow}");
        serde_yaml::from_str::<serde_yaml::Mapping>(&workflow).unwrap();
    }
}

#[test]
fn a_changed_workflow_a_link_and_a_bad_source_are_refused() {
    let desk = desk();
    let refusal = |args: &[&str]| printed(&desk.tool().args(["init", "--ci"]).args(args).output().unwrap());
    desk.write(GITHUB, "mine\n");
    assert!(refusal(&["github"]).contains("exists"));
    assert_eq!(desk.read(GITHUB), "mine\n");

    std::os::unix::fs::symlink(desk.path("job"), desk.path("clone/.gitea")).unwrap();
    assert!(refusal(&["gitea"]).contains("symbolic link"));
    assert_eq!(fs::read_dir(desk.path("job")).unwrap().count(), 0);
    assert!(refusal(&["gitlab", "--ci-source", "https://a/b/c@v1; id"]).contains("HOST/OWNER"));
    desk.git("remote set-url origin git@github.com:team/project.git");
    assert!(refusal(&["github", "--ci-source", SOURCE]).contains("cannot use the action"));
}

#[test]
fn the_action_takes_a_release_or_else_asks_for_a_build() {
    let desk = desk();
    desk.script("release/git-discuss", "#!/bin/sh\necho released\n");
    let assets = desk.path("tools/discuss/releases/download/v1");
    fs::create_dir_all(&assets).unwrap();
    let archive = assets.join("git-discuss-x86_64-unknown-linux-gnu.tar.gz");
    succeed(desk.command("tar").arg("-czf").arg(archive).args(["-C", "../release", "git-discuss"]));
    let sums = |command: &str| {
        succeed(desk.command("sh").current_dir(&assets).args(["-c", &format!("{command} >SHA256SUMS")]))
    };
    sums("sha256sum *.tar.gz");
    let download = |reference: &str| {
        fs::write(desk.path("output"), "").unwrap();
        let mut script = desk.command(&format!("{ROOT}/.ci/action-install"));
        script.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64"), ("ACTION_REPOSITORY", "tools/discuss")]);
        script
            .env("ACTION_REF", reference)
            .env("GITHUB_SERVER_URL", format!("file://{}", desk.path("").display()));
        let places = [
            ("RUNNER_TEMP", "job"),
            ("GITHUB_ACTION_PATH", "release"),
            ("GITHUB_PATH", "path"),
            ("GITHUB_OUTPUT", "output"),
        ];
        script.envs(places.map(|(name, place)| (name, desk.path(place)))).arg("download");
        script
    };
    let install = |reference: &str| {
        succeed(&mut download(reference));
        fs::read_to_string(desk.path("output")).unwrap()
    };
    let key = install("main");
    assert!(key.starts_with("cache-key=git-discuss-Linux-X64-") && key == install("main"));
    desk.script("release/src/main.rs", "changed");
    assert_ne!(install("main"), key);

    assert_eq!(install("v1"), "");
    assert_eq!(
        succeed(&mut desk.command(desk.path("job/git-discuss/bin/git-discuss").to_str().unwrap())),
        "released"
    );

    fs::remove_dir_all(desk.path("job/git-discuss")).unwrap();
    sums("sha256sum *.tar.gz | tr 0-9 1-90 | sed 's/x97_75/x86_64/'");
    let refused = download("v1").output().unwrap();
    assert!(!refused.status.success() && printed(&refused).contains("SHA256SUMS"), "{}", printed(&refused));
    assert!(!desk.path("job/git-discuss/bin/git-discuss").exists());
}

#[test]
#[ignore = "needs actionlint and shellcheck: set ACTIONLINT and SHELLCHECK to their paths"]
fn actionlint_passes_every_workflow() {
    let desk = desk();
    desk.discuss(&format!("init --ci github --ci-source {SOURCE}"));
    desk.discuss(&format!("init --ci gitea --ci-source {SOURCE}"));
    // Only Gitea takes an action's full address.
    desk.replace(GITEA, "uses: https://git.example.com/", "uses: ");
    desk.replace(GITEA, "uses: https://github.com/", "uses: ");

    let recipe = fs::read_to_string(format!("{ROOT}/docs/pending.yml")).unwrap();
    // As a local action, action.yml is checked too, with the inputs that the recipe gives it.
    let recipe = recipe.replace("__OWNER__/git-discuss@__REF__", "./action");
    desk.write(".github/workflows/recipe.yml", &recipe);
    desk.write("action/action.yml", &fs::read_to_string(format!("{ROOT}/action.yml")).unwrap());

    let mut actionlint = desk.command(&std::env::var("ACTIONLINT").unwrap());
    actionlint.args([
        "-shellcheck",
        &std::env::var("SHELLCHECK").unwrap(),
        GITHUB,
        GITEA,
        ".github/workflows/recipe.yml",
    ]);
    let own = fs::read_dir(Path::new(ROOT).join(".github/workflows")).into_iter().flatten();
    succeed(actionlint.args(own.map(|file| file.unwrap().path())));
}
