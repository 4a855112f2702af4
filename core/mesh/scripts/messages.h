/* The messages that carry scripts between the ground and the vehicles. Every text is known by its
 * hash. core/script/catalog.h says how texts make up a set, and docs/mesh.md has the exchange. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MESH_SCRIPT_PART_BYTES = 240,
    MESH_MAX_SCRIPT_BYTES = 256 << 10,
    MESH_MAX_OFFERED_VEHICLES = 8,
};

/* BLAKE2b. Its first four bytes, as a big-endian number, are the text's label. */
struct script_hash {
    uint8_t bytes[16];
};

/* Names the set of scripts that the ground wants the vehicles to have. The boot ids prevent the
 * replay of an offer from before a restart. */
struct mesh_script_offer {
    struct script_hash set;
    uint32_t boot_ids[MESH_MAX_OFFERED_VEHICLES];
    size_t boot_id_count;
};

/* The first bytes that the sender lacks of a text. */
struct mesh_script_request {
    bool is_present;
    uint32_t label;
    uint32_t offset;
    uint32_t end; /* 0 if the sender lacks all the rest */
};

struct mesh_script_part {
    bool is_present;
    uint32_t label;
    uint32_t offset;
    uint32_t whole_length;
    size_t length;
    uint8_t bytes[MESH_SCRIPT_PART_BYTES];
};

/* Says that a vehicle has run a script, with its libraries, for a mission. */
struct mesh_script_run {
    uint32_t serial; /* counts from 1 in each run of the vehicle's program; 0 if there is none */
    struct script_hash bundle;
    int64_t mission_id; /* 0 if the vehicle does not know it */
    bool is_fallback;
};

/* The ground's answer to that: it has stored the run, or it asks for a text that it lacks. */
struct mesh_script_reply {
    uint32_t boot_id;
    uint32_t stored_serial;
    struct mesh_script_request request;
};

/* The optional parts of a status. */
struct mesh_script_status {
    struct mesh_script_request request;
    struct mesh_script_run run;
    struct mesh_script_part part;
};
