/* A large JSON text, a value at a time: as one tree it would take ten times its size. */
#pragma once

#include "core/base/json.h"

enum { JSON_WALK_LARGEST_VALUE = 8 << 20 };

struct json_walk {
    const char *next;
    const char *end;
    size_t line; /* of `next`, from 1 */
};

/* Must read one value, with one of the three functions below. `key` is NULL in a list. */
typedef bool json_visitor(void *context, struct json_walk *walk, const char *key,
                          struct error *err);

/* A new reference. */
json_t *json_walk_value(struct json_walk *walk, struct error *err);
bool json_walk_object(struct json_walk *walk, json_visitor *visit, void *context,
                      struct error *err);
bool json_walk_list(struct json_walk *walk, json_visitor *visit, void *context, struct error *err);

/* Fails unless only space is left. */
bool json_walk_finish(struct json_walk *walk, struct error *err);
