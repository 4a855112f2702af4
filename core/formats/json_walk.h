/* Reads a large JSON text one value at a time. Parsed as one tree, it would take ten times its size
 * in memory. */
#pragma once

#include "core/base/json.h"

enum { JSON_WALK_LARGEST_VALUE = 8 << 20 };

struct json_walk {
    const char *next;
    const char *end;
    size_t line; /* of `next`, from 1 */
};

/* A visitor must consume one value, with one of the three functions below. `key` is NULL in a
 * list. */
typedef bool json_visitor(void *context, struct json_walk *walk, const char *key,
                          struct error *err);

/* json_walk_value returns a new reference. */
json_t *json_walk_value(struct json_walk *walk, struct error *err);
bool json_walk_object(struct json_walk *walk, json_visitor *visit, void *context,
                      struct error *err);
bool json_walk_list(struct json_walk *walk, json_visitor *visit, void *context, struct error *err);

/* Fails unless only white space is left. */
bool json_walk_finish(struct json_walk *walk, struct error *err);
