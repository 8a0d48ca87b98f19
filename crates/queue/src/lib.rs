//! The queue between what notices changes and what acts on them.
//!
//! A key waits in it at most once, and only one worker has it at a time. If it is added while a worker has it, it is
//! handed out again afterwards.
//!
//! ```
//! # #[tokio::main(flavor = "current_thread")] async fn main() {
//! let queue = skeg_queue::Queue::default();
//! queue.add("web");
//! queue.add("web");
//! queue.close();
//! while let Some(work) = queue.take().await {
//!     assert_eq!(*work.key(), "web");
//!     work.done(); // or retry(), which backs off
//! }
//! # }
//! ```

mod pacing;
mod queue;
mod schedule;
#[cfg(test)]
mod tests;

pub use pacing::{Pacing, RateLimit};
pub use queue::{Queue, Work};
pub use schedule::{Priority, Stage};
