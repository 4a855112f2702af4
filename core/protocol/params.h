/* The parameters that a protocol declares, and the check of a request's values against them. */
#pragma once

#include "core/base/json.h"

/* Checks a protocol's list of declarations, and adds "required" to each. */
bool params_check_declarations(json_t *declarations, struct error *err);

/* Returns NULL if no parameter has that name. */
const json_t *params_find(const json_t *declarations, const char *name);

/* Fails as "unknown_param" if `given` has a parameter that is not declared. */
bool params_check_names(const json_t *declarations, json_t *given, const char *protocol,
                        struct error *err);

/* Returns a new object with the declared parameters: the given value of each, or else its default.
 * `given` may be NULL. */
json_t *params_fill(const json_t *declarations, const json_t *given, const char *protocol,
                    struct error *err);
