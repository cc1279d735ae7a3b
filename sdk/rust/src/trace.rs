//! Records what running code does, for `gainsay tla validate`. It needs no driver.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use serde_json::{json, Value};

/// Writes one JSON line for each step. Log a step while still holding the lock that makes it atomic.
pub struct TraceLog(Mutex<File>);

impl TraceLog {
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        File::create(path).map(Mutex::new).map(Self)
    }

    /// The state before the first step.
    pub fn start(&self, state: Value) -> io::Result<()> {
        self.write(&json!({"events": [], "state": state}))
    }

    /// The spec's action has happened, and left these variables so. Any of them may be left out.
    pub fn log(&self, action: &str, arguments: &[Value], state: Value) -> io::Result<()> {
        self.write(&json!({"action": action, "args": arguments, "state": state}))
    }

    fn write(&self, record: &Value) -> io::Result<()> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write_all(format!("{record}\n").as_bytes())
    }
}
