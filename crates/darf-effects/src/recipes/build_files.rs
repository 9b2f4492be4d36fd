//! Build files in languages of their own, which are only searched for the commands that they start.

use crate::shell::quoted;

/// How a command is written after its mark.
#[derive(Clone, Copy)]
enum Spelling {
    /// One string with the whole line, or one for each word.
    Strings,
    /// The rest of the line.
    Bare,
}

/// The ending of a file's name, and what stands before a command in it.
const MARKS: [(&str, &str, Spelling); 14] = [
    ("nodemon.json", "\"exec\":", Spelling::Strings),
    (".lintstagedrc", "\":", Spelling::Strings),
    (".bats", "", Spelling::Bare),
    (".gradle", "commandLine", Spelling::Strings),
    (".gradle.kts", "commandLine", Spelling::Strings),
    (".tf", "program =", Spelling::Strings),
    ("proj", "Exec Command=", Spelling::Strings),
    (".targets", "Exec Command=", Spelling::Strings),
    ("meson.build", "run_command(", Spelling::Strings),
    ("Tiltfile", "local(", Spelling::Strings),
    ("CMakeLists.txt", "COMMAND ", Spelling::Bare),
    (".cmake", "COMMAND ", Spelling::Bare),
    ("Procfile", ": ", Spelling::Bare),
    ("Procfile.dev", ": ", Spelling::Bare),
];

/// The most commands of a file that are followed.
const COMMANDS: usize = 64;

/// The commands in the file called `name`, as shell code.
pub(super) fn commands(name: &str, text: &str) -> impl Iterator<Item = String> {
    let marks = MARKS.into_iter().filter(|(ending, ..)| name.ends_with(ending));
    let found = marks.flat_map(|(_, mark, spelling)| {
        let lines = text.lines().filter(|line| !line.trim_start().starts_with(['#', '/']));
        lines.filter_map(move |line| Some(command(line.split_once(mark)?.1, spelling)))
    });
    found.take(COMMANDS)
}

fn command(rest: &str, spelling: Spelling) -> String {
    let opened = rest.matches('(').count();
    match spelling {
        Spelling::Bare if rest.matches(')').count() > opened => {
            rest.rsplit_once(')').map_or(rest, |(command, _)| command).to_owned()
        }
        Spelling::Bare => rest.to_owned(),
        Spelling::Strings => {
            let quote = rest.chars().find(|c| matches!(c, '"' | '\'')).unwrap_or('"');
            let strings: Vec<_> = rest.split(quote).skip(1).step_by(2).collect();
            match strings.as_slice() {
                [line, ..] if line.contains(' ') => (*line).to_owned(),
                words => words.iter().map(|word| quoted(word) + " ").collect(),
            }
        }
    }
}
