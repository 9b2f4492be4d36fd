//! Throwaway homes, the case runner and a mock model for darf's own tests.

#![expect(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    reason = "a test's set-up that fails should panic"
)]

mod case;
mod dialects;
mod endpoint;
mod guest;
mod home;
mod mirror;
mod model;
mod player;
mod serving;
mod timing;
mod transcript;
mod workload;

pub use case::{Case, Miss, Step};
pub use endpoint::{Asked, Endpoint};
pub use guest::{GUESTS, Guest};
pub use home::{Home, Run};
pub use mirror::Mirror;
pub use model::{Model, Turn};
pub use player::{Decide, Hook, Player};
pub use serving::{Client, Served};
pub use timing::{Times, file_argument, measured_binary, sample_commands};
pub use transcript::Transcript;
pub use workload::{WORKLOADS, Workload, age_session, write_settings};
