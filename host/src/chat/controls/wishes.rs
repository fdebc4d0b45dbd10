//! Turns what a request wants, such as a tier or a mode, into choices on the page of a new chat.

use tokio::time::{Instant, sleep};

use super::borrow::BorrowedSettings;
use super::control::{APPEARS_WITHIN, BETWEEN_READINGS, Control, current, folded, unavailable};
use super::listing::{model_pickers, read_models};
use super::opening;
use super::setup::{ChatSetup, Choice};
use crate::chat::page::ChatPage;
use crate::chat::request::ExchangeRequest;
use crate::input::quoted;
use crate::model::{ControlOption, Failure, Outcome, PLAIN_CHAT, Site, TEMPORARY, Tier, TierWish};

/// The work on one new chat's controls.
pub struct Chooser<'a> {
    pub page: &'a mut ChatPage,
    pub settings: &'a mut BorrowedSettings,
    pub setup: &'a mut ChatSetup,
    pub notes: &'a mut Vec<String>,
}

/// Whether the request may change one of this site's settings.
pub fn has_any(request: &ExchangeRequest, site: &Site) -> bool {
    let tier = request.tier.map(|wish| wish.tier().to_string());
    let mut purposes = request.modes.iter().chain(&request.preferred_modes).chain(&tier);
    request.model.is_some()
        || request.temporary
        || purposes.any(|purpose| !controls_for(site, purpose).is_empty())
}

/// The controls that can serve a purpose. A mode's own switch comes first, and those that a tier also sets come last.
pub(super) fn controls_for(site: &Site, purpose: &str) -> Vec<Control> {
    let names = |purposes: &[String]| purposes.iter().any(|other| other == purpose);
    let own = site.modes.contains_key(purpose).then(|| Control::Switch(purpose.into()));
    let pickers = site.pickers.iter().filter(|picker| names(&picker.serves));
    let others = site.modes.iter().filter(|(_, mode)| names(&mode.on_for) || names(&mode.off_for));
    own.into_iter()
        .chain(pickers.map(|picker| Control::Picker(picker.name.clone())))
        .chain(others.map(|(name, _)| Control::Switch(name.clone())))
        .collect()
}

fn serves(option: &ControlOption, purpose: &str) -> bool {
    option.available && option.serves.iter().any(|other| other == purpose)
}

/// The option that serves a purpose: the current one if that does.
pub(super) fn best_for<'a>(options: &'a [ControlOption], purpose: &str) -> Option<&'a ControlOption> {
    options.iter().filter(|option| serves(option, purpose)).min_by_key(|option| !option.current)
}

fn listed<'a>(options: impl IntoIterator<Item = &'a ControlOption>) -> String {
    let name = |option: &ControlOption| {
        format!("{}{}", option.name, if option.available { "" } else { " (locked)" })
    };
    Vec::from_iter(options.into_iter().map(name)).join(", ")
}

impl Chooser<'_> {
    /// What is required comes first, and what is only preferred then leaves those controls alone.
    pub async fn apply(&mut self, request: &ExchangeRequest) -> Result<(), Failure> {
        if request.address.is_none() {
            self.leave_other_products().await?;
        }
        if request.temporary {
            self.turn_on(TEMPORARY, true).await?;
            self.setup.temporary = true;
        }
        if let Some(name) = &request.model {
            self.choose_model(name).await?;
        }
        if let Some(TierWish::Required(tier)) = request.tier {
            self.choose_tier(tier, true).await?;
        }
        for mode in &request.modes {
            opening::return_if_left(self.page, request).await?;
            self.turn_on(mode, true).await?;
        }
        if let Some(TierWish::Preferred(tier)) = request.tier
            && let Some(why) = tolerated(self.choose_tier(tier, false).await)?
        {
            self.notes.push(format!("used the current model, not the {tier} one: {why}"));
        }
        // A site may allow only one of its tools at a time.
        for mode in request.preferred_modes.iter().filter(|_| request.modes.is_empty()) {
            tolerated(self.turn_on(mode, false).await)?;
        }
        self.setup.awaits_result =
            self.setup.modes.iter().any(|mode| self.page.provider.site().is_slow_in(mode));
        Ok(())
    }

    async fn leave_other_products(&mut self) -> Result<(), Failure> {
        for control in controls_for(self.page.provider.site(), PLAIN_CHAT) {
            let options = control.read(self.page).await?;
            if let Some(chat) =
                best_for(&options, PLAIN_CHAT).filter(|chat| !chat.current && current(&options).is_some())
            {
                self.set(&control, &options, chat, Some(PLAIN_CHAT), true).await?;
            }
        }
        Ok(())
    }

    async fn choose_model(&mut self, name: &str) -> Result<(), Failure> {
        let is_named = |option: &ControlOption| folded(&option.name) == folded(name);
        let pickers = read_models(self.page, |options| options.iter().any(is_named)).await?;
        for (control, options) in &pickers {
            if let Some(option) = options.iter().find(|option| is_named(option) && option.available) {
                return self.set(control, options, option, None, true).await;
            }
        }
        let offered: Vec<_> = pickers.iter().flat_map(|(_, options)| options).collect();
        let (name, is_locked) = (quoted(name), offered.iter().any(|option| is_named(option)));
        Err(unavailable(match (offered.is_empty(), is_locked) {
            (true, _) if model_pickers(self.page.provider.site()).is_empty() => {
                format!("{name} cannot be chosen, since this provider has no list of models")
            }
            (true, _) => format!("{name} cannot be chosen, since the page shows no list of models"),
            (false, true) => {
                format!("{name} is locked for this account; the choices are: {}", listed(offered))
            }
            (false, false) => format!("there is no model {name}; the choices are: {}", listed(offered)),
        }))
    }

    /// The first control that the page has must serve the tier. Later ones, such as an effort, add to it if they can.
    async fn choose_tier(&mut self, tier: Tier, required: bool) -> Result<(), Failure> {
        let purpose = tier.to_string();
        let controls = controls_for(self.page.provider.site(), &purpose);
        if tier == Tier::Standard {
            return Ok(());
        }
        if controls.is_empty() {
            // A provider with no picker may have a hook of its own for tiers.
            self.setup.model = Some(self.page.provider.select_tier(self.page.access(), tier).await?);
            return Ok(());
        }
        let Some((first, options)) = self.first_present(&controls, true).await? else {
            return Err(unavailable("the page shows no way to choose a model"));
        };
        let missing =
            || unavailable(format!("no model here is the {tier} one; the choices are: {}", listed(&options)));
        let option = best_for(&options, &purpose).ok_or_else(missing)?;
        self.set(&controls[first], &options, option, Some(&purpose), required).await?;
        for control in &controls[first + 1..] {
            let options = control.read(self.page).await?;
            if let Some(option) = best_for(&options, &purpose) {
                self.set(control, &options, option, Some(&purpose), required).await?;
            }
        }
        Ok(())
    }

    async fn turn_on(&mut self, mode: &str, required: bool) -> Result<(), Failure> {
        let controls = controls_for(self.page.provider.site(), mode);
        let what =
            if mode == TEMPORARY { "a temporary chat".into() } else { format!("the mode {}", quoted(mode)) };
        let missing = || unavailable(format!("the page does not offer {what}, so nothing was sent"));
        let (at, options) = self.first_present(&controls, required).await?.ok_or_else(missing)?;
        let option = best_for(&options, mode).ok_or_else(missing)?;
        self.set(&controls[at], &options, option, Some(mode), required).await?;
        self.setup.modes.extend((mode != TEMPORARY).then(|| mode.into()));
        Ok(())
    }

    /// The place and the options of the first of `controls` that the page has.
    async fn first_present(
        &mut self,
        controls: &[Control],
        is_expected: bool,
    ) -> Result<Option<(usize, Vec<ControlOption>)>, Failure> {
        let deadline = Instant::now() + APPEARS_WITHIN;
        loop {
            for (at, control) in controls.iter().enumerate() {
                let options = control.read(self.page).await?;
                if !options.is_empty() {
                    return Ok(Some((at, options)));
                }
            }
            if controls.is_empty() || !is_expected || Instant::now() >= deadline {
                return Ok(None);
            }
            sleep(BETWEEN_READINGS).await;
        }
    }

    async fn set(
        &mut self,
        control: &Control,
        options: &[ControlOption],
        wanted: &ControlOption,
        purpose: Option<&str>,
        required: bool,
    ) -> Result<(), Failure> {
        let mut option = wanted.name.clone();
        match self.setup.choices.iter().find(|earlier| earlier.control == *control) {
            Some(_) if wanted.current => return Ok(()),
            Some(earlier) => {
                let purpose = purpose.unwrap_or(&option);
                return Err(unavailable(format!(
                    "{purpose} cannot be had while the {control} is {}",
                    earlier.option
                )));
            }
            None if wanted.current => {}
            None => {
                // A slider's step may show its real name only once it is chosen.
                let is_right = |now: &ControlOption| {
                    now.name == wanted.name || purpose.is_some_and(|purpose| serves(now, purpose))
                };
                option = Box::pin(self.settings.change(self.page, control, options, &wanted.name, is_right))
                    .await?;
            }
        }
        self.setup.choices.push(Choice {
            control: control.clone(),
            option,
            purpose: purpose.map(String::from),
            required,
        });
        Ok(())
    }
}

/// Why something that was only preferred could not be had. The loss of the browser is still a failure.
fn tolerated(result: Result<(), Failure>) -> Result<Option<String>, Failure> {
    match result {
        Ok(()) => Ok(None),
        Err(failure) if failure.outcome == Outcome::BrowserLost => Err(failure),
        Err(failure) => Ok(Some(failure.detail)),
    }
}
