#include "core/sky/sky.h"

#include <stdio.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/sky/clouds.h"

const char *sky_magnitude(const struct sky *sky)
{
    return *sky->magnitude ? sky->magnitude : "irradiance";
}

const char *sky_unit(const struct sky *sky)
{
    return *sky->unit ? sky->unit : "W/m2";
}

static bool set_name(char *target, size_t size, const char *name, const char *what,
                     struct error *err)
{
    if (name && (!*name || strlen(name) >= size || !text_is_utf8(name, strlen(name)))) {
        return FAIL(err, ERROR_INVALID, "bad_sky", "the sky's %s must be text of 1 to %zu bytes",
                    what, size - 1);
    }
    text_copy(target, size, name ? name : "");
    return true;
}

bool sky_set_magnitude(struct sky *sky, const char *magnitude, const char *unit, struct error *err)
{
    if ((magnitude || unit) && sky->column_count == 0) {
        return FAIL(err, ERROR_INVALID, "bad_sky",
                    "only a recorded sky can have another magnitude or unit");
    }
    if (magnitude && !unit && strcmp(magnitude, "irradiance") != 0) {
        return FAIL(err, ERROR_INVALID, "bad_sky", "a sky of another magnitude needs its unit too");
    }
    return set_name(sky->magnitude, sizeof sky->magnitude, magnitude, "magnitude", err) &&
           set_name(sky->unit, sizeof sky->unit, unit, "unit", err);
}

static const double *row_at(const struct sky *sky, size_t index)
{
    return sky->rows + index * (sky->column_count + 1);
}

double sky_length_s(const struct sky *sky)
{
    return sky->column_count ? *row_at(sky, sky->row_count - 1) : INFINITY;
}

struct sky_spot sky_spot_at(const struct sky *sky, struct geo_point place)
{
    const struct geo_offset degree = geo_degree_at(place.latitude_deg);
    struct sky_spot spot = { .place = place };
    double nearest_m2 = INFINITY;

    for (size_t i = 0; i < sky->column_count; i++) {
        double north_m = (sky->places[i].latitude_deg - place.latitude_deg) * degree.north_m;
        double east_deg = sky->places[i].longitude_deg - place.longitude_deg;
        double east_m = fmin(fabs(east_deg), 360 - fabs(east_deg)) * degree.east_m;
        if (north_m * north_m + east_m * east_m < nearest_m2) {
            spot.column = i;
            nearest_m2 = north_m * north_m + east_m * east_m;
        }
    }
    spot.is_known = sky->column_count == 0 || nearest_m2 == 0;
    return spot;
}

static double recorded_value(const struct sky *sky, size_t column, int64_t time_ms)
{
    double length_s = sky_length_s(sky);
    double played_s = fmax((double)(time_ms - sky->start_ms), 0) / 1000;
    size_t before = 0;
    size_t after = sky->row_count - 1;

    if (after == 0) {
        return row_at(sky, 0)[column + 1];
    }
    double time_s = played_s <= length_s ? played_s : fmod(played_s, length_s);
    while (after - before > 1) {
        size_t middle = before + (after - before) / 2;
        *(*row_at(sky, middle) <= time_s ? &before : &after) = middle;
    }
    const double *from = row_at(sky, before);
    const double *to = row_at(sky, after);
    return from[column + 1] +
           (to[column + 1] - from[column + 1]) * (time_s - *from) / (*to - *from);
}

double sky_spot_value(const struct sky *sky, const struct sky_spot *spot, int64_t time_ms)
{
    return sky->column_count ? recorded_value(sky, spot->column, time_ms)
                             : clouds_irradiance(sky->seed, spot->place, time_ms);
}

double sky_value(const struct sky *sky, struct geo_point place, int64_t time_ms)
{
    const struct sky_spot spot = sky_spot_at(sky, place);

    return sky_spot_value(sky, &spot, time_ms);
}

static bool write_items(FILE *file, const void *items, size_t size, size_t count)
{
    return count == 0 || fwrite(items, size, count, file) == count;
}

/* The file has the struct, then the places, then the rows. */
bool sky_save(const struct sky *sky, const char *path, struct error *err)
{
    FILE *file = fopen(path, "we");
    struct sky header = *sky;

    header.places = NULL;
    header.rows = NULL;
    bool is_written =
        file && write_items(file, &header, sizeof header, 1) &&
        write_items(file, sky->places, sizeof *sky->places, sky->column_count) &&
        write_items(file, sky->rows, sizeof *sky->rows, sky->row_count * (sky->column_count + 1));
    return (file && fclose(file) == 0 && is_written) || FAIL_ERRNO(err, "cannot write %s", path);
}

static bool is_whole(const struct sky *header, size_t length)
{
    double columns = (double)header->column_count;
    double numbers = 2 * columns + (double)header->row_count * (columns + 1);

    return numbers * sizeof(double) == (double)(length - sizeof *header) &&
           (header->column_count == 0) == (header->row_count == 0) &&
           memchr(header->magnitude, '\0', sizeof header->magnitude) &&
           memchr(header->unit, '\0', sizeof header->unit);
}

bool sky_load(struct sky *sky, const char *path, struct error *err)
{
    const char *bytes;
    size_t length;

    if (!file_map(path, &bytes, &length, err)) {
        return false;
    }
    const struct sky *header = (const void *)bytes;
    if (length < sizeof *header || !is_whole(header, length)) {
        return FAIL(err, ERROR_INVALID, "bad_sky", "%s is not from bandada sim", path);
    }
    *sky = *header;
    sky->places = (const void *)(header + 1);
    sky->rows = (const void *)(sky->places + sky->column_count);
    return true;
}
