/* The field_source that asks bandada-field over its socket. Each call opens its own connection, so
 * it works in a child that has closed its descriptors. */
#pragma once

#include "core/field/source.h"

/* The working directory must be the data folder. */
struct field_source field_client_source(void);
