/* Chooses the scripts that fly an order. The first choice is the current files. If those have
 * failed, it is the scripts that last completed an order of that kind, or else the shipped
 * scripts. */
#pragma once

#include "core/script/protocol_files.h"

struct protocol_fallback {
    struct protocol_files current;
    struct protocol_files shipped;
    json_t *proven[ORDER_KIND_COUNT];
    json_t *faulty[ORDER_KIND_COUNT]; /* a JSON null if the file could not be read */
};

/* Reads the files for the first time. No other function here touches the disk. `sensor` may be
 * NULL. */
void protocol_fallback_open(struct protocol_fallback *fallback,
                            const struct script_folders *folders, const char *sensor);
void protocol_fallback_release(struct protocol_fallback *fallback);

/* Makes a newer copy the current files. */
void protocol_fallback_update(struct protocol_fallback *fallback,
                              const struct protocol_files *files);

/* Returns a new reference to the choice to fly, which may be a fallback, or NULL. */
json_t *protocol_fallback_choose(const struct protocol_fallback *fallback, enum order_kind kind,
                                 struct error *err);

/* Merges a choice's bundles into the one bundle to run, and returns a new reference. */
json_t *protocol_fallback_bundle(json_t *choice);

void protocol_fallback_note_success(struct protocol_fallback *fallback, enum order_kind kind,
                                    json_t *choice);

/* Returns whether the next order of this kind will run different scripts. `choice` may be NULL. */
bool protocol_fallback_note_failure(struct protocol_fallback *fallback, enum order_kind kind,
                                    json_t *choice);

/* A hash of the protocols that would be chosen now for every kind of order. */
uint32_t protocol_fallback_hash(const struct protocol_fallback *fallback);
