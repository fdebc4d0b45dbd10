use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const RANDOM: &str = "q7Zk2Lm9Xw4Rt6Yb8Nc3Vd5Hf1Jg0PsA7uE2";

fn apply(masks: &mut Masks, text: &str) -> (String, Vec<String>) {
    let masked = masks.apply(&[Unmasked { text, file: None }]);
    (masked[0].text.clone().unwrap_or_else(|| text.into()), describe(&masked))
}

fn mask(text: &str) -> String {
    apply(&mut Masks::new("t"), text).0
}

/// In each case the secret stands between « and », and `~` is a random run of 36 characters.
#[test]
fn a_secret_is_masked_by_its_kind_and_what_is_around_it_stays() {
    let cases = [
        ("use «sk-proj-~», please", "openai-api-key"),
        ("令牌«ghp_~»。", "github-token"),
        ("GITHUB_TOKEN=«ghp_~»", "github-token"),
        (r#""a\n«AKIAQ7ZK2LM4XW4RT6YB»\nb""#, "aws-access-key"),
        ("It is «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.~».", "jwt"),
        ("https://«hooks.slack.com/services/T01/B02/~»", "slack-webhook"),
        ("curl -H 'Authorization: Bearer «~»' x", "token"),
        ("Authorization: Basic «YWRtaW46aHVudGVyMg==»", "token"),
        ("curl -u admin:«hunter22» x", "password"),
        ("postgres://app:«p@ss»@db/main", "password"),
        ("https://x.example/?access_token=«~»&page=2", "token"),
        ("+AWS_SECRET_ACCESS_KEY=«~/x+y»", "key"),
        ("12 | export DB_PASSWORD=«swordfish»", "password"),
        ("DB_PASS=«x9#k(2;Lm,q» # live", "password"),
        ("JWT_SECRET=«my-super-secret»", "secret"),
        ("PGPASSWORD=«swordfish» psql", "password"),
        ("MAILGUN_KEY=«~»", "key"),
        ("SECRET_KEY_BASE=«0f3a9c51e7b24d86a0f3a9c51e7b24d8»", "key"),
        ("  POSTGRES_PASSWORD: «swordfish»\n", "password"),
        ("  password: «hunter2»\n", "password"),
        ("  password: «Sup3rSecret»\n", "password"),
        ("user: bob, password: «hunter22», port: 22", "password"),
        ("  password: «my.Pass123»\n", "password"),
        ("DB_PASSWORD=«Oxi(Ed)RoSC3»", "password"),
        ("password = «Passw0rd»\n", "password"),
        ("password = «S3cr3t!pass»\n", "password"),
        ("- name: DB_PASSWORD\n  value: «hunter22»", "password"),
        (r#"{"password": "«correct horse battery»"}"#, "password"),
        (r#"{\"apiKey\": \"«a1b2c3d4e5»\"}"#, "api-key"),
        (r#"const API_KEY: &str = "«~»";"#, "api-key"),
        (r#"if password == "«a\"bc1»":"#, "password"),
        (r#"os.environ["CLIENT_SECRET"] = '«~»'"#, "secret"),
        (r#"getenv("SECRET_KEY", "«~»")"#, "key"),
        ("Server=db;User Id=sa;Password=«Hunter22»;", "password"),
        ("<password>«swordfish»</password>", "password"),
        (r#"<add key="ClearTextPassword" value="«swordfish»" />"#, "password"),
        ("//registry.example/:_authToken=«~»", "token"),
        ("mysql --password «hunter22» db", "password"),
        ("my password is «hunter22».", "password"),
        ("My API key is «a1b2c3d4e5», why 401?", "api-key"),
        ("密码：«hunter22»，请保密", "password"),
        ("File: .env\n```\nMODE=production\nSIGNER=«~»\n```", "secret"),
        ("\x1b[32m«AKIAQ7ZK2LM4XW4RT6YB»\x1b[m", "aws-access-key"),
        ("old\x1b[1;32m«ghp_~»\x1b(B\x1b[m", "github-token"),
        ("\\u001b[32m«ghp_~»\\u001b[m", "github-token"),
        ("\x1b[34mpassword\x1b[m: \x1b[32m«hunter22»\x1b[m", "password"),
        ("\x1b[1m--- a/.env\x1b[m\n\x1b[1m+++ b/.env\x1b[m\n\x1b[32m+\x1b[m\x1b[32mA=«~»\x1b[m", "secret"),
        ("db:5432:app:app:«Xk9pq2Lm77Zr»", "password"),
        ("File: .pgpass\n```\ndb:*:app:app:«sword:fish»\n```", "password"),
        ("machine x login me password «Xk9pq2Lm77Zq»", "password"),
        ("File: .netrc\n```\nmachine x\n  password «swordfish»\n```", "password"),
        ("File: .env\n```\nDB_PASSWORD=«my dog, rex» # live\n```", "password"),
        ("DB_PASSWORD_PROD=«Winter2024!»", "password"),
        ("DB_PASSWORD_REPLICA=«Winter2024!»", "password"),
        ("DBPASS=«Yk9pq2Lm77Zr»", "password"),
        ("SMTP_PW=«Summer2024!»", "password"),
        ("DB_PASSWORD2=«$ecretPassw0rd»", "password"),
        ("DB_PASSWORD=\"«p@ss w0rd-99x»\"", "password"),
        ("DB_PASSWORD=\"«correct-horse battery staple»\"", "password"),
        ("spring.datasource.password=«Xk9;pq2Lm77Zr»", "password"),
        ("password: «Tr0ub4dor,xK3pq9Lm»", "password"),
        ("GMAIL_APP_PASSWORD=«qwxz hjkl mnbv rtyu»", "password"),
        ("  DB_PASSWORD: «correct horse battery»", "password"),
        ("CREATE USER app WITH PASSWORD '«Xk9pq2Lm77»';", "password"),
        ("IDENTIFIED BY '«Xk9pq2Lm77Zr»'", "password"),
        ("IDENTIFIED WITH mysql_native_password BY '«swordfish»';", "password"),
        ("define('DB_PASSWORD', '«Xk9pq2Lm77»')", "password"),
        ("os.environ.get(\"DB_PASSWORD\", \"«Xk9pq2Lm77»\")", "password"),
        ("ENV DB_PASSWORD «Xk9pq2Lm77»", "password"),
        ("process.env.DB_PASSWORD || \"«Xk9pq2Lm77Zr»\"", "password"),
        ("ds.setPassword(\"«Xk9pq2Lm77Zr»\")", "password"),
        ("mysql -u root -p«Xk9pq2Lm77Zr» app", "password"),
        ("sshpass -p '«sword fish»' ssh -p 2222 host", "password"),
        ("sshpass -p «Xk9pq2Lm77Zr» ssh host", "password"),
        ("postgres://app:«Ak9/pq2Lm77Zr»@db:5432/app", "password"),
        ("app:«Bk9pq2Lm77Zr»@tcp(db:3306)/app", "password"),
        ("https://«0f3a9c51e7b24d86a0f3a9c51e7b24d80f3a9c51»@github.com/me/x.git", "token"),
        ("https://x.example/a?sv=2022-11-02&sig=«~%2Bx%3D»&sp=r", "signature"),
        ("Cookie: theme=dark; sessionid=«0f3a9c51e7b24d86a0f3a9c51e7b24d8»; lang=en", "cookie"),
    ];
    for (case, kind) in cases {
        let case = case.replace('~', RANDOM);
        let (before, after) = (case.split('«').next().unwrap(), case.split('»').nth(1).unwrap());
        assert_eq!(mask(&case.replace(['«', '»'], "")), format!("{before}[masked:{kind}:t-1]{after}"));
    }
}

#[test]
fn ordinary_code_and_talk_about_secrets_pass_unchanged() {
    let cases = [
        r#"password = request.form["password"]"#,
        r#"SECRET_KEY=os.environ["SECRET_KEY"]"#,
        "token = read_token(); password: $DB_PASSWORD; max_tokens: 100000",
        "The token is expired, and the password is required.",
        "connect(user=user, password=password2, token=self.oauth2_token)",
        "password = password1\nsecret = base64Secret\n",
        "struct Login { password: String, token: Option<Token>, secret: [u8; 32] }",
        "  password: string\n  apiKey: config.apiKey\n",
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}\nTOKEN=$(cat token)\nPASSWORD=\nNEXT=1",
        "API_KEY=your-key-here\nAPI_KEY=<key>\nTOKEN=xxxxxxxxxxxxxxxx",
        r#"ACCESS_TOKEN = "access_token"; token = "identifier"; password: 'Enter your password'"#,
        r#"print("password: " + password + "!")"#,
        r#""js-tokens": "^4.0.0", "jsonwebtoken": "9.0.2", "@octokit/auth-token": "^4.0.0-beta.1""#,
        r#""integrity": "sha512-~+~/AIza~==""#,
        r#"checksum = "0f3a9c51e7b24d86a0f3a9c51e7b24d80f3a9c51e7b24d86a0f3a9c51e7b24d8""#,
        r#"public_key = "~"; cache_key = "~"; key: "~"; token_id = "~""#,
        "sk-learn-model-selection-guide, npm_package_version, task-management-and-planning",
        "http://localhost:8080/a@b postgres://user:password@host postgres://app:${PASSWORD}@db",
        r#"if line == "-----BEGIN PRIVATE KEY-----" { return parsePrivateKeyFromPemFile(rest) }"#,
        r#"<input type="password" value="typed"> if (token === node$1) { this.#secret = this.#secret2 }"#,
        "const packageIdKey = packageIdToString(id);",
        "def load(private_key: ed25519.Ed25519PrivateKey) -> None: ['NSHTTPCookie', 'NSHTTPURLResponse']",
        "docker run -u 1000:1000 image",
        "def f(self, private_key: Ed25519PrivateKey): pass",
        "pub secret: Ed25519Secret,",
        "token: OAuth2Token",
        "q4w*@3p1Pw:5p/Ou!5p2JvG",
        "isPw ? \"password\" : \"username\"",
        "--- PASS: TestOAuth2Login/valid_v2 (0.00s)",
        "PASS: test_utf8_decode",
        "\"password\": \"Mot de passe\", \"newPassword\": \"Nouveau mot de passe\"",
        "existingSecret: \"postgres-creds\"",
        "PGPASSWORD=$dbPass psql\nPASSWORD_HASHER=PBKDF2Hasher\nGIT_ASKPASS=/usr/bin/helper",
        "mysql -u root -p app\ndocker run --name mysql -p3306:3306 x\nsshpass -e ssh -p 2222 host",
        "fields = (\"password1\", \"password2\"); getSecret(\"db-creds-v2\"); identified by its name",
        "https://x.example:8443/@scope/a ssh://git@x.example/a Cookie: theme=dark; lang=en",
    ];
    for case in cases.map(|case| case.replace('~', RANDOM)) {
        assert_eq!(mask(&case), case);
    }
}

#[test]
fn a_colour_inside_a_secret_is_masked_with_it_and_put_back() {
    let (mut masks, text) = (Masks::new("t"), format!("\x1b[31mghp_\x1b[m\x1b[K{RANDOM} ghp_{RANDOM}"));
    let (masked, _) = apply(&mut masks, &text);
    assert_eq!(masked, "\x1b[31m[masked:github-token:t-2] [masked:github-token:t-1]");
    assert_eq!(masks.restore(&masked), text);
}

#[test]
fn a_private_key_keeps_its_lines_however_it_is_quoted() {
    let lines = [
        "-----BEGIN EC PRIVATE KEY-----",
        RANDOM,
        &format!("+A{RANDOM}"),
        "Ag==",
        "-----END EC PRIVATE KEY-----",
    ];
    let masked = [
        lines[0],
        "[masked:private-key:t-1]",
        "[masked:private-key:t-2]",
        "[masked:private-key:t-3]",
        lines[4],
    ];
    for (start, between) in [
        ("", "\n"),
        ("", "\r\n"),
        ("+", "\n+"),
        ("-", "\n-"),
        ("\"", "\\n"),
        ("7 | ", "\n8 | "),
        ("", " "),
        ("\"", "\\n\" +\n  \""),
    ] {
        let (text, said) =
            apply(&mut Masks::new("t"), &format!("{start}{}\nAfterwards", lines.join(between)));
        assert_eq!(text, format!("{start}{}\nAfterwards", masked.join(between)));
        assert_eq!(said, ["masked 1 likely secret in the prompt: private-key"]);
    }
    assert_eq!(
        mask(&format!("{}\n{RANDOM}\nand so on, then", lines[0])),
        format!("{}\n{}\nand so on, then", lines[0], masked[1])
    );
}

#[test]
fn a_secret_keeps_its_mask_and_is_masked_where_nothing_else_gives_it_away() {
    let mut masks = Masks::new("t");
    let (text, _) =
        apply(&mut masks, "try hunter22\nA_PASSWORD=hunter22\nB_PASSWORD=postgres\nimage: postgres");
    assert_eq!(
        text,
        "try [masked:password:t-1]\nA_PASSWORD=[masked:password:t-1]\nB_PASSWORD=[masked:password:t-2]\nimage: postgres"
    );
    let mut stored: Masks = serde_json::from_value(serde_json::json!(masks)).unwrap();
    assert_eq!(apply(&mut stored, "login(hunter22) hunter222").0, "login([masked:password:t-1]) hunter222");
    assert_eq!(
        stored.restore(r"[masked:password:t-2] \[masked:password:t-1\] [masked:password:other-1]"),
        "postgres hunter22 [masked:password:other-1]"
    );
}

#[test]
fn the_person_is_told_how_many_were_masked_and_where() {
    let text = format!(
        "Why ghp_{RANDOM}?\n\nFile: a.py\n```\n## no heading\npassword = 'hunter22'\n\ntoken = 'a1b2c3d4e5'\n```\n\n\
        --- /dev/null\n+++ b/.env\n@@ -0,0 +1 @@\n+A={RANDOM}x\n\n## History\n\npassword: hunter23"
    );
    assert_eq!(
        apply(&mut Masks::new("t"), &text).1,
        [
            "masked 1 likely secret in the prompt: github-token",
            "masked 2 likely secrets in `a.py`: password (line 2), token (line 4)",
            "masked 1 likely secret in the diff of `.env`: secret",
            "masked 1 likely secret in the prompt, under `History`: password",
        ]
    );
}

#[test]
fn this_repository_passes_unchanged_but_for_its_tests_of_masking() {
    const PLANTED: [&str; 3] = [
        "host/src/input/secrets/tests.rs",
        "tests/e2e/secrets.test.js",
        "tests/fuzz/seeds/secrets/kinds.txt",
    ];
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let (mut read, mut said) = (0, Vec::new());
    for entry in ignore::WalkBuilder::new(root).require_git(false).build().flatten() {
        let path = entry.path().strip_prefix(root).unwrap();
        if let Ok(text) = std::fs::read_to_string(entry.path())
            && !PLANTED.iter().any(|planted| path == Path::new(planted))
        {
            read += 1;
            said.extend(describe(&Masks::new("t").apply(&[Unmasked { text: &text, file: path.to_str() }])));
        }
    }
    assert!(read > 100);
    assert_eq!(said, [""; 0]);
}

const PIECES: &str = r#"(password|API_KEY|token|Bearer |密码|ghp_|sk-|://a:|@|-----BEGIN PRIVATE KEY-----|-----|File: \.env\n```\n|```|--- a\n\+\+\+ b/\.env\n|## |value|\x1b\[32m|\x1b|cookie: |&sig=|mysql -p|@tcp\(|:5432:|ENV |IDENTIFIED BY |File: \.netrc\n```\n|File: \.pgpass\n```\n|[=:"'`\\<>,;(){} \n\r+-]|[a-zA-Z0-9]{1,24}|[é字😀：]){0,40}"#;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Default::default() })]

    #[test]
    fn masking_keeps_the_lines_and_can_be_undone(text in PIECES) {
        let mut masks = Masks::new("t");
        let (masked, _) = apply(&mut masks, &text);
        prop_assert_eq!(masked.lines().count(), text.lines().count());
        prop_assert_eq!(masks.restore(&masked), text);
    }
}
