/* DIR/settings.ini: lines of NAME = VALUE, where the names are those of options. */
#pragma once

#include "core/base/options.h"

#define SETTINGS_FILE "settings.ini"

/* As options_parse, with the file in the folder *data, if it has one, under the flags. The file may
 * set `known`. Exits 1 for a fault in it, naming its line. Call it once. */
void settings_file_parse(const struct program_usage *usage, const char *const *data,
                         const struct option_row *known, size_t known_count, int argc, char **argv);
