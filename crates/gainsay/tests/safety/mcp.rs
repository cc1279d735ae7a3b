//! `gainsay mcp`, with the official SDK's client.

use std::process::Stdio;

use gainsay_repo::Changes;
use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use xtask_safety::{Project, STORE, SYMPTOM};

use crate::{command, gainsay, model_answer, stored};

struct Client {
    service: RunningService<RoleClient, ()>,
    server: tokio::process::Child,
}

impl Client {
    async fn of(project: &Project) -> Self {
        let mut command = tokio::process::Command::from(command(project));
        command.arg("mcp").env("SOME_SETTING", "planted").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.kill_on_drop(true).spawn().unwrap();
        let service = ().serve((server.stdout.take().unwrap(), server.stdin.take().unwrap())).await.unwrap();
        Self { service, server }
    }

    /// Whether the call failed, its text, and its document.
    async fn call(&self, tool: &'static str, arguments: Value) -> (bool, String, Value) {
        let request = CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
        let result = self.service.call_tool(request).await.unwrap();
        let text = result.content.iter().map(|block| block.as_text().unwrap().text.as_str()).collect();
        (result.is_error == Some(true), text, result.structured_content.unwrap_or_default())
    }

    async fn expect(&self, cases: Vec<(&'static str, Value, bool, &str)>) {
        for (tool, arguments, fails, expected) in cases {
            let (failed, text, _) = self.call(tool, arguments.clone()).await;
            assert!(failed == fails && text.contains(expected), "{tool} {arguments}: {failed}, {text}");
        }
    }

    async fn close(mut self) {
        self.service.cancel().await.unwrap();
        assert!(self.server.wait().await.unwrap().success());
    }
}

fn block_on(work: impl Future<Output = ()>) {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work);
}

#[test]
fn a_client_with_no_other_tools_completes_a_task() {
    let project = Project::new().unwrap();
    block_on(async {
        let (client, other) = (Client::of(&project).await, Client::of(&project).await);
        client.call("run", json!({"symptom": SYMPTOM, "files": [STORE], "only": ["models"]})).await;
        let (_, _, next) = client.call("task_next", json!({"json": true})).await;
        let id = &next["task"]["id"];
        assert!(next["brief"].as_str().unwrap().contains(SYMPTOM));
        other.expect(vec![("task_next", json!({}), false, "No task is free")]).await;

        let answer = model_answer();
        let file = |(path, content): (&str, Option<&[u8]>)| json!({"path": path, "content": String::from_utf8_lossy(content.unwrap())});
        let escaping = json!([{"path": "../../../../escaped", "content": ""}]);
        client
            .expect(vec![
                ("task_read", json!({"id": id}), false, STORE),
                ("task_read", json!({"id": id, "file": STORE}), false, &stored(STORE)),
                ("task_read", json!({"id": id, "file": "../../../../gainsay.toml"}), true, "there is no"),
                ("task_try", json!({"id": id, "files": escaping}), true, "leads out of"),
                ("task_try", json!({"id": id}), false, "would be rejected"),
                (
                    "task_submit",
                    json!({"id": id, "files": answer.iter().map(file).collect::<Value>()}),
                    false,
                    "Accepted.",
                ),
            ])
            .await;
        let (_, _, results) = client.call("check", json!({"only": ["models"], "json": true})).await;
        client.expect(vec![("replay", json!({"finding": results["findings"][0]["id"]}), false, "exit status 1")]).await;

        assert_eq!(client.call("task_next", json!({"json": true})).await.2["task"]["kind"], "fix");
        client.close().await;
        assert_eq!(
            other.call("task_next", json!({"json": true})).await.2["task"]["kind"],
            "fix",
            "the lease outlived its client"
        );
        other.close().await;
    });
    assert_eq!(gainsay(&project, &["task", "list"], 0)["tasks"][0]["standing"], "accepted");
}

#[test]
fn the_engines_are_tools_and_bad_calls_are_explained() {
    let project = Project::new().unwrap();
    let spec = "---- MODULE C ----\nEXTENDS Naturals, IOUtils\nVARIABLE n\nInit == n = 0\nUp == n < 2 /\\ n' = n + 1\n\
                Reset == n = 2 /\\ n' = 0\nNext == Up \\/ Reset\nSmall == n < 2\n====";
    let files = Changes::of("C.tla", spec).with("C.cfg", "INIT Init NEXT Next INVARIANT Small");
    let files = files
        .with("good.ndjson", r#"{"action": "Up", "state": {"n": 1}}"#)
        .with("bad.ndjson", r#"{"action": "Reset"}"#);
    let files = files
        .with("shop/Dockerfile", "FROM python\n")
        .with("shop/app.py", "from flask import Flask\napp = Flask('a')\n@app.get('/cart')\ndef cart(): pass\n");
    files.write_to(&project.root).unwrap();
    block_on(async {
        let client = Client::of(&project).await;
        let tools = client.service.list_all_tools().await.unwrap();
        let step = tools.iter().find(|tool| tool.name == "tla_step").unwrap();
        assert_eq!(step.input_schema["properties"]["choices"]["items"]["type"], "integer");
        assert!(client.service.call_tool(CallToolRequestParams::new("nothing")).await.is_err());
        client
            .expect(vec![
                ("tla_check", json!({"spec": "C.tla"}), false, "Small is violated"),
                ("tla_eval", json!({"expression": "-1 + 3"}), false, "2"),
                (
                    "tla_eval",
                    json!({"expression": "\"SOME_SETTING\" \\in DOMAIN IOEnv", "spec": "C.tla"}),
                    false,
                    "FALSE",
                ),
                ("tla_eval", json!({"expression": "1 +"}), true, "error"),
                ("tla_validate", json!({"spec": "C.tla", "traces": ["good.ndjson"]}), false, "holds"),
                ("tla_validate", json!({"spec": "C.tla", "traces": ["bad.ndjson"]}), false, "violated"),
                ("tla_step", json!({"spec": "C.tla", "choices": [1]}), false, "Not Reset: `n = 2` is false"),
                ("tla_step", json!({"spec": "C.tla", "choices": [1, 1, 1]}), false, "The invariant Small is violated"),
                ("tla_step", json!({"spec": "C.tla", "choices": [1, 2]}), true, "there are 1 to choose from"),
                ("call_graph", json!({"function": "Store.update"}), false, "Store.load"),
                ("service_graph", json!({"format": "json"}), false, "/cart"),
                ("tla_check", json!({}), true, "`spec` is required"),
                ("tla_check", json!({"spec": "../tmp"}), true, "there is no"),
                ("tla_check", json!({"spec": "C.tla", "allow_commands": true}), true, "takes no `allow_commands`"),
                ("run", json!({"agent": "touch ran"}), true, "takes no `agent`"),
                ("task_show", json!({"id": "--help"}), true, "--help"),
            ])
            .await;
        client.close().await;
    });
}
