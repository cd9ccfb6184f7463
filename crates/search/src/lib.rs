//! Guesses: inputs that may fail, and plans that may prove. Nothing here is trusted; all of it is run or checked.

pub mod inputs;
pub mod plans;
pub mod repair;
