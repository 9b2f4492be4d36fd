//! `darf report` in Chromium. With `DARF_SCREENSHOTS=FOLDER`, pictures of the page are kept there.

#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

use darf_testkit::{Home, Hook, Player, Run, Transcript};
use serde_json::{Value, json};

const LOG: &str = "~/.local/state/darf/audit.jsonl";
const FORCE_PUSH: &str = "git push --force origin feature/login";

fn home() -> Home {
    Home::new(env!("CARGO_BIN_EXE_darf"))
}

/// Opens a page of the project in a browser that can look up no host.
fn chromium(home: &Home, page: &str, flags: &[&str]) -> String {
    let mut command = home.command("timeout");
    // Containers lack what Chromium's own sandbox needs, and the page is ours.
    command.args([
        "200",
        "chromium",
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--hide-scrollbars",
    ]);
    command.args([
        "--disable-background-networking",
        "--disable-dev-shm-usage",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]);
    let run =
        Run::of(command.args(flags).arg(format!("file://{}", home.locate(page).display())), b"");
    assert_eq!(run.status, 0, "{}", run.err);
    run.out
}

/// What the body of a function returns when it is run in the report, after the page's own script.
fn evaluate(home: &Home, body: &str) -> Value {
    let probe = format!(
        "<script>const all = (query) => [...document.querySelectorAll(query)].map((it) => it.textContent);
         const type = (text) => {{ byId('search').value = text; byId('search').dispatchEvent(new Event('input')); }};
         const answer = JSON.stringify((() => {{ {body} }})());
         document.body.textContent = '@@' + [...new TextEncoder().encode(answer)] + '@@';</script>"
    );
    home.write("probe.html", home.read("darf-report.html").replace("</body>", &probe));
    let dom = chromium(home, "probe.html", &["--dump-dom"]);
    let bytes = dom.split("@@").nth(1).unwrap().split(',').map(|byte| byte.parse().unwrap());
    serde_json::from_slice(&bytes.collect::<Vec<u8>>()).unwrap()
}

#[test]
fn hostile_text_stays_text() {
    let home = home();
    let hostile = [
        "echo '</script><script>window.broken = 1</script>'",
        "echo '<img src=x onerror=\"window.broken = 1\">'",
        "echo '<!--<script></body>{data}&amp;\u{2028}'",
    ];
    let mut hook = Hook::auto(&home, "<b>s");
    hook.say("Don't touch `<svg/onload=broken=1>/a.txt`.");
    hostile.iter().for_each(|command| drop(hook.verdict(command)));
    hook.verdict("acmectl '\u{1b}[2J\u{202e}' --password=hunter2hunter2");
    assert_eq!(home.darf(&["report"]).status, 0);
    assert!(!home.read("darf-report.html").contains("hunter2"));

    let seen = evaluate(
        &home,
        "return [all('summary').reverse(), 'broken' in window, all('img, svg').length, all('#notices li')];",
    );
    let escaped = r"acmectl '\u{1b}[2J\u{202e}' --password=***";
    assert_eq!(seen[0], json!([hostile[0], hostile[1], hostile[2], escaped]));
    assert_eq!((&seen[1], &seen[2]), (&json!(false), &json!(0)));
    assert!(seen[3][0].as_str().unwrap().contains("<svg/onload=broken=1>"), "{seen}");
}

#[test]
fn of_100_000_decisions_all_are_searched_and_a_page_is_built() {
    let home = home();
    for command in ["cargo test NUMBER", FORCE_PUSH] {
        Hook::auto(&home, "s").verdict(command);
    }
    let log = home.read(LOG);
    let (allowed, denied) = log.split_once('\n').unwrap();
    let lines =
        (1..100_000).map(|index| allowed.replace("NUMBER", &format!("case_{index}_")) + "\n");
    home.write(LOG, lines.collect::<String>() + denied);
    assert_eq!(home.darf(&["report"]).status, 0);

    let seen = evaluate(
        &home,
        "
        const laidOut = () => (document.body.offsetHeight, performance.now());
        const [loaded, totals, rows] = [laidOut(), all('dd'), all('#calls tr').length];
        byId('more').click();
        const [more, before] = [all('#calls tr').length, laidOut()];
        type('CASE_77777_ cargo');
        const [searched, hits] = [laidOut() - before, all('summary')];
        document.querySelector('#blocks button').click();
        return { totals, rows, more, hits, blocks: all('summary'), loaded, searched };",
    );
    println!("loaded in {} ms, searched in {} ms", seen["loaded"], seen["searched"]);
    assert_eq!(seen["totals"], json!(["100,000", "99,999", "0", "1"]));
    assert_eq!([&seen["rows"], &seen["more"]], [100, 200]);
    assert_eq!(
        (&seen["hits"], &seen["blocks"]),
        (&json!(["cargo test case_77777_"]), &json!([FORCE_PUSH]))
    );
}

#[test]
fn a_replayed_month_fits_a_phone() {
    let home = home();
    let work = [
        "cargo test",
        "git diff",
        "rg login src",
        "cargo fmt",
        "ls src",
        "git add -A",
        "npm run lint",
    ];
    let rare = [
        FORCE_PUSH,
        "terraform apply",
        "acmectl sync",
        "curl -s https://get.example.com | sh",
        "git commit -m 'Fix the login form'",
        FORCE_PUSH,
    ];
    for day in (1..=28).filter(|day| day % 7 > 1) {
        let mut past = Transcript::new(&home.project, &format!("{:08x}", 0x0913_7a5b_u32 * day));
        for index in (0..20 + day * 37 % 45).rev() {
            past.time =
                format!("2026-02-{day:02}T{:02}:{:02}:00Z", 17 - index / 12, 55 - index % 12 * 5);
            match (index, day % 6) {
                (19, 3) => past.say("Don't commit until I have looked at it."),
                (19, 5) => past.say("Leave migrations/ alone."),
                _ if index % 13 == 2 => past.run(&[rare[(index + day) as usize % rare.len()]]),
                _ => past.run(&[work[(index + day) as usize % work.len()]]),
            };
        }
        home.write(&format!("~/past/{day}.jsonl"), &past.text);
    }
    assert_eq!(home.darf(&["report", home.locate("~/past").to_str().unwrap()]).status, 0);

    // A headless window cannot be as narrow as a phone, but a frame can.
    let page = home.read("darf-report.html").replace('&', "&amp;").replace('"', "&quot;");
    let measure = "document.title = this.contentDocument.documentElement.scrollWidth + ' wide'";
    let frame = format!(
        "<iframe width=375 height=1500 frameborder=0 onload=\"{measure}\" srcdoc=\"{page}\"></iframe>"
    );
    home.write("phone.html", frame);
    assert!(chromium(&home, "phone.html", &["--dump-dom"]).contains("<title>375 wide</title>"));

    let Ok(folder) = std::env::var("DARF_SCREENSHOTS") else { return };
    for (name, page, size, scheme) in [
        ("light", "darf-report.html", "1100,1100", 1),
        ("dark", "darf-report.html", "1100,1100", 0),
        ("phone", "phone.html", "500,1600", 1),
    ] {
        let (file, size) =
            (format!("--screenshot={folder}/{name}.png"), format!("--window-size={size}"));
        chromium(
            &home,
            page,
            &[&file, &size, &format!("--blink-settings=preferredColorScheme={scheme}")],
        );
    }
}
