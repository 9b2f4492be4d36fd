//! Times a decision inside the process, in auto mode.
//!
//! `cargo bench -p darf-cli --bench decision -- [FILE]` judges the commands in FILE, JSON lines
//! with a `command` each. They are never run.

#![allow(clippy::unwrap_used)]

use darf::{Call, Engine, Event, Message, Mode, Options, Request, Start};
use darf_testkit::{Home, Times, file_argument, sample_commands, write_settings};

fn main() {
    let home = Home::new("unused");
    write_settings(&home, 1);
    let managed_settings = Some(home.locate("~/managed-settings.json"));
    let engine = Engine::new(Options { managed_settings, ..Options::in_home(&home.path) });
    let commands = sample_commands(&home, file_argument().as_deref());
    let requests: Vec<Request> = commands.iter().map(|text| Call::bash(text).into()).collect();
    let start = Start { mode: Some(Mode::Auto), ..Start::new(&home.project) };

    let (mut alone, mut rehearsal) = (Times::default(), engine.rehearsal());
    rehearsal.start(&start).unwrap();
    let grounds = engine.grounds(&home.project, None, &engine.disk());
    for request in &requests {
        let _ = alone.take(|| rehearsal.explain_on(request, &grounds, &engine.disk()));
    }

    let mut whole = Times::default();
    let message = |event| Message { session: "measured".into(), event };
    engine.handle(&message(Event::Start(start)));
    for call in requests.into_iter().map(Event::Call).map(message) {
        assert_eq!(whole.take(|| engine.handle(&call)).error, None);
    }

    println!("{:<48}{:>12}{:>12}", "", "median µs", "p99 µs");
    for (name, times) in
        [("the decision", alone), ("with settings read, journal and audit log", whole)]
    {
        println!("{name:<48}{:>12.1}{:>12.1}", times.percentile(50), times.percentile(99));
    }
}
