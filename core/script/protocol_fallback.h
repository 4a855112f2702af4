/* Chooses the scripts that fly an order. The first choice is the current files. If those have
 * failed, it is the scripts that last completed an order of that kind, or else the shipped
 * scripts. */
#pragma once

#include "core/mesh/message.h"
#include "core/script/bundle.h"

/* A choice is a JSON object of bundles: "protocol", and also "driver" if the protocol may need the
 * sensor. */
struct protocol_fallback {
    struct script_folders folders;
    const char *sensor; /* may be NULL */
    json_t *proven[ORDER_KIND_COUNT];
    json_t *faulty[ORDER_KIND_COUNT]; /* a JSON null if the file could not be read */
};

void protocol_fallback_release(struct protocol_fallback *fallback);

/* These return a new reference to a choice, or NULL. The first reads the current files. The second
 * returns the choice to fly, which may be a fallback. */
json_t *protocol_fallback_read(const struct protocol_fallback *fallback, const char *protocol,
                               bool has_driver, struct error *err);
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
