//! The layout of `src`: each module uses only those above it, and no files import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// For each file or folder, those beside it that it imports from.
type Imports = BTreeMap<PathBuf, BTreeSet<PathBuf>>;

/// The roots of the library and of the command.
const CRATES: [&str; 2] = ["src", "src/bin/polydisc"];

/// The code of a module, without its comments and tests.
fn code(module: &Path) -> String {
    let files = ["mod.rs", "lib.rs", "main.rs"].map(|file| module.join(file));
    let mut files = files.into_iter().chain([module.with_extension("rs")]);
    let text = files.find_map(|file| fs::read_to_string(file).ok()).unwrap_or_default();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines.filter(|line| !line.trim_start().starts_with("//")).map(|line| format!("{line}\n")).collect()
}

/// The modules that a module declares, in order.
fn children(module: &Path) -> Vec<String> {
    let name = |line: &str| Some(line.strip_suffix(';')?.split_once("mod ")?.1.to_owned());
    code(module).lines().filter_map(name).filter(|name| name != "tests").collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}

/// The child of a folder that has this name, or from which the folder imports it.
fn owner(folder: &Path, name: &str) -> Option<String> {
    let code = code(folder);
    let exports = |child: &String| {
        let mut lists = code.split("use ").filter_map(|rest| rest.split_once(';')?.0.split_once("::"));
        lists.any(|(from, list)| match list {
            "*" => from == child && owner(&folder.join(child), name).is_some(),
            _ => from == child && words(list).any(|word| word == name),
        })
    };
    children(folder).into_iter().find(|child| child == name || exports(child))
}

/// Adds the imports of a module and of all within it. Each counts in the folder where the two paths part.
fn collect(root: &Path, module: &Path, pattern: &Regex, imports: &mut Imports) {
    for found in pattern.captures_iter(&code(module)) {
        let mut start = module.to_owned();
        for step in found[1].split_terminator("::") {
            match step {
                "crate" => start = root.into(),
                "super" => drop(start.pop()),
                _ => start.push(step),
            }
        }
        for item in found[2].split(',').filter_map(|item| words(item).find(|word| !word.is_empty())) {
            let target = start.join(item);
            let Some(own) = module.ancestors().take_while(|own| !target.starts_with(own)).last() else {
                continue;
            };
            let folder = own.parent().unwrap();
            let name = target.iter().nth(folder.iter().count()).and_then(|name| name.to_str());
            let other = name.and_then(|name| owner(folder, name)).map(|child| folder.join(child));
            imports.entry(own.into()).or_default().extend(other.filter(|other| other != own));
        }
    }
    children(module).iter().for_each(|child| collect(root, &module.join(child), pattern, imports));
}

fn imports() -> Imports {
    let pattern = Regex::new(r"\b((?:crate|super)::(?:\w+::)*)(\w+|\{[^}]*\})").unwrap();
    let mut imports = Imports::new();
    CRATES.map(Path::new).iter().for_each(|root| collect(root, root, &pattern, &mut imports));
    assert!(imports[Path::new("src/optimise")].contains(Path::new("src/objective")));
    imports
}

#[test]
fn each_module_uses_only_those_declared_before_it() {
    let imports = imports();
    for root in CRATES.map(Path::new) {
        let order = Vec::from_iter(children(root).iter().map(|child| root.join(child)));
        for (place, module) in order.iter().enumerate() {
            for used in imports.get(module).into_iter().flatten() {
                assert!(order[..place].contains(used), "{module:?} uses {used:?}, which comes after it");
            }
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let imports = imports();
    let is_in_a_circle = |start: &&PathBuf| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![*start]);
        while let Some(module) = pending.pop() {
            pending.extend(imports.get(module).into_iter().flatten().filter(|used| seen.insert(*used)));
        }
        seen.contains(start)
    };
    let tangled = Vec::from_iter(imports.keys().filter(is_in_a_circle));
    assert!(tangled.is_empty(), "these import each other: {tangled:#?}");
}
