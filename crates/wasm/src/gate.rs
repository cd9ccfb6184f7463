//! The facade of `gate`.
