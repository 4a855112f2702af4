/* The HTTP API as a table. A row carries its own policy and its own documentation. */
#pragma once

#include "fcgi/http/route.h"

/* It ends with a zeroed row. */
extern const struct route ROUTES[];
