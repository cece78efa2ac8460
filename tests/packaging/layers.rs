//! The source keeps to the shape that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

/// From the top down. A folder may use those that come after it.
const FOLDERS: [&str; 18] = [
    "cli",
    "tui",
    "web",
    "site",
    "mcp",
    "ci",
    "actions",
    "panel",
    "archive",
    "store",
    "catalog",
    "forge",
    "providers",
    "repo",
    "rules",
    "document",
    "text",
    "error",
];

type Module = Vec<String>;

/// Each module's text, without its comments and its tests.
fn modules() -> BTreeMap<Module, String> {
    fn collect(path: &Path, name: &[String], found: &mut BTreeMap<Module, String>) {
        if path.is_file() {
            let text = std::fs::read_to_string(path).unwrap();
            let code = text.split("#[cfg(test)]").next().unwrap().lines();
            let code: Vec<&str> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
            found.insert(name.iter().filter(|part| *part != "mod").cloned().collect(), code.join("\n"));
        }
        for child in std::fs::read_dir(path).into_iter().flatten().map(|child| child.unwrap().path()) {
            collect(
                &child,
                &[name, &[child.file_stem().unwrap().to_str().unwrap().to_owned()]].concat(),
                found,
            );
        }
    }
    let mut found = BTreeMap::new();
    collect(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut found);
    found.retain(|name, _| !["lib", "main"].contains(&name[0].as_str()));
    found
}

/// For each module, the others that it names by a path.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let modules = modules();
    let path = Regex::new(r"\b((?:\w+::)+)(\w+|\{[^}]*\})").unwrap();
    let named_by = |(name, text): (&Module, &String)| {
        let mut named = BTreeSet::new();
        for found in path.captures_iter(text) {
            for last in found[2].trim_matches(['{', '}']).split(',') {
                let mut target = name.clone();
                for part in format!("{}{}", &found[1], last.trim()).split("::") {
                    match part {
                        "crate" => target.clear(),
                        "super" => drop(target.pop()),
                        part => target.push(part.to_owned()),
                    }
                }
                let module =
                    (1..=target.len()).rev().map(|end| &target[..end]).find(|at| modules.contains_key(*at));
                named.extend(module.filter(|module| *module != name).map(<[_]>::to_vec));
            }
        }
        (name.clone(), named)
    };
    modules.iter().map(named_by).collect()
}

#[test]
fn each_folder_uses_only_those_below_it() {
    let place = |module: &Module| FOLDERS.iter().position(|folder| *folder == module[0]).unwrap();
    for (module, used) in imports() {
        let above: Vec<_> = used.iter().filter(|used| place(used) < place(&module)).collect();
        assert!(above.is_empty(), "{module:?} uses {above:?}");
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut left = imports();
    // Whatever imports nothing that is left, or is imported by nothing that is left, is in no circle.
    while let Some(outside) = left.iter().find_map(|(module, used)| {
        let is_outside = !used.iter().any(|used| left.contains_key(used))
            || !left.values().any(|used| used.contains(module));
        is_outside.then(|| module.clone())
    }) {
        left.remove(&outside);
    }
    assert!(left.is_empty(), "in a circle: {:?}", left.keys().map(|name| name.join("/")).collect::<Vec<_>>());
}

#[test]
fn each_part_keeps_to_what_it_owns() {
    for (module, text) in modules() {
        let never: &[&str] = match module[0].as_str() {
            "repo" => continue,
            "store" => &["providers::", "Persona"],
            "panel" | "archive" => &["Writer", "Draft", ".lock()?"],
            _ => &[],
        };
        for word in never.iter().chain(&["Command::new(\"git\")"]) {
            assert!(!text.contains(word), "{module:?} has `{word}`");
        }
    }
}
