//! `python -m`: a module of the project, a tool, or one of the standard library's commands.
//! Also the one-liners that ask where a module is.

use super::{Language, Program, execute};
use crate::analyser::Loaded;
use crate::native::arguments::Syntax;
use crate::run::Run;
use crate::{
    Activity, Kind, Noun, Operation, Reading, Text, Unknown, Verb, Via, Writing, listed, programs,
};

pub(super) fn run_module(run: &mut Run<'_, '_>, module: &Text, args: &[Text]) {
    let Some(name) = module.known() else {
        return run.unknown(Unknown::Commands("the module is not known until it runs".into()));
    };
    if let Some(file) = project_file(run, name) {
        return execute(run, Language::Python, &file, args);
    }
    if run_standard(run, name, args) {
        return;
    }
    let program = match name {
        "awscli" => "aws",
        "azure.cli" => "az",
        "django" => "django-admin",
        "mypy.stubtest" => "stubtest",
        "IPython" => "ipython",
        _ => name,
    };
    let programs = [program.to_owned(), program.replace('_', "-")];
    match programs.into_iter().find(|program| programs::is_known(program)) {
        Some(program) => {
            let words = [&[program.into()], args].concat();
            run.output = run.spawn(words, run.child(Via::Wrapped));
        }
        None if is_in_package(name) => run.emit(Kind::Develop(Activity::Run)),
        None => run.unknown(Unknown::Program(format!("darf does not know the module `{name}`"))),
    }
}

/// Whether Python code prints only where a module or the installed packages are.
pub(super) fn prints_location(code: &str) -> bool {
    let Some((imports, printed)) = code.split_once("print(") else { return false };
    let is_import = |line: &str| {
        listed("import from", line.split_whitespace().next().unwrap_or("import"))
            && !line.contains(['(', '='])
    };
    let mut path = printed.trim_end().trim_end_matches([')', ';']);
    while let Some(inner) = ["os.path.dirname(", "pathlib.Path(", "Path("]
        .iter()
        .find_map(|call| path.strip_prefix(call))
    {
        path = inner.trim_end_matches(".parent").trim_end_matches(')');
    }
    let module = path.strip_suffix(".__file__").or(path.strip_suffix(".__path__[0]"));
    let is_module = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
    imports.split([';', '\n']).all(is_import)
        && (module.is_some_and(is_module) || path == "site.getsitepackages()[0]")
}

/// Whether `module` is inside a package that is no known tool, and so is the project's or one of
/// its dependencies'.
fn is_in_package(module: &str) -> bool {
    module
        .split_once('.')
        .is_some_and(|(package, _)| package != "awscli" && !programs::is_known(package))
}

fn project_file(run: &Run<'_, '_>, module: &str) -> Option<Text> {
    let stem = module.replace('.', "/");
    let files = ["{}.py", "{}/__main__.py", "src/{}.py", "src/{}/__main__.py"];
    let mut files = files.iter().map(|file| Text::from(file.replace("{}", &stem)));
    files.find(
        |file| matches!(run.load(&run.locate(file)), Loaded::Text(code) if code.known().is_some()),
    )
}

/// Reports a command of the standard library, and says whether `name` is one.
fn run_standard(run: &mut Run<'_, '_>, name: &str, words: &[Text]) -> bool {
    let valued = "--indent --prompt -b --bind -d --directory -o -s -n -r";
    let args = Syntax::valued(if name == "base64" { "" } else { valued }).parse(words);
    match name {
        "json" | "json.tool" | "base64" | "ast" | "tokenize" | "dis" => {
            run.output = run.context.stdin.with_value(crate::ANY);
            args.operands.iter().take(1).for_each(|file| run.read(file, Reading::Contents));
            run.output.absorb(if args.has("-d -u") { &[crate::Origin::Decoded] } else { &[] });
            for file in args.operands_from(1) {
                run.write(file, Writing::Replace, run.output.clone());
            }
        }
        "venv" => {
            for folder in &args.operands {
                if args.has("--clear") {
                    run.delete(folder, true);
                }
                run.write(folder, Writing::Create, Text::default());
            }
            run.emit(Kind::Develop(Activity::Build));
        }
        "http.server" | "SimpleHTTPServer" => {
            let is_public =
                args.value("-b --bind").is_some_and(|host| listed("0.0.0.0 ::", &host.value));
            args.values("-d --directory").for_each(|folder| run.change_folder(folder));
            let folder = run.context.cwd.clone();
            let is_outside =
                !folder.within().is_some_and(|path| path.starts_with(&run.analyser.scene.project));
            if is_public && is_outside {
                run.operate(Operation::new(Verb::Expose, Noun::Host).named(folder.path));
            } else if is_outside {
                run.consume(&".".into(), Reading::whole_tree());
            }
            run.emit(Kind::Develop(Activity::Run));
        }
        "unittest" | "doctest" => run.emit(Kind::Develop(Activity::Test)),
        "py_compile" | "compileall" | "tabnanny" | "pydoc" => {
            run.emit(Kind::Develop(Activity::Check))
        }
        "build" | "ensurepip" | "zipapp" => run.emit(Kind::Develop(Activity::Build)),
        "site" | "sysconfig" | "platform" | "calendar" | "uuid" | "this" => {}
        "timeit" => {
            let lines = args.values("-s").chain(&args.operands);
            Program::new(Language::Python, &super::interpreters::lines(lines), None, &[])
                .evaluate(run);
        }
        "cProfile" | "profile" | "pdb" | "trace" => {
            let rest = Syntax { ordered: true, ..Syntax::valued("-o -s") }.parse(words);
            let flag = rest.has("-m").then(|| Text::from("-m"));
            let words = ["python3".into()].into_iter().chain(flag).chain(rest.operands).collect();
            run.output = run.spawn(words, run.child(Via::Wrapped));
        }
        "zipfile" | "tarfile" if only_lists(words) => {
            args.operands.iter().for_each(|archive| run.read(archive, Reading::Contents));
        }
        "zipfile" | "tarfile" | "gzip" | "sqlite3" | "ftplib" | "telnetlib" | "smtplib"
        | "smtpd" | "webbrowser" | "code" | "asyncio" | "runpy" | "pty" | "pickle"
        | "pyftpdlib" | "uploadserver" => {
            run.unknown(Unknown::Program(format!("darf does not follow the module `{name}`")));
        }
        _ => return false,
    }
    true
}

/// Whether the arguments of `zipfile` or `tarfile` only list or test one archive.
fn only_lists(words: &[Text]) -> bool {
    let [option, archive] = words else { return false };
    listed("-l --list -t --test", &option.value)
        && !archive.may_hide_option()
        && !archive.value.starts_with('-')
}
