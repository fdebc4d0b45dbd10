//! The terminal's own settings, and the signals that end a program which has changed them.

#[cfg(unix)]
use rustix::termios::{self, LocalModes, OptionalActions, Termios};

/// While it lives, what is typed is not shown, and so does not move the cursor. It is still there to be read afterwards.
#[derive(Clone)]
pub struct HiddenTyping {
    #[cfg(unix)]
    before: Termios,
}

impl HiddenTyping {
    /// None unless standard error is a terminal that we have in the foreground.
    #[cfg(unix)]
    pub fn begin() -> Option<Self> {
        let terminal = std::io::stderr();
        let before = termios::tcgetattr(&terminal).ok().filter(|_| is_in_foreground())?;
        let mut hidden = before.clone();
        hidden.local_modes.remove(LocalModes::ECHO);
        termios::tcsetattr(&terminal, OptionalActions::Now, &hidden).ok()?;
        Some(Self { before })
    }

    /// A Windows console shows what is typed only while a program reads it.
    #[cfg(windows)]
    pub fn begin() -> Option<Self> {
        crossterm::ansi_support::supports_ansi().then_some(Self {})
    }
}

#[cfg(unix)]
impl Drop for HiddenTyping {
    fn drop(&mut self) {
        if is_in_foreground() {
            let _ = termios::tcsetattr(std::io::stderr(), OptionalActions::Now, &self.before);
        }
    }
}

/// False for a shell's background job, which must leave the terminal to the shell.
#[cfg(unix)]
pub fn is_in_foreground() -> bool {
    !termios::tcgetpgrp(std::io::stderr()).is_ok_and(|group| group != rustix::process::getpgrp())
}

#[cfg(windows)]
pub fn is_in_foreground() -> bool {
    true
}

/// A whole line that was typed while nobody was reading.
#[cfg(unix)]
pub fn line_typed_ahead() -> Option<String> {
    let keyboard = std::io::stdin();
    let is_by_line = termios::tcgetattr(&keyboard).ok()?.local_modes.contains(LocalModes::ICANON);
    // Such a terminal counts only whole lines, and gives one for each read.
    let waiting = rustix::io::ioctl_fionread(&keyboard).ok().filter(|bytes| is_by_line && *bytes > 0)?;
    let mut line = vec![0; usize::try_from(waiting).ok()?];
    let length = rustix::io::read(&keyboard, &mut line[..]).ok()?;
    Some(String::from_utf8_lossy(&line[..length]).trim_end_matches('\n').into())
}

/// A Windows console keeps the keys, and the line editor takes them one at a time.
#[cfg(windows)]
pub fn line_typed_ahead() -> Option<String> {
    None
}

/// Resolves when this process is asked to end other than by Ctrl-C, which it then no longer does by itself.
#[cfg(unix)]
pub fn asked_to_end() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut hangup) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = hangup.recv() => {} }
    })
}

#[cfg(windows)]
pub fn asked_to_end() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_break()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
