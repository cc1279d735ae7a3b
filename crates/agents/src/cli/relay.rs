//! Lets a confined agent use `gainsay task try` and `submit`.
//!
//! Such an agent cannot write to the journal or the scratch copy, and nor can the gainsay that it starts. That one
//! drops an empty file into a folder that both sides can write to, and the run that started the agent does the work.
//! The file's name is all that the run reads, and a request can only be about the agent's own task.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use gainsay_repo::{AtPath, read_json, tree};
use gainsay_tasks::{Judgement, MOST_ATTEMPTS, Queue, Standing};
use serde::{Deserialize, Serialize};

use crate::{Crew, Error, Event};

pub(super) const FOLDER_VARIABLE: &str = "GAINSAY_RELAY";
pub(super) const TASK_VARIABLE: &str = "GAINSAY_TASK";
const NAP: Duration = Duration::from_millis(25);
const DONE: &str = "The task is closed. Stop here: gainsay hands out the next one itself.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Show,
    Try,
    Submit,
}

impl Request {
    fn extension(self) -> &'static str {
        match self {
            Self::Show => "show",
            Self::Try => "try",
            Self::Submit => "submit",
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    /// `None` if nothing was judged.
    pub accepted: Option<bool>,
    /// The brief, the summary or the feedback.
    pub said: String,
    /// What the agent should do next.
    pub advice: String,
}

/// The agent's end.
pub struct Relay {
    folder: PathBuf,
    pub task: String,
}

impl Relay {
    /// `None` unless a run started this process, by way of an agent.
    pub fn from_environment() -> Option<Self> {
        Some(Self { folder: std::env::var_os(FOLDER_VARIABLE)?.into(), task: std::env::var(TASK_VARIABLE).ok()? })
    }

    pub fn ask(&self, request: Request) -> Result<Reply, Error> {
        let suffix = format!(".{}", request.extension());
        let asked = tempfile::Builder::new().prefix("ask").suffix(&suffix).tempfile_in(&self.folder).at(&self.folder)?;
        let reply = asked.path().with_extension("reply");
        while !reply.exists() {
            // The run removes the folder as it ends.
            self.folder.metadata().at(&self.folder)?;
            std::thread::sleep(NAP);
        }
        read_json::<Result<Reply, String>>(&reply)?.map_err(Error::Setup)
    }
}

/// The run's end. Returns once `is_over`.
pub(super) fn serve(crew: &Crew, id: &str, folder: &Path, is_over: &AtomicBool) -> Result<(), Error> {
    let queue = Queue::open(crew.repository)?;
    while !is_over.load(Ordering::Relaxed) {
        let requested = folder.read_dir().at(folder)?.filter_map(Result::ok).find_map(|file| {
            let path = file.path();
            let request = [Request::Show, Request::Try, Request::Submit]
                .into_iter()
                .find(|request| path.extension() == Some(request.extension().as_ref()))?;
            let name = path.file_stem()?.to_str()?.to_owned();
            std::fs::remove_file(&path).is_ok().then_some((request, name))
        });
        match requested {
            Some((request, name)) => {
                let reply = respond(crew, &queue, id, request).map_err(|error| error.to_string());
                tree::write(folder, &format!("{name}.reply"), &gainsay_repo::to_json(&reply)?)?;
            }
            None => std::thread::sleep(NAP),
        }
    }
    Ok(())
}

fn respond(crew: &Crew, queue: &Queue, id: &str, request: Request) -> Result<Reply, Error> {
    let unjudged = |said| Ok(Reply { accepted: None, said, advice: String::new() });
    let judgement = match request {
        Request::Show if queue.standing(id)? != Standing::Waiting => {
            return unjudged(format!("No task waits for you. {DONE}"));
        }
        Request::Show => return unjudged(queue.brief(id, crew.program)?),
        Request::Try => queue.try_answer(id, crew.gate)?,
        Request::Submit => queue.submit(id, crew.gate)?,
    };
    let entry = queue.entry(id)?;
    let (accepted, said) = match judgement {
        Judgement::Accepted { summary, .. } => (true, summary),
        Judgement::Rejected { feedback } => (false, feedback),
    };
    if !accepted && request == Request::Submit {
        (crew.observer)(&entry.task, Event::Rejected { feedback: &said });
    }
    let advice = match entry.standing {
        Standing::Waiting if accepted => format!("Hand it in: {} task submit {id}", crew.program),
        Standing::Waiting => format!("{} attempts are left.", MOST_ATTEMPTS.saturating_sub(entry.rejections)),
        _ => DONE.to_owned(),
    };
    Ok(Reply { accepted: Some(accepted), said, advice })
}
