//! Where a fault lies, and small edits that may mend it.

mod edit;
mod mutate;
mod outline;

pub use edit::{Edit, EditKind};
pub use mutate::{Mutant, mutants};
