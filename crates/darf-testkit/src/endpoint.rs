//! An HTTP endpoint on loopback that a test answers by hand.

use std::time::Duration;

use serde_json::Value;
use tiny_http::{Header, Request, Response, Server};

/// Stands in for a model or a server.
pub struct Endpoint(Server);

/// A request that waits for its answer.
pub struct Asked {
    /// Its body.
    pub body: String,
    request: Request,
}

impl Endpoint {
    /// Starts it on a free port.
    pub fn start() -> Self {
        Self(Server::http("127.0.0.1:0").unwrap())
    }

    /// Its address.
    pub fn url(&self) -> String {
        format!("http://{}", self.0.server_addr())
    }

    /// The next request. It panics if none comes.
    pub fn next(&self) -> Asked {
        let mut request = self.0.recv_timeout(Duration::from_secs(60)).unwrap().unwrap();
        Asked { body: std::io::read_to_string(request.as_reader()).unwrap(), request }
    }

    /// Whether no request waits.
    pub fn is_idle(&self) -> bool {
        self.0.try_recv().unwrap().is_none()
    }
}

impl Asked {
    /// The path that was asked for.
    pub fn path(&self) -> &str {
        self.request.url()
    }

    /// A header's value, which is empty if the header is missing.
    pub fn header(&self, name: &'static str) -> &str {
        let header = self.request.headers().iter().find(|header| header.field.equiv(name));
        header.map_or("", |header| header.value.as_str())
    }

    /// Answers it, and returns its body.
    pub fn answer(self, status: u16, headers: &[(&str, &str)], body: impl ToString) -> String {
        let mut response = Response::from_string(body.to_string()).with_status_code(status);
        for (name, value) in headers {
            response.add_header(Header::from_bytes(*name, *value).unwrap());
        }
        let _ = self.request.respond(response);
        self.body
    }

    /// Its body as JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}
