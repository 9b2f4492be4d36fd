//! The command lines of interpreters.

use super::{Language, Program, consoles, execute, notebook, powershell, python_modules};
use crate::native::Describe;
use crate::native::arguments::{Arguments, Syntax};
use crate::run::Run;
use crate::{Activity, Kind, Reading, Text, Unknown, Via, Writing, listed, programs};

/// The options of node, tsx and ts-node that take a value, which must not be taken for the script.
const NODE_VALUED: &str = "-e --eval -p --print -pe -r --require --import --loader \
    --experimental-loader --env-file --env-file-if-exists --input-type -C --conditions --run \
    --tsconfig -P --project -O --compiler-options --watch-path --test-reporter --test-name-pattern \
    --test-reporter-destination --test-concurrency --test-shard --test-timeout --allow-fs-read \
    --allow-fs-write --build-snapshot-config --cpu-prof-dir --cpu-prof-interval --cpu-prof-name \
    --diagnostic-dir --disable-proto --disable-warning --dns-result-order --debug-port \
    --experimental-default-type --experimental-policy --experimental-sea-config --heap-prof-dir \
    --heap-prof-interval --heap-prof-name --heapsnapshot-near-heap-limit --heapsnapshot-signal \
    --icu-data-dir --inspect-port --inspect-publish-uid --max-http-header-size --openssl-config \
    --network-family-autoselection-attempt-timeout --policy-integrity --redirect-warnings \
    --report-directory --report-dir --report-filename --report-signal --secure-heap \
    --secure-heap-min --snapshot-blob --title --tls-cipher-list --tls-keylog --use-largepages \
    --trace-event-categories --trace-event-file-pattern --trace-require-module \
    --unhandled-rejections";

pub(crate) fn find(name: &str) -> Option<Describe> {
    Some(match (name, Language::of_interpreter(name)) {
        ("bun" | "deno", _) => runtime,
        (_, Some(Language::Python)) => python,
        (_, Some(Language::JavaScript)) => node,
        (_, Some(Language::Perl | Language::Ruby)) => perl_or_ruby,
        (_, Some(Language::Php)) => php,
        (_, Some(Language::Lua | Language::R)) => lua_or_r,
        ("jupyter" | "jupytext" | "papermill", _) => notebook::describe,
        ("rails" | "django-admin" | "artisan", _) => consoles::describe,
        ("osascript", _) => osascript,
        ("pwsh" | "powershell" | "pwsh.exe" | "powershell.exe", _) => powershell::describe,
        _ => return None,
    })
}

/// The pieces of code, each on a line.
pub(super) fn lines<'t>(pieces: impl Iterator<Item = &'t Text>) -> Text {
    let mut code = Text::default();
    for piece in pieces {
        code.push(piece);
        code.value.push('\n');
    }
    code
}

fn parse(valued: &str, args: &[Text]) -> Arguments {
    Syntax { ordered: true, ..Syntax::valued(valued) }.parse(args)
}

/// Runs the code in these options, or else the file that the first operand names, or the input.
fn run_code(run: &mut Run<'_, '_>, language: Language, args: &Arguments, options: &str) {
    run.output = Text::unknown();
    if args.value(options).is_some() {
        let code = lines(args.values(options));
        return Program::new(language, &code, None, &args.operands).evaluate(run);
    }
    let file = args.operands.first().cloned().unwrap_or_else(|| "-".into());
    execute(run, language, &file, args.operands_from(1));
}

/// Follows the modules that options load before the program. A bare name is an installed library.
fn preload<'t>(run: &mut Run<'_, '_>, language: Language, modules: impl Iterator<Item = &'t Text>) {
    for module in modules {
        if module.value.starts_with(['.', '/']) {
            execute(run, language, module, &[]);
        } else if module.known().is_none_or(|name| name.contains(':')) {
            doubt_preloaded(run);
        }
    }
}

fn doubt_preloaded(run: &mut Run<'_, '_>) {
    run.unknown(Unknown::Code("code that is loaded first is not followed".into()));
}

fn python(run: &mut Run<'_, '_>, _name: &str, words: &[Text]) {
    const VALUED: &str = "-c -m -W -X --check-hash-based-pycs";
    // All that follows the value of `-c` or `-m` belongs to the code.
    let ends = |count: &usize| {
        parse(VALUED, words.get(..*count).unwrap_or(words)).value("-c -m").is_some()
    };
    let (own, rest) = words.split_at((1..=words.len().min(16)).find(ends).unwrap_or(words.len()));
    let mut args = parse(VALUED, own);
    args.operands.extend_from_slice(rest);
    if let Some(module) = args.value("-m") {
        python_modules::run_module(run, module, &args.operands);
    } else if !args.has("-V --version -h --help") {
        run_code(run, Language::Python, &args, "-c");
        if args.value("-c").is_some_and(|code| python_modules::prints_location(&code.value)) {
            run.print_location();
        }
    }
}

fn node(run: &mut Run<'_, '_>, name: &str, words: &[Text]) {
    let mut args = parse(NODE_VALUED, words);
    if name == "tsx" && args.operand(0) == "watch" {
        args = parse(NODE_VALUED, args.operands_from(1));
    }
    if args.has("-v --version -h --help --v8-options") {
        return;
    }
    preload(
        run,
        Language::JavaScript,
        args.values("-r --require --import --loader --experimental-loader"),
    );
    for file in args.values("--env-file --env-file-if-exists") {
        run.consume(file, Reading::Contents);
    }
    let reports = args.values("--test-reporter-destination");
    for report in reports.filter(|place| !listed("stdout stderr", &place.value)) {
        run.write(report, Writing::Replace, Text::unknown());
    }
    if let Some(script) = args.value("--run") {
        run.emit(Kind::Develop(Activity::Run));
        crate::recipes::run_task(run, script, &args.operands);
    } else if args.has("--test") {
        run.emit(Kind::Develop(Activity::Test));
    } else if args.has("-c --check") {
        check_syntax(run, &args);
    } else if args.has("-p --print -pe") {
        print_value(run, &args);
        if matches!(words, [_, code] if resolves_module(&code.value)) {
            run.print_location();
        }
    } else {
        run_code(run, Language::JavaScript, &args, "-e --eval");
    }
}

/// Whether JavaScript is only `require.resolve('name')`.
fn resolves_module(code: &str) -> bool {
    let quoted = code.strip_prefix("require.resolve(").and_then(|rest| rest.strip_suffix(')'));
    quoted.is_some_and(|quoted| {
        quoted.starts_with(['\'', '"'])
            && quoted
                .trim_matches(['\'', '"'])
                .chars()
                .all(|c| c.is_alphanumeric() || "@/._-".contains(c))
    })
}

fn print_value(run: &mut Run<'_, '_>, args: &Arguments) {
    let code = args.value("-e --eval -p --print -pe").filter(|code| code.value != "-e");
    let code = code.or(args.operands.first()).unwrap_or(&run.context.stdin).clone();
    run.output = Text::unknown();
    let program = Program::new(Language::JavaScript, &code, None, &args.operands);
    Program { prints_value: true, ..program }.evaluate(run);
}

fn check_syntax(run: &mut Run<'_, '_>, args: &Arguments) {
    args.operands.iter().for_each(|file| _ = run.consume(file, Reading::Contents));
    run.emit(Kind::Develop(Activity::Check));
}

/// Bun and Deno, which are package managers too.
fn runtime(run: &mut Run<'_, '_>, name: &str, words: &[Text]) {
    const VALUED: &str = "-e --eval -p --print -r --preload -c --config --import-map --cwd";
    let mut args = parse(VALUED, words);
    let command = args.operand(0).to_owned();
    if listed("run eval", &command) {
        args.options.extend(parse(VALUED, args.operands_from(1)).options);
        args.operands = parse(VALUED, args.operands_from(1)).operands;
    }
    let target = args.operand(0);
    let is_file = Language::of_file(target).is_some() || target == "-";
    if command == "eval" || args.has("-e --eval -p --print") {
        print_value(run, &args);
    } else if let Some(url) = args.operands.first().filter(|url| url.value.contains("://")) {
        let code = run.request(crate::Request::fetch(url.clone()));
        Program::new(Language::JavaScript, &code, None, &[]).evaluate(run);
    } else if is_file {
        args.values("--cwd").for_each(|folder| run.change_folder(folder));
        run_code(run, Language::JavaScript, &args, "");
    } else if !programs::describe(run, name, words) {
        run.unknown(Unknown::Program(format!("darf does not know this use of `{name}`")));
    }
}

fn perl_or_ruby(run: &mut Run<'_, '_>, name: &str, words: &[Text]) {
    let language = Language::of_interpreter(name).unwrap_or(Language::Perl);
    let (valued, code) = if language == Language::Perl {
        ("-e -E -I", "-e -E")
    } else {
        ("-e -E -I -r -C -X", "-e")
    };
    let attached = if language == Language::Perl { "-i -M -m -F -C -x -V" } else { "-i -F -W -x" };
    let args = Syntax { attached, ordered: true, ..Syntax::valued(valued) }.parse(words);
    if args.has("-v -V --version -h --help") && args.operands.is_empty() && !args.has(code) {
        return;
    }
    if language == Language::Ruby {
        args.values("-C -X").for_each(|folder| run.change_folder(folder));
        preload(run, language, args.values("-r"));
        if args.has("-c") {
            return check_syntax(run, &args);
        }
        if args.has("-S") {
            run.output = run.spawn(args.operands, run.child(Via::Wrapped));
            return;
        }
    }
    if args.values("-M -m").any(|module| module.value.contains([';', '`', '(', ' '])) {
        run.unknown(Unknown::Code("a module's name holds code".into()));
    }
    let loops = args.has("-n -p -a -i")
        || args.values(code).any(|code| code.value.contains("<>") || code.value.contains("ARGF"));
    let files = args.operands_from(usize::from(!args.has(code))).iter().filter(|_| loops);
    let mut input = run.context.stdin.clone();
    for file in files.clone().filter(|_| !args.has("-i")) {
        input.absorb(&run.consume(file, Reading::Contents).origins);
    }
    run_code(run, language, &args, code);
    let script = lines(args.values(code));
    let prints = args.has("-p")
        || !args.has(code)
        || ["print", "say", "puts"].iter().any(|word| script.value.contains(word));
    if args.has("-i") && args.has("-n") && args.value("-i").is_none() && !prints {
        files.for_each(|file| run.write(file, Writing::Replace, Text::default()));
    } else if args.has("-i") {
        let added = script.with_value(crate::ANY);
        files.for_each(|file| run.write(file, Writing::Edit, added.clone()));
    } else if loops {
        run.output.absorb(&input.origins);
    }
}

fn php(run: &mut Run<'_, '_>, _name: &str, words: &[Text]) {
    let mut args = parse("-r -R -B -E -d -c -S -t -f -z --ri --rf --rc", words);
    let loads_code = |setting: &Text| {
        let name = setting.value.split('=').next().unwrap_or_default();
        listed("auto_prepend_file auto_append_file opcache.preload", name.trim())
            || (name.contains("extension") && setting.value.contains('/'))
    };
    if args.has("-z") || args.values("-d").any(loads_code) {
        doubt_preloaded(run);
    }
    if args.has("-v --version -m -i --ini -h --help --ri --rf --rc") {
        return;
    }
    if let Some(file) = args.value("-f").cloned() {
        args.operands.insert(0, file);
    }
    if args.has("-l") {
        check_syntax(run, &args);
    } else if args.has("-S") {
        run.emit(Kind::Develop(Activity::Run));
    } else {
        run_code(run, Language::Php, &args, "-r -R -B -E");
    }
}

fn lua_or_r(run: &mut Run<'_, '_>, name: &str, words: &[Text]) {
    let args = parse("-e -l", words);
    if args.has("-l") {
        doubt_preloaded(run);
    }
    if !args.has("-v --version") || args.has("-e") || !args.operands.is_empty() {
        run_code(run, Language::of_interpreter(name).unwrap_or(Language::Lua), &args, "-e");
    }
}

/// AppleScript can drive any application, so only a plain notice is understood.
fn osascript(run: &mut Run<'_, '_>, name: &str, words: &[Text]) {
    let code = lines(parse("-e -l -s", words).values("-e"));
    let mut pieces = code.value.split('"');
    let mut is_notice = !code.value.is_empty() && !code.value.contains('\\');
    while let Some(outside) = pieces.next() {
        const NOTICE: &str = "display notification with title subtitle sound name beep say";
        is_notice &= outside.split_whitespace().all(|word| listed(NOTICE, word));
        let quoted = pieces.next().map(|text| code.with_value(text));
        if let Some(command) = quoted.filter(|_| outside.trim_end().ends_with("do shell script")) {
            run.shell(&command, &[], run.child(Via::Code));
        }
    }
    if is_notice {
        run.emit(Kind::Evaluate { origins: code.origins });
    } else {
        programs::describe(run, name, words);
    }
}
