use gainsay_agents::{Backend, Budget, Settings, Tokens};

fn read(text: &str, name: &str) -> Result<Budget, String> {
    let root = tempfile::tempdir().unwrap();
    std::fs::write(root.path().join("gainsay.toml"), text).unwrap();
    let backend = Settings::read(root.path()).and_then(|settings| match name.strip_prefix("--agent ") {
        Some(name) => Backend::agent(name, &[], &settings),
        None => Backend::model(name, &settings),
    });
    backend.and_then(|_| Budget::read(root.path())).map_err(|error| error.to_string())
}

#[test]
fn budgets_are_read_as_people_write_them() {
    let budget =
        read("[budget]\nusd = 3\ntokens = '1.5M'\nstall_tokens = 7000\ntime = '90m'", "--agent codex").unwrap();
    assert_eq!((budget.to_string().as_str(), budget.stall_tokens), ("$3.00, 1.5M tokens, 1h 30m", Tokens(7000)));
}

#[test]
fn mistakes_are_named() {
    for (text, name, expected) in [
        ("[budget]\nusd = -1", "--agent codex", "gainsay.toml:2: expected an amount of dollars"),
        ("[budget]\nusd = nan", "--agent codex", "expected an amount of dollars"),
        ("[budget]\ntokens = 'many'", "--agent codex", "gainsay.toml:2: expected a count"),
        ("[budget]\ntime = '5'", "--agent codex", "expected a time"),
        ("[agents]\nagent = 'claude'", "--agent codex", "unknown field `agent`"),
        ("[agents.commands.claude]\ncommand = ['other']", "--agent claude", "`claude` is built in"),
        ("[agents.providers.openai]\nurl = 'http://localhost'", "openai/m", "`openai` is built in"),
        (
            "[agents.commands.mine]\nlike = 'clod'",
            "--agent mine",
            "not one of claude, codex, copilot, gemini, opencode",
        ),
        ("[agents.commands.mine]", "--agent mine", "needs `command` or `like`"),
        ("[agents.providers.mine]\nurl = 'localhost:1'", "mine/m", "is not an http or https URL"),
        ("", "--agent  ", "the agent's command is empty"),
        ("", "sonnet", "Write PROVIDER/NAME"),
        ("", "http://localhost:1/v1", "or URL#NAME"),
        ("", "antropic/m", "did you mean `anthropic`?"),
    ] {
        let message = read(text, name).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}
