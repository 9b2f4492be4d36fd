//! The addon that the npm package wraps.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use napi::bindgen_prelude::{FnArgs, Object};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi::{Env, Error, Result, Status};
use napi_derive::napi;

/// The longest wait for one of the embedder's facts.
const FACT_WAIT: Duration = Duration::from_secs(5);

type Question = FnArgs<(String, Slot)>;

/// It is weak, so that an idle engine does not keep the process alive.
type Oracle = ThreadsafeFunction<Question, (), Question, Status, false, true>;

/// Where JavaScript puts the answer to a question about facts.
#[napi]
pub struct Slot(mpsc::Sender<String>);

#[napi]
impl Slot {
    /// Hands the answer over. One that comes too late is dropped.
    #[napi(catch_unwind)]
    pub fn fill(&self, answer: String) {
        let _ = self.0.send(answer);
    }
}

/// The engine behind JSON.
#[napi]
pub struct Bridge(Arc<darf_bindings::Bridge>);

#[napi]
impl Bridge {
    /// An engine with these options.
    #[napi(constructor, catch_unwind)]
    pub fn new(options: String, oracle: Oracle) -> Result<Self> {
        let ask = move |question: &str| {
            let (slot, answer) = mpsc::channel();
            let question = (question.to_owned(), Slot(slot)).into();
            oracle.call(question, ThreadsafeFunctionCallMode::NonBlocking);
            answer.recv_timeout(FACT_WAIT).ok()
        };
        let bridge = darf_bindings::Bridge::new(&options, Arc::new(ask));
        Ok(Self(Arc::new(bridge.map_err(|error| Error::from_reason(error.to_string()))?)))
    }

    /// Whether an answer may wait for the embedder's facts, a model or a review server.
    #[napi(getter)]
    pub fn may_wait(&self) -> bool {
        self.0.may_wait()
    }

    /// Answers a message on the calling thread.
    #[napi(catch_unwind)]
    pub fn answer(&self, channel: String, message: String) -> String {
        self.0.answer(&channel, &message)
    }

    /// Answers a message on a thread of its own. On Node's pool, four slow reviews would hold up
    /// every file operation, also those that supply their facts.
    #[napi(catch_unwind)]
    pub fn answer_async<'env>(
        &self,
        env: &'env Env,
        channel: String,
        message: String,
    ) -> Result<Object<'env>> {
        let (deferred, promise) = env.create_deferred()?;
        let bridge = Arc::clone(&self.0);
        thread::Builder::new().stack_size(darf_bindings::STACK_BYTES).spawn(move || {
            let answer = bridge.answer(&channel, &message);
            deferred.resolve(|_| Ok(answer));
        })?;
        Ok(promise)
    }
}
