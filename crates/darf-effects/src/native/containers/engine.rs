//! The commands of Docker and its relatives that run something in a container. Program data
//! describes the others.

use super::follow;
use super::mounts::{self, Mount};
use crate::analyser::Context;
use crate::native::arguments::{Arguments, Syntax};
use crate::run::Run;
use crate::{Noun, Operation, Reading, Site, Text, Verb, Writing, listed, programs};

const PLACES: &str = "-H --host -c --context --connection --url";
const PLACE_VARIABLES: [&str; 3] = ["DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST"];
const ENGINE_VALUED: &str = "-H --host -c --context --connection --url --config -l --log-level \
    --tlscacert --tlscert --tlskey -n --namespace";
const COMPOSE_VALUED: &str = "-H --host -c --context -f --file -p --project-name --profile \
    --env-file --project-directory --progress --ansi --parallel";
const START_VALUED: &str = "-a --attach --add-host --annotation --cap-add --cap-drop --cgroupns \
    --cgroup-parent --cidfile -c --cpu-shares --cpus --cpuset-cpus --detach-keys --device --dns \
    --dns-search --entrypoint -e --env --env-file --expose --gpus --group-add --health-cmd \
    --health-interval --health-retries --health-start-period --health-timeout -h --hostname \
    --index --ip --ipc -l --label --label-file --link --log-driver --log-opt --mac-address -m \
    --memory --memory-swap --mount --name --net --network --network-alias --pid --pids-limit \
    --platform --pod -p --publish --pull --restart --runtime --security-opt --shm-size \
    --stop-signal --stop-timeout --sysctl --tmpfs --ulimit -u --user --userns --uts -v --volume \
    --volumes-from -w --workdir --cpu-period --cpu-quota --cpuset-mems --dns-option --domainname \
    --health-start-interval --ip6 --memory-reservation --memory-swappiness --oom-score-adj \
    --storage-opt";
const START_SWITCHES: &str = "-d --detach -i --interactive -t --tty -T --no-TTY --no-tty -P -q \
    --quiet --quiet-pull --rm --init --privileged --read-only --publish-all --no-healthcheck \
    --no-deps --build --service-ports --use-aliases --remove-orphans --replace --sig-proxy";
const HOST_CAPABILITIES: &str = "ALL SYS_ADMIN SYS_MODULE SYS_RAWIO DAC_READ_SEARCH";

pub(super) fn engine(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let global = parse(ENGINE_VALUED, args);
    let grouped = usize::from(global.operand(0) == "container");
    let rest = global.operands_from(grouped + 1);
    let leading = args.get(..args.len() - global.operands.len()).unwrap_or_default();
    let command = global.operand(grouped);
    if grouped == 1 {
        run.amounts_to([&[name.into()], global.operands_from(1)].concat());
    } else if (name, command) == ("docker", "compose") {
        run.amounts_to([&["docker-compose".into()], rest].concat());
    }
    if !listed("compose run create exec", command) {
        programs::describe(run, name, args);
        return;
    }
    if !leading.is_empty() {
        run.respell([&[name.into()], global.operands.as_slice()].concat());
    }
    let places = places(run, &global);
    match command {
        "compose" => {
            let options = global.values(PLACES).flat_map(|place| ["-H".into(), place.clone()]);
            describe_compose(
                run,
                "docker-compose",
                &options.chain(rest.to_vec()).collect::<Vec<_>>(),
            );
        }
        "exec" => enter(run, name, rest, places),
        _ => start(run, name, rest, places),
    }
}

pub(super) fn compose(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    if name == "docker-compose" {
        run.amounts_to([&["docker".into(), "compose".into()], args].concat());
    }
    describe_compose(run, name, args);
}

fn describe_compose(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let global = parse(COMPOSE_VALUED, args);
    let places = places(run, &global);
    if listed("run exec", global.operand(0)) {
        run.load_settings(global.values("--env-file").cloned().collect());
    }
    match global.operand(0) {
        "run" => start(run, name, global.operands_from(1), places),
        "exec" => enter(run, name, global.operands_from(1), places),
        _ => drop(programs::describe(run, name, args)),
    }
}

fn parse(valued: &str, args: &[Text]) -> Arguments {
    Syntax { ordered: true, ..Syntax::valued(valued) }.parse(args)
}

/// An option that is not listed may take a value, which would be mistaken for the image.
fn may_misread(args: &Arguments) -> bool {
    let is_unlisted =
        |(name, value): &(String, Option<Text>)| value.is_none() && !listed(START_SWITCHES, name);
    args.may_hide_option || args.options.iter().any(is_unlisted)
}

/// The program that an image starts, if the call or the image's name says so.
fn entrypoint(args: &Arguments, image: &Text, command: &[Text]) -> Option<Text> {
    if let Some(program) = args.value("--entrypoint") {
        return Some(program.clone()).filter(|program| !program.value.is_empty());
    }
    let name = image.known()?.rsplit('/').next()?.split([':', '@']).next()?;
    let name = name.strip_suffix("-cli").unwrap_or(name);
    let names_program = command.first()?.value.rsplit('/').next().is_some_and(programs::is_known);
    (programs::is_known(name) && !names_program).then(|| name.into())
}

/// The engine that the call picks, if it is not the default one.
fn places(run: &Run<'_, '_>, global: &Arguments) -> Vec<Text> {
    let variables = PLACE_VARIABLES.iter().filter_map(|name| run.variable(name));
    global.values(PLACES).chain(variables).cloned().collect()
}

/// `run` and `create`: an image or a service, then a command.
fn start(run: &mut Run<'_, '_>, name: &str, args: &[Text], places: Vec<Text>) {
    let args = parse(START_VALUED, args);
    let Some((image, command)) = args.operands.split_first() else { return };
    if may_misread(&args) {
        run.unknown_arguments(name);
    }
    let names = args.value("--name").cloned().into_iter().collect();
    let created = Operation::new(Verb::Create, Noun::Container);
    run.operate(Operation { names, places: places.clone(), ..created });
    report_reach(run, &args, &places);
    let mounts: Vec<_> = args.options.iter().filter_map(Mount::parse).collect();
    mounts.iter().for_each(|mount| mount.report(run));

    let program = entrypoint(&args, image, command);
    let words: Vec<_> = program.iter().chain(command).cloned().collect();
    // Options go to the image's own program, of which nothing is known.
    if words.first().is_some_and(|program| !program.value.starts_with('-')) {
        let first_effect = run.analyser.analysis.effects.len();
        let context = context(run, &args, args.value("--name").unwrap_or(image), &places);
        follow(run, words, context);
        mounts::report_on_host(run, &mounts, first_effect);
    }
    if args.has("-d --detach") && args.value("-d --detach").is_none() {
        // It prints the id of one container.
        run.output = format!("{}\n", crate::NAME).into();
    }
}

/// `exec`: a container or a service, then a command.
fn enter(run: &mut Run<'_, '_>, name: &str, args: &[Text], places: Vec<Text>) {
    let args = parse(START_VALUED, args);
    let Some((container, command)) = args.operands.split_first() else { return };
    if may_misread(&args) {
        run.unknown_arguments(name);
    }
    let entered = Operation::new(Verb::Enter, Noun::Container).named(container.clone());
    run.operate(Operation { places: places.clone(), ..entered });
    report_reach(run, &args, &places);
    let context = context(run, &args, container, &places);
    follow(run, command.strip_prefix(&["--".into()]).unwrap_or(command).to_vec(), context);
}

/// Reports the options that reach into the host or into another container.
fn report_reach(run: &mut Run<'_, '_>, args: &Arguments, places: &[Text]) {
    for (option, word) in &args.options {
        let value = word.as_ref().map_or("", |word| &word.value);
        let reaches_host = match option.as_str() {
            "--privileged" => value != "false",
            "--pid" | "--userns" | "--cgroupns" => value == "host",
            "--cap-add" => {
                let capabilities = value.to_ascii_uppercase().replace("CAP_", "");
                capabilities.split(',').any(|capability| listed(HOST_CAPABILITIES, capability))
            }
            "--security-opt" => value.ends_with("unconfined"),
            "--device" => !listed("/dev/kvm /dev/dri /dev/fuse /dev/snd /dev/net/tun", value),
            _ => false,
        };
        let sibling = match option.as_str() {
            "--volumes-from" => Some(value),
            "--pid" | "--ipc" | "--net" | "--network" => value.strip_prefix("container:"),
            _ => None,
        };
        if reaches_host {
            run.operate(Operation::new(Verb::Disarm, Noun::Container).named(option.as_str()));
        } else if let Some(sibling) = sibling {
            let entered = Operation::new(Verb::Enter, Noun::Container).named(sibling);
            run.operate(Operation { places: places.to_vec(), ..entered });
        }
    }
    for file in args.values("--env-file") {
        run.consume(file, Reading::Contents);
    }
    run.load_settings(args.values("--env-file").cloned().collect());
    for file in args.values("--cidfile") {
        run.write(file, Writing::Create, Text::unknown());
    }
}

/// Where the inner command runs. On another engine, that is another machine.
fn context(run: &Run<'_, '_>, args: &Arguments, container: &Text, places: &[Text]) -> Context {
    let site = match &run.context.site {
        Site::Host(_) | Site::Cluster(_) => run.context.site.clone(),
        _ if places.is_empty() => Site::Container(container.clone()),
        _ => Site::Cluster([std::slice::from_ref(container), places].concat()),
    };
    let mut context = run.child_at(site);
    if let Some(folder) = args.value("-w --workdir") {
        context.cwd = run.analyser.locate(folder, &context);
    }
    context.variables.extend(args.values("-e --env").filter_map(|setting| {
        match setting.value.split_once('=') {
            Some((name, value)) => Some((name.to_owned(), setting.with_value(value))),
            None => Some((setting.value.clone(), run.variable(&setting.value)?.clone())),
        }
    }));
    context
}
