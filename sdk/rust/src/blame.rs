//! Tells a panic in the target, which is a failure, from one in the driver, which is an error.

use std::backtrace::Backtrace;
use std::cell::RefCell;
use std::path::{Path, PathBuf};

use serde_json::{json, Value};

/// Why a run cannot go on.
pub(crate) enum Stop {
    /// The protocol's `failure`.
    Failure(Value),
    /// The protocol's `error`.
    Mistake(String),
}

struct Mistake(String);

thread_local! {
    static LATEST: RefCell<Option<Stop>> = const { RefCell::new(None) };
}

/// Ends the run with an error, whatever code is on the stack.
pub(crate) fn mistake(message: String) -> ! {
    std::panic::panic_any(Mistake(message))
}

/// The latest panic on this thread, caught or not.
pub(crate) fn take_panic() -> Option<Stop> {
    LATEST.take()
}

pub(crate) fn catching<T>(work: impl FnOnce() -> T) -> Result<T, Stop> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .map_err(|_| take_panic().unwrap_or_else(|| Stop::Mistake("a panic came from another thread".to_owned())))
}

pub(crate) fn watch_panics() {
    let root = PathBuf::from(std::env::var_os("GAINSAY_ROOT").unwrap_or_default());
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !crate::server::is_run_thread() {
            return usual(panic);
        }
        let payload = panic.payload();
        if let Some(Mistake(message)) = payload.downcast_ref() {
            return LATEST.set(Some(Stop::Mistake(message.clone())));
        }
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let message = text.unwrap_or("a panic");
        let raised_at = panic.location().and_then(|place| within(&root, place.file(), place.line()));
        LATEST.set(Some(match raised_at.or_else(|| innermost_frame(&root)) {
            Some((file, line)) if !file.starts_with("gainsay/") => {
                Stop::Failure(json!({"kind": "panic", "message": message, "file": file, "line": line}))
            }
            Some((file, line)) => Stop::Mistake(format!("the driver panicked at {file}:{line}: {message}")),
            None => Stop::Mistake(format!("the driver {panic}")),
        }));
    }));
}

/// For a panic in a library: the code of the repository that called it.
fn innermost_frame(root: &Path) -> Option<(String, u32)> {
    format!("{:#}", Backtrace::force_capture()).lines().find_map(|line| {
        let mut parts = line.trim_start().strip_prefix("at ")?.rsplitn(3, ':').skip(1);
        let line = parts.next()?.parse().ok()?;
        within(root, parts.next()?, line)
    })
}

fn within(root: &Path, file: &str, line: u32) -> Option<(String, u32)> {
    let file = Path::new(file).canonicalize().ok()?;
    Some((file.strip_prefix(root.canonicalize().ok()?).ok()?.to_str()?.to_owned(), line))
}
