//! The cases of `cases.txt`, and traces that are cut off anywhere.

use gainsay_tla_trace::Verdict;

use crate::{Setting, model, validate};

#[test]
fn each_case_has_its_outcome() {
    let model = model();
    for case in include_str!("cases.txt").split("\n=== ").skip(1) {
        let (mut setting, mut logs, mut expected) = (Setting::default(), vec![String::new()], Vec::new());
        for line in case.lines().skip(1) {
            match line.split_once(' ').unwrap_or((line, "")) {
                (">", words) => expected.push(words),
                ("silent", action) => setting.options.silent.push(action.to_owned()),
                ("check", name) => setting.properties.push(name.to_owned()),
                ("states", most) => setting.options.most_states = most.parse().unwrap(),
                ("map", text) => *setting.mapping.get_or_insert_default() += &format!("{text}\n"),
                ("unordered", _) => setting.is_unordered = true,
                ("---", _) => logs.push(String::new()),
                _ => *logs.last_mut().unwrap() += &format!("{line}\n"),
            }
        }
        let outcome = match validate(&model, &logs, &setting) {
            Ok(Verdict::Accepted) => "accepted".to_owned(),
            Ok(Verdict::Rejected(rejection)) => format!("rejected after {}: {rejection}", rejection.explained),
            Ok(Verdict::Breaks { properties, origin }) => format!("breaks {properties:?} at {origin}"),
            Ok(Verdict::Incomplete(limit, _)) => format!("incomplete: {limit}"),
            Err(error) => format!("error: {error}"),
        };
        let is_as_expected = outcome.starts_with(expected[0]) && expected.iter().all(|words| outcome.contains(words));
        assert!(is_as_expected, "{case}\n{outcome}");
    }
}

#[test]
fn no_part_of_a_sealed_trace_or_a_document_is_accepted() {
    let sealed = "{\"version\": 1, \"sealed\": true}\n{\"action\": \"Tick\", \"note\": \"é\"}\n{\"action\": \"Tick\"}\n{\"events\": 2}";
    let document = "{\n\"vars\": [\"cell\"],\n\"states\": [\n{\"cell\": 0},\n{\"cell\": 0}\n]}";
    let model = model();
    for whole in [sealed, document] {
        assert!(matches!(validate(&model, &[whole], &Setting::default()), Ok(Verdict::Accepted)));
        for (end, _) in whole.char_indices() {
            let part = &whole[..end];
            let line = validate(&model, &[part], &Setting::default()).unwrap_err().origin().unwrap().line;
            assert!(line.abs_diff(part.lines().count()) <= 1, "line {line} for {part}");
        }
    }
}
