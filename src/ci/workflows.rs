//! Writes the workflow that runs `git discuss ci`.

use super::config::FILES;
use crate::error::{Error, Result};
use crate::forge::{Kind, TOKEN_VARIABLE};
use crate::repo::Repo;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Target {
    Github,
    Gitlab,
    /// Gitea or Forgejo
    Gitea,
}

impl Target {
    pub fn path(self) -> &'static str {
        match self {
            Self::Github => ".github/workflows/discuss.yml",
            Self::Gitlab => ".gitlab/discuss.yml",
            Self::Gitea => ".gitea/workflows/discuss.yml",
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Github => Kind::GitHub,
            Self::Gitlab => Kind::GitLab,
            Self::Gitea => Kind::Gitea,
        }
    }

    fn template(self) -> &'static str {
        match self {
            Self::Github => include_str!("../../templates/ci/github.yml"),
            Self::Gitlab => include_str!("../../templates/ci/gitlab.yml"),
            Self::Gitea => include_str!("../../templates/ci/gitea.yml"),
        }
    }
}

/// Writes the workflow, and returns its path unless it was there already.
/// `source` is where jobs get git-discuss, as `https://HOST/OWNER/REPOSITORY@REF`.
pub fn write(repo: &Repo, target: Target, source: Option<&str>) -> Result<Vec<String>> {
    let workflow =
        source.map_or(Ok(target.template().to_owned()), |source| filled(target.template(), source))?;
    // `uses:` names no host, so GitHub would run whichever of its own repositories has that name.
    let origin = repo.config()?.get("remote.origin.url").unwrap_or_default().to_owned();
    if let Some(source) = source.filter(|source| !source.starts_with("https://github.com/"))
        && target == Target::Github
        && origin.split(['/', '@', ':']).any(|part| matches!(part, "github.com" | "ssh.github.com"))
    {
        return Err(Error::new(format!("a workflow on github.com cannot use the action at {source}"))
            .hint("Mirror that repository on github.com, and name the mirror."));
    }
    let path = target.path();
    let existing = repo.read_if_there(path)?;
    match existing.as_ref().map(|existing| existing.replace("\r\n", "\n")) {
        Some(existing) if existing == workflow => Ok(Vec::new()),
        // The template itself only has its blanks filled in.
        Some(existing) if existing != target.template() => {
            Err(Error::new(format!("{path} exists, with other content")).hint("Delete it to get a new one."))
        }
        _ => {
            repo.replace(&repo.lock()?, path, existing.as_deref(), &workflow).map(|()| vec![path.to_owned()])
        }
    }
}

/// Has new records reviewed where a team keeps some, and has no settings yet. Returns the path of those.
pub fn write_settings(repo: &Repo) -> Result<Option<String>> {
    let has_records = repo.markdown_files()?.iter().any(|path| repo.is_record(path));
    if !has_records || FILES.iter().any(|path| repo.exists(path)) {
        return Ok(None);
    }
    let settings = "# Each decision record that a pull request adds is reviewed.\nreview_records: true\n";
    repo.replace(&repo.lock()?, FILES[0], None, settings)?;
    Ok(Some(FILES[0].to_owned()))
}

fn filled(template: &str, source: &str) -> Result<String> {
    let is_plain = source.chars().all(|c| c.is_ascii_alphanumeric() || "-._/:@".contains(c));
    let parts = || {
        let (place, reference) = source.strip_prefix("https://")?.split_once('@')?;
        let (host, repository) = place.trim_end_matches(".git").split_once('/')?;
        (is_plain && repository.contains('/') && !reference.is_empty())
            .then_some((host, repository, reference))
    };
    let (host, repository, reference) = parts().ok_or_else(|| {
        Error::new(format!("`{source}` does not name a repository and a tag or commit"))
            .hint("Write it as https://HOST/OWNER/REPOSITORY@REF.")
    })?;
    Ok(template
        .replace("__HOST__", host)
        .replace("__OWNER__/git-discuss", repository)
        .replace("__REF__", reference))
}

/// What is left to do by hand.
pub fn next_steps(target: Target, source: Option<&str>) -> Vec<String> {
    let path = target.path();
    let blanks = format!(
        "Say where jobs get git-discuss: run this again with --ci-source, or fill in __OWNER__ and its like in {path}."
    );
    let secrets = match target {
        Target::Github => "Add a model vendor's key, such as ANTHROPIC_API_KEY, as a secret.".to_owned(),
        Target::Gitlab => {
            format!(
                "Add a vendor's key and {TOKEN_VARIABLE} (Developer, scope api) as masked variables that are not protected."
            )
        }
        Target::Gitea => {
            format!("Add a vendor's key and {TOKEN_VARIABLE} (of a bot with admin access) as secrets.")
        }
    };
    let gate = match target {
        Target::Gitlab => {
            format!("Add `include: [{path}]` to .gitlab-ci.yml, and turn on \"Pipelines must succeed\".")
        }
        Target::Gitea => {
            "Require the status `git-discuss` and one approval in the default branch's protection.".to_owned()
        }
        Target::Github => "Require the status `git-discuss` in the default branch's protection.".to_owned(),
    };
    let check = format!("With {TOKEN_VARIABLE} set, `git discuss doctor` then checks the branch's rules.");
    source.is_none().then_some(blanks).into_iter().chain([secrets, gate, check]).collect()
}
