//! Where a fault lies, and small edits that may mend it.

mod algebra;
mod edit;
mod fault;
mod formula;
mod guard;
mod hints;
mod kinds;
mod literals;
mod mutate;
mod outline;
mod precondition;
mod search;
mod suite;
mod templates;
mod trace;

pub use edit::{Edit, EditKind};
pub use fault::Fault;
pub use guard::Guard;
pub use literals::read_literal;
pub use mutate::{Mutant, mutants};
pub use search::{Candidate, Search, contract_functions};
pub use trace::{Event, Step, Trace};
