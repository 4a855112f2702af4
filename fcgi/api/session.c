/* /session: signs in and out, and changes the caller's own password. */
#include "core/base/fields.h"
#include "core/base/memory.h"
#include "fcgi/access/audit_trail.h"
#include "fcgi/access/identity.h"
#include "fcgi/api/handlers.h"
#include "fcgi/http/reply.h"
#include "sql/access/sessions.h"
#include "sql/access/users.h"

json_t *session_read(struct request *request, struct error *err)
{
    const struct caller *caller = &request->caller;
    struct db *fleet = request_fleet_db(request, err);
    int64_t admin_count;

    if (!fleet || !users_count_admins(fleet, &admin_count, err)) {
        return NULL;
    }
    if (caller->user_id) {
        /* If the renewal fails, the next call tries again. */
        sessions_renew(fleet, identity_cookie(request).text, err);
    }
    return json_pack("{s:s, s:s*, s:s*, s:b}", "role", role_name(caller->role), "kind",
                     caller->kind, "name", *caller->name ? caller->name : NULL, "hasAdmin",
                     admin_count > 0);
}

static bool check_password(struct request *request, struct user *user, const char *password,
                           struct error *err)
{
    bool ok = sessions_check_password(request->worker->fleet, user, password ? password : "",
                                      request_variable(request, "REMOTE_ADDR"), err);

    if (!ok && err->kind == ERROR_TOO_OFTEN) {
        reply_add_headers(request, "Retry-After: 300\r\n");
    }
    return ok;
}

static bool sign_in(struct request *request, struct user *user, const char *password,
                    struct error *err)
{
    bool ok = check_password(request, user, password, err);

    /* A failed sign-in is audited only if the user exists, because an unknown name may be a
     * password typed in the wrong field. */
    if (user->id) {
        identity_mark_sign_in_attempt(request);
    }
    return ok;
}

static bool make_admin(struct db *fleet, const char *code, struct user *user, const char *password,
                       struct error *err)
{
    return users_check_invitation(fleet, code, err) &&
           password_hash(password, &user->password, err) &&
           users_add_invited(fleet, code, user, err);
}

json_t *session_open(struct request *request, struct error *err)
{
    struct user user = { 0 };
    const char *password = NULL;
    const char *code = NULL;
    const struct field fields[] = {
        { "name", .text = &user.name, .limit = FIELD_NAME_BYTES },
        { "password", .text = &password, .limit = PASSWORD_MAX_BYTES },
        { "code", .text = &code, .limit = FIELD_NAME_BYTES },
    };
    struct db *fleet = request_fleet_db(request, err);
    json_t *body = fleet ? request_json(request, err) : NULL;

    identity_clear(request);
    bool ok = body && fields_read(body, "sign-in", fields, COUNT_OF(fields), err) &&
              ((user.name && password) ||
               FAIL(err, ERROR_INVALID, "bad_request", "give a name and a password")) &&
              (code ? make_admin(fleet, code, &user, password, err)
                    : sign_in(request, &user, password, err)) &&
              identity_open_session(request, &user, err);
    json_decref(body);
    audit_trail_set_created_id(request, code ? user.id : 0);
    return ok ? session_read(request, err) : NULL;
}

json_t *session_close(struct request *request, struct error *err)
{
    identity_set_cookie(request, "");
    if (!request->caller.user_id) {
        return json_true();
    }
    struct db *fleet = request_fleet_db(request, err);
    return fleet && sessions_close(fleet, identity_cookie(request).text, err) ? json_true() : NULL;
}

json_t *session_change_password(struct request *request, struct error *err)
{
    struct user user = { request->caller.user_id, .name = request->caller.name };
    struct secret_hash hash;
    const char *current_password = NULL;
    const char *new_password = NULL;
    const struct field fields[] = {
        { "password", .text = &current_password, .limit = PASSWORD_MAX_BYTES },
        { "newPassword", .text = &new_password, .limit = PASSWORD_MAX_BYTES },
    };
    bool is_user =
        user.id ||
        FAIL(err, ERROR_INVALID, "no_password",
             "only a user who signed in with a Bandada password can change that password");
    json_t *body = is_user && request_fleet_db(request, err) ? request_json(request, err) : NULL;
    bool ok = body && fields_read(body, "change", fields, COUNT_OF(fields), err) &&
              check_password(request, &user, current_password, err) &&
              password_hash(new_password ? new_password : "", &hash, err) &&
              users_replace_password(request->worker->fleet, &user, &hash, err) &&
              identity_open_session(request, &user, err);

    json_decref(body);
    return ok ? json_true() : NULL;
}
