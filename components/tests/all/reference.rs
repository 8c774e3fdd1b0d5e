//! Makes `docs/interfaces.md` from the source.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

const PREAMBLE: &str = "\
# Interfaces and ports

The [ports](#ports) of the library's components, and every interface.
The user of an interface calls its commands and handles its events, and the provider
does the reverse. An *optional* function needs no handler. [Components](components.md) shows how to use and wire them.

This page is made from the source by `UPDATE_REFERENCE=1 cargo test -p motenet-components --test all reference`.
";

const PORTS: &str = "
## Ports

For a configuration that `is` a signature, the table has the ports that lead to a part. Its others need no wire.

| In | Component | Provides | Uses |
|---|---|---|---|
";

/// The paths whose components only the platform and the library wire.
const PLUMBING: [&str; 3] = ["net/", "elections/lease/tree.rs", "system/peripherals.rs"];
/// The paths whose plain components are for apps to hold.
const PARTS: [&str; 2] = ["system/", "elections/framework/witness.rs"];
/// The folders and files whose interfaces no program can name.
const PRIVATE: [&str; 4] = ["reelection", "router.rs", "keeper.rs", "lease"];
/// The file among them whose interface is exported.
const EXPORTED: &str = "lease/score.rs";

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

/// The doc comment at the start of some lines, as one paragraph without links.
fn docs(lines: &str) -> String {
    let lines = lines.lines().map_while(|line| line.trim().strip_prefix("///"));
    let words: Vec<_> = lines.flat_map(str::split_whitespace).collect();
    words.join(" ").replace("[`", "`").replace("`]", "`")
}

/// The top-level items of a formatted file.
fn items(source: &str) -> Vec<String> {
    let mut items = vec![String::new()];
    let mut lines = source.lines().peekable();
    while let Some(line) = lines.next() {
        match lines.peek() {
            Some(next) if line.is_empty() && !next.starts_with(' ') => items.push(String::new()),
            _ => *items.last_mut().unwrap() += &format!("{line}\n"),
        }
    }
    items
}

/// The word after `prefix` in an item.
fn name_after<'a>(item: &'a str, prefix: &str) -> Option<&'a str> {
    item.split_once(prefix)?.1.split(|letter: char| !letter.is_alphanumeric()).next()
}

/// A row for each function of an interface.
fn rows(body: &str) -> String {
    let (mut rows, mut rest) = (String::new(), body);
    while let Some((before, after)) = rest.split_once("    #[") {
        let (kind, after) = after.split_once("]\n    fn ").unwrap();
        let (signature, after) = after.split_at(after.find([';', '{']).unwrap());
        let signature = signature.split_whitespace().collect::<Vec<_>>().join(" ");
        let signature = signature.replace("( ", "(").replace(", )", ")");
        let optional = if after.starts_with('{') { ", optional" } else { "" };
        let about = docs(before.find("///").map_or("", |start| &before[start..]));
        writeln!(rows, "| {kind}{optional} | `{signature}` | {about} |").unwrap();
        rest = after;
    }
    rows
}

/// The ports in each `role(..)` of a heading, as `name: Interface`.
fn ports(heading: &str, role: &str) -> Vec<String> {
    let opening = format!("{role}(");
    let lists = heading.split(&opening).skip(1).map(|rest| rest.split_once(')').unwrap().0);
    let ports = lists.flat_map(|list| list.split(',')).map(str::trim);
    ports.filter(|port| !port.is_empty()).map(String::from).collect()
}

/// The type's name and parameters at the start of a declaration.
fn title(declaration: &str) -> &str {
    let ends = [" is ", " provides(", " uses(", " {", " =", ";", "\n"];
    &declaration[..ends.iter().filter_map(|end| declaration.find(end)).min().unwrap()]
}

/// A row for each signature, each configuration and each component that an app may hold.
fn table_of_ports(root: &Path) -> String {
    let mut found = Vec::new();
    for path in sources(root) {
        let path_within = path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
        if !PLUMBING.iter().any(|start| path_within.starts_with(start)) {
            let source = fs::read_to_string(&path).unwrap();
            found.extend(items(&source).into_iter().map(|item| (path_within.clone(), item)));
        }
    }
    let signature = |name: &str| {
        let is_it = |item: &&String| name_after(item, "\npub struct ") == Some(name);
        found.iter().map(|(_, item)| item).filter(|item| item.contains("#[signature(")).find(is_it)
    };
    let mut rows = Vec::new();
    for (path, item) in &found {
        let after = |start| item.split_once(start).map(|(_, rest)| rest);
        let (name, heading, wires) = if item.starts_with("configuration! {") {
            let Some(declaration) = after("pub struct ") else { continue };
            let (heading, wires) = declaration.split_once('{').unwrap();
            match name_after(heading, " is ") {
                Some(is) => {
                    let name = format!("`{}` is `{is}`", title(heading));
                    (name, signature(is).unwrap().as_str(), Some(wires))
                }
                None => (format!("`{}`", title(heading)), heading, None),
            }
        } else if item.contains("#[signature(") {
            let Some(declaration) = after("\npub struct ") else { continue };
            (format!("The signature `{}`", title(declaration)), item.as_str(), None)
        } else if item.contains("#[component(") && PARTS.iter().any(|start| path.starts_with(start))
        {
            let line = after("\nimpl").unwrap().split_once(" {").unwrap().0;
            let name = format!("`{}`", line.rsplit_once(' ').unwrap().1);
            (name, item.split_once("\nimpl").unwrap().0, None)
        } else {
            continue;
        };
        // Of a signature's ports, only those matter that lead to a part.
        let is_wired = |port: &String| {
            let name = port.split_once(':').unwrap().0;
            let is_in = |wires: &str| {
                wires.split("self.").skip(1).any(|rest| name_after(rest, "") == Some(name))
            };
            wires.is_none_or(|wires| wires.contains(".. -> self;") || is_in(wires))
        };
        let [provides, uses] = ["provides", "uses"].map(|role| {
            let ports = ports(heading, role).into_iter().filter(is_wired);
            ports.map(|port| format!("`{port}`")).collect::<Vec<_>>().join(", ")
        });
        let aliases = found.iter().filter_map(|(_, other)| {
            let (alias, meaning) =
                other.split_once("\npub type ")?.1.split_once(';')?.0.rsplit_once(" = ")?;
            (name_after(meaning, "") == name_after(&name, "`")).then(|| name_after(alias, ""))?
        });
        let mut aliases: Vec<_> = aliases.map(|alias| format!(", `{alias}`")).collect();
        aliases.sort();
        let module = match path.split('/').next().unwrap() {
            "system" => "prelude",
            _ if path.starts_with("services/samples") => "services::samples",
            _ if name.contains("ScoredLeaseC") => "elections::lease",
            folder => folder,
        };
        let aliases = aliases.concat().replacen(", ", ", and so ", 1);
        rows.push(format!("| `{module}` | {name}{aliases} | {provides} | {uses} |\n"));
    }
    rows.sort();
    format!("{PORTS}{}", rows.concat())
}

fn reference() -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sections = Vec::new();
    let is_public = |path: &PathBuf| {
        let mut parts = path.strip_prefix(&root).unwrap().iter();
        path.ends_with(EXPORTED) || !parts.any(|part| PRIVATE.iter().any(|name| part == *name))
    };
    for path in sources(&root).into_iter().filter(is_public) {
        let module = path.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap();
        let module = if module == "interfaces" { "prelude" } else { module };
        let items = items(&fs::read_to_string(&path).unwrap());
        for item in &items {
            let Some((_, declaration)) = item.split_once("]\npub trait ") else { continue };
            if !item.contains("#[interface") {
                continue;
            }
            let Some((title, body)) = declaration.split_once(" {\n") else { continue };
            let (name, rows) = (name_after(item, "\npub trait ").unwrap(), rows(body));
            let module = if name == "RadioControl" { "prelude" } else { module };
            let mut text = format!("\n## {name}\n\n`{title}`, in `{module}`. {}\n\n", docs(item));
            write!(text, "| Kind | Function | Meaning |\n|---|---|---|\n{rows}").unwrap();
            // The types of the same file that its functions take or return.
            for other in &items {
                let name = name_after(other, "\npub struct ").or(name_after(other, "\npub enum "));
                if name.is_some_and(|name| {
                    [": ", "-> ", "<"]
                        .iter()
                        .any(|before| rows.contains(&format!("{before}{name}")))
                }) {
                    let lines: Vec<_> =
                        other.lines().filter(|line| !line.trim().starts_with("#[")).collect();
                    write!(text, "\n```rust\n{}\n```\n", lines.join("\n")).unwrap();
                }
            }
            sections.push((name.to_owned(), text));
        }
    }
    sections.sort();
    let links: Vec<_> =
        sections.iter().map(|(name, _)| format!("[{name}](#{})", name.to_lowercase())).collect();
    let texts: String = sections.into_iter().map(|(_, text)| text).collect();
    format!("{PREAMBLE}\n{}\n{}{texts}", links.join(" ·\n"), table_of_ports(&root))
}

#[test]
fn the_reference_is_that_of_the_source() {
    let (path, made) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/interfaces.md"), reference());
    assert!(made.contains("| event | `fired()` |") && made.contains("pub margin: i8"));
    let lease = made.lines().find(|line| line.contains("| `LeaseC` is `Election`")).unwrap();
    assert!(lease.contains("`packets: Packets`") && !lease.contains("`link: Link`"), "{lease}");
    if env::var_os("UPDATE_REFERENCE").is_some() {
        fs::write(&path, &made).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap() == made;
    assert!(is_current, "docs/interfaces.md is out of date: run this test with UPDATE_REFERENCE=1");
}
