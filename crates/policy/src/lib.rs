//! Compliance policies: the rule language, exact checks and analyses.
