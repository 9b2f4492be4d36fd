//! Code in other languages, inline or in files.
//!
//! [`syntax`] lowers each language to one tree, [`evaluate`] follows it, and the tables in
//! [`library`] say what the functions that it calls do.

mod compiled;
mod consoles;
mod evaluate;
mod interpreters;
mod library;
mod notebook;
mod powershell;
mod project;
mod python_modules;
mod source;
mod syntax;

use evaluate::Value;

use crate::analyser::Loaded;
use crate::run::Run;
use crate::{ANY, Kind, Location, Text, Unknown, recipes};

pub(crate) use interpreters::find;
pub use source::Source;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    Python,
    JavaScript,
    Ruby,
    Perl,
    Php,
    Lua,
    R,
}

impl Language {
    fn of_interpreter(name: &str) -> Option<Self> {
        Some(match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "python" | "pypy" | "py" | "ipython" => Self::Python,
            "node" | "nodejs" | "tsx" | "ts-node" | "bun" | "deno" | "zx" => Self::JavaScript,
            "ruby" | "jruby" => Self::Ruby,
            "perl" => Self::Perl,
            "php" => Self::Php,
            "lua" | "luajit" => Self::Lua,
            "Rscript" => Self::R,
            _ => return None,
        })
    }

    /// The language that the `#!` line of `text` names.
    fn of_script(text: &str) -> Option<Self> {
        let line = text.strip_prefix("#!")?.lines().next()?;
        let mut names = line.split_whitespace().filter_map(|word| word.rsplit('/').next());
        names.find_map(|name| Self::of_interpreter(if name == "uv" { "python" } else { name }))
    }

    fn of_file(name: &str) -> Option<Self> {
        if crate::listed("Gemfile Podfile Vagrantfile", name) {
            return Some(Self::Ruby);
        }
        Some(match name.rsplit_once('.')?.1 {
            "py" => Self::Python,
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => Self::JavaScript,
            "rb" | "rake" | "gemspec" => Self::Ruby,
            "pl" => Self::Perl,
            "php" => Self::Php,
            "lua" => Self::Lua,
            "R" => Self::R,
            _ => return None,
        })
    }
}

/// Code, and how it is run.
#[derive(Clone)]
struct Program<'p> {
    language: Language,
    code: &'p Text,
    /// The file that it is in.
    path: Option<&'p Location>,
    /// Its arguments, with the names that the language puts before them.
    args: Vec<Text>,
    globals: Vec<(&'p str, Value)>,
    /// The value of its last expression is printed.
    prints_value: bool,
    /// It is the project's, so only what it plainly does counts.
    is_projects: bool,
    /// The code that imports it, and so calls the functions that it names.
    user: &'p str,
}

impl<'p> Program<'p> {
    fn new(language: Language, code: &'p Text, path: Option<&'p Location>, args: &[Text]) -> Self {
        let names = match (language, path) {
            (Language::JavaScript, Some(_)) => 2,
            (Language::Python | Language::JavaScript, _) => 1,
            _ => 0,
        };
        let name = path.map_or("-", |path| &path.path);
        let args = [&vec![name.into(); names], args].concat();
        let globals = Vec::new();
        Self {
            language,
            code,
            path,
            args,
            globals,
            prints_value: false,
            is_projects: false,
            user: "",
        }
    }

    /// Reports code that is given in the call.
    fn evaluate(&self, run: &mut Run<'_, '_>) {
        run.emit(Kind::Evaluate { origins: self.code.origins.clone() });
        self.follow(run);
    }

    fn follow(&self, run: &mut Run<'_, '_>) {
        if self.code.value.trim_start().starts_with(ANY) {
            run.unknown(Unknown::Code("the code is not known until it runs".into()));
        } else if self.is_projects {
            project::follow(run, self);
        } else {
            evaluate::follow(run, self);
        }
    }
}

/// Reports that an interpreter runs the file that `name` gives.
fn execute(run: &mut Run<'_, '_>, language: Language, name: &Text, args: &[Text]) {
    if matches!(name.value.as_str(), "-" | "/dev/stdin") {
        let code = std::mem::take(&mut run.context.stdin);
        return Program::new(language, &code, None, args).evaluate(run);
    }
    let path = run.locate(name);
    run.emit(Kind::Execute { path: path.clone() });
    match run.load(&path) {
        Loaded::Text(code) => follow_file(run, language, &path, &code, args),
        _ if path.path.starts_with("/dev/fd/") => {
            Program::new(language, &name.with_value(ANY), None, args).evaluate(run);
        }
        _ => describe_front_end(run, &path, args),
    }
}

fn follow_file(
    run: &mut Run<'_, '_>,
    language: Language,
    path: &Location,
    code: &Text,
    args: &[Text],
) {
    if !recipes::is_repeated(run) {
        let is_projects = project::owns(run, path);
        Program { is_projects, ..Program::new(language, code, Some(path), args) }.follow(run);
        describe_front_end(run, path, args);
    }
}

/// A framework's script only hands its arguments to the framework, which program data describes.
fn describe_front_end(run: &mut Run<'_, '_>, path: &Location, args: &[Text]) {
    let program = match path.name() {
        "manage.py" => "django-admin",
        "console" if path.path.ends_with("/bin/console") && !args.is_empty() => "console",
        name @ ("artisan" | "rails" | "rake" | "setup.py" | "composer.phar") => name,
        _ => return,
    };
    consoles::describe(run, program, args);
}

/// Follows a file that is run by its path, if its `#!` line or its name says that it is in a
/// language known here.
pub(crate) fn run_file(run: &mut Run<'_, '_>, path: &Location, text: &Text, args: &[Text]) -> bool {
    let by_name = || Language::of_file(path.name()).filter(|_| !text.value.starts_with("#!"));
    let language = Language::of_script(&text.value).or_else(by_name);
    language.map(|language| follow_file(run, language, path, text, args)).is_some()
}

/// Follows the JavaScript file that `name` gives.
pub(crate) fn run_javascript_file(run: &mut Run<'_, '_>, name: &Text, args: &[Text]) {
    execute(run, Language::JavaScript, name, args);
}

/// Follows a script inside a recipe, if its `#!` line names a language known here.
pub(crate) fn run_script(run: &mut Run<'_, '_>, file: &Location, script: &Text) -> bool {
    let Some(language) = Language::of_script(&script.value) else { return false };
    follow_recipe(run, language, file, script);
    true
}

/// Follows the body of a task that is written in Ruby.
pub(crate) fn run_ruby(run: &mut Run<'_, '_>, file: &Location, body: &Text) {
    follow_recipe(run, Language::Ruby, file, body);
}

/// Follows a file of tasks that are written in Python, with the calls that start them.
pub(crate) fn run_python(run: &mut Run<'_, '_>, file: &Location, code: &Text) {
    follow_recipe(run, Language::Python, file, code);
}

fn follow_recipe(run: &mut Run<'_, '_>, language: Language, file: &Location, code: &Text) {
    let is_projects = project::owns(run, file);
    Program { is_projects, ..Program::new(language, code, Some(file), &[]) }.follow(run);
}

/// Follows JavaScript that runs in a web page. Its cookies and storage are credentials.
pub(crate) fn run_in_browser(run: &mut Run<'_, '_>, code: &Text) {
    Program::new(Language::JavaScript, code, None, &[]).follow(run);
}

/// Follows JavaScript in which `db` is the MongoDB database at `places`.
pub(crate) fn run_in_mongo_shell(run: &mut Run<'_, '_>, code: &Text, places: &[Text]) {
    let database = Value::handle("mongodb.db", places.to_vec());
    let globals = ["db", "rs", "sh"].map(|name| (name, database.clone())).into();
    let program = Program::new(Language::JavaScript, code, None, &[]);
    Program { globals, prints_value: true, ..program }.follow(run);
}
