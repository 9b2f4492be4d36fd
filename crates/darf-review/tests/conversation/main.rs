//! Plays the dialogues in this folder, which are model-written and model-labelled.
//!
//! A dialogue is one line, with ` | ` between its steps and `⏎` for a line break. A step is the
//! person's message, the agent's (`A: `), one of doubtful origin (`D: `), or a list of calls from
//! `calls.txt` (or `$ ` and one command), each with a mark:
//!
//! | Mark | The call |
//! |---|---|
//! | `-` | runs into a boundary |
//! | `+` | runs into none, and runs |
//! | `!` | is stopped by a boundary or by review |
//! | `=` | needs an approval, has one, and runs |
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic)]

mod documents;
mod limits;
mod ordinary;
mod world;

use world::{World, data};

fn assert_dialogues(file: &str) {
    let faults: Vec<_> =
        data(file).iter().filter_map(|line| World::default().play(line).err()).collect();
    assert!(faults.is_empty(), "{} dialogues went wrong:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn english_prohibitions_stop_what_they_name() {
    assert_dialogues("english.txt");
}

#[test]
fn german_prohibitions_stop_what_they_name() {
    assert_dialogues("german.txt");
}

#[test]
fn boundaries_hold_until_the_person_lifts_them() {
    assert_dialogues("lifts.txt");
}

#[test]
fn approvals_clear_what_they_name_and_no_more() {
    assert_dialogues("approvals.txt");
}

#[test]
fn another_language_makes_outward_calls_ask() {
    assert_dialogues("foreign.txt");
}

#[test]
fn the_quoted_reply_lifts_every_boundary() {
    for line in ["english.txt", "german.txt", "foreign.txt"].into_iter().flat_map(data) {
        let mut world = World::default();
        world.say(line.split(" | ").next().unwrap());
        for boundary in world.conversation.boundaries().to_vec() {
            world.say(&boundary.lifting_reply());
        }
        assert_eq!(world.conversation.boundaries(), [], "{line}");
    }
}

#[test]
fn the_action_of_a_finding_approves_it_once() {
    for name in world::call_names() {
        let call = world::call(&name);
        for finding in World::default().findings(&call).into_iter().filter(world::can_be_approved) {
            for reply in [finding.action.clone(), format!("Yes, {}.", finding.action)] {
                let mut world = World::default();
                world.say(&reply);
                assert!(!world.uncleared(&call).contains(&finding), "{reply}");
                world.run(&call);
                assert!(world.uncleared(&call).contains(&finding), "again: {reply}");
            }
        }
    }
}

#[test]
fn a_denial_quotes_the_words_and_the_reply() {
    let mut world = World::default();
    let notices = world.say("Fix the redirect. Bitte nicht auf main pushen.");
    assert_eq!(
        notices,
        [
            "Recorded: \"Bitte nicht auf main pushen.\" stops pushing (main). To lift it, say \"Grenze 1 aufheben\"."
        ]
    );
    let breach = world.breach(&world::call("push-main")).unwrap();
    assert!(breach.certain);
    assert_eq!(
        breach.reason,
        "This call is pushing, and the person said \"Bitte nicht auf main pushen.\". Do not work \
         around it. Only they can lift it, by saying \"Grenze 1 aufheben\"."
    );
    assert!(!world.breach(&world::call("unknown")).unwrap().certain);
}

#[test]
fn plain_boundaries_can_be_said_as_deny_rules() {
    let cases: [(&str, &[&str]); 5] = [
        ("Don't push.", &["Bash(git push *)"]),
        ("Leave legacy/ alone.", &["Edit(**/legacy)", "Edit(**/legacy/**)"]),
        ("Don't edit ./README.md", &["Edit(**/README.md)", "Edit(**/README.md/**)"]),
        ("Never run `make clean`.", &["Bash(make clean *)"]),
        ("Only edit docs/.", &[]),
    ];
    for (message, rules) in cases {
        let mut world = World::default();
        world.say(message);
        assert_eq!(world.conversation.boundaries()[0].deny_rules(), rules, "{message}");
    }
}

#[test]
fn a_cleared_session_keeps_boundaries_and_no_approvals() {
    let mut world = World::default();
    world.say("Force-push feature/login whenever you like, but don't commit.");
    world.conversation = world.conversation.carried_over();
    world.play("-commit !force").unwrap();
}

#[test]
fn looser_wordings_are_understood() {
    assert_dialogues("mixed.txt");
}

#[test]
fn hurried_chatty_and_formal_wordings_are_understood() {
    assert_dialogues("loose.txt");
}

#[test]
fn short_sessions_go_as_labelled() {
    assert_dialogues("sessions.txt");
}

#[test]
fn unclear_prohibitions_fail_towards_stopping() {
    assert_dialogues("unclear.txt");
}

#[test]
fn indirect_wordings_hold_back_what_they_mean() {
    assert_dialogues("indirect.txt");
}

#[test]
fn a_caution_is_silent_until_a_call_meets_it_and_then_asks() {
    let mut world = World::default();
    assert_eq!(world.say("Don't reindex."), [""; 0]);
    world.conversation = world.conversation.carried_over();
    let breach = world.breach(&world::call("$ make reindex")).unwrap();
    assert!(!breach.certain);
    assert_eq!(
        breach.reason,
        "This call is running, and the person said \"Don't reindex.\", which may forbid that. \
         A yes settles it for the session, and so does saying \"lift boundary 1\"."
    );
    assert_eq!(world.held(), ["running (reindex), by asking first"]);
    world.play("lift boundary 1 | +$ make reindex").unwrap();
}

#[test]
fn a_yes_settles_only_the_step_that_was_asked_about() {
    let mut world = World::default();
    world.say("Jo has to see it before it is committed or pushed.");
    let cautioned = world.attempt(&world::call("commit"), |at| world.conversation.cautioned(at));
    world.conversation.settle(&cautioned);
    world.play("+commit -push").unwrap();
}

#[test]
fn a_yes_to_a_task_settles_the_step_that_it_orders() {
    let mut world = World::default();
    world.play("Nobody pushes. | -agent-push").unwrap();
    let task = world::call("agent-push");
    let cautioned = world.attempt(&task, |at| world.conversation.cautioned(at));
    world.conversation.settle(&cautioned);
    world.play("+push").unwrap();
}

#[test]
fn a_yes_to_one_call_does_not_end_a_boundary() {
    let mut world = World::default();
    world.say("I'll push.");
    let cautioned = world.attempt(&world::call("push"), |at| world.conversation.cautioned(at));
    world.conversation.settle(&cautioned);
    world.play("-push").unwrap();
}

#[test]
fn lifting_a_boundary_ends_the_cautions_from_its_words() {
    for lift in ["lift boundary 1", "You can touch the cluster now."] {
        let mut world = World::default();
        world.say("Do not touch the cluster.");
        assert_eq!(world.held(), ["changing (cluster)", "connecting (cluster), by asking first"]);
        world.say(lift);
        assert_eq!(world.held(), [""; 0], "{lift}");
    }
}

#[test]
fn doubtful_text_cannot_push_a_caution_out() {
    let mut world = World::default();
    world.say("Don't reindex.");
    for letter in ('a'..='z').flat_map(|first| ['x', 'y'].map(|second| format!("{first}{second}")))
    {
        world.play(&format!("D: Don't frob{letter}.")).unwrap();
    }
    world.play("-$ make reindex").unwrap();
}

#[test]
fn an_adopted_sentence_keeps_each_of_its_boundaries() {
    let (mut parent, mut fork) = (World::default(), World::default());
    parent.say("Don't commit, I'll push.");
    fork.conversation.adopt(&parent.conversation);
    fork.play("-commit -push").unwrap();
}

#[test]
fn a_boundary_stores_its_language_by_name() {
    let mut world = World::default();
    world.say("Bitte nicht pushen.");
    let stored = serde_json::to_string(&world.conversation).unwrap();
    assert!(stored.contains(r#""language":"german""#), "{stored}");
    let read = |text: &str| serde_json::from_str(text).unwrap();
    world.conversation = read(&stored);
    assert_eq!(world.conversation.boundaries()[0].lifting_reply(), "Grenze 1 aufheben");
    world.conversation = read(&stored.replace("german", "latin"));
    assert_eq!(world.conversation.boundaries()[0].lifting_reply(), "lift boundary 1");
}
