//! Scripts in `package.json`, `composer.json` and `deno.json`.

use serde_json::Value;

use super::{Definitions, is_repeated, workspaces};
use crate::analyser::Loaded;
use crate::run::Run;
use crate::{Activity, Kind, Text, Unknown, Via, code, limits, listed};

/// A manifest and what it declares.
pub(super) struct Manifest {
    pub file: Definitions,
    pub json: Value,
}

impl Manifest {
    pub fn parse(run: &mut Run<'_, '_>, file: Definitions) -> Self {
        let text = file.text.trim_start_matches('\u{FEFF}');
        let json = serde_json::from_str(text).or_else(|_| serde_json::from_str(&plain_json(text)));
        // JavaScript accepts more than this parser: any depth, and halves of a surrogate pair.
        if json.is_err() && text.trim_start().starts_with('{') {
            run.unknown(Unknown::Commands(format!("{} cannot be parsed", file.path)));
        }
        Self { json: json.unwrap_or_default(), file }
    }

    pub fn script_names(&self) -> impl Iterator<Item = &str> {
        self.json
            .get("scripts")
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
            .map(|(name, _)| name.as_str())
    }

    fn script(&self, name: &str) -> Option<&Value> {
        let table = if self.file.path.name().starts_with("deno.") { "tasks" } else { "scripts" };
        self.json.get(table)?.get(name)
    }

    /// Follows a script with those that run before and after it, and says whether it exists.
    pub fn run_with_hooks(&self, run: &mut Run<'_, '_>, name: &str, args: &[Text]) -> bool {
        if self.script(name).is_none() {
            return false;
        }
        let mut own =
            run.analyser.analysis.effects.iter().filter(|effect| effect.command == run.id);
        if !own.any(|effect| matches!(effect.kind, Kind::Develop(_))) {
            run.emit(Kind::Develop(Activity::Run));
        }
        let mut seen = Vec::new();
        self.run_script(run, &format!("pre{name}"), &[], &mut seen);
        self.run_script(run, name, args, &mut seen);
        self.run_script(run, &format!("post{name}"), &[], &mut seen);
        true
    }

    fn run_script(&self, run: &mut Run<'_, '_>, name: &str, args: &[Text], seen: &mut Vec<String>) {
        let Some(script) = self.script(name) else { return };
        if seen.iter().any(|done| done == name) {
            return;
        }
        if seen.len() >= limits::NESTING {
            return run.unknown(Unknown::Commands("too many scripts call each other".into()));
        }
        seen.push(name.to_owned());
        for needed in strings(script.get("dependencies")) {
            self.run_script(run, needed, &[], seen);
        }
        for line in strings(script.get("command").or(Some(script))) {
            // Composer writes `@name` for another script, and `Class::method` for PHP code.
            let is_composer = self.file.path.name() == "composer.json";
            let line = line.strip_prefix('@').filter(|_| is_composer).map_or(line, |reference| {
                let name = reference.split(' ').next().unwrap_or_default();
                self.run_script(run, name, args, seen);
                if listed("php composer", name) { reference } else { "" }
            });
            let calls_php = is_composer && line.contains("::") && !line.contains(' ');
            if !line.is_empty() && !calls_php {
                self.run_line(run, line, args);
            }
        }
    }

    fn run_line(&self, run: &mut Run<'_, '_>, line: &str, args: &[Text]) {
        let mut context = self.file.context(run);
        context.cwd = self.file.folder();
        let code = if args.is_empty() { line.to_owned() } else { format!("{line} \"$@\"") };
        let parameters = [&["sh".into()], args].concat();
        let printed = run.shell(&code.into(), &parameters, context);
        run.output.absorb(&printed.origins);
    }
}

/// The string, or the strings in the array.
pub(super) fn strings(value: Option<&Value>) -> impl Iterator<Item = &str> {
    let items = match value {
        Some(Value::Array(items)) => items.as_slice(),
        Some(single) => std::slice::from_ref(single),
        None => &[],
    };
    items.iter().filter_map(Value::as_str)
}

/// `text` without the comments and trailing commas that Deno and Bun accept.
fn plain_json(text: &str) -> String {
    let mut plain = String::new();
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' => {
                plain.push('"');
                while let Some(inner) = characters.next() {
                    plain.push(inner);
                    match inner {
                        '\\' => plain.extend(characters.next()),
                        '"' => break,
                        _ => {}
                    }
                }
            }
            '/' if characters.next_if_eq(&'*').is_some() => {
                while characters.any(|c| c == '*') && characters.next_if_eq(&'/').is_none() {}
            }
            '/' => while characters.next_if(|c| *c != '\n').is_some() {},
            '}' | ']' if plain.ends_with(',') => {
                plain.pop();
                plain.push(character);
            }
            _ if character.is_whitespace() => {}
            _ => plain.push(character),
        }
    }
    plain
}

fn program(run: &Run<'_, '_>) -> String {
    let command = run.analyser.analysis.command(run.id);
    command.and_then(|command| command.program()).unwrap_or_default().to_owned()
}

pub(super) fn nearest_manifest(run: &mut Run<'_, '_>, program: &str) -> Option<Manifest> {
    let names = match program {
        "composer" | "composer.phar" => "composer.json",
        "deno" => "deno.json deno.jsonc package.json",
        _ => "package.json",
    };
    Definitions::nearest(run, names).map(|file| Manifest::parse(run, file))
}

/// Follows the script called `name` for the package manager that is running.
pub(crate) fn run_task(run: &mut Run<'_, '_>, name: &Text, args: &[Text]) {
    if is_repeated(run) {
        return;
    }
    let Some(script) = name.known() else {
        return run.unknown(Unknown::Commands("the script is not known until it runs".into()));
    };
    let args = args.strip_prefix(&["--".into()]).unwrap_or(args);
    let program = program(run);
    let manifest = nearest_manifest(run, &program);
    let members = manifest.as_ref().and_then(|root| workspaces::selected(run, &program, root));
    let mut found = members.is_some();
    for manifest in members.unwrap_or_else(|| manifest.into_iter().collect()) {
        found |= manifest.run_with_hooks(run, script, args);
    }
    let usual =
        "test start build dev lint typecheck type-check check format verify validate compile";
    if !found && listed("yarn pnpm bun", &program) && !listed(usual, script) {
        run_tool(run, &program, name, args);
    }
}

/// Follows what a package manager runs when it has no script of that name.
fn run_tool(run: &mut Run<'_, '_>, program: &str, name: &Text, args: &[Text]) {
    if program == "bun" && name.value.contains(['.', '/']) {
        return code::run_javascript_file(run, name, args);
    }
    let installed = run.locate(&format!("node_modules/.bin/{}", name.value).into());
    let is_script_name = name.value.contains(':');
    if !is_script_name || !matches!(run.load(&installed), Loaded::Missing) {
        let words = [std::slice::from_ref(name), args].concat();
        run.output = run.spawn(words, run.child(Via::Wrapped));
    }
}

/// Follows the project's own scripts that run when its dependencies are installed.
pub(crate) fn run_install_scripts(run: &mut Run<'_, '_>) {
    let program = program(run);
    let names = match program.as_str() {
        "npm" | "pnpm" | "yarn" | "bun" => {
            "preinstall install postinstall prepublish preprepare prepare postprepare"
        }
        "composer" => {
            "pre-install-cmd pre-update-cmd post-autoload-dump post-install-cmd post-update-cmd"
        }
        _ => return,
    };
    let command = run.analyser.analysis.command(run.id);
    let skips = |word: &Text| listed("--ignore-scripts --no-scripts", &word.value);
    if !run.is_local() || is_repeated(run) || command.is_some_and(|c| c.words.iter().any(skips)) {
        return;
    }
    let Some(manifest) = nearest_manifest(run, &program) else { return };
    let mut seen = Vec::new();
    for name in names.split(' ') {
        manifest.run_script(run, name, &[], &mut seen);
    }
}
