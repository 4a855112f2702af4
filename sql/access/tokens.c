#include "sql/access/tokens.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/base/secret.h"
#include "core/base/text.h"
#include "core/mqtt/login.h"
#include "core/telemetry/topic.h"
#include "sql/db/query.h"

#define COLUMNS                                                                                    \
    "id AS tokenId, name, role, drone_id AS droneId, sensor_ids AS sensorIds, site_id AS siteId, " \
    "created_at AS createdAt"

enum { MAX_SENSORS = 64 };

struct description {
    const char *name;
    const char *role;
    int64_t drone_id;
    int64_t sensor_ids[MAX_SENSORS];
    size_t sensor_count;
    int64_t site_id;
};

/* The name is written into the broker's files without escaping, so only safe characters are
 * allowed. */
static bool check_name(const char *name, struct error *err)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._@-";

    if (!name || !*name || name[strspn(name, letters)]) {
        return FAIL(err, ERROR_INVALID, "bad_name",
                    "a token needs a name, made only of letters, digits and . _ @ -");
    }
    return strcasecmp(name, MQTT_OWN_USER) != 0 ||
           FAIL(err, ERROR_CONFLICT, "name_taken", "%s is the server's own name at the broker",
                name);
}

static bool check_role(const struct description *token, struct error *err)
{
    if (!token->role || !text_is_listed(token->role, TOKEN_ROLES)) {
        return FAIL(err, ERROR_INVALID, "bad_role",
                    "a token's role is viewer, operator, admin, drone or site");
    }
    if (strcmp(token->role, "drone") == 0 ? !token->drone_id && !token->sensor_count
                                          : token->drone_id || token->sensor_count) {
        return FAIL(err, ERROR_INVALID, "bad_token",
                    "a token with the role drone needs a drone id or sensor ids, and no other "
                    "role may have either");
    }
    if (strcmp(token->role, "site") == 0 ? !token->site_id || token->site_id > TOPIC_MAX_SITE
                                         : token->site_id) {
        return FAIL(err, ERROR_INVALID, "bad_token",
                    "a token with the role site needs a site number up to %d, and no other role "
                    "may have one",
                    TOPIC_MAX_SITE);
    }
    return true;
}

static json_t *unpack_sensors(json_t *token)
{
    const char *text = json_string_value(json_object_get(token, "sensorIds"));

    json_attach(token, "sensorIds", text ? json_loads(text, 0, NULL) : NULL);
    return token;
}

static json_t *get(struct db *db, int64_t id, struct error *err)
{
    return unpack_sensors(
        db_select_by_id(db, "SELECT " COLUMNS " FROM token WHERE id = ?", "token", id, err));
}

json_t *tokens_create(struct db *db, json_t *description, struct error *err)
{
    struct description token = { 0 };
    const struct field fields[] = {
        { "name", .text = &token.name, .limit = CALLER_NAME_BYTES },
        { "role", .text = &token.role, .limit = FIELD_NAME_BYTES },
        { "droneId", .id = &token.drone_id },
        { "sensorIds", .id = token.sensor_ids, .count = &token.sensor_count, .limit = MAX_SENSORS },
        { "siteId", .id = &token.site_id },
    };

    if (!fields_read(description, "token", fields, COUNT_OF(fields), err) ||
        !check_name(token.name, err) || !check_role(&token, err)) {
        return NULL;
    }
    const struct secret secret = secret_new();
    const struct secret_hash hash = secret_hash(secret.text);
    char *sensors =
        token.sensor_count ? json_to_text(json_object_get(description, "sensorIds")) : NULL;
    int64_t id = 0;
    bool ok =
        db_select_integer(db,
                          "INSERT INTO token (name, role, hash, drone_id, sensor_ids, site_id)"
                          " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
                          DB_VALUES(db_text(token.name), db_text(token.role), db_text(hash.text),
                                    db_optional(token.drone_id), db_text(sensors),
                                    db_optional(token.site_id)),
                          &id, err) &&
        (id || FAIL(err, ERROR_CONFLICT, "name_taken", "there is a token %s already", token.name));
    json_t *created = ok ? get(db, id, err) : NULL;

    free(sensors);
    json_attach(created, "token", json_string(secret.text));
    return created;
}

json_t *tokens_list(struct db *db, bool for_broker, struct error *err)
{
    json_t *tokens =
        db_select_json(db, "SELECT " COLUMNS ", iif(?, hash, NULL) AS hash FROM token ORDER BY id",
                       DB_VALUES(db_integer(for_broker)), err);

    for (size_t i = 0; i < json_array_size(tokens); i++) {
        unpack_sensors(json_array_get(tokens, i));
    }
    return tokens;
}

bool tokens_find(struct db *db, const char *name, int64_t *id, struct error *err)
{
    return db_select_integer(db, "SELECT id FROM token WHERE name = ?", DB_VALUES(db_text(name)),
                             id, err) &&
           (*id || FAIL(err, ERROR_NOT_FOUND, "unknown_token", "there is no token of that name"));
}

bool tokens_revoke(struct db *db, int64_t id, struct error *err)
{
    return json_discard(get(db, id, err)) &&
           db_execute(db, "DELETE FROM token WHERE id = ?", DB_VALUES(db_integer(id)), err);
}

bool tokens_identify(struct db *db, const char *secret, struct caller *caller, struct error *err)
{
    const struct secret_hash hash = secret_hash(secret);
    struct db_rows rows =
        db_query(db, "SELECT role, name FROM token WHERE hash = ?", DB_VALUES(db_text(hash.text)));

    if (db_next(&rows)) {
        *caller = (struct caller){ role_named(db_text_at(&rows, 0)), .kind = "token" };
        text_copy(caller->name, sizeof caller->name, db_text_at(&rows, 1));
    }
    return db_finish(&rows, err);
}
