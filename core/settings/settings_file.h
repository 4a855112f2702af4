/* Reads DIR/settings.ini, whose lines are NAME = VALUE. The names are those of command-line
 * options. */
#pragma once

#include "core/config/options.h"

#define SETTINGS_FILE "settings.ini"

/* For a program that gives sections a meaning. `take` sees every line first, and fails for a line
 * that it does not want, unless the key `is_known` and so is left to the option rows. */
struct settings_sections {
    bool (*take)(void *context, const char *section, const char *key, const char *value,
                 bool is_known, struct error *err);
    void *context;
};

/* Sets the targets of `known` from the folder's settings file, if there is one. Exits with 1 after
 * an error in the file, naming the line. Call it only once. `sections` may be NULL. */
void settings_file_load(const char *data, const struct option_row *known, size_t known_count,
                        const struct settings_sections *sections);

/* Like options_parse, but also reads the settings file. Flags override the file. */
void settings_file_parse(const struct program_usage *usage, const char *const *data,
                         const struct option_row *known, size_t known_count,
                         const struct settings_sections *sections, int argc, char **argv);
