/* Which script flies an order: the file as it is now, unless that has failed; then the last that
 * carried such an order through; and else the shipped one. */
#pragma once

#include "core/mesh/message.h"
#include "core/script/bundle.h"

struct repertoire {
    struct script_folders folders;
    json_t *proven[ORDER_KIND_COUNT];
    json_t *faulty[ORDER_KIND_COUNT]; /* JSON's null for a file that could not be read */
};

void repertoire_release(struct repertoire *repertoire);

/* A new reference to a bundle, or NULL. */
json_t *repertoire_choose(const struct repertoire *repertoire, enum order_kind kind,
                          struct error *err);

void repertoire_trust(struct repertoire *repertoire, enum order_kind kind, json_t *bundle);

/* Returns whether the next choice will be another. `bundle` may be NULL. */
bool repertoire_blame(struct repertoire *repertoire, enum order_kind kind, json_t *bundle);

/* Of all that it would choose now. */
uint32_t repertoire_hash(const struct repertoire *repertoire);
