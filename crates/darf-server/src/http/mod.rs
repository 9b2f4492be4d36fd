//! A small HTTP/1.1 server: a thread for each connection, and a limit on everything.
//!
//! A decision is a few hundred microseconds of computing and one short transaction, so an
//! asynchronous runtime would gain nothing, and the blocking servers on offer set no deadlines.

mod request;
mod response;
mod wire;

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use darf::limits::STACK_BYTES;
pub(crate) use request::{Form, Request};
pub(crate) use response::{Answer, Response};
use rustls::ServerConfig;
use wire::Wire;

/// The time for a whole request to arrive, and for its answer to be taken.
const TRANSFER: Duration = Duration::from_secs(5);

/// How long a connection that has been answered may stay idle.
const IDLE: Duration = Duration::from_secs(30);

/// What answers requests.
pub(crate) trait Handler: Send + Sync + 'static {
    fn answer(&self, request: &mut Request<'_>) -> Answer;

    /// Learns of every response, refusals by the transport included.
    fn observe(&self, response: &Response);
}

pub(crate) struct Listener {
    pub socket: TcpListener,
    pub tls: Option<Arc<ServerConfig>>,
    pub connections: usize,
}

impl Listener {
    pub fn serve(&self, handler: &Arc<impl Handler>) -> ! {
        let seats = Arc::new(());
        loop {
            let Ok((mut stream, _)) = self.socket.accept() else {
                // Out of descriptors, most likely. Some are freed as connections end.
                std::thread::sleep(Duration::from_millis(10));
                continue;
            };
            if Arc::strong_count(&seats) > self.connections {
                let refusal = Response::error(503, "too many connections");
                handler.observe(&refusal);
                if self.tls.is_none() && stream.set_nonblocking(true).is_ok() {
                    let _ = stream.write(&refusal.to_bytes(false));
                }
                continue;
            }
            let (seat, handler, tls) = (seats.clone(), handler.clone(), self.tls.clone());
            // If no thread can be had, the connection is dropped with the closure.
            let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
                converse(stream, tls, &*handler);
                drop(seat);
            });
        }
    }
}

fn converse(stream: TcpStream, tls: Option<Arc<ServerConfig>>, handler: &impl Handler) {
    let Ok(mut wire) = Wire::new(stream, tls) else { return };
    let mut patience = TRANSFER;
    while wire.has_input_within(patience) {
        wire.allow(TRANSFER);
        let (response, is_read) = match Request::read(&mut wire) {
            Ok(mut request) => {
                let answer = catch_unwind(AssertUnwindSafe(|| handler.answer(&mut request)));
                let answer =
                    answer.unwrap_or_else(|_| Err(Response::error(422, "darf failed inside")));
                (answer.unwrap_or_else(|refusal| refusal), request.leaves_connection_usable())
            }
            Err(refusal) => (refusal, false),
        };
        handler.observe(&response);
        let goes_on = is_read && !response.is_last;
        wire.allow(TRANSFER);
        if wire.send(&response.to_bytes(goes_on)).is_err() || !goes_on {
            return wire.close();
        }
        patience = IDLE;
    }
}
