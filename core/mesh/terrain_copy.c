/* docs/mesh.md describes the bytes. */
#include "core/mesh/terrain_copy.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/mesh/wire.h"

enum { LONGEST_NUMBER_BITS = 48, FURTHEST_FROM_DATUM_M = 20000, LEAST_BITS_PER_CELL = 2 };

static const double MICROMETRES_PER_M = 1e6;

/* The place reached in a copy's bytes. Once it has passed their end, it stays past it. */
struct bits {
    uint8_t *bytes;
    size_t count;
    size_t next;
};

static void put_bit(struct bits *bits, bool is_set)
{
    if (bits->next < bits->count) {
        bits->bytes[bits->next / CHAR_BIT] |= is_set << (CHAR_BIT - 1 - bits->next % CHAR_BIT);
    }
    bits->next++;
}

static bool take_bit(struct bits *bits)
{
    size_t at = bits->next++;

    return at < bits->count && bits->bytes[at / CHAR_BIT] >> (CHAR_BIT - 1 - at % CHAR_BIT) & 1;
}

/* A signed exponential-Golomb code, in which 0 takes one bit, and 1 or -1 takes three. */
static void put_number(struct bits *bits, int64_t number)
{
    uint64_t code = number > 0 ? 2 * (uint64_t)number : 2 * (uint64_t)-number + 1;
    int width = 0;

    for (; code >> (width + 1); width++) {
        put_bit(bits, false);
    }
    for (; width >= 0; width--) {
        put_bit(bits, code >> width & 1);
    }
}

static int64_t take_number(struct bits *bits)
{
    int64_t code = 1;
    int width = 0;

    while (!take_bit(bits)) {
        if (++width > LONGEST_NUMBER_BITS) {
            bits->next = bits->count + 1;
            return 0;
        }
    }
    for (; width > 0; width--) {
        code = 2 * code + take_bit(bits);
    }
    return code % 2 ? -(code / 2) : code / 2;
}

/* Continues the slope of the three cells to the south and west. */
static int64_t predict_high_m(const int64_t *highs_m, size_t columns, size_t index)
{
    bool has_west = index % columns > 0;
    bool has_south = index >= columns;
    int64_t high_m = (has_west ? highs_m[index - 1] : 0) +
                     (has_south ? highs_m[index - columns] : 0) -
                     (has_west && has_south ? highs_m[index - columns - 1] : 0);

    return llabs(high_m) <= FURTHEST_FROM_DATUM_M ? high_m : 0;
}

static struct terrain_range join_cells(const struct terrain *terrain, size_t first_row,
                                       size_t first_column, size_t side)
{
    struct terrain_range range = { INFINITY, -INFINITY };

    for (size_t i = 0; i < side * side; i++) {
        size_t row = first_row + i / side;
        size_t column = first_column + i % side;
        const struct terrain_cell *cell = row < terrain->rows && column < terrain->columns
                                              ? &terrain->cells[row * terrain->columns + column]
                                              : NULL;

        if (!cell || !(fabsf(cell->low_m) < FURTHEST_FROM_DATUM_M) ||
            !(fabsf(cell->high_m) < FURTHEST_FROM_DATUM_M)) {
            return (struct terrain_range){ NAN, NAN };
        }
        range.low_m = fmin(range.low_m, floorf(cell->low_m));
        range.high_m = fmax(range.high_m, ceilf(cell->high_m));
    }
    return range;
}

/* Joins `side` by `side` cells into one. Returns the length, which may be too great to fit. */
static size_t encode(const struct terrain *terrain, double clearance_m, size_t side,
                     uint8_t bytes[TERRAIN_COPY_MAX_BYTES])
{
    struct bits bits = { bytes, .count = (size_t)TERRAIN_COPY_MAX_BYTES * CHAR_BIT };
    size_t rows = (terrain->rows + side - 1) / side;
    size_t columns = (terrain->columns + side - 1) / side;

    if (rows * columns * LEAST_BITS_PER_CELL > bits.count) {
        return SIZE_MAX;
    }
    int64_t *highs_m = memory_new(rows * columns, sizeof *highs_m);
    int64_t last_spread_m = 0;

    memset(bytes, 0, TERRAIN_COPY_MAX_BYTES);
    put_number(&bits, llround(terrain->plane.origin.latitude_deg * E7_PER_DEGREE));
    put_number(&bits, llround(terrain->plane.origin.longitude_deg * E7_PER_DEGREE));
    put_number(&bits, llround(terrain->cell_m * (double)side * MICROMETRES_PER_M));
    put_number(&bits, (int64_t)rows);
    put_number(&bits, (int64_t)columns);
    put_number(&bits, llround(clearance_m * CM_PER_M));
    for (size_t i = 0; i < rows * columns; i++) {
        struct terrain_range cell =
            join_cells(terrain, i / columns * side, i % columns * side, side);
        int64_t predicted_m = predict_high_m(highs_m, columns, i);
        int64_t spread_m = isnan(cell.high_m) ? -1 : llround(cell.high_m - cell.low_m);

        highs_m[i] = spread_m < 0 ? predicted_m : llround(cell.high_m);
        put_number(&bits, highs_m[i] - predicted_m);
        put_number(&bits, spread_m - last_spread_m);
        last_spread_m = spread_m;
    }
    free(highs_m);
    return (bits.next + CHAR_BIT - 1) / CHAR_BIT;
}

static bool decode_cells(struct bits *bits, struct terrain *terrain)
{
    size_t count = terrain->rows * terrain->columns;
    int64_t *highs_m = memory_new(count, sizeof *highs_m);
    int64_t spread_m = 0;
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        highs_m[i] = predict_high_m(highs_m, terrain->columns, i) + take_number(bits);
        spread_m += take_number(bits);
        ok = bits->next <= bits->count && llabs(highs_m[i]) <= FURTHEST_FROM_DATUM_M &&
             spread_m >= -1 && spread_m / 2 <= FURTHEST_FROM_DATUM_M;
        if (spread_m >= 0) {
            float high_m = (float)highs_m[i];
            float low_m = high_m - (float)spread_m;
            terrain->cells[i] = (struct terrain_cell){ (low_m + high_m) / 2, low_m, high_m };
        }
    }
    free(highs_m);
    return ok;
}

static bool decode(struct terrain_copy *copy)
{
    struct bits bits = { copy->bytes, .count = copy->length * CHAR_BIT };
    struct geo_point south_west;
    struct error err;

    south_west.latitude_deg = (double)take_number(&bits) / E7_PER_DEGREE;
    south_west.longitude_deg = (double)take_number(&bits) / E7_PER_DEGREE;

    double cell_m = (double)take_number(&bits) / MICROMETRES_PER_M;
    size_t rows = (size_t)take_number(&bits);
    size_t columns = (size_t)take_number(&bits);

    copy->ground_clearance_m = (double)take_number(&bits) / CM_PER_M;
    return copy->ground_clearance_m >= 0 &&
           terrain_create(&copy->heights, south_west, cell_m, rows, columns, &err) &&
           decode_cells(&bits, &copy->heights);
}

bool terrain_copy_unpack(struct terrain_copy *copy, uint32_t hash, const uint8_t *bytes,
                         size_t length)
{
    *copy = (struct terrain_copy){ hash, .length = length };
    if (length <= sizeof copy->bytes && wire_hash(bytes, length) == hash) {
        memcpy(copy->bytes, bytes, length);
        if (decode(copy)) {
            return true;
        }
    }
    terrain_copy_free(copy);
    return false;
}

void terrain_copy_pack(struct terrain_copy *copy, const struct terrain *heights,
                       double ground_clearance_m)
{
    uint8_t bytes[TERRAIN_COPY_MAX_BYTES];
    size_t length = SIZE_MAX;

    *copy = (struct terrain_copy){ 0 };
    for (size_t side = 1; heights->cells && length > sizeof bytes; side++) {
        length = encode(heights, ground_clearance_m, side, bytes);
    }
    if (heights->cells && !terrain_copy_unpack(copy, wire_hash(bytes, length), bytes, length)) {
        abort(); /* Only memory can fail, and a zeroed copy would say that the site is flat. */
    }
}

void terrain_copy_free(struct terrain_copy *copy)
{
    terrain_free(&copy->heights);
    *copy = (struct terrain_copy){ 0 };
}
