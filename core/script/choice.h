/* Chooses which text of a policy or a model runs. The first choice is the script's file as it is
 * now. If that has failed, the next is the last version that worked, and then the shipped default
 * script. */
#pragma once

#include "core/script/bundle.h"

enum script_source { SCRIPT_CURRENT_FILE, SCRIPT_EARLIER_VERSION, SCRIPT_SHIPPED_DEFAULT };

struct script_candidates {
    const struct script_folders *folders;
    const char *kind;
    const char *name;
    const char *default_name;
    const json_t *failed; /* a list of bundles; it may be NULL */

    /* Returns a new reference to the last bundle that worked, or NULL. `current` may be NULL. */
    json_t *(*read_earlier)(void *context, const char *name, const json_t *current);
    void *context;
};

struct script_choice {
    json_t *bundle; /* the caller's reference; NULL if even the shipped default cannot be read */
    enum script_source source;
    bool is_file_unreadable;
    struct error why; /* the file cannot be read */
};

/* The shipped default is the last resort, so it is chosen even if it has failed. */
struct script_choice script_choose(const struct script_candidates *candidates);

/* `failed` may be NULL. */
bool script_has_failed(const json_t *failed, const json_t *bundle);
