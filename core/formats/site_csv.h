/* Points from a table whose header names a latitude and a longitude column. */
#pragma once

#include "core/formats/site.h"

bool site_csv_read(const char *text, size_t length, struct site *site, struct error *err);
