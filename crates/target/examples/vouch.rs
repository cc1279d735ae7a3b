//! Sets a project up as gainsay would, and runs its tests: `cargo run -p gainsay-target --example vouch FOLDER`.
#![allow(clippy::print_stdout)]

use gainsay_repo::Repository;
use gainsay_target::{Package, Scratch, Target};

fn main() -> Result<(), String> {
    let folder = std::env::args().nth(1).ok_or("name a project's folder")?;
    vouch(&folder).map_err(|error| println!("{error}")).map_err(|()| "the project is not ready".to_owned())
}

fn vouch(folder: &str) -> Result<(), gainsay_target::Error> {
    let mut scratch = Scratch::open(&Repository::open(folder.as_ref())?)?;
    let package = Package::holding(scratch.root(), "")?;
    let mut target = Target::prepare(&mut scratch, package)?;
    let Package { setup, build, test, .. } = target.package();
    println!("setup {setup:?}\nbuild {build:?}\ntest {test:?}");
    target.vouch()?;
    println!("{}", target.untested().unwrap_or("the tests pass, and run the copy"));
    Ok(())
}
