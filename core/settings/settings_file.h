/* DIR/settings.ini: lines of NAME = VALUE, where the names are those of options. */
#pragma once

#include "core/config/options.h"

#define SETTINGS_FILE "settings.ini"

/* Sets `known` from the folder's file, if it has one. Exits 1 for a fault in it, naming its line.
 * Call it once. */
void settings_file_load(const char *data, const struct option_row *known, size_t known_count);

/* As options_parse, with that under the flags. */
void settings_file_parse(const struct program_usage *usage, const char *const *data,
                         const struct option_row *known, size_t known_count, int argc, char **argv);
