//! What can be read from code without running it.

pub mod imports;
pub mod key;
pub mod message;
pub mod twin;
