//! The comments that hold the tool's own facts. MDX has no HTML comments, so it gets its own.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Syntax {
    #[default]
    Markdown,
    Mdx,
}

impl Syntax {
    pub const ALL: [Self; 2] = [Self::Markdown, Self::Mdx];

    pub fn of_path(path: &str) -> Self {
        let is_mdx = path.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("mdx"));
        if is_mdx { Self::Mdx } else { Self::Markdown }
    }

    /// What opens and what closes a comment.
    pub fn signs(self) -> [&'static str; 2] {
        match self {
            Self::Markdown => ["<!--", "-->"],
            Self::Mdx => ["{/*", "*/}"],
        }
    }

    pub fn comment(self, inside: &str) -> String {
        let [open, close] = self.signs();
        [open, inside, close].join(" ")
    }

    /// The syntax of the comment that this line starts with, and what follows its opening.
    pub fn opening(line: &str) -> Option<(Self, &str)> {
        Self::ALL
            .into_iter()
            .find_map(|syntax| Some((syntax, line.strip_prefix(syntax.signs()[0])?.strip_prefix(' ')?)))
    }

    /// What a line holds that is one whole comment.
    pub fn inside(line: &str) -> Option<&str> {
        let (syntax, rest) = Self::opening(line)?;
        Some(rest.trim_end().strip_suffix(syntax.signs()[1])?.trim_end())
    }
}
