//! Reading a request. Its body is read only when a handler asks, which is after the token is checked.

use super::wire::Wire;
use super::{Response, TRANSFER};

const HEAD_BYTES: usize = 16 << 10;
const HEADERS: usize = 64;

pub(crate) struct Request<'w> {
    pub method: String,
    pub path: String,
    pub query: Form,
    headers: Vec<(String, String)>,
    /// The bytes of the body that are still to be read.
    unread: usize,
    is_last: bool,
    wire: &'w mut Wire,
}

fn too_slow() -> Response {
    Response::error(408, &format!("a request must arrive within {} s", TRANSFER.as_secs()))
}

fn malformed() -> Response {
    Response::error(400, "the request is not HTTP/1.1")
}

impl<'w> Request<'w> {
    pub(super) fn read(wire: &'w mut Wire) -> Result<Self, Response> {
        let too_large = || Response::error(431, "the headers are too large");
        loop {
            let mut slots = [httparse::EMPTY_HEADER; HEADERS];
            let mut head = httparse::Request::new(&mut slots);
            match head.parse(wire.input.get(..HEAD_BYTES).unwrap_or(&wire.input)) {
                Ok(httparse::Status::Complete(size)) => {
                    let target = head.path.unwrap_or_default();
                    let (path, query) = target.split_once('?').unwrap_or((target, ""));
                    let header = |header: &httparse::Header<'_>| {
                        let value = String::from_utf8_lossy(header.value).into_owned();
                        (header.name.to_ascii_lowercase(), value)
                    };
                    let request = Self {
                        method: head.method.unwrap_or_default().to_owned(),
                        path: path.to_owned(),
                        query: Form::parse(query.as_bytes()),
                        headers: head.headers.iter().map(header).collect(),
                        unread: 0,
                        is_last: head.version != Some(1),
                        wire,
                    };
                    request.wire.input.drain(..size);
                    return request.framed();
                }
                Ok(httparse::Status::Partial) if wire.input.len() < HEAD_BYTES => {
                    wire.receive().map_err(|_| too_slow())?;
                }
                Ok(httparse::Status::Partial) | Err(httparse::Error::TooManyHeaders) => {
                    return Err(too_large());
                }
                Err(_) => return Err(malformed()),
            }
        }
    }

    /// Only one plain `Content-Length` is taken, so that a proxy cannot see another end of the body.
    fn framed(mut self) -> Result<Self, Response> {
        if self.header("transfer-encoding").is_some() {
            return Err(Response::error(411, "a body needs a Content-Length"));
        }
        let lengths: Vec<_> = self.headers.iter().filter(|h| h.0 == "content-length").collect();
        self.unread = match lengths.as_slice() {
            [] => 0,
            [(_, length)] if !length.starts_with('+') => length.parse().map_err(|_| malformed())?,
            _ => return Err(malformed()),
        };
        self.is_last |= self.header("connection").is_some_and(|v| v.eq_ignore_ascii_case("close"));
        Ok(self)
    }

    /// The value of a header, by its name in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn body(&mut self, limit: usize) -> Result<Vec<u8>, Response> {
        if self.unread > limit {
            return Err(Response::error(413, &format!("the body is over {} KB", limit >> 10)));
        }
        if self.header("expect").is_some() && self.wire.input.is_empty() {
            self.wire.send(b"HTTP/1.1 100 Continue\r\n\r\n").map_err(|_| too_slow())?;
        }
        while self.wire.input.len() < self.unread {
            self.wire.receive().map_err(|_| too_slow())?;
        }
        let rest = self.wire.input.split_off(std::mem::take(&mut self.unread));
        Ok(std::mem::replace(&mut self.wire.input, rest))
    }

    pub(super) fn leaves_connection_usable(&self) -> bool {
        self.unread == 0 && !self.is_last
    }
}

/// The fields of a query or of a posted form.
pub(crate) struct Form(Vec<(String, String)>);

impl Form {
    pub fn parse(encoded: &[u8]) -> Self {
        let decode = |part: &str| {
            let spaced = part.replace('+', " ");
            percent_encoding::percent_decode_str(&spaced).decode_utf8_lossy().into_owned()
        };
        let text = String::from_utf8_lossy(encoded);
        let pairs = text.split('&').filter_map(|pair| pair.split_once('='));
        Self(pairs.map(|(name, value)| (decode(name), decode(value))).collect())
    }

    /// A field's value, which is empty if the field is missing.
    pub fn field(&self, name: &str) -> &str {
        self.0.iter().find(|(known, _)| known == name).map_or("", |(_, value)| value)
    }
}
