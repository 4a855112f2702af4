/* Reads DIR/settings.ini, whose lines are NAME = VALUE. The names are those of command-line
 * options. */
#pragma once

#include "core/config/options.h"

#define SETTINGS_FILE "settings.ini"

/* Sets the targets of `known` from the folder's settings file, if there is one. Exits with 1 after
 * an error in the file, naming the line. Call it only once. */
void settings_file_load(const char *data, const struct option_row *known, size_t known_count);

/* Like options_parse, but also reads the settings file. Flags override the file. */
void settings_file_parse(const struct program_usage *usage, const char *const *data,
                         const struct option_row *known, size_t known_count, int argc, char **argv);
