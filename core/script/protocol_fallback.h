/* Chooses the scripts that fly a protocol, by the protocol's name. The first choice is the current
 * files. If those have failed, it is the scripts with which that protocol last completed an order,
 * or else the shipped scripts. Nothing here touches the disk.
 *
 * A choice is a JSON object of bundles: "protocol", and also "driver" if the protocol may read a
 * sensor. */
#pragma once

#include "core/script/script_set.h"

struct protocol_fallback {
    const char *drivers;
    json_t *current; /* these two are script sets */
    json_t *shipped;
    json_t *proven; /* these two map a protocol's name to a choice */
    json_t *faulty;
};

/* `drivers` has the names of the vehicle's sensor drivers, separated by spaces. It may be NULL, and
 * must outlive the fallback. The shipped set is the current set until the first update. */
void protocol_fallback_open(struct protocol_fallback *fallback, json_t *shipped,
                            const char *drivers);
void protocol_fallback_release(struct protocol_fallback *fallback);

void protocol_fallback_update(struct protocol_fallback *fallback, json_t *current);

/* Returns a new reference to the choice to fly, which may be a fallback. Returns NULL if there is
 * no protocol of that name. */
json_t *protocol_fallback_choose(const struct protocol_fallback *fallback, const char *name,
                                 struct error *err);

/* Whether the current files of any protocol have been set aside. */
bool protocol_fallback_is_any_in_use(const struct protocol_fallback *fallback);

/* Returns a new reference to one bundle of the current drivers. */
json_t *protocol_fallback_drivers(const struct protocol_fallback *fallback);

/* Merges a choice's bundles into the one bundle to run, and returns a new reference. */
json_t *protocol_fallback_bundle(json_t *choice);

void protocol_fallback_note_success(struct protocol_fallback *fallback, const char *name,
                                    json_t *choice);

/* Returns whether the protocol's next order will run different scripts. `choice` may be NULL. */
bool protocol_fallback_note_failure(struct protocol_fallback *fallback, const char *name,
                                    json_t *choice);
