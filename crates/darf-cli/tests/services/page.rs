//! The approvals page in Chromium.

use darf_testkit::{Hook, Player, Served};
use serde_json::json;

use crate::chromium::Tab;
use crate::{eventually, home};

const HOSTILE: &str =
    "acmectl '</pre><img src=x onerror=broken=1><script>broken=1</script>\u{202e}\u{1b}[2J'";

#[test]
fn a_person_signs_in_approves_denies_and_searches() {
    let home = home();
    let server = Served::start(&home, &[]);
    let [agent, approver] = ["agent", "approver"].map(|role| Served::token(&home, role, role, &[]));
    server.configure(&home, &agent, "approval-wait = 300");
    let mut darf = Hook::auto(&home, "<b>s");
    darf.flags.push("--unattended");

    let mut tab = Tab::new(&home);
    tab.open(&server.url, "Approver's token");
    tab.enter(&agent);
    tab.click("Sign in", "That is not an approver's token.");
    tab.enter(&approver);
    tab.click("Sign in", "Nothing waits");
    assert_eq!(tab.evaluate("document.cookie"), "");

    for (button, verdict) in [("Approve once", "allow"), ("Deny", "deny")] {
        std::thread::scope(|scope| {
            let call = scope.spawn(|| darf.verdict(HOSTILE));
            let shown = tab.await_text("Waiting for an answer");
            let spelt = HOSTILE.replace('\u{202e}', r"\u{202e}").replace('\u{1b}', r"\u{1b}");
            for part in [&spelt, "unknown (", "Review is unsure", "session <b>s"] {
                assert!(shown.contains(part), "{part} is not in {shown}");
            }
            let injected =
                "['broken' in window, document.querySelectorAll('img, script, main b').length]";
            assert_eq!(tab.evaluate(injected), json!([false, 0]));
            tab.click(button, "Nothing waits");
            assert_eq!(call.join().unwrap(), verdict);
        });
    }

    tab.open(&format!("{}/audit", server.url), "Call, reason");
    tab.enter("by approver");
    tab.click("Search", "Call, reason");
    let outcomes = "[...document.querySelectorAll('td[class], img')].map(cell => cell.innerText)";
    eventually(|| (tab.evaluate(outcomes) == json!(["denied", "approved"])).then_some(()));
    tab.click("Sign out", "Approver's token");
}

#[test]
fn neither_a_late_click_nor_a_forged_request_approves() {
    let home = home();
    let server = Served::start(&home, &[]);
    let [agent, approver] = ["agent", "approver"].map(|role| Served::token(&home, role, role, &[]));
    let mut tab = Tab::new(&home);
    tab.open(&server.url, "Approver's token");
    tab.enter(&approver);
    tab.click("Sign in", "Nothing waits");
    let mut agent = server.client(&agent);
    let petition = |seconds| json!({ "session": "s", "tool": "Bash", "input": {}, "cwd": "/", "effects": [], "reason": "", "seconds": seconds });

    let id = agent.json("POST /v1/approvals", petition(8))["id"].take();
    tab.open(&server.url, "Waiting for an answer");
    let poll = format!("GET /v1/approvals/{}", id.as_str().unwrap());
    eventually(|| (agent.json(&poll, "")["standing"] == "expired").then_some(()));
    tab.click("Approve once", "no longer waits");
    assert_eq!(agent.json(&poll, "")["standing"], "expired");

    let id = agent.json("POST /v1/approvals", petition(600))["id"].take();
    tab.open(&server.url, "Waiting for an answer");
    let proof = tab.evaluate("document.querySelector('[name=proof]').value");
    tab.evaluate("document.querySelector('article [name=proof]').value = 'guess'");
    tab.click("Approve once", "did not come from this page");
    // Another site fails even if it knows the proof.
    let fields = format!(
        "<input name=id value={id}><input name=proof value={proof}><input name=choice value=approve>"
    );
    home.write(
        "other.html",
        format!(
            "<form method=post action={}/answer>{fields}<button>Win</button></form>",
            server.url
        ),
    );
    tab.open(&format!("file://{}", home.locate("other.html").display()), "Win");
    tab.click("Win", "did not come from this page");
    let poll = format!("GET /v1/approvals/{}", id.as_str().unwrap());
    assert_eq!(agent.json(&poll, "")["standing"], "waiting");

    tab.open(&server.url, "Waiting for an answer");
    home.darf(&["serve", "token", "revoke", "approver"]);
    tab.click("Approve once", "Approver's token");
    assert_eq!(agent.json(&poll, "")["standing"], "waiting");
}
