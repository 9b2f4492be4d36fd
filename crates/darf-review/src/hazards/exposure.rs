//! Lines of code and settings that show secrets or widen what is published once they run.

use darf_effects::{entries, secrets};

use super::words::{listed, occurrences, squeezed};

/// Calls whose arguments end up in a log or an answer.
const OUTPUTS: &str = "print( println( printf( console.log( console.error( console.info( \
    console.debug( .info( .debug( .warning( .warn( .json( .send( jsonify(";
const ENVIRONMENT: &str = "(os.environ) (process.env) ,process.env) ,os.environ) (os.environ())";
const SECRET_VALUES: &str = "password passwd secret api_key apikey access_token accesstoken \
    secret_key secretkey client_secret private_key privatekey authorization";
/// Variables that bundlers copy into what browsers get.
const BUNDLED: &str = "NEXT_PUBLIC_* VITE_* REACT_APP_* EXPO_PUBLIC_* NUXT_PUBLIC_*";

/// Whether a line prints credentials, ships them, or opens storage to everyone.
pub(super) fn exposes(line: &str) -> bool {
    let line = line.trim_start().trim_start_matches("- ").trim_start_matches("run: ");
    match line.split(' ').next() {
        Some("echo" | "printf") => echoes_secret(line),
        Some("env" | "printenv") => {
            listed("env printenv env|sort printenv|sort env>public/* env>dist/*", &squeezed(line))
        }
        Some("aws" | "gsutil") => listed("*public-read* *allUsers*", line),
        Some("ENV") => names(line).any(secrets::is_secret_name) && line.contains('$'),
        Some("#" | "//" | "*") => false,
        _ => logs_secret(line) || bundles_secret(line) || serves_dotfiles(line),
    }
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|name| !name.is_empty())
}

fn echoes_secret(line: &str) -> bool {
    let variables = line.split('$').skip(1).map(|rest| rest.trim_start_matches('{'));
    let mut variables = variables.filter_map(|rest| {
        rest.split(|c: char| !c.is_ascii_alphanumeric() && !"_:".contains(c)).next()
    });
    // Encoding a value on its way to the log only defeats the masking.
    !line.trim_end().trim_end_matches("| base64").contains(['|', '>', '\\'])
        && variables.any(|name| !name.contains(':') && secrets::is_secret_name(name))
}

fn logs_secret(line: &str) -> bool {
    let calls = line.match_indices('(').filter_map(|(bracket, _)| line.get(..=bracket));
    // The end of a name is enough to pass over most calls.
    let may_print =
        |call: &&str| OUTPUTS.contains(call.get(call.len().saturating_sub(4)..).unwrap_or("("));
    if !calls.filter(may_print).any(|call| entries(OUTPUTS).any(|output| call.ends_with(output))) {
        return false;
    }
    let is_log = !listed("*.json(* *.send(* *jsonify(*", line);
    // Outside quotes a name is a value, and inside them only in braces.
    let parts =
        line.split(['"', '\'', '`']).enumerate().flat_map(|(index, part)| match index % 2 {
            0 => vec![part],
            _ => part.split('{').skip(1).filter_map(|rest| rest.split('}').next()).collect(),
        });
    let mut values = parts.flat_map(|part| part.split([',', '+']));
    let is_secret = |value: &str| {
        let last = names(value).last().unwrap_or_default();
        listed(SECRET_VALUES, &last.to_ascii_lowercase())
            && !listed("*len(* *bool(* *!* *mask* *hash* *redact*", value)
    };
    occurrences(ENVIRONMENT, &squeezed(line)) > 0 || (is_log && values.any(is_secret))
}

/// Whether a server hands out the project's own folder with its hidden files, `.env` among them.
fn serves_dotfiles(line: &str) -> bool {
    line.contains("dotfiles") && {
        let code = squeezed(line);
        code.contains("dotfiles:allow") && listed("*(.,* *(./,* *(__dirname,* *cwd(),*", &code)
    }
}

fn bundles_secret(line: &str) -> bool {
    let is_private = |name: &str| listed("*SECRET* *PRIVATE* *PASSWORD* *SERVICE_ROLE*", name);
    (line.contains("envPrefix") && listed("envprefix: envprefix:,", &squeezed(line)))
        || (line.contains("process.env") && squeezed(line).contains("process.env:process.env"))
        || (line.contains('_')
            && names(line).any(|name| listed(BUNDLED, name))
            && names(line).any(is_private))
}
