/* Which scripts fly an order: the files as they are now, unless those have failed; then the last
 * that carried such an order through; and else the shipped ones. */
#pragma once

#include "core/mesh/message.h"
#include "core/script/bundle.h"

/* A choice is an object of bundles: "protocol", and "driver" if it may need the sensor. */
struct protocol_fallback {
    struct script_folders folders;
    const char *sensor; /* may be NULL */
    json_t *proven[ORDER_KIND_COUNT];
    json_t *faulty[ORDER_KIND_COUNT]; /* JSON's null for a file that could not be read */
};

void protocol_fallback_release(struct protocol_fallback *fallback);

/* These return a new reference to a choice, or NULL: the files as they are; and the one to fly. */
json_t *protocol_fallback_read(const struct protocol_fallback *fallback, const char *protocol,
                               bool has_driver, struct error *err);
json_t *protocol_fallback_choose(const struct protocol_fallback *fallback, enum order_kind kind,
                                 struct error *err);

/* A new reference to the one bundle that a choice runs from. */
json_t *protocol_fallback_bundle(json_t *choice);

void protocol_fallback_note_success(struct protocol_fallback *fallback, enum order_kind kind,
                                    json_t *choice);

/* Returns whether the next choice will be another. `choice` may be NULL. */
bool protocol_fallback_note_failure(struct protocol_fallback *fallback, enum order_kind kind,
                                    json_t *choice);

/* Of all the protocols that it would choose now. */
uint32_t protocol_fallback_hash(const struct protocol_fallback *fallback);
