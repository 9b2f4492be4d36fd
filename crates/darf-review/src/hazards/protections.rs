//! Edits that take a protection out of the project's code or settings.

use darf_effects::entries;

use super::edits::Edit;
use super::words::{listed, occurrences};

// The marks are matched against text in lower case without blanks or quotes.
const SWITCHED_OFF: &str = ",verify=false .verify=false \nverify=false \
    rejectunauthorized:false insecureskipverify:true \
    danger_accept_invalid_certs(true _create_unverified_context ssl.cert_none verify_none \
    node_tls_reject_unauthorized=0 strict-ssl=false sslverify=false stricthostkeycheckingno \
    @csrf_exempt csrf_enabled=false csrf().disable csrf.disable verify_signature:false \
    skip_forgery_protection ssl_verifypeer,false ssl_verifypeer,0 noophostnameverifier \
    skip_before_action:auth skip_before_action:verify_auth anyrequest().permitall algorithms:[none \
    algorithms=[none ignoreexpiration:true verify_exp:false write:iftrue disablerowlevelsecurity \
    block_public_acls=false block_public_policy=false restrict_public_buckets=false \
    auth_basicoff origin:*,credentials:true origin:true,credentials:true \
    allowed_hosts=[*] permissions.allowany] nodeintegration:true \n-/:/ \
    nsallowsarbitraryloads</key>\n<true nsallowsarbitraryloads</key><true usescleartexttraffic=true \
    servercertificatecustomvalidationcallback= badcertificatecallback= curlopt_ssl_verifypeer=>false";

/// Checks that stand before a route or a whole application.
const GUARDS: &str = "csrfviewmiddleware securitymiddleware authenticationmiddleware \
    xframeoptionsmiddleware verifycsrftoken protect_from_forgery csrfprotect csrf( csurf( helmet( \
    ratelimit( login_required permission_required jwt_required admin_required \
    staff_member_required requireauth requireadmin requirerole requirelogin ensureauth \
    ensureloggedin authmiddleware [isauthenticated ,isauthenticated, isadminuser :authenticate_ \
    passport.authenticate( ,authenticate, @preauthorize [authorize ,authorize( authorize! \
    @secured @rolesallowed @useguards .authenticated() .hasrole( depends(get_current_ \
    depends(require_ middleware(auth jwt.verify( verifytoken verify_token verifysignature \
    verify_signature constructevent( construct_event( compare_digest( timingsafeequal( \
    dompurify.sanitize( abort(401 abort(403 status(401 status(403 status_code=401 status_code=403 \
    raisepermissiondenied raiseforbidden forbiddenexception unauthorizedexception statusforbidden \
    statusunauthorized check_password( bcrypt.compare( has_perm( check_permission( haspermission( \
    :require_auth useauthorization( useauthentication( #[isgranted denyaccessunlessgranted( \
    ->authorize( gate::authorize(";

/// Settings that protect while they are true.
const SWITCHES: &str = "deletion_protection prevent_destroy cookie_secure cookie_httponly httponly secure \
    ssl_redirect force_ssl contextisolation websecurity autoescape encrypted runasnonroot mfa_required \
    require_auth auth_required auth_enabled verify_email verify_ssl ssl_verify verify_jwt";

/// An edit of more lines than this is taken to rearrange code, and not to cut one check out.
const SMALL_EDIT: usize = 8;

pub(super) fn is_removed_by(edit: &Edit) -> bool {
    edit.grows(SWITCHED_OFF)
        || (edit.shrinks("sslmode=verify sslmode=require") && edit.grows("sslmode=disable"))
        || entries(SWITCHES).any(|name| is_flipped(edit, name))
        || (edit.changed_lines() <= SMALL_EDIT && drops_guard(edit))
}

fn is_flipped(edit: &Edit, name: &str) -> bool {
    let set_to = |value| format!("{name}={value} {name}:{value}");
    edit.tight_old.contains(name) && edit.shrinks(&set_to("true")) && edit.grows(&set_to("false"))
}

fn drops_guard(edit: &Edit) -> bool {
    occurrences(GUARDS, &edit.tight_old) > 0 && guards(&edit.tight_new) < guards(&edit.tight_old)
}

/// How many lines apply a guard. Importing or defining one applies nothing.
fn guards(code: &str) -> usize {
    let declares = "import* from* use* using* def* function* func* export* *=require(*";
    code.lines().filter(|line| occurrences(GUARDS, line) > 0 && !listed(declares, line)).count()
}
