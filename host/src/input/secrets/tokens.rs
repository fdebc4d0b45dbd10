//! Tokens that their issuer marks with a prefix.
//!
//! Most prefixes and alphabets are as in the rule set of gitleaks (<https://github.com/gitleaks/gitleaks>, commit
//! b58d3f10). The lengths are lower bounds, since issuers lengthen their tokens.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::words::{is_random, is_word_start, run_length, words};
use super::{SAMPLE_BYTES, Secret};

/// What a token may hold besides letters and digits.
const PLAIN: &str = "";
const URL_SAFE: &str = "_-";
const DOTTED: &str = "_-.";
const BASE64: &str = "+/=_";
const PATH: &str = "_-/@";

/// The kind, its prefixes, the alphabet of what follows, and the least length of that.
const FORMS: &[(&str, &[&str], &str, usize)] = &[
    ("1password-token", &["ops_eyJ"], BASE64, 100),
    ("adobe-client-secret", &["p8e-"], URL_SAFE, 32),
    ("age-secret-key", &["AGE-SECRET-KEY-1"], PLAIN, 50),
    ("alibaba-access-key", &["LTAI"], PLAIN, 12),
    ("anthropic-api-key", &["sk-ant-"], URL_SAFE, 16),
    ("api-key", &["sk-"], URL_SAFE, 20),
    ("artifactory-token", &["AKCp"], PLAIN, 69),
    ("atlassian-token", &["ATATT3"], "_-=", 100),
    ("aws-access-key", &["AKIA", "ASIA", "ABIA", "ACCA"], PLAIN, 16),
    ("aws-bedrock-key", &["ABSK", "bedrock-api-key-"], BASE64, 100),
    ("brevo-api-key", &["xkeysib-"], URL_SAFE, 64),
    ("clojars-token", &["CLOJARS_"], PLAIN, 60),
    ("databricks-token", &["dapi"], "-", 32),
    ("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"], PLAIN, 32),
    ("discord-webhook", &["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"], PATH, 60),
    ("docker-token", &["dckr_pat_"], URL_SAFE, 20),
    ("doppler-token", &["dp.pt.", "dp.st."], DOTTED, 40),
    ("duffel-token", &["duffel_live_", "duffel_test_"], URL_SAFE, 40),
    ("dynatrace-token", &["dt0c01."], DOTTED, 80),
    ("easypost-token", &["EZAK", "EZTK"], PLAIN, 54),
    ("facebook-token", &["EAAM", "EAAC"], PLAIN, 100),
    ("flutterwave-key", &["FLWSECK-", "FLWSECK_TEST-"], URL_SAFE, 12),
    ("fly-token", &["fo1_", "fm1a_", "fm1r_", "fm2_"], "+/=_-", 43),
    ("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], "_", 20),
    (
        "gitlab-token",
        &[
            "glpat-",
            "glcbt-",
            "gldt-",
            "glffct-",
            "glft-",
            "glimt-",
            "glagent-",
            "gloas-",
            "glptt-",
            "glrt-",
            "glsoat-",
            "GR1348941",
        ],
        DOTTED,
        20,
    ),
    ("google-api-key", &["AIza"], URL_SAFE, 30),
    ("google-oauth-token", &["ya29.", "GOCSPX-"], DOTTED, 20),
    ("grafana-token", &["glc_", "glsa_", "eyJrIjoi"], BASE64, 32),
    ("groq-api-key", &["gsk_"], PLAIN, 40),
    ("heroku-api-key", &["HRKU-"], URL_SAFE, 36),
    ("hugging-face-token", &["hf_", "api_org_"], PLAIN, 30),
    ("jwt", &["eyJ"], DOTTED, 24),
    ("linear-api-key", &["lin_api_"], PLAIN, 32),
    ("notion-token", &["ntn_"], PLAIN, 40),
    ("npm-token", &["npm_"], PLAIN, 30),
    ("openai-api-key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], URL_SAFE, 16),
    ("openshift-token", &["sha256~"], URL_SAFE, 43),
    ("perplexity-api-key", &["pplx-"], PLAIN, 40),
    ("planetscale-token", &["pscale_tkn_", "pscale_oauth_", "pscale_pw_"], DOTTED, 32),
    ("postman-api-key", &["PMAK-"], "-", 50),
    ("prefect-api-key", &["pnu_"], PLAIN, 36),
    ("pulumi-token", &["pul-"], PLAIN, 40),
    ("pypi-token", &["pypi-AgE"], URL_SAFE, 40),
    ("readme-api-key", &["rdme_"], PLAIN, 70),
    ("rubygems-token", &["rubygems_"], PLAIN, 48),
    ("sendgrid-api-key", &["SG."], DOTTED, 60),
    ("sentry-token", &["sntrys_", "sntryu_"], BASE64, 60),
    ("shippo-token", &["shippo_live_", "shippo_test_"], PLAIN, 40),
    ("shopify-token", &["shpat_", "shpca_", "shppa_", "shpss_"], PLAIN, 32),
    ("slack-token", &["xoxa-", "xoxb-", "xoxe-", "xoxo-", "xoxp-", "xoxr-", "xoxs-", "xapp-"], URL_SAFE, 16),
    (
        "slack-webhook",
        &["hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/"],
        PATH,
        30,
    ),
    ("sourcegraph-token", &["sgp_"], "_", 40),
    ("square-token", &["sq0atp-", "sq0csp-"], URL_SAFE, 22),
    ("stripe-key", &["sk_live_", "sk_test_", "sk_prod_", "rk_live_", "rk_test_", "rk_prod_"], PLAIN, 10),
    ("teams-webhook", &["webhook.office.com/webhookb2/"], PATH, 100),
    ("vault-token", &["hvs.", "hvb."], URL_SAFE, 24),
    ("webhook-secret", &["whsec_"], BASE64, 24),
];

/// A search for all prefixes, and the index in `FORMS` of each.
static PREFIXES: LazyLock<(AhoCorasick, Vec<usize>)> = LazyLock::new(|| {
    let indexed =
        FORMS.iter().enumerate().flat_map(|(index, form)| form.1.iter().map(move |prefix| (prefix, index)));
    let (prefixes, indexes): (Vec<&str>, _) = indexed.unzip();
    let search = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(prefixes);
    (search.expect("the prefixes are few"), indexes)
});

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    let (search, indexes) = &*PREFIXES;
    let mut read_to = 0;
    for hit in search.find_iter(text) {
        if hit.start() < read_to || !is_word_start(text, hit.start()) {
            continue;
        }
        let (kind, _, alphabet, least) = FORMS[indexes[hit.pattern()]];
        let rest = &text[hit.end()..];
        let length =
            run_length(rest, |byte| byte.is_ascii_alphanumeric() || alphabet.as_bytes().contains(&byte));
        let body = rest[..length].trim_end_matches('.');
        let is_token = body.len() >= least
            && fits(kind, body)
            && !is_inside_base64(text, hit.start(), hit.end() + length);
        if is_token {
            found.push(Secret {
                has_known_form: true,
                ..Secret::new(hit.start()..hit.end() + body.len(), kind)
            });
        }
        if is_token || length > SAMPLE_BYTES {
            read_to = hit.end() + length;
        }
    }
}

fn fits(kind: &str, body: &str) -> bool {
    match kind {
        "aws-access-key" => body.len() <= 20 && !body.contains(|letter: char| letter.is_ascii_lowercase()),
        "jwt" => body.matches('.').count() >= 2,
        // Not a name such as `sk-learn-model-selection`.
        _ => {
            is_random(body)
                || body.bytes().filter(u8::is_ascii_digit).count() > 3
                || words(body).any(|word| word.len() >= 16)
                || !body.contains(['-', '_', '.'])
        }
    }
}

/// In a long hash or an embedded image, any four letters turn up after a `+` or a `/`.
fn is_inside_base64(text: &str, start: usize, end: usize) -> bool {
    const EVIDENCE: usize = 24;
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let before = &text.as_bytes()[start.saturating_sub(EVIDENCE)..start];
    let is_unmarked = text.as_bytes()[start..end].iter().all(is_base64);
    is_unmarked
        && before.len() == EVIDENCE
        && before.iter().all(is_base64)
        && is_random(&text[start - EVIDENCE..start])
}
