//! Container engines and cluster clients.

mod engine;
mod kubectl;
mod manifests;
mod mounts;
mod resources;

use crate::analyser::Context;
use crate::native::Describe;
use crate::run::Run;
use crate::{ANY, Location, Site, Text, Via};

pub(crate) fn find(name: &str) -> Option<Describe> {
    match name {
        "docker" | "podman" | "nerdctl" | "finch" => Some(engine::engine),
        "docker-compose" | "podman-compose" => Some(engine::compose),
        "kubectl" | "oc" | "kubecolor" => Some(kubectl::describe),
        _ => None,
    }
}

/// The context of a command in a container, which has its own folders and variables.
fn inside(run: &Run<'_, '_>, site: Site) -> Context {
    let cwd = Location { path: ANY.into(), ..Location::default() };
    Context { site, cwd, variables: Vec::new(), ..run.child(Via::Wrapped) }
}

/// Follows a command in a container, whose output becomes the client's.
fn follow(run: &mut Run<'_, '_>, words: Vec<Text>, context: Context) {
    if !words.is_empty() {
        let printed = run.spawn(words, context);
        run.output.absorb(&printed.origins);
    }
}
