//! What a model can do: read and search the task's folder, and propose edits to it. It can run nothing.

use std::path::{Path, PathBuf};

use gainsay_repo::{Changes, decode_text, is_inside, tree};
use gainsay_tasks::secrets;
use genai::chat::Tool;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(super) const READ: &str = "read";
pub(super) const SEARCH: &str = "search";
pub(super) const TRY: &str = "try";

const LONGEST_RESULT: usize = 24_000;
const LONGEST_LINE: usize = 2000;

pub(super) fn tools() -> Vec<Tool> {
    let tool =
        |name: &str, description: &str, schema| Tool::new(name).with_description(description).with_schema(schema);
    let read = json!({"path": {"type": "string"}, "from_line": {"type": "integer"}});
    let search =
        json!({"pattern": {"type": "string"}, "path": {"type": "string", "description": "Only below this folder"}});
    vec![
        tool(READ, "Read a file, or list the files below a folder; `.` is the task's folder.", object(read, &["path"])),
        tool(SEARCH, "Find the lines that match a regular expression.", object(search, &["pattern"])),
        tool(TRY, "Apply edits to the task's folder, and have the gate judge all edits so far.", edits_schema()),
    ]
}

pub(super) fn edits_schema() -> Value {
    let text = json!({"type": "string"});
    let file = object(json!({"path": text, "content": text}), &["path", "content"]);
    let edit = object(json!({"path": text, "old": text, "new": text}), &["path", "old", "new"]);
    let lists = json!({
        "files": {"type": "array", "items": file, "description": "Files to write whole"},
        "edits": {"type": "array", "items": edit, "description": "In each, `old` must occur exactly once in the file"},
    });
    object(lists, &["files", "edits"])
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

#[derive(Deserialize)]
struct Read {
    path: String,
    from_line: Option<usize>,
}

#[derive(Deserialize)]
struct Search {
    pattern: String,
    path: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Edits {
    files: Vec<WholeFile>,
    edits: Vec<Replacement>,
}

#[derive(Deserialize)]
struct WholeFile {
    path: String,
    content: String,
}

#[derive(Deserialize)]
struct Replacement {
    path: String,
    old: String,
    new: String,
}

/// An error of its methods is for the model to read.
pub(super) struct Folder(pub(super) PathBuf);

impl Folder {
    pub(super) fn read(&self, arguments: &Value) -> Result<String, String> {
        let Read { path, from_line } = parse(arguments)?;
        let (file, first) = (self.resolve(&path)?, from_line.unwrap_or(1).max(1));
        let text = match file.is_dir() {
            true => self.files_below(&file)?.join("\n"),
            false => self.text(&path)?,
        };
        let (shown, count) = fill(text.lines().skip(first - 1).map(String::from));
        Ok(match (first - 1).saturating_add(count) < text.lines().count() {
            true => format!("{shown}[More follows: read from line {}.]", first + count),
            false if shown.is_empty() => "[Nothing.]".to_owned(),
            false => shown,
        })
    }

    pub(super) fn search(&self, arguments: &Value) -> Result<String, String> {
        let Search { pattern, path } = parse(arguments)?;
        let pattern = regex::Regex::new(&pattern).map_err(|error| error.to_string())?;
        let files = self.files_below(&self.resolve(path.as_deref().filter(|path| !path.is_empty()).unwrap_or("."))?)?;
        let mut matches = files.iter().flat_map(|path| {
            let text = self.text(path).unwrap_or_default();
            let found = (1..).zip(text.lines()).filter(|(_, line)| pattern.is_match(line));
            found.map(|(number, line)| format!("{path}:{number}: {line}")).collect::<Vec<_>>()
        });
        Ok(match (fill(&mut matches), matches.next()) {
            ((_, 0), _) => "[No line matches.]".to_owned(),
            ((shown, _), Some(_)) => format!("{shown}[More lines match: narrow the search.]"),
            ((shown, _), None) => shown,
        })
    }

    /// Works out all the edits before any is made.
    pub(super) fn changes(&self, arguments: &Value) -> Result<Changes, String> {
        let Edits { files, edits } = parse(arguments)?;
        let mut changes = Changes::default();
        for WholeFile { path, content } in files {
            self.require_writable(&path)?;
            changes.set(&path, Some(content.into_bytes()));
        }
        for Replacement { path, old, new } in edits {
            self.require_writable(&path)?;
            let before = match changes.content(&path) {
                Some(content) => content.to_vec(),
                None => std::fs::read(self.resolve(&path)?).map_err(|error| format!("{path}: {error}"))?,
            };
            let before = String::from_utf8(before).map_err(|_| format!("{path} is not UTF-8 text."))?;
            // `read` shows Unix line ends, whatever the file has.
            let [old, new] = [old, new].map(|text| {
                if before.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
            });
            match before.matches(&old).count() {
                1 => changes.set(&path, Some(before.replacen(&old, &new, 1).into_bytes())),
                count => return Err(format!("In {path}, `old` occurs {count} times, not once. No edit was made.")),
            }
        }
        Ok(changes)
    }

    fn require_writable(&self, path: &str) -> Result<(), String> {
        let is_blocked =
            |part: &Path| self.0.join(part).is_symlink() || (part != Path::new(path) && self.0.join(part).is_file());
        let is_git = Path::new(path).components().any(|part| part.as_os_str().eq_ignore_ascii_case(".git"));
        let is_name = !path.ends_with('/')
            && !path.contains(char::is_control)
            && path.len() < 1000
            && path.split('/').all(|part| part.len() < 250);
        match is_inside(path)
            && is_name
            && !is_git
            && !self.0.join(path).is_dir()
            && !Path::new(path).ancestors().any(is_blocked)
        {
            true => Ok(()),
            false => Err(format!("{path:?} is not the path of a plain file in the task's folder. No edit was made.")),
        }
    }

    fn resolve(&self, path: &str) -> Result<PathBuf, String> {
        let real = is_inside(path).then(|| self.0.join(path).canonicalize().ok()).flatten();
        let root = self.0.canonicalize().map_err(|error| error.to_string())?;
        real.filter(|real| real.starts_with(root)).ok_or_else(|| format!("There is no {path:?} in the task's folder."))
    }

    fn files_below(&self, place: &Path) -> Result<Vec<String>, String> {
        let root = self.0.canonicalize().map_err(|error| error.to_string())?;
        let paths = tree::list_all(&root).map_err(|error| error.to_string())?;
        Ok(paths.into_iter().filter(|path| root.join(path).starts_with(place)).collect())
    }

    fn text(&self, path: &str) -> Result<String, String> {
        let file =
            Some(self.resolve(path)?).filter(|file| file.is_file()).ok_or_else(|| format!("{path} is not a file."))?;
        let content = std::fs::read(file).map_err(|error| format!("{path}: {error}"))?;
        let text = decode_text(&content);
        match (secrets::looks_secret(path, &content), text.contains('\0')) {
            (true, _) => Err(format!("{path} may hold secrets.")),
            (_, true) => Err(format!("{path} is not text.")),
            _ => Ok(secrets::redact(&text).into_owned()),
        }
    }
}

fn parse<T: DeserializeOwned>(arguments: &Value) -> Result<T, String> {
    T::deserialize(arguments).map_err(|error| format!("The arguments do not fit the schema: {error}"))
}

/// As many lines as fit in one result, and their number.
fn fill(lines: impl Iterator<Item = String>) -> (String, usize) {
    let (mut text, mut count) = (String::new(), 0);
    for line in lines {
        text.extend(line.chars().take(LONGEST_LINE).chain(['\n']));
        count += 1;
        if text.len() > LONGEST_RESULT {
            break;
        }
    }
    (text, count)
}
