/* Tells the ground which scripts have run for each mission, so that the mission can record them. A
 * run names its texts by their hash. If the ground lacks a text, such as that of a script of the
 * vehicle's own, the ground asks for it. Runs that the ground is slow to store are saved, away from
 * the flight loop, so that they survive a restart. */
#pragma once

#include "core/script/protocol_fallback.h"
#include "core/script/transfer.h"
#include "vehicle/common/config.h"
#include "vehicle/common/repeated_job.h"

enum { FLOWN_MOST_WAITING = 64 };

struct flown_scripts {
    const struct text_store *store;

    int64_t mission_id;
    json_t *noted; /* the latest bundle of each script in that mission, by the script's path */

    struct mesh_script_run runs[FLOWN_MOST_WAITING]; /* until they are stored; the oldest first */
    size_t count;
    uint32_t serial;
    json_t *catalog; /* of their texts */
    struct script_upload upload;
    int parts_left; /* until the ground must ask again */

    struct repeated_job saving;
    json_t *being_saved; /* this and the next field belong to the job while the job runs */
    bool was_saved;
    bool is_unsaved;
    bool has_saved_runs; /* the file may hold runs */
    int64_t save_ms;     /* nothing is saved before then */
};

/* Takes up the runs that were saved before a restart. The store's `save` may be NULL. */
void flown_scripts_open(struct flown_scripts *flown, const struct text_store *store);
void flown_scripts_release(struct flown_scripts *flown);

/* The scripts that run from now on belong to this mission. With 0, the ground picks the mission. */
void flown_scripts_set_mission(struct flown_scripts *flown, int64_t mission_id);

/* Notes the protocol and the drivers of a choice that is about to run. `choice` may be NULL. */
void flown_scripts_note(struct flown_scripts *flown, const struct protocol_fallback *fallback,
                        json_t *choice);

/* The run to report; its serial is 0 if there is none. */
struct mesh_script_run flown_scripts_next_run(const struct flown_scripts *flown);

/* The first says whether the ground has asked for a text. The second then gives the next part of
 * that text, which the caller must send. */
bool flown_scripts_has_part(const struct flown_scripts *flown);
struct mesh_script_part flown_scripts_take_part(struct flown_scripts *flown, size_t room);

void flown_scripts_hear_reply(struct flown_scripts *flown, const struct mesh_script_reply *reply);

/* Saves the runs when that is due, and tries again after a failure. */
void flown_scripts_tend(struct flown_scripts *flown, int64_t now_ms);
