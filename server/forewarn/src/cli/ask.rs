//! Putting a command's question to the person at the terminal.

use std::io::{BufRead, IsTerminal, stderr, stdin};

use forewarn_engine::{Choice, Consent, Question};

use super::Format;
use super::terminal::{clean, json, line, print, tell};

/// With nobody to ask, the error lists the arguments that would answer.
pub fn choose(question: &Question) -> Result<&Choice, String> {
    if is_attended() {
        return ask(question, stdin().lock()).ok_or("no answer, so nothing was done".into());
    }
    let how = match question.argument {
        "path" => "Give its folder as an argument".to_owned(),
        flag => format!("Answer with `--{flag}`"),
    };
    let choices = question.choices.iter().map(|choice| format!("\n  {}", line(&choice.label)));
    Err(format!("{} {how}:{}", question.prompt, choices.collect::<String>()))
}

/// Whether the person agrees to the plan. With nobody to ask, the plan is the command's output.
/// A token for another plan is refused, and never replaced by a prompt.
pub fn consent(consent: &Consent, format: Format) -> Result<bool, String> {
    let asks = is_attended() && !consent.mismatched;
    if asks {
        tell(&format!("{}\n\n", clean(consent.text.trim_end())));
        tell(&format!("{} Type yes to go on: ", line(&consent.question.prompt)));
        let typed = stdin().lock().lines().next().and_then(Result::ok).unwrap_or_default();
        if ["yes", "y"].contains(&typed.trim().to_lowercase().as_str()) {
            return Ok(true);
        }
    }
    let outcome = match (asks, consent.mismatched) {
        (true, _) => "Declined, so nothing was done.".into(),
        (_, true) => format!(
            "That token is not for this plan, so nothing was done. If you agree to the plan as it \
             is now, use `--confirm {}`.",
            consent.token
        ),
        _ => format!("Nothing was done. To go on, add `--confirm {}`.", consent.token),
    };
    print(&match format {
        Format::Json => json(&consent.data),
        Format::Markdown => format!("{}\n{outcome}", clean(&consent.markdown)),
        _ if asks => outcome,
        _ => format!("{}\n\n{outcome}", clean(consent.text.trim_end())),
    })?;
    Ok(false)
}

pub fn is_attended() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

/// Takes a number or a value. An empty line or the end of input declines.
fn ask(question: &Question, input: impl BufRead) -> Option<&Choice> {
    let Question { prompt, choices, .. } = question;
    tell(&format!("{}\n", line(prompt)));
    for (index, choice) in choices.iter().enumerate() {
        tell(&format!("  {}. {}\n", index + 1, line(&choice.label)));
    }
    let mut lines = input.lines();
    loop {
        tell(&format!("Choose 1 to {}, or press Enter to stop: ", choices.len()));
        let typed = lines.next()?.ok()?;
        let answer = Some(typed.trim()).filter(|answer| !answer.is_empty())?;
        let by_number = || choices.get(answer.parse::<usize>().ok()?.checked_sub(1)?);
        if let Some(choice) = choices.iter().find(|it| it.value == answer).or_else(by_number) {
            return Some(choice);
        }
    }
}
