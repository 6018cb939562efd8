//! Every secret here is made when the test runs, so that the repository holds none.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::*;

const MIXED: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const HEX: &str = "0123456789abcdef";

fn random(alphabet: &str, length: usize, seed: u64) -> String {
    let mut state = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1;
    let next = |_| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        char::from(alphabet.as_bytes()[(state >> 33) as usize % alphabet.len()])
    };
    (0..length).map(next).collect()
}

fn kinds(path: &str, text: &str) -> Vec<&'static str> {
    find(Path::new(path), text).into_iter().map(|it| it.kind).collect()
}

fn armoured(body: &str) -> String {
    let label = "RSA PRIVATE KEY";
    format!("-----BEGIN {label}-----\r\n{body}\r\n-----END {label}-----")
}

fn signed(claims: &str) -> String {
    let [head, claims] = [r#"{"alg":"HS256"}"#, claims].map(|it| URL_SAFE_NO_PAD.encode(it));
    format!("{head}.{claims}.{}", random(MIXED, 43, 1))
}

#[test]
fn each_form_is_found_masked_and_kept_off_the_disk() {
    let (mixed, hex) = (|length| random(MIXED, length, 7), random(HEX, 32, 7));
    let service = signed(r#"{"role":"service_role","exp":1}"#);
    for (path, form, value, kind) in [
        ("a.py", "é = 'ghp_§'", mixed(36), "a GitHub token"),
        ("README.md", "Use ghp_§.", mixed(36), "a GitHub token"),
        ("a.json", r#""a\nghp_§""#, mixed(36), "a GitHub token"),
        ("a.tf", "id = \"AKIA§\"", random(UPPER, 16, 7), "an AWS access key"),
        ("a.ts", "const apiKey = 'sk_live_§'", mixed(24), "a Stripe live key"),
        ("a.ts", "send('SG.§.§')", mixed(33), "a SendGrid key"),
        ("a.rb", "hooks.slack.com/services/T01/B02/§", mixed(36), "a Slack webhook address"),
        ("id_rsa", &armoured("§"), mixed(64), "a private key"),
        ("a.go", "role := \"§\"", service, "a signed JSON web token"),
        (".env", "URL=mysql://app:§@db.example.com/a", mixed(14), "a password in an address"),
        (".env", "URL=redis://:§@cache.acme.io", "hunter22".into(), "a password in an address"),
        (".env", "A=1\r\nexport DB_PASSWORD=§\r\n", mixed(14), "a password"),
        ("a.yml", "secret_key_base: §", hex.clone(), "a secret key"),
        ("a.yml", "- name: API_TOKEN\n  value: §", hex.clone(), "an access token"),
        ("a.json", r#"{"clientSecret": "§"}"#, mixed(32), "a secret key"),
        ("a.xml", "<password>§</password>", mixed(16), "a password"),
        ("a.rs", "const API_KEY: &'static str = \"§\";", hex.clone(), "a secret key"),
        ("a.go", "var authToken string = `§`", mixed(32), "an access token"),
        ("a.py", "KEY = os.getenv('SECRET_KEY', '§')", mixed(40), "a secret key"),
        ("a.js", "process.env.JWT_SECRET ||\n  '§'", mixed(40), "a secret key"),
        ("a.js", "{ Authorization: 'Bearer §' }", mixed(40), "an access token"),
        ("src/main/java/com/example/A.java", "db.setPassword(\"§\");", mixed(16), "a password"),
        (".circleci/config.yml", "DEPLOY_API_KEY: §", hex.clone(), "a secret key"),
        ("Dockerfile", "ENV API_KEY §", hex.clone(), "a secret key"),
    ] {
        let text = form.replace('§', &value);
        assert_eq!(kinds(path, &text), [kind], "{form}");
        let masked = mask(&text);
        assert!(!masked.contains(&value[value.len() - 6..]), "{form}");
        assert_eq!(mask(&masked), masked);
        assert!(may_hold_secret(&text), "{form}");
        for (end, _) in text.char_indices() {
            let cut = format!("{}é", &text[..end]);
            let is_shown = |it: &Secret| mask(&cut).contains(&cut.as_str()[it.range]);
            assert!(!find(Path::new(path), &cut).iter().any(is_shown), "{form}");
        }
    }
}

#[test]
fn few_random_values_pass_for_words_or_stand_ins() {
    for (form, alphabet, length) in [
        ("ghp_§", MIXED, 36),
        ("AKIA§", UPPER, 16),
        ("API_KEY=§", MIXED, 32),
        ("API_KEY=§", HEX, 32),
        ("PASSWORD=§", MIXED, 16),
    ] {
        let texts = (0..1000).map(|seed| form.replace('§', &random(alphabet, length, seed)));
        let missed = texts.filter(|it| kinds(".env", it).is_empty()).count();
        assert!(missed <= 20, "{missed} of 1000 like {form}");
    }
}

#[test]
fn look_alikes_are_not_found() {
    let value = random(MIXED, 40, 3);
    for (path, form) in [
        ("a.py", format!("t = 'ghp_{}'", "x".repeat(36))),
        ("a.py", format!("id = 'AKIA{}'", "IOSFODNN7EXAMPLE")),
        ("a.py", "key = 'pk_live_§'".into()),
        ("a.rb", "HELP = <<-MD\n<pre>api_key: '§'</pre>\n```\ntoken = '§'\n```\nMD".into()),
        ("localhost.pem", armoured(&random(MIXED, 64, 3))),
        ("a.html", format!("/a?b=1&amp;AWSAccessKeyId=AKIA{}&c", random(UPPER, 16, 7))),
        ("a.json", "\"apiToken\": \"Kanal-Zugriffstoken\"".into()),
        ("src/lang/de.json", "\"secretKey\": \"§\"".into()),
        ("config/secrets.yml", "test:\n  secret_key_base: §".into()),
        ("a.py", "PUBLIC_KEY = '§'\nclient_id = '§'\npassword_hash = '§'\nkey = '§'".into()),
        ("a.py", "password = '$2b$12$§'\ntoken = x§".into()),
        ("secrets.ejson", "\"api_key\": \"EJ[1:§:§]\"".into()),
        ("a.py", "API_KEY = 'your-api-key-here'\nTOKEN = 'X-Amz-Security-Token'".into()),
        ("a.ts", "const STORAGE_KEY = 'sidebarCollapsedState_v2'".into()),
        ("a.ts", format!("pem.replace('{}', '')", armoured("', '').replace('"))),
        ("a.ts", format!("const key = '{}'", signed(r#"{"role":"anon"}"#))),
        ("a.yml", "password: ${DB_PASSWORD}\ntoken: ${{ secrets.GITHUB_TOKEN }}".into()),
        ("a.yml", "url: postgres://app:§@localhost/a\nb: mysql://a:hunter22@db:3306/a".into()),
        ("a.yml", "url: postgres://user:password@db.acme.io/a\nb: amqp://a:%s@mq.acme.io".into()),
        ("nl.json", r#""password": "Wachtwoord""#.into()),
        ("a.yml", "SECRET_KEY: sk-ab-1234567890".into()),
        ("docker-compose.yml", "POSTGRES_PASSWORD: §".into()),
        (".circleci/config.yml", "ROCKET_SECRET_KEY: §".into()),
        ("a.ts", "const ANIMATION_KEY = 'animateScrollConstraintsSnapBack'".into()),
        (".env.example", "SECRET_KEY=§".into()),
        ("tests/test_a.py", "password = '§'".into()),
        ("testdata/key.pem", armoured("§§")),
        ("package-lock.json", r#""js-token": "§""#.into()),
    ] {
        assert_eq!(kinds(path, &form.replace('§', &value)), [""; 0], "{form}");
    }
}

#[test]
fn paths_names_and_prose_stay() {
    for text in [
        "src/auth/token.ts:12 and tests/sk_test_helpers.py",
        "npm_config_user_agent, hf_hub_download_with_retries, task-runner-configuration-v2",
        "token: expiry. The password is `hashPasswordV2`; secret: migrations/0004_a1b2c3d4.sql",
        "http://localhost:3000/@me, git@host:a/b and ssh://git@host:22/a",
        "fn login(password: &str, token: Option<AccessToken>) -> Größe",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "key=é token:",
    ] {
        assert!(matches!(mask(text), Cow::Borrowed(_)), "{}", mask(text));
    }
}

#[test]
fn a_weak_password_is_masked_and_kept_off_the_disk() {
    assert_eq!(mask("connect(password=\"letmein\")"), "connect(password=\"****\")");
    assert_eq!(mask("postgres://app:p@ss@db/shop"), "postgres://app:****@db/shop");
    assert!(may_hold_secret("const tokenForCi = 'a'"));
    assert!(!may_hold_secret("const token = read(name, 'a')"));
}
