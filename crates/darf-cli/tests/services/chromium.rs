//! Chromium, driven through its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Stdio};

use darf_testkit::Home;
use serde_json::{Value, json};

use crate::{Running, eventually};

/// Containers lack what Chromium's own sandbox needs. It can look up no host but loopback.
const COMMAND: &str = "exec chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
    --disable-background-networking --user-data-dir=\"$HOME/chromium\" --remote-debugging-pipe \
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' 3<&0 4>&1 >/dev/null 2>&1";

pub struct Tab {
    process: Running,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    count: u32,
}

impl Tab {
    pub fn new(home: &Home) -> Self {
        let mut command = home.command("sh");
        command.args(["-c", COMMAND]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = Running(command.spawn().unwrap());
        let replies = BufReader::new(process.0.stdout.take().unwrap());
        let mut tab = Self { process, replies, session: None, count: 0 };
        let target =
            tab.send("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let mut attached =
            tab.send("Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        tab.session = Some(attached["sessionId"].take());
        tab
    }

    fn send(&mut self, method: &str, params: Value) -> Value {
        self.count += 1;
        let mut message = json!({ "id": self.count, "method": method, "params": params });
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        write!(self.process.0.stdin.as_mut().unwrap(), "{message}\0").unwrap();
        let replies = (&mut self.replies).split(0);
        let mut replies =
            replies.map(|reply| serde_json::from_slice::<Value>(&reply.unwrap()).unwrap());
        replies.find(|reply| reply["id"] == self.count).unwrap()["result"].take()
    }

    pub fn evaluate(&mut self, script: &str) -> Value {
        let params = json!({ "expression": script, "returnByValue": true });
        self.send("Runtime.evaluate", params)["result"]["value"].take()
    }

    /// Waits until a page that shows `text` has loaded, and returns all that it shows.
    pub fn await_text(&mut self, text: &str) -> String {
        eventually(|| {
            let shown =
                self.evaluate("document.readyState == 'complete' && document.body.innerText");
            shown.as_str().filter(|shown| shown.contains(text)).map(str::to_owned)
        })
    }

    pub fn open(&mut self, url: &str, text: &str) -> String {
        self.send("Page.navigate", json!({ "url": url }));
        self.await_text(text)
    }

    /// Types into the page's one visible field.
    pub fn enter(&mut self, text: &str) {
        self.evaluate("document.querySelector('input:not([type=hidden])').select()");
        self.send("Input.insertText", json!({ "text": text }));
    }

    /// Clicks the button with this label, and waits for a page that shows `text`.
    pub fn click(&mut self, label: &str, text: &str) -> String {
        let button =
            format!("[...document.querySelectorAll('button')].find(b => b.innerText == '{label}')");
        self.evaluate(&format!("{button}.click()"));
        self.await_text(text)
    }
}
