//! Accepts a reproducer that the validator passes, or the dismissal of its lead.

use gainsay_evidence::Library;
use gainsay_repo::{Changes, Repository, decode_text, is_stored, parse_toml};
use gainsay_target::AGENT_SETTINGS;

use super::Accepted;
use crate::briefs::DRAFT;
use crate::code::Codebase;
use crate::error::{Result, refuse};
use crate::stored::reproducer::{DISMISSAL, Dismissal, MANIFEST, Reproducer};
use crate::stored::scope::Settings;
use crate::survey::Effort;
use crate::validator::{Standing, Validator};

/// Running the project's tools rewrites these, and the agent did not mean it.
const LOCK_FILES: &[&str] = &["Cargo.lock", "package-lock.json", "go.sum", "SOURCES.txt", "PKG-INFO"];

pub(super) fn accept(repository: &Repository, folder: &str, answer: &Changes) -> Result<Accepted> {
    let root = repository.root();
    let dismissal = format!("{DRAFT}/{DISMISSAL}");
    if let Some(content) = answer.content(&dismissal) {
        if parse_toml::<Dismissal>(&decode_text(content), &dismissal)?.why.trim().is_empty() {
            refuse!("{dismissal}: `why` must not be empty");
        }
        let store = Reproducer::removed_from(folder).with(&format!("{folder}/{DISMISSAL}"), content);
        return Ok(Accepted { summary: "The lead is dismissed.".to_owned(), store });
    }
    if answer.content(&format!("{DRAFT}/{MANIFEST}")).is_none() {
        refuse!("the answer must write {DRAFT}/{MANIFEST}, or {dismissal}");
    }
    let is_meant = |path: &str| {
        !is_stored(path) && root.join(path).is_file() && !LOCK_FILES.iter().any(|name| path.ends_with(name))
    };
    let patch = answer.only(is_meant).to_patch(root)?;
    let reproducer = Reproducer::assemble(DRAFT, patch, |path| answer.content(path).map(<[u8]>::to_vec))?;
    require_new(repository, folder, &reproducer)?;

    let (codebase, settings) = (Codebase::read(root), Settings::read(root)?);
    let validator = Validator::new(repository, &codebase, settings.reference.as_deref())?;
    // Commands that work are not for an answer to change: it could leave out the test that its patch breaks.
    let commands = match (validator.trouble_with_package(reproducer.manifest.file())?, answer.content(AGENT_SETTINGS)) {
        (None, _) => Changes::default(),
        (Some(_), Some(commands)) => Changes::of(AGENT_SETTINGS, commands),
        (Some(trouble), None) => {
            refuse!("the project does not install or pass its tests as it is, so write {AGENT_SETTINGS} too: {trouble}")
        }
    };
    match validator.standing(&reproducer, Effort::Retry, &commands)? {
        Standing::Reproduced(evidence) => Ok(Accepted {
            summary: format!("Reproduced in `{}`: {}", evidence.function, evidence.failures.join("\n")),
            store: reproducer.stored_in(folder).then(&commands),
        }),
        Standing::Passes => refuse!("every failing input passes on the code as it is, without your patch"),
        Standing::Unsettled(problem) => refuse!("{problem}"),
    }
}

/// Two leads often have one cause.
fn require_new(repository: &Repository, folder: &str, reproducer: &Reproducer) -> Result<()> {
    let root = repository.root();
    let place =
        |it: &Reproducer| Library { files: root, history: root }.pinpoint(&it.manifest.at).ok().map(|at| at.place);
    let Some(own) = place(reproducer) else { return Ok(()) };
    for other in Reproducer::folders(root)?.into_iter().filter(|other| other != folder) {
        if let Ok(known) = Reproducer::read(root, &other)
            && known.patch == reproducer.patch
            && place(&known).as_ref() == Some(&own)
        {
            refuse!("this is reproduced already, as \"{}\". Dismiss the lead as a duplicate", known.manifest.title);
        }
    }
    Ok(())
}
