//! PowerShell as a program. Its code is always unknown, but the plain commands in it are followed.

use crate::analyser::Loaded;
use crate::run::Run;
use crate::{ANY, Kind, Text, Unknown, Via, listed, recipes, shell};

/// The options, in lower case, whose value is not the code.
const VALUED: &str = "executionpolicy ep ex workingdirectory wd windowstyle w inputformat \
    outputformat of if configurationname settingsfile";

pub(super) fn describe(run: &mut Run<'_, '_>, _name: &str, words: &[Text]) {
    if matches!(words, [only] if listed("-v --version -Version", &only.value)) {
        return;
    }
    let operands = after_options(run, words);
    let is_script = |word: &&Text| word.value.ends_with(".ps1") && !word.value.contains([' ', ';']);
    let code = if let Some(script) = operands.first().filter(is_script) {
        let path = run.locate(script);
        run.emit(Kind::Execute { path: path.clone() });
        if let Loaded::Text(code) = run.load(&path) { code } else { Text::default() }
    } else {
        let mut all = Text::join(words);
        all.absorb(&run.context.stdin.origins);
        run.emit(Kind::Evaluate { origins: all.origins });
        if operands.is_empty() { run.context.stdin.clone() } else { Text::join(operands) }
    };
    run.unknown(Unknown::Code("darf does not follow PowerShell".into()));
    if !recipes::is_repeated(run) {
        let lines: Vec<_> = statements(&code.value).iter().map(|words| as_shell(words)).collect();
        recipes::run_template(run, &code.with_value(lines.join("\n")), run.child(Via::Code));
    }
}

fn after_options<'w>(run: &mut Run<'_, '_>, mut words: &'w [Text]) -> &'w [Text] {
    while let Some(option) = words.first().and_then(|word| word.value.strip_prefix('-')) {
        let option = option.trim_start_matches('-').to_ascii_lowercase();
        let is_encoded =
            option == "ec" || (option.starts_with('e') && "encodedcommand".starts_with(&option));
        if is_encoded {
            run.unknown(Unknown::Commands("the PowerShell code is encoded".into()));
        }
        let taken = 1 + usize::from(is_encoded || listed(VALUED, &option));
        words = words.get(taken..).unwrap_or_default();
    }
    words
}

/// The words of each statement, without their quotes. A word with a variable in it is unresolved.
fn statements(code: &str) -> Vec<Vec<String>> {
    let (mut done, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let mut quote = None;
    let mut characters = code.chars().chain(['\n']).peekable();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (None, '\'' | '"') => quote = Some(character),
            (None | Some('"'), '`') => word.extend(characters.next().filter(|next| *next != '\n')),
            (None | Some('"'), '$') => {
                while characters.next_if(|c| c.is_alphanumeric() || "_:".contains(*c)).is_some() {}
                word.push(ANY);
            }
            (None, '#') if word.is_empty() => while characters.next_if(|c| *c != '\n').is_some() {},
            (None, _) if character.is_whitespace() || ";|&(){}".contains(character) => {
                words.extend((!word.is_empty()).then(|| std::mem::take(&mut word)));
                if !matches!(character, ' ' | '\t') && !words.is_empty() {
                    done.push(std::mem::take(&mut words));
                }
            }
            _ => word.push(character),
        }
    }
    done
}

/// The statement as shell code. One that starts with a variable is an expression, and runs nothing.
fn as_shell(words: &[String]) -> String {
    let words = match words {
        [_, sign, value @ ..] if sign == "=" => value,
        _ => words,
    };
    let Some((name, args)) = words.split_first().filter(|(name, _)| !name.starts_with(ANY)) else {
        return String::new();
    };
    let cmdlet = match name.to_ascii_lowercase().as_str() {
        "get-content" | "gc" => "cat",
        "remove-item" | "ri" | "del" => "rm",
        "copy-item" => "cp",
        "move-item" => "mv",
        "set-content" | "add-content" | "out-file" => "tee",
        "set-location" => "cd",
        "invoke-expression" | "iex" => "eval",
        "invoke-webrequest" | "iwr" | "invoke-restmethod" | "irm" => "curl",
        _ => "",
    };
    let is_recursive =
        cmdlet == "rm" && args.iter().any(|word| word.eq_ignore_ascii_case("-recurse"));
    let program = if cmdlet.is_empty() { name.trim_end_matches(".exe") } else { cmdlet };
    let args = args.iter().filter(|word| cmdlet.is_empty() || !word.starts_with('-'));
    let words =
        [program].into_iter().chain(is_recursive.then_some("-r")).chain(args.map(|word| &**word));
    words.map(|word| shell::quoted(word) + " ").collect()
}
