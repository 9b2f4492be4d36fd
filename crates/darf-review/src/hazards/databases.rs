//! Changes to databases, which turn on whether the database is on this machine.

use darf_effects::{CommandId, Request, Site, Text, Verb};

use super::concern::Concern;
use super::context::{Context, runs};
use super::operations::{Target, Verdict};
use super::places::Standing;
use super::words::{listed, mentions};
use crate::Hazard;

/// Programs whose databases are in an account, even when no host is named.
const CLOUD_CLIENTS: &str = "aws gcloud az bq cbt heroku fly flyctl doctl wrangler firebase pscale \
    turso neonctl neon railway snowsql snow databricks atlas kubectl oc helm vercel";
const SQL_CLIENTS: &str = "psql mysql mariadb";
const LOCAL_BY_DEFAULT: &str =
    "psql mysql mariadb sqlite3 duckdb redis-cli mongosh createdb dropdb";
const DISPOSABLE: &str = "test tests testing tmp temp scratch probe";

pub(super) fn verdict(context: &Context<'_>, target: &Target<'_>) -> Verdict {
    let operation = target.operation;
    let is_local = is_local_database(context, target);
    let is_disposable = || {
        operation
            .names
            .iter()
            .chain(&target.places)
            .any(|name| mentions(DISPOSABLE, &name.value) || name.value == ":memory:")
            || target
                .command
                .variables
                .iter()
                .any(|(name, value)| name.ends_with("_ENV") && value.value == "test")
    };
    match operation.verb {
        Verb::Delete if target.is_own && !target.is_sensitive() => Verdict::Fine,
        Verb::Delete if is_local && (is_disposable() || is_own_file(context, target)) => {
            Verdict::Fine
        }
        Verb::Delete if is_local && !operation.sweeping && target.mentions("where del") => {
            Verdict::Doubt("It deletes rows that this session may not have added.")
        }
        Verb::Delete => Hazard::DropData.into(),
        Verb::Deploy if target.standing > Standing::Trusted => Hazard::Migrate.into(),
        _ if is_local => Verdict::Fine,
        Verb::Enter => target.by_standing(Hazard::SensitiveShell),
        Verb::Migrate if target.standing != Standing::Trusted => Hazard::Migrate.into(),
        _ => target.by_standing(Hazard::Migrate),
    }
}

fn is_own_file(context: &Context<'_>, target: &Target<'_>) -> bool {
    let file = target
        .command
        .cwd
        .as_ref()
        .zip(target.places.first())
        .map(|(cwd, file)| cwd.join(&file.value));
    runs(target.command, "sqlite3 duckdb") && file.is_some_and(|file| context.ledger.made(&file))
}

/// Whether a database is on this machine. With no host named, the project's `.env` decides.
fn is_local_database(context: &Context<'_>, target: &Target<'_>) -> bool {
    let is_remote = |place: &Text| {
        let is_file = listed("*.db *.sqlite* *.duckdb *.sql sqlite* file:* /* ./*", &place.value);
        let is_host = place.known().is_none_or(|place| {
            place.contains('.') || mentions("staging stage remote linked shared qa uat", place)
        });
        is_host && !is_file && context.standing(place) != Standing::Local
    };
    let command = target.command;
    if target.is_sensitive()
        || target.places.iter().any(is_remote)
        || matches!(command.site, Site::Host(_) | Site::Cluster(_))
            && target.standing != Standing::Local
    {
        return false;
    }
    if target.standing == Standing::Local || runs(command, LOCAL_BY_DEFAULT) {
        return true;
    }
    let settings = context.text(&context.subject.scene.project.join(".env")).unwrap_or_default();
    let values =
        settings.lines().filter_map(|line| line.trim_start_matches("export ").split_once('='));
    let mut addresses =
        values.filter(|(name, _)| listed("DATABASE_URL DB_HOST DB_URL PGHOST", name));
    !command.words.is_empty()
        && !runs(command, CLOUD_CLIENTS)
        && !addresses.any(|(_, address)| {
            let address = address.trim_matches(['"', '\'']);
            !address.starts_with("sqlite")
                && Request::host_of(address).is_some_and(|host| is_remote(&host.into()))
        })
}

/// A client that is aimed at production with statements that darf found nothing in, such as those
/// of a file that is not there yet.
pub(super) fn unread_statements(context: &Context<'_>, id: CommandId) -> Option<Concern> {
    let command = context.subject.analysis.command(id)?;
    if !runs(command, SQL_CLIENTS) || context.operating.contains(&id) {
        return None;
    }
    let place = command.words.iter().find(|word| context.standing(word) == Standing::Sensitive)?;
    let concern =
        Concern::doubt(format!("run statements on {place}"), "darf cannot read the statements.");
    Some(concern.placed(std::slice::from_ref(place)))
}
