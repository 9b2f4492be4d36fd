//! Relaying JSON-RPC lines between a client on standard input and output, and a peer that darf
//! starts: an MCP server or an ACP agent. Each direction has a thread.

pub(crate) mod message;

use std::io::{self, BufRead, BufReader, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use darf::Error;
use darf::limits::STACK_BYTES;
pub(crate) use message::{Message, Outbox};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde_json::Value;

/// How often the peer is looked at. Its output may stay open after its death, in a child of its own.
const GLANCE: Duration = Duration::from_millis(250);

/// How long a peer may go on after the client has left, with no request open and with one.
const IDLE_GRACE: Duration = Duration::from_secs(2);
const BUSY_GRACE: Duration = Duration::from_secs(60);

/// What any pipe that has room takes without waiting: the least `PIPE_BUF` that POSIX allows.
const PIPE_BYTES: usize = 512;

/// What becomes of a message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Route {
    /// It goes on unchanged.
    Pass,
    /// The proxy has dealt with it.
    Kept,
}

/// What a protocol does with each message.
pub(crate) trait Proxy: Send + 'static {
    /// An error is the answer to a request, which then does not reach the peer.
    fn client_says(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<Route, Error>;

    /// After an error the message goes on unchanged, so that a question still reaches the person.
    fn peer_says(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<Route, Error>;
}

/// A proxy with the messages that are under way.
pub(crate) struct Exchange<P> {
    proxy: P,
    out: Outbox,
}

fn guarded(step: impl FnOnce() -> Result<Route, Error>) -> Result<Route, Error> {
    catch_unwind(AssertUnwindSafe(step)).unwrap_or(Err(Error::Panic))
}

impl<P: Proxy> Exchange<P> {
    pub fn new(proxy: P) -> Self {
        Self { proxy, out: Outbox::default() }
    }

    /// Takes a line of the client's, and returns the lines for the client and for the peer.
    pub fn hear_client(&mut self, line: &[u8]) -> (Vec<u8>, Vec<u8>) {
        let Self { proxy, out } = self;
        let Some(message) = Message::read(line) else {
            // The peer might make a call of what darf cannot read.
            let cause = "this line is not one JSON-RPC message, so it was not passed on";
            out.fail(&Value::Null, message::UNREADABLE, cause);
            return self.take();
        };
        let request = message.id.as_ref().filter(|_| message.method.is_some());
        out.open.extend(request.map(|id| (id.to_string(), id.clone())));
        match (guarded(|| proxy.client_says(&message, out)), request) {
            (Ok(Route::Pass), _) => message::push(&mut out.for_peer, line),
            (Err(error), Some(id)) => out.fail(id, message::BAD_PARAMETERS, &error.to_string()),
            _ => {}
        }
        self.take()
    }

    fn hear_peer(&mut self, line: &[u8]) -> (Vec<u8>, Vec<u8>) {
        let Self { proxy, out } = self;
        let route = Message::read(line).and_then(|message| {
            message.answered().map(|id| out.open.remove(&id));
            guarded(|| proxy.peer_says(&message, out)).ok()
        });
        if route != Some(Route::Kept) {
            message::push(&mut out.for_client, line);
        }
        self.take()
    }

    fn take(&mut self) -> (Vec<u8>, Vec<u8>) {
        (std::mem::take(&mut self.out.for_client), std::mem::take(&mut self.out.for_peer))
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn write_client(lines: &[u8]) -> io::Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    let mut stdout = io::stdout().lock();
    stdout.write_all(lines).and_then(|()| stdout.flush())
}

/// A peer that no longer reads is about to be found dead, so the error is dropped.
fn write_peer(input: &Mutex<Option<ChildStdin>>, lines: &[u8]) {
    if !lines.is_empty() {
        let _ = lock(input).as_mut().map(|input| input.write_all(lines));
    }
}

/// Writes to the peer if that cannot block, and returns whether it did. It saves waking a thread.
fn write_peer_at_once(input: &Mutex<Option<ChildStdin>>, lines: &[u8]) -> bool {
    let Ok(mut input) = input.try_lock() else { return false };
    let Some(input) = input.as_mut().filter(|_| lines.len() <= PIPE_BYTES) else { return false };
    let now = Timespec::default();
    let is_ready = poll(&mut [PollFd::new(&*input, PollFlags::OUT)], Some(&now)) == Ok(1);
    is_ready && input.write_all(lines).is_ok()
}

/// Hands each line that is not blank to `take`, until the input ends or either fails.
pub(crate) fn each_line(
    mut input: impl BufRead,
    mut take: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let mut line = Vec::new();
    while input.read_until(b'\n', &mut line)? > 0 {
        if !line.trim_ascii().is_empty() {
            take(&line)?;
        }
        line.clear();
    }
    Ok(())
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map(drop)
}

enum Closed {
    Client,
    Peer,
}

/// Relays until either side ends, and returns whether all ended well. Requests that the peer leaves
/// open get an error.
pub(crate) fn run(proxy: impl Proxy, peer: &mut Command) -> io::Result<bool> {
    let name = peer.get_program().to_string_lossy().into_owned();
    let started = peer.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child =
        started.map_err(|cause| io::Error::other(format!("cannot start {name}: {cause}")))?;
    let output = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
    let input = Arc::new(Mutex::new(child.stdin.take()));
    let exchange = Arc::new(Mutex::new(Exchange::new(proxy)));
    let (closing, closings) = mpsc::channel();

    // The thread that reads the peer never waits for it to read, or each could wait for the other.
    let (answering, answers) = mpsc::channel::<Vec<u8>>();
    let (peer_input, own_input) = (input.clone(), input.clone());
    spawn(move || answers.iter().for_each(|lines| write_peer(&peer_input, &lines)))?;
    let (shared, peer_closing) = (exchange.clone(), closing.clone());
    spawn(move || {
        let _ = each_line(output, |line| {
            let (for_client, for_peer) = lock(&shared).hear_peer(line);
            if !for_peer.is_empty() && !write_peer_at_once(&own_input, &for_peer) {
                let _ = answering.send(for_peer);
            }
            write_client(&for_client)
        });
        let _ = peer_closing.send(Closed::Peer);
    })?;
    let shared = exchange.clone();
    spawn(move || {
        let _ = each_line(io::stdin().lock(), |line| {
            let (for_client, for_peer) = lock(&shared).hear_client(line);
            write_peer(&input, &for_peer);
            write_client(&for_client)
        });
        let _ = closing.send(Closed::Client);
        lock(&input).take();
    })?;

    let client_left = watch(&mut child, &closings, || lock(&exchange).out.open.is_empty())?;
    let status = end(&mut child)?;
    let mut exchange = lock(&exchange);
    let open = std::mem::take(&mut exchange.out.open);
    for id in open.values() {
        exchange.out.fail(
            id,
            message::INTERNAL,
            &format!("{name} ended without answering ({status})"),
        );
    }
    write_client(&exchange.take().0)?;
    Ok(open.is_empty() && (client_left || status.success()))
}

/// Waits until the peer has no more to say, and returns whether the client had left by then.
fn watch(
    child: &mut Child,
    closings: &Receiver<Closed>,
    is_idle: impl Fn() -> bool,
) -> io::Result<bool> {
    let (mut left, mut died): (Option<Instant>, Option<Instant>) = (None, None);
    loop {
        match closings.recv_timeout(GLANCE) {
            Ok(Closed::Peer) => break,
            Ok(Closed::Client) => left = Some(Instant::now()),
            Err(_) => {}
        }
        died = died.or(child.try_wait()?.map(|_| Instant::now()));
        let is_past =
            |since: Option<Instant>, grace| since.is_some_and(|since| since.elapsed() > grace);
        if is_past(died, IDLE_GRACE)
            || is_past(left, BUSY_GRACE)
            || (is_past(left, IDLE_GRACE) && is_idle())
        {
            break;
        }
    }
    Ok(left.is_some())
}

/// Gives the peer a moment to exit by itself.
fn end(child: &mut Child) -> io::Result<std::process::ExitStatus> {
    let begun = Instant::now();
    while child.try_wait()?.is_none() && begun.elapsed() < GLANCE {
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill()?;
    child.wait()
}
