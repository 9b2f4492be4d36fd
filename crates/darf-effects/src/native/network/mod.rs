//! Programs that transfer data or open remote shells.

mod browser;
mod copy;
mod curl;
mod http;
mod httpie;
mod socket;
mod ssh;
mod wget;

use crate::native::Describe;
use crate::run::Run;
use crate::{Request, Text, listed};

pub(crate) fn find(name: &str) -> Option<Describe> {
    Some(match name {
        "curl" => curl::describe,
        "wget" | "wget2" => wget::describe,
        "http" | "https" | "xh" | "xhs" => httpie::describe,
        "ssh" | "autossh" => ssh::describe,
        "google-chrome" | "google-chrome-stable" | "chromium" | "chromium-browser" => {
            browser::chrome
        }
        "scp" => copy::scp,
        "rsync" => copy::rsync,
        "nc" | "ncat" | "netcat" | "telnet" => socket::netcat,
        "socat" => socket::socat,
        "dig" | "drill" | "nslookup" | "host" | "whois" | "ping" | "ping6" | "traceroute"
        | "traceroute6" | "tracepath" | "mtr" => socket::look_up,
        _ => return None,
    })
}

fn is_loopback(address: &Text) -> bool {
    Request::host_of(&address.value).is_some_and(|host| {
        listed("localhost 127.0.0.1 ::1", &host) || host.ends_with(".localhost")
    })
}

/// What is piped or redirected into the program, if anything is.
fn input(run: &Run<'_, '_>) -> Option<Text> {
    Some(run.context.stdin.clone()).filter(|input| *input != Text::default())
}
