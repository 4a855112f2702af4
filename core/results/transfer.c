#include "core/results/transfer.h"

#include <assert.h>
#include <string.h>

enum { MAX_BLOCKS = MESH_MAX_BATCH / MESH_BATCH_BLOCK };

static_assert(MAX_BLOCKS == 64, "a mask has a bit for each block");

static size_t count_blocks(size_t length)
{
    return (length + MESH_BATCH_BLOCK - 1) / MESH_BATCH_BLOCK;
}

static uint64_t blocks_before(size_t block)
{
    return block < MAX_BLOCKS ? (UINT64_C(1) << block) - 1 : UINT64_MAX;
}

static size_t end_block_of(const struct mesh_result_piece *piece)
{
    return piece->first_block + count_blocks(piece->length);
}

void batch_sender_begin(struct batch_sender *sender)
{
    sender->wanted = blocks_before(count_blocks(sender->batch.length));
    sender->next_block = 0;
}

struct mesh_result_piece batch_sender_piece(const struct batch_sender *sender, size_t room)
{
    const struct batch *batch = &sender->batch;
    uint64_t ahead = sender->wanted & ~blocks_before(sender->next_block);
    struct mesh_result_piece piece = {
        .batch_id = batch->id,
        .whole_length = batch->length,
        .first_block = (size_t)__builtin_ctzll(ahead ? ahead : sender->wanted),
    };
    size_t offset = piece.first_block * MESH_BATCH_BLOCK;

    for (size_t block = piece.first_block; block < count_blocks(batch->length); block++) {
        size_t end = (block + 1) * MESH_BATCH_BLOCK;
        size_t length = (end < batch->length ? end : batch->length) - offset;
        if (length > room || length > sizeof piece.bytes) {
            break;
        }
        if (sender->wanted >> block & 1) {
            piece.length = length;
        }
    }
    memcpy(piece.bytes, batch->bytes + offset, piece.length);
    return piece;
}

bool batch_sender_note_sent(struct batch_sender *sender, const struct mesh_result_piece *piece)
{
    sender->next_block = end_block_of(piece);
    return !(sender->wanted & ~blocks_before(sender->next_block));
}

void batch_sender_note_missing(struct batch_sender *sender, uint64_t missing)
{
    missing &= blocks_before(count_blocks(sender->batch.length));
    sender->wanted = missing ? missing : sender->wanted;
}

bool batch_receiver_take(struct batch_receiver *receiver, const struct mesh_result_piece *piece)
{
    struct batch *batch = &receiver->batch;
    uint64_t from_piece_on = ~blocks_before(piece->first_block);
    uint64_t blocks = blocks_before(end_block_of(piece)) & from_piece_on;

    if (batch->id != piece->batch_id || batch->length != piece->whole_length) {
        batch->id = piece->batch_id;
        batch->length = piece->whole_length;
        receiver->missing = blocks_before(count_blocks(batch->length));
    }
    bool is_repeat = !(receiver->missing & blocks);
    memcpy(batch->bytes + piece->first_block * MESH_BATCH_BLOCK, piece->bytes, piece->length);
    receiver->missing &= ~blocks;
    return is_repeat || !(receiver->missing & from_piece_on);
}
