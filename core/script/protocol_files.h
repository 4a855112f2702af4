/* A copy in memory of the scripts for every kind of order. The functions that take folders read the
 * disk, so a radio loop must leave them to a job. */
#pragma once

#include "core/mesh/message.h"
#include "core/script/bundle.h"

/* A choice is a JSON object of bundles: "protocol", and also "driver" if the protocol may need the
 * sensor. */
struct protocol_files {
    json_t *choices[ORDER_KIND_COUNT];     /* NULL if the protocol could not be read */
    struct error errors[ORDER_KIND_COUNT]; /* why not */
};

/* Fills in an empty or released `files`. `sensor` may be NULL. */
void protocol_files_read(struct protocol_files *files, const struct script_folders *folders,
                         const char *sensor);
void protocol_files_release(struct protocol_files *files);

/* Returns a new reference to the choice for one protocol, or NULL. `sensor` may be NULL. */
json_t *protocol_files_read_one(const struct script_folders *folders, const char *protocol,
                                const char *sensor, struct error *err);

/* What protocol_fallback_hash gives on a vehicle that flies the protocols in these folders. */
uint32_t protocol_files_hash(const struct script_folders *folders);
