/* Packs consecutive results of one mission into a batch: a result_batch of mesh.proto. A batch can
 * be read without any other batch, both on the radio and in a vehicle's file. */
#pragma once

#include "core/results/result.h"

enum { BATCH_MAX_RESULTS = 64 };

struct batch {
    uint32_t id; /* made from the bytes, and never 0 */
    size_t length;
    uint8_t bytes[MESH_MAX_BATCH];
};

/* Packs as many of the first results as fit, and returns how many that is. That is at least one,
 * and `count` must be so too. */
size_t batch_pack(const struct result *results, size_t count, struct batch *batch);

/* Returns the number of results. Returns 0 unless the bytes match the id, and every value is in
 * range. */
size_t batch_unpack(const struct batch *batch, struct result results[BATCH_MAX_RESULTS]);
