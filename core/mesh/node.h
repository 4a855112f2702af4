/* One node of the radio mesh: the ground or a vehicle. A node authenticates its messages with the
 * fleet's key, transmits only in its slot, fragments messages that are too long for a slot, and
 * drops forged, replayed and stale messages. */
#pragma once

#include "core/mesh/key.h"
#include "core/mesh/tdma.h"

/* Where a node sends its datagrams: to the radio in a program, or to a simulated radio in a
 * test. */
struct mesh_air {
    void (*send)(void *context, const uint8_t *datagram, size_t length);
    void *context;

    /* How long ago the caller read the time that it gave to mesh_begin_turn. NULL if no time passes
     * during a turn, as on a virtual clock. */
    int64_t (*elapsed_ms)(void *context);
};

struct mesh_config {
    struct tdma_schedule schedule;
    struct mesh_key key;
    struct mesh_air air;
    bool admits_original_schema; /* accept original-schema messages, which have no sender and no tag
                                  */
};

struct mesh_counts {
    int64_t accepted;
    int64_t garbage;       /* unreadable, or not authenticated with our key */
    int64_t from_vehicles; /* those of the accepted datagrams that vehicles have sent */
    int64_t stale;         /* repeated, replayed or too late */
};

/* A long message that is being sent in fragments. */
struct mesh_outgoing {
    uint8_t bytes[MESH_MAX_DATAGRAM];
    size_t length;
    size_t done;
    int64_t stamp_ms; /* the message's own timestamp, which also names it */
    bool is_repeat;   /* all of it has been sent once */
    bool is_work;     /* an order that may wait for other messages */
};

/* A long message that is being received. */
struct mesh_fragments {
    uint8_t bytes[MESH_MAX_DATAGRAM];
    bool has_byte[MESH_MAX_DATAGRAM];
    size_t length;
    size_t done;
};

struct mesh_peer {
    int64_t stamp_ms; /* of the latest message accepted from this peer */
    struct mesh_fragments *pieces;
    uint32_t whole_id;
};

struct mesh_node {
    struct mesh_config config;
    uint32_t id;
    struct tdma_turns turns;
    int64_t stamp_ms;
    int64_t turn_began_ms;
    bool has_overrun; /* in the latest turn, the slot ended before a message could be sent */
    size_t bytes_left;
    size_t whole_bytes; /* the size of the largest message that needs no fragments */
    struct mesh_outgoing outgoing;
    struct mesh_peer peers[MESH_GROUND_ID + 1];
    struct mesh_counts counts;
};

/* The id must have a slot in the schedule. The node accepts no message sent before `since_ms`.
 * mesh_leave frees the node's memory. */
void mesh_join(struct mesh_node *node, const struct mesh_config *config, uint32_t id,
               int64_t since_ms);
void mesh_leave(struct mesh_node *node);

/* Returns true once in each cycle, inside the node's slot. The caller may then call mesh_send. */
bool mesh_begin_turn(struct mesh_node *node, int64_t now_ms);

/* The first function returns how many bytes would be left after the message, in this turn or in one
 * datagram, whichever is less. The second returns whether the message can be sent now,
 * unfragmented. */
int64_t mesh_bytes_left_after(const struct mesh_node *node, const struct mesh_message *message);
bool mesh_fits(const struct mesh_node *node, const struct mesh_message *message);

/* Like mesh_fits, but also false for a message so long that the ground always fragments it. */
bool mesh_fits_unfragmented(const struct mesh_node *node, const struct mesh_message *message);

/* Returns false, and sends nothing, if the message must wait for another turn, because this
 * turn has run out of bytes or of time. A message that is
 * too long for any turn is fragmented, and each call sends one fragment. While fragments remain, a
 * call with any long message sends the next of those fragments instead, except that an order for
 * work gives way to any other order. */
bool mesh_send(struct mesh_node *node, const struct mesh_message *message);

/* Whether the message is being sent in fragments, and sending it again would fill the gaps that
 * lost fragments have left. That holds for a few seconds, unless another long message is sent. */
bool mesh_is_filling_gaps(const struct mesh_node *node, const struct mesh_message *message);

/* The same, for a message that fills spare bytes. It is never fragmented. */
bool mesh_send_whole(struct mesh_node *node, const struct mesh_message *message);

/* Returns true, with *message filled in, if the datagram completes a valid message from another
 * node. It also returns true for a status with this node's own id, which is either an echo or comes
 * from a vehicle with a duplicate id.
 *
 * A beacon need only be later than the previous beacon, and not close to `now_ms`, because vehicles
 * learn the time from beacons. */
bool mesh_receive(struct mesh_node *node, int64_t now_ms, const uint8_t *datagram, size_t length,
                  struct mesh_message *message);
