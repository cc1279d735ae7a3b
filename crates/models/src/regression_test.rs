//! A reproduced bug as a test for the project's own runner.

/// The test's path within the finding's folder, and its text. No runner picks such a path up unasked.
pub(crate) fn for_source(source_file: &str, finding: &str) -> (String, String) {
    let (path, template) = match source_file.rsplit('.').next().unwrap_or_default() {
        "py" => ("regression.py", include_str!("../templates/regression.py.txt")),
        "js" | "mjs" | "cjs" | "ts" => ("regression.mjs", include_str!("../templates/regression.mjs.txt")),
        "rs" => ("regression.rs", include_str!("../templates/regression.rs.txt")),
        "go" => ("_regression/regression_test.go", include_str!("../templates/regression_test.go.txt")),
        "java" => ("Finding@ID@Test.java", include_str!("../templates/RegressionTest.java.txt")),
        _ => ("regression.sh", include_str!("../templates/regression.sh.txt")),
    };
    (path.replace("@ID@", finding), template.replace("@ID@", finding))
}
