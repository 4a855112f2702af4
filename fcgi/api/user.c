/* /user: lists, adds, changes and deletes users. */
#include "core/base/fields.h"
#include "core/base/memory.h"
#include "fcgi/api/handlers.h"
#include "sql/access/users.h"

json_t *user_list(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);

    return fleet ? json_pack("{s:o}", "users", users_list(fleet, err)) : NULL;
}

json_t *user_store(struct request *request, struct error *err)
{
    struct user user = { 0 };
    const char *password = NULL;
    const struct field fields[] = {
        { "name", .text = &user.name, .limit = FIELD_NAME_BYTES },
        { "role", .text = &user.role, .limit = FIELD_NAME_BYTES },
        { "password", .text = &password, .limit = PASSWORD_MAX_BYTES },
    };
    struct db *fleet = request_fleet_db_and_id(request, &user.id, err);
    json_t *body = fleet ? request_json(request, err) : NULL;
    bool ok = body && fields_read(body, "user", fields, COUNT_OF(fields), err) &&
              (!password || password_hash(password, &user.password, err)) &&
              (user.id ? users_change(fleet, &user, err) : users_add(fleet, &user, err));

    json_decref(body);
    return ok ? users_get(fleet, user.id, err) : NULL;
}

json_t *user_delete(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_db_and_id(request, &id, err);

    return fleet && users_delete(fleet, id, err) ? json_true() : NULL;
}
