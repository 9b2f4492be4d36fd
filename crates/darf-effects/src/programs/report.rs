//! Turns the roles in a command line into effects.

use super::invocation::{self, Invocation, Selection};
use super::launch;
use super::schema::{Deed, Program, Role};
use crate::native::arguments::names_host;
use crate::run::Run;
use crate::{ANY, NAME, Unknown, Verb, Writing};
use crate::{Activity, Entry, Kind, Noun, Operation, Origin, Reading, Request, Site, Text};

/// What the words of one call come to.
pub(super) struct Plan {
    /// Option values and operands, with their roles.
    pub words: Vec<(Role, Text)>,
    pub names: Vec<Text>,
    pub places: Vec<Text>,
    payload: Vec<Text>,
    all: bool,
    pub dry_run: bool,
}

pub(super) fn report(run: &mut Run<'_, '_>, program: &Program<'_>, name: &str, args: &[Text]) {
    let Selection { invocation, in_doubt } = invocation::select(program, args);
    if invocation::asks_for_help(program, invocation.as_ref(), args) {
        return;
    }
    if in_doubt || invocation.as_ref().is_some_and(Invocation::may_hide_danger) {
        run.unknown_arguments(name);
    }
    let Some(call) = invocation else {
        if !in_doubt {
            let words = Text::join(args.get(..3).unwrap_or(args));
            let typed = format!("{name} {words}");
            run.unknown(Unknown::Program(format!("darf does not know `{}`", typed.trim_end())));
        }
        return;
    };
    respell(run, &call, name, args);
    let mut plan = Plan::new(run, program, &call);
    plan.read(run);
    for deed in &call.deeds {
        plan.perform(run, *deed, &call, name);
    }
    report_switches(run, &call, name);
    plan.connect(run);
    plan.write(run);
    launch::launch(run, &call, &plan);
    shape_output(run, &call, &plan);
}

fn shape_output(run: &mut Run<'_, '_>, call: &Invocation<'_>, plan: &Plan) {
    // A program that is given files may print their names too.
    let has_files = plan.with_role(Role::Read).any(|file| file.value != "-");
    for deed in &call.deeds {
        match deed {
            Deed::Number if !has_files => run.output = format!("{NAME}\n").into(),
            Deed::Location if !call.has_free_value() => run.print_location(),
            Deed::Number | Deed::Quiet => run.output = Text::unknown(),
            Deed::Filter if !has_files => run.pass_some_lines(),
            _ => {}
        }
    }
}

/// Lists the command without the options that come before or between its command words.
fn respell(run: &mut Run<'_, '_>, call: &Invocation<'_>, name: &str, args: &[Text]) {
    let words = call.command_words();
    if args.starts_with(words) {
        return;
    }
    let mut rest = args.iter();
    for word in words {
        rest.find(|arg| *arg == word);
    }
    run.respell([Text::from(name)].iter().chain(words).chain(rest).cloned().collect());
}

fn report_switches(run: &mut Run<'_, '_>, call: &Invocation<'_>, name: &str) {
    for (role, option, value) in call.options() {
        match role {
            Role::Disarm if invocation::is_on(value) => {
                run.disarm(option);
            }
            Role::Unknown => {
                run.unknown(Unknown::Program(format!(
                    "darf cannot tell what `{name} {option}` does"
                )));
            }
            _ => {}
        }
    }
}

/// Many programs take a URL wherever they take a file to read, so such a word counts as both.
fn as_address((role, word): &(Role, Text)) -> Option<(Role, Text)> {
    if !matches!(role, Role::List | Role::Read | Role::ReadTree | Role::Use) {
        return None;
    }
    Some(match word.value.split_once("://")? {
        ("file", path) => (*role, word.with_value(path)),
        _ => (Role::Fetch, word.clone()),
    })
}

fn is_folder(run: &Run<'_, '_>, word: &Text) -> bool {
    word.value.ends_with('/') || run.entry(&run.locate(word)) == Some(Entry::Folder)
}

impl Plan {
    fn new(run: &mut Run<'_, '_>, program: &Program<'_>, call: &Invocation<'_>) -> Self {
        let valued = call.options().filter(|(role, ..)| *role != Role::Unknown);
        let mut words: Vec<_> = valued
            .filter_map(|(role, option, value)| match role {
                Role::IsPlace => invocation::is_on(value)
                    .then(|| (Role::Place, option.trim_start_matches('-').into())),
                _ => Some((role, value?.clone())),
            })
            .collect();
        let in_place = call.is_set(Role::InPlace);
        for (role, word) in call.assigned() {
            let edited = in_place && matches!(role, Role::Read | Role::ReadTree);
            words.push((if edited { Role::Edit } else { role }, word));
        }
        if call.deeds.contains(&Deed::Unpack) && words.iter().all(|(role, _)| *role != Role::Fill) {
            words.push((Role::Fill, ".".into()));
        }
        words.retain(|(_, word)| !word.value.is_empty());
        words.extend(words.iter().filter_map(as_address).collect::<Vec<_>>());
        let mut plan = Self {
            words,
            names: Vec::new(),
            places: Vec::new(),
            payload: Vec::new(),
            all: call.is_set(Role::All),
            dry_run: call.is_dry_run(),
        };
        plan.gather(run);
        for variable in program.place_variables.split_ascii_whitespace() {
            let inherited = || run.is_local().then(|| run.analyser.facts.variable(variable))?;
            plan.places
                .extend(run.variable(variable).cloned().or_else(|| inherited().map(Text::from)));
        }
        plan
    }

    fn gather(&mut self, run: &mut Run<'_, '_>) {
        for (role, word) in &self.words {
            match role {
                Role::Folder => run.work_in(word),
                Role::Name | Role::Selector => self.names.push(word.clone()),
                Role::Source | Role::Destination if names_host(&word.value) => {
                    self.names.push(word.clone())
                }
                Role::Place => self.places.push(word.clone()),
                Role::Payload => self.payload.push(word.clone()),
                _ => {}
            }
        }
        if run.context.stdin != Text::default() {
            self.payload.push(run.context.stdin.clone());
        }
    }

    pub fn with_role(&self, wanted: Role) -> impl Iterator<Item = &Text> {
        self.words.iter().filter(move |(role, _)| *role == wanted).map(|(_, word)| word)
    }

    fn read(&mut self, run: &mut Run<'_, '_>) {
        for (role, word) in self.words.iter().filter(|(_, word)| word.value != "-") {
            // A description does not say whether links are followed, as `diff` and `zip` do.
            let contents = |tree| if tree { Reading::tree(true) } else { Reading::Contents };
            match role {
                Role::Probe => run.read(word, Reading::Presence),
                Role::List => run.read(word, Reading::Names),
                Role::Read => run.read(word, contents(self.all)),
                Role::ReadTree => {
                    run.read(word, contents(run.entry(&run.locate(word)) != Some(Entry::File)))
                }
                Role::Use => drop(run.consume(word, Reading::Contents)),
                Role::Source if names_host(&word.value) => {}
                Role::Upload | Role::Source => {
                    let how = contents(self.all || is_folder(run, word));
                    self.payload.push(run.consume(word, how));
                }
                _ => {}
            }
        }
    }

    fn perform(&self, run: &mut Run<'_, '_>, deed: Deed, call: &Invocation<'_>, name: &str) {
        let activity = match deed {
            Deed::Build => Activity::Build,
            Deed::Test => Activity::Test,
            Deed::Check => Activity::Check,
            Deed::Format => Activity::Format,
            Deed::Run => Activity::Run,
            Deed::Clean => Activity::Clean,
            Deed::Install | Deed::InstallGlobal => Activity::Install {
                packages: self.with_role(Role::Package).cloned().collect(),
                global: deed == Deed::InstallGlobal || call.is_set(Role::Global),
            },
            Deed::Operate { verb, noun, all } => return self.operate(run, verb, noun, all, name),
            Deed::Decode => return run.output.absorb(&[Origin::Decoded]),
            Deed::Records => return run.output.absorb(&[Origin::Records(name.into())]),
            Deed::Environment => return run.output.absorb(&[Origin::Environment]),
            Deed::Quiet
            | Deed::Number
            | Deed::Location
            | Deed::Filter
            | Deed::Unpack
            | Deed::ShellInput => return,
            Deed::Unknown => {
                let typed = format!("{name} {}", Text::join(call.command_words()));
                let cause = format!("darf cannot tell what this `{}` does", typed.trim_end());
                return run.unknown(Unknown::Program(cause));
            }
        };
        run.emit(Kind::Develop(activity));
    }

    fn operate(&self, run: &mut Run<'_, '_>, verb: Verb, noun: Noun, all: bool, name: &str) {
        let stays_here = |word: &Text| !names_host(&word.value) && !word.value.starts_with(ANY);
        let verb = match verb {
            Verb::Reveal => {
                run.output.absorb(&[Origin::Credential(name.into())]);
                verb
            }
            _ if self.dry_run => Verb::Inspect,
            Verb::Upload if self.with_role(Role::Destination).any(stays_here) => Verb::Inspect,
            _ => verb,
        };
        let picks_many = self.with_role(Role::Selector).next().is_some()
            || self.names.iter().any(|name| name.value.contains('*'));
        run.operate(Operation {
            verb,
            noun,
            names: self.names.clone(),
            places: self.places.clone(),
            sweeping: all || self.all || picks_many,
            payload: if verb == Verb::Inspect { Vec::new() } else { self.payload.clone() },
        });
    }

    fn connect(&self, run: &mut Run<'_, '_>) {
        for (role, word) in &self.words {
            let fetch = || Request::fetch(word.clone());
            let answer = match role {
                Role::Send if !self.dry_run => {
                    run.request(Request { changes: true, body: self.payload.clone(), ..fetch() })
                }
                Role::Fetch | Role::Send => run.request(fetch()),
                Role::Source if names_host(&word.value) => {
                    Text::from_origin(Origin::Download(word.value.clone()))
                }
                Role::Registry => {
                    run.operate(Operation::new(Verb::Repoint, Noun::Registry).named(word.clone()));
                    continue;
                }
                _ => continue,
            };
            run.output.absorb(&answer.origins);
        }
    }

    fn write(&self, run: &mut Run<'_, '_>) {
        let mut content = run.output.with_value(ANY);
        self.payload.iter().for_each(|text| content.absorb(&text.origins));
        for (role, word) in self.words.iter().filter(|(_, word)| !self.dry_run && word.value != "-")
        {
            let how = match role {
                Role::Write => Writing::Replace,
                Role::Append => Writing::Append,
                Role::Edit => Writing::Edit,
                Role::Make => Writing::Create,
                Role::Fill => Writing::Fill,
                Role::Attributes if self.all => Writing::TreeAttributes,
                Role::Attributes => Writing::Attributes,
                Role::Destination if names_host(&word.value) => continue,
                Role::Destination if self.all || is_folder(run, word) => Writing::Fill,
                Role::Destination => Writing::Replace,
                Role::Remove | Role::RemoveTree => {
                    run.delete(word, self.all || *role == Role::RemoveTree);
                    continue;
                }
                _ => continue,
            };
            run.write(word, how, content.clone());
        }
    }

    /// Where a remote command runs.
    pub fn site(&self, deeds: &[Deed]) -> Site {
        let first =
            || self.names.iter().chain(&self.places).next().cloned().unwrap_or_else(Text::unknown);
        let noun = deeds.iter().find_map(|deed| match deed {
            Deed::Operate { noun, .. } => Some(*noun),
            _ => None,
        });
        match noun {
            Some(Noun::Host) => Site::Host(first()),
            Some(Noun::Container) => Site::Container(first()),
            _ => Site::Cluster([self.names.as_slice(), &self.places].concat()),
        }
    }
}
