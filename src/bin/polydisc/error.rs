//! Anything that goes wrong ends as a message, so one type serves.

pub type Error = Box<dyn std::error::Error + Send + Sync>;
pub type Result<T> = std::result::Result<T, Error>;
