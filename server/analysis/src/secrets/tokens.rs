//! Tokens that their issuer marks with a prefix.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use forewarn_base::TextRange;

use super::place::Place;
use super::{Secret, is_word_byte, looks, run_end, words};

/// Its prefixes, the fewest characters after one in a working token, and what it is.
type Issuer = (&'static [&'static str], usize, &'static str);

const AWS: &str = "an AWS access key";
const GOOGLE: &str = "a Google API key";
const JWT: &str = "a signed JSON web token";
/// Many services use these two prefixes, and so do their tests.
const ANY_KEY: &str = "a secret API key";
const ANY_WEBHOOK: &str = "a webhook signing secret";
/// Masked, and never reported.
const PUBLISHABLE: &str = "a publishable key";

const ISSUERS: &[Issuer] = &[
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 30, "a GitHub token"),
    (&["glpat-", "glrt-", "gldt-"], 20, "a GitLab token"),
    (&["AKIA", "ASIA"], 16, AWS),
    (&["sk_live_", "rk_live_"], 20, "a Stripe live key"),
    (&["sk_test_", "rk_test_"], 20, "a Stripe test key"),
    (&["whsec_"], 24, ANY_WEBHOOK),
    (&["pk_live_", "pk_test_"], 20, PUBLISHABLE),
    (&["xoxb-", "xoxp-", "xoxa-", "xoxe-", "xoxr-", "xoxs-", "xapp-"], 24, "a Slack token"),
    (&["sk-ant-"], 32, "an Anthropic API key"),
    (&["sk-proj-", "sk-svcacct-", "sk-admin-"], 32, "an OpenAI API key"),
    (&["sk-"], 32, ANY_KEY),
    (&["AIza"], 35, GOOGLE),
    (&["GOCSPX-"], 24, "a Google OAuth client secret"),
    (&["npm_"], 36, "an npm token"),
    (&["pypi-"], 50, "a PyPI token"),
    (&["rubygems_"], 48, "a RubyGems key"),
    (&["hf_"], 30, "a Hugging Face token"),
    (&["sbp_", "sb_secret_"], 28, "a Supabase key"),
    (&["SG."], 60, "a SendGrid key"),
    (&["shpat_", "shpss_", "shpca_"], 32, "a Shopify token"),
    (&["dop_v1_", "doo_v1_"], 60, "a DigitalOcean token"),
    (&["dckr_pat_"], 24, "a Docker Hub token"),
    (&["hvs."], 24, "a Vault token"),
    (&["lin_api_"], 36, "a Linear key"),
    (&["sntrys_", "sntryu_"], 40, "a Sentry token"),
    (&["glsa_"], 32, "a Grafana token"),
    (&["gsk_"], 48, "a Groq key"),
    (&["pscale_pw_", "pscale_tkn_"], 32, "a PlanetScale credential"),
    (&["AGE-SECRET-KEY-1"], 50, "an age private key"),
    (&["eyJ"], 40, JWT),
];
/// Whoever has such an address can post to it.
const HOOKS: &[Issuer] = &[
    (&["hooks.slack.com/services/"], 40, "a Slack webhook address"),
    (&["discord.com/api/webhooks/"], 70, "a Discord webhook address"),
];

pub(super) struct Token {
    pub(super) range: TextRange,
    /// Where what follows the prefix starts.
    body: usize,
    issuer: &'static Issuer,
}

/// Those that are too short or too regular to work are among them.
pub(super) fn all(text: &str) -> impl Iterator<Item = Token> {
    let bytes = text.as_bytes();
    let prefixed = words(text, 16).filter_map(move |word| {
        let before = &text[..word.start];
        if let Some(prefix) = ["SG.", "hvs."].iter().find(|it| before.ends_with(**it)) {
            return starting_at(text, word.start - prefix.len(), true);
        }
        // It may follow an escape, as in `\n` and `%3D`, or be the end of a longer name.
        let first = word.start + usize::from(before.ends_with('\\'));
        let first = first + 2 * usize::from(before.ends_with('%'));
        let starts = (word.start..=word.end - 16)
            .filter(|at| *at == word.start || *at == first || matches!(bytes[at - 1], b'_' | b'-'));
        starts.take(8).find_map(|at| starting_at(text, at, at <= first))
    });
    let hooks = HOOKS.iter().filter(|it| text.contains(it.0[0])).flat_map(move |issuer| {
        text.match_indices(issuer.0[0]).filter_map(move |(start, address)| {
            let body = start + address.len();
            let end = run_end(text, body, |it| is_word_byte(it) || it == b'/');
            (end - body >= 24).then_some(Token { range: TextRange::new(body, end), body, issuer })
        })
    });
    prefixed.chain(hooks)
}

fn starting_at(text: &str, start: usize, starts_word: bool) -> Option<Token> {
    let rest = &text.as_bytes()[start..];
    let is_here = |it: &&&str| it.as_bytes()[0] == rest[0] && rest.starts_with(it.as_bytes());
    let (prefix, issuer) = ISSUERS.iter().find_map(|it| Some((it.0.iter().find(is_here)?, it)))?;
    let body = start + prefix.len();
    let mut end = run_end(text, body, is_word_byte);
    let dots = if issuer.2 == JWT { 2 } else { usize::from(*prefix == "SG.") };
    for _ in 0..dots {
        end = text[end..].starts_with('.').then(|| run_end(text, end + 1, is_word_byte))?;
    }
    let value = &text[body..end];
    let is_token = if issuer.2 == AWS {
        value.len() == 16 && value.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit())
    } else if !starts_word {
        prefix.len() > 3 && value.len() >= issuer.1 && looks::is_generated(value)
    } else {
        // `npm_config_registry` and `sk_test_helpers` are names.
        let is_unbroken = value.len() >= 30 && !value.contains(['_', '-']);
        let is_long = value.len() >= if prefix.len() > 6 { 8 } else { 16 };
        let is_varied = value.contains(|it: char| it.is_ascii_digit() || it.is_ascii_uppercase());
        is_unbroken || is_long && is_varied && !looks::is_wordy(value)
    };
    is_token.then_some(Token { range: TextRange::new(start, end), body, issuer })
}

impl Token {
    pub(super) fn secret(&self, text: &str, place: &Place) -> Option<Secret> {
        let (value, &(_, shortest, kind)) = (&text[self.body..self.range.end], self.issuer);
        let is_secret = match kind {
            PUBLISHABLE => false,
            JWT | ANY_KEY | ANY_WEBHOOK if place.illustrates(self.body) => false,
            AWS => true,
            // Firebase's keys name a project, and are meant to be shipped.
            GOOGLE => !["authDomain", "mobilesdk_app_id"].iter().any(|it| text.contains(it)),
            JWT => grants_for_good(&text[self.range]),
            _ => looks::is_generated(value),
        };
        (is_secret && value.len() >= shortest && !looks::is_stand_in(value))
            .then_some(Secret { range: self.range, kind })
    }
}

/// Not a token that expires by itself, is public, or comes from a tutorial.
fn grants_for_good(token: &str) -> bool {
    let claims = token.split('.').nth(1).and_then(|it| URL_SAFE_NO_PAD.decode(it).ok());
    let Some(claims) = claims.and_then(|it| String::from_utf8(it).ok()) else { return false };
    !["\"anon\"", "demo", "John Doe", "example"].iter().any(|it| claims.contains(it))
        && (claims.contains("service_role") || !claims.contains("\"exp\""))
}
