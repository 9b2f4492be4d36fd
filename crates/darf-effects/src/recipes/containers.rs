//! Dockerfiles and Compose files, followed as the commands that would do the same.

use super::outline::{indentation, scalars};
use crate::analyser::Context;
use crate::run::Run;
use crate::shell::quoted;
use crate::{ANY, Location, Site, Via, listed};

const TELLING: &str = "RUN CMD ENTRYPOINT ADD :// curl wget image command entrypoint privileged pid \
    cap_add security_opt devices network_mode volumes .sock ~ HOME .. /:";

/// The keys of a service that are options of `docker run`.
const OPTIONS: [(&str, &str); 10] = [
    ("volumes", "--volume"),
    ("environment", "--env"),
    ("env_file", "--env-file"),
    ("privileged", "--privileged"),
    ("pid", "--pid"),
    ("userns_mode", "--userns"),
    ("network_mode", "--network"),
    ("cap_add", "--cap-add"),
    ("security_opt", "--security-opt"),
    ("devices", "--device"),
];

fn is_dockerfile(name: &str) -> bool {
    name.to_ascii_lowercase().split('.').any(|part| listed("dockerfile containerfile", part))
}

fn is_compose_file(name: &str) -> bool {
    name.contains("compose") && (name.ends_with(".yml") || name.ends_with(".yaml"))
}

pub(super) fn is_telling(name: &str, text: &str) -> bool {
    (is_dockerfile(name) || is_compose_file(name))
        && TELLING.split(' ').any(|word| text.contains(word))
}

pub(super) fn follow(run: &mut Run<'_, '_>, name: &str, text: &str) {
    if is_compose_file(name) {
        let lines: Vec<_> = text.lines().collect();
        let top = entries(&lines);
        let services = top.iter().filter(|entry| entry.key == "services");
        for service in services.flat_map(|services| entries(services.below)) {
            run.shell(&run_line(&service).into(), &[], run.child(Via::Code));
        }
    } else if is_dockerfile(name) {
        let (site, cwd) =
            (Site::Container(name.into()), Location { path: ANY.into(), ..Location::default() });
        let context = Context { site, cwd, ..run.child(Via::Code) };
        for step in steps(text) {
            run.shell(&step.into(), &[], context.clone());
        }
    }
}

/// The shell code of each instruction that runs or downloads something.
fn steps(dockerfile: &str) -> Vec<String> {
    let code: Vec<_> =
        dockerfile.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
    let joined = code.join("\n").replace("\\\n", " ");
    let (mut lines, mut steps) = (joined.lines(), Vec::new());
    while let Some(line) = lines.next() {
        let (instruction, mut rest) = line.trim().split_once([' ', '\t']).unwrap_or_default();
        while let Some((_, after)) =
            rest.trim_start().strip_prefix("--").and_then(|rest| rest.split_once(' '))
        {
            rest = after;
        }
        match instruction.to_ascii_uppercase().as_str() {
            "RUN" if let Some(mark) = rest.trim().strip_prefix("<<") => {
                let end = mark.trim_matches(['-', '"', '\'']).split(' ').next();
                let body = lines.by_ref().take_while(|line| Some(line.trim()) != end);
                steps.push(body.collect::<Vec<_>>().join("\n"));
            }
            "RUN" | "CMD" | "ENTRYPOINT" => {
                steps.push(match serde_json::from_str::<Vec<String>>(rest) {
                    Ok(words) => words.iter().map(|word| quoted(word) + " ").collect(),
                    Err(_) => rest.to_owned(),
                })
            }
            "ADD" if rest.contains("://") => {
                let (url, target) = rest.trim().split_once(' ').unwrap_or_default();
                let name = url.rsplit('/').next().filter(|_| target.ends_with(['/', '.']));
                steps.push(format!(
                    "curl {} -o {target}{}",
                    quoted(url),
                    name.map_or(String::new(), |name| format!("/{name}"))
                ));
            }
            _ => {}
        }
    }
    steps
}

/// A key of a YAML mapping, or an item of a list, which has no key.
struct Entry<'l> {
    key: &'l str,
    value: &'l str,
    below: &'l [&'l str],
}

fn entries<'l>(mut lines: &'l [&'l str]) -> Vec<Entry<'l>> {
    let is_blank = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let is_item = |line: &str| line.trim_start().starts_with("- ");
    let mut entries = Vec::new();
    while let Some((first, rest)) = lines.split_first() {
        // A list may stand as deep as its key.
        let is_below = |line: &&&str| {
            let depth = indentation(line) + usize::from(is_item(line) && !is_item(first));
            !is_blank(first) && (is_blank(line) || depth > indentation(first))
        };
        let below;
        (below, lines) = rest.split_at(rest.iter().take_while(is_below).count());
        let text = first.split(" #").next().unwrap_or_default().trim();
        let pair = text.strip_prefix("- ").map(|item| ("", item)).or_else(|| text.split_once(':'));
        let pair = pair.filter(|_| !is_blank(first));
        entries.extend(pair.map(|(key, value)| Entry { key, value: value.trim(), below }));
    }
    entries
}

impl Entry<'_> {
    /// Its value, or its items. A mapping gives `key=value`, and a mount in the long form its source.
    fn values(&self) -> Vec<String> {
        if !self.value.is_empty() {
            return self.own_values();
        }
        let items = entries(self.below).into_iter().flat_map(|item| {
            let mut lines = std::iter::once(&item.value).chain(item.below);
            match lines.find_map(|line| line.trim().strip_prefix("source: ")) {
                Some(source) => scalars(source).into_iter().map(|path| path + ":/mount").collect(),
                None if item.key.is_empty() => item.own_values(),
                None => scalars(item.value)
                    .iter()
                    .map(|value| format!("{}={value}", item.key))
                    .collect(),
            }
        });
        items.collect()
    }

    fn own_values(&self) -> Vec<String> {
        if !self.value.starts_with(['|', '>']) {
            return scalars(self.value);
        }
        let lines: Vec<_> = self.below.iter().map(|line| line.trim()).collect();
        vec![lines.join(if self.value.starts_with('|') { "\n" } else { " " })]
    }
}

/// The `docker run` that starts a service.
fn run_line(service: &Entry<'_>) -> String {
    let keys = entries(service.below);
    let values = |key: &'static str| {
        keys.iter().filter(move |entry| entry.key == key).flat_map(Entry::values)
    };
    let mut line = String::from("docker run");
    for (key, option) in OPTIONS {
        for value in values(key) {
            // Compose fills in variables as the shell does.
            let value =
                value.strip_prefix('~').map_or(value.clone(), |rest| format!("$HOME{rest}"));
            line += &format!(" {option}=\"{}\"", value.replace(['"', '`', '\\', '('], ""));
        }
    }
    line += &format!(" {}", quoted(&values("image").next().unwrap_or_else(|| service.key.into())));
    for key in ["entrypoint", "command"] {
        let words: Vec<_> = values(key).map(|word| word.replace("$$", "$")).collect();
        let follows_shell = line.ends_with("'-c'");
        match words.as_slice() {
            [code] if code.contains(' ') && !follows_shell => {
                line += &format!(" sh -c {}", quoted(code))
            }
            words => line.extend(words.iter().map(|word| format!(" {}", quoted(word)))),
        }
    }
    line
}
