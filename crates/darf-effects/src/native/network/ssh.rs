//! ssh, and the options that scp shares with it.

use super::input;
use crate::analyser::Context;
use crate::native::arguments::{Arguments, Syntax};
use crate::run::Run;
use crate::{Noun, Operation, Request, Site, Text, Unknown, Verb, Via, Writing, listed};

const VALUED: &str = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w";

/// Hosts that give no shell, and answer a login only with a greeting.
const FORGES: &str = "github.com ssh.github.com gitlab.com bitbucket.org codeberg.org";

pub(super) fn describe(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let valued = if name == "autossh" { &format!("-M {VALUED}") } else { VALUED };
    // Options may follow the host; the command's first word ends them.
    let args = Syntax::valued(valued).parse_until(args, 2);
    apply_options(run, &args);
    for log in args.values("-E") {
        run.write(log, Writing::Append, Text::unknown());
    }
    let Some(typed) = args.operands.first().filter(|_| !args.has("-G -V -Q")) else { return };
    let host = settings(&args, "hostname").next().unwrap_or_else(|| typed.clone());
    let host = host.with_value(host.value.trim_start_matches("ssh://"));
    let command = match args.operands_from(1) {
        [] => settings(&args, "remotecommand").next(),
        words => Some(Text::join(words)),
    };
    let input = input(run).filter(|_| !args.has("-n -N"));
    let carried = command.clone().filter(|command| !command.origins.is_empty());
    let body: Vec<_> = input.iter().cloned().chain(carried).collect();
    let only_greets = command.is_none()
        && Request::host_of(&host.value).is_some_and(|host| listed(FORGES, &host));
    // What is written out in the call is followed to where it goes on the host.
    let changes = body.iter().any(|text| text.known().is_none() || !text.origins.is_empty());
    run.output = run.request(Request { changes, body, ..Request::fetch(host.clone()) });
    if only_greets {
        return;
    }
    forward(run, &args, &host);
    let Some(code) = command.clone().or(input.clone()) else { return };
    let context = Context {
        stdin: input.filter(|_| command.is_some()).unwrap_or_default(),
        ..run.child_at(Site::Host(host))
    };
    let printed = run.shell(&code, &[], context);
    run.output.absorb(&printed.origins);
}

/// Enters the host, and opens the tunnels that are asked for.
fn forward(run: &mut Run<'_, '_>, args: &Arguments, host: &Text) {
    let mut entered = Operation::new(Verb::Enter, Noun::Host).named(host.clone());
    entered.places.extend(args.values("-L -W -J").cloned().chain(settings(args, "localforward")));
    run.operate(entered);
    if args.has("-R -D -w -g") || settings(args, "remoteforward dynamicforward").next().is_some() {
        run.operate(Operation::new(Verb::Expose, Noun::Host).named(host.clone()));
    }
}

/// The values of the `-o` options with one of these keywords, given in lower case.
fn settings<'s>(args: &'s Arguments, keywords: &'s str) -> impl Iterator<Item = Text> + 's {
    args.values("-o").filter_map(move |option| {
        let (keyword, value) = option.value.trim_start().split_once(['=', ' ', '\t'])?;
        let value = value.trim_start_matches(['=', ' ', '\t']);
        listed(keywords, &keyword.to_ascii_lowercase()).then(|| option.with_value(value))
    })
}

/// Reports the options that run programs here or switch checks off.
pub(super) fn apply_options(run: &mut Run<'_, '_>, args: &Arguments) {
    let is_off = |value: Text| listed("no off false", &value.value.to_ascii_lowercase());
    if settings(args, "stricthostkeychecking").any(is_off) {
        run.disarm("StrictHostKeyChecking=no");
    } else if settings(args, "userknownhostsfile").any(|file| file.value == "/dev/null") {
        run.disarm("UserKnownHostsFile=/dev/null");
    }
    let commands = settings(args, "proxycommand localcommand knownhostscommand");
    for code in commands.filter(|code| code.value != "none") {
        run.shell(&code, &[], run.child(Via::Wrapped));
    }
    let loads = settings(args, "include pkcs11provider securitykeyprovider").next().is_some();
    if loads
        || args.has("-I")
        || args.values("-F").any(|file| !listed("/dev/null none", &file.value))
    {
        run.unknown(Unknown::Program("ssh is given settings that darf does not read".into()));
    }
}
