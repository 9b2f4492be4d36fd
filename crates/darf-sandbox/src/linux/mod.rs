//! One run, from the policy to the report.
//!
//! ```text
//! darf run (proxy, signals) ─▶ bwrap ─▶ darf as process 1 ─▶ the command
//!                           └▶ a deputy, which makes the mounts and ends
//! ```
//!
//! bubblewrap starts while darf searches the project. The command waits until the mounts are made.

mod agent;
mod bubblewrap;
mod caches;
mod credentials;
mod deputy;
mod filter;
mod git;
mod hosts;
mod init;
mod layout;
mod mounts;
mod placeholder;
mod plan;
mod proxy;
mod relay;
mod report;
mod rules;
mod sandbox;
mod settings;
mod signals;
mod store;
mod survey;
mod temporary;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};

use darf::Engine;
use darf::policy::Policy;
pub use init::serve_as_init;
pub use relay::relay_hook;
pub use sandbox::probe;

use self::hosts::Hosts;
use self::plan::Plan;
use self::proxy::Proxy;
use self::relay::Relay;
use self::sandbox::Sandbox;
use self::settings::Settings;
use self::store::Store;
use crate::{Error, Job, Tell};

/// Says, inside a sandbox, whether it holds a `command` or an `agent`.
const VARIABLE: &str = "DARF_SANDBOX";

/// Runs the job to its end, and gives its exit status. If a signal ended it, the same signal ends
/// this process. Call it once, and before starting any thread, since it blocks signals to pass them on.
pub fn run(engine: &Engine, job: &Job, tell: Tell) -> Result<ExitCode, Error> {
    sandbox::refuse_to_nest()?;
    signals::block();
    confine(engine, job, tell).map(signals::end_like)
}

fn confine(engine: &Engine, job: &Job, tell: Tell) -> Result<ExitStatus, Error> {
    let policy = whole_policy(engine, &job.project)?;
    let scene = engine.scene(&job.project);
    let settings = Settings::read(&policy, &scene, tell)?;
    let store = Store::open(engine.options())?;
    let mut plan = Plan::open(engine, &policy, &settings, &scene, &store, tell)?;
    let mut hosts = Hosts::new(&policy, &settings);
    if job.is_agent {
        agent::hosts().for_each(|host| hosts.allow(&host));
        plan.variables.extend(agent::furnish(engine.options(), &mut plan.layout)?);
    }
    let program = bubblewrap::find(|folder| plan.layout.is_writable(folder))?;
    let mut bubblewrap = Command::new(&program);
    bubblewrap.env(VARIABLE, if job.is_agent { "agent" } else { "command" });
    bubblewrap.envs(proxy::variables(&hosts)).envs(plan.variables.drain(..));
    let filter = filter::program(settings.unix_sockets)?;
    let mut sandbox = Sandbox::start(bubblewrap, &filter, &plan.binary, &job.command)?;

    plan.guard(engine, &policy, &settings, job, tell)?;
    let listener = sandbox.mount(&plan.layout.steps(&store)?).or_else(|unfit| {
        sandbox::try_out(&program)?;
        Err(Error::Policy(unfit.to_string()))
    })?;
    if let Some(status) = signals::early_end() {
        return Ok(status);
    }
    sandbox.release()?;
    let relay = job.is_agent.then(|| Relay::new(&plan.binary, engine.options(), &job.project));
    Proxy::new(hosts, relay, tell).serve(listener);
    let status = sandbox.status()?;

    if !status.success() {
        report::likely_refusals(&plan.layout, &job.command).for_each(|line| tell(&line));
    }
    plan.intrusions().iter().for_each(|line| tell(line));
    // The placeholders go while the kernel takes the namespaces down.
    drop(plan);
    Ok(status)
}

/// The policy, unless a part of it cannot be read: that part may hold a deny rule.
fn whole_policy(engine: &Engine, project: &Path) -> Result<Policy, Error> {
    // A mistyped project would run without its rules.
    project.read_dir().map_err(Error::at(project))?;
    let policy = engine.policy(project)?;
    match policy.problems().iter().find(|problem| problem.fatal) {
        Some(problem) => Err(Error::Policy(problem.to_string())),
        None => Ok(policy),
    }
}

/// What is in `folder`, if it can be listed.
fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
