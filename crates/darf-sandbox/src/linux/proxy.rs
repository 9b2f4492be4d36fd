//! The only way from the sandbox to the network: HTTP and SOCKS 5 on one port.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{
    Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, SocketAddrV4, TcpListener, TcpStream, ToSocketAddrs,
};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::hosts::{Hosts, Target};
use super::relay::{self, Relay};
use crate::Tell;

/// In the sandbox's own network, above the ports that the kernel hands out.
pub const ADDRESS: SocketAddrV4 = SocketAddrV4::new(Ipv4Addr::LOCALHOST, 61080);

const CONNECTIONS: usize = 256;
const HEAD_BYTES: u64 = 64 << 10;
/// The most refusals that one run tells of.
const REFUSALS: usize = 20;
const CONNECTING: Duration = Duration::from_secs(15);
const BUSY: Duration = Duration::from_millis(10);

const SOCKS: u8 = 5;

type Client = BufReader<TcpStream>;

pub struct Proxy {
    hosts: Hosts,
    relay: Option<Relay>,
    tell: Tell,
    told: Mutex<BTreeSet<String>>,
}

enum Failure {
    Refused(String),
    Unreachable(io::Error),
}

/// The variables that send programs to the proxy. Loopback is the sandbox's own, unless the person
/// lists it and so means the machine's.
pub fn variables(hosts: &Hosts) -> Vec<(&'static str, OsString)> {
    let own = ["localhost", "127.0.0.1", "::1"].into_iter().filter(|host| !hosts.spells_out(host));
    let values = [
        ("http_proxy HTTP_PROXY https_proxy HTTPS_PROXY", format!("http://{ADDRESS}")),
        ("all_proxy ALL_PROXY", format!("socks5h://{ADDRESS}")),
        ("no_proxy NO_PROXY", own.collect::<Vec<_>>().join(",")),
        ("NODE_USE_ENV_PROXY", "1".into()),
    ];
    let each = |(names, value): (&'static str, String)| {
        names.split(' ').map(move |name| (name, value.clone().into()))
    };
    values.into_iter().flat_map(each).collect()
}

impl Proxy {
    pub fn new(hosts: Hosts, relay: Option<Relay>, tell: Tell) -> Self {
        Self { hosts, relay, tell, told: Mutex::default() }
    }

    /// Answers on `listener` until the process ends.
    pub fn serve(self, listener: TcpListener) {
        let proxy = Arc::new(self);
        std::thread::spawn(move || {
            loop {
                let has_room = Arc::strong_count(&proxy) <= CONNECTIONS;
                let Some(Ok((client, _))) = has_room.then(|| listener.accept()) else {
                    std::thread::sleep(BUSY);
                    continue;
                };
                let proxy = Arc::clone(&proxy);
                // A connection that fails, or gets no thread, is closed, which is its answer.
                let _ = std::thread::Builder::new().spawn(move || proxy.answer(client));
            }
        });
    }

    fn answer(&self, client: TcpStream) -> io::Result<()> {
        let mut client = BufReader::new(client);
        match (client.fill_buf()?.first().copied(), &self.relay) {
            (Some(SOCKS), _) => self.socks(client),
            (Some(relay::MARK), Some(relay)) => relay.answer(client),
            _ => self.http(client),
        }
    }

    /// Connects to the very addresses that were judged, so a second look-up cannot change them.
    fn connect(&self, target: &Target) -> Result<TcpStream, Failure> {
        self.hosts.check_name(target).map_err(|why| self.refuse(target, &why))?;
        let found = (target.host.as_str(), target.port).to_socket_addrs();
        let addresses: Vec<SocketAddr> = found.map_err(Failure::Unreachable)?.collect();
        let judge = |address: &SocketAddr| self.hosts.check_address(target, address.ip());
        addresses.iter().try_for_each(judge).map_err(|why| self.refuse(target, &why))?;
        let mut outcome = Err(ErrorKind::NotFound.into());
        for address in &addresses {
            outcome = outcome.or_else(|_| TcpStream::connect_timeout(address, CONNECTING));
        }
        outcome.map_err(Failure::Unreachable)
    }

    fn refuse(&self, target: &Target, why: &str) -> Failure {
        let line = format!("Refused a connection to {target}: {why}.");
        if self.told.lock().is_ok_and(|mut told| told.len() < REFUSALS && told.insert(line.clone()))
        {
            (self.tell)(&line);
        }
        Failure::Refused(line)
    }

    fn http(&self, mut client: Client) -> io::Result<()> {
        let Some((target, head)) = read_head(&mut client)?.as_deref().and_then(request) else {
            return decline(&client, "400 Bad Request", "This is no request for a proxy.");
        };
        let mut server = match self.connect(&target) {
            Ok(server) => server,
            Err(Failure::Refused(line)) => return decline(&client, "403 Forbidden", &line),
            Err(Failure::Unreachable(error)) => {
                return decline(&client, "502 Bad Gateway", &format!("{target}: {error}"));
            }
        };
        match head {
            Some(head) => server.write_all(&head)?,
            None => client.get_mut().write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")?,
        }
        join(client, &server)
    }

    /// RFC 1928, with no authentication and only `CONNECT`.
    fn socks(&self, mut client: Client) -> io::Result<()> {
        let [_version] = take(&mut client)?;
        let _methods = take_counted(&mut client)?;
        client.get_mut().write_all(&[SOCKS, 0])?;
        let [_, command, _, kind] = take(&mut client)?;
        let host = match kind {
            1 => Ipv4Addr::from(take::<4>(&mut client)?).to_string(),
            3 => String::from_utf8_lossy(&take_counted(&mut client)?).into_owned(),
            4 => Ipv6Addr::from(take::<16>(&mut client)?).to_string(),
            _ => return Err(ErrorKind::InvalidData.into()),
        };
        let port = u16::from_be_bytes(take(&mut client)?);
        let target = Target::parse(&host, port).filter(|_| command == 1);
        let (code, server) = match target.map(|target| self.connect(&target)) {
            Some(Ok(server)) => (0, Some(server)),
            Some(Err(Failure::Refused(_))) => (2, None),
            Some(Err(Failure::Unreachable(_))) => (4, None),
            None => (7, None),
        };
        client.get_mut().write_all(&[SOCKS, code, 0, 1, 0, 0, 0, 0, 0, 0])?;
        server.map_or(Ok(()), |server| join(client, &server))
    }
}

fn take<const N: usize>(client: &mut Client) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    client.read_exact(&mut bytes).map(|()| bytes)
}

fn take_counted(client: &mut Client) -> io::Result<Vec<u8>> {
    let [count] = take(client)?;
    let mut bytes = vec![0; count.into()];
    client.read_exact(&mut bytes).map(|()| bytes)
}

/// The lines of a request's head, or none if it has no end.
fn read_head(client: &mut Client) -> io::Result<Option<Vec<Vec<u8>>>> {
    let mut lines = Vec::new();
    for line in client.take(HEAD_BYTES).split(b'\n') {
        match line?.trim_ascii_end() {
            [] => return Ok(Some(lines)),
            line => lines.push(line.to_vec()),
        }
    }
    Ok(None)
}

/// Where a request goes and, unless it asks for a tunnel, the head to send there. The server is
/// told to close, since the client's next request may be meant for another host.
fn request(lines: &[Vec<u8>]) -> Option<(Target, Option<Vec<u8>>)> {
    let (first, headers) = lines.split_first()?;
    let mut words = str::from_utf8(first).ok()?.split(' ');
    let (method, address, version) = (words.next()?, words.next()?, words.next()?);
    if method == "CONNECT" {
        return Some((Target::parse(address, 443)?, None));
    }
    let rest = address.strip_prefix("http://")?;
    let (authority, page) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let page = page.strip_prefix('/').unwrap_or(page);
    let start = format!("{method} /{page} {version}\r\nHost: {authority}\r\nConnection: close");
    let is_ours = |header: &[u8]| {
        let header = header.to_ascii_lowercase();
        ["host:", "connection:", "proxy-"].iter().any(|name| header.starts_with(name.as_bytes()))
    };
    let kept = headers.iter().map(Vec::as_slice).filter(|header| !is_ours(header));
    let head: Vec<_> = [start.as_bytes()].into_iter().chain(kept).chain([&b"\r\n"[..]]).collect();
    Some((Target::parse(authority, 80)?, Some(head.join(&b"\r\n"[..]))))
}

fn decline(client: &Client, status: &str, why: &str) -> io::Result<()> {
    let body = format!("darf: {why}\n");
    let length = body.len();
    let head =
        format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
    client.get_ref().write_all((head + &body).as_bytes())
}

/// Carries bytes both ways until both sides have finished.
fn join(mut from_client: Client, server: &TcpStream) -> io::Result<()> {
    let client = from_client.get_ref().try_clone()?;
    let carry = |from: &mut dyn Read, mut to: &TcpStream| {
        to.set_nodelay(true)?;
        let copied = io::copy(from, &mut to);
        to.shutdown(if copied.is_ok() { Shutdown::Write } else { Shutdown::Both })
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().spawn_scoped(scope, || carry(&mut from_client, server))?;
        carry(&mut &*server, &client)
    })
}
