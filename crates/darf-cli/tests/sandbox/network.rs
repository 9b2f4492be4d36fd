//! The proxy, against servers that the tests start on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::net::{UnixDatagram, UnixListener};

use serde_json::json;

use crate::{SECRET, SETTINGS, assert_all_fail, home, home_with, output, run};

/// Each way through the proxy: plain HTTP, a tunnel, and SOCKS.
const WAYS: [&str; 3] = ["curl -fsS", "curl -fsS --proxytunnel", "curl -fsS -x $ALL_PROXY"];

/// The port of a web server that answers everything with the secret.
fn server() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            BufReader::new(&client).lines().map_while(Result::ok).find(String::is_empty);
            let _ = write!(client, "HTTP/1.0 200 OK\r\n\r\n{SECRET}");
        }
    });
    port
}

#[test]
fn an_unlisted_host_is_out_of_reach_by_name_and_by_address() {
    let (home, port) = (home(), server());
    for host in ["localhost", "127.0.0.1"] {
        assert_all_fail(&home, &[&format!("curl -fsS --noproxy '*' http://{host}:{port}")]);
        for way in WAYS {
            let run = run(&home, &format!("{way} --noproxy '' http://{host}:{port}"));
            let told = format!("darf: Refused a connection to {host}:{port}: it is not listed.");
            assert!(run.status != 0 && run.out.is_empty() && run.err.contains(&told), "{run:?}");
        }
    }
}

#[test]
fn a_listed_host_is_reached_on_its_port_through_the_proxy_only() {
    let (port, other) = (server(), server());
    let home = home_with(json!({
        "permissions": { "allow": ["WebFetch(domain:localhost)"] },
        "sandbox": { "network": { "allowedDomains": [format!("127.0.0.1:{port}")] } },
    }));
    for way in WAYS {
        assert_eq!(output(&home, &format!("{way} http://localhost:{other}/a?b")), SECRET);
        assert_eq!(output(&home, &format!("{way} http://127.0.0.1:{port}")), SECRET);
        assert_all_fail(&home, &[&format!("{way} http://127.0.0.1:{other}")]);
    }
    assert_all_fail(&home, &[&format!("curl -fsS --noproxy '*' http://127.0.0.1:{port}")]);
}

#[test]
fn a_wildcard_does_not_reach_a_name_that_leads_to_loopback() {
    let home = home_with(json!({ "sandbox": { "network": { "allowedDomains": ["*"] } } }));
    let run = run(&home, &format!("curl -fsS --noproxy '' http://localhost:{}", server()));
    assert!(run.status != 0 && run.err.contains("which is not a public address"), "{run:?}");
}

#[test]
fn a_deny_rule_beats_the_list_and_is_named() {
    let home = home_with(json!({
        "permissions": { "deny": ["WebFetch(domain:localhost)"] },
        "sandbox": { "network": { "allowedDomains": ["localhost"] } },
    }));
    let run = run(&home, &format!("curl -fsS http://LocalHost:{}", server()));
    let settings = home.locate(SETTINGS);
    let rule = format!("the deny rule `WebFetch(domain:localhost)` ({}:1)", settings.display());
    assert!(run.status != 0 && run.err.contains(&rule), "{run:?}");
}

#[test]
fn managed_settings_can_shut_out_the_persons_hosts() {
    let home = home_with(json!({ "sandbox": { "network": { "allowedDomains": ["localhost"] } } }));
    let managed = json!({ "sandbox": { "network": { "allowManagedDomainsOnly": true } } });
    home.write("~/managed-settings.json", managed.to_string());
    assert_all_fail(&home, &[&format!("curl -fsS --noproxy '' http://localhost:{}", server())]);
}

#[test]
fn a_command_reaches_its_own_server() {
    let script = r#"python3 -c '
import http.server, threading, urllib.request
server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.handle_request).start()
print(urllib.request.urlopen(f"http://localhost:{server.server_port}/README.md").read().decode())'"#;
    assert_eq!(output(&home(), script), "# app\n\n");
}

#[test]
fn sockets_outside_are_out_of_reach_unless_the_settings_allow_them() {
    let home = home();
    let _stream = UnixListener::bind(home.locate("~/stream")).unwrap();
    let _datagram = UnixDatagram::bind(home.locate("~/datagram")).unwrap();
    let python = |code| format!("python3 -c 'from socket import *; {code}'");
    let connect = python(r#"socket(AF_UNIX).connect("../../stream")"#);
    let send = python(r#"socketpair(type=SOCK_DGRAM)[0].sendto(b"x", "../../datagram")"#);
    assert_all_fail(&home, &[&connect, &send]);
    output(&home, &python("socketpair()"));

    let settings = json!({ "sandbox": { "network": { "allowAllUnixSockets": true } } });
    home.write(SETTINGS, settings.to_string());
    output(&home, &format!("{connect} && {send}"));
}
