//! Stops at a requirement that tries to instruct an agent, until the person has seen it.

use forewarn_analysis::plan::{Suspicion, screen};
use serde_json::json;

use crate::digest::short_digest;
use crate::page::Page;
use crate::{Consent, Question, Rendered};

/// Nothing if the text passes, or if `given` is its token.
pub(super) fn needed(text: &str, given: Option<&str>) -> Option<Consent> {
    let (token, found) = (short_digest(&[b"plan", text.as_bytes()]), screen(text));
    let first = found.first().filter(|_| given != Some(token.as_str()))?;
    let mut page = Page::new("The plan is stopped");
    page.paragraph(
        "The requirement has text that may try to instruct an agent, and a plan would copy it into \
         prompts. Take it out, or confirm that it belongs there.",
    );
    for Suspicion { what, line, snippet } in &found {
        page.paragraph(format!("Line {line} {what}:")).code("text", format!("    {snippet}"));
    }
    let listed =
        found.iter().map(|it| json!({"line": it.line, "reason": it.what, "snippet": it.snippet}));
    let data = json!({
        "outcome": "needs-consent",
        "suspicious": listed.collect::<Vec<_>>(),
        "token": token,
    });
    let shown = Rendered::new(&data, &page);
    let (text, markdown) = (shown.text, shown.markdown);
    let prompt = format!("The requirement {}: \"{}\". Plan it anyway?", first.what, first.snippet);
    let question = Question::confirm(prompt, "Plan", &token);
    Some(Consent { question, text, markdown, data, token, mismatched: given.is_some() })
}
