/* What a sky trial is asked to compare: the body of POST /trial, as a checked struct. */
#pragma once

#include "core/base/json.h"
#include "core/script/files.h"

/* The baseline that is scored as if it were a model. */
#define TRIAL_CONSTANT "constant"

enum { TRIAL_MAX_ENTRIES = 16 };

/* A policy or a model. */
struct trial_script {
    const char *name;
    json_t *bundle;
};

enum trial_entry_kind { ENTRY_WATCH, ENTRY_PATROL, ENTRY_FIXED };

/* One way of taking readings. */
struct trial_entry {
    enum trial_entry_kind kind;
    char *label;
    struct trial_script policy; /* unless the sensors are fixed */
    const json_t *points;       /* the ids or names of the points that have fixed sensors */
};

/* The strings and the JSON belong to the body, which must outlive the spec. */
struct trial_spec {
    const char *sky_name;
    const char *sky_text; /* NULL unless the body has the table itself */
    size_t sky_length;
    const char *magnitude; /* these two may be NULL */
    const char *unit;
    double seed; /* NAN unless it is given */

    size_t vehicle_count;
    double duration_s; /* NAN for as long as the sky lasts, up to an hour */
    double scored_from_s;
    double ahead_s;
    double patrol_every_s;
    double fixed_every_s;
    json_t *params; /* may be NULL */

    struct trial_entry entries[TRIAL_MAX_ENTRIES];
    size_t entry_count;
    struct trial_script models[TRIAL_MAX_ENTRIES + 1]; /* with the mean of the last readings */
    size_t model_count;
};

/* Reads the scripts too, so that a later edit changes nothing. Release the spec even after a
 * failure. */
bool trial_spec_read(json_t *body, const struct script_folders *folders, const char *default_model,
                     struct trial_spec *spec, struct error *err);
void trial_spec_release(struct trial_spec *spec);
