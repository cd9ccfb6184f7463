//! Where a fault lies, and small edits that may mend it.
