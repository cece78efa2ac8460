//! What a model's name says about its maker and its age.

/// `(6, 2)` for `gpt-6.2-sol`, `(4, 0)` for `gpt-4o`, and none for `gpt-oss`.
pub fn gpt_version(name: &str) -> Option<(u32, u32)> {
    let number = name.strip_prefix("gpt-")?.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    let (major, minor) = number.split_once('.').unwrap_or((number, "0"));
    Some((major.parse().ok()?, minor.parse().ok()?))
}

/// `(4, 5)` for `claude-haiku-4-5-20251001` and for a reseller's `anthropic/claude-haiku-4.5`.
pub fn claude_version(name: &str) -> Option<(u32, u32)> {
    let (_, rest) = name.split_once("claude-")?;
    // A larger number is a date.
    let mut numbers =
        rest.split(['-', '.', ':', '@']).filter_map(|part| part.parse().ok()).filter(|n| *n < 100);
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}
