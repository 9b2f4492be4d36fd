//! The builtins that change the shell itself.

use super::Shell;
use super::simple::Invocation;
use super::state::Meaning;
use super::variables::{jumbled, maybe_empty};
use crate::native::arguments::Syntax;
use crate::shell::printing;
use crate::{Kind, NAME, Origin, Text, Unknown, Via};

type Builtin<'r, 'a, Output> = fn(&mut Shell<'r, 'a>, Invocation<'_>) -> Output;

/// The letters of the options that are followed, for a builtin that replaces a part of the state.
fn known_letters(builtin: &str) -> Option<&'static str> {
    Some(match builtin {
        "declare" | "typeset" | "local" => "aAfFgilnrtux",
        "export" => "fn",
        "readonly" => "aAf",
        "unset" => "fv",
        "set" => "abefhkmnoptuvxBCEHPT",
        "read" => "adeinNprsu",
        "cd" => "LPe",
        "command" => "pvV",
        "builtin" | "exit" | "return" | "break" | "continue" => "0123456789",
        _ => return None,
    })
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_+".contains(c))
}

impl<'r, 'a> Shell<'r, 'a> {
    /// Whether `name` is a builtin that changes the shell.
    pub(super) fn is_builtin(name: &str) -> bool {
        Self::silent_builtin(name).is_some() || Self::printing_builtin(name).is_some()
    }

    pub(super) fn builtin_or_program(&mut self, call: Invocation<'_>) -> Text {
        if self.may_be_zsh {
            self.doubt_zsh_command(call);
        }
        // After an alias or `nocorrect`, and in zsh for `1=word`, these are syntax.
        if call.name == "!" || call.name.split_once('=').is_some_and(|(name, _)| is_word(name)) {
            self.unknown_commands("a command's name may be read as syntax");
        }
        if self.may_be_refused(call) {
            return self.perhaps(|shell| shell.dispatch(call));
        }
        self.dispatch(call)
    }

    /// Whether the shell may turn this use of a builtin down, and leave everything as it was.
    fn may_be_refused(&self, call: Invocation<'_>) -> bool {
        let options = call.args.iter().take_while(|word| word.value != "--");
        let mut options = options.map_while(|word| word.value.strip_prefix(['-', '+']));
        match (call.name, call.args) {
            ("local", _) if !self.in_function() => true,
            ("declare" | "typeset" | "let" | "source" | "mapfile" | "readarray", _)
                if self.may_be_dash =>
            {
                true
            }
            ("declare" | "typeset" | "local", [first, ..]) if first.value.starts_with('+') => true,
            // Only zsh has these, and only bash lets `command` run a builtin.
            ("chdir" | "noglob" | "nocorrect" | "-", _) => true,
            ("command", [name, ..]) if self.may_be_zsh && Self::is_builtin(&name.value) => true,
            ("shift", [_, _, ..]) => true,
            ("unset", [option, ..]) if matches!(&*option.value, "-fv" | "-vf") => true,
            // The option's name may be wrong, and then the parameters stay.
            ("set", [option, _, next, ..])
                if option.value.ends_with('o') && !next.value.starts_with(['-', '+']) =>
            {
                true
            }
            ("printf", [option, ..]) if option.value == "-v" && self.may_be_dash => true,
            (name, _) => known_letters(name).is_some_and(|known| {
                options.any(|letters| letters.chars().any(|letter| !known.contains(letter)))
            }),
        }
    }

    fn dispatch(&mut self, call: Invocation<'_>) -> Text {
        if let Some(builtin) = Self::silent_builtin(call.name) {
            builtin(self, call);
            return Text::default();
        }
        Self::printing_builtin(call.name).unwrap_or(Self::program)(self, call)
    }

    fn silent_builtin(name: &str) -> Option<Builtin<'r, 'a, ()>> {
        Some(match name {
            "unset" => |shell, call| shell.unset(call.args),
            "shift" => |shell, call| shell.shift(call.args),
            "read" => |shell, call| shell.read(call.args),
            "mapfile" | "readarray" => Self::read_array,
            "getopts" => |shell, call| shell.getopts(call.args),
            "exit" => |shell, call| shell.exit(call.args),
            "return" => |shell, _| shell.leave_frame(),
            "break" => |shell, call| shell.leave_turn(true, call.args),
            "continue" => |shell, call| shell.leave_turn(false, call.args),
            "let" => |shell, call| call.args.iter().for_each(|it| _ = shell.calculate(it)),
            "wait" => Self::wait,
            _ => return None,
        })
    }

    fn printing_builtin(name: &str) -> Option<Builtin<'r, 'a, Text>> {
        Some(match name {
            "cd" | "chdir" | "pushd" | "popd" => Self::change_folder,
            "declare" | "typeset" | "local" | "export" | "readonly" => Self::declare,
            "set" => Self::set_builtin,
            "shopt" | "setopt" | "unsetopt" => Self::shopt,
            "eval" => Self::eval,
            "source" | "." => Self::source_file,
            "trap" => Self::trap,
            "alias" => Self::alias,
            "printf" => Self::printf,
            "test" | "[" => Self::test_builtin,
            "command" | "builtin" | "noglob" | "nocorrect" | "-" | "exec" => Self::prefix,
            "hash" | "enable" | "bind" | "complete" | "compgen" | "fc" | "jobs" | "emulate" => {
                Self::rewire
            }
            _ => return None,
        })
    }

    /// The builtins that run another builtin or a program, and never a function.
    fn prefix(&mut self, call: Invocation<'_>) -> Text {
        let parsed = Syntax { ordered: true, ..Syntax::valued("-a") }.parse(call.args);
        let Some((name, args)) = parsed.operands.split_first() else { return Text::default() };
        if parsed.has("-v -V") {
            return printing::place_of(call.args);
        }
        if parsed.has("-a") {
            self.unknown_commands("a program may act on the name that `exec -a` gives it");
        }
        self.jumps += usize::from(call.name == "exec");
        let via = if call.name == "exec" { Via::Wrapped } else { Via::Transparent };
        self.under(call.id, via, |shell| {
            let id = shell.record(parsed.operands.clone(), None);
            shell.builtin_or_program(Invocation { id, first: id, name: &name.value, args })
        })
    }

    /// The builtins that only list something, unless an option gives them code or redefines a name.
    fn rewire(&mut self, call: Invocation<'_>) -> Text {
        let parsed = Syntax::default().parse(call.args);
        let rewires = match call.name {
            "hash" => parsed.has("-p") || call.args.iter().any(|arg| arg.value.contains('=')),
            "enable" => !parsed.operands.is_empty(),
            "fc" => !parsed.has("-l") || parsed.has("-A -R -W -p"),
            _ => parsed.has("-x -C -F -W") || (call.name == "emulate" && parsed.has("-c")),
        };
        if rewires || parsed.may_hide_option {
            let cause = format!("`{}` changes which commands run", call.name);
            self.emit(call.id, Kind::Unknown(Unknown::Commands(cause)));
        } else if call.name == "jobs" && parsed.has("-p") && !parsed.has("-l") {
            return format!("{NAME}\n").into();
        }
        Text::unknown()
    }

    fn set_builtin(&mut self, call: Invocation<'_>) -> Text {
        if call.args.is_empty() {
            return Text::from_origin(Origin::Environment);
        }
        let mut rest = call.args;
        while let Some((word, after)) = rest.split_first() {
            let Some(letters) = word.value.strip_prefix(['-', '+']) else { break };
            rest = after;
            if matches!(letters, "" | "-") {
                if letters == "-" || !rest.is_empty() {
                    self.store("@", rest.to_vec());
                }
                return Text::default();
            }
            for letter in letters.chars() {
                let named = if letter == 'o' { rest.split_off_first() } else { None };
                let option = named.map_or(letter.into(), |name| name.value.clone());
                self.set_option(&option, word.value.starts_with('-'));
            }
        }
        if rest.first().is_some_and(Text::may_hide_option) {
            self.state.options.exits_on_error = false;
            self.store("@", vec![jumbled(rest)]);
        } else if !rest.is_empty() {
            self.store("@", rest.to_vec());
        }
        Text::default()
    }

    pub(super) fn set_option(&mut self, option: &str, on: bool) {
        // zsh ignores case and underscores in a name, and takes `no` before it for the opposite.
        let name =
            if option.len() > 1 { &option.to_ascii_lowercase().replace('_', "") } else { option };
        let (option, on) =
            name.strip_prefix("no").filter(|_| !on).map_or((name, on), |it| (it, true));
        match option {
            "e" | "errexit" => {
                self.state.options.exits_on_error = on;
                self.jumps += usize::from(on);
            }
            "B" | "braceexpand" if !on => {
                self.unknown_commands("a shell option changes how commands are read");
            }
            "a" | "allexport" => self.state.options.exports_all = on,
            "k" | "keyword" | "H" | "histexpand" | "localvarinherit" | "globsubst" if on => {
                self.unknown_commands("a shell option changes how commands are read");
            }
            "P" | "physical" | "chaselinks" | "cdablevars" | "autocd" if on => {
                self.unknown_commands("a shell option changes where `cd` leads");
            }
            _ if on && option.contains(crate::ANY) => {
                self.unknown_commands("a shell option is not known until it runs");
            }
            "dotglob" | "globdots" => self.state.options.matches_hidden |= on,
            "nullglob" => self.state.options.drops_unmatched |= on,
            "nocaseglob" | "nocasematch" => self.state.options.ignores_case |= on,
            _ => {}
        }
    }

    fn shopt(&mut self, call: Invocation<'_>) -> Text {
        let parsed = Syntax::default().parse(call.args);
        let on = parsed.has("-s") || parsed.may_hide_option || call.name == "setopt";
        for option in &parsed.operands {
            self.set_option(&option.value, on);
        }
        Text::unknown()
    }

    fn shift(&mut self, args: &[Text]) {
        let parameters = self.elements("@");
        let count = args.first().map_or(Some(1), |count| count.value.parse::<usize>().ok());
        let countable = |count: &usize| parameters.iter().take(*count).all(|word| !word.splits);
        let rest = match count.filter(countable) {
            Some(count) => parameters.get(count..).unwrap_or(&parameters).to_vec(),
            None => vec![jumbled(&parameters)],
        };
        self.store("@", rest);
    }

    fn getopts(&mut self, args: &[Text]) {
        let given = if args.len() > 2 { args.to_vec() } else { self.elements("@") };
        self.store("OPTARG", vec![Text { splits: false, ..jumbled(&given) }]);
        self.store("OPTIND", vec![NAME.to_string().into()]);
        if let Some(name) = args.get(1) {
            self.set_named(name, Text::unknown());
        }
    }

    fn alias(&mut self, call: Invocation<'_>) -> Text {
        let parsed = Syntax::default().parse(call.args);
        if parsed.has("-g -s") || parsed.may_hide_option {
            self.unknown_commands("an alias may replace any word");
        }
        for definition in &parsed.operands {
            if let Some((name, code)) = definition.value.split_once('=') {
                let code = definition.with_value(code);
                // The agent's shell may keep it for a later call.
                self.branch(|shell| {
                    shell
                        .subshell(|shell| shell.under(call.id, Via::Wrapped, |it| it.source(&code)))
                });
                if code.value.contains('#')
                    || code.value.contains("<<")
                    || code.value.ends_with('\\')
                {
                    self.unknown_commands("an alias may change how the words after it are read");
                }
                self.give_meaning(name, Meaning::Alias(code));
            }
        }
        Text::unknown()
    }

    fn printf(&mut self, call: Invocation<'_>) -> Text {
        let parsed = Syntax { ordered: true, ..Syntax::valued("-v") }.parse(call.args);
        if let Some((format, names)) = parsed.operands.split_first()
            && printing::stores_count(&format.value)
        {
            names.iter().for_each(|name| self.set_named(name, NAME.to_string().into()));
        }
        // With an option that it does not know, or without a format, it may do nothing.
        if parsed.operands.is_empty() || parsed.options.iter().any(|(name, _)| name != "-v") {
            if let Some(target) = parsed.value("-v") {
                self.set_named(target, maybe_empty(Text::unknown()));
            }
            return Text::join(call.args).with_value(crate::ANY);
        }
        let Some(target) = parsed.value("-v") else { return self.program(call) };
        let mut value = printing::format(&parsed.operands);
        self.spend(value.value.len());
        value.may_start_empty = value.value.starts_with(crate::ANY);
        self.set_named(target, value);
        Text::default()
    }

    fn test_builtin(&mut self, call: Invocation<'_>) -> Text {
        for pair in call.args.windows(2) {
            if let [option, name] = pair
                && option.value == "-v"
            {
                self.calculate(name);
            }
        }
        self.program(call)
    }

    fn wait(&mut self, call: Invocation<'_>) {
        if let Some(target) = Syntax::valued("-p").parse(call.args).value("-p") {
            self.set_named(target, maybe_empty(NAME.to_string().into()));
        }
    }
}
