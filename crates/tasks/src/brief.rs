//! The text that an agent is given: the analysis's instructions, inside what is the same for every task.

use std::path::Path;

use crate::{Entry, MOST_ATTEMPTS};

pub(crate) fn brief(entry: &Entry, folder: &Path, program: &str) -> String {
    let (id, title, left) = (&entry.task.id, &entry.task.title, MOST_ATTEMPTS.saturating_sub(entry.rejections));
    let place = match entry.task.files {
        Some(_) => "Work in this folder, from it and this text alone: do not open the repository.",
        None => "Work in this copy of the repository.",
    };
    let form = entry.task.form.as_ref().map(|form| {
        format!("## The answer\n\nWrite one JSON document to `{}`, with this schema:\n\n{}", form.file, form.schema)
    });
    let rejection =
        entry.feedback.as_ref().map(|feedback| format!("## Why the last answer was rejected\n\n{feedback}"));
    let sections = [&entry.task.guide, &entry.task.instructions].into_iter().chain(&form).chain(&rejection);
    let sections: Vec<&str> = sections.map(|section| section.trim()).filter(|section| !section.is_empty()).collect();
    format!(
        "# Task {id}: {title}

{place} Your answer is the edits that you make there; paths below are relative to it.

    {}

Run these from that folder:

    {program} task try {id}       # judges the answer and says what to mend; uses no attempt
    {program} task submit {id}    # hands it in; {left} attempts are left

{}
",
        folder.display(),
        sections.join("\n\n")
    )
}
