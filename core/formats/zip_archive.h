/* Opens a zip archive that is in memory, using libzip. */
#pragma once

#include <zip.h>

#include "core/base/error.h"

/* The bytes must outlive the archive, which the caller closes with zip_discard. */
zip_t *zip_archive_open(const char *bytes, size_t length, struct error *err);
