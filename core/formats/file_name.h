/* What a file's name says about the file. */
#pragma once

#include <stdbool.h>

/* Ignores case, because cameras and Windows programs write endings in capitals. A NULL name has no
 * ending. */
bool file_name_ends_with(const char *name, const char *ending);
