//! Prints the median time of a call in microseconds: `call HOME COMMAND...`. `.ci/bindings bench`
//! sets it beside the same loop in Python and Node.

use std::path::PathBuf;
use std::time::Instant;

use darf::{Call, Engine, Event, Message, Mode, Options, Start};

const ROUNDS: usize = 500;

fn main() {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let Some(home) = arguments.next().map(PathBuf::from) else { return };
    let managed_settings = Some(home.join("managed-settings.json"));
    let engine = Engine::new(Options { managed_settings, ..Options::in_home(&home) });
    let message = |event| Message { session: "rust".into(), event };
    let start = Start { mode: Some(Mode::Auto), ..Start::new(home.join("app")) };
    engine.handle(&message(Event::Start(start)));

    let calls: Vec<_> =
        arguments.map(|command| message(Event::Call(Call::bash(&command).into()))).collect();
    let time = |call| {
        let began = Instant::now();
        assert_eq!(engine.handle(call).error, None);
        began.elapsed()
    };
    let mut times: Vec<_> = calls.iter().cycle().take(ROUNDS * calls.len()).map(time).collect();
    times.sort();
    println!("{}", times.get(times.len() / 2).map_or(0, |median| median.as_micros()));
}
