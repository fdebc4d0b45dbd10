use std::fs;

use super::*;
use crate::workflow::refine::tests::snapshot;

struct Folders {
    _root: tempfile::TempDir,
    run: PathBuf,
    project: PathBuf,
}

/// A project with the files `a` and `b`.
fn folders() -> Folders {
    let root = tempfile::tempdir().unwrap();
    let [run, project] = ["run", "project"].map(|name| root.path().join(name));
    fs::create_dir(&project).unwrap();
    ["a", "b"].iter().for_each(|name| fs::write(project.join(name), "old").unwrap());
    Folders { _root: root, run, project }
}

fn changes() -> Vec<FileChange> {
    let change = |path: &str, old: Option<&str>| FileChange {
        path: path.into(),
        old: old.map(Into::into),
        new: "new".into(),
    };
    vec![change("a", Some("old")), change("deep/er/c", None), change("b", Some("old"))]
}

#[test]
fn one_changed_file_keeps_all_from_being_written_and_is_kept_if_overwritten() {
    let Folders { run, project, .. } = &folders();
    fs::write(project.join("b"), "the person's edit").unwrap();
    let before = snapshot(project);
    assert_eq!(publish(run, "1", project, changes(), false), Err(Unpublished::Changed(project.join("b"))));
    assert_eq!(snapshot(project), before);
    publish(run, "2", project, changes(), true).unwrap();
    assert_eq!(fs::read(project.join("b")).unwrap(), b"new");
    undo(run).unwrap();
    assert_eq!(snapshot(project), before);
    assert!(matches!(undo(run), Err(UndoError::AlreadyUndone)));
}

#[test]
fn undo_changes_nothing_once_the_person_has_changed_a_file() {
    let Folders { run, project, .. } = &folders();
    publish(run, "1", project, changes(), false).unwrap();
    fs::write(project.join("b"), "the person's edit").unwrap();
    let before = snapshot(project);
    assert!(matches!(undo(run), Err(UndoError::Changed(path)) if path == project.join("b")));
    assert_eq!(snapshot(project), before);
}

#[test]
fn a_crash_at_any_point_of_publishing_is_rolled_back() {
    let points = (0..=3).map(|staged| (staged, 0)).chain((1..=3).map(|renamed| (3, renamed)));
    for (staged, renamed) in points {
        let Folders { run, project, .. } = &folders();
        let before = snapshot(project);
        let publication = Publication::begin(run, "1", project, &changes()).unwrap();
        let dir = Dir::open_ambient_dir(project, ambient_authority()).unwrap();
        (0..staged).for_each(|index| publication.stage(&dir, index, b"new").unwrap());
        (0..renamed).for_each(|index| publication.put_in_place(&dir, index).unwrap());
        recover(run).unwrap();
        assert_eq!(snapshot(project), before, "{staged} staged, {renamed} renamed");

        // The replay publishes, and after a crash just then it does so again.
        (0..2).for_each(|_| publish(run, "1", project, changes(), false).unwrap());
        assert_eq!(fs::read(project.join("deep/er/c")).unwrap(), b"new");
        undo(run).unwrap();
        assert_eq!(snapshot(project), before);
    }
}

#[test]
fn an_undo_that_was_cut_short_is_finished() {
    let Folders { run, project, .. } = &folders();
    let before = snapshot(project);
    publish(run, "1", project, changes(), false).unwrap();
    Publication::all(run).unwrap()[0].save_state(State::Undoing).unwrap();
    fs::write(project.join("a"), "old").unwrap();
    recover(run).unwrap();
    assert_eq!(snapshot(project), before);
}

#[cfg(unix)]
#[test]
fn a_link_is_no_way_out_and_a_mode_is_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let Folders { run, project, .. } = &folders();
    let outside = tempfile::tempdir().unwrap();
    symlink(outside.path(), project.join("deep")).unwrap();
    assert!(matches!(publish(run, "1", project, changes(), true), Err(Unpublished::Unwritable(_))));
    assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);

    fs::remove_file(project.join("deep")).unwrap();
    fs::set_permissions(project.join("a"), fs::Permissions::from_mode(0o750)).unwrap();
    let mode = || project.join("a").metadata().unwrap().permissions().mode() & 0o777;
    publish(run, "2", project, changes(), false).unwrap();
    assert_eq!(mode(), 0o750);
    undo(run).unwrap();
    assert_eq!(mode(), 0o750);
}
