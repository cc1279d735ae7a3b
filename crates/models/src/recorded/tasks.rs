//! The tasks of a recorded model. Their words are in `prompts/`.

use gainsay_driver::Event;
use gainsay_finding::Finding;
use gainsay_repo::{digest, read_text, tree};
use gainsay_target::Scratch;
use gainsay_tasks::Task;
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value as Json, json};

use super::cure::Bug;
use super::probe::Probe;
use super::{Recorded, identity};
use crate::error::Result;
use crate::prompts::REVIEW;
use crate::stored::manifest::Manifest;
use crate::stored::model_folder;
use crate::stored::records::Subject;

pub(super) const UPDATE: &str = "recorded-update";
pub(super) const REPRODUCE: &str = "recorded-test";
pub(super) const FIX: &str = "recorded-fix";

macro_rules! example {
    ($file:literal) => {
        include_str!(concat!("../../../../examples/task-queue/gainsay/models/stop-while-idle/", $file))
    };
}

const TEMPLATES: [(&str, &str); 4] = [
    (UPDATE, include_str!("prompts/update.md")),
    (REPRODUCE, include_str!("prompts/test.md")),
    (FIX, include_str!("prompts/fix.md")),
    (REVIEW, include_str!("prompts/review.md")),
];

/// The manual and the example that the tests run, so that a prompt cannot fall behind the product.
fn guide() -> String {
    let manual = include_str!("../../../../docs/recorded.md");
    let reference = manual.find("## The model").zip(manual.find("## What gainsay checks"));
    let files = [
        ("model.toml", example!("model.toml")),
        ("Spec.tla", example!("Spec.tla")),
        ("Spec.cfg", example!("Spec.cfg")),
        ("the probes, as gainsay stores them", example!("instrumentation.patch")),
    ];
    let example: String = files.iter().map(|(name, text)| format!("\n{name}:\n\n```\n{text}```\n")).collect();
    let reference = reference.map_or(manual, |(start, end)| &manual[start..end]);
    format!("{reference}## A recorded model from another project\n{example}")
}

/// A section for the prompt that asks for a new model. It is plain text, not a template.
pub(crate) fn prompt_section() -> String {
    format!("{}\n{}", include_str!("prompts/choice.md"), guide().replace("\n## ", "\n### ").replacen("## ", "### ", 1))
}

fn task(scratch: &Scratch, kind: &str, subject: &str, title: String, mut context: Json) -> Result<Task> {
    let name = subject.split('/').next().unwrap_or(subject);
    context["model"] = model_folder(name).into();
    context["example"] = json!({
        "commands": example!("findings/failure-deadlock/test.toml"),
        "test": example!("findings/failure-deadlock/test.c"),
        "fix": example!("findings/failure-deadlock/fix.toml"),
    });
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).build()?);
    TEMPLATES.iter().try_for_each(|(kind, text)| environment.add_template(kind, text))?;
    let instructions = environment.get_template(kind)?.render(minijinja::value::Serde(context))?;
    let task = Task::new(kind, subject, &revision(scratch, name)?, title, instructions);
    Ok(if kind == REVIEW { task } else { task.with_guide(guide()) })
}

/// Changes when the model, its tests or the code that it covers do.
fn revision(scratch: &Scratch, name: &str) -> Result<String> {
    let (root, folder) = (scratch.root(), scratch.root().join(model_folder(name)));
    let covers = Manifest::read(root, name).map(|manifest| manifest.covers).unwrap_or_default();
    let files = tree::list_all(&folder)?.into_iter().map(|path| folder.join(path));
    Ok(digest(files.chain(covers.iter().map(|path| root.join(path))).map(|file| read_text(&file).unwrap_or_default())))
}

pub(super) fn update(scratch: &Scratch, name: &str, problem: &str) -> Result<Task> {
    task(scratch, UPDATE, name, format!("Bring the model {name} into line with the code"), json!({"problem": problem}))
}

pub(super) fn reproduce(
    scratch: &Scratch,
    recorded: &Recorded,
    subject: &Subject,
    way: &[Event],
    finding: &Finding,
) -> Result<Task> {
    let gates = recorded
        .instrumentation
        .probes()
        .filter_map(|probe| if let Probe::Gate(name) = probe { Some(name) } else { None });
    let context = json!({"folder": recorded.folder_of(subject), "finding": finding, "gates": Vec::from_iter(gates),
        "way": way.iter().map(Event::to_string).collect::<Vec<_>>(), "hangs": matches!(subject, Subject::Failure(_))});
    let title = format!("Write a test that forces this order: {}", finding.title);
    task(scratch, REPRODUCE, &format!("{}/{}", recorded.model.name, identity(subject).slug()), title, context)
}

pub(super) fn fix(scratch: &Scratch, bug: &Bug, finding: &Finding) -> Result<Task> {
    finding_task(FIX, "Find the cause, and fix it", scratch, bug, finding)
}

pub(super) fn review(scratch: &Scratch, bug: &Bug, finding: &Finding) -> Result<Task> {
    finding_task(REVIEW, "Argue against a finding", scratch, bug, finding)
}

fn finding_task(kind: &str, request: &str, scratch: &Scratch, bug: &Bug, finding: &Finding) -> Result<Task> {
    let context =
        json!({"folder": bug.test.folder, "finding": finding, "run": bug.breach.recording.whole_transcript()});
    let subject = format!("{}/{}", bug.recorded.model.name, identity(&bug.test.subject).slug());
    task(scratch, kind, &subject, format!("{request}: {}", finding.title), context)
}
