//! What `login` asks before it opens anything: which sites the person has, and which Chrome to use.

use indexmap::IndexSet;

use super::questions::{Questions, index_in, list};
use crate::browser::{
    ChosenProfile, Installation, ProfilePath, dedicated_profile, running_personal_chromes, was_used,
};
use crate::cli::terminal;
use crate::input::{choices_hint, quoted};
use crate::model::{ChromeSettings, Settings, UserError};
use crate::platform::path_from_env;
use crate::plugin::embedded_providers;

const OWN: &str =
    "Your own Chrome, where you are signed in already. It asks you to allow tabcouncil each time it starts";
const SEPARATE: &str = "A separate Chrome that tabcouncil starts. You sign in there once";
const SWITCH: &str =
    "In your Chrome (version 144 or later), open chrome://inspect/#remote-debugging and turn the switch on.";
const OPEN_PORT: &str = "On Windows your own Chrome is the safer choice: the separate one has a debugging port, which other \
    users of this computer can reach.";

pub async fn ask_sites(questions: &mut Questions, settings: &Settings) -> Result<Vec<String>, UserError> {
    let known = Settings::default().chain.into_iter().chain(embedded_providers());
    let known: IndexSet<_> = known.chain(settings.chain.iter().cloned()).collect();
    let known: Vec<_> = known.into_iter().filter(|name| !settings.exclude.contains(name)).collect();
    let usual: Vec<_> = settings.chain.iter().filter(|name| known.contains(name)).cloned().collect();
    let default = match usual.len() {
        count if count > 3 && known.starts_with(&usual) => format!("the first {count}"),
        _ => usual.join(", "),
    };
    list("Which sites do you have an account on?", &known);
    loop {
        let answer =
            questions.line(&format!("Type their names or numbers, or press Enter for {default}:")).await?;
        match parse_sites(&answer, &known) {
            Ok(sites) => return Ok(if sites.is_empty() { usual } else { sites }),
            Err(mistake) => terminal::say(&mistake),
        }
    }
}

fn parse_sites(answer: &str, known: &[String]) -> Result<Vec<String>, String> {
    let words = answer.split(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter));
    let mut sites = IndexSet::new();
    for word in words.filter(|word| !["", "and"].contains(word)) {
        match index_in(word, known).or_else(|| known.iter().position(|name| name == word)) {
            Some(index) => drop(sites.insert(known[index].clone())),
            None if word == "all" => sites.extend(known.iter().cloned()),
            None => {
                let hint = choices_hint(word, known.iter().map(String::as_str));
                return Err(format!("{} is not on the list; {hint}", quoted(word)));
            }
        }
    }
    Ok(sites.into_iter().collect())
}

/// Changes `chrome` to suit the answer. Returns the address of the person's own Chrome, if they chose that.
pub async fn ask_chrome(
    questions: &mut Questions,
    chrome: &mut ChromeSettings,
) -> Result<Option<String>, UserError> {
    let uses_own = ChosenProfile::of(chrome).is_some_and(|chosen| chosen.is_only_choice);
    let mut prefers_separate = !uses_own && (chrome.dedicated || was_used(&dedicated_profile(chrome)));
    let question = if cfg!(windows) { format!("{OPEN_PORT}\n") } else { String::new() }
        + "Which Chrome should tabcouncil use?";
    while questions.choose(&question, &[OWN.into(), SEPARATE.into()], prefers_separate.into()).await? == 0 {
        if chrome.dedicated && path_from_env("TABCOUNCIL_DEDICATED").is_some() {
            terminal::say("TABCOUNCIL_DEDICATED is set, which rules out your own Chrome.");
        } else if let Some(address) = find_own(questions).await? {
            (chrome.dedicated, chrome.chosen_profile) = (false, None);
            return Ok(Some(address));
        }
        prefers_separate = true;
    }
    chrome.dedicated = true;
    let separate = dedicated_profile(chrome);
    chrome.chosen_profile.take_if(|chosen| !ProfilePath(chosen.clone()).is_in(&separate));
    let installed = Installation::all();
    if chrome.path.is_none() && installed.len() > 1 {
        let programs: Vec<_> = installed.iter().map(|found| found.program.display().to_string()).collect();
        let question =
            "Which browser should it start? Sign-ins that you made in one do not carry over to another.";
        chrome.path = Some(installed[questions.choose(question, &programs, 0).await?].program.clone());
    }
    Ok(None)
}

async fn find_own(questions: &mut Questions) -> Result<Option<String>, UserError> {
    let mut running = running_personal_chromes().await;
    if running.is_empty() {
        questions.line(&format!("\n{SWITCH}\nThen press Enter.")).await?;
        running = running_personal_chromes().await;
    }
    let index = match running.len() {
        0 => {
            terminal::say("No Chrome, Chromium, Edge or Brave of yours is running with that switch on.");
            return Ok(None);
        }
        1 => 0,
        _ => {
            let places: Vec<_> = running.iter().map(|chrome| chrome.place.clone()).collect();
            questions.choose("Several of your browsers have the switch on. Which one?", &places, 0).await?
        }
    };
    Ok(Some(running.swap_remove(index).address))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sites_are_read_as_people_type_them() {
        let known = ["gemini", "chatgpt", "claude"].map(String::from);
        assert_eq!(
            parse_sites("claude，1 and  claude; 2.", &known).unwrap(),
            ["claude", "gemini", "chatgpt"]
        );
        assert_eq!(parse_sites("all", &known).unwrap(), known);
        assert!(parse_sites("cluade", &known).unwrap_err().contains("`claude`"));
        assert!(parse_sites("4", &known).is_err());
    }
}
