//! One trial of each kind. `xtask-safety` makes as many as it is asked for.

use xtask_safety::Trials;

#[test]
fn kills_a_full_disk_and_a_second_run_change_no_finding_and_no_stored_file() {
    let trials = Trials::new(crate::GAINSAY.as_ref()).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| assert!(trials.kill(1, 4).unwrap() > 0));
        scope.spawn(|| trials.fill_disk(1).unwrap());
        trials.run_twice(1).unwrap();
    });
}
