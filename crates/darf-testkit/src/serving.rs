//! A `darf serve` process on loopback, and a plain client for it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::Home;

/// A review server, which is killed when this is dropped.
pub struct Served {
    process: Child,
    /// Its address, with the scheme.
    pub url: String,
}

impl Served {
    /// Starts `darf serve` on a free port, with these further arguments.
    pub fn start(home: &Home, args: &[&str]) -> Self {
        let mut command =
            home.darf_command(&[&["serve", "--listen", "127.0.0.1:0"], args].concat());
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        Self { process, url: line.trim().strip_prefix("Listening on ").unwrap().to_owned() }
    }

    /// Makes a token. `args` may name the database.
    pub fn token(home: &Home, name: &str, role: &str, args: &[&str]) -> String {
        let run = home.darf(&[&["serve", "token", "create", name, "--role", role], args].concat());
        assert_eq!(run.status, 0, "{run:?}");
        run.out.trim().to_owned()
    }

    /// A client that uses this token.
    pub fn client(&self, token: &str) -> Client {
        let address = self.url.split_once("://").unwrap().1.to_owned();
        Client { address, token: token.to_owned(), connection: None }
    }

    /// Makes `home` use this server, with further lines for the table `[server]`.
    pub fn configure(&self, home: &Home, token: &str, lines: &str) {
        let table = format!("[server]\nurl = '{}'\ntoken-file = '~/token'\n{lines}", self.url);
        let patience = if lines.contains("timeout") { "" } else { "\ntimeout = 60" };
        home.write("~/.config/darf/config.toml", table + patience);
        home.write("~/token", token);
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// An HTTP client that keeps its connection.
pub struct Client {
    address: String,
    token: String,
    connection: Option<BufReader<TcpStream>>,
}

impl Client {
    /// Opens a connection of its own, for a test that writes the bytes itself.
    pub fn connect(&self) -> io::Result<TcpStream> {
        let stream = TcpStream::connect(&self.address)?;
        stream.set_read_timeout(Some(Duration::from_secs(60)))?;
        stream.set_nodelay(true).map(|()| stream)
    }

    /// Sends a request such as `GET /metrics`, with header lines that each end in CRLF.
    pub fn send(&mut self, line: &str, headers: &str, body: &str) -> io::Result<(u16, String)> {
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => BufReader::new(self.connect()?),
        };
        let request = format!(
            "{line} HTTP/1.1\r\nhost: {}\r\nauthorization: Bearer {}\r\n{headers}content-length: {}\r\n\r\n{body}",
            self.address,
            self.token,
            body.len()
        );
        connection.get_mut().write_all(request.as_bytes())?;
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if connection.read_line(&mut head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        let mut body = vec![0; length.parse().unwrap()];
        connection.read_exact(&mut body)?;
        self.connection = Some(connection).filter(|_| !head.contains("connection: close"));
        Ok((head.split(' ').nth(1).unwrap().parse().unwrap(), String::from_utf8(body).unwrap()))
    }

    /// The status of a request.
    pub fn status(&mut self, line: &str, body: &str) -> u16 {
        self.send(line, "", body).unwrap().0
    }

    /// The JSON that answers a request, which must succeed.
    pub fn json(&mut self, line: &str, body: impl ToString) -> Value {
        let (status, body) = self.send(line, "", &body.to_string()).unwrap();
        assert_eq!(status, 200, "{line}: {body}");
        serde_json::from_str(&body).unwrap()
    }

    /// Waits until a call waits for approval, and returns it.
    pub fn await_petition(&mut self) -> Value {
        let look = |_| {
            std::thread::sleep(Duration::from_millis(50));
            self.json("GET /v1/approvals", "").get(0).cloned()
        };
        (0..1200).find_map(look).unwrap()
    }
}
