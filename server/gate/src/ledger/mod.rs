//! The ledger: tasks and their steps, folded from events.

mod converge;
mod entry;
mod planning;
mod proof;
mod signals;
mod task;
#[cfg(test)]
mod tests;

pub use converge::{Criterion, Standing, converge, remainders};
pub use entry::{Entry, Kind, Plan, Status};
pub use planning::{Place, insert, open};
pub use proof::{StaleSteps, find_proof};
pub use signals::{Signal, SignalKind, signals};
pub use task::{Step, Task, current, tasks, wants_runs};
