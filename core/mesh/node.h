/* One member of the mesh: it seals what it says with the fleet's key, keeps to its slot, splits
 * what is too long for one, and refuses what is forged, replayed or stale. */
#pragma once

#include "core/mesh/key.h"
#include "core/mesh/tdma.h"

/* Where a node's datagrams go: the radio in a program, the simulated air in a test. */
struct mesh_air {
    void (*send)(void *context, const uint8_t *datagram, size_t length);
    void *context;
};

struct mesh_config {
    struct tdma_schedule schedule;
    struct mesh_key key;
    struct mesh_air air;
    bool admits_plain; /* messages of the original schema, which have no sender and no seal */
};

struct mesh_counts {
    int64_t accepted;
    int64_t garbage; /* unreadable, or not sealed with our key */
    int64_t stale;   /* repeats, replays and those that came too late */
};

/* A long message on its way out or in. */
struct mesh_pieces {
    uint8_t bytes[MESH_MAX_DATAGRAM];
    size_t length;
    size_t done;
};

struct mesh_peer {
    int64_t stamp_ms; /* the latest accepted */
    struct mesh_pieces *pieces;
    uint32_t whole_id;
};

struct mesh_node {
    struct mesh_config config;
    uint32_t id;
    struct tdma_turns turns;
    int64_t stamp_ms;
    size_t bytes_left;
    size_t whole_bytes; /* the most that a turn can ever give one message */
    struct mesh_pieces outgoing;
    uint32_t outgoing_id;
    struct mesh_peer peers[MESH_GROUND_ID + 1];
    struct mesh_counts counts;
};

/* The node must have a slot. It accepts nothing that was sent before `since_ms`. */
void mesh_join(struct mesh_node *node, const struct mesh_config *config, uint32_t id,
               int64_t since_ms);
void mesh_leave(struct mesh_node *node);

/* True once a cycle, and only inside the node's slot: mesh_send may follow. */
bool mesh_begin_turn(struct mesh_node *node, int64_t now_ms);

/* What would be left of this turn, and of a datagram, after it; and whether it would go whole. */
int64_t mesh_room_after(const struct mesh_node *node, const struct mesh_message *message);
bool mesh_fits(const struct mesh_node *node, const struct mesh_message *message);

/* False, with nothing sent, if the message must wait for another turn. One that no turn could hold
 * goes in pieces, a piece a call; a call sends the next piece in place of any other long message.
 */
bool mesh_send(struct mesh_node *node, const struct mesh_message *message);

/* Whether the datagram completes a sound message from another node, or is a status in this
 * node's name: its own broadcast, or a twin's. A beacon may be of any time later than the last,
 * since it is how vehicles learn the time. */
bool mesh_receive(struct mesh_node *node, int64_t now_ms, const uint8_t *datagram, size_t length,
                  struct mesh_message *message);
