//! `darf mcp` and `darf acp`.

use darf_testkit::{Home, Mirror};
use serde_json::{Value, json};

use crate::{FORCE_PUSH, assert_holds, home, home_with};

fn notes() -> Home {
    home_with(json!({ "deny": ["mcp__notes__drop"], "ask": ["mcp__notes__send"] }))
}

fn mcp(home: &Home, capabilities: Value) -> Mirror {
    let mut proxy = Mirror::new(home, &["mcp"]);
    proxy.request(0, "initialize", json!({ "capabilities": capabilities }));
    proxy.respond(&json!(0), json!({ "serverInfo": { "name": "notes" } }));
    proxy
}

fn call(proxy: &mut Mirror, tool: &str) -> Value {
    proxy.request(1, "tools/call", json!({ "name": tool, "arguments": {} }))
}

#[test]
fn what_a_proxy_passes_on_keeps_every_byte() {
    let home = home();
    let lines = [
        r#"{ "id": 1, "new": 1.50, "method": "tools/call", "params": {"name": "get_note", "x": ["\u00e4"]} }"#,
        r#"{"method":"unheard/of","params":["\ud800"]}"#,
        r#"{"id":1,"result":{"big":123456789012345678901234567890}}"#,
    ];
    for subcommand in ["mcp", "acp"] {
        let mut proxy = Mirror::new(&home, &[subcommand]);
        assert_eq!(lines.map(|line| proxy.line(line)), lines);
    }
}

#[test]
fn a_line_that_might_hide_a_call_is_not_passed_on() {
    let home = notes();
    let mut proxy = mcp(&home, json!({}));
    for line in [
        r#"[{"id":1,"method":"tools/call","params":{"name":"drop"}}]"#,
        r#"{"id":1,"method":"ping","method":"tools/call","params":{"name":"drop"}}"#,
        r#"{"id":1,"method":"tools/call","params":{"name":7}}"#,
        "nonsense",
    ] {
        assert_holds(proxy.line(line), r#""error""#);
    }
}

#[test]
fn an_mcp_call_is_denied_as_a_result_and_an_ask_without_elicitation_waits_for_approve() {
    let home = notes();
    let mut proxy = mcp(&home, json!({}));
    assert_eq!(call(&mut proxy, "drop")["result"]["isError"], true);
    let refusal = call(&mut proxy, "send").to_string();
    assert_eq!(home.darf(&["approve", crate::hosts::approval_ids(&refusal)[0]]).status, 0);
    assert_eq!(call(&mut proxy, "send")["method"], "tools/call");
    proxy.respond(&json!(1), json!({}));
}

#[test]
fn only_a_plain_yes_to_an_elicitation_lets_the_call_through() {
    let home = notes();
    let mut proxy = mcp(&home, json!({ "elicitation": {} }));
    let answers = [
        (json!({ "action": "accept", "content": {} }), false),
        (json!({ "action": "accept", "content": { "decision": "deny" } }), false),
        (json!({ "action": "cancel", "content": { "decision": "allow" } }), false),
        (json!({ "action": "accept", "content": { "decision": "allow" } }), true),
    ];
    for (answer, passes) in answers {
        let question = call(&mut proxy, "send");
        assert_eq!(question["method"], "elicitation/create");
        assert_eq!(proxy.respond(&question["id"], answer)["method"] == "tools/call", passes);
    }
}

#[test]
fn a_peer_that_dies_leaves_an_error_even_if_its_child_keeps_the_pipe() {
    let home = home();
    for (subcommand, peer) in [
        ("mcp", "read line; exit 3"),
        ("acp", "exec 3<&0; read line; cat <&3 4>&1 >/dev/null & exit 3"),
    ] {
        let mut proxy = Mirror::of(home.darf_command(&[subcommand]).args(["--", "sh", "-c", peer]));
        let answer = proxy.request(7, "initialize", json!({}));
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&json!(7), &json!(-32603)));
    }
}

#[test]
fn the_prompt_tool_answers_in_claude_codes_shape() {
    let home = home();
    let mut server = Mirror::of(&mut home.darf_command(&["mcp", "--mode", "auto"]));
    assert_eq!(server.request(0, "server/discover", json!({}))["error"]["code"], -32601);
    let behaviours = ["cargo test", FORCE_PUSH, "unheard-of"].map(|command| {
        let arguments = json!({ "tool_name": "Bash", "input": { "command": command } });
        let answer =
            server.request(1, "tools/call", json!({ "name": "check", "arguments": arguments }));
        let text = answer["result"]["content"][0]["text"].as_str().unwrap();
        serde_json::from_str::<Value>(text).unwrap()["behavior"].clone()
    });
    assert_eq!(behaviours, ["allow", "deny", "deny"]);
}

fn acp(home: &Home) -> Mirror {
    let mut proxy = Mirror::new(home, &["acp", "--mode", "auto"]);
    proxy.request(1, "session/new", json!({ "cwd": home.project }));
    let options = json!([{ "id": "agent", "category": "mode" }, { "id": "model" }]);
    let opened =
        proxy.respond(&json!(1), json!({ "sessionId": "s", "configOptions": options, "new": 1 }));
    let ids =
        opened["result"]["configOptions"].as_array().unwrap().iter().map(|option| &option["id"]);
    assert_eq!(ids.collect::<Vec<_>>(), ["mode", "model"]);
    assert_eq!(
        (&opened["result"]["modes"]["currentModeId"], &opened["result"]["new"]),
        (&json!("auto"), &json!(1))
    );
    proxy
}

/// The first message that is no update.
fn after_updates(proxy: &mut Mirror, mut message: Value) -> Value {
    while message["method"] == "session/update" {
        message = proxy.receive();
    }
    message
}

fn permission(proxy: &mut Mirror, command: &str) -> Value {
    let options = ["allow_always", "allow_once", "reject_once"]
        .map(|kind| json!({ "kind": kind, "optionId": kind }));
    let call = json!({ "toolCallId": "c", "kind": "execute", "title": "ls", "rawInput": { "command": command } });
    let first = proxy.request(
        2,
        "session/request_permission",
        json!({ "sessionId": "s", "toolCall": call, "options": options }),
    );
    after_updates(proxy, first)
}

#[test]
fn the_acp_proxy_answers_what_it_can_and_offers_the_person_no_always() {
    let home = home();
    let mut proxy = acp(&home);
    let choice = |answer: Value| answer["result"]["outcome"]["optionId"].clone();
    assert_eq!(choice(permission(&mut proxy, "cargo test")), "allow_once");
    let question = permission(&mut proxy, "unheard-of");
    assert_eq!(question["params"]["options"][0]["kind"], "allow_once");
    proxy.respond(
        &json!(2),
        json!({ "outcome": { "outcome": "selected", "optionId": "allow_once" } }),
    );
    assert_eq!(choice(permission(&mut proxy, "unheard-of")), "allow_once");
    assert_eq!(choice(permission(&mut proxy, FORCE_PUSH)), "reject_once");
}

#[test]
fn the_acp_proxy_keeps_the_mode_and_tells_the_agent_of_plans() {
    let home = home();
    let mut proxy = acp(&home);
    let mut request = |method, mut params: Value| {
        params["sessionId"] = "s".into();
        let first = proxy.request(3, method, params);
        after_updates(&mut proxy, first)
    };
    let prompt = json!({ "prompt": [{ "type": "text", "text": "Go." }] });
    assert_holds(
        &request("session/set_mode", json!({ "modeId": "bypassPermissions" }))["error"],
        "bypassPermissions",
    );
    assert_eq!(request("session/set_mode", json!({ "modeId": "plan" }))["result"], json!({}));
    assert_holds(request("session/prompt", prompt.clone()), "Plan mode is on");
    let set =
        request("session/set_config_option", json!({ "configId": "mode", "value": "acceptEdits" }));
    assert_eq!(set["result"]["configOptions"][0]["currentValue"], "acceptEdits");
    assert_holds(request("session/prompt", prompt), "Plan mode has ended");
}

#[test]
fn leaving_plan_mode_has_no_always_either() {
    let home = home();
    let mut proxy = acp(&home);
    let option = |kind| json!({ "optionId": kind, "kind": kind });
    let options = ["allow_always", "allow_once", "reject_once"].map(option);
    let call = json!({ "toolCallId": "t", "kind": "switch_mode" });
    let params = json!({ "sessionId": "s", "toolCall": call, "options": options });
    let shown = proxy.request(2, "session/request_permission", params);
    assert_eq!(after_updates(&mut proxy, shown)["params"]["options"], json!(options[1..]));
}
