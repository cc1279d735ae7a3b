//! A throw-away repository with tasks whose answer is a file that says yes.

use std::sync::Mutex;

use gainsay_agents::{Backend, Backends, Budget, Crew, Error, Event, Halt, Meter, Settings};
use gainsay_repo::{Changes, Repository};
use gainsay_tasks::{Entry, Gate, Judgement, Queue, TRANSCRIPT_FILE, Task, Usage};

struct WantsYes;

impl Gate for WantsYes {
    fn judge(&self, task: &Task, answer: &Changes) -> Result<Judgement, gainsay_tasks::Error> {
        let said = String::from_utf8_lossy(answer.content("answer").unwrap_or_default());
        let store = Changes::of(&format!("gainsay/{}", task.id), answer.paths().collect::<Vec<_>>().join(" "));
        Ok(match said.contains("yes") {
            true => Judgement::Accepted { summary: "good".into(), store },
            false => Judgement::Rejected { feedback: format!("{said:?} is wrong") },
        })
    }
}

pub(crate) struct Bench {
    pub(crate) repository: Repository,
    pub(crate) queue: Queue,
    pub(crate) budget: Budget,
    pub(crate) jobs: usize,
    _folder: tempfile::TempDir,
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) result: Result<(), Error>,
    pub(crate) halt: Option<Halt>,
    pub(crate) spent: Usage,
    pub(crate) events: String,
}

pub(crate) fn task(number: usize) -> Task {
    Task::new("ask", "subject", &number.to_string(), "A question".into(), format!("Write yes, number {number}."))
}

impl Bench {
    pub(crate) fn new(settings: &str, tasks: &[Task]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let files = Changes::of("gainsay.toml", settings)
            .with("src/a.py", "first\r\nneedle = 1\r\n")
            .with(".env", "PASSWORD=planted");
        files.write_to(folder.path()).unwrap();
        let repository = Repository::open(folder.path()).unwrap();
        let queue = Queue::open(&repository).unwrap();
        queue.post(tasks).unwrap();
        Self { repository, queue, budget: Budget::default(), jobs: 1, _folder: folder }
    }

    pub(crate) fn settings(&self) -> Settings {
        Settings::read(self.repository.root()).unwrap()
    }

    pub(crate) fn run(&self, backend: Backend) -> Ran {
        backend.require_ready().unwrap();
        let (backends, meter) = (Backends { usual: Some(backend), ..Backends::default() }, Meter::start(self.budget));
        let events = Mutex::new(String::new());
        let observer = |_: &Task, event: Event| *events.lock().unwrap() += &format!("{event:?}\n");
        let crew = Crew::new(&self.repository, &backends, &WantsYes, &meter, "gainsay", &observer).unwrap();
        let ids: Vec<String> = self.queue.waiting().unwrap().into_iter().map(|entry| entry.task.id).collect();
        let result = crew.answer(&ids, self.jobs);
        Ran { result, halt: crew.halt(), spent: meter.spent(), events: events.lock().unwrap().clone() }
    }

    pub(crate) fn first(&self) -> Entry {
        self.queue.entries().unwrap().remove(0)
    }

    /// The paths of the first task's accepted answer.
    pub(crate) fn stored(&self) -> Option<String> {
        std::fs::read_to_string(self.repository.root().join("gainsay").join(self.first().task.id)).ok()
    }

    pub(crate) fn transcript(&self) -> String {
        std::fs::read_to_string(self.queue.records(&self.first().task.id).unwrap().join(TRANSCRIPT_FILE)).unwrap()
    }
}
