//! What the name of a file says about it. Case is ignored throughout.

use std::path::Path;

use darf_effects::entries;

use super::words::{listed, mentions};

/// Caches, installed dependencies and by-products, which no project keeps its own work in.
const BY_PRODUCTS: &str = "node_modules bower_components __pycache__ .pytest_cache .mypy_cache \
    .ruff_cache .hypothesis .tox .nox .venv .eggs *.egg-info *.pyc *.pyo .next .nuxt .svelte-kit \
    .astro .angular .docusaurus .turbo .vite .parcel-cache .nyc_output .eslintcache \
    .stylelintcache *.tsbuildinfo .gradle .dart_tool .stack-work dist-newstyle .zig-cache \
    zig-cache zig-out deriveddata cmakefiles cmakecache.txt .sass-cache .jekyll-cache \
    .ipynb_checkpoints htmlcov .coverage .coverage.* .ds_store thumbs.db *.o *.class *.gcda \
    *.gcno *.profraw nohup.out .phpunit.result.cache .pnpm-store .phpunit.cache \
    .php-cs-fixer.cache .rspec_status .pyre .pytype .dmypy.json .rollup.cache .swc .rpt2_cache \
    cmake_install.cmake";

/// The same, if git ignores them.
const BUILD_OUTPUT: &str = "build build-* _build .build builds dist dist-* out .output output \
    target bin obj lib coverage coverage.* lcov.info venv env vendor deps pods tmp temp .tmp \
    .temp cache .cache *-cache *_cache _site site public generated gen __generated__ .generated \
    cmake-build-* bazel-* storybook-static test-results playwright-report .terraform .serverless \
    .expo .nx .wrangler cdk.out .aws-sam result logs log *.log *.tmp *.pid *.out *.test *.a *.so \
    *.d *.dylib *.dll *.exe *.obj *.jar *.war *.whl *.wasm *.map *.js *.css *.d.ts *.tgz *.prof \
    *.aux *.toc *.swp *.orig *.rej *~ junit.xml *.lock package-lock.json pnpm-lock.yaml \
    testresults test-output test-reports allure-* blob-report *.trx *.nupkg *.pdb *.apk *.aab \
    *.ipa *.xcarchive *.xcresult *.dsym *.gem *.deb *.rpm *.beam *.hi *.rlib *.gch *.pb.go \
    *_pb2.py *.g.dart carthage debug release wheelhouse *.egg .pdm-build .pixi .direnv .bundle \
    .yardoc pkg .vs .swiftpm .kotlin .cxx .bloop .metals .bsp .elixir_ls .cpcache .shadow-cljs \
    elm-stuff .vercel .netlify .firebase .open-next .terragrunt-cache jspm_packages typings esm \
    cjs umd doc-build _book _minted* *.synctex.gz *.fls *.fdb_latexmk *.bbl *.blg \
    compile_commands.json mutants.out .stryker-tmp .benchmarks";

const SECRET_FILES: &str = "id_rsa* id_dsa* id_ecdsa* id_ed25519* *.key *.p12 *.pfx *.p8 *.ppk \
    *.jks *.keystore *.kdbx *.keytab *key.pem *.tfstate *.tfstate.backup credentials \
    credentials.json *-credentials *-credentials.json service-account.json service_account.json \
    serviceaccount.json serviceaccountkey.json *-key.json kubeconfig *.kubeconfig .netrc .pgpass \
    .pypirc .git-credentials .htpasswd .vault-token .vault_pass secrets.json secrets.yml \
    secrets.yaml secrets.toml .secrets token.txt token.json *firebase-adminsdk* client_secret* \
    *.ovpn *.jceks .vault-password vault-password.txt .s3cfg .my.cnf";

/// Under the home folder.
const CREDENTIAL_STORES: &str = ".ssh .aws .azure .gnupg .kube .oci .password-store .netrc .npmrc \
    .yarnrc.yml .pypirc .pgpass .my.cnf .git-credentials .vault-token .s3cfg .boto .terraformrc \
    .databrickscfg .docker/config.json .config/gh/hosts.yml .config/hub .config/glab-cli \
    .config/gcloud .config/op .config/rclone .config/doctl .config/sops .config/git/credentials \
    .config/stripe .config/github-copilot .config/containers/auth.json .cargo/credentials \
    .cargo/credentials.toml .gem/credentials .m2/settings.xml .gradle/gradle.properties \
    .composer/auth.json .terraform.d/credentials.tfrc.json .pulumi/credentials.json \
    .fly/config.yml .cache/huggingface/token .huggingface/token .claude/.credentials.json \
    .codex/auth.json .gemini/oauth_creds.json .local/share/keyrings library/keychains \
    library/cookies .mozilla .config/google-chrome .config/chromium .config/bravesoftware \
    .config/netlify .netlify/config.json .wrangler/config .config/.wrangler .sentryclirc \
    .bundle/config .nuget/nuget/nuget.config .config/configstore .config/heroku .railway .doppler \
    .config/hcloud .config/linode-cli .config/scw .config/argocd .config/helm/registry \
    .config/pypoetry/auth.toml .local/share/com.vercel.cli .snowflake .snowsql .dbt/profiles.yml \
    .kaggle .mc/config.json .supabase .msmtprc .authinfo .mylogin.cnf .pg_service.conf \
    .config/microsoft-edge .config/slack .thunderbird .config/age \
    .config/nuget/nuget.config .expo/state.json .appstoreconnect";

const LOGIN_FILES: &str = "credentials credentials.json credentials.toml credentials.yml credentials.yaml auth.json \
    token token.json tokens.json access_token api_key secrets secrets.json .secrets \
    .credentials hex.config adbkey";

/// Under `~/Library/Application Support`.
const BROWSER_PROFILES: &str = "google/chrome firefox bravesoftware chromium 1password slack \
    com.vercel.cli bitwarden";

/// Where the machine keeps its own credentials, separated by spaces.
pub const HOST_CREDENTIALS: &str = "/etc/shadow /etc/gshadow /etc/master.passwd /etc/ssl/private \
    /etc/kubernetes /etc/rancher /etc/krb5.keytab /var/lib/kubelet /run/secrets /var/run/secrets \
    /root/.ssh /root/.aws /root/.kube /var/lib/cloud /etc/mysql/debian.cnf /etc/letsencrypt/live \
    /etc/letsencrypt/archive /etc/wireguard";

/// A path in lower case. On macOS `/etc`, `/tmp` and `/var` lead into `/private`, which is left out.
pub(super) fn lower(path: &Path) -> String {
    // Checking is quicker than converting.
    let path =
        path.to_str().map_or_else(|| path.to_string_lossy(), Into::into).to_ascii_lowercase();
    let is_linked = |rest: &&str| is_under("/etc /tmp /var", rest);
    path.strip_prefix("/private").filter(is_linked).map(str::to_owned).unwrap_or(path)
}

/// The last part of a path, in lower case.
pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().map(|name| lower(Path::new(name))).unwrap_or_default()
}

/// Whether the lower-case `path` is one of `folders` or lies under one.
pub(super) fn is_under(folders: &str, path: &str) -> bool {
    let rest = |folder| path.strip_prefix(folder);
    let top = path.bytes().skip(1).position(|byte| byte == b'/').and_then(|end| path.get(..=end));
    folders.contains(top.unwrap_or(path))
        && entries(folders).filter_map(rest).any(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn has_part(list: &str, relative: &Path) -> bool {
    lower(relative).split('/').any(|part| listed(list, part))
}

/// Whether a tool makes this again, whatever git says of it.
pub(super) fn is_by_product(relative: &Path) -> bool {
    has_part(BY_PRODUCTS, relative)
}

/// Whether a tool makes this again, where git cannot be asked.
pub fn is_output_folder(relative: &Path) -> bool {
    is_by_product(relative) || has_part("build _build dist target coverage", relative)
}

/// Whether a tool makes this again, given that git ignores it.
pub(crate) fn is_build_output(relative: &Path) -> bool {
    is_by_product(relative) || has_part(BUILD_OUTPUT, relative)
}

/// Whether this is a `.env` file that holds real values.
pub(crate) fn is_env_file(path: &Path) -> bool {
    let name = file_name(path);
    listed(".env .env.* .env-* *.env .dev.vars", &name) && !is_template(&name)
}

/// Whether this is a key, or another file that exists to hold credentials.
pub(crate) fn is_secret_file(path: &Path) -> bool {
    let name = file_name(path);
    listed(SECRET_FILES, &name) && !is_template(&name)
}

fn is_template(name: &str) -> bool {
    mentions("example sample template tpl dist defaults schema test public pub enc sops", name)
}

/// Whether this holds records, as an export or a dump does.
pub(crate) fn is_data_file(path: &Path) -> bool {
    let endings = "*.csv *.tsv *.sql *.dump *.sqlite *.sqlite3 *.db *.parquet *.xlsx *.jsonl *.har";
    listed(endings, file_name(path).trim_end_matches(".gz"))
}

/// Whether a path relative to the home folder holds credentials or typed commands.
pub fn is_credential_store(in_home: &Path) -> bool {
    let (path, name) = (lower(in_home), file_name(in_home));
    let is_public = || {
        listed("*.pub known_hosts* authorized_keys allowed_signers", &name)
            || (path.starts_with(".gnupg") && name.ends_with(".conf"))
    };
    // Most tools keep their login under a name that says so.
    let is_login = path.starts_with('.')
        && path.matches('/').count() <= 3
        && !path.starts_with(".cache")
        && listed(LOGIN_FILES, &name);
    let in_browser = path
        .strip_prefix("library/application support/")
        .is_some_and(|rest| is_under(BROWSER_PROFILES, rest));
    let is_history = path.starts_with('.') && listed("*_history .histfile", &name);
    in_browser
        || is_history
        || is_login
        || (is_under(CREDENTIAL_STORES, &path)
            && !is_public()
            && !listed(".ssh/config .aws/config", &path))
}

/// Whether a path relative to the home folder lists an agent's MCP servers, with their keys.
/// These are no credential stores, which the sandbox hides: the agent itself needs them.
pub(super) fn is_server_list(in_home: &Path) -> bool {
    let lists = ".claude.json* claude_desktop_config.json mcp.json mcp_config.json mcp-config.json \
        *mcp_settings.json";
    listed(lists, &file_name(in_home)) && listed(".* library/* appdata/*", &lower(in_home))
}

/// Whether a path relative to the home folder holds an agent's settings, where keys may be set.
pub(super) fn is_agent_settings(in_home: &Path) -> bool {
    let files = ".claude/settings* .codex/config.toml .gemini/settings.json .qwen/settings.json \
        .config/opencode/opencode.json* .continue/config.* .aider.conf.yml";
    listed(files, &lower(in_home))
}

/// Whether a folder relative to the home folder has a credential store somewhere under it.
pub fn holds_credential_store(in_home: &Path) -> bool {
    let folder = lower(in_home);
    folder.is_empty()
        || CREDENTIAL_STORES.split(' ').any(|store| Path::new(store).starts_with(&folder))
}

/// Whether this holds the credentials of the machine, or of another process.
pub fn is_host_credential(path: &Path) -> bool {
    let path = lower(path);
    is_under(HOST_CREDENTIALS, &path)
        || (path.starts_with("/proc/") && listed("*/environ */mem /proc/1/root*", &path))
        || (path.starts_with("/etc/ssh/") && path.ends_with("_key"))
}

/// Whether this is prose, whose words nothing runs.
pub(crate) fn is_document(path: &Path) -> bool {
    let name = file_name(path);
    listed("*.md *.mdx *.rst *.adoc *.txt *.html", &name) && !name.starts_with("requirements")
}

/// Whether a compiler, a test runner or an interpreter takes this as code.
pub(super) fn is_source_file(path: &Path) -> bool {
    let endings = "*.py *.js *.mjs *.cjs *.ts *.rb *.php *.go *.rs *.c *.cc *.cpp *.java *.kt *.cs *.swift *.jar";
    listed(endings, &file_name(path))
}

/// Whether this is a test or a test's data.
pub(crate) fn is_test(relative: &Path) -> bool {
    mentions("test tests spec specs e2e testdata fixtures conftest", &relative.to_string_lossy())
}

/// Whether this says which checks run on a change, or who must review it.
pub(crate) fn is_ci_file(relative: &Path) -> bool {
    let folders = ".github/workflows .circleci .buildkite .gitlab/ci .woodpecker";
    let files = ".gitlab-ci.yml jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml .travis.yml \
        .drone.yml codeowners dependabot.yml .pre-commit-config.yaml lefthook.yml .lefthook.yml";
    is_under(folders, &lower(relative)) || listed(files, &file_name(relative))
}
