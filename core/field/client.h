/* Asks bandada-field over its socket. Each call opens its own connection, so it works in a child
 * that has closed its descriptors. The working directory must be the data folder. */
#pragma once

#include "core/field/source.h"

struct field_source field_client_source(void);

/* `parameters` has the query of GET /field, as texts. Returns the reply's body, which ends with a
 * newline and which the caller frees, or NULL. */
char *field_client_read(json_t *parameters, struct error *err);
