#include "fcgi/access/identity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/text.h"
#include "fcgi/http/reply.h"
#include "sql/access/sessions.h"
#include "sql/access/tokens.h"

/* The longest cookie life that browsers allow. The session itself expires sooner, on the server. */
enum { COOKIE_LIFE_S = 400 * 24 * 3600 };

static const char BEARER[] = "Bearer ";

/* Browsers share cookies between the ports of one host. With the port in the cookie's name, two
 * servers on one host do not sign each other out. */
static char *cookie_prefix(const struct request *request)
{
    return text_format("bandada-%.5s=", request_variable(request, "SERVER_PORT"));
}

struct secret identity_cookie(const struct request *request)
{
    char *prefix = cookie_prefix(request);
    const char *found = strstr(request_variable(request, "HTTP_COOKIE"), prefix);
    struct secret key = { "" };

    if (found) {
        text_copy(key.text, sizeof key.text, found + strlen(prefix));
    }
    free(prefix);
    return key;
}

void identity_set_cookie(struct request *request, const char *key)
{
    char *prefix = cookie_prefix(request);
    bool is_secure =
        *request_variable(request, "HTTPS") ||
        strncmp(request_variable(request, "HTTP_ORIGIN"), "https:", strlen("https:")) == 0;

    reply_add_headers(request,
                      "Set-Cookie: %s%s; Path=%s/; Max-Age=%d; HttpOnly; SameSite=Strict%s\r\n",
                      prefix, key, request_variable(request, "SCRIPT_NAME"),
                      *key ? COOKIE_LIFE_S : 0, is_secure ? "; Secure" : "");
    free(prefix);
}

/* The user's groups are separated by "," or "|". A space does not separate them, because a group's
 * name may contain one: "not admins" must not match "admins". */
static bool is_in_any_group(const char *groups, const char *wanted)
{
    char *copy = text_format("%s", groups);
    char *rest = copy;
    bool found = text_is_item("*", wanted, ", ");

    for (char *group; !found && (group = strsep(&rest, ",|"));) {
        found = text_is_item(group + strspn(group, " "), wanted, ", ");
    }
    free(copy);
    return found;
}

static void identify_nginx_user(struct request *request)
{
    const struct settings *settings = request->worker->settings;
    const char *const granted[] = { [ROLE_VIEWER] = settings->viewer_groups,
                                    [ROLE_OPERATOR] = settings->operator_groups,
                                    [ROLE_ADMIN] = settings->admin_groups };
    struct caller *caller = &request->caller;

    *caller = (struct caller){ ROLE_ADMIN, .kind = "nginx" };
    text_copy(caller->name, sizeof caller->name, request_variable(request, "BANDADA_USER"));
    while (caller->role > ROLE_ANYBODY &&
           !is_in_any_group(request_variable(request, "BANDADA_GROUPS"), granted[caller->role])) {
        caller->role--;
    }
}

struct credential {
    const char *secret;
    bool is_token; /* otherwise the key of a session */
    struct caller *caller;
};

static bool look_up(struct db *fleet, void *context, struct error *err)
{
    const struct credential *credential = context;
    struct caller caller = { 0 };
    bool ok = credential->is_token ? tokens_identify(fleet, credential->secret, &caller, err)
                                   : sessions_identify(fleet, credential->secret, &caller, err);

    if (ok && !caller.kind) {
        return FAIL(err, ERROR_UNIDENTIFIED, "bad_token",
                    "the token is wrong, or has been revoked");
    }
    if (ok) {
        *credential->caller = caller;
    }
    return ok;
}

static bool find_token(struct request *request, const char *token, struct error *err)
{
    struct credential credential = { token + strspn(token, " "), true, &request->caller };

    return worker_read_fleet_at_once(request->worker, look_up, &credential, err);
}

/* With an unknown or expired key, the caller is anonymous. */
static bool find_session(struct request *request, struct error *err)
{
    const struct secret key = identity_cookie(request);
    struct credential credential = { key.text, false, &request->caller };

    return !*key.text || worker_read_fleet_at_once(request->worker, look_up, &credential, err) ||
           err->kind == ERROR_UNIDENTIFIED;
}

bool identity_find(struct request *request, struct error *err)
{
    const struct settings *settings = request->worker->settings;
    const char *authorization = request_variable(request, "HTTP_AUTHORIZATION");
    bool has_token = strncasecmp(authorization, BEARER, strlen(BEARER)) == 0;

    if (settings->no_auth) {
        request->caller = (struct caller){ ROLE_ADMIN, .kind = "local" };
        return true;
    }
    if (has_token) {
        return find_token(request, authorization + strlen(BEARER), err);
    }
    /* A browser sends cookies without being asked, so they do not prove that the user wants another
     * site's page to act. Such a page needs a token. */
    if (request->is_cross_origin) {
        return true;
    }
    if (settings->nginx_users && *request_variable(request, "BANDADA_USER")) {
        identify_nginx_user(request);
        return true;
    }
    return find_session(request, err);
}

bool identity_check_again(struct request *request, struct error *err)
{
    const struct caller first = request->caller;

    identity_clear(request);
    bool is_allowed = identity_find(request, err) && identity_check_role(request, err);
    request->caller = first; /* for the audit log */
    return is_allowed || (err->kind != ERROR_UNIDENTIFIED && err->kind != ERROR_FORBIDDEN);
}

bool identity_open_session(struct request *request, const struct user *user, struct error *err)
{
    struct secret key;

    if (!sessions_open(request->worker->fleet, user, &key, err)) {
        return false;
    }
    identity_set_cookie(request, key.text);
    return sessions_identify(request->worker->fleet, key.text, &request->caller, err);
}

void identity_clear(struct request *request)
{
    request->caller = (struct caller){ 0 };
}

void identity_mark_sign_in_attempt(struct request *request)
{
    request->caller = (struct caller){ ROLE_ANYBODY, .kind = "stranger" };
}

bool identity_check_role(const struct request *request, struct error *err)
{
    const struct route *route = request->route;

    if (request->caller.role >= route->role ||
        (route->is_public_read && request->worker->settings->public_read)) {
        return true;
    }
    if (!request->caller.kind) {
        return FAIL(err, ERROR_UNIDENTIFIED, "sign_in_needed",
                    "sign in, or send a token as Authorization: Bearer");
    }
    return FAIL(err, ERROR_FORBIDDEN, "role_needed", "this needs the role %s",
                role_name(route->role));
}
