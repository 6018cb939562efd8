//! The prefixes with which services mark their tokens.

/// Its prefixes, the fewest characters after one in a working token, and what it is.
pub type Issuer = (&'static [&'static str], usize, &'static str);

pub const AWS: &str = "an AWS access key";
pub const GOOGLE: &str = "a Google API key";
pub const JWT: &str = "a signed JSON web token";
/// Many services use these two prefixes, and so do their tests.
pub const ANY_KEY: &str = "a secret API key";
pub const ANY_WEBHOOK: &str = "a webhook signing secret";
/// Masked, and never reported.
pub const PUBLISHABLE: &str = "a publishable key";

pub const ISSUERS: &[Issuer] = &[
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
