/* Tokens, with which programs and drones authenticate. Over HTTP a token is a bearer token. At the
 * broker it is the password, and the token's name is the user name. */
#pragma once

#include "core/base/json.h"
#include "sql/access/roles.h"
#include "sql/db/db.h"

#define TOKEN_ROLES "viewer operator admin drone site"

/* `description` is {"name", "role"}, plus "droneId" and "sensorIds" for a drone, or "siteId" for a
 * site. Returns a new reference, with the secret as "token". Only a hash is stored, so the secret
 * cannot be shown again. */
json_t *tokens_create(struct db *db, json_t *description, struct error *err);

/* Returns a new reference. With `for_broker`, each token includes its "hash". */
json_t *tokens_list(struct db *db, bool for_broker, struct error *err);

bool tokens_find(struct db *db, const char *name, int64_t *id, struct error *err);
bool tokens_revoke(struct db *db, int64_t id, struct error *err);

/* An unknown token is no failure, and leaves *caller unchanged. */
bool tokens_identify(struct db *db, const char *secret, struct caller *caller, struct error *err);
