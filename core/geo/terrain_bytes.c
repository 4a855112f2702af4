#include "core/geo/terrain_bytes.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum { HEADER_BYTES = 3 * 8 + 2 * 4, CELL_BYTES = 3 * 4 };

/* These four move the bits of an integer or of a real number. */
static void put_32(struct buffer *output, const void *value)
{
    uint32_t bits;

    memcpy(&bits, value, sizeof bits);
    bits = htole32(bits);
    buffer_append(output, &bits, sizeof bits);
}

static void put_64(struct buffer *output, const void *value)
{
    uint64_t bits;

    memcpy(&bits, value, sizeof bits);
    bits = htole64(bits);
    buffer_append(output, &bits, sizeof bits);
}

static void take_32(const uint8_t **input, void *value)
{
    uint32_t bits;

    memcpy(&bits, *input, sizeof bits);
    bits = le32toh(bits);
    memcpy(value, &bits, sizeof bits);
    *input += sizeof bits;
}

static void take_64(const uint8_t **input, void *value)
{
    uint64_t bits;

    memcpy(&bits, *input, sizeof bits);
    bits = le64toh(bits);
    memcpy(value, &bits, sizeof bits);
    *input += sizeof bits;
}

void terrain_bytes_write(const struct terrain *terrain, struct buffer *output)
{
    put_64(output, &terrain->plane.origin.latitude_deg);
    put_64(output, &terrain->plane.origin.longitude_deg);
    put_64(output, &terrain->cell_m);
    put_32(output, &(uint32_t){ (uint32_t)terrain->rows });
    put_32(output, &(uint32_t){ (uint32_t)terrain->columns });
    for (size_t i = 0; i < terrain->rows * terrain->columns; i++) {
        put_32(output, &terrain->cells[i].mean_m);
        put_32(output, &terrain->cells[i].low_m);
        put_32(output, &terrain->cells[i].high_m);
    }
}

static bool is_sound(struct terrain_cell cell)
{
    if (isnan(cell.mean_m)) {
        return isnan(cell.low_m) && isnan(cell.high_m);
    }
    return isfinite(cell.low_m) && isfinite(cell.high_m) && cell.low_m <= cell.mean_m &&
           cell.mean_m <= cell.high_m;
}

static bool refuse(struct error *err)
{
    return FAIL(err, ERROR_INVALID, "bad_terrain", "the terrain is damaged");
}

bool terrain_bytes_read(const void *bytes, size_t length, struct terrain *terrain,
                        struct error *err)
{
    const uint8_t *input = bytes;
    struct geo_point south_west;
    double cell_m;
    uint32_t rows;
    uint32_t columns;

    if (length < HEADER_BYTES || (length - HEADER_BYTES) % CELL_BYTES != 0) {
        return refuse(err);
    }
    take_64(&input, &south_west.latitude_deg);
    take_64(&input, &south_west.longitude_deg);
    take_64(&input, &cell_m);
    take_32(&input, &rows);
    take_32(&input, &columns);
    if ((length - HEADER_BYTES) / CELL_BYTES != (uint64_t)rows * columns) {
        return refuse(err);
    }
    if (!terrain_create(terrain, south_west, cell_m, rows, columns, err)) {
        return false;
    }
    for (size_t i = 0; i < terrain->rows * terrain->columns; i++) {
        take_32(&input, &terrain->cells[i].mean_m);
        take_32(&input, &terrain->cells[i].low_m);
        take_32(&input, &terrain->cells[i].high_m);
        if (!is_sound(terrain->cells[i])) {
            terrain_free(terrain);
            return refuse(err);
        }
    }
    return true;
}
