use std::time::Duration;

use super::*;

fn settings(text: &str, cdp: Option<&str>, variables: &[(&str, &str)]) -> Result<Settings, UserError> {
    let environment = |name: &str| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.into());
    file::parse(text, "c")?.settings_in(&Home::at("/home"), cdp, &[], &environment)
}

#[test]
fn every_listed_key_has_an_effect() {
    for (key, value) in file::KEYS {
        assert_ne!(file::parse(&format!("{key} = {value}"), "c").unwrap(), Config::default(), "{key}");
    }
}

#[test]
fn reads_a_file_saved_on_windows() {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::at(folder.path());
    assert_eq!(Config::load(&home).unwrap(), Config::default());
    let text = "\u{feff}chain = [\"Kimi\", \"kimi\"]\r\nstuck_after = \"5m\"\r\n[chrome]\r\nprofile = \"profilé\"\r\n";
    std::fs::write(home.config_file(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    let settings = Config::load(&home).unwrap().settings_in(&home, None, &[], &|_| None).unwrap();
    assert_eq!((settings.chain, settings.stuck_after), (vec!["kimi".to_owned()], Duration::from_secs(300)));
    assert_eq!(settings.chrome.profile, folder.path().join("profilé"));
}

#[test]
fn flags_beat_the_environment_which_beats_the_file() {
    let text = "[chrome]\ncdp = \"1\"\npath = \"chromium\"";
    let endpoint = |cdp, variables| settings(text, cdp, variables).unwrap().chrome.endpoint.unwrap();
    let variables = [("TABCOUNCIL_CDP", "ws://localhost:3/x"), ("CDP_HOST", "::1"), ("CDP_PORT", "2")];
    assert_eq!(endpoint(Some("localhost:4/"), &variables), "http://localhost:4");
    assert_eq!(endpoint(None, &variables), "ws://localhost:3/x");
    assert_eq!(endpoint(None, &variables[1..]), "http://[::1]:2");
    assert_eq!(endpoint(None, &[]), "http://127.0.0.1:1");
    let dedicated =
        |text, value| settings(text, None, &[("TABCOUNCIL_DEDICATED", value)]).unwrap().chrome.dedicated;
    assert!(dedicated("", "1") && !dedicated("chrome.dedicated = true", "0"));
    let path = |variables| settings(text, None, variables).unwrap().chrome.path.unwrap();
    assert_eq!((path(&[]), path(&[("CHROMIUM_PATH", "brave")])), ("chromium".into(), "brave".into()));
}

#[test]
fn each_fault_has_its_place_and_remedy() {
    let cases = [
        (
            "\nmax_paralel = 2",
            "c, line 2, column 1: unknown key `max_paralel`",
            "did you mean `max_parallel`?",
        ),
        ("headless = true", "unknown key `headless`", "under `[chrome]`"),
        ("[chrome]\nexclude = []", "unknown key `chrome.exclude`", "above the first"),
        ("[chrom]", "unknown key `chrom`", "`[chrome]`"),
        ("chain\u{a0}= []", "line 1", "no-break"),
        ("zzz = 1", "unknown key", "the keys are: chain"),
        ("max_parallel = 0", "column 16: `max_parallel`: it must be from 1", "max_parallel = 3"),
        ("chain = \"kimi\"", "`chain`: invalid type", "chain = ["),
        ("stuck_after = 30", "write 30s", "stuck_after = "),
        ("[chrome]\npath = \"C:\\Users\"", "line 2", "single quotes"),
        ("chrome.cdp = \"ftp://x\"", "`cdp` in config.toml", "HOST:PORT"),
    ];
    for (text, message, hint) in cases {
        let error = settings(text, None, &[]).unwrap_err();
        assert!(error.message.contains(message) && error.hint.contains(hint), "{text}: {error:?}");
    }
    for variable in [("CDP_PORT", "abc"), ("TABCOUNCIL_PLUGINS", "no such folder")] {
        assert!(settings("", None, &[variable]).unwrap_err().message.contains(variable.0));
    }
}

#[test]
fn a_file_that_sets_the_retired_local_model_still_opens() {
    for value in [true, false] {
        let text = format!("local_model = {value}\nmax_parallel = 2");
        assert_eq!(settings(&text, None, &[]).unwrap(), settings("max_parallel = 2", None, &[]).unwrap());
    }
}

#[test]
fn the_judge_is_on_unless_the_file_or_the_environment_turns_it_off() {
    let judge = |text, variables| settings(text, None, variables).unwrap().judge;
    assert!(judge("", &[]) && judge("judge = false", &[("TABCOUNCIL_JUDGE", "1")]));
    assert!(!judge("judge = false", &[]) && !judge("judge = true", &[("TABCOUNCIL_JUDGE", "0")]));
}
