/* Carries one batch over a lossy radio, in pieces of whatever size the sender has room for. The
 * sender goes round the blocks of the batch, and the receiver says from time to time which blocks
 * it still lacks. Bit N of a mask stands for block N. */
#pragma once

#include "core/results/batch.h"

struct batch_sender {
    struct batch batch;
    uint64_t wanted; /* the blocks that the receiver may lack; never 0 */
    size_t next_block;
};

/* Call this once `batch` has been packed. */
void batch_sender_begin(struct batch_sender *sender);

/* The next piece, of at most `room` bytes. Its length is 0 if no block fits. */
struct mesh_result_piece batch_sender_piece(const struct batch_sender *sender, size_t room);

/* Returns true if that piece has completed a round. */
bool batch_sender_note_sent(struct batch_sender *sender, const struct mesh_result_piece *piece);

void batch_sender_note_missing(struct batch_sender *sender, uint64_t missing);

/* A zeroed receiver is ready for use. */
struct batch_receiver {
    struct batch batch;
    uint64_t missing; /* 0 once the batch is whole */
};

/* A piece of another batch starts that batch afresh. Returns true if the sender has come to the end
 * of a round, or repeats itself, and so should be told what is missing. */
bool batch_receiver_take(struct batch_receiver *receiver, const struct mesh_result_piece *piece);
