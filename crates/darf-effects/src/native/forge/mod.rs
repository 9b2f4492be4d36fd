//! Clients of code forges. Most of their commands are data; here are those that call the forge's
//! API directly, and those that run git.

mod graphql;
pub(crate) mod rest;

use self::rest::ApiCall;
use crate::native::Describe;
use crate::native::arguments::{Arguments, Syntax};
use crate::native::git::Client;
use crate::run::Run;
use crate::{Git, Origin, Request, Text, programs};

pub(crate) fn find(name: &str) -> Option<Describe> {
    matches!(name, "gh" | "glab").then_some(describe)
}

fn describe(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let host = if name == "gh" { "github.com" } else { "gitlab.com" };
    let valued = "-X --method -f --raw-field -F --field -H --header --input -q --jq -t --template \
        --hostname --cache -p --preview -R --repo -b --branch -u --upstream-remote-name";
    let parsed = Syntax::valued(valued).parse(args);
    match (parsed.operand(0), parsed.operand(1)) {
        _ if parsed.has("--help") => drop(programs::describe(run, name, args)),
        ("api", _) => api(run, host, &parsed),
        ("pr" | "mr", "checkout") | ("co", _) => check_out(run, host, &parsed),
        ("repo" | "gist", "clone") => clone(run, host, &parsed),
        _ => drop(programs::describe(run, name, args)),
    }
}

fn api(run: &mut Run<'_, '_>, host: &str, args: &Arguments) {
    let endpoint = args.operands.get(1).cloned().unwrap_or_else(Text::unknown);
    let mut fields = Vec::new();
    for (option, field) in &args.options {
        let Some(field) = field else { continue };
        let (key, value) = field.value.split_once('=').unwrap_or(("", &field.value));
        match (option.as_str(), value.strip_prefix('@')) {
            ("-F" | "--field", Some(file)) => fields.push((key.into(), run.contents(&file.into()))),
            ("-F" | "--field" | "-f" | "--raw-field", _) => {
                fields.push((key.into(), field.with_value(value)));
            }
            ("--input", _) => fields.extend(rest::fields_of(&run.contents(field))),
            _ => {}
        }
    }
    let implied = if args.has("-f -F --field --raw-field --input") { "POST" } else { "GET" };
    let method = args.value("-X --method").map_or(implied, |method| &method.value);
    let method = method.to_ascii_uppercase();
    let chosen = args.value("--hostname").or(run.variable("GH_HOST")).cloned();
    let host = chosen.as_ref().map_or(host, |host| &host.value);
    let url = match endpoint.value.contains("://") {
        true => endpoint.clone(),
        false => endpoint.with_value(format!("https://{host}/{}", endpoint.value)),
    };
    if chosen.is_some() || url == endpoint {
        let body = fields.iter().map(|(_, value)| value.clone()).collect();
        run.request(Request { changes: method != "GET", body, ..Request::fetch(url.clone()) });
    }
    ApiCall { method: &method, url: &url, fields }.report(run);
    run.output = Text::from_origin(Origin::Download(url.value));
}

/// The URL of a repository that is given as a URL or as `owner/name`.
pub(crate) fn repository_url(host: &str, repository: &Text) -> Text {
    if repository.value.contains(':') {
        return repository.clone();
    }
    repository.with_value(format!("https://{host}/{}", repository.value))
}

fn check_out(run: &mut Run<'_, '_>, host: &str, args: &Arguments) {
    let remote = args.value("-R --repo").map_or("origin".into(), |repo| repository_url(host, repo));
    let mut git = Client::new(run);
    git.act(Git::Fetch { remote });
    git.act(Git::Switch { to: args.value("-b --branch").cloned().unwrap_or_else(Text::unknown) });
}

/// What follows `--` goes to `git clone`.
fn clone(run: &mut Run<'_, '_>, host: &str, args: &Arguments) {
    let end = args.separator.unwrap_or(args.operands.len());
    let mut words = vec!["clone".into()];
    words.extend_from_slice(args.operands_from(end));
    words.push(args.operands.get(2).map_or_else(Text::unknown, |repo| repository_url(host, repo)));
    words.extend(args.operands.get(3).filter(|_| end > 3).cloned());
    run.describe("git", &words);
}
