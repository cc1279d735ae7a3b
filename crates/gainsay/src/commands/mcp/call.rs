//! Carries out one call of a tool.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use gainsay_finding::Exit;
use gainsay_repo::{Changes, Repository, decode_text, tree};
use gainsay_sandbox::{Command, Enclosure, Ending, Finished, Limits, Network};
use gainsay_tasks::Queue;
use gainsay_tasks::secrets::{has_secret_name, redact};
use rmcp::model::{CallToolResult, ContentBlock};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::tools::{Kind, Parameter, Tool};

/// More would only fill the model's context.
const LONGEST_REPLY: usize = 200_000;

pub(super) struct Session {
    pub(super) repository: Repository,
    /// Who holds the tasks that this client takes.
    pub(super) name: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    path: String,
    content: Option<String>,
}

impl Session {
    pub(super) fn call(
        &self,
        tool: &Tool,
        mut given: Map<String, Value>,
        stop: &AtomicBool,
    ) -> anyhow::Result<CallToolResult> {
        given.retain(|_, value| !value.is_null());
        let id = given.get("id").and_then(Value::as_str).unwrap_or_default().to_owned();
        if tool.kind == Kind::ReadsTask {
            let text = self.read_task(&id, given.get("file").and_then(Value::as_str))?;
            return Ok(CallToolResult::success(vec![ContentBlock::text(shortened(&redact(&text)))]));
        }
        let wants_json = given.remove("json") == Some(Value::Bool(true));
        let files = if tool.kind == Kind::Answers { given.remove("files") } else { None };
        let words = self.command_line(tool, given, wants_json)?;
        if let Some(files) = files {
            self.write_answer(
                &id,
                serde_json::from_value(files).context("`files` must be a list of {path, content}")?,
            )?;
        }
        let mut process = self.command(tool)?.args(words).spawn()?;
        while process.ending().is_none() && !stop.load(Ordering::Relaxed) {
            std::thread::sleep(Duration::from_millis(5));
        }
        reply(&process.finish(Duration::ZERO), wants_json)
    }

    fn command(&self, tool: &Tool) -> anyhow::Result<Command> {
        let (program, root) = (std::env::current_exe()?, self.repository.root());
        let command = Command::new(&program).folder(root).output_limit(256 << 20);
        let command = if gainsay_sandbox::support().is_off { command.arg("--no-sandbox") } else { command };
        if tool.kind != Kind::Evaluates {
            return Ok(command.inherit_environment().env("NO_COLOR", "1"));
        }
        let command =
            command.enclosed(&Enclosure::new(Limits::default())?, Network::None).readable(program).readable(root);
        let names = std::fs::read_dir(root)?.flatten().map(|entry| entry.file_name());
        let secrets = names.filter(|name| has_secret_name(&name.to_string_lossy()));
        Ok(secrets.fold(command, |command, name| command.hidden(root.join(name))))
    }

    /// Values are joined to their flags, and the rest follow `--`, so that no value can be taken for a flag.
    fn command_line(
        &self,
        tool: &Tool,
        mut given: Map<String, Value>,
        wants_json: bool,
    ) -> anyhow::Result<Vec<String>> {
        let mut words: Vec<String> =
            tool.command.split(' ').chain(wants_json.then_some("--json")).map(str::to_owned).collect();
        let (parameters, mut positional) = (tool.parameters(), Vec::new());
        for parameter in &parameters {
            let usual = || match parameter.name.as_str() {
                "as" => Some(self.name.as_str().into()),
                "max_time" => Some("1m".into()),
                _ => None,
            };
            let Some(value) = given.remove(&parameter.name).or_else(usual) else {
                ensure!(!parameter.argument.is_required_set(), "`{}` is required", parameter.name);
                continue;
            };
            match (parameter.argument.get_long(), value) {
                (Some(flag), Value::Bool(is_on)) if parameter.is_switch() => {
                    words.extend(is_on.then(|| format!("--{flag}")))
                }
                (Some(flag), value) => {
                    words.extend(self.texts(parameter, value)?.iter().map(|text| format!("--{flag}={text}")))
                }
                (None, value) => positional.extend(self.texts(parameter, value)?),
            }
        }
        if let Some(unknown) = given.keys().next() {
            let known: Vec<&str> = parameters.iter().map(|each| each.name.as_str()).collect();
            bail!("`{}` takes no `{unknown}`; it takes: {}", tool.name, known.join(", "));
        }
        Ok([words, vec!["--".to_owned()], positional].concat())
    }

    fn texts(&self, parameter: &Parameter, value: Value) -> anyhow::Result<Vec<String>> {
        let items = match value {
            Value::Array(items) if parameter.is_list() => items,
            single => vec![single],
        };
        let text = |item: Value| {
            let text = match item {
                Value::String(text) if !parameter.is_switch() => text,
                Value::Number(number) if !parameter.is_switch() => number.to_string(),
                other => bail!("`{}` cannot be {other}", parameter.name),
            };
            if parameter.is_path() {
                require_inside(self.repository.root(), &text)?;
            }
            Ok(text)
        };
        items.into_iter().map(text).collect()
    }

    fn folder(&self, id: &str) -> anyhow::Result<std::path::PathBuf> {
        let queue = Queue::open(&self.repository)?;
        Ok(queue.copy(&queue.entry(id)?.task.id)?)
    }

    fn read_task(&self, id: &str, file: Option<&str>) -> anyhow::Result<String> {
        let folder = self.folder(id)?;
        let Some(file) = file else { return Ok(tree::list_all(&folder)?.join("\n")) };
        require_inside(&folder, file)?;
        ensure!(folder.join(file).is_file(), "{file} is not a file");
        Ok(decode_text(&std::fs::read(folder.join(file)).with_context(|| file.to_owned())?))
    }

    fn write_answer(&self, id: &str, files: Vec<File>) -> anyhow::Result<()> {
        let mut changes = Changes::default();
        files.into_iter().for_each(|file| changes.set(&file.path, file.content.map(String::into_bytes)));
        Ok(changes.write_to(&self.folder(id)?)?)
    }
}

fn require_inside(folder: &Path, path: &str) -> anyhow::Result<()> {
    let is_inside = folder.join(path).canonicalize().is_ok_and(|real| real.starts_with(folder));
    ensure!(is_inside, "there is no {path} in {}", folder.display());
    Ok(())
}

/// A violation or a rejected answer is a result. Only what gainsay could not do is an error.
fn reply(finished: &Finished, wants_json: bool) -> anyhow::Result<CallToolResult> {
    let (stdout, stderr) = (redact(&finished.stdout), redact(&finished.stderr));
    let status = match finished.ending {
        Ending::Exited(status @ 0..=3) => status,
        ending => bail!("gainsay {ending}:\n{}", finished.last_lines()),
    };
    let is_error = status == Exit::Error as i32;
    let remarks = stderr.lines().filter(|line| line.starts_with("warning:") || (is_error && stdout.is_empty()));
    let remarks: String = remarks.map(|line| format!("{line}\n")).collect();
    let texts = [shortened(&stdout), format!("{remarks}exit status {status}")];
    let mut result =
        CallToolResult::success(texts.into_iter().filter(|text| !text.is_empty()).map(ContentBlock::text).collect());
    result.is_error = Some(is_error);
    if wants_json && stdout.len() <= LONGEST_REPLY {
        result.structured_content = serde_json::from_str(&stdout).ok();
    }
    Ok(result)
}

/// Keeps both ends, as the verdict comes last.
fn shortened(text: &str) -> String {
    if text.len() <= LONGEST_REPLY {
        return text.to_owned();
    }
    let (head, tail) =
        (text.floor_char_boundary(LONGEST_REPLY / 2), text.ceil_char_boundary(text.len() - LONGEST_REPLY / 2));
    format!("{}\n[{} bytes are left out here; ask for less]\n{}", &text[..head], tail - head, &text[tail..])
}
