use std::cell::Cell;
use std::collections::BTreeSet;
use std::fs;
use std::time::Duration;

use gainsay_repo::{Changes, Repository, tree};
use gainsay_tasks::{
    Error, Gate, Holder, Judgement, LEASE_TIME, MOST_ATTEMPTS, Mark, Queue, Standing, Taken, Task, Usage,
};

struct WantsYes;

impl Gate for WantsYes {
    fn judge(&self, _task: &Task, answer: &Changes) -> Result<Judgement, Error> {
        Ok(match answer.content("answer") {
            Some(b"yes") => Judgement::Accepted { summary: "good".into(), store: Changes::of("gainsay/answer", "yes") },
            _ => Judgement::Rejected { feedback: format!("say yes, not {:?}", answer.paths().collect::<Vec<_>>()) },
        })
    }
}

fn task(inputs: &str) -> Task {
    Task::new("ask", "subject", inputs, "A question".into(), "Write yes.".into())
}

fn queue() -> (tempfile::TempDir, Queue, String) {
    let folder = tempfile::tempdir().unwrap();
    Changes::of("source.py", "code").with("other.py", "code").write_to(folder.path()).unwrap();
    let queue = Queue::open(&Repository::open(folder.path()).unwrap()).unwrap();
    queue.post(&[task("1")]).unwrap();
    (folder, queue, task("1").id)
}

fn feedback(judgement: Judgement) -> String {
    let Judgement::Rejected { feedback } = judgement else { panic!("{judgement:?}") };
    feedback
}

#[test]
fn an_answer_is_the_edits_to_the_copy() {
    let (folder, queue, id) = queue();
    assert!(feedback(queue.try_answer(&id, &WantsYes).unwrap()).starts_with("Nothing was changed"));
    let copy = queue.copy(&id).unwrap();
    fs::write(copy.join("answer"), "no").unwrap();
    fs::remove_file(copy.join("source.py")).unwrap();
    assert_eq!(feedback(queue.submit(&id, &WantsYes).unwrap()), r#"say yes, not ["answer", "source.py"]"#);
    assert_eq!(queue.entry(&id).unwrap().rejections, 1);
    assert!(queue.brief(&id, "gainsay").unwrap().contains("say yes, not"));
    assert!(folder.path().join("source.py").exists());
}

#[test]
fn an_accepted_answer_is_stored_and_recalled_for_the_same_inputs_only() {
    let (folder, queue, id) = queue();
    fs::write(queue.copy(&id).unwrap().join("answer"), "yes").unwrap();
    let stored = folder.path().join("gainsay/answer");
    queue.try_answer(&id, &WantsYes).unwrap();
    assert!(!stored.exists());
    queue.submit(&id, &WantsYes).unwrap();
    assert!(matches!(queue.submit(&id, &WantsYes), Err(Error::Closed { standing: Standing::Accepted, .. })));

    fs::remove_file(&stored).unwrap();
    let queue = Queue::open(&Repository::open(folder.path()).unwrap()).unwrap();
    assert!(!queue.recall(&task("2").id).unwrap());
    assert!(queue.recall(&id).unwrap());
    assert_eq!(fs::read(&stored).unwrap(), b"yes");

    fs::write(&stored, "edited").unwrap();
    assert!(!queue.recall(&id).unwrap());
    assert_eq!(fs::read(stored).unwrap(), b"edited");
}

#[test]
fn attempts_are_capped_until_the_task_is_reopened() {
    let (_folder, queue, id) = queue();
    (0..MOST_ATTEMPTS).for_each(|_| drop(queue.submit(&id, &WantsYes).unwrap()));
    queue.post(&[task("1")]).unwrap();
    assert_eq!(queue.entry(&id).unwrap().standing, Standing::Abandoned);
    queue.reopen_abandoned().unwrap();
    queue.post(&[task("1")]).unwrap();
    assert_eq!(queue.waiting().unwrap()[0].rejections, 0);
}

#[test]
fn a_task_that_is_no_longer_posted_is_withdrawn() {
    let (_folder, queue, _) = queue();
    queue.post(&[task("2")]).unwrap();
    let standings: Vec<_> = queue.entries().unwrap().iter().map(|entry| entry.standing).collect();
    assert_eq!(standings, [Standing::Withdrawn, Standing::Waiting]);
}

#[test]
fn an_answer_cannot_bring_in_a_file_by_a_link() {
    let (folder, queue, id) = queue();
    fs::write(folder.path().join("elsewhere"), "yes").unwrap();
    std::os::unix::fs::symlink(folder.path().join("elsewhere"), queue.copy(&id).unwrap().join("answer")).unwrap();
    assert!(feedback(queue.submit(&id, &WantsYes).unwrap()).contains("symbolic link"));
}

#[test]
fn an_answer_cannot_undo_what_the_user_changed_meanwhile() {
    let (folder, queue, id) = queue();
    let copy = queue.copy(&id).unwrap();
    Changes::of("answer", "yes").with("other.py", "the agent's").write_to(&copy).unwrap();
    fs::write(folder.path().join("other.py"), "the user's").unwrap();
    assert!(feedback(queue.try_answer(&id, &WantsYes).unwrap()).starts_with("The user has changed other.py"));
    assert_eq!(fs::read(copy.join("other.py")).unwrap(), b"the user's");
    assert_eq!(fs::read(copy.join("../superseded/other.py")).unwrap(), b"the agent's");
    assert!(matches!(queue.submit(&id, &WantsYes).unwrap(), Judgement::Accepted { .. }));
}

fn take(queue: &Queue, holder: &Holder) -> Option<String> {
    match queue.take_next(holder).unwrap() {
        Taken::Task(entry) => Some(entry.task.id),
        _ => None,
    }
}

fn agent(name: &str) -> Holder {
    Holder::agent(Some(name), LEASE_TIME)
}

#[test]
fn agents_that_ask_at_once_get_different_tasks_and_keep_them() {
    let (folder, queue, _) = queue();
    queue.post(&["1", "2", "3", "4", "5", "6"].map(task)).unwrap();
    let repository = &Repository::open(folder.path()).unwrap();
    let names = ["a", "b", "c", "d", "e", "f"];
    let taken = std::thread::scope(|scope| {
        let ask = |name| scope.spawn(move || take(&Queue::open(repository).unwrap(), &agent(name)).unwrap());
        names.map(ask).map(|thread| thread.join().unwrap())
    });
    queue.post(&["6", "5", "4", "3", "2", "1"].map(task)).unwrap();
    assert_eq!(queue.waiting().unwrap()[0].task.id, task("6").id);
    assert_eq!(taken.iter().collect::<BTreeSet<_>>().len(), 6);
    assert_eq!(names.map(|name| take(&queue, &agent(name)).unwrap()), taken);
    assert!(matches!(queue.take_next(&agent("g")).unwrap(), Taken::AllHeld(held) if held.len() == 6));
    queue.release(&taken[2]).unwrap();
    assert_eq!(take(&queue, &agent("g")).unwrap(), taken[2]);
}

#[test]
fn a_lease_ends_with_its_time_or_its_process() {
    let (folder, queue, id) = queue();
    assert_eq!(take(&queue, &Holder::agent(Some("gone"), Duration::ZERO)), Some(id.clone()));
    let run = Holder::this_process(&Repository::open(folder.path()).unwrap()).unwrap();
    assert!(queue.take(&id, &run).unwrap().is_some());
    assert_eq!(take(&queue, &agent("late")), None);
    drop(run);
    assert_eq!(take(&queue, &agent("late")), Some(id));
}

#[test]
fn a_slow_survey_undoes_nothing_that_happened_meanwhile() {
    let (folder, queue, _) = queue();
    let mark = || Mark::now(&Repository::open(folder.path()).unwrap()).unwrap();
    let waiting = || queue.waiting().unwrap().into_iter().map(|entry| entry.task.id).collect::<Vec<_>>();
    queue.post_surveyed("other", mark(), &[task("2")]).unwrap();
    let (slow, slower) = (mark(), mark());
    fs::write(queue.copy(&task("2").id).unwrap().join("answer"), "yes").unwrap();
    queue.submit(&task("2").id, &WantsYes).unwrap();
    queue.post_surveyed("other", slow, &[task("2")]).unwrap();
    assert_eq!(waiting(), [task("1").id]);
    queue.post_surveyed("other", mark(), &[task("3")]).unwrap();
    queue.post_surveyed("other", slower, &[task("2")]).unwrap();
    assert_eq!(waiting(), [task("1").id, task("3").id]);
}

#[test]
fn a_task_with_files_sees_nothing_else_and_its_effort_is_counted() {
    let (_folder, queue, _) = queue();
    let task = task("1").with_files(Changes::of("source.py", "x".repeat(4000))).with_guide("For all tasks.");
    let task = task.with_schema("answer", serde_json::json!({"type": "object"}));
    queue.post(std::slice::from_ref(&task)).unwrap();
    assert_eq!(queue.entry(&task.id).unwrap().task, task);
    let brief = queue.brief(&task.id, "gainsay").unwrap();
    assert!(brief.contains("For all tasks.\n\nWrite yes.") && brief.contains(r#"{"type":"object"}"#), "{brief}");
    let copy = queue.copy(&task.id).unwrap();
    assert_eq!(tree::list_all(&copy).unwrap(), ["source.py"]);
    Changes::of("answer", "yes").with("source.py", "notes").write_to(&copy).unwrap();
    assert!(matches!(queue.submit(&task.id, &WantsYes).unwrap(), Judgement::Accepted { .. }));

    let effort = queue.entry(&task.id).unwrap().effort;
    assert!(
        effort.posted_at <= effort.started_at && effort.started_at <= effort.accepted_at && effort.posted_at.is_some()
    );
    assert_eq!((effort.attempts, effort.usage.answer_tokens, effort.usage.estimated), (1, 3, true));
    assert_eq!(effort.usage.prompt_tokens, 1000 + brief.len().div_ceil(4) as u64);
    (0..2).for_each(|_| queue.record_usage(&task.id, Usage { prompt_tokens: 7, ..Usage::default() }).unwrap());
    assert_eq!(queue.entry(&task.id).unwrap().effort.usage, Usage { prompt_tokens: 14, ..Usage::default() });
}

struct Counting(Cell<usize>);

impl Gate for Counting {
    fn judge(&self, task: &Task, answer: &Changes) -> Result<Judgement, Error> {
        self.0.set(self.0.get() + 1);
        WantsYes.judge(task, answer)
    }
}

#[test]
fn a_try_is_reused_only_while_answer_and_repository_are_the_same() {
    for (in_copy, in_repository, judgements) in [(None, None, 1), (Some("more"), None, 2), (None, Some("other.py"), 2)]
    {
        let (folder, queue, id) = queue();
        let (copy, gate) = (queue.copy(&id).unwrap(), Counting(Cell::new(0)));
        fs::write(copy.join("answer"), "yes").unwrap();
        let tried = queue.try_answer(&id, &gate).unwrap();
        for file in
            in_copy.map(|path| copy.join(path)).into_iter().chain(in_repository.map(|path| folder.path().join(path)))
        {
            fs::write(file, "edit").unwrap();
        }
        assert_eq!(queue.submit(&id, &gate).unwrap(), tried);
        assert_eq!(gate.0.get(), judgements);
        assert!(folder.path().join("gainsay/answer").exists());
    }
}

#[test]
fn a_journal_of_version_1_is_carried_over() {
    let folder = tempfile::tempdir().unwrap();
    let repository = Repository::open(folder.path()).unwrap();
    Changes::of("source.py", "code")
        .with(".gainsay/tasks/fix-bbbbbb/repo/answer", "yes")
        .write_to(folder.path())
        .unwrap();
    let old = rusqlite::Connection::open(folder.path().join(".gainsay/journal.sqlite")).unwrap();
    old.execute_batch(include_str!("journal-v1.sql")).unwrap();

    let queue = Queue::open(&repository).unwrap();
    let (model, fix) = (queue.entry("model-aaaaaa").unwrap(), queue.entry("fix-bbbbbb").unwrap());
    assert_eq!(
        (model.standing, model.effort.attempts, model.effort.accepted_at),
        (Standing::Accepted, 2, Some(1767225660.0))
    );
    assert_eq!(
        (fix.task.instructions.as_str(), fix.rejections, fix.feedback.as_deref()),
        ("Write a fix.", 1, Some("not yet"))
    );
    assert!(queue.recall("model-aaaaaa").unwrap());
    assert_eq!(fs::read(folder.path().join("gainsay/model")).unwrap(), b"kept");
    assert!(matches!(queue.try_answer("fix-bbbbbb", &WantsYes).unwrap(), Judgement::Accepted { .. }));
    queue.post_surveyed("models", Mark::now(&repository).unwrap(), &[]).unwrap();
    assert!(queue.waiting().unwrap().is_empty());

    old.execute_batch("PRAGMA user_version = 99").unwrap();
    assert!(matches!(Queue::open(&repository), Err(Error::NewerJournal(99))));
}

#[test]
fn an_answer_cannot_bring_in_a_file_by_a_linked_folder_that_it_hides() {
    let (folder, queue, id) = queue();
    let outside = tempfile::tempdir().unwrap();
    fs::write(outside.path().join("a.py"), "private").unwrap();
    tree::write(folder.path(), "lib/a.py", b"code").unwrap();
    let copy = queue.copy(&id).unwrap();
    fs::remove_dir_all(copy.join("lib")).unwrap();
    std::os::unix::fs::symlink(outside.path(), copy.join("lib")).unwrap();
    fs::write(copy.join(".gitignore"), "lib").unwrap();
    assert!(feedback(queue.submit(&id, &WantsYes).unwrap()).starts_with("lib is a symbolic link"));
}

#[test]
fn secrets_reach_neither_the_folder_nor_the_brief_nor_an_answer() {
    let (folder, queue, _) = queue();
    let key = format!("sk-ant-{}", "a1".repeat(20));
    let pem = format!("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----", "Ab+/".repeat(20));
    let mut files = Changes::of("deploy.yaml", format!("key: {key}")).with("host", pem);
    let named =
        [".env", "a/.env.local", "prod.env", "tls/Server.KEY", ".aws/config", "db-credentials.json", "secrets/db"];
    let harmless = [".env.example", "secrets.py", "secrets/mod.rs", "secretary.json", "keys.go"];
    named.iter().chain(&harmless).for_each(|path| files.set(path, Some(b"x".to_vec())));
    files.write_to(folder.path()).unwrap();
    std::os::unix::fs::symlink(folder.path().join(".env"), folder.path().join("link")).unwrap();
    let task = Task::new("ask", "leak", "", "A question".into(), format!("It reads `{key}`."));
    queue.post(std::slice::from_ref(&task)).unwrap();

    assert!(queue.brief(&task.id, "gainsay").unwrap().contains("It reads `[redacted]`."));
    let copy = queue.copy(&task.id).unwrap();
    let expected: BTreeSet<_> = harmless.into_iter().chain(["source.py", "other.py"]).map(String::from).collect();
    assert_eq!(BTreeSet::from_iter(tree::list_all(&copy).unwrap()), expected);
    fs::write(copy.join("answer"), &key).unwrap();
    assert!(feedback(queue.try_answer(&task.id, &WantsYes).unwrap()).contains("holds a key"));
    Changes::of("answer", "yes").with(".env", "a guess").write_to(&copy).unwrap();
    assert!(feedback(queue.try_answer(&task.id, &WantsYes).unwrap()).contains("may hold secrets"));
    assert_eq!(fs::read(copy.join(".env")).unwrap(), b"a guess");
}

#[test]
fn nobody_is_sent_home_while_an_answer_may_lead_to_more() {
    let (_folder, queue, _) = queue();
    queue.post(&[]).unwrap();
    let _surveying = queue.expect_more().unwrap();
    assert_eq!(queue.take_next(&agent("a")).unwrap(), Taken::AllHeld(Vec::new()));
}
