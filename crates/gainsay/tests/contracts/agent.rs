//! Answers tasks from a script.

use std::path::{Path, PathBuf};

use gainsay_repo::{is_stored, tree};
use serde_json::{Value, json};

use crate::project::{Edit, Project, Reply, edit};

pub(crate) const ENGINE: &str = "tiny_query/engine.py";

pub(crate) fn example() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/tiny-query")
}

pub(crate) fn unanalysed() -> Project {
    Project::of(&example(), |path| !is_stored(path))
}

pub(crate) fn project_of(files: &[(&str, &str)]) -> Project {
    let project = Project::of(&example(), |_| false);
    write(&project.root, files);
    project
}

pub(crate) fn write(root: &Path, files: &[(&str, &str)]) {
    files.iter().for_each(|(path, text)| tree::write(root, path, text.as_bytes()).unwrap());
}

pub(crate) struct Task {
    pub(crate) id: String,
    pub(crate) kind: String,
    pub(crate) folder: PathBuf,
    pub(crate) brief: String,
}

impl Task {
    pub(crate) fn next(project: &Project) -> Option<Self> {
        let next = project.gainsay(&["task", "next", "--json"]).exits(0).json();
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let (id, kind) = (text(&next["task"]["id"])?, text(&next["task"]["kind"])?);
        Some(Self { id, kind, folder: text(&next["folder"])?.into(), brief: text(&next["brief"])? })
    }

    /// The heading of each function: ``F1 `name` in file, called by C1``.
    fn headings(&self) -> impl Iterator<Item = &str> {
        self.brief.lines().filter_map(|line| line.strip_prefix("### ")).filter(|heading| heading.starts_with('F'))
    }

    pub(crate) fn functions(&self) -> Vec<String> {
        self.headings().map(|heading| heading.split('`').nth(1).unwrap().to_owned()).collect()
    }

    /// Writes a bland entry for each function, with what `script` has under the task's kind and its name laid over it.
    /// There `caller` stands for each of its callers.
    pub(crate) fn answer(&self, script: &Value) {
        let entry = |(heading, name): (&str, String)| {
            let mut scripted =
                script[&self.kind][name.rsplit('.').next().unwrap()].as_object().cloned().unwrap_or_default();
            let caller = |label: &str| {
                let mut caller = scripted.get("caller").cloned().unwrap_or_default();
                caller["caller"] = label.into();
                caller
            };
            let callers: Vec<Value> =
                heading.split("called by ").skip(1).flat_map(|list| list.split(", ")).map(caller).collect();
            let mut entry = match self.kind.as_str() {
                "contract" => json!({"ensures": [{"says": "it does what its name says"}], "callers": callers}),
                "reason" => json!({"argument": vec!["the contract holds so far"; 9]}),
                _ => json!({}),
            };
            entry["label"] = heading.split(' ').next().into();
            scripted.remove("caller");
            entry.as_object_mut().unwrap().extend(scripted);
            entry
        };
        let functions: Vec<Value> = self.headings().zip(self.functions()).map(entry).collect();
        write(&self.folder, &[("answer.json", &json!({"functions": functions}).to_string())]);
    }

    /// Makes the folder a fresh copy of the project, with these files under `gainsay/answer/` and then these edits.
    pub(crate) fn draft(&self, project: &Project, files: &[(&str, &str)], edits: &[Edit]) {
        let draft = self.folder.join("gainsay/answer");
        tree::list_all(&draft).unwrap().iter().for_each(|path| tree::remove(&draft, path).unwrap());
        crate::project::copy(&project.root, &self.folder, |path| !is_stored(path));
        write(&draft, files);
        edit(&self.folder, edits);
    }

    pub(crate) fn submit(&self, project: &Project) -> Reply {
        project.gainsay(&["task", "submit", &self.id])
    }

    #[track_caller]
    pub(crate) fn is_refused(&self, project: &Project, expected: &str) {
        let reply = project.gainsay(&["task", "try", &self.id]);
        assert!(reply.exit == 1 && reply.stdout.contains(expected), "expected {expected:?}: {reply:#?}");
    }
}

/// Answers all tasks up to the first that asks for a reproducer, and returns those answered.
pub(crate) fn answer_all(project: &Project, script: &Value) -> Vec<Task> {
    let answer = |task: Task| {
        task.answer(script);
        task.submit(project).exits(0);
        task
    };
    std::iter::from_fn(|| Task::next(project).filter(|task| task.kind != "trigger").map(answer)).collect()
}

/// The shortest way to a task that asks for a reproducer.
pub(crate) fn lead(project: &Project, function: &str, at: &str) -> Task {
    project.gainsay(&["run", "--functions", function, "--reasoning", "direct"]).exits(3);
    answer_all(
        project,
        &json!({"direct": {function: {"fails": [{"at": at, "input": "some", "why": "It is wrong."}]}}}),
    );
    Task::next(project).unwrap()
}

/// The example's own reproducer: its manifest and its program.
pub(crate) fn recorded() -> [(&'static str, String); 2] {
    let files = tree::list(&example()).unwrap();
    ["reproducer.toml", "reproducer.py"].map(|name| {
        let file = files.iter().find(|path| path.ends_with(name)).unwrap();
        (name, std::fs::read_to_string(example().join(file)).unwrap())
    })
}

pub(crate) const FIX: Edit = (ENGINE, "        # NULL matches nothing.\n        return False", "        return None");

impl Task {
    pub(crate) fn draft_recorded(&self, project: &Project, edits: &[Edit]) {
        self.draft(project, &recorded().each_ref().map(|(name, text)| (*name, text.as_str())), edits);
    }
}
