/* What programs sign in with: over HTTP as a bearer's, and at the broker as the password of its
 * name. */
#pragma once

#include "core/base/json.h"
#include "sql/access/roles.h"
#include "sql/db/db.h"

#define TOKEN_ROLES "viewer operator admin drone site"

/* From {"name", "role"}, with "droneId" and "sensorIds" for a drone or "siteId" for a site. The
 * answer has the secret as "token", which is never shown again. */
json_t *tokens_create(struct db *db, json_t *description, struct error *err);

/* Each has its "hash" too if `for_broker`. */
json_t *tokens_list(struct db *db, bool for_broker, struct error *err);

bool tokens_find(struct db *db, const char *name, int64_t *id, struct error *err);
bool tokens_revoke(struct db *db, int64_t id, struct error *err);

/* Leaves the caller alone unless the token is good. */
bool tokens_identify(struct db *db, const char *secret, struct caller *caller, struct error *err);
