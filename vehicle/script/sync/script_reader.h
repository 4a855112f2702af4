/* Keeps the fallback's current scripts up to date. It reads the vehicle's own files again away from
 * the flight loop, and lays them together with the ground's scripts and the shipped scripts.
 * docs/lua.md says which text wins. */
#pragma once

#include "core/script/protocol_fallback.h"
#include "vehicle/script/sync/received_scripts.h"

/* Every json_t is a script set. */
struct script_reader {
    const struct vehicle_config *config;
    struct protocol_fallback *fallback;
    const struct received_scripts *received;

    struct repeated_job job;
    json_t *read[2]; /* of the config's `fleets` and `own`; these belong to the job while it runs */
    json_t *own;
    bool has_news;
};

/* Reads the files for the first time, and opens the fallback and the received scripts. */
void script_reader_init(struct script_reader *reader, const struct vehicle_config *config,
                        struct protocol_fallback *fallback, struct received_scripts *received);
void script_reader_release(struct script_reader *reader);

void script_reader_request(struct script_reader *reader);

/* Whether the fallback has the files as they were at the latest request, or later. */
bool script_reader_is_done(const struct script_reader *reader);

/* Call this when another set of the ground's scripts has come into force. */
void script_reader_note_received(struct script_reader *reader);

/* Whether any protocol would run from another text than the ground's. */
bool script_reader_has_other_scripts(const struct script_reader *reader);

/* Returns true once after each change. */
bool script_reader_take_news(struct script_reader *reader);
