//! Compiles a Java driver, and with it the covered code unless the project's own build has.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use gainsay_driver::sdk;
use gainsay_repo::read_text;
use gainsay_sandbox::Command;
use gainsay_target::Target;

use super::built::Builder;
use crate::error::Result;
use crate::model::Model;

/// These start a short-lived JVM sooner.
const JVM_OPTIONS: [&str; 3] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"];
const JAVAC: &str = "javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -g -encoding UTF-8 -proc:none -nowarn";
/// Where Maven and Gradle leave classes and resources.
const PRODUCTS: &[&str] = &["target/classes", "build/classes/java/main", "build/resources/main"];
/// Folders of jars. A project's `setup` can fill the first.
const LIBRARIES: &[&str] = &["lib", "libs", "target/dependency"];
const MAVEN_CLASS_PATH: &str = "maven-class-path";

pub(super) fn command(model: &Model, target: &Target) -> Result<Command> {
    let builder = Builder::new(target, "java", sdk::JAVA)?;
    let sdk = builder.cached(&[], |built| {
        let sources = sdk::JAVA.iter().map(|(path, _)| builder.sdk_folder().join(path));
        builder.run(JAVAC, |command| command.arg("-d").arg(built).args(sources))
    })?;
    let package = builder.package_folder();
    let covered = model.manifest.covers.iter().filter(|file| file.ends_with(".java"));
    let covered: Vec<PathBuf> = covered.map(|file| target.root().join(file)).collect();
    let source_roots = joined(covered.iter().filter_map(|file| source_root(file)));
    let is_built = |folder: &PathBuf| !target.package().build.is_empty() && folder.is_dir();
    let products: Vec<PathBuf> = PRODUCTS.iter().map(|folder| package.join(folder)).filter(is_built).collect();
    let class_path = |built: &Path| {
        let of_maven = read_text(&built.join(MAVEN_CLASS_PATH)).unwrap_or_default();
        let jars = LIBRARIES.iter().map(|folder| package.join(folder).join("*"));
        let own = [sdk.clone(), built.to_owned()].into_iter().chain(products.iter().cloned());
        joined(own.chain(jars).chain(std::env::split_paths(of_maven.trim()).filter(|jar| jar.exists())))
    };

    let built = builder.driver(model, |built| {
        if package.join("pom.xml").is_file() && !products.is_empty() {
            let mut output = OsString::from("-Dmdep.outputFile=");
            output.push(built.join(MAVEN_CLASS_PATH));
            builder.run("mvn -B -q -o dependency:build-classpath", |command| command.arg(output))?;
        }
        let own = model.files.keys().filter(|file| file.ends_with(".java"));
        let own = own.map(|file| model.folder_in(target).join(file));
        builder.run(JAVAC, |command| {
            let command = command.arg("-d").arg(built).arg("-cp").arg(class_path(built)).args(own);
            if products.is_empty() { command.arg("-sourcepath").arg(&source_roots).args(&covered) } else { command }
        })
    })?;
    let java = Command::new("java").args(JVM_OPTIONS).args(["-ea", "-cp"]).arg(class_path(&built));
    Ok(java.arg("gainsay.Server").env("GAINSAY_SOURCE_PATH", source_roots))
}

/// The folder below which a file lies as its `package` line says.
fn source_root(file: &Path) -> Option<PathBuf> {
    let text = read_text(file).ok()?;
    let package = text.lines().find_map(|line| line.trim_start().strip_prefix("package ")?.split_once(';'));
    let depth = package.map_or(0, |(name, _)| name.split('.').count());
    file.ancestors().nth(depth + 1).map(Path::to_owned)
}

fn joined(paths: impl Iterator<Item = PathBuf>) -> OsString {
    paths.map(PathBuf::into_os_string).collect::<Vec<_>>().join(":".as_ref())
}
